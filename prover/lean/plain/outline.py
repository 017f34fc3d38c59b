"""What a goal's surroundings offer: the `outline` request, and a model's `context`."""

from collections.abc import Iterator, Sequence

from prover.lean.plain.commands import DEFINITIONS, THEOREMS, TYPES, Piece
from prover.lean.plain.goals import HeldGoal
from prover.lean.plain.imports import Imports
from prover.lean.plain.tactics import Tactics
from prover.lean.plain.tokens import CLOSING, OPENING, Token, code, outermost
from prover.lean.session import Json

_LIBRARIES = ("Std", "Lean", "Batteries", "Mathlib", "Aesop")
_TACTICS = ("grind", "aesop", "simp_all", "omega", "decide")
_STOPS = ("then", "else", "with", "fun", "if", "match")
MAX_LEMMAS = 40
MAX_REACHED = 24


def outline(tactics: Tactics, imports: Imports, request: Json) -> Json:
    """The goal's locals, and the project's declarations that may help with it."""
    held = tactics.goals[request["goal"]]
    goal = imports.widen(held, tactics.lean.place()[0])
    assert goal.state
    # Only a proof is accepted by the identity function of `Prop`.
    tests = [
        f'try (have := @id.{{0}} _ @{local.name}; trace "{n}")'
        for n, local in enumerate(goal.state.locals)
    ]
    script = "\n".join(["set_option pp.fieldNotation false in trace_state", *tests])
    said = [message.text for message in tactics.attempt(held, script, request).messages]
    prefixed = next((text for text in said if "⊢" in text), "")
    reached = _reached(goal)
    types = [piece for piece in reached if piece.kind in TYPES]
    definitions = [found for piece in reached for found in _definitions(piece, goal)]
    relations = [_spell(piece.name, goal) for piece in types if _is_claim(piece)]
    theorems = [_spell(piece.name, goal) for piece in _theorems(goal, reached)[:MAX_LEMMAS]]
    fields = {name: is_law for piece in types for name, is_law in _fields(piece).items()}
    theorems += [_spell(name, goal) for name, is_law in fields.items() if is_law]
    functions = [each["spelling"] for each in definitions]

    def mentions(text: str) -> list[str]:
        return [_spell(piece.name, goal) for piece in goal.file.mentioned(text, above=goal.piece)]

    return {
        "locals": [
            {"name": x.name, "is_proof": str(n) in said, "type": x.type, "uses": mentions(x.type)}
            for n, x in enumerate(goal.state.locals)
        ],
        "uses": mentions(goal.state.target),
        "definitions": definitions,
        "calls": list(dict.fromkeys(_applications(prefixed, functions))),
        "relations": relations,
        "methods": [_spell(name, goal) for name, is_law in fields.items() if not is_law],
        "recursive_types": [_spell(piece.name, goal) for piece in types if _is_recursive(piece)],
        "theorems": theorems,
        "for_grind": tactics.taken_by_grind(
            held, [*(each["spelling"] for each in definitions), *relations, *theorems]
        ),
    }


def context(tactics: Tactics, imports: Imports, request: Json, version: str) -> Json:
    held = tactics.goals[request["goal"]]
    goal = imports.widen(held, tactics.lean.place()[0])
    file, reached = goal.file, _reached(goal)
    proved = [p for p in _theorems(goal, reached) if p.body and not file.about(p).has_sorry]
    libraries = [name for name in dict.fromkeys(file.imports) if name.split(".")[0] in _LIBRARIES]
    return {
        "definitions": [
            {"text": file.text[p.start : p.end], "scope": p.namespace, "depth": reached.index(p)}
            for p in sorted(reached, key=lambda piece: piece.start)
        ],
        "lemmas": [file.statement(piece) for piece in proved[:MAX_LEMMAS]],
        "imports": libraries,
        "scope": goal.piece.namespace,
        "version": version,
        "mathlib": any(name.startswith("Mathlib") for name in libraries),
        "tactics": tactics.parsing(held, _TACTICS),
    }


