"""A job's check run on one commit, and its annotations."""

from collections.abc import Sequence, Set
from typing import Any

from bot.github import Repo, retried
from bot.markdown import clip
from bot.publishing import remarks
from bot.publishing.plan import Finding, Kind, Plan
from prover.results import Gap

NAME = "lemmabot"
BATCH = 50
LEVELS = {
    Kind.REFUTED: "failure",
    Kind.UNEXAMINED: "failure",
    Kind.OPEN: "warning",
    Kind.CONDITIONAL: "warning",
}


class Check:
    """A check run. It is looked up by its job's id, so any process may update it, even twice."""

    def __init__(self, repo: Repo, job_id: int, sha: str, *, url: str | None) -> None:
        self._repo = repo
        self._sha = sha
        self._identity = {"name": NAME, "external_id": str(job_id)}
        if url:
            self._identity["details_url"] = url

    @retried
    def queue(self) -> None:
        """Create the run as queued, unless it exists."""
        if self._find() is None:
            output = {"title": "Waiting for a worker", "summary": "The search has not begun."}
            self._write(None, status="queued", output=output)

    def show(self, title: str, summary: str) -> None:
        """Show progress. Several workers may, so none of them creates the run."""
        run = self._find()
        if run and run["status"] != "completed":
            started = {"status": "in_progress"} if run["status"] == "queued" else {}
            self._write(run, output={"title": title, "summary": summary}, **started)

    @retried
    def complete(
        self, title: str, summary: str, conclusion: str, annotations: Sequence[dict[str, Any]] = ()
    ) -> None:
        """End the run with its annotations, unless it has ended."""
        run = self._find()
        if run and run["status"] == "completed":
            return
        # GitHub appends annotations, so go on from those that it has.
        rest = annotations[run["output"]["annotations_count"] if run else 0 :]
        output = {"title": title, "summary": summary}
        while len(rest) > BATCH:
            batch, rest = rest[:BATCH], rest[BATCH:]
            run = self._write(run, status="in_progress", output=output | {"annotations": batch})
        self._write(
            run, status="completed", conclusion=conclusion, output=output | {"annotations": rest}
        )

    def _write(self, run: Any, **fields: Any) -> Any:
        api, path = self._repo.api, f"{self._repo.path}/check-runs"
        if run:
            return api.patch(f"{path}/{run['id']}", **fields)
        return api.post(path, head_sha=self._sha, **self._identity, **fields)

    def _find(self) -> Any:
        path = f"{self._repo.path}/commits/{self._sha}/check-runs"
        runs = self._repo.api.each(path, key="check_runs", check_name=NAME, filter="all")
        return next((r for r in runs if r["external_id"] == self._identity["external_id"]), None)


def annotations(plan: Plan, commented: Set[str], *, committed: bool) -> list[dict[str, Any]]:
    """Annotate each refuted spec and unexamined file, and other findings not in `commented`.

    With `committed`, the lines are those of the bot's own commit.
    """
    shifts = _shifts(plan) if committed else {}

    def moved(path: str, line: int) -> int:
        return line + sum(by for first, by in shifts.get(path, ()) if first <= line)

    wanting = [f for f in plan.findings if f.kind is not Kind.COMMITTED]
    gaps = [gap for gap in plan.outcome.gaps if not gap.declaration]
    return [
        *(
            _annotation(f, moved(f.path, f.line))
            for f in wanting
            if f.kind is Kind.REFUTED or f.spec not in commented
        ),
        *(_file_annotation(gap, moved(gap.file.as_posix(), gap.line or 1)) for gap in gaps),
    ]


def _file_annotation(gap: Gap, line: int) -> dict[str, Any]:
    return {
        "path": gap.file.as_posix(),
        "start_line": line,
        "end_line": line,
        "annotation_level": "failure",
        "title": "Not examined",
        "message": clip(gap.cause, 16_000),
    }


def _shifts(plan: Plan) -> dict[str, list[tuple[int, int]]]:
    """By path: from which line on the commit moves the text down, and by how many lines."""
    shifts: dict[str, list[tuple[int, int]]] = {}
    for finding in plan.of(Kind.COMMITTED):
        text = finding.report.before
        for edit in finding.result.edits:
            grown = edit.replacement.count("\n") - text.count("\n", edit.start, edit.end)
            shifts.setdefault(finding.path, []).append((text.count("\n", 0, edit.end) + 1, grown))
    return shifts


def _annotation(finding: Finding, line: int) -> dict[str, Any]:
    # Annotations are plain text, of at most 64 KB a field: 16,000 characters of four bytes.
    name = clip(finding.result.declaration, 200)
    shown = remarks.evidence(finding)
    if diff := remarks.proof_diff(finding):
        shown.append(diff)
    first = [f"{each.caption}:\n{each.text}" for each in shown if not each.folded]
    more = [f"{each.caption}:\n{each.text}" for each in shown if each.folded]
    annotation = {
        "path": finding.path,
        "start_line": line,
        "end_line": line,
        "annotation_level": LEVELS.get(finding.kind, "notice"),
        "title": name,
        "message": clip("\n\n".join([f"{name} {remarks.verdict(finding)}", *first]), 16_000),
    }
    if more:
        annotation["raw_details"] = clip("\n\n".join(more), 16_000)
    return annotation
