"""What conjectures are about: a recursive function or a fold, called on variables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from prover.builtin.goal import Goal
from prover.builtin.lemmas.scope import Scope
from prover.builtin.moves.induction import FOLDS
from prover.builtin.terms import types
from prover.builtin.terms.build import call
from prover.builtin.terms.term import Kind, Term, free_variables, has_proof, unique, var

# Names that Lean makes up.
_ANONYMOUS = re.compile(r"[ax]|.*_\d+")


@dataclass(frozen=True, kw_only=True)
class Subject:
    call: Term
    body: Term
    variables: list[Term]
    varying: list[Term]
    """Those that recursion changes."""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(variable.name for variable in self.variables)

    @cached_property
    def is_loop(self) -> bool:
        """Whether nothing is done with the result of a recursive call but to return it."""
        users = (t for t in self.body.walk() if any(a.calls(self.call.name) for a in t.args))
        return all(t.kind in (Kind.FUN, Kind.MATCH) or t.calls("ite", "dite") for t in users)

    @cached_property
    def accumulators(self) -> list[Term]:
        """Parameters that change, and on which no decision to go on depends."""
        if self.call.calls(*FOLDS):
            return [self.call.args[1]]
        deciding: set[str] = set()
        for term in self.body.walk():
            if any(inner.calls(self.call.name) for inner in term.walk()):
                if term.kind == Kind.MATCH:
                    deciding.update(d.name for d in term.discriminants if d.is_var)
                elif term.calls("ite", "dite"):
                    deciding |= term.args[0].free
        return [variable for variable in self.varying if variable.name not in deciding]

    def arguments(self, found: Term) -> dict[Term, Term] | None:
        """Each variable's value at a call, if that is a call of this subject."""
        values: dict[Term, Term] = {}

        def match(pattern: Term, term: Term) -> bool:
            if pattern.is_var and pattern.name in self.names:
                return pattern.type == term.type and values.setdefault(pattern, term) == term
            if not pattern.free & self.names:
                return pattern == term
            same = (pattern.kind, pattern.name, len(pattern.args))
            return same == (term.kind, term.name, len(term.args)) and all(
                map(match, pattern.args, term.args, strict=True)
            )

        return values if match(self.call, found) else None

    def translate(self, found: Term, terms: Iterable[Term]) -> Iterator[Term]:
        """Those of a goal's terms that can be said with the arguments of the call `found`."""
        pairs = reversed((self.arguments(found) or {}).items())
        marks = {value: var(f"{v.name}'", v.type) for v, value in pairs if value.free}
        marks[found] = var("'", found.type)
        back = {var(f"{v.name}'"): v for v in self.variables} | {var("'"): self.call}
        for term in terms:
            marked = term.swap(marks)
            if all(var(name) in back for name in marked.free) and not has_proof(marked):
                yield marked.swap(back)


def is_total(term: Term) -> bool:
    """Whether it is `(xs.map f).sum`."""
    return term.calls("List.sum") and any(a.calls("List.map") for a in term.args)


def _is_fold(term: Term) -> bool:
    return term.calls(*FOLDS) and len(term.args) == 3


def subterms(goal: Goal) -> Iterator[Term]:
    """Those of local definitions too, which `fun_induction` makes of a body's `let`."""
    yield from goal.subterms()
    for local in goal.locals:
        yield from local.value.walk() if local.value else ()


def calls_in(goal: Goal, terms: Iterable[Term]) -> list[Term]:
    """The full calls of recursive functions, folds and totals, each once."""
    recursive = [d.name for d in goal.definitions.values() if d.recursive]
    found = (t for t in terms if t.calls(*recursive) or _is_fold(t) or is_total(t))
    return unique(t for t in found if not t.is_function)


async def subject_of(goal: Goal, found: Term) -> Subject | None:
    """The function at the head of `found`. Its arguments that are functions stay as they are."""
    if any(argument.is_proof for argument in found.args):
        return None
    if found.calls(*FOLDS):
        return _fold(found)
    if is_total(found):
        return _total(found)
    shared = [v for argument in found.args if _stays(argument) for v in free_variables(argument)]
    marks = [a if _stays(a) else var(f"x{i}'", a.type) for i, a in enumerate(found.args)]
    scope = await Scope.of(goal, [*shared, *(mark for mark in marks if not _stays(mark))])
    body = await goal.body(found.having(*marks), held=scope.held) if scope else None
    if body is None:
        return None
    taken = {t.name for t in body.term.walk() if t.is_binder} | {v.name for v in shared}
    changes: dict[Term, Term] = {}
    varying = []
    for argument, mark, parameter in zip(found.args, marks, body.parameters, strict=True):
        if not _stays(argument):
            names = (t.name for t in (argument, parameter) if t and t.is_var)
            stem = next((name for name in names if not _ANONYMOUS.fullmatch(name)), "")
            changes[mark] = changes[parameter or mark] = types.fresh(mark.type, taken, stem=stem)
            taken.add(changes[mark].name)
            if parameter:
                varying.append(changes[mark])
    return Subject(
        call=found.having(*marks).swap(changes),
        body=body.term.swap(changes),
        variables=unique([*shared, *changes.values()]),
        varying=varying,
    )


def _stays(argument: Term) -> bool:
    return (argument.is_function and not argument.is_var) or argument.is_type


def _constants(term: Term, outer: frozenset[str]) -> Iterator[Term]:
    """The largest computed values in a function that do not depend on its arguments."""
    is_value = term.kind == Kind.CALL and not (term.is_claim or term.is_function)
    if is_value and term.free and term.free <= outer:
        yield term
    elif not any(argument.is_proof for argument in term.args):
        for argument in term.args:
            yield from _constants(argument, outer)


def _total(found: Term) -> Subject:
    function, source = found.args[0].args
    xs = types.fresh(source.type, {term.name for term in function.walk()})
    return Subject(
        call=found.having(found.args[0].having(function, xs)),
        body=function,
        variables=[*free_variables(function), xs],
        varying=[xs],
    )


def _fold(found: Term) -> Subject:
    function, start, source = found.args
    taken = {term.name for term in function.walk()}
    for constant in unique(_constants(function, function.free)):
        variable = types.fresh(constant.type, taken)
        taken.add(variable.name)
        function = function.swap({constant: variable})
    acc = types.fresh(start.type, taken, stem="state" if "acc" in taken else "acc")
    xs = types.fresh(source.type, taken | {acc.name})
    x = types.fresh(types.element(source.type), taken | {acc.name, xs.name})
    step = function.applied(*((acc, x) if found.name == "List.foldl" else (x, acc)))
    return Subject(
        call=found.having(function, acc, xs),
        body=call("id", step, type=found.type),
        variables=[*free_variables(function), acc, xs],
        varying=[acc, xs],
    )
