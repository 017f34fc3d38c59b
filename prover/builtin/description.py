"""What Lean says of a goal: its terms, and the user's definitions, types and theorems behind it."""

from dataclasses import dataclass, field

from prover import premises
from prover.builtin.terms import wire
from prover.builtin.terms.term import PROOF, Term, var
from prover.search.checker import Json
from prover.search.node import Node
from prover.search.proof import Helper, Lemma
from prover.search.tree import Tree

# The moves walk a goal as a tree, and a `do` block can be far larger so than it is written.
MAX_SIZE = 30_000
MAX_THEOREMS = 80
MAX_SELECTED = 64


@dataclass(frozen=True, kw_only=True)
class Local:
    name: str
    type: Term
    """For a hypothesis, what it says."""
    value: Term | None
    is_instance: bool
    is_implicit: bool
    """It is a universal hypothesis whose first variable is implicit."""
    symbols: list[str]

    @property
    def is_proof(self) -> bool:
        return self.type.is_claim

    @property
    def is_induction_hypothesis(self) -> bool:
        return self.is_proof and (self.name.startswith("ih") or self.name.endswith("_ih"))

    @property
    def term(self) -> Term:
        return var(self.name, PROOF if self.is_proof else self.type)


@dataclass(frozen=True, kw_only=True)
class Definition:
    """One of the user's definitions, or the equation for a method of one of their instances."""

    name: str
    """For a method, its symbol at the instance's type, such as `HAdd.hAdd/Money`."""
    spelling: str
    symbols: list[str]
    recursive: bool = False
    guarded: bool = True
    """False for a recursive definition that `grind` or `simp` would unfold without end."""
    reducible: bool = False
    is_claim: bool = False
    is_method: bool = False
    group: list[str] = field(default_factory=list)
    """The definitions of its `mutual` block, itself among them."""


@dataclass(frozen=True, kw_only=True)
class Inductive:
    """An inductive type, structure or predicate."""

    name: str
    spelling: str
    constructors: dict[str, str]
    """The spelling of each, by its name."""
    constants: list[str]
    """The constructors that take no argument."""
    fields: list[str]
    recursive: bool
    nested: bool
    indices: int
    is_claim: bool
    is_class: bool
    is_own: bool
    in_toolchain: bool
    group: list[str]
    symbols: list[str]
    """What its constructors mention, if it is the user's."""

    @property
    def is_structure(self) -> bool:
        return bool(self.fields)


@dataclass(frozen=True, kw_only=True)
class Theorem:
    """One of the user's theorems, axioms or class laws."""

    name: str
    symbols: list[str]
    subject: list[str]
    """The symbols of its conclusion, or of the left side if that is an equation."""
    result: list[str]
    """The symbols of the right side."""
    head: str
    """The constant at the head of its conclusion."""
    rewrites: bool
    is_grind: bool
    """`grind` uses it without being told to."""
    proved: bool
    """Its own proof has no `sorry`. One that it uses may."""


@dataclass(frozen=True, kw_only=True)
class Body:
    """A function's body at one call: fixed parameters are the call's, the others variables."""

    call: Term
    parameters: tuple[Term | None, ...]
    """One for each of the call's arguments; None where recursion never changes it."""
    term: Term
    promises: tuple[Term, ...] = ()
    """What the changing parameters that are proofs say."""

    @property
    def general(self) -> Term:
        """The call with a variable for each parameter that changes."""
        pairs = zip(self.parameters, self.call.args, strict=True)
        return self.call.having(*(parameter or given for parameter, given in pairs))

    @property
    def changing(self) -> list[Term]:
        """The call's arguments for the parameters that change."""
        pairs = zip(self.call.args, self.parameters, strict=True)
        return [given for given, parameter in pairs if parameter]


@dataclass(frozen=True, kw_only=True)
class Description:
    target: Term
    target_symbols: frozenset[str]
    locals: list[Local]
    definitions: dict[str, Definition]
    """The user's definitions that the goal leads to, the nearest first."""
    blocking: list[str]
    """The variables that keep a `match` from reducing, those of the target first."""
    distances: dict[str, int]
    """For each of the user's constants, how many definitions stand between it and the goal."""


