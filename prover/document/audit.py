"""The check for code that cannot be trusted, whose macros could forge the bridge's replies."""

from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from prover.axioms import complaint, forbidden
from prover.document.elaborate import LIMIT_SECONDS, compile_to
from prover.document.gate import Candidate
from prover.document.lane import Lane
from prover.document.text import apply
from prover.errors import BridgeError, Interrupted
from prover.lean.session import Json
from prover.results import Edit


async def audit(
    lane: Lane, accepted: Sequence[Candidate], axioms: Set[str], scratch: Path
) -> dict[Candidate, str]:
    """The candidates that fail in the compiled module, each with the reason.

    The lane's process compiles the file before and after the edits into `scratch`, and is ended.
    Another process, which runs none of the file's code or that of its imports, reads the result.
    """
    if not accepted:
        return {}
    try:
        reply = await _ask(lane, accepted, scratch)
    except (BridgeError, Interrupted) as error:
        return dict.fromkeys(accepted, str(error).rstrip("."))
    if reply["changed"]:
        return dict.fromkeys(accepted, f"`{reply['changed'][0]}` no longer means the same")
    failures = {}
    for candidate, problem, used in zip(accepted, reply["errors"], reply["axioms"], strict=True):
        if problem:
            failures[candidate] = " ".join(problem.split())[:200]
        elif foreign := forbidden(used, axioms):
            failures[candidate] = f"it depends on {complaint(min(foreign))}"
    return failures


async def _ask(lane: Lane, accepted: Sequence[Candidate], scratch: Path) -> Json:
    # An example leaves nothing in a module, so it is compiled as a definition.
    claims, naming = [], []
    for declaration in (candidate.declaration for candidate in accepted):
        name, at = declaration.name, declaration.keyword
        if name == "example":
            name = f"lemmabot_example_{at}"
            naming.append(Edit(at, at + len("example"), f"def _root_.{name}"))
        claims.append(name)
    proofs = [edit for candidate in accepted for edit in candidate.edits]
    before, after = scratch / "before.olean", scratch / "after.olean"
    for olean, edits in ((before, naming), (after, naming + proofs)):
        text = apply(lane.document.text, edits)
        await compile_to(lane.session, lane.source, text, olean, base=lane.document)
    await lane.session.suspend()
    async with replace(lane.source, runner=lane.source.runner.read_only()).session() as reader:
        return await reader.ask(
            "audit",
            seconds=LIMIT_SECONDS,
            before=str(before),
            after=str(after),
            setup=lane.source.setup,
            claims=claims,
        )
