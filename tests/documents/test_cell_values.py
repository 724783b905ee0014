"""A model's answer is located on a made-up page, and gets the value that the page means, or none."""

import datetime
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from docjury.layout.cell_values import answer_value, value_at
from docjury.values.grammar import Unparsed
from docjury.values.locales import habits
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import Case
from tests.documents.pages import page_of
from tests.values.test_locales import LOCALES, digits

REVIEW = None
ENGLISH = "Invoice for the repair of the boat"
GERMAN = "Rechnung für die Reparatur"


def read(answer, *pages, kind="money", question="What is it?", locale=None, calculations=()):
    """The value, or None where the row would be left for review. A newline parts a page's rows."""
    texts = [page_of(*page.split("\n"), page=number) for number, page in enumerate(pages, 1)]
    ruling = assess(answer, Case(question, texts, calculations=calculations, locale=locale))
    if ruling.support not in ("text", "computed"):
        return REVIEW
    evidence = [one.model_dump() for cited in ruling.cited for one in cited.evidence]
    try:
        return answer_value(
            kind, ruling.answer, ruling.support, evidence, texts, locale=locale, asked=question
        )
    except Unparsed:
        return REVIEW


def value(*arguments, **options):
    found = read(*arguments, **options)
    return found and (str(found.value) if isinstance(found.value, datetime.date) else float(found.value))


AS_PRINTED = {
    **{"€,65": 0.65, "<1,200.00>": -1200, "1.200,-": 1200, "12.500 TL": 12500, "1.200.000đ": 12e5},
    **{",65 €": 0.65, "-,40 €": -0.4, "1.250 €": 1250, "450 T€": 450e3, "450 TEUR": 450e3, "12 Tsd. €": 12e3},
    **{"Rs 5 lacs": 5e5, "₹ 2.5 crore": 25e6, "Rs. 500/-": 500, "Rs.50": 50, "S/.500": 500, "R$ 5 mil": 5e3},
    **{
        "75¢": 0.75,
        "45p": 0.45,
        "50 cents": 0.5,
        "20 Rappen": 0.2,
        "1,200.00 -": -1200,
        "1.200,00- €": -1200,
    },
    **{"1.200,00 €-": -1200, "- 1,200.00": -1200, "€ -12,50": -12.5, "(€1.200,50)": -1200.5, "$ (5)": -5},
    **{
        "-12 480.00": -12480,
        "1 234 567,89 zł": 1234567.89,
        "Fr. 12.–": 12,
        "CHF 1’200.50": 1200.5,
        "99:-": 99,
    },
    **{"1,2 Mio. €": 12e5, "EUR 3,4 Mrd.": 34e8, "2 Millionen €": 2e6, "4,5 Md€": 45e8, "12 k€": 12e3},
    **{"3 millions d'euros": 3e6, "12 MSEK": 12e6, "5 tkr": 5e3, "7 mln zł": 7e6, "15 тыс. руб.": 15e3},
    **{"120万円": 12e5, "3.5亿元": 35e7, "5百万円": 5e6, "Rp 5 juta": 5e6, "Rp 60,000": 6e4, "$5MM": 5e6},
    **{"£1.2bn": 12e8, "US$ 2.5 B": 25e8, "R$ 1.250": 1250, "1.250 kr": 1250, "¥1,200": 1200, "$1,234": 1234},
    **{"2 mil millones de euros": 2e9, "12.50 USD": 12.5, "500 dollars": 500, "$5 per day": 5, "١٢٫٥٠": 12.5},
    **{"12,00 € netto": 12, "KWD 1,234.500": 1234.5, "4,820¹": 4820, "$1,245.50*": 1245.5, "+5.00": 5},
}
IN_DOUBT = [
    *("50 Rp.", "¢75", "12 Euro-Cent", "Q/.500", "[1,200.00]", "./. 450,00 €", "CR 1,200.00", "5.00--"),
    *("$1.2 (m)", "$1.2-million", "from $500", "max. 500 €"),
    *("5 mil €", "$5 mil", "$4.99T", "450 T €", "5.00 CR", "1,200.00 Dr", "12,50 S", "△1,200", "₹ 5 Cr"),
    *("$5-$10", "5 - 10 €", "$5 to $10", "1億2000万円", "12€50", "2 lakh 50 thousand", "up to $500", "$500+"),
    *("bis zu 500 €", "~$500", "12%", "$5 grand", "5 Fantastilliarden €", "500 Taler", "KWD 1.250", "€1,234"),
    *("$1.234", "1,250 €", "$49⁹⁵", "$1,200 loss", "1,23,4.50", "5½ €", "$5 €"),
]


