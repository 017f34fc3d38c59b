"""Tries open goals again with today's prover, and stores the proofs that it finds."""

import logging
import tempfile
from dataclasses import replace
from pathlib import Path

from model import material
from model.joining import joined
from prover.options import Options
from prover.results import Status
from store import learning, models, sources
from store.learning import Audience
from store.tables import Job
from training.cycle import Retrainer, adapter
from training.dataset import Folder
from training.rebuild import Rebuilder, RebuildError

log = logging.getLogger(__name__)

_INHERITED = "installation_id", "repository_id", "repository", "private", "saw_private", "toolchain"


async def replay(retrainer: Retrainer) -> int:
    """Retry a random sample of the goals that no job has proved. Returns how many now are."""
    with retrainer.store.read() as db:
        chosen = learning.open_goals(db, retrainer.train.replay_goals)
    proved = 0
    for job, file, lines in chosen:
        try:
            proved += await _retry(retrainer, job, file, lines)
        except RebuildError as error:
            log.warning("Job %d cannot be replayed: %s", job.id, error)
    return proved


async def _retry(retrainer: Retrainer, job: Job, file: str, lines: set[int]) -> int:
    options = Options(
        budget=retrainer.train.replay_seconds,
        axioms=job.settings.get("axioms", ()),
        material=material.gather,
    )
    with tempfile.TemporaryDirectory() as scratch:
        data = Folder(Path(scratch))
        with retrainer.store.read() as db:
            context, version = sources.load(db, job.id), models.for_job(db, job)
            sources.restore(db, job.id, data.projects / "job")
        tenant = str(Audience.of(job))
        async with (
            Rebuilder(data, retrainer.settings, jobs=1) as rebuilder,
            joined(options, retrainer.model, adapter=adapter(version), tenant=tenant) as options,
        ):
            report = await rebuilder.prove("job", file, lines, options)
    proved = [replace(r, file=Path(file)) for r in report.results if r.status is Status.PROVED]
    if proved:
        with retrainer.store.write() as db:
            # Read again: the repository may have been erased or made private meanwhile.
            if not (now := db.get(Job, job.id)):
                return 0
            learning.add_finished(
                db,
                replace(report, path=Path(file), results=proved),
                context,
                notes=[f"A replay of open goals of job {job.id}, at {job.head_sha[:7]}."],
                **{name: getattr(now, name) for name in _INHERITED},
            )
    return len(proved)