@dataclass
class Catalogue:
    """What one search has learned of the constants that its goals mention."""

    definitions: dict[str, Definition | None] = field(default_factory=dict)
    """None for a method whose equation could not be stated."""
    inductives: dict[str, Inductive] = field(default_factory=dict)
    theorems: list[Theorem] | None = None
    selected: list[Theorem] | None = None

    @classmethod
    def of(cls, tree: Tree) -> Catalogue:
        catalogue: Catalogue = tree.memory.setdefault(__name__, cls())
        return catalogue


async def describe(node: Node, tree: Tree) -> Description | None:
    """None if Lean cannot give the goal's terms, or they are too large to work with."""
    catalogue = Catalogue.of(tree)
    known = [*catalogue.definitions, *catalogue.inductives]
    reply = await tree.checker.ask("describe", goal=node.goal, known=known, heartbeats=50_000)
    if "error" in reply:
        return None
    terms = wire.read(reply["nodes"])
    locals = [_local(local, terms) for local in reply["locals"]]
    target = terms[reply["target"]]
    if target.size + sum((local.value or local.type).size for local in locals) > MAX_SIZE:
        return None
    for found in reply["definitions"]:
        catalogue.definitions[found["name"]] = Definition(**found)
    for found in reply["types"]:
        constructors = dict(found["constructors"])
        catalogue.inductives[found["name"]] = Inductive(**{**found, "constructors": constructors})
    for found in reply["methods"]:
        if found["name"] not in catalogue.definitions:
            catalogue.definitions[found["name"]] = await _method(found, tree)
    distances = dict(reply["constants"])
    names = [*distances, *(method["name"] for method in reply["methods"])]
    return Description(
        target=target,
        target_symbols=frozenset(reply["symbols"]),
        locals=locals,
        definitions={name: d for name in names if (d := catalogue.definitions.get(name))},
        blocking=reply["blocking"],
        distances=distances,
    )


async def own_theorems(node: Node, tree: Tree, weights: dict[str, float]) -> list[Theorem]:
    """Those that share most with the symbols in `weights`. Asked once, at a search's first goal."""
    catalogue = Catalogue.of(tree)
    if catalogue.theorems is None:
        reply = await tree.checker.ask(
            "theorems",
            goal=node.goal,
            weights=list(weights.items()),
            limit=MAX_THEOREMS,
            heartbeats=50_000,
        )
        catalogue.theorems = [Theorem(**theorem) for theorem in reply.get("theorems", ())]
    return catalogue.theorems


async def selected_theorems(tree: Tree) -> list[Theorem]:
    """The user's theorems among the premises of the root, the best first."""
    catalogue, checker, root = Catalogue.of(tree), tree.checker, tree.root.goal
    if catalogue.selected is None:
        names = [p.name for p in await premises.select(checker, root, count=MAX_SELECTED) if p.own]
        reply = await checker.ask("named_theorems", goal=root, names=names)
        catalogue.selected = [Theorem(**theorem) for theorem in reply.get("theorems", ())]
    return catalogue.selected


def _local(local: Json, terms: list[Term]) -> Local:
    value = None if local["value"] is None else terms[local["value"]]
    return Local(**{**local, "type": terms[local["type"]], "value": value})


async def _method(found: Json, tree: Tree) -> Definition | None:
    method, _, type = found["name"].partition("/")
    word = method.rpartition(".")[2]
    if word[:1] == "h" and word[1:2].isupper():
        word = word[1].lower() + word[2:]
    name = f"{type.rpartition('.')[2]}_{word}_def".lstrip("_").replace("«", "").replace("»", "")
    if not found["signature"]:
        return None
    spelling = await tree.provide(Helper(Lemma(name, found["signature"]), "rfl"))
    if not spelling:
        return None
    return Definition(
        name=found["name"], spelling=spelling, symbols=found["symbols"], is_method=True
    )
