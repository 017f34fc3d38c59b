"""The search for one hole: an anytime loop that hands open goals to the policies."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial

from prover.lean.session import Session, patient
from prover.refuter import Trial
from prover.search import agenda, progress, skeleton, statements
from prover.search.attempt import Attempt
from prover.search.checker import Checker
from prover.search.forms import Forms
from prover.search.hints import Hints
from prover.search.node import Node, State
from prover.search.policy import Policy
from prover.search.proof import Proof, Skeleton
from prover.search.tree import TRIALS, Tree

# How long the first policy works alone, so that an easy goal costs no call to a model.
HEAD_START_SECONDS = 1.0
# After this long on a lemma or a subgoal, the first policy counts as stuck, and others may try.
LEMMA_SECONDS = 0.3
STUCK_SECONDS = 2.0
# Tidying a proof gets what is left of the turn, within these bounds.
MIN_TIDY_SECONDS, MAX_TIDY_SECONDS = 1.5, 4.0
STATING_SECONDS = 0.3


@dataclass(eq=False)
class _Work:
    """One policy's rounds on one node."""

    node: Node
    policy: Policy
    rounds: AsyncGenerator[float] | None = None
    cost: float = 0.0
    task: asyncio.Task[None] | None = None


class Search:
    def __init__(
        self,
        session: Session,
        goal: str,
        *,
        policies: Sequence[Policy],
        name: str = "goal",
        source: str = "",
        taken: Set[str] = frozenset(),
        seed: int = 0,
        axioms: Sequence[str] = (),
        hints: Hints | None = None,
    ) -> None:
        self._checker = Checker(session, seed=seed, axioms=axioms)
        self._arguments = (session, goal, source, taken)
        self._name = name
        self._hints = hints or Hints()
        self._statements: dict[Node, statements.Statement | None] = {}
        self._policies = policies
        self._work: dict[tuple[Node, int], _Work] = {}
        self._opening: asyncio.Task[None] | None = None
        self._spent = 0.0
        self._forms = Forms()
        self.tree: Tree | None = None
        self.false: Trial | None = None
        """Set when testing found a counterexample to the goal."""
        self.exhausted = False

    @property
    def attempts(self) -> list[Attempt]:
        """Each with its goal's signature, if that has been worked out since."""
        if not self.tree:
            return []
        signatures = {node.id: node.signature for node in self.tree.nodes.values()}
        return [replace(a, goal=signatures[a.node] or a.goal) for a in self.tree.attempts]

    @property
    def proof(self) -> Proof | None:
        return self._forms.finished(self.tree) if self.tree else None

    @property
    def conditional(self) -> Proof | None:
        """A proof that rests on unproved theorems, when that is all there is."""
        return self._forms.conditional(self.tree) if self.tree else None

    @property
    def partial(self) -> Skeleton | None:
        """The best skeleton that is progress. Its open lemmas have all passed testing."""
        if not (tree := self.tree):
            return None
        stated, stem = self._statements, self._name
        return skeleton.partial_proof(tree.root, stated, renamed=tree.renamed, stem=stem)

    async def run(self, seconds: float) -> None:
        """Search for at most this long. Call it again to go on."""
        deadline = time.monotonic() + seconds
        await self._search(seconds)
        if self.tree and seconds:
            left = max(deadline - time.monotonic(), MIN_TIDY_SECONDS)
            await self._forms.tidy(self.tree, min(left, MAX_TIDY_SECONDS))
        if self.tree and seconds and not self.false:
            await self._state_goals(self.tree)

    async def _search(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self._checker.allow(seconds)
        self._opening = self._opening or asyncio.create_task(self._open())
        running = {self._opening}
        while (left := deadline - time.monotonic()) > 0:
            if self._opening.done():
                self._opening.result()
                running = self._schedule()
                if not running:
                    self.exhausted = self.proof is None
                    return
            started = time.monotonic()
            done, _ = await asyncio.wait(
                running, timeout=min(left, HEAD_START_SECONDS), return_when=asyncio.FIRST_COMPLETED
            )
            self._spent += time.monotonic() - started
            for task in done:
                task.result()

    async def reject(self, proof: Proof, error: str) -> None:
        """The gate refused `proof`. Offer its next form, and after the last look for another."""
        if not self.tree or not (solution := self.tree.root.solution):
            return
        if not self._forms.refuse(self.tree, proof):
            while len(solution.subgoals) == 1 and (below := solution.subgoals[0].solution):
                solution = below
            self.tree.refuse(solution)

    async def close(self) -> None:
        tasks = [task for work in self._work.values() if (task := work.task)]
        tasks += [self._opening] if self._opening else []
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for work in self._work.values():
            if work.rounds:
                await work.rounds.aclose()
        await self._checker.close()

    async def _state_goals(self, tree: Tree) -> None:
        """Work out the signatures of the goals that the proof, or the best skeleton, has."""
        deadline = time.monotonic() + STATING_SECONDS
        for node in skeleton.proof_nodes(tree.root):
            if time.monotonic() < deadline:
                await tree.show(node)
        leaves = found.leaves if (found := progress.best(tree.root)) else ()
        cases = [node for node in leaves if not node.is_lemma]
        if any(node not in self._statements for node in cases):
            self._statements |= await statements.state(self._checker, cases)

    async def _open(self) -> None:
        session, goal, source, taken = self._arguments
        tree = await Tree.plant(session, goal, source=source, taken=taken, checker=self._checker)
        tree.hints = self._hints
        self.tree, root = tree, tree.root
        [trial] = await self._checker.test(
            [root.goal], trials=TRIALS, milliseconds=250, shrink=True
        )
        root.trial, root.plausible = trial, trial.counterexample is None
        if trial.counterexample is not None:
            self.false = trial

    def _schedule(self) -> set[asyncio.Task[None]]:
        """Start a round wherever a policy has room, and return all that are running."""
        assert self.tree
        over = self.tree.root.state == State.PROVED or (self.false and self.false.exact)
        for work in self._work.values():
            if work.task and (over or work.node.state != State.OPEN):
                work.task.cancel()
                # That ends its rounds. They start anew if the gate opens the node again.
                work.task, work.rounds, work.cost = None, None, 0.0
        if over:
            return set()
        for index, policy in enumerate(self._policies):
            busy = sum(w.policy is policy and w.task is not None for w in self._work.values())
            for _ in range(policy.concurrency - busy):
                node = agenda.choose(
                    self.tree.root,
                    cost=partial(self._cost, index=index),
                    hopeless=partial(self._hopeless, index=index),
                )
                if node is None:
                    break
                work = self._work_on(node, index)
                work.task = asyncio.create_task(self._round(work, self.tree))
        return {work.task for work in self._work.values() if work.task}

    def _work_on(self, node: Node, index: int) -> _Work:
        if (node, index) not in self._work:
            self._work[node, index] = _Work(node, self._policies[index])
        return self._work[node, index]

    def _cost(self, node: Node, index: int) -> float:
        work = self._work_on(node, index)
        if index:
            first = self._work_on(node, 0)
            early = self._spent < HEAD_START_SECONDS and any(w.task for w in self._work.values())
            if early or (first.cost < math.inf and not node.rounds[first.policy.name]):
                return math.inf
            if not self._is_shared(node) and first.cost < math.inf:
                return math.inf
        return math.inf if work.task else work.cost

    def _is_shared(self, node: Node) -> bool:
        """Whether the later policies may work on it while the first still has rounds to run."""
        return not node.parents or node.seconds >= (
            LEMMA_SECONDS if node.is_lemma else STUCK_SECONDS
        )

    def _hopeless(self, node: Node, index: int) -> bool:
        """Whether no policy has rounds left there, bar those that have yet to start on a subgoal.

        To the policy at `index`, a slower one that has not started is no reason to wait.
        """
        works = (self._work_on(node, i) for i in range(len(self._policies)))
        waited_for = node.is_lemma or not node.parents
        return all(
            work.cost == math.inf or (i > index and not waited_for and work.rounds is None)
            for i, work in enumerate(works)
        )

    async def _round(self, work: _Work, tree: Tree) -> None:
        """Run one round, or only learn the first one's cost."""
        # Such a policy always has more for Lean to do, and would hold up a model's replies.
        patient.set(work.policy.concurrency == 1)
        before = tree.session.busy
        if work.rounds is None:
            await tree.show(work.node, briefly=work.policy.name == "builtin")
            work.rounds = work.policy.rounds(work.node, tree)
            work.cost = await anext(work.rounds, math.inf)
        else:
            work.cost = await anext(work.rounds, math.inf)
            work.node.rounds[work.policy.name] += 1
        if work.policy.concurrency == 1:
            for node in work.node.lineage():
                node.seconds += tree.session.busy - before
                if work.node.state != State.PROVED:
                    node.fruitless += tree.session.busy - before
        work.task = None
