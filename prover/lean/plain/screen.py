"""The check that a model's text passes before any of it is elaborated, without Lean's parser.

Whatever runs code in a proof is set off by a keyword. So each word must be a listed keyword, or
one that Lean says is neither a keyword nor a tactic under the file's imports. Words in strings
count too, so that nothing depends on our seeing a string where Lean does.
"""

import re
from collections.abc import Set
from functools import cache
from weakref import WeakKeyDictionary

from prover.lean import build
from prover.lean.plain.goals import HeldGoal
from prover.lean.plain.tactics import Tactics
from prover.lean.plain.tokens import NAME, scan

_KEYWORDS = """at by do else from fun in then using with only generalizing forall Type Sort Prop
    for return mut unless break continue this _ at_cases termination_by decreasing_by""".split()  # noqa: SIM905
# The value of a tactic's option is evaluated, so no term may lead to the outside either.
_DANGEROUS = re.compile(
    r"\w*(?:[Uu]nsafe|[Nn]ative|ofReduce|sorryAx|lcProof|_lemmabot|run_(?:tac|conv|cmd|elab|meta))\w*|\b(?:IO|EIO|BaseIO|System|Lean)\b"
    r"|[`«]|@\[|\$\S|#[^\W\d]\w+|[^\W\d]{3,}[!?']*%|--|/-"
    # Aesop runs a rule that is a program, and an option's value must need no evaluation.
    r"|\(\s*add\b"
    r"|\(\s*(?!have\b)\w+\s*:=(?!\s*(?:[\w']+|\{(?:\s*\w+\s*:=\s*\.?\w+\s*,?)*\s*\})\s*\))"
    # A number such as `0xf` or `1e5` can end where we would not see a word begin.
    r"|\b(?!0x[\da-fA-F]+\b|0b[01]+\b)\d+[A-Za-z_]\w*"
)
_allowed: WeakKeyDictionary[Tactics, set[str]] = WeakKeyDictionary()


@cache
def listed_tactics() -> frozenset[str]:
    """The tactics that a model may use, read from the list in the bridge's own screen."""
    source = (build.SOURCE / "Bridge" / "Model" / "Screen.lean").read_text("utf-8")
    listing = source.partition("def tactics :=")[2].partition("\n\n")[0]
    lines = (token.text[1:-1] for token in scan(listing) if token.kind == "string")
    return frozenset(" ".join(lines).split())


def refusal(tactics: Tactics, goal: HeldGoal, text: str) -> str | None:
    """Why `text` may not be elaborated, or None if it may. `text` must have no comments."""
    if found := _DANGEROUS.search(text):
        return f"`{found[0]}` is not allowed"
    allowed = _allowed.setdefault(tactics, {*listed_tactics(), *_KEYWORDS})
    new = [word for word in dict.fromkeys(NAME.findall(text)) if word not in allowed]
    lines = [f"#check fun ({' '.join(_readings(word, allowed))} : Nat) => True\n" for word in new]
    lines += [f"example : True := by first | exact True.intro | {word}   \n" for word in new]
    said = tactics.below(goal, lines) if new else []
    for word, as_name, as_tactic in zip(new, said, said[len(new) :], strict=False):
        severities = {message.severity for message in as_name}
        is_name = "information" in severities and "error" not in severities
        if not is_name or not any("unknown tactic" in message.text for message in as_tactic):
            return f"`{word}` is not allowed"
        allowed.add(word)
    return None


def _readings(word: str, allowed: Set[str]) -> list[str]:
    """The word, and what Lean may read in it once it has failed to take it for a tactic.

    It then goes on from the second character, and would run a command that it finds there.
    """
    rest = word[1:]
    starts = [0] if NAME.match(rest) else range(len(rest))
    inner = [found for start in starts for found in NAME.findall(rest[start:])]
    names = [word, *(found for found in inner if found not in allowed and found.strip("_"))]
    return [name.replace(".", "_") for name in names]
