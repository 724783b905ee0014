"""A verdict needs no graph, no state and no store."""

import pytest

from docjury.verify.answers.types import Case
from docjury.verify.answers.verdict import verify
from docjury.verify.calibration import UNFITTED, Calibration
from tests.documents.pages import page_of
from tests.scripts import INVOICE, OPEN_QUESTION, QUESTION, SUBTOTAL, TOTAL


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
    verdict = verify(answer, Case(QUESTION, [page_of(*INVOICE)]), UNFITTED, doubt)
    assert (verdict.status, verdict.answer, bool(verdict.reason)) == (status, kept, status == "needs_review")


@pytest.mark.parametrize(
    ("readings", "status"),
    [
        ([(TOTAL, "image")], "needs_review"),
        ([(TOTAL, "image")] * 5, "needs_review"),
        ([(TOTAL, "image"), (TOTAL, "text")], "answered"),
        ([(TOTAL, "image"), (TOTAL, "text"), (SUBTOTAL, "zoom")], "answered"),
        ([(TOTAL, "image"), (TOTAL, "text"), (SUBTOTAL, "text")], "needs_review"),
        ([(TOTAL, "image"), (TOTAL, "text"), (SUBTOTAL, "zoom"), (SUBTOTAL, "text")], "needs_review"),
    ],
)
def test_without_a_label_it_takes_readings_with_different_evidence(readings, status):
    certain = {"by": "reader", "probability": 1.0, "weakest": 1.0}
    case = Case(
        OPEN_QUESTION, [page_of(*INVOICE)], [certain | {"answer": a, "given": g} for a, g in readings]
    )
    assert verify(TOTAL, case, UNFITTED).status == status


def test_a_calibration_tightens_the_rule_and_never_loosens_it():
    case = Case(QUESTION, [page_of(*INVOICE)])
    strict, lax = (Calibration(graph="auto", bias=bias, weights={}, threshold=0.5) for bias in (-9, 9))
    assert verify(TOTAL, case, strict).lacks("confidence")
    assert verify(SUBTOTAL, case, lax).status == verify(TOTAL, case, strict).status == "needs_review"
