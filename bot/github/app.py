"""The GitHub App: its identity, its installations' tokens, and its deliveries."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from github import Auth
from jwt import InvalidKeyError

from bot.github.api import Api
from bot.github.errors import Gone, Refused, retried
from bot.github.repo import Repo
from settings.base import SettingsError
from settings.server import Settings

TOKEN_MARGIN = timedelta(minutes=5)


class App:
    """Safe to share between threads, and across a fork: it holds tokens but no connection."""

    def __init__(self, settings: Settings) -> None:
        settings.require("app_id", "private_key", advice="Run `lemmabot setup` first.")
        assert settings.app_id and settings.private_key
        self.web_url = settings.github_url.rstrip("/")
        # Where a variable cannot hold line breaks, people write them as `\n`.
        pem = settings.private_key.get_secret_value().replace("\\n", "\n")
        self._auth = Auth.AppAuth(str(settings.app_id), pem)
        try:
            self._auth.create_jwt()
        except InvalidKeyError:
            raise SettingsError(
                "LEMMABOT_PRIVATE_KEY must be the text of the App's .pem file."
            ) from None
        self._write_interval = settings.github_write_interval
        self._tokens: dict[int, tuple[str, datetime]] = {}

    def api(self) -> Api:
        """A connection as the App itself, not as one of its installations."""
        return Api(self.web_url, self._auth, write_interval=self._write_interval)

    @cached_property
    def login(self) -> str:
        """The account that the App's commits and comments come from."""
        return f"{retried(self.api().get)('/app')['slug']}[bot]"

    def repo(
        self, installation_id: int, name: str, guard: Callable[[], object] = lambda: None
    ) -> Repo:
        api = Api(
            self.web_url,
            _InstallationAuth(self, installation_id),
            write_interval=self._write_interval,
            renew=lambda: self._tokens.pop(installation_id, None),
            guard=guard,
        )
        return Repo(api, name)

    def clone_url(self, name: str) -> str:
        return f"{self.web_url}/{name}.git"

    def token(self, installation_id: int) -> str:
        """A token with all of the App's permissions, reused until it nears its end."""
        held = self._tokens.get(installation_id)
        if held is None or held[1] - TOKEN_MARGIN < datetime.now(UTC):
            held = self._tokens[installation_id] = self._mint(installation_id)
        return held[0]

    @retried
    def read_token(self, installation_id: int, repository_ids: Sequence[int] | None = None) -> str:
        """A new token that can only fetch code: of these repositories, or of all that it may."""
        scope = {"repository_ids": list(repository_ids)} if repository_ids is not None else {}
        return self._mint(installation_id, permissions={"contents": "read"}, **scope)[0]

    def _mint(self, installation_id: int, **scope: Any) -> tuple[str, datetime]:
        try:
            reply = self.api().post(f"/app/installations/{installation_id}/access_tokens", **scope)
        except Refused as error:
            if error.status == 403:  # The installation is suspended.
                raise Gone(str(error)) from None
            raise
        return reply["token"], datetime.fromisoformat(reply["expires_at"])


class _InstallationAuth(Auth.Auth):
    """Unlike PyGithub's own, this shares its token and can drop one that was revoked early."""

    def __init__(self, app: App, installation_id: int) -> None:
        self._app = app
        self._installation_id = installation_id

    @property
    def token_type(self) -> str:
        return "token"

    @property
    def token(self) -> str:
        return self._app.token(self._installation_id)
