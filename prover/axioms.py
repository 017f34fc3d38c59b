"""Which axioms a proof may use."""

import re
from collections.abc import Collection, Iterable

# A tactic that runs compiled code adds an axiom each time, named after the theorem and the tactic.
_NATIVE = re.compile(r"(?:^|\.)_native\.(\w+)\.ax[_\d]*$")


def forbidden(used: Iterable[str], allowed: Collection[str]) -> set[str]:
    """Those of `used` that are not allowed, by their own name or by that of their tactic."""
    return {axiom for axiom in used if axiom not in allowed and native_tactic(axiom) not in allowed}


def complaint(axiom: str) -> str:
    """The axiom, named in the way that would allow it."""
    tactic = native_tactic(axiom)
    return f"the axiom of `{tactic}`" if tactic else f"the axiom `{axiom}`"


def native_tactic(axiom: str) -> str | None:
    """The tactic that added the axiom, if one did."""
    found = _NATIVE.search(axiom)
    return found[1] if found else None
