"""A total that may be the net one: nothing is read as tax, but a line adds a tax-sized figure to it."""

from decimal import Decimal

from docjury.extraction.document import Document
from docjury.extraction.types import Found
from docjury.schemas.model import Field

_HIGHEST_TAX = Decimal("0.3")


def gross_for(total: Found, field: Field, document: Document) -> Found | None:
    """The last of three amounts in a line that add up, where the first is the total."""
    net = Decimal(total["value"] or 0)
    for line in document.lines if net > 0 else ():
        items = [item for item in line.items if item.is_amount]
        values = [document.customs.value(field, item.text)[0] for item in items] if len(items) > 2 else []
        for at in range(2, len(values)):
            first, tax, gross = (Decimal(value or 0) for value in values[at - 2 : at + 1])
            if first == net and 0 < tax <= net * _HIGHEST_TAX and gross == net + tax:
                return document.found(field, [(line, [items[at]])])
    return None
