"""Results with their attempts and proofs, into the database and back."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session, undefer

from prover.results import FileReport, Result, Status
from prover.search.proof import Proof
from store import sources
from store.database import insert_new
from store.tables import Job, Report, StoredAttempt, StoredProof, Verdict

RESULT = TypeAdapter(Result)
PROOFS = TypeAdapter(list[Proof])
COLUMNS = (
    "file",
    "line",
    "declaration",
    "key",
    "status",
    "reason",
    "seconds",
    "unexamined",
    "unaudited",
)


def save(db: Session, job: Job, report: FileReport, hunks: Sequence[range] = ()) -> None:
    """Store the report on one file, whose path is relative to the repository.

    It replaces the job's earlier report on that file, and adds to the attempts.
    """
    path = report.path.as_posix()
    sources.save(db, job.id, {path: report.before.encode()})
    spans = [[hunk.start, hunk.stop - 1] for hunk in hunks]
    row = db.get(Report, (job.id, path)) or Report(job_id=job.id, path=path, hunks=spans)
    row.after, row.unexamined = report.after.encode(), bool(report.hiding)
    row.errors, row.explained = report.errors, report.explained
    db.add(row)
    earlier: dict[tuple[int, str], list[Verdict]] = defaultdict(list)
    mine = select(Verdict).filter_by(job_id=job.id, file=path).order_by(Verdict.id)
    for verdict in db.scalars(mine):
        earlier[verdict.line, verdict.declaration].append(verdict)
    if keys := [verdict.key for same in earlier.values() for verdict in same]:
        db.execute(delete(StoredProof).filter_by(job_id=job.id).where(StoredProof.key.in_(keys)))
    for result in report.results:
        same = earlier[result.line, result.declaration]
        _save_result(db, job, result, same.pop(0) if same else Verdict(job_id=job.id))
    for verdict in itertools.chain(*earlier.values()):
        db.delete(verdict)


def _save_result(db: Session, job: Job, result: Result, verdict: Verdict) -> None:
    detail = RESULT.dump_python(result, mode="json", exclude={"attempts", "trees"})
    for name in COLUMNS:
        setattr(verdict, name, detail.pop(name))
    verdict.detail = detail
    if result.trees:
        verdict.trees = result.trees
    db.add(verdict)
    db.flush()
    if result.attempts:
        rows = [asdict(attempt) | {"verdict_id": verdict.id} for attempt in result.attempts]
        db.connection().execute(insert(StoredAttempt), rows)
    if result.status is Status.PROVED and not result.unaudited:
        proof = {"repository_id": job.repository_id, "key": result.key, "job_id": job.id}
        insert_new(db, StoredProof, [proof | {"proofs": detail["proofs"]}])


def as_result(verdict: Verdict) -> Result:
    """The result, without its trees and attempts."""
    return RESULT.validate_python(
        {name: getattr(verdict, name) for name in COLUMNS} | verdict.detail
    )


def of_job(db: Session, job_id: int) -> Sequence[Verdict]:
    mine = select(Verdict).where(Verdict.job_id == job_id).options(undefer(Verdict.detail))
    return db.scalars(mine.order_by(Verdict.file, Verdict.line)).all()


def load(db: Session, job_id: int) -> tuple[list[FileReport], Mapping[str, list[range]]]:
    """A job's reports, and the hunks of each file."""
    rows = db.scalars(select(Report).where(Report.job_id == job_id).order_by(Report.path)).all()
    texts = sources.load(db, job_id, [row.path for row in rows])
    reports = {
        row.path: FileReport(
            path=Path(row.path),
            before=texts[row.path].decode(),
            after=row.after.decode(),
            results=[],
            errors=row.errors,
            explained=row.explained,
        )
        for row in rows
    }
    for verdict in of_job(db, job_id):
        reports[verdict.file].results.append(as_result(verdict))
    hunks = {row.path: [range(first, last + 1) for first, last in row.hunks] for row in rows}
    return list(reports.values()), hunks


def recall(db: Session, repository_id: int, key: str) -> list[Proof] | None:
    """The newest proofs of this goal in this repository."""
    same = select(StoredProof.proofs).filter_by(repository_id=repository_id, key=key)
    found = db.scalar(same.order_by(StoredProof.job_id.desc()).limit(1))
    return None if found is None else PROOFS.validate_python(found)


def unproved(db: Session, job: Job, key: str) -> tuple[Job, Result] | None:
    """The last job of the same pull request that left this goal open or refuted it."""
    same = select(Job, Verdict).join(Verdict).options(undefer(Verdict.detail))
    same = same.where(Job.repository_id == job.repository_id, Job.number == job.number)
    same = same.where(Verdict.key == key, Verdict.status.in_([Status.OPEN, Status.REFUTED]))
    found = db.execute(same.where(Job.id < job.id).order_by(Job.id.desc()).limit(1)).first()
    return (found[0], as_result(found[1])) if found else None
