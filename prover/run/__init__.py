"""Proving the holes in many files."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from prover import files
from prover.document import verdict
from prover.errors import InputError, LemmabotError
from prover.lean.modules import Modules
from prover.lean.sandbox import Sandbox
from prover.options import Options
from prover.run import waiting
from prover.run.brief import Brief
from prover.run.holes import borrowers, may_have_holes, may_lend
from prover.run.importers import protect
from prover.run.passes import Passes
from prover.run.report import Activity, Found, Listener, Report
from prover.run.work import Work

__all__ = ["Activity", "Brief", "Found", "Report", "may_have_holes", "prove"]


async def prove(
    paths: Iterable[Path],
    options: Options,
    *,
    sandbox: Sandbox | None = None,
    on_event: Listener | None = None,
    modules: Modules | None = None,
    brief: Brief | None = None,
) -> Report:
    """Prove the holes in files and folders. The files change only if `options.write` is set.

    Raises `InputError` for a path that cannot be meant. Trouble with one file or project goes
    into `Report.failures`, and the rest is done. Cancelling kills every Lean process.
    A caller that has loaded the projects already passes its `modules`.
    """
    report, listen = Report(), on_event or (lambda _: None)
    brief = brief or Brief(importers=options.write)
    modules = modules or Modules(sandbox=sandbox)
    works = [*_read(files.find(paths), report, sandbox), *map(Work.resumed, brief.earlier)]
    passes = Passes(works, modules, options, listen, brief)

    def write(work: Work) -> None:
        if options.write and work.after != work.text and not work.failure:
            try:
                files.replace(work.shown, work.text, work.after)
                report.written.append(work.shown)
            except InputError as error:
                work.failure = str(error)

    def stands_alone(work: Work) -> bool:
        holed = {other.path for other in passes.works}
        return not modules.downstream([work.path]) and holed.isdisjoint(modules.upstream(work.path))

    with contextlib.closing(modules):
        listen(Activity("Loading the project"))
        await _choose(passes, report)
        await passes.search(done=lambda work: write(work) if stands_alone(work) else None)
        await waiting.unblock(passes, sandbox)
        report.stopped = passes.stopped
        # Before the importers are built, since a verdict that they cause may not last.
        passes.store()
        linked = [w for w in passes.works if w.after != w.text and not stands_alone(w)]
        await _check_importers(passes, linked, report)
        for work in linked:
            write(work)

    works = passes.works
    waiting.excuse([result for work in works for result in work.results])
    verdict.note_false_premises([result for work in works for result in work.results])
    report.notes += [*passes.notes, *options.notes()]
    report.usage = options.usage()
    report.files = [work.report for work in works if work.report]
    report.failures |= {work.shown: work.failure for work in works if work.failure}
    report.unreached = [work.shown for work in works if not (work.report or work.failure)]
    return report


def _read(paths: list[Path], report: Report, sandbox: Sandbox | None) -> list[Work]:
    """Read every file now, before any of the project's code runs and could change one."""
    works = []
    for path in paths:
        try:
            works.append(Work.read(path, sandbox))
        except InputError as error:
            report.failures[path] = str(error)
    return works


async def _choose(passes: Passes, report: Report) -> None:
    """Load the projects, and leave in `passes` the files that Lean has to be shown."""
    works, modules, repair = passes.works, passes.modules, passes.options.repair
    modules.texts = {work.path: work.text for work in works}
    always = {*passes.brief.always, *passes.options.lines}
    # One file is shown to Lean in any case, so that its errors are reported.
    shown = {
        work.path
        for work in works
        if len(works) == 1 or work.report or work.path in always or may_have_holes(work.text)
    }
    # A project with no trace of a hole is loaded only if another could lend it one.
    everywhere = repair or any(may_lend(work.text) for work in works)
    wanted = [files.absolute(work.shown) for work in works if everywhere or work.path in shown]
    await passes.unless_stopped(lambda: modules.load(wanted))
    rest = modules.texts.keys() - shown
    shown |= borrowers(rest, modules)
    if repair and (rest := rest - shown):
        try:
            sound = await passes.unless_stopped(lambda: modules.building(rest)) or set()
        except LemmabotError as error:
            sound = set()
            failed = (work for work in works if work.path in rest)
            report.failures |= {work.shown: f"{work.shown}: {error}" for work in failed}
        else:
            shown |= rest - sound
        report.built = [work.shown for work in works if work.path in sound]
    passes.works = [work for work in works if work.path in shown]
    modules.texts = {work.path: work.text for work in passes.works}


async def _check_importers(passes: Passes, linked: list[Work], report: Report) -> None:
    if not (importers := passes.modules.importers(passes.edits)):
        return
    if not passes.brief.importers:
        report.unbuilt_importers = len(importers)
        return
    passes.listen(Found([work.report for work in passes.works if work.report], len(importers)))
    try:
        await protect(passes)
    except LemmabotError as error:
        for work in linked:
            work.report, work.failure = None, f"{work.shown}: Cannot check its importers. {error}"
