"""Decisions on values: confirming, correcting, and turning signs."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Literal

from docjury.decisions.draft import Draft, Line, exact, field_name, with_sign
from docjury.decisions.editing import definition_of
from docjury.decisions.judging import pages_of
from docjury.decisions.making.answers import as_json
from docjury.decisions.making.changes import Change
from docjury.decisions.making.entered import Target, answer_target, pointed_at
from docjury.decisions.making.items import Item
from docjury.decisions.model import Anchor, Answer, Before, Content, Named, OnAnswer, OnValue, Turn, TurnSigns
from docjury.documents.types import clipped
from docjury.errors import ReviewError
from docjury.layout.cell_values import value_at
from docjury.layout.page import Pages
from docjury.plumbing.plurals import counted
from docjury.readers.lessons import lesson_from
from docjury.records.record import Cell, Evidence, Record
from docjury.schemas.model import FIGURES, Key
from docjury.values.formats import ValueFormat
from docjury.values.grammar import Unparsed, clean
from docjury.verify.vocabulary import is_usual


def _pages(
    item: Item, record: Record, read: Sequence[int], change: Change
) -> tuple[Pages | None, ValueFormat]:
    """Without the pages, the record's own answers show how the document writes its values."""
    count, locale = item.page_count(), item.overlay.locale
    numbers = sorted({page for page in (*read, change.page) if page and 1 <= page <= count})
    pages = pages_of(item.sha256, numbers, record.region, locale) if numbers else None
    answers = "\n".join(cell.answer or "" for _, cell in record.cells())
    return pages, pages.format if pages else ValueFormat([answers], locale)


def _corrected(target: Target, change: Change) -> tuple[Content, Sequence[int]]:
    text = " ".join(clean(change.text or "").split())
    if not (change.box and change.page):
        if not text:
            raise ReviewError("Give the value, or mark it as absent.")
        return target.entered(text)
    box = clipped(change.box)
    if place := pointed_at(target.pages, change.page, box, target.field):
        return target.entered(text or place.text.rstrip(",;"), place)
    if not text:
        raise ReviewError("Nothing could be read at that place. Type the value instead.")
    new, _ = target.entered(text)
    new.evidence = [Evidence(page=change.page, box=box, quote=text)]
    return new, [change.page]


def _new_cell(target: Target, change: Change, *, is_an_answer: bool = False) -> tuple[Content, Sequence[int]]:
    """With the pages that print it."""
    if change.action == "correct":
        return _corrected(target, change)
    new = Content.of(Content() if change.action == "absent" else target.cell)
    if change.action == "take_rival":
        if not (rival := target.cell.rival):
            raise ReviewError("This value has no rival.")
        if rival.answer is not None and rival.value is None:
            text = (
                "" if is_an_answer and rival.box else rival.answer
            )  # An answer's rival quotes its label too.
            return _corrected(target, Change(action="correct", text=text, page=rival.page, box=rival.box))
        evidence = [Evidence.model_validate(dict(rival))] if rival.box else []
        new = Content(answer=rival.answer, value=rival.value, evidence=evidence)
    if new.answer and new.value is None and target.field.type not in ("text", "name"):
        raise ReviewError(
            f"{new.answer[:60]!r} cannot be turned into a value as it is written. Type the value instead."
        )
    return new, [one.page for one in new.evidence[:1]]


def _cell_at(record: Record, place: str) -> Cell:
    if (cell := dict(record.cells()).get(place)) is None:
        table, number, *_ = [*place.split("."), ""]
        if (
            number.isdecimal()
            and table in record.tables
            and not 0 < int(number[:9]) <= len(record.tables[table])
        ):
            count = counted(len(record.tables[table]), "row")
            raise ReviewError(
                f"There is no row {number}: {table} has {count}. To add one, give add_row={table}."
            )
        columns = [
            f"{table}.ROW.{name}" for table, rows in record.tables.items() for row in rows[:1] for name in row
        ]
        raise ReviewError(f"There is no field {place!r}. There are: {', '.join([*record.fields, *columns])}.")
    return cell


def _action(change: Change, new: Content) -> Literal["confirm", "correct", "absent"]:
    return "absent" if new.answer is None else "confirm" if change.action == "confirm" else "correct"


def _before(cell: Cell) -> Before:
    return Before(answer=cell.answer, value=cell.value, evidence=cell.evidence, status=cell.status)


