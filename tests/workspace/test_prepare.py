"""The fetch phase, against the fake GitHub's git server and real Lake."""

import itertools
import json
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from bot.github import App
from prover.lean.process import Limits
from prover.lean.project import Runner
from settings.server import Settings
from store.tables import Job
from tests.fake_github.repos import Gitlink, Symlink
from tests.projects import from_git, from_path, project
from worker.access import JobAccess
from workspace.errors import FetchError, Refused
from workspace.folders import LockedFolders
from workspace.prepare import Pull, Workspace
from workspace.remotes import Remotes

BASE = project("App", {"Basic": "def one := 1\n"})


@pytest.fixture
def prepare(github, bwrap, runner, tmp_path):
    """Takes a pull request through the fetch phase. Returns its folder, and a sandboxed Lake."""
    app, folders = App(Settings(**github.settings)), itertools.count()
    hosts = frozenset({urlsplit(github.url).netloc})

    async def run(pull, *, build=True, pushers=(), **changed):
        job = Job(
            installation_id=github.installation,
            repository_id=pull.repo.id,
            repository=pull.repo.name,
            people=[pull.user, *pushers],
        )
        workspace = Workspace(
            folder=tmp_path / f"job{next(folders)}",
            cache=LockedFolders(tmp_path / "cache"),
            cache_prefix=str(pull.repo.id),
            remotes=Remotes(home=github.url, hosts=hosts, access=JobAccess(app, job)),
            bwrap=bwrap,
            limits=Limits(seconds=300),
            max_bytes=2**20,
            mathlib_url=f"{github.url}/community/mathlib4",
        )
        workspace = replace(workspace, **changed)
        facts = {"number": pull.number, "private": pull.repo.private}
        fetched = await workspace.fetch(
            Pull(url=pull.repo.url, head=pull.head, base_ref="main", **facts)
        )
        tree = await workspace.check_out(fetched, pull.head, "head")
        sandbox = await workspace.prepare_build(fetched, tree, [tree.root] if build else [])
        return tree.root, await Runner.at(tree.root, sandbox=sandbox)

    return run


async def test_the_cache_holds_the_base_branchs_build_and_never_a_pull_requests(github, prepare):
    repo = github.create_repo("acme/app", BASE)
    root, lake = await prepare(repo.open_pull({"App/First.lean": "import App.Basic\n"}))
    built = (await lake.run("lake", "build")).stdout
    assert "Built App.First" in built
    assert "Built App.Basic" not in built

    repo.push({"App/Later.lean": "def two := 2\n"})
    root, lake = await prepare(repo.open_pull({"App/Second.lean": ""}))
    oleans = {file.stem for file in root.glob(".lake/**/*.olean")}
    assert oleans == {"Basic", "Later"}


async def test_private_dependencies_and_submodules(github, prepare):
    secret = project("Secret", {"Key": "def key := 42\n"})
    secret = github.create_repo("acme/secret", secret, private=True)
    vendor = project("Vendor", {"Tool": "def tool := 7\n"})
    vendor = github.create_repo("acme/vendor", vendor, private=True)
    files = project(
        "App", {"Basic": ""}, requires=[from_git("secret", secret), from_path("vendor", "vendor")]
    )
    files[".gitmodules"] = '[submodule "v"]\n\tpath = vendor\n\turl = ../vendor.git\n'
    repo = github.create_repo("acme/app", files | {"vendor": Gitlink(vendor.head)})
    change = {"App/Use.lean": "import Secret.Key\nimport Vendor.Tool\n#guard key + tool = 49\n"}

    root, lake = await prepare(repo.open_pull(change))
    built = await lake.run("lake", "build")
    assert built.code == 0, built.stdout + built.stderr
    stored = b"".join(file.read_bytes() for file in root.rglob("*") if file.is_file())
    assert not any(token.encode() in stored for token in github.tokens)

    assert all(
        len(t.repository_ids) == 1 for t in github.tokens.values() if len(t.permissions) == 1
    )

    # The caches that the first job filled are not for those who may not read what is in them.
    bobs = repo.open_pull(change, user="bob")
    with pytest.raises(Refused, match="acme/vendor is private or missing"):
        await prepare(bobs)
    vendor.roles["bob"] = "read"
    with pytest.raises(Refused, match="acme/secret is private or missing"):
        await prepare(bobs)

    # Nor does dropping a submodule leave what the base branch built from it.
    secret.roles["carol"] = "read"
    dropped = {"vendor": None, ".gitmodules": None}
    root, _ = await prepare(repo.open_pull(dropped, user="carol"))
    assert (root / ".lake/packages/secret/Secret/Key.lean").exists()
    assert not list(root.rglob("*.olean"))


