"""The client against services that take less than vLLM does."""

import asyncio
import email.utils
import select
import socket
import socketserver
import threading
import time

import pytest
from werkzeug.serving import make_server, make_ssl_devcert

from model.client import Client, TooLong, Unavailable
from settings.model import ModelSettings
from tests.fake_vllm import FakeHosted, error
from tests.loopback import Quiet
from tests.model.specs import LISTS_PROOF

HELLO = [{"role": "user", "content": "Hello."}]
STANDARD = {"model", "messages", "n", "temperature", "max_tokens", "max_completion_tokens"}


def reasoning(body):
    if unknown := body.keys() - STANDARD:
        return error(400, f"Unknown parameter: '{min(unknown)}'.")
    if "max_tokens" in body:
        return error(400, "'max_tokens' is not supported here. Use 'max_completion_tokens'.")
    if body.get("temperature", 1) != 1:
        return error(400, "Unsupported value: 'temperature' must be the default (1).")


def validating(body):
    unknown = body.keys() - (STANDARD - {"n", "max_completion_tokens"})
    faults = [{"type": "extra_forbidden", "loc": ["body", name]} for name in unknown]
    return ({"object": "error", "message": {"detail": faults}}, 422) if faults else None


def short(body):
    if body.get("n", 1) != 1:
        return error(400, "Invalid n value (only n = 1 is supported)")
    if body["max_tokens"] > 4096:
        return error(400, "Invalid max_tokens value, the valid range is [1, 4096]")


def vague(body):
    if "n" in body:
        return [{"error": {"message": "Only one candidate can be asked for."}}], 400


async def ask(client, n=2):
    return await client.sample(HELLO, n=n, temperature=0.7, tokens=16_000)


@pytest.mark.parametrize(
    ("rules", "fields"),
    [
        (reasoning, {"n", "max_completion_tokens"}),
        (validating, {"temperature", "max_tokens"}),
        (short, {"temperature", "max_tokens", "cache_salt"}),
        (vague, {"temperature", "max_tokens", "cache_salt"}),
    ],
)
async def test_what_a_service_refuses_is_left_out_from_then_on(rules, fields):
    with FakeHosted(rules) as service:
        async with Client(ModelSettings(url=service.url, name="large"), tenant="public") as client:
            await ask(client)
            service.calls.clear()
            samples = await ask(client)
    assert len(samples.replies) == 2 and len(service.calls) == samples.usage.requests
    assert {frozenset(call.body) for call in service.calls} == {
        frozenset({"model", "messages", *fields})
    }


async def test_a_refusal_of_something_else_changes_no_later_request(vllm):
    async with Client(ModelSettings(url=vllm.url), tenant="public") as client:
        vllm.faults.extend([400, 400])
        with pytest.raises(Unavailable, match="400"):
            await ask(client)
        await ask(client)
    assert vllm.calls[-1].body == vllm.calls[0].body


async def test_a_search_is_proved_and_its_tokens_are_those_billed(search):
    with FakeHosted(reasoning, reply=lambda call: call.split(LISTS_PROOF)) as service:
        service.listing = 403
        found = await search(url=service.url, name="large")
    assert found.proof and found.notes == []
    assert (found.usage.requests, found.usage.tokens) == (1, service.billed)
    assert not found.usage.estimated and "1 request:" in str(found.usage)


async def test_each_fault_of_the_operator_is_named():
    with FakeHosted(reasoning) as service:
        async with Client(ModelSettings(url=service.url)) as client:
            with pytest.raises(Unavailable, match="LEMMABOT_MODEL_NAME"):
                await ask(client)
        service.window = 100
        async with Client(ModelSettings(url=service.url, name="large")) as client:
            with pytest.raises(TooLong):
                await ask(client)


async def test_a_reply_may_come_in_parts(vllm):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Yes."}]
    vllm.reply = lambda _: {"content": parts}
    async with Client(ModelSettings(url=vllm.url)) as client:
        assert (await ask(client, n=1)).replies == ["Yes."]


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_holds_back_every_request(as_date, vllm):
    times, resume = [], time.time() + 1
    vllm.reply = lambda _: times.append(time.time()) or "Yes."
    vllm.faults.append((429, email.utils.formatdate(resume + 1, usegmt=True) if as_date else 1))
    async with Client(ModelSettings(url=vllm.url, retries=1, requests=1)) as client:
        await asyncio.gather(ask(client), ask(client))
    assert len(times) == 4 and min(times) >= resume


async def test_a_named_wait_uses_up_no_retry_unless_it_outlasts_the_timeout(vllm):
    async with Client(ModelSettings(url=vllm.url, retries=0)) as client:
        vllm.faults.extend([(429, 0.01), (503, 0.01)] * 3)
        assert await ask(client)
        vllm.faults.append((429, 86_400))
        for _ in range(2):
            with pytest.raises(Unavailable, match="429"):
                await ask(client)
    assert len(vllm.calls) == 8


@pytest.fixture
def secure(vllm, tmp_path, monkeypatch):
    """The port on which the fake server speaks TLS."""
    pair = make_ssl_devcert(str(tmp_path / "tls"), host="localhost")
    monkeypatch.setenv("SSL_CERT_FILE", pair[0])
    server = make_server("127.0.0.1", 0, vllm.app, True, request_handler=Quiet, ssl_context=pair)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server.server_port
    server.shutdown()


async def test_https_goes_through_the_operators_proxy(secure, monkeypatch):
    seen = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            seen.append(self.request.recv(65536))
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", secure)) as far:
                other = {self.request: far, far: self.request}
                while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                    seen.append(data)
                    other[source].sendall(data)

    settings = ModelSettings(url=f"https://localhost:{secure}/v1", api_key="k3y-k3y")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
        for exempt in ("localhost", "elsewhere.invalid"):
            assert not seen
            monkeypatch.setenv("no_proxy", exempt)
            async with Client(settings) as client:
                assert await ask(client)
        proxy.shutdown()
    assert seen[0].startswith(b"CONNECT localhost") and b"k3y-k3y" not in b"".join(seen)
