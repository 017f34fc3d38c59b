"""Level 2: witnesses for `∃`, built from the goal's terms and sifted by running them."""

from collections.abc import Iterator, Sequence
from itertools import product

from prover.builtin.goal import Goal, Rounds
from prover.builtin.lemmas import types
from prover.builtin.lemmas.observers import components
from prover.builtin.terms import Kind, Term, literal, make, var

MAX_ATOMS = 8
MAX_CANDIDATES = 70
MAX_PROPOSED = 3
INPUTS = 48


async def supply(goal: Goal) -> Rounds:
    """Propose the simplest terms of which the claim holds on every input that was tried."""
    if not goal.target.calls("Exists") or (claim := goal.target.args[0]).kind != Kind.FUN:
        return
    yield 0.3
    if claim.args[0].type == "Prop":
        await goal.step("refine ⟨?_, ?_⟩", kind="witness", cost=0.1)
        await goal.step("refine ⟨by grind, ?_⟩", kind="witness", cost=0.1, heartbeats=3000)
        return
    plain = _plain(goal, claim)
    built = [term for term in dict.fromkeys(_built(goal, claim, plain)) if term not in plain]
    proposed = 0
    for candidates in (plain, built[:MAX_CANDIDATES]):
        for text in await goal.print(await _sift(goal, claim, candidates)):
            if text and proposed < MAX_PROPOSED:
                script = f"refine ⟨{' '.join(text.split())}, ?_⟩"
                cost = 0.15 + 0.5 * proposed
                proposed += await goal.step(script, kind="witness", cost=cost, safe=False)
        yield 0.35 + 1.5 * bool(proposed)


async def _sift(goal: Goal, claim: Term, candidates: Sequence[Term]) -> list[Term]:
    """Those that never fail, the most often confirmed first, and one for each set of values."""
    texts = [text for c in candidates for text in (c.text, claim.applied(c).text)]
    columns = await goal.tree.checker.evaluate(goal.node.goal, texts, inputs=INPUTS)
    kept: dict[object, tuple[int, Term]] = {}
    for candidate, values, truth in zip(candidates, columns[::2], columns[1::2], strict=True):
        if not values.error and not truth.fails:
            key = values.fingerprint if truth.holds else candidate
            kept.setdefault(key, (truth.holds.bit_count(), candidate))
    best = max((count for count, _ in kept.values()), default=0)
    return [term for count, term in kept.values() if count == best][:MAX_PROPOSED]


def _atoms(goal: Goal, type: str) -> list[Term]:
    found = [*(v.term for v in reversed(goal.variables)), *goal.ground]
    for pair in (v.term for v in goal.variables if types.head(v.type.name) == "×"):
        found += components(pair)
    return [term for term in dict.fromkeys(found) if term.type == type][:MAX_ATOMS]


def _plain(goal: Goal, claim: Term) -> list[Term]:
    """What the claim says that the witness equals, and the goal's terms of its type."""
    type = claim.args[0].name
    equations = (t.args for t in claim.walk() if t.calls("Eq") and len(t.args) == 2)
    sides = [pair for a, b in equations for pair in ((a, b), (b, a))]
    equal = [b for a, b in sides if a.is_var and a.name == claim.name and b.free <= goal.names]
    constants = {"Nat": ["0", "1"], "Int": ["0", "1"], "Bool": ["true", "false"]}.get(type, [])
    return list(
        dict.fromkeys([*equal, *_atoms(goal, type), *(literal(c, type) for c in constants)])
    )


def _built(goal: Goal, claim: Term, plain: Sequence[Term]) -> Iterator[Term]:
    """One operation on the goal's terms, the likelier operations first."""
    type = claim.args[0].name
    head, _, element = type.partition(" ")
    varying = [term for term in plain if term.free]
    lists = [t for t in goal.ground if t.head_type in ("List", "Array")][:3]

    def over(templates: str, *pools: Sequence[Term]) -> Iterator[Term]:
        for template, values in product(templates.split("; "), product(*pools)):
            yield make(template, *values, type=type)

    # A function that comes full circle is undone by more of itself.
    for image in claim.walk():
        if image.type == type and image.args == (var(claim.name),):
            for atom in varying[:2]:
                yield from (once := image.having(atom), image.having(once))
    if type in ("Nat", "Int"):
        products = (t.args for t in claim.walk() if t.calls("HMul.hMul"))
        factors = [f for pair in products for f in pair if f.free <= goal.names and f.type == type]
        yield from over("{0} / {1}", varying, factors)
        yield from over("{0} + 1; {0} - 1", plain)
        if type == "Nat":
            for xs in lists:
                size = "size" if xs.head_type == "Array" else "length"
                yield from over(f"{{0}}.{size} - 1; {{0}}.{size}", [xs])
                yield from over("{0}.idxOf {1}", [xs], _atoms(goal, _element(xs.type))[:3])
            yield from over("{0}.toNat; {0}.natAbs", _atoms(goal, "Int")[:3])
        else:
            yield from over("-{0}", varying)
            yield from over("({0} : Int)", _atoms(goal, "Nat")[:3])
        yield from over("{0} + {1}; {0} - {1}; {0} * {1}; {0} % {1}; max {0} {1}", *[plain[:4]] * 2)
    elif head in ("List", "Array"):
        members, sizes = _atoms(goal, _element(type))[:3], _atoms(goal, "Nat")[:3]
        mark = "#" * (head == "Array")
        yield from over(f"({mark}[] : {type})")
        yield from over(f"{mark}[{{0}}]", members)
        yield from over(f"{head}.replicate {{0}} {{1}}", sizes, members)
        yield from over(f"{head}.range {{0}}", sizes if element == "Nat" else [])
        yield from over(f"{mark}[{{1}}] ++ {{0}}; {{0}} ++ {mark}[{{1}}]", plain, members)
        yield from over("{0}.take {1}; {0}.drop {1}", plain[:3], sizes)
        yield from over("{0}.reverse", plain)
        yield from over("{0} ++ {1}", plain[:3], plain[:3])
    yield from over("{0}[0]!", [xs for xs in lists if _element(xs.type) == type])


def _element(type: str) -> str:
    element = type.partition(" ")[2]
    return element[1:-1] if element.startswith("(") else element
