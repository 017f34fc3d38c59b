"""Level 1: tactics that close a goal outright."""

from prover.builtin.goal import Goal, Rounds
from prover.search.script import call

# Tactics that only some imports provide, cheapest first.
_IMPORTED = ("positivity", "linarith", "ring", "norm_num", "bv_omega", "nlinarith", "aesop")


async def close(goal: Goal) -> Rounds:
    definitions = [d.spelling for d in goal.definitions.values() if d.guarded]
    yield 0
    if not definitions:
        await goal.close("omega", heartbeats=1000)
    if not goal.locals:
        await goal.close("decide", heartbeats=1000)
    await goal.close(goal.grind(), heartbeats=4000)
    yield 0.6
    await goal.close(call("simp_all", definitions), heartbeats=2000)
    yield 2.5
    for tactic in (await goal.ask("probe", scripts=_IMPORTED)).get("known", ()):
        await goal.close(tactic, heartbeats=10_000)
    yield 5
    await goal.close(goal.grind(options="(splits := 30) (ematch := 10)"), heartbeats=25_000)


async def use_theorems(goal: Goal) -> Rounds:
    """The project's own theorems about the goal's definitions: the proved ones first."""
    proved = [theorem.name for theorem in goal.theorems if theorem.proved]
    if proved:
        yield 0.7
        await goal.close(goal.grind(proved), heartbeats=5000)
    if len(proved) < len(goal.theorems) and not goal.history:
        yield 2
        await goal.close(goal.grind([theorem.name for theorem in goal.theorems]), heartbeats=5000)
    if not goal.history:
        yield 6
        await goal.close("exact?", heartbeats=60_000)
