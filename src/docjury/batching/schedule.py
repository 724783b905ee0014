"""Keeping rows in flight, a document at a time, while the next documents are read."""

import asyncio
import errno
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from docjury.batching.documents import Document, Loader, Passwords
from docjury.batching.locked import note_lock
from docjury.batching.progress import Pair, Progress
from docjury.batching.questions import Question
from docjury.batching.replaced import make_way
from docjury.batching.rows import BatchRow, failed_row
from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError, InputError, ProfileError, PromptError, RunError, ServerError
from docjury.plumbing.bridge import in_awaited_thread, in_daemon_thread

_MOST_READ_AHEAD = 32
"""The pictures of documents further ahead would have left memory by the time that they are sent."""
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


def cause_of(error: Exception, file: str) -> str:
    """A row's error. What would fail every other row too, such as a full disk, is raised instead."""
    if _fails_all(error, file):
        raise error
    is_plain = isinstance(error, DocumentError | InputError) or getattr(error, "filename", None) == file
    return str(error) if is_plain else f"{type(error).__name__}: {error}"


class Work(Protocol):
    """What makes a batch's rows. An error that it raises fails the row, unless it would fail every other too."""

    questions: Mapping[str, Question]
    about: Mapping[str, Any]
    """The `graph`, the `models` and the `settings`, for the audit trail."""
    readers: int
    """How many documents it can read at once."""
    concurrency: int
    """How many rows it can make at once."""

    async def read(self, file: str, source: DocumentInfo, pairs: Sequence[Pair]) -> None:
        """Does first what all of a document's rows need."""

    async def row(self, file: str, source: DocumentInfo, pair: Pair) -> tuple[BatchRow, str | None]:
        """With the key of the weights that made it."""


@dataclass
class Schedule:
    work: Work
    progress: Progress
    password: Passwords = field(repr=False)
    prune: bool
    finished: Callable[[str | None], None]
    """Hears of each pair's end, with the error if it failed."""
    notify: Callable[[str], None]

    async def run(self, documents: Sequence[Document]) -> None:
        """Ends at the first error that is not one row's. What is in flight then stays open, not failed."""
        ready: asyncio.Queue[tuple[str, DocumentInfo, list[Pair]] | None] = asyncio.Queue(
            min(self.work.concurrency, _MOST_READ_AHEAD)
        )
        slots, waiting = asyncio.Semaphore(self.work.concurrency), self._open(documents)
        loader = Loader(self.password)

        async def read() -> None:
            for document, pairs in waiting:
                if source := await self._read(loader, document, pairs):
                    await ready.put((document.file, source, pairs))
            await ready.put(None)

        try:
            async with asyncio.TaskGroup() as tasks:
                readers = [tasks.create_task(read()) for _ in range(self.work.readers)]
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
            await in_awaited_thread(note_lock, self.progress, source["sha256"])
            await self.work.read(document.file, source, pairs)
        except Exception as error:
            cause = cause_of(error, document.file)
            for pair in pairs:
                self._finish(pair, failed_row(self.work.questions[pair.name], document.sha256, cause))
            return None
        return source

    async def _ask(self, file: str, source: DocumentInfo, pair: Pair) -> None:
        try:
            row, weights = await self.work.row(file, source, pair)
        except Exception as error:
            row = failed_row(self.work.questions[pair.name], source["sha256"], cause_of(error, file))
            weights = None
        self._finish(pair, row, weights)

    def _finish(self, pair: Pair, row: BatchRow, weights: str | None = None) -> None:
        if notice := make_way(self.progress, pair, row, prune=self.prune):
            self.notify(notice)
        self.finished(self.progress.finish(pair, row, weights, prune=self.prune))
