import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import docjury
from docjury.errors import ServerError
from docjury.nodes.mact import tools
from docjury.nodes.mact.paths import best_path
from tests.samples import text_pdf
from tests.scripted_server import Fail, Many, Say
from tests.scripts import (
    QUESTION,
    SUBTOTAL,
    TOTAL,
    agreeing,
    asked,
    is_verdict,
    judging,
    planning,
    says,
    verdict,
)

ONE = {"mact.preset": "1/1"}
ROUND = ["planner", "executor", "judge"]


def middle(result):
    assert result.path[:2] == ["load", "planner"]
    assert result.path[-2:] == ["choose_path", "cite"]
    return result.path[2:-2]


def states(result, node):
    return [step.state for step in docjury.steps(result.run_id) if step.node == node]


def tool_calls(result):
    return [
        call for turn in states(result, "executor")[-1]["execution"][0]["turns"] for call in turn["tools"]
    ]


def test_a_pass(ask, server):
    result = ask("mact", ONE)
    assert (result.answer, result.status) == (TOTAL, "answered")
    assert middle(result) == [*ROUND, "answerer"]
    assert {request.role for request in server.requests if not request.images} == {"judge", "answerer"}
    assert not asked(server, "scorer")
    assert all("calculator" not in request.text for request in asked(server, "planner"))


@pytest.mark.parametrize(
    ("flags", "again"), [((True, False), ROUND), ((False, True), ROUND[1:]), ((True, True), ROUND)]
)
def test_a_flag_sends_the_work_back_with_the_mistake(ask, server, flags, again):
    server.script["judge"] = judging(verdict(*flags, "Step 1 reads the wrong row."), verdict())
    server.script["executor"] = [f"Result: {SUBTOTAL}", f"Result: {TOTAL}"]
    result = ask("mact", ONE)
    assert middle(result) == [*ROUND, *again, "answerer"]
    assert result.status == "answered"
    assert "wrong row" in asked(server, again[0])[-1].text
    (answerer,) = asked(server, "answerer")
    assert "wrong row" in answerer.text
    assert ("Find the amount" if flags[0] else SUBTOTAL) in answerer.text.partition("found wrong")[2]
    if flags[0]:
        assert all("problem number 1." in request.text for request in asked(server, "planner")[1:])


@pytest.mark.parametrize("cap", range(4))
def test_the_cap(ask, server, cap):
    server.script["judge"] = judging(verdict(execution=True, mistake="No."))
    result = ask("mact", ONE | {"mact.corrections": cap})
    assert sum(map(is_verdict, asked(server, "judge"))) == result.path.count("judge") == cap + 1
    assert (result.answer, result.status) == (TOTAL, "needs_review")
    assert states(result, "choose_path")[0]["paths"][0]["corrections"] == cap


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=5, max_size=5))
def test_any_verdicts_end_within_the_cap(ask, server, flags):
    server.script["judge"] = judging(*(verdict(*pair) for pair in flags))
    result = ask("mact", ONE)
    failures = len(list(itertools.takewhile(any, flags)))
    assert result.path.count("judge") == min(failures + 1, 4)
    assert (result.status == "answered") == (failures < 4)


def test_steps_run_in_order_and_see_earlier_results(ask, server):
    server.script |= {
        "planner": "Plan:\n1. Find the row.\n2. Read it.",
        "executor": ["Result: row six", TOTAL],
    }
    assert middle(ask("mact", ONE)) == ["planner", "executor", "executor", "judge", "answerer"]
    first, second = asked(server, "executor")
    assert "Read it." not in first.text
    assert "row six" in second.text


def test_the_best_scored_candidate_is_kept(ask, server):
    server.script |= {
        "planner": "1. Find the row.\n2. Read it.",
        "executor": Many(["Result: poor", "Result: good"]),
        "scorer": lambda r: Say("+", {"+": 0.4 if r.text.endswith("good") else 0.1, "-": 0.1, "Yes": 0.5}),
    }
    result = ask("mact", {"mact.plans": 1, "mact.candidates": 2})
    step = states(result, "executor")[-1]["execution"][1]
    assert (step["result"], step["turns"][0]["rewards"]) == ("good", [0.8, 0.5])
    assert [request.body["n"] for request in asked(server, "executor")] == [2, 2]
    assert [m["role"] for m in asked(server, "scorer")[-1].body["messages"]] == ["user", "assistant", "user"]
    assert asked(server, "scorer")[-1].body["messages"][1]["content"] == "+"


