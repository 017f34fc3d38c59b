"""The GraphQL endpoint: review threads and commits."""

import base64
from pathlib import Path

from flask import request
from graphql import GraphQLError, build_schema, graphql_sync

from tests.fake_github.access import hub, require_token

SCHEMA = build_schema(Path(__file__).with_name("schema.graphql").read_text())


def refusal(kind, message):
    return GraphQLError(message, extensions={"type": kind})


def answer():
    root = {
        "repository": repository,
        "createCommitOnBranch": create_commit,
        "resolveReviewThread": resolve_thread,
    }
    query, variables = request.json["query"], request.json.get("variables")
    result = graphql_sync(SCHEMA, query, root, require_token(), variables)
    reply = {"data": result.data}
    for error in result.errors or []:
        if not error.extensions:
            hub.errors.append(error)
        reply.setdefault("errors", []).append({"message": error.message, **error.extensions})
    return reply


def require_write(token, repo):
    if not (token.reaches(repo) and token.may("contents", "write")):
        raise refusal("FORBIDDEN", "Resource not accessible by integration")


def find_repo(token, name):
    repo = hub.repos.get(name)
    if repo is None or (repo.private and not token.reaches(repo)):
        raise refusal("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")
    return repo


def thread(pull, comment):
    node = {
        "fullDatabaseId": str(comment.id),
        "body": comment.body,
        "viewerDidAuthor": comment.user == hub.bot,
    }
    return {
        "id": f"PRRT_{comment.id}",
        "isResolved": comment.resolved,
        "isOutdated": lambda info: pull.current_line(comment) is None,
        "comments": {"nodes": [node]},
    }


def repository(info, owner, name):
    repo = find_repo(info.context, f"{owner}/{name}")

    def threads(pull, first=0, after="0"):
        if not 1 <= first <= 100:
            raise refusal("EXCESSIVE_PAGINATION", "`first` must be between 1 and 100.")
        start, comments = int(after or 0), pull.review_comments
        end = start + first
        return {
            "nodes": [thread(pull, comment) for comment in comments[start:end]],
            "pageInfo": {"endCursor": str(end), "hasNextPage": end < len(comments)},
        }

    def pull_request(info, number):
        return {"reviewThreads": lambda info, **paging: threads(repo.pulls[number], **paging)}

    return {"pullRequest": pull_request}


def resolve_thread(info, input):
    for repo in hub.repos.values():
        for pull in repo.pulls.values():
            for comment in pull.review_comments:
                if input["threadId"] == f"PRRT_{comment.id}":
                    require_write(info.context, repo)
                    comment.resolved = True
                    return {"thread": thread(pull, comment)}
    raise refusal("NOT_FOUND", "Could not resolve to a node")


def create_commit(info, input):
    repo = find_repo(info.context, input["branch"]["repositoryNameWithOwner"])
    require_write(info.context, repo)
    branch, expected = input["branch"]["branchName"], input["expectedHeadOid"]
    additions = input["fileChanges"]["additions"]
    files = {each["path"]: base64.b64decode(each["contents"]) for each in additions}
    pull = next((p for p in repo.pulls.values() if p.branch == branch and not p.fork), None)
    if pull is None:
        raise refusal("NOT_FOUND", f"Could not resolve to a ref named '{branch}'.")
    if any(path.startswith(".github/workflows/") for path in files):
        raise refusal("FORBIDDEN", "Resource not accessible by integration")
    if branch in repo.protected:
        raise refusal("BRANCH_PROTECTION_RULE_VIOLATION", "protected branch check failed")
    message = "{headline}\n\n{body}".format_map({"body": ""} | input["message"])
    with hub.lock:
        if pull.head != expected:
            raise refusal("STALE_DATA", f'Expected branch to point to "{expected}" but it did not.')
        return {"commit": {"oid": pull.push(files, user=hub.bot, message=message)}}
