"""A GitHub for tests: an HTTP server on loopback over real git repositories."""

from tests.fake_github.hub import FakeGitHub
from tests.fake_github.repos import Gitlink, Symlink

__all__ = ["FakeGitHub", "Gitlink", "Symlink"]
