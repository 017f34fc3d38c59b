"""Loopback servers that behave like vLLM and like hosted services, with scripted replies."""

import json
import re
import socket
import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from flask import Flask, request

from settings.model import DEFAULT_MODEL, MAX_LORA_RANK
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
        """How the next completions fail: a status, one with its Retry-After, "hang", "drop" or
        "html"."""
        self.adapters = {}
        self.key = self.redirect = None
        self.window, self.listed_window = 32768, None
        self.delay = 0.0
        self.max_choices = 16384
        self.billed = self.busiest = self._busy = 0
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self.app = app = Flask(__name__)
        app.before_request(self._authorize)
        app.get("/v1/models")(self._models)
        app.post("/v1/chat/completions")(self._chat)
        app.post("/v1/load_lora_adapter")(self._load)
        app.post("/v1/unload_lora_adapter")(self._unload)
        # vLLM mounts these for SageMaker, and its key does not guard them.
        app.post("/invocations", endpoint="invocations")(self._chat)
        app.post("/adapters", endpoint="adapters")(lambda: self._add(**request.json))
        app.get("/health")(lambda: "")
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
        guarded = self.key and request.path.startswith(("/v1", "/v2", "/inference", "/cohere"))
        if guarded and request.headers.get("Authorization") != f"Bearer {self.key}":
            return {"error": "Unauthorized"}, 401

    def _models(self):
        base = {"id": DEFAULT_MODEL, "max_model_len": self.listed_window or self.window}
        adapters = [{"id": name, "parent": DEFAULT_MODEL} for name in self.adapters]
        return {"object": "list", "data": [base | {"parent": None}, *adapters]}

    def _load(self):
        return self._add(request.json["lora_name"], request.json["lora_path"])

    def _add(self, name, src):
        if not name or not src or name == DEFAULT_MODEL:
            return error(400, "An adapter needs a name of its own, and a path.")
        if name in self.adapters:
            return error(400, f"The lora adapter '{name}' has already been loaded.")
        if not (config := Path(src, "adapter_config.json")).is_file():
            return error(404, f"No adapter found for {src}.")
        lora = json.loads(config.read_text())
        if lora["r"] > MAX_LORA_RANK or lora.get("use_dora") or lora.get("modules_to_save"):
            return error(500, "This kind of adapter is not supported.")
        self.adapters[name] = src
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
        limit = body.get("max_completion_tokens") or body.get("max_tokens") or self.window
        if refusal := self._refusal(body, size, limit):
            return refusal
        self._wait()
        room = 3 * min(limit, self.window - size)
        choices, used = [], 0
        for index in range(min(body.get("n", 1), self.max_choices)):
            message, end = self.reply(call), "stop"
            if isinstance(message, str):
                message, end = {"content": message[:room]}, "length" if message[room:] else end
            used += len(message["content"] or "") // 3
            message = {"role": "assistant"} | message
            choices.append({"index": index, "message": message, "finish_reason": end})
        usage = {"prompt_tokens": size, "completion_tokens": used, "total_tokens": size + used}
        with self._lock:
            self.billed += size + used
        return {"model": body["model"], "choices": choices, "usage": usage}

    def _refusal(self, body, size, limit):
        if body["model"] not in (DEFAULT_MODEL, *self.adapters):
            return error(404, f"The model `{body['model']}` does not exist.")
        if not re.fullmatch(r"[^@/\\\0]{1,128}", body.get("cache_salt", "none")):
            return error(400, "Parameter 'cache_salt' is not valid.")
        if body.get("n", 1) > 1 and body.get("temperature") == 0:
            return error(400, "n must be 1 when using greedy sampling.")
        if max(size, limit) > self.window:
            return error(400, f"This model's maximum context length is {self.window} tokens.")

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
        if isinstance(fault, tuple):
            return *error(fault[0], "Slow down."), {"Retry-After": str(fault[1])}
        return error(fault, "Scripted failure.")


class FakeHosted(FakeVllm):
    """A service with many models and no adapters, which refuses what `rules` find fault with."""

    def __init__(self, rules, **kw):
        self.rules, self.listing = rules, 200
        super().__init__(**kw)

    def _models(self):
        return {"data": [{"id": name} for name in ("large", "small")]}, self.listing

    def _refusal(self, body, size, limit):
        if body["model"] not in ("large", "small"):
            return error(404, "No such model.")
        if size + limit > self.window:
            return error(400, "The prompt is too long.")
        return self.rules(body)


def error(status, message):
    return {"error": {"message": message, "type": "Error", "param": None, "code": status}}, status
