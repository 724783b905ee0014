"""Decisions on values: confirming, correcting, and turning signs."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from docjury.batching.rows import as_json
from docjury.decisions.draft import BLANK, Draft, Line, Stored, essence, exact, field_name, with_sign
from docjury.decisions.editing import definition_of
from docjury.decisions.judging import pages_of
from docjury.decisions.log import Decision
from docjury.documents.types import clipped
from docjury.errors import ReviewError
from docjury.layout.cell_values import value_at
from docjury.layout.page import Pages
from docjury.readers.lessons import lesson_from
from docjury.records.stored import cells_of
from docjury.review.changes import Change
from docjury.review.entered import Target, answer_target, pointed_at
from docjury.review.items import Item
from docjury.schemas.model import FIGURES, Key
from docjury.values.formats import ValueFormat
from docjury.values.grammar import Unparsed, clean
from docjury.verify.vocabulary import is_usual


def _pages(
    item: Item, record: Mapping[str, Any], read: Sequence[int], change: Change
) -> tuple[Pages | None, ValueFormat]:
    """Without the pages, the record's own answers show how the document writes its values."""
    count, locale = item.page_count(), item.overlay.locale
    numbers = sorted({page for page in (*read, change.page) if page and 1 <= page <= count})
    document = {"sha256": item.read["sha256"], "pages_read": numbers}
    pages = pages_of({"document": document, "region": record.get("region")}, locale) if numbers else None
    answers = "\n".join(cell["answer"] or "" for _, cell in cells_of(record))
    return pages, pages.format if pages else ValueFormat([answers], locale)


def _corrected(target: Target, change: Change) -> tuple[Stored, Sequence[int]]:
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
    return target.entered(text)[0] | {"evidence": [{"page": change.page, "box": box, "quote": text}]}, [
        change.page
    ]


def _new_cell(target: Target, change: Change) -> tuple[Stored, Sequence[int]]:
    """With the pages that print it."""
    if change.action == "correct":
        return _corrected(target, change)
    new = essence(BLANK if change.action == "absent" else target.cell)
    if change.action == "take_rival":
        if not (rival := target.cell.get("rival")):
            raise ReviewError("This value has no rival.")
        if rival["answer"] is not None and rival.get("value") is None:
            is_typed = "value" in rival or not rival["box"]  # An answer's rival quotes its label too.
            return _corrected(
                target,
                Change(
                    action="correct", text=rival["answer"] * is_typed, page=rival["page"], box=rival["box"]
                ),
            )
        evidence = [{key: rival[key] for key in ("page", "box", "quote")}] if rival["box"] else []
        new = {"answer": rival["answer"], "value": rival["value"], "evidence": evidence}
    if new["answer"] and new["value"] is None and target.field.type not in ("text", "name"):
        raise ReviewError(f"{new['answer'][:60]!r} has no value as it stands. Type the value instead.")
    return new, [one["page"] for one in new["evidence"][:1]]


def _cell_at(record: Mapping[str, Any], place: str) -> Stored:
    if (cell := dict(cells_of(record)).get(place)) is None:
        columns = [
            f"{table}.ROW.{name}"
            for table, rows in record["tables"].items()
            for row in rows[:1]
            for name in row
        ]
        raise ReviewError(
            f"There is no field {place!r}. There are: {', '.join([*record['fields'], *columns])}."
        )
    return cell


def _told(change: Change, old: Stored, new: Stored) -> Decision:
    action: Any = (
        "absent" if new["answer"] is None else "confirm" if change.action == "confirm" else "correct"
    )
    return Decision(action=action, old=essence(old) | {"status": old["status"]}, new=new)


def _naming(key: Key, line: Line) -> Decision:
    named = Decision(field=field_name(key), definition=definition_of(line, key.name))
    return named | Decision(table=key.table, row=line.mention) if key.table else named


def _anchored(cell: Stored) -> Decision:
    return (
        Decision(anchor={key: cell["evidence"][0][key] for key in ("page", "box")})
        if cell["evidence"]
        else Decision()
    )


