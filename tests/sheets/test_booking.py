"""What a bookkeeper needs of the sheets."""

import datetime
from pathlib import PurePath

import openpyxl
import pytest

from docjury.batching.progress import Waiting
from docjury.batching.tables.csv_files import cell
from docjury.schemas.loading import load_schema
from tests.sheets.books import cells, columns, record_of, row_of, write

SCHEMAS = {name: load_schema(name) for name in ("invoice", "receipt", "statement")}


def invoice(total, *taxes, kind="invoice", currency="EUR", lines=(), **parts):
    fields = cells(vendor="Acme", date="2026-03-14", currency=currency, total=total, kind=kind)
    tables = {
        "taxes": [cells(rate=rate, base=base, amount=tax) for rate, base, tax in taxes],
        "line_items": [cells(description="Rope", amount=one) for one in lines],
    }
    return record_of("invoice", fields=fields, tables=tables, **parts)


INBOX = [
    row_of(
        "a.pdf", invoice("226.00", ("19.00", "100.00", "19.00"), ("7", "100.00", "7.00"), lines=["200.00"])
    ),
    row_of("plus.pdf", invoice("11.90", ("19", None, "1.90"), kind="credit_note", lines=["10.00"])),
    row_of("minus.pdf", invoice("-11.90", ("19", "-10.00", "-1.90"), kind="credit_note", lines=["-10.00"])),
    row_of("gross.pdf", invoice("107.00", ("7", "107.00", "7.00"))),
    row_of("usd.pdf", invoice("50.00", currency="USD", status="needs_review")),
    row_of("copy.pdf", invoice("226.00", duplicate_of="a.pdf", lines=["200.00"])),
    *(row_of(f"{kind}.pdf", invoice("9.00", kind=kind)) for kind in ("pro_forma", "quote", "reminder")),
    row_of("till.jpg", record_of("receipt", fields=cells(currency="EUR", total="5.35", tax="0.35"))),
    row_of("bank.pdf", record_of("statement", fields=cells(closing_balance="1.00"))),
    row_of(
        "m.eml/lease.pdf", record_of(None, status="skipped", reason="It is a contract."), status="skipped"
    ),
    row_of("notes.json", status="skipped", reason="It holds no documents."),
    row_of("torn.pdf", status="failed", error="It is damaged."),
    row_of("gone.pdf", invoice("1.00"), outdated="file removed"),
]


@pytest.fixture
def book(tmp_path):
    return write(
        tmp_path / "out.xlsx", INBOX, SCHEMAS, waiting=[Waiting(one, "invoice", one) for one in "yz"]
    )[0]


def test_the_summary(book):
    names = ("part", "detail", "currency", "tax_rate", "documents", "net", "tax", "total")
    assert columns(book, "Summary", *names) == [
        ("total", None, "EUR", None, 5, 285, 29.55, 314.55),
        ("total", None, "USD", None, 1, 50, 0, 50),
        ("by tax rate", None, "EUR", 7, 2, 200, 14, 214),
        ("by tax rate", None, "EUR", 19, 3, 80, 15.2, 95.2),
        ("by tax rate", "no rate was read", "EUR", None, 1, 5, 0.35, 5.35),
        ("by tax rate", "no rate was read", "USD", None, 1, 50, 0, 50),
        ("by kind", "credit note", "EUR", None, 2, -20, -3.8, -23.8),
        ("by kind", "invoice", "EUR", None, 2, 300, 33, 333),
        ("by kind", "receipt", "EUR", None, 1, 5, 0.35, 5.35),
        ("by kind", "invoice", "USD", None, 1, 50, 0, 50),
        ("in doubt", "left out", "EUR", None, 2, 227, 0, 227),
        ("in doubt", "in the total", "USD", None, 1, 50, 0, 50),
        ("left out", "failed", None, None, 1, None, None, None),
        ("left out", "not read yet", None, None, 2, None, None, None),
        ("left out", "skipped", None, None, 2, None, None, None),
        ("left out", "statement without a total", None, None, 1, None, None, None),
        ("left out", "duplicate", "EUR", None, 1, 226, 0, 226),
        ("left out", "file removed", "EUR", None, 1, 1, 0, 1),
        *(("left out", kind, "EUR", None, 1, 9, 0, 9) for kind in ("pro forma", "quote", "reminder")),
    ]


def test_every_file_is_listed_and_each_schema_has_its_sheets(book):
    listed = columns(book, "Documents", "file", "schema", "status", "reason", "error")
    assert [one[0] for one in listed] == [row.file for row in INBOX]
    assert listed[-4:-1] == [
        ("m.eml/lease.pdf", None, "skipped", "It is a contract.", None),
        ("notes.json", None, "skipped", "It holds no documents.", None),
        ("torn.pdf", None, "failed", None, "It is damaged."),
    ]
    assert columns(book, "Receipt", "file", "total") == [("till.jpg", 5.35)]
    assert columns(book, "Statement", "file") == [("bank.pdf",)]


