"""An e-invoice as a person expects to see one. Its amounts have the signs that the XML gives them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from docjury.documents.einvoice import Invoice, Stated
from docjury.documents.laid_out.blocks import GAP, Block, Cell, Table, Text, text_cell

_TITLES = {
    "261": "Self-billed credit note",
    "325": "Pro forma invoice",
    "326": "Partial invoice",
    "384": "Corrected invoice",
    "386": "Prepayment invoice",
    "389": "Self-billed invoice",
}
_HEAD = {
    "vendor": "Vendor",
    "vendor_tax_id": "Vendor VAT ID",
    "customer": "Customer",
    "invoice_number": "Invoice number",
    "type_code": "Type code",
    "order_number": "Order number",
    "date": "Invoice date",
    "due_date": "Due date",
    "currency": "Currency",
    "iban": "IBAN",
}
_TABLES = {
    "line_items": {
        "description": "Description",
        "quantity": "Quantity",
        "unit_price": "Unit price",
        "per": "Per",
        "discount": "Taken off",
        "tax_rate": "VAT %",
        "amount": "Amount",
    },
    "taxes": {"tax_rate": "Tax rate %", "tax_base": "Tax base", "tax_amount": "Tax amount"},
}
_TOTALS = {
    "lines_total": "Lines total",
    "discount": "Discount",
    "charges": "Charges",
    "subtotal": "Subtotal",
    "tax": "Tax",
    "total": "Total",
    "paid": "Paid",
    "rounding": "Rounding",
    "amount_due": "Amount due",
}
_NOT_MONEY = ("quantity", "per", "tax_rate")


def _printed(name: str, value: Decimal | str) -> str:
    """No figure has three decimals, which in some countries would be thousands."""
    if isinstance(value, str):
        return value
    places = max(len(f"{value:f}".partition(".")[2].rstrip("0")), 0 if name in _NOT_MONEY else 2)
    return f"{value:.{4 if places == 3 else places}f}"


def _cell(name: str, values: Sequence[Decimal | str]) -> Cell:
    is_figure = any(isinstance(one, Decimal) for one in values)
    return text_cell("\n".join(_printed(name, one) for one in values), align="right" if is_figure else "left")


def _pairs(labels: Mapping[str, str], stated: Stated) -> Table:
    return Table(
        [
            [text_cell(f"{label}:", is_bold=True), _cell(name, [value])]
            for name, label in labels.items()
            for value in stated.get(name, ())
        ]
    )


def _table(labels: Mapping[str, str], rows: Sequence[Stated]) -> Table:
    names = [name for name in labels if any(name in row for row in rows)]
    heading = [
        text_cell(labels[name], is_bold=True, align="left" if name == "description" else "right")
        for name in names
    ]
    return Table([heading, *([_cell(name, row.get(name, ())) for name in names] for row in rows)], True)


def invoice_blocks(invoice: Invoice) -> list[Block]:
    title = _TITLES.get(invoice.type_code, "Credit note" if invoice.is_credit else "Invoice")
    blocks: list[Block] = [Text(title, is_bold=True), Text("This page was made from an XML e-invoice.")]
    if invoice.is_credit:
        blocks.append(
            Text("Its amounts are credited to the customer, so a record has them with the other sign.")
        )
    blocks += [GAP, _pairs(_HEAD, invoice.fields)]
    for name, labels in _TABLES.items():
        blocks += [GAP, _table(labels, invoice.tables[name])]
    return [*blocks, GAP, _pairs(_TOTALS, invoice.fields)]
