"""Requests to an OpenAI-compatible server, and vLLM's adapters."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, Self

import httpx2
import openai

from model.prompts import Message
from model.settings import DEFAULT_MODEL, ModelSettings
from prover.errors import InputError, LemmabotError

DEFAULT_WINDOW = 32_768
# After its retries have failed, a server is left alone for this long.
PAUSE_SECONDS = 30


class Unavailable(LemmabotError):
    """The server gave no usable answer."""


class TooLong(Unavailable):
    """The prompt does not fit the model's window."""


class _Unknown(Unavailable):
    """The server has no such model or route."""


@dataclass(frozen=True)
class Adapter:
    name: str
    path: str
    """As the server sees it."""


@dataclass(frozen=True)
class Samples:
    replies: list[str]
    tokens: int | None
    """In the prompt and the replies together, if the server counts them."""


class Sampler(Protocol):
    version: str | None

    async def window(self) -> int: ...

    async def sample(
        self, messages: Sequence[Message], *, n: int, temperature: float, tokens: int
    ) -> Samples:
        """Between one and `n` replies of at most `tokens` each."""
        ...


class Client:
    """One model on one server. Every method raises `Unavailable` when the server fails."""

    def __init__(
        self, settings: ModelSettings, *, adapter: Adapter | None = None, tenant: str | None = None
    ) -> None:
        """Requests of different tenants never share the server's prefix cache."""
        if not settings.url:
            raise InputError("No model server is set. Give --model-url or LEMMABOT_MODEL_URL.")
        self.version = adapter.name if adapter else settings.name
        self._adapter = adapter
        self._extra = {"cache_salt": tenant} if tenant else {}
        self._window = settings.window
        self._slots = asyncio.Semaphore(settings.requests)
        self._asking = asyncio.Lock()
        self._failure: tuple[float, Unavailable] | None = None
        self._api = openai.AsyncOpenAI(
            base_url=settings.url,
            # Left unset, the user's key for OpenAI would be sent to this server.
            api_key=settings.api_key.get_secret_value() if settings.api_key else "none",
            timeout=httpx2.Timeout(settings.timeout, connect=5),
            max_retries=settings.retries,
            # A redirect or a proxy would take the code to a host that nobody configured.
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=False),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._api.close()

    async def models(self) -> dict[str, dict[str, Any]]:
        """What the server lists, by name. Empty if it has no such list."""
        try:
            with self._guard():
                listed = await self._api.get("models", cast_to=httpx2.Response)
                return {entry["id"]: entry for entry in listed.json()["data"]}
        except _Unknown:
            return {}

    async def window(self) -> int:
        """The model's context length. The first call also finds its name, if none was set."""
        async with self._asking:
            if not (self._window and self.version):
                bases = {k: v for k, v in (await self.models()).items() if not v.get("parent")}
                only = next(iter(bases)) if len(bases) == 1 else DEFAULT_MODEL
                self.version = self.version or only
                entry = bases.get(self.version) or bases.get(only, {})
                self._window = self._window or entry.get("max_model_len") or DEFAULT_WINDOW
        return self._window

    async def sample(
        self, messages: Sequence[Message], *, n: int, temperature: float, tokens: int
    ) -> Samples:
        await self.window()
        body: dict[str, Any] = {"model": self.version, "messages": messages, "n": n, **self._extra}
        body |= {"temperature": temperature, "max_tokens": tokens}
        async with self._slots:
            try:
                return await self._complete(body)
            except _Unknown:
                if not self._adapter:
                    raise
                await self.load(self._adapter)  # A server forgets its adapters when it restarts.
                return await self._complete(body)

    async def load(self, adapter: Adapter) -> None:
        """Have vLLM serve an adapter, unless it does already."""
        body = {"lora_name": adapter.name, "lora_path": adapter.path}
        async with self._asking:
            if adapter.name in await self.models():
                return
            try:
                with self._guard(pauses=False):
                    await self._api.post("load_lora_adapter", body=body, cast_to=str)
            except Unavailable as error:
                if adapter.name not in await self.models():  # Another worker may have been first.
                    raise Unavailable(f"{adapter.name} could not be loaded: {error}") from None

    async def unload(self, name: str) -> None:
        if name in await self.models():
            with self._guard():
                await self._api.post("unload_lora_adapter", body={"lora_name": name}, cast_to=str)

    async def _complete(self, body: dict[str, Any]) -> Samples:
        with self._guard():
            response = await self._api.post("chat/completions", body=body, cast_to=httpx2.Response)
            answer = response.json()
            replies = [_text(choice["message"]) for choice in answer["choices"][: body["n"]]]
            if not replies:
                raise ValueError("no choices")
            return Samples(replies, (answer.get("usage") or {}).get("total_tokens"))

    @contextmanager
    def _guard(self, *, pauses: bool = True) -> Iterator[None]:
        """Turn each way of failing into `Unavailable`, and spare a server that just failed."""
        if self._failure and time.monotonic() < self._failure[0]:
            raise self._failure[1]
        try:
            yield
            return
        except openai.APIStatusError as error:
            said = error.body.get("message") if isinstance(error.body, dict) else error.body
            cause = f"the server answered {error.status_code} ({str(said or 'no reason')[:200]})"
            if error.status_code == 400 and "context length" in error.message:
                raise TooLong(cause) from None
            if error.status_code == 404:
                raise _Unknown(cause) from None
            if error.status_code == 401:
                cause += "; set LEMMABOT_MODEL_API_KEY"
        except openai.APITimeoutError:
            cause = "the server did not answer in time"
        except openai.APIConnectionError:
            cause = "the connection to the server failed"
        except (ValueError, KeyError, TypeError, AttributeError):
            cause = "the server's answer is not that of an OpenAI-compatible API"
        if pauses:
            self._failure = (time.monotonic() + PAUSE_SECONDS, Unavailable(cause))
        raise Unavailable(cause)


def _text(message: dict[str, Any]) -> str:
    """The reply, with any reasoning that the server split off put back in front of it."""
    thought = message.get("reasoning") or message.get("reasoning_content")
    content = message.get("content")
    text = f"<think>{thought}</think>\n{content}" if thought and content else content or thought
    return (text or "").encode(errors="replace").decode()
