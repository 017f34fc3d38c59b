"""Declarations that cannot be tried until holes in others are filled."""

from collections.abc import Sequence

from prover.errors import InputError
from prover.lean.sandbox import Sandbox
from prover.results import Result, Status
from prover.run.passes import Passes
from prover.run.work import Work


async def unblock(passes: Passes, sandbox: Sandbox | None) -> None:
    """Try the holes that selected declarations wait for, and then those declarations."""
    may_enlist, resumed = passes.brief.may_enlist, bool(passes.brief.earlier)
    while may_enlist and not passes.stopped:
        seen = {r.declaration for work in passes.works for r in work.results} | passes.enlisted
        awaited = {
            name: passes.modules.imported_as(module, by=work.path) or work.path
            for work in passes.works
            for result in work.waiting
            for name, module in result.waits_for.items()
            if name not in seen
        }
        if not (awaited or resumed):
            return
        resumed = False
        passes.enlisted.update(awaited)
        owners = set(filter(may_enlist, awaited.values()))
        for path in sorted(owners - {work.path for work in passes.works}):
            try:
                passes.add(Work.read(path, sandbox))
            except InputError:
                continue  # What waits for it stays unexamined, and says so.
        await passes.go_on([w for w in passes.works if w.path in owners or w.waiting])


def excuse(results: Sequence[Result]) -> None:
    """Clear `unexamined` on the waiting results that leave nothing to examine.

    Such a result is about a data hole, or has only copies of holes that were tried.
    """
    data = {result.declaration for result in results if result.data}
    tried = {result.declaration for result in results if result.status is Status.OPEN}
    for result in results:
        if not (result.unexamined and result.waits_for):
            continue
        if not data.isdisjoint(result.waits_for):
            result.unexamined, result.data = False, True
        elif not result.hole_lines and tried.issuperset(result.waits_for):
            result.unexamined = False
            result.reason = f"It has the `sorry` of `{min(result.waits_for)}`, which is open."
