"""An e-invoice's XML as a reading."""

import pytest

from docjury.readers.einvoice import read_einvoice
from docjury.schemas.loading import load_schema

SCHEMA = load_schema("invoice")


def tag(path, *inner):
    outer, _, rest = path.partition("/")
    return f"<{outer}>{tag(rest, *inner) if rest else ''.join(inner)}</{outer.split()[0]}>"


def line(name, *more):
    return tag(
        "IncludedSupplyChainTradeLineItem",
        tag("SpecifiedTradeProduct/Name", name),
        tag("NetPriceProductTradePrice/ChargeAmount", "12.5000"),
        tag("BilledQuantity", "4.0000"),
        tag("ApplicableTradeTax/RateApplicablePercent", "19"),
        tag("LineTotalAmount", "50.00"),
        *more,
    )


def invoice(*lines, total="119.00", kind="380"):
    rate = [
        tag("CalculatedAmount", "19.00"),
        tag("BasisAmount", "100.00"),
        tag("RateApplicablePercent", "19"),
    ]
    totals = [
        tag('TaxTotalAmount currencyID="GBP"', "16.34"),
        tag('TaxTotalAmount currencyID="EUR"', "19.00"),
        tag("GrandTotalAmount", total),
    ]
    return tag(
        'CrossIndustryInvoice xmlns="urn:invoice"',
        tag(
            "ExchangedDocument",
            tag("ID", "0042"),
            tag("TypeCode", kind),
            tag("IssueDateTime/DateTimeString", "20260314"),
        ),
        *lines,
        tag(
            "ApplicableHeaderTradeSettlement",
            tag("InvoiceCurrencyCode", "EUR"),
            *(tag("PayeePartyCreditorFinancialAccount/IBANID", one) for one in ("DE01", "DE02")),
            tag("ApplicableTradeTax", *rate),
            tag("SpecifiedTradeSettlementHeaderMonetarySummation", *totals),
        ),
    ).encode()


def test_it_has_typed_values_and_only_what_is_stated_in_one_way():
    remark = tag("IncludedSupplyChainTradeLineItem/SpecifiedTradeProduct/Name", "Thank you")
    reduced = line("Paint", tag("GrossPriceProductTradePrice/ChargeAmount", "14.00"))
    reading = read_einvoice(
        invoice(line("Rope"), remark, reduced, line("Oil", tag("BasisQuantity", "100"))), SCHEMA
    )
    assert reading.source == "xml"
    assert reading.data == {
        "kind": "invoice",
        "invoice_number": "0042",
        "date": "2026-03-14",
        "currency": "EUR",
        "tax": 19,
        "total": 119,
        "line_items": [
            {"description": "Rope", "quantity": 4, "unit_price": 12.5, "amount": 50},
            {"description": "Paint", "quantity": 4, "amount": 50},
            {"description": "Oil", "quantity": 4, "amount": 50},
        ],
        "taxes": [{"rate": 19, "base": 100, "amount": 19}],
    }


def test_a_credit_notes_amounts_are_negative():
    data = read_einvoice(invoice(line("Rope"), kind="381"), SCHEMA).data
    assert (data["total"], data["line_items"][0]["amount"], data["taxes"][0]["rate"]) == (-119, -50, 19)


@pytest.mark.parametrize(("tax", "rows"), [("0.00", []), ("19", [{"base": 100, "amount": 19}])])
def test_a_tax_without_a_rate_is_a_row_only_if_there_is_something_to_pay(tax, rows):
    entry = tag("TaxTotal/TaxSubtotal", tag("TaxableAmount", "100"), tag("TaxAmount", tax))
    entry += tag("AccountingSupplierParty/Party/PartyName/Name", "Werft Nord")
    xml = (
        f'<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>7</ID>{entry}</Invoice>'
    )
    assert read_einvoice(xml.encode(), SCHEMA, is_alone=True).data.get("taxes", []) == rows


def test_a_profile_without_rows_claims_none():
    assert "line_items" not in read_einvoice(invoice(), SCHEMA).data


def test_other_xml_is_no_reading():
    assert read_einvoice(b"<settings/>", SCHEMA) is None


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (invoice()[:-9], "damaged"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
        (invoice(total="NaN"), "'NaN' for a number"),
    ],
    ids=["cut off", "entities", "no number"],
)
def test_xml_that_cannot_be_read_names_the_cause(xml, cause):
    with pytest.raises(ValueError, match=cause):
        read_einvoice(xml, SCHEMA)
