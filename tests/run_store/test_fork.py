import json

import pytest

import docjury
from docjury.errors import RunError
from tests.run_store.conftest import number, roles
from tests.scripted_server import Say, ScriptedServer
from tests.scripts import SUBTOTAL, TOTAL, WRONG_SUM, agreeing, asked, debating, says

ONE_PATH = {"mact.preset": "1/1"}
UNSURE = {"auto.sure": 1, "auto.ways": "mact,orca"}


@pytest.fixture
def debate(server, ask):
    server.script = debating("thesis")
    result = ask("orca")
    assert result.answer == SUBTOTAL
    return result.run_id


def test_a_fork_is_a_new_run_and_the_original_stays_whole(debate, server):
    original, sent = docjury.show(debate).as_json(), len(server.requests)
    step = number(debate, "debate_judge")
    result = docjury.fork(debate, step, {"debate.0.verdict": "antithesis"})
    assert (result.answer, roles(server, sent)) == (TOTAL, ["sanity_checker"])
    assert result.run_id != debate and f"Forked from {debate} at step {step}" in result.notes[-1]
    assert docjury.show(debate).as_json() == original
    assert [run.forked_from for run in docjury.runs()] == [debate, None]

    docjury.delete_runs(debate)
    copy = docjury.show(result.run_id)
    assert [s.node for s in copy.steps] == result.path
    assert [s.calls for s in copy.steps[:step]] == [s["calls"] for s in original["steps"][:step]]
    assert copy.step(step).edits == {"debate.0.verdict": "antithesis"}
    assert copy.step(step).changed["debate"][0]["verdict"] == "thesis"
    assert copy.step(step).state["debate"][0]["verdict"] == "antithesis"


@pytest.mark.parametrize("key", ["answer", "expert_answer", "findings.0.answer", "readings.1.answer"])
def test_any_copy_of_an_answer_changes_the_others_and_the_branch(debate, server, key):
    sent = len(server.requests)
    result = docjury.fork(debate, number(debate, "table_specialist"), {key: TOTAL})
    assert (result.answer, roles(server, sent)) == (TOTAL, ["sanity_checker"])
    state = docjury.steps(result.run_id)[-1].state
    assert state["expert_answer"] == state["findings"][0]["answer"] == TOTAL
    assert [(r["by"], r["answer"]) for r in state["readings"]] == [("thinker", TOTAL), ("edit", TOTAL)]


@pytest.mark.parametrize(
    ("graph", "step"), [("direct", 2), ("direct", 3), ("vote", 2), ("auto", 2), ("auto", 3)]
)
def test_an_edited_answer_stands_without_the_old_ones_confidence(ask, server, graph, step):
    server.script["reader"] = Say(f"Answer: {TOTAL}", logprob=-0.001)
    first = ask(graph, {"auto.ways": []})
    result = docjury.fork(first.run_id, step, {"answer": SUBTOTAL})
    if (graph, step) != ("auto", 3):
        assert result.signals["dissent"] == (0.5 if step == 3 else 0)
    assert result.answer == SUBTOTAL and "Subtotal" in result.evidence[0].quote
    assert result.signals["probability"] < 0.9 < first.signals["probability"]
    assert result.signals["agreement"] == 0


def test_a_reduced_key_is_replaced(ask):
    run_id = ask("vote").run_id
    reading = {"by": "me", "answer": TOTAL, "probability": 0.5, "weakest": 0.5}
    result = docjury.fork(run_id, 2, {"readings": [reading]})
    assert docjury.steps(result.run_id)[-1].state["readings"] == [reading]


def test_a_setting_changes_the_branch_and_a_fork_can_be_forked(debate, server):
    step = number(debate, "evaluator")
    quiet = docjury.fork(debate, step, {"run_settings.orca.debate": False})
    assert quiet.path[step:] == ["sanity_checker", "cite"]
    again = docjury.fork(quiet.run_id, step, {"run_settings.orca.sanity_checker": False})
    assert again.path[step:] == ["cite"] and len(again.notes) == 2


@pytest.mark.parametrize(
    ("graph", "settings"), [("orca", {}), ("mact", {"mact.preset": "2/1"}), ("auto", {})]
)
def test_a_fork_at_any_step_repeats_nothing_before_it(ask, server, graph, settings):
    server.script["reader"] = WRONG_SUM
    first = ask(graph, settings)
    steps = docjury.steps(first.run_id)
    assert graph == "orca" or any(step.scope for step in steps)
    for step in steps:
        sent = len(server.requests)
        result = docjury.fork(first.run_id, step.number)
        assert (result.answer, result.path, result.usage.calls) == (
            first.answer,
            first.path,
            first.usage.calls,
        )
        assert len(server.requests) - sent == sum(len(later.calls) for later in steps[step.number :])
        assert len(docjury.steps(result.run_id)) == len(steps)


