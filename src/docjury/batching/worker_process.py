"""A batch's worker in another process of this machine. It ends when the batch's process does, however that dies."""

import asyncio
import itertools
import os
import subprocess
import threading
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from docjury import graphs
from docjury.batching.worker import Job, Worker, local_worker
from docjury.documents.types import DocumentInfo
from docjury.plumbing import bridge
from docjury.plumbing.processes import set_up, start_module
from docjury.result import Result
from docjury.runtime.turns import Turn, in_turn, own_turn
from docjury.runtime.workspace import workspace

Weights = dict[str, str]


class Failed(Exception):
    """The process died, or the work raised an error there."""


class WorkerProcess:
    def __init__(self) -> None:
        self.is_up = False
        self._numbers, self._waiting = itertools.count(), dict[int, asyncio.Queue[tuple[str, Any]]]()
        self._process: subprocess.Popen[bytes] | None = None

    async def start(self, job: Job) -> None:
        """If it cannot start, it is never up."""
        with suppress(Failed, OSError):
            self._connection, theirs = Pipe()
            with theirs:
                self._process = start_module(__name__, stdin=theirs.fileno(), stderr=subprocess.DEVNULL)
            threading.Thread(target=self._listen, args=[asyncio.get_running_loop()], daemon=True).start()
            await self._call("start", replace(job, password=None))
            self.is_up = True

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    async def read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        await self._call("read", source, questions)

    async def answer(self, source: DocumentInfo, question: str, run_id: str) -> tuple[Result, Weights]:
        """With the weights that its server had."""
        reply: tuple[Result, Weights] = await self._call("answer", source, question, run_id)
        return reply

    async def _call(self, *request: object) -> Any:
        """Until the work is done, it takes the caller's turn at the server whenever the process asks for it."""
        inbox = self._waiting[number := next(self._numbers)] = asyncio.Queue()
        try:
            self._connection.send((number, *request))
            async with AsyncExitStack() as turn:
                while True:
                    match await inbox.get():
                        case "take", ticket:
                            await turn.enter_async_context(in_turn())
                            self._connection.send((ticket, "go"))
                        case "leave", _:
                            await turn.aclose()
                        case "done", value:
                            return value
                        case _:
                            raise Failed
        except OSError:
            raise Failed from None
        finally:
            del self._waiting[number]

    def _deliver(self, number: int, kind: str, value: object) -> None:
        if inbox := self._waiting.get(number):
            inbox.put_nowait((kind, value))

    def _has_ended(self) -> None:
        self.is_up = False
        self._connection.close()
        for number in self._waiting:
            self._deliver(number, "failed", None)

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # The caller's loop may have closed.
            try:
                with suppress(EOFError, OSError):
                    while True:
                        loop.call_soon_threadsafe(self._deliver, *self._connection.recv())
            finally:
                loop.call_soon_threadsafe(self._has_ended)


_tickets = itertools.count()
_waiting_for_a_place: dict[int, asyncio.Event] = {}


class _PlacesOfTheBatch:
    """The batch's own process counts the slots and ranks the questions, so request `number` asks it for each turn."""

    def __init__(self, connection: Connection, number: int) -> None:
        self._connection, self._number = connection, number

    async def acquire(self, rank: int) -> None:
        granted = _waiting_for_a_place[ticket := next(_tickets)] = asyncio.Event()
        self._connection.send((self._number, "take", ticket))
        try:
            await granted.wait()
        except asyncio.CancelledError:
            self.release()
            raise

    def release(self) -> None:
        self._connection.send((self._number, "leave", None))


async def _reply(
    job: Job, worker: Worker, connection: Connection, number: int, name: str, *arguments: Any
) -> None:
    own_turn.set(Turn(_PlacesOfTheBatch(connection, number)))
    try:
        value = await getattr(worker, name)(*arguments)
        if name == "answer":
            value = value, await workspace(job.settings).client.weights() if job.calls_a_model else {}
        connection.send((number, "done", value))
    except Exception:
        connection.send((number, "failed", None))


async def _serve(connection: Connection, requests: "asyncio.Queue[Any]") -> None:
    number, _, job = await requests.get()
    async with local_worker(job) as worker, asyncio.TaskGroup() as tasks:
        await asyncio.to_thread(graphs.compiled, job.graph)
        if job.calls_a_model:
            await workspace(job.settings).client.ready()
        connection.send((number, "done", None))
        while True:
            match await requests.get():
                case ticket, "go":
                    _waiting_for_a_place.pop(ticket).set()
                case request:
                    tasks.create_task(_reply(job, worker, connection, *request))


def main() -> None:
    set_up()
    connection, requests = Connection(os.dup(0)), asyncio.Queue[Any]()
    bridge.start(_serve(connection, requests)).add_done_callback(lambda _: os._exit(1))
    try:
        while True:
            bridge.start(requests.put(connection.recv()))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
