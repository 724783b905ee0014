"""What labels say for and against a place: a witness, a veto with its rival, or neither."""

import pytest

from docjury.verify.answers.types import Case
from docjury.verify.answers.verdict import assess, verify
from docjury.verify.calibration import UNFITTED
from tests.documents.pages import page_of

INVOICE = (
    "Harbour Supply Ltd",
    "12 Dock Road",
    "Bristol BS1 4RN",
    "Invoice date:\t14 March 2026",
    "Due date:\t13 April 2026",
    "Phone:\t0117 496 0000",
    "Subtotal\t1,132.27",
    "VAT\t113.23",
    "Total\t1,245.50",
)
GERMAN = ("Zwischensumme\t100,00 €", "MwSt 19 %\t19,50 €", "Gesamtbetrag\t119,00 €")
TABLE = (
    "Statement\t2025\t2024",
    "Revenue\t4,820\t4,100",
    "Cost of goods\t2,300\t2,050",
    "Retained earnings\t9,640\t8,700",
)
FORM = ("Brand:\tKestrel", "Approved by:", "Region:\tNorth", *["Filler words stand here"] * 5, "Code\t4471")
SHARES = ("Europe\t820\t46%", "Asia\t410\t23%")
PART_PAID = (
    "Subtotal\t1,150.00",
    "Tax\t92.00",
    "Total\t1,242.00",
    "Amount paid\t500.00",
    "Balance due\t742.00",
)
PERSON = (
    "First name:\tAda",
    "Last name:\tByron",
    "Home phone:",
    "Work phone:\t555-0142",
    "Employer:\t______",
    "Insurer:\tKestrel Health",
)
BANK = (
    "Account number:\t4471-0092",
    "Routing number:\t021000555",
    "Date\tDescription\tDebit\tBalance",
    "May 5\tRent\t1,450.00\t4,050.00",
    "May 12\tCity Electric\t134.35\t3,915.65",
)
LEASE = ("The tenant shall pay a monthly rent of $1,850 and a security deposit of $2,775 to the agent.",)
BOXES = (
    "Policy Number\tEffective Date\tExpiration Date",
    "HO-5528\tJuly 1, 2025\tJuly 1, 2026",
    "Loan\t30771945",
)
FOLIO = (
    "Hotel",
    *["Filler\twords"] * 6,
    "Date\tItem\tCharge",
    "10/06/25\tRoom\t219.00",
    "10/07/25\tRoom\t239.00",
)
UNLABELLED = ("Subtotal\t10.00", "Tax\t0.60", "Now\t10.60")


def finding(lines, question, answer, **more):
    return assess(answer, Case(question, [page_of(*lines)], **more))[1]


@pytest.mark.parametrize(
    ("lines", "question", "answer"),
    [
        (INVOICE, "What is the total?", "1,245.50"),
        (INVOICE, "What is the amount due?", "1245.5"),
        (INVOICE, "What is the invoice date?", "2026-03-14"),
        (("DATE: JANUARY 31, 1997",), 'What is in the field "Date"?', "January 31, 1997"),
        (GERMAN, "What is the total?", "119,00 €"),
        (GERMAN, "Wie hoch ist der Gesamtbetrag?", "119,00 €"),
        (GERMAN, "Wie hoch ist die Mehrwertsteuer?", "19,50 €"),
        (TABLE, "What were the sales in 2024?", "4,100"),
        (FORM, 'What is in the field "Brand"?', "Kestrel"),
        (("Corner Shop", "14/03/2026 09:30"), "What is the date on this receipt?", "14/03/2026"),
        (UNLABELLED, "What is the total?", "10.60"),
    ],
)
def test_code_is_the_witness(lines, question, answer):
    found = finding(lines, question, answer)
    assert found.witness and not found.veto


