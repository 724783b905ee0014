"""An e-invoice's XML as a reading: the record of a file that is XML alone, or a witness of the PDF that carries it."""

from collections.abc import Mapping
from decimal import Decimal

from pydantic import JsonValue

from docjury.documents import einvoice
from docjury.documents.einvoice import NAMES, Stated
from docjury.documents.laid_out.unpacking import parsed
from docjury.records.pointers import pointer, put
from docjury.records.reading import Reading
from docjury.schemas.model import FIGURES, Field, Schema, path_of, visible
from docjury.verify.titles import tells_kinds

_UNSIGNED = ("quantity", "unit_price", "gross_price", "per", "tax_rate")
_HALF_A_CENT = Decimal("0.00501")


def covers(schema: Schema) -> bool:
    """Whether an e-invoice has a place for all that the schema asks. Only then does its silence mean none."""
    parts = {"": schema.fields, **{name: table.columns for name, table in schema.tables.items()}}
    return not any(table.parent or not table.columns for table in schema.tables.values()) and all(
        (field.like or name) in NAMES.get(part, ()) and path_of(name, field)
        for part, fields in parts.items()
        for name, field in visible(fields).items()
    )


def is_einvoice(xml: bytes) -> bool:
    try:
        return einvoice.read(parsed(xml)) is not None
    except ValueError:
        return False


def _typed(value: Decimal | str, field: Field) -> JsonValue:
    if isinstance(value, str):
        return value
    if field.type not in FIGURES or Decimal(repr(float(value))) != value:
        return f"{value:f}"
    return int(value) if value == int(value) else float(value)


def _values(stated: Stated, fields: Mapping[str, Field], is_credit: bool) -> dict[str, JsonValue]:
    """A credit note's XML has positive amounts and a code that says what they are. In a record they are negative."""
    data: dict[str, JsonValue] = {}
    for name, field in fields.items():
        known = field.like or name
        if (values := stated.get(known)) and path_of(name, field):
            is_turned = is_credit and known not in _UNSIGNED
            value = -values[0] if is_turned and isinstance(values[0], Decimal) else values[0]
            put(data, pointer(path_of(name, field)), _typed(value, field))
    return data


def _has_an_unclear_price(line: Stated) -> bool:
    """A page may print the price before a discount or after it, and for one unit or for several."""
    return len({*line.get("unit_price", ()), *line.get("gross_price", ())}) > 1 or line.get("per", [1]) != [1]


def _needs_its_adjustments(line: Stated) -> bool:
    """Whether its sum is right by the standard, in a way that quantity, price and a discount do not show."""
    figures = {name: values[0] for name, values in line.items() if isinstance(values[0], Decimal)}
    if not {"quantity", "unit_price", "amount"} <= set(figures):
        return False
    per, taken_off = figures.get("per") or Decimal(1), figures.get("discount", Decimal())
    gap = figures["quantity"] * figures["unit_price"] / per - taken_off - figures["amount"]
    return abs(gap) < _HALF_A_CENT and (taken_off < 0 or (per != 1 and bool(taken_off or per % 10)))


def _is_outside_the_tax(row: Stated) -> bool:
    """A sale that is not subject to VAT has an entry among the taxes, with no rate and nothing to pay."""
    return "tax_rate" not in row and row.get("tax_amount") == [Decimal()]


def _is_turned(invoice: einvoice.Invoice, *, is_told: bool) -> bool:
    """A credit note with a negative total is a charge by the standard, and more often a slip. A check can hold it."""
    is_negative = any(isinstance(one, Decimal) and one < 0 for one in invoice.fields.get("total", ()))
    return invoice.is_credit and (is_told or not is_negative)


def read_einvoice(
    xml: bytes, schema: Schema, *, is_alone: bool = False, as_stated: bool = False
) -> Reading | None:
    """None for XML that is something else. Raises `ValueError` for XML that cannot be read.

    Beside a page of the issuer's own, it gives only what that page can print in one way. Alone it gives the
    terms of the rules too, and the first of several bank accounts. A credit note's amounts are
    negative, unless they are wanted `as_stated`.
    """
    if not (invoice := einvoice.read(parsed(xml))):
        return None
    credit_terms = [
        path_of(name, one) for name, one in schema.fields.items() if (one.like or name) == "is_credit"
    ]
    is_turned = not as_stated and _is_turned(invoice, is_told=bool(credit_terms) or tells_kinds(schema))

    def values(stated: Stated, fields: dict[str, Field]) -> dict[str, JsonValue]:
        if (_needs_its_adjustments if is_alone else _has_an_unclear_price)(stated):
            stated = stated | {"unit_price": []}
        if (
            is_alone
        ):  # Its rounding follows the total. Left unstated, it is sought only by the rule that needs it.
            return _values(stated | {"rounding": []}, fields, is_turned)
        plain = {name: one for name, one in stated.items() if len(one) == 1 and name != "order_number"}
        return _values(plain, visible(fields), is_turned)

    data = values(invoice.fields, schema.fields)
    for path in credit_terms if is_alone else ():
        put(data, pointer(path), invoice.is_credit)
    for name, stated in invoice.tables.items():
        if (table := schema.tables.get(name)) and table.columns and not table.parent:
            key = table.columns[table.key].like or table.key
            # The smallest profiles have no rows, and a row without an amount is a remark.
            kept = (row for row in stated if key in row and not _is_outside_the_tax(row))
            if rows := list[JsonValue](values(row, table.columns) for row in kept):
                put(data, pointer(path_of(name, table)), rows)
    return Reading(reader="e-invoice", source="xml", data=data)
