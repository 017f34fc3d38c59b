"""What Lean says about a text, from the language server or from `lean --json`."""

import json
import re
from dataclasses import dataclass

from prover.lean.plain.tokens import Positions
from prover.lean.session import Json

_SEVERITIES = {1: "error", 2: "warning"}


@dataclass(frozen=True)
class Message:
    start: int
    end: int
    severity: str
    text: str

    @property
    def kind(self) -> str:
        """`hasSorry`, the option of the linter that gave the message, or else "".

        It is read from the text, since the server gives no kinds and older Leans have none.
        """
        if re.match(r"declaration uses ['`]sorry", self.text):
            return "hasSorry"
        linter = re.search(r"can be disabled with `set_option (linter\.\S+)", self.text)
        return linter[1] if linter else ""

    @property
    def is_error(self) -> bool:
        """Whether it is an error, other than a sorry or a lint under `warningAsError`."""
        return self.severity == "error" and not self.kind

    def as_json(self, positions: Positions) -> Json:
        span = positions.span(self.start, self.end)
        return {"span": span, "severity": self.severity, "kind": self.kind, "text": self.text}


def from_diagnostics(diagnostics: list[Json], text: str) -> list[Message]:
    positions, messages = Positions(text), []
    for diagnostic in diagnostics:
        where = diagnostic.get("fullRange") or diagnostic["range"]
        start, end = (positions.from_protocol(where[key]) for key in ("start", "end"))
        severity = _SEVERITIES.get(diagnostic.get("severity", 1), "information")
        messages.append(Message(start, end, severity, diagnostic["message"]))
    return messages


def from_output(output: str, text: str) -> list[Message]:
    """Parse the messages of `lean --json`, skipping lines that the file's own code printed."""
    positions, messages = Positions(text), []
    for line in output.split("\n"):
        try:
            said = json.loads(line)
            ends = (said["pos"], said["endPos"] or said["pos"])
            start, end = (positions.offset(place["line"], place["column"]) for place in ends)
            messages.append(Message(start, end, said["severity"], said["data"]))
        except ValueError, LookupError, TypeError:
            continue
    return messages
