"""The fake must refuse what GitHub refuses, or the tests that rely on it show nothing."""

import shutil
import subprocess
import tarfile

import pytest
from github import Auth, GithubException, GithubIntegration
from graphql import build_schema, find_breaking_changes

from tests.fake_github import Gitlink, Symlink
from tests.fake_github.graph import SCHEMA
from tests.fake_github.repos import GIT_ENV

LINES = "".join(f"line {n}\n" for n in range(1, 41))


@pytest.fixture
def app(github):
    auth = Auth.AppAuth(github.app_id, github.pem)
    pace = {"seconds_between_requests": 0, "seconds_between_writes": 0}
    return GithubIntegration(auth=auth, base_url=github.api_url, **pace)


@pytest.fixture
def pull(github):
    edited = LINES.replace("line 5\n", "five\n").replace("line 30\n", "thirty\n")
    return github.create_repo("acme/specs", {"A.lean": LINES}).open_pull({"A.lean": edited})


@pytest.fixture
def client(app, github):
    return app.get_github_for_installation(github.installation).withLazy(True)


def status_of(call, *args, **kwargs):
    with pytest.raises(GithubException) as raised:
        call(*args, **kwargs)
    return raised.value.status


def test_pygithub_pages_through_comments_and_hears_its_own_echo(github, pull, client):
    for n in range(31):
        pull.comment(f"comment {n}")
    remote = client.get_repo("acme/specs").get_pull(1)
    remote.create_issue_comment("mine")
    assert len(list(remote.get_issue_comments())) == 32
    assert github.deliveries[-1].payload["sender"]["login"] == "lemmabot[bot]"
    assert status_of(remote.create_issue_comment, "x" * 65537) == 422


@pytest.mark.parametrize(
    "where", [{"line": 15}, {"start_line": 5, "start_side": "RIGHT", "line": 30}]
)
def test_one_comment_outside_a_hunk_sinks_the_whole_review(pull, client, where):
    remote = client.get_repo("acme/specs").get_pull(1)
    good = {"path": "A.lean", "body": "b", "line": 8}
    comments = [good, good | where]
    assert status_of(remote.create_review, body="b", event="COMMENT", comments=comments) == 422
    assert pull.review_comments == []
    remote.create_review(body="b", event="COMMENT", comments=[good])
    assert pull.current_line(pull.review_comments[0]) == 8
    pull.push({"A.lean": "new\n" + pull.read("A.lean")})
    assert pull.current_line(pull.review_comments[0]) == 9
    pull.push({"A.lean": pull.read("A.lean").replace("line 8", "eight")})
    assert pull.current_line(pull.review_comments[0]) is None


def test_check_runs_count_bytes_and_append_annotations(pull, client):
    run = client.get_repo("acme/specs").create_check_run("c", pull.head)
    note = {"path": "A.lean", "start_line": 1, "end_line": 1, "annotation_level": "notice"}
    output = {"title": "t", "summary": "s", "annotations": [note | {"message": "m"}]}
    assert status_of(run.edit, output=output | {"summary": "∀" * 22000}) == 422
    assert status_of(run.edit, output=output | {"annotations": output["annotations"] * 51}) == 422
    run.edit(output=output)
    run.edit(output=output, conclusion="neutral")
    assert (len(pull.checks()[0].annotations), pull.checks()[0].status) == (2, "completed")


def test_tokens_expire_and_can_only_be_narrowed(github, app, pull, client):
    assert client.get_repo("acme/specs").get_pull(1).head.sha == pull.head
    github.expire_tokens()
    assert status_of(client.get_repo("acme/specs").get_pull(1).complete) == 401
    assert status_of(app.get_access_token, github.installation, {"workflows": "write"}) == 422
    reader = app.get_github_for_installation(github.installation, {"contents": "read"})
    repo = reader.withLazy(True).get_repo("acme/specs")
    assert status_of(repo.create_check_run, "c", pull.head) == 403


def test_a_private_repository_is_fetched_only_with_a_token(github, app, tmp_path):
    files = {"a b\n`.lean": "x", "link": Symlink("/etc"), "module": Gitlink("1" * 40)}
    repo = github.create_repo("acme/secret", files, private=True)

    def clones(token):
        url = repo.url.replace("//", f"//x-access-token:{token}@")
        env = GIT_ENV | {"GIT_TERMINAL_PROMPT": "0"}
        return not subprocess.run(["git", "clone", "-q", url, tmp_path], env=env).returncode

    github.create_repo("other/repo", {}, installation=5)
    assert not clones("wrong")
    assert not clones(app.get_access_token(5).token)
    assert clones(app.get_access_token(github.installation).token)
    assert (tmp_path / "a b\n`.lean").read_text() == "x"
    assert (tmp_path / "link").is_symlink()


def test_every_event_fits_its_published_schema(github, pull, client):
    client.get_repo("acme/specs").create_check_run("c", pull.head)
    pull.rerun()
    pull.rerun(suite=True)
    pull.label("x")
    pull.unlabel("x")
    pull.mark_ready()
    pull.close()
    pull.reopen()
    pull.close(merged=True)
    pull.repo.remove_from_installation()
    github.uninstall()
    assert len(github.deliveries) == 12  # Each was validated as it was sent.


@pytest.mark.skipif(not shutil.which("npm"), reason="GitHub publishes the schema on npm")
def test_the_graphql_schema_is_a_part_of_githubs(request):
    folder = request.config.cache.mkdir("graphql-schema")
    if not any(folder.iterdir()):
        subprocess.run(["npm", "pack", "@octokit/graphql-schema@16.0.0"], cwd=folder, check=True)
    with tarfile.open(next(folder.iterdir())) as package:
        text = package.extractfile("package/schema.graphql").read().decode()
    published = build_schema(text, assume_valid=True, no_location=True)
    assert find_breaking_changes(SCHEMA, published) == []
