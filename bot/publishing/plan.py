"""Decides what becomes of each result: committed, offered, or only reported."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from bot.config import RepoSettings
from bot.markdown import count, names
from bot.publishing.outcome import Outcome
from prover.results import FileReport, Result, Status

if TYPE_CHECKING:
    from store.tables import Job


class Kind(StrEnum):
    """In the order in which they need a person's attention."""

    REFUTED = "refuted"
    UNEXAMINED = "unexamined"
    OPEN = "open"
    CONDITIONAL = "conditional"
    """It has a whole proof, but one that uses a theorem that is still `sorry`."""
    OFFERED = "offered"
    """Proved, and left for a person to apply."""
    COMMITTED = "committed"
    SKIPPED = "skipped"
    """Left alone for a data hole, or at its author's wish."""


@dataclass(frozen=True)
class Patch:
    """New text for the whole of lines `first` to `last`."""

    first: int
    last: int
    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A declaration's result, and what the bot does with it."""

    result: Result
    report: FileReport
    kind: Kind
    spec: str
    """Names the declaration across pushes. It starts with the `file_id`."""
    why: str | None = None
    """For a proof that is offered: what keeps this one from being committed."""

    @property
    def path(self) -> str:
        return self.report.path.as_posix()

    @property
    def line(self) -> int:
        return min(self.result.hole_lines, default=self.result.line)

    @cached_property
    def patch(self) -> Patch | None:
        """The result's edits, widened to whole lines."""
        edits, text = sorted(self.result.edits, key=lambda e: (e.start, e.end)), self.report.before
        if not edits:
            return None
        start = text.rfind("\n", 0, edits[0].start) + 1
        stop = text.find("\n", edits[-1].end)
        stop = len(text) if stop < 0 else stop
        new, done = "", start
        for edit in edits:
            new, done = new + text[done : edit.start] + edit.replacement, edit.end
        old, new = text[start:stop], new + text[done:stop]
        first = text.count("\n", 0, start) + 1
        old, new = (part.replace("\r\n", "\n").removesuffix("\r") for part in (old, new))
        return Patch(first, first + old.count("\n"), old, new)


@dataclass(frozen=True)
class Rules:
    """Which proofs may never be committed."""

    settings: RepoSettings
    reverted: Set[str] = frozenset()
    """Keys of goals whose proof the bot has committed to this pull request before."""

    @classmethod
    def of(cls, job: Job) -> Rules:
        reverted = frozenset(job.published.earlier)
        return cls(RepoSettings.model_validate(job.settings), reverted)

    def objection(self, result: Result) -> str | None:
        """Why the proof may not be committed, as a clause that follows "because", or None."""
        if result.unaudited:
            return "the audit is not available with this Lean"
        if result.repaired:
            return "it replaces a proof that no longer compiles"
        if result.key in self.reverted:
            return "an earlier commit of its proof was undone"
        lines = sum(len(edit.replacement.strip().splitlines()) for edit in result.edits)
        if lines > (most := self.settings.max_proof_lines):
            return f"the proof has {lines} lines and `max_proof_lines` is {most}"
        return None

    def holds(self, result: Result) -> bool:
        """Whether the proof is held back from the commit. For `Options.hold`."""
        return self.objection(result) is not None


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A job's findings, in the order of `Kind`."""

    outcome: Outcome
    settings: RepoSettings
    findings: list[Finding]
    obstacle: str | None
    """Why no proof at all is committed."""

    def of(self, *kinds: Kind) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind in kinds]

    @property
    def texts(self) -> dict[str, str]:
        """The files to commit, exactly as they passed the gate."""
        return {finding.path: finding.report.after for finding in self.of(Kind.COMMITTED)}

    @property
    def message(self) -> str:
        """The commit's message."""
        proved = [finding.result.declaration for finding in self.of(Kind.COMMITTED)]
        # A commit message has no code spans, and `«fixes #1»` or `«@team»` is a Lean name.
        plain = [name for name in proved if all(c.isalnum() or c in "_.'?!" for c in name)]
        subject = f"Prove {', '.join(plain)}"
        if plain == proved and len(subject) <= 60:
            return f"{subject}\n\nFound by lemmabot and checked by Lean."
        subject = f"Prove {count(len(proved), 'declaration')}"
        listed = "".join(f"\n- {name[:200]}" for name in plain[:100])
        return f"{subject}\n\nFound by lemmabot and checked by Lean.\n{listed}".rstrip()

    @property
    def conclusion(self) -> str:
        """The check's conclusion: `success`, `neutral` or `failure`."""
        if self.outcome.gaps:
            return "failure"
        unsettled = self.of(Kind.REFUTED, Kind.OPEN, Kind.CONDITIONAL, Kind.OFFERED, Kind.SKIPPED)
        fail_on = self.settings.fail_on
        if any(("refuted" if f.kind is Kind.REFUTED else "open") in fail_on for f in unsettled):
            return "failure"
        broken = any(report.errors for report in self.outcome.files)
        return "neutral" if unsettled or broken else "success"


def plan(
    outcome: Outcome,
    settings: RepoSettings,
    *,
    reverted: Set[str] = frozenset(),
    obstacle: str | None = None,
) -> Plan:
    """Sort the results into findings. With an `obstacle`, every proof is only offered."""
    if settings.mode != "commit":
        obstacle = f"this repository's `mode` is `{settings.mode}`"
    rules = Rules(settings, reverted)
    findings = [f for report in outcome.files for f in _findings(report, rules, bool(obstacle))]
    findings.sort(key=lambda f: (list(Kind).index(f.kind), f.path, f.line))
    return Plan(outcome=outcome, settings=settings, findings=findings, obstacle=obstacle)


def file_id(report: FileReport) -> str:
    """A digest of the file's path, which is safe to put in a comment's hidden marker."""
    return _digest(report.path.as_posix())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _findings(report: FileReport, rules: Rules, blocked: bool) -> Iterator[Finding]:
    # The gate passed `report.after` as a whole, so it is committed whole or not at all.
    proved = [result for result in report.results if result.status is Status.PROVED]
    # Proofs that may not be committed, and yet are in `report.after`.
    embedded = [r.declaration for r in proved if rules.holds(r) and not r.held]
    seen: Counter[str] = Counter()
    for result in report.results:
        seen[result.declaration] += 1
        spec = f"{file_id(report)}_{_digest(f'{result.declaration} {seen[result.declaration]}')}"
        kind, why = _kind(result), None
        if kind is Kind.COMMITTED and (blocked or embedded or result.held):
            kind, why = Kind.OFFERED, rules.objection(result)
            if not why and not blocked:
                others = embedded or [r.declaration for r in proved if rules.holds(r)]
                why = f"it was checked together with {names(others, 3)}"
        yield Finding(result=result, report=report, kind=kind, spec=spec, why=why)


def _kind(result: Result) -> Kind:
    if result.status is Status.PROVED:
        return Kind.COMMITTED
    if result.unexamined:
        return Kind.UNEXAMINED
    whole = all(helper.script for proof in result.proofs for helper in proof.helpers)
    if result.status is Status.OPEN and result.edits and whole and result.rests_on:
        return Kind.CONDITIONAL
    return Kind(result.status.value)
