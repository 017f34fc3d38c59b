"""Proving the holes of one file."""

import asyncio
import math
import time
from collections.abc import Callable

from prover.builtin.policy import Builtin
from prover.document import repair, triage, verdict
from prover.document.draft import Context
from prover.document.elaborate import elaborate
from prover.document.gate import Candidate, Gate, Lane, Ruling
from prover.document.names import words
from prover.document.schedule import Schedule
from prover.document.task import Task
from prover.lean.project import Source
from prover.options import Options
from prover.results import Event, FileReport, Result, Status


async def prove_file(
    source: Source,
    options: Options,
    *,
    text: str | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> FileReport:
    """Work on `text`, by default the file's own, and write nothing.

    Raises `InputError` if its imports cannot be loaded.
    """
    deadline = time.monotonic() + (math.inf if options.deadline is None else options.deadline)
    text = source.path.read_bytes().decode() if text is None else text
    on_event = on_event or (lambda _: None)
    async with source.session() as session:
        document = await elaborate(session, source, text)
        lane = Lane(session, source, document)
        builtin = [Builtin(decompose=options.decompose)] if options.builtin else []
        stop = options.stop or asyncio.Event()
        context = Context(options, document, [*builtin, *options.policies], words(text), stop)
        tasks, skipped = await _plan(context, lane)
        for result in skipped:
            on_event(result)
        schedule = Schedule(context, tasks, on_event)
        await schedule.run(lane, deadline)
        after = await _compose(options, lane, schedule.gate, tasks)
    errors = [message for message in document.messages if message.is_error]
    return FileReport(
        path=source.path,
        before=text,
        after=after,
        results=sorted([*skipped, *(task.result for task in tasks)], key=lambda r: r.line),
        errors=[f"{source.path}:{error.line}: {error.headline}" for error in errors],
    )


async def _plan(context: Context, lane: Lane) -> tuple[list[Task], list[Result]]:
    """The declarations to work on, and the results of those to leave alone."""
    tasks, skipped, document = [], [], lane.document
    for declaration, reason in triage.unfinished(document, context.options):
        if reason:
            skipped.append(verdict.blank(declaration, reason))
        elif not document.errors_in(declaration.span):
            tasks.append(Task(context, declaration))
        elif openings := await repair.openings(context, lane, declaration):
            tasks.append(Task(context, declaration, openings))
        elif declaration.holes:
            skipped.append(verdict.blank(declaration, triage.not_compiling(document, declaration)))
    return tasks, skipped


async def _compose(options: Options, lane: Lane, gate: Gate, tasks: list[Task]) -> str:
    """The file's new text: without the proofs held back, and with skeletons if they are wanted."""
    proved = [task for task in tasks if task.result.status is Status.PROVED]
    if options.hold and (held := [task for task in proved if options.hold(task.result)]):
        gate = Gate(lane.document, options.allowed_axioms)
        kept = {t: Candidate(t.declaration, t.result.edits) for t in proved if t not in held}
        await gate.admit(lane, list(kept.values()))
        for task in proved:
            task.result.held = task not in kept or kept[task].ruling is not Ruling.ACCEPTED
            task.result.edits = task.result.edits if task.result.held else kept[task].edits
    if options.partial:
        skeletons = [
            Candidate(task.declaration, task.result.edits, unfinished=True)
            for task in tasks
            if task.result.status is Status.OPEN and task.result.edits and not task.candidate
        ]
        await gate.admit(lane, skeletons)
    return gate.text
