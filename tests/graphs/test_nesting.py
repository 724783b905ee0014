"""The graphs inside someone else's graph, and with LangGraph's runtime context."""

import base64
import operator
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

import docjury
from docjury.errors import InputError
from docjury.graphs import GRAPHS, Context, auto, direct, mact, orca
from tests.scripts import QUESTION, TOTAL

THREAD = {"configurable": {"thread_id": "mine"}}


class Claim(TypedDict, total=False):
    document: str
    question: str
    schema: str
    status: str
    notes: Annotated[list[str], operator.add]
    path: str
    usage: str
    evidence: str
    answer: str
    records: list
    result: dict


class Chat(MessagesState, total=False):
    document: str
    question: str
    answer: str


def around(graph, state=Claim, context=None):
    parent = StateGraph(state, context).add_node("read", graph).add_edge(START, "read")
    return parent.compile(InMemorySaver())


@pytest.fixture(autouse=True)
def on_the_server(server, monkeypatch):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    server.script["extractor"] = {"total": TOTAL}


@pytest.mark.parametrize("name", [*GRAPHS, "extract"])
async def test_a_subgraph_writes_only_its_output(name, invoice):
    graph = import_module(f"docjury.graphs.{name}").build()
    own = {"status": "open", "notes": ["mine"], "path": "inbox", "usage": "private", "evidence": "photo"}
    start = own | {"document": str(invoice), "question": QUESTION, "schema": "invoice"}
    made = "records" if name == "extract" else "answer"
    for end in (around(graph).invoke(start, THREAD), await around(graph).ainvoke(start, THREAD)):
        assert {key: end[key] for key in start} == start and set(end) - set(start) == {made, "result"}
        assert (end["records"][0]["fields"]["total"] if name == "extract" else end)["answer"] == TOTAL
        assert end[made] == end["result"][made]
    assert set(graph.invoke(start)) == {made, "result"}
    assert set(graph.get_output_jsonschema()["properties"]) == {made, "result", "messages"}


def test_inner_steps_are_in_the_parents_checkpoints(invoice):
    parent = around(mact.build())
    parent.invoke({"document": str(invoice), "question": QUESTION}, THREAD)

    def inside(config):
        for step in parent.get_state_history(config):
            yield step
            for task in step.tasks:
                yield from inside(task.state) if task.state else ()

    steps = {step.next[0]: step.values for step in inside(THREAD) if step.next}
    assert steps["executor"]["plan"] and steps["cite"]["path"][0] == "load"


def test_a_parents_chat_is_answered_and_left_as_it_is(invoice):
    file = {"type": "file", "base64": base64.b64encode(invoice.read_bytes()).decode()}
    chat = [
        HumanMessage("Hello"),
        AIMessage("Hello"),
        HumanMessage([{"type": "text", "text": QUESTION}, file]),
    ]
    parent = around(direct.build(), MessagesState)
    messages = parent.invoke({"messages": [*chat, AIMessage("I will look.")]}, THREAD)["messages"]
    assert messages[:3] == chat and len(messages) == 5 and TOTAL in messages[-1].content

    asked = []
    for _, update in parent.stream({"messages": [HumanMessage("What is owed?")]}, THREAD, subgraphs=True):
        asked += [update["cite"]["result"]["question"]] if "cite" in update else []
    assert asked == ["What is owed?"]


def test_a_parents_form_comes_before_its_chat(invoice):
    chat = [HumanMessage("Please settle my claim.")]
    end = around(direct.build(), Chat).invoke(
        {"messages": chat, "document": str(invoice), "question": QUESTION}, THREAD
    )
    assert (end["answer"], end["messages"]) == (TOTAL, chat)


