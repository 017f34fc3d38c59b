"""Proving the holes in many files."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from prover import files
from prover.errors import InputError, LemmabotError
from prover.lean.modules import Modules
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.run.importers import protect
from prover.run.passes import Passes
from prover.run.report import Activity, Listener, Report, may_have_holes
from prover.run.work import Work

__all__ = ["Activity", "Report", "may_have_holes", "prove"]


async def prove(
    paths: Iterable[Path],
    options: Options,
    *,
    sandbox: Sandbox | None = None,
    on_event: Listener | None = None,
    modules: Modules | None = None,
) -> Report:
    """Prove the holes in files and folders. The files change only if `options.write` is set.

    Raises `InputError` for a path that cannot be meant. Trouble with one file or project goes
    into `Report.failures`, and the rest is done. Cancelling kills every Lean process.
    A caller that has loaded the projects already passes its `modules`.
    """
    report, listen = Report(), on_event or (lambda _: None)
    works = _read(files.find(paths), report, sandbox)
    # One file is shown to Lean in any case, so that its errors are reported.
    if len(works) > 1 and not options.repair:
        works = [work for work in works if may_have_holes(work.text)]
    modules = modules or Modules(sandbox=sandbox)
    modules.texts = {work.path: work.text for work in works}

    def write(work: Work) -> None:
        if options.write and work.after != work.text and not work.failure:
            try:
                files.replace(work.shown, work.text, work.after)
                report.written.append(work.shown)
            except InputError as error:
                work.failure = str(error)

    def stands_alone(work: Work) -> bool:
        holed = {other.path for other in works}
        return not modules.downstream([work.path]) and holed.isdisjoint(modules.upstream(work.path))

    with contextlib.closing(modules):
        passes = Passes(works, modules, options, listen)
        listen(Activity("Loading the project"))
        await passes.unless_stopped(lambda: modules.load(modules.texts))
        if len(works) > 1 and options.repair:
            whole = [work.path for work in works if not may_have_holes(work.text)]
            sound = await passes.unless_stopped(lambda: modules.building(whole)) or set()
            passes.works = works = [work for work in works if work.path not in sound]
        await passes.search(done=lambda work: write(work) if stands_alone(work) else None)
        report.stopped = passes.stopped
        linked = [work for work in works if work.after != work.text and not stands_alone(work)]
        try:
            listen(Activity("Building the modules that import the edited ones"))
            await protect(passes)
        except LemmabotError as error:
            for work in linked:
                work.report, work.failure = (
                    None,
                    f"{work.shown}: Cannot check its importers. {error}",
                )
        for work in linked:
            write(work)

    report.notes += options.notes()
    report.files = [work.report for work in works if work.report]
    report.failures |= {work.shown: work.failure for work in works if work.failure}
    report.unreached = [work.shown for work in works if not (work.report or work.failure)]
    return report


def _read(paths: list[Path], report: Report, sandbox: Sandbox | None) -> list[Work]:
    """All is read before any of the project's code runs, which could change it."""
    works, within = [], sandbox.root if sandbox else None
    for path in paths:
        try:
            works.append(Work(path, path.resolve(), files.read(path, within=within)))
        except InputError as error:
            report.failures[path] = str(error)
    return works
