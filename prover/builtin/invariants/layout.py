"""How a loop's state, a tuple or one of the user's structures, falls into its variables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from prover.builtin.enumeration import operators
from prover.builtin.goal import Goal
from prover.builtin.terms import build
from prover.builtin.terms.term import Kind, Term, var


def tuple_of(parts: Sequence[Term]) -> Term:
    return parts[0] if len(parts) == 1 else build.pair(parts[0], tuple_of(parts[1:]))


def parts_of(whole: Term, count: int) -> list[Term]:
    """The projections of `whole`, a tuple of so many parts."""
    if count == 1:
        return [whole]
    first, rest = build.components(whole)
    return [first, *parts_of(rest, count - 1)]


def project(term: Term) -> Term:
    """`(a, b).1` reduced to `a`, throughout."""

    def change(found: Term) -> Term | None:
        if found.calls("Prod.fst", "Prod.snd") and len(found.args) == 1:
            pair = project(found.args[0])
            if pair.calls("Prod.mk"):
                return pair.args[found.name == "Prod.snd"]
            return found.having(pair)
        if found.kind == Kind.MATCH and found.layout[1:] == (1, 2) and not found.extra:
            pair = project(found.args[0])
            if pair.calls("Prod.mk") and not pair.args[1].calls("Prod.mk"):
                return project(found.args[1].applied(*pair.args))
        return None

    return term.rewrite(change)


@dataclass(frozen=True)
class Layout:
    """A value's type, with a constructor and a layout for each field unless it stays whole."""

    type: Term
    constructor: str = ""
    fields: Sequence[tuple[str, Layout]] = field(default=())
    """By the name of each projection."""

    @classmethod
    async def of(cls, goal: Goal, initial: Term) -> Layout:
        """Tuples are opened as far as `initial` spells them out, and so are plain structures."""
        if initial.calls("Prod.mk"):
            first, second = [await cls.of(goal, part) for part in initial.args]
            return cls(initial.type, "Prod.mk", (("Prod.fst", first), ("Prod.snd", second)))
        data = goal.inductive(initial.type)
        if not (data and data.is_own and data.is_structure):
            return cls(initial.type)
        names, pool = [f"{data.name}.{name}" for name in data.fields], {initial.type: [initial]}
        projections = (op for op in await operators.library(goal) if op.name in names)
        parts = [part for projection in projections for part in projection.calls([pool])]
        if len(parts) != len(names):  # Some field is a proof.
            return cls(initial.type)
        fields = [(part.name, cls(part.type)) for part in parts]
        return cls(initial.type, next(iter(data.constructors)), fields)

    def is_built(self, value: Term) -> bool:
        return value.calls(self.constructor)

    def parts(self, value: Term) -> list[Term]:
        """The variables' values in `value`."""
        if not self.fields:
            return [value]
        found = []
        for index, (name, inner) in enumerate(self.fields):
            part = build.call(name, value, type=inner.type)
            found += inner.parts(value.args[index] if self.is_built(value) else part)
        return found

    def whole(self, values: Sequence[Term]) -> Term:
        """The reverse of `parts`."""
        return self._whole(iter(values))

    def _whole(self, values: Iterator[Term]) -> Term:
        if not self.fields:
            return next(values)
        parts = [inner._whole(values) for _, inner in self.fields]
        return build.call(self.constructor, *parts, type=self.type)

    def flattened(self, value: Term) -> Term:
        """`value` as the tuple of its parts, computing it once."""
        named = var("loop'whole", self.type)
        flat = tuple_of(self.parts(named))
        if flat.type == self.type:
            return value
        return Term(Kind.APPLY, "", (build.function([named], flat), value), flat.type)

    def reduce(self, term: Term) -> Term:
        """`term` with the projections of this layout's constructors taken."""

        def change(found: Term) -> Term | None:
            for index, (name, _) in enumerate(self.fields):
                if found.calls(name) and len(found.args) == 1:
                    value = self.reduce(found.args[0])
                    return value.args[index] if self.is_built(value) else found.having(value)
            return None

        reduced = term.rewrite(change)
        for _, inner in self.fields:
            reduced = inner.reduce(reduced) if inner.fields else reduced
        return reduced