def two_paths(server):
    """The first path reads the subtotal and the second the total."""
    server.script |= {
        "planner": lambda r: (
            planning(r) if "Example N:" in r.text else f"1. Way {1 + ('number 2' in r.text)}."
        ),
        "executor": lambda r: f"Result: {TOTAL if 'Way 2' in r.text else SUBTOTAL}",
        "answerer": lambda r: TOTAL if "Way 2" in r.text else SUBTOTAL,
    }


def test_a_passed_path_beats_one_that_never_passed_and_every_round_is_a_step(ask, server):
    two_paths(server)
    server.script["judge"] = lambda r: verdict(execution="Way 1" in r.text) if is_verdict(r) else "Hm. " * 3
    result = ask("mact", {"mact.judge_min_tokens": 0})
    assert (result.answer, result.status) == (TOTAL, "answered")
    steps = docjury.steps(result.run_id)
    assert sorted(step.scope for step in steps if step.node == "judge") == ["path 1"] * 4 + ["path 2"]
    assert sorted(step.node for step in steps) == sorted(result.path)
    assert sum(len(step.calls) for step in steps) == result.usage.calls == len(server.requests)


@pytest.mark.parametrize("failure", [Say("Result", finish="length"), Fail(400)])
def test_one_path_fails_while_another_succeeds(ask, server, failure):
    two_paths(server)
    server.script["executor"] = lambda r: f"Result: {TOTAL}" if "Way 2" in r.text else failure
    result = ask("mact")
    assert (result.answer, result.status) == (TOTAL, "answered")
    assert result.notes[0].startswith("Path 1 stopped")


def test_a_server_that_fails_every_path_fails_the_run(ask, server):
    server.script["executor"] = Fail(400, "broken")
    with pytest.raises(ServerError, match="broken"):
        ask("mact")


def test_paths_are_chosen_by_verdict_then_votes_then_reward():
    def best(*paths):
        keys = ("answer", "passed", "reward")
        ends = [
            {"index": at, "failure": None, **dict(zip(keys, p, strict=True))} for at, p in enumerate(paths)
        ]
        return best_path(ends)["index"]

    assert best(("1", False, 1), ("1", False, 1), ("2", True, 0.1)) == 2
    assert best(("1", True, 1), ("$2.00", True, 0.1), ("2", True, 0.2)) == 2
    assert best(("1", True, 0.3), ("2", True, 0.4)) == 1


def test_paths_and_scoring_overlap(ask, server):
    two_paths(server)
    server.delay = 0.3
    server.script["executor"] = Many(["Result: a", "Result: b"])
    ask("mact")
    scoring = asked(server, "scorer")
    assert max(sum(other.start <= one.start < other.end for other in scoring) for one in scoring) > 2


def test_budget_forcing_continues_the_judges_own_message(ask, server):
    server.script["judge"] = lambda r: verdict() if is_verdict(r) else " It has five short words."
    judged = states(ask("mact", ONE | {"mact.judge_min_tokens": 12, "mact.judge_continuations": 4}), "judge")[
        0
    ]["verdict"]
    assert (judged["continuations"], judged["thinking_tokens"]) == (2, 15)
    assert [request.continues for request in asked(server, "judge")] == [False, True, True, False]
    assert asked(server, "judge")[2].body["messages"][-1]["content"].count("Wait") == 2


def test_an_unreadable_verdict_is_no_pass(ask, server):
    server.script["judge"] = "It is fine."
    result = ask("mact", ONE)
    assert (result.answer, result.status) == (TOTAL, "needs_review")


