"""Taking turns at the server, so that one question's call goes out while another's reply is being weighed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from contextvars import ContextVar


class Turn:
    """A question holds one of the `places` for as long as any of its calls is under way."""

    def __init__(self, places: asyncio.Semaphore) -> None:
        self._places, self._waiting, self._calls = places, asyncio.Lock(), 0

    @property
    def is_server_full(self) -> bool:
        return self._places.locked()

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        async with self._waiting:
            if not self._calls:
                await self._places.acquire()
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
