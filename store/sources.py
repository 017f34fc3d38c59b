"""The files that a job's goals were stated in, kept so that they outlive their commit."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from store.database import insert_new
from store.tables import Blob, SourceFile


def save(db: Session, job_id: int, files: Mapping[str, bytes]) -> None:
    digests = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    # Sorted, so that two workers that insert the same rows cannot deadlock.
    contents = sorted({digests[path]: content for path, content in files.items()}.items())
    insert_new(db, Blob, [{"digest": digest, "content": content} for digest, content in contents])
    rows = [{"job_id": job_id, "path": path, "digest": digests[path]} for path in sorted(files)]
    insert_new(db, SourceFile, rows)


def load(db: Session, job_id: int, paths: Collection[str] | None = None) -> dict[str, bytes]:
    query = select(SourceFile.path, Blob.content).join(Blob).where(SourceFile.job_id == job_id)
    if paths is not None:
        query = query.where(SourceFile.path.in_(paths))
    return dict(db.execute(query).all())


def restore(db: Session, job_id: int, folder: Path) -> None:
    """Write a job's files under the empty `folder`. Dependencies are named in its manifest."""
    for path, content in load(db, job_id).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
