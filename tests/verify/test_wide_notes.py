"""A note on scale that stands pages before its figures."""

import pytest

import docjury
from docjury.verify.calibration import UNFITTED
from docjury.verify.questions.case import Case
from docjury.verify.questions.outcome import outcome
from tests.documents.pages import page_of
from tests.extraction import bills
from tests.samples import text_pdf
from tests.verify.questions import said

COVER = ["Harbour Group", "Annual report", "(in millions)"]
TABLE = ["Results", "Revenue\t$1,577", "Costs\t$1,200", "Employees\t310", "Earnings per share\t$1.25"]
POLICY = "All amounts in this report of the company are stated in millions of dollars"


@pytest.mark.parametrize(
    ("earlier", "question", "answer", "is_held"),
    [
        (COVER, "What is the revenue?", "$1,577", True),
        ([*["Some words"] * 30, POLICY], "What is the revenue?", "$1,577", True),
        (COVER, "What is the revenue?", "$1,577 million", False),
        (COVER, "How many employees?", "310", False),
        (COVER, "What are the earnings per share?", "$1.25", False),
        (["(in millions)", "Debt\t$12", "Cash\t$15"], "What is the revenue?", "$1,577", False),
        (
            ["We now serve all our dear customers in millions of homes"],
            "What is the revenue?",
            "$1,577",
            False,
        ),
    ],
)
def test_an_amount_is_not_answered_without_its_documents_scale(earlier, question, answer, is_held):
    case = Case(question, [page_of(*earlier), page_of(*TABLE, page=40)], answers=[said(answer)])
    assert outcome(answer, case, UNFITTED, None)["status"] == ("needs_review" if is_held else "answered")


@pytest.fixture(params=[COVER, COVER[:2]], ids=["with a note", "without"])
def report(request, tmp_path):
    """A long one, and the status of its revenue."""
    filler = [[f"Chapter {at}", "We mend ropes and paint decks."] for at in range(38)]
    file = bills.pdf(tmp_path / "a.pdf", request.param, *filler, TABLE)
    return file, "needs_review" if request.param == COVER else "answered"


def test_a_question_heeds_a_cover_that_no_reader_was_shown(report, server):
    server.script["reader"] = "$1,577"
    result = docjury.ask(report[0], "What is the revenue?", pages="40", base_url=server.url)
    assert result.status == report[1]


def test_an_extraction_heeds_it_too(report, server):
    server.script["extractor"] = {"revenue": "$1,577"}
    record = docjury.extract(report[0], {"fields": {"revenue": "money"}}, base_url=server.url)
    assert record.fields["revenue"].status == report[1]


@pytest.mark.parametrize(
    ("note", "status"),
    [
        ("All amounts in this report are in millions of dollars.", "needs_review"),
        ("(in millions)", "answered"),
    ],
)
def test_a_note_on_a_later_page_counts_if_it_is_for_all(tmp_path, server, note, status):
    server.script["reader"] = "$1,577"
    file = text_pdf(tmp_path / "a.pdf", [["Revenue: $1,577"], [note]])
    assert docjury.ask(file, "What is the revenue?", base_url=server.url).status == status
