"""What a loop says that walks an index upwards until a test stops it, read off its body."""

from collections.abc import Iterator
from dataclasses import dataclass

from prover.builtin.invariants.parts import only_bounds, total
from prover.builtin.lemmas.subjects import Subject
from prover.builtin.terms import build
from prover.builtin.terms.build import FALSE, TRUE, call, compare, exists, forall, implies
from prover.builtin.terms.term import Term, unused, var
from prover.builtin.terms.types import NAT


@dataclass(frozen=True)
class Scan:
    """While `inside`, the loop goes on if `passes` and else gives `hit`. At the end, `miss`."""

    whole: Term
    index: Term
    inside: Term
    passes: Term
    hit: Term
    miss: Term

    @classmethod
    def of(cls, subject: Subject) -> Scan | None:
        if [v.type for v in subject.varying] != [NAT]:
            return None
        [index] = subject.varying
        paths = list(_paths(total(subject.body), []))
        following = subject.call.swap({index: build.successor(index)})
        onward = [tests for tests, result in paths if result == following]
        hits = {result for tests, result in paths if not all(map(only_bounds, tests))} - {following}
        misses = {result for tests, result in paths if all(map(only_bounds, tests))}
        if len(onward) != 1 or len(hits) != 1 or len(misses) != 1:
            return None
        bounds = [test for test in onward[0] if only_bounds(test)]
        others = [test for test in onward[0] if not only_bounds(test)]
        if not bounds or not others:
            return None
        return cls(
            subject.call,
            index,
            build.conjunction(bounds),
            build.conjunction(others),
            hits.pop(),
            misses.pop(),
        )

    def meaning(self) -> Term | None:
        """For a loop that gives a Boolean, when it gives `true`."""
        if (self.hit, self.miss) == (FALSE, TRUE):
            return self._every()
        return self._some(None) if (self.hit, self.miss) == (TRUE, FALSE) else None

    def outcomes(self) -> Term:
        """Either it finds nothing, or it gives what it makes of the first place that it finds."""
        j, k = self._names()
        earlier = implies(compare(k, "<", j), self.passes.swap({self.index: k}))
        first = forall(k, implies(compare(self.index, "≤", k), earlier))
        result = call("Eq", self.whole, self.hit.swap({self.index: j}))
        missed = call("And", call("Eq", self.whole, self.miss), self._every())
        return call("Or", missed, self._some(call("And", result, first)))

    def _names(self) -> tuple[Term, Term]:
        taken = self.whole.free | self.passes.free
        return var(unused("j", taken), NAT), var(unused("k", taken), NAT)

    def _every(self) -> Term:
        j, _ = self._names()
        claim = implies(self.inside, self.passes).swap({self.index: j})
        return forall(j, implies(compare(self.index, "≤", j), claim))

    def _some(self, more: Term | None) -> Term:
        j, _ = self._names()
        there = [test.swap({self.index: j}) for test in (self.inside, build.negation(self.passes))]
        return exists(
            j, build.conjunction([compare(self.index, "≤", j), *there, *([more] if more else [])])
        )


def _paths(body: Term, tests: list[Term]) -> Iterator[tuple[list[Term], Term]]:
    """Each way through the body's `if`s: the conditions met, and the result."""
    if body.calls("ite", "dite") and len(body.args) == 3:
        test, *branches = body.args
        branches = [b.args[1] for b in branches] if body.name == "dite" else branches
    elif body.calls("Bool.and", "Bool.or") and len(body.args) == 2:
        test = call("Eq", body.args[0], TRUE)
        branches = [body.args[1], FALSE] if body.name == "Bool.and" else [TRUE, body.args[1]]
    else:
        yield tests, body
        return
    yield from _paths(branches[0], [*tests, test])
    yield from _paths(branches[1], [*tests, build.negation(test)])
