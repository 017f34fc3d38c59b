"""One file worker of Lean's language server.

`leanclient` starts `lake serve` itself, with our environment and outside the sandbox, and that
server loads every library's references and puts its workers out of reach of our limits. One
worker and one text need little of the protocol.
"""

import contextlib
import itertools
import json
import os
import re
import select
import time
from typing import Any

from prover.errors import Interrupted
from prover.lean.plain.messages import Message, from_diagnostics
from prover.lean.process import Child, Command
from prover.lean.session import Json

_HEADER = re.compile(rb"Content-Length: (\d+)\r\n\r\n")


class Worker:
    """A `lean --worker` process that elaborates one text after another.

    Lean reuses the commands that a text shares with the one before. Its imports cannot change.
    Methods raise `TimeoutError` when their seconds are up, and `Interrupted` if the process ends.
    """

    def __init__(self, command: Command, uri: str) -> None:
        (their_input, requests), (self._replies, their_output) = os.pipe(), os.pipe()
        self._requests = os.fdopen(requests, "wb")
        try:
            self.child = Child(command, keep=2000, stdio=(their_input, their_output))
        finally:
            os.close(their_input)
            os.close(their_output)
        self.text = ""
        self._uri, self._version = uri, 0
        self._ids = itertools.count()
        self._received = bytearray()
        self._diagnostics: list[Json] = []

    def elaborate(self, text: str, seconds: float) -> list[Message]:
        self.change(text)
        self.ask("textDocument/waitForDiagnostics", seconds, uri=self._uri, version=self._version)
        return from_diagnostics(self._diagnostics, text)

    def change(self, text: str) -> None:
        """Replace the text, which cancels the work on what it no longer has."""
        self.text, self._version, self._diagnostics = text, self._version + 1, []
        document = {"uri": self._uri, "version": self._version}
        if self._version == 1:
            self._send("initialize", {"capabilities": {}}, id=next(self._ids))
            document |= {"languageId": "lean4", "text": text}
            self._send("textDocument/didOpen", {"textDocument": document})
        else:
            changed = {"textDocument": document, "contentChanges": [{"text": text}]}
            self._send("textDocument/didChange", changed)

    def ask(self, method: str, seconds: float, **params: Any) -> Any:
        """The result of a request about the text, or None if the server has none."""
        number, deadline = next(self._ids), time.monotonic() + seconds
        self._send(method, {"textDocument": {"uri": self._uri}, **params}, id=number)
        while True:
            message = self._receive(deadline)
            if message.get("method") == "textDocument/publishDiagnostics":
                self._note(message["params"])
            elif "method" not in message and message.get("id") == number:
                return message.get("result")

    def close(self) -> None:
        self.child.kill()
        self.child.finished.result()
        os.close(self._replies)
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()

    def _note(self, published: Json) -> None:
        if published.get("version") == self._version:
            self._diagnostics = published["diagnostics"]

    def _send(self, method: str, params: Json, **more: int) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        body = json.dumps(message, ensure_ascii=False).encode()
        try:
            self._requests.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self._requests.flush()
        except BrokenPipeError:
            raise Interrupted(self.child.last_words()) from None

    def _receive(self, deadline: float) -> Json:
        """Read the next message, skipping what the user's code prints between messages."""
        while True:
            header = _HEADER.search(self._received)
            if header and len(self._received) >= (end := header.end() + int(header[1])):
                body = self._received[header.end() : end]
                del self._received[:end]
                with contextlib.suppress(ValueError, TypeError):
                    return dict(json.loads(body))
                continue
            poll = select.poll()
            poll.register(self._replies, select.POLLIN)
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            if not poll.poll(left * 1000):
                continue
            if not (chunk := os.read(self._replies, 2**20)):
                raise Interrupted(self.child.last_words())
            self._received += chunk
            if not _HEADER.search(self._received):
                del self._received[:-64]
