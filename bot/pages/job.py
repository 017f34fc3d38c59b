"""A job's page: its verdicts, and one declaration's proof tree and attempts."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from flask import abort, render_template, url_for
from sqlalchemy.orm import Session

from bot import links
from bot.context import Context
from bot.pages.query import PAGE_SIZE, query_number
from bot.publishing import remarks
from bot.publishing.plan import Finding, Kind
from prover.results import FileReport, Status
from store import health, jobs, sources, stats, verdicts
from store.tables import ACTIVE, Job, Verdict

Node = dict[str, Any]

MAX_NODES = 150
MAX_DEPTH = 8
"""A larger tree is shown in part. Each node links to the tree below it."""
ATTENTION = [Status.REFUTED, "not examined", Status.OPEN, Status.PROVED, Status.SKIPPED]
REFRESH_SECONDS = 15
MAX_DELAYS = 20


def render(ctx: Context, job_id: int) -> str:
    """The page's HTML. The query's `spec`, `hole`, `node` and `skip` choose what it shows."""
    with ctx.store.read() as db:
        found = jobs.get(db, job_id) or abort(404)
        listed = sorted(
            stats.verdicts_in_brief(db, job_id),
            key=lambda v: ATTENTION.index("not examined" if v.unexamined else v.status),
        )
        asked, files = query_number("spec"), stats.files_in_brief(db, job_id)
        chosen = next((v for v in listed if v.id == asked), listed[0] if listed else None)
        home = f"{ctx.settings.github_url.rstrip('/')}/{found.repository}"
        return render_template(
            "job.html",
            job=found,
            refresh=REFRESH_SECONDS if found.state in ACTIVE else None,
            home=home,
            files_url=found.head_sha and f"{home}/blob/{found.head_sha}",
            tally=stats.tallies(db, [job_id])[job_id],
            delays=health.stuck(db, limit=MAX_DELAYS, job_id=job_id),
            broken=sorted((f for f in files if f.errors), key=lambda file: not file.hiding),
            examined=sorted([*found.built, *(f.path.as_posix() for f in files if not f.hiding)]),
            verdicts=listed,
            committed=partial(_is_committed, found),
            here=url_for("job", job_id=job_id, key=links.job_key(ctx.settings, job_id)),
            **(_verdict(db, found, chosen) | _search(db, chosen) if chosen else {}),
        )


def _verdict(db: Session, job: Job, verdict: Verdict) -> dict[str, Any]:
    result = verdicts.as_result(verdict)
    text = sources.load(db, job.id, [verdict.file]).get(verdict.file, b"").decode()
    report = FileReport(path=Path(verdict.file), before=text, after=text, results=[result])
    lines = text.replace("\r\n", "\n").split("\n")[result.line - 1 : result.end_line]
    return {
        "verdict": verdict,
        "result": result,
        "statement": "\n".join(lines),
        "disproof": remarks.disproof(result),
        "diff": remarks.diff_lines(Finding(result=result, report=report, kind=Kind.OPEN, spec="")),
        "withheld": _withheld(job, verdict),
    }


def _withheld(job: Job, verdict: Verdict) -> str | None:
    """Why its proof was not committed, if the publisher has said."""
    return job.published.withheld.get(f"{verdict.file}:{verdict.line}")


def _is_committed(job: Job, verdict: Verdict) -> bool:
    in_commit = job.published.commit and verdict.key in job.published.keys
    return bool(in_commit) and not _withheld(job, verdict)


def _search(db: Session, verdict: Verdict) -> dict[str, Any]:
    """The template's variables for one hole's search tree, and for the attempts on one node."""
    facts = {"holes": len(verdict.trees)}
    if not verdict.trees:
        return facts
    hole = min(query_number("hole"), len(verdict.trees) - 1)
    root: Node = verdict.trees[hole]
    nodes: dict[int, Node] = {}
    for node in _below(root):
        # A shared node has its steps in only one of the places where it stands.
        if node["steps"] or node["id"] not in nodes:
            nodes[node["id"]] = node
    focus = nodes.get(query_number("node"), root)
    goals = [node["goal"] for node in nodes.values()] if len(verdict.trees) > 1 else None
    skip = query_number("skip")
    return facts | {
        "hole": hole,
        "root": root,
        "focus": focus,
        "tree": _pruned(focus),
        "counts": stats.attempt_counts(db, verdict.id, goals),
        "attempts": stats.attempts_on(
            db, verdict.id, goals, focus["id"], skip=skip, limit=PAGE_SIZE
        ),
        "skip": skip,
        "page": PAGE_SIZE,
    }


def _below(root: Node) -> Iterator[Node]:
    waiting = deque([root])
    while waiting:
        yield (node := waiting.popleft())
        waiting.extend(child for step in node["steps"] for child in step["children"])


def _pruned(root: Node) -> Node:
    """The top of the tree, best steps first. `hidden` counts a node's steps that are left out."""
    top, room = dict(root), MAX_NODES
    waiting = deque([(top, 0)])
    while waiting:
        node, depth = waiting.popleft()
        steps = sorted(node["steps"], key=lambda step: (not step["finished"], -step["score"]))
        node["steps"] = []
        for step in steps:
            if depth >= MAX_DEPTH or (room <= 0 and node is not top):
                break
            children = [dict(child) for child in step["children"]]
            node["steps"].append(step | {"children": children})
            waiting.extend((child, depth + 1) for child in children)
            room -= len(children) + 1
        node["hidden"] = len(steps) - len(node["steps"])
    return top
