"""`docjury.check_batch`: other systems' readings of many documents, put through the batch engine."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from docjury.batching.documents import Contents, contents_of
from docjury.batching.engine import Batch, Tell, engine_for
from docjury.batching.output import check_out, own_files
from docjury.batching.plan import Command, digest_of
from docjury.batching.progress import Pair, Progress
from docjury.batching.questions import Question
from docjury.batching.reading_files import Systems
from docjury.batching.rows import BatchRow
from docjury.documents import finding, limits
from docjury.documents.finding import Paths
from docjury.documents.ranges import parse_pages
from docjury.documents.types import DocumentInfo
from docjury.errors import InputError
from docjury.plumbing import bridge
from docjury.plumbing.bridge import in_daemon_thread
from docjury.plumbing.layers import Overrides
from docjury.readers.other_systems import reading_of
from docjury.records.reading import Reading
from docjury.records.record import Check
from docjury.reports.pictures import READABLE
from docjury.run_store import page_claims
from docjury.run_store.run_ids import new_run_id
from docjury.schemas.loading import Given, is_built_in, load_schema
from docjury.schemas.model import Schema
from docjury.service.check import check_independent, judged
from docjury.settings.sources import choose_ledger, choose_locale


@dataclass
class _Checking:
    """The engine's work: one row for each file, which holds its record."""

    schema: Schema
    systems: Systems
    pages: str | Sequence[int] | None
    locale: str | None
    ledger: str | None
    progress: Progress

    def __post_init__(self) -> None:
        self._question = Question(self.schema.name, f"Check: {self.schema.name}")
        self.questions: Mapping[str, Question] = {self.schema.name: self._question}
        settings = {"locale": self.locale, "ledger": self.ledger}
        self.about: Mapping[str, Any] = {"graph": "check", "models": {}, "settings": settings}
        self.readers, self.concurrency = 1, max(2, limits.threads() // 2)

    async def read(self, file: str, source: DocumentInfo, pairs: Sequence[Pair]) -> None:
        """The pages are read as they are judged, so that a file without a reading costs no OCR."""

    async def row(self, file: str, source: DocumentInfo, pair: Pair) -> tuple[BatchRow, None]:
        return await in_daemon_thread(lambda: self._row(file, source, pair)), None

    def _readings(self, file: str) -> tuple[list[Reading], list[Check]]:
        """A further reading that cannot be used is left out, and a failed check says so: it might have differed."""
        check_independent(self.systems.paths_of(file))
        readings, left_out = [], []
        for at, reader in enumerate(self.systems.names):
            try:
                if saved := self.systems.saved(at, file):
                    readings.append(reading_of(saved, reader, self.schema))
            except InputError as error:
                if not at:
                    raise
                rule = f"reading by {reader}"
                left_out.append(Check(rule=rule, outcome="failed", detail=str(error), kind="unread"))
        return readings, left_out

    def _row(self, file: str, source: DocumentInfo, pair: Pair) -> BatchRow:
        readings, left_out = self._readings(file)
        # No steps are stored under this id. It holds the pages for review, until they are pruned or deleted.
        run_id = pair.run_id or self.progress.begin(pair, f"check-{new_run_id()}")
        page_claims.begin(source["sha256"], run_id, page_claims.NO_DATABASE)
        record = judged(source, self.schema, readings, self.pages, self.locale, left_out)
        return BatchRow(
            name=self._question.name,
            question=self._question.text,
            answer="1 document",
            status=record.status,
            reason=record.reason,
            run_id=run_id,
            sha256=source["sha256"],
            records=[record],
        )


def _paired(
    paths: list[Path], schema: Schema, readings: list[Path], own: set[Path], tell: Tell
) -> tuple[Systems, Contents]:
    check_independent(readings)
    systems = Systems(readings, own)
    contents = contents_of(finding.find(paths, own | systems.files()))
    systems.pair(contents.documents, paths)
    for saved in systems.named.values():
        reading_of(saved, saved.name, schema)  # A file that was named is refused before any work.
    if any(path.is_dir() for path in paths):
        contents.skipped |= dict.fromkeys(
            systems.left_over, "It is the reading of no document that was given."
        )
    elif left := systems.left_over:
        more = f" and {len(left) - 5:,} more" if left[5:] else ""
        tell(
            {
                "notice": f"No document was given for the reading{'s' * (len(left) > 1)} {', '.join(left[:5])}{more}."
            }
        )
    return systems, contents


async def acheck_batch(
    paths: Paths,
    schema: Given,
    readings: Paths,
    out: str | PathLike[str],
    *,
    report: bool = True,
    prune: bool = False,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    locale: str | None = None,
    settings: Overrides | None = None,
    listen: Tell | None = None,
) -> Batch:
    """`check_batch`, for async code."""
    tell = listen or (lambda _: None)

    loaded, path, locale, ledger = await asyncio.to_thread(
        lambda: (
            load_schema(schema),
            check_out(out),
            choose_locale(locale, settings),
            choose_ledger(settings),
        )
    )
    shape = (
        None if is_built_in(loaded) else loaded.for_reading().model_dump(mode="json", exclude_defaults=True)
    )
    key = digest_of("check", shape, parse_pages(pages, limits.MAX_PAGES), locale)
    own = own_files(path, {loaded.name: loaded})
    own |= {Path(one.file).resolve() for one in loaded.lists.values()}
    if (shape or loaded.lists) and isinstance(schema, str | PathLike):
        own.add(finding.named(schema)[0].resolve())
    systems, contents = await in_daemon_thread(
        lambda: _paired(finding.named(paths), loaded, finding.named(readings), own, tell)
    )
    command = Command(contents, {loaded.name: key}, key, prune, None, readings=systems.keys)
    async with engine_for(path, {loaded.name: loaded}, READABLE, password, tell, report=report) as engine:
        await engine.run(command, _Checking(loaded, systems, pages, locale, ledger, engine.progress))
        return await engine.finish()


def check_batch(
    paths: Paths, schema: Given, readings: Paths, out: str | PathLike[str], **options: Any
) -> Batch:
    """Check every document in `paths` to `out`, which is reviewed and signed off as that of `extract_batch` is.

    `readings` is a folder in which `NAME.json` is the reading of `NAME.pdf`, or a list of such folders, one for
    each system. Called again, it does only the files whose document, readings or schema changed. It takes
    `check`'s keywords, and `report`, `prune` and `listen` as `batch` does.
    """
    return bridge.run(acheck_batch(paths, schema, readings, out, **options))
