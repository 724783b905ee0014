from dataclasses import replace

import pytest

from docjury.verify.answers.support import find_support
from docjury.verify.answers.types import Case
from tests.documents.pages import page_of

TABLE = ("Net revenue\t4,820", "Sites\t14")
CHART = ("Revenue", "15,000", "10,000", "5,000", "0")


@pytest.mark.parametrize(
    ("question", "answer", "lines", "source", "kind"),
    [
        ("What is the net revenue figure?", "9,135", TABLE, "text", "none"),
        ("What is the net revenue figure?", "9,135", TABLE, "ocr", "none"),
        ("What is the number of the invoice?", "20417", TABLE, "ocr", "none"),
        ("What amount was signed for?", "$75", TABLE, "ocr", "none"),
        ("What does the plot cost?", "$9,135", TABLE, "text", "none"),
        ("What is the revenue in the chart?", "9,135", CHART, "text", "visual"),
        ("What is the handwritten amount?", "9,135", TABLE, "ocr", "none"),
        ("How many rows are there?", "2", TABLE, "text", "visual"),
        ("What colour is the logo?", "blue", TABLE, "text", "visual"),
    ],
)
def test_a_figure_that_is_not_printed_needs_a_picture_to_be_in(question, answer, lines, source, kind):
    readings = [{"by": by, "answer": answer, "probability": 0.9, "weakest": 0.9} for by in "ab"]
    assert find_support(answer, Case(question, [page_of(*lines, source=source)], readings)).kind == kind


@pytest.mark.parametrize(
    ("question", "kind"), [("What is the deposit?", "visual"), ("What is the rent?", "none")]
)
def test_a_line_that_ocr_could_not_read_is_the_value_of_its_own_label_only(question, kind):
    page = page_of("Deposit:", "Terms:", "Notes:", "Rent: $900", source="ocr")
    page = replace(page, unsure=[(0.1, 0.02, 0.2, 0.03)])
    support = find_support("$75", Case(question, [page]))
    assert (support.kind, len(support.evidence)) == (kind, kind == "visual")


@pytest.mark.parametrize(("answer", "kind"), [("37", "visual"), ("9,135", "none")])
def test_a_picture_holds_only_values_within_its_figures_reach(answer, kind):
    page = page_of("North\t12", "South\t41")
    case = Case("What are the sales in the east?", [page], pictures={1: [(0, 0, 1, 1)]})
    assert find_support(answer, case).kind == kind


@pytest.mark.parametrize(
    ("question", "answer", "kind"),
    [
        ("What was the shareholder return in spring?", "9,135", "visual"),
        ("What was the rent of the warehouse?", "9,135", "none"),
        ("What was the spring return on goodwill?", "9,135", "none"),
        ("Who owns the warehouse?", "Harbour Estates", "none"),
    ],
)
def test_a_chart_among_several_pages_shows_only_its_own_subject(question, answer, kind):
    chart = page_of("Shareholder return since spring", *CHART[1:])
    table = page_of("Warehouse rent\t4,820", "Goodwill\t14", page=2)
    case = Case(question, [chart, table], pictures={1: [(0, 0, 1, 1)]})
    assert find_support(answer, case).kind == kind
