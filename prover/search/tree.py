"""Grows the tree: checks, tests and scores each proposal, whichever policy made it."""

import itertools
import time
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

from prover.errors import LemmabotError
from prover.lean.session import Session
from prover.search.attempt import Attempt, Author, Proposal, Stage
from prover.search.checker import Checker, Json, Outcome
from prover.search.hints import Hints
from prover.search.node import Case, Node, State, Step
from prover.search.proof import Helper, Lemma
from prover.search.score import score
from prover.search.script import rename, words
from prover.search.skeleton import finished_proof, proof_nodes

TRIALS = 1000
MAX_OPEN_LEMMAS = 32


class _Invalid(Exception):
    """Why a proposal is turned down."""


class _Stock:
    """The author of the proofs that come with lemmabot."""

    name = "builtin"
    version = None


class Tree:
    def __init__(self, checker: Checker, root: Json, *, source: str, taken: Set[str]) -> None:
        self.checker = checker
        self.session = checker.session
        self.source = source
        self.taken = set(taken)
        """Names that a new lemma cannot have."""
        self.hints = Hints()
        self.attempts: list[Attempt] = []
        self.killed = 0
        """Conjectures that testing refuted before they were proposed."""
        self.memory: dict[str, Any] = {}
        """What the policies keep from one goal to the next."""
        self.move_seconds: defaultdict[str, float] = defaultdict(float)
        self.nodes: dict[tuple[str, str], Node] = {}
        self._lemmas: dict[str, Node] = {}
        self._offered: dict[Helper, Node | None] = {}
        self._unchecked: dict[Node, str] = {}
        self.root = self._subgoal(root)
        self.renamed: list[str] = root["renamed"]
        """The names that `rename_i` must give for the root's script to run."""

    @classmethod
    async def plant(
        cls,
        session: Session,
        goal: str,
        *,
        source: str = "",
        taken: Set[str] = frozenset(),
        checker: Checker | None = None,
    ) -> Tree:
        """A tree with the held `goal` at its root."""
        checker = checker or Checker(session)
        root = await checker.ask("adopt", goal=goal, heartbeats=200_000)
        if "error" in root:
            raise LemmabotError(f"Lean could not read the goal: {root['error']}")
        tree = cls(checker, root, source=source, taken=taken)
        await tree.show(tree.root)
        return tree

    async def show(self, node: Node, *, briefly: bool = False) -> None:
        """Fill in the node's text, and unless `briefly` its signature, which few nodes need.

        It does not wait for a paused search to be resumed, so that a result can be written.
        """
        if node.shown or (briefly and node.text):
            return
        shown = await self.checker.ask_at_once("show", goal=node.goal, briefly=briefly)
        node.text = shown.get("text") or "⊢ ?"
        if not briefly:
            node.signature = node.signature or shown.get("signature") or ""
            node.arguments, node.shown = tuple(shown.get("arguments", ())), True

    async def propose(self, node: Node, proposal: Proposal, *, policy: Author) -> Attempt:
        """Check a proposal, and add it to the tree if it is valid."""
        started = time.monotonic()
        await self.show(node, briefly=True)
        step, error = None, None
        try:
            step = await self._check(node, proposal, policy)
        except _Invalid as reason:
            error = str(reason)
        children = step.children if step else []
        attempt = self.record(
            node,
            policy=policy,
            stage=Stage.COMPLETE if proposal.closes and not proposal.lemmas else Stage.DECOMPOSE,
            script=step.script if step else proposal.script,
            lemmas=[Lemma(n.name, n.signature) for n in step.lemmas] if step else proposal.lemmas,
            move=proposal.move,
            prompt=proposal.prompt,
            reply=proposal.reply,
            error=error,
            seconds=time.monotonic() - started,
            valid=step is not None and not step.rests_on,
            lemma_footprints=tuple(child.footprint for child in children),
            score=step.score if step else 0.0,
        )
        if step:
            node.steps.append(step)
            for child in children:
                child.parents.append(step)
            self._settle(step)
        return attempt

    def record(
        self,
        node: Node,
        *,
        policy: Author,
        stage: Stage,
        lemmas: Sequence[Lemma] = (),
        **facts: Any,
    ) -> Attempt:
        """Keep an attempt. Unless `facts` say otherwise, it is one that never reached Lean."""
        blank = Attempt(
            node=node.id,
            goal=node.signature or node.text,
            stage=stage,
            policy=policy.name,
            version=policy.version,
            script="",
            lemmas=tuple(lemmas),
            prompt=None,
            reply=None,
            valid=False,
            error=None,
            footprint=node.footprint,
            lemma_footprints=(),
            score=0.0,
            seconds=0.0,
        )
        self.attempts.append(replace(blank, **facts))
        return self.attempts[-1]

    async def state(self, lemma: Lemma) -> Node | str:
        """The node for a lemma's statement, new or shared; or Lean's error."""
        known = next((n for n in self._lemmas.values() if n.signature == lemma.signature), None)
        if known:
            return known
        held = await self.checker.ask("lemma", goal=self.root.goal, signature=lemma.signature)
        if "error" in held:
            return str(held["error"])
        key = (held["statement"], "lemma")
        if key not in self.nodes:
            node = self._add(key, held)
            node.name, node.signature = self.fresh_name(lemma.name), lemma.signature
            node.is_lemma = True
            self._lemmas[node.name] = node
        return self.nodes[key]

    async def offer(self, helper: Helper) -> str | None:
        """The name by which scripts can use a lemma that comes with its proof.

        Most are never used, so the proof is only checked once a step has used the lemma.
        """
        if helper not in self._offered:
            node = await self.state(helper.lemma)
            self._offered[helper] = node if isinstance(node, Node) else None
            if isinstance(node, Node) and helper.script and node.state == State.OPEN:
                self._unchecked[node] = helper.script
        offered = self._offered[helper]
        return offered.name if offered and offered.state != State.FALSE else None

    async def provide(self, helper: Helper) -> str | None:
        """As `offer`, for a proof that may well fail. It is checked at once."""
        if not (name := await self.offer(helper)):
            return None
        await self._check_offered(node := self._lemmas[name])
        return name if node.state == State.PROVED else None

    async def _check_offered(self, lemma: Node) -> None:
        if script := self._unchecked.pop(lemma, None):
            await self.propose(lemma, Proposal(script=script), policy=_Stock())

    async def test(self, node: Node) -> None:
        """Look for a counterexample once. If no trial met the hypotheses, try to prove it false."""
        if node.trial or node.state != State.OPEN:
            return
        trials, milliseconds = (TRIALS, 120) if node.is_lemma else (TRIALS // 4, 25)
        [node.trial] = await self.checker.test(
            [node.goal], trials=trials, milliseconds=milliseconds
        )
        node.plausible = node.trial.passed > 0
        if node.trial.counterexample is not None or (
            node.is_lemma and not node.plausible and await self._absurd(node)
        ):
            node.state = State.FALSE

    def fresh_name(self, stem: str) -> str:
        names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
        name = next(name for name in names if name not in self.taken)
        self.taken.add(name)
        return name

    def mentioned(self, script: str) -> list[Node]:
        return [self._lemmas[word] for word in sorted(words(script) & self._lemmas.keys())]

    def proved_lemmas(self) -> list[Helper]:
        return [
            Helper(Lemma(node.name, node.signature), finished_proof(node).script)
            for node in self._lemmas.values()
            if node.state == State.PROVED
        ]

    def refuse(self, step: Step) -> None:
        """Give up a step, and open the goals that it had closed."""
        step.refused = True
        for node in step.node.lineage():
            node.state, node.solution, node.conditional = State.OPEN, None, False
        for node in step.node.lineage():
            for other in node.steps:
                self._settle(other)

    def as_json(self) -> Json:
        """The root, with the seconds that each move took and the moves that the proof has."""
        seconds = {move: round(spent, 3) for move, spent in self.move_seconds.items()}
        used = {node.solution.move for node in proof_nodes(self.root) if node.solution} - {""}
        return self.root.as_json(set()) | {"move_seconds": seconds, "proof_moves": sorted(used)}

    def _add(self, key: tuple[str, str], held: Json) -> Node:
        number = len(self.nodes)
        self.nodes[key] = Node(
            id=number,
            goal=held["goal"],
            statement=held["statement"],
            footprint=held["footprint"],
            name=f"goal_{number}",
        )
        return self.nodes[key]

    def _subgoal(self, held: Json) -> Node:
        # A subgoal's script names its hypotheses, so it is shared only where they are the same.
        key = (held["statement"], held["names"])
        return self.nodes.get(key) or self._add(key, held)

    async def _check(self, node: Node, proposal: Proposal, policy: Author) -> Step:
        script, lemmas = await self._gather(node, proposal)
        outcome, lemmas = await self._run(node, proposal, script, lemmas)
        for lemma in lemmas:
            await self._check_offered(lemma)
        subgoals = [self._subgoal(held) for held in outcome.goals]
        # `intro` leaves the same statement, but as another node.
        above = {n.statement for n in node.lineage() if not proposal.safe or n in subgoals}
        if any(subgoal.statement in above for subgoal in subgoals):
            raise _Invalid("the script leaves a goal that it set out to prove")
        for child in lemmas if proposal.safe else lemmas + subgoals:
            await self.test(child)
            if child.state == State.FALSE:
                found = child.trial.counterexample if child.trial else None
                values = ", ".join(f"{name} = {value}" for name, value in (found or {}).items())
                raise _Invalid(f"`{child.name}` is false" + (f" for {values}" if values else ""))
        if proposal.safe:
            for subgoal in subgoals:
                subgoal.plausible |= node.plausible
        children = lemmas + subgoals
        credible = all(child.plausible or child.state == State.PROVED for child in children)
        footprints = [child.footprint for child in children]
        return Step(
            node=node,
            script=outcome.script,
            short=outcome.short,
            policy=policy.name,
            move=proposal.move,
            cost=proposal.cost,
            score=score(node.footprint, footprints, valid=credible and not outcome.rests_on),
            lemmas=lemmas,
            subgoals=subgoals,
            cases=[Case.of(held) for held in outcome.goals],
            rests_on=outcome.rests_on,
        )

    async def _gather(self, node: Node, proposal: Proposal) -> tuple[str, list[Node]]:
        """The script with the tree's names for its lemmas, and those: proposed, or just named."""
        if len(proposal.lemmas) > MAX_OPEN_LEMMAS:
            raise _Invalid(f"more than {MAX_OPEN_LEMMAS} lemmas")
        stated: dict[str, Node] = {}
        for lemma in proposal.lemmas:
            found = await self.state(lemma)
            if isinstance(found, str):
                raise _Invalid(f"in the statement of `{lemma.name}`: {found}")
            stated[lemma.name] = found
        script = rename(proposal.script, {name: found.name for name, found in stated.items()})
        lemmas = list(dict.fromkeys([*stated.values(), *self.mentioned(script)]))
        above = {ancestor.statement for ancestor in node.lineage()}
        for found in lemmas:
            if found.statement in above:
                raise _Invalid(f"`{found.name}` restates a goal that it is meant to prove")
        return script, lemmas

    async def _run(
        self, node: Node, proposal: Proposal, script: str, lemmas: list[Node]
    ) -> tuple[Outcome, list[Node]]:
        """Run the script, and again without the lemmas that it turns out not to need."""

        async def run(script: str, lemmas: list[Node]) -> Outcome:
            return await self.checker.run(
                node.goal,
                script,
                lemmas={lemma.name: lemma.goal for lemma in lemmas},
                closes=proposal.closes,
                heartbeats=proposal.heartbeats,
                brief=proposal.brief,
            )

        def needed(outcome: Outcome, script: str) -> list[Node]:
            return [lemma for lemma in lemmas if lemma.name in outcome.used | words(script)]

        outcome = await run(script, lemmas)
        if outcome.error:
            raise _Invalid(outcome.error)
        fewer = needed(outcome, outcome.short)
        if fewer != needed(outcome, outcome.script):
            again = await run(outcome.short, fewer)
            if not again.error:
                return again, fewer
        return outcome, needed(outcome, outcome.script)

    async def _absurd(self, lemma: Node) -> bool:
        nothing = await self.checker.ask("lemma", goal=self.root.goal, signature=": False")
        for closer in ("grind", "simp at this"):
            outcome = await self.checker.run(
                nothing.get("goal", self.root.goal),
                f"have := @{lemma.name}\n{closer}",
                lemmas={lemma.name: lemma.goal},
                heartbeats=2000,
            )
            if not outcome.error and not outcome.rests_on:
                return True
        return False

    def _settle(self, step: Step) -> None:
        node = step.node
        if step.finished and node.state != State.PROVED:
            node.state, node.solution = State.PROVED, step
            for above in reversed(list(node.lineage())):
                above.fruitless = max(above.fruitless - node.fruitless, 0)
        elif step.conditional and node.state == State.OPEN and not node.conditional:
            node.conditional = True
        else:
            return
        for parent in node.parents:
            self._settle(parent)
