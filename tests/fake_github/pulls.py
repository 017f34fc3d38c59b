"""Pull requests, with the actions of their authors and reviewers."""

import re
from dataclasses import dataclass, field


@dataclass(kw_only=True)
class Comment:
    id: int
    user: str
    body: str
    reactions: list = field(default_factory=list)


@dataclass(kw_only=True)
class ReviewComment(Comment):
    """The first comment of a review thread."""

    commit: str
    path: str
    start_line: int
    line: int
    resolved: bool = False

    @property
    def suggestion(self):
        found = re.search(r"^(`{3,})suggestion\n(.*?)^\1$", self.body, re.MULTILINE | re.DOTALL)
        return found and found[2]


class Pull:
    def __init__(self, repo, number, *, branch, fork, draft, user):
        self.repo = repo
        self.hub = repo.hub
        self.number = number
        self.branch = branch or f"specs-{number}"
        self.fork = fork
        self.fork_deleted = False
        self.draft = draft
        self.user = user
        self.open = True
        self.merged = False
        self.labels = []
        self.head = None
        self.comments = []
        self.reviews = []
        self.review_comments = []

    def write(self, parent, files, **details):
        self.point_at(self.repo.write("refs/scratch", parent, files, **details))

    def point_at(self, sha):
        self.head = sha
        self.repo.git("update-ref", f"refs/pull/{self.number}/head", sha)
        if not self.fork:
            self.repo.git("update-ref", f"refs/heads/{self.branch}", self.head)

    def push(self, files, *, force=False, user="alice", message="Change files"):
        """Add a commit or, with `force`, replace all commits with one."""
        before = self.head
        self.write(self.repo.head if force else before, files, author=user, message=message)
        self.announce("synchronize", user, before=before, after=self.head)
        return self.head

    def reset(self, sha):
        """Force-push an earlier commit."""
        before = self.head
        self.point_at(sha)
        self.announce("synchronize", before=before, after=sha)

    def close(self, *, merged=False):
        self.open, self.merged = False, merged
        if merged:
            self.repo.git("update-ref", "refs/heads/main", self.head)
        self.announce("closed")

    def reopen(self):
        self.open = True
        self.announce("reopened")

    def mark_ready(self):
        self.draft = False
        self.announce("ready_for_review")

    def label(self, name):
        self.labels.append(name)
        self.announce("labeled", label={"name": name})

    def unlabel(self, name):
        self.labels.remove(name)
        self.announce("unlabeled", label={"name": name})

    def comment(self, body, *, user="alice"):
        comment = Comment(id=self.hub.new_id(), user=user, body=body)
        self.comments.append(comment)
        issue = {
            "number": self.number,
            "user": self.hub.user(self.user),
            "pull_request": {"url": self.url},
        }
        facts = self.comment_facts(comment)
        self.repo.emit("issue_comment", "created", user, issue=issue, comment=facts)
        return comment

    def comment_on(self, path, line, body, *, start_line=None, commit=None, user="alice"):
        comment = ReviewComment(
            id=self.hub.new_id(),
            user=user,
            body=body,
            commit=commit or self.head,
            path=path,
            start_line=start_line or line,
            line=line,
        )
        self.review_comments.append(comment)
        facts = {"pull_request": self.facts(), "comment": self.comment_facts(comment)}
        self.repo.emit("pull_request_review_comment", "created", user, **facts)
        return comment

    def rerun(self, *, suite=False, user="alice"):
        """Press Re-run on the head's check, or on its whole suite."""
        if suite:
            facts = {"head_sha": self.head, "app": self.hub.app_facts()}
            self.repo.emit("check_suite", "rerequested", user, check_suite=facts)
        else:
            self.repo.emit("check_run", "rerequested", user, check_run=self.checks()[-1].facts())

    def apply_suggestions(self):
        """Commit every suggestion that GitHub would let a person apply, as one batch."""
        files = {}
        offered = [c for c in self.review_comments if c.suggestion and not c.resolved]
        placed = [(line, c) for c in offered if (line := self.current_line(c))]
        for line, comment in sorted(placed, key=lambda pair: -pair[0]):
            lines = files.setdefault(comment.path, self.read(comment.path).split("\n"))
            ending = "\r" if lines[0].endswith("\r") else ""
            new = [text + ending for text in comment.suggestion.split("\n")[:-1]]
            lines[line - 1 : line + comment.line - comment.start_line] = new
        assert files, "there is no suggestion to apply"
        return self.push({path: "\n".join(lines) for path, lines in files.items()})

    def current_line(self, comment):
        """Where the comment's lines now start, or None if they changed and it is outdated."""
        diff = self.repo.git("diff", "-U0", comment.commit, self.head, "--", comment.path)
        line = comment.start_line
        for start, old, new in re.findall(r"^@@ -(\d+),?(\d*) \+\d+,?(\d*) @@", diff, re.MULTILINE):
            start, old, new = int(start), int(old or 1), int(new or 1)
            if start + max(old, 1) <= comment.start_line:
                line += new - old
            elif start + (old == 0) <= comment.line:
                return None
        return line

    def read(self, path):
        return self.repo.read(path, self.head)

    def commits(self):
        """The (author, subject) of each commit, oldest first."""
        log = self.repo.git("log", "--reverse", "--format=%an%x00%s", f"main..{self.head}")
        return [tuple(line.split("\0")) for line in log.splitlines()]

    def checks(self, sha=None):
        return [run for run in self.repo.check_runs if run.head_sha == (sha or self.head)]

    def clone(self, folder):
        self.repo.git("clone", "--quiet", "--no-checkout", ".", str(folder))
        self.repo.git("-C", str(folder), "checkout", "--quiet", self.head)
        return folder

    def announce(self, action, user="alice", **facts):
        facts |= {"number": self.number, "pull_request": self.facts()}
        self.repo.emit("pull_request", action, user, **facts)

    @property
    def url(self):
        return f"{self.hub.api_url}/repos/{self.repo.name}/pulls/{self.number}"

    def facts(self):
        base = source = self.repo.facts()
        if self.fork:
            source = base | {"id": -self.repo.id, "full_name": f"fork/{base['name']}", "fork": True}
        return {
            "number": self.number,
            "url": self.url,
            "issue_url": self.url.replace("/pulls/", "/issues/"),
            "html_url": f"{base['html_url']}/pull/{self.number}",
            "user": self.hub.user(self.user),
            "state": "open" if self.open else "closed",
            "merged": self.merged,
            "draft": self.draft,
            "labels": [{"name": name} for name in self.labels],
            "head": {
                "ref": self.branch,
                "sha": self.head,
                "repo": None if self.fork_deleted else source,
            },
            "base": {"ref": "main", "sha": self.repo.head, "repo": base},
        }

    def comment_facts(self, comment):
        facts = {"id": comment.id, "body": comment.body, "user": self.hub.user(comment.user)}
        if isinstance(comment, ReviewComment):
            facts |= {"path": comment.path, "line": comment.line, "commit_id": comment.commit}
        return facts
