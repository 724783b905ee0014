"""The right value stands and its neighbour falls, in the layouts that filings and statements have."""

import pytest

from tests.verify.questions import ruled, said

STACKED = (
    "Region\tRevenue\tCosts",
    "2025",
    "North\t820\t610",
    "Total\t1,230\t905",
    "2024",
    "North\t790\t640",
    "Total\t1,180\t930",
)
BALANCE = (
    "Item\t2025\t2024",
    "Inventories, net\t310\t290",
    "Trade receivables\t450\t420",
    "Property, plant and equipment\t2,040\t1,980",
    "Total assets\t2,800\t2,690",
)
NOTES = ("Matures\tFace\tCoupon", "June 1, 2039\t750\t5.200%", "February 8, 2041\t1,000\t5.300%")
ROUNDED = (
    "Total\tRM 33.92",
    "Rounding\t-RM 0.02",
    "Total rounded\tRM 33.90",
    "Cash\tRM 50.00",
    "Change\tRM 16.10",
)
AFTER = ("The machine needs a gap of not less than 50 mm at the sides and 60 mm at the back.",)
SENTENCES = (
    "Operating profit of $2.5 billion was up by four points on the year before it.",
    "Our turnover for the whole of the year rose by a little to $16.9 billion.",
)
FAXES = ("Facsimile:\t816-421-5547", "Telecopy no:\t212-545-3297")
SPACED = ("Achat du jour\t$ 7 125,46 $", "Solde de fermeture\t$ 10 426,76 $")
METHODS = ("Method\tSource\tUse", "Crystal\tLanguage model\tReasoning", "Coder\tProgram runner\tCode")
TILL = ("Fried rice\t27.000", "Iced tea\t3.000")
OWNED = ("Item\t2020\t2019", "Net sales\t11,303\t11,503", "Net income attributable to Kestrel\t512\t960")


BANK = (
    "Date\tDescription\tDebit\tBalance",
    "May 5\tRent\t1,450.00\t4,050.00",
    "May 12\tCity Electric\t134.35\t3,915.65",
)
LEASE = ("The tenant shall pay a monthly rent of $1,850 and a security deposit of $2,775 to the agent.",)
BOXES = ("Policy Number\tEffective Date\tExpiration Date", "HO-5528\tJuly 1, 2025\tJuly 1, 2026")
PERSON = ("First name:\tAda", "Last name:\tByron", "Home phone:", "Work phone:\t555-0142")
GERMAN = ("Zwischensumme\t100,00 €", "MwSt 19 %\t19,00 €", "Gesamtbetrag\t119,00 €")
PRODUCTS = (
    "Sales\t2025\t2024",
    "Ropes",
    "Home\t40\t30",
    "Abroad\t20\t15",
    "Paints",
    "Home\t70\t60",
    "Sails",
    "Home\t9\t8",
)
BILLED = (
    "Birch Paper Ltd",
    "Bill to:\tInvoice number: INV-1000",
    "Harbour Cafe Ltd\tInvoice date: 19 March 2026",
)
WARDS = ("Census of the wards", "\t21\t21-A\t21-B", "Men\t5,100\t2,485\t2,615", "Women\t5,400\t2,600\t2,800")
REPAIRS = (
    "The hull was repaired at the yard of Kestrel Marine in the spring of that year.",
    "All of the work on the engine was then checked by Harbour Surveys for the owner.",
)


