"""The one way from synchronous code into the async nodes."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop a process: a forked child inherits the cache but not the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="docjury-bridge", daemon=True).start()
    return loop


def run(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work` on the bridge's own loop, so that the caller may be inside another, as in a notebook."""
    with _starting:
        loop = _loop(os.getpid())
    finished = threading.Event()

    async def watched() -> T:
        try:
            return await work
        finally:
            finished.set()

    future = asyncio.run_coroutine_threadsafe(watched(), loop)
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        finished.wait(timeout=30)  # Let it stop its servers and close its store.
        raise