def test_line_items_can_be_booked_by_themselves(book):
    day = datetime.datetime(2026, 3, 14)
    assert columns(book, "Invoice line items", "date", "vendor", "currency", "amount", "left_out") == [
        (day, "Acme", "EUR", 200, None),
        (day, "Acme", "EUR", -10, None),
        (day, "Acme", "EUR", -10, None),
        (day, "Acme", "EUR", 200, "duplicate"),
    ]
    assert set(columns(book, "Invoice line items", "document status")) == {("answered",)}
    assert columns(book, "Invoice", "total")[1:3] == [(-11.9,), (-11.9,)]


@pytest.mark.parametrize(
    ("locale", "delimiter", "amount"), [("de_DE", ";", "-11,90"), ("de_CH", ",", "-11.90")]
)
def test_csv_follows_the_locale(tmp_path, locale, delimiter, amount):
    out, *_ = write(tmp_path / "out.csv", INBOX[1:2], {"invoice": SCHEMAS["invoice"]}, locale=locale)
    for sheet in ("Documents", "Summary"):
        assert columns(out, sheet, "total", delimiter=delimiter)[0] == (amount,)
    assert cell("a,=1+1", ",") == "a,'=1+1"


def test_links(tmp_path):
    rows = [row_of("a #1.pdf", invoice("1", pages=[4, 5])), *INBOX[-4:-3]]
    places = {row.file: PurePath("../in", row.file) for row in rows}
    out, *_ = write(tmp_path / "out.csv", rows, SCHEMAS, places=places)
    assert columns(out, "Documents", "link") == [("../in/a%20%231.pdf#page=4",), ("../in/m.eml",)]
    tab = openpyxl.load_workbook(*write(tmp_path / "out.xlsx", rows, SCHEMAS, places=places))["Documents"]
    link = tab.cell(2, tab.max_column).hyperlink
    assert (link.target.replace("\\", "/"), link.location) == ("../in/a%20%231.pdf", "page=4")


WORKED_OUT = "net worked out from the tax"


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            invoice("273.50", ("7", None, "14.00"), ("19", None, "9.50")),
            [(WORKED_OUT, 7, 200, 14), (WORKED_OUT, 19, 50, 9.5)],
        ),
        (
            invoice("273.50", ("7", None, "14.00"), ("19", None, "9.50"), kind="credit_note"),
            [(WORKED_OUT, 7, -200, -14), (WORKED_OUT, 19, -50, -9.5)],
        ),
        (
            invoice("273.53", ("7", None, "14.00"), ("19", "50.00", "9.50")),
            [(None, 7, 200.03, 14), (None, 19, 50, 9.5)],
        ),
        (
            invoice("169.00", ("19", None, "19.00")),
            [(WORKED_OUT, 19, 100, 19), ("no rate was read", None, 50, 0)],
        ),
        (
            invoice("169.00", ("19", None, "19.00"), ("0", None, "0.00")),
            [(WORKED_OUT, 0, 50, 0), (WORKED_OUT, 19, 100, 19)],
        ),
        (invoice("119.02", ("7", None, "0.00"), ("19", None, "19.00")), [(None, 19, 100.02, 19)]),
        (invoice("107.50", ("6", None, "6.00"), ("1.5", None, "1.50")), [(None, 7.5, 100, 7.5)]),
        (invoice("118.00", ("9", "100.00", "9.00"), ("9", "100.00", "9.00")), [(None, 18, 100, 18)]),
    ],
)
def test_each_rate_has_the_net_amount_that_its_tax_is_on(tmp_path, record, expected):
    book, *_ = write(tmp_path / "out.xlsx", [row_of("a.pdf", record)], SCHEMAS)
    rows = columns(book, "Summary", "part", "detail", "tax_rate", "net", "tax")
    assert {row[1:] for row in rows if row[0] == "by tax rate"} == set(expected)


@pytest.mark.parametrize(
    ("quantity", "price", "amount", "booked"),
    [("2", "60", "-120", -60), ("2", "60", "120", -60), ("2", "-60", "-120", -60), ("-2", "60", "-120", 60)],
)
def test_a_credit_notes_row_multiplies(tmp_path, quantity, price, amount, booked):
    rows = {"line_items": [cells(quantity=quantity, unit_price=price, amount=amount)]}
    record = record_of("invoice", fields=cells(total=amount, kind="credit_note"), tables=rows)
    book, *_ = write(tmp_path / "out.xlsx", [row_of("a.pdf", record)], SCHEMAS)
    assert columns(book, "Invoice line items", "unit_price", "amount") == [(booked, -120)]
