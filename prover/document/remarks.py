"""What is said of a declaration beside its verdict: of its statement, and of its hints."""

import asyncio
import contextlib
from collections.abc import Iterable, Mapping

from prover.document import hints, vacuity
from prover.document.lane import Lane
from prover.document.model import Declaration
from prover.errors import LemmabotError
from prover.results import Result, Status
from prover.search.checker import Checker


async def add(
    lane: Lane,
    verdicts: Iterable[tuple[Declaration, Result]],
    using: Mapping[str, str],
    stop: asyncio.Event,
) -> None:
    """Add remarks to the results that were tried. `using` is `Options.using`."""
    checker, document = Checker(lane.session), lane.document
    for declaration, result in verdicts:
        if result.status is Status.SKIPPED or stop.is_set():
            continue
        remarks = []
        # A statement that Lean cannot take apart loses its remarks, and keeps its verdict.
        with contextlib.suppress(LemmabotError):
            given = hints.of(declaration, using)
            remarks += await hints.answers(checker, declaration, given, document.text)
            if declaration.statement:
                parts = await vacuity.premises(checker, declaration.statement)
                remarks += vacuity.unbound_names(document, declaration, parts)
                is_proved = result.status is Status.PROVED
                if is_proved and await vacuity.are_contradictory(checker, parts):
                    remarks.append(vacuity.CONTRADICTORY)
        result.remarks[:0] = remarks
