"""Each graph as a model of OpenAI's chat API, for benchmark harnesses and chat front ends."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Coroutine
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from docjury.errors import DocjuryError, NoSuchThing
from docjury.result import Result
from docjury.service.chat import GRAPHS, areply, conversation_in
from docjury.web.following import while_connected
from docjury.web.state import App

router = APIRouter(prefix="/v1", tags=["OpenAI"])
Json = dict[str, Any]
_HEARTBEAT_SECONDS = 5
_BARE = "-bare"
"""Such models are not listed, so that no front end offers a reply that hides its doubt."""


class Message(BaseModel):
    role: str
    content: str | list[Json] | None = None


class Completion(BaseModel):
    """Sampling values and token limits are ignored, since each agent has its own."""

    model: str = Field(
        description=f"A graph's name. With `{_BARE}` after it, a reply does not state its doubt."
    )
    messages: list[Message]
    n: Literal[1] | None = 1
    response_format: Json | None = None
    stream: bool | None = False
    stream_options: Json | None = None


def _usage(result: Result) -> Json:
    used = result.usage
    return {
        "prompt_tokens": used.prompt_tokens,
        "completion_tokens": used.completion_tokens,
        "total_tokens": used.prompt_tokens + used.completion_tokens,
        "prompt_tokens_details": {"cached_tokens": used.cached_tokens},
    }


async def _events(
    head: Json, work: Coroutine[Any, Any, tuple[str, Result]], with_usage: bool
) -> AsyncIterator[str]:
    """Only the checked answer is sent. Until then, comments keep the connection alive."""

    def chunk(delta: Json, finish: str | None = None, **more: Any) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return (
            f"data: {json.dumps({**head, 'object': 'chat.completion.chunk', 'choices': choices, **more})}\n\n"
        )

    task = asyncio.ensure_future(work)
    try:
        yield chunk({"role": "assistant", "content": ""})
        while not (await asyncio.wait([task], timeout=_HEARTBEAT_SECONDS))[0]:
            yield ": reading\n\n"
        text, result = task.result()
        yield chunk({"content": text})
        yield chunk({}, "stop", docjury=result.model_dump(mode="json"))
        if with_usage:
            yield chunk({}, choices=[], usage=_usage(result))
    except DocjuryError as error:
        yield f"data: {json.dumps({'error': {'message': str(error)}})}\n\n"
    finally:
        task.cancel()
    yield "data: [DONE]\n\n"


@router.get("/models")
def models() -> Json:
    listed = [{"id": name, "object": "model", "created": 0, "owned_by": "docjury"} for name in GRAPHS]
    return {"object": "list", "data": listed}


@router.post("/chat/completions", response_model=None)
async def complete(app: App, connection: Request, request: Completion) -> Json | StreamingResponse:
    """The answer, after any doubt about it. The extra field `docjury` is the whole result, with its evidence."""
    graph = request.model.removesuffix(_BARE)
    if graph not in GRAPHS:
        raise NoSuchThing(
            f"There is no model named {request.model[:80]!r}. Choose from: {', '.join(GRAPHS)}."
        )
    chat = await asyncio.to_thread(conversation_in, request.model_dump()["messages"], request.response_format)
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": request.model}
    work = areply(chat, graph, bare=graph != request.model, **app.chosen)
    if request.stream:
        with_usage = bool((request.stream_options or {}).get("include_usage"))
        return StreamingResponse(_events(head, work, with_usage), media_type="text/event-stream")
    text, result = await while_connected(connection, work)
    return head | {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": _usage(result),
        "docjury": result.model_dump(mode="json"),
    }
