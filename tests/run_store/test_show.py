import json

import docjury
from tests.run_store.conftest import number
from tests.scripts import QUESTION, TOTAL, debating, judging, says, verdict


def test_the_path_has_each_steps_scope_cost_and_changes(ask, server, command):
    server.script["judge"] = judging(verdict(execution=True, mistake="Wrong row."), verdict())
    result = ask("mact", {"mact.preset": "2/1"})
    code, out, _ = command("show", result.run_id)
    assert code == 0
    for part in (QUESTION, TOTAL, "answered", "path 1: judge", "path 2: answerer", "1 call,", "Wrong row."):
        assert part in out
    shown = json.loads(command("show", result.run_id, "--json")[1])
    assert sorted(shown["path"]) == sorted(result.path)
    assert sum(step["usage"].get("calls", 0) for step in shown["steps"]) == result.usage.calls
    assert shown["result"] == result.model_dump(mode="json")
    assert repr(docjury.show(result.run_id)) == out.rstrip("\n")


def test_a_step_has_its_state_changes_prompt_and_reply(ask, command):
    run_id = ask("orca").run_id
    step = number(run_id, "thinker")
    out = command("show", run_id, "--step", step)[1]
    state, changed = out.split("\nChanged\n")
    changed, prompt = changed.split("\nPrompt 1 (thinker)\n")
    prompt, reply = prompt.split("\nReply 1 (scripted)\n")
    assert "run_settings" in state and "run_settings" not in changed
    assert f'thinker_answer = "{TOTAL}"' in changed
    assert QUESTION in prompt and "[image " in prompt
    assert "1. Find the row." in reply
    assert json.loads(command("show", run_id, "--step", step, "--json")[1])["node"] == "thinker"


def test_what_a_model_wrote_is_never_terminal_markup(ask, server, command):
    server.script["reader"] = says("[red]7[/red]\x1b[2J\x9b1m\u202e")
    run_id = ask("direct", question="Total?\x1b]0;title\x07").run_id
    for arguments in (["show", run_id], ["show", run_id, "--step", 2], ["runs"]):
        out = command(*arguments)[1]
        assert "[red]7[/red]" in out
        assert not set(out) & set("\x1b\x07\x9b\u202e")


def test_an_unknown_run_or_step_is_refused(ask, command):
    run_id = ask("direct").run_id
    for name in ("show", "resume"):
        code, _, err = command(name, "nothing")
        assert code == 2 and "no run 'nothing'" in err
    for step in (0, 4):
        code, _, err = command("show", run_id, "--step", step)
        assert code == 2 and "steps are 1 to 3" in err


def test_an_unfinished_run_says_how_to_go_on(stopped, command):
    run_id = stopped("orca", "specialist")
    out = command("show", run_id)[1]
    assert f"docjury resume {run_id}" in out and "router" in out


def test_the_path_names_changes_by_the_keys_that_a_fork_takes(ask, server):
    server.script = debating("thesis")
    shown = repr(docjury.show(ask("orca").run_id))
    assert shown.count('debate.0.verdict = "thesis"') == shown.count("The subtotal is what was sold.") == 1
