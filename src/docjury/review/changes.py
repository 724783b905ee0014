"""What a person asks for, as a decision for the log."""

import datetime
import re
import secrets
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from docjury.batching.rows import as_json
from docjury.decisions.applying import place_of
from docjury.decisions.log import Decision, in_force
from docjury.documents.types import clipped
from docjury.errors import ReviewError
from docjury.extraction.document import Document
from docjury.extraction.lessons import lesson_from
from docjury.extraction.lines import Item as Printed
from docjury.extraction.lines import Line, items_in
from docjury.extraction.locating import places_of
from docjury.extraction.status import cells_of
from docjury.extraction.types import Found
from docjury.layout.cell_values import value_at
from docjury.review.items import Item
from docjury.schemas import model
from docjury.values.grammar import Unparsed, clean

_NEARBY_PAGES = 12


class Change(BaseModel):
    """One thing that a person decides."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    action: Literal[
        "confirm", "correct", "absent", "add_row", "remove_row", "split", "duplicate", "accept_check", "undo"
    ]
    record: int = Field(0, ge=0, description="Which of the file's documents, from 0.")
    place: str = Field("", description="A field, `line_items.2.amount`, a row as `line_items.2`, or a table.")
    text: str | None = Field(
        None, max_length=2000, description="The right value, or the document that this one repeats."
    )
    page: int | None = Field(None, ge=1)
    box: tuple[float, float, float, float] | None = Field(
        None, description="Takes what is printed there. It may be a point."
    )
    starts: list[int] | None = Field(None, description="For `split`: each document's first page.")
    check: int | None = Field(
        None, ge=0, description="For `accept_check`: its index among the record's checks."
    )
    undoes: int | None = Field(None, description="For `undo`: the decision's number. By default the last.")


def _kept(cell: Mapping[str, Any]) -> dict[str, Any]:
    return {key: cell[key] for key in ("answer", "value", "evidence")}


def _under_the_pointer(
    lines: list[Line], box: tuple[float, ...], field: model.Field
) -> list[tuple[Line, list[Printed]]]:
    """A drag takes what it covers. A click takes a figure, a date, a code, or a cell's words after its label."""
    if parts := items_in(lines, box) if box[2] - box[0] > 0.004 else []:
        typed = [
            (line, [item])
            for line, items in parts
            for item in items
            if (item.figure if field.type in model.FIGURES else item.kind == "date")
        ]
        return typed if len(typed) == 1 and field.type in (*model.FIGURES, "date") else parts
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    for line in lines:
        for item in line.items:
            if (
                item.box[0] - 0.004 <= x <= item.box[2] + 0.004
                and item.box[1] - 0.002 <= y <= item.box[3] + 0.002
            ):
                cell = [one for one in line.items if one.cell == item.cell]
                start = max(
                    (at + 1 for at, one in enumerate(cell[: cell.index(item)]) if one.text.endswith(":")),
                    default=0,
                )
                is_words = field.type in ("text", "name", "iban") and (
                    item.kind == "word" or field.type == "iban"
                )
                return [(line, cell[start:] if is_words else [item])]
    raise ReviewError("Nothing could be read at that place. Type the value instead.")


def _distance(found: Found, cell: Mapping[str, Any]) -> tuple[bool, float]:
    (ours,), theirs = found["evidence"], (cell["evidence"] or [None])[0]
    return (ours["page"] != theirs["page"], abs(ours["box"][1] - theirs["box"][1])) if theirs else (False, 0)


