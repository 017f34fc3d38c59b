"""Mathlib's compiled files, downloaded by its own cache tool.

The tool needs the network, so it must be code that Mathlib's maintainers published. It therefore
runs in a clone of its own, with Mathlib's manifest and toolchain, where no project can be seen.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from prover.lean import toolchain
from prover.lean.project import Runner
from prover.lean.sandbox import Sandbox
from workspace import dependencies, folders
from workspace.checkout import Mirrors
from workspace.errors import FetchError
from workspace.manifest import Manifest, Package
from workspace.remotes import Remotes

# GitHub serves any fork's commit under the parent's URL, and pull requests get branches there.
_PUBLISHED = ("+refs/heads/master:refs/heads/master", "+refs/tags/*:refs/tags/*")


@dataclass(frozen=True, kw_only=True)
class Mathlib:
    url: str
    cache: folders.LockedFolders
    remotes: Remotes
    max_bytes: int

    async def supply(self, project: Path, sandbox: Sandbox) -> None:
        """Copy a built Mathlib and its dependencies into `project`, if it pins a genuine one."""
        manifest = Manifest.read(project)
        package = manifest.fetched.get("mathlib")
        if not package or _plain(self.remotes.resolve(str(package.url))) != _plain(self.url):
            return
        await toolchain.of_folder(project, trusted=False)  # Raises if the cache would not fit.
        async with self.cache.lock(f"shared-mathlib-{package.rev}") as entry:
            clone, complete = entry / "mathlib", entry / "complete"
            if not complete.exists() or _uncompiled(clone):
                if not await self._is_published(package.rev):
                    return
                await self._download(package, clone, sandbox)
                complete.touch()
            packages = project / manifest.packages_dir
            folders.copy(clone, packages / "mathlib")
            for name, theirs in Manifest.read(clone).fetched.items():
                if name in manifest.fetched and manifest.fetched[name].rev == theirs.rev:
                    folders.copy(entry / "packages" / name, packages / name)

    @property
    def _anonymous(self) -> Remotes:
        return replace(self.remotes, access=None)

    async def _is_published(self, revision: str) -> bool:
        async with Mirrors(self.cache, "shared").open(self.url) as git:
            self._anonymous.fetch(git, self.url, *_PUBLISHED, options=("--filter=tree:0",))
            # Asking about one commit would make this partial clone fetch it.
            return revision in git.rev_list("--all").split()

    async def _download(self, package: Package, clone: Path, sandbox: Sandbox) -> None:
        for leftover in clone.parent.iterdir():
            folders.remove(leftover)
        dependencies.clone(package, clone, self._anonymous, max_bytes=self.max_bytes)
        await dependencies.fetch(clone, self._anonymous, max_bytes=self.max_bytes)
        online = Sandbox(
            bwrap=sandbox.bwrap, root=clone.parent, network=True, limits=sandbox.limits
        )
        archives = clone.parent / "archives"
        runner = await Runner.at(clone, sandbox=online)
        runner = replace(runner, variables={"MATHLIB_CACHE_DIR": str(archives)})
        finished = await runner.run("lake", "exe", "cache", "get")
        if finished.code:
            cause = (finished.stdout + finished.stderr).strip().rpartition("\n")[2]
            raise FetchError(f"Mathlib's cache tool failed: {cause}")
        if missing := _uncompiled(clone):  # The tool only warns of these.
            raise FetchError(
                f"Mathlib's cache lacks {len(missing)} of the modules of {package.rev[:7]}, such "
                f"as {missing[0]}. Try again later, or pin a revision that Mathlib's CI has built."
            )
        folders.remove(archives)
        if (own := clone / Manifest.read(clone).packages_dir).exists():
            own.rename(clone.parent / "packages")


def _uncompiled(clone: Path) -> list[Path]:
    """Mathlib's sources that have no `.olean`, in the present layout of a build or the older."""
    builds = clone / ".lake/build/lib/lean", clone / ".lake/build/lib"
    sources = (file.relative_to(clone) for file in sorted(clone.glob("Mathlib/**/*.lean")))
    return [s for s in sources if not any((b / s.with_suffix(".olean")).exists() for b in builds)]


def _plain(url: str) -> str:
    return url.lower().rstrip("/").removesuffix(".git")