@pytest.mark.parametrize(("printed", "expected"), [*AS_PRINTED.items(), *dict.fromkeys(IN_DOUBT).items()])
@pytest.mark.parametrize("between", [": ", "\t"])
def test_an_amount_as_it_is_printed(printed, expected, between):
    assert value(printed, f"{ENGLISH}\nSiehe Abschnitt 2.1\nResult{between}{printed}") == expected


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        *[
            ("1,200", f"Result{gap}{text}")
            for gap in (": ", "\t", " ")
            for text in ("(1,200)", "1,200-", "$(1,200)")
        ],
        *[
            ("1,200.00", f"Result: {text}")
            for text in ("1,200.00 -", "- 1,200.00", "-USD 1,200.00", "−1,200.00")
        ],
        *[
            ("$1,200.00", f"Result\t{text}")
            for text in ("€1,200.00", "RM 1,200.00", "EUR\t1,200.00", "1,200.00 zł")
        ],
        ("USD 1,200.00", "Result: 1.200,00 €"),
        ("1,200 dollars", "Result: 1,200 euros"),
        ("CAD 1,200.00", "Result: $1,200.00\nAll prices in USD"),
        ("$1,200.00", "Result (EUR)\t1,200.00\nRate\t$1.10"),
        ("$1,200.00", "Result\t1,200.00\nTax\t€5.00"),
        ("$1,200 net", "Result: -$1,200 net"),
        ("1,200", "Result\t$\t(1,200\t)"),
        ("1,200.00", "Result\t-£\t1,200.00"),
        ("1,200.00", "Balance\t1,200.00 DR"),
        ("5", "Result\t(5)"),
        ("4.5%", "Growth\t(4.5)%"),
        ("-1,200", "Result\t1,200"),
        ("$1.2", "Result: $1.2 million"),
        ("$1.2", "It came to $1.2\nmillion in all"),
        ("$1.2 million", "Result: $1.2 billion"),
        ("450 €", "Result: 450 T€"),
        ("$75", "Result: 75¢"),
        ("65", "Result: ,65 €"),
        ("1.25", "Result: 1.250 €"),
        ("$5,070 million", "(In thousands)\nResult\t5,070\nWe have 2 million users"),
        ("500.00", "Total: 214 500.00"),
        ("214", "Total: 214 500.00"),
        ("500,00 kr", "Total: 214\u202f500,00 kr"),
        ("500.00 net", "Total: 214 500.00 net"),
    ],
)
def test_a_wrong_sign_currency_or_scale_is_mended_or_held(answer, line):
    ruling = assess(answer, Case("What is the result?", [page_of(*line.split("\n"))]))
    assert not ruling.stands or ruling.answer != answer


