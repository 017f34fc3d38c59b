"""The branch that is checked out here, as `lemmabot review` sees it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from git import Git, GitCommandError

from bot import config
from bot.config import RepoSettings
from bot.publishing.plan import Plan
from prover import files
from prover.errors import InputError
from review.scope import Scope
from workspace import diff

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_DEFAULT_COMMITTER = ("-c", "user.name=lemmabot", "-c", "user.email=lemmabot@localhost")


@dataclass(frozen=True)
class Branch:
    """The files as they are on disk, whether committed or not, against a base."""

    git: Git
    root: Path
    base: str

    @classmethod
    def at(cls, folder: Path, base: str | None) -> Self:
        """The repository around `folder`. Raises `InputError` if there is none, or no base."""
        top = Git(folder).rev_parse("--show-toplevel", with_exceptions=False)
        if not top:
            raise InputError(f"{folder} is not in a git repository. Try `lemmabot prove`.")
        git = Git(top)
        target = os.environ.get("GITHUB_BASE_REF")
        names = [base] if base else [f"origin/{target}"] if target else _USUAL_BASES
        for name in names:
            asked = ("-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
            if commit := git.rev_parse(*asked, with_exceptions=False):
                return cls(git, Path(top).resolve(), commit)
        raise InputError(
            f"There is no branch or commit named {' or '.join(names)}. "
            "Name the base with --base, and in CI fetch the whole history."
        )

    def scope(self) -> Scope:
        changed = diff.uncommitted_too(self.git, diff.merge_base(self.git, self.base, "HEAD"))
        listed = self.git.ls_files("-z", "--cached", "--others", "--exclude-standard")
        staged = self.git.ls_files("-z", "--stage").split("\0")
        links = (entry.partition("\t")[2] for entry in staged if entry.startswith("160000"))
        return Scope(
            root=self.root,
            diff=changed,
            listed={*filter(None, listed.split("\0"))},
            settings=self._settings(),
            submodules=frozenset(self.root / path for path in links),
        )

    def require_clean(self) -> None:
        """Raise `InputError` if a Lean file has changes that are not committed."""
        status = self.git.status("--porcelain", "-z", "--untracked-files=all", "--", "*.lean")
        paths = [entry[3:] for entry in status.split("\0") if entry]
        if dirty := [path for path in paths if ".lake" not in Path(path).parts]:
            raise InputError(f"{dirty[0]} has changes that are not committed. Commit them first.")

    def commit(self, plan: Plan) -> str:
        """Commit the plan's files, and nothing else that is staged."""
        before = {report.path.as_posix(): report.before for report in plan.outcome.files}
        for path, text in plan.texts.items():
            files.replace(self.root / path, before[path], text)
        known = self.git.var("GIT_COMMITTER_IDENT", with_exceptions=False)
        git = ["git", "--literal-pathspecs"]
        if not known:
            git += _DEFAULT_COMMITTER
        try:
            self.git.execute([*git, "commit", "--only", "-m", plan.message, "--", *plan.texts])
        except GitCommandError as error:
            said = f"{error.stdout}{error.stderr}"
            raise InputError(
                f"The proofs are written, but git would not commit them:{said}"
            ) from None
        return str(self.git.rev_parse("HEAD"))

    def _settings(self) -> RepoSettings:
        for path in config.PATHS:
            how = {"with_exceptions": False, "stdout_as_string": False}
            if content := self.git.cat_file("blob", f"{self.base}:{path}", **how):
                return config.parse(content, path)
        return RepoSettings()
