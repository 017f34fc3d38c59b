"""Guesses at a loop's invariant. Most are false; testing sorts that out."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import TypeVar

from prover.builtin.invariants.loops import ZERO, Loop, element_type, length, project
from prover.builtin.terms import (
    Kind,
    Term,
    call,
    exists,
    forall,
    implies,
    literal,
    make,
    unused,
    var,
)

NUMBERS = ("Nat", "Int")
SEQUENCES = ("List", "Array")
COMPARISONS = ("LT.lt", "LE.le", "GT.gt", "GE.ge", "Eq", "Ne")
LOOKUPS = ("GetElem?.getElem!", "GetElem?.getElem?", "Array.getD", "List.getD")
WRITES = ("Array.set!", "Array.setIfInBounds", "Array.set", "List.set")
MAX_SIZE = 160
MAX_GUESSES = 400
T = TypeVar("T")


class Guesses:
    """The guesses for one loop in one claim, by family."""

    def __init__(self, loop: Loop, claim: Term, inputs: list[Term], known: list[Term]) -> None:
        self.loop = loop
        self.claim = total(claim)
        self.result = total(loop.result)
        self.body = total(loop.body, in_bounds=True)
        self.known = known
        self.moving = frozenset(v.name for v in [*loop.state, *loop.ghosts])
        self.fixed = frozenset(v.name for v in inputs)
        self.start = dict(zip(loop.state, loop.start, strict=True))
        names = {t.name for t in (*claim.walk(), *loop.body.walk())} | self.moving | self.fixed
        self.j, self.y = var(unused("j", names), "Nat"), unused("y", names)
        self.values = [v for v in loop.state if v not in loop.steady]
        everything = [*self.claim.walk(), *self.body.walk()]
        self.outer = _unique(t for t in everything if t.free <= self.fixed and self._plain(t))
        self.sequences = _unique(
            t for t in [*inputs, *self.outer] if t.head_type in SEQUENCES and self._is_input(t)
        )
        self.ranges = [c for c in loop.cursors if c.whole.calls("List.range", "List.range'")]
        self.counters = self._counters()

    def bounds(self) -> Iterator[Term]:
        """Linear facts among the state's numbers and sizes, and the inputs'."""
        moving = {v: s for v, s in self.start.items() if v.type in NUMBERS}
        for v in self.values:
            if v.head_type in SEQUENCES:
                moving[length(v)] = _first_length(self.start[v])
        moving |= {cursor.count: ZERO for cursor in self.loop.cursors}
        compared = [a for t in self.body.walk() if t.calls(*COMPARISONS) for a in t.args]
        limits = [t for t in compared if t.type in NUMBERS and self._is_limit(t)]
        limits += [length(s) for s in self.sequences]
        for (t, first), u in product(moving.items(), [None, *_unique(limits)]):
            u = u or first
            yield from (_compare(t, sign, u) for sign in ("≤", "<", "≥", "="))
            if t.type == "Int" and u is first:
                yield make("0 ≤ {0}", t)
        for (t, t0), (u, u0) in permutations(moving.items(), 2):
            yield from (_compare(t, sign, u) for sign in ("≤", "<", "="))
            yield _compare(t, "≤", _sum(u, literal("1", u.type)))
            if t.type == u.type:
                yield _compare(_sum(t, u0), "=", _sum(u, t0))
                if t.text < u.text:
                    yield _compare(_sum(t, u), "=", _sum(t0, u0))
        for v in self.values:
            yield make("{0} = {1}", v, self.start[v])

    def from_claim(self) -> Iterator[Term]:
        """The claim's clauses, about the state in place of the result and the part done so far."""
        result = self.result
        stand_ins = [v for v in self.values if v.type == result.type]
        stand_ins += [e for e in self.loop.exits if e.free & self.moving and self._closed(e)]
        for clause in _unique(_clauses(self.claim)):
            mentions = result in clause.walk()
            for stand_in in _unique(stand_ins) if mentions else [result]:
                said = project(clause.swap({result: stand_in})) if mentions else clause
                for form in [said, *self._so_far(said), *self._restricted(said)]:
                    yield form
                    if not mentions:
                        yield call("Not", form)
        for hypothesis in map(total, self.known):
            for clause in hypothesis.conjuncts():
                yield from self._restricted(clause) if clause.calls("Exists") else ()
                for v, first in self.start.items():
                    if first.free and first in clause.walk():
                        yield clause.swap({first: v})

    def running_values(self) -> Iterator[Term]:
        """A state variable is what some term of the claim gives for the part done so far."""
        for term in _unique(self.claim.walk()):
            loose = [var(name) for name in term.free - self.fixed]
            if not self._plain(term) or term.is_var or len(loose) > 1 or not term.free & self.fixed:
                continue
            forms = list(self._so_far(term)) if not loose else []
            for name, (counter, _) in product(loose, self.counters):
                forms.append(term.swap({name: counter}))
            for cursor in self.loop.cursors if loose else ():
                taken = call("List.take", loose[0], cursor.whole)
                forms.append(term.swap({taken: cursor.done}))
            for v, form in product(self.values, forms):
                if v.type == term.type:
                    yield make("{0} = {1}", v, form)
                elif v.head_type == "List" == term.head_type:
                    yield make("{0}.reverse = {1}", v, form)
        for v, done in product(self.values, self._prefixes()):
            if v.head_type in SEQUENCES:
                listed = _as_list(v)
                yield make("{0} = {1}", listed, done)
                yield make("{0} = {1}.reverse", listed, done)
                yield make(f"∀ {self.y}, {self.y} ∈ {{0}} ↔ {self.y} ∈ {{1}}", v, done)
            elif v.type == element_type(done):
                yield make("{0} ∈ {1}", v, done)
                yield make("{0} = {1}.sum", v, done)

    def history(self, *, wide: bool) -> Iterator[Term]:
        """What the loop's tests said, and what it stored, at the places that it has passed."""
        for fact in _unique(self._pointwise()):
            for lower, upper in self._spans(wide=wide):
                yield forall(
                    self.j, implies(lower, implies(upper, fact)) if lower else implies(upper, fact)
                )
        for cursor in self.loop.cursors:
            y = var(self.y, element_type(cursor.whole))
            for test, element in product(self._tests(), cursor.elements):
                if element.name in test.free and cursor not in self.ranges:
                    said = test.swap({element: y})
                    yield forall(y, implies(make("{0} ∈ {1}", y, cursor.done), said))
                    yield from self._filtered(cursor.done, y, said, element)
        for v, sequence, (counter, _) in product(self.values, self.sequences, self.counters):
            if v.type == element_type(sequence):
                found = make("{0} < {1} ∧ {2} = {3}", self.j, counter, v, _at(sequence, self.j))
                yield exists(self.j, found)
        for test, (counter, _), v in product(self._tests(), self.counters, self.values):
            if counter.name in test.free and v.type in NUMBERS and v != counter:
                yield test.swap({counter: _natural(v)})

    def priced(self, guesses: Iterable[Term], price: float) -> dict[Term, float]:
        """The usable guesses, each with a cost that says how hard it is to work with."""
        usable = [
            guess
            for guess in _unique(guesses)
            if guess.free & self.moving and self._closed(guess) and self._plain(guess)
        ]
        return {
            guess: price + guess.size / 20 + any(t.calls("List.take") for t in guess.walk())
            for guess in usable[:MAX_GUESSES]
            if guess.size < MAX_SIZE
        }

    def _filtered(self, done: Term, y: Term, test: Term, element: Term) -> Iterator[Term]:
        """An accumulator is the elements that passed a test, or counts them."""
        if test.free & self.moving:
            return
        passes = Term(Kind.FUN, y.name, (literal(y.type, "Type"), make("decide {0}", test)))
        for v in self.values:
            if v.head_type in SEQUENCES:
                yield make("{0} = {1}.filter {2}", _as_list(v), done, passes)
                yield make("{0} = ({1}.filter {2}).reverse", _as_list(v), done, passes)
            elif v.type == "Nat":
                yield make("{0} = {1}.countP {2}", v, done, passes)

    def _counters(self) -> list[tuple[Term, Term]]:
        """The numbers that say where the loop is, each with its first value."""
        indices = {
            n for t in self.body.walk() if t.calls(*LOOKUPS, *WRITES) for n in t.args[1].free
        }
        found = []
        for position, (v, first) in enumerate(self.start.items()):
            steps = [update[position] for update in self.loop.updates]
            counts = any(s.calls("HAdd.hAdd") and s.args == (v, literal("1", "")) for s in steps)
            if (
                v.type == "Nat"
                and v not in self.loop.steady
                and (v.name in indices or counts)
                and not self.loop.cursors
            ):
                found.append((v, first))
            elif v.type == "Nat" and steps and all(s == _sum(v, literal("1", "")) for s in steps):
                found.append((v, first))
        for cursor in self.loop.cursors:
            first = cursor.whole.args[0] if cursor.whole.calls("List.range'") else ZERO
            found.append((_sum(first, cursor.count), first))
        return found

    def _prefixes(self) -> list[Term]:
        """The inputs as far as the loop has read them, as lists."""
        found = [c.done for c in self.loop.cursors if c not in self.ranges]
        if not found:
            for sequence, (counter, _) in product(self.sequences, self.counters):
                found.append(_take(_as_list(sequence), counter))
        return found

    def _so_far(self, term: Term) -> Iterator[Term]:
        """`term` with an input, or its size, cut to the part done: everywhere, or in one place."""
        cuts = [(c.whole, c.done) for c in self.loop.cursors]
        for cursor in self.loop.cursors:
            for whole in self.outer:
                if whole.calls("List.cons") and whole.args[1] == cursor.whole:
                    cuts.append((whole, whole.having(whole.args[0], cursor.done)))
        for sequence, (counter, _) in product(self.sequences, self.counters):
            cuts.append((length(sequence), counter))
            if all(_as_list(sequence) != cursor.whole for cursor in self.loop.cursors):
                cuts.append((_as_list(sequence), _take(_as_list(sequence), counter)))
        for (counter, _), test in product(self.counters, self._tests()):
            if test.calls(*COMPARISONS) and test.args[0] == counter and test.args[1].free:
                cuts.append((test.args[1], counter))
        for cursor in self.ranges:
            cuts += [(cursor.whole.args[-1], counter) for counter, _ in self.counters]
        for old, new in _unique(cuts):
            places = sum(found == old for found in term.walk())
            if places:
                yield term.swap({old: new})
            if 1 < places < 5:
                yield from (_swap_one(term, old, new, place) for place in range(places))

    def _restricted(self, claim: Term) -> Iterator[Term]:
        """A claim about all or some indices, for those before or after a counter."""
        binder = claim.args[0] if claim.calls("Exists") else claim
        if not binder.is_binder or binder.args[0].name != "Nat":
            return
        j = var(binder.name, "Nat")
        for (counter, _), template in product(
            self.counters, ("{0} < {1}", "{0} ≤ {1}", "{1} ≤ {0}")
        ):
            span = make(template, j, counter)
            if claim.calls("Exists"):
                yield exists(j, call("And", span, binder.args[1]))
            else:
                yield forall(j, implies(span, binder.args[1]))

    def _tests(self) -> list[Term]:
        """The conditions in the loop's body, and their negations."""
        tests = [t.args[0] for t in self.body.walk() if t.calls("ite", "dite")]
        for found in self.body.walk():
            if found.calls("Bool.and", "Bool.or", "cond"):
                tests.append(make("{0} = true", found.args[0]))
            elif found.calls("Max.max", "Min.min", "Nat.max", "Nat.min") and len(found.args) == 2:
                tests += [call("LT.lt", *found.args), call("LT.lt", *reversed(found.args))]
        tests += [part for test in tests if test.calls("And", "Or") for part in test.args]
        read = [e for cursor in self.loop.cursors for e in cursor.elements]
        read += [
            t
            for t in self.body.walk()
            if t.calls("GetElem?.getElem!") and t.args[0].free <= self.fixed
        ]
        for element, v in product(_unique(read), self.values):
            if element.type == v.type and v.type in NUMBERS and v not in dict(self.counters):
                tests += [call("LT.lt", element, v), call("LT.lt", v, element)]
        return _unique(form for test in tests for form in (test, call("Not", test)))

    def _pointwise(self) -> Iterator[Term]:
        """Facts about position `j`."""
        for test in self._tests():
            yield from (fact for fact in self._at_j(test) if not _only_bounds(fact))
        for found in self.body.walk():
            pushed = found.calls("Array.push") or found.calls("HAppend.hAppend")
            if (pushed or found.calls(*WRITES)) and found.args[0] in self.values:
                target, stored = found.args[0], found.args[1 if pushed else 2]
                stored = stored.args[0] if stored.calls("List.cons") else stored
                for value, (_, first) in product(self._at_j(stored), self.counters):
                    place = make("{0} - {1}", self.j, first) if pushed and first != ZERO else self.j
                    yield make("{0} = {1}", _at(target, place), value)
        for v in self.values:
            if v.head_type in SEQUENCES:
                for source in [self.start[v], *self.sequences]:
                    if source.free and element_type(source) == element_type(v):
                        yield make("{0} = {1}", _at(v, self.j), _at(source, self.j))
        for clause in _clauses(self.claim):
            if clause.kind == Kind.FORALL and clause.args[0].name == "Nat":
                inner = clause.args[1].swap({var(clause.name): self.j})
                while inner.kind == Kind.FORALL and _only_bounds(inner.args[0]):
                    inner = inner.args[1]
                for v in self.values:
                    if v.type == self.result.type and v.head_type in SEQUENCES:
                        yield inner.swap({self.result: v})

    def _at_j(self, term: Term) -> Iterator[Term]:
        """A term about the current position, as one about position `j`."""
        indices = [t.args[1] for t in term.walk() if t.calls(*LOOKUPS)]
        counters = [counter for counter, _ in self.counters]
        if any(len(index.free & {c.name for c in counters}) > 1 for index in indices):
            counters = []
        places = [{place: self.j} for place in [*counters, *indices]]
        for cursor in self.loop.cursors:
            whole = cursor.whole.args[0] if cursor.whole.calls("Array.toList") else cursor.whole
            element = self.j if cursor in self.ranges else _at(whole, self.j)
            places += [{variable: element} for variable in cursor.elements]
        for place in places:
            moved = term.swap(place)
            if moved != term and not next(iter(place)).free <= self.fixed:
                yield moved

    def _spans(self, *, wide: bool) -> Iterator[tuple[Term | None, Term]]:
        j, ends = self.j, _unique(length(sequence) for sequence in self.sequences)[:2]
        for counter, first in self.counters:
            before = make("{0} < {1}", j, counter)
            yield None, before
            if first != ZERO and not first.calls("Array.size", "List.length"):
                yield make("{0} ≤ {1}", first, j), before
            yield from ((make("{0} ≤ {1}", counter, j), make("{0} < {1}", j, e)) for e in ends)
        if wide:
            marks = [v for v in self.values if v.type in NUMBERS] + [c for c, _ in self.counters]
            marks += [t.args[1] for t in self.body.walk() if t.calls(*WRITES)]
            marks = _unique(mark for mark in marks if self._closed(mark))
            for low, high in permutations([*marks, *ends], 2):
                if low not in ends:
                    yield _compare(low, "<", j), _compare(j, "<", high)
                    yield _compare(low, "≤", j), _compare(j, "≤", high)

    def _is_limit(self, number: Term) -> bool:
        sized = {v.name for v in self.values if v.head_type in SEQUENCES}
        return number.free <= self.fixed | sized and not number.calls(*LOOKUPS)

    def _closed(self, term: Term) -> bool:
        return term.free <= self.fixed | self.moving

    def _plain(self, term: Term) -> bool:
        """It does not run the loop again, on any input."""
        inner = self.result.args[0] if self.result.calls("Id.run") else self.result
        code = [a for a in inner.args if a.kind == Kind.FUN]
        return term.type != "proof" and not any(
            t.calls(inner.name) and all(a in t.args for a in code) for t in term.walk()
        )

    def _is_input(self, term: Term) -> bool:
        return term.is_var or (term.calls("String.toList") and term.args[0].is_var)


