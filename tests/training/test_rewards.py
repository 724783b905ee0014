import json

import pytest

from docjury.errors import TrainingError
from docjury.plumbing import bridge
from docjury.training.roles.episodes import episodes_of
from docjury.training.roles.rewards import Rewards
from tests.scripted_server import Say, ScriptedServer
from tests.scripts import SUBTOTAL, TOTAL, verdict
from tests.training.evaluated import runs_of

REWARDS = Rewards({})


@pytest.fixture
def episode(tmp_path, server):
    """A run that goes wrong: its executor reads the total only when it is told to look at the footer."""
    server.script |= {
        "executor": lambda seen: f"Result: {TOTAL if 'footer' in seen.text else SUBTOTAL}",
        "answerer": lambda seen: f"Answer: {TOTAL if TOTAL in seen.text else 'nothing'}",
        "scorer": lambda seen: Say(
            "+", {"+": 0.75 if "footer" in seen.parts[-1]["text"] else 0.25, "-": 0.25}
        ),
    }
    runs = runs_of(tmp_path, server)
    server.requests.clear()
    return lambda role: episodes_of(runs, role)[0]


def earned(episode, text, rewards=REWARDS):
    return bridge.run(rewards.own(episode, text)), bridge.run(rewards.overall(episode, text))


def test_a_plan_earns_its_steps_mean_and_what_the_graph_makes_of_it(episode, server):
    assert earned(episode("planner"), "1. Look at the top.\n2. Look at the footer.") == (0.625, 1)
    assert {seen.role for seen in server.requests} == {"scorer", "executor", "judge", "answerer"}
    assert earned(episode("planner"), "1. Look at the top.") == (0.5, 0)


def test_an_executors_turn_is_scored_as_a_candidate_and_its_tools_really_run(episode, server):
    assert earned(episode("executor"), f"At the footer.\nResult: {TOTAL}") == (0.75, 1)
    assert earned(episode("executor"), "Result: 7") == (0.5, 0)
    assert earned(episode("executor"), 'Tool: calculator {"expression": "6 * 7"}') == (0.5, 0)
    assert any("returned: 42" in seen.text for seen in server.requests if seen.role == "executor")


@pytest.mark.parametrize(
    ("said", "rewards"),
    [
        (verdict(), (0, 0)),
        (verdict(execution=True, mistake="Wrong row."), (1, 0)),
        (verdict(execution=True, mistake="Not the footer row."), (1, 1)),
        (verdict(plan=True, mistake="Wrong row."), (0.5, 0)),
    ],
)
def test_a_verdict_earns_by_the_rule_and_by_where_it_sends_the_path(episode, said, rewards):
    assert earned(episode("judge"), json.dumps(said)) == rewards


def test_a_reply_that_the_graph_would_ask_again_for_earns_nothing(episode, server):
    for role, text in [("judge", "Looks wrong."), ("judge", "[]"), ("planner", ""), ("answerer", "Answer:")]:
        assert earned(episode(role), text) == (0, 0)
    assert not server.requests


def test_an_outcome_model_replaces_the_gold_answer_in_the_global_reward(episode, server):
    async def outcome(context, answer):
        return len(answer) / 100

    assert earned(episode("answerer"), f"Answer: {TOTAL}") == (1, 1)
    assert earned(episode("answerer"), f"Answer: {TOTAL}", Rewards({}, outcome)) == (1, 0.09)
    assert not server.requests


def test_the_other_agents_may_be_served_elsewhere_now(episode, server):
    with ScriptedServer(server.script) as moved:
        assert earned(episode("planner"), "1. Look at the footer.", Rewards({"base_url": moved.url})) == (
            0.75,
            1,
        )
    assert moved.requests and not server.requests


def test_a_run_that_no_longer_reaches_the_reply_is_an_error(episode):
    with pytest.raises(TrainingError, match="cannot be replayed"):
        earned(episode("executor"), "Result: 7", Rewards({"page_text": False}))
