"""Carries one request to one endpoint and its completion back, as a call that LangChain's callbacks see."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

import httpx2
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, UsageMetadata, convert_to_messages
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langgraph.constants import TAG_NOSTREAM
from pydantic import Field, ValidationError
from pydantic_core import to_json

from docjury.errors import RequestRefused, ServerError, ServerUnavailable
from docjury.serving import ollama
from docjury.serving.chat_model import call_config
from docjury.serving.completions import Completion, Piece, whole
from docjury.serving.endpoints import (
    CONNECT_SECONDS,
    Endpoint,
    PassingFault,
    no_connection,
    printable,
    refusal,
    tls_context,
)
from docjury.serving.protocol import Request

_STREAMED = ("text/event-stream", "application/x-ndjson")


@dataclass(repr=False)
class _Post:
    """One request on the wire. Leaving it early closes its connection, which stops the server's work."""

    http: httpx2.AsyncClient
    endpoint: Endpoint
    body: dict[str, Any]
    headers: dict[str, str]
    completion: Completion | None = None

    def _request(self, *, stream: bool) -> httpx2.Request:
        url, body = f"{self.endpoint.url}/chat/completions", self.body
        if native := self.endpoint.native:
            url, body = ollama.api_url(self.endpoint.url, "chat"), ollama.chat_body(body, native)
        elif stream:
            body = body | {"stream_options": {"include_usage": True}}
        content = to_json(body | {"stream": stream})
        return self.http.build_request("POST", url, content=content, headers=self.headers)

    def _read(self, response: httpx2.Response) -> Completion:
        if response.status_code == 404 and self.endpoint.listed and not self.endpoint.has_model:
            raise self.endpoint.wrong_model()
        if not response.is_success:
            raise refusal(self.endpoint.url, response)
        try:
            return (ollama.completion if self.endpoint.native else Completion.model_validate_json)(
                response.content
            )
        except ValidationError:
            raise ServerError(
                f"The server at {self.endpoint.url} sent no chat completion: {printable(response.text, 200)}"
            ) from None

    def _piece(self, line: str) -> Piece:
        try:
            return (ollama.completion if self.endpoint.native else Piece.model_validate_json)(line.encode())
        except ValidationError:  # A failure after the stream has begun comes as one of its lines.
            raise refusal(self.endpoint.url, httpx2.Response(500, text=line)) from None

    async def at_once(self) -> Completion:
        self.completion = self._read(await self.http.send(self._request(stream=False)))
        return self.completion

    async def in_pieces(self) -> AsyncGenerator[Piece]:
        """A server that ignores or refuses streaming gives one piece."""
        async with aclosing(await self.http.send(self._request(stream=True), stream=True)) as response:
            if response.is_success and response.headers.get("content-type", "").startswith(_STREAMED):
                pieces = []
                async for data in self._data(response):
                    pieces.append(self._piece(data))
                    yield pieces[-1]
                if (completion := whole(pieces)) is None:
                    raise PassingFault(f"The server at {self.endpoint.url} broke off its reply.")
                self.completion = completion
                return
            await response.aread()
        try:
            self.completion = self._read(response)
        except RequestRefused:
            self.completion = await self.at_once()
        yield self.completion

    async def _data(self, response: httpx2.Response) -> AsyncIterator[str]:
        """Each event's JSON. `aiter_lines` would also end a line at separators that a reply may hold."""
        rest = b""
        async for received in response.aiter_bytes():
            *lines, rest = (rest + received).split(b"\n")
            for line in (line.decode(errors="replace").strip() for line in lines):
                is_data = self.endpoint.native or line.startswith(("data:", "error:"))
                data = line.removeprefix("data:").removeprefix("error:").strip()
                if is_data and data not in ("", "[DONE]"):
                    yield data


def _usage(completion: Completion | None) -> UsageMetadata | None:
    """Of all candidates together."""
    if not (completion and (usage := completion.usage)):
        return None
    read, written = usage.prompt_tokens, usage.completion_tokens
    return UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)


class ServedModel(BaseChatModel):
    """A custom chat model, with only the methods that LangChain asks of one. Its message is the first candidate.

    LangChain chooses `_astream` only while somebody listens for tokens. `ChatOpenAI` would drop the thinking,
    join the candidates of a stream, and send whatever the OPENAI_* variables hold.
    """

    model: str
    post: Any = Field(exclude=True, repr=False)

    @property
    def _llm_type(self) -> str:
        return "docjury"

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        raise NotImplementedError("docjury's requests are async.")

    async def _agenerate(self, *_: Any, **__: Any) -> ChatResult:
        completion = await self.post.at_once()
        about = {"usage_metadata": _usage(completion), "response_metadata": {"model_name": self.model}}
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(completion.first.content or "", **about))]
        )

    async def _astream(self, *_: Any, **__: Any) -> AsyncIterator[ChatGenerationChunk]:
        async with aclosing(self.post.in_pieces()) as pieces:
            async for piece in pieces:
                if (said := piece.first).content or said.reasoning:
                    thinking = {"reasoning_content": said.reasoning} if said.reasoning else {}
                    yield ChatGenerationChunk(
                        message=AIMessageChunk(content=said.content or "", additional_kwargs=thinking)
                    )
        about = {
            "usage_metadata": _usage(self.post.completion),
            "response_metadata": {"model_name": self.model},
        }
        yield ChatGenerationChunk(message=AIMessageChunk(content="", chunk_position="last", **about))


class Transport:
    """Building one reads files, so do it off the event loop. Then use it from one loop only."""

    def __init__(self, auth: dict[str, str], timeout: float) -> None:
        self._timeout = timeout
        self._http = httpx2.AsyncClient(
            trust_env=False,
            verify=tls_context(),
            follow_redirects=False,
            headers={"Content-Type": "application/json", "Accept-Encoding": "identity", **auth},
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            # Both servers close a connection after five idle seconds.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=3),
        )

    async def post(
        self,
        endpoint: Endpoint,
        request: Request,
        fields: dict[str, Any],
        headers: dict[str, str],
        *,
        shown: bool,
    ) -> Completion:
        """Only a request that is `shown` reaches a graph's stream of messages."""
        post = _Post(self._http, endpoint, {"messages": request.messages, **fields}, headers)
        model = ServedModel(model=fields["model"], post=post, cache=False, disable_streaming=not shown)
        config = call_config(request.role)
        config["tags"] = [] if shown else [TAG_NOSTREAM]
        try:
            async with asyncio.timeout(self._timeout):
                await model.ainvoke(convert_to_messages(request.messages), config)
        except TimeoutError:
            raise ServerUnavailable(
                f"The server at {endpoint.url} timed out: no reply in {self._timeout:g} seconds. "
                "If it is only slow, raise limits.timeout."
            ) from None
        except httpx2.RequestError as error:
            raise no_connection(endpoint.url, error) from None
        assert post.completion
        return post.completion

    async def get(self, url: str) -> httpx2.Response:
        try:
            return await self._http.get(url, timeout=CONNECT_SECONDS)
        except httpx2.RequestError as error:
            raise no_connection(url, error) from None

    async def close(self) -> None:
        await self._http.aclose()
