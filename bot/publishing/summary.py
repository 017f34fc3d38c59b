"""The summary of a job: for its comment, its check run, and `lemmabot review`."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from urllib.parse import quote

from bot.markdown import block, code, count, details, names, prose
from bot.publishing import remarks
from bot.publishing.plan import Finding, Kind, Plan

MAX_BYTES = 60_000
"""GitHub takes 65,535 bytes in a check's summary. The rest is room for the footer."""
MAX_LISTED = 30


@dataclass(frozen=True, kw_only=True)
class Placement:
    """Where a summary is shown."""

    files_url: str | None = None
    """The examined commit's files on GitHub."""
    commit: str | None = None
    commented: Set[str] = frozenset()
    """Specs that have a review comment, and so need only a line here."""

    @property
    def on_github(self) -> bool:
        """Whether the reader can give `/lemmabot` commands, and unfold hidden details."""
        return self.files_url is not None


def title(plan: Plan) -> str:
    """The counts in one line, such as `1 refuted, 2 proved`."""
    counts = {
        "refuted": plan.of(Kind.REFUTED),
        "not examined": plan.of(Kind.UNEXAMINED),
        "open": plan.of(Kind.OPEN, Kind.CONDITIONAL),
        "proved": plan.of(Kind.OFFERED, Kind.COMMITTED),
        "skipped": plan.of(Kind.SKIPPED),
    }
    found = [f"{len(each)} {word}" for word, each in counts.items() if each]
    if unread := sum(bool(report.hiding) for report in plan.outcome.files):
        found.insert(0, f"{count(unread, 'file')} not examined")
    return ", ".join(found) or "Nothing to prove"


def summary(plan: Plan, placement: Placement, *, max_bytes: float = MAX_BYTES) -> str:
    """The verdicts first, then as much of the evidence as fits."""
    parts, size, dropped = [], 0, False
    for part in (*_verdicts(plan, placement), *_evidence(plan, placement)):
        if size + len(part.encode()) > max_bytes:
            dropped = True
            continue
        parts.append(part)
        size += len(part.encode()) + 2
    if dropped:
        parts.append("Some details did not fit here. The check's annotations have the rest.")
    return "\n\n".join(parts)


def markdown(plan: Plan, *, commit: str | None = None) -> str:
    """The whole review as one text, with no size limit."""
    text = summary(plan, Placement(commit=commit), max_bytes=float("inf"))
    return f"### lemmabot: {title(plan)}\n\n{text}\n"


def _verdicts(plan: Plan, placement: Placement) -> Iterator[str]:
    if not (plan.findings or plan.outcome.gaps):
        yield "No declaration that this change affects has a `sorry`."
    yield from _listed("**Refuted**", plan.of(Kind.REFUTED), placement)
    yield from _unexamined(plan, placement)
    hint = " (`/lemmabot retry` searches longer)" if placement.on_github else ""
    yield from _listed(f"**Open**{hint}", plan.of(Kind.OPEN, Kind.CONDITIONAL), placement)
    if committed := plan.of(Kind.COMMITTED):
        where = f" and committed in {placement.commit[:7]}" if placement.commit else ""
        yield f"**Proved**{where}: {names((f.result.declaration for f in committed), 60)}"
    obstacle = f", but not committed because {plan.obstacle}" if plan.obstacle else ""
    heading = f"**Proved**{obstacle}" if obstacle else "**Proved, for you to apply**"
    yield from _listed(heading, plan.of(Kind.OFFERED), placement)
    yield from _listed("**Skipped**", plan.of(Kind.SKIPPED), placement)
    said = [(f, remark) for f in plan.findings for remark in f.result.remarks]
    # Remarks on a statement or a hint must not be crowded out by those on unused hypotheses.
    said.sort(key=lambda pair: "linter" in pair[1])
    notes = [f"- {_name(f, placement)}: {prose(remark)}" for f, remark in said[:MAX_LISTED]]
    if notes := notes + [f"- {prose(note)}" for note in plan.outcome.notes[:10]]:
        yield "\n".join(["**Notes**", *notes])
    examined = [file.path.as_posix() for file in plan.outcome.files if not file.hiding]
    if examined := sorted([*examined, *plan.outcome.built]):
        heading = f"{count(len(examined), 'file')} examined"
        yield details(heading, names(examined, 60), fold=placement.on_github)
    if proved := plan.of(Kind.COMMITTED, Kind.OFFERED):
        how = _checked(proved, plan.outcome.toolchain)
        yield details("How the proofs were checked", how, fold=placement.on_github)


def _unexamined(plan: Plan, placement: Placement) -> Iterator[str]:
    files = [gap for gap in plan.outcome.gaps if not gap.declaration]
    lines = [f"- {code(g.file.as_posix())}: {code(g.cause, 400)}" for g in files[:MAX_LISTED]]
    if rest := files[MAX_LISTED:]:
        lines.append(f"- Also {names((gap.file.as_posix() for gap in rest), 30)}.")
    if lines:
        yield "\n".join(["**Files not examined**, which fails the check", *lines])
    heading = "**Not examined**, which fails the check"
    yield from _listed(heading, plan.of(Kind.UNEXAMINED), placement)


def _listed(heading: str, findings: list[Finding], placement: Placement) -> Iterator[str]:
    lines = [f"- {_name(f, placement)} {remarks.verdict(f)}" for f in findings[:MAX_LISTED]]
    if rest := findings[MAX_LISTED:]:
        lines.append(f"- Also {names((f.result.declaration for f in rest), 30)}.")
    if lines:
        yield "\n".join([heading, *lines])


def _name(finding: Finding, placement: Placement) -> str:
    name, where = code(finding.result.declaration), code(f"{finding.path}:{finding.line}")
    if placement.files_url is None:
        return f"{name} ({where})"
    link = f"[{name}]({placement.files_url}/{quote(finding.path)}#L{finding.line})"
    return f"{link} ({where})" if finding.kind is Kind.UNEXAMINED else link


def _checked(proved: list[Finding], toolchain: str | None) -> str:
    lean = f"Lean {code(toolchain)}" if toolchain else "Lean"
    axioms = sorted({axiom for finding in proved for axiom in finding.result.axioms})
    return (
        f"{lean} compiled each changed file afresh with the project's own options, with no new "
        "error or warning. Every statement and finished definition is as it was. The proofs use "
        f"no `sorry`, and {f'only the axioms {names(axioms)}' if axioms else 'no axiom'}. "
        "They build without lemmabot."
    )


def _evidence(plan: Plan, placement: Placement) -> Iterator[str]:
    for report in plan.outcome.files:
        if report.errors and report.errors != report.hiding[:1]:
            text = block("\n\n".join(report.errors[:3]), "text", 1500)
            errors = count(len(report.errors), "error")
            yield f"{code(report.path.as_posix())} has {errors}:\n\n{text}"
    for finding in plan.findings:
        if finding.kind is Kind.COMMITTED and placement.commit:
            continue
        shown = remarks.evidence(finding) or remarks.proof_diff(finding)
        if shown and finding.spec not in placement.commented:
            yield f"---\n\n{remarks.comment(finding, fold=placement.on_github)}"
