"""Records what passes between docjury and a vLLM, and finds what vLLM refused, ignored or read twice."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx2
import jsonschema
import pydantic_core
import regex

from docjury.serving.completions import Piece, whole


@dataclass(frozen=True)
class Exchange:
    role: str
    request: dict[str, Any]
    status: int
    reply: Any
    sent: float
    answered: float

    @property
    def constraint(self) -> tuple[str, Any] | None:
        if "response_format" in self.request:
            return "json", self.request["response_format"]["json_schema"]["schema"]
        return next(iter(self.request.get("structured_outputs", {}).items()), None)

    @property
    def kinds(self) -> set[str]:
        """What it asks of the server beyond a plain reply."""
        has = {
            "image": self.up_to_the_page is not None,
            "n>1": self.request.get("n", 1) > 1,
            "logprobs": self.request.get("logprobs"),
            "continued": self.request.get("continue_final_message"),
            "streamed": self.request.get("stream"),
        }
        return {kind for kind in has if has[kind]} | ({self.constraint[0]} if self.constraint else set())

    @property
    def up_to_the_page(self) -> tuple[str, str] | None:
        """The text before its first image, and that image."""
        before = ""
        for message in self.request["messages"]:
            content = message["content"]
            for part in [{"text": content}] if isinstance(content, str) else content:
                if "image_url" in part:
                    return before, part["image_url"]["url"]
                before += part["text"]
        return None

    def tokens(self, name: str) -> int:
        usage = self.reply["usage"] if self.status == 200 else {}
        return (usage | (usage.get("prompt_tokens_details") or {})).get(name) or 0


def _outcome(response: httpx2.Response) -> tuple[int, Any]:
    """The status, and the completion or else the server's words. A stream is put together."""
    if response.status_code != 200:
        return response.status_code, response.text
    if not response.headers.get("Content-Type", "").startswith("text/event-stream"):
        return 200, response.json()
    events = [line.removeprefix("data: ") for line in response.text.split("\n") if line.startswith("data: {")]
    with suppress(ValueError):
        completion = whole([Piece.model_validate_json(event) for event in events])
        if completion and completion.usage:
            return 200, completion.model_dump()
    return 502, f"a stream without its end or its usage: {response.text[-300:]}"


@contextmanager
def recording(root: str) -> Iterator[tuple[str, list[Exchange]]]:
    """An address on loopback that passes requests on to the server at `root`, and its chat completions so far."""
    exchanges: list[Exchange] = []

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body, sent = self.rfile.read(int(self.headers.get("Content-Length", 0))), time.monotonic()
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            try:
                response = http.request(self.command, self.path, content=body, headers=headers)
            except httpx2.TransportError as error:
                response = httpx2.Response(502, text=repr(error))
            if self.path.endswith("/chat/completions"):
                role, (status, reply) = self.headers["X-Docjury-Role"], _outcome(response)
                exchanges.append(Exchange(role, json.loads(body), status, reply, sent, time.monotonic()))
            self.send_response(response.status_code)
            self.send_header("Content-Type", response.headers.get("Content-Type", "text/plain"))
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_POST

        def log_message(self, *_: object) -> None:
            pass

    with (
        httpx2.Client(base_url=root, trust_env=False, timeout=None) as http,
        ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", exchanges
        finally:
            server.shutdown()


def faults(exchanges: list[Exchange]) -> Iterator[str]:
    for exchange in exchanges:
        yield from (f"{exchange.role}: {fault}" for fault in _faults_of(exchange))
    repeats = about_a_page_again(exchanges)
    if not repeats:
        yield "No page was sent twice, so the prefix cache was not tried."
    for exchange, opening in repeats:
        # No text has more tokens than bytes, so a longer hit reaches into the page.
        if (cached := exchange.tokens("cached_tokens")) <= len(opening.encode()):
            yield f"{exchange.role}: its page had been read, yet only {cached} tokens came from the cache"


def about_a_page_again(exchanges: list[Exchange]) -> list[tuple[Exchange, str]]:
    """The requests whose first image the server had already read, each with the text before that image."""
    accepted = [(one, start) for one in exchanges if one.status == 200 and (start := one.up_to_the_page)]
    return [
        (one, opening)
        for one, (opening, image) in accepted
        if any(earlier.answered <= one.sent and start[1] == image for earlier, start in accepted)
    ]


def _faults_of(exchange: Exchange) -> Iterator[str]:
    if exchange.status != 200:
        yield f"refused with {exchange.status}: {exchange.reply[:400]}"
        return
    request, candidates = exchange.request, exchange.reply["choices"]
    if len(candidates) != request.get("n", 1):
        yield f"asked for {request.get('n', 1)} candidates, got {len(candidates)}"
    for candidate in candidates:
        text, places = candidate["message"]["content"] or "", (candidate.get("logprobs") or {}).get("content")
        if request.get("logprobs") and not places:
            yield "no log-probabilities"
        elif request.get("top_logprobs") and not places[0]["top_logprobs"]:
            yield "no alternatives to the first token"
        cut_off = candidate["finish_reason"] == "length"
        if exchange.constraint and not _keeps_to(*exchange.constraint, text, cut_off):
            yield f"{text!r} breaks {json.dumps(exchange.constraint)[:300]}"


def _keeps_to(kind: str, rule: Any, text: str, cut_off: bool) -> bool:
    """A reply that was cut off must be the beginning of one that does."""
    if kind != "json":
        pattern = "|".join(map(regex.escape, rule)) if kind == "choice" else rule
        return bool(text and regex.fullmatch(pattern, text, partial=cut_off))
    try:
        value = pydantic_core.from_json(text, allow_partial=cut_off)
    except ValueError:
        return False
    errors = jsonschema.Draft202012Validator(rule).iter_errors(value)
    return all(cut_off and error.validator in ("required", "minItems") for error in errors)
