"""A Lean term as a tree with a type at each node, and the ways to take one apart."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property


class Kind(StrEnum):
    SORT = "sort"
    """Only `TYPE`, `PROP` and `PROOF`, which stand as the types of other terms."""
    VAR = "var"
    LITERAL = "literal"
    """A numeral, a character or a string. The `name` of a numeral is its digits."""
    PROOF = "proof"
    """A proof that is no variable. Lean finds it again when the term is sent back."""
    CALL = "call"
    """A constant and its explicit arguments."""
    APPLY = "apply"
    """`args[0]` applied to the rest."""
    FUN = "fun"
    """Binds `name`; `args` is its type and the body."""
    FORALL = "forall"
    """Like `FUN`. Implications and function types are of this kind."""
    MATCH = "match"
    """`args` is the discriminants, a function for each alternative, further arguments, and the
    matcher's parameters."""


@dataclass(frozen=True, eq=False)
class Term:
    """Terms are equal if they differ at most in frames and in the names of bound variables.

    A type is a term too. Inside another term it counts as a leaf: `walk` and `free` pass it over.
    """

    kind: Kind
    name: str
    args: tuple[Term, ...] = ()
    typed: Term | None = field(default=None, repr=False)
    frame: str = field(default="", repr=False)
    """The universes, implicit arguments and instances of a call that was read from Lean."""
    layout: tuple[int, ...] = field(default=(), repr=False)
    """For a match: the matcher's parameters, its discriminants, and each alternative's binders."""

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Term) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        inner = [f"{self.kind} {self.name}" if self.is_binder else self.name, *map(repr, self.args)]
        return f"({' '.join(inner).strip()})" if self.args else self.name

    @cached_property
    def key(self) -> str:
        """What equality compares. It also orders terms, in a way that does not change."""
        if self.is_var:
            return f"⟦{self.name}⟧"
        if self.is_binder:
            body = self.args[1].key.replace(f"⟦{self.name}⟧", f"#{self.args[1].size}")
            return f"({self.kind} {self.args[0].key} {body})"
        type = "" if self.type.kind == Kind.SORT else f":{self.type.key}"
        return f"({self.name} {' '.join(arg.key for arg in self.args)}{type})"

    @property
    def type(self) -> Term:
        return self.typed or TYPE

    @cached_property
    def free(self) -> frozenset[str]:
        """The variables that it mentions and does not bind."""
        if self.is_var:
            return frozenset({self.name})
        names = frozenset[str]().union(*(arg.free for arg in self.args if not arg.is_type))
        return names - {self.name} if self.is_binder else names

    @cached_property
    def size(self) -> int:
        return 1 + sum(1 if arg.is_type else arg.size for arg in self.args)

    @property
    def is_binder(self) -> bool:
        return self.kind in (Kind.FUN, Kind.FORALL)

    @property
    def is_var(self) -> bool:
        return self.kind == Kind.VAR

    @property
    def is_type(self) -> bool:
        return self.type is TYPE

    @property
    def is_claim(self) -> bool:
        return self.type is PROP

    @property
    def is_proof(self) -> bool:
        return self.type is PROOF

    @property
    def is_function(self) -> bool:
        return self.type.kind == Kind.FORALL

    @property
    def number(self) -> int | None:
        """The value of a numeral."""
        return int(self.name) if self.kind == Kind.LITERAL and self.name.isdigit() else None

    @property
    def head(self) -> str:
        """The constant that a call applies, such as `List` for the type `List Int`."""
        return self.name if self.kind == Kind.CALL else ""

    @property
    def bound(self) -> Term:
        """The variable of a binder."""
        return var(self.name, PROOF if self.args[0].is_claim else self.args[0])

    @property
    def body(self) -> Term:
        return self.args[1]

    @property
    def discriminants(self) -> tuple[Term, ...]:
        return self.args[: self.layout[1]]

    @property
    def alternatives(self) -> tuple[Term, ...]:
        return self.args[self.layout[1] : self.layout[1] + len(self.layout) - 2]

    @property
    def extra(self) -> tuple[Term, ...]:
        return self.args[self.layout[1] + len(self.layout) - 2 : len(self.args) - self.layout[0]]

    def choosing(self, alternatives: Iterable[Term], type: Term) -> Term:
        """The same match with other alternatives, which give `type`."""
        rest = self.args[self.layout[1] + len(self.layout) - 2 :]
        return replace(self, args=(*self.discriminants, *alternatives, *rest), typed=type)

    def calls(self, *names: str) -> bool:
        return self.kind == Kind.CALL and self.name in names

    def walk(self) -> Iterator[Term]:
        """Every subterm, outermost first. Those under a binder may mention its variable."""
        waiting = [self]
        while waiting:
            yield (term := waiting.pop())
            waiting += [arg for arg in reversed(term.args) if not arg.is_type]

    def contains(self, part: Term) -> bool:
        return part in self.walk()

    def rewrite(self, change: Callable[[Term], Term | None]) -> Term:
        """Replace the outermost subterms for which `change` gives a term."""
        changed = change(self)
        if changed is not None:
            return changed
        args = tuple(arg.rewrite(change) for arg in self.args)
        if all(new is old for new, old in zip(args, self.args, strict=True)):
            return self
        return self.having(*args)

    def swap(self, changes: Mapping[Term, Term]) -> Term:
        """Replace subterms, all at once. A bound variable that would clash is renamed."""
        incoming = frozenset[str]().union(*(t.free for pair in changes.items() for t in pair))

        def change(term: Term) -> Term | None:
            if term in changes:
                return changes[term]
            if term.is_binder and term.name in incoming:
                taken = incoming | {t.name for t in term.walk()}
                name = unused("j" if term.name == "i" else term.name, taken)
                body = term.body.swap({term.bound: var(name, term.bound.type)})
                return replace(term, name=name, args=(term.args[0], body)).rewrite(change)
            return None

        return self.rewrite(change)

    def having(self, *args: Term) -> Term:
        return replace(self, args=args)

    def applied(self, *values: Term) -> Term:
        """A function at `values`, with its `fun`s reduced."""
        term, rest = self, list(values)
        while rest and term.kind == Kind.FUN:
            term = term.body.swap({term.bound: rest.pop(0)})
        if not rest:
            return term
        result = term.type
        for _ in rest:
            result = result.body if result.kind == Kind.FORALL else result
        if term.kind in (Kind.CALL, Kind.APPLY):
            return replace(term, args=(*term.args, *rest), typed=result)
        return Term(Kind.APPLY, "", (term, *rest), result)

    def conjuncts(self) -> list[Term]:
        return [c for arg in self.args for c in arg.conjuncts()] if self.calls("And") else [self]


TYPE = Term(Kind.SORT, "Type")
PROP = Term(Kind.SORT, "Prop")
PROOF = Term(Kind.SORT, "proof")


def var(name: str, type: Term = TYPE) -> Term:
    """A variable. Variables of one name are equal, so a key for `swap` needs no type."""
    return Term(Kind.VAR, name, typed=type)


def unused(stem: str, taken: Set[str]) -> str:
    return next(name for n in range(len(taken) + 1) if (name := f"{stem}{n or ''}") not in taken)


def unique[T](items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def free_variables(term: Term) -> list[Term]:
    return unique(t for t in term.walk() if t.is_var and t.name in term.free)


def has_proof(term: Term) -> bool:
    return any(part.is_proof for part in term.walk())


def outermost(term: Term, names: Set[str]) -> set[str]:
    """Those of `names` that `term` calls, but not inside a call of another."""
    if term.head in names:
        return {term.head}
    return set[str]().union(*(outermost(argument, names) for argument in term.args))
