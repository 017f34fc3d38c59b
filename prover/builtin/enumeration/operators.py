"""The functions that terms are built with: the goal's own, its structures', and the library's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from prover.builtin.goal import Goal
from prover.builtin.terms import build, types, wire
from prover.builtin.terms.term import Kind, Term, unique
from prover.builtin.terms.types import INT, NAT

# Lean gives their types. The earlier ones are tried first where there is no room for all.
_LIBRARY = [
    "List.length",
    "List.filter",
    "List.map",
    "List.sum",
    "List.count",
    "List.reverse",
    "List.take",
    "List.drop",
    "List.contains",
    "List.all",
    "List.any",
    "List.findIdx",
    "List.find?",
    "List.findIdx?",
    "List.replicate",
    "List.takeWhile",
    "List.dropWhile",
    "List.flatMap",
    "List.flatten",
    "List.prod",
    "List.erase",
    "List.Nodup",
    "List.Pairwise",
    "List.range",
    "List.cons",
    "List.idxOf",
    "List.getLast?",
    "List.max?",
    "List.min?",
    "List.zipWith",
    "String.join",
    "String.intercalate",
    "Nat.gcd",
]
_LOGIC = {"And", "Or", "Not", "Iff", "Exists", "ite", "dite", "cond", "Decidable.decide", "id"}


@dataclass(frozen=True)
class Operator:
    sample: Term
    """A call of it, whose name and frame new calls take over."""
    parameters: tuple[Term, ...]
    result: Term
    generic: bool = False
    """The variables in its types stand for any type."""

    @property
    def name(self) -> str:
        return self.sample.name

    @property
    def is_field(self) -> bool:
        return self.generic and self.name not in _LIBRARY

    @property
    def takes_function(self) -> bool:
        return any(parameter.kind == Kind.FORALL for parameter in self.parameters)

    def calls(self, pools: Sequence[Mapping[Term, Sequence[Term]]]) -> Iterator[Term]:
        """Its well-typed calls, with each argument from that place's pool of terms by type."""

        def fill(given: tuple[Term, ...], bound: dict[Term, Term]) -> Iterator[Term]:
            if len(given) == len(self.parameters):
                yield replace(self.sample, args=given, typed=self.result.swap(bound))
                return
            for type, terms in pools[len(given)].items():
                wider = dict(bound)
                if self._fits(self.parameters[len(given)], type, wider):
                    for term in (term for term in terms if term not in given):
                        yield from fill((*given, term), wider)

        return fill((), {})

    def _fits(self, pattern: Term, type: Term, bound: dict[Term, Term]) -> bool:
        if not self.generic:
            return pattern == type
        if pattern.is_var:
            return type.kind != Kind.FORALL and bound.setdefault(pattern, type) == type
        same = pattern.kind == type.kind and (pattern.is_binder or pattern.name == type.name)
        pairs = zip(pattern.args, type.args, strict=False)
        return same and all(self._fits(*pair, bound) for pair in pairs)


async def library(goal: Goal) -> list[Operator]:
    """The library's basic functions on lists, and the fields of the user's structures."""
    structures = (goal.inductives.get(name) for name in goal.distances)
    fields = [f"{s.name}.{f}" for s in structures if s and not s.is_claim for f in s.fields]
    known: dict[str, Operator | None] = goal.tree.memory.setdefault(__name__, {})
    if missing := [name for name in fields + _LIBRARY if name not in known]:
        reply = await goal.ask("functions", names=missing)
        terms = wire.read(reply.get("nodes", ()))
        known |= dict.fromkeys(missing)
        for name, found in reply.get("functions", {}).items():
            if found and not terms[found[1]].is_claim:
                parameters = tuple(terms[index] for index in found[0])
                known[name] = Operator(build.call(name), parameters, terms[found[1]], generic=True)
    return [operator for name in fields + _LIBRARY if (operator := known[name])]


def occurring(terms: Iterable[Term]) -> list[Operator]:
    """The functions that `terms` call, at the types at which they call them."""
    found = {}
    for term in terms:
        plain = term.args and not any(a.is_proof or a.is_type for a in term.args)
        if term.kind == Kind.CALL and plain and not term.is_function and term.name not in _LOGIC:
            found[term.name, *(argument.type for argument in term.args)] = _like(term)
    return list(found.values())


def basic(present: Iterable[Term]) -> list[Operator]:
    """Arithmetic on the types of numbers that are `present`, and `++` and `[x]` on the lists."""
    samples = []
    for type in unique(present):
        x = Term(Kind.VAR, "x", typed=type)
        if type in types.NUMBERS:
            samples += [
                build.operate(x, sign, x) for sign in ("+", "-", "*", "/", "%", "max", "min")
            ]
            samples.append(build.operate(x, "^", build.ONE))
        if type == INT:
            samples += [build.as_type(x, NAT), build.call("Int.natAbs", x, type=NAT)]
            samples.append(build.call("Neg.neg", x, type=INT))
        if type.head == "List":
            samples.append(build.operate(x, "++", x))
    return [_like(sample) for sample in samples]


def _like(call: Term) -> Operator:
    return Operator(call, tuple(argument.type for argument in call.args), call.type)