@pytest.mark.parametrize("kind", [list, Annotated[list, operator.add]])
async def test_a_form_leaves_a_parents_messages_alone_whatever_their_reducer(invoice, kind):
    state = TypedDict("state", {"document": str, "question": str, "answer": str, "messages": kind})  # noqa: UP013
    start = {"messages": ["Claim opened."], "document": str(invoice), "question": QUESTION}
    assert around(direct.build(), state).invoke(start, THREAD) == start | {"answer": TOTAL}
    assert await around(direct.build(), state).ainvoke(start, THREAD) == start | {"answer": TOTAL}


def test_pages_are_a_range_a_number_or_a_list(invoice):
    graph, start = direct.build(), {"document": str(invoice), "question": QUESTION}
    for pages in ("1", 1, [1], ["1"]):
        assert graph.invoke(start | {"pages": pages})["answer"] == TOTAL
    assert docjury.ask(invoice, QUESTION, graph="direct", pages=1).answer == TOTAL
    for pages in (0, 2, 1.5, True, [], [None], {"from": 1}):
        with pytest.raises(InputError, match=r"[Pp]age"):
            graph.invoke(start | {"pages": pages})


@pytest.mark.parametrize("asynchronous", [False, True])
async def test_ask_in_a_users_node_is_a_stored_run_of_its_own(invoice, asynchronous):
    def node(state):
        return {"answer": docjury.ask(invoice, QUESTION, graph="direct").run_id}

    async def async_node(state):
        return {"answer": (await docjury.aask(invoice, QUESTION, graph="direct")).run_id}

    end = await around(async_node).ainvoke({}, THREAD) if asynchronous else around(node).invoke({}, THREAD)
    assert [step.node for step in docjury.steps(end["answer"])] == ["load", "reader", "cite"]


def test_the_context_lies_between_the_build_and_the_input(invoice):
    graph = orca.build(InMemorySaver(), {"orca.debate_turns": 1, "orca.stress_turns": 1, "vote.n": 1})
    context = {"profile": "tiny", "settings": {"orca.debate_turns": 2, "orca.stress_turns": 2}}
    start = {"document": str(invoice), "question": QUESTION, "settings": {"orca.stress_turns": 3}}
    graph.invoke(start, THREAD, context=context, interrupt_after=["load"])
    graph.invoke(None, THREAD)
    used = graph.get_state(THREAD).values["run_settings"]
    assert (used["profile"], used["vote"]["n"]) == ("tiny", 1)
    assert (used["orca"]["debate_turns"], used["orca"]["stress_turns"]) == (2, 3)


def test_a_parents_context_counts_only_if_it_extends_ours(invoice):
    @dataclass
    class Theirs:
        profile: str = "a customer's"

    @dataclass
    class Extended(Context):
        user: str

    start = {"document": str(invoice), "question": QUESTION}
    assert around(auto.build(), context=Theirs).invoke(start, THREAD, context=Theirs())["answer"] == TOTAL
    context = Extended("someone", settings={"orca.sanity_checker": False})
    end = around(orca.build(), context=Extended).invoke(start, THREAD, context=context)
    assert end["answer"] == TOTAL and "sanity_checker" not in end["result"]["path"]


def test_a_confined_graphs_context_names_no_server_or_file(server, invoice, monkeypatch):
    monkeypatch.setenv("DOCJURY_ROOT", str(invoice.parent))
    graph, start = direct.build(confined=True), {"document": invoice.name, "question": QUESTION}
    for context in (
        {"profile": "own.toml"},
        {"settings": {"profile": "own.toml"}},
        {"settings": {"base_url": server.url}},
        {"settings": {"mact": {"tools": ["string:capwords"]}}},
    ):
        with pytest.raises(InputError, match="only be set"):
            graph.invoke(start, context=context)
    assert not server.requests
    assert graph.invoke(start, context={"profile": "tiny"})["answer"]

    shown = graph.get_context_jsonschema()["properties"]
    assert "tiny" in shown["profile"]["anyOf"][0]["enum"]
    assert shown["settings"]["properties"]["mact.plans"] == {"type": "integer", "minimum": 1, "maximum": 16}
    assert not {"base_url", "mact.tools", "fingerprint"} & set(shown["settings"]["properties"])
