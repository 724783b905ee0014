"""Where a file's documents begin and end."""

import pytest

from docjury.layout.page import Pages
from docjury.readers.splitting import split, split_at, texts_of
from docjury.schemas.loading import load_schema
from tests.readers.sheets import BILL, HEAD, TABLE, read_geometry, sums, texts

OTHER = [line.replace("7731", "7732") for line in BILL]


def parts(*pages, schema="invoice"):
    return [(part["pages"], bool(part["doubt"])) for part in split(load_schema(schema), texts(*pages))]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([BILL, OTHER], [([1], False), ([2], False)]),
        ([BILL, BILL], [([1], False), ([2], False)]),
        ([[], BILL, [], ["Terms of sale"], OTHER], [([1, 2, 3, 4], False), ([5], False)]),
        ([[*HEAD, *TABLE, "Page 1 of 2"], [*BILL, "Page 2 of 2"]], [([1, 2], False)]),
        ([[*HEAD, *TABLE], [*TABLE, *sums("Total 200.00")]], [([1, 2], False)]),
        ([[*HEAD, *TABLE], OTHER], [([1], True), ([2], True)]),
        ([BILL, ["Postage\t4.00", *sums("Total 4.00")]], [([1, 2], True)]),
    ],
    ids=["numbers", "a copy", "blank pages", "numbered pages", "unfinished", "no total", "another total"],
)
def test_pages(pages, expected):
    assert parts(*pages) == expected


def test_each_account_of_a_statement_is_a_document():
    def page(at, account):
        return [
            f"Page {at} of 2",
            f"Account number: {account}",
            "Opening balance\t5.00",
            "Closing balance\t7.00",
        ]

    assert parts(page(1, 4482), page(2, 9035), schema="statement") == [([1], False), ([2], False)]
    assert parts(page(1, 4482), page(2, 4482), schema="statement") == [([1, 2], False)]


CAFE = ["Quay Cafe", "Date: 17/02/2026", "Flat white\t3.60", "Toastie\t6.20", "Total\t9.80"]
SHOP = ["Net Loft", "Date: 19/02/2026", "Tape roll\t4.49", "Filler\t7.25", "Total\t11.74"]
BESIDE = [f"{one}{chr(9) * (2 - one.count(chr(9)))}{other}" for one, other in zip(CAFE, SHOP, strict=True)]


def receipts(lines):
    schema, (text,) = load_schema("receipt"), texts(lines, edges=(0.05, 0.3, 0.55, 0.8))
    own = ((part, Pages(texts_of(part, lambda _: text))) for part in split(schema, [text]))
    return [(read_geometry(schema, pages).data["total"], bool(part["doubt"])) for part, pages in own]


@pytest.mark.parametrize(
    "lines", [BESIDE, [*CAFE, "", "", *SHOP]], ids=["side by side", "one under the other"]
)
def test_two_receipts_on_one_sheet(lines):
    assert receipts(lines) == [("9.80", False), ("11.74", False)]


def test_four_receipts_on_one_sheet():
    assert sorted(receipts([*BESIDE, "", "", *BESIDE])) == [("11.74", False)] * 2 + [("9.80", False)] * 2


def test_a_cut_without_dates_is_in_doubt():
    undated = [line for line in (*CAFE, "", "", *SHOP) if "Date" not in line]
    assert receipts(undated) == [("9.80", True), ("11.74", True)]


def test_a_payment_slip_is_no_second_document():
    slip = ["", "", "", "Payment slip", "Invoice no: 7731", "Date: 14 March 2026", *sums("Total 100.00")]
    assert split(load_schema("invoice"), texts([*BILL, *slip])) == [{"pages": [1], "doubt": None}]


def test_a_person_says_where_documents_start():
    assert [part["pages"] for part in split_at([2, 3, 4, 5], {4})] == [[2, 3], [4, 5]]
