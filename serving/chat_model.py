"""Asks a caller's LangChain chat model, with those constraints and probabilities that it has."""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, Literal

import httpx2
from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError, ModelRefusalError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.base import RunnableBindingBase

from docjury.errors import ContextOverflow, ModelError, RequestRefused, ServerError, ServerUnavailable
from docjury.plumbing.bridge import in_daemon_thread, is_own_loop
from docjury.serving.abilities import FULLY_KNOWN, Abilities, Dialect, expected_of
from docjury.serving.completions import Completion, read_reply
from docjury.serving.dialects import request_fields, role_headers
from docjury.serving.endpoints import CONNECT_SECONDS, Listed, printable, refusal
from docjury.serving.protocol import Candidate, Reply, Request, joined
from docjury.serving.workarounds import restored, simplified

Extra = Literal["probabilities", "sampling", "structure"]
"""What a model may refuse, and can do without."""

_IN_WORDS = Abilities("words", "words", enforces_schema=False, several_candidates=False)
_NAMES = ("model_name", "model", "model_id", "deployment_name", "name")
_CUT_OFF = ("length", "max_tokens")


def _unwrapped(model: Runnable[Any, Any]) -> Runnable[Any, Any]:
    """The model inside `bind`, `with_config` and `with_retry`."""
    return _unwrapped(model.bound) if isinstance(model, RunnableBindingBase) else model


def _name_of(model: Runnable[Any, Any]) -> str:
    """Empty for one that names no model, and for a chain or fallbacks, which may call any."""
    if isinstance(model, RunnableBindingBase):
        return str(model.kwargs.get("model") or _name_of(model.bound))
    names = (getattr(model, key, None) for key in _NAMES if isinstance(model, BaseChatModel))
    return next((name for name in names if name and isinstance(name, str)), "")


def _changed(model: Runnable[Any, Any], fields: dict[str, Any]) -> Runnable[Any, Any]:
    """A copy with those of `fields` that the model has. Without any it is the model itself, with its state."""
    if isinstance(model, RunnableBindingBase):
        return model.model_copy(update={"bound": _changed(model.bound, fields)})
    if not isinstance(model, BaseChatModel):
        return model
    own = {key: value for key, value in fields.items() if key in type(model).model_fields}
    return model.model_copy(update=own) if own else model


def call_config(role: str) -> RunnableConfig:
    """The calling node's callbacks, for one call of a model. Streamed tokens carry its metadata."""
    caller = ensure_config()
    return {
        "callbacks": caller.get("callbacks"),
        "metadata": {**caller.get("metadata", {}), "docjury_role": role},
        "run_name": role,
    }


def _completion(said: Any) -> Completion:
    """What a model returned, with or without `with_structured_output`, as a server would have sent it."""
    message, parsed = (said["raw"], said["parsed"]) if isinstance(said, dict) else (said, None)
    message = AIMessage(message) if isinstance(message, str) else message
    about = message.response_metadata
    end = str(about.get("finish_reason") or about.get("stop_reason") or about.get("done_reason")).lower()
    choice = {
        "message": {"content": json.dumps(parsed) if parsed and message.tool_calls else str(message.text)},
        "finish_reason": "length" if end in _CUT_OFF else "stop",
        "logprobs": {"content": places} if isinstance(places := about.get("logprobs"), list) else places,
    }
    used = getattr(message, "usage_metadata", None) or {}
    usage = {
        "prompt_tokens": used.get("input_tokens", 0),
        "completion_tokens": used.get("output_tokens", 0),
        "prompt_tokens_details": {"cached_tokens": used.get("input_token_details", {}).get("cache_read")},
    }
    return Completion.model_validate({"choices": [choice], "usage": usage})


def _schema_for(request: Request) -> dict[str, Any] | None:
    """Providers want a named object, so a choice is its one property."""
    schema = request.schema
    if request.choices and not request.continues:
        choice = {"type": "string", "enum": list(request.choices)}
        schema = {"type": "object", "properties": {"choice": choice}, "required": ["choice"]}
    if schema is None or schema.get("type") != "object" or request.continues:
        return None
    return {**schema, "title": "reply"}


