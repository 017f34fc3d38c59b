"""Requests to an OpenAI-compatible server, and vLLM's adapters."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, Self

import httpx2
import openai

from model.dialect import Dialect
from model.pacing import Pacer, retry_after
from model.prompts import Message, estimate
from model.usage import Usage
from prover.errors import InputError, LemmabotError
from settings.model import DEFAULT_MODEL, ModelSettings

DEFAULT_WINDOW = 32_768
# After its retries have failed, a server is left alone for this long.
PAUSE_SECONDS = 30

# What vLLM and the hosted services call a model's context length in their lists.
_WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")
_TOO_LONG = re.compile(r"context.(length|window|size)|too long|input token count", re.IGNORECASE)


class Unavailable(LemmabotError):
    """The server gave no usable answer."""


class TooLong(Unavailable):
    """The prompt does not fit the model's window."""


class _Unknown(Unavailable):
    """The server has no such model or route."""


class _Refused(Unavailable):
    """The server found fault with one request, and may well take the next."""

    def __init__(self, cause: str, said: str) -> None:
        super().__init__(cause)
        self.said = said


class _Busy(Unavailable):
    """The server has said when to ask again."""


@dataclass(frozen=True)
class Adapter:
    name: str
    path: str
    """As the server sees it."""


@dataclass(frozen=True)
class Samples:
    replies: list[str]
    usage: Usage

    @classmethod
    def uncounted(cls, messages: Sequence[Message], replies: list[str]) -> Self:
        said = [Message(role="assistant", content=reply) for reply in replies]
        return cls(replies, Usage(1, estimate(messages), estimate(said), estimated=True))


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
        """`tenant` names whose code is sent: different tenants never share the prefix cache."""
        if not settings.url:
            raise InputError("No model server is set. Give --model-url or LEMMABOT_MODEL_URL.")
        self.version = adapter.name if adapter else settings.name
        self._adapter = adapter
        self._tenant = tenant
        self._dialect = Dialect()
        self._max_wait = settings.timeout
        self._pacer = Pacer(max_wait=settings.timeout)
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
            http_client=openai.DefaultAsyncHttpxClient(
                # A redirect would take the code to a host that nobody configured.
                follow_redirects=False,
                # A proxy only tunnels TLS, but it would read plain HTTP.
                trust_env=httpx2.URL(settings.url).scheme == "https",
                event_hooks={"request": [self._pacer.before], "response": [self._pacer.after]},
            ),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._api.close()

    async def models(self, *, needed: bool = True) -> dict[str, dict[str, Any]]:
        """What the server lists, by name. Empty if it has no such list.

        A key may be good for chat alone, so a list that is not `needed` may also be refused.
        """
        with self._guard():
            try:
                listed = (await self._api.get("models", cast_to=httpx2.Response)).json()
            except openai.APIStatusError as error:
                if error.status_code in ((404,) if needed else (400, 401, 403, 404, 405)):
                    return {}
                raise
            entries = listed if isinstance(listed, list) else listed["data"]
            return {entry["id"]: entry for entry in entries}

    async def window(self) -> int:
        """The model's context length. The first call also finds its name, if none was set."""
        async with self._asking:
            if not (self._window and self.version):
                listed = await self._while_busy(partial(self.models, needed=False))
                bases = {name: entry for name, entry in listed.items() if not entry.get("parent")}
                only = next(iter(bases)) if len(bases) == 1 else DEFAULT_MODEL
                self.version = self.version or only
                entry = bases.get(self.version) or bases.get(only, {})
                lengths = (entry[key] for key in _WINDOW_KEYS if entry.get(key))
                self._window = self._window or int(next(lengths, DEFAULT_WINDOW))
        return self._window

    async def sample(
        self, messages: Sequence[Message], *, n: int, temperature: float, tokens: int
    ) -> Samples:
        await self.window()
        ask = partial(self._sample, messages, temperature=temperature, tokens=tokens)
        if "n" not in self._dialect.omitted:
            return await ask(n=n)
        outcomes = await asyncio.gather(*(ask(n=1) for _ in range(n)), return_exceptions=True)
        if not (found := [each for each in outcomes if isinstance(each, Samples)]):
            raise next(each for each in outcomes if isinstance(each, BaseException))
        usage = sum((each.usage for each in found), Usage())
        return Samples([reply for each in found for reply in each.replies], usage)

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

    async def _sample(self, messages: Sequence[Message], **wanted: Any) -> Samples:
        """Ask, and ask again without what the server refuses. What works is kept for later."""
        async with self._slots:
            dialect, loaded = self._dialect, False
            while True:
                fields = dialect.fields(**wanted, salt=self._tenant)
                try:
                    samples = await self._while_busy(partial(self._complete, messages, fields))
                except _Unknown as error:
                    if not self._adapter:
                        raise Unavailable(
                            f"{error}; check the URL and LEMMABOT_MODEL_NAME"
                        ) from None
                    if loaded:
                        raise
                    await self.load(self._adapter)  # A server forgets them when it restarts.
                    loaded = True
                except _Refused as refusal:
                    if not (plainer := dialect.after(refusal.said, fields)):
                        raise
                    dialect = plainer
                else:
                    self._dialect = dialect
                    return samples

    async def _while_busy[T](self, request: Callable[[], Awaitable[T]]) -> T:
        """Go on asking a busy server, at the times that it names, for as long as the timeout."""
        deadline = time.monotonic() + self._max_wait
        while True:
            try:
                return await request()
            except _Busy:
                if time.monotonic() + self._pacer.left > deadline:
                    raise

    async def _complete(self, messages: Sequence[Message], fields: dict[str, Any]) -> Samples:
        body = {"model": self.version, "messages": messages, **fields}
        with self._guard():
            response = await self._api.post("chat/completions", body=body, cast_to=httpx2.Response)
            answer = response.json()
            replies = [_text(each["message"]) for each in answer["choices"][: fields.get("n", 1)]]
            if not replies:
                raise ValueError("no choices")
            counts = answer.get("usage") or {}
            if not (prompt := int(counts.get("prompt_tokens") or 0)):
                return Samples.uncounted(messages, replies)
            # Some count hidden reasoning only in the total.
            rest = int(counts.get("total_tokens") or 0) - prompt
            return Samples(
                replies, Usage(1, prompt, max(counts.get("completion_tokens") or 0, rest))
            )

    @contextmanager
    def _guard(self, *, pauses: bool = True) -> Iterator[None]:
        """Turn each way of failing into `Unavailable`, and pause requests after a failure."""
        if self._failure and time.monotonic() < self._failure[0]:
            raise self._failure[1]
        try:
            yield
            return
        except openai.APIStatusError as error:
            failure = _failure(error)
        except openai.APITimeoutError:
            failure = Unavailable("the server did not answer in time")
        except openai.APIConnectionError:
            failure = Unavailable("the connection to the server failed")
        except ValueError, KeyError, TypeError, AttributeError:
            failure = Unavailable("the server's answer is not that of an OpenAI-compatible API")
        if pauses and (type(failure) is Unavailable or self._pacer.left > self._max_wait):
            seconds = max(PAUSE_SECONDS, self._pacer.left)
            self._failure = (time.monotonic() + seconds, Unavailable(str(failure)))
        raise failure


def _failure(error: openai.APIStatusError) -> Unavailable:
    status = error.status_code
    if status == 401:  # Its message may quote the key, and ours goes into pull requests.
        return Unavailable("the server answered 401; set LEMMABOT_MODEL_API_KEY to a valid key")
    body = error.body
    said = str((body.get("message") if isinstance(body, dict) else None) or body or "no reason")
    cause = f"the server answered {status} ({said[:200]})"
    if status == 413 or (status in (400, 422) and _TOO_LONG.search(said)):
        return TooLong(cause)
    if status in (400, 422):
        return _Refused(cause, said)
    if status == 404:
        return _Unknown(cause)
    return _Busy(cause) if (retry_after(error.response) or 0) > 0 else Unavailable(cause)


def _text(message: dict[str, Any]) -> str:
    """The reply, with any reasoning that the server split off put back in front of it."""
    thought = message.get("reasoning") or message.get("reasoning_content")
    if isinstance(content := message.get("content"), list):
        content = "".join(part.get("text") or "" for part in content)
    text = f"<think>{thought}</think>\n{content}" if thought and content else content or thought
    return (text or "").encode(errors="replace").decode()
