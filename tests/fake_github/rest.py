"""REST endpoints for contents, commits, pull requests, comments and reviews."""

import base64

from flask import Blueprint, request

from tests.fake_github.access import body, hub, invalid, page, refuse, require_repo
from tests.fake_github.schemas import shaped

api = Blueprint("rest", __name__)

ROLES = {"maintain": "write", "triage": "read"}


def require_pull(owner, name, number):
    return require_repo(owner, name, "pull_requests").pulls.get(number) or refuse(404, "Not Found")


def require_comment(owner, name, kind, id):
    for pull in require_repo(owner, name, "pull_requests").pulls.values():
        for comment in pull.comments if kind == "issues" else pull.review_comments:
            if comment.id == id:
                return pull, comment
    refuse(404, "Not Found")


def checked(text):
    if len(text) > 65536:
        invalid("Body is too long (maximum is 65536 characters)")
    return text


@api.get("/contents/<path:path>")
def contents(owner, name, path):
    repo = require_repo(owner, name, "contents")
    raw = repo.read_bytes(path, request.args.get("ref", "main"))
    if raw is None:
        refuse(404, "Not Found")
    facts = {"type": "file", "path": path, "size": len(raw), "encoding": "none", "content": ""}
    if len(raw) <= 2**20:
        facts |= {"encoding": "base64", "content": base64.encodebytes(raw).decode()}
    return shaped("ContentFile", facts)


@api.get("/commits/<sha>")
def commit(owner, name, sha):
    repo = require_repo(owner, name, "contents")
    line = repo.git("rev-list", "--parents", "-1", sha, check=False)
    sha, *parents = line.split() if line else refuse(422, f"No commit found for SHA: {sha}")
    fields = repo.git("diff-tree", "-r", "-z", "--root", "--no-commit-id", sha).split("\0")
    files = [
        {"filename": path, "sha": details.split()[3], "status": "modified"}
        for details, path in zip(fields[:-1:2], fields[1::2], strict=True)
    ]
    facts = {"sha": sha, "parents": [{"sha": parent} for parent in parents], "files": files[:300]}
    return shaped("Commit", facts)


@api.get("")
def repository(owner, name):
    return shaped("FullRepository", require_repo(owner, name, "metadata").facts())


@api.get("/collaborators/<user>/permission")
def permission(owner, name, user):
    repo = require_repo(owner, name, "metadata")
    role = repo.roles.get(user, "none" if repo.private else "read")
    facts = {"permission": ROLES.get(role, role), "role_name": role}
    return shaped("RepositoryCollaboratorPermission", facts)


@api.get("/pulls/<int:number>")
def pull_request(owner, name, number):
    return shaped("PullRequest", require_pull(owner, name, number).facts())


@api.get("/issues/<int:number>/comments")
def comments(owner, name, number):
    pull = require_pull(owner, name, number)
    shown, headers = page(pull.comments)
    return [shaped("IssueComment", pull.comment_facts(each)) for each in shown], headers


@api.post("/issues/<int:number>/comments")
def add_comment(owner, name, number):
    pull = require_pull(owner, name, number)
    text = checked(body("ReposOwnerRepoIssuesIssueNumberCommentsPostBody")["body"])
    return shaped("IssueComment", pull.comment_facts(pull.comment(text, user=hub.bot))), 201


@api.patch("/<any(issues, pulls):kind>/comments/<int:id>")
def edit_comment(owner, name, kind, id):
    pull, comment = require_comment(owner, name, kind, id)
    comment.body = checked(body("ReposOwnerRepoIssuesCommentsCommentIdPatchBody")["body"])
    schema = "IssueComment" if kind == "issues" else "PullRequestReviewComment"
    return shaped(schema, pull.comment_facts(comment))


@api.post("/<any(issues, pulls):kind>/comments/<int:id>/reactions")
def react(owner, name, kind, id):
    _, comment = require_comment(owner, name, kind, id)
    content = body("ReposOwnerRepoIssuesCommentsCommentIdReactionsPostBody")["content"]
    if content in comment.reactions:
        return shaped("Reaction", {"content": content}), 200
    comment.reactions.append(content)
    return shaped("Reaction", {"content": content}), 201


@api.post("/pulls/<int:number>/reviews")
def review(owner, name, number):
    pull = require_pull(owner, name, number)
    asked = body("ReposOwnerRepoPullsPullNumberReviewsPostBody")
    if "event" not in asked or not asked.get("body"):
        refuse(422, "Unprocessable Entity", errors=["A submitted review needs an event and a body"])
    sha = asked.get("commit_id", pull.head)
    if pull.repo.git("merge-base", "--is-ancestor", sha, pull.head, check=False) is None:
        refuse(422, "Unprocessable Entity", errors=["The commit is not part of the pull request"])
    for each in asked.get("comments", []):
        checked(each["body"])
        first, last = each.get("start_line", each["line"]), each["line"]
        if "start_line" in each and (first >= last or "start_side" not in each):
            refuse(422, "Unprocessable Entity", errors=["The start line must precede the end line"])
        if not any(first in hunk and last in hunk for hunk in pull.repo.hunks(sha, each["path"])):
            refuse(422, "Unprocessable Entity", errors=["Line could not be resolved"])
    pull.reviews.append(checked(asked["body"]))
    for each in asked.get("comments", []):
        where = {"start_line": each.get("start_line"), "commit": sha}
        pull.comment_on(each["path"], each["line"], each["body"], user=hub.bot, **where)
    facts = {"id": hub.new_id(), "body": asked["body"], "state": "COMMENTED", "commit_id": sha}
    return shaped("PullRequestReview", facts)
