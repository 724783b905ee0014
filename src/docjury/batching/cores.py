"""Spreading a long batch over this machine's cores, once its own process is what keeps the server waiting."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from docjury.batching.worker import Job, Worker, local_worker
from docjury.batching.worker_process import Failed, WorkerProcess
from docjury.documents import limits
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.nodes.mact.tools import own_tools
from docjury.plumbing.events import Listener
from docjury.result import Result
from docjury.runtime.turns import own_turn
from docjury.runtime.workspace import workspace

_MOST_PROCESSES = 5
"""Beyond these, the batch's own process could not keep up with their rows."""
_LOOK_EVERY_SECONDS = 0.5
_LOOKS_IN_A_ROW = 3
"""Replies that come in a wave keep it busy for a moment, even behind a slow server."""
_BUSY = 0.7, 1.3
"""The cores that a process uses when Python is its limit. It uses more in OCR, which has threads of its own."""
_WORTH_A_PROCESS_SECONDS = 5


class Cores:
    """A document goes to the process that has the fewest. Whatever fails in another is done again in this one."""

    takes_turns = True

    def __init__(self, job: Job, own: Worker) -> None:
        self._job, self._own = job, own
        self.readers = max(own.readers, min(limits.threads(), _MOST_PROCESSES + 1))
        self.processes: list[WorkerProcess] = []
        self._homes: dict[str, WorkerProcess | None] = {}
        """Of each document that is under way. None stands for this process."""
        self._was_server_full = False

    def _home(self, sha: str) -> WorkerProcess | None:
        if sha not in self._homes:
            load = Counter(self._homes.values())
            # A password stays in this process.
            others = [] if sha in page_store().passwords else [one for one in self.processes if one.is_up]
            self._homes[sha] = min([*others, None], key=load.__getitem__)
        return self._homes[sha]

    async def read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        if process := self._home(source["sha256"]):
            with suppress(Failed):
                return await process.read(source, questions)
        try:
            return await self._own.read(source, questions)
        except BaseException:
            self._homes.pop(source["sha256"], None)
            raise

    async def answer(self, source: DocumentInfo, question: str, run_id: str) -> Result:
        self._was_server_full |= bool((turn := own_turn.get()) and turn.is_server_full)
        try:
            if process := self._home(source["sha256"]):
                with suppress(Failed):
                    return await self._answered_by(process, source, question, run_id)
            return await self._own.answer(source, question, run_id)
        finally:
            self._homes.pop(source["sha256"], None)

    async def _answered_by(
        self, process: WorkerProcess, source: DocumentInfo, question: str, run_id: str
    ) -> Result:
        result, weights = await process.answer(source, question, run_id)
        client = workspace(self._job.settings).client
        if self._job.calls_a_model and weights != await client.weights():
            await client.weights(afresh=True)  # So the batch sees that the server has changed its model.
        return result

    async def grow(self, rows_left: Callable[[], int]) -> None:
        """Starts one more process whenever this one is busy, the server is not, and there is far to go."""
        looks = 0
        while len(self.processes) < min(limits.threads() - 1, _MOST_PROCESSES):
            began, used, left = time.monotonic(), time.process_time(), rows_left()
            self._was_server_full = False
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
            seconds, done = time.monotonic() - began, left - rows_left()
            is_busy = _BUSY[0] < (time.process_time() - used) / seconds < _BUSY[1]
            is_far = done > 0 and left / done * seconds > _WORTH_A_PROCESS_SECONDS
            looks = looks + 1 if is_busy and is_far and not self._was_server_full else 0
            if looks == _LOOKS_IN_A_ROW:
                looks = 0
                self.processes.append(process := WorkerProcess())
                await process.start(self._job)


def _can_be_shared(job: Job) -> bool:
    """A server that this process started, and the tools that were registered in it, are its own."""
    is_external = workspace(job.settings).profile.uses_only_external_servers()
    return (is_external or not job.calls_a_model) and not (own_tools([]) and not job.schemas)


@asynccontextmanager
async def on_more_cores(
    job: Job, steps: Listener | None, rows_left: Callable[[], int]
) -> AsyncIterator[Worker]:
    """This process's worker, which others join where they can. `steps` hears the events of this one's runs."""
    async with local_worker(job, steps) as own:
        if not _can_be_shared(job):
            yield own
            return
        growing = asyncio.create_task((cores := Cores(job, own)).grow(rows_left))
        try:
            yield cores
        finally:
            growing.cancel()
            for process in cores.processes:
                process.stop()
