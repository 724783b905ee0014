"""The right value stands and its neighbour falls, in the layouts that filings and statements have."""

import pytest

from docjury.verify.answers.types import Case
from docjury.verify.answers.verdict import assess
from tests.documents.pages import page_of

STACKED = (
    "Region\tRevenue\tCosts",
    "2025",
    "North\t820\t610",
    "Total\t1,230\t905",
    "2024",
    "North\t790\t640",
    "Total\t1,180\t930",
)
TWO_RUNS = (
    "\tSales\t\tAssets",
    "Region\t2025\t2024\t2025",
    "North\t820\t790\t3,400",
    "South\t410\t390\t1,900",
)
BALANCE = (
    "Item\t2025\t2024",
    "Inventories, net\t310\t290",
    "Trade receivables\t450\t420",
    "Property, plant and equipment\t2,040\t1,980",
    "Total assets\t2,800\t2,690",
)
EARNINGS = (
    "Item\t2025\t2024",
    "Revenue\t900\t800",
    "Net income\t88\t71",
    "Earnings per share:",
    "Basic\t0.48\t0.39",
    "Diluted\t0.44\t0.36",
)
NOTES = ("Matures\tFace\tCoupon", "June 1, 2039\t750\t5.200%", "February 8, 2041\t1,000\t5.300%")
WRAPPED = (
    "Date\tDetails\tWithdrawal\tBalance",
    "06/06/2025\tTransfer\t43.71\t990.13",
    "\tTO: CORNER SHOP",
    "17/06/2025\tTransfer\t114.85\t875.28",
    "\tTO: KESTREL BROADBAND",
)
ROUNDED = (
    "Total\tRM 33.92",
    "Rounding\t-RM 0.02",
    "Total rounded\tRM 33.90",
    "Cash\tRM 50.00",
    "Change\tRM 16.10",
)
IN_TURN = (
    "The cash that we paid for interest on all of the notes in 2026, 2025, and",
    "in 2024 was in the end $1.1 billion, $620 million, and $509 million, respectively.",
)
AFTER = ("The machine needs a gap of not less than 50 mm at the sides and 60 mm at the back.",)
SENTENCES = (
    "Operating profit of $2.5 billion was up by four points on the year before it.",
    "Our turnover for the whole of the year rose by a little to $16.9 billion.",
)
FAXES = ("Facsimile:\t816-421-5547", "Telecopy no:\t212-545-3297")
SPACED = ("Achat du jour\t$ 7 125,46 $", "Solde de fermeture\t$ 10 426,76 $")
PARTIES = ("Seller:\t\tClient:", "Harbour Ltd\t\tKestrel plc", "Tax ID: 991-79-5422\t\tTax ID: 982-95-3864")
METHODS = ("Method\tSource\tUse", "Crystal\tLanguage model\tReasoning", "Coder\tProgram runner\tCode")
TILL = ("Fried rice\t27.000", "Iced tea\t3.000")
OWNED = ("Item\t2020\t2019", "Net sales\t11,303\t11,503", "Net income attributable to Kestrel\t512\t960")
YEARS = ("\t2025\t2024\t2023", "Net earnings per share\t11\t6\t5", "Net earnings\t268\t140\t351")


def assessed(lines, question, answer, **more):
    return assess(answer, Case(question, [page_of(*lines)], **more))


@pytest.mark.parametrize(
    ("lines", "question", "right", "neighbour", "rival"),
    [
        (STACKED, "What was the revenue of North in 2024?", "790", "820", "790"),
        (TWO_RUNS, "What were the sales of North in 2024?", "790", "3,400", "790"),
        (BALANCE, "How much is owed by debtors in 2025?", "450", "310", None),
        (NOTES, "When do the 5.300% notes fall due?", "February 8, 2041", "June 1, 2039", "February 8, 2041"),
        (WRAPPED, "How much was paid to Kestrel Broadband?", "114.85", "43.71", "114.85"),
        (ROUNDED, "What is the total?", "RM 33.90", "RM 33.92", "RM 33.90"),
        (IN_TURN, "How much interest was paid in 2025?", "$620 million", "$509 million", "$620 million"),
        (AFTER, "What is the least clearance at the back of the machine?", "60 mm", "50 mm", "60"),
        (SENTENCES, "What were the sales?", "$16.9 billion", "$2.5 billion", None),
        (FAXES, 'What is in the field "Telecopy no"?', "212-545-3297", "816-421-5547", "212-545-3297"),
        (SPACED, "What is the closing balance?", "10 426,76 $", "7 125,46 $", "10 426,76"),
        (PARTIES, "What is the client's tax ID?", "982-95-3864", "991-79-5422", "982-95-3864"),
        (METHODS, "What does Coder learn from?", "Program runner", "Language model", "Program runner"),
        (TILL, "Which item cost 3.000?", "Iced tea", "Fried rice", "Iced tea"),
        (OWNED, "What were Kestrel's net sales in 2020?", "11,303", "512", "11,303"),
        (YEARS, "Which year had the highest net earnings?", "2023", "2025", "2023"),
        (
            ("Beleg-Datum\t06.08.2013", "Bestell-Datum\t21.07.2013"),
            "What is the order date?",
            "21.07.2013",
            "06.08.2013",
            "21.07.2013",
        ),
    ],
)
def test_only_the_neighbour_is_vetoed(lines, question, right, neighbour, rival):
    support, found = assessed(lines, question, right)
    assert (support.kind, found.veto) == ("text", None)
    veto = assessed(lines, question, neighbour)[1].veto
    assert veto and (veto.rival and veto.rival.text) == rival


