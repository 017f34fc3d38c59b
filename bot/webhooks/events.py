"""Reduces a webhook's payload to the little that the bot acts on. Does no I/O."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from bot.config import SKIP_LABEL

COMMAND = re.compile(r"^ {0,3}/lemmabot(?:[ \t]+(.*))?$", re.MULTILINE | re.IGNORECASE)
QUOTED = re.compile(r"^ {0,3}(```|~~~).*?(^ {0,3}\1|\Z)|<!--.*?(-->|\Z)", re.MULTILINE | re.DOTALL)
PULL_ACTIONS = ("opened", "synchronize", "reopened", "ready_for_review", "converted_to_draft")

Id = Annotated[int, Field(ge=0, lt=2**63)]


class Event(BaseModel):
    """What a delivery asks for. It is stored as a step's payload.

    | `kind`             | What happened                                                    |
    | `pull`             | A pull request changed. GitHub is asked later how it stands now. |
    | `command`, `rerun` | Somebody wrote `/lemmabot ...`, or pressed Re-run.               |
    | `group`, `ungroup` | A commit entered the merge queue, or left it.                    |
    | `privatized`       | The repository was made private.                                 |
    | `erase`            | The App was uninstalled, or removed from the repository.         |
    """

    kind: Literal["pull", "command", "rerun", "privatized", "erase", "group", "ungroup"]
    installation_id: Id
    sender: str
    repository_id: Id = 0
    repository: str = Field(default="none/none", pattern=r"^[\w.-]+/[\w.-]+$")
    number: Id | None = None
    pushed: bool = False
    """Whether the sender moved the head."""
    command: str = ""
    """What follows `/lemmabot`."""
    comment_id: Id = 0
    comment_kind: Literal["issues", "pulls"] = "issues"
    head_sha: str = Field(default="", pattern="^[0-9a-f]*$")
    job_id: Id | None = None
    head_ref: str = ""
    """The branch of a merge group, which goes into `base_ref`."""
    base_ref: str = ""
    base_sha: str = Field(default="", pattern="^[0-9a-f]*$")


def read(name: str, payload: dict[str, Any]) -> list[Event]:
    """The events in a delivery whose `X-GitHub-Event` is `name`. Most deliveries have none.

    Raises `KeyError`, `TypeError`, `AttributeError` or `ValueError` on a malformed payload.
    """
    return [
        Event(
            installation_id=payload["installation"]["id"],
            sender=payload["sender"]["login"],
            **_repository(payload.get("repository")) | facts,
        )
        for facts in _facts(name, payload.get("action"), payload)
    ]


def _repository(repository: Any) -> dict[str, Any]:
    if repository is None:
        return {}
    return {"repository_id": repository["id"], "repository": repository["full_name"]}


def _facts(name: str, action: Any, payload: dict[str, Any]) -> list[dict[str, Any]]:
    match name, action:
        case "pull_request", _ if _matters(action, payload):
            where = _repository(payload["repository"]) | {"pushed": action == "synchronize"}
            return [{"kind": "pull", "number": payload["pull_request"]["number"], **where}]
        case "issue_comment", "created" if "pull_request" in payload["issue"]:
            return _command(payload, "issues", payload["issue"]["number"])
        case "pull_request_review_comment", "created":
            return _command(payload, "pulls", payload["pull_request"]["number"])
        case "check_run" | "check_suite", "rerequested":
            # These name no pull request if it comes from a fork, so it is found through the job.
            job_id = payload[name].get("external_id") or None
            return [{"kind": "rerun", "head_sha": payload[name]["head_sha"], "job_id": job_id}]
        case "merge_group", "checks_requested" | "destroyed":
            group = payload["merge_group"]
            refs = {n: group[n].removeprefix("refs/heads/") for n in ("head_ref", "base_ref")}
            commits = {name: group[name] for name in ("head_sha", "base_sha")}
            kind = "group" if action == "checks_requested" else "ungroup"
            return [
                {"kind": kind, "number": 0, **refs, **commits, **_repository(payload["repository"])}
            ]
        case "repository", "privatized":
            # `publicized` is ignored: delivered late, it would make private code count as public.
            return [{"kind": "privatized"}]
        case "installation", "deleted":
            return [{"kind": "erase"}]
        case "installation_repositories", "removed":
            removed = payload["repositories_removed"]
            return [{"kind": "erase", "repository_id": each["id"]} for each in removed]
    return []


def _matters(action: Any, payload: dict[str, Any]) -> bool:
    if action in ("labeled", "unlabeled"):
        return bool(payload.get("label", {}).get("name", "").lower() == SKIP_LABEL)
    if action == "edited":
        return "base" in payload.get("changes", {})
    return action in (*PULL_ACTIONS, "closed")


def _command(payload: dict[str, Any], kind: str, number: int) -> list[dict[str, Any]]:
    comment = payload["comment"]
    found = COMMAND.search(QUOTED.sub("", comment["body"].replace("\r", "")))
    if not found or payload["sender"]["type"] == "Bot":
        return []
    facts = {"number": number, "comment_id": comment["id"], "comment_kind": kind}
    return [{"kind": "command", "command": (found[1] or "").strip()[:500], **facts}]
