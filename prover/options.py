"""What a run of the prover is asked to do."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from prover.document.model import Declaration
    from prover.results import Result
    from prover.search.policy import Policy
    from prover.search.proof import Proof
    from prover.search.tree import Tree

STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})
Veto = Callable[[str], Awaitable[str | None]]


class Usage(Protocol):
    """What a model has been asked. `str` gives it as a sentence."""

    @property
    def requests(self) -> int: ...

    def as_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class Options:
    budget: float = 60
    """Wall-clock seconds for each declaration. With 0, only recalled proofs are tried."""
    deadline: float | None = None
    """Seconds for the whole run."""
    stop: asyncio.Event | None = None
    """Once set, the search ends as at the deadline: what was found is still checked and kept."""
    jobs: int = 1
    """How many Lean processes may work at once."""
    concurrency: int = 32
    """How many declarations share one process while they wait for a model."""
    only: Sequence[str] = ()
    """Names of the declarations to work on, with or without their namespaces. Empty for all."""
    lines: Mapping[Path, Sequence[int]] = field(default_factory=dict)
    """In these files, given by resolved path, work only on the declarations at these lines."""
    select: Callable[[Declaration], bool] | None = None
    """Declarations that this, `only` or `lines` turns down get no result."""
    share: Callable[[Declaration], float] | None = None
    """The fraction of `budget` that a declaration gets, if not all of it."""
    write: bool = False
    partial: bool = False
    """Also write skeletons, whose open lemmas end in `sorry`."""
    repair: bool = False
    """Treat proofs that do not compile as holes."""
    axioms: Sequence[str] = ()
    """Allowed beside the standard three."""
    builtin: bool = True
    decompose: bool = True
    policies: Sequence[Policy] = ()
    """To work beside the built-in policy."""
    seed: int = 0
    recall: Callable[[str], list[Proof] | None] | None = None
    """Gives the `Result.proofs` stored under a `Result.key`, to be tried before any search."""
    store: bool = False
    """In a Lake project, keep the results under `.lake`, and use those that are there."""
    fresh: bool = False
    """Search anew even for what is stored."""
    using: Mapping[str, str] = field(default_factory=dict)
    """For declarations by name, further lemmas and definitions to try first, as in `use` hints."""
    hold: Callable[[Result], bool] | None = None
    """Picks proofs to leave out of the file's new text. Those that use them are left out too."""
    veto: Veto | None = None
    """Is shown each text that has passed the gate, and says why not if it is to be refused."""
    material: Callable[[Tree], Awaitable[dict[str, Any] | None]] | None = None
    """Gives what `Result.material` keeps of each search, while Lean still holds its goals."""

    def notes(self) -> list[str]:
        """What the policies have to say about the run so far, such as that a server was down."""
        return [note for policy in self.policies for note in getattr(policy, "notes", ())]

    def usage(self) -> Usage | None:
        return next((policy.usage for policy in self.policies if hasattr(policy, "usage")), None)

    @property
    def allowed_axioms(self) -> frozenset[str]:
        return STANDARD_AXIOMS.union(self.axioms) - {"sorryAx"}
