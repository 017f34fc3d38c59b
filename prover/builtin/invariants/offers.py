"""Invariants that another policy offers as text, sifted together with the built-in guesses."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass

from prover.builtin.goal import Goal
from prover.builtin.invariants import houdini
from prover.builtin.invariants.loops import Loop
from prover.builtin.invariants.moves import MAX_LOOPS, find_invariant, loops_in, read_loop
from prover.builtin.invariants.samples import Samples
from prover.builtin.reading import read_goal
from prover.builtin.terms import build, wire
from prover.builtin.terms.term import Term
from prover.search.attempt import Author
from prover.search.node import Node
from prover.search.script import bare
from prover.search.tree import Tree

# An offered fact is preferred to a guess that says the same.
COST = 0.9


@dataclass(frozen=True)
class Shown:
    """A loop as text."""

    call: str
    variables: list[tuple[str, str]]
    """The name and the type of each variable that an invariant may use beside the goal's."""
    start: list[str]
    """The first value of each. For a loop over a list, the first variable counts its turns."""


async def loops(node: Node, tree: Tree, author: Author) -> list[Shown]:
    """The loops in the node's target."""
    shown = []
    for goal, loop in await _loops(node, tree, author):
        variables = [*loop.state, *loop.ghosts]
        starts = [*loop.start, *(build.empty(ghost.type) for ghost in loop.ghosts)]
        [call] = await goal.print([loop.result])
        kinds = map(bare, await goal.arguments(*(variable.type for variable in variables)))
        named = [(variable.name, kind) for variable, kind in zip(variables, kinds, strict=True)]
        shown.append(Shown(call or "_", named, [bare(s) for s in await goal.arguments(*starts)]))
    return shown


async def offer(node: Node, tree: Tree, author: Author, facts: Sequence[str]) -> list[str | None]:
    """Propose an invariant if `facts` complete one. For each, None if it was kept, or why not."""
    reasons: list[str | None] = ["the goal has no loop"] * len(facts)
    for goal, loop in await _loops(node, tree, author):
        samples = Samples(goal, loop)
        kept: dict[Term, float] = {}
        for index, fact in enumerate(await _read(goal, loop, facts)):
            reason = fact if isinstance(fact, str) else await _doubt(samples, fact)
            reasons[index] = reasons[index] and reason
            if isinstance(fact, Term) and not reason:
                kept |= dict.fromkeys(fact.conjuncts(), COST)
        if kept:
            async with aclosing(houdini.search(goal, loop, offered=kept)) as proposals:
                async for proposed in proposals:
                    if proposed:
                        break
    return reasons


async def _loops(node: Node, tree: Tree, author: Author) -> list[tuple[Goal, Loop]]:
    if not (goal := await read_goal(node, tree, author)):
        return []
    goal.move = find_invariant
    found = [await read_loop(goal, term) for term in loops_in(goal, goal.target)[:MAX_LOOPS]]
    return [(goal, loop) for loop in found if loop]


async def _read(goal: Goal, loop: Loop, facts: Sequence[str]) -> list[Term | str]:
    """Each fact as a term about the loop's variables, or Lean's error."""
    held = await goal.hold(wire.binders_for([*loop.state, *loop.ghosts]), build.TRIVIAL)
    reply = await goal.tree.checker.ask("parse", goal=held or goal.node.goal, claims=list(facts))
    if "error" in reply:
        return [reply["error"]] * len(facts)
    terms = wire.read(reply["nodes"])
    return [root if isinstance(root, str) else terms[root] for root in reply["roots"]]


async def _doubt(samples: Samples, fact: Term) -> str | None:
    """Why the fact is no invariant, with the numbers of a state that the loop reaches."""
    variables = [*samples.loop.state, *(variable.term for variable in samples.goal.variables)]
    truth, *columns = await samples.on_reached([fact, *variables])
    if not truth.fails:
        return None if truth.holds else "it could not be tested"
    state = truth.values.index(0)
    pairs = zip(variables, columns, strict=True)
    known = [f"{v.name} = {c.values[state]}" for v, c in pairs if c.numbers]
    return "false in a state that the loop reaches" + (
        f", with {', '.join(known)}" if known else ""
    )
