"""A file's records, or an answer, as they stand after people's decisions. What was read stays as it is."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from docjury.decisions import earlier, sorting
from docjury.decisions.draft import Draft, cell_id, emptied
from docjury.decisions.editing import Editor
from docjury.decisions.fitting import as_read
from docjury.decisions.judging import judged, pages_of
from docjury.decisions.log import open_log
from docjury.decisions.model import (
    Acceptance,
    Decision,
    Duplicate,
    OnAnswer,
    Split,
    Step,
    any_sealed,
    in_force,
)
from docjury.decisions.sorting import Choice, choice_for
from docjury.decisions.splits import awaited, regrouped, starts_decided
from docjury.documents.types import Box
from docjury.layout.page import Pages
from docjury.records.batch_row import BatchRow
from docjury.records.record import IF_IT_FITS, Check, Record
from docjury.schemas.model import Schema
from docjury.verify.wording import with_status

SEALED = "A person's decisions on this locked PDF are left out. Give the password that they were made with."
_NO_SCHEMA = Schema(name=sorting.NONE)
_FITS_NONE = f"It fits none of the schemas. {IF_IT_FITS}"
_NOT_READ_SO = "It has yet to be read with this schema. Run the job again, or check it."
_IN_DOUBT_AGAIN = "It is not certain that this is the document's schema, and a person's choice was undone"
Marking = Callable[[Sequence[Record], Sequence[Decision]], list[Record]]
"""Lays the ledger's and the lists' verdicts over a file's records, once these decisions are laid over them."""


class Edited(NamedTuple):
    """One document with the decisions made on it, before it is judged."""

    draft: Draft
    applied: dict[int, Step]
    pages: Pages | None
    """None where the judge does without them."""
    choice: Choice | None


def split_decided(sha: str, *schemas: str) -> list[int] | None:
    with open_log() as log:
        return starts_decided(log.about(sha, *schemas))


def schema_decided(
    sha: str, schemas: Collection[str], pages: Sequence[int], region: Box | None
) -> str | None:
    """The name of one of the schemas, or `none`. None where nobody has said."""
    with open_log() as log:
        choice = choice_for(log.about(sha, sorting.SUBJECT), schemas, pages, region)
    return None if choice is None else choice.name or sorting.NONE


def _draft(
    schema: Schema, record: Record, standing: Sequence[Decision], locale: str | None
) -> tuple[Draft, Pages | None]:
    is_touched = any(set(one.pages_in_view) & set(record.pages) for one in standing)
    document, pages = record.document, None
    if is_touched and record.readings:
        pages = pages_of(document.sha256, document.pages_read, record.region, locale)
    return Draft(schema, record, record.readings[0] if pages else None), pages


def _drafts(
    schemas: Mapping[str, Schema],
    records: Sequence[Record],
    decisions: Sequence[Decision],
    locale: str | None,
) -> Iterator[tuple[Draft, Pages | None]]:
    read = [as_read(schemas.get(one.schema_name or "", _NO_SCHEMA), one) for one in records]
    standing = in_force(decisions)
    if not (parts := awaited(records, decisions)):
        yield from (_draft(*one, standing, locale) for one in read)
    for part in parts or ():
        same = [_draft(*one, standing, locale) for one in read if one[1].pages == part]
        yield from same or [(regrouped(read, part), None)]


def _under(schema: Schema | None, record: Record) -> Draft:
    """The document without a schema, or with one that it has not been read with."""
    if schema is None:
        return Draft(_NO_SCHEMA, emptied(record, None, []))
    detail = f"A person has given it the schema {schema.name}, and it has not been read with that yet"
    check = Check(rule="schema", outcome="failed", detail=detail, kind="awaits_reading")
    draft = Draft(schema, emptied(record, schema.name, [check]))
    for _, _, slot in draft.cells():
        slot.doubt = _NOT_READ_SO
    return draft


def edited(
    schemas: Mapping[str, Schema],
    records: Sequence[Record],
    decisions: Sequence[Decision],
    locale: str | None,
) -> list[Edited]:
    """A decision on a value holds under the schema that it was made with."""
    standing, documents = in_force(decisions), []
    for draft, pages in _drafts(schemas, records, decisions, locale):
        record = draft.record
        choice = choice_for(decisions, schemas, record.pages, record.region)
        if choice and choice.name != record.schema_name:
            draft, pages = _under(schemas.get(choice.name or ""), record), None
        own = [one for one in standing if one.subject == draft.record.schema_name]
        documents.append(Edited(draft, Editor(draft, own).applied, pages, choice))
    return documents


def in_doubt(record: Record, reason: str) -> Record:
    """The model's record, of which nothing is vouched for, since what people decided cannot be laid over it."""
    held = record.model_copy(deep=True)
    for _, cell in held.cells():
        cell.status, cell.reason, cell.basis = "needs_review", reason, None
    held.status, held.reason = "needs_review", reason
    return held


