"""What it takes for an answer to be `answered`."""

import pytest

from docjury.verify.calibration import UNFITTED, Calibration
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.likeness import compare
from docjury.verify.questions.outcome import outcome
from tests.scripts import INVOICE, OPEN_QUESTION, QUESTION, SUBTOTAL, TOTAL
from tests.verify.questions import case_of, ruled, said

NET_AND_GROSS = ("Net total\t100", "VAT\t20", "Gross total\t120")
STATEMENT = (
    "(in millions, except per share data)",
    "Item\t2025\t2024",
    "Revenue\t5,070\t4,100",
    "Cost of goods\t2,300\t1,000",
    "Capital spending\t(1,577)\t(1,373)",
    "Earnings per share\t2.12\t1.80",
)
GROWTH = "By what percentage did revenue grow from 2024 to 2025?"
CHART = ("40", "30\t\t31", "20\t22", "10", "0", "\t2023\t2024")


def computed(lines, question, expression, result, answer, *labels, **more):
    sums = [{"expression": expression, "result": result}]
    return ruled(lines, question, answer, *labels, calculations=sums, **more)


@pytest.mark.parametrize(
    ("answer", "doubt", "status", "kept"),
    [
        (TOTAL, None, "answered", TOTAL),
        (TOTAL, "The debate was undecided.", "needs_review", TOTAL),
        ("$1,246.50", None, "needs_review", "$1,246.50"),
        ("Not found", None, "not_found", None),
        (None, "The budget is spent.", "needs_review", None),
    ],
)
def test_the_status(answer, doubt, status, kept):
    found = outcome(answer, case_of(INVOICE, QUESTION, answer or ""), UNFITTED, doubt)
    assert (found["status"], found["answer"], bool(found["reason"])) == (
        status,
        kept,
        status == "needs_review",
    )
    assert found.get("basis") == ("label" if status == "answered" else None)


def test_the_total_is_the_gross_one():
    assert ruled(NET_AND_GROSS, "What is the total?", "120")["status"] == "answered"
    net = ruled(NET_AND_GROSS, "What is the total?", "100", "Gross total")
    assert (net["status"], net["rival"]["quote"]) == ("needs_review", "Gross total: 120")


@pytest.mark.parametrize("views", [["image"] * 5, ["image", "text"], ["image", "zoom", "text_only"]])
def test_a_model_is_no_witness_for_itself(views):
    found = ruled(INVOICE, OPEN_QUESTION, TOTAL, answers=[said(TOTAL, view) for view in views])
    assert (found["status"], found["basis"]) == ("needs_review", None)


@pytest.mark.parametrize(
    ("answer", "views", "basis"),
    [
        ("Harbour Supply Ltd", ["image", "text_only"], "text"),
        ("Harbour Supply Ltd", ["image", "text"], None),
        ("Harbour Supply Ltd", ["text", "text_only"], None),
        ("Harbour Supply", ["image", "text_only"], None),
        ("Supply Ltd", ["image", "text_only"], None),
    ],
)
def test_words_without_a_label_take_the_image_alone_and_the_text_alone(answer, views, basis):
    found = ruled(INVOICE, "Who sent this?", answer, answers=[said(answer, view) for view in views])
    assert found["basis"] == basis


@pytest.mark.parametrize(("second", "basis"), [(TOTAL, "jury"), ("1245.5", "jury"), (SUBTOTAL, None)])
def test_a_second_model_is_a_jury(second, basis):
    found = ruled(INVOICE, OPEN_QUESTION, TOTAL, answers=[said(TOTAL), said(second, model="other")])
    assert (found["basis"], bool(found["rival"])) == (basis, basis is None)


def test_a_second_models_dissent_outweighs_a_label():
    assert ruled(INVOICE, QUESTION, TOTAL, answers=[said(TOTAL), said(SUBTOTAL, "text")])["basis"] == "label"
    assert (
        ruled(INVOICE, QUESTION, TOTAL, answers=[said(TOTAL), said(SUBTOTAL, model="other")])["basis"] is None
    )


