"""What is said about one declaration: in a review comment, an annotation, or a line of a list."""

import difflib
from dataclasses import dataclass

from bot.markdown import block, code, count, details, names, prose, verbatim
from bot.publishing.plan import Finding, Kind, Patch
from prover.results import Result

MAX_PATCH = 30_000
"""Characters. A longer proof cannot share a comment with the text around it."""


@dataclass(frozen=True)
class Evidence:
    """A caption and the code under it."""

    caption: str
    text: str
    language: str = "lean"
    folded: bool = False
    limit: int = 4000

    def markdown(self, *, fold: bool) -> str:
        body = block(self.text, self.language, self.limit)
        return details(self.caption, body, fold=fold and self.folded)


def verdict(finding: Finding) -> str:
    """The rest of a sentence that starts with the declaration's name."""
    result = finding.result
    match finding.kind:
        case Kind.REFUTED:
            return f"is false{_for_values(finding)}."
        case Kind.OPEN if result.counterexample is not None:
            return f"is probably false{_for_values(finding)}, though Lean has not confirmed it."
        case Kind.OPEN:
            return f"is still open.{_reason(finding)}"
        case Kind.CONDITIONAL if false := result.false_premises:
            verb = "is" if len(false) == 1 else "are"
            return f"follows only from {names(false)}, which {verb} false. It may be false too."
        case Kind.CONDITIONAL:
            needed = sorted(result.rests_on)
            verb = "is" if len(needed) == 1 else "are"
            return f"follows from {names(needed)}, which {verb} still unproved."
        case Kind.UNEXAMINED:
            return f"was not examined.{_reason(finding)}"
        case Kind.SKIPPED:
            return f"was not tried.{_reason(finding)}"
        case _ if finding.why:
            return f"is proved, but not committed because {finding.why}."
        case _:
            return "is proved."


def _reason(finding: Finding) -> str:
    reason = (finding.result.reason or "").strip().rstrip(".")
    return f" {prose(reason[:1].upper() + reason[1:])}." if reason else ""


def _values(finding: Finding) -> list[str]:
    return [f"{name} = {value}" for name, value in (finding.result.counterexample or {}).items()]


def _fits_a_line(values: list[str]) -> bool:
    return sum(map(len, values)) + 4 * len(values) <= 120


def _for_values(finding: Finding) -> str:
    values = _values(finding)
    return f" for {names(values)}" if values and _fits_a_line(values) else ""


def evidence(finding: Finding) -> list[Evidence]:
    """The counterexample and disproof of a false spec, or the progress on an open one."""
    result, shown = finding.result, []
    if not _fits_a_line(values := _values(finding)):
        shown.append(Evidence("Counterexample", "\n".join(values)))
    if result.observed:
        observed = "\n".join(f"{call} = {value}" for call, value in result.observed.items())
        shown.append(Evidence("On that input", observed))
    if result.failing_clause:
        shown.append(Evidence("This part fails", result.failing_clause))
    if result.disproof and result.declaration != "example":
        shown.append(Evidence("The disproof that Lean checked", disproof(result), folded=True))
    if finding.kind is Kind.OPEN and result.counterexample is None:
        shown += _progress(finding)
    return shown


def disproof(result: Result) -> str:
    """Lean text that checks at the end of the file. For an `example`, only the proof term."""
    if result.declaration == "example":
        return result.disproof or ""
    return f"example : ¬ type_of% @{result.declaration} :=\n  {result.disproof}"


def _progress(finding: Finding) -> list[Evidence]:
    result, shown = finding.result, []
    if goals := result.open_goals:
        shown.append(Evidence("Left to prove", "\n\n".join(goals)))
    lemmas = [h.lemma for proof in result.proofs for h in proof.helpers if h.script]
    if lemmas:
        text = "\n".join(f"theorem {lemma.name} {lemma.signature}" for lemma in lemmas)
        shown.append(Evidence(f"Already proved: {count(len(lemmas), 'lemma')}", text, folded=True))
    if (patch := finding.patch) and len(text := _in_place(finding, patch, patch.new)) <= MAX_PATCH:
        caption = "Skeleton to paste over the declaration"
        shown.append(Evidence(caption, text, folded=True, limit=MAX_PATCH))
    return shown


def _in_place(finding: Finding, patch: Patch, text: str) -> str:
    """The whole declaration, with `text` for the lines of `patch`."""
    lines = finding.report.before.replace("\r\n", "\n").split("\n")
    above = lines[finding.result.line - 1 : patch.first - 1]
    return "\n".join([*above, text, *lines[patch.last : finding.result.end_line]])


def proof_diff(finding: Finding) -> Evidence | None:
    """A finished proof as a diff, for the places where GitHub takes no suggestion."""
    if finding.kind is Kind.OPEN or not finding.patch:
        return None
    text = "\n".join(diff_lines(finding))
    return Evidence("The proof", text, "diff", folded=True, limit=MAX_PATCH)


def diff_lines(finding: Finding) -> list[str]:
    """The whole declaration, with the lines that its edits remove and add."""
    if not (patch := finding.patch):
        return []
    old, new = (_in_place(finding, patch, text).split("\n") for text in (patch.old, patch.new))
    return list(difflib.unified_diff(old, new, n=len(old), lineterm=""))[3:]


def comment(finding: Finding, *, suggest: bool = False, fold: bool = True) -> str:
    """The verdict, evidence and proof in Markdown. With `suggest`, the proof is a suggestion."""
    parts = [f"{code(finding.result.declaration)} {verdict(finding)}"]
    parts += [each.markdown(fold=fold) for each in evidence(finding)]
    parts += [prose(remark) for remark in finding.result.remarks[:3]]
    if suggest and finding.patch:
        parts.append(verbatim(finding.patch.new, "suggestion"))
    elif diff := proof_diff(finding):
        parts.append(diff.markdown(fold=fold))
    return "\n\n".join(parts)
