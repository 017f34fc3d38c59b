"""Putting a manifest's packages where Lake expects them, without running Lake."""

import asyncio
from contextlib import suppress
from pathlib import Path

from git import Git
from pydantic import ValidationError

from prover.lean.lakefile import MANIFEST
from workspace import checkout
from workspace.errors import Refused
from workspace.manifest import Manifest, Package
from workspace.remotes import Remotes, git_in


def named(git: Git, url: str, commit: str, remotes: Remotes, *, max_bytes: int) -> frozenset[str]:
    """The URLs in a commit's manifests and `.gitmodules`. What is faulty there names nothing."""
    written = list(checkout.submodule_urls(git, commit).values())
    with suppress(Refused):
        listed = checkout.entries(git, commit, max_bytes=max_bytes)
        for blob in {entry.digest for entry in listed if f"/{entry.path}".endswith(f"/{MANIFEST}")}:
            text = git.cat_file("blob", blob, with_exceptions=False).removeprefix("\ufeff")
            with suppress(ValidationError):
                written += [str(p.url) for p in Manifest.model_validate_json(text).fetched.values()]
    urls = set()
    for each in written:
        with suppress(Refused):
            urls.add(remotes.resolve(each, beside=url))
    return frozenset(urls)


async def fetch(project: Path, remotes: Remotes, *, max_bytes: int) -> None:
    """Clone the packages that `project` lacks. No build may have run in it yet."""
    manifest = Manifest.read(project)
    for name, package in manifest.fetched.items():
        if not (folder := project / manifest.packages_dir / name).exists():
            clone(package, folder, remotes, max_bytes=max_bytes)
            await asyncio.sleep(0.01)  # Git blocks, so here is where a job can be stopped.


def clone(package: Package, folder: Path, remotes: Remotes, *, max_bytes: int) -> None:
    """Clone the package's one commit and its tags, which is enough for Lake to stay offline."""
    url = remotes.resolve(str(package.url))
    folder.mkdir(parents=True)
    git = git_in(folder)
    git.init("--quiet", "--template=", allow_unsafe_options=True)
    git.remote("add", "origin", url)  # Mathlib's cache tool fails without it.
    remotes.fetch(git, url, f"{package.rev}:refs/heads/pinned", options=("--depth=1",))
    listed = checkout.entries(git, package.rev, max_bytes=max_bytes)
    git.checkout("--quiet", "--detach", package.rev)
    checkout.drop_escaping_links(folder, [entry.path for entry in listed])
