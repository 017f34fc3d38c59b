"""A run's report, for people and as JSON."""

import difflib
import json
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import typer

from prover.results import FileReport, Result, Status
from prover.run import Report
from prover.search.proof import Proof
from prover.search.script import words

_COLOURS = {"proved": "green", "refuted": "red", "open": "yellow", "skipped": "bright_black"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_FIELDS = (
    *("line", "declaration", "status", "reason", "counterexample", "observed", "failing_clause"),
    *("disproof", "open_goals", "repaired", "axioms", "remarks"),
)


def document(report: Report, *, trees: bool = False) -> dict[str, Any]:
    return {
        "results": [_entry(result, trees=trees) for result in report.results],
        "diff": diffs(report.files),
        "written": report.written,
        "compile_errors": [error for file in report.files for error in file.standing],
        "failures": list(report.failures.values()),
        "unreached": report.unreached,
        "unexamined": [asdict(gap) for gap in report.gaps],
        "unbuilt_importers": report.unbuilt_importers,
        "notes": report.notes,
        "usage": report.usage and report.usage.as_json(),
    }


def as_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, default=str, indent=2))


def print_diff(files: Sequence[FileReport], *, err: bool = False) -> None:
    for file in files:
        for line in diff(file):
            colour = _DIFF_COLOURS.get(line[0])
            typer.echo(typer.style(line[:-1], fg=colour) if colour else line[:-1], err=err)
        if file.after != file.before:
            typer.echo(err=err)


def as_text(report: Report, *, wrote: bool, shown: str = "") -> None:
    """The diff, unless it is the one `shown` already, and then the verdicts.

    `git apply` reads the one and passes over the other.
    """
    edited = diffs(report.files)
    if shown and edited != shown:
        typer.echo("That would break an importer." + (" This does not:\n" if edited else "\n"))
    if edited != shown:
        print_diff(report.files)
    for result in report.results:
        status = typer.style(f"{result.status:8}", fg=_COLOURS[result.status], bold=True)
        where = typer.style(f"{result.file}:{result.line}, {result.seconds:.1f} s", dim=True)
        typer.echo(f"{status} {result.declaration}  ({where})")
        for detail in _details(result):
            typer.echo(textwrap.indent(detail, " " * 9))
    counts = Counter(result.status for result in report.results)
    if tally := ", ".join(f"{counts[status]} {status}" for status in Status if counts[status]):
        advice = " Run again with --write to apply the diff." if edited and not wrote else ""
        written = f" Wrote {', '.join(map(str, report.written))}." if report.written else ""
        typer.echo(f"\n{tally}.{written}{advice}")
    elif not (report.failures or report.unreached):
        typer.echo("No holes that Lean could read." if report.gaps else "No holes.")
    if report.unbuilt_importers:
        typer.echo(preview_note(report, "--write"))


def preview_note(report: Report, flag: str) -> str:
    number = report.unbuilt_importers
    importers = "1 importer" if number == 1 else f"{number} importers"
    return f"This preview did not build {importers} with the proofs; `{flag}` does."


def troubles(report: Report) -> None:
    """What went wrong beside the verdicts, on standard error."""
    causes = {gap.cause for gap in report.gaps}
    lines = [error for file in report.files for error in file.standing if error not in causes]
    lines += report.notes
    lines += [str(report.usage)] if report.usage and report.usage.requests else []
    lines += [str(gap) for gap in report.gaps if gap.file not in report.failures]
    lines += [f"lemmabot: {failure}" for failure in report.failures.values()]
    for line in lines:
        print(line, file=sys.stderr)


def diffs(files: Sequence[FileReport]) -> str:
    return "".join(line for file in files for line in diff(file))


def diff(file: FileReport) -> Iterator[str]:
    # Not `splitlines`, which also breaks at form feeds and Unicode separators.
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (file.before, file.after))
    name = str(file.path).removeprefix("/")
    for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"):
        yield from (
            [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]
        )


def _entry(result: Result, *, trees: bool) -> dict[str, Any]:
    return {
        "file": result.file,
        **{name: getattr(result, name) for name in _FIELDS},
        "proofs": [asdict(p) | {"rests_on": sorted(p.rests_on)} for p in result.proofs],
        "seconds": round(result.seconds, 2),
        **({"trees": result.trees} if trees else {}),
    }


def _details(result: Result) -> Iterator[str]:
    if result.reason:
        yield result.reason
    if result.counterexample is not None:
        values = ", ".join(f"{name} := {value}" for name, value in result.counterexample.items())
        if values:
            yield f"{'Fails' if result.status is Status.REFUTED else 'Likely fails'} for {values}"
        for term, value in result.observed.items():
            yield f"  {term} = {value}"
        if result.failing_clause:
            yield f"False there: {result.failing_clause}"
    if result.open_goals:
        yield "Left to prove:"
        yield from (textwrap.indent(goal, "  ") for goal in result.open_goals)
    if result.status is Status.OPEN and not result.false_premises:
        yield from (line for proof in result.proofs for line in _unfinished(proof))
    if result.open_goals and not result.partial:
        yield "--partial writes the rest of the proof."
    yield from result.remarks
    if result.replayed and result.status is Status.OPEN:
        yield "Unchanged since an earlier run. A larger --budget, or --fresh, searches again."


def _unfinished(proof: Proof) -> Iterator[str]:
    """A proof that rests on unproved theorems, or whose open cases are no lemmas."""
    scripts = [proof.script, *(helper.script or "" for helper in proof.helpers)]
    if proof.rests_on:
        yield f"Given {', '.join(sorted(proof.rests_on))}, its proof is:"
    elif any("sorry" in words(script) for script in scripts):
        yield "The proof so far:"
    else:
        return
    for helper in proof.helpers:
        if helper.script:
            yield f"  theorem {helper.lemma.name} {helper.lemma.signature} := by"
            yield textwrap.indent(helper.script, "    ")
    yield textwrap.indent(proof.script, "  ")
