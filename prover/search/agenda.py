"""Which goal a policy works on next."""

import math
from collections.abc import Callable
from functools import cache

from prover.search.node import Node, State, Step

# What a step's rank pays for a score of 0, for each fruitless second below it, for each further
# goal that it leaves, and for resting on unproved theorems. The unit is that of round costs.
SCORE_WEIGHT = 0.5
SECOND_WEIGHT = 0.35
SIBLING_WEIGHT = 0.2
UNPROVED_WEIGHT = 0.05
LEAST_DOUBT = 0.1
# After this long below it, a step that seemed surely right is doubted like any other.
SURE_SECONDS = 10

Choice = tuple[float, int, Node]


def choose(
    root: Node, *, cost: Callable[[Node], float], hopeless: Callable[[Node], bool]
) -> Node | None:
    """The open node with the cheapest path and next round; of equals, the largest footprint.

    `cost` is infinite where the policy has no round to run now. `hopeless` says that no policy
    ever will, so that the search backs out of a step that cannot be finished.

    A proof may rest on unproved theorems until the root has one that does. From then on the search
    is for one that does not.
    """
    lenient = not root.conditional

    def is_done(node: Node) -> bool:
        return node.state == State.PROVED or (lenient and node.conditional)

    @cache
    def viable(node: Node) -> bool:
        if is_done(node) or node.state == State.FALSE:
            return is_done(node)
        return not hopeless(node) or any(map(finishable, node.steps))

    def finishable(step: Step) -> bool:
        return step.alive and (lenient or not step.rests_on) and all(map(viable, step.children))

    @cache
    def best(node: Node) -> Choice:
        choices = [(cost(node), -node.footprint, node)]
        for step in filter(finishable, node.steps):
            left = [child for child in step.children if not is_done(child)]
            if not left:
                continue
            below, size, chosen = min(map(best, left), key=_rank)
            # A step that its policy is sure of pays less for all three.
            spent = sum(child.fruitless for child in left)
            doubt = min(max(step.cost, LEAST_DOUBT, (step.cost < 0) * spent / SURE_SECONDS), 1)
            # The nearer it is to finished, the less of its cost is left to pay.
            price = min(step.cost, step.cost * len(left) / len(step.children))
            price += doubt * SIBLING_WEIGHT * (len(left) - 1)
            if step.lemmas:  # Of other steps, the score does not tell the good from the bad.
                price += doubt * SCORE_WEIGHT * (1 - step.score)
            price += min(max(doubt, 2 * step.cost), 1) * SECOND_WEIGHT * spent
            if step.rests_on:
                price += UNPROVED_WEIGHT
            choices.append((price + below, size, chosen))
        return min(choices, key=_rank)

    price, _, node = best(root)
    return node if price < math.inf else None


def _rank(choice: Choice) -> tuple[float, int]:
    return choice[0], choice[1]
