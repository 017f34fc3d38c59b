"""One repository, as an installation sees it."""

import base64
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from bot.github.api import Api
from bot.github.errors import Gone, retried

COMMIT = """
mutation($input: CreateCommitOnBranchInput!) {
  createCommitOnBranch(input: $input) { commit { oid } }
}"""
THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        id isResolved isOutdated
        comments(first: 1) { nodes { fullDatabaseId body viewerDidAuthor } }
      }
    }
  } }
}"""
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"


@dataclass(frozen=True, kw_only=True)
class Pull:
    """A pull request as it was when asked for."""

    number: int
    author: str
    repository: str
    private: bool
    fork: bool
    open: bool
    merged: bool
    draft: bool
    labels: frozenset[str]
    head_sha: str
    head_ref: str
    base_sha: str
    base_ref: str


@dataclass(frozen=True, kw_only=True)
class Thread:
    """A review thread that the App began, and its first comment."""

    id: str
    comment_id: int
    body: str
    resolved: bool
    outdated: bool


def blob_id(text: str) -> str:
    """The name that git gives to a file's contents."""
    raw = text.encode()
    return hashlib.sha1(b"blob %d\0%s" % (len(raw), raw), usedforsecurity=False).hexdigest()


class Repo:
    def __init__(self, api: Api, name: str) -> None:
        self.api = api
        self.name = name
        self.path = f"/repos/{name}"

    @retried
    def pull(self, number: int) -> Pull:
        data = self.api.get(f"{self.path}/pulls/{number}")
        head, base = data["head"], data["base"]
        return Pull(
            number=number,
            author=data["user"]["login"],
            repository=base["repo"]["full_name"],
            private=base["repo"]["private"],
            # A fork that was deleted is null.
            fork=head["repo"] is None or head["repo"]["id"] != base["repo"]["id"],
            open=data["state"] == "open",
            merged=data["merged"],
            draft=data.get("draft", False),
            labels=frozenset(label["name"].lower() for label in data["labels"]),
            head_sha=head["sha"],
            head_ref=head["ref"],
            base_sha=base["sha"],
            base_ref=base["ref"],
        )

    @retried
    def contents(self, path: str, ref: str) -> Any:
        """What GitHub says of the file or folder at `path`, or None if there is none."""
        try:
            return self.api.get(f"{self.path}/contents/{quote(path)}", ref=ref)
        except Gone:
            return None

    @retried
    def identity(self) -> tuple[int, bool]:
        """Its id, and whether it is private."""
        data = self.api.get(self.path)
        return data["id"], data["private"]

    def may_read(self, user: str) -> bool:
        return self._permission(user) in ("admin", "write", "read")

    def may_write(self, user: str) -> bool:
        return self._permission(user) in ("admin", "write")

    @retried
    def _permission(self, user: str) -> str:
        try:
            reply = self.api.get(f"{self.path}/collaborators/{quote(user)}/permission")
        except Gone:
            return "none"
        return str(reply["permission"])

    @retried
    def changes(self, sha: str) -> tuple[list[str], dict[str, str]]:
        """A commit's parents, and the blob id of each of the first 300 files that it changed."""
        data = self.api.get(f"{self.path}/commits/{sha}")
        blobs = {file["filename"]: file["sha"] for file in data.get("files", [])}
        return [parent["sha"] for parent in data["parents"]], blobs

    def commit(self, branch: str, parent: str, message: str, texts: Mapping[str, str]) -> str:
        """Add one commit, which GitHub signs. Refused with `STALE_DATA` if the branch has moved."""
        headline, _, body = message.partition("\n\n")
        additions = [
            {"path": path, "contents": base64.b64encode(text.encode()).decode()}
            for path, text in texts.items()
        ]
        request = {
            "branch": {"repositoryNameWithOwner": self.name, "branchName": branch},
            "expectedHeadOid": parent,
            "message": {"headline": headline, "body": body},
            "fileChanges": {"additions": additions},
        }
        return str(self.api.graphql(COMMIT, input=request)["createCommitOnBranch"]["commit"]["oid"])

    def comment_by(self, login: str, number: int, marker: str) -> Any:
        """The first timeline comment by `login` that begins with `marker`, or None."""
        for comment in self.api.each(f"{self.path}/issues/{number}/comments"):
            author = comment["user"] and comment["user"]["login"]
            if author == login and comment["body"].startswith(marker):
                return comment
        return None

    def add_comment(self, number: int, body: str) -> None:
        self.api.post(f"{self.path}/issues/{number}/comments", body=body)

    def own_threads(self, number: int) -> Iterator[Thread]:
        owner, name = self.name.split("/")
        paging = {"hasNextPage": True, "endCursor": None}
        while paging["hasNextPage"]:
            where = {"owner": owner, "name": name, "number": number, "after": paging["endCursor"]}
            page = self.api.graphql(THREADS, **where)["repository"]["pullRequest"]["reviewThreads"]
            paging = page["pageInfo"]
            for node in page["nodes"]:
                for first in node["comments"]["nodes"]:
                    if first["viewerDidAuthor"]:
                        yield Thread(
                            id=node["id"],
                            comment_id=int(first["fullDatabaseId"]),
                            body=first["body"],
                            resolved=node["isResolved"],
                            outdated=node["isOutdated"],
                        )

    def resolve(self, thread: Thread) -> None:
        self.api.graphql(RESOLVE, id=thread.id)