def test_a_computed_answer_cites_its_operands(ask, server):
    server.script |= {
        "executor": ['Tool: calculator {"expression": "1,132.27 - 113.23"}\nResult: 5', "Result: 1019.04"],
        "answerer": "Answer: $1,019.04",
    }
    result = ask("mact", ONE, "How much more is the subtotal than the tax?")
    assert (result.status, result.support) == ("answered", "computed")
    assert [item.quote for item in result.evidence] == ["Subtotal: $1,132.27", "Tax: $113.23"]
    assert "returned: 1019.04" in asked(server, "executor")[1].text
    assert "Result: 5" not in asked(server, "judge")[0].text


def test_a_sum_of_misread_figures_has_no_support(ask, server):
    server.script |= {"executor": "1,132.27 - 118.23 = 1,014.04", "answerer": "1,014.04"}
    result = ask("mact", ONE)
    assert (result.status, result.support, result.evidence) == ("needs_review", "none", [])


SLIP = "So $1,132.27 - $113.23 = $1,029.04.\nResult: 1029.04"
DIFFERENCE = "How much more is the subtotal than the tax?"


def test_a_wrong_sum_goes_to_the_judge_and_the_reply_stays_as_written(ask, server):
    server.script |= {"executor": [SLIP, SLIP.replace("29", "19")], "answerer": "1019.04"}
    result = ask("mact", ONE, DIFFERENCE)
    assert states(result, "executor")[0]["execution"][0]["turns"][0]["text"] == SLIP
    assert all(
        "= $1,019.04, not $1,029.04" in r.text
        for r in (asked(server, "judge")[0], asked(server, "executor")[1])
    )
    assert (result.answer, result.status, result.path.count("judge")) == ("1019.04", "answered", 2)


def test_a_small_model_resumes_at_its_slip(ask, server):
    server.script["executor"] = [SLIP, ".\nResult: 1019.04"]
    result = ask("mact", ONE | {"mact.resume_at_slip": True}, DIFFERENCE)
    assert asked(server, "executor")[1].body["messages"][-1]["content"].endswith("= $1,019.04")
    assert [state["execution"][0]["result"] for state in states(result, "executor")] == ["1029.04", "1019.04"]


def test_candidates_are_scored_as_whole_steps(ask, server):
    def executor(request):
        if "returned:" not in request.text:
            return Many([f'Tool: calculator {{"expression": "{n} + 1"}}' for n in (1, 2)])
        return f"Result: {TOTAL if 'returned: 3' in request.text else SUBTOTAL}"

    server.script |= {
        "executor": executor,
        "scorer": lambda r: Say("+", {"+": 0.4 if r.text.endswith(TOTAL) else 0.1, "-": 0.1}),
    }
    (state,) = states(ask("mact", {"mact.plans": 1}), "executor")
    assert [turn["rewards"] for turn in state["execution"][0]["turns"]] == [[], [0.8, 0.5]]
    assert state["execution"][0]["result"] == TOTAL
    assert ["returned:" in request.text for request in asked(server, "scorer")] == [True, True]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("Step 2 misreads.", "b"),
        ("Steps 1 and 3 clash.", "ac"),
        ("In steps 1-2, 45 is off.", "ab"),
        ("No.", "c"),
    ],
)
def test_the_answerer_gets_the_named_steps_and_the_last_attempt_once(ask, server, mistake, named):
    server.script |= {
        "planner": "1. One.\n2. Two.\n3. Three.",
        "executor": [f"Result: {attempt}-{step}" for attempt in ("first", "last") for step in "abc"],
        "judge": judging(verdict(execution=True, mistake=mistake)),
    }
    ask("mact", ONE | {"mact.corrections": 1})
    text = asked(server, "answerer")[0].text
    assert "".join(step for step in "abc" if f"first-{step}" in text) == named
    assert [text.count(f"last-{step}") for step in "abc"] == [1, 1, 1] and "not corrected" in text


@pytest.mark.parametrize("reply", ["$1,254.50", "not found", SUBTOTAL])
def test_the_answerer_cannot_replace_a_result_that_the_page_supports(ask, server, reply):
    server.script["answerer"] = f"Answer: {reply}"
    result = ask("mact", ONE)
    assert (result.answer, result.status) == (TOTAL, "answered") and reply in result.notes[0]