def on_a_cell(item: Item, record: Stored, draft: Draft, change: Change) -> Decision:
    old, schema = _cell_at(record, change.place), draft.schema
    key, line = next((key, line) for key, line, _ in draft.cells() if str(key) == change.place)
    is_read = change.action in ("correct", "take_rival")
    pages, style = _pages(item, record, record["document"]["pages_read"] * is_read, change)
    source = record["readings"][0]["source"] if record.get("readings") else "system"
    reading = draft.reading().model_copy(update={"source": source})
    is_turned = (record.get("terms") or {}).get(schema.field_of(key).turned_if) == "true"
    new, printed = _new_cell(Target(schema, reading, key, old["path"], old, pages, style, is_turned), change)
    decision = (
        _told(change, old, new) | _naming(key, line) | (_anchored(new) if len(printed) == 1 else Decision())
    )
    if pages and new["evidence"] and not key.table and new["value"] != old["value"]:
        issuer = new if key.name == schema.issuer else record["fields"].get(schema.issuer or "", {})
        if lesson := lesson_from(schema, pages, key.name, new["evidence"][0], issuer.get("answer")):
            decision["lesson"] = dict(lesson)
    return decision


def on_signs(record: Stored, draft: Draft, change: Change) -> Decision:
    """A discount is taken off whatever its sign, so it turns only when it is named."""
    cells, turned = dict(cells_of(record)), []
    for key, line, slot in draft.cells():
        cell, field = cells[str(key)], slot.field
        is_named = change.place in (str(key), field_name(key)) and field.type in FIGURES
        is_a_discount = is_usual(field.like or key.name.rpartition(".")[2], "discount")
        is_an_amount = change.place in ("", key.table) and field.type == "money" and not is_a_discount
        if (is_named or is_an_amount) and (value := exact(cell["value"], field.type)) and Decimal(value):
            new = {"value": with_sign(value, 1 if value.startswith("-") else -1)}
            about = Decision(old={"value": value}, new=essence(cell) | new | {"answer": new["value"]})
            turned.append(_naming(key, line) | _anchored(cell) | about)
    if not turned:
        raise ReviewError(f"There is no amount to turn in {change.place or 'this document'}.")
    return Decision(field=change.place, new=turned)


def _as_answer(item: Item, cell: Stored, pages: Pages | None) -> Stored:
    """A batch's value is typed JSON, and money has its currency and its scale."""
    kind, value = item.answer_type, cell["value"]
    if value is None or kind is None:
        return cell | {"value": None}
    if kind in ("date", "yesno"):
        return cell | {
            "value": value == "true" if kind == "yesno" else datetime.date.fromisoformat(value).isoformat()
        }
    with suppress(Unparsed):
        if pages and cell["evidence"]:
            read = value_at(
                kind, cell["evidence"][0], [page.source for page in pages], locale=item.overlay.locale
            )
            if isinstance(read.value, Decimal) and Decimal(value) in (
                read.value,
                read.value / (read.scale or 1),
            ):
                return cell | {
                    "value": as_json(read.value),
                    "currency": read.currency,
                    "scale": as_json(read.scale),
                }
    return cell | {"value": as_json(Decimal(value)), "currency": item.read["currency"]}


def on_an_answer(item: Item, record: Stored, change: Change) -> Decision:
    old = _cell_at(record, change.place)
    first = next((one["page"] for one in old["evidence"]), 1)
    around = [first - 1, first, first + 1, (old["rival"] or {}).get("page", 0)]
    pages, style = _pages(item, record, around * (change.action in ("correct", "take_rival")), change)
    new, _ = _new_cell(answer_target(item.answer_type, old, pages, style), change)
    is_as_it_was = new["answer"] is not None and new == essence(old)
    new = (
        new | {key: item.row[key] for key in ("value", "currency", "scale")}
        if is_as_it_was
        else _as_answer(item, new, pages)
    )
    return _told(change, old, new) | Decision(field=change.place)
