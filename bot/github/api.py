"""Requests through PyGithub, with no retries of its own: it would repeat a POST."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import requests
from github import Auth, Github, GithubException
from github.Requester import Requester

from bot.github.errors import Refused, Unavailable, classify

VERSION = {"X-GitHub-Api-Version": "2022-11-28"}


def api_url(web_url: str) -> str:
    """The REST root of github.com, of a data-residency host, or of an Enterprise Server."""
    scheme, host, *_ = urlsplit(web_url.lower())
    if host == "github.com" or host.endswith(".ghe.com"):
        return f"{scheme}://api.{host}"
    return f"{scheme}://{host}/api/v3"


class Api:
    """A connection to GitHub, for use by one thread.

    `renew` is called once when GitHub rejects the credentials. `guard` is called before each
    write, and may raise to prevent it.
    """

    def __init__(
        self,
        web_url: str,
        auth: Auth.Auth | None = None,
        *,
        write_interval: float = 0,
        renew: Callable[[], object] | None = None,
        guard: Callable[[], object] = lambda: None,
    ) -> None:
        self._guard = guard
        self._renew = renew
        self._requester: Requester = Github(
            auth=auth,
            base_url=api_url(web_url),
            user_agent="lemmabot",
            retry=None,
            seconds_between_requests=0,
            seconds_between_writes=write_interval,
        ).requester

    def get(self, path: str, **query: Any) -> Any:
        return self._request("GET", path, parameters=query)[1]

    def post(self, path: str, **body: Any) -> Any:
        self._guard()
        return self._request("POST", path, input=body)[1]

    def patch(self, path: str, **body: Any) -> Any:
        self._guard()
        return self._request("PATCH", path, input=body)[1]

    def each(self, path: str, *, key: str | None = None, **query: Any) -> Iterator[Any]:
        """The items of a list, page by page. `key` names the field that holds them."""
        url: str | None = path
        parameters: dict[str, Any] | None = query | {"per_page": 100}
        while url:
            headers, data = self._request("GET", url, parameters=parameters)
            yield from data[key] if key else data
            links = requests.utils.parse_header_links(headers.get("link", ""))
            url = next((link["url"] for link in links if link["rel"] == "next"), None)
            parameters = None

    def graphql(self, query: str, **variables: Any) -> Any:
        self._guard()
        return self._call(lambda: self._requester.graphql_query(query, variables))[1]["data"]

    def _request(self, method: str, url: str, **parts: Any) -> tuple[dict[str, Any], Any]:
        send = self._requester.requestJsonAndCheck
        return self._call(lambda: send(method, url, headers=dict(VERSION), **parts))

    def _call(
        self, send: Callable[[], tuple[dict[str, Any], Any]], *, renewed: bool = False
    ) -> tuple[dict[str, Any], Any]:
        try:
            return send()
        except requests.RequestException as error:
            raise Unavailable(f"GitHub could not be reached ({type(error).__name__}).") from None
        except GithubException as error:
            failure = classify(error)
        if isinstance(failure, Refused) and failure.status == 401 and self._renew and not renewed:
            self._renew()
            return self._call(send, renewed=True)
        raise failure