def test_a_flag_inside_one_parallel_path_starts_a_correction_there(ask, server):
    run_id = ask("mact", {"mact.preset": "2/1"}).run_id
    edits = {"verdict.flag_exe": True, "verdict.mistake": "Use the last row."}
    result = docjury.fork(run_id, number(run_id, "judge", "path 2"), edits)
    assert [path["corrections"] for path in docjury.steps(result.run_id)[-1].state["paths"]] == [0, 1]
    assert "Use the last row." in asked(server, "executor")[-1].text


def test_edits_to_a_paths_work_reach_the_answer(ask, server):
    run_id = ask("mact", ONE_PATH).run_id
    docjury.fork(run_id, number(run_id, "executor"), {"execution.0.result": "99 exactly"})
    assert "Result: 99 exactly" in asked(server, "answerer")[-1].text
    for node, key in (("answerer", "answer"), ("choose_path", "answer"), ("choose_path", "paths.0.answer")):
        result = docjury.fork(run_id, number(run_id, node), {key: SUBTOTAL})
        assert (result.answer, result.signals["dissent"], result.signals["probability"]) == (SUBTOTAL, 0, 0.7)


def test_settings_edited_in_a_subgraph_hold_for_the_whole_run(ask, server):
    server.script["reader"] = says("$1,132.27 + 1 = 4242", "1,132.27 + 1 = 1,133.27")
    first = ask("auto", {**UNSURE, "mact.preset": "2/1"})
    step, sent = number(first.run_id, "planner", "mact/path 1"), len(server.requests)
    with ScriptedServer(agreeing()) as other:
        result = docjury.fork(first.run_id, step, {"run_settings.base_url": other.url})
    assert len(server.requests) == sent and {"executor", "answerer"} <= set(roles(other))
    assert result.answer == TOTAL and "Forked from" in result.notes[0]


def test_a_larger_budget_lets_a_fork_go_further(ask):
    first = ask("orca", {"budget.calls": 2})
    assert first.status == "needs_review"
    assert docjury.fork(first.run_id, 2, {"run_settings.budget.calls": 50}).status == "answered"


def test_wrong_edits_are_refused_and_leave_no_run(debate, home):
    files, step = set(home.glob("[cu]*/**/*")), number(debate, "evaluator")
    for edits, cause in [
        ({"anser": "1"}, "Did you mean answer"),
        ({"answer": 12}, "valid string"),
        ({"findings.3.answer": "1"}, "no '3'"),
        ({"findings.0.colour": "red"}, "no 'colour'"),
        ({"answer.text": "1"}, "no 'text'"),
        ({"findings": [{"answer": "1"}]}, "required"),
        ({"order": ["poetry"]}, "not a specialist"),
        ({"shown": [2]}, "not a page"),
        ({"stress.0.verdict": "maybe"}, "pass, fail"),
        ({"question": " "}, "empty"),
        ({"result": {}}, "keeps that up to date itself"),
        ({"orca.debate": False}, "run_settings.orca.debate"),
        ({"run_settings.orca.debat": False}, "Unknown setting orca.debat"),
        ({"run_settings.orca.debate_turns": 0}, "greater than or equal to 1"),
        ({"stress": []}, "cannot go on"),
    ]:
        with pytest.raises(ValueError, match=cause):
            docjury.fork(debate, step, edits)
    with pytest.raises(RunError, match="cannot go on"):  # Found out only once the thesis has run.
        docjury.fork(debate, number(debate, "thesis"), {"debate": []})
    assert [run.run_id for run in docjury.runs()] == [debate]
    assert set(home.glob("[cu]*/**/*")) == files


def test_the_command_line_keeps_an_answer_as_typed(ask, command):
    run_id = ask("direct").run_id
    for typed, answer in (("1245.50", "1245.50"), ("true", "true"), ('"a=b"', "a=b"), ("null", None)):
        code, out, _ = command("fork", run_id, "--step", 2, "--edit", f"answer={typed}", "--json")
        assert (code, json.loads(out)["answer"]) == (0, answer)
    code, _, err = command("fork", run_id, "--step", 2, "--edit", "halted=perhaps")
    assert code == 2 and "boolean" in err
    assert command("fork", run_id, "--step", 2, "--edit", "answer")[0] == 2
