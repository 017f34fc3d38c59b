"""What is wrong with an edited file that was not wrong with it before."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from prover.document.model import Document, Message
from prover.document.text import Patch

# These linters keep quiet about a declaration until its last sorry is gone.
_UNUSED_HYPOTHESIS = ("linter.unusedVariables", "linter.unusedSectionVars")


def new_messages(before: Document, patch: Patch, after: Document) -> Iterator[Message]:
    """All that Lean says about the written text, and its new warnings and errors elsewhere."""
    known = Counter(_identity(message, message.span.start) for message in before.messages)
    for message in after.messages:
        if message.is_about_sorry:
            continue
        if patch.writer(message.span.start):
            yield message
        elif message.severity != "information":
            identity = _identity(message, patch.back(message.span.start))
            known[identity] -= 1
            if known[identity] < 0:
                yield message


def is_remark(message: Message, patch: Patch) -> bool:
    """Whether it only tells of a hypothesis of the author's that turned out not to be needed."""
    theirs = not patch.writer(message.span.start)
    return theirs and message.severity == "warning" and message.kind in _UNUSED_HYPOTHESIS


def remark(message: Message) -> str:
    names = ", ".join(f"`{name}`" for name in unused_names(message))
    return f"The proof does not need {names}, which Lean's linter will point out."


def unused_names(message: Message) -> list[str]:
    """The variables that a linter calls unused. An instance without a name is `[Its Type]`."""
    if message.kind == "linter.unusedVariables":
        return re.findall(r"`([^`]+)`", message.text)[:1]
    if message.kind == "linter.unusedSectionVars":
        return re.findall(r"^  (?!omit )(\S.*)$", message.text, re.MULTILINE)
    return []


def _identity(message: Message, offset: int) -> Hashable:
    # Metavariables and auxiliary declarations are numbered by what came before them.
    return offset, message.severity, re.sub(r"(?<=[._])\d+", "", message.text)
