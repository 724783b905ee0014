import json
import threading

import pytest

import docjury
from docjury.documents.store import PageStore
from tests.samples import text_image, text_pdf, text_picture
from tests.scripts import INVOICE, OPEN_QUESTION, SUBTOTAL, TOTAL, agreeing, asked, choosing, debating, says
from tests.simulated_readers import believing


def stages(result):
    return [node for node in result.path if node not in ("load", "check", "cite")]


def test_an_answer_beside_its_label_costs_one_call_on_the_image_alone(ask, server):
    result = ask("auto")
    assert (result.status, result.path) == ("answered", ["load", "reader", "check", "cite"])
    assert "HS-2041" not in server.requests[0].text
    assert not result.calibrated


def test_a_misreading_is_mended_by_the_text_or_by_a_zoom(ask, server):
    server.script["reader"] = ["$1,246.50", TOTAL]
    assert stages(ask("auto")) == ["reader", "page_text"]
    server.script["reader"] = ["$1,246.50", "$1,246.50", TOTAL]
    result = ask("auto")
    assert (result.answer, result.status, stages(result)[-1]) == (TOTAL, "answered", "zoom")
    assert (server.requests[-1].images, "HS-2041" in server.requests[-1].text) == (2, False)
    assert "enlargement" in server.requests[-1].text


def test_a_label_in_other_words_takes_the_label_judge_which_sees_no_page(ask, server):
    server.script["label_judge"] = choosing("Total due")
    result = ask("auto", question=OPEN_QUESTION)
    assert (result.status, result.basis, stages(result)) == ("answered", "label", ["reader", "label_judge"])
    (request,) = asked(server, "label_judge")
    assert (request.images, request.choices[-1], "1,245" in request.text) == (0, "none", False)
    assert ask("auto", {"label_judge": False}, OPEN_QUESTION).status == "needs_review"


def test_words_without_a_label_are_read_again_from_the_text_alone(ask, server):
    server.script = agreeing("Harbour Supply Ltd")
    result = ask("auto", question="Who sent this?")
    assert (result.basis, stages(result)[-1], server.requests[-1].images) == ("text", "text_only", 0)
    assert result.usage.calls <= 3


def test_an_invented_value_is_held_within_six_calls_and_its_reader_is_told_why(ask, server):
    server.script["reader"] = [f"$9,{n}00.75" for n in range(1, 9)]
    result = ask("auto")
    assert (result.status, result.support, result.usage.calls <= 6) == ("needs_review", "none", True)
    assert "$9,100.75 could not be located" in server.requests[1].text


def test_a_citation_is_no_part_of_the_answer_and_picks_the_place(ask, server, tmp_path):
    text_pdf(tmp_path / "till.pdf", [["Subtotal: 50.00", "Cash: 50.00"]])
    server.script["reader"] = "50.00\n**Source:** page 1 | Cash | 50.00"
    result = ask("direct", question="What was handed over?", document=tmp_path / "till.pdf")
    assert (result.answer, result.evidence[0].quote) == ("50.00", "Cash: 50.00")


def test_a_scan_is_shown_to_the_reader_while_ocr_runs(ask, server, tmp_path, monkeypatch):
    asked_already, read = threading.Event(), PageStore.text
    server.script["reader"] = lambda request: (asked_already.set(), says(TOTAL))[1]

    def slow_text(*arguments):
        assert asked_already.wait(20)
        return read(*arguments)

    monkeypatch.setattr(PageStore, "text", slow_text)
    result = ask("auto", document=text_image(tmp_path / "scan.png", INVOICE))
    assert (result.status, result.usage.calls) == ("answered", 1)


def test_a_scan_on_its_side_is_read_again_upright(ask, server, tmp_path):
    text_picture(INVOICE).rotate(90, expand=True).save(tmp_path / "scan.png")
    server.script["reader"] = [says(SUBTOTAL), says(TOTAL)]
    result = ask("auto", document=tmp_path / "scan.png")
    readings = docjury.steps(result.run_id)[-1].state["readings"]
    assert (result.status, [reading["answer"] for reading in readings]) == ("answered", [TOTAL])
    assert server.requests[0].parts[1] != server.requests[1].parts[1]


def test_a_veto_leads_to_a_choice_between_labelled_candidates(ask, server):
    server.script = believing(SUBTOTAL, TOTAL)
    result = ask("auto")
    assert (result.answer, result.status, stages(result)) == (TOTAL, "answered", ["reader", "choice"])
    assert (
        f'- {SUBTOTAL}, printed by "Subtotal"\n- {TOTAL}, printed by "Total due"' in server.requests[1].text
    )
    assert list(server.requests[1].choices) == [SUBTOTAL, TOTAL, "neither"]


