"""Taking turns at the server, so that one question's call goes out while another's reply is being weighed."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from contextvars import ContextVar
from typing import Protocol


class Places(Protocol):
    """The server's slots, or what stands for them in another process."""

    async def acquire(self, rank: int) -> None: ...

    def release(self) -> None: ...


class Slots:
    """A free slot goes to the oldest question.

    Served in the order of their calls, all questions would end together, and the server would wait for the next ones.
    """

    def __init__(self, count: int) -> None:
        self._free, self._waiting = count, dict[int, asyncio.Event]()

    @property
    def is_full(self) -> bool:
        return not self._free

    async def acquire(self, rank: int) -> None:
        if self._free:
            self._free -= 1
            return
        granted = self._waiting[rank] = asyncio.Event()
        try:
            await granted.wait()
        except asyncio.CancelledError:
            if not self._waiting.pop(rank, None):  # It was given the slot in the same moment.
                self.release()
            raise

    def release(self) -> None:
        if self._waiting:
            self._waiting.pop(min(self._waiting)).set()
        else:
            self._free += 1


_ranks = itertools.count()


class Turn:
    """A question holds one of the `places` for as long as any of its calls is under way."""

    def __init__(self, places: Places) -> None:
        self._places, self._waiting, self._calls, self._rank = places, asyncio.Lock(), 0, next(_ranks)

    @property
    def is_server_full(self) -> bool:
        return isinstance(self._places, Slots) and self._places.is_full

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        async with self._waiting:
            if not self._calls:
                await self._places.acquire(self._rank)
            self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._places.release()


own_turn: ContextVar[Turn | None] = ContextVar("own_turn", default=None)
"""A batch sets it for each of its questions."""


def in_turn() -> AbstractAsyncContextManager[None]:
    return turn.taken() if (turn := own_turn.get()) else nullcontext()
