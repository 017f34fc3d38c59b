"""Lean's answer to one reply, kept as an attempt. Training's reward comes from here too."""

from dataclasses import dataclass, field

from model import parsing, reading
from model.context import Problem
from model.parsing import Unusable
from model.prompts import Remark
from model.reading import Reading
from prover.search.node import Node
from prover.search.policy import Attempt, Author, Proposal, Stage
from prover.search.tree import Tree

# Half of Lean's default, so that what passes here also passes the gate.
HEARTBEATS = 100_000


@dataclass(frozen=True)
class Draft:
    """A theorem on its way to being proved."""

    text: str
    errors: tuple[Remark, ...] = ()
    holes: tuple[Remark, ...] = ()

    @classmethod
    def blank(cls, problem: Problem, state: str) -> "Draft":
        text = problem.theorem()
        return cls(text, holes=(Remark(text.count("\n") + 1, 2, state),))

    @classmethod
    def failed(cls, problem: Problem, script: str, error: str) -> "Draft":
        """With an error whose place is not known, put at the script's first line."""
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
    sketches: dict[str, str] = field(default_factory=dict)
    """Gathers the proofs that replies give for their lemmas, by signature."""

    def record(self, stage: Stage, reply: str | None, error: str, script: str = "") -> Attempt:
        facts = {"prompt": self.prompt, "reply": reply, "error": error, "script": script}
        return self.tree.record(self.node, policy=self.policy, stage=stage, lemmas=(), **facts)

    async def decomposition(self, reply: str) -> Attempt:
        try:
            text = parsing.answer(reply)
            code = "\n\n".join(parsing.fences(text)) or text
            found = await reading.read(self.tree, self.node, self.problem, code)
        except Unusable as reason:
            return self.record(Stage.DECOMPOSE, reply, str(reason))
        if found.syntax_error:
            return self.record(Stage.DECOMPOSE, reply, found.syntax_error.message)
        return await self._propose(found, reply)

    async def completion(self, draft: Draft, reply: str) -> Draft | None:
        """The draft to go on from; None if the reply is useless, or was handed to the search."""
        try:
            text = reading.revise(self.problem, draft.text, reply, line=draft.remarks[0].line)
            found = await reading.read(self.tree, self.node, self.problem, text)
        except Unusable as reason:
            self.record(Stage.COMPLETE, reply, str(reason))
            return None
        if found.syntax_error:
            self.record(Stage.COMPLETE, reply, found.syntax_error.message)
            return Draft(text, errors=(found.syntax_error,))
        if found.lemmas:
            await self._propose(found, reply)
            return None
        return await self.script(found.script, reply, finished=found.finished)

    async def script(self, script: str, reply: str | None, *, finished: bool) -> Draft | None:
        """Like `completion`, for a script that has been screened."""
        if not finished:
            draft = await self._run(script)
            problems = "\n".join(error.message for error in draft.errors)
            self.record(Stage.COMPLETE, reply, problems or "the proof uses `sorry`", script)
            return draft if draft.remarks else None
        proposal = Proposal(script=script, heartbeats=HEARTBEATS, prompt=self.prompt, reply=reply)
        attempt = await self.tree.propose(self.node, proposal, policy=self.policy)
        if attempt.valid:
            return None
        # The search's check stops at the first error and gives no place. A model needs both.
        error = attempt.error or "the proof rests on a theorem that is not proved"
        if "timeout" not in error and (draft := await self._run(script)).errors:
            return draft
        return Draft.failed(self.problem, script, error)

    async def _propose(self, found: Reading, reply: str) -> Attempt:
        self.sketches.update(found.sketches)
        proposal = Proposal(
            script=found.script,
            lemmas=found.lemmas,
            heartbeats=HEARTBEATS,
            prompt=self.prompt,
            reply=reply,
        )
        return await self.tree.propose(self.node, proposal, policy=self.policy)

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
