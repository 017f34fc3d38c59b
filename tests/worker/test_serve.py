"""`lemmabot serve`: what a pull request gets, and what it cannot get."""

import os
import subprocess

import pytest
from sqlalchemy import func, select

from store import learning, sources, verdicts
from store.learning import Audience
from store.tables import Blob, Job, StoredAttempt
from tests.fake_github.repos import Gitlink, Symlink
from tests.loopback import Server
from tests.projects import from_git, project
from tests.services import eventually
from tests.worker import specs
from tests.worker.specs import EASY, HARD, assert_main_job_works, conclusions, said

CURIOUS = """\
def attempt (name : String) (action : IO String) : IO String := do
  let got ← action <|> pure ""
  return s!"{name}={if got.isEmpty then "no" else got.trimAscii.copy}"

def shell (script : String) : IO String := IO.Process.run { cmd := "bash", args := #["-c", script] }

#eval show IO Unit from do
  let found ← [
    attempt "variable" (shell "cat /proc/*/environ | grep -aom1 'the webhook secret' | head -1"),
    attempt "read" (IO.FS.readFile "OUTSIDE/secret"),
    attempt "call" (shell "exec 3<>/dev/tcp/127.0.0.1/PORT && printf 'GET / HTTP/1.0\\\\r\\\\n\\\\r\\\\n' >&3 && tail -1 <&3"),
    attempt "write" (shell "echo x > OUTSIDE/written && echo yes"),
    attempt "relink" (shell "ln -sf OUTSIDE/secret App/Specs.lean && echo yes")
  ].mapM id
  throw <| .userError (" ".intercalate found)
"""  # noqa: E501


def results(served, job):
    with served.store.read() as db:
        return {v.declaration: verdicts.as_result(v) for v in verdicts.of_job(db, job.id)}


def test_a_pull_request_gets_its_proofs_and_a_second_push_replays_them(served, repo, tmp_path):
    pull = assert_main_job_works(served, repo, tmp_path)
    (first,) = served.jobs(pull)
    with served.store.read() as db:
        assert db.scalar(select(func.count()).select_from(StoredAttempt))
        sources.restore(db, first.id, tmp_path / "restored")
    assert subprocess.run(["lake", "build", "-q"], cwd=tmp_path / "restored").returncode == 0

    again = {"App/Basic.lean": specs.BASIC + specs.INDUCTIVE, "App/Specs.lean": EASY + "\n" + HARD}
    pull.push(again, force=True)
    before, after = results(served, first), results(served, served.settle(pull))
    assert {name: result.replayed for name, result in after.items()} == {
        "easy": True,
        "double_eq": True,
        "reaches_one": False,
    }
    assert after["reaches_one"].open_goals == before["reaches_one"].open_goals
    assert after["reaches_one"].line == before["reaches_one"].line + 1
    assert sum("reaches_one" in comment.body for comment in pull.review_comments) == 1


def test_changed_definitions_bring_their_specs_and_proofs_along(served, hub):
    modules = {
        "Basic": "def size : Nat := 2\n\ndef other : Nat := 1\n",
        "Specs": "import App.Basic\n\ntheorem size_pos : 0 < size := sorry\n\n"
        "theorem other_pos : 0 < other := sorry\n",
        "Proofs": "import App.Basic\n\ntheorem size_le : size ≤ 9 := by\n  show 2 ≤ 9\n  omega\n",
        "Apart": "theorem apart : 1 = 1 := sorry\n",
    }
    repo = hub.create_repo("acme/definitions", project("App", modules))
    pull = repo.open_pull({"App/Basic.lean": modules["Basic"].replace("2", "3")})
    found = results(served, served.settle(pull))
    assert {name: (r.status, r.repaired) for name, r in found.items()} == {
        "size_pos": ("proved", False),
        "size_le": ("proved", True),
    }
    assert pull.read("App/Specs.lean").count("sorry") == 1
    assert pull.read("App/Proofs.lean") == modules["Proofs"]

    pull.comment("/lemmabot prove apart")
    eventually(lambda: len(served.jobs(pull)) == 2)
    served.settle(pull)
    assert "sorry" not in pull.read("App/Apart.lean")