@pytest.mark.parametrize(
    ("answer", "page", "expected"),
    [
        ("-1200", "Result\t1,200.00-", -1200),
        ("-$1,200", "Result\t$\t(1,200\t)", -1200),
        ("1250", "Result: 1.250 €", 1250),
        ("1,200,000", "Result: $1.2 million", 12e5),
        ("$0.75", "Result: 75¢", 0.75),
        ("USD 5.00", "Result: $5.00", 5),
        ("214500", "Total: 214 500.00", 214500),
        ("500.00", "Widget\t214\t500.00", 500),
        ("500.00", "Paper A4 500.00", 500),
        ("500.00", "03/14 500.00", 500),
        ("12.50", "TOTAL:12. 50", 12.5),
        ("12.50", "TOTAL12.50", 12.5),
        ("9.00", "Tax:0.50/Total:9.00", 9),
        ("$5,000", "five thousand dollars ($5,000) a year", 5000),
        ("2,400.00", "A deposit of 2,400.00 shall be paid on signing", 2400),
        ("200", "Sales $ 100 $ 200 $ 300", 200),
        ("200,00", "Preis 100,00 € 200,00 €", 200),
        ("700", "Item\t2025\t2024\nFees\t-\t700\nRent\t650\t600", 700),
        ("700.00", "Fees\t-\t700.00", REVIEW),
        ("700,00", "Saldo\t700,00\tS", REVIEW),
        ("$5.00", "Discount - $5.00", REVIEW),
        ("$10", "Fee: $5-$10", REVIEW),
        ("$500", "Fee: up to $500", REVIEW),
        ("$1,200", "We made a loss of $1,200 in that year", REVIEW),
        ("1.234", "Weight\t1.234\nPrice\t12,50", 1234),
        ("1.234", "Weight\t1.234\nPrice\t12.50", 1.234),
        ("1.234", "Weight\t1.234\nPrice\t12.50\nOther\t12,50", REVIEW),
        ("1.234", "2.10\tTerms\nWeight\t1.234", REVIEW),
        ("6.814", "Asia\t6.814\nEurope\t7,580\nTax\t$1.50", REVIEW),
        ("1,659 €", "Diesel\t1,659 €\nSumme\t82,95 €", 1.659),
        ("1,250", f"{ENGLISH}\nSee notes 4,5\nResult: 1,250", 1250),
        ("1,250", f"{GERMAN}\nMenge: 1,250", REVIEW),
        ("5 mil €", "El importe de la factura\nTotal: 5 mil €", 5e3),
        ("1,2 Billionen €", "Total: 1,2 Billionen €", 12e11),
    ],
)
def test_the_value_is_the_cells(answer, page, expected):
    assert value(answer, page) == expected


def test_a_word_that_the_question_has_is_explained():
    assert value("$1,200", "A net loss of $1,200", question="What was the net loss?") == 1200
    assert value("1.2", "Sales: $1.2 million", question="What were sales, in millions?") == 12e5


STATEMENT = """Statement of income
(In millions, except per share data and employees)
Year\t2025\t2024\tChange %
Revenue\t$ 5,070\t$ 4,100\t23.7
Goodwill (Note 5)\t310\t290\t6.9
Other\t(45)\t12\t3.1
Margin\t41.5%\t40.1%
Shares outstanding\t880\t875
Employees\t6,200\t6,100
Earnings per share:
Basic\t$ 2.12\t$ 1.80
Dividends per share\t0.55\t0.50
Net income\t1,866\t1,575
The company also paid a filing fee of $250 to the state in that same year.
Fees\tAmount
Audit\t730"""


@pytest.mark.parametrize(
    ("answer", "kind", "expected"),
    [
        *[(answer, "money", 507e7) for answer in ("$ 5,070", "5070", "$5,070 million")],
        ("4,100", "number", 41e8),
        ("310", "money", 31e7),
        ("(45)", "money", -45e6),
        ("23.7", "number", 23.7),
        ("41.5%", "number", 41.5),
        ("41.5", "number", 41.5),
        ("$2.12", "money", 2.12),
        ("0.55", "money", 0.55),
        *[(answer, "number", REVIEW) for answer in ("880", "6,200", "2025")],
        *[(answer, "money", REVIEW) for answer in ("$250", "730", "$5,070 billion")],
    ],
)
def test_a_heading_scales_its_table_and_spares_the_exceptions(answer, kind, expected):
    assert value(answer, STATEMENT, kind=kind) == expected


