"""Shows a model the loops of a goal, and hands the invariants that it offers to Houdini."""

from model import parsing, reading
from model.checking import Exchange
from model.parsing import Unusable
from prover.builtin.invariants import offers
from prover.search.attempt import Author, Stage
from prover.search.node import Node
from prover.search.tree import Tree

MAX_FACTS = 16
MAX_CALL_LENGTH = 1500


async def shown(node: Node, tree: Tree, author: Author) -> tuple[str, ...]:
    """Each loop in the node's target, with the variables that an invariant may use."""
    texts = []
    for loop in await offers.loops(node, tree, author):
        starts = zip(loop.variables, loop.start, strict=True)
        state = ", ".join(
            f"`{name} : {kind}` (at first `{start}`)" for (name, kind), start in starts
        )
        texts.append(f"`{loop.call[:MAX_CALL_LENGTH]}` has the state {state}.")
    return tuple(texts)


async def offer(exchange: Exchange, reply: str) -> bool:
    """Try the facts in a reply's `invariants` block. True if it has no code left to check."""
    tree, node = exchange.tree, exchange.node
    try:
        text = parsing.answer(reply)
        if not (facts := parsing.invariants(text)[:MAX_FACTS]) or not exchange.problem.loops:
            return False
        await reading.screen_claims(tree, node, facts)
    except Unusable as reason:
        exchange.refuse(Stage.DECOMPOSE, reply, str(reason))
        return True
    reasons = await offers.offer(node, tree, exchange.policy, facts)
    faults = [f"`{fact}`: {why}" for fact, why in zip(facts, reasons, strict=True) if why]
    # A step that comes of them is an attempt of its own. This one keeps the reply.
    outcome = ["the invariants did not settle the goal yet", *faults]
    exchange.refuse(Stage.DECOMPOSE, reply, "\n".join(outcome))
    return not parsing.fences(text)