@pytest.mark.parametrize(("copy", "status"), [(TOTAL, "answered"), ("$1,246.50", "needs_review")])
def test_an_answer_from_ocr_is_proofread_in_an_enlargement(ask, server, tmp_path, copy, status):
    server.script["reader"] = ["illegible", TOTAL, copy]
    result = ask(
        "auto", {"auto.ways": "proofread,page_text"}, document=text_image(tmp_path / "a.png", INVOICE)
    )
    assert (result.answer, result.status, stages(result)[-1]) == (TOTAL, status, "proofread")
    assert (server.requests[-1].images, "1,245" in server.requests[-1].text) == (1, False)


def test_readers_who_differ_go_straight_to_orcas_debate_whose_reason_is_kept(ask, server):
    server.script = debating() | {"reader": [SUBTOTAL, TOTAL]}
    server.script["debate_judge"] = lambda request: (
        "antithesis: It is owed." if f"antithesis holds: {TOTAL}" in request.text else "thesis: It is owed."
    )
    result = ask("auto", question=OPEN_QUESTION)
    assert stages(result)[-4:] == ["antithesis", "thesis", "debate_judge", "sanity_checker"]
    assert "router" not in stages(result)
    assert (result.answer, result.status, SUBTOTAL in result.rival.quote) == (TOTAL, "needs_review", True)
    assert f"'{TOTAL}' was upheld against '{SUBTOTAL}'. It is owed." in result.notes[-1]
    assert result.usage.calls == len(server.requests)


def test_a_wrong_sum_goes_to_mact(ask, server):
    server.script |= {
        "reader": says("1,029.04", "1,132.27 - 113.23 = 1,029.04"),
        "executor": "1,132.27 - 113.23 = 1,019.04",
        "answerer": "1,019.04",
    }
    result = ask("auto", question="How much more is the subtotal than the tax?")
    assert (result.answer, result.status, result.support) == ("1,019.04", "answered", "computed")
    assert "planner" in stages(result)
    assert "1,029.04" in asked(server, "executor")[0].text.partition("the check found this:")[2]


def test_a_right_sum_needs_no_second_call(ask, server):
    server.script["reader"] = says("1,019.04", "1,132.27 - 113.23 = 1,019.04")
    result = ask("auto", question="How much more is the subtotal than the tax?")
    assert (result.status, len(result.evidence), result.usage.calls) == ("answered", 2, 1)


def test_other_rows_are_read_when_the_page_did_not_fit(ask, server, tmp_path):
    text_pdf(tmp_path / "long.pdf", [[*(f"Total due notice {n}" for n in range(4)), "Pay 77.10"]])
    server.script["reader"] = lambda request: "77.10" if "77.10" in request.text else "$9.99"
    settings = {"limits.page_text_chars": 56, "auto.ways": "more_text"}
    result = ask("auto", settings | {"label_judge": False}, document=tmp_path / "long.pdf")
    assert (result.answer, stages(result)) == ("77.10", ["reader", "more_text"])


def test_another_fields_value_is_not_answered_for_a_field_that_is_missing(ask):
    assert ask("auto", question='What is in the field "Delivery charge"?').status == "needs_review"


@pytest.mark.parametrize("graph", ["auto", "orca", "mact"])
@pytest.mark.parametrize(("second", "basis"), [("37", "jury"), ("41", None), (None, None)])
def test_a_value_that_is_read_off_an_axis_takes_a_second_model(ask, server, tmp_path, graph, second, basis):
    text_pdf(tmp_path / "chart.pdf", [["Sales", "60", "40", "20", "0"]])
    server.script = debating("thesis") | agreeing("37") | {"second_reader": f"Answer: {second}"}
    server.adapters = ["other"]
    settings = {"second_model": "other"} if second else {}
    result = ask(graph, settings, "How tall is the blue bar?", tmp_path / "chart.pdf", model=server.model)
    assert (result.basis, result.support, len(asked(server, "second_reader"))) == (
        basis,
        "visual",
        bool(second),
    )


def test_a_fit_applies_to_its_own_graph(ask, tmp_path):
    fit = {"graph": "auto", "bias": 0, "weights": {"supported": 1}, "threshold": 0.8}
    (tmp_path / "fit.json").write_text(json.dumps(fit))
    settings = {"calibration": str(tmp_path / "fit.json"), "auto.ways": []}
    result = ask("auto", settings)
    assert (result.confidence, result.calibrated, result.status) == (0.7311, True, "needs_review")
    assert not ask("direct", settings).calibrated


def test_the_value_beside_the_right_label_ranks_higher(ask, server):
    right = ask("direct").confidence
    server.script["reader"] = SUBTOTAL
    assert ask("direct").confidence < right
