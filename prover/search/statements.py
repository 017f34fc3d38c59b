"""Open goals as lemmas that a person can read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from prover import refuter
from prover.search.checker import Checker
from prover.search.node import Node
from prover.search.script import rename, words

MAX_LINES = 12
TRIALS, TRIAL_MILLISECONDS = 1000, 150
# The width that a statement is wrapped to, less its margin.
_WIDTH = 85
# Explicit arguments, elided terms, and the names that Lean makes up.
_MACHINE_MADE = re.compile(
    r"(?<!\w)@|[✝⋯]|\b_private\b|\._\w|\b(?:match|proof)_\d|\.(?:casesOn|rec)\b"
)
_INSTANCE = re.compile(r"\[(inst\w*) : ")
# Lean prints a bound variable as `x_1` where it would shadow `x`.
_RENUMBERED = re.compile(r"(?:[∀∃] \(?|fun \(?)([a-z]_\d+)\b")


@dataclass(frozen=True)
class Statement:
    signature: str
    arguments: tuple[str, ...]
    """The goal's variables and hypotheses to apply the lemma to."""


def is_readable(signature: str) -> bool:
    """Whether it is short, and printed as a person would write it."""
    lines = sum(1 + len(line) // _WIDTH for line in signature.split("\n"))
    return bool(signature) and lines < MAX_LINES and not _MACHINE_MADE.search(signature)


async def state(checker: Checker, nodes: Sequence[Node]) -> dict[Node, Statement | None]:
    """Each goal without what it has no use for, if that is readable. Asks a paused search too.

    Goals with the same claim get one statement, if it passes tests with what they all assume.
    """
    statements: dict[Node, Statement | None] = {}
    by_claim: defaultdict[str, dict[Node, dict[str, str]]] = defaultdict(dict)
    idle = {}
    for node in nodes:
        text = (await checker.ask_at_once("show", goal=node.goal, briefly=True)).get("text", "")
        # `describe` looks through a definition that says nothing, such as a precondition of `True`.
        described = (await checker.ask_at_once("describe", goal=node.goal)).get("locals", ())
        empty = [local["name"] for local in described if local["symbols"] == ["True"]]
        idle[node] = idle_hypotheses(text) + empty
        statements[node] = await _without(checker, node, idle[node])
        types, target = _read(text)
        by_claim[target][node] = types
    for alike in (alike for alike in by_claim.values() if len(alike) > 1):
        statements |= await _merged(checker, alike, idle)
    return statements


async def _without(checker: Checker, node: Node, hypotheses: Sequence[str]) -> Statement | None:
    shown = await checker.ask_at_once("show", goal=node.goal, without=hypotheses)
    if not is_readable(signature := shown.get("signature") or ""):
        return None
    return Statement(with_plain_names(signature), tuple(shown["arguments"]))


async def _merged(
    checker: Checker, alike: dict[Node, dict[str, str]], idle: dict[Node, list[str]]
) -> dict[Node, Statement | None]:
    """One statement for all these goals, each given with its hypotheses, or nothing."""
    common = set.intersection(*(set(types.values()) for types in alike.values()))
    merged = {}
    for node, types in alike.items():
        own = [name for name, type in types.items() if type not in common]
        # The claim is true without an induction hypothesis, but no easier than the theorem.
        if any(name.startswith("ih") for name in own):
            return {}
        merged[node] = await _without(checker, node, idle[node] + own)
    signatures = {statement.signature if statement else "" for statement in merged.values()}
    if len(signatures) > 1 or not all(signatures):
        return {}
    held = await checker.ask_at_once("lemma", goal=node.goal, signature=signatures.pop())
    if "error" in held:
        return {}
    [trial] = await refuter.test(
        checker.session,
        [held["goal"]],
        trials=TRIALS,
        milliseconds=TRIAL_MILLISECONDS,
        seed=checker.seed,
    )
    return merged if trial.passed and trial.counterexample is None else {}


def with_plain_names(signature: str) -> str:
    """Without names for instances that nothing mentions, and with letters for `x_1` and `x_2`."""
    for name in _INSTANCE.findall(signature):
        if len(re.findall(rf"\b{name}\b", signature)) == 1:
            signature = signature.replace(f"[{name} : ", "[")
    used = words(signature)
    letters = (letter for letter in "xyzuvwijk" if letter not in used)
    numbered = dict.fromkeys(_RENUMBERED.findall(signature))
    return rename(signature, dict(zip(numbered, letters, strict=False)))


def idle_hypotheses(goal: str) -> list[str]:
    """Those of a printed goal that repeat another, or that no variable links to its target.

    Lean clears only those that nothing else depends on.
    """
    types, target = _read(goal)
    mentions = {name: words(type) & types.keys() for name, type in types.items()}
    linked = words(target) & types.keys()
    # A target without variables follows from the hypotheses alone.
    linked = linked or set(types)
    while (
        more := {
            other
            for name, mentioned in mentions.items()
            if name in linked or mentioned & linked
            for other in (name, *mentioned)
        }
        - linked
    ):
        linked |= more
    first = {type: name for name, type in reversed(types.items())}
    return [
        name
        for name, type in types.items()
        if type == "True" or first[type] != name or (mentions[name] and name not in linked)
    ]


def _read(goal: str) -> tuple[dict[str, str], str]:
    """A printed goal's locals, each with its type, and its target."""
    context, _, target = f"\n{goal}".rpartition("\n⊢")
    types: dict[str, str] = {}
    for entry in re.split(r"\n(?=\S)", context):
        names, colon, type = " ".join(entry.split()).partition(" : ")
        types |= dict.fromkeys(names.split() if colon else (), type)
    return types, " ".join(target.split())