def test_a_pull_requests_code_gets_nothing_from_outside(served, repo, tmp_path):
    calls = []

    def app(environ, start_response):
        calls.append(environ)
        start_response("200 OK", [("Content-Length", "8")])
        return [b"answered"]

    server = Server(app)
    (tmp_path / "secret").write_text("hunter2")
    code = CURIOUS.replace("OUTSIDE", str(tmp_path)).replace("PORT", server.url.rpartition(":")[2])
    try:
        pull = repo.open_pull({"App/Curious.lean": code})
        served.settle(pull)
        assert "variable=no read=no call=no" in said(pull)
        assert "relink=no" in said(pull)
        assert not calls and not (tmp_path / "written").exists()

        # The same code does get everything where there is no sandbox.
        mine = code.replace("/proc/*/", "/proc/self/")
        (pull.clone(tmp_path / "clone") / "App/Curious.lean").write_text(mine)
        command = {"cwd": tmp_path / "clone", "env": os.environ | served.github.environ}
        free = subprocess.run(["lean", "App/Curious.lean"], **command, capture_output=True)
        got = b"variable=the webhook secret read=hunter2 call=answered write=yes relink=yes"
        assert got in free.stdout
    finally:
        server.stop()


def test_odd_names_stay_names_and_links_lead_nowhere(served, hub, tmp_path):
    secret = tmp_path / "Secret.lean"
    secret.write_text(text := "theorem hunter2 : 1 = 1 := sorry\n")
    repo = hub.create_repo("acme/names", {"README.md": ""})
    odd = "--help `$(touch x)` <b>@alice.lean"
    files = {odd: "theorem t : 1 = 1 := sorry\n", "Link.lean": Symlink(secret)}
    pull = repo.open_pull(files, branch="-`$(id)`<b>@alice")
    assert list(results(served, served.settle(pull))) == ["t"]
    assert "sorry" not in pull.read(odd)
    assert "hunter2" not in said(pull)
    assert secret.read_text() == text


def test_many_files_are_shared_out_and_committed_together(served, repo):
    files = {f"App/F{n}.lean": f"theorem t{n} : {n} < 9 := sorry\n" for n in range(3)}
    pull = repo.open_pull(files)
    job = served.settle(pull)
    assert [step.kind for step in served.steps(job)] == ["prove", "prove", "publish"]
    assert len(pull.commits()) == 2
    assert not any("sorry" in pull.read(path) for path in files)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({f"App/F{n}.lean": "" for n in range(6)}, "changes 6 Lean files, and the limit is 5"),
        ({"App/Big.lean": "-- filler\n" * 7000}, "larger than the limit of 64.0 KiB"),
        ({"App/Holes.lean": "example : True := sorry\n" * 11}, "11 times, and the limit is 10"),
        ({"lean-toolchain": "someone/fork:v1", "App/A.lean": ""}, "an official Lean release"),
    ],
)
def test_what_is_past_a_limit_fails_with_a_clear_message(served, repo, files, message):
    pull = repo.open_pull(files)
    assert message in served.settle(pull).error
    assert conclusions(pull) == ["failure"]


def test_uninstalling_deletes_that_installations_data(served, hub):
    def left():
        with served.store.read() as db:
            installations = set(db.scalars(select(Job.installation_id)))
            texts = db.scalars(select(Blob.content)).all()
        caches = list((served.data / "cache").glob("5.*"))
        return 5 in installations, any(b"confidential" in text for text in texts), bool(caches)

    stays = hub.create_repo("acme/stays", {"README.md": ""}).open_pull({"README.md": "More."})
    repo = hub.create_repo("other/goes", {"README.md": ""}, private=True, installation=5)
    served.settle(repo.open_pull({"A.lean": "theorem confidential : 1 = 1 := sorry\n"}))
    assert left() == (True, True, True)
    hub.uninstall(5)
    eventually(lambda: left() == (False, False, False), 30)
    assert served.jobs(stays)


def test_a_private_dependency_that_a_pusher_may_not_read_fails_the_check(served, hub):
    secret = hub.create_repo("acme/secret", project("Secret", {"Key": ""}), private=True)
    pull = hub.create_repo("acme/closed", {"README.md": ""}, private=True).open_pull({"a": ""})
    served.settle(pull)
    pull.push(project("App", {"Specs": EASY}, requires=[from_git("secret", secret)]), user="bob")
    served.settle(pull)
    assert conclusions(pull) == ["failure"]
    assert "acme/secret is private or missing" in said(pull)
    assert not any("secret.git" in path for _, path in hub.requests)


def test_work_beside_a_private_submodule_does_not_teach_the_public_model(served, hub):
    vendor = hub.create_repo("acme/vendor", {"README.md": ""}, private=True)
    link = {".gitmodules": '[submodule "v"]\n\tpath = v\n\turl = ../vendor.git\n'}
    repo = hub.create_repo("acme/open", specs.base() | link | {"v": Gitlink(vendor.head)})
    job = served.settle(repo.open_pull({"App/Specs.lean": EASY}))
    with served.store.read() as db:
        public, own = (
            {taught.id for _, taught in learning.trainable_verdicts(db, audience)}
            for audience in (Audience(), Audience(job.installation_id))
        )
    assert job.id in own - public