async def test_a_new_private_dependency_needs_readers_and_a_private_repository(github, prepare):
    other = github.create_repo("acme/other", project("Other", {"A": ""}), private=True)
    repo = github.create_repo("acme/app", {"README": ""}, private=True)
    repo.roles["bob"] = "write"
    change = project("App", {}, requires=[from_git("other", other)])
    with pytest.raises(Refused, match=r"acme/other is private or missing.*\(bob\)"):
        await prepare(repo.open_pull(change, user="bob"))
    pull = repo.open_pull(change)
    with pytest.raises(Refused, match=r"\(alice, bob\)"):
        await prepare(pull, pushers=["bob"])
    assert not any("other.git" in path for _, path in github.requests)

    root, _ = await prepare(pull)
    assert (root / ".lake/packages/other/Other/A.lean").exists()

    repo.private = False
    with pytest.raises(Refused, match="once the base branch names it"):
        await prepare(pull)
    other.installation = None
    with pytest.raises(Refused, match="acme/other is private or missing"):
        await prepare(pull)


async def test_links_that_leave_the_checkout_and_committed_output_are_dropped(
    github, prepare, tmp_path
):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret").write_text("secret")
    files = {
        "App/Absolute.lean": Symlink(outside / "secret"),
        "App/Relative.lean": Symlink("../../../outside/secret"),
        "App/Chain.lean": Symlink("Absolute.lean"),
        "App/Loop.lean": Symlink("Loop.lean"),
        "App/Planted.lean": Symlink("../.lake/planted"),
        "App/Inside.lean": Symlink("Basic.lean"),
        "lake-manifest.json": Symlink(outside / "written"),
        ".lake": Symlink(outside),
        "sub/.lake/build/lib/App.olean": "forged",
    }
    root, _ = await prepare(github.create_repo("acme/app", BASE).open_pull(files), build=False)
    assert sorted(file.name for file in (root / "App").iterdir()) == ["Basic.lean", "Inside.lean"]
    assert not (root / ".lake").is_symlink()
    assert not (root / "sub/.lake").exists()
    assert not (root / ".git").exists()
    assert [file.name for file in outside.iterdir()] == ["secret"]


@pytest.mark.parametrize(
    ("package", "message"),
    [
        ({"url": "https://example.com/a/b"}, "LEMMABOT_ALLOWED_HOSTS"),
        ({"name": "../../escape"}, "packages: 0: name"),
        ({"rev": "--upload-pack=true"}, "packages: 0: rev"),
    ],
)
async def test_a_manifest_is_untrusted(github, prepare, package, message):
    repo = github.create_repo("acme/app", {"README": ""})
    manifest = json.dumps({"packages": [from_git("dep", repo) | package]})
    with pytest.raises(Refused, match=message):
        await prepare(repo.open_pull(BASE | {"lake-manifest.json": manifest}))


async def test_a_checkout_past_the_limit_is_refused(github, prepare):
    pull = github.create_repo("acme/app", BASE).open_pull({"big": b"x" * 2**21})
    with pytest.raises(Refused, match="limit of 1 MiB"):
        await prepare(pull)


async def test_mathlibs_cache_tool_runs_only_from_a_published_revision(github, prepare):
    tool = """
def main : IO Unit := do
  discard <| IO.Process.run { cmd := "git", args := #["remote", "get-url", "origin"] }
  IO.FS.createDirAll ".lake/build/lib/lean/Mathlib"
  IO.FS.writeFile ".lake/build/lib/lean/Mathlib/A.olean" ""
  IO.FS.writeFile ".lake/build/downloaded" ((← IO.getEnv "MATHLIB_CACHE_DIR").getD "")
"""
    files = project("Mathlib", {"A": ""}, extra='[[lean_exe]]\nname = "cache"\nroot = "Cache"\n')
    mathlib = github.create_repo("community/mathlib4", files | {"Cache.lean": tool})
    mathlib.git("update-ref", "refs/heads/master", mathlib.head)
    proposed = mathlib.open_pull({"Cache.lean": tool + "-- from a fork\n"}, fork=True).head
    repo = github.create_repo("acme/app", {"README": ""})

    for revision, downloaded in [(mathlib.head, True), (proposed, False)]:
        change = project("App", {"B": ""}, requires=[from_git("mathlib", mathlib, revision)])
        root, _ = await prepare(repo.open_pull(change))
        assert (root / ".lake/packages/mathlib/Mathlib/A.lean").exists()
        assert (root / ".lake/packages/mathlib/.lake/build/downloaded").exists() == downloaded

    larger = mathlib.open_pull({"Mathlib/Uncached.lean": ""}).head
    mathlib.git("update-ref", "refs/heads/master", larger)
    change = project("App", {"B": ""}, requires=[from_git("mathlib", mathlib, larger)])
    with pytest.raises(FetchError, match=r"cache lacks 1 of the modules.*Uncached"):
        await prepare(repo.open_pull(change))
