"""The prompts, and the replies that they ask for. Serving and training both use these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypedDict

import jinja2

from model.context import Problem
from prover.errors import InputError
from prover.search.attempt import Stage
from prover.search.proof import Lemma

# Lean's symbols make for short tokens. An estimate that is too high only leaves room unused.
BYTES_PER_TOKEN = 2.5
MAX_REMARKS = 5
MAX_REMARK_LENGTH = 2000


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Mode(StrEnum):
    """Each is the name of a template."""

    DECOMPOSE = "decompose"
    PROVE = "prove"
    FIX = "fix"
    GIVE_UP = "give_up"

    @property
    def stage(self) -> Stage:
        return Stage.DECOMPOSE if self is Mode.DECOMPOSE else Stage.COMPLETE


@dataclass(frozen=True)
class Remark:
    """An error, or the goal at a `sorry`. Lines count from 1, within the draft."""

    line: int
    column: int
    message: str


class Prompts:
    def __init__(self, folder: Path | None = None) -> None:
        """Templates in `folder` replace those of the same name."""
        packaged = Path(__file__).with_name("templates")
        folders = [folder, packaged] if folder else [packaged]
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )
        try:
            self._templates = {mode: environment.get_template(f"{mode}.j2") for mode in Mode}
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{error.filename}, line {error.lineno}: {error.message}") from None

    def render(
        self, mode: Mode, problem: Problem, draft: str = "", remarks: Sequence[Remark] = ()
    ) -> list[Message]:
        above = problem.head.count("\n") + 1
        shown = [Remark(r.line + above, r.column, _shorten(r.message)) for r in remarks]
        variables = {
            "name": problem.target.name,
            "context": problem.context,
            "source": f"{problem.head}{problem.theorem()}{problem.tail}",
            "file": problem.file(draft),
            "remarks": shown[:MAX_REMARKS],
            "premises": list(dict.fromkeys([*problem.premises, *problem.context.premises])),
            "loops": problem.loops,
            "refusals": problem.refusals,
            "refuted": problem.refuted,
        }
        try:
            module = self._templates[mode].make_module(variables)
        except jinja2.TemplateError as error:
            raise InputError(f"The template {mode}.j2 is wrong: {error}") from None
        user = Message(role="user", content=str(module).strip())
        system = getattr(module, "system", "").strip()
        return [Message(role="system", content=system), user] if system else [user]

    def fit(
        self,
        tokens: int,
        mode: Mode,
        problem: Problem,
        draft: str = "",
        remarks: Sequence[Remark] = (),
    ) -> tuple[Problem, list[Message]]:
        """The problem with no more context than keeps it within `tokens`, and its prompt."""
        if estimate(whole := self.render(mode, problem, draft, remarks)) <= tokens:
            return problem, whole
        bare = replace(
            problem,
            context=problem.context.cut(0),
            proved=problem.proved[-4:],
            premises=problem.premises[:4],
        )
        room = tokens - estimate(self.render(mode, bare, draft, remarks))
        cut = replace(bare, context=problem.context.cut(int(room * BYTES_PER_TOKEN)))
        return cut, self.render(mode, cut, draft, remarks)


def estimate(messages: Sequence[Message]) -> int:
    """About how many tokens the messages take."""
    return sum(int(len(m["content"].encode()) / BYTES_PER_TOKEN) + 8 for m in messages)


def transcript(messages: Sequence[Message]) -> str:
    return "\n\n".join(message["content"] for message in messages)


def empty_reasoning(messages: Sequence[Message]) -> str:
    """The block that the prompt asks a reply to start with, left empty; or "" if there is none."""
    blocks = {"```reasoning": "```", "<reasoning>": "</reasoning>"}
    asked = transcript(messages)
    return next((f"{start}\n{end}\n\n" for start, end in blocks.items() if start in asked), "")


def decomposition(problem: Problem, lemmas: Sequence[Lemma], script: str) -> str:
    """The reply that proves the problem from `lemmas`."""
    stated = [f"lemma {lemma.name} {lemma.signature} := by sorry" for lemma in lemmas]
    return "```lean\n" + "\n\n".join([*stated, problem.theorem(script)]) + "\n```"


def edit(before: str, after: str) -> str:
    """The reply that turns one draft into another, from the first line where they differ."""
    old, new = before.split("\n"), after.split("\n")
    while len(old) > 1 and len(new) > 1 and old[0] == new[0] and _is_unique(old[1:], before):
        del old[0], new[0]
    lines = ["```diff", "<<<<<<< SEARCH", *old, "=======", *new, ">>>>>>> REPLACE", "```"]
    return "\n".join(lines)


def _is_unique(lines: list[str], text: str) -> bool:
    passage = "\n".join(lines)
    return text.find(passage) == text.rfind(passage)


def _shorten(message: str) -> str:
    half = MAX_REMARK_LENGTH // 2
    return message if len(message) <= 2 * half else f"{message[:half]}\n…\n{message[-half:]}"
