"""Which repositories may be fetched, and with what credentials."""

import base64
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import urljoin, urlsplit

from git import Git, GitCommandError

from workspace.errors import FetchError, Refused

_SSH = re.compile(r"ssh://(?:[\w.-]+@)?([\w.-]+)(?::\d+)?/(.+)|[\w.-]+@([\w.-]+):/?(.+)")
_PLAIN = re.compile(r"https?://[\w.:-]+(?:/(?!\.\.?(?:/|$))[\w.~+-]+)+/?", re.ASCII)
_NAME = re.compile(r"/([\w.-]+/[\w.-]+?)(?:\.wiki)?(?:\.git)?/?")


def git_in(folder: Path) -> Git:
    """Git without the machine's configuration, whose filters and helpers a commit could invoke."""
    git = Git(folder)
    git.update_environment(
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        GIT_TERMINAL_PROMPT="0",
        GIT_ASKPASS="",
        GIT_ALLOW_PROTOCOL="http:https",
    )
    return git


class Access(Protocol):
    def admit(self, name: str) -> int | None:
        """The id of `owner/name`, or None if it is public or the job's own. Raises `Refused`."""

    def token(self, private: int | None) -> str:
        """A token that opens no private repository but that one, or else the job's own."""


@dataclass(frozen=True, kw_only=True)
class Remotes:
    home: str
    """The GitHub host's URL. Only it is shown a token, and only it may speak plain HTTP."""
    hosts: frozenset[str]
    access: Access | None = None
    """Without it, every fetch is anonymous."""
    named_by_base: frozenset[str] | None = None
    """For a public repository, the URLs that its base branch names. No others may be private."""
    seconds: float = 900

    def resolve(self, url: str, *, beside: str = "") -> str:
        """The HTTP URL to fetch for `url`, which may be an SSH address or relative to `beside`."""
        home, asked = urlsplit(self.home), url
        if url.startswith(("./", "../")) and beside:
            url = urljoin(f"{beside.rstrip('/')}/", url)
        elif ssh := _SSH.fullmatch(url):
            host, path = filter(None, ssh.groups())
            at_home = host.lower() == home.hostname
            url = urljoin(self.home if at_home else f"https://{host}", f"/{path}")
        if not _PLAIN.fullmatch(url):
            raise Refused(f"{asked} is not a plain HTTPS or SSH address, so it is not fetched.")
        parts = urlsplit(url)
        if parts.netloc.lower() not in self.hosts:
            raise Refused(
                f"{asked} is on a host that is not allowed. "
                f"The operator can add {parts.netloc} to LEMMABOT_ALLOWED_HOSTS."
            )
        return parts._replace(scheme=home.scheme if self._at_home(url) else "https").geturl()

    def admit(self, url: str) -> int | None:
        """Refuse what this job may not see. Ask before a cache is read, not only before a fetch.

        Returns the id of a private dependency, which must be in the key of a cache that holds it.
        """
        if not (self.access and self._at_home(url)):
            return None
        if not (name := _name(url)):
            raise Refused(f"{url} is not the address of a repository.")
        private = self.access.admit(name)
        if private and self.named_by_base is not None:
            named = {_name(each) for each in self.named_by_base if self._at_home(each)}
            if name not in named:
                raise Refused(
                    f"The dependency {name} is private, and this repository is public. "
                    "It is fetched only once the base branch names it."
                )
        return private

    def fetch(self, git: Git, url: str, *refspecs: str, options: tuple[str, ...] = ()) -> None:
        """Fetch from a URL that `resolve` gave. The token is in no file and no command line."""
        config = {
            "gc.autoDetach": "false",
            "maintenance.autoDetach": "false",
            # Only GitHub is trusted not to send us on to a host that is not allowed.
            "http.followRedirects": "initial" if self._at_home(url) else "false",
        }
        if self.access and self._at_home(url):
            token = self.access.token(self.admit(url))
            login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            config["http.extraHeader"] = f"Authorization: Basic {login}"
        env = {"GIT_CONFIG_COUNT": str(len(config))}
        for n, (key, value) in enumerate(config.items()):
            env |= {f"GIT_CONFIG_KEY_{n}": key, f"GIT_CONFIG_VALUE_{n}": value}
        flags = ("--quiet", "--no-recurse-submodules", *options)
        try:
            git.fetch(*flags, "--", url, *refspecs, env=env, kill_after_timeout=self.seconds)
        except GitCommandError as error:
            said = str(error.stderr).strip().removeprefix("stderr: ").strip("'").splitlines()
            cause = said[0].removeprefix("fatal: ") if said else f"git ended with {error.status}"
            if "could not read Username" in cause:
                cause = "it is private or missing, and no token that may be used here opens it"
            elif "did not complete" in cause:
                cause = f"it took longer than the limit of {self.seconds:g} s"
            raise FetchError(f"Cannot fetch {url}: {cause}") from None

    def _at_home(self, url: str) -> bool:
        return urlsplit(url).netloc.lower() == urlsplit(self.home).netloc.lower()


def _name(url: str) -> str | None:
    found = _NAME.fullmatch(urlsplit(url).path.lower())
    return found[1] if found else None
