"""The policy: has a model decompose goals, and complete them from Lean's feedback."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from model import invariants
from model.asking import Asker, NoReply
from model.checking import OFFER, Draft, Exchange
from model.client import Sampler
from model.context import Background, Problem
from model.history import History
from model.prompts import Mode
from model.usage import Usage
from prover.errors import BridgeError, Interrupted
from prover.search.node import Node, State, Step
from prover.search.proof import Lemma
from prover.search.tree import MAX_OPEN_LEMMAS, Tree
from settings.model import ModelSettings

# What each round adds to the cost of a node's next one, so that fresh lemmas get their turn.
ROUND_COST = 1.0


@dataclass
class _Goal:
    """What the policy keeps for one search."""

    context: Background | None = None
    decompositions: int = 0
    subgoal_rounds: int = 0
    premises: dict[Node, tuple[str, ...]] = field(default_factory=dict)


class ModelPolicy:
    """The search policy that asks a model. One instance serves all the searches of a job."""

    name = "model"
    concurrency = 8

    def __init__(self, sampler: Sampler, settings: ModelSettings) -> None:
        self._sampler, self._settings = sampler, settings
        self._asker = Asker(sampler, settings)
        self._goals: WeakKeyDictionary[Tree, _Goal] = WeakKeyDictionary()

    @property
    def version(self) -> str | None:
        return self._sampler.version

    @property
    def notes(self) -> list[str]:
        """What the report should say about the model: that it failed, or ran out of tokens."""
        return self._asker.notes

    @property
    def usage(self) -> Usage:
        return self._asker.usage

    async def rounds(self, node: Node, tree: Tree) -> AsyncGenerator[float]:
        """Decompose and complete in turn. A lemma is completed first, all else decomposed first.

        Subgoals are many and most lead nowhere, so those that pass testing share a few rounds.
        """
        subgoal = not node.is_lemma and node is not tree.root
        if not node.signature:
            return
        if subgoal and not (node.plausible and self._settings.subgoal_rounds):
            return
        goal = self._goals.setdefault(tree, _Goal())
        drafts: list[Draft | None] = [None] * self._settings.passes
        completions, cost, decompose = 0, 0.0, not node.is_lemma
        while True:
            yield cost
            if subgoal:
                if goal.subgoal_rounds >= self._settings.subgoal_rounds:
                    return
                goal.subgoal_rounds += 1
            # A goal that has a decomposition leaves half of the rounds to that one's lemmas.
            limit = self._settings.decompose_rounds // (2 if _has_decomposition(node.steps) else 1)
            can_split = goal.decompositions < limit and not _at_lemma_limit(tree)
            can_finish = completions < self._settings.complete_rounds
            try:
                if can_split and (decompose or not can_finish):
                    if not subgoal:
                        goal.decompositions += 1
                    await self._decompose(node, tree)
                elif can_finish:
                    completions += 1
                    drafts = await self._passes(node, tree, drafts)
                else:
                    return
            except NoReply:
                return
            decompose, cost = not decompose, cost + ROUND_COST

    async def _decompose(self, node: Node, tree: Tree) -> None:
        exchange = await self._exchange(node, tree, Mode.DECOMPOSE)
        if node.rounds.keys() - {self.name}:  # Alone, the model gets no help with invariants.
            loops = await invariants.shown(node, tree, self)
            exchange.problem = replace(exchange.problem, loops=loops)
        async with self._asker.ask(Mode.DECOMPOSE, exchange, Draft("")) as replies:
            while replies and node.state == State.OPEN:
                if not await invariants.offer(exchange, replies[0]):
                    await exchange.decomposition(replies[0], salvage=True)
                del replies[0]

    async def _passes(
        self, node: Node, tree: Tree, drafts: Sequence[Draft | None]
    ) -> list[Draft | None]:
        """One round on each draft, side by side, until any of them settles the node."""
        tasks = [asyncio.create_task(self._complete(node, tree, draft)) for draft in drafts]
        try:
            for task in asyncio.as_completed(tasks):
                await task
                if node.state != State.OPEN:
                    return list(drafts)
            return [task.result() for task in tasks]
        finally:
            for running in tasks:
                running.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _complete(self, node: Node, tree: Tree, start: Draft | None) -> Draft | None:
        """Prove and fix, then give up what stays broken. Returns the last draft that compiled."""
        exchange = await self._exchange(node, tree, Mode.PROVE)
        draft = sound = start or Draft.blank(exchange.problem, node.text)
        if sketch := exchange.history.sketches.pop(node.signature, None):
            draft = await exchange.script(sketch, None, finished=True) or draft
        for _ in range(1 + self._settings.fixes):
            draft = await self._revise(Mode.FIX if draft.errors else Mode.PROVE, node, tree, draft)
            sound = sound if draft.errors else draft
        if draft.errors and self._settings.fixes:
            draft = await self._revise(Mode.GIVE_UP, node, tree, draft)
            sound = sound if draft.errors else draft
        # A draft that a whole round did not advance may be a dead end.
        return None if sound == start else sound

    async def _revise(self, mode: Mode, node: Node, tree: Tree, draft: Draft) -> Draft:
        """The revision with the fewest errors, or else the same draft."""
        if node.state != State.OPEN:
            return draft
        exchange, revised = await self._exchange(node, tree, mode), []
        async with self._asker.ask(mode, exchange, draft) as replies:
            while replies and node.state == State.OPEN:
                revised.append(await exchange.completion(draft, replies[0], mode))
                del replies[0]
        changed = [new for new in revised if new and new.text != draft.text]
        return min(changed, key=lambda new: len(new.errors), default=draft)

    async def _exchange(self, node: Node, tree: Tree, mode: Mode) -> Exchange:
        await tree.checker.turn()  # A search that is paused asks nothing.
        goal = self._goals[tree]
        try:
            goal.context = goal.context or await Background.of(tree)
            if node is not tree.root and node not in goal.premises:
                goal.premises[node] = await goal.context.premises_for(tree, node.goal)
        except (BridgeError, Interrupted) as error:
            self._asker.failures[f"Lean could not gather a goal's context ({error})"] += 1
            raise NoReply from None
        proved = tuple(helper.lemma for helper in tree.proved_lemmas())
        target, history = Lemma(node.name, node.signature), History.of(tree)
        problem = Problem(
            goal.context,
            target,
            proved,
            refuted=history.refuted(),
            refusals=history.refusals(node, mode.stage),
            premises=goal.premises.get(node, ()),
        )
        return Exchange(tree=tree, node=node, policy=self, problem=problem)


def _at_lemma_limit(tree: Tree) -> bool:
    """Whether the model's own decompositions have left as many lemmas open as are allowed."""
    waiting = sum(
        _has_decomposition(n.parents) for n in tree.nodes.values() if n.state == State.OPEN
    )
    return waiting >= MAX_OPEN_LEMMAS


def _has_decomposition(steps: Sequence[Step]) -> bool:
    return any(s.alive and s.policy == ModelPolicy.name and s.move != OFFER for s in steps)
