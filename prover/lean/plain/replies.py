"""The requests about a model's reply: `read` splits and screens it, and `draft` runs its proof."""

import re
from collections.abc import Iterator

from prover.lean.plain import commands, screen
from prover.lean.plain.commands import DECLARING, HOLES, THEOREMS, Piece
from prover.lean.plain.goals import Failed, HeldGoal
from prover.lean.plain.messages import Message
from prover.lean.plain.tactics import Tactics
from prover.lean.plain.tokens import Positions, code, scan
from prover.lean.session import Json

# Commands that models copy from the prompt. Dropping them cannot change what a proof shows.
_DROPPABLE = (DECLARING - {"axiom", "opaque"}) | {
    *("open", "namespace", "section", "end", "variable", "universe", "import", "#check", "mutual"),
    "set_option",
}
_SPELLINGS = {"->": "→", "<=": "≤", ">=": "≥", "/\\": "∧", "\\/": "∨", "λ": "fun", "↦": "=>"}
_BEFORE_TERMS = (":=", "(", "⟨", ",", "exact", "from")


def read(tactics: Tactics, request: Json) -> Json:
    goal = tactics.goals[request["goal"]]
    return {"parts": [list(_parts(tactics, goal, text)) for text in request["texts"]]}


def draft(tactics: Tactics, request: Json) -> Json:
    """Runs the proof of the last theorem in `text` on the goal. Positions are those of `text`."""
    goal = tactics.goals[request["goal"]]
    last = [Json(), *_parts(tactics, goal, request["text"])][-1]
    if "proof" not in last or last["bad_proof"]:
        raise Failed(last.get("bad_proof") or "no proof to run")
    proof = _showing_holes(last["proof"])
    opening = "(\n" if last["tactics"] else "exact (\n"
    script = f"{opening}{' ' * last['column']}{proof})"
    answer = tactics.attempt(goal, script, request, tactics.assumed(request))
    positions = Positions(script)

    def remark(message: Message) -> Json:
        line, column = positions.lean(message.start)
        return {"line": last["line"] + max(line - 2, 0), "column": column, "message": message.text}

    unsolved = [Message(0, 0, "error", f"unsolved goals\n{state}") for state in answer.left]
    holes = [m for m in answer.messages if script.startswith("trace_state", m.start)]
    return {"errors": [*map(remark, answer.errors or unsolved)], "holes": [*map(remark, holes)]}


def _parts(tactics: Tactics, goal: HeldGoal, text: str) -> Iterator[Json]:
    for token in list(scan(text)):
        if token.kind in ("comment", "doc"):
            text = text[: token.start] + re.sub(r"[^\n]", " ", token.text) + text[token.end :]
    for piece in commands.split(text):
        if piece.kind in THEOREMS and piece.name:
            yield _claim(tactics, goal, piece, text)
        else:
            yield {"command": text[piece.start : piece.end], "droppable": piece.kind in _DROPPABLE}


def _claim(tactics: Tactics, goal: HeldGoal, piece: Piece, text: str) -> Json:
    name, body, positions = piece.rest[0], piece.body, Positions(text)
    signature = text[name.end : body[0].start if body else piece.end].strip()
    bad_head = screen.refusal(tactics, goal, f"{name.text} {signature}")
    if name.text in screen.listed_tactics():
        bad_head = f"a lemma cannot be called `{name.text}`"
    elif any(token.text in HOLES for token in code(signature)):
        bad_head = "a statement holds `sorry`"
    claim = {
        "name": name.text,
        "signature": signature,
        "shape": _shape(signature),
        "bad_head": bad_head,
        "bad_proof": None,
        "taken": name.text in goal.file.names,
    }
    is_tactics = [token.text for token in body[:2]] == [":=", "by"]
    proof = body[1 + is_tactics :] if body and body[0].text == ":=" else []
    if not proof:
        line, column = positions.lean(body[0].start if body else piece.end)
        message = "expected `:= by` and tactics, with no recursion or `where`"
        return claim | {"error": {"line": line, "column": column, "message": message}}
    # Prose may follow, in the theorem's own column.
    margin = min(piece.tokens[0].column, proof[0].column - 1)
    prose = (n for n, token in enumerate(proof) if token.opens_line and token.column <= margin)
    proof = proof[: next(prose, len(proof))]
    source = text[proof[0].start : proof[-1].end]
    line, column = positions.lean(proof[0].start)
    return claim | {
        "bad_proof": screen.refusal(tactics, goal, source),
        "proof": source,
        "tactics": is_tactics,
        "line": line,
        "column": column,
        "finished": all(token.text not in HOLES for token in proof),
    }


def _shape(signature: str) -> str:
    """A key that is equal for statements that differ only in spacing, brackets and spelling."""
    for plain, usual in _SPELLINGS.items():
        signature = signature.replace(plain, usual)
    return re.sub(r"[\s()]", "", signature)


def _showing_holes(proof: str) -> str:
    tokens = code(proof)
    for index, token in reversed(list(enumerate(tokens))):
        if token.text in HOLES:
            by = "by " if index and tokens[index - 1].text in _BEFORE_TERMS else ""
            proof = f"{proof[: token.start]}({by}trace_state; sorry){proof[token.end :]}"
    return proof
