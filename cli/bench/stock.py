"""The baseline: Lean's own automation in every hole. Run as `python -m cli.bench.stock FILE`."""

import asyncio
import json
import sys
from pathlib import Path

from prover import files
from prover.document.elaborate import check, elaborate
from prover.document.model import Document
from prover.document.text import Patch, column
from prover.errors import Interrupted
from prover.lean.modules import Modules
from prover.options import STANDARD_AXIOMS
from prover.results import Edit, Status

_ALTERNATIVES = (
    "grind +locals",
    "(simp_all [{0}]; done)",
    "(simp [{0}] at * <;> grind +locals)",
    "(simp only [{0}] at * <;> (repeat' split) <;> first | omega | (simp_all; done) | grind)",
)


def fill(document: Document) -> Patch:
    text, declarations = document.text, document.declarations
    names = [d.name for d in declarations if text.startswith(("def", "abbrev"), d.keyword)]
    edits = []
    for hole in (hole for declaration in declarations for hole in declaration.holes):
        bar = "\n" + " " * (column(text, hole.span.start) + 6) + "| "
        script = "first" + "".join(bar + way.format(", ".join(names)) for way in _ALTERNATIVES)
        edits.append(
            Edit(hole.span.start, hole.span.end, script if hole.tactic else f"(by {script})")
        )
    return Patch(text, edits)


async def proves(path: Path, seconds: float) -> bool:
    text = files.read(path)
    modules = Modules()
    await modules.load([path])
    source = await modules.source(path, shown=path, edits={})
    async with source.session() as session:
        before = await elaborate(session, source, text)
        filled = fill(before)
        try:
            after = await asyncio.wait_for(check(session, source, filled, base=before), seconds)
        except TimeoutError, Interrupted:
            return False
    sound = all(declaration.axioms <= STANDARD_AXIOMS for declaration in after.declarations)
    if proved := filled.text != text and sound and not any(m.is_error for m in after.messages):
        files.replace(path, text, filled.text)
    return proved


if __name__ == "__main__":
    success = asyncio.run(proves(Path(sys.argv[1]), float(sys.argv[2])))
    print(json.dumps({"results": [{"status": Status.PROVED if success else Status.OPEN}]}))
