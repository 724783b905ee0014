"""Asking every question of every variant, document by document."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError, InputError, ServerError
from docjury.evaluation.metrics import score
from docjury.evaluation.questions import Question
from docjury.evaluation.rows import Progress, Row, changes_in
from docjury.evaluation.variants import Variant
from docjury.plumbing.version import VERSION
from docjury.run_store.database import checkpoints
from docjury.run_store.documents import add_document
from docjury.run_store.drive import run_question
from docjury.run_store.saver import Saver
from docjury.run_store.steps import read_steps
from docjury.runtime.workspace import workspace
from docjury.search.ranking import rank_pages

_REQUESTS_FOR_A_QUESTION = 4


@dataclass
class Runner:
    questions: Sequence[Question]
    variants: Sequence[Variant]
    timed: bool

    def __post_init__(self) -> None:
        self.rows: dict[tuple[str, str], Row] = {}
        self.models: dict[str, dict[str, str]] = {}
        self._weights: dict[str, dict[str, str]] = {}
        self.cold: dict[str, bool] = {}

    def _key(self, question: Question, source: DocumentInfo, variant: Variant) -> str:
        settings = variant.settings.model_dump(mode="json", exclude={"replies"})
        parts = [
            question.id,
            question.question,
            source["sha256"],
            variant.name,
            self.models[variant.name],
            self._weights[variant.name],
        ]
        return hashlib.sha256(json.dumps([*parts, settings, VERSION]).encode()).hexdigest()[:24]

    def _warm_up(self, question: Question, source: DocumentInfo, variant: Variant) -> None:
        """OCR is stored, so only the first graph would pay for it. It is kept out of every graph's time."""
        store, pages = workspace(variant.settings).store, range(1, source["pages"] + 1)
        for page in rank_pages(store, source["sha256"], question.question, pages)[:5]:
            store.text(source["sha256"], page)

    async def _answer(self, saver: Saver, row: Row, question: Question, variant: Variant) -> Row:
        source = await asyncio.to_thread(add_document, question.document)
        row.key = self._key(question, source, variant)
        if done := self.progress.done.get(row.key):
            return done.model_copy(update={"question": question})
        if self.timed:
            await asyncio.to_thread(self._warm_up, question, source, variant)
        result = await run_question(saver, source, question.question, variant.graph, variant.settings)
        steps = await read_steps(saver, result.run_id)
        paths = [path for step in steps if step.node == "choose_path" for path in step.state["paths"]]
        row.run_id, row.answer, row.status = result.run_id, result.as_read or result.answer, result.status
        row.result, row.changes = result, changes_in(steps)
        row.corrections = sum(path["corrections"] for path in paths)
        row.candidates = steps[-1].state.get("candidates", {})
        self.progress.add(row)
        return row

    async def _ask(self, saver: Saver, question: Question, variant: Variant) -> None:
        row = Row(id=question.id, graph=variant.name, question=question)
        try:
            row = await self._answer(saver, row, question, variant)
        except (DocumentError, InputError, ServerError) as error:
            if isinstance(error, ServerError) and error.status is None:
                raise  # The server is down. The rest would all score zero, so stop and resume later.
            row.error = str(error)
        row.score = score(question, row.answer, row.status)
        self.rows[variant.name, question.id] = row
        self.advance()

    async def _pass(self, saver: Saver, variants: Sequence[Variant]) -> None:
        """One pass over the documents, so that a page is still cached when the next graph needs it."""
        by_document: dict[object, list[Question]] = {}
        for question in self.questions:
            by_document.setdefault(question.document, []).append(question)

        async def work(documents: Iterator[list[Question]]) -> None:
            for questions in documents:
                for question in questions:
                    for variant in variants:
                        await self._ask(saver, question, variant)

        room = await workspace(variants[0].settings).client.capacity()
        waiting = iter(by_document.values())
        count = 1 if self.timed else max(1, room // _REQUESTS_FOR_A_QUESTION)
        workers = [asyncio.create_task(work(waiting)) for _ in range(count)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def run(self, progress: Progress, advance: Callable[[], None]) -> list[Row]:
        self.progress, self.advance = progress, advance
        # Contenders share a pass where they share servers. Timed ones never do: each starts from cold.
        passes: dict[object, list[Variant]] = {}
        for variant in self.variants:
            client = workspace(variant.settings).client
            passes.setdefault(variant.name if self.timed else client, []).append(variant)
        async with checkpoints() as saver:
            for variants in passes.values():
                client = workspace(variants[0].settings).client
                async with client.lease():
                    if self.timed:
                        self.cold[variants[0].name] = await client.restart()
                    names = [variant.name for variant in variants]
                    self.models |= dict.fromkeys(names, await client.models())
                    self._weights |= dict.fromkeys(names, await client.weights())
                    await self._pass(saver, variants)
        return [
            self.rows[variant.name, question.id] for variant in self.variants for question in self.questions
        ]
