"""Terms of a goal that are written differently, and have the same value on every input."""

from itertools import combinations

from prover.builtin.goal import Goal
from prover.builtin.lemmas.scope import Scope, agree
from prover.builtin.move import Phase, Rounds, move
from prover.builtin.moves.induction import FOLDS
from prover.builtin.terms import types
from prover.builtin.terms.build import equation
from prover.builtin.terms.term import Kind, Term, has_proof
from prover.refuter import Column
from prover.search.script import call

MAX_TERMS = 24
MAX_SIZE = 120
# Terms with fewer different values than this agree too easily.
MIN_VALUES = 4


@move(Phase.LAW, cost=0.12, step_cost=0.05, wait=2.0, limit=2)
async def equate_terms(goal: Goal) -> Rounds:
    """State that two of the goal's traversals are equal, and rewrite the larger to the smaller."""
    asked: set[frozenset[Term]] = goal.tree.memory.setdefault(__name__, set())
    terms = [term for term in goal.ground if _traverses(term)][:MAX_TERMS]
    pairs = [pair for pair in combinations(terms, 2) if _may_coincide(*pair, goal)]
    if goal.depth or goal.proves_invariant or asked.issuperset(map(frozenset, pairs)):
        return
    yield goal.delay + (0.5 if goal.proved_theorems else 0)
    pairs = [pair for pair in pairs if frozenset(pair) not in asked]
    asked.update(map(frozenset, pairs))
    mentioned = frozenset[str]().union(*(term.free for term in terms))
    variables = [v.term for v in goal.variables if v.name in mentioned]
    if not pairs or not (scope := await Scope.of(goal, variables)):
        return
    columns = await scope.run(term for pair in pairs for term in pair)
    equal = [(a, b) for a, b in pairs if _varies(columns[a]) and agree(columns[a], columns[b])]
    if equal:
        smaller, larger = sorted(min(equal, key=lambda pair: sum(map(_size, pair))), key=_size)
        if law := await scope.state(goal.lemma_name(larger, "eq"), equation(larger, smaller)):
            await goal.step(f"{call('simp only', [law.node.name])} at *", lemmas=[law.lemma])


def _traverses(term: Term) -> bool:
    """Whether it is a value computed from a list or an array over which a function is passed."""
    if not term.free or term.is_claim or term.size > MAX_SIZE or has_proof(term):
        return False
    if any(part.calls(*FOLDS) for part in term.walk()):
        return False  # A fold has laws and invariants.
    if term.calls("Nat.cast"):
        return _traverses(term.args[0])
    passes = (p for p in term.walk() if _takes_sequence(p) and any(a.is_function for a in p.args))
    return _takes_sequence(term) and any(passes)


def _takes_sequence(term: Term) -> bool:
    return term.kind == Kind.CALL and any(a.type.head in types.SEQUENCES for a in term.args)


def _may_coincide(one: Term, other: Term, goal: Goal) -> bool:
    """Whether their equation could hold, and would not restate a part of the goal."""
    if one.type != other.type or one.free != other.free or one.contains(other):
        return False
    stated = (equation(one, other), equation(other, one))
    return not other.contains(one) and not any(claim in goal.ground for claim in stated)


def _varies(column: Column) -> bool:
    return len(set(column.values) - {None}) >= MIN_VALUES


def _size(term: Term) -> int:
    return term.size
