"""One run of a job's batch."""

import asyncio
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

from pydantic import BaseModel

from docjury.batching import copies, sealed_rows
from docjury.batching.progress import open_progress, progress_path
from docjury.plumbing.bridge import in_awaited_thread
from docjury.plumbing.layers import Overrides
from docjury.service.batch import abatch, aextract_batch
from docjury.service.jobs.locks import passwords_of
from docjury.service.jobs.migrations import remove_stored_table
from docjury.service.jobs.stored import Job


class Tally(BaseModel):
    """Of the batch's rows."""

    total: int
    done: int
    kept: int
    failed: int
    seconds_left: int | None = None
    notice: str | None = None


def _prepare(job: Job) -> dict[str, str]:
    with open_progress(progress_path(job.output)) as progress:
        progress.note(sealed_rows.NOTE, True)
        progress.note(copies.JOB_NAME, job.name)
    remove_stored_table(job.output)
    return passwords_of(job)


@dataclass
class Run:
    future: Future[None] | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    began: float = 0
    goes_again: bool = False
    """A file was added, unlocked or split otherwise while it ran."""
    _tally: Tally | None = None
    _notice: str | None = None

    def _listen(self, event: Mapping[str, object]) -> None:
        self._notice = str(event["notice"]) if "notice" in event else None
        self._tally = Tally.model_validate(event) if "kept" in event else self._tally

    def tally(self) -> Tally | None:
        if not (tally := self._tally):
            return None
        new, left = tally.done - tally.kept, tally.total - tally.done
        seconds = round((time.monotonic() - self.began) / new * left) if new else None
        return tally.model_copy(update={"seconds_left": seconds, "notice": self._notice})

    async def read(self, job: Job, chosen: Overrides) -> None:
        self.began, task = time.monotonic(), job.task
        options = {**chosen, "locale": task.locale, "listen": self._listen, "report": False}
        options |= {"names_from": job.files, "password": await in_awaited_thread(_prepare, job)}
        if task.questions:
            await abatch(job.files, [one.model_dump() for one in task.questions], job.output, **options)
        else:
            await aextract_batch(job.files, await asyncio.to_thread(task.loaded), job.output, **options)