def total(term: Term, *, in_bounds: bool = False) -> Term:
    """`xs[i]` as `xs[i]!`, which still makes sense once the proof of its bound is gone.

    With `in_bounds`, a match on `xs[i]?` is taken to find the element.
    """

    def change(found: Term) -> Term | None:
        if found.calls("GetElem.getElem") and len(found.args) == 3:
            return call("GetElem?.getElem!", *map(total, found.args[:2]), type=found.type)
        if found.kind == Kind.MATCH and all(
            d.calls("GetElem?.getElem?") for d in found.discriminants
        ):
            values = [_at(*lookup.args) for lookup in found.discriminants]
            for function, binders in zip(found.alternatives, found.layout[2:], strict=True):
                if binders == len(values) and function.args[0].name == values[0].type:
                    return total(function.applied(*values)) if in_bounds else None
        return None

    return term.rewrite(change)


def _clauses(claim: Term) -> Iterator[Term]:
    """The parts of a claim, down through its connectives. A conjunction is only its parts."""
    if not claim.calls("And"):
        yield claim
    if claim.calls("And", "Or", "Iff", "Not", "ite"):
        parts = claim.args
    elif claim.kind == Kind.FORALL and claim.args[0].type == "Prop":
        parts = claim.args
        if claim.args[1].calls("And"):
            yield from (claim.having(claim.args[0], part) for part in claim.args[1].conjuncts())
    else:
        parts = ()
    for part in parts:
        yield from _clauses(part)


