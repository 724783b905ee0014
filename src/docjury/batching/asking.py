"""Making a batch's rows with a model, whose server may go down meanwhile."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from docjury.batching.progress import Pair, Progress
from docjury.batching.questions import Question
from docjury.batching.rows import BatchRow, answered_row, failed_row
from docjury.batching.schedule import Stop, cause_of
from docjury.batching.watch import Watch
from docjury.batching.worker import Job, RunTaken, Worker
from docjury.documents.types import DocumentInfo
from docjury.errors import ServerError
from docjury.run_store.run_ids import new_run_id
from docjury.runtime.turns import Slots, Turn, own_turn

_TRIES = 2
"""Of a question that a working server fails. The first failure may have been a short outage."""
_OUTAGES = 4
"""A question that meets so many is likely to be their cause."""
_LARGE_SERVER = 16
"""From so many questions at once, as many more are kept ready for a place that comes free."""


class Asking:
    def __init__(
        self,
        job: Job,
        asked: Sequence[Question],
        models: Mapping[str, str],
        progress: Progress,
        worker: Worker,
        watch: Watch,
        concurrency: int,
    ) -> None:
        self._job, self._progress, self._worker, self._watch = job, progress, worker, watch
        # A small server would lose more by changing between prompts than it gains by never waiting.
        spare = concurrency if worker.takes_turns and concurrency >= _LARGE_SERVER else 0
        self.readers, self.concurrency = worker.readers, concurrency + spare
        self._places = Slots(concurrency)
        self.questions: Mapping[str, Question] = {question.name: question for question in asked}
        self.about: Mapping[str, Any] = {
            "graph": job.graph,
            "models": models,
            "settings": job.settings.model_dump(mode="json"),
        }

    async def read(self, file: str, source: DocumentInfo, pairs: Sequence[Pair]) -> None:
        await self._worker.read(source, [self.questions[pair.name].text for pair in pairs])

    async def row(self, file: str, source: DocumentInfo, pair: Pair) -> tuple[BatchRow, str | None]:
        question, tries, outages = self.questions[pair.name], 0, 0
        own_turn.set(Turn(self._places))
        run_id = pair.run_id or self._progress.begin(pair, new_run_id())
        while True:
            try:
                result = await self._worker.answer(source, question.text, run_id)
                row = await asyncio.to_thread(
                    answered_row, question, result, self._job.settings.locale, self._job.pages
                )
            except RunTaken:
                run_id = self._progress.begin(pair, new_run_id())
                continue
            except Stop:
                raise
            except ServerError as error:
                down = await self._watch.was_down()
                tries, outages = tries + (not down), outages + down
                if tries < _TRIES and outages < _OUTAGES:
                    continue
                self._watch.failed(file, error)
                return failed_row(question, source["sha256"], str(error), run_id), None
            except Exception as error:
                return failed_row(question, source["sha256"], cause_of(error, file), run_id), None
            if result.usage.seconds >= self._seconds(source) and outages < _OUTAGES:
                # Its time may have gone on a server that hangs, and then its result must not be kept.
                run_id, outages = self._progress.begin(pair, new_run_id()), outages + 1
                if await self._watch.was_down():
                    continue
            return row, await self._watch.answered(by_a_model=self._job.calls_a_model)

    def _seconds(self, source: DocumentInfo) -> float:
        return self._job.settings.budget.seconds * (source["pages"] if self._job.schemas else 1)