def _typed(
    document: Document, field: model.Field, text: str, near: Mapping[str, Any], in_a_row: bool
) -> dict[str, Any]:
    """A typed value, with its place if the page prints it."""
    value, doubt = document.customs.value(field, text)
    if value and doubt and field.type == "date":
        raise ReviewError(f"{text[:60]!r} may be two dates. Write it as 2026-03-14.")
    if field.type in model.FIGURES and re.fullmatch(r"-?\d+(\.\d{1,2}|\.\d{4,})?", text):
        value = f"{Decimal(text):f}"
    if value is None:
        cause = str(doubt).removeprefix("It has no value: ")
        example = {"date": " Write it as 2026-03-14.", "currency": " Write its code, as EUR."}.get(
            field.type, ""
        )
        raise ReviewError(f"{text[:60]!r} is no {field.type} value: {cause}{example}")
    places = sorted(
        (found for _, _, found in places_of(document, field, text, document.lines)),
        key=lambda one: _distance(one, near),
    )
    if in_a_row and near["evidence"]:
        places = [found for found in places if _distance(found, near) < (False, 0.03)]
    return {"answer": text, "value": value, "evidence": places[0]["evidence"] if places else []}


def _new_cell(
    item: Item, record: Mapping[str, Any], change: Change, near: Mapping[str, Any]
) -> tuple[dict[str, Any], Document]:
    field = item.field_at(change.place)
    around = [one["page"] for one in near["evidence"]] or [1]
    pages = record["pages"] or list(range(max(1, around[0] - 1), around[0] + 2))
    pages = pages if len(pages) <= _NEARBY_PAGES else [pages[0], *around, pages[-1]]
    document = item.document(sorted({*pages, *filter(None, [change.page])}))
    text = " ".join(clean(change.text or "").split())
    if change.box and change.page:
        parts = _under_the_pointer(document.pages.get(change.page, []), clipped(change.box), field)
        found = document.found(field, parts)
        if text:  # The box is where the typed value stands, though OCR reads it otherwise.
            return _typed(document, field, text, near, False) | {"evidence": found["evidence"]}, document
        if found["value"] is None:
            raise ReviewError(
                f"{found['answer'][:60]!r} is printed there. {found['doubt']} Type the value instead."
            )
        return _kept(found), document
    if not text:
        raise ReviewError("Give the value, or mark it as absent.")
    return _typed(document, field, text, near, "." in change.place and bool(item.schema)), document


def _as_answer(item: Item, cell: dict[str, Any], document: Document | None) -> dict[str, Any]:
    """A batch's value is typed JSON, and money has its currency and its scale."""
    kind, value = item.answer_type, cell["value"]
    if value is None or kind is None:
        return cell | {"value": None}
    if kind in ("date", "yesno"):
        return cell | {
            "value": value == "true" if kind == "yesno" else datetime.date.fromisoformat(value).isoformat()
        }
    try:
        if document and cell["evidence"]:
            read = value_at(kind, cell["evidence"][0], list(document.texts.values()), locale=item.locale)
            if isinstance(read.value, Decimal) and Decimal(value) in (
                read.value,
                read.value / (read.scale or 1),
            ):
                return cell | {
                    "value": as_json(read.value),
                    "currency": read.currency,
                    "scale": as_json(read.scale),
                }
    except Unparsed:
        pass
    return cell | {"value": as_json(Decimal(value)), "currency": item.read["currency"]}


def _row_at(item: Item, record: Mapping[str, Any], place: str) -> tuple[str, dict[str, Any]]:
    table, number, *_ = [*place.split("."), ""]
    rows = record["tables"].get(table)
    if rows is None or not item.schema or not (number.isdecimal() and 1 <= int(number) <= len(rows)):
        raise ReviewError(f"There is no row {place!r}. Name one as line_items.1.")
    cells = rows[int(number) - 1]
    return table, {
        "id": record["row_ids"][table][int(number) - 1],
        "place": place_of(item.schema, table, cells),
        "cells": cells,
    }