def _named(key: Key, line: Line, printed_once: Sequence[Evidence]) -> Named:
    return Named(
        field=field_name(key),
        table=key.table,
        row=line.mention if key.table else None,
        definition=definition_of(line, key.name),
        anchor=next((Anchor(page=one.page, box=one.box) for one in printed_once), None),
    )


def on_a_cell(item: Item, record: Record, draft: Draft, change: Change) -> OnValue:
    old, schema = _cell_at(record, change.place), draft.schema
    key, line = next((key, line) for key, line, _ in draft.cells() if str(key) == change.place)
    is_read = change.action in ("correct", "take_rival")
    pages, style = _pages(item, record, record.document.pages_read * is_read, change)
    source = record.readings[0].source if record.readings else "system"
    reading = draft.reading().model_copy(update={"source": source})
    is_turned = record.terms.get(schema.field_of(key).turned_if or "") == "true"
    new, printed = _new_cell(Target(schema, reading, key, old.path, old, pages, style, is_turned), change)
    named = _named(key, line, new.evidence if len(printed) == 1 else [])
    decision = OnValue(action=_action(change, new), old=_before(old), new=new, **dict(named))
    if pages and new.evidence and not key.table and new.value != old.value:
        issuer = new if key.name == schema.issuer else record.fields.get(schema.issuer or "", Content())
        if lesson := lesson_from(schema, pages, key.name, new.evidence[0].as_plain(), issuer.answer):
            decision.lesson = lesson
    return decision


def on_signs(record: Record, draft: Draft, change: Change) -> TurnSigns:
    """A discount is taken off whatever its sign, so it turns only when it is named."""
    cells, turns = dict(record.cells()), []
    for key, line, slot in draft.cells():
        cell, field = cells[str(key)], slot.field
        is_named = change.place in (str(key), field_name(key)) and field.type in FIGURES
        is_a_discount = is_usual(field.like or key.name.rpartition(".")[2], "discount")
        is_an_amount = change.place in ("", key.table) and field.type == "money" and not is_a_discount
        if (is_named or is_an_amount) and (value := exact(cell.value, field.type)) and Decimal(value):
            turned = with_sign(value, 1 if value.startswith("-") else -1)
            new = Content(answer=turned, value=turned, evidence=cell.evidence)
            turns.append(Turn(old=_before(cell), new=new, **dict(_named(key, line, cell.evidence))))
    if not turns:
        raise ReviewError(f"There is no amount to turn in {change.place or 'this document'}.")
    return TurnSigns(action="turn_signs", field=change.place, new=turns)


def _as_answer(item: Item, cell: Content, pages: Pages | None) -> Answer:
    """A batch's value is typed JSON, and money has its currency and its scale."""
    kind, value, answer = (
        item.answer_type,
        cell.value,
        Answer(answer=cell.answer, value=None, evidence=cell.evidence),
    )
    if value is None or kind is None:
        return answer
    if kind in ("date", "yesno"):
        answer.value = value == "true" if kind == "yesno" else datetime.date.fromisoformat(value).isoformat()
        return answer
    answer.value, answer.currency = as_json(Decimal(value)), item.read.currency
    with suppress(Unparsed):
        if pages and cell.evidence:
            texts = [page.source for page in pages]
            read = value_at(kind, cell.evidence[0].as_plain(), texts, locale=item.overlay.locale)
            if isinstance(read.value, Decimal) and Decimal(value) in (
                read.value,
                read.value / (read.scale or 1),
            ):
                answer.value, answer.currency, answer.scale = (
                    as_json(read.value),
                    read.currency,
                    as_json(read.scale),
                )
    return answer


def on_an_answer(item: Item, record: Record, change: Change) -> OnAnswer:
    old = _cell_at(record, change.place)
    first = next((one.page for one in old.evidence), 1)
    around = [first - 1, first, first + 1, old.rival.page or 0 if old.rival else 0]
    pages, style = _pages(item, record, around * (change.action in ("correct", "take_rival")), change)
    new, _ = _new_cell(answer_target(item.answer_type, old, pages, style), change, is_an_answer=True)
    if new.answer is not None and new == Content.of(old):
        row = item.row
        answer = Answer(
            answer=new.answer, value=row.value, evidence=new.evidence, currency=row.currency, scale=row.scale
        )
    else:
        answer = _as_answer(item, new, pages)
    return OnAnswer(action=_action(change, new), field=change.place, old=_before(old), new=answer)