def test_the_label_judge_sees_no_value():
    request = assess(TOTAL, case_of(INVOICE, OPEN_QUESTION, TOTAL)).request
    assert {"Subtotal", "Tax", "Total due"} <= set(request.labels)
    assert not any(digit in "".join(request.labels) for digit in "0123456789")


def test_the_evidence_is_the_place_that_was_judged():
    lines, cited = (
        ("Subtotal\t50.00", "Payable\t50.00", "Cash\t50.00"),
        {"page": 1, "label": "Cash", "printed": "50.00"},
    )
    assert ruled(lines, "What is owed?", "50.00", "Payable")["evidence"][0]["quote"] == "Payable: 50.00"
    assert ruled(lines, "What is owed?", "50.00", sources=[cited])["evidence"][0]["quote"] == "Cash: 50.00"


def test_a_label_that_is_cited_in_other_words_is_no_veto():
    cited = [{"page": 1, "label": "Revenue, year 2025", "printed": "5,070"}]
    assert assess("5,070", case_of(STATEMENT, "What came in?", "5,070", sources=cited)).veto is None


def test_a_label_that_is_cited_but_not_there_is_a_veto():
    cited = [{"page": 1, "label": "Author", "printed": "Harbour Supply Ltd"}]
    views = [said("Harbour Supply Ltd", view) for view in ("image", "text_only")]
    assert (
        '"Author"'
        in ruled(INVOICE, "Who wrote it?", "Harbour Supply Ltd", answers=views, sources=cited)["reason"]
    )


@pytest.mark.parametrize(
    ("question", "answer", "whole", "as_read"),
    [
        ("What was the revenue in 2025?", "5,070", "5,070 million", "5,070"),
        ("What was the revenue in 2025?", "$5,070 million", "$5,070 million", "$5,070"),
        ("What was the revenue in 2025?", "5.07 billion", "5.07 billion", None),
        ("What was the revenue in 2025, in millions?", "5,070", "5,070", None),
        ("What was capital spending in 2025?", "1,577", "(1,577) million", "1,577"),
        ("What were earnings per share in 2025?", "2.12", "2.12", None),
    ],
)
def test_an_answer_carries_the_pages_scale_and_sign(question, answer, whole, as_read):
    found = ruled(STATEMENT, question, answer, "Revenue › 2025")
    assert (found["status"], found["answer"], found["as_read"]) == ("answered", whole, as_read)


@pytest.mark.parametrize("answer", ["5,070 thousand", "5,070 billion", "-5,070"])
def test_another_scale_or_sign_is_held(answer):
    assert ruled(STATEMENT, "What was the revenue in 2025?", answer)["status"] == "needs_review"


@pytest.mark.parametrize(
    ("first", "second", "vote"),
    [
        ("(1,577)", "$1,577 million", "agrees"),
        ("Petrel, Tern and Gannet", "Gannet; Petrel; Tern", "agrees"),
        ("in the main hall", "Main hall", "agrees"),
        ("14 March 2026", "2026-03-14", "agrees"),
        ("30 days", "30", "agrees"),
        ("The tenant pays for all the repairs", "All of the repairs the tenant pays for himself", "silent"),
        ("$5 million", "$5 billion", "differs"),
        ("$5", "€5", "differs"),
        ("30 days", "30 months", "differs"),
        ("Petrel, Tern", "Petrel, Gannet", "differs"),
    ],
)
def test_what_counts_as_a_disagreement(first, second, vote):
    assert compare(first, second) == compare(second, first) == vote


