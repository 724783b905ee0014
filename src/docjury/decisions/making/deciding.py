"""A change as a decision for the log."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from docjury.decisions import sorting
from docjury.decisions.accepting import accepting
from docjury.decisions.draft import Draft, Line
from docjury.decisions.making.changes import Change
from docjury.decisions.making.items import Item
from docjury.decisions.making.on_values import on_a_cell, on_an_answer, on_signs
from docjury.decisions.model import (
    Acceptance,
    AddRow,
    Decision,
    Place,
    RemoveRow,
    Sort,
    Split,
    Step,
    Undo,
    in_force,
    version_of,
)
from docjury.decisions.row_ids import id_of
from docjury.errors import ReviewError
from docjury.plumbing.plurals import counted
from docjury.records.record import Record

AnyItem = TypeVar("AnyItem", bound=Item)
_ON_A_VALUE = ("confirm", "correct", "absent", "take_rival")


def row_named(draft: Draft, place: str) -> tuple[str, int] | None:
    """The table and the number of `line_items.2`."""
    table, _, number = place.rpartition(".")
    return (table, int(number)) if table in draft.lines and number.isdecimal() and len(number) < 10 else None


def _row_at(draft: Draft, table: str, number: int) -> Line:
    rows = draft.rows(table)
    if not 1 <= number <= len(rows):
        raise ReviewError(f"There is no row {number} in {table}, which has {len(rows)}.")
    return rows[number - 1]


def _holder(draft: Draft, table: str, count: int, named: int | None) -> Line | None:
    """The row that is to hold a new one, which comes after `count` rows of an inner table."""
    if not (above := draft.schema.tables[table].parent):
        return None
    rows = draft.rows(table)
    its = rows[min(count, len(rows) - 1)].parent if rows and not named else None
    return its or _row_at(draft, above, named or len(draft.rows(above)))


def _added(draft: Draft, change: Change) -> AddRow:
    named = None if change.place in draft.lines else row_named(draft, change.place)
    if not named and change.place not in draft.lines:
        raise ReviewError(f"There is no table {change.place!r}. There are: {', '.join(draft.lines)}.")
    table = named[0] if named else change.place
    rows = draft.rows(table)
    count, place = named[1] - 1 if named else len(rows), Place()
    if change.page and change.box:
        _, top, right, bottom = change.box
        place = [change.page, round((top + bottom) / 2, 4), round(max(bottom - top, 0.01), 4), right]
        lower = (at for at, row in enumerate(rows) if row.place and row.place > place)
        count = count if named else next(lower, len(rows))
    if not 0 <= count <= len(rows):
        raise ReviewError(
            f"{table} has {counted(len(rows), 'row')}, so a new one is row 1 to {len(rows) + 1}."
        )
    beside = [id_of(one.cells, one.place) for one in draft.lines[table] if not one.is_added]
    line = draft.blank_line(table, _holder(draft, table, count, change.parent))
    line.id, line.place = f"added {secrets.token_hex(6)}", place or None
    after = rows[count - 1].mention if count else None
    return AddRow(action="add_row", field=table, table=table, row=line.mention, beside=beside, after=after)


def _removed(record: Record, draft: Draft, change: Change) -> RemoveRow:
    if not (named := row_named(draft, change.place)):
        raise ReviewError(f"There is no row {change.place!r}. Name one as line_items.1.")
    (table, number), row = named, _row_at(draft, *named).mention
    old = {name: cell.answer for name, cell in record.tables[table][number - 1].items()}
    return RemoveRow(action="remove_row", field=table, table=table, row=row, old=old)


def _accepted(record: Record, change: Change) -> Acceptance:
    if change.check is None or change.check >= len(record.checks):
        failing = "; ".join(f"{at} ({one.rule})" for at, one in enumerate(record.checks) if one.is_open)
        raise ReviewError(
            "Say which check to accept: give `check`, its index among the record's checks. "
            + (f"Those that fail: {failing}." if failing else "None of them is open.")
        )
    if (check := record.checks[change.check]).outcome != "failed":
        raise ReviewError("That check does not fail, so there is nothing to accept.")
    if check.kind == "awaits_reading":
        raise ReviewError("These pages have yet to be read as you decided. Run the job again, or undo that.")
    return accepting(check, record)


def _split(item: Item, record: Record, change: Change) -> Split:
    if item.overlay.graph == "check":
        raise ReviewError(
            "`check` has one reading for a whole file. Split the file itself, and give each part a reading."
        )
    count = record.document.pages
    if not change.starts or not all(1 <= page <= count for page in change.starts):
        raise ReviewError(f"Give each document's first page, from 1 to {count}, as in split=1,3.")
    old = sorted({one.pages[0] for one in item.records})
    return Split(action="split", old=old, new=sorted({1, *change.starts}))


def _sorted(item: Item, record: Record, change: Change) -> Sort:
    names, name = list(item.overlay.schemas), (change.text or "").strip()
    if name not in (*names, sorting.NONE):
        raise ReviewError(
            f"Give one of the job's schemas, or {sorting.NONE} to skip the document: {', '.join(names)}. "
            "For another, run the job again with that schema too."
        )
    return Sort(
        action="sort",
        subject=sorting.SUBJECT,
        old=record.schema_name,
        new=name if name in names else None,
        among=names,
        was_in_doubt=any(one.kind == "sorting" and one.is_open for one in record.checks),
    )


def _rests_on(decision: Decision, row: str) -> bool:
    mention = decision.row if isinstance(decision, Step) else None
    while mention and mention.id != row:
        mention = mention.parent
    return bool(mention)


def _undoing(item: Item, change: Change, by: str) -> Undo:
    standing = in_force(item.decisions)
    meant = [
        one for one in standing if (one.by == by if change.undoes is None else one.number == change.undoes)
    ]
    if not meant:
        raise ReviewError(f"There is no such decision of {by}'s to undo here.")
    if (last := meant[-1]).by != by:
        raise ReviewError(f"That decision is {last.by}'s, and only they can undo it. Decide again instead.")
    later = (one for one in standing if one.number > last.number)
    if isinstance(last, AddRow) and any(_rests_on(one, last.row.id) for one in later):
        raise ReviewError("That row has been worked on since. Undo that first, or remove the row.")
    return Undo(action="undo", old=last.number, subject=last.subject)


def _on_a_document(item: Item, record: Record, change: Change) -> Decision:
    match change.action:
        case "sort":
            return _sorted(item, record, change)
        case "split":
            return _split(item, record, change)
        case "accept_check":
            return _accepted(record, change)
        case _ if not record.schema_name:
            names = ", ".join(item.overlay.schemas)
            raise ReviewError(
                f"This document is skipped, and has no values. Give it a schema first: {names}."
            )
        case "add_row":
            return _added(item.drafts[change.record], change)
        case "remove_row":
            return _removed(record, item.drafts[change.record], change)
        case "turn_signs":
            return on_signs(record, item.drafts[change.record], change)
        case "duplicate":
            return item.marking(change.record, (change.text or "").strip())
        case _:
            return on_a_cell(item, record, item.drafts[change.record], change)


def _decision(item: Item, record: Record, change: Change, by: str) -> Decision:
    if change.action == "undo":
        return _undoing(item, change, by)
    if not item.is_an_answer:
        return _on_a_document(item, record, change)
    if change.action not in _ON_A_VALUE:
        raise ReviewError("An answer can be confirmed, corrected or marked as absent.")
    return on_an_answer(item, record, change)


def after(item: AnyItem, change: Change, by: str, note: str | None) -> AnyItem:
    """The item as it would be with one more decision, which is not stored.

    Raises `ReviewError` for what the item does not have.
    """
    records, row = item.records, item.read
    if row.outdated == "file changed":
        raise ReviewError(f"{row.file} has changed since it was read. Run the job again first.")
    if not records or (change.record >= len(records) and change.action != "undo"):
        raise ReviewError(f"{row.file} has no such record. {row.error or ''}".strip())
    record = records[min(change.record, len(records) - 1)]
    made = _decision(item, record, change, by)
    if not isinstance(made, Sort | Undo):
        made.subject = record.schema_name or item.subjects[0]
    made.number, made.sha256, made.file = version_of(item.decisions) + 1, item.sha256, row.file
    made.by, made.note, made.out = by, note or None, item.out
    if item.is_an_answer:
        made.question, made.type = row.asked, item.answer_type
    else:
        made.page, made.pages, made.region = record.pages[0], record.pages, record.region
    return replace(item, decisions=[*item.decisions, made])


def store(changed: Sequence[tuple[Item, Item]]) -> list[int]:
    """The new decisions of each item as it would be, all or none. Gives their numbers."""
    entries = (was.entry(now.decisions[len(was.decisions) :]) for was, now in changed)
    return changed[0][0].overlay.log.append(*entries)