@pytest.mark.parametrize(
    ("lines", "question", "answer"),
    [
        (STACKED, "What was the revenue of North in 2022?", "790"),
        (STACKED, "What was the revenue in India in 2025?", "820"),
        (BALANCE, "What was the goodwill in 2025?", "2,040"),
        (WRAPPED, "How much was paid to Harbour Gas?", "43.71"),
    ],
)
def test_a_borrowed_value_is_vetoed(lines, question, answer):
    assert assessed(lines, question, answer)[1].veto


@pytest.mark.parametrize(
    ("lines", "question", "answer"),
    [
        (BALANCE, "What was net PP&E in 2025?", "2,040"),
        (("Tax\t2018\t2017", "Total\t1,637\t2,679"), "What was the provision for taxes in 2018?", "1,637"),
        (
            ("Item\t2018", "Leases\t(7)", "Intangibles\t(799)"),
            "Which liability is largest in 2018?",
            "Intangibles",
        ),
        (
            ("Declared\tPaid\tAmount", "December 2, 2015\tMarch 9, 2016\t2,842"),
            "What was declared in 2015?",
            "2,842",
        ),
        (EARNINGS, "What was diluted EPS in 2025?", "0.44"),
        (STACKED, "What was the revenue of North in March 2025?", "820"),
        (("zu zahlender Beitrag\t440,00 €",), "Wie hoch ist der zu zahlende Beitrag?", "440,00 €"),
    ],
)
def test_another_way_to_say_it_is_no_veto(lines, question, answer):
    assert assessed(lines, question, answer)[1].veto is None


@pytest.mark.parametrize(
    ("lines", "question", "answer"),
    [
        (("VAT number:\tGB 123", "Your supplier thanks you"), "What is the supplier's VAT number?", "GB 123"),
        (
            ("Item\t2025\t2024", "Other oncology", "Worldwide\t376\t350"),
            "What was worldwide oncology in 2025?",
            "376",
        ),
    ],
)
def test_a_label_that_leaves_it_open_is_no_witness(lines, question, answer):
    support, found = assessed(lines, question, answer)
    assert (support.kind, found.witness) == ("text", None)


def test_a_table_with_coloured_rows_is_no_chart():
    lines = ("Tier\tShare\tSpend", "Small\t14.1%\t37.7%", "Large\t13.8%\t32.6%", "Other\t15.1%\t42.3%")
    bars = ("Share", "Small\t14.1%", "Large\t\t32.6%")
    question, whole = "What is the share of the rest?", {1: [(0, 0, 1, 1)]}
    assert assessed(lines, question, "8.4%", pictures=whole)[0].kind == "none"
    assert assessed(bars, question, "8.4%", pictures=whole)[0].kind == "visual"


@pytest.mark.parametrize(
    "lines",
    [
        ("Land\t504", "Goodwill\t139", "Other\t110"),
        ("Wages\t572\t565", "Deposits\t152", "Leases\t\t104", "Other\t973\t853"),
    ],
)
def test_nor_is_one_with_a_single_column_or_blank_cells(lines):
    assert assessed(lines, "What is the rest?", "63", pictures={1: [(0, 0, 1, 1)]})[0].kind == "none"


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("How many accounts are listed?", "visual"),
        ("How many stores does Harbour have?", "none"),
        ("How many stores does Kestrel have?", "none"),
    ],
)
def test_a_count_that_the_page_would_print_is_not_made_by_sight(question, kind):
    lines = ("Account\tVolume\tStores", "Kestrel", "Dairy\t151\t31", "Oil\t138\t22", "Gas\t140\t15")
    assert assessed(lines, question, "4")[0].kind == kind


AXIS = ("Revenue", "$60.0\t\t\t$53.4", "$0.0\t$5.1", "2012\t2014\t2016\t2018")
DIAGRAM = ("Levels", "Forecasting", "Alerts", "Reports")


@pytest.mark.parametrize(
    ("lines", "question", "answer", "kind"),
    [
        (AXIS, "What was the revenue in 2015?", "$21.5", "visual"),
        (AXIS, "What was the revenue in 2019?", "$58.7", "none"),
        (DIAGRAM, "Which level is about ownership?", "Data governance", "none"),
        (DIAGRAM, "Which way does the arrow point?", "Upward", "visual"),
        (("Our year",), "Which animal is shown?", "A heron", "visual"),
    ],
)
def test_a_picture_shows_only_what_it_could(lines, question, answer, kind):
    assert assessed(lines, question, answer, pictures={1: [(0, 0, 1, 1)]})[0].kind == kind
