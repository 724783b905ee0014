"""A loopback OpenAI-compatible server whose replies are scripted by role.

    with ScriptedServer({"thinker": "Answer: 7", "evaluator": ["pass", "fail"]}) as server:
        ...  # use server.url, then read server.requests

A role maps to a reply, to a list of replies used in order (the last repeats), or to a function of the
request. A reply is a string, a dict (sent as JSON), `Say`, `Many`, `Fail` or `Raw`.
"""

import contextlib
import json
import math
import re
import selectors
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import zip_longest

IMAGE_TOKENS = 256
COMMON_FIELDS = {
    *("model", "messages", "max_tokens", "max_completion_tokens", "n", "seed", "stop"),
    *("stream", "stream_options"),
    *("temperature", "top_p", "top_k", "min_p", "presence_penalty", "frequency_penalty"),
    *("logprobs", "top_logprobs", "response_format", "chat_template_kwargs"),
}
FIELDS = {
    "vllm": COMMON_FIELDS
    | {"structured_outputs", "repetition_penalty", "continue_final_message", "add_generation_prompt"},
    "llamacpp": COMMON_FIELDS | {"grammar", "repeat_penalty"},
}


@dataclass
class Say:
    text: str
    probabilities: dict | None = None
    """The likeliest first tokens, with their probabilities."""
    logprob: float = -0.01
    finish: str = "stop"
    reasoning: str | None = None


@dataclass
class Many:
    """The n candidates of one request. They are reused in turn if there are too few."""

    replies: list


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """A 200 with exactly this body."""

    body: bytes
    kind: str = "application/json"


