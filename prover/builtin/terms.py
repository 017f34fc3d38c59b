"""Lean terms as trees: taken apart to find what to conjecture, and written back as text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

# Lean infers these result types from the arguments, except for a cast's.
_INFERRED = frozenset({"Prop", "Bool", "Nat", "Int", "Char", "String"})
_CASTS = frozenset({"Nat.cast", "Int.cast", "NatCast.natCast", "IntCast.intCast"})


class Kind(StrEnum):
    VAR = "var"
    LITERAL = "literal"
    """A number, character, string or type, kept as its text."""
    PROOF = "proof"
    CALL = "call"
    """A constant and its explicit arguments."""
    APPLY = "apply"
    """`args[0]` applied to the rest."""
    FUN = "fun"
    """Binds `name`; `args` is its type and the body."""
    FORALL = "forall"
    """Like `FUN`. An implication is one whose bound name is a proof."""
    MATCH = "match"
    """`args` is the discriminants, a function for each alternative, further arguments, and the
    matcher's parameters."""
    TEXT = "text"
    """Made by us: `name` is Lean text with `{0}`, `{1}` for `args`."""


@dataclass(frozen=True, eq=False)
class Term:
    """Two terms are equal if they differ at most in the names of bound variables."""

    kind: Kind
    name: str
    args: tuple[Term, ...] = ()
    type: str = ""
    """As Lean prints it; `proof` for a proof."""
    spelling: str = ""
    """How a constant is written where the goal stands."""
    layout: tuple[int, ...] = ()
    """For a match: the matcher's parameters, its discriminants, and each alternative's binders."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> str:
        if self.is_var:
            return f"⟦{self.name}⟧"
        if self.is_binder:
            body = self.args[1]._key.replace(f"⟦{self.name}⟧", f"#{self.args[1].size}")
            return f"({self.kind} {self.args[0]._key} {body})"
        return f"({self.name} {' '.join(arg._key for arg in self.args)})"

    @cached_property
    def text(self) -> str:
        """Lean text that needs no parentheses around it. Exact, but not meant for people."""
        args = [arg.text for arg in self.args]
        match self.kind:
            case Kind.VAR:
                return self.name
            case Kind.LITERAL:
                return (
                    f"({self.name} : {self.type})" if self.name[0].isdigit() else f"({self.name})"
                )
            case Kind.PROOF:
                return "(by first | assumption | get_elem_tactic | grind)"
            case Kind.CALL:
                inferred = args and (self.type in _INFERRED or "→" in self.type)
                plain = self.type == "Prop" or (inferred and self.name not in _CASTS)
                return f"({' '.join([self.spelling, *args])}{'' if plain else ' : ' + self.type})"
            case Kind.APPLY:
                return f"({' '.join(args)})"
            case Kind.FUN:
                return f"(fun ({self.name} : {args[0]}) => {args[1]})"
            case Kind.FORALL:
                return f"(∀ ({self.name} : {args[0]}), {args[1]})"
            case Kind.MATCH:
                motive = f"(fun{' _' * self.layout[1]} => {'_ → ' * len(self.extra)}{self.type})"
                split = len(args) - self.layout[0]
                return f"(@{self.name} {' '.join([*args[split:], motive, *args[:split]])})"
            case Kind.TEXT:
                return f"({self.name.format(*args)})"

    @cached_property
    def free(self) -> frozenset[str]:
        """The variables that it mentions and does not bind."""
        if self.kind == Kind.VAR:
            return frozenset({self.name})
        names = frozenset[str]().union(*(arg.free for arg in self.args))
        return names - {self.name} if self.is_binder else names

    @cached_property
    def size(self) -> int:
        return 1 + sum(arg.size for arg in self.args)

    @property
    def is_binder(self) -> bool:
        return self.kind in (Kind.FUN, Kind.FORALL)

    @property
    def is_var(self) -> bool:
        return self.kind == Kind.VAR

    @property
    def head_type(self) -> str:
        """`List` for a `List Int`."""
        return "→" if "→" in self.type else self.type.partition(" ")[0]

    @property
    def discriminants(self) -> tuple[Term, ...]:
        return self.args[: self.layout[1]]

    @property
    def alternatives(self) -> tuple[Term, ...]:
        return self.args[self.layout[1] : self.layout[1] + len(self.layout) - 2]

    @property
    def extra(self) -> tuple[Term, ...]:
        return self.args[self.layout[1] + len(self.layout) - 2 : len(self.args) - self.layout[0]]

    def choosing(self, alternatives: Iterable[Term], type: str) -> Term:
        """The same match with other alternatives."""
        rest = self.args[self.layout[1] + len(self.layout) - 2 :]
        return replace(self, args=(*self.discriminants, *alternatives, *rest), type=type)

    def calls(self, *names: str) -> bool:
        return self.kind == Kind.CALL and self.name in names

    def walk(self) -> Iterator[Term]:
        """Every subterm, outermost first. Those under a binder may mention its variable."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    def rewrite(self, change: Callable[[Term], Term | None]) -> Term:
        """Replace the outermost subterms for which `change` gives a term."""
        changed = change(self)
        if changed is not None:
            return changed
        args = tuple(arg.rewrite(change) for arg in self.args)
        return (
            self
            if all(a is b for a, b in zip(args, self.args, strict=True))
            else self.having(*args)
        )

    def swap(self, changes: Mapping[Term, Term]) -> Term:
        """Replace subterms, all at once. A bound variable that would clash is renamed."""
        incoming = frozenset[str]().union(*(t.free for pair in changes.items() for t in pair))

        def change(term: Term) -> Term | None:
            if term in changes:
                return changes[term]
            if term.is_binder and term.name in incoming:
                taken = incoming | {t.name for t in term.walk()}
                name = unused("j" if term.name == "i" else term.name, taken)
                body = term.args[1].swap({var(term.name): var(name, term.args[0].name)})
                return replace(term, name=name, args=(term.args[0], body)).rewrite(change)
            return None

        return self.rewrite(change)

    def having(self, *args: Term) -> Term:
        return replace(self, args=args)

    def applied(self, *values: Term) -> Term:
        """A function at `values`, with its `fun`s reduced."""
        term, rest = self, list(values)
        while rest and term.kind == Kind.FUN:
            term = term.args[1].swap({var(term.name): rest.pop(0)})
        if not rest:
            return term
        result = term.type.split(" → ", len(rest))[-1]
        if term.kind == Kind.CALL:
            return replace(term, args=(*term.args, *rest), type=result)
        return Term(Kind.APPLY, "", (term, *rest), result)

    def conjuncts(self) -> list[Term]:
        return [c for arg in self.args for c in arg.conjuncts()] if self.calls("And") else [self]


