"""Work that a client waits for. It can have the progress as lines of JSON, and it cancels by hanging up."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from fastapi.encoders import jsonable_encoder
from fastapi.responses import StreamingResponse

from docjury.errors import DocjuryError
from docjury.plumbing.events import Listener

T = TypeVar("T")


async def _hanging_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """The outcome of `work`, which is cancelled if the client leaves. The request's body has been read."""
    task, watch = asyncio.ensure_future(work), asyncio.ensure_future(_hanging_up(request))
    try:
        await asyncio.wait([task, watch], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watch.cancel()
        was_running = task.cancel()
    if was_running:
        await asyncio.wait([task])
        raise HTTPException(499, "The client has left.")
    return task.result()


async def followed(
    request: Request, progress: bool, work: Callable[[Listener | None], Coroutine[Any, Any, T]]
) -> T | StreamingResponse:
    """The outcome or, with `progress`, a line for each event and then one with a `result` or an `error`."""
    if not progress:
        return await while_connected(request, work(None))
    loop, events = asyncio.get_running_loop(), asyncio.Queue[Mapping[str, Any] | None]()

    def listen(event: Mapping[str, Any]) -> None:
        loop.call_soon_threadsafe(events.put_nowait, event)

    async def lines(event: Mapping[str, Any] | None) -> AsyncIterator[str]:
        try:
            while event:
                yield f"{json.dumps(event)}\n"
                event = await events.get()
            last = {"type": "result", "result": jsonable_encoder(task.result())}
        except (DocjuryError, OSError, sqlite3.OperationalError) as error:
            last = {"type": "error", "detail": str(error)}
        finally:
            task.cancel()
        yield f"{json.dumps(last)}\n"

    task = asyncio.ensure_future(work(listen))
    task.add_done_callback(lambda _: loop.call_soon(events.put_nowait, None))
    try:
        first = await while_connected(request, events.get())
    except BaseException:
        task.cancel()
        raise
    if first is None:
        task.result()  # A refusal before any progress keeps its status.
    return StreamingResponse(lines(first), media_type="application/x-ndjson")
