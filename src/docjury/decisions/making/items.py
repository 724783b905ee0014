"""One row as a reviewer sees it. An answer to a question is a record with one field."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from docjury.decisions.accepting import acceptance_of
from docjury.decisions.applying import on_the_answer
from docjury.decisions.draft import Draft
from docjury.decisions.log import Entry
from docjury.decisions.making.answers import as_text
from docjury.decisions.model import Decision, Duplicate, any_sealed, undone_among, version_of
from docjury.decisions.overlay import Overlay
from docjury.documents.store import page_store
from docjury.errors import DocumentError, ReviewError
from docjury.records.batch_row import BatchRow
from docjury.records.record import Cell, Document, Record, Rival, Usage

State = Literal["applied", "undone", "lapsed"]
"""A decision has lapsed if the field, the question or the document that it meant is gone."""


def as_record(row: BatchRow) -> Record:
    """An answer's checks are decided with it."""
    rival, by = row.rival, row.reviewed_by
    cell = Cell(
        answer=row.answer,
        value=as_text(row.value),
        status="needs_review" if row.status == "failed" or row.status == "skipped" else row.status,
        reason=row.reason or row.error,
        basis=row.basis,
        evidence=[item for item in row.evidence if item != rival],
        rival=Rival(answer=rival.quote, value=None, **rival.model_dump()) if rival else None,
        reviewed_by=by,
    )
    return Record(
        document=Document(name=row.file, sha256=row.sha256 or "", pages=0, pages_read=[]),
        pages=[],
        schema=None,
        status=cell.status,
        reason=row.reason,
        fields={row.name or "": cell},
        tables={},
        checks=[
            one.model_copy(update={"reviewed_by": by}) if by and one.outcome == "failed" else one
            for one in row.checks
        ],
        reviewed_by=by,
        usage=Usage(calls=0, prompt_tokens=0, cached_tokens=0, completion_tokens=0, seconds=0),
        run_id=row.run_id or "",
    )


@dataclass(frozen=True)
class Item:
    read: BatchRow
    """As the model gave it."""
    decisions: Sequence[Decision]
    overlay: Overlay
    out: str

    @property
    def is_an_answer(self) -> bool:
        return not self.overlay.schemas

    @property
    def answer_type(self) -> str | None:
        return self.overlay.answer_type(self.read)

    @property
    def sha256(self) -> str:
        return self.read.sha256 or ""

    def _decided(self) -> BatchRow:
        return self.overlay.decided(self.read, self.decisions, for_review=True)

    @cached_property
    def row(self) -> BatchRow:
        return self._decided()

    @cached_property
    def records(self) -> list[Record]:
        if not self.is_an_answer:
            return self.row.records
        return [as_record(self.row)] if self.row.name and self.sha256 else []

    @cached_property
    def drafts(self) -> list[Draft]:
        """One for each record of a schema."""
        return [one.draft for one in self.overlay.edited(self.read, self.decisions)]

    @property
    def subjects(self) -> list[str]:
        return self.overlay.subjects(self.read.asked, self.read.name)

    @property
    def version(self) -> str:
        """It changes with each decision, and when the document is read again."""
        return f"{version_of(self.decisions)}-{self.read.run_id}"

    def entry(self, decisions: Sequence[Decision]) -> Entry:
        return Entry(decisions, self.subjects, version_of(self.decisions))

    def _applied(self) -> set[int]:
        if self.is_an_answer and not any_sealed(self.decisions):
            return {one.number for one in on_the_answer(self.read, self.decisions, self.answer_type)}
        seen = ((check, one) for one in self.records for check in one.checks if check.reviewed_by)
        acceptances = filter(None, (acceptance_of(*pair, self.decisions) for pair in seen))
        return {number for one in self.records for number in one.applied} | {
            one.number for one in acceptances
        }

    def states(self) -> list[tuple[Decision, State]]:
        undone, applied = undone_among(self.decisions), self._applied()

        def state(one: Decision) -> State:
            is_replaced = one.action in ("undo", "split", "sort", "duplicate", "sealed")
            holds = is_replaced or one.number in applied
            return "undone" if one.number in undone else "applied" if holds else "lapsed"

        return [(one, state(one)) for one in self.decisions]

    def page_count(self) -> int:
        """0 if the pages cannot be had."""
        with suppress(DocumentError):
            return page_store().info(self.sha256)["pages"]
        return 0

    def marking(self, record: int, original: str) -> Duplicate:
        """The decision that a record repeats the document of that name, or without a name that it repeats none."""
        if original:
            raise ReviewError("Only a document of an output can be marked as the duplicate of another.")
        return Duplicate(action="duplicate", old=self.records[record].duplicate_of)
