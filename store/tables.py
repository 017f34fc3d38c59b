"""The tables. Deleting a job deletes every row that refers to it."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from prover.results import Status
from store.columns import Array, Created, Id, Object, Table
from store.published import Published, PublishedColumn

JobId = Annotated[int, mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"))]


class Delivery(Table):
    """A webhook delivery that was seen, so that its repeat is ignored."""

    __tablename__ = "deliveries"

    guid: Mapped[str] = mapped_column(primary_key=True)
    event: Mapped[str]
    received_at: Mapped[Created] = mapped_column(index=True)


class JobState(StrEnum):
    """queued -> running -> done or failed. A queued or running job may also be cancelled."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)


class Job(Table):
    """One run of the prover on one commit, and where that commit came from."""

    __tablename__ = "jobs"
    # Links to job pages are signed by id, so the id of a deleted job must not come again.
    __table_args__ = (Index(None, "repository_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    origin: Mapped[str | None] = mapped_column(unique=True)
    """What asked for it. Handling the same event twice makes one job."""
    installation_id: Mapped[int] = mapped_column(index=True)
    """0 for files that the operator collected from disk."""
    repository_id: Mapped[int]
    repository: Mapped[str]
    private: Mapped[bool]
    saw_private: Mapped[bool] = mapped_column(default=False)
    """Whether it had a private submodule or dependency, which its goals and proofs may quote."""
    fork: Mapped[bool]
    merged: Mapped[bool] = mapped_column(default=False)
    """Whether this commit's pull request was merged."""
    number: Mapped[int]
    """The pull request's number, or 0 if the job has none."""
    merge_group: Mapped[bool] = mapped_column(default=False)
    """Whether the commit is a merge queue's, which gets a check and nothing else."""
    people: Mapped[Array]
    """The logins of its author and of all who pushed to it."""
    head_sha: Mapped[str] = mapped_column(index=True)
    head_ref: Mapped[str]
    base_sha: Mapped[str]
    base_ref: Mapped[str]
    toolchain: Mapped[str | None]
    settings: Mapped[Object]
    """The repository's settings, as they apply to this run."""
    only: Mapped[str | None]
    """The declaration that `/lemmabot prove NAME` named."""
    fresh: Mapped[bool] = mapped_column(default=False)
    """Search again where an earlier job left a goal open."""
    state: Mapped[JobState] = mapped_column(default=JobState.QUEUED, index=True)
    error: Mapped[str | None]
    """Why it failed or was cancelled."""
    notes: Mapped[Array]
    """Sentences for the summary, about the run as a whole."""
    built: Mapped[Array] = mapped_column(deferred=True)
    """The affected files that have no `Report`, since they have no hole and Lake builds them."""
    published: Mapped[Published] = mapped_column(PublishedColumn, default=Published())
    created_at: Mapped[Created] = mapped_column(index=True)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class Queue(StrEnum):
    QUICK = "quick"
    SEARCH = "search"
    TRAINING = "training"


class StepState(StrEnum):
    """ready -> running -> done. It is ready again when it is put off or its lease runs out."""

    READY = "ready"
    RUNNING = "running"
    DONE = "done"


RUNNING = text("state = 'running'")


class Step(Table):
    """Work for one worker, held under a lease: an event to handle, a part of a job, a chore."""

    __tablename__ = "steps"
    __table_args__ = (
        Index(None, "state", "queue", "repository_id", "id"),
        Index(None, "repository_id", "queue", "started_at"),
        Index(None, "lane", unique=True, sqlite_where=RUNNING, postgresql_where=RUNNING),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    kind: Mapped[str]
    queue: Mapped[Queue]
    job_id: Mapped[int | None] = mapped_column(
        ForeignKey("jobs.id", ondelete="CASCADE"), index=True
    )
    installation_id: Mapped[int] = mapped_column(default=0)
    repository_id: Mapped[int] = mapped_column(default=0)
    lane: Mapped[str | None]
    """Two steps of one lane never run at once."""
    payload: Mapped[Object]
    state: Mapped[StepState] = mapped_column(default=StepState.READY)
    tries: Mapped[int] = mapped_column(default=0)
    lease: Mapped[str | None]
    """A token that only the present holder knows."""
    due_at: Mapped[Created]
    """When a ready step may start, or a running step's lease runs out."""
    error: Mapped[str | None]
    created_at: Mapped[Created]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None] = mapped_column(index=True)


class Heartbeat(Table):
    """When a process that works on a queue, or schedules, was last heard from."""

    __tablename__ = "heartbeats"

    part: Mapped[str] = mapped_column(primary_key=True)
    process: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[Created]


class Blob(Table):
    """A file's text, stored once however many jobs saw it."""

    __tablename__ = "blobs"

    digest: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class SourceFile(Table):
    """A file needed to rebuild a job's goals: a module, one that it imports, or Lake's own."""

    __tablename__ = "sources"

    job_id: Mapped[JobId] = mapped_column(primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(ForeignKey("blobs.digest"), index=True)


class Report(Table):
    """A file that a job examined. Its text is the `SourceFile` of the same path."""

    __tablename__ = "reports"

    job_id: Mapped[JobId] = mapped_column(primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    after: Mapped[bytes]
    """Its text with the proofs that passed the gate."""
    errors: Mapped[Array]
    explained: Mapped[Array]
    unexamined: Mapped[bool] = mapped_column(default=False)
    """Whether one of its errors may hide a spec."""
    hunks: Mapped[Array]
    """The first and last line of each part that the pull request's diff shows."""


class Verdict(Table):
    """A `Result`. Columns hold what is searched for, and `detail` the rest."""

    __tablename__ = "verdicts"
    __table_args__ = (Index(None, "status", "created_at"),)

    id: Mapped[Id]
    job_id: Mapped[JobId] = mapped_column(index=True)
    file: Mapped[str]
    line: Mapped[int]
    declaration: Mapped[str]
    key: Mapped[str] = mapped_column(index=True)
    status: Mapped[Status]
    reason: Mapped[str | None]
    unexamined: Mapped[bool] = mapped_column(default=False)
    unaudited: Mapped[bool] = mapped_column(default=False)
    seconds: Mapped[float]
    detail: Mapped[Object] = mapped_column(deferred=True)
    trees: Mapped[Array] = mapped_column(deferred=True)
    created_at: Mapped[Created] = mapped_column(index=True)


class StoredAttempt(Table):
    """An `Attempt`, field for field."""

    __tablename__ = "attempts"
    __table_args__ = (Index(None, "valid", "id"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    verdict_id: Mapped[int] = mapped_column(
        ForeignKey("verdicts.id", ondelete="CASCADE"), index=True
    )
    node: Mapped[int]
    goal: Mapped[str]
    stage: Mapped[str]
    policy: Mapped[str]
    version: Mapped[str | None]
    move: Mapped[str] = mapped_column(default="")
    script: Mapped[str]
    lemmas: Mapped[Array]
    prompt: Mapped[str | None]
    reply: Mapped[str | None]
    valid: Mapped[bool]
    error: Mapped[str | None]
    footprint: Mapped[int]
    lemma_footprints: Mapped[Array]
    score: Mapped[float]
    seconds: Mapped[float]
    created_at: Mapped[Created]


class StoredProof(Table):
    """Proofs that passed the gate, to try first when their goal comes again."""

    __tablename__ = "proofs"

    repository_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[JobId] = mapped_column(primary_key=True, index=True)
    proofs: Mapped[Array]


class ModelState(StrEnum):
    """training -> candidate or failed; candidate -> serving or rejected; serving <-> retired."""

    TRAINING = "training"
    FAILED = "failed"
    CANDIDATE = "candidate"
    REJECTED = "rejected"
    SERVING = "serving"
    RETIRED = "retired"


class ModelVersion(Table):
    """An adapter, with what it was trained on and how it scored."""

    __tablename__ = "model_versions"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    """What the model server calls it. Never reused, since the server caches by name."""
    installation_id: Mapped[int | None] = mapped_column(index=True)
    """The one installation that it may serve, or None if it saw only public code."""
    base_model: Mapped[str]
    path: Mapped[str]
    state: Mapped[ModelState] = mapped_column(default=ModelState.TRAINING)
    data: Mapped[Object]
    settings: Mapped[Object]
    scores: Mapped[Object]
    created_at: Mapped[Created]
    promoted_at: Mapped[datetime | None]
