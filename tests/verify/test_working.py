"""A formula must keep its operands' signs, and its answer must be a percentage only where it is one."""

import pytest

from docjury.values.calculator import calculate
from docjury.verify.questions.assessing import assess
from tests.verify.questions import case_of, ruled

STATEMENT = (
    "Item\t2025\t2024",
    "Revenue\t$4,600\t$4,000",
    "Net income\t(250)\t300",
    "Operating result\t-120\t-90",
    "Capital expenditures\t(1,577)\t(1,373)",
    "Other income (expense)\t(40)\t(60)",
    "Interest expense\t(15)\t25",
    "Tax rate\t24.5%\t21.5%",
    "Fee\t4.50\t1.25",
)


def worked(expression, answer, *labels):
    sums = [{"expression": expression, "result": calculate(expression)}]
    return ruled(STATEMENT, "What does it come to?", answer, *labels, calculations=sums)


def both_years(row):
    return f"{row} › 2025", f"{row} › 2024"


INCOME, RESULT, SPENT = map(both_years, ("Net income", "Operating result", "Capital expenditures"))
REVENUE, RATE = both_years("Revenue"), both_years("Tax rate")


@pytest.mark.parametrize(
    ("expression", "answer", "labels"),
    [
        ("250 - 300", "-50", INCOME),
        ("250 + 300", "550", INCOME),
        ("300 - 250", "50", INCOME[::-1]),
        ("(250 - 300) / 300 * 100", "-16.7%", INCOME),
        ("120 - 90", "30", RESULT),
        ("250 / 4600 * 100", "5.4%", (INCOME[0], REVENUE[0])),
        ("4600 / 250", "18.4", (REVENUE[0], INCOME[0])),
        ("300 + 60", "360", (INCOME[1], "(expense) › 2024")),
        ("15 / 4600 * 100", "0.33%", ("Interest expense › 2025", REVENUE[0])),
    ],
)
def test_an_operand_that_lost_its_minus_is_a_veto(expression, answer, labels):
    found = worked(expression, answer, *labels)
    assert found["status"] == "needs_review"
    assert "without its minus" in found["reason"]


@pytest.mark.parametrize(
    ("expression", "answer", "labels"),
    [
        ("-250 - 300", "-550", INCOME),
        ("-250 - 300", "(550)", INCOME),
        ("-250 - 300", "$(550)", INCOME),
        ("-250 - 300", "-$550", INCOME),
        ("-250 / 4600", "(5.4%)", (INCOME[0], REVENUE[0])),
        ("300 + (-250)", "50", INCOME[::-1]),
        ("-120 - (-90)", "-30", RESULT),
        ("-250 / 4600 * 100", "-5.4%", (INCOME[0], REVENUE[0])),
        ("abs(-250) / 4600 * 100", "5.4%", (INCOME[0], REVENUE[0])),
        ("(120 - 90) / 90 * 100", "33.3%", RESULT),
        ("4600 - 120", "4,480", (REVENUE[0], RESULT[0])),
        ("1577 - 1373", "204", SPENT),
        ("1577 / 4600 * 100", "34.3%", (SPENT[0], REVENUE[0])),
    ],
)
def test_a_minus_that_is_kept_or_only_marks_an_outflow_is_none(expression, answer, labels):
    found = worked(expression, answer, *labels)
    assert (found["status"], found["answer"]) == ("answered", answer)


@pytest.mark.parametrize("answer", ["(600)", "$(600)", "-600"])
def test_a_positive_result_is_no_ground_for_a_negative_answer(answer):
    assert worked("4600 - 4000", answer, *REVENUE)["status"] == "needs_review"


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        ("-250 - 300", "A - B"),
        ("300 - (-250)", "A - (B)"),
        ("-300 + 4600", "-A + B"),
        ("4600 - 120", "A - B"),
    ],
)
def test_the_label_judge_sees_a_printed_minus_as_a_part_of_its_operand(expression, shape):
    sums = [{"expression": expression, "result": (answer := calculate(expression))}]
    request = assess(answer, case_of(STATEMENT, "What does it come to?", answer, calculations=sums)).request
    assert f" in {shape}," in request.wanted["A"]


def test_a_sum_of_negative_figures_gets_their_sign():
    found = worked("120 + 90", "210", *RESULT)
    assert (found["status"], found["answer"], found["as_read"]) == ("answered", "-210", "210")


@pytest.mark.parametrize(
    ("expression", "answer", "labels", "passes"),
    [
        ("(4600 - 4000) / 4000", "15%", REVENUE, True),
        ("(4600 - 4000) / 4000", "0.15", REVENUE, True),
        ("(4600 - 4000) / 4000 * 100", "15%", REVENUE, True),
        ("(4600 - 4000) / 4000 * 100%", "15%", REVENUE, True),
        ("percent_change(4000, 4600)", "15%", REVENUE[::-1], True),
        ("24.5 - 21.5", "3%", RATE, True),
        ("24.5% - 21.5%", "3 percentage points", RATE, True),
        ("24.5 / 4.50", "5.44%", (RATE[0], "Fee › 2025"), True),
        ("(4600 - 4000) / 4000", "0.15%", REVENUE, False),
        ("4600 / 4000 - 1", "0.15 percent", REVENUE, False),
        ("24.5 / 21.5", "1.14%", RATE, False),
        ("300 / 4600 * 100", "652%", (INCOME[1], REVENUE[0]), False),
        ("4600 - 4000", "600%", REVENUE, False),
        ("4.50 + 1.25", "575", both_years("Fee"), False),
    ],
)
def test_a_percentage_is_a_hundred_times_its_ratio(expression, answer, labels, passes):
    found = worked(expression, answer, *labels)
    assert (found["status"] == "answered") == passes, found["reason"]
    assert passes or "percentage" in found["reason"]
