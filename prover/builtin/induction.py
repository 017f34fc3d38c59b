"""Level 2: induction on the goal as it stands."""

from prover.builtin.goal import Goal, Rounds


async def induct(goal: Goal) -> Rounds:
    """Follow a recursive function's own cases, or the constructors of one of its arguments."""
    inductions = goal.history.count("induction")
    if inductions > 1:
        return
    extra = 3 * inductions
    calls = [c for c in goal.own_calls(goal.subterms(), recursive=True) if c.free <= goal.names]
    # A lemma of ours was stated for this very induction.
    tailored = goal.node.is_lemma
    for found in calls[:3]:
        yield -0.1 if tailored else 0.4 + extra
        body = await goal.body(found)
        if body is None:
            continue
        varying = [a for a, p in zip(found.args, body.parameters, strict=True) if p]
        if all(argument.is_var for argument in varying):
            alone = sum(other.name == found.name for other in calls) == 1
            [spelled] = [found.spelling] if alone else await goal.print([found])
            moving = {argument.name for argument in varying}
            ghosts = [v.name for v in goal.variables if _is_ghost(v.name, moving, goal)]
            script = f"fun_induction {spelled}" + f" generalizing {' '.join(ghosts)}" * bool(ghosts)
            await goal.step(script, kind="induction", cost=0.1 if tailored else 0.3 + extra)
    mentioned = {name for found in calls for name in found.free} or goal.target.free
    for local in goal.variables:
        if local.recursive and local.name in mentioned:
            yield (1.2 if calls else 2.5) + extra
            await goal.step(f"induction {local.name}", kind="induction", cost=0.8 + extra)
            others = [v.name for v in goal.variables if v is not local and v.name in mentioned]
            if others:
                yield 2 + extra
                script = f"induction {local.name} generalizing {' '.join(others)}"
                await goal.step(script, kind="induction", cost=1 + extra)


def _is_ghost(name: str, moving: set[str], goal: Goal) -> bool:
    """A variable that only the hypotheses have, where they tie it to one that changes."""
    ties = (h.type.free for h in goal.hypotheses)
    return name not in goal.target.free and any(name in free and free & moving for free in ties)
