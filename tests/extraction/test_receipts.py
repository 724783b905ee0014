"""Till receipts: their tax rates, and rows that have no headings."""

import csv

import pytest

import docjury
from tests.extraction import bills

SLIP = [
    *("Hafenmarkt", "14.03.2026", "Brot\t\t\t3,21", "Seife\t\t\t11,90", "Summe EUR\t\t\t15,11", "", "", ""),
    *("Satz\tNetto\tMwSt\tBrutto", "19%\t10,00\t1,90\t11,90", "7%\t3,00\t0,21\t3,21"),
]
READ = {
    "vendor": "Hafenmarkt",
    "date": "14.03.2026",
    "currency": "EUR",
    "total": "15,11",
    "line_items": [{"description": "Brot", "amount": "3,21"}, {"description": "Seife", "amount": "11,90"}],
    "taxes": [
        {"rate": "19%", "base": "10,00", "amount": "1,90"},
        {"rate": "7%", "base": "3,00", "amount": "0,21"},
    ],
}


def test_a_receipt_is_added_up_by_its_rates(tmp_path, server):
    server.script |= {"extractor": READ}
    slip = bills.pdf(tmp_path / "a.pdf", SLIP)
    (record,) = docjury.extract_batch(slip, "receipt", out=tmp_path / "out.csv", base_url=server.url)
    assert (record["fields"]["tax"]["value"], record["fields"]["tax"]["basis"]) == ("2.11", "proof")
    rows = csv.DictReader((tmp_path / "out.summary.csv").read_text("utf-8-sig").splitlines())
    by_rate = [(one["tax_rate"], one["net"], one["tax"]) for one in rows if one["part"] == "by tax rate"]
    assert by_rate == [("7", "3.00", "0.21"), ("19", "10.00", "1.90")]


def test_rows_without_headings_are_missed_where_they_make_up_the_total(tmp_path):
    record = docjury.check(bills.pdf(tmp_path / "a.pdf", SLIP), "receipt", READ | {"line_items": []})
    assert [one.quotes for one in record.checks if one.kind == "missing_row"] == [
        ["Brot 3,21", "Seife 11,90"]
    ]


@pytest.mark.parametrize("rule", ["sum(goods.amount) = total", "total = sum( goods.amount )"])
def test_they_are_missed_however_the_rule_is_spaced(tmp_path, rule):
    (schema := tmp_path / "slip.yaml").write_text(
        f"fields: {{total: money}}\ntables: {{goods: {{columns: {{amount: money}}}}}}\nrules: ['{rule}']"
    )
    record = docjury.check(bills.pdf(tmp_path / "a.pdf", SLIP[:5]), schema, {"total": "15,11", "goods": []})
    assert "missing_row" in [one.kind for one in record.checks]


def test_a_slip_with_a_total_alone_lacks_no_row(tmp_path):
    slip = bills.pdf(tmp_path / "a.pdf", ["Car park", "Amount\t\t\t4.00", "Total\t\t\t4.00"])
    record = docjury.check(slip, "receipt", {"total": "4.00", "line_items": []})
    assert not [one for one in record.checks if one.kind == "missing_row"]


@pytest.mark.parametrize(("amount", "basis"), [("7.95", "jury"), ("3.60", None)])
def test_a_weak_model_confirms_no_quantity_in_a_row_that_it_misread(tmp_path, server, amount, basis):
    lines = ["Corner Shop", "Cheddar 8 oz\t\t\t7.95", "Bread\t\t\t3.60", "Total\t\t\t11.55"]
    rows = [
        {"description": "Cheddar", "quantity": "8", "amount": amount},
        {"description": "Bread", "amount": "3.60"},
    ]
    server.script |= {"extractor": {"total": "11.55", "line_items": rows}}
    slip, settings = bills.pdf(tmp_path / "a.pdf", lines), {"extract.heed_model": False}
    record = docjury.extract(slip, "receipt", base_url=server.url, settings=settings)
    quantity = record.tables["line_items"][0]["quantity"]
    assert (quantity.answer, quantity.basis) == ("8", basis)
