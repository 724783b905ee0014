"""The documents of an extraction as its table lists them, with their amounts as they are booked."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePath

from docjury.batching.rows import BatchRow
from docjury.batching.tables.sheets import Entry, Value, entry
from docjury.records.counting import counting_of, kind_of
from docjury.records.pointers import value_at
from docjury.records.record import Cell, Record
from docjury.schemas.identity import identifying
from docjury.schemas.model import FIGURES, Field, Schema, visible


@dataclass(frozen=True)
class Listed:
    """A document, or a file of which none was read."""

    row: BatchRow
    record: Record | None

    @property
    def status(self) -> str:
        return (self.record or self.row).status

    @property
    def reason(self) -> str | None:
        return (self.record or self.row).reason

    @property
    def page(self) -> int | None:
        return next(iter(self.record.pages), None) if self.record else None

    @property
    def pages(self) -> str | None:
        pages = self.record.pages if self.record else []
        return f"{pages[0]} to {pages[-1]}" if len(pages) > 1 else str(pages[0]) if pages else None

    @property
    def left_out(self) -> str | None:
        """Why it is in no total, in a word or two."""
        record = self.record
        if not record or not record.schema_name:
            return "failed" if self.status == "failed" else "skipped"
        if self.row.outdated == "file removed":
            return "file removed"
        if counting_of(record).sign:
            return None
        return "duplicate" if record.duplicate_of else (kind_of(record) or "skipped").replace("_", " ")

    @property
    def is_in_doubt(self) -> bool:
        record = self.record
        is_a_suspect = bool(record and record.duplicate_of and not record.duplicate_decided)
        return self.status == "needs_review" or is_a_suspect or bool(self.row.outdated)


def listed_in(rows: Iterable[BatchRow]) -> Iterator[Listed]:
    for row in rows:
        for record in row.records:
            # The file may have been renamed since it was read.
            document = record.document.model_copy(update={"name": PurePath(row.file).name})
            doubt = {"status": "needs_review", "reason": row.reason} if row.outdated == "file changed" else {}
            yield Listed(row, record.model_copy(update={"document": document, **doubt}))
        if not row.records:
            yield Listed(row, None)


def _value(field: Field, cell: Cell, record: Record) -> Value:
    if field.stored_as == "any":
        with suppress(LookupError):
            return entry(value_at(record.data, cell.path)).value
        return cell.answer
    if not cell.value:
        return cell.answer if cell.value is None else cell.value
    with suppress(ValueError, ArithmeticError):  # The row is from a schema that gave the field another type.
        if field.type == "date":
            return datetime.date.fromisoformat(cell.value)
        if field.type in FIGURES and (number := Decimal(cell.value)).is_finite():
            is_whole = field.stored_as == "integer" and number == number.to_integral_value()
            return number.to_integral_value() if is_whole else number
    return cell.value == "true" if field.type == "yesno" else cell.value


def booked_row(
    record: Record, table: str, columns: Mapping[str, Field], row: Mapping[str, Cell]
) -> list[Entry]:
    """Where a credit note has a minus on a row's amount alone, the price gets it too, so that the row multiplies."""
    entries = {name: booked(record, table, column, row.get(name)) for name, column in columns.items()}
    names = {column.like or name: name for name, column in columns.items()}
    quantity, price, amount = (
        entries[names[one]].value if one in names else None for one in ("quantity", "unit_price", "amount")
    )
    if kind_of(record) == "credit_note" and isinstance(price, Decimal) and isinstance(amount, Decimal):
        count = quantity if isinstance(quantity, Decimal) else 1
        if count * price * amount < 0:
            entries[names["unit_price"]] = entries[names["unit_price"]]._replace(value=-price)
    return list(entries.values())


def booked(record: Record, part: str, field: Field, cell: Cell | None) -> Entry:
    """A cell of the field or the table `part`. A credit note's amounts are negative."""
    if cell is None:
        return Entry(None)
    value = _value(field, cell, record)
    if (
        field.type == "money"
        and isinstance(value, Decimal)
        and value
        and counting_of(record).factor(part) < 0
    ):
        value = value.copy_negate()
    return Entry(value, cell.status, cell.reason or (cell.reviewed_by and f"Reviewed by {cell.reviewed_by}"))


class Known:
    """The fields that tell a schema's documents apart and that are added up, whatever the schema calls them."""

    def __init__(self, schema: Schema) -> None:
        self.schema, own, fields = schema, identifying(schema), visible(schema.fields)
        named = {
            "issuer": own.issuer,
            "number": own.number,
            "date": own.date,
            "currency": next((name for name, one in fields.items() if one.type == "currency"), None),
            "total": own.total,
            "tax": next((name for name, one in fields.items() if (one.like or name) == "tax"), None),
        }
        self.names = {meaning: name for meaning, name in named.items() if name and name in fields}

    def entry(self, record: Record, meaning: str) -> Entry:
        if not (name := self.names.get(meaning)):
            return Entry(None)
        return booked(record, name, self.schema.fields[name], record.fields.get(name))


def keys_of(one: Listed, known: Known | None) -> list[str]:
    """A file may be renamed, or be replaced by another scan of the same document."""
    row, record = one.row, one.record
    place = json.dumps([row.sha256, one.page or 1, record and record.region])
    names = (
        [known.entry(record, meaning).value for meaning in ("issuer", "number")] if record and known else []
    )
    return [
        f"{row.file} {place}",
        place if row.sha256 else "",
        json.dumps([row.file, *names], default=str) if names and all(names) else "",
    ]
