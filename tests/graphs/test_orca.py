import pytest

import docjury
from docjury.serving.profiles import SPECIALISTS
from tests.samples import text_pdf
from tests.scripted_server import Say
from tests.scripts import OPEN_QUESTION, SUBTOTAL, TOTAL, agreeing, asked, debating, says

STRESS_TURN = ["challenger", "table_specialist", "evaluator"]
DEBATE_TURN = ["antithesis", "thesis", "debate_judge"]


def middle(result):
    """The path between the first specialist and the sanity checker."""
    assert result.path[:4] == ["load", "thinker", "router", "table_specialist"]
    assert result.path[-2:] == ["sanity_checker", "cite"]
    return result.path[4:-2]


def last_state(result):
    return docjury.steps(result.run_id)[-1].state


def test_agreement_takes_four_calls(ask, server):
    result = ask("orca")
    assert (result.answer, result.status, result.support) == (TOTAL, "answered", "text")
    assert middle(result) == []
    assert [request.role for request in server.requests] == [
        "thinker",
        "router",
        "specialist",
        "sanity_checker",
    ]
    assert result.usage.calls == 4
    assert "Total due" in result.evidence[0].quote


def test_answers_agree_across_number_formats(ask, server):
    server.script["specialist"] = says("1245.5")
    assert middle(ask("orca")) == []


def test_every_agent_sees_the_same_page_before_its_own_words(ask, server):
    server.script = debating("thesis")
    ask("orca")
    sighted = [request for request in server.requests if request.images]
    assert {request.role for request in server.requests if not request.images} == {
        "evaluator",
        "debate_judge",
    }
    assert all(request.parts[:2] == sighted[0].parts[:2] for request in sighted)
    thinker, *others = sighted
    assert "1,245.50" not in thinker.text
    assert len({request.parts[2]["text"].partition("</page_text>")[0] for request in others}) == 1
    assert "Total due: $1,245.50" in others[0].parts[2]["text"]


def test_two_passes_keep_the_specialists_answer(ask, server):
    server.script = debating() | {"evaluator": "pass", "challenger": ["First doubt?", "Second doubt?"]}
    result = ask("orca", {"label_judge": False}, OPEN_QUESTION)
    assert (result.answer, result.usage.calls) == (SUBTOTAL, 10)
    assert middle(result) == STRESS_TURN * 2
    first, second = (request.text.rpartition("</page_text>")[2] for request in asked(server, "challenger"))
    assert "First doubt?" in second
    assert TOTAL not in first + second


def test_a_changed_answer_fails_whatever_the_evaluator_says(ask, server):
    server.script = debating("antithesis") | {
        "evaluator": "pass",
        "specialist": [says(SUBTOTAL), says("$113.23")],
    }
    result = ask("orca")
    assert middle(result) == [*STRESS_TURN, "antithesis", *DEBATE_TURN]
    assert result.answer == TOTAL


def test_the_thesis_never_sees_the_conclusion(ask, server):
    server.script = debating("continue: they differ on tax.", "thesis")
    result = ask("orca")
    assert result.answer == SUBTOTAL
    first, second = asked(server, "thesis")
    assert "tax is left out" in first.text
    assert "SECRET" not in first.text + second.text
    assert "they differ on tax" in second.text
    assert "SECRET" in asked(server, "debate_judge")[0].text


@pytest.mark.parametrize(
    ("ruling", "answer", "status"),
    [
        ("antithesis", TOTAL, "answered"),
        ("thesis", SUBTOTAL, "needs_review"),
        ("continue", SUBTOTAL, "needs_review"),
    ],
)
def test_the_longest_run_has_21_calls(ask, server, ruling, answer, status):
    server.script = debating(*["continue"] * 3, ruling) | {"evaluator": ["pass", "fail"]}
    result = ask("orca", {"orca.vetoes": False})
    assert middle(result) == [*STRESS_TURN * 2, "antithesis", *DEBATE_TURN * 3]
    assert (result.answer, result.status, result.usage.calls) == (answer, status, 21)
    assert asked(server, "debate_judge")[-1].text.count("Thesis: The subtotal") == 3


