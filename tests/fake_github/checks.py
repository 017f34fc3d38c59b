"""REST endpoints for check runs."""

from dataclasses import dataclass, field

from flask import Blueprint, request

from tests.fake_github.access import body, hub, invalid, page, refuse, require_repo
from tests.fake_github.schemas import shaped

api = Blueprint("checks", __name__)


@dataclass(kw_only=True)
class CheckRun:
    id: int
    url: str
    app: dict
    name: str
    head_sha: str
    external_id: str = ""
    details_url: str = ""
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
    annotations: list = field(default_factory=list)

    def facts(self):
        # `pull_requests` stays empty, as it does for a fork.
        count = len(self.annotations)
        output = {"title": self.title, "summary": self.summary, "annotations_count": count}
        return vars(self) | {"output": output, "check_suite": {"id": 1}}


def update(run, asked):
    output = asked.get("output", {})
    annotations = output.get("annotations", [])
    if output and not {"title", "summary"} <= output.keys():
        invalid("output needs a title and a summary")
    if any(len(output.get(part, "").encode()) > 65535 for part in ("summary", "text")):
        invalid("Only 65535 bytes are allowed")
    if len(annotations) > 50:
        invalid("No more than 50 annotations are allowed")
    for each in annotations:
        if len(each["message"].encode()) > 65536 or len(each.get("title", "")) > 255:
            invalid("An annotation is too long")
    if asked.get("status") == "completed" and "conclusion" not in asked:
        invalid("A completed run needs a conclusion")
    for key in ("external_id", "details_url", "status", "conclusion"):
        setattr(run, key, asked.get(key, getattr(run, key)))
    if run.conclusion:
        run.status = "completed"
    run.title, run.summary = output.get("title", run.title), output.get("summary", run.summary)
    run.annotations += annotations
    return shaped("CheckRun", run.facts())


@api.post("/check-runs")
def create(owner, name):
    repo = require_repo(owner, name, "checks")
    variant = 0 if request.json.get("status") == "completed" else 1
    asked = body(f"ReposOwnerRepoCheckRunsPostBodyOneof{variant}")
    sha = asked["head_sha"]
    if repo.git("cat-file", "-e", sha, check=False) is None:
        refuse(422, f"No commit found for SHA: {sha}")
    id = hub.new_id()
    url = f"{request.base_url}/{id}"
    run = CheckRun(id=id, url=url, app=hub.app_facts(), name=asked["name"], head_sha=sha)
    reply = update(run, asked)
    repo.check_runs.append(run)
    repo.emit("check_run", "created", hub.bot, check_run=run.facts())
    return reply, 201


@api.patch("/check-runs/<int:id>")
def edit(owner, name, id):
    runs = require_repo(owner, name, "checks").check_runs
    run = next((run for run in runs if run.id == id), None) or refuse(404, "Not Found")
    variant = 0 if "conclusion" in request.json else 1
    return update(run, body(f"ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof{variant}"))


@api.get("/commits/<sha>/check-runs")
def for_commit(owner, name, sha):
    runs = [
        run
        for run in reversed(require_repo(owner, name, "checks").check_runs)
        if run.head_sha == sha and run.name == request.args.get("check_name", run.name)
    ]
    if request.args.get("filter", "latest") == "latest":
        runs = runs[:1]
    shown, headers = page(runs)
    facts = {"total_count": len(runs), "check_runs": [run.facts() for run in shown]}
    return shaped("ReposOwnerRepoCommitsRefCheckRunsGetResponse200", facts), headers
