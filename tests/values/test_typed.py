from decimal import Decimal

import pytest

from docjury.values.formats import ValueFormat
from docjury.values.grammar import Unparsed
from docjury.values.typed import parse

PARSED = {
    "money": {
        **{"$1,245.50": 1245.5, "1.245,50 €": 1245.5, "EUR 1 245,50": 1245.5, "CHF 1'245.50": 1245.5},
        **{
            "($1,200.00)": -1200,
            "$(12.50)": -12.5,
            "-$5.25": -5.25,
            "$-5": -5,
            "−5,25 €": -5.25,
            "5.25-": -5.25,
        },
        **{
            "-USD 5": -5,
            "USD-5": -5,
            "RM9.00": 9,
            "Rs. 1,23,456.00": 123456,
            "Rp 60.000": 60000,
            "12,- €": 12,
        },
        **{"$1.2 million": 1_200_000, "$3bn": 3 * 10**9, "£5k": 5000, "$(4.1) million": -4_100_000},
        **{"The total is $1,234.": 1234, "**$7.00**": 7, "$12.00 (incl. tax)": 12, "$.99": 0.99},
    },
    "number": {
        **{"12%": 12, "0.125": 0.125, "1.234.567": 1234567, "5 m": 5, "three": 3, "-0": 0},
        **{"42 days": 42, "80 m²": 80, "１２": 12, "minus 4": -4, "9007199254740993": 9007199254740993},
        "0.12345678901234567891": "0.12345678901234567891",
    },
    "date": {
        **dict.fromkeys(
            ["14 March 2026", "Mar 14th, 2026", "2026-03-14", "14/03/2026", "3/14/2026"], "2026-03-14"
        ),
        **{"14-Mar-26": "2026-03-14", "04.04.2026": "2026-04-04", "Due on 2026-03-04.": "2026-03-04"},
    },
    "yesno": {"Yes": True, "no.": False, "Yes, it is signed": True, "FALSE": False},
}
UNPARSED = {
    "money": [
        "1.234",
        "€1,234",
        "$5 or $6",
        "under $5",
        "<$5",
        "5.00 CR",
        "Total - $5",
        "free",
    ],
    "number": [
        "1.234",
        "HS-2041",
        "A4",
        "1/2",
        "1½",
        "10²",
        "5k",
        "3-5",
        "1,2,3",
        "1e5",
        "Net (5)",
        "9" * 5000,
    ],
    "date": ["03/04/2026", "14/03/26", "March 2026", "30 February 2026", "1-14 March 2026", "1 May 55"],
    "yesno": ["Not stated", "No idea", "No. 5", "maybe", "yes and no", "N/A"],
}


@pytest.mark.parametrize(("kind", "answer"), [(kind, answer) for kind in PARSED for answer in PARSED[kind]])
def test_an_answer_has_its_value(kind, answer):
    value, expected = parse(kind, answer).value, PARSED[kind][answer]
    assert value == Decimal(str(expected)) if kind in ("money", "number") else str(value) == str(expected)


@pytest.mark.parametrize(
    ("kind", "answer"), [(kind, answer) for kind in UNPARSED for answer in UNPARSED[kind]]
)
def test_nothing_is_guessed(kind, answer):
    with pytest.raises(Unparsed):
        parse(kind, answer)


def test_the_pages_other_figures_say_what_a_lone_mark_is():
    german, english = "Summe 1.119,00 am 14.03.2026", "Sum 1,119.00 on 14.03.2026"
    assert [parse("number", figure, ValueFormat([german])).value for figure in ("1.234", "1,234")] == [
        1234,
        Decimal("1.234"),
    ]
    assert [parse("number", figure, ValueFormat([english])).value for figure in ("1.234", "1,234")] == [
        Decimal("1.234"),
        1234,
    ]
    with pytest.raises(Unparsed, match="ambiguous"):
        parse("number", "1,234", ValueFormat([f"{german} {english}"]))
