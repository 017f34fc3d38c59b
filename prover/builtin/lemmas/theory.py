"""What one search has found out about each function. Every goal that calls it may add to that."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from prover.builtin.enumeration import operators
from prover.builtin.enumeration.enumerator import Enumerator
from prover.builtin.goal import Goal
from prover.builtin.lemmas import atoms, equations, outcomes, properties
from prover.builtin.lemmas.observers import Observers
from prover.builtin.lemmas.scans import Scan
from prover.builtin.lemmas.scope import INPUTS, Law, Scope
from prover.builtin.lemmas.subjects import Subject, is_total, subject_of
from prover.builtin.terms import build, types
from prover.builtin.terms.build import as_claim, components, equation
from prover.builtin.terms.term import Kind, Term

CONDITIONAL_INPUTS = 150
# How many claims of one family get the closer test that a lemma must pass.
MAX_STATED = 3


@dataclass(eq=False)
class Theory:
    subject: Subject
    scope: Scope
    rewrites: list[Law] = field(default_factory=list)
    """Equations that remove the function from a goal."""
    facts: list[Law] = field(default_factory=list)
    """In the order in which they may be used to prove each other."""
    _enumerators: dict[frozenset[str], tuple[Scope, Enumerator]] = field(default_factory=dict)
    """By the variables that they have beyond the subject's."""
    _asked: set[object] = field(default_factory=set)

    @staticmethod
    def known(goal: Goal) -> list[Theory]:
        """Those that the goal's search has begun."""
        theories: list[Theory] = goal.tree.memory.setdefault(__name__, [])
        return theories

    @classmethod
    async def of(cls, goal: Goal, found: Term) -> Theory | None:
        """The theory of the function that `found` calls."""
        theories = cls.known(goal)
        for theory in theories:
            if theory.subject.arguments(found) is not None:
                return theory
        subject = await subject_of(goal, found)
        scope = await Scope.of(goal, subject.variables) if subject and subject.variables else None
        if subject is None or scope is None:
            return None
        theories.append(cls(subject, scope))
        return theories[-1]

    async def find_rewrites(self, found: Term, seen: Observers) -> None:
        """Look for what the function equals."""
        if is_total(found) or not self._is_new("rewrites"):
            return
        whole = self.subject.call
        meaning = (scan := Scan.of(self.subject)) and scan.meaning()
        if meaning and await self._keep(self.rewrites, "iff", equation(whole, meaning)):
            return
        parts = [await self._forms(part, found, seen.known()) for part in components(whole)]
        if parts and all(parts):
            forms = [build.pair(parts[0][0], parts[1][0])]
        else:
            forms = await self._forms(whole, found, seen.known())
        for form in sorted(forms, key=self._resists_induction)[:2]:
            await self._keep(self.rewrites, "eq", equation(whole, form))

    async def find_facts(self, found: Term, seen: Observers) -> None:
        """Look for what else can be said of the function."""
        subject = self.subject
        alike = [v for v in subject.variables if v.type == subject.call.type]
        if not self.rewrites and self._is_new("scan") and (scan := Scan.of(subject)):
            await self._keep(self.facts, "cases", scan.outcomes())
        for view in (view for view in seen.measures if self._is_new("measure", view)):
            measured = [view.swap({subject.call: v}) for v in alike]
            for form in (await self._forms(view, found, seen.known(), measured))[:1]:
                await self._keep(self.facts, _word(view), equation(view, form))
        if not self.rewrites and self._is_new("shift"):
            for form in (await equations.shifts(self.scope, subject, self._starts(found)))[:1]:
                await self._keep(self.facts, "acc", equation(subject.call, form))
        # What the goal assumes of such arguments is what a law may need to assume.
        assumed = [as_claim(claim) for claim in seen.predicates_on(subject.variables)]
        families = await self._families(found, seen)
        if assumed and not self.rewrites and self._is_new("equal", *assumed):
            alike_terms = equations.candidates(subject, subject.call, seen.known())
            families.append(("eq", [equation(subject.call, term) for term in alike_terms]))
        await self._keep_families(self.scope, families, assumed)
        predicates = [(_word(predicate), predicate) for predicate in seen.predicates]
        if not predicates and subject.call.type.head == "List":
            predicates = properties.orders(subject.call)
        for word, predicate in (p for p in predicates if self._is_new("kept", p[1])):
            premises = [as_claim(p) for p in properties.premises(subject, predicate, alike)]
            await self._keep_families(self.scope, [(word, [as_claim(predicate)])], premises)
        await self._find_outcomes(seen, assumed)

    async def _find_outcomes(self, seen: Observers, assumed: Sequence[Term]) -> None:
        subject, goal = self.subject, self.scope.goal
        element = outcomes.element_type(subject, seen)
        if not self._is_new("outcomes", element, *assumed):
            return
        for outcome in outcomes.outcomes(subject):
            variables = [*subject.variables, *outcome.parts]
            if scope := await Scope.of(goal, variables, [outcome.equation]):
                y = await scope.spare(element) if element else None
                families = outcomes.families(subject, outcome, seen, y)
                named = [(f"{outcome.name}_{word}", claims) for word, claims in families]
                await self._keep_families(scope, named, assumed)

    async def _keep_families(
        self, scope: Scope, families: Sequence[properties.Family], assumed: Sequence[Term]
    ) -> None:
        """Keep each family's first claim that holds, with as few of `assumed` as it needs.

        If it needs some, the first claim that needs none is kept as well.
        """
        claims = [claim for _, claims in families for claim in claims]
        inputs = CONDITIONAL_INPUTS if assumed else INPUTS
        columns = await scope.run([*claims, *assumed] if claims else [], inputs=inputs)
        scope.goal.tree.killed += sum(bool(columns[claim].fails) for claim in claims)
        for word, family in families:
            pool = [(claim, columns[claim]) for claim in assumed] if family else []
            options = [
                (claim, hypotheses)
                for claim in family
                for hypotheses in islice(properties.sufficient(columns[claim], pool), 2)
            ]
            kept = await self._keep_first(scope, word, options)
            if kept and kept.hypotheses != list(scope.given):
                await self._keep_first(scope, word, [o for o in options if not o[1]])

    async def _keep_first(
        self, scope: Scope, word: str, options: Sequence[tuple[Term, Sequence[Term]]]
    ) -> Law | None:
        for claim, hypotheses in options[:MAX_STATED]:
            if law := await self._keep(self.facts, word, claim, hypotheses, scope=scope):
                return law
        return None

    async def _forms(
        self, view: Term, found: Term, known: Sequence[Term], measured: Sequence[Term] = ()
    ) -> list[Term]:
        scope, enumerator = await self._enumerator(view.free - self.subject.names)
        given, starts = [*measured, *known], self._starts(found)
        return await equations.closed_forms(scope, self.subject, enumerator, view, given, starts)

    async def _enumerator(self, extra: frozenset[str]) -> tuple[Scope, Enumerator]:
        """An enumerator, and its scope. That gains no variable, so its inputs never change."""
        if extra not in self._enumerators:
            goal, scope = self.scope.goal, copy(self.scope)
            leaves = atoms.atoms(self.subject) + [v for v in scope.variables if v.name in extra]
            functions = operators.basic(leaf.type for leaf in leaves)
            functions += await operators.library(goal)
            run = partial(goal.evaluate, inputs=equations.INPUTS, held=scope.held)
            self._enumerators[extra] = scope, Enumerator(leaves, functions, run)
        return self._enumerators[extra]

    def _resists_induction(self, form: Term) -> bool:
        """Whether a function in it changes from step to step, so that no hypothesis will match."""
        functions = (
            a for t in form.walk() if not t.calls("Exists") for a in t.args if a.kind == Kind.FUN
        )
        return any(v.name in function.free for function in functions for v in self.subject.varying)

    def _starts(self, found: Term) -> dict[Term, Term]:
        arguments = self.subject.arguments(found) or {}
        return {variable: value for variable, value in arguments.items() if not value.free}

    async def _families(self, found: Term, seen: Observers) -> list[properties.Family]:
        subject, spare = self.subject, self.scope.spare
        families: list[properties.Family] = []
        for view in (*seen.parts, *seen.measures):
            if view.type in seen.elements and self._is_new("contents", view):
                element = await spare(seen.elements[view.type])
                families.append(properties.members(subject, view, element))
                if view.type.head in types.SEQUENCES:
                    families += properties.contents(subject, view, element)
            if view.type in types.NUMBERS and view in seen.parts and self._is_new("bounds", view):
                families += properties.bounds(subject, view, await spare(view.type))
        for xs, value in (subject.arguments(found) or {}).items():
            joined = value.calls("HAppend.hAppend") and xs in subject.varying
            if joined and self._is_new("append", xs):
                families.append(("append", equations.splits(subject, xs, await spare(xs.type))))
        return families

    def _is_new(self, *question: object) -> bool:
        new = question not in self._asked
        self._asked.add(question)
        return new

    async def _keep(
        self,
        laws: list[Law],
        word: str,
        claim: Term,
        hypotheses: Sequence[Term] = (),
        *,
        scope: Scope | None = None,
    ) -> Law | None:
        name = self.scope.goal.lemma_name(self.subject.call, word)
        law = await (scope or self.scope).state(name, claim, hypotheses)
        if law and all(law.node is not other.node for other in laws):
            laws.append(law)
        return law


def _word(term: Term) -> str:
    """What a lemma's name calls a predicate or a measure."""
    last = term.name.rpartition(".")[2].strip("«»?!")
    return "sorted" if last == "Pairwise" else last[:1].lower() + last[1:]
