"""Keeping proofs from breaking the modules that import theirs.

A proof can break one through a `#guard_msgs` on `#print axioms`, or by a tactic that
has Lean declare the same auxiliary name in two modules.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from prover.document.text import apply
from prover.errors import Stopped
from prover.results import Result, Status
from prover.run.passes import Passes
from prover.run.report import Activity
from prover.run.work import Work, merge, place

Proved = tuple[Work, Result]
_TICK_SECONDS = 0.25


async def protect(passes: Passes) -> None:
    """Withdraw or replace the proofs with which a module that built before no longer builds."""
    async with _progress(passes):
        broken = await passes.modules.broken_by(passes.edits)
    if not broken:
        return
    passes.listen(Activity("Finding the proof that breaks an importer"))
    edited = [work for work in passes.works if work.after != work.text]
    edited.sort(key=lambda work: len(passes.modules.upstream(work.path)))
    proved = [(work, r) for work in edited for r in work.having(Status.PROVED) if not r.held]
    culprits = await _hold_back(passes, edited, proved)
    for work in edited:
        lost = {r.key for w, r in proved if w is work} - set(work.proofs)
        if lost and not passes.stopped:
            await _find_others(passes, work, lost, culprits, set(broken))


@contextlib.asynccontextmanager
async def _progress(passes: Passes) -> AsyncIterator[None]:
    modules = passes.modules
    total, start = len({*modules.importers(passes.edits), *passes.edits}), modules.compiled

    async def tick() -> None:
        told = None
        while True:
            if (done := min(modules.compiled - start, total)) != told:
                passes.listen(Activity(f"Building with the proofs: {done} of {total} modules"))
            told = done
            await asyncio.sleep(_TICK_SECONDS)

    ticking = asyncio.create_task(tick())
    try:
        yield
    finally:
        ticking.cancel()


async def _hold_back(passes: Passes, edited: list[Work], proved: list[Proved]) -> set[str]:
    """Withdraw the proofs that break a module, whose keys are returned, and those that use them."""
    reasons: dict[tuple[Work, tuple[int, str]], str] = {}

    async def admit(kept: list[Proved], candidates: list[Proved]) -> list[Proved]:
        texts = {work.path: _with(work, kept + candidates) for work, _ in kept + candidates}
        if not (broken := await passes.modules.broken_by(texts)):
            return kept + candidates
        if half := len(candidates) // 2:
            return await admit(await admit(kept, candidates[:half]), candidates[half:])
        [(work, result)], error = candidates, next(iter(broken.values()))
        reasons[work, place(result)] = f"Its proof would break a module that imports it: {error}"
        return kept

    kept = await admit([], proved)

    async def redo(work: Work, _jobs: int) -> None:
        report = await passes.recheck(work, {r.key: r.proofs for w, r in kept if w is work})
        again = {place(r): r for r in report.results if r.status is Status.PROVED}
        results = [
            _revise(r, again.get(place(r)), reasons.get((work, place(r)))) for r in work.results
        ]
        work.report = replace(report, results=results)

    await passes.in_order(edited, redo)
    return {key for _, (_, key) in reasons}


async def _find_others(
    passes: Passes, work: Work, lost: set[str], culprits: set[str], fragile: set[Path]
) -> None:
    """Search again for the `lost` proofs, and take only those with which all importers build."""
    modules, earlier = passes.modules, work.report
    assert earlier

    async def veto(text: str) -> str | None:
        edits = {**passes.edits, work.path: text}
        broken = await modules.broken_by(edits, fragile) or await modules.broken_by(edits)
        return next(iter(broken.values()), None)

    recalled = {r.key: r.proofs for r in work.results if r.key in lost - culprits} | work.proofs
    passes.listen(Activity(f"Looking for other proofs in {work.shown}"))
    try:
        report = await passes.recheck(work, recalled, searching=lost, veto=veto)
    except Stopped:
        return
    found = {place(r): r for r in report.results if r.status is Status.PROVED}
    kept = {place(r) for r in work.having(Status.PROVED) if not r.held}
    if kept < found.keys() and not await veto(report.after):
        results = [merge(r, found[place(r)]) if place(r) in found else r for r in earlier.results]
        work.report = replace(earlier, after=report.after, results=results)


def _with(work: Work, proved: list[Proved]) -> str:
    return apply(work.text, [edit for w, result in proved if w is work for edit in result.edits])


def _revise(result: Result, again: Result | None, reason: str | None) -> Result:
    if result.status is not Status.PROVED or result.held:
        return result
    if again:
        return replace(result, edits=again.edits)
    reason = reason or "Its proof uses one that would break a module that imports it."
    return replace(result, status=Status.OPEN, reason=reason, edits=[])
