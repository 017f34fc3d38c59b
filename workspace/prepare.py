"""From a pull request to a checkout that Lake can build offline.

Nothing here runs the pull request's code. Its base branch is built, in the sandbox, and that
output is what the cache keeps.
"""

import contextlib
import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from prover.errors import Interrupted, LemmabotError
from prover.lean import lakefile, toolchain
from prover.lean.process import Limits
from prover.lean.project import Runner
from prover.lean.sandbox import Sandbox
from workspace import checkout, dependencies, diff, folders, manifest
from workspace.checkout import Mirrors, Tree
from workspace.diff import Diff
from workspace.errors import FetchError
from workspace.mathlib import Mathlib
from workspace.remotes import Remotes


@dataclass(frozen=True, kw_only=True)
class Pull:
    url: str
    number: int
    head: str
    base_ref: str
    private: bool
    branch: str | None = None
    """The branch of a merge group, which is no pull request."""


@dataclass(frozen=True, kw_only=True)
class Fetched:
    pull: Pull
    base: str
    """The merge base."""
    diff: Diff
    remotes: Remotes
    """Where its dependencies may be fetched from."""


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """One job's folder, and the caches of its repository."""

    folder: Path
    cache: folders.LockedFolders
    cache_prefix: str
    """Starts the name of each cache entry, so that repositories share none."""
    remotes: Remotes
    bwrap: Path
    limits: Limits
    max_bytes: int
    mathlib_url: str

    async def fetch(self, pull: Pull) -> Fetched:
        """Fetch both branches into the repository's mirror, and compare them."""
        base_ref, head_ref = f"refs/base/{pull.number}", f"refs/pull/{pull.number}/head"
        async with Mirrors(self.cache, self.cache_prefix).open(pull.url) as git:
            theirs = f"refs/heads/{pull.branch}" if pull.branch else head_ref
            refspecs = f"+refs/heads/{pull.base_ref}:{base_ref}", f"+{theirs}:{head_ref}"
            self.remotes.fetch(git, pull.url, *refspecs, options=("--no-tags",))
            if not checkout.has(git, pull.head):
                raise FetchError(f"GitHub no longer gives {pull.head[:7]} for this pull request.")
            checkout.entries(git, pull.head, max_bytes=self.max_bytes)
            base = diff.merge_base(git, base_ref, pull.head)
            remotes = self.remotes
            if not pull.private:
                named = dependencies.named(
                    git, pull.url, base_ref, remotes, max_bytes=self.max_bytes
                )
                remotes = replace(remotes, named_by_base=named)
            changed = diff.between(git, base, pull.head)
        return Fetched(pull=pull, base=base, diff=changed, remotes=remotes)

    async def check_out(self, fetched: Fetched, commit: str, name: str) -> Tree:
        tree = Tree(root=self.folder / name, remotes=fetched.remotes, max_bytes=self.max_bytes)
        await tree.fill(fetched.pull.url, commit, Mirrors(self.cache, self.cache_prefix))
        return tree

    def sandbox(self, root: Path, packages: Collection[Path]) -> Sandbox:
        """A sandbox in which only each package's `.lake` is writable, so sources cannot change."""
        for package in packages:
            (package / ".lake").mkdir(exist_ok=True)
            if not (package / lakefile.MANIFEST).exists():
                (package / lakefile.MANIFEST).write_text(manifest.EMPTY)
        lakes = tuple(package / ".lake" for package in packages)
        return Sandbox(
            bwrap=self.bwrap, root=root, readable=(root,), writable=lakes, limits=self.limits
        )

    async def install(self, projects: Collection[Path], sandbox: Sandbox, remotes: Remotes) -> None:
        """Fetch the dependencies of projects in which nothing has been built."""
        mathlib = Mathlib(
            url=self.mathlib_url, cache=self.cache, remotes=remotes, max_bytes=self.max_bytes
        )
        for project in projects:
            await mathlib.supply(project, sandbox)
            await dependencies.fetch(project, remotes, max_bytes=self.max_bytes)

    async def prepare_build(
        self, fetched: Fetched, head: Tree, projects: Collection[Path]
    ) -> Sandbox:
        """Give `projects` their dependencies, and the base branch's build where it fits them."""
        sandbox = self.sandbox(head.root, head.packages())
        names = sorted(project.relative_to(head.root) for project in projects)
        pins = _pins(head, names)
        identity = repr((fetched.pull.base_ref, pins)).encode()
        entry_name = f"{self.cache_prefix}-build-{hashlib.sha256(identity).hexdigest()[:16]}"
        async with self.cache.lock(entry_name) as entry:
            if names and await self._is_behind(entry, fetched):
                # The pull request may be the very fix for what is wrong with its base.
                with contextlib.suppress(LemmabotError):
                    await self._build_base(entry, fetched, names, pins)
            if cached := (entry / "built").exists():
                for lake in sandbox.writable:
                    if (saved := _saved(entry / "built", lake.relative_to(head.root))).exists():
                        folders.copy(saved, lake)
        if not cached:
            await self.install(projects, sandbox, head.remotes)
        return sandbox

    async def _is_behind(self, entry: Path, fetched: Fetched) -> bool:
        """Whether the base must be built: the cached build is not of it, or of a later commit."""
        built = (entry / "commit").read_text() if (entry / "commit").exists() else ""
        if not built or built == fetched.base:
            return not built
        async with Mirrors(self.cache, self.cache_prefix).open(fetched.pull.url) as git:
            return str(git.merge_base(built, fetched.base, with_exceptions=False)) != fetched.base

    async def _build_base(
        self, entry: Path, fetched: Fetched, names: list[Path], pins: list[object]
    ) -> None:
        base = await self.check_out(fetched, fetched.base, "base")
        projects = [base.root / name for name in names]
        sandbox = self.sandbox(base.root, base.packages())
        if not set(projects) <= set(base.packages()) or _pins(base, names) != pins:
            return
        lakes = {lake: lake.relative_to(base.root) for lake in sandbox.writable}
        # The output is moved out and back, so an entry is whole or absent wherever we are killed.
        moving = self.folder / "moving"
        (entry / "commit").unlink(missing_ok=True)
        if (entry / "built").exists():
            (entry / "built").rename(moving)
            for lake, name in lakes.items():
                if _saved(moving, name).exists():
                    _saved(moving, name).rename(lake)
        else:
            moving.mkdir()
            await self.install(projects, sandbox, base.remotes)
        try:
            for project in projects:
                runner = await Runner.at(project, sandbox=sandbox)
                with contextlib.suppress(Interrupted):
                    await runner.run("lake", "--keep-toolchain", "build", "--quiet")
        finally:  # A new push cancels us, and its job can go on from here.
            for lake, name in lakes.items():
                lake.rename(_saved(moving, name))
            moving.rename(entry / "built")
        (entry / "commit").write_text(fetched.base)


def _pins(tree: Tree, projects: list[Path]) -> list[object]:
    """What must agree for one commit's `.lake` to serve another.

    That includes all the private code that its build could read, which is admitted here.
    """
    pins: list[object] = [sorted(tree.private)]
    for project in projects:
        read, remotes = manifest.Manifest.read(tree.root / project), tree.remotes
        private = [remotes.admit(remotes.resolve(str(p.url))) for p in read.fetched.values()]
        lean = toolchain.pinned(tree.root / project)
        pins.append((project, lean, read.packages_dir, read.fetched, private))
    return pins


def _saved(folder: Path, lake: Path) -> Path:
    """Where `folder` keeps a `.lake`. The name is a digest, so no commit can choose the path."""
    return folder / hashlib.sha256(bytes(lake)).hexdigest()[:16]
