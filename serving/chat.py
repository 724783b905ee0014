"""Gets a whole reply to a whole prompt from one endpoint, whatever that server lacks."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from docjury.errors import ContextOverflow, ServerError
from docjury.serving import ollama
from docjury.serving.abilities import FULLY_KNOWN, Abilities
from docjury.serving.completions import read_reply
from docjury.serving.dialects import request_fields, role_headers, with_text
from docjury.serving.endpoints import Endpoint, PassingFault
from docjury.serving.probing import Prober
from docjury.serving.profiles import Limits
from docjury.serving.prompt_size import fewest_tokens, is_large, most_tokens
from docjury.serving.protocol import Message, Reply, Request, joined
from docjury.serving.tracing import own_tracing
from docjury.serving.transport import Transport
from docjury.serving.workarounds import restored, simplified

_LONG_PROMPT_TOKENS = 1000
_ROOM_FOR_A_SHORT_REPLY = 256
_closing: set[asyncio.Task[None]] = set()


@dataclass(frozen=True)
class _Options:
    """What goes on the wire beside the request."""

    model: str
    headers: dict[str, str]
    think: bool = False
    seed: int = 0
    shown: bool = False
    """It is an agent's own request, and no probe."""


def _up_to_last_image(request: Request) -> list[Message]:
    """The messages as far as the end of the first one's images. Empty for a request with no image."""
    for index, message in enumerate(request.messages):
        parts = message["content"] if isinstance(message["content"], list) else []
        if images := [place for place, part in enumerate(parts) if part["type"] == "image_url"]:
            return [*request.messages[:index], message | {"content": parts[: images[-1] + 1]}]
    return []


