"""An invoice's kind, and how each kind counts in totals."""

from decimal import Decimal

import pytest

import docjury
from docjury.records.counting import counting_of
from tests.documents.office import ubl
from tests.extraction import bills

LINES, RECORD = bills.invoice()
UNTITLED = [line.replace("Invoice number", "Document no") for line in LINES]


def titled(*titles):
    return [*LINES[:2], *titles, "", *LINES[2:]]


def booked(record, name="total"):
    return Decimal(record.fields[name].value) * counting_of(record).factor(name)


@pytest.mark.parametrize("said", ["invoice", None])
@pytest.mark.parametrize("lines", [LINES, titled("Rechnung"), titled("Invoice", "Quote no: Q-17")])
def test_an_ordinary_invoice_stays_untouched_at_one_call(extract, lines, said):
    record = extract(lines, RECORD | {"kind": said})
    kind = record.fields["kind"]
    assert (record.status, record.usage.calls, kind.value, kind.basis) == ("answered", 1, "invoice", "label")
    assert kind.evidence[0].quote.startswith(("Invoice", "Rechnung"))
    assert (counting_of(record).sign, booked(record)) == (1, Decimal("196.80"))


@pytest.mark.parametrize("said", [True, False])
@pytest.mark.parametrize(
    ("title", "kind", "sign"),
    [
        ("Credit Note", "credit_note", -1),
        ("Stornorechnung", "credit_note", -1),
        ("PRO FORMA INVOICE", "pro_forma", 0),
        ("Devis", "quote", 0),
        ("2. Mahnung", "reminder", 0),
        ("Self-billed invoice", "invoice", 1),
    ],
)
def test_the_title_bears_out_a_kind_or_gives_it(extract, title, kind, sign, said):
    record = extract(titled(title), RECORD | {"kind": kind if said else None})
    assert (record.data["kind"], counting_of(record).sign) == (kind, sign)
    assert record.status == ("answered" if said or sign else "needs_review")
    assert record.fields["kind"].evidence[0].quote == title
    assert bool(counting_of(record).reason) == (sign == 0)


@pytest.mark.parametrize(
    ("lines", "said", "rival"),
    [
        (titled("Pro forma", "Invoice"), "invoice", "pro_forma"),
        (titled("Credit note"), "invoice", "credit_note"),
        (titled("Invoice", "Quote no: Q-17"), "quote", "invoice"),
        (titled("Quote no: Q-17"), None, "invoice"),
        (UNTITLED, "quote", None),
    ],
)
def test_a_kind_that_the_page_does_not_bear_out_is_held(extract, lines, said, rival):
    kind = extract(lines, RECORD | {"kind": said}).fields["kind"]
    assert (kind.status, kind.rival and kind.rival.value) == ("needs_review", rival)


def test_an_invoice_without_a_known_title_is_not_held_for_that(extract):
    record = extract(UNTITLED, RECORD | {"kind": "invoice"})
    assert (record.status, record.fields["kind"].evidence[0].quote) == ("answered", "HS-2041")


def test_a_negative_total_bears_out_a_credit_note_without_a_title(extract):
    lines, record = bills.invoice(items=[("Rope, returned", 2, "-5.00")])
    kind = extract(lines, record | {"kind": "credit_note"}).fields["kind"]
    assert (kind.status, kind.evidence[0].quote.split()[0]) == ("answered", "-12.00")


def test_a_gutschrift_that_the_buyer_wrote_is_an_invoice(extract):
    lines = [*titled("Gutschrift"), "Abrechnung im Gutschriftsverfahren"]
    assert extract(lines, RECORD).data["kind"] == "invoice"
    assert extract(lines, RECORD | {"kind": "credit_note"}).fields["kind"].status == "needs_review"


