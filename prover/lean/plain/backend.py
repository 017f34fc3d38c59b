"""Answers the bridge's core requests, and those of a model, with what every Lean has."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from prover.errors import BridgeError
from prover.lean.plain import check, document, outline, replies
from prover.lean.plain.commands import THEOREMS, Piece
from prover.lean.plain.file import File
from prover.lean.plain.goals import Failed, HeldGoal
from prover.lean.plain.imports import Imports
from prover.lean.plain.lean import Lean, MakeCommand
from prover.lean.plain.tactics import Tactics
from prover.lean.plain.tokens import Positions
from prover.lean.session import Json, switched_off


class Plain:
    """The `Backend` that works through Lean's language server instead of the bridge.

    It holds only text, so nothing is lost when a process ends, and `forget` does nothing.
    """

    def __init__(self, make_command: MakeCommand, version: str) -> None:
        self._lean = Lean(make_command)
        self._files: dict[str, File] = {}
        tactics = self._tactics = Tactics(self._lean)
        imports = Imports()
        self._handlers: dict[str, Callable[[Json], Json]] = {
            "adopt": tactics.adopt,
            "lemma": tactics.lemma,
            "show": tactics.show,
            "run": tactics.run,
            "probe": tactics.probe,
            "outline": partial(outline.outline, tactics, imports),
            "context": partial(outline.context, tactics, imports, version=version),
            "read": partial(replies.read, tactics),
            "draft": partial(replies.draft, tactics),
        }
        self.memory, self.stop, self.kill = self._lean.memory, self._lean.stop, self._lean.kill

    @property
    def starts(self) -> int:
        return self._lean.starts

    def answer(self, request: Json, seconds: float) -> Json:
        command = request["cmd"]
        if command == "forget":
            return {}
        if command == "elaborate" and "olean" not in request:
            return self._elaborate(request, seconds)
        if command not in self._handlers:
            return switched_off(command)
        if request["goal"] not in self._tactics.goals:
            raise BridgeError(f"No request made `{request['goal']}`.")
        try:
            return self._handlers[command](request) | {"held": False}
        except Failed as failure:
            return {"error": str(failure), "held": False}

    def _elaborate(self, request: Json, seconds: float) -> Json:
        self._lean.path, self._lean.setup = (
            request.get("path", "Main.lean"),
            request.get("setup", {}),
        )
        whole, started = document.shortened(request["text"].replace("\r\n", "\n")), time.monotonic()
        text = document.shortened(whole, request.get("lastLine"))
        changed: list[str] = []
        hold, first_line = request.get("hold", True), request.get("firstLine", 0)
        if hold:
            file = document.elaborate(self._lean, text, first_line, seconds)
            if fatal := document.fatal(file):
                self._lean.stop()
                return {"fatal": [message.as_json(file.positions) for message in fatal]}
            self._files[request["id"]] = file
        else:
            offset = Positions(text).offset
            written = [range(offset(*start), offset(*end)) for start, end in request["written"]]
            base = self._files[request["base"]]
            file, changed = check.check(self._lean, text, base, written, seconds)
        declarations = []
        for index, piece in enumerate(document.reported(file)):
            described = document.describe(file, piece)
            if piece in file.holes and (described["unfinished"] or file.is_broken(piece)):
                name = f"{request['id']}.{index}"
                goals = self._hold_goals(file, piece, name)
                described |= document.describe_work(file, piece, goals, request.get("module", ""))
                described["statement"] = f"{name}.statement" if piece.kind in THEOREMS else None
            declarations.append(described)
        messages = [message.as_json(file.positions) for message in file.messages]
        return {
            "declarations": declarations,
            "messages": messages,
            "changed": changed,
            "rest": file.positions.lean(len(text)) if len(text) < len(whole) else None,
            "milliseconds": 1000 * (time.monotonic() - started),
        }

    def _hold_goals(self, file: File, piece: Piece, stem: str) -> list[list[str]]:
        """Hold the goals of each hole in `piece`, and return their names, hole by hole.

        Where a hole has several goals, each is stated as a theorem of its own.
        """
        names = []
        for number, hole in enumerate(file.holes[piece]):
            goals = [HeldGoal(file, piece, hole)]
            if len(hole.states) > 1:
                restated, pairs = goals[0].restating, zip(hole.states, hole.explicit, strict=True)
                goals = [replace(restated(text), otherwise=restated(more)) for text, more in pairs]
            held = {f"{stem}.{number}.{index}": goal for index, goal in enumerate(goals)}
            self._tactics.goals |= held
            names.append(list(held))
        return names
