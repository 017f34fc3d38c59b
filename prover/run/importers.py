"""Holding back the proofs that would break a module which imports theirs.

That is rare: it takes something like a `#guard_msgs` on `#print axioms`, or a clash of names.
"""

from dataclasses import replace

from prover.document.text import apply
from prover.results import Result, Status
from prover.run.passes import Passes
from prover.run.work import Work, place

Proved = tuple[Work, Result]


async def protect(passes: Passes) -> None:
    """Afterwards, every module that built before the run builds with the run's edits."""
    modules = passes.modules
    if not await modules.broken_by(passes.edits):
        return
    edited = [work for work in passes.works if work.after != work.text]
    edited.sort(key=lambda work: len(modules.upstream(work.path)))
    reasons: dict[tuple[Work, tuple[int, str]], str] = {}

    async def admit(kept: list[Proved], candidates: list[Proved]) -> list[Proved]:
        texts = {work.path: _with(work, kept + candidates) for work, _ in kept + candidates}
        if not (broken := await modules.broken_by(texts)):
            return kept + candidates
        if half := len(candidates) // 2:
            return await admit(await admit(kept, candidates[:half]), candidates[half:])
        [(work, result)], error = candidates, next(iter(broken.values()))
        reasons[work, place(result)] = f"Its proof would break a module that imports it: {error}"
        return kept

    proved = [(work, r) for work in edited for r in work.having(Status.PROVED) if not r.held]
    kept = await admit([], proved)

    async def redo(work: Work, _jobs: int) -> None:
        report = await passes.recheck(work, {r.key: r.proofs for w, r in kept if w is work})
        again = {place(r): r for r in report.results if r.status is Status.PROVED}
        results = [
            _revise(r, again.get(place(r)), reasons.get((work, place(r)))) for r in work.results
        ]
        work.report = replace(report, results=results)

    await passes.in_order(edited, redo)


def _with(work: Work, proved: list[Proved]) -> str:
    return apply(work.text, [edit for w, result in proved if w is work for edit in result.edits])


def _revise(result: Result, again: Result | None, reason: str | None) -> Result:
    if result.status is not Status.PROVED or result.held:
        return result
    if again:
        return replace(result, edits=again.edits)
    reason = reason or "Its proof uses one that would break a module that imports it."
    return replace(result, status=Status.OPEN, reason=reason, edits=[])
