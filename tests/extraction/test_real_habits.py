"""What documents really print comes out right through the whole graph, and the mistake that it invites is held."""

from dataclasses import dataclass, field

import pytest

import docjury
from docjury.schemas.loading import load_schema
from tests.extraction import bills
from tests.extraction.stand_in import outcome, script


@dataclass
class Habit:
    schema: str
    pages: list
    records: list
    """As a right reader copies them."""
    expected: list
    mistakes: list = field(default_factory=list)


def _rows(columns, rows):
    return [{name: one for name, one in zip(columns, row, strict=False) if one} for row in rows]


def statement(heading, rows, opening, closing, expected, *mistakes, notes=(), newest_first=False):
    """A row is a date, a description, and money out and in, or an amount. `expected` has dates and amounts."""
    ends = [f"\tOpening balance\t\t\t{opening}", f"\tClosing balance\t\t\t{closing}"]
    ends = ends[::-1] if newest_first else ends
    lines = ["Coastal Bank", "Account number: 4410-2291", *notes, heading, ends[0], *rows, ends[1]]
    cells = ([one for one in row.split("\t") if one] for row in rows if row[0] != "\t")
    record = {"account_number": "4410-2291", "opening_balance": opening, "closing_balance": closing}
    record["line_items"] = _rows(("date", "description", "amount", "balance"), cells)
    *amounts, balance = expected
    gold = {"fields": {"closing_balance": balance}, "line_items": _rows(("date", "amount"), amounts)}
    return Habit("statement", [lines], [record], [gold], list(mistakes))


def invoice(foot, given, expected, *mistakes, head=(), row="Rope\t\t4\t250.00\t1,000.00"):
    lines = ["Harbour Supply Ltd", "", "Invoice number: HS-2041", "Date: 14 March 2026", "", "", *head, ""]
    lines += ["Description\tPer\tQuantity\tUnit price\tAmount", row, "\t\tSubtotal\t\t1,000.00"]
    lines += [f"\t\t{label}\t\t{amount}" for label, _, amount in (one.rpartition(" ") for one in foot)]
    description, _, *figures = row.split("\t")
    record = {"vendor": "Harbour Supply Ltd", "invoice_number": "HS-2041", "date": "14 March 2026"}
    record["subtotal"] = "1,000.00"
    record["line_items"] = _rows(
        ("description", "quantity", "unit_price", "amount"), [(description, *figures)]
    )
    gold = {"fields": expected, "line_items": [{"quantity": figures[0], "amount": "1000"}]}
    return Habit("invoice", [lines], [record | given], [gold], list(mistakes))


def receipt(shop, day, price, foot=(), given=None, *mistakes):
    lines = [shop, f"Date: {day} March 2026", f"Supper\t{price}", *(foot or [f"Total\t{price}"])]
    record = {"vendor": shop, "date": f"{day} March 2026", "total": price} | (given or {})
    record["line_items"] = [{"description": "Supper", "amount": price}]
    gold = {"fields": {"vendor": shop, "total": record["total"]}, "line_items": [{"amount": price}]}
    return Habit("receipt", [lines], [record], [gold], list(mistakes))


def two_receipts():
    one, other = receipt("Quay Cafe", 14, "14.20"), receipt("Dock Bakery", 16, "27.80")
    sheet = [*one.pages[0], *[""] * 8, *other.pages[0]]
    return Habit(
        "receipt",
        [sheet],
        one.records + other.records,
        one.expected + other.expected,
        [{"/1/total": "14.20"}],
    )


def two_accounts():
    one, other = (
        statement(
            ONE_COLUMN, [f"14 May 2026\tTransfer\t\t\t{amount}"], "100.00", end, [("2026-05-14", amount), end]
        )
        for amount, end in (("41.50", "141.50"), ("-27.25", "72.75"))
    )
    other.pages[0][1], other.records[0]["account_number"] = "Account number: 7730-5518", "7730-5518"
    other.expected[0]["fields"]["account_number"] = "7730-5518"
    pages = [[*own.pages[0], f"Page {at} of 2"] for at, own in enumerate((one, other), 1)]
    mistakes = [{"/1/account_number": "4410-2291"}, {"/0/closing_balance": "72.75"}]
    return Habit("statement", pages, one.records + other.records, one.expected + other.expected, mistakes)


