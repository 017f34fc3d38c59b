"""Review comments: one live thread for each declaration that needs a person."""

import logging
import re
from dataclasses import dataclass
from typing import Any

from bot.github import Refused, Repo, retried
from bot.github.repo import Thread
from bot.markdown import count
from bot.publishing import remarks
from bot.publishing.plan import Finding, Kind, Plan, file_id

log = logging.getLogger(__name__)

MAX_THREADS = 30
MARKER = re.compile(r"<!-- lemmabot:(?P<spec>\w+):(?P<kind>\w+):(?P<goal>\w*) -->")
PROOFS = (Kind.OFFERED, Kind.CONDITIONAL)
UNTRIED = (Kind.SKIPPED, Kind.UNEXAMINED)


@dataclass(frozen=True)
class ReviewComment:
    finding: Finding
    first: int
    last: int

    @property
    def marker(self) -> str:
        goal = re.sub(r"\W", "", self.finding.result.key)[:16]
        return f"<!-- lemmabot:{self.finding.spec}:{self.finding.kind}:{goal} -->"

    @property
    def body(self) -> str:
        text = remarks.comment(self.finding, suggest=self.finding.kind in PROOFS)
        return f"{self.marker}\n{text}"

    def as_json(self) -> dict[str, Any]:
        span = {"start_line": self.first, "start_side": "RIGHT"} if self.first < self.last else {}
        where = {"path": self.finding.path, "line": self.last, "side": "RIGHT"}
        return where | span | {"body": self.body}


@retried
def sync(repo: Repo, number: int, sha: str, plan: Plan) -> set[str]:
    """Make the threads match `plan`, whose lines are those of `sha`.

    Returns the specs that a thread speaks of.
    """
    drafts = {f.spec: draft for f in plan.findings if (draft := _draft(f, plan))}
    kinds = {finding.spec: finding.kind for finding in plan.findings}
    broken = tuple(file_id(report) for report in plan.outcome.files if report.errors)
    covered, live = set(), 0
    for thread in list(repo.own_threads(number)):
        if not (marker := MARKER.match(thread.body)):
            continue
        spec = marker["spec"]
        draft = None if spec in covered else drafts.get(spec)
        if thread.resolved:
            # What a person has dismissed is not said again.
            if draft and marker[0] == draft.marker and not thread.outdated:
                covered.add(spec)
        elif draft and _serves(thread, marker["kind"], draft):
            if thread.body != draft.body:
                repo.api.patch(f"{repo.path}/pulls/comments/{thread.comment_id}", body=draft.body)
            covered.add(spec)
            live += 1
        elif kinds.get(spec) in UNTRIED or (spec not in kinds and spec.startswith(broken)):
            live += 1  # Not tried this time, or hidden by a compile error: it is not settled.
        else:
            _retire(repo, thread, marker.end())
    new = [draft for spec, draft in drafts.items() if spec not in covered]
    return covered | _post(repo, number, sha, new[: max(MAX_THREADS - live, 0)])


def _draft(finding: Finding, plan: Plan) -> ReviewComment | None:
    """Where the comment goes, or None if there is nothing to say or no line to say it on."""
    result, patch = finding.result, finding.patch
    if finding.kind in (Kind.REFUTED, Kind.OPEN):
        spans = [(line, line) for line in (*result.hole_lines, result.line)]
    elif finding.kind in PROOFS and patch and plan.settings.mode != "report":
        spans = [(patch.first, patch.last)] if len(patch.new) <= remarks.MAX_PATCH else []
    else:
        return None
    for first, last in spans:
        if any(first in hunk and last in hunk for hunk in plan.outcome.hunks.get(finding.path, ())):
            return ReviewComment(finding, first, last)
    return None


def _serves(thread: Thread, kind: str, draft: ReviewComment) -> bool:
    """Whether `thread`, which was begun for a finding of `kind`, can be edited into `draft`."""
    if draft.finding.kind in PROOFS:
        # A suggestion is tied to its lines, so other text for them needs a new thread.
        same = thread.body.partition("```suggestion")[2] == draft.body.partition("```suggestion")[2]
        return same and not thread.outdated
    return kind == draft.finding.kind


def _retire(repo: Repo, thread: Thread, marker_end: int) -> None:
    """Resolve a thread, and mark it so that it is not taken for one that a person dismissed."""
    spec = MARKER.sub(r"<!-- lemmabot:\g<spec>:retired: -->", thread.body[:marker_end])
    if (body := spec + thread.body[marker_end:]) != thread.body:
        repo.api.patch(f"{repo.path}/pulls/comments/{thread.comment_id}", body=body)
    repo.resolve(thread)


def _post(repo: Repo, number: int, sha: str, drafts: list[ReviewComment]) -> set[str]:
    """Post the comments as a review, and return the specs of those that GitHub accepted."""
    if not drafts:
        return set()
    proofs = sum(draft.finding.kind in PROOFS for draft in drafts)
    parts = [
        f"{count(len(drafts) - proofs, 'spec')} to look at" if proofs < len(drafts) else "",
        f"{count(proofs, 'proof')} to apply" if proofs else "",
    ]
    try:
        repo.api.post(
            f"{repo.path}/pulls/{number}/reviews",
            commit_id=sha,
            event="COMMENT",
            body=" and ".join(filter(None, parts)) + ".",
            comments=[draft.as_json() for draft in drafts],
        )
    except Refused as error:
        if error.status != 422:
            raise
        # GitHub's diff can differ from git's, and it does not say which comment it rejects.
        log.warning("GitHub rejected a review of %d comments: %s", len(drafts), error)
        paths = sorted({draft.finding.path for draft in drafts})
        if len(paths) == 1:
            return set()
        halves = paths[: len(paths) // 2], paths[len(paths) // 2 :]
        groups = ([d for d in drafts if d.finding.path in half] for half in halves)
        return {spec for group in groups for spec in _post(repo, number, sha, group)}
    return {draft.finding.spec for draft in drafts}