@pytest.mark.parametrize("alternative", [SUBTOTAL, f"about {SUBTOTAL} before tax"])
def test_no_alternative_means_no_debate(ask, server, alternative):
    server.script = debating() | {"antithesis": says(alternative)}
    result = ask("orca", {"orca.argue_thinker": False, "label_judge": False}, OPEN_QUESTION)
    assert middle(result) == [*STRESS_TURN, "antithesis"]
    assert result.answer == SUBTOTAL


def test_an_antithesis_without_an_alternative_argues_the_thinkers(ask, server):
    server.script = debating("antithesis") | {"antithesis": says(SUBTOTAL)}
    assert ask("orca").answer == TOTAL


@pytest.mark.parametrize(
    ("ruling", "answer", "status"), [("antithesis", TOTAL, "answered"), ("thesis", SUBTOTAL, "needs_review")]
)
def test_a_veto_fails_the_stress_test_and_gives_the_antithesis_its_rival(ask, server, ruling, answer, status):
    server.script = debating(ruling) | dict.fromkeys(("thinker", "antithesis"), says(SUBTOTAL))
    server.script["evaluator"] = "pass"
    result = ask("orca")
    assert middle(result) == [*STRESS_TURN, "antithesis", *DEBATE_TURN]
    assert (result.answer, result.status, last_state(result)["alternative"]) == (answer, status, TOTAL)
    assert '"Subtotal"' in asked(server, "antithesis")[0].text
    unaided = ask("orca", {"orca.vetoes": False})
    assert (middle(unaided), unaided.status) == ([], "needs_review")


def test_a_debate_can_be_forced(ask, server):
    server.script = debating("thesis") | {"specialist": says(TOTAL), "evaluator": "pass"}
    assert middle(ask("orca", {"orca.force_debate": True})) == [*STRESS_TURN, "antithesis", *DEBATE_TURN]


@pytest.mark.parametrize(
    ("switch", "path"),
    [
        ({"lite": True}, ["thinker", "router", "table_specialist", "sanity_checker"]),
        ({"specialists": False}, ["thinker", "sanity_checker"]),
        ({"thinker": False, "lite": True}, ["router", "table_specialist", "sanity_checker"]),
        ({"router": False, "lite": True, "sanity_checker": False}, ["thinker", "other_specialist"]),
        ({"debate": False}, ["thinker", "router", "table_specialist", *STRESS_TURN, "sanity_checker"]),
        (
            {"stress_test": False},
            ["thinker", "router", "table_specialist", "antithesis", *DEBATE_TURN, "sanity_checker"],
        ),
    ],
)
def test_each_stage_has_a_switch(ask, server, switch, path):
    server.script = debating("thesis")
    assert ask("orca", {"orca": switch}).path == ["load", *path, "cite"]


def test_each_specialist_has_its_own_node_and_prompt(ask, server):
    for kind in SPECIALISTS:
        server.script["router"] = Say(kind, {kind: 1.0})
        assert f"{kind}_specialist" in ask("orca").path
    assert len({request.text for request in asked(server, "specialist")}) == 9


def test_specialists_run_in_the_orchestrators_order_and_only_the_last_sees_the_reasoning(ask, server):
    server.script |= {
        "thinker": says(TOTAL, "1. The last row shows 1245.50 as due."),
        "router": Say("table", {"table": 0.5, "ocr": 0.3, "form": 0.15, "text": 0.05}),
        "orchestrator": "table, table, form",
        "table_specialist": says(TOTAL, "Row six."),
    }
    result = ask("orca")
    assert result.path[3:7] == ["orchestrator", "table_specialist", "form_specialist", "ocr_specialist"]
    first, second, third = (request.text for request in asked(server, "specialist"))
    assert "Row six." in second
    assert "Row six." not in third
    assert "The last row shows" not in first + second
    assert "The last row shows [hidden] as due." in third