@pytest.mark.parametrize(
    ("expression", "result", "answer", "status"),
    [
        ("(5,070 - 4,100) / 4,100 * 100", "23.6585", "23.7%", "answered"),
        ("round((5070 - 4100) / 4100 * 100, 1)", "23.7", "23.7%", "answered"),
        ("5070 / 4100 - 1", "0.236585", "23.7%", "answered"),
        ("(5,070 - 4,100) / 1,000 * 100", "97", "97%", "needs_review"),
        ("(5,070 - 4,100) / 100", "9.7", "9.7%", "needs_review"),
        ("(5,070 - 4,100) / 12 * 100", "8083.33", "8083%", "needs_review"),
        ("(5,070 - 4,100) / 365", "2.6575", "2.7%", "needs_review"),
        ("(2,300 - 1,000) / 1,000 * 100", "130", "130%", "needs_review"),
    ],
)
def test_every_operand_is_looked_for(expression, result, answer, status):
    assert computed(STATEMENT, GROWTH, expression, result, answer)["status"] == status


def test_a_computed_answer_has_its_operands_and_their_scale():
    found = computed(STATEMENT, "How much did revenue grow from 2024 to 2025?", "5070 - 4100", "970", "970")
    assert (found["answer"], found["support"], found["basis"]) == ("970 million", "computed", "label")
    assert [(one["label"], one["period"], one["scale"]) for one in found["operands"]] == [
        ("Revenue", "2025", 10**6),
        ("Revenue", "2024", 10**6),
    ]


@pytest.mark.parametrize(
    ("expression", "result", "labels", "status"),
    [
        ("5070 - 2300", "2770", ("Revenue › 2025", "goods › 2025"), "answered"),
        ("5070 - 2300", "2770", ("goods › 2025", "Revenue › 2025"), "needs_review"),
        ("5070 + 2300", "7370", ("goods › 2025", "Revenue › 2025"), "answered"),
        ("5070 - 1000", "4070", ("Revenue › 2025", "goods › 2025"), "needs_review"),
        ("5070 / 12", "422.5", ("Revenue › 2025",), "answered"),
        ("5070 / 12", "422.5", (), "needs_review"),
    ],
)
def test_the_label_judge_says_what_the_operands_must_be(expression, result, labels, status):
    assert computed(STATEMENT, "What is left?", expression, result, result, *labels)["status"] == status


@pytest.mark.parametrize(("second", "status"), [("Rope", "answered"), ("Paint", "needs_review")])
def test_a_figure_that_is_added_twice_must_be_printed_twice(second, status):
    lines = ("Paint\t5.00", "Rope\t5.00")
    assert (
        computed(lines, "What does it come to?", "5.00 + 5.00", "10", "10.00", "Paint", second)["status"]
        == status
    )


def test_operands_in_different_scales_are_a_veto():
    lines = ("Sales (in millions)\t900", "Fees (in thousands)\t450")
    assert "different scales" in computed(lines, "Fees over sales?", "450 / 900", "0.5", "0.5")["reason"]


@pytest.mark.parametrize(
    ("answer", "status"), [("Tern; Petrel", "answered"), ("Petrel, Tern, Gannet", "needs_review")]
)
def test_a_list_is_all_that_stands_under_its_label(answer, status):
    lines = ("Vessel\tSeats", "Petrel\t410", "Tern\t240")
    assert ruled(lines, "Which ships are there?", answer, "Vessel")["status"] == status
    assert ruled((*lines, "Gannet\t90"), "Which ships are there?", "Tern; Petrel", "Vessel")["basis"] is None


@pytest.mark.parametrize(
    ("answer", "second", "support", "basis"),
    [
        ("31", None, "text", "label"),
        ("22", None, "text", None),
        ("30", None, "text", None),
        ("33", None, "visual", None),
        ("33", "33", "visual", "jury"),
        ("9,135", "9,135", "none", None),
    ],
)
def test_a_charts_value_rests_on_its_category_or_on_a_jury(answer, second, support, basis):
    answers = [said(answer), *[said(second, model="other")] * bool(second)]
    found = ruled(CHART, "How many came in 2024?", answer, "2024", answers=answers)
    assert (found["support"], found["basis"]) == (support, basis)