def _on_a_value(item: Item, record: Mapping[str, Any], change: Change) -> Decision:
    cells = dict(cells_of(record))
    if change.place not in cells:
        columns = [
            f"{table}.ROW.{name}"
            for table, rows in record["tables"].items()
            for row in rows[:1]
            for name in row
        ]
        raise ReviewError(
            f"There is no field {change.place!r}. There are: {', '.join([*record['fields'], *columns])}."
        )
    old, document = cells[change.place], None
    decision = Decision(field=change.place, old=_kept(old) | {"status": old["status"]})
    near = old
    if item.schema and "." in change.place:
        table, decision["row"] = _row_at(item, record, change.place)
        decision["field"] = f"{table}.{change.place.rpartition('.')[2]}"
        near = next((cell for cell in [old, *decision["row"]["cells"].values()] if cell["evidence"]), old)
    if change.action == "correct":
        new, document = _new_cell(item, record, change, near)
    else:
        new = _kept(old) if change.action == "confirm" else {"answer": None, "value": None, "evidence": []}
        if (
            new["answer"]
            and new["value"] is None
            and item.field_at(change.place).type not in ("text", "name")
        ):
            raise ReviewError(f"{new['answer'][:60]!r} has no value as it stands. Type the value instead.")
    if not item.schema:
        kept = {key: item.row[key] for key in ("value", "currency", "scale")}
        decision["new"] = new | kept if change.action == "confirm" else _as_answer(item, new, document)
        return decision
    own = [one["page"] for one in new["evidence"] or near["evidence"] if one["page"] in record["pages"]]
    decision |= {"new": new, "page": (own or record["pages"])[0]}
    if document and new["evidence"] and "row" not in decision and new["value"] != old["value"]:
        issuer = (
            new if change.place == item.schema.issuer else record["fields"].get(item.schema.issuer or "", {})
        )
        if lesson := lesson_from(document, change.place, new["evidence"][0], issuer.get("answer")):
            decision["lesson"] = dict(lesson)
    return decision


def _on_the_file(item: Item, record: Mapping[str, Any], change: Change) -> Decision:
    if change.action == "add_row":
        if change.place not in record["tables"]:
            raise ReviewError(
                f"There is no table {change.place!r}. There are: {', '.join(record['tables'])}."
            )
        return Decision(
            field=change.place, row={"id": f"added {secrets.token_hex(6)}", "place": None, "cells": {}}
        )
    if change.action == "remove_row":
        table, row = _row_at(item, record, change.place)
        return Decision(
            field=table, row=row, old={name: cell["answer"] for name, cell in row["cells"].items()}
        )
    if change.action == "duplicate":
        return Decision(old=record["duplicate_of"], new=(change.text or "").strip() or None)
    if change.action == "accept_check":
        checks = record["checks"][change.check :][:1] if change.check is not None else []
        if not checks or checks[0]["outcome"] != "failed":
            raise ReviewError("That is no failed check.")
        return Decision(field=checks[0]["rule"], old=checks[0]["detail"])
    count = record["document"]["pages"]
    if not change.starts or not all(1 <= page <= count for page in change.starts):
        raise ReviewError(f"Give each document's first page, from 1 to {count}, as in split=1,3.")
    return Decision(old=[one["pages"][0] for one in item.records], new=sorted({1, *change.starts}))


def decision_for(item: Item, change: Change, by: str, note: str | None) -> Decision:
    """Raises `ReviewError` for what the item does not have."""
    records, row = item.records, item.read
    if row["outdated"] == "file changed":
        raise ReviewError(f"{row['file']} has changed since it was read. Run the job again first.")
    if change.record >= len(records):
        raise ReviewError(f"{row['file']} has no such record. {row['error'] or ''}".strip())
    record = records[change.record]
    if change.action == "undo":
        numbers = [
            one["number"] for one in in_force(item.decisions) if change.undoes in (None, one["number"])
        ]
        if not numbers:
            raise ReviewError("There is nothing to undo.")
        decision = Decision(old=numbers[-1])
    elif change.action in ("confirm", "correct", "absent"):
        decision = _on_a_value(item, record, change)
    elif item.schema:
        decision = _on_the_file(item, record, change)
    else:
        raise ReviewError("An answer can be confirmed, corrected or marked as absent.")
    about = Decision(
        sha256=row["sha256"],
        subject=item.subject,
        action=change.action,
        old=None,
        new=None,
        by=by,
        note=note or None,
        file=row["file"],
        out=item.out,
    )
    return (
        about
        | (Decision(page=record["pages"][0]) if item.schema else Decision(question=row["question"]))
        | decision
    )