@pytest.mark.parametrize(
    ("heading", "scale", "currency"),
    [
        ("(in thousands)", 1e3, None),
        ("(Dollars in Millions Except Per Share Amounts) (Note 1)", 1e6, None),
        ("In thousands of U.S. dollars", 1e3, "USD"),
        ("(Shares in thousands, dollars in millions)", 1e6, None),
        (
            "(In millions, except number of shares, which are reflected in\nthousands, and per-share amounts)",
            1e6,
            None,
        ),
        ("All amounts in this report of the company are stated in thousands of euros", 1e3, "EUR"),
        *[
            (text, 1e3, "EUR")
            for text in ("in TEUR", "in Tsd. €", "(en milliers d'euros)", "(x € 1.000)", "K€")
        ],
        *[
            (text, 1e6, "EUR")
            for text in ("Angaben in Mio. EUR", "€ million", "(importi in milioni di euro)")
        ],
        ("(En miles de euros)", 1e3, "EUR"),
        ("Item\t£'000", 1e3, "GBP"),
        ("Item\t£m", 1e6, "GBP"),
        ("(000s omitted)", 1e3, None),
        *[(text, 1e6, None) for text in ("(in mn)", "Unit: million", "Income statement - millions")],
        ("Item\t$000s", 1e3, "$"),
        ("Item\tRM'000", 1e3, "MYR"),
        ("(₹ in lakhs)", 1e5, "INR"),
        ("(₹ Cr)", 1e7, "INR"),
        ("R$ mil", 1e3, "BRL"),
        ("w tys. zł", 1e3, "PLN"),
        ("MSEK\t2025", 1e6, "SEK"),
        ("(単位:百万円)", 1e6, "JPY"),
        *[(text, 1, None) for text in ("Thousand Oaks, CA", "Mill Road", "Mia Smith", "Tel 0800 000 123")],
        *[(text, 1, None) for text in ("Million Dollar Homes Ltd", "Distance in miles", "Order 000")],
        *[
            (text, 1, None)
            for text in ("Five Thousand Dollars Only", "(five thousand)", "Son: cinco mil pesos")
        ],
        ("Rupees Two Lakh Only", 1, None),
        ("Users (in millions)\t12", 1, None),
    ],
)
def test_headings_as_reports_write_them(heading, scale, currency):
    found = read("507", f"{heading}\nRevenue\t507")
    assert (found.value, found.scale, found.currency) == (507 * scale, scale, currency)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Revenue (in millions)\t507", 507e6),
        ("Revenue in € million: 507", 507e6),
        ("Umsatz\tMio. €\t507", 507e6),
        ("Umsatz\t507\tTEUR", 507e3),
        ("Site\tSales (€m)\tRent (€)\nNorth\t507\t900", 507e6),
        ("Site\tSales (€m)\tRent (€)\nNorth\t900\t507", 507),
        ("Posten\tEUR\tTEUR\nMiete\t507\t900", REVIEW),
        ("(in millions)\nSales\t900\n(in thousands)\nFees\t507", 507e3),
        ("Fees\t507\n(in millions)\nSales\t900", 507),
        ("(in millions)\nSales\t900\nFee (in dollars)\t507", REVIEW),
        ("(in millions)\nSales\t900\nFiling fee: 507", REVIEW),
        ("(in millions)\nSales\t900\nAverage price\t507", REVIEW),
        ("(in millions)\nSales\t900\nDividend per share\t507", REVIEW),
        ("Fees\t507\nAll figures in thousands.", REVIEW),
        ("(in millions)\nSales 9,000\nFees $507", 507e6),
        ("Umsatz\tMio. €\t900\nEBIT\t\t507", REVIEW),
        ("Umsatz\tMio. €\t900\nKunden\tAnzahl\t507", 507),
        ("\t\t\t(in millions)\nMay\t120\t$ 50\t$ 900\nJune\t507\t$ 51\t$ 800", REVIEW),
        ("(in millions)\t30\t31\nFees\t507\t500", REVIEW),
        ("(in millions)\t31.12.2025\tJune 30\nFees\t507\t500", 507e6),
        (
            "\tSales\t\t% change\n(in millions)\t2025\tOne year\tTwo years\nU.S.\t900\t3\t7\nOther\t800\t4\t507",
            507,
        ),
        *[
            (f"{text}\nFees\t507", REVIEW)
            for text in ("1 000 €\t2025", "Unit: 1,000 USD", "in K", "MUSD Holding")
        ],
        *[(f"{text}\nFees\t507", REVIEW) for text in ("Based in Thousand Oaks", "5 Elm St (Mill)")],
        ("Fees\t507\t(in millions)", REVIEW),
        ("Item\tQty (000)\nBolts\t12\nTotal due\t$507", REVIEW),
        ("Dividend (pence)\t507", REVIEW),
        ("(Shares in thousands)\nFees\t507", REVIEW),
    ],
)
def test_how_far_a_note_reaches(page, expected):
    assert value("507", page) == expected


