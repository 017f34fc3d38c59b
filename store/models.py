"""Model versions, and which of them serves whom."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from prover.errors import InputError
from store.columns import now
from store.learning import Audience
from store.tables import Job, ModelState, ModelVersion


def add(db: Session, audience: Audience, folder: Path, **columns: Any) -> ModelVersion:
    """A version whose files will lie in a folder of its name, under `folder`."""
    name = f"{audience}-{now():%Y%m%d}-{secrets.token_hex(3)}"
    path = str(folder / name / "adapter")
    version = ModelVersion(name=name, installation_id=audience.installation, path=path, **columns)
    db.add(version)
    db.flush()
    return version


def change(db: Session, name: str, **values: Any) -> None:
    db.execute(update(ModelVersion).where(ModelVersion.name == name).values(**values))


def versions(db: Session, audience: Audience | None = None) -> Sequence[ModelVersion]:
    """The versions of one audience, or of all, newest first."""
    query = select(ModelVersion).order_by(ModelVersion.id.desc())
    if audience:
        query = query.filter_by(installation_id=audience.installation)
    return db.scalars(query).all()


def named(db: Session, name: str) -> ModelVersion:
    if version := db.scalar(select(ModelVersion).filter_by(name=name)):
        return version
    raise InputError(f"There is no model called {name}. See `lemmabot models list`.")


def promoted(db: Session, audience: Audience) -> ModelVersion | None:
    own = select(ModelVersion).filter_by(installation_id=audience.installation)
    return db.scalar(own.filter_by(state=ModelState.SERVING))


def serving(db: Session, audience: Audience) -> ModelVersion | None:
    """The audience's own model, or else the public one. None means the base model."""
    return promoted(db, audience) or promoted(db, Audience())


def for_job(db: Session, job: Job) -> ModelVersion | None:
    return serving(db, Audience.of(job))


def finished(db: Session, name: str) -> ModelVersion:
    """The version called `name`. Raises `InputError` unless its training ran to its end."""
    version = named(db, name)
    if version.state in (ModelState.TRAINING, ModelState.FAILED):
        raise InputError(f"{name} cannot serve: its training did not finish.")
    return version


def promote(db: Session, name: str) -> None:
    version = finished(db, name)
    if present := promoted(db, Audience(version.installation_id)):
        present.state = ModelState.RETIRED
    version.state, version.promoted_at = ModelState.SERVING, now()


def rollback(db: Session, audience: Audience) -> ModelVersion | None:
    """Reject the audience's model, and bring back the one that it replaced, if there was one."""
    if not (present := promoted(db, audience)):
        raise InputError(f"No {audience} model is promoted, so there is none to roll back.")
    retired = select(ModelVersion).filter_by(
        installation_id=audience.installation, state=ModelState.RETIRED
    )
    earlier = db.scalar(retired.order_by(ModelVersion.promoted_at.desc()).limit(1))
    present.state = ModelState.REJECTED
    if earlier:
        earlier.state = ModelState.SERVING
    return earlier
