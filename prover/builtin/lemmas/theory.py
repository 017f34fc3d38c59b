"""What one search has found out about each function. Every goal that calls it may add to that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from weakref import WeakKeyDictionary

from prover.builtin.goal import Goal
from prover.builtin.lemmas import equations, properties, types
from prover.builtin.lemmas.scope import Law, Scope
from prover.builtin.lemmas.subjects import Subject, subject_of
from prover.builtin.terms import Term, call
from prover.search.tree import Tree

MAX_VIEWS = 3
_THEORIES: WeakKeyDictionary[Tree, list[Theory]] = WeakKeyDictionary()


@dataclass(eq=False)
class Theory:
    subject: Subject
    scope: Scope
    spare: dict[str, Term]
    """For each type that conjectures need one of, a variable that is not a parameter."""
    rewrites: list[Law] = field(default_factory=list)
    """Equations that remove the function from a goal."""
    facts: list[Law] = field(default_factory=list)
    """In the order in which they may be used to prove each other."""
    _asked: set[object] = field(default_factory=set)

    @classmethod
    async def of(cls, goal: Goal, found: Term) -> Theory | None:
        """The theory of the function that `found` calls."""
        theories = _THEORIES.setdefault(goal.tree, [])
        for theory in theories:
            if theory.subject.arguments(found) is not None:
                return theory
        subject = await subject_of(goal, found)
        if subject is None or not subject.variables:
            return None
        wanted = [v.type for v in subject.varying if types.head(v.type) == "List"]
        around = [found, *(t for t in goal.subterms() if found in t.args), *_components(found)]
        wanted += [types.element(t.type) for t in around if types.head(t.type) in ("List", "Array")]
        wanted += [found.type] * (found.type in types.NUMBERS)
        spare: dict[str, Term] = {}
        for type in dict.fromkeys(wanted):
            spare[type] = types.fresh(type, subject.names | {v.name for v in spare.values()})
        scope = await Scope.of(goal, [*subject.variables, *spare.values()])
        if scope:
            theories.append(cls(subject, scope, spare))
        return theories[-1] if scope else None

    async def find_equations(self, goal: Goal, found: Term) -> None:
        """Look for what the function equals, or failing that, what a measure of its result does."""
        subject, known = self.subject, self._known(goal, found)
        starts = {v: a for v, a in (subject.arguments(found) or {}).items() if not a.free}
        if self.rewrites or not self._is_new("equations", *self._views(goal, known)):
            return
        parts = _components(subject.call)
        forms = [await equations.closed_forms(self.scope, subject, p, known, starts) for p in parts]
        if parts and all(forms):
            wholes = [call("Prod.mk", forms[0][0], forms[1][0], type=subject.call.type)]
        else:
            wholes = await equations.closed_forms(self.scope, subject, subject.call, known, starts)
        for form in wholes[:2]:
            await self._keep(self.rewrites, "eq", equations.equation(subject.call, form))
        if self.rewrites:
            return
        for view in self._views(goal, known)[1:]:
            alike = [v for v in subject.variables if v.type == subject.call.type]
            measured = [view.swap({subject.call: v}) for v in alike]
            sums = equations.combined(measured)
            terms = [*known, *measured, *sums]
            for form in (await equations.closed_forms(self.scope, subject, view, terms, starts))[
                :1
            ]:
                await self._keep(self.facts, _word(view), equations.equation(view, form))
        for form in (await equations.shifts(self.scope, subject, starts))[:1]:
            await self._keep(self.facts, "acc", equations.equation(subject.call, form))

    async def find_facts(self, goal: Goal, found: Term) -> None:
        subject, known = self.subject, self._known(goal, found)
        views = self._views(goal, known)
        families: list[properties.Family] = []
        for view in views:
            if types.head(view.type) in ("List", "Array") and self._is_new("contents", view):
                y = self.spare.get(types.element(view.type))
                families += properties.families(subject, view, y) if y else ()
            if view.type in types.NUMBERS and view in views[:3] and self._is_new("bounds", view):
                families += properties.bounds(subject, view, self.spare.get(view.type))
        for xs, value in (subject.arguments(found) or {}).items():
            joined = value.calls("HAppend.hAppend") and xs in subject.varying
            if joined and xs.type in self.spare and self._is_new("append", xs):
                families.append(
                    ("append", list(equations.splits(subject, xs, self.spare[xs.type])))
                )
        true = await self.scope.true([claim for _, claims in families for claim in claims])
        for word, claims in families:
            for claim in [claim for claim in claims if claim in true][:2]:
                if await self._keep(self.facts, word, claim):
                    break
        await self._find_preserved(list(self._predicates(goal, known, views)))

    async def _find_preserved(self, predicates: Sequence[tuple[str, Term]]) -> None:
        """Predicates that hold of the result, if need be because they hold of the arguments."""
        whole = self.subject.call
        alike = [v for v in self.subject.variables if v.type == whole.type]
        fresh = {claim: word for word, claim in predicates if self._is_new("kept", claim.text)}
        pools = {claim: [claim.swap({whole: v}) for v in alike] for claim in fresh}
        terms = [term for claim, pool in pools.items() for term in (claim, *pool)]
        columns = await self.scope.run(terms, inputs=150)
        for claim, pool in pools.items():
            choices = properties.sufficient(columns[claim], [(h, columns[h]) for h in pool])
            for hypotheses in islice(choices, 2):
                if await self._keep(self.facts, fresh[claim], claim, hypotheses):
                    break

    def _predicates(
        self, goal: Goal, known: Sequence[Term], views: Sequence[Term]
    ) -> Iterator[tuple[str, Term]]:
        asked = [
            term
            for term in known
            if term.calls("List.Pairwise", *goal.definitions) and term.type in ("Prop", "Bool")
            if set(term.args) & set(views)
        ]
        for term in asked:
            claim = (
                term if term.type == "Prop" else call("Eq", term, call("Bool.true", type="Bool"))
            )
            yield _word(term), claim
        for view in views:
            if types.head(view.type) == "List" and not asked and self._is_new("orders", view):
                yield from properties.orders(view)

    def _known(self, goal: Goal, found: Term) -> list[Term]:
        """The goal's terms that can be said with the function's parameters."""
        terms = dict.fromkeys(t for t in goal.subterms() if t.args and t.free <= goal.names)
        return list(dict.fromkeys(self.subject.translate(found, terms)))

    def _views(self, goal: Goal, known: Sequence[Term]) -> list[Term]:
        """The call, the parts of its result, and the measures that the goal takes of it."""
        whole = self.subject.call
        measures = (*goal.definitions, "List.sum", "List.foldl", "List.map")
        taken = [t for t in known if t.calls(*measures) and whole in t.args]
        taken = [t for t in taken if t.type not in ("Prop", "Bool") and t.name != whole.name]
        return [whole, *_components(whole), *taken[:MAX_VIEWS]]

    def _is_new(self, *question: object) -> bool:
        new = question not in self._asked
        self._asked.add(question)
        return new

    async def _keep(
        self, laws: list[Law], word: str, claim: Term, hypotheses: Sequence[Term] = ()
    ) -> bool:
        name = self.scope.goal.lemma_name(self.subject.call, word)
        law = await self.scope.state(name, claim, hypotheses)
        if law and all(law.node is not other.node for other in laws):
            laws.append(law)
        return law is not None


def _components(whole: Term) -> list[Term]:
    if types.head(whole.type) != "×":
        return []
    first, second = types.pair(whole.type)
    return [call("Prod.fst", whole, type=first), call("Prod.snd", whole, type=second)]


def _word(term: Term) -> str:
    """What a lemma's name calls a predicate or a measure."""
    last = term.name.rpartition(".")[2].strip("«»?!")
    return "sorted" if last == "Pairwise" else last
