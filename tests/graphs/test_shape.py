"""The graphs read as the papers' diagrams, and behave as other LangGraph graphs do."""

import pytest
from langchain_core.callbacks import BaseCallbackHandler, UsageMetadataCallbackHandler

import docjury
from docjury.graphs import GRAPHS, compiled, mact, orca
from docjury.reports.outline import outline
from tests.scripted_server import Say
from tests.scripts import QUESTION, SUBTOTAL, TOTAL, debating


def branches(graph, source):
    return {label: target for (start, target), label in outline(graph).edges.items() if start == source}


def test_orcas_branches_are_the_papers():
    graph = orca.build()
    assert branches(graph, "compare") == {"agree": "sanity_checker", "disagree": "challenger"}
    assert branches(graph, "evaluator") == {
        "next_turn": "challenger",
        "pass": "sanity_checker",
        "fail": "antithesis",
        "halted": "label_judge",
    }
    assert branches(graph, "antithesis")["no_alternative"] == "sanity_checker"
    assert len(set(outline(graph).stages.values()) - {""}) == 5


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("calls", [1, 2, 3, 5, 100])
def test_every_edge_that_a_run_takes_is_drawn(ask, server, name, calls):
    server.script = debating("thesis") | {"reader": "$9,999.00"}
    main = compiled(name)
    graphs = {"": main, **dict(main.get_subgraphs(recurse=True))}
    for place, taken in docjury.show(ask(name, {"budget.calls": calls}).run_id).edges().items():
        assert taken <= {(edge.source, edge.target) for edge in graphs[place].get_graph().edges}


def test_macts_branches_are_the_papers():
    assert branches(mact.plan_path(), "judge") == {
        "flag_plan": "planner",
        "flag_exe": "executor",
        "accepted / out_of_corrections": "answerer",
        "halted": "end_path",
    }


def test_compare_leaves_its_finding_in_the_state(ask, server):
    assert docjury.steps(ask("orca").run_id)[-1].state["agreed"] is True
    server.script = debating("thesis")
    assert docjury.steps(ask("orca").run_id)[-1].state["agreed"] is False


@pytest.mark.parametrize(
    "role", ["specialist", "challenger", "evaluator", "antithesis", "thesis", "debate_judge"]
)
def test_an_unusable_reply_at_any_stage_goes_straight_to_cite(ask, server, role):
    server.script = debating("thesis") | {role: Say("and so", finish="length")}
    result = ask("orca")
    assert (result.status, result.path[-2].endswith(role), result.path[-1]) == ("needs_review", True, "cite")
    assert [request.role for request in server.requests[-2:]] == [role, role]


def test_a_halted_runs_answer_can_be_set_by_a_fork(ask):
    halted = ask("orca", {"budget.calls": 1})
    assert (halted.answer, halted.path[-2:]) == (TOTAL, ["router", "cite"])
    for step in (len(halted.path) - 1, len(halted.path)):
        assert docjury.fork(halted.run_id, step, {"answer": SUBTOTAL}).answer == SUBTOTAL


class Roles(BaseCallbackHandler):
    def __init__(self):
        self.heard = []

    def on_chat_model_start(self, serialized, messages, *, name, metadata, **more):
        self.heard.append((name, metadata["langgraph_node"]))


@pytest.mark.parametrize("asynchronous", [False, True])
async def test_a_callers_callbacks_see_the_model_calls(server, invoice, asynchronous):
    graph, roles, usage = (
        orca.build(settings={"base_url": server.url}),
        Roles(),
        UsageMetadataCallbackHandler(),
    )
    run = ({"document": invoice, "question": QUESTION}, {"callbacks": [roles, usage]})
    state = await graph.ainvoke(*run) if asynchronous else graph.invoke(*run)
    assert roles.heard == [(node, node) for node in state["result"]["path"][1:-1]]
    assert usage.usage_metadata["scripted"]["input_tokens"] == state["result"]["usage"]["prompt_tokens"]