def _bare_choice(candidate: Candidate) -> Candidate:
    """The text and the tokens of a choice, without the object around it."""
    try:
        choice = str(json.loads(candidate.text)["choice"])
    except (ValueError, LookupError, TypeError):
        return candidate
    tokens, before = list(candidate.tokens), ""
    while tokens and '"' not in before.partition(":")[2] and not _opens(before, tokens[0].text):
        before += tokens.pop(0).text
    return replace(candidate, text=choice, tokens=tokens)


def _opens(before: str, token: str) -> bool:
    """Whether a token holds both the quote that opens the value and the value's beginning."""
    return bool((before + token).partition(":")[2].partition('"')[2])


def _until_stop(candidate: Candidate, request: Request) -> Candidate:
    text = candidate.text
    for stop in request.stop:
        text = text.partition(stop)[0]
    return replace(candidate, text=text)


@dataclass(frozen=True)
class _Served:
    """What the server behind a `ChatOpenAI` says of its model."""

    dialect: Dialect = "unknown"
    base: str = ""
    """The model's own name, where it is served under another or is an adapter."""


class ChatModel:
    """Each call draws one candidate. A vLLM or a llama.cpp behind the model gets the fields that ours get."""

    def __init__(self, model: Runnable[Any, Any]) -> None:
        self._model, self._inner = model, _unwrapped(model)
        self.name = _name_of(model)
        self.sees = (getattr(self._inner, "profile", None) or {}).get("image_inputs") is not False
        self.thinks = "thinking" in self.name.lower()
        self._fields = type(self._inner).model_fields if isinstance(self._inner, BaseChatModel) else {}
        self._speaks_openai = {"root_client", "extra_body", "openai_api_base"} <= self._fields.keys()
        self._served = None if self._speaks_openai else _Served()
        self._refused: frozenset[Extra] = frozenset()

    async def base_name(self) -> str:
        return (await self._server()).base or self.name

    async def _server(self) -> _Served:
        return self._served or await in_daemon_thread(self._ask_server)

    def _ask_server(self) -> _Served:
        """Through the model's own client. A server that is down is asked again, and the real call reports it."""
        import openai

        inner: Any = self._inner
        listed: dict[str, Listed] = {}
        try:
            with suppress(openai.APIStatusError, AttributeError, TypeError, ValueError):  # It has no listing.
                if inner.openai_api_base:
                    client = inner.root_client.with_options(max_retries=0, timeout=CONNECT_SECONDS)
                    listed = {one.id: Listed.model_validate(one.to_dict()) for one in client.models.list()}
        except openai.APIConnectionError:
            return _Served()
        dialect = next((d for d in FULLY_KNOWN if any(one.owned_by == d for one in listed.values())), None)
        # llama.cpp answers with its one model, whatever name it is given.
        entry = listed.get(self.name) or (next(iter(listed.values())) if dialect == "llamacpp" else None)
        entry = listed.get(entry.parent, entry) if entry and entry.parent else entry
        self._served = _Served(dialect or "unknown", (entry.root or entry.id) if entry else "")
        return self._served

    async def send(self, request: Request, bound: asyncio.Semaphore, *, think: bool) -> Reply:
        dialect, start = (await self._server()).dialect, time.monotonic()
        one = replace(request, n=1)

        async def candidate(seed: int) -> Reply:
            async with bound:
                if dialect in FULLY_KNOWN:
                    return await self._with_fields(one, dialect, seed, think)
                return await self._with_what_it_takes(one)

        seeds = range(request.n if request.temperature else 1)
        calls = [asyncio.ensure_future(candidate(request.sample * request.n + seed)) for seed in seeds]
        try:
            replies = await asyncio.gather(*calls)
        finally:
            for call in calls:
                call.cancel()
        return replace(joined(replies, request), seconds=time.monotonic() - start)

    def _for(self, request: Request, fields: dict[str, Any]) -> Runnable[Any, Any]:
        """The model with these fields and, where it can send one, the role's header."""
        if self._speaks_openai:
            own = getattr(self._inner, "model_kwargs", {})
            headers = {**own.get("extra_headers", {}), **role_headers(request.role)}
            fields = fields | {"model_kwargs": {**own, "extra_headers": headers}}
        return _changed(self._model, fields)

    async def _with_fields(self, request: Request, dialect: Dialect, seed: int, think: bool) -> Reply:
        inner: Any = self._inner
        sent = simplified(request, abilities := expected_of(dialect))
        fields = request_fields(sent, dialect, abilities, seed=seed, think=think)
        model = self._for(sent, {"extra_body": {**(inner.extra_body or {}), **fields}, "stream_usage": True})
        completion = await self._call(model, sent)
        return restored(read_reply(completion, sent, dialect, self.name, 0, think=think), request, sent)

    def _fewer_extras(self, request: Request) -> Iterator[frozenset[Extra]]:
        """What to leave out: first only what the model has refused before, and then ever more."""
        used: dict[Extra, object] = {
            "probabilities": request.logprobs is not None and "logprobs" in self._fields,
            "sampling": request.stop or "temperature" in self._fields,
            "structure": _schema_for(request),
        }
        left = [extra for extra in used if used[extra] and extra not in self._refused]
        for count in range(len(left) + 1):
            yield from (self._refused | set(more) for more in combinations(left, count))

    async def _with_what_it_takes(self, request: Request) -> Reply:
        refusals = []
        for without in self._fewer_extras(request):
            try:
                reply = await self._without(without, request)
            except RequestRefused as error:
                refusals.append(error)
            else:
                self._refused |= without
                return reply
        raise refusals[0]

    async def _without(self, without: frozenset[Extra], request: Request) -> Reply:
        sent = simplified(request, _IN_WORDS)
        fields: dict[str, Any] = {}
        if "sampling" not in without:
            fields["temperature"] = request.temperature
        if sent.logprobs is not None and "probabilities" not in without:
            fields |= {"logprobs": True, "top_logprobs": sent.logprobs or 1}
        model = self._for(sent, fields)
        schema = None if "structure" in without else _schema_for(request)
        # A binding would hand on the bare model's method, and lose what is bound.
        if schema and not getattr(model, "kwargs", None) and hasattr(model, "with_structured_output"):
            with suppress(NotImplementedError):
                model = model.with_structured_output(schema, include_raw=True)
        stop = {"stop": list(sent.stop)} if sent.stop and "sampling" not in without and self._fields else {}
        reply = read_reply(await self._call(model, sent, **stop), sent, "unknown", self.name, 0, think=False)
        said = _until_stop(reply.candidates[0], request)
        said = _bare_choice(said) if request.choices else said
        return restored(replace(reply, candidates=[said]), request, sent)

    async def _call(self, model: Runnable[Any, Any], request: Request, **options: Any) -> Completion:
        arguments = (convert_to_messages(request.messages), call_config(request.role))
        try:
            # Under `invoke`, the model's async client must stay off our loop: its owner may use it on another.
            if is_own_loop():
                return _completion(await in_daemon_thread(partial(model.invoke, *arguments, **options)))
            return _completion(await model.ainvoke(*arguments, **options))
        except ModelRefusalError as error:
            raise ModelError(f"The {request.role}'s model declined to reply.") from error
        except Exception as error:
            if cut_off := getattr(error, "completion", None):  # OpenAI's client raises on unfinished JSON.
                return Completion.model_validate(cut_off.model_dump())
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> ServerError:
        name, status = self.name or type(self._inner).__name__, getattr(error, "status_code", None)
        # Some servers repeat the key that they refuse.
        said = type(error).__name__ if status in (401, 403) else printable(repr(error))
        message = f"The chat model {name} failed: {said}"
        # The wordings of an overflow are those of any server.
        as_a_server = refusal(name, httpx2.Response(400, text=str(error)))
        if isinstance(error, ContextOverflowError) or isinstance(as_a_server, ContextOverflow):
            return ContextOverflow(message)
        if isinstance(error, ModelInvalidRequestError) or status in (400, 422):
            refused = RequestRefused(message)
            refused.status = 400
            return refused
        return ServerUnavailable(message)