def test_a_notes_small_words_except_no_row():
    note = "(In millions, except number of shares, which are reflected in thousands, and per-share amounts)"
    assert value("507", f"{note}\nSales\t900\nResearch and development\t507") == 507e6


def test_a_number_among_money_is_not_taken_for_money():
    page = "(in millions)\nRevenue\t5,070\nNet income\t310\nAircraft\t42"
    assert [value(answer, page, kind="number") for answer in ("310", "42")] == [31e7, REVIEW]


def test_a_measure_in_two_parts_is_not_one_number():
    assert value("5", "Time: 5 hrs 30 min", kind="number") == REVIEW


def test_a_table_that_may_run_on_from_the_page_before_is_in_doubt():
    assert value("507", "(in millions)\nSales\t900", "Fees\t507") == REVIEW
    assert value("507", "Sales\t900", "Fees\t507") == 507


def test_a_computed_answer_has_the_scale_of_its_terms_or_none():
    def computed(answer, expression, result, **options):
        return value(
            answer, STATEMENT, calculations=[{"expression": expression, "result": result}], **options
        )

    assert computed("$970", "5070 - 4100", "970") == computed("$970 million", "5070 - 4100", "970") == 97e7
    assert computed("23.66%", "(5070 - 4100) / 4100", "0.2365853659", kind="number") == 23.66
    assert computed("$970 billion", "5070 - 4100", "970") == REVIEW
    assert computed("4585", "(5070 + 4100) / 2", "4585") == REVIEW
    assert computed("€970", "5070 - 4100", "970") == REVIEW


@pytest.mark.parametrize(
    ("page", "locale", "currency"),
    [
        ("Total: $5.00", None, "$"),
        ("Total: $5.00", "en_CA", "CAD"),
        ("Total: $5.00\nAll prices in AUD", "en_CA", "AUD"),
        ("Total: 5.00 kr", "da_DK", "DKK"),
        ("Total: 5.00\nTax: £1.00", None, "GBP"),
        ("Total: 5.00\nTax: £1.00 or €1.20", None, None),
        ("Total (CHF)\t5.00\nTax: £1.00", None, "CHF"),
        ("Total: 5.00", "de_DE", None),
        ("Mo-Fr 8.00-20.00\nPetrol RON95\nACME (M) BHD (126926-H)\nTotal: 5.00", None, None),
        ("CAD drawings\nTotal: $5.00", None, "$"),
        ("ACME SDN BHD 1234\nBALL PEN 2.50\nTotal: 5.00", None, None),
    ],
)
def test_the_currency_is_never_guessed(page, locale, currency):
    assert read("5.00", page, locale=locale).currency == currency


