"""The event loop that all requests run on.

Connections and the bound on concurrent requests belong to one loop, while callers come from many, and
theirs may close at any time.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_loop: "Future[asyncio.AbstractEventLoop]" = Future()
_unstarted = [True]


def _forget() -> None:
    global _loop, _unstarted
    _loop, _unstarted = Future(), [True]


os.register_at_fork(after_in_child=_forget)


def _run_loop() -> None:
    loop = asyncio.new_event_loop()
    _loop.set_result(loop)
    loop.run_forever()


async def on_shared_loop(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Cancelling the caller cancels the work."""
    if not _loop.done():
        try:
            _unstarted.pop()  # Atomic, where a lock could block the caller's loop.
        except IndexError:
            pass
        else:
            threading.Thread(target=_run_loop, name="docjury-requests", daemon=True).start()
        while not _loop.done():
            await asyncio.sleep(0.001)
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(), _loop.result()))


def in_daemon_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Unlike `asyncio.to_thread`, a download that is under way does not hold up Ctrl-C."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    future = asyncio.wrap_future(outcome)
    future.add_done_callback(lambda done: done.cancelled() or done.exception())  # Its waiters may be gone.
    return future
