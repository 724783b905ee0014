import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docjury.values.figures import side_of
from docjury.values.formats import ValueFormat
from docjury.values.printed import readable, scan


def cell(text):
    return " ".join(map(readable, text.split()))


def spans(text, *, dates=False):
    text = cell(text)
    return [text[one.start : one.end] for one in scan(text) if (one.figure is None) == dates]


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("2x", ["2"]),
        ("2x4.50", ["2", "4.50"]),
        ("5kg", ["5"]),
        ("12.5kWh", ["12.5"]),
        ("Total:12.00", ["12.00"]),
        ("VAT 19% 3.80", ["19%", "3.80"]),
        ("KDV %18", ["%18"]),
        ("4.99A", ["4.99"]),
        ("1 set", ["1"]),
        ("2 LED bulbs", ["2"]),
        ("12.05", ["12.05"]),
        ("合计100元整", ["100元"]),
        ("数量3個", ["3"]),
        ("ב-150 שקלים", ["150"]),
        ("CHF 88.10 MWST", ["CHF 88.10"]),
        ("8.1 MWST", ["8.1"]),
        ("Rp5000", ["Rp5000"]),
        ("14 May 2026 10:30 12.00", ["12.00"]),
    ],
)
def test_whole_figures_are_found(text, figures):
    assert spans(text) == figures


@pytest.mark.parametrize(
    "text",
    [
        "INV-2041",
        "A4",
        "CAD-2041",
        "RON95",
        "555-1234",
        "4hrb48vz",
        "12:30",
        "9.30 pm",
        "14h30",
        "10²",
        "3/4/5/6",
    ],
)
def test_codes_and_times_hold_no_figure(text):
    assert scan(cell(text)) == ()


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("14 May", ["14 May"]),
        ("12/18 Northgate", ["12/18"]),
        ("18.12. Miete", ["18.12."]),
        ("Jan 02 Jan 03 Rent", ["Jan 02", "Jan 03"]),
        ("02 Jan 03 Jan Rent", ["02 Jan", "03 Jan"]),
        ("1 Jan - 31 Mar 2024", ["1 Jan", "31 Mar 2024"]),
        ("1 Jan 2025 Feb 3, 2025", ["1 Jan 2025", "Feb 3, 2025"]),
        ("2026-03-14T10:00:00Z", ["2026-03-14"]),
        ("日期5月14日", ["5月14日"]),
    ],
)
def test_dates_hold_no_figure(text, dates):
    assert (spans(text, dates=True), spans(text)) == (dates, [])


@pytest.mark.parametrize(
    ("text", "side"),
    [
        *[(text, "debit") for text in ("5.00 DR", "5.00OD", "5.00 D", "5,00S", "5,00 Soll", "Af 5,00")],
        *[(text, "credit") for text in ("5.00 CR", "CR 5.00", "5.00 C", "5,00 H", "5,00 Haben", "5,00 Bij")],
        *[(text, None) for text in ("5.00", "5.00 A", "5.00 Credit card", "5 C")],
    ],
)
def test_a_ledgers_mark_is_a_side_and_no_sign(text, side):
    (found,) = scan(text)
    assert side_of(found.figure) == side
    assert ValueFormat().numbers(found.figure, money=True) == (5,)


PIECES = [
    *"0123456789.,-/:()%$€' ",
    "000",
    "12",
    "May",
    "CR",
    "EUR",
    "T€",
    "mil",
    "年",
    "月",
    "日",
    "x",
    "(-)",
    "△",
    "٣",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.booleans())
def test_any_text_gives_spans_in_order_and_raises_nothing(text, money):
    text = cell(text)
    page, end = ValueFormat([text]), 0
    for one in scan(text):
        assert end <= one.start < one.end <= len(text)
        end = one.end
        meanings = page.numbers(one.figure, money=money) if one.figure else page.dates(text[one.start : end])
        assert len(set(meanings)) == len(meanings)
    assert all(len(code) == 3 for code in page.currencies(text))