class Chat:
    """Building one reads files, so do it off the event loop. Then use it from one loop only."""

    def __init__(self, endpoint: Endpoint, auth: dict[str, str], limits: Limits) -> None:
        self.endpoint = endpoint
        self._thinking_tokens = limits.thinking_tokens
        self._long_prompt: Request | None = None
        self._in_flight = 0
        self._retired = False
        self._slots = asyncio.Semaphore(endpoint.slots or limits.concurrency)
        self._documents: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._transport = Transport(auth, limits.timeout)
        like_vllm = any(entry.max_model_len for entry in endpoint.listed)
        self.prober = Prober(endpoint.dialect, self._probe, like_vllm=like_vllm)
        self._context_confirmed = endpoint.dialect != "ollama"

    async def send(self, request: Request, model: str, headers: dict[str, str], think: bool) -> Reply:
        """`request.n` candidates, in as few calls as the server allows."""
        if self._retired and not self._in_flight:
            raise PassingFault(f"The connection to {self.endpoint.url} was closed.")
        self._in_flight += 1
        try:
            with own_tracing():  # Also for a request from outside any graph.
                return await self._send(request, _Options(model, headers, think, shown=True))
        finally:
            self._in_flight -= 1
            if self._retired:
                self.retire()

    async def _send(self, request: Request, options: _Options) -> Reply:
        if self.endpoint.dialect == "ollama":
            request = with_text(request, ollama.without_image_tags)
        wanted = request.n if request.temperature else 1
        # llama.cpp would read a page again in each slot, so a document's requests go one at a time.
        lock = self._documents.setdefault(request.affinity, asyncio.Lock())
        replies: list[Reply] = []
        async with lock if self.endpoint.slots else contextlib.nullcontext(), self._slots:
            if self.endpoint.dialect == "llamacpp" and not _up_to_last_image(request):
                await self._keep_page(options.headers)
            while (have := sum(len(reply.candidates) for reply in replies)) < wanted:
                part = replace(request, n=min(wanted - have, self.endpoint.slots or wanted))
                # Candidate i is drawn with seed + i.
                seed = request.sample * request.n + have
                replies.append(await self._adapted(part, replace(options, seed=seed)))
            long = replies[0].prompt_tokens + replies[0].completion_tokens > _LONG_PROMPT_TOKENS
            self._long_prompt = request if self.endpoint.slots and long else None
        return joined(replies, request)

    async def _keep_page(self, headers: dict[str, str]) -> None:
        """Leaves a short prompt with the last page in llama.cpp's cache, before a text-only request evicts it.

        It restores no cached prompt of which it could use under a quarter, so a page under a long
        conversation would be read again.
        """
        if self._long_prompt and (messages := _up_to_last_image(self._long_prompt)):
            short = Request(self._long_prompt.role, messages, max_tokens=1)
            await self._call(short, self.prober.abilities, _Options(self.endpoint.model, headers))

    async def _adapted(self, request: Request, options: _Options) -> Reply:
        """A request that fails is sent again if its failure has shown something new about the server."""
        await self.prober.before(request)
        while True:
            abilities, native = self.prober.abilities, self.endpoint.native
            sent = simplified(request, abilities)
            await self._refuse_if_too_long(sent)
            try:
                reply = await self._call(sent, abilities, options)
            except ServerError as error:
                if native and error.status in (404, 405) and self.endpoint.has_model:
                    await self._do_without_native_api()
                    continue
                await self.prober.after_refusal(request, error)
                if self.prober.abilities == abilities:
                    raise
                continue
            await self._refuse_if_cut(sent, reply)
            failed = await self.prober.after_reply(request, sent, reply, think=options.think)
            if not failed or self.prober.abilities == abilities:
                return restored(reply, request, sent)

    async def _probe(self, request: Request, abilities: Abilities) -> Reply:
        sent = simplified(request, abilities)
        reply = await self._call(sent, abilities, _Options(self.endpoint.model, role_headers(request.role)))
        return restored(reply, request, sent)

    async def _call(self, request: Request, abilities: Abilities, options: _Options) -> Reply:
        endpoint, start = self.endpoint, time.monotonic()
        if abilities.always_thinks and not options.think:
            request = replace(request, max_tokens=request.max_tokens + self._thinking_tokens)
        fields = request_fields(request, endpoint.dialect, abilities, seed=options.seed, think=options.think)
        completion = await self._transport.post(
            endpoint, request, fields | {"model": options.model}, options.headers, shown=options.shown
        )
        seconds = time.monotonic() - start
        reply = read_reply(completion, request, endpoint.dialect, options.model, seconds, think=options.think)
        # Servers silently shorten a reply that has no room.
        cramped = endpoint.context and reply.prompt_tokens + request.max_tokens > endpoint.context
        if cramped and any(candidate.fault == "cut_off" for candidate in reply.candidates):
            raise ContextOverflow(
                f"A prompt of {reply.prompt_tokens} tokens left no room for the reply "
                f"in the {endpoint.context} that the server at {endpoint.url} takes."
            )
        return reply

    async def _loaded_context(self) -> int | None:
        response = await self._transport.get(ollama.api_url(self.endpoint.url, "ps"))
        return ollama.loaded_context(response, self.endpoint.model)

    async def _do_without_native_api(self) -> None:
        """A proxy in front of Ollama may pass on only the OpenAI chat, through which no context can be set."""
        context = await self._loaded_context() or ollama.DEFAULT_CONTEXT
        self.endpoint = replace(self.endpoint, native=None, context=context)

    async def _refuse_if_too_long(self, request: Request) -> None:
        """Ollama would drop the start of the prompt, which is the pages, and answer all the same."""
        if self.endpoint.dialect == "ollama" and (context := self.endpoint.context):
            size = await asyncio.to_thread(most_tokens, request)
            if size + min(request.max_tokens, _ROOM_FOR_A_SHORT_REPLY) > context:
                raise ContextOverflow(
                    f"A prompt of up to {size} tokens leaves no room for a reply "
                    f"in the {context} that Ollama at {self.endpoint.url} takes."
                )

    async def _refuse_if_cut(self, request: Request, reply: Reply) -> None:
        if self.endpoint.dialect in FULLY_KNOWN:
            return
        if not self._context_confirmed:
            # Only a loaded model shows its context, and Ollama may give it less than was asked.
            self.endpoint = replace(
                self.endpoint, context=await self._loaded_context() or self.endpoint.context
            )
            await self._refuse_if_too_long(request)
            self._context_confirmed = True
        read, context = reply.prompt_tokens, self.endpoint.context
        full = self.endpoint.dialect == "ollama" and context and read + reply.completion_tokens > context
        short = read and await asyncio.to_thread(lambda: read < fewest_tokens(request) and is_large(request))
        if full or (short and await self.prober.counts_tokens()):
            raise ContextOverflow(
                f"The server at {self.endpoint.url} cut the prompt: it reports only {read} of its tokens."
            )

    def retire(self) -> None:
        """Closes the connections once the requests in flight are over."""
        self._retired = True
        if not self._in_flight:
            closing = asyncio.create_task(self._transport.close())
            _closing.add(closing)
            closing.add_done_callback(_closing.discard)
