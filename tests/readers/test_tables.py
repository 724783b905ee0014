"""Rows are found by alignment, and their columns are told by arithmetic."""

import random
from decimal import Decimal

import pytest

from docjury.layout.page import Pages
from docjury.records.pointers import value_at
from docjury.schemas.loading import load_schema
from tests.readers.sheets import EDGES, HEAD, TABLE, read, read_geometry, rows, sums, texts

ROPE, PAINT = ["Rope", "4", "12.50", "50.00"], ["Paint", "2", "25.00", "50.00"]
WIDE = (0.04, 0.1, 0.45, 0.55, 0.65, 0.75, 0.87)
LEDGER = (0.08, 0.22, 0.55, 0.68, 0.82)


@pytest.mark.parametrize("seed", range(20))
def test_columns_in_any_order_under_unknown_headings_or_none(seed):
    chance, lines, expected = random.Random(seed), [], []
    order = chance.sample(["count", "price", "code"], 3)
    for at in range(chance.randint(1, 6)):
        count, price = chance.randint(2, 40), Decimal(chance.randint(101, 9999)) / 100
        own = {"count": str(count), "price": f"{price:.2f}", "code": str(chance.randint(41000, 49999))}
        expected.append([f"Mooring part {'ABCDEF'[at]}", own["count"], own["price"], f"{count * price:.2f}"])
        net = expected[-1][-1]
        cells = [str(at + 1), expected[-1][0], *map(own.get, order), net, f"{Decimal(net) * 6 / 5:.2f}"]
        lines.append("\t".join(cells))
    total = f"\tKopsumma\t\t\t\t{sum(Decimal(row[-1]) for row in expected)}"
    heading = ["Nbr\tNosaukums\tAaa\tBbb\tCcc\tDdd\tEee"] * (seed % 2)
    assert rows(read([*HEAD, *heading, *lines, total], edges=WIDE)) == expected


def test_a_table_goes_on_across_pages_without_its_carried_sums():
    first = [*HEAD, TABLE[0], "Braided rope with an eye\t4\t12.50\t50.00", "splice at both ends"]
    data = read(
        [*first, "Carried forward\t\t\t50.00", "", "Page 1 of 3"],
        [TABLE[0], "Brought forward\t\t\t50.00", TABLE[2]],
        ["Oil\t1\t5.00\t5.00", *sums("Total 105.00")],
    )
    assert [row[0] for row in rows(data)] == ["Braided rope with an eye splice at both ends", "Paint", "Oil"]


def test_sections_with_their_own_subtotals_are_one_table():
    lines = [
        *TABLE[:2],
        *sums("Goods subtotal 50.00"),
        TABLE[2],
        *sums("Work subtotal 50.00", "Total 100.00"),
    ]
    assert rows(read([*HEAD, *lines])) == [ROPE, PAINT]


def test_a_row_whose_product_fails_is_read_as_printed():
    data = read([*HEAD, *TABLE, "Oil\t3\t5.00\t18.00", *sums("Total 118.00")])
    assert rows(data) == [ROPE, PAINT, ["Oil", "3", "5.00", "18.00"]]


def test_a_row_may_be_the_sum_of_those_above_it():
    lines = ["Tea\t2.00", "Cake\t3.00", "Soup\t5.00", "Total\t10.00"]
    assert [row[0] for row in rows(read(lines, schema="receipt"))] == ["Tea", "Cake", "Soup"]


def test_a_discount_column_and_an_item_named_like_a_total():
    lines = ["\tShipping\t2\t50.00\t10%\t90.00", "\tRope\t4\t12.50\t0%\t50.00", "\tTotal\t\t\t\t140.00"]
    assert rows(read(lines, edges=WIDE)) == [["Shipping", "2", "50.00", "90.00"], ROPE]


def test_a_description_may_stand_under_its_figures():
    lines = [TABLE[0], "A-4471\t4 pcs\t12.50\t50.00", "Rope", "A-9020\t2 pcs\t25.00\t50.00", "Paint"]
    assert rows(read([*HEAD, *lines, *sums("Total 100.00")])) == [ROPE, PAINT]