def _checks_left(record: Record, is_split: bool, choice: Choice | None) -> list[Check]:
    """A person's word ends a doubt about the split or the schema, and taking it back renews that."""
    settled = [*["split"] * is_split, *["sorting"] * bool(choice and not choice.is_undone)]
    checks = [one for one in record.checks if one.kind not in settled]
    is_renewed = choice and choice.is_undone and choice.decision.was_in_doubt
    if is_renewed and not any(one.kind == "sorting" for one in checks):
        checks.append(Check(rule="schema", outcome="failed", detail=_IN_DOUBT_AGAIN, kind="sorting"))
    return checks


def restated(record: Record) -> Record:
    """With the status and the reason that its cells and checks give it now."""
    if record.schema_name or any(check.is_open for check in record.checks):
        return with_status(record)
    reason = record.reason if record.status == "skipped" else _FITS_NONE
    if record.reviewed_by:
        reason = f"{record.reviewed_by} says that it fits none of the schemas."
    return record.model_copy(update={"status": "skipped", "reason": reason})


def _is_changed(one: Edited, standing: Sequence[Decision]) -> bool:
    """Whether the judge has to run again."""
    record = one.draft.record
    return bool(
        one.applied
        or any(isinstance(own, Acceptance) and own.is_about(record) for own in standing)
        or any(check.kind == "awaits_reading" for check in record.checks)
        or any(slot.doubt for _, _, slot in one.draft.cells())
    )


def _as_read(draft: Draft) -> Record:
    """With its cells' ids."""
    record = draft.record.model_copy()
    ids = {str(key): cell_id(key, line) for key, line, _ in draft.cells()}
    record.ids = {cell.path: ids[place] for place, cell in record.cells()}
    return record


def _finished(one: Edited, standing: Sequence[Decision]) -> Record:
    draft, read = one.draft, one.draft.record
    splits = [own for own in standing if isinstance(own, Split)][-1:]
    draft.record = read.model_copy(update={"checks": _checks_left(read, bool(splits), one.choice)})
    applied: dict[int, Decision] = dict(one.applied)
    if is_changed := _is_changed(one, standing):
        record, accepted = judged(draft, one.pages, list(one.applied.values()), standing)
        applied |= {own.number: own for own in accepted}
    else:
        record = _as_read(draft)
    marks = [own for own in standing if isinstance(own, Duplicate) and own.is_about(record)][-1:]
    sorts = [one.choice.decision] if one.choice and not one.choice.is_undone else []
    # Whoever split a file has not said that a part of it is to be skipped.
    applied |= {own.number: own for own in (*splits * bool(record.schema_name), *marks, *sorts)}
    record.applied = sorted(applied)
    record.row_ids = {name: [line.id for line in draft.rows(name)] for name in draft.lines}
    if applied or is_changed or one.choice:
        record.reviewed_by = applied[max(applied)].by if applied else None
        return restated(record)
    return record


def reviewed_records(documents: Sequence[Edited], decisions: Sequence[Decision]) -> list[Record]:
    """With their `ids`, their `row_ids` and what is `applied`."""
    standing = in_force(decisions)
    return [_finished(one, standing) for one in documents]


def for_users(record: Record) -> Record:
    return record.model_copy(update={"ids": {}, "row_ids": {}, "applied": []})


def subjects_for(schemas: Collection[str]) -> list[str]:
    """Those under which the log keeps the decisions on a file's records."""
    return [*schemas, sorting.SUBJECT]


def decided_records(
    schemas: Mapping[str, Schema], records: Sequence[Record], locale: str | None, marking: Marking
) -> list[Record]:
    """Those of a file by itself, with the log's decisions."""
    with open_log() as log:
        decisions = log.about(records[0].document.sha256, *subjects_for(schemas)) if records else []
    current = [earlier.current_record(one, schemas) for one in records]
    if any_sealed(decisions):
        current = [in_doubt(one, SEALED) for one in current]
    elif decisions:
        current = reviewed_records(edited(schemas, current, decisions, locale), decisions)
    return list(map(for_users, marking(current, decisions)))


def on_the_answer(row: BatchRow, decisions: Sequence[Decision], kind: str | None) -> list[OnAnswer]:
    """A decision holds for the very question that it answered, about the same pages, under whatever name."""
    return [
        one
        for one in in_force(decisions)
        if isinstance(one, OnAnswer)
        and (one.question == row.asked or earlier.holds_for_its_pages(one, row))
        and (one.type == kind or earlier.holds_for_any_type(one))
    ]


def decided_answer(row: BatchRow, decisions: Sequence[Decision], kind: str | None) -> BatchRow:
    """`kind` is the question's type."""
    if any_sealed(decisions):
        return row.model_copy(update={"status": "needs_review", "reason": SEALED})
    if not (own := on_the_answer(row, decisions, kind)):
        return row
    new, is_as_read = own[-1].new, own[-1].new.answer == row.answer
    changed = {
        **dict.fromkeys(("confidence", "basis", "reason", "error", "rival")),
        **dict(new),
        "support": "none" if not new.evidence else row.support if is_as_read else "text",
        "checks": row.checks if is_as_read else [],
        "status": "reviewed",
        "reviewed_by": own[-1].by,
    }
    return row.model_copy(update=changed).at(next(iter(new.evidence), None))
