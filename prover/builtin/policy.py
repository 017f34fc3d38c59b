"""The built-in policy: every declared move, with the cheapest round first."""

import heapq
import importlib
import os
import pkgutil
import time
import traceback
from contextlib import aclosing

import prover.builtin
from prover.builtin import textual
from prover.builtin.goal import Goal
from prover.builtin.move import MOVES, Move, Phase, Rounds
from prover.builtin.reading import read_goal
from prover.errors import InputError
from prover.search.attempt import Stage
from prover.search.node import Node
from prover.search.tree import Tree

SURPRISE = "a move did not understand the goal"
# A step that costs no more than this is one that the goal itself asks for.
LOSSLESS = 0.3
# The cost of an eager move's round, and the most that the first closers then wait for its step.
EAGER = -0.01
CLOSER_WAIT = 0.6
FREE_SECONDS = 0.5
WASTE_WEIGHT = 0.25
MAX_WASTE = 0.8
_PARTING = (Phase.INTRODUCE, Phase.DIVIDE, Phase.CASES)

# A move is declared where it is written, so every module must be loaded.
for _module in pkgutil.walk_packages(prover.builtin.__path__, "prover.builtin."):
    importlib.import_module(_module.name)


class Builtin:
    """Without `decompose` it conjectures no lemma and no invariant."""

    name = "builtin"
    version: str | None = None
    concurrency = 1

    def __init__(self, *, decompose: bool = True) -> None:
        skipped = set(os.environ.get("LEMMABOT_SKIP_MOVES", "").replace(",", " ").split())
        if unknown := skipped - MOVES.keys():
            raise InputError(f"LEMMABOT_SKIP_MOVES names no move: {', '.join(sorted(unknown))}.")
        conjecturing = () if decompose else (Phase.LAW, Phase.INVARIANT)
        moves = (m for m in MOVES.values() if m.name not in skipped and m.phase not in conjecturing)
        self._moves = sorted(moves, key=lambda move: (move.phase.value, move.name))

    async def rounds(self, node: Node, tree: Tree) -> Rounds:
        yield 0
        goal = await read_goal(node, tree, self)
        rounds = self._moves_on(goal) if goal else textual.rounds(node, tree, self)
        async with aclosing(rounds):
            async for cost in rounds:
                yield cost

    async def _moves_on(self, goal: Goal) -> Rounds:
        running = [(move, _rounds(move, goal)) for move in self._moves if _applies(move, goal)]
        try:
            queue = []
            for index, (move, rounds) in enumerate(running):
                if (cost := await _advance(move, rounds, goal)) is not None:
                    queue.append((cost, index))
            heapq.heapify(queue)
            while queue:
                cost, index = heapq.heappop(queue)
                wait = _wait(goal, running[index][0], cost)
                if cost > 0 or wait:
                    yield max(cost, 0) + wait
                if (following := await _advance(*running[index], goal)) is not None:
                    heapq.heappush(queue, (following, index))
        finally:
            for _, rounds in running:
                await rounds.aclose()


def _applies(move: Move, goal: Goal) -> bool:
    if move.after and not goal.follows(*move.after):
        return False
    return move.limit is None or goal.path.count(move) < move.limit


async def _rounds(move: Move, goal: Goal) -> Rounds:
    """The move's rounds, with their whole costs."""
    async with aclosing(move.rounds(goal)) as costs:
        async for extra in costs:
            if move.eager and extra == 0 and goal.path and not _is_parted(goal):
                yield EAGER + move.cost / 100
                continue
            yield move.cost + extra + _waste(move, goal.tree)
            if move.at_leaves and _is_parted(goal):
                yield move.cost + extra + 2


async def _advance(move: Move, rounds: Rounds, goal: Goal) -> float | None:
    """Run a move's round, and give the cost of its next.

    Moves take arbitrary terms apart. One that trips on a shape it did not expect, such as a
    library function short of an argument, ends there, and the attempt says so.
    """
    goal.move = move
    started, paused = time.monotonic(), goal.tree.checker.paused
    try:
        return await anext(rounds, None)
    except (LookupError, ValueError, RecursionError) as error:
        reason = f"{SURPRISE}: {traceback.format_exception(error, limit=-1)}"
        goal.tree.record(
            goal.node, policy=goal.author, stage=Stage.DECOMPOSE, move=move.name, error=reason
        )
        return None
    finally:
        idle = goal.tree.checker.paused - paused
        goal.tree.move_seconds[move.name] += time.monotonic() - started - idle


def _waste(move: Move, tree: Tree) -> float:
    """What a move costs more where it has taken long for each goal that it has proved."""
    if move.phase not in (Phase.CLOSE, Phase.SIMPLIFY, Phase.APPLY):
        return 0
    solutions = (node.solution for node in tree.nodes.values() if node.solution)
    seconds = tree.move_seconds[move.name] / (1 + sum(s.move == move.name for s in solutions))
    return min(WASTE_WEIGHT * max(seconds - FREE_SECONDS, 0), MAX_WASTE)


def _own_steps(goal: Goal) -> list[tuple[Move, float]]:
    steps = (step for step in goal.node.steps if step.alive and step.move in MOVES)
    return [(MOVES[step.move], step.cost) for step in steps]


def _is_parted(goal: Goal) -> bool:
    return any(move.phase in _PARTING and cost <= LOSSLESS for move, cost in _own_steps(goal))


def _wait(goal: Goal, move: Move, cost: float) -> float:
    """What a round costs more because the proof most likely lies below a step already made."""
    wait = max((wait for step, wait in goal.waits.items() if step.alive), default=0)
    if move.phase == Phase.CLOSE and cost <= 0:
        wait = min(wait, CLOSER_WAIT)
    if goal.node.is_lemma:
        wait *= 3
    # An induction that follows a guess can nearly always come before it.
    if move.phase == Phase.INDUCT and goal.below(Phase.APPLY):
        wait += 0.5
    # What a change of form leaves is mostly its parent over again.
    if cost > 0 and goal.follows(Phase.SIMPLIFY):
        wait += 0.7
    return wait