def _only_bounds(fact: Term) -> bool:
    """It compares indices and sizes, and says nothing of what stands there."""
    plain = (
        *COMPARISONS,
        "Not",
        "And",
        "Or",
        "Array.size",
        "List.length",
        "HAdd.hAdd",
        "HSub.hSub",
    )
    sizes = (*plain, "String.toList", "String.length", "Min.min", "Nat.min", "HDiv.hDiv")
    return all(not t.args or t.calls(*sizes) for t in fact.walk())


def _swap_one(term: Term, old: Term, new: Term, place: int) -> Term:
    hits = iter(range(term.size))
    return term.rewrite(lambda t: (new if next(hits) == place else t) if t == old else None)


def _compare(left: Term, sign: str, right: Term) -> Term:
    cast = "({} : Int)" if left.type != right.type else "{}"
    return make(f"{cast.format('{0}')} {sign} {cast.format('{1}')}", left, right)


def _sum(left: Term, right: Term) -> Term:
    if ZERO in (left, right):
        return right if left == ZERO else left
    return call("HAdd.hAdd", left, right, type=left.type)


def _first_length(sequence: Term) -> Term:
    if sequence.calls("Array.replicate", "List.replicate"):
        return sequence.args[0]
    empty = sequence.calls("Array.mkEmpty", "Array.emptyWithCapacity", "Array.empty", "List.nil")
    empty |= sequence.calls("List.toArray") and sequence.args[0].calls("List.nil")
    return ZERO if empty else length(sequence)


def _natural(number: Term) -> Term:
    return number if number.type == "Nat" else call("Int.toNat", number, type="Nat")


def _at(sequence: Term, index: Term) -> Term:
    return call("GetElem?.getElem!", sequence, index, type=element_type(sequence))


def _as_list(sequence: Term) -> Term:
    if sequence.head_type != "Array":
        return sequence
    return call("Array.toList", sequence, type=f"List {element_type(sequence)}")


def _take(sequence: Term, count: Term) -> Term:
    return call("List.take", count, sequence, type=sequence.type)


def _unique(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))
