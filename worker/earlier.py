"""Reusing the proofs and verdicts of a repository's earlier jobs."""

from dataclasses import dataclass, field, replace

from prover.document.model import Declaration
from prover.document.schedule import QUICK_SECONDS
from prover.document.text import Lines
from prover.results import Edit, FileReport, Result, Status, is_named
from prover.search.proof import Proof
from store import sources, verdicts
from store.tables import Job
from worker.lease import Lease

RETRY_SHARE = 0.1
"""A goal that was left open gets this share of the time it took then: new lemmas may have come."""


@dataclass
class EarlierJobs:
    """Gives the prover stored proofs, and less time for goals that were searched in vain."""

    lease: Lease
    job: Job
    _shortened: dict[str, tuple[int, Result]] = field(default_factory=dict)
    """For each goal that gets less than the budget: the job that last searched it, its result."""

    def recall(self, key: str) -> list[Proof] | None:
        return self.lease.read(verdicts.recall, self.job.repository_id, key)

    def share(self, declaration: Declaration) -> float:
        """How much of the budget the declaration gets."""
        job = self.job
        if is_named(declaration.name, job.only) if job.only else job.fresh:
            return 1
        found = self.lease.read(verdicts.unproved, job, declaration.key)
        if found is None:
            return 1
        earlier, result = found
        # A proof that rested on an unproved theorem may be whole now.
        stuck = result.status is Status.OPEN and not any(p.rests_on for p in result.proofs)
        if not (job.only or (stuck and earlier.settings["budget"] >= job.settings["budget"])):
            return 1
        self._shortened[declaration.key] = earlier.id, result
        seconds = 0 if job.only else max(RETRY_SHARE * result.seconds, QUICK_SECONDS)
        return float(seconds / max(job.settings["budget"], QUICK_SECONDS))

    def restore(self, report: FileReport) -> FileReport:
        """Put back the earlier job's result wherever the shortened search found nothing new."""
        return replace(report, results=[self._restore(r, report.before) for r in report.results])

    def _restore(self, new: Result, text: str) -> Result:
        found_more = new.status in (Status.PROVED, Status.REFUTED) or any(
            proof.rests_on for proof in new.proofs
        )
        if found_more or new.key not in self._shortened:
            return new
        job_id, old = self._shortened[new.key]
        (before,) = self.lease.read(sources.load, job_id, [old.file.as_posix()]).values()
        return replace(
            old,
            file=new.file,
            line=new.line,
            end_line=new.end_line,
            hole_lines=new.hole_lines,
            declaration=new.declaration,
            edits=_moved(old, before.decode(), text, new.line),
            trees=new.trees,
            attempts=new.attempts,
            seconds=new.seconds,
        )


def _moved(old: Result, before: str, text: str, line: int) -> list[Edit]:
    """The old edits for the declaration at its new `line`, or none if its text is not the same."""
    if not old.edits:
        return []
    shift = Lines(text).offset((line, 0)) - Lines(before).offset((old.line, 0))
    start, end = min(e.start for e in old.edits), max(e.end for e in old.edits)
    if start + shift < 0 or before[start:end] != text[start + shift : end + shift]:
        return []
    return [Edit(e.start + shift, e.end + shift, e.replacement) for e in old.edits]