@pytest.mark.parametrize(
    ("lines", "question", "answer", "rule", "rival"),
    [
        (INVOICE, "What is the total?", "1,132.27", "other_field", "1,245.50"),
        (INVOICE, "What is the invoice date?", "13 April 2026", "other_field", "14 March 2026"),
        (INVOICE, "What is the invoice date?", "113.23", "wrong_kind", "14 March 2026"),
        (INVOICE, "What is the discount?", "113.23", "other_field", None),
        (INVOICE, "What is the company's name?", "Harbour", "fragment", None),
        (INVOICE, "What is the company's name?", "Ltd", "wrong_kind", "Harbour Supply Ltd"),
        (INVOICE, "What is the company's name?", "Bristol BS1 4RN", "wrong_kind", None),
        (
            ("Subject: Spring Sale - Progress Report",),
            "What is the subject?",
            "Spring Sale",
            "fragment",
            None,
        ),
        (INVOICE, "What is the address?", "12 Dock Road", "fragment", None),
        (GERMAN, "What is the total?", "100,00 €", "other_field", "119,00 €"),
        (TABLE, "What was the revenue in 2025?", "4,100", "other_year", "4,820"),
        (TABLE, "What was the revenue in 2023?", "4,100", "other_year", None),
        (TABLE, "What was the revenue in 2025?", "2,300", "better_label", "4,820"),
        (TABLE, "What were the net earnings in 2025?", "9,640", "other_field", None),
        (SHARES, "What were the sales in Asia?", "23%", "better_label", "410"),
        (SHARES, "What percentage came from Asia?", "410", "better_label", "23%"),
        (("Item\tNet\tTax", "Total\t100.00\t19.00"), "What is the total?", "19.00", "other_field", "100.00"),
        (("Region:\t17\tArea:\t5",), 'What is in the field "Region"?', "5", "better_label", "17"),
        (PART_PAID, "What is the balance due?", "1,242.00", "better_label", "742.00"),
        (PART_PAID, "What is the total?", "742.00", "better_label", "1,242.00"),
        (PERSON, "What is the applicant's last name?", "Ada", "better_label", "Byron"),
        (PERSON, "What is the home phone number?", "555-0142", "blank_field", None),
        (PERSON, "Who is the employer?", "Kestrel Health", "blank_field", None),
        (BANK, "What is the account number?", "021000555", "better_label", "4471-0092"),
        (BANK, "What was the balance on May 12?", "4,050.00", "better_label", "3,915.65"),
        (BANK, "How much was paid to City Electric?", "3,915.65", "other_subject", None),
        (BANK, "When was the rent paid?", "1,450.00", "wrong_kind", None),
        (GERMAN, "Wie hoch ist die Mehrwertsteuer?", "19 %", "better_label", "19,50 €"),
        (LEASE, "What is the monthly rent?", "$2,775", "better_label", "$1,850"),
        (LEASE, "How much is the deposit?", "$1,850", "better_label", "$2,775"),
        (TABLE, "What was the revenue in the most recent year?", "4,100", "better_label", "4,820"),
        (("Item\tQty\tPrice", "Desk chair\t2\t175.00"), "How many desk chairs?", "3", "better_label", "2"),
        (BOXES, "What is the policy number?", "30771945", "better_label", "HO-5528"),
        (BOXES, "What is the expiry date?", "July 1, 2025", "better_label", "July 1, 2026"),
        (FOLIO, "What was the room charge on 10/07/25?", "219.00", "better_label", "239.00"),
        (LEASE, "How much is the pet deposit?", "$2,775", "other_subject", None),
        (("Date: 1 Jan - 31 Mar 2024",), "What is the date?", "1 Jan - 31 Mar 2024", "wrong_kind", None),
        (("Date: 31/03/2024 09:30",), "What is the date?", "31/03/2024 09:30", "wrong_kind", "31/03/2024"),
        (TABLE, "Which item is highest in 2025?", "Revenue", "comparison", "Retained earnings"),
        (TABLE, "Which row is below Revenue?", "Retained earnings", "position", "Cost of goods"),
        (FORM, 'What is in the field "Brand"?', "North", "better_label", "Kestrel"),
        (FORM, 'What is in the field "Approved by"?', "Kestrel", "blank_field", None),
        (FORM, 'What is in the field "Brand"?', "4471", "field_elsewhere", None),
    ],
)
def test_a_conflict_is_a_veto(lines, question, answer, rule, rival):
    veto = finding(lines, question, answer).veto
    assert (veto.rule, veto.rival and veto.rival.text) == (rule, rival)


@pytest.mark.parametrize(
    ("lines", "question", "answer"),
    [
        (TABLE, "What did the company spend on materials in 2025?", "2,300"),
        (("Sold 14/03/2026", "Back 15/03/2026"), "What is the date?", "15/03/2026"),
        (("Item\t2025\t2024", "Research and development\t610\t540"), "What was R&D spending in 2025?", "610"),
        (BANK, "How much was the rent payment?", "1,450.00"),
        (LEASE, "What is the monthly rent?", "$1,850"),
        (
            ("The tenant shall pay $1,850 monthly rent and $2,775 security deposit to the agent.",),
            "What is the rent?",
            "$1,850",
        ),
        (INVOICE, "What is the total before tax and shipping?", "1,132.27"),
        (
            ("Ada\t2", "Ben\t8"),
            "Ada's class counted the towns that each pupil has seen. What is the mode?",
            "8",
        ),
        (FORM, "Where is it sold?", "North"),
        (TABLE, "What is the % who bought in 2025?", "4,820"),
    ],
)
def test_a_label_that_shares_no_word_is_neither(lines, question, answer):
    found = finding(lines, question, answer)
    assert (found.witness, found.veto) == (None, None)


@pytest.mark.parametrize(
    ("expression", "result", "status"),
    [("4820 - 4100", "720", "answered"), ("2300 - 2050", "250", "needs_review")],
)
def test_each_operand_is_checked(expression, result, status):
    question, sums = (
        "How much did revenue grow from 2024 to 2025?",
        [{"expression": expression, "result": result}],
    )
    assert verify(result, Case(question, [page_of(*TABLE)], calculations=sums), UNFITTED).status == status


@pytest.mark.parametrize(("answer", "vetoed"), [("32.6", False), ("16.7", True)])
def test_a_bar_over_another_year_is_vetoed(answer, vetoed):
    chart = ("Earnings", "32.6", "\t16.7", "2025\t2024")
    found = finding(chart, "What were the earnings in 2025?", answer, pictures={1: [(0, 0, 1, 1)]})
    assert (bool(found.veto), found.witness) == (vetoed, None)


@pytest.mark.parametrize(
    ("answer", "more", "locale", "status"),
    [
        ("03/04/2026", (), None, "answered"),
        ("March 4, 2026", (), None, "needs_review"),
        ("2026-04-03", (), None, "needs_review"),
        ("March 4, 2026", ("Sent: 05/24/2026",), None, "answered"),
        ("3 April 2026", (), "en_GB", "answered"),
        ("March 4, 2026", (), "en_GB", "needs_review"),
    ],
)
def test_a_spelt_out_date_needs_the_order_settled(answer, more, locale, status):
    case = Case("What is the due date?", [page_of("Due date: 03/04/2026", *more)], locale=locale)
    assert verify(answer, case, UNFITTED).status == status
