"""Keeping questions in flight, a document at a time, while the next documents are read."""

import asyncio
import errno
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from docjury.batching.documents import Document, Loader
from docjury.batching.locked import note_lock
from docjury.batching.progress import Pair, Progress
from docjury.batching.questions import Question
from docjury.batching.rows import Row, answered_row, failed_row
from docjury.batching.watch import Watch
from docjury.batching.worker import Job, RunTaken, Worker
from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError, InputError, ProfileError, PromptError, RunError, ServerError
from docjury.plumbing.bridge import in_daemon_thread
from docjury.run_store.run_ids import new_run_id

_TRIES = 2
"""Of a question that a working server fails. The first failure may have been a short outage."""
_OUTAGES = 4
"""A question that meets so many is likely to be their cause."""
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE, errno.ENFILE)
_SHARED_FAULTS = (sqlite3.OperationalError, RunError, ProfileError, PromptError, ServerError)


class Stop(ServerError):
    """A failure outside the model server that no other question would get past."""


def _fails_all(error: Exception, file: str) -> bool:
    """Whether the fault is in what every row needs: the disk, the database, the profile or the server."""
    if isinstance(error, OSError):
        is_ours = isinstance(error, PermissionError) and error.filename != file
        return is_ours or error.errno in _DISK_FAULTS
    is_database = type(error) is sqlite3.DatabaseError or type(error).__module__.startswith("psycopg")
    return is_database or isinstance(error, _SHARED_FAULTS)


def _cause(error: Exception, file: str) -> str:
    """A row's error. What would fail every other row too, such as a full disk, is raised instead."""
    if _fails_all(error, file):
        raise error
    is_plain = isinstance(error, DocumentError | InputError) or getattr(error, "filename", None) == file
    return str(error) if is_plain else f"{type(error).__name__}: {error}"


@dataclass
class Schedule:
    job: Job
    questions: dict[str, Question]
    progress: Progress
    worker: Worker
    watch: Watch
    concurrency: int
    prune: bool
    finished: Callable[[str | None], None]
    """Hears of each pair's end, with the error if it failed."""

    async def run(self, documents: Sequence[Document]) -> None:
        """Ends at the first error that is not one row's. What is in flight then stays open, not failed."""
        ready: asyncio.Queue[tuple[str, DocumentInfo, list[Pair]] | None] = asyncio.Queue(self.concurrency)
        slots, waiting = asyncio.Semaphore(self.concurrency), self._open(documents)
        loader = Loader(self.job.password)

        async def read() -> None:
            for document, pairs in waiting:
                if source := await self._read(loader, document, pairs):
                    await ready.put((document.file, source, pairs))
            await ready.put(None)

        try:
            async with asyncio.TaskGroup() as tasks:
                readers = [tasks.create_task(read()) for _ in range(self.worker.readers)]
                for _ in readers:
                    while document := await ready.get():
                        file, source, pairs = document
                        for pair in pairs:
                            await slots.acquire()
                            task = tasks.create_task(self._ask(file, source, pair))
                            task.add_done_callback(lambda _: slots.release())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _open(self, documents: Sequence[Document]) -> Iterator[tuple[Document, list[Pair]]]:
        """Documents that have only failed rows left come last, so that they never hold up new ones."""
        again = []
        for document in documents:
            pairs = self.progress.open_pairs(document.file)
            if not all(pair.failed for pair in pairs):
                yield document, pairs
            elif pairs:
                again.append(document)
        yield from ((document, self.progress.open_pairs(document.file)) for document in again)

    async def _read(self, loader: Loader, document: Document, pairs: list[Pair]) -> DocumentInfo | None:
        try:
            source = await in_daemon_thread(partial(loader.load, document))
            await asyncio.to_thread(note_lock, self.progress, source["sha256"])
            await self.worker.read(source, [self.questions[pair.name].text for pair in pairs])
        except Exception as error:
            cause = _cause(error, document.file)
            for pair in pairs:
                self._finish(pair, failed_row(self.questions[pair.name], document.sha256, cause))
            return None
        return source

    async def _ask(self, file: str, source: DocumentInfo, pair: Pair) -> None:
        question, tries, outages, weights = self.questions[pair.name], 0, 0, None
        run_id = pair.run_id or self.progress.begin(pair, new_run_id())
        while True:
            try:
                result = await self.worker.answer(source, question.text, run_id)
                row = await asyncio.to_thread(answered_row, question, result, self.job.settings.locale)
            except RunTaken:
                run_id = self.progress.begin(pair, new_run_id())
                continue
            except Stop:
                raise
            except ServerError as error:
                down = await self.watch.was_down()
                tries, outages = tries + (not down), outages + down
                if tries < _TRIES and outages < _OUTAGES:
                    continue
                self.watch.failed(file, error)
                row = failed_row(question, source["sha256"], str(error), run_id)
            except Exception as error:
                row = failed_row(question, source["sha256"], _cause(error, file), run_id)
            else:
                if result.usage.seconds >= self._seconds(source) and outages < _OUTAGES:
                    # Its time may have gone on a server that hangs, and then its result must not be kept.
                    run_id, outages = self.progress.begin(pair, new_run_id()), outages + 1
                    if await self.watch.was_down():
                        continue
                weights = await self.watch.answered(by_a_model=self.job.calls_a_model)
            return self._finish(pair, row, weights)

    def _seconds(self, source: DocumentInfo) -> float:
        return self.job.settings.budget.seconds * (source["pages"] if self.job.schema else 1)

    def _finish(self, pair: Pair, row: Row, weights: str | None = None) -> None:
        self.finished(self.progress.finish(pair, row, weights, prune=self.prune))