@pytest.mark.parametrize(
    ("note", "price", "is_held"),
    [
        ("", "5.00", True),
        ("Rechnungsnummer: HS-2041", "5.00", True),
        ("Provisionsabrechnung 2026", "5.00", True),
        ("", "-5.00", False),
        ("Betrifft Rechnung Nr. RE-1977", "5.00", False),
        ("Erstattung nach Reklamation", "5.00", False),
    ],
)
def test_a_gutschrift_is_held_unless_its_page_shows_a_credit(extract, note, price, is_held):
    lines, record = bills.invoice(items=[("Rope", 2, price)])
    kind = extract(["Gutschrift", "", *lines, "", note], record | {"kind": "credit_note"}).fields["kind"]
    assert (kind.status, kind.rival and kind.rival.value) == (
        ("needs_review", "invoice") if is_held else ("answered", None)
    )


def test_code_alone_takes_no_invoice_out_of_the_totals_for_a_second_heading(extract):
    record = extract(titled("Invoice", "Reminder"), {}, settings={"extract.model": False})
    assert (record.fields["kind"].status, record.fields["kind"].rival.value) == ("needs_review", "invoice")


def test_a_row_that_is_named_like_a_title_is_none(extract):
    lines, record = bills.invoice(items=[("Credit note", 1, "5.00"), ("Estimate", 2, "7.00")])
    assert extract(["Invoice", *lines], record).fields["kind"].status == "answered"


def test_a_reminder_names_its_invoice(extract):
    assert "HS-2041" in counting_of(extract(titled("Reminder"), RECORD)).reason


@pytest.mark.parametrize("minus", [(), ("196.80",), ("196.80", "164.00", "32.80", "50.00", "32.00", "82.00")])
def test_a_credit_note_counts_negative_once_however_it_prints_its_signs(extract, minus):
    def signed(text):
        return next((text.replace(one, f"-{one}") for one in minus if one in text), text)

    rows = [row | {"amount": signed(row["amount"])} for row in RECORD["line_items"]]
    sums = {name: signed(RECORD[name]) for name in ("subtotal", "tax", "total")}
    record = extract(list(map(signed, titled("Credit note"))), RECORD | sums | {"line_items": rows})
    assert record.status == "answered"
    assert [booked(record, name) for name in sums] == [Decimal(one) for one in ("-164", "-32.8", "-196.8")]
    amounts = (Decimal(row["amount"].value) for row in record.tables["line_items"])
    assert sum(amounts) * counting_of(record).factor("line_items") == -164


@pytest.mark.parametrize(
    ("xml", "kind", "sign", "total"),
    [
        (ubl(), "invoice", 1, 119),
        (ubl(code=389), "invoice", 1, 119),
        (ubl(code=384, sign="-"), "invoice", 1, -119),
        (ubl(code=381), "credit_note", -1, -119),
        (ubl("CreditNote", 381), "credit_note", -1, -119),
        (ubl(code=261), "credit_note", -1, -119),
        (ubl(code=325), "pro_forma", 0, 119),
    ],
)
def test_an_einvoices_type_code_is_its_kind(xml, kind, sign, total, server):
    record = docjury.extract(xml, base_url=server.url)
    assert (record.status, record.data["kind"], record.fields["kind"].basis) == ("answered", kind, "proof")
    assert (counting_of(record).sign, booked(record)) == (sign, total)


XML_PAGE = ["Invoice number: R-0042", "Date: 4 March 2026", "Subtotal\t100.00", "VAT\t19.00", "Total\t119.00"]


@pytest.mark.parametrize(("code", "kind"), [(381, "credit_note"), (389, "invoice")])
def test_an_attached_xml_settles_what_a_gutschrift_is_and_takes_the_pages_signs(code, kind, server, tmp_path):
    file = bills.pdf(
        tmp_path / "a.pdf",
        ["Gutschrift", *XML_PAGE],
        **bills.attaching(ubl(code=code).decode().replace("ü", "ue")),
    )
    server.script["extractor"] = {"subtotal": "100.00", "tax": "19.00", "total": "119.00"}
    record = docjury.extract(file, base_url=server.url)
    assert [record.fields[name].status for name in ("kind", "total")] == ["answered", "answered"]
    assert (record.data["kind"], [one for one in server.requests if one.role == "sorter"]) == (kind, [])
