"""One search's use of a Lean session: requests that keep to its time, and can be paused."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from prover import refuter
from prover.axioms import complaint, forbidden, native_tactic
from prover.errors import Interrupted
from prover.lean.session import Session
from prover.search.script import apply_edits

Json = dict[str, Any]

# Heartbeats are the limit that decides. The clock only stops what they fail to count.
MILLISECONDS_PER_HEARTBEAT = 0.2
EVALUATION_MILLISECONDS = 1500
GRACE_SECONDS = 1.2
ANY_SORRY = "sorryAx"
# What Lean adds to a definition's name for its equations, induction principles and parts.
_GENERATED = re.compile(r"\.(?:eq_(?:\d+|def|unfold)|(?:induct|fun_cases)(?:_unfolding)?|_.*)$")


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Lean's answer to a script."""

    error: str | None = None
    script: str = ""
    """With what `exact?` and its like found written in, and unused `simp` arguments dropped."""
    short: str = ""
    goals: list[Json] = field(default_factory=list)
    used: frozenset[str] = frozenset()
    rests_on: frozenset[str] = frozenset()
    """What it uses that has a `sorry`, or an axiom that is not allowed."""
    facts: tuple[bool, ...] = ()
    """For each `have` with which the script begins, whether the proof needs it."""


class Checker:
    def __init__(self, session: Session, *, seed: int = 0, axioms: Sequence[str] = ()) -> None:
        self.session = session
        self.seed = seed
        self.paused = 0.0
        """Seconds that requests have waited for the search to be resumed."""
        self.axioms = frozenset(axioms)
        """The allowed axioms, and the declarations whose `sorry` a proof need not avoid.

        With `ANY_SORRY` among them, it need avoid none.
        """
        self._deadline = float("inf")
        self._resumed = asyncio.Event()
        self._requests: list[str] = []

    def allow(self, seconds: float) -> None:
        """Let requests run for this long. Later ones wait for the next call."""
        self._deadline = time.monotonic() + seconds
        self._resumed.set()

    async def turn(self) -> int:
        """Wait until there is time to spend, and return it in milliseconds."""
        while (left := self._deadline - time.monotonic()) < 0.01:
            self._resumed.clear()
            since = time.monotonic()
            try:
                await self._resumed.wait()
            finally:
                self.paused += time.monotonic() - since
        return int(min(left, 3600) * 1000)

    async def ask(self, command: str, *, heartbeats: int = 20_000, **fields: Any) -> Json:
        """A reply, with `error` set if Lean failed. One that a pause cut short is asked again."""
        wanted = int(600 + heartbeats * MILLISECONDS_PER_HEARTBEAT)
        while True:
            granted = min(wanted, await self.turn())
            reply = await self.ask_at_once(command, granted, heartbeats=heartbeats, **fields)
            if granted == wanted or reply.get("error") != "timeout":
                return reply

    async def ask_at_once(
        self, command: str, milliseconds: int = 2000, *, heartbeats: int = 20_000, **fields: Any
    ) -> Json:
        """As `ask`, whether or not the search has time left."""
        try:
            reply = await self.session.ask(
                command,
                seconds=milliseconds / 1000 + GRACE_SECONDS,
                heartbeats=heartbeats,
                milliseconds=milliseconds,
                **fields,
            )
        except Interrupted as error:
            return {"error": str(error)}
        if reply.get("held", True):
            self._requests.append(reply["id"])
        return reply

    async def run(
        self,
        goal: str,
        script: str,
        *,
        lemmas: Mapping[str, str] | None = None,
        closes: bool = True,
        heartbeats: int = 20_000,
        brief: bool = False,
    ) -> Outcome:
        """Run `script` on a held goal, assuming `lemmas`: held goals by the name it calls them.

        A `brief` error leaves out goals and terms, which are slow to print.
        """
        assumed = [{"name": name, "goal": held} for name, held in (lemmas or {}).items()]
        reply = await self.ask(
            "run",
            goal=goal,
            script=script,
            lemmas=assumed,
            closes=closes,
            heartbeats=heartbeats,
            brief=brief,
        )
        if "error" in reply:
            cut_short = reply.get("ran_out") and "timeout" not in reply["error"]
            return Outcome(error=f"timeout: {reply['error']}" if cut_short else reply["error"])
        unproved = {name for name, axioms in reply["unsound"] if "sorryAx" in axioms}
        if ANY_SORRY in self.axioms:
            unproved = set()
        rests_on = {name for name in unproved if _GENERATED.sub("", name) not in self.axioms}
        allowed = self.axioms | {"sorryAx"}
        barred = {name for name, axioms in reply["unsound"] if forbidden(axioms, allowed)}
        if made := sorted(filter(native_tactic, barred)):
            return Outcome(error=f"the proof needs {complaint(made[0])}")
        edits = reply["simp"] + reply["found"]
        return Outcome(
            script=apply_edits(script, edits),
            short=apply_edits(script, edits + reply["grind"]),
            goals=reply["goals"],
            used=frozenset(reply["used"]),
            rests_on=frozenset(rests_on | barred),
            facts=tuple(reply.get("facts", ())),
        )

    async def test(
        self, goals: Sequence[str], *, trials: int, milliseconds: int, shrink: bool = False
    ) -> list[refuter.Trial]:
        found = []
        for goal in goals:
            await self.turn()
            found += await refuter.test(
                self.session,
                [goal],
                trials=trials,
                milliseconds=milliseconds,
                shrink=shrink,
                seed=self.seed,
            )
        return found

    async def evaluate(
        self, goal: str, terms: Sequence[object], *, inputs: int
    ) -> list[refuter.Column]:
        """As `refuter.evaluate`. A table that a pause cut short is made again."""
        while True:
            granted = min(EVALUATION_MILLISECONDS, await self.turn())
            columns = await refuter.evaluate(
                self.session, goal, terms, inputs=inputs, milliseconds=granted, seed=self.seed
            )
            if (
                granted == EVALUATION_MILLISECONDS
                or time.monotonic() < self._deadline - granted / 2000
            ):
                return columns
            await asyncio.sleep(self._deadline - time.monotonic())

    async def close(self) -> None:
        await self.session.forget(self._requests)
        self._requests = []
