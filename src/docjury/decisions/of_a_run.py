"""Deciding on a single run's result. The decisions go into the same log as those on an output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from docjury.decisions.applying import Marking, for_users
from docjury.decisions.log import Log, open_log
from docjury.decisions.making.commands import Which, changed
from docjury.decisions.making.deciding import store
from docjury.decisions.making.items import Item
from docjury.decisions.making.people import person
from docjury.decisions.model import in_force, version_of
from docjury.decisions.overlay import Overlay
from docjury.documents.types import DocumentInfo
from docjury.errors import Conflict
from docjury.records.batch_row import BatchRow
from docjury.result import Extraction, Result
from docjury.schemas.model import Schema

ANSWER = "answer"
"""The field under which a question's answer is decided."""
_OF_AN_ANSWER = ("answer", "status", "reason", "basis", "support", "evidence", "rival", "checks")


def output_of(thread_id: str) -> str:
    """What the log has for a thread, where it has the path of an output."""
    return f"thread {thread_id}"


@dataclass(frozen=True)
class _MarkedItem(Item):
    marked: Marking | None

    def _decided(self) -> BatchRow:
        row = super()._decided()
        return (
            row.with_records(self.marked(row.records, self.decisions)) if self.marked and row.records else row
        )


def _item(
    result: Result,
    schemas: Mapping[str, Schema],
    locale: str | None,
    log: Log,
    out: str,
    marking: Marking | None,
) -> Item:
    row = BatchRow(
        **{key: getattr(result, key) for key in _OF_AN_ANSWER},
        file=result.document.name,
        sha256=result.document.sha256,
        name=None if schemas else ANSWER,
        question=result.understood_as or result.question,
        run_id=result.run_id,
        records=result.records if isinstance(result, Extraction) else [],
    )
    overlay = Overlay(log, schemas, locale, result.graph)
    decisions = overlay.decisions_on(row)
    # A single question has no type of its own, so it takes that of the batch in which it was last decided.
    kinds = [one.type for one in in_force(decisions) if one.question == row.asked and not schemas]
    types = {ANSWER: kinds[-1]} if kinds else {}
    return _MarkedItem(row, decisions, replace(overlay, types=types), out, marking)


def standing(
    result: Result, schemas: Mapping[str, Schema], locale: str | None, marking: Marking | None = None
) -> tuple[Result, int]:
    """The run's own result with the log's decisions laid over it, and their version. A question has no `schemas`."""
    with open_log() as log:
        item = _item(result, schemas, locale, log, "", marking)
        if not item.decisions:
            return result, 0
        row = item.row
    if schemas:
        records = list(map(for_users, row.records))
        by = next((one.reviewed_by for one in records if one.reviewed_by), None)
        evidence = [one for record in records for _, cell in record.cells() for one in cell.evidence]
        decided = {"status": row.status, "reason": row.reason, "records": records, "evidence": evidence}
    else:
        by, decided = row.reviewed_by, {key: getattr(row, key) for key in _OF_AN_ANSWER}
        if row.answer != result.answer:
            decided |= {"as_read": None, "formula": None, "operands": []}
    return result.model_copy(update={**decided, "reviewed_by": by}), version_of(item.decisions)


def note_as_used(result: Result) -> None:
    with open_log() as log:
        log.note_user(result.document.sha256, output_of(result.run_id))


def decide(
    result: Result,
    schemas: Mapping[str, Schema],
    locale: str | None,
    values: Mapping[str, object],
    *,
    record: int | None = None,
    version: int | None = None,
    by: str | None = None,
    note: str | None = None,
    files: Sequence[DocumentInfo] = (),
    marking: Marking | None = None,
) -> None:
    """Log the decisions that `docjury.correct` makes of these `values`, all or none. `result` is the run's own.

    Raises `ReviewError`, or `Conflict` if `version` is not that of `standing` any more.
    """
    with open_log() as log:
        item = _item(result, schemas, locale, log, output_of(result.run_id), marking)
        if version not in (None, version_of(item.decisions)):
            raise Conflict("Someone else has decided on this meanwhile. Look at it again.")
        changes = changed([item], values, Which(record=record), person(by), note)
        for one in changes[0][1].decisions[len(item.decisions) :] if files else ():
            one.files = list(files)
        store(changes)
