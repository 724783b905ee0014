"""How a record counts in totals: as a charge, as a credit, or not at all."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Literal

from docjury.records.record import Cell, Record

_NOT_TO_BE_PAID = {
    "pro_forma": "It is a pro forma invoice.",
    "quote": "It is a quote.",
}
_NEVER_POSITIVE = ("lines_total", "subtotal", "total", "amount_due", "tax")
"""On a credit note. Each is turned by itself, as some print a minus on the total alone."""


def _number(cell: Cell | None) -> Decimal:
    try:
        number = Decimal(cell.value if cell and cell.value else 0)
    except InvalidOperation:
        return Decimal()
    return number if number.is_finite() else Decimal()


def kind_of(record: Record) -> str | None:
    """Such as `invoice` or `credit_note`. A schema without a `kind` may still mark credit notes with `is_credit`."""
    if (cell := record.fields.get("kind")) and cell.value:
        return cell.value
    kind: str | None = record.terms.get("kind")  # A schema may make it a hidden field.
    return kind or ("credit_note" if record.terms.get("is_credit") == "true" else None)


@dataclass(frozen=True)
class Counting:
    record: Record
    sign: Literal[1, -1, 0]
    """1 for a charge, -1 for a credit note, and 0 for what stays out of the totals."""
    reason: str | None = None
    """Why it stays out."""

    def factor(self, name: str) -> Literal[1, -1]:
        """What to multiply a money field, or a table's money columns, by to get the amounts that are booked.

        It is 1 but on a credit note that prints them as charges. That holds for one that stays out too.
        """
        record = self.record
        if kind_of(record) != "credit_note":
            return 1
        own = _sum_of(record.tables[name]) if name in record.tables else Decimal()
        if name in _NEVER_POSITIVE:
            own = _number(record.fields.get(name))
        before_tax = (_number(record.fields.get(one)) for one in _NEVER_POSITIVE)
        return -1 if (own or next(filter(None, before_tax), 0)) > 0 else 1


def _sum_of(rows: list[dict[str, Cell]]) -> Decimal:
    return sum((_number(row.get("amount")) or _number(row.get("base")) for row in rows), Decimal())


def counting_of(record: Record) -> Counting:
    """Whether a record is in doubt is for the caller to weigh: that is its `status`."""
    kind = kind_of(record)
    if record.status == "skipped":
        return Counting(record, 0, record.reason or "It fits none of the schemas.")
    if record.duplicate_of:
        return Counting(record, 0, f"It is a duplicate of {record.duplicate_of}.")
    if kind == "reminder":
        number = record.fields.get("invoice_number")
        invoice = record.reminder_of or (
            f"invoice {number.value}" if number and number.value else "an invoice"
        )
        return Counting(record, 0, f"It is a reminder of {invoice}.")
    if kind in _NOT_TO_BE_PAID:
        return Counting(record, 0, _NOT_TO_BE_PAID[kind])
    return Counting(record, -1 if kind == "credit_note" else 1)
