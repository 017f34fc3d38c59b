"""A commit's files, submodules included, in a folder with no `.git` and no link that leaves it."""

import hashlib
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from git import Git

from prover.lean import lakefile
from workspace.errors import Refused
from workspace.folders import LockedFolders, remove
from workspace.remotes import Remotes, git_in

MAX_ENTRIES = 200_000
MAX_SUBMODULES = 100
_SUBMODULE = "160000"


@dataclass(frozen=True)
class Entry:
    mode: str
    digest: str
    size: int
    path: str


def entries(git: Git, commit: str, *, max_bytes: int) -> list[Entry]:
    """What `commit` holds. It is refused if it would unpack to more than the limits."""
    listing = git.ls_tree("-r", "-l", "-z", commit, as_process=True)
    found: list[Entry] = []
    rest, total = b"", 0
    # Read in pieces: a few trees that name each other can list billions of files.
    while chunk := listing.stdout.read(2**16):
        *lines, rest = (rest + chunk).split(b"\0")
        for line in lines:
            facts, _, path = line.partition(b"\t")
            mode, _, digest, size = facts.decode().split()
            found.append(Entry(mode, digest, int(size.replace("-", "0")), os.fsdecode(path)))
            total += found[-1].size
        if total > max_bytes or len(found) > MAX_ENTRIES:
            raise Refused(
                f"The checkout is larger than the limit of {max_bytes / 2**20:.0f} MiB "
                f"or {MAX_ENTRIES:,} files."
            )
    listing.wait()
    return found


def has(git: Git, commit: str) -> bool:
    return bool(git.rev_parse("-q", "--verify", f"{commit}^{{commit}}", with_exceptions=False))


@dataclass(frozen=True)
class Mirrors:
    """Bare repositories that are kept between jobs, so that a fetch brings only what is new."""

    cache: LockedFolders
    prefix: str
    """Starts the name of each mirror. Jobs with different prefixes share none."""

    @asynccontextmanager
    async def open(self, url: str) -> AsyncIterator[Git]:
        name = f"{self.prefix}-git-{hashlib.sha256(url.encode()).hexdigest()[:16]}"
        async with self.cache.lock(name) as folder:
            git = git_in(folder)
            if not (folder / "objects").exists():
                git.init("--bare", "--quiet", "--template=", allow_unsafe_options=True)
            # What a killed git left. The mirror is ours alone now.
            for stale in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
                stale.unlink()
            git.update_environment(GIT_DIR=str(folder))
            yield git


@dataclass(kw_only=True)
class Tree:
    """A checkout at `root`. It is empty until `fill` is called."""

    root: Path
    remotes: Remotes
    max_bytes: int
    files: list[str] = field(default_factory=list)
    """Paths from `root`, those in submodules too."""
    dropped: list[str] = field(default_factory=list)
    """The links that were removed, since they lead to no file of the checkout."""
    submodules: list[Path] = field(default_factory=list)
    private: set[int] = field(default_factory=set)
    """The ids of the private repositories among the submodules."""
    _bytes: int = 0

    async def fill(self, url: str, commit: str, mirrors: Mirrors) -> None:
        """Write out a commit that is in one of the `mirrors`, and its submodules."""
        pending = [(url, commit, Path())]
        for count, (url, commit, prefix) in enumerate(pending):
            if count > MAX_SUBMODULES:
                raise Refused(f"There are more submodules than the limit of {MAX_SUBMODULES}.")
            is_submodule, own = count > 0, mirrors
            if is_submodule and (private := self.remotes.admit(url)):
                self.private.add(private)
                own = replace(mirrors, prefix=f"{mirrors.prefix}-{private}")
            async with own.open(url) as git:
                if is_submodule and not has(git, commit):
                    self.remotes.fetch(git, url, f"+{commit}:refs/pinned", options=("--depth=1",))
                pending += self._unpack(git, url, commit, prefix)
        self.submodules = [self.root / prefix for _, _, prefix in pending[1:]]
        lean = [name for name in self.files if name.endswith(".lean")]
        if not all(name.isprintable() for name in lean):
            raise Refused("A Lean file's name is not UTF-8, or holds a control character.")
        before = set(self.files)
        drop_escaping_links(self.root, self.files)
        self.dropped = sorted(before.difference(self.files))

    def packages(self) -> list[Path]:
        """The folders that hold a lakefile, outermost first."""
        found = {(self.root / f).parent for f in self.files if Path(f).name in lakefile.NAMES}
        return sorted(found)

    def _unpack(self, git: Git, url: str, commit: str, prefix: Path) -> list[tuple[str, str, Path]]:
        """Write a commit's files under `prefix`. Returns each submodule's URL, commit and place."""
        folder = self.root / prefix
        if folder.resolve() != folder:
            raise Refused(f"The submodule {prefix} is behind a symbolic link.")
        folder.mkdir(parents=True, exist_ok=True)
        listed = entries(git, commit, max_bytes=self.max_bytes - self._bytes)
        self._bytes += sum(entry.size for entry in listed)
        with tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_WORK_TREE": str(folder)}
            git.read_tree("-u", "--reset", commit, env=env)
        pinned = {}
        for entry in listed:
            parts = entry.path.split("/")
            if ".lake" in parts:  # Committed build output could be anything.
                if os.path.lexists(lake := folder.joinpath(*parts[: parts.index(".lake") + 1])):
                    remove(lake)
            elif entry.mode == _SUBMODULE:
                pinned[entry.path] = entry.digest
            else:
                self.files.append((prefix / entry.path).as_posix())
        urls = submodule_urls(git, commit) if pinned else {}
        return [
            (self.remotes.resolve(urls[path], beside=url), digest, prefix / path)
            for path, digest in pinned.items()
            if path in urls
        ]


def submodule_urls(git: Git, commit: str) -> dict[str, str]:
    """Each submodule's URL by its path, leaving out those that git would not check out."""
    listed = git.config("-z", "--list", f"--blob={commit}:.gitmodules", with_exceptions=False)
    items = (item.partition("\n") for item in listed.split("\0"))
    config = {key: value for key, _, value in items}
    sections = [key.removesuffix(".path") for key in config if key.endswith(".path")]
    return {
        config[f"{section}.path"]: config[f"{section}.url"]
        for section in sections
        if f"{section}.url" in config and config.get(f"{section}.update") != "none"
    }


def drop_escaping_links(root: Path, files: list[str]) -> None:
    """Remove, from the disk and from `files`, each link that leads to no file of the checkout.

    A link into `.lake` goes too, since a build can put a further link there.
    """

    def escapes(link: Path) -> bool:
        target = Path(os.path.realpath(link))
        return not (target.is_relative_to(root) and os.path.exists(target))

    links = [name for name in files if (root / name).is_symlink()]
    dropped = {name for name in links if escapes(root / name)}
    for name in dropped:
        (root / name).unlink()
    files[:] = [name for name in files if name not in dropped]
