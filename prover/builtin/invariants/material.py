"""What a loop and its claim offer to guess with: counters, inputs, tests, and the part done."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import product

from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.parts import (
    COMPARISONS,
    LOOKUPS,
    WRITES,
    quantified,
    swap_one,
    total,
)
from prover.builtin.terms import build
from prover.builtin.terms.build import ONE, ZERO, as_list, at, call, compare, length, plus, take
from prover.builtin.terms.term import Kind, Term, unique, unused, var
from prover.builtin.terms.types import NAT, NUMBERS, SEQUENCES


class Material:
    def __init__(self, loop: Loop, claim: Term, inputs: list[Term], known: list[Term]) -> None:
        self.loop = loop
        self.claim = total(claim)
        self.result = total(loop.result)
        self.body = total(loop.body, in_bounds=True)
        self.known = [total(hypothesis) for hypothesis in known]
        self.moving = frozenset(v.name for v in [*loop.state, *loop.ghosts])
        self.fixed = frozenset(v.name for v in inputs)
        self.start = dict(zip(loop.state, loop.start, strict=True))
        names = self.moving | self.fixed
        self.j, self.y = var(unused("j", names), NAT), unused("y", names)
        self.m = var(unused("m", names), NAT)
        self.values = [v for v in loop.state if v not in loop.steady]
        everything = [*self.claim.walk(), *self.body.walk()]
        self.outer = unique(t for t in everything if t.free <= self.fixed and self.plain(t))
        self.sequences = unique(t for t in [*inputs, *self.outer] if _is_input(t))
        self.ranges = [c for c in loop.cursors if c.whole.calls("List.range", "List.range'")]
        self.lists = [c for c in loop.cursors if c not in self.ranges]

    @cached_property
    def by_index(self) -> bool:
        """Whether the claim speaks of elements by their places, and not as members."""
        rest = self.claim.swap({self.result: ZERO})
        return any(term.calls(*LOOKUPS) and not self.closed(term) for term in rest.walk())

    def closed(self, term: Term) -> bool:
        return term.free <= self.fixed | self.moving

    def plain(self, term: Term) -> bool:
        """Whether the term is no proof, and does not run the loop again on any input."""
        inner = self.result.args[0] if self.result.calls("Id.run") else self.result
        code = [argument for argument in inner.args if argument.kind == Kind.FUN]
        return not term.is_proof and not any(
            t.calls(inner.name) and all(function in t.args for function in code)
            for t in term.walk()
        )

    @cached_property
    def counters(self) -> dict[Term, Term]:
        """The numbers that say where the loop is, each with its first value."""
        accesses = (t for t in self.body.walk() if t.calls(*LOOKUPS, *WRITES))
        indices = {name for access in accesses for name in access.args[1].free}
        found = {}
        for position, (v, first) in enumerate(self.start.items()):
            counts = [update[position] == plus(v, ONE) for update in self.loop.updates]
            # A match on it gives its predecessor another name.
            names = {v.name, *(u[position].name for u in self.loop.updates if u[position].is_var)}
            leads = (bool(names & indices) or any(counts)) and not self.loop.cursors
            if v.type == NAT and v in self.values and (leads or (counts and all(counts))):
                found[v] = first
        for cursor in self.loop.cursors:
            first = cursor.whole.args[0] if cursor.whole.calls("List.range'") else ZERO
            found[plus(first, cursor.count)] = first
        return found

    @cached_property
    def prefixes(self) -> list[Term]:
        """The inputs as far as the loop has read them, as lists."""
        pairs = product(self.sequences, self.counters)
        read = [c.done for c in self.lists] + [done for _, done in self._headed]
        return read or [take(as_list(s), counter) for s, counter in pairs]

    @cached_property
    def _headed(self) -> list[tuple[Term, Term]]:
        """Each list whose tail the loop goes through, with its part done."""
        return [
            (whole, whole.having(whole.args[0], cursor.done))
            for cursor, whole in product(self.lists, self.outer)
            if whole.calls("List.cons") and whole.args[1] == cursor.whole
        ]

    @cached_property
    def tests(self) -> list[Term]:
        """The conditions in the loop's body, orders among what it reads, and their negations."""
        tests = [t.args[0] for t in self.body.walk() if t.calls("ite", "dite")]
        for found in self.body.walk():
            if found.calls("Bool.and", "Bool.or", "cond"):
                parts = found.args[:1] if found.calls("cond") else found.args
                tests += [call("Eq", part, build.TRUE) for part in parts if self.plain(part)]
            elif found.calls("Max.max", "Min.min", "Nat.max", "Nat.min") and len(found.args) == 2:
                tests += [call("LT.lt", *found.args), call("LT.lt", *reversed(found.args))]
            elif found.kind == Kind.MATCH:
                options = (
                    d for d in found.discriminants if d.type.head == "Option" and not d.is_var
                )
                tests += [call("Eq", option, build.none(option.type)) for option in options]
        tests += [part for test in tests if test.calls("And", "Or") for part in test.args]
        read = [element for cursor in self.lists for element in cursor.elements]
        read += [
            t for t in self.body.walk() if t.calls(LOOKUPS[0]) and t.args[0].free <= self.fixed
        ]
        for element, v in product(unique(read), self.values):
            if element.type == v.type and v.type in NUMBERS and v not in self.counters:
                tests += [call("LT.lt", element, v), call("LT.lt", v, element)]
        return unique(form for test in tests for form in (test, call("Not", test)))

    @cached_property
    def _cuts(self) -> list[tuple[Term, Term]]:
        cuts = [(cursor.whole, cursor.done) for cursor in self.lists] + self._headed
        for sequence, counter in product(self.sequences, self.counters):
            cuts.append((length(sequence), counter))
            if all(as_list(sequence) != cursor.whole for cursor in self.lists):
                cuts.append((as_list(sequence), take(as_list(sequence), counter)))
            if sequence.type.head == "Array":
                cuts.append((sequence, take(sequence, counter)))
        for counter, test in product(self.counters, self.tests):
            if test.calls(*COMPARISONS) and test.args[0] == counter and test.args[1].free:
                cuts.append((test.args[1], counter))
                if test.calls("LE.le", "GT.gt"):
                    cuts.append((test.args[1], build.predecessor(counter)))
        for cursor in self.ranges:
            count = cursor.whole.args[cursor.whole.name == "List.range'"]
            for end, counter in product((t for t in count.walk() if t.type == NAT), self.counters):
                if end.free:
                    cuts += [(end, counter), (end, cursor.count)]
        return unique(cuts)

    def so_far(self, term: Term) -> Iterator[Term]:
        """`term` with an input, or its size, cut to the part done: everywhere, or in one place."""
        read = [t.args[0] for t in term.walk() if t.calls(*LOOKUPS, "Array.toList", "Array.size")]
        for old, new in self._cuts:
            places = sum(found == old for found in term.walk())
            if old.type.head == "Array" and places == read.count(old):
                continue
            if places:
                yield term.swap({old: new}).rewrite(_listed)
            if 1 < places < 5:
                yield from (swap_one(term, old, new, n).rewrite(_listed) for n in range(places))

    def restricted(self, claim: Term) -> Iterator[Term]:
        """A claim about all or some places, with one of them before, at or after a counter.

        "At" and "anywhere else" are for a claim about several places, such as that of an order.
        """
        places, inner = quantified(claim, self.fixed | self.moving)
        for place, counter in product(places, self.counters):
            spans = [compare(place, sign, counter) for sign in "<≤"]
            spans.append(compare(counter, "≤", place))
            if len(places) > 1:
                spans.append(compare(place, "≠", counter))
                spans += [compare(end, "≤", plus(place, counter)) for end in self.ends[:1]]
                others = [other for other in places if other != place]
                yield _quantify(claim, others, inner.swap({place: counter}))
            for span in spans:
                join = partial(call, "And") if claim.calls("Exists") else build.implies
                yield _quantify(claim, places, join(span, inner))

    @cached_property
    def ends(self) -> list[Term]:
        """The sizes of the first inputs."""
        return unique(length(sequence) for sequence in self.sequences)[:2]

    def at_j(self, term: Term) -> Iterator[Term]:
        """A term about the current position, as one about position `j`."""
        indices = [t.args[1] for t in term.walk() if t.calls(*LOOKUPS)]
        counters = list(self.counters)
        if any(len(index.free & {c.name for c in counters}) > 1 for index in indices):
            counters = []
        places = [{place: self.j} for place in [*counters, *indices]]
        for cursor in self.loop.cursors:
            whole = cursor.whole.args[0] if cursor.whole.calls("Array.toList") else cursor.whole
            element = self.j if cursor in self.ranges else at(whole, self.j)
            places += [{variable: element} for variable in cursor.elements]
        for place in places:
            moved = term.swap(place)
            if moved != term and not next(iter(place)).free <= self.fixed:
                yield moved


def _quantify(like: Term, places: list[Term], claim: Term) -> Term:
    """`claim` for all of the places, or for some if `like` is an `∃`."""
    for place in reversed(places):
        claim = build.exists(place, claim) if like.calls("Exists") else build.forall(place, claim)
    return claim


def _listed(term: Term) -> Term | None:
    """Membership in an array's prefix as in a list's, of which the closers know more."""
    if term.calls("Membership.mem") and term.args[0].calls("Array.take"):
        whole, count = term.args[0].args
        return build.member(term.args[1], take(as_list(whole), count))
    return None


def _is_input(term: Term) -> bool:
    named = term.is_var or (term.calls("String.toList") and term.args[0].is_var)
    return named and term.type.head in SEQUENCES