@dataclass
class Seen:
    """A request that the server received. Times are from `time.monotonic`."""

    body: dict
    headers: dict
    start: float
    end: float | None = None
    delay: float = 0
    """A script sets it to hold back this reply alone."""
    hung_up: threading.Event = field(default_factory=threading.Event, compare=False)
    """Set if the client left while the reply was held back."""

    @property
    def role(self):
        return self.headers.get("x-docjury-role")

    @property
    def specialist(self):
        return self.headers.get("x-docjury-specialist")

    @property
    def parts(self):
        contents = (message["content"] for message in self.body["messages"])
        return [p for c in contents for p in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def images(self):
        return sum(part["type"] == "image_url" for part in self.parts)

    @property
    def max_tokens(self):
        return self.body.get("max_completion_tokens", self.body.get("max_tokens"))

    @property
    def continues(self):
        return self.body["messages"][-1]["role"] == "assistant"

    @property
    def choices(self):
        """The words that the reply is constrained to, in vLLM's dialect."""
        return self.body.get("structured_outputs", {}).get("choice", [])


_ports_used = set()


def _listening(port):
    """On a port that no earlier server of this process had, since a client remembers which engine it met there."""
    while True:
        http = _Http(("127.0.0.1", port), _Handler)
        if port or http.server_port not in _ports_used:
            _ports_used.add(http.server_port)
            return http
        http.server_close()


class ScriptedServer:
    def __init__(
        self,
        script=None,
        delay=0,
        dialect="vllm",
        *,
        model="scripted",
        adapters=(),
        port=0,
        context=32768,
        slots=None,
        keep_images=True,
    ):
        """`keep_images=False` drops the images' data from `requests`, for long benchmarks."""
        self.script = {} if script is None else script
        self.delay, self.dialect, self.model, self.adapters = delay, dialect, model, adapters
        self.context, self.slots, self.keep_images = context, slots, keep_images
        self.requests, self.connections = [], 0
        self._turns, self._pages, self._lock = {}, set(), threading.Lock()
        self._http = _listening(port)
        self._http.scripted, self._http.connections = self, set()
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """Goes down as a killed server does, with its open connections."""
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self._http.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def listing(self):
        base = {"id": self.model, "object": "model", "owned_by": self.dialect, "root": self.model}
        base |= (
            {"max_model_len": self.context} if self.dialect == "vllm" else {"meta": {"n_ctx": self.context}}
        )
        adapters = [base | {"id": name, "root": name, "parent": self.model} for name in self.adapters]
        return {"object": "list", "data": [base, *adapters]}

    def answer(self, seen):
        """The body of a completion, a `Fail` or a `Raw`."""
        reply = self._refusal(seen) or self._next_reply(seen)
        if isinstance(reply, Fail | Raw):
            return reply
        replies = reply.replies if isinstance(reply, Many) else [reply]
        said = [_as_say(replies[i % len(replies)]) for i in range(seen.body.get("n", 1))]
        counts = [len(_tokens(say.text)) + len(_tokens(say.reasoning or "")) for say in said]
        written = sum(counts) if self.dialect == "vllm" else counts[0]
        read = len(seen.text) // 4 + IMAGE_TOKENS * seen.images + 1
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": seen.body["model"],
            "choices": [self._choice(seen, index, say) for index, say in enumerate(said)],
            "usage": {
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
                "prompt_tokens_details": {"cached_tokens": self._cached(seen)},
            },
        }

    def _refusal(self, seen):
        body = seen.body
        if unknown := body.keys() - FIELDS[self.dialect]:
            return Fail(400, f"Unknown request fields: {sorted(unknown)}")
        if body["model"] not in (self.model, *self.adapters):
            return Fail(404, f"The model `{body['model']}` does not exist.")
        if body.get("n", 1) > 1 and not body.get("temperature"):
            return Fail(400, "n must be 1 when using greedy sampling")
        if body.get("n", 1) > (self.slots or math.inf):
            return Fail(400, f"Field 'n': Value must be between 1 <= value <= {self.slots}")
        if self.dialect == "vllm" and body.get("top_logprobs", 0) > 20:
            return Fail(400, "Requested sample logprobs is greater than max allowed: 20")
        continued = body.get("continue_final_message") and body.get("add_generation_prompt") is False
        if self.dialect == "vllm" and seen.continues != bool(continued):
            return Fail(400, "Continuing needs continue_final_message and add_generation_prompt=false")
        return None

    def _next_reply(self, seen):
        key = next((k for k in (f"{seen.specialist}_specialist", seen.role) if k in self.script), None)
        if key is None:
            return Fail(400, f"No script for the role {seen.role}")
        reply = self.script[key]
        if isinstance(reply, list):
            with self._lock:
                listed, turn = self._turns.get(key, (None, 0))
                turn = turn if listed is reply else 0
                self._turns[key] = (reply, turn + 1)
            reply = reply[min(turn, len(reply) - 1)]
        return reply(seen) if callable(reply) else reply

    def _cached(self, seen):
        """The tokens up to the last image that an earlier request began with too."""
        prefix, size, cached = None, 0, 0
        for part in seen.parts:
            image = part["type"] == "image_url"
            content = part["image_url"]["url"] if image else part["text"]
            prefix = hash((prefix, len(content), content[:: len(content) // 4096 + 1]))
            size += IMAGE_TOKENS if image else len(content) // 4
            if image:
                cached = size if prefix in self._pages else cached
                self._pages.add(prefix)
        return cached

    def _choice(self, seen, index, say):
        repeated = seen.parts[-1]["text"] if seen.continues and self.dialect == "llamacpp" else ""
        message = {"role": "assistant", "content": repeated + say.text}
        if say.reasoning is not None:
            name = "reasoning" if self.dialect == "vllm" else "reasoning_content"
            message |= {name: say.reasoning, "content": message["content"] or None}
        logprobs = {"content": _logprobs(say, seen.body.get("top_logprobs", 0))}
        return {
            "index": index,
            "message": message,
            "finish_reason": say.finish,
            "logprobs": logprobs if seen.body.get("logprobs") else None,
        }


def hanging(server, role):
    """The role's next reply is held back until its client leaves. The event is set when that request comes."""
    reached, usual = threading.Event(), server.script[role]

    def reply(seen):
        server.script[role], seen.delay = usual, 120
        reached.set()
        return "too late"

    server.script[role] = reply
    return reached


def _as_say(reply):
    return reply if isinstance(reply, Say) else Say(reply if isinstance(reply, str) else json.dumps(reply))


def _tokens(text):
    return re.findall(r"\s*\S+|\s+", text)


def _logprobs(say, count):
    content = []
    for place, token in enumerate(_tokens(say.text)):
        top = {token: say.logprob}
        if place == 0 and say.probabilities:
            top = {text: math.log(p) if p else -9999.0 for text, p in say.probabilities.items()}
        likeliest = sorted(top.items(), key=lambda item: -item[1])[:count]
        content.append(
            {
                "token": token,
                "logprob": top.get(token, say.logprob),
                "top_logprobs": [{"token": text, "logprob": logprob} for text, logprob in likeliest],
            }
        )
    return content


def _streamed(completion, body):
    """The completion as server-sent events: a token each, with the candidates taking turns."""
    head = {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    candidates = []
    for choice in completion["choices"]:
        message, places = choice["message"], (choice["logprobs"] or {}).get("content", [])
        said = [
            {"delta": {key: token}}
            for key in ("reasoning", "reasoning_content", "content")
            for token in _tokens(message.get(key) or "")
        ]
        for piece, place in zip(reversed(said), reversed(places), strict=False):
            piece["logprobs"] = {"content": [place]}
        pieces = [
            {"delta": {"role": "assistant"}},
            *said,
            {"delta": {}, "finish_reason": choice["finish_reason"]},
        ]
        candidates.append([{"choices": [piece | {"index": choice["index"]}]} for piece in pieces])
    events = [event for turn in zip_longest(*candidates) for event in turn if event]
    if body.get("stream_options", {}).get("include_usage"):
        events.append({"choices": [], "usage": completion["usage"]})
    lines = [*(json.dumps(head | event, ensure_ascii=False) for event in events), "[DONE]"]
    return Raw("".join(f"data: {line}\n\n" for line in lines).encode(), "text/event-stream")


class _Http(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.scripted.connections += 1
        self.server.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):  # Tests cancel and kill their clients.
            super().handle()
        self.server.connections.discard(self.connection)

    def do_GET(self):
        scripted = self.server.scripted
        pages = {"/v1/models": scripted.listing(), "/health": {}}
        if scripted.slots:
            pages["/props"] = {"total_slots": scripted.slots}
        self._send(pages.get(self.path, Fail(404, "Not found")))

    def do_POST(self):
        scripted, length = self.server.scripted, int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        if self.path != "/v1/chat/completions":
            return self._send(Fail(404, "Not found"))
        seen = Seen(json.loads(body), {k.lower(): v for k, v in self.headers.items()}, time.monotonic())
        scripted.requests.append(seen)
        try:
            reply = scripted.answer(seen)
        except Exception as error:  # A 400 reaches the test at once, where a 500 would be retried.
            reply = Fail(400, f"The script raised {error!r}")
        if not scripted.keep_images:
            for part in seen.parts:
                part.get("image_url", {}).clear()
        if self._is_closed_within(seen.start + (seen.delay or scripted.delay) - time.monotonic()):
            seen.hung_up.set()
            raise ConnectionResetError
        seen.end = time.monotonic()
        self._send(
            _streamed(reply, seen.body) if seen.body.get("stream") and isinstance(reply, dict) else reply
        )

    def _is_closed_within(self, seconds):
        if seconds <= 0:
            return False
        with selectors.DefaultSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            return bool(selector.select(seconds))

    def _send(self, reply):
        status, headers = 200, {"Content-Type": reply.kind} if isinstance(reply, Raw) else {}
        if isinstance(reply, Fail):
            status, headers = reply.status, reply.headers
            reply = {"error": {"message": reply.message, "code": status}}
        body = reply.body if isinstance(reply, Raw) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