@pytest.mark.parametrize(
    ("lines", "question", "label", "right", "neighbour"),
    [
        (STACKED, "What was the revenue of North in 2024?", "2024 › North › Revenue", "790", "820"),
        (BALANCE, "How much is owed by debtors in 2025?", "receivables › 2025", "450", "310"),
        (BALANCE, "How much is owed by debtors in 2025?", "receivables › 2025", "450", "420"),
        (
            BALANCE,
            "Which asset is largest in 2025?",
            "highest figure (2025",
            "Property, plant and equipment",
            "Total assets",
        ),
        (
            BALANCE,
            "Which row follows the inventories?",
            'below "Inventories',
            "Trade receivables",
            "Total assets",
        ),
        (NOTES, "When do the 5.300% notes fall due?", "5.300% › Matures", "February 8, 2041", "June 1, 2039"),
        (ROUNDED, "What is there to pay?", "Total rounded", "RM 33.90", "RM 33.92"),
        (AFTER, "What is the least clearance at the back?", "at the back", "60 mm", "50 mm"),
        (SENTENCES, "What were the sales?", "turnover", "$16.9 billion", "$2.5 billion"),
        (FAXES, 'What is in the field "Telecopy no"?', "Telecopy", "212-545-3297", "816-421-5547"),
        (SPACED, "What is the closing balance?", "fermeture", "10 426,76 $", "7 125,46 $"),
        (METHODS, "What does Coder learn from?", "Coder", "Program runner", "Language model"),
        (TILL, "Which item cost 3.000?", "3.000", "Iced tea", "Fried rice"),
        (OWNED, "What were Kestrel's net sales in 2020?", "Net sales › 2020", "11,303", "512"),
        (BANK, "What was the balance on May 12?", "May 12 City Electric › Balance", "3,915.65", "4,050.00"),
        (BANK, "How much went to City Electric?", "City Electric › Debit", "134.35", "3,915.65"),
        (LEASE, "How much is held as security?", "deposit", "$2,775", "$1,850"),
        (BOXES, "When does the cover end?", "Expiration Date", "July 1, 2026", "July 1, 2025"),
        (PERSON, "What is the applicant's surname?", "Last name", "Byron", "Ada"),
        (GERMAN, "Wie hoch ist die Mehrwertsteuer?", "MwSt 19", "19,00 €", "100,00 €"),
        (REPAIRS, "Who inspected the engine?", "checked by", "Harbour Surveys", "Kestrel Marine"),
        (REPAIRS, "Who inspected the engine?", "checked by", "Harbour Surveys", "Harbour"),
        (PRODUCTS, "Which product follows the ropes?", 'after "Ropes"', "Paints", "Sails"),
        (BILLED, "Who pays?", "Bill to", "Harbour Cafe Ltd", "Birch Paper Ltd"),
        (WARDS, "How many males live in 21-A?", "Men › 21-A", "2,485", "2,615"),
    ],
)
def test_only_the_value_by_the_chosen_label_passes(lines, question, label, right, neighbour):
    assert ruled(lines, question, right, label)["basis"] == "label"
    assert ruled(lines, question, neighbour, label)["status"] == "needs_review"


@pytest.mark.parametrize(
    ("lines", "question", "label", "answer"),
    [
        (STACKED, "What was the revenue of North in 2022?", "2024 › North › Revenue", "790"),
        (OWNED, "What were iPhone net sales in 2020?", "Net sales › 2020", "11,303"),
        (("Date: 14 March 2026", "Total due: $5.00"), "What is the due date?", "Date", "14 March 2026"),
        (("Corner Shop", "Till 4\t14/03/2026"), "What is the due date?", "only date", "14/03/2026"),
        (
            ("Date: 14 March 2026", "Total: 5,00 €"),
            "Quelle est la date de livraison ?",
            "Date",
            "14 March 2026",
        ),
        (("Date: 14 March 2026", "Total: $5.00"), "What is the date of delivery?", "Date", "14 March 2026"),
        (OWNED, "What were the net sales of iPhone in 2020?", "Net sales › 2020", "11,303"),
        (PERSON, "What is the home phone number?", "Home phone", "555-0142"),
        (("Fee: 5.00", "Fee: 7.00"), "What is the fee?", "Fee", "5.00"),
        (("Name: Ada", "Name: Ben"), "What is the name?", "Name", "Ada"),
        (REPAIRS, "Was it Kestrel Marine or Tern Works that was cheaper?", "repaired", "Kestrel Marine"),
    ],
)
def test_a_lenient_label_judge_does_not_outweigh_the_page(lines, question, label, answer):
    assert ruled(lines, question, answer, label)["status"] == "needs_review"


def test_a_sections_title_is_no_letterhead():
    views = [said("Paints", view) for view in ("image", "text_only")]
    assert ruled(PRODUCTS, "Which product sold best?", "Paints", answers=views)["basis"] is None


def test_a_receipts_only_date_is_offered_as_such():
    assert (
        ruled(("Corner Shop", "Till 4\t14/03/2026"), "When was it?", "14/03/2026", "only date")["basis"]
        == "label"
    )
