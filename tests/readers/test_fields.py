"""What geometry reads from labels, and where it says nothing."""

from pathlib import Path

import pytest

from docjury.documents.store import page_store
from docjury.layout.page import Pages
from docjury.readers.splitting import split
from docjury.schemas.loading import load_schema
from docjury.schemas.model import Key
from docjury.verify.judge import Judge
from tests.readers.sheets import BILL, HEAD, TABLE, read, read_geometry, rows, sums, texts

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_reading_cites_each_value_and_claims_nothing_else():
    pages = Pages(texts(BILL))
    reading = read_geometry(load_schema("invoice"), pages)
    assert (reading.reader, reading.source, reading.is_heeded) == ("geometry", "geometry", False)
    assert reading.data.keys() == {"vendor", "invoice_number", "date", "total", "line_items"}
    for path, text in (("/date", "14 March 2026"), ("/line_items/1/unit_price", "25.00")):
        cited = reading.citations[path]
        assert [span.text for span in pages.by_number[cited.page].within(cited.box)] == [text]


@pytest.mark.parametrize("page", [[], ["Thank you"], ["1"], ["0.00\t0.00\t0.00"]])
@pytest.mark.parametrize("schema", ["invoice", "statement"])
def test_a_page_with_nothing_to_read_has_no_amounts(page, schema):
    assert read(page, schema=schema).keys() <= {"vendor"}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["Subtotal 100.00", "Discount -10.00", "VAT 20% 18.00", "Total 108.00"],
            {"lines_total": "100.00", "subtotal": None},
        ),
        (
            ["Subtotal 100.00", "Discount 10.00", "Net amount 90.00", "Tax 9.00", "Total 99.00"],
            {"lines_total": "100.00", "subtotal": "90.00"},
        ),
        (["Subtotal 100.00", "Sales tax 8.00", "Total due 108.00"], {"total": "108.00"}),
        (["Subtotal 100.00", "VAT 7% 3.50", "VAT 19% 9.50", "Total 113.00"], {"tax": None}),
        (["Subtotal 100.00", "VAT 7% 3.50", "VAT 19% 9.50", "Total tax 13.00"], {"tax": "13.00"}),
        (["Total 100.00", "Paid 40.00", "Balance due 60.00"], {"total": "100.00", "amount_due": "60.00"}),
        (
            ["Subtotal €100.00", "VAT 20% €20.00", "Total €120.00", "Net amount £86.00", "VAT 20% £17.20"],
            {"subtotal": "€100.00", "tax": "€20.00", "currency": "€"},
        ),
    ],
)
def test_the_rules_choose_among_labelled_amounts(lines, expected):
    data = read([*HEAD, *TABLE, *sums(*lines)])
    assert ({name: data.get(name) for name in expected}, len(rows(data))) == (expected, 2)


def test_a_documents_own_mistake_is_not_read_away():
    data = read([*HEAD, *TABLE, *sums("Subtotal 100.00", "Tax 20.00", "Total 130.00", "Amount due 120.00")])
    assert (data["subtotal"], data["tax"], data["total"]) == ("100.00", "20.00", "130.00")
    data = read([*HEAD, *TABLE, *sums("Subtotal 50.00", "Tax 10.00", "Total 60.00")])
    assert data["subtotal"] == "50.00"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (sums("Sales tax (7%) 7.00"), [["7%", "7.00"]]),
        (sums("CGST 9% 9.00", "SGST 9% 9.00"), [["9%", "9.00"], ["9%", "9.00"]]),
        (["Rate\tNet\tVAT\tGross", "19%\t100.00\t19.00\t119.00"], [["19%", "100.00", "19.00"]]),
        (["Discount\t10%\t100.00\t10.00"], []),
    ],
)
def test_a_tax_for_each_rate(lines, expected):
    assert rows(read([*HEAD, *TABLE, *sums("Subtotal 100.00"), *lines]), "taxes") == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Invoice number: A 1001", {"invoice_number": "A 1001"}),
        ("Invoice INV-7", {"invoice_number": "INV-7"}),
        ("Rechnung Nr. 0042 vom 03.04.2026", {"invoice_number": "0042", "date": "03.04.2026"}),
        ("Pay to DE89 3704 0044 0532 0130 00 BIC COBADEFF", {"iban": "DE89 3704 0044 0532 0130 00"}),
        ("Delivery date: 3 May 2026", {}),
        ("Invoice\t3 May 2026", {"date": "3 May 2026"}),
    ],
)
def test_codes_and_dates(line, expected):
    assert read([line]) == expected