def test_a_list_of_rows_ends_before_their_total():
    lines = (
        "Expenses:",
        "Research and design\t10",
        "Sales, general\t7",
        "Total expenses\t17",
        "Profit\t50",
        "Notes:",
    )
    assert (
        ruled(lines, "What is spent on?", "Sales, general; Research and design", "Expenses")["basis"]
        == "label"
    )


def test_a_figure_that_is_not_where_its_value_lies_has_no_category():
    lines = ("40", "30\t\t11", "20\t22", "10", "0", "\t2023\t2024")
    assert ruled(lines, "How many came in 2024?", "11", "2024")["basis"] is None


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
    assert (
        ruled(("Due date: 03/04/2026", *more), "What is the due date?", answer, locale=locale)["status"]
        == status
    )


@pytest.mark.parametrize("amount", [",65 €", "-,40 €"])
@pytest.mark.parametrize("others", [(), ("Total\t12,50 €",), ("Total\t$12.50",)])
def test_an_amount_may_begin_with_its_comma(amount, others):
    lines, question = (f"Bag charge\t{amount}", *others), "What is the bag charge?"
    assert ruled(lines, question, amount)["status"] == "answered"
    assert ruled(lines, question, f"{amount[-4:-2]} €")["status"] == "needs_review"


@pytest.mark.parametrize(("copies", "status"), [((), "needs_review"), (("Webster Crecy",), "answered")])
def test_a_letter_that_ocr_has_otherwise_takes_an_enlargement(copies, status):
    found = ruled(
        ("Tenant: Webster Cregy",), "Who is the tenant?", "Webster Crecy", source="ocr", transcripts=copies
    )
    assert found["status"] == status


def test_a_calibration_tightens_the_rule_and_never_loosens_it():
    strict, lax = (Calibration(graph="auto", bias=bias, weights={}, threshold=0.5) for bias in (-9, 9))
    for answer, fit in ((TOTAL, strict), (SUBTOTAL, lax)):
        assert outcome(answer, case_of(INVOICE, QUESTION, answer), fit, None)["status"] == "needs_review"


def test_a_year_that_the_pages_never_print_is_a_veto():
    lines = ("Bicycles sold in 2025", "West\t367", "East\t410")
    statuses = [
        ruled(lines, f"How many were sold in the West in {year}?", "367", "West")["status"]
        for year in (2025, 2024)
    ]
    assert statuses == ["answered", "needs_review"]


NUMBERED = (
    "Invoice number\tBJ-1041",
    "Order\t7731",
    "Net total\t£300.00",
    "VAT\t£60.00",
    "Gross total\t£360.00",
)


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("What is the invoice amount?", "BJ-1041", "needs_review"),
        ("What is the VAT number?", "£60.00", "needs_review"),
        ("What is the VAT ID?", "60.00", "needs_review"),
        ("What is the order date?", "7731", "needs_review"),
        ("What is the VAT amount?", "£60.00", "answered"),
        ("What is the invoice no.?", "BJ-1041", "answered"),
    ],
)
def test_the_kind_of_value_that_is_asked_for_must_be_in_its_label_or_its_form(question, answer, status):
    assert ruled(NUMBERED, question, answer)["status"] == status


def test_the_label_judge_settles_a_kind_that_only_the_question_names():
    assert ruled(NUMBERED, "What is the order number?", "7731", "Order")["status"] == "answered"


def test_a_figure_that_is_not_printed_is_not_said_to_stand_by_a_label():
    cited = [{"page": 1, "label": "Net total", "printed": "£100.00"}]
    found = ruled(NUMBERED, "What is the gross total?", "£100.00", sources=cited)
    assert '£300.00 stands by "Net total"' in found["reason"]
    assert found["rival"]["quote"] == "Gross total: £360.00"