@pytest.mark.parametrize("setting", [{"orca.masking": False}, {"orca.mask_threshold": 1}])
def test_unmasked_reasoning_still_loses_its_final_answer(ask, server, setting):
    server.script["thinker"] = says(TOTAL, "1. It shows 1245.50.")
    ask("orca", setting)
    words = asked(server, "specialist")[0].text.rpartition("</page_text>")[2]
    assert "It shows 1245.50." in words
    assert TOTAL not in words


def test_the_router_follows_a_token_that_opens_two_labels(ask, server):
    server.script["router"] = lambda request: (
        Say("ext", {"ext": 0.999, "able": 0.001})
        if request.continues
        else Say("t", {"t": 0.99, "Sure": 0.01})
    )
    assert "text_specialist" in ask("orca").path
    assert [request.choices for request in asked(server, "router")][1] == ["able", "ext"]


def test_no_label_at_all_becomes_other(ask, server):
    server.script["router"] = Say("Sure", {"Sure": 1.0})
    assert "other_specialist" in ask("orca").path


@pytest.mark.parametrize(("edit", "kept"), [(TOTAL, TOTAL), ("$1,245.60", "1245.50"), ("124,550", "1245.50")])
def test_the_sanity_checker_changes_format_only(ask, server, edit, kept):
    server.script |= {"specialist": says("1245.50"), "sanity_checker": edit}
    assert ask("orca").answer == kept


def test_replies_without_markers_are_usable(ask, server):
    server.script |= {"thinker": TOTAL, "specialist": f"{TOTAL}."}
    result = ask("orca")
    assert (result.answer, result.usage.calls) == (TOTAL, 4)


def test_a_failed_specialist_leaves_the_thinkers_answer_for_review(ask, server):
    server.script["specialist"] = Say("Answer: $1,2", finish="length")
    result = ask("orca")
    assert (result.answer, result.status) == (TOTAL, "needs_review")
    assert "cut off" in result.reason


def test_two_turns_ask_for_the_answer_after_the_reasoning(ask, server):
    server.script["thinker"] = ["It is in the last row.", f"{TOTAL}."]
    state = last_state(ask("orca", {"limits.two_turns": True}))
    assert (state["reasoning"], state["thinker_answer"]) == (["It is in the last row."], TOTAL)


def test_a_full_debates_checkpoints_stay_small(ask, server, home):
    server.script = debating(*["continue"] * 3, "thesis") | {"evaluator": ["pass", "fail"]}
    ask("orca")
    assert 20_000 < sum(path.stat().st_size for path in home.glob("runs.sqlite*")) < 300_000


def test_an_answer_revised_under_the_stress_test_is_debated(ask, server):
    server.script = debating("antithesis") | {
        "thinker": says("14 March 2026"),
        "specialist": [says(SUBTOTAL), says(TOTAL)],
        "antithesis": says(SUBTOTAL),
    }
    assert ask("orca", {"orca.argue_thinker": False}, OPEN_QUESTION).answer == TOTAL


def test_the_debate_gets_the_pages_evidence(ask, server):
    server.script = debating("antithesis")
    ask("orca")
    (judge,) = asked(server, "debate_judge")
    assert f'prints "Subtotal: {SUBTOTAL}"' in judge.text and f'prints "Total due: {TOTAL}"' in judge.text
    ask("orca", {"orca.vetoes": False})
    assert "prints" not in asked(server, "debate_judge")[-1].text


@pytest.mark.parametrize(
    ("line", "reply", "answer"),
    [
        ("Vendor: Acme Inc.", "Acme Inc.", "Acme Inc."),
        ("Vendor: Acme Mfg.", "Acme Mfg.", "Acme Mfg."),
        ("Vendor: Acme Ltd", "Acme Ltd.", "Acme Ltd"),
        ("The goods were sold to us by Acme.", "Acme.", "Acme"),
    ],
)
def test_the_sanity_checker_restores_a_full_stop_of_the_page(ask, server, tmp_path, line, reply, answer):
    text_pdf(tmp_path / "name.pdf", [[line]])
    server.script = agreeing(reply.rstrip(".")) | {"sanity_checker": reply}
    assert ask("orca", question="Who is the vendor?", document=tmp_path / "name.pdf").answer == answer
