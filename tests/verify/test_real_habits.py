"""What documents really print holds through the built-in schemas, and the same sums still catch mistakes."""

import pytest

from docjury.records.reading import Reading
from tests.verify.judged import failed, judged

HEAD = "Vendor: Harbour Tools\nInvoice no: A-1\nDate: 14 March 2026\n"
ABOUT = {"vendor": "Harbour Tools", "invoice_number": "A-1", "date": "14 March 2026"}
ACCOUNT = "Account number: 4471\nPeriod: 15 December 2025 to 14 January 2026\n"


def copied(text, schema, data):
    return judged(text, schema, Reading(reader="model", source="model", saw="image", data=data))


def totals(subtotal, tax, total, **more):
    return ABOUT | {"subtotal": subtotal, "tax": tax, "total": total} | more


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (
            "Subtotal | 100.00\nVAT | 21.00\nTotal | 121.00\nWithheld 15% | -15.00\nAmount due | 106.00",
            totals("100.00", "21.00", "121.00", amount_due="106.00"),
        ),
        (
            "Subtotal | 100.00\nVAT | 21.00\nTotal | 121.00\nFirst part | -40.00\n"
            "Second part | -30.00\nAmount due | 51.00",
            totals("100.00", "21.00", "121.00", amount_due="51.00"),
        ),
        ("Subtotal | 2'505.53\nVAT | 202.95\nTotal | 2'708.45", totals("2'505.53", "202.95", "2'708.45")),
        (
            "Subtotal | 1,00,000.25\nGST | 18,000.05\nRound off | (-)0.30\nTotal | 1,18,000.00",
            totals("1,00,000.25", "18,000.05", "1,18,000.00"),
        ),
        (
            "Description | Quantity | Price | Per | Amount\nCable | 250 | 78.40 | 100 | 196.00\nTotal | | | | 196.00",
            ABOUT
            | {
                "total": "196.00",
                "line_items": [
                    {"description": "Cable", "quantity": "250", "unit_price": "78.40", "amount": "196.00"}
                ],
            },
        ),
    ],
    ids=["withholding", "deposits", "five cents", "rounding line", "price per 100"],
)
def test_an_honest_invoice_passes(text, reading):
    record = copied(HEAD + text, "invoice", reading)
    assert (record.status, failed(record)) == ("answered", [])


def test_charges_may_be_printed_after_the_subtotal():
    text = "Description | Amount\nSaw | 60.00\nAxe | 40.00\n"
    text += "Subtotal | 100.00\nShipping | 15.00\nVAT | 20.00\nTotal | 135.00"
    rows = [{"description": "Saw", "amount": "60.00"}, {"description": "Axe", "amount": "40.00"}]
    reading = totals("100.00", "20.00", "135.00", line_items=rows, charges="15.00")
    assert copied(HEAD + text, "invoice", reading).status == "answered"


def test_a_deposit_does_not_excuse_a_total_that_is_swapped_with_the_amount_due():
    text = "Sum A | 121.00\nFirst part | -40.00\nSum B | 81.00"
    assert failed(copied(HEAD + text, "invoice", ABOUT | {"total": "81.00", "amount_due": "121.00"}))


def test_a_tax_in_parts_is_added_up_for_our_own_reader_only():
    text = HEAD + "Subtotal | 200.00\nCGST 9% | 18.00\nSGST 9% | 18.00\nTotal | 236.00"
    reading = totals("200.00", None, "236.00", taxes=[{"rate": "9%", "amount": "18.00"}] * 2)
    tax = copied(text, "invoice", reading).fields["tax"]
    assert (tax.status, float(tax.value), len(tax.evidence)) == ("answered", 36, 2)
    assert judged(text, "invoice", reading).data["tax"] is None


def statement(opening, closing, *rows):
    columns = ("date", "description", "amount", "balance")
    return {"account_number": "4471", "opening_balance": opening, "closing_balance": closing} | {
        "line_items": [dict(zip(columns, row, strict=False)) for row in rows]
    }


@pytest.mark.parametrize(
    ("text", "reading", "amounts", "closing"),
    [
        (
            "Date | Description | Amount\nOpening balance | | 10.00 CR\n18 Dec | Rent | 50.00 DR\n"
            "2 Jan | Pay | 15.00 CR\nClosing balance | | 25.00 DR",
            statement("10.00 CR", "25.00 DR", ("18 Dec", "Rent", "50.00 DR"), ("2 Jan", "Pay", "15.00")),
            [-50, 15],
            -25,
        ),
        (
            "Opening balance | 100.00\nDate | Description | Paid out | Paid in\n"
            "18 Dec | Rent | 50.00\n2 Jan | Pay | | 15.00\nClosing balance | 65.00",
            statement("100.00", "65.00", ("18 Dec", "Rent", "50.00"), ("2 Jan", "Pay", "15.00")),
            [-50, 15],
            65,
        ),
        (
            "Closing balance | 65.00\nDate | Description | Amount | Balance\n"
            "2 Jan | Pay | 15.00 | 65.00\n18 Dec | Rent | 50.00 | 50.00\nOpening balance | 100.00",
            statement(
                "100.00", "65.00", ("2 Jan", "Pay", "15.00", "65.00"), ("18 Dec", "Rent", "50.00", "50.00")
            ),
            [15, -50],
            65,
        ),
        (
            "Minimum payment | 5.00\nPrevious balance | 100.00\nDate | Description | Amount\n"
            "18 Dec | Shop | 50.00\n2 Jan | Payment | -15.00\nNew balance | 135.00",
            statement("100.00", "135.00", ("18 Dec", "Shop", "50.00"), ("2 Jan", "Payment", "-15.00")),
            [-50, 15],
            135,
        ),
    ],
    ids=["overdrawn", "two columns", "newest first, by its balances", "card"],
)
def test_money_in_is_positive_and_rows_get_their_years(text, reading, amounts, closing):
    record = copied(ACCOUNT + text, "statement", reading)
    rows = record.data["line_items"]
    assert ([row["amount"] for row in rows], record.data["closing_balance"]) == (amounts, closing)
    assert {row["date"] for row in rows} == {"2025-12-18", "2026-01-02"} and record.status == "answered"


def test_a_sign_that_its_reader_typed_is_never_turned():
    text = (
        ACCOUNT + "Opening balance | 100.00\nDate | Description | Paid out | Paid in\n"
        "18 Dec | Rent | 50.00\nClosing balance | 50.00"
    )
    record = judged(text, "statement", statement(100, 50, ("2025-12-18", "Rent", 50)))
    assert (
        record.data["line_items"][0]["amount"] == 50
        and record.tables["line_items"][0]["amount"].status == "needs_review"
    )
