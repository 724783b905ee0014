"""docjury's one event loop, and the ways onto it from synchronous code and from other loops.

Connections and the bound on concurrent requests belong to one loop, while callers come from many, and
theirs may close at any time or be busy, as a notebook's is.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

_loops: dict[int, "Future[asyncio.AbstractEventLoop]"] = {}
"""By process, because a forked child inherits this but not the loop's thread."""


def _failing_plainly(work: Callable[[], T]) -> T:
    """A future cannot carry `StopIteration`, and its waiter would hang. A library's panic would end the loop."""
    try:
        return work()
    except BaseException as error:
        if isinstance(error, Exception) and not isinstance(error, StopIteration):
            raise
        raise RuntimeError(repr(error)) from error


class _Threads(ThreadPoolExecutor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> "Future[T]":
        return super().submit(_failing_plainly, partial(fn, *args, **kwargs))


def _serve(started: "Future[asyncio.AbstractEventLoop]") -> None:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_Threads())
    started.set_result(loop)
    loop.run_forever()


def _loop() -> "Future[asyncio.AbstractEventLoop]":
    """Uses no lock, which would block the loop of an async caller."""
    new: Future[asyncio.AbstractEventLoop] = Future()
    new.set_running_or_notify_cancel()
    if (started := _loops.setdefault(os.getpid(), new)) is new:
        threading.Thread(target=_serve, args=(new,), name="docjury-loop", daemon=True).start()
    return started


def is_own_loop() -> bool:
    """Whether this code runs on docjury's loop, as all does that a synchronous caller waits for."""
    return threading.current_thread().name == "docjury-loop"


def run(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work` from synchronous code."""
    if is_own_loop():
        work.close()
        raise RuntimeError("A listener or a callback cannot wait for docjury. Call it from another thread.")
    finished = threading.Event()

    async def watched() -> T:
        try:
            return await work
        finally:
            finished.set()

    future = start(watched())
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        finished.wait(timeout=30)  # Let it stop its servers and close its store.
        raise


def start(work: Coroutine[Any, Any, T]) -> "Future[T]":
    """Begin `work` without waiting for it. Cancelling the future cancels the work."""
    return asyncio.run_coroutine_threadsafe(work, _loop().result())


async def on_loop(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Await `work` from any loop. Cancelling the caller cancels the work."""
    started = _loop()
    loop = started.result() if started.done() else await asyncio.wrap_future(started)
    if loop is asyncio.get_running_loop():
        return await work()
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(), loop))


async def to_its_end(work: Coroutine[Any, Any, T]) -> T:
    """A cancellation waits for `work`, and takes effect after it."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    finally:
        await task


async def in_awaited_thread(work: Callable[..., T], *arguments: object) -> T:
    """Unlike with `asyncio.to_thread`, it does not go on changing a store after its cancelled caller has left."""
    return await to_its_end(asyncio.to_thread(work, *arguments))


def in_daemon_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Unlike `asyncio.to_thread`, a download that is under way does not hold up Ctrl-C."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def attempt() -> None:
        try:
            outcome.set_result(_failing_plainly(work))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[attempt], daemon=True).start()
    future = asyncio.wrap_future(outcome)
    future.add_done_callback(lambda done: done.cancelled() or done.exception())  # Its waiters may be gone.
    return future