def test_a_till_receipt_has_no_headings():
    items = ["2 Iced tea\t24.000", "Rice cake", "3 x 5.000\t15.000", "Petrol\t20.000", "4 x 5.000"]
    totals = ["Subtotal\t59.000", "Service 5%\t2.950", "Total\t61.950", "Cash\t70.000", "Change\t8.050"]
    data = read(["Quay Kiosk", "Tel\t5550142", "", *items, *totals], schema="receipt", edges=(0.1, 0.4))
    assert rows(data) == [
        ["Iced tea", "2", "24.000"],
        ["Rice cake", "3", "5.000", "15.000"],
        ["Petrol", "4", "5.000", "20.000"],
    ]
    assert (data["vendor"], data["paid"], data["service_charge"]) == ("Quay Kiosk", "70.000", "2.950")


@pytest.mark.parametrize("heading", ["Date\tDetails\tPaid out\tPaid in\tBalance", "Aaa\tBbb\tCcc\tDdd\tEee"])
def test_a_ledgers_balance_is_told_from_its_money_in_and_out(heading):
    lines = [
        "\tOpening balance\t\t\t100.00",
        "30 Dec 2025\tFuel\t15.00\t\t85.00",
        "\tCard 4410\t17.20 USD",
        "\tRefund\t\t40.00\t125.00",
        "2 Jan 2026\tPayment\t5.00\t\t120.00",
        "\tClosing balance\t\t\t120.00",
    ]
    data = read([heading, *lines], schema="statement", edges=LEDGER)
    assert [(row[0], *row[2:]) for row in rows(data)] == [
        ("30 Dec 2025", "15.00", "85.00"),
        ("30 Dec 2025", "40.00", "125.00"),
        ("2 Jan 2026", "5.00", "120.00"),
    ]
    assert (data["opening_balance"], data["closing_balance"]) == ("100.00", "120.00")


def test_a_ledgers_amount_may_stand_in_the_last_line_of_its_row():
    lines = [
        "Date\tDetails\tPaid out\tPaid in\tBalance",
        *("3 May 2026\tCard payment", "\tQuay Cafe\t15.00\t\t85.00"),
        *("4 May 2026\tTransfer from", "\tTern Ferries\t\t40.00\t125.00"),
    ]
    assert rows(read(lines, schema="statement", edges=LEDGER)) == [
        ["3 May 2026", "Card payment Quay Cafe", "15.00", "85.00"],
        ["4 May 2026", "Transfer from Tern Ferries", "40.00", "125.00"],
    ]


def test_a_table_without_amounts_is_read_by_its_headings():
    schema = {
        "fields": {"hours_total": {"type": "number", "labels": "Hours in all"}},
        "tables": {"shifts": {"columns": {"worker": "text", "hours": "number"}}},
    }
    data = read(["Worker\tHours", "Skipper\t7.5", "Mate\t6", "", "", "Hours in all: 13.5"], schema=schema)
    assert (rows(data, "shifts"), data["hours_total"]) == ([["Skipper", "7.5"], ["Mate", "6"]], "13.5")


def test_figures_that_nothing_speaks_for_are_no_table():
    assert "line_items" not in read(["Harbour Supply Ltd", "Phone\t5550142", "Fax\t5550143", "Berth\t12"])


_SCRAPS = """Total,Subtotal,VAT,20%,(7%),Balance,Qty,Amount,Date,3 May 2026,Bill to:,Invoice no,:,x,@,-,Rope,Ltd,Mr,0,
1,2,2.00,4.00,-4.00,1.000,5k,€,€3,(2.00),12 CR,99999999999999999999999999999999.99,合計,מס,Page 1 of 2,DE89 3704"""


@pytest.mark.parametrize("schema", ["invoice", "receipt", "statement"])
def test_whatever_a_page_holds_each_value_is_printed_there(schema):
    chance, scraps = random.Random(7), _SCRAPS.split(",")

    def line():
        return "\t".join(" ".join(chance.choices(scraps, k=chance.randint(0, 2))) for _ in EDGES)

    for _ in range(25):
        pages = Pages(texts(*([line() for _ in range(12)] for _ in range(2))))
        reading = read_geometry(load_schema(schema), pages)
        for path, cited in reading.citations.items():
            assert value_at(reading.data, path).split()[0] in pages.by_number[cited.page].text