ONE_COLUMN, TWO_COLUMNS = "Date\tDescription\t\t\tAmount", "Date\tDescription\tPaid out\tPaid in\tBalance"
TAXED = {"tax": "200.00", "total": "1,200.00"}
HALF = {"rate": "9%", "amount": "90.00"}
HABITS = {
    "debit and credit marks": statement(
        ONE_COLUMN,
        ["14 May 2026\tTimber\t\t\t50.00 DR", "18 May 2026\tWages\t\t\t15.00 CR"],
        *("10.00 CR", "25.00 DR", [("2026-05-14", "-50"), ("2026-05-18", "15"), "-25"]),
        {"/0/opening_balance": "-10.00", "/0/closing_balance": "+25.00"}
        | {"/0/line_items/0/amount": "+50.00", "/0/line_items/1/amount": "-15.00"},
    ),
    "rows without a year": statement(
        TWO_COLUMNS,
        ["14 May\tWages\t\t40.00\t140.00", "20 Feb\tRent\t25.00\t\t115.00"],
        *("100.00", "115.00", [("2024-05-14", "40"), ("2025-02-20", "-25"), "115"]),
        {"/0/line_items/0/date": "2025-05-14"},
        notes=["Period: 1 May 2024 to 30 April 2025"],
    ),
    "newest first": statement(
        TWO_COLUMNS,
        ["26 Feb 2026\tRent\t25.00\t\t115.00", "19 Feb 2026\tWages\t\t40.00\t140.00"],
        *("100.00", "115.00", [("2026-02-26", "-25"), ("2026-02-19", "40"), "115"]),
        {"/0/opening_balance": "115.00", "/0/closing_balance": "100.00"},
        newest_first=True,
    ),
    "a foreign amount under a row": statement(
        ONE_COLUMN,
        ["14 May 2026\tHotel\t\t\t-36.00", "\t\t\t\t42.50 EUR", "18 May 2026\tWages\t\t\t15.00"],
        *("100.00", "79.00", [("2026-05-14", "-36"), ("2026-05-18", "15"), "79"]),
        {"/0/line_items/0/amount": "-42.50"},
        notes=["Currency: GBP"],
    ),
    "several accounts": two_accounts(),
    "prices per 100": invoice(
        ["VAT 20% 200.00", "Total 1,200.00"],
        *(TAXED, {"total": "1200"}, {"/0/line_items/0/quantity": "100"}),
        row="Rope\t100\t400\t250.00\t1,000.00",
    ),
    "withholding": invoice(
        ["VAT 20% 200.00", "Total 1,200.00", "Withheld 15% -150.00", "Amount due 1,050.00"],
        TAXED | {"amount_due": "1,050.00"},
        {"total": "1200", "tax": "200", "amount_due": "1050", "discount": None},
        *({"/0/total": "1,050.00"}, {"/0/tax": "-150.00"}, {"/0/discount": "-150.00"}),
    ),
    "deposits": invoice(
        [
            "VAT 20% 200.00",
            "Total 1,200.00",
            "First part -400.00",
            "Second part -300.00",
            "Amount due 500.00",
        ],
        TAXED | {"amount_due": "500.00"},
        {"total": "1200", "amount_due": "500"},
        *({"/0/total": "500.00"}, {"/0/amount_due": "1,200.00"}),
    ),
    "rounding without a line": invoice(
        ["VAT 81.03", "Total 1,081.05"],
        *({"tax": "81.03", "total": "1,081.05"}, {"total": "1081.05"}, {"/0/total": "1,081.03"}),
    ),
    "a line for rounding": invoice(
        ["VAT 81.30", "Round off (-)0.30", "Total 1,081.00"],
        *({"tax": "81.30", "total": "1,081.00"}, {"total": "1081"}, {"/0/total": "1,081.30"}),
    ),
    "split taxes": invoice(
        ["CGST 9% 90.00", "SGST 9% 90.00", "Total 1,180.00"],
        {"total": "1,180.00", "taxes": [HALF, HALF]},
        {"tax": "180", "total": "1180"},
        *({"/0/tax": "90.00"}, {"/0/tax": "90.00", "/0/taxes": [HALF]}),
    ),
    "a second currency": invoice(
        ["VAT 20% $200.00", "Total $1,200.00", "VAT 20% £172.00"],
        *({"tax": "$200.00", "total": "$1,200.00"}, {"tax": "200", "total": "1200"}, {"/0/tax": "£172.00"}),
    ),
    "only the buyer's tax number": invoice(
        ["Total 1,000.00"],
        {"total": "1,000.00", "customer": "Tern Ferries GmbH"},
        {"total": "1000", "vendor_tax_id": None},
        {"/0/vendor_tax_id": "DE136695976"},
        head=["Bill to:", "Tern Ferries GmbH", "24103 Kiel", "VAT ID: DE136695976"],
    ),
    "tips": receipt(
        *("Quay Grill", 14, "70.00"),
        [
            *(
                "Subtotal\t70.00",
                "Sales tax\t5.60",
                "Amount\t75.60",
                "Tip\t15.00",
                "Total\t90.60",
                "Visa\t90.60",
            ),
            *("Suggested tip:", "20%\tTip 14.00\tTotal 89.60"),
        ],
        {"subtotal": "70.00", "tax": "5.60", "total": "90.60", "paid": "90.60"},
        *({"/0/total": "89.60"}, {"/0/total": "75.60"}),
    ),
    "two receipts on a sheet": two_receipts(),
}


def _outcome(habit, edits, server, folder):
    file = bills.pdf(folder / "habit.pdf", *habit.pages, edges=(50, 150, 270, 380, 470))
    schema = load_schema(habit.schema)
    server.script = script(file, schema, habit.records, edits)
    return outcome(schema, docjury.extract_all(file, schema, base_url=server.url), habit.expected)


@pytest.mark.parametrize("name", HABITS)
def test_a_right_reading_needs_no_person(name, server, tmp_path):
    assert _outcome(HABITS[name], {}, server, tmp_path) == "right"


@pytest.mark.parametrize(
    ("name", "edits"), [(name, edits) for name, habit in HABITS.items() for edits in habit.mistakes]
)
def test_the_mistake_that_it_invites_is_held(name, edits, server, tmp_path):
    assert _outcome(HABITS[name], edits, server, tmp_path) == "held"
