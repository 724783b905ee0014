"""One row, with the decisions on it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from docjury.decisions import earlier
from docjury.decisions.applying import (
    SEALED,
    Edited,
    decided_answer,
    edited,
    in_doubt,
    reviewed_records,
    subjects_for,
)
from docjury.decisions.log import Log
from docjury.decisions.model import Decision, any_sealed, version_of
from docjury.decisions.splits import why_read_again
from docjury.records.batch_row import BatchRow
from docjury.records.record import Record
from docjury.schemas.model import Schema


@dataclass(frozen=True)
class Overlay:
    log: Log
    schemas: Mapping[str, Schema]
    """By name. Empty for questions."""
    locale: str | None = None
    graph: str | None = None
    types: Mapping[str, str | None] = field(default_factory=dict)
    """Each question's, by its name."""

    def subjects(self, question: str | None, name: str | None) -> list[str]:
        """Under which the log keeps the decisions on a row. A new one on a question gets the first."""
        return (
            subjects_for(self.schemas) if self.schemas else [f"question:{question}", earlier.subject_of(name)]
        )

    def decisions_on(self, row: BatchRow) -> list[Decision]:
        return self.log.about(row.sha256, *self.subjects(row.asked, row.name)) if row.sha256 else []

    def answer_type(self, row: BatchRow) -> str | None:
        return self.types.get(row.name or "", earlier.answer_type(row))

    def why_read_again(self, row: BatchRow, decisions: Sequence[Decision]) -> str | None:
        return why_read_again(row.records, decisions, self.schemas)

    def _current(self, row: BatchRow) -> list[Record]:
        return [earlier.current_record(one, self.schemas) for one in row.records]

    def edited(self, row: BatchRow, decisions: Sequence[Decision]) -> list[Edited]:
        return edited(self.schemas, self._current(row), decisions, self.locale)

    def _judged(self, row: BatchRow, decisions: Sequence[Decision]) -> list[Record]:
        """The judge runs once for each decision. What it made with the pages is kept, as they may be deleted."""
        if not (row.sha256 and decisions and decisions[-1].at):
            return reviewed_records(self.edited(row, decisions), decisions)
        version = version_of(decisions)
        parts = (*row.records, *self.schemas.values())
        text = json.dumps(
            [self.locale, *(one.model_dump(mode="json", exclude_defaults=True) for one in parts)]
        )
        reading = hashlib.sha256(text.encode()).hexdigest()
        if kept := self.log.judged(row.sha256, reading, version):
            return kept
        documents = self.edited(row, decisions)
        records = reviewed_records(documents, decisions)
        if any(one.pages for one in documents):
            self.log.keep_judged(row.sha256, reading, version, records)
        return records

    def decided(self, row: BatchRow, decisions: Sequence[Decision], *, for_review: bool = False) -> BatchRow:
        """What was read from an earlier version of a file stays in doubt, whatever was decided on that."""
        decisions = [] if row.outdated == "file changed" else decisions
        if not self.schemas:
            return decided_answer(row, decisions, self.answer_type(row))
        if not (row.records and (decisions or for_review)):
            return row.model_copy(update={"records": self._current(row)})
        reason = SEALED if any_sealed(decisions) else None
        try:
            records = self._judged(row, [] if reason else decisions)
        except Exception as error:  # It must not cost the other files their table.
            reason = f"A person's decisions could not be applied to it. {type(error).__name__}: {error}"
            records = self._current(row)
        records = [in_doubt(one, reason) for one in records] if reason else records
        return row.with_records(records) if decisions else row.model_copy(update={"records": records})