def var(name: str, type: str = "") -> Term:
    return Term(Kind.VAR, name, type=type)


def literal(text: str, type: str) -> Term:
    return Term(Kind.LITERAL, text, type=type)


def make(template: str, *args: Term, type: str = "Prop") -> Term:
    """A new term from Lean text, such as `make("{0} ≤ {1}", low, high)`. It must bind no name."""
    return Term(Kind.TEXT, template, args, type)


def call(name: str, *args: Term, type: str = "Prop") -> Term:
    """A library function at its explicit arguments, equal to the same term read from Lean."""
    return Term(Kind.CALL, name, args, type, name)


def forall(variable: Term, body: Term) -> Term:
    return Term(Kind.FORALL, variable.name, (literal(variable.type, "Type"), body), "Prop")


def exists(variable: Term, body: Term) -> Term:
    claim = Term(Kind.FUN, variable.name, (literal(variable.type, "Type"), body), "_ → Prop")
    return call("Exists", claim)


def implies(premise: Term, conclusion: Term) -> Term:
    return Term(Kind.FORALL, "_", (premise, conclusion), "Prop")


def unused(stem: str, taken: frozenset[str] | set[str]) -> str:
    return next(name for n in range(len(taken) + 1) if (name := f"{stem}{n or ''}") not in taken)


def read(tree: list[Any]) -> Term:
    """A term from the bridge's JSON."""
    kind, type, parts = Kind(tree[0]), tree[1], tree[2:]
    match kind:
        case Kind.CALL:
            return Term(kind, parts[0], tuple(map(read, parts[2])), type, parts[1])
        case Kind.APPLY:
            return Term(kind, "", (read(parts[0]), *map(read, parts[1])), type)
        case Kind.FUN | Kind.FORALL:
            return Term(kind, parts[0], (read(parts[1]), read(parts[2])), type)
        case Kind.MATCH:
            name, parameters, binders, discriminants, alternatives, extra = parts
            args = tuple(map(read, discriminants + alternatives + extra + parameters))
            return Term(
                kind, name, args, type, layout=(len(parameters), len(discriminants), *binders)
            )
        case _:
            return Term(kind, parts[0] if parts else "", type=type)
