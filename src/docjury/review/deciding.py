"""A change as a decision for the log."""

import secrets

from docjury.decisions.draft import Draft, Line, Stored
from docjury.decisions.log import Decision, in_force
from docjury.decisions.row_ids import id_of
from docjury.decisions.splits import UNREAD
from docjury.errors import ReviewError
from docjury.records.stored import values_in
from docjury.review.changes import Change
from docjury.review.items import Item
from docjury.review.on_values import on_a_cell, on_an_answer, on_signs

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


def _added(draft: Draft, change: Change) -> Decision:
    named = None if change.place in draft.lines else row_named(draft, change.place)
    if not named and change.place not in draft.lines:
        raise ReviewError(f"There is no table {change.place!r}. There are: {', '.join(draft.lines)}.")
    table = named[0] if named else change.place
    rows, above, place = draft.rows(table), draft.schema.tables[table].parent, None
    count = named[1] - 1 if named else len(rows)
    if change.page and change.box:
        _, top, right, bottom = change.box
        place = [change.page, round((top + bottom) / 2, 4), round(max(bottom - top, 0.01), 4), right]
        lower = (at for at, row in enumerate(rows) if row.place and row.place > place)
        count = count if named else next(lower, len(rows))
    if not 0 <= count <= len(rows):
        raise ReviewError(f"{table} has {len(rows)} row(s), so a new one is row 1 to {len(rows) + 1}.")
    parent = None
    if above:
        its = rows[min(count, len(rows) - 1)].parent if rows and not change.parent else None
        parent = its or _row_at(draft, above, change.parent or len(draft.rows(above)))
    beside = [id_of(one.cells, one.place) for one in draft.lines[table] if not one.is_added]
    line = draft.blank_line(table, parent)
    line.id, line.place = f"added {secrets.token_hex(6)}", place
    return Decision(
        field=table,
        table=table,
        row=line.mention,
        beside=beside,
        after=rows[count - 1].mention if count else None,
    )


def _removed(record: Stored, draft: Draft, change: Change) -> Decision:
    if not (named := row_named(draft, change.place)):
        raise ReviewError(f"There is no row {change.place!r}. Name one as line_items.1.")
    (table, number), row = named, _row_at(draft, *named).mention
    old = {name: cell["answer"] for name, cell in record["tables"][table][number - 1].items()}
    return Decision(field=table, table=table, row=row, old=old)


def _accepted(record: Stored, change: Change) -> Decision:
    checks = record["checks"][change.check :][:1] if change.check is not None else []
    if not checks or checks[0]["outcome"] != "failed":
        raise ReviewError("That is no failed check.")
    if checks[0]["detail"] == UNREAD:
        raise ReviewError(
            "These pages have yet to be read as one document. Run the job again, or undo the split."
        )
    return Decision(field=checks[0]["rule"], old=checks[0]["detail"], values=values_in(record, checks[0]))


def _split(item: Item, record: Stored, change: Change) -> Decision:
    if item.overlay.graph == "check":
        raise ReviewError(
            "`check` has one reading for a whole file. Split the file itself, and give each part a reading."
        )
    count = record["document"]["pages"]
    if not change.starts or not all(1 <= page <= count for page in change.starts):
        raise ReviewError(f"Give each document's first page, from 1 to {count}, as in split=1,3.")
    return Decision(old=sorted({one["pages"][0] for one in item.records}), new=sorted({1, *change.starts}))


def _rests_on(decision: Decision, row: str) -> bool:
    mention = decision.get("row")
    while mention and mention["id"] != row:
        mention = mention.get("parent")
    return bool(mention)


def _undoing(item: Item, change: Change, by: str) -> Decision:
    standing = in_force(item.decisions)
    meant = [
        one
        for one in standing
        if (one["by"] == by if change.undoes is None else one["number"] == change.undoes)
    ]
    if not meant:
        raise ReviewError(f"There is no such decision of {by}'s to undo here.")
    if (last := meant[-1])["by"] != by:
        raise ReviewError(
            f"That decision is {last['by']}'s, and only they can undo it. Decide again instead."
        )
    later = (one for one in standing if one["number"] > last["number"])
    if last["action"] == "add_row" and any(_rests_on(one, last["row"]["id"]) for one in later):
        raise ReviewError("That row has been worked on since. Undo that first, or remove the row.")
    return Decision(old=last["number"])


def _on_a_document(item: Item, record: Stored, change: Change) -> Decision:
    match change.action:
        case "add_row":
            return _added(item.drafts[change.record], change)
        case "remove_row":
            return _removed(record, item.drafts[change.record], change)
        case "turn_signs":
            return on_signs(record, item.drafts[change.record], change)
        case "duplicate":
            return Decision(old=record["duplicate_of"])  # The desk knows the job's other documents.
        case "accept_check":
            return _accepted(record, change)
        case "split":
            return _split(item, record, change)
        case _:
            return on_a_cell(item, record, item.drafts[change.record], change)


def decision_for(item: Item, change: Change, by: str, note: str | None) -> Decision:
    """Raises `ReviewError` for what the item does not have."""
    records, row = item.records, item.read
    if row["outdated"] == "file changed":
        raise ReviewError(f"{row['file']} has changed since it was read. Run the job again first.")
    if not records or (change.record >= len(records) and change.action != "undo"):
        raise ReviewError(f"{row['file']} has no such record. {row['error'] or ''}".strip())
    record = records[min(change.record, len(records) - 1)]
    if change.action == "undo":
        decision = _undoing(item, change, by)
    elif item.schema:
        decision = _on_a_document(item, record, change)
    elif change.action in _ON_A_VALUE:
        decision = on_an_answer(item, record, change)
    else:
        raise ReviewError("An answer can be confirmed, corrected or marked as absent.")
    about = Decision(
        sha256=row["sha256"],
        subject=item.subjects[0],
        action="correct" if change.action == "take_rival" else change.action,
        old=None,
        new=None,
        by=by,
        note=note or None,
        file=row["file"],
        out=item.out,
    )
    if not item.schema:
        return about | Decision(question=row["question"], type=item.answer_type) | decision
    return (
        about
        | Decision(page=record["pages"][0], pages=record["pages"], region=record.get("region"))
        | decision
    )