ADDRESS = ["4 Quay Street", "27432 Bremen"]


@pytest.mark.parametrize(
    ("lines", "vendor", "customer"),
    [
        (
            ["Tern Ferries", "", "From:\tBill to:", "Harbour Supply\tTern Ferries"],
            "Harbour Supply",
            "Tern Ferries",
        ),
        (
            ["Harbour Supply", *ADDRESS, "", "", "", "Tern Ferries", *ADDRESS],
            "Harbour Supply",
            "Tern Ferries",
        ),
        (
            ["Harbour Supply", "Limited", "", "", "", "Mrs", "Tern", *ADDRESS],
            "Harbour Supply Limited",
            "Mrs Tern",
        ),
        (["Invoice", "", "", "", "Bill to:", "Tern Ferries Ltd", *ADDRESS], None, "Tern Ferries Ltd"),
        (
            ["Harbour", *ADDRESS, "", "", "", "Tern\tGull", *(f"{one}\t{one}" for one in ADDRESS)],
            "Harbour",
            None,
        ),
    ],
    ids=["labels", "addresses", "two lines", "no letterhead", "two addressees"],
)
def test_parties(lines, vendor, customer):
    data = read(lines)
    assert (data.get("vendor"), data.get("customer")) == (vendor, customer)


def test_a_tax_number_in_the_customers_address_does_not_pass_as_the_vendors():
    lines = ["Harbour Supply Ltd", "", "", "\tBill to:", "\tTern Ferries GmbH", "\tVAT ID: DE136695976"]
    schema, pages = load_schema("invoice"), Pages(texts(lines))
    verdicts = Judge(schema, pages).judge([read_geometry(schema, pages)]).verdicts
    assert [one.kind for one in verdicts[Key("vendor_tax_id")].doubts] == ["other_party"]


def test_a_net_sum_beside_its_tax_is_not_the_total():
    lines = [
        "Description\tAmount\tTax",
        "Rope\t100.00\t13.00",
        "Total\t100.00\t13.00",
        "In figures\t\t113.00",
    ]
    assert read([*HEAD, *lines]).get("total") != "100.00"


def test_a_nested_schema_is_read_by_its_labels():
    text = {"type": "string"}
    party = {"type": "object", "properties": {"phone": text}}
    schema = {"type": "object", "properties": {"berth": text, "buyer": party, "seller": party}}
    lines = ["Berth: North quay", "", "", "", "Seller:\tBuyer:", "Phone: 555-0101\tPhone: 555-0102"]
    expected = {"berth": "North quay", "seller": {"phone": "555-0101"}, "buyer": {"phone": "555-0102"}}
    assert read(lines, schema=schema) == expected


def _example(name):
    info = page_store().add(EXAMPLES / name)
    return [page_store().text(info["sha256"], page + 1) for page in range(info["pages"])]


def test_the_examples():
    schema, march, found = load_schema("invoice"), _example("march.pdf"), []
    assert [part["pages"] for part in split(schema, march)] == [[1], [2], [3]]
    for text in (*march, *_example("invoice.pdf")):
        pages = Pages([text])
        reading = read_geometry(schema, pages)
        is_sound = all(one.holds is not False for one in Judge(schema, pages).judge([reading]).findings)
        data = reading.data
        found.append((data["vendor"], data["invoice_number"], data["total"], len(rows(data)), is_sound))
    assert found == [
        ("Alder Print Works Ltd", "00731", "£408.00", 2, True),
        ("Kestrel Couriers Ltd", "KC-2208", "£258.60", 2, False),
        ("Alder Print Works Ltd", "00748", "£54.00", 1, True),
        ("Larkfield Office Supply", "INV-20417", "$1,245.50", 4, True),
    ]
