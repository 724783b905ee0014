"""`answered` is right under every graph, with a reader that is sure of whatever it says."""

import pytest

from docjury.graphs import GRAPHS
from tests.samples import text_image
from tests.scripts import INVOICE, OPEN_QUESTION, SUBTOTAL, TOTAL, choosing
from tests.simulated_readers import believing


@pytest.mark.parametrize("graph", GRAPHS)
def test_a_stubborn_reader_does_not_lift_a_veto_and_both_values_are_boxed(ask, server, graph):
    server.script = believing(SUBTOTAL)
    result = ask(graph)
    assert (result.answer, result.status) == (SUBTOTAL, "needs_review")
    assert TOTAL in result.reason and TOTAL in result.rival.quote
    assert [item.quote.split()[0] for item in result.evidence] == ["Subtotal:", "Total"]
    assert [check.rule for check in result.checks if check.outcome == "failed"][-1] == "no veto"


@pytest.mark.parametrize("graph", ["auto", "orca", "mact"])
def test_a_reader_that_slips_once_ends_right(ask, server, graph):
    server.script = believing(SUBTOTAL, TOTAL)
    result = ask(graph)
    assert (result.answer, result.status, result.rival) == (TOTAL, "answered", None)


@pytest.mark.parametrize("graph", GRAPHS)
def test_another_fields_value_is_not_answered_for_one_that_the_page_lacks(ask, server, graph):
    server.script = believing("14 March 2026")
    assert ask(graph, question="What is the due date?").status == "needs_review"


@pytest.mark.parametrize("graph", ["direct", "vote"])
def test_a_baseline_gains_no_call_and_needs_code_for_its_witness(ask, graph):
    labelled, unlabelled = ask(graph), ask(graph, question=OPEN_QUESTION)
    assert (labelled.status, unlabelled.status, unlabelled.usage.calls) == ("answered", "needs_review", 1)


def test_ocr_does_not_confirm_a_reader_that_copied_it(ask, tmp_path):
    scan = text_image(tmp_path / "scan.png", INVOICE)
    assert ask("direct", document=scan).status == "answered"
    copied = ask("direct", {"page_text": True}, document=scan)
    assert (copied.status, "OCR alone" in copied.reason) == ("needs_review", True)


@pytest.mark.parametrize("graph", ["auto", "orca", "mact"])
def test_agreement_is_no_witness_but_the_label_judge_and_the_text_alone_are(ask, server, graph):
    assert ask(graph, question=OPEN_QUESTION).status == "needs_review"
    server.script["label_judge"] = choosing("Total due")
    assert ask(graph, question="What is owed?").basis == "label"
    server.script = believing("Harbour Supply Ltd")
    assert ask(graph, question="Who sent this?").basis == "text"


@pytest.mark.parametrize(("proofread", "status"), [(True, "answered"), (False, "needs_review")])
def test_orca_proofreads_an_answer_that_its_thinker_did_not_see(ask, server, tmp_path, proofread, status):
    server.script = believing(SUBTOTAL, TOTAL)
    result = ask("orca", {"orca.proofread": proofread}, document=text_image(tmp_path / "scan.png", INVOICE))
    assert (result.answer, result.status, "proofread" in result.path) == (TOTAL, status, proofread)
