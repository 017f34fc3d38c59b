"""Putting a manifest's packages where Lake expects them, without running Lake."""

import asyncio
from pathlib import Path

from workspace import checkout
from workspace.manifest import Manifest, Package
from workspace.remotes import Remotes, git_in


async def fetch(project: Path, remotes: Remotes, *, max_bytes: int) -> None:
    """Clone the packages that `project` lacks. No build may have run in it yet."""
    manifest = Manifest.read(project)
    for name, package in manifest.fetched.items():
        if not (folder := project / manifest.packages_dir / name).exists():
            clone(package, folder, remotes, max_bytes=max_bytes)
            await asyncio.sleep(0.01)  # Git blocks, so here is where a job can be stopped.


def clone(package: Package, folder: Path, remotes: Remotes, *, max_bytes: int) -> None:
    """One commit and its tags. Lake asks the clone for its revision, and then stays offline."""
    url = remotes.resolve(str(package.url))
    folder.mkdir(parents=True)
    git = git_in(folder)
    git.init("--quiet", "--template=")
    remotes.fetch(git, url, f"{package.rev}:refs/heads/pinned", options=("--depth=1",))
    listed = checkout.entries(git, package.rev, max_bytes=max_bytes)
    git.checkout("--quiet", "--detach", package.rev)
    checkout.drop_escaping_links(folder, [entry.path for entry in listed])
