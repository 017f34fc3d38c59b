"""Lean's answer to one reply, kept as an attempt. Training's reward comes from here too."""

from dataclasses import dataclass

from model import parsing, reading
from model.context import Problem
from model.history import History, Turn
from model.parsing import Unusable
from model.prompts import Mode, Remark
from model.reading import Reading
from prover.search.attempt import Attempt, Author, Proposal, Stage
from prover.search.node import Node, State
from prover.search.script import call
from prover.search.tree import MAX_OPEN_LEMMAS, Tree

# Half of Lean's default, so that what passes here also passes the gate.
HEARTBEATS = 100_000
OFFER = "offer"
# Each offer gives the other policies the whole goal again, so a search takes few.
MAX_OFFERS = 4

_UNPROVED = "the proof rests on a theorem that is not proved"


@dataclass(frozen=True)
class Draft:
    """A theorem with an unfinished proof, and the errors and holes that Lean found in it."""

    text: str
    errors: tuple[Remark, ...] = ()
    holes: tuple[Remark, ...] = ()

    @classmethod
    def blank(cls, problem: Problem, state: str) -> Draft:
        text = problem.theorem()
        return cls(text, holes=(Remark(text.count("\n") + 1, 2, state),))

    @classmethod
    def failed(cls, problem: Problem, script: str, error: str) -> Draft:
        """A draft with an error whose place is not known. It is put at the script's first line."""
        line = problem.theorem().count("\n") + 1
        return cls(problem.theorem(script), errors=(Remark(line, 2, error),))

    @property
    def remarks(self) -> tuple[Remark, ...]:
        return self.errors or self.holes[:1]


