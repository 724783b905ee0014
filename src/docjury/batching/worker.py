"""Reading documents and answering questions, in this process. A Ray worker is one of these elsewhere."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Protocol

from docjury.documents import limits
from docjury.documents.ranges import parse_pages
from docjury.documents.types import DocumentInfo
from docjury.errors import RunError
from docjury.nodes.extract.shares import needs_a_search
from docjury.plumbing.bridge import in_daemon_thread
from docjury.plumbing.events import Listener
from docjury.result import Result
from docjury.run_store.database import checkpoints, run_config
from docjury.run_store.drive import continue_run, run_extraction, run_question
from docjury.run_store.saver import Saver
from docjury.runtime.workspace import workspace
from docjury.schemas.model import Schema
from docjury.search import index
from docjury.search.ranking import rank_pages
from docjury.settings.model import Settings


@dataclass(frozen=True)
class Job:
    """What all of a batch's runs have in common."""

    graph: str
    settings: Settings
    pages: str | Sequence[int] | None
    password: str | None = field(repr=False)
    schemas: Mapping[str, Schema] = field(default_factory=dict)
    """What to extract, where the graph is `extract`."""
    is_all_xml: bool = False
    """Whether each of its documents is an e-invoice that is its own reading."""

    @property
    def calls_a_model(self) -> bool:
        return not self.schemas or (self.settings.extract.model and not self.is_all_xml)


class RunTaken(Exception):
    """Another process holds the run, such as a worker that is out of reach but not yet dead."""


class Worker(Protocol):
    readers: int
    """How many documents it can read at once."""
    takes_turns: bool
    """Whether its calls wait for the turn that the caller of `answer` has set."""

    async def read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        """Does the OCR and the drawing that these questions will need first."""

    async def answer(self, source: DocumentInfo, question: str, run_id: str) -> Result:
        """Goes on with the run if it is stored, and otherwise starts it."""


class LocalWorker:
    takes_turns = True

    def __init__(self, job: Job, saver: Saver, steps: Listener | None) -> None:
        self._job, self._saver, self._steps = job, saver, steps
        self.readers = max(2, limits.threads() // 2)  # At least two, so that files pass a long scan.

    async def read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        # On a thread of its own, because every node needs the loop's small pool.
        await in_daemon_thread(lambda: self._read(source, questions))

    def _read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        space, sha = workspace(self._job.settings), source["sha256"]
        space.store.unlock(sha, self._job.password)
        pages, room = parse_pages(self._job.pages, source["pages"]), space.profile.limits.pages_per_prompt
        if len(pages) > room and not self._job.schemas:
            pages = [page for text in questions for page in rank_pages(space.store, sha, text, pages)[:room]]
        searched = [needs_a_search(schema, len(pages), room) for schema in self._job.schemas.values()]
        if searched[1:]:
            for page in pages:
                space.store.text(sha, page)
            pages = pages[:room]  # It may be skipped after a look at these.
        elif any(searched):
            index.entries(space.store, sha, pages)  # Few of its pages will be shown.
            return
        for page in dict.fromkeys(pages):
            space.store.image(sha, page, space.page_size)

    async def answer(self, source: DocumentInfo, question: str, run_id: str) -> Result:
        job, saver = self._job, self._saver
        config = run_config(run_id, job.graph)
        try:
            await saver.hold(run_id)
        except RunError:
            raise RunTaken from None
        try:
            if last := await saver.aget_tuple(config):
                # Its process may have died between a checkpoint and the run's row.
                await saver.begin(run_id, source["sha256"])
                await saver.record(run_id, job.graph, last.checkpoint)
                return await continue_run(saver, run_id, job.graph, self._steps)
            if job.schemas:
                return await run_extraction(
                    saver,
                    source,
                    list(job.schemas.values()),
                    job.settings,
                    pages=job.pages,
                    run_id=run_id,
                    listen=self._steps,
                )
            return await run_question(
                saver,
                source,
                question,
                job.graph,
                job.settings,
                pages=job.pages,
                run_id=run_id,
                listen=self._steps,
            )
        finally:
            await saver.release(run_id)


@asynccontextmanager
async def local_worker(job: Job, steps: Listener | None = None) -> AsyncIterator[Worker]:
    """`steps` hears the events of each run."""
    async with checkpoints() as saver:
        yield LocalWorker(job, saver, steps)