@pytest.mark.parametrize("result", ["30.00", "RM 30.00"])
def test_the_answerer_drops_no_printed_zeros(ask, server, result):
    server.script |= {"executor": f"Result: {result}", "answerer": "30"}
    assert ask("mact", ONE).answer == "30.00"


def test_a_result_that_its_label_witnesses_outlasts_a_piece_of_it(server, tmp_path):
    server.script |= {"executor": "Result: Superior Court - No. 996382", "answerer": "996382"}
    form = text_pdf(tmp_path / "form.pdf", [["Venue: Superior Court - No. 996382"]])
    result = docjury.ask(form, "What is the venue?", graph="mact", base_url=server.url, settings=ONE)
    assert result.answer == "Superior Court - No. 996382"


def test_the_answerer_mends_a_result_that_the_page_lacks(ask, server):
    server.script["executor"] = "Result: $1,254.50"
    assert ask("mact", ONE).answer == TOTAL


def test_a_plain_lookup_scores_nothing_and_asks_each_judge_three_times(ask, server):
    server.script["judge"] = lambda request: verdict() if is_verdict(request) else " Sound."
    result = ask("mact")
    assert (result.status, asked(server, "scorer"), len(asked(server, "judge"))) == ("answered", [], 6)
    assert result.usage.calls == 13


def test_a_veto_is_not_told_as_the_judges(ask, server):
    server.script["executor"] = [f"Result: {SUBTOTAL}", f"Result: {TOTAL}"]
    ask("mact", ONE)
    told = asked(server, "executor")[-1].text
    assert ("was checked against the page" in told, "judge found" in told) == (True, False)


def test_visualprm_gets_its_own_layout(ask, server):
    server.model = "OpenGVLab/VisualPRM-8B"
    server.script["executor"] = Many([f"Result: {TOTAL}", f"Result: {SUBTOTAL}"])
    ask("mact", {"mact.plans": 1}, model=server.model)
    image, words = asked(server, "scorer")[0].body["messages"][0]["content"]
    assert image["type"] == "image_url"
    assert words["text"].startswith(f"### Question:\n{QUESTION}\n\n### Solution Process:\nFind the amount")


@pytest.mark.parametrize(
    ("call", "observed"),
    [
        ('calculator {"expression": "1/0"}', "Division by zero"),
        ('page_text {"page": 9}', "Page 9 is not among"),
        ('page_text {"page": "first"}', "valid integer"),
        ("calculator 1 + 1", "one JSON object"),
        ("shell {}", "no such tool"),
        ('zoom {"page": 1, "left": 0.5, "top": 0, "right": 0.2, "bottom": 1}', "left < right"),
    ],
)
def test_a_tools_error_goes_back_to_the_executor(ask, server, call, observed):
    server.script["executor"] = [f"Tool: {call}", f"Result: {TOTAL}"]
    result = ask("mact", ONE)
    assert observed in asked(server, "executor")[1].text
    assert tool_calls(result)[0]["failed"]
    assert result.status == "answered"


def test_tools_reach_pages_that_were_not_shown(ask, server, tmp_path):
    text_pdf(tmp_path / "long.pdf", [["The total due is listed later"], ["Filler"], ["Balance: 77.10"]])
    region = '"page": 3, "left": 0, "top": 0, "right": 1, "bottom": 0.5'
    calls = [
        'find_text {"query": "balance"}',
        'turn_to_page {"page": 3}',
        f"zoom {{{region}}}",
        f"region_text {{{region}}}",
    ]
    server.script |= {
        "executor": [*(f"Tool: {call}" for call in calls), "Result: 77.10"],
        "answerer": "77.10",
    }
    result = ask("mact", ONE | {"limits.pages_per_prompt": 1}, document=tmp_path / "long.pdf")
    assert all("Balance: 77.10" in call["result"] for call in tool_calls(result))
    assert [request.images for request in asked(server, "executor")] == [1, 1, 2, 3, 3]
    assert (result.document.pages_read, result.evidence[0].page) == ([1, 3], 3)