@pytest.mark.parametrize(
    ("answer", "page", "expected"),
    [
        *[
            (text, f"Date: {text}", "2026-03-03")
            for text in (
                "3. März 2026",
                "3 de marzo de 2026",
                "3 marca 2026 r.",
                "2026年3月3日",
                "3 MARS 2026",
            )
        ],
        ("2025-12-17", "Date de facture: 17 décembre 2025", "2025-12-17"),
        ("04/09/2025", "Date: 04/09/2025\nPay by: 05/24/2025", "2025-04-09"),
        ("April 9, 2025", "Date: 04/09/2025\nPay by: 05/24/2025", "2025-04-09"),
        ("04/09/2025", "Date: 04/09/2025\nPay by: 24/05/2025", "2025-09-04"),
        ("04/09/2025", "Date (DD/MM/YYYY): 04/09/2025", "2025-09-04"),
        ("04.09.2025", f"{GERMAN}\nDatum: 04.09.2025", "2025-09-04"),
        ("14 March 2026", "Sent 14 March 2026 10:30, for 30 days", "2026-03-14"),
        ("14 March 2026", "Invoice 123 dated 14 March 2026 - paid", "2026-03-14"),
        ("14 March 2026", "Signed on 14 March\n2026 by both", "2026-03-14"),
        *[(answer, "Date: 04/09/2025", REVIEW) for answer in ("04/09/2025", "April 9, 2025", "2025-09-04")],
        ("04/09/2025", "Date: 04/09/2025\nFrom 05/24/2025\nTo 25/06/2025", REVIEW),
        ("04/09/2025", "Date: 04/09/2025\nVersion 1.13.20", REVIEW),
        ("5 listopada 2025", "Data: 5 listopada 2025", REVIEW),
        ("5 listopada 2025", "Data wystawienia: 5 listopada 2025\nRazem 5 zł", "2025-11-05"),
        *[
            (answer, "Period: 1 Jan - 31 Mar 2024", REVIEW)
            for answer in ("1 Jan - 31 Mar 2024", "31 Mar 2024")
        ],
        ("14 March 2026", "Period: 14 March 2026 to 13 April 2026", REVIEW),
        ("14 March 2026", "Due: 30 days from 14 March 2026", REVIEW),
        ("14 March 2026", "Due: 14 March 2026 + 30 days", REVIEW),
        ("14.03.2026", "Zahlbar 30 Tage ab 14.03.2026", REVIEW),
        ("14 March 2026", "Due: thirty days from 14 March 2026", REVIEW),
        ("04-09-2025", "Date: 04-09-2025\nSort code 20-11-45", REVIEW),
        ("14/03/2569", "Date: 14/03/2569", REVIEW),
    ],
)
def test_dates(answer, page, expected):
    assert value(answer, page, kind="date") == expected


def test_a_locale_settles_only_what_the_page_does_not():
    def date(answer, page, locale):
        return value(answer, page, kind="date", locale=locale)

    assert [date("04/09/25", "On 04/09/25", name) for name in ("en_US", "en_GB", "ja_JP")] == [
        *("2025-04-09", "2025-09-04", "2004-09-25")
    ]
    assert date("04/09/2025", "On 04/09/2025\nBy 05/24/2025", "en_GB") == "2025-04-09"
    assert date("April 9, 2025", "On 04/09/2025", "en_GB") == REVIEW
    assert [value("1.234", "Sum: 1.234", locale=name) for name in ("de_DE", "en_US")] == [1234, 1.234]
    assert value("1.234", "Sum: 1.234\nTax: 12.50", locale="de_DE") == 1.234
    assert value("$1,234", "Sum: $1,234", locale="de_DE") == REVIEW


@settings(max_examples=150)
@given(st.sampled_from(LOCALES), digits, st.sampled_from(["standard", "accounting"]), st.sampled_from(":\t"))
def test_in_any_locale_a_copied_amount_is_right_and_one_without_its_sign_gets_it(locale, cents, form, gap):
    code = habits(locale).currency
    amount = Decimal(cents).scaleb(0 if code in ("JPY", "KRW", "IDR", "HUF") else -2)
    printed, unsigned = (
        format_currency(n, code, locale=locale, format_type=form) for n in (amount, abs(amount))
    )
    page = f"Total{gap} {printed}"
    assert read(printed, page, locale=locale).value == amount
    assert (found := read(unsigned, page, locale=locale)) is REVIEW or found.value == amount


def test_any_cell_can_be_read_by_its_box():
    page = page_of("(in TEUR)", "Umsatz\t1.250,5\t(12,0)")
    boxes = [{"page": 1, "box": list(word.box), "quote": ""} for word in page.rows[1].words[1:]]
    assert [value_at("money", box, [page]).value for box in boxes] == [Decimal(1250500), Decimal(-12000)]
