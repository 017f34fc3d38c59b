"""What the job page and the operator's page show."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from flask import abort, render_template, request, url_for
from sqlalchemy.orm import Session

from bot import links
from bot.context import Context
from prover.results import Status
from store import jobs, stats, verdicts
from store.tables import ACTIVE, Verdict

Node = dict[str, Any]

PAGE = 50
DAYS = 30
MAX_NODES = 150
MAX_DEPTH = 8
"""A larger tree is shown in part. Each node links to the tree below it."""
ATTENTION = [Status.REFUTED, Status.OPEN, Status.PROVED, Status.SKIPPED]


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def prove_rate(counts: Counter[Status]) -> float | None:
    """The share proved, of the declarations that were tried and not refuted."""
    tried = counts[Status.PROVED] + counts[Status.OPEN]
    return counts[Status.PROVED] / tried if tried else None


FILTERS: dict[str, Callable[..., Any]] = {
    "duration": duration,
    "prove_rate": prove_rate,
    "percent": lambda share: "–" if share is None else f"{share:.0%}",
    "moment": lambda time: f"{time:%Y-%m-%d %H:%M} UTC",
}


def _number(name: str) -> int:
    return min(max(request.args.get(name, 0, type=int), 0), 2**53)


def overview(ctx: Context) -> str:
    with ctx.store.read() as db:
        days = stats.daily(db, DAYS)
        recent = stats.recent_jobs(db, before=_number("before"), limit=PAGE + 1)
        return render_template(
            "overview.html",
            queues=stats.queues(db),
            days=days,
            total=sum(days.values(), Counter[Status]()),
            jobs=recent[:PAGE],
            older=recent[PAGE - 1][0].id if len(recent) > PAGE else None,
            models=stats.model_versions(db, limit=20),
            key=partial(links.job_key, ctx.settings),
        )


def job(ctx: Context, job_id: int) -> str:
    with ctx.store.read() as db:
        found = jobs.get(db, job_id) or abort(404)
        listed = sorted(
            stats.verdicts_in_brief(db, job_id), key=lambda v: ATTENTION.index(v.status)
        )
        asked = _number("spec")
        chosen = next((v for v in listed if v.id == asked), listed[0] if listed else None)
        return render_template(
            "job.html",
            job=found,
            active=found.state in ACTIVE,
            github=ctx.settings.github_url.rstrip("/"),
            verdicts=listed,
            here=url_for("job", job_id=job_id, key=links.job_key(ctx.settings, job_id)),
            **(_declaration(db, chosen) if chosen else {}),
        )


def _declaration(db: Session, verdict: Verdict) -> dict[str, Any]:
    facts = {"verdict": verdict, "result": verdicts.as_result(verdict), "holes": len(verdict.trees)}
    if not verdict.trees:
        return facts
    hole = min(_number("hole"), len(verdict.trees) - 1)
    root: Node = verdict.trees[hole]
    nodes: dict[int, Node] = {}
    for node in _below(root):
        # A shared node has its steps in only one of the places where it stands.
        if node["steps"] or node["id"] not in nodes:
            nodes[node["id"]] = node
    focus = nodes.get(_number("node"), root)
    goals = [node["goal"] for node in nodes.values()] if len(verdict.trees) > 1 else None
    skip = _number("skip")
    return facts | {
        "hole": hole,
        "root": root,
        "focus": focus,
        "tree": _pruned(focus),
        "counts": stats.attempt_counts(db, verdict.id, goals),
        "attempts": stats.attempts_on(db, verdict.id, goals, focus["id"], skip=skip, limit=PAGE),
        "skip": skip,
        "page": PAGE,
    }


def _below(root: Node) -> Iterator[Node]:
    waiting = deque([root])
    while waiting:
        yield (node := waiting.popleft())
        waiting.extend(child for step in node["steps"] for child in step["children"])


def _pruned(root: Node) -> Node:
    """The top of the tree, best steps first. `hidden` counts the steps that a node has lost."""
    top, room = dict(root), MAX_NODES
    waiting = deque([(top, 0)])
    while waiting:
        node, depth = waiting.popleft()
        steps = sorted(node["steps"], key=lambda step: (not step["finished"], -step["score"]))
        node["steps"] = []
        for step in steps if depth < MAX_DEPTH else ():
            if room <= 0 and node is not top:
                break
            children = [dict(child) for child in step["children"]]
            node["steps"].append(step | {"children": children})
            waiting.extend((child, depth + 1) for child in children)
            room -= len(children) + 1
        node["hidden"] = len(steps) - len(node["steps"])
    return top