def test_an_executor_that_only_calls_tools_is_stopped(ask, server):
    server.script["executor"] = 'Tool: page_text {"page": 1}'
    ask("mact", ONE | {"mact.tool_turns": 2})
    assert len(asked(server, "executor")) == 3


def test_users_can_add_a_tool(ask, server, monkeypatch):
    monkeypatch.setattr(tools, "_registered", {})

    @docjury.tool
    def double(amount: int) -> int:
        """Twice an amount."""
        return 2 * amount

    server.script["executor"] = [
        'Tool: double {"amount": "21"}\nTool: capwords {"s": "a b"}',
        f"Result: {TOTAL}",
    ]
    result = ask("mact", ONE | {"mact.tools": "string:capwords"})
    assert "double(amount: integer): Twice an amount." in asked(server, "executor")[0].text
    assert [call["result"] for call in tool_calls(result)] == ["42", "A B"]


@pytest.mark.parametrize(
    ("switch", "path"),
    [
        ({"judge": False}, ["planner", "planner", "executor", "answerer", "choose_path"]),
        ({"answerer": False}, ["planner", *ROUND, "choose_path"]),
        ({"analogies": False}, [*ROUND, "answerer", "choose_path"]),
        ({"single_agent": True}, ["solo"]),
    ],
)
def test_ablations(ask, switch, path):
    result = ask("mact", {"mact": {"preset": "1/1", **switch}})
    assert result.path == ["load", *path, "cite"]
    assert (result.answer, result.status) == (TOTAL, "answered")


def test_the_largest_preset_fits_the_default_budget(ask):
    result = ask("mact", {"mact.preset": "16/16"})
    assert (result.status, result.path.count("answerer")) == ("answered", 16)


def test_a_two_turn_answerer_ends_the_executors_solution(ask, server):
    server.script |= {"executor": f"The last row says {TOTAL}.", "answerer": f" {TOTAL}."}
    assert ask("mact", {"limits.two_turns": True, "mact.preset": "1/1"}).answer == TOTAL
    (request,) = asked(server, "answerer")
    assert request.body["messages"][-1]["content"] == f"The last row says {TOTAL}.\nAnswer:"


def test_without_an_answerer_a_worked_solution_gives_its_closing_figure(ask, server):
    server.script["executor"] = "Add them.\n1,132.27 + 113.23 = 1,245.50\nThat makes 1,245.50 in all."
    assert ask("mact", {"mact.answerer": False, "closing_figure": True}).answer == "1,245.50"


def test_a_veto_is_the_mistake_of_a_correction(ask, server):
    server.script["executor"] = [f"Result: {SUBTOTAL}", f"Result: {TOTAL}"]
    result = ask("mact", ONE)
    first, second = (state["verdict"] for state in states(result, "judge"))
    assert (first["flag_exe"], first["vetoed"], second["flag_exe"]) == (True, True, False)
    assert f'{SUBTOTAL} stands by "Subtotal"' in asked(server, "executor")[1].text
    assert (result.answer, result.status) == (TOTAL, "answered")


@pytest.mark.parametrize(("settings", "executions"), [({}, 2), ({"mact.vetoes": False}, 1)])
def test_an_executor_that_ignores_a_veto_does_not_lift_it(ask, server, settings, executions):
    server.script |= {"executor": f"Result: {SUBTOTAL}", "answerer": f"Answer: {SUBTOTAL}"}
    result = ask("mact", ONE | settings)
    assert (result.status, len(asked(server, "executor"))) == ("needs_review", executions)


@pytest.mark.parametrize(
    ("seen", "status"), [("Harbour Supply Ltd", "answered"), ("Kestrel", "needs_review")]
)
def test_second_looks_are_the_witness_where_there_is_no_label(ask, server, seen, status):
    server.script = agreeing("Harbour Supply Ltd") | {"reader": says(seen)}
    result = ask("mact", question="Who sent this?")
    look = asked(server, "reader")[0]
    assert (result.answer, result.status, "HS-2041" in look.text) == ("Harbour Supply Ltd", status, False)
    assert ask("mact", {"mact.second_look": False}, "Who sent this?").status == "needs_review"