def _reached(goal: HeldGoal) -> list[Piece]:
    assert goal.state
    types = [f"{local.type} {local.value or ''}" for local in goal.state.locals]
    roots = goal.file.mentioned("\n".join([goal.state.target, *types]), above=goal.piece)
    return [piece for piece in goal.file.reach(roots, MAX_REACHED) if _is_usable(piece, goal)]


def _is_usable(piece: Piece, goal: HeldGoal) -> bool:
    return piece.start < goal.piece.command.start and goal.file.about(piece).axioms is not None


def _definitions(piece: Piece, goal: HeldGoal) -> Iterator[Json]:
    if piece.kind not in DEFINITIONS or {"partial", "unsafe"}.intersection(piece.modifiers):
        return
    if _head(piece)[-1:] in (["Type"], ["Sort"]):
        return
    own = [member.name.rpartition(".")[2] for member in piece.block if member.name]
    recursive = _calls(piece.body, own)
    yield {"spelling": _spell(piece.name, goal), "recursive": recursive}
    for name, tokens in piece.locals.items():
        spelling = _spell(f"{piece.name}.{name}", goal)
        yield {"spelling": spelling, "recursive": _calls(tokens, [name])}


def _calls(tokens: Sequence[Token], names: Sequence[str]) -> bool:
    return any(part in names for token in tokens for part in token.text.split("."))


def _is_claim(piece: Piece) -> bool:
    return _head(piece)[-1:] == ["Prop"]


def _head(piece: Piece) -> list[str]:
    return [token.text for token in piece.rest[: len(piece.rest) - len(piece.body)]]


def _is_recursive(piece: Piece) -> bool:
    return piece.kind == "inductive" and _calls(piece.body, [piece.name.rpartition(".")[2]])


def _fields(piece: Piece) -> dict[str, bool]:
    """The fields of a class, each with whether it states an equation.

    No hypothesis shows them, so they are read from the declaration.
    """
    fields, name = dict[str, bool](), ""
    for token in piece.body if piece.kind == "class" else ():
        if token.opens_line and token.kind == "word":
            name = f"{piece.name}.{token.text}"
        if name:
            fields[name] = fields.get(name, False) or token.text in ("=", "↔")
    return fields


def _applications(shown: str, functions: Sequence[str]) -> Iterator[str]:
    """The calls of `functions` in a goal printed without dots, those in its target first."""
    for part in reversed(shown.split("⊢")):
        tokens = code(part)
        for index, token in enumerate(tokens):
            if token.text not in functions:
                continue
            end, is_open = token.end, False
            for argument in outermost(tokens[index + 1 :]):
                is_atom = argument.kind != "symbol" or argument.text.isdigit()
                bracket = argument.text in OPENING or (argument.text in CLOSING and is_open)
                if argument.text in _STOPS or not (is_atom or bracket) or not argument.column:
                    break
                end, is_open = argument.end, argument.text in OPENING
            yield " ".join(part[token.start : end].split())


def _theorems(goal: HeldGoal, reached: Sequence[Piece]) -> list[Piece]:
    """The theorems about the goal's definitions: proved ones first, then the nearest to it."""
    file, weights, ranked = goal.file, {p: 1 / (1 + n) for n, p in enumerate(reached)}, []
    for piece in file.declarations:
        usable = piece.kind in THEOREMS and _is_usable(piece, goal)
        if usable and (weight := sum(weights.get(other, 0) for other in file.uses(piece))):
            ranked.append((file.about(piece).has_sorry, -weight, -piece.start, piece))
    return [piece for *_, piece in sorted(ranked)]


def _spell(name: str, goal: HeldGoal) -> str:
    """`name` without the namespaces that are open at the goal, unless a local would hide it."""
    assert goal.state
    namespace = "" if name in goal.file.protected else goal.piece.namespace
    while namespace and not name.startswith(f"{namespace}."):
        namespace = namespace.rpartition(".")[0]
    short = name.removeprefix(f"{namespace}.") if namespace else name
    if any(local.name == short.partition(".")[0] for local in goal.state.locals):
        return name if namespace else f"_root_.{name}"
    return short
