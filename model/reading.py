"""Turns a reply into lemmas and a script, or refuses it. Lean parses it, and runs none of it."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from model import parsing
from model.context import END, START, Problem
from model.parsing import Unusable
from model.prompts import Remark
from prover.search.node import Node
from prover.search.proof import Lemma
from prover.search.script import indent, words
from prover.search.tree import Tree

Part = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Reading:
    lemmas: tuple[Lemma, ...]
    script: str
    finished: bool
    """The script has no `sorry`."""
    sketches: dict[str, str]
    """The proofs that came with lemmas, by signature."""
    syntax_error: Remark | None
    """Set if the target's proof does not parse. The script is then empty."""


def revise(problem: Problem, draft: str, reply: str, *, line: int) -> str:
    """The draft as a completion reply leaves it. `line` is the one that the prompt was about."""
    text = parsing.answer(reply)
    if changes := list(parsing.edits(text)):
        file = problem.file(draft)
        edited = parsing.apply(file, changes, near=problem.head.count("\n") + 1 + line) + "\n"
        edited = edited.replace(f"{START}\n", "").replace(f"{END}\n", "").rstrip()
        tail = problem.tail.strip()
        if not (edited.startswith(problem.head) and edited.endswith(tail)):
            raise Unusable("an edit changes the file outside the theorem")
        return edited.removeprefix(problem.head).removesuffix(tail).strip()
    if not (blocks := parsing.fences(text)):
        raise Unusable("the reply holds no edit and no code")
    code = textwrap.dedent(blocks[-1]).strip()
    if words(code) & {"theorem", "lemma"}:
        return code
    return problem.theorem(code)


async def read(tree: Tree, node: Node, problem: Problem, code: str) -> Reading:
    """Find the target and its lemmas in `code`. Raises `Unusable`.

    Only the proof is taken from the target. If the target is missing, its proof is `sorry`.
    """
    ours, parts = await _parse(tree, node, [problem.theorem(), code])
    for part in parts:
        if "command" in part and not part["droppable"]:
            command = part["command"].partition("\n")[0][:80]
            raise Unusable(f"refused: `{command}` is not a theorem")
    claims = [part for part in parts if "name" in part]
    if not claims or not ours:
        raise Unusable("the reply holds no theorem")
    target = next((c for c in reversed(claims) if c["name"] == problem.target.name), claims[-1])
    if target["shape"] != ours[0]["shape"]:
        if target["name"] == problem.target.name:
            raise Unusable(f"refused: the statement of `{problem.target.name}` is changed")
        target = ours[0]  # The reply holds lemmas alone.
    helpers = {c["name"]: c for c in claims if c["name"] != target["name"]}
    if target["bad_proof"]:
        raise Unusable(f"refused: {target['bad_proof']}")
    for name, helper in helpers.items():
        if refusal := helper["bad_head"] or helper["bad_proof"]:
            raise Unusable(f"refused: {refusal}")
        if words(name) != {name}:
            raise Unusable(f"a lemma needs a plain name, and `{name}` is not one")
        if helper["taken"]:
            tree.taken.add(name)
    return Reading(
        lemmas=tuple(Lemma(name, helper["signature"]) for name, helper in helpers.items()),
        script=_script(target) if "proof" in target else "",
        finished=target.get("finished", False),
        sketches={h["signature"]: _script(h) for h in helpers.values() if h.get("finished")},
        syntax_error=Remark(**target["error"]) if "error" in target else None,
    )


async def screen_claims(tree: Tree, node: Node, claims: Sequence[str]) -> None:
    """Raise `Unusable` unless each is one term that a lemma might state."""
    texts = [f"theorem claim : {claim} := sorry" for claim in claims]
    for claim, parts in zip(claims, await _parse(tree, node, texts), strict=True):
        if [part.get("signature") for part in parts] != [f": {claim}"]:
            raise Unusable(f"`{claim}` is not one proposition")
        if refusal := parts[0]["bad_head"]:
            raise Unusable(f"refused: {refusal}")


async def _parse(tree: Tree, node: Node, texts: list[str]) -> list[list[Part]]:
    parsed = await tree.checker.ask("read", goal=node.goal, texts=texts, heartbeats=200_000)
    if "error" in parsed:
        raise Unusable(f"Lean could not parse the reply: {parsed['error']}")
    return list(parsed["parts"])


def _script(claim: Part) -> str:
    first, *rest = claim["proof"].split("\n")
    margins = [len(line) - len(line.lstrip()) for line in rest if line.strip()]
    # Lines to the left of the first, as after `by cases h with`, keep their indentation.
    cut = claim["column"] if min(margins, default=0) >= claim["column"] else 0
    script = "\n".join([first, *(line[cut:].rstrip() for line in rest)])
    return script if claim["tactics"] else "exact " + indent(script, "")
