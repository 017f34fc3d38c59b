"""A loopback server that behaves like vLLM, with replies from a function."""

import re
import socket
import threading
from collections import deque
from dataclasses import dataclass

from flask import Flask, request

from model.settings import DEFAULT_MODEL
from tests.loopback import Server


@dataclass
class Call:
    body: dict
    headers: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def mode(self):
        """Which of the packaged templates it came from."""
        marks = {"## Problem": "decompose", "Goal (Line": "prove", "giving up": "give_up"}
        return next((mode for mark, mode in marks.items() if mark in self.prompt), "fix")

    @property
    def theorem(self):
        """The name and the signature of the target."""
        return re.findall(r"^theorem (\S+) ((?:.|\n )*?) := by", self.prompt, re.MULTILINE)[-1]

    def split(self, script, *lemmas):
        """A decomposition reply."""
        name, signature = self.theorem
        stated = "".join(f"lemma {lemma} := by sorry\n\n" for lemma in lemmas)
        code = f"{stated}theorem {name} {signature} := by\n  {script}"
        return f"<reasoning>\nA plan.\n</reasoning>\n\n```lean\n{code}\n```"


def edit(search, replace):
    block = f"<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE"
    return f"```reasoning\nA thought.\n```\n\n```diff\n{block}\n```"


class FakeVllm:
    def __init__(self, reply=lambda call: "I cannot."):
        self.reply = reply
        """Gives a choice's text, or its whole message."""
        self.calls = []
        self.faults = deque()
        """How the next completions fail: a status, "hang", "drop" or "html"."""
        self.adapters = {}
        self.key = self.redirect = None
        self.window, self.listed_window = 32768, None
        self.delay = 0.0
        self.max_choices = 16384
        self.busiest = self._busy = 0
        self._lock, self._stopped = threading.Lock(), threading.Event()
        app = Flask(__name__)
        app.before_request(self._authorize)
        app.get("/v1/models")(self._models)
        app.post("/v1/chat/completions")(self._chat)
        app.post("/v1/load_lora_adapter")(self._load)
        app.post("/v1/unload_lora_adapter")(self._unload)
        self._server = Server(app)
        self.url = f"{self._server.url}/v1"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._server.stop()

    def restart(self):
        self.adapters.clear()

    def _authorize(self):
        if self.redirect:
            return "", 307, {"Location": self.redirect + request.path.removeprefix("/v1")}
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return {"error": "Unauthorized"}, 401

    def _models(self):
        base = {"id": DEFAULT_MODEL, "max_model_len": self.listed_window or self.window}
        adapters = [{"id": name, "parent": DEFAULT_MODEL} for name in self.adapters]
        return {"object": "list", "data": [base | {"parent": None}, *adapters]}

    def _load(self):
        name = request.json["lora_name"]
        if name in self.adapters:
            return error(400, f"The lora adapter '{name}' has already been loaded.")
        self.adapters[name] = request.json["lora_path"]
        return f"Success: LoRA adapter '{name}' added successfully."

    def _unload(self):
        if self.adapters.pop(request.json["lora_name"], None) is None:
            return error(404, "The lora adapter cannot be found.")
        return "Success: LoRA adapter removed successfully."

    def _chat(self):
        call = Call(request.json, dict(request.headers))
        body, size = call.body, len(call.prompt) // 3
        with self._lock:
            self.calls.append(call)
            fault = self.faults.popleft() if self.faults else None
        if fault:
            return self._fail(fault)
        if body["model"] not in (DEFAULT_MODEL, *self.adapters):
            return error(404, f"The model `{body['model']}` does not exist.")
        if max(size, body["max_tokens"]) > self.window:
            return error(400, f"This model's maximum context length is {self.window} tokens.")
        self._wait()
        replies = [self.reply(call) for _ in range(min(body.get("n", 1), self.max_choices))]
        messages = [{"content": r} if isinstance(r, str) else r for r in replies]
        used = sum(len(message["content"] or "") // 3 for message in messages)
        return {
            "model": body["model"],
            "choices": [
                {"index": index, "message": {"role": "assistant"} | m, "finish_reason": "stop"}
                for index, m in enumerate(messages)
            ],
            "usage": {"prompt_tokens": size, "total_tokens": size + used},
        }

    def _wait(self):
        with self._lock:
            self._busy += 1
            self.busiest = max(self.busiest, self._busy)
        self._stopped.wait(self.delay)
        with self._lock:
            self._busy -= 1

    def _fail(self, fault):
        if fault == "hang":
            self._stopped.wait()
        if fault == "drop":
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        if isinstance(fault, str):
            return "<html>Welcome</html>"
        return *error(fault, "Scripted failure."), {"Retry-After": "0.01"}


def error(status, message):
    return {"error": {"message": message, "type": "Error", "param": None, "code": status}}, status