@dataclass(kw_only=True)
class Exchange:
    """One prompt about one node, whose replies are to be checked."""

    tree: Tree
    node: Node
    policy: Author
    problem: Problem
    prompt: str | None = None

    @property
    def history(self) -> History:
        return History.of(self.tree)

    def record(self, stage: Stage, reply: str | None, error: str, script: str = "") -> Attempt:
        facts = {"prompt": self.prompt, "reply": reply, "error": error, "script": script}
        return self.tree.record(self.node, policy=self.policy, stage=stage, lemmas=(), **facts)

    def refuse(self, stage: Stage, reply: str, reason: str) -> Attempt:
        """Record a reply that is turned down, and keep the reason for the next prompt."""
        self.history.refuse(self.node, stage, reason)
        return self.record(stage, reply, reason)

    async def decomposition(self, reply: str, *, salvage: bool = False) -> Attempt:
        """Check a reply's lemmas and its proof from them.

        With `salvage`, if that proof is missing or fails, the lemmas go to the other policies.
        """
        try:
            text = parsing.answer(reply)
            code = "\n\n".join(parsing.fences(text)) or text
            found = await reading.read(self.tree, self.node, self.problem, code)
        except Unusable as reason:
            return self.refuse(Stage.DECOMPOSE, reply, str(reason))
        if found.syntax_error:
            attempt = self.refuse(Stage.DECOMPOSE, reply, found.syntax_error.message)
        else:
            turn = Turn(mode=Mode.DECOMPOSE, problem=self.problem, reply=reply)
            attempt = await self._propose(found, turn)
        if salvage and not attempt.valid:
            await self._offer(found)
        return attempt

    async def completion(self, draft: Draft, reply: str, mode: Mode = Mode.PROVE) -> Draft | None:
        """Apply a reply's edits to `draft`, and check the result.

        Returns the draft to go on from, or None if the reply is useless or was given to the search.
        """
        try:
            text = reading.revise(self.problem, draft.text, reply, line=draft.remarks[0].line)
            if text == draft.text:
                raise Unusable("the reply changes nothing")
            found = await reading.read(self.tree, self.node, self.problem, text)
        except Unusable as reason:
            self.refuse(Stage.COMPLETE, reply, str(reason))
            return None
        if found.syntax_error:
            self.record(Stage.COMPLETE, reply, found.syntax_error.message)
            return Draft(text, errors=(found.syntax_error,))
        turn = Turn(
            mode=mode, problem=self.problem, draft=draft.text, remarks=draft.remarks, reply=reply
        )
        if found.lemmas:
            await self._propose(found, turn)
            return None
        return await self.script(found.script, turn, finished=found.finished)

    async def script(self, script: str, turn: Turn | None, *, finished: bool) -> Draft | None:
        """Like `completion`, for a script that has been screened."""
        reply = turn.reply if turn else None
        if not finished:
            draft = await self._run(script)
            problems = "\n".join(error.message for error in draft.errors)
            self.record(Stage.COMPLETE, reply, problems or "the proof uses `sorry`", script)
            return draft if draft.remarks else None
        proposal = Proposal(script=script, heartbeats=HEARTBEATS, prompt=self.prompt, reply=reply)
        attempt = await self.tree.propose(self.node, proposal, policy=self.policy)
        if attempt.valid:
            if turn:
                self.history.turns[self.node.steps[-1]] = turn
            return None
        # The search's check stops at the first error and gives no place. A model needs both.
        error = attempt.error or _UNPROVED
        if "timeout" not in error and (draft := await self._run(script)).errors:
            return draft
        return Draft.failed(self.problem, script, error)

    async def _propose(self, found: Reading, turn: Turn) -> Attempt:
        self.history.sketches.update(found.sketches)
        proposal = Proposal(
            script=found.script,
            lemmas=found.lemmas,
            heartbeats=HEARTBEATS,
            prompt=self.prompt,
            reply=turn.reply,
        )
        attempt = await self.tree.propose(self.node, proposal, policy=self.policy)
        if not attempt.valid:
            self.history.refuse(self.node, turn.mode.stage, attempt.error or _UNPROVED)
        elif len(attempt.lemmas) >= len(found.lemmas):  # Else it holds a lemma that nobody checks.
            self.history.turns[self.node.steps[-1]] = turn
        stated = {lemma.signature for lemma in found.lemmas}
        self.history.lemmas += [n for n in self.tree.nodes.values() if n.signature in stated]
        return attempt

    async def _offer(self, found: Reading) -> None:
        """Close the goal from the new lemmas that pass their tests, or add them as hypotheses."""
        if self.history.offers >= MAX_OFFERS or len(found.lemmas) > MAX_OPEN_LEMMAS:
            return
        known = {node.statement for node in self.node.lineage()}
        known |= {
            lemma.statement for step in self.node.steps if step.alive for lemma in step.lemmas
        }
        names = []
        for lemma in found.lemmas:
            node = await self.tree.state(lemma)
            if not isinstance(node, str) and node.statement not in known:
                await self.tree.test(node)
                self.history.lemmas.append(node)
                if node.state != State.FALSE:
                    names.append(node.name)
        if not names:
            return
        assumed = "\n".join(f"have := @{name}" for name in names)
        for script in (call("simp", names), call("grind", names), assumed):
            if self.node.state != State.OPEN:
                return
            proposal = Proposal(
                script=script, closes=script != assumed, move=OFFER, cost=0, heartbeats=5000
            )
            if (await self.tree.propose(self.node, proposal, policy=self.policy)).valid:
                self.history.offers += 1
                return

    async def _run(self, script: str) -> Draft:
        text = self.problem.theorem(script)
        answer = await self.tree.checker.ask(
            "draft",
            goal=self.node.goal,
            text=text,
            lemmas=[{"name": n.name, "goal": n.goal} for n in self.tree.mentioned(script)],
            heartbeats=HEARTBEATS,
        )
        if "error" in answer:
            return Draft.failed(self.problem, script, answer["error"])
        errors, holes = ([Remark(**r) for r in answer[key]] for key in ("errors", "holes"))
        holes.sort(key=lambda hole: (hole.line, hole.column))
        return Draft(text, tuple(errors), tuple(holes))
