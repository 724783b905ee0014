"""What docjury assumes about LangGraph's insides, on a graph that is none of docjury's.

A failure here after an upgrade of LangGraph names what to mend in `run_store/langgraph_internals.py`.
"""

import operator
import re
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Overwrite, Send

import docjury
from docjury.run_store import langgraph_internals as internals
from docjury.run_store.saved import (
    frontier,
    is_edit,
    is_input,
    namespace,
    parent_id,
    put,
    records_failure,
    state_in,
    state_or_input,
    subgraph_name,
    task_id,
    writes_by_task,
)

THREAD = {"configurable": {"thread_id": "t"}}


class State(TypedDict, total=False):
    seen: Annotated[list, operator.add]
    word: str
    task: str


def build(saver):
    def inner(state, runtime):
        if state["word"] == "fail":
            raise ValueError("failed")
        return {"task": runtime.execution_info.task_id, "seen": [state["word"]]}

    child = StateGraph(State).add_node("inner", inner).add_edge(START, "inner").compile()
    graph = StateGraph(State)
    graph.add_node("first", lambda state: {"seen": Overwrite(["first"])})
    graph.add_node("child", child)
    graph.add_node("last", lambda state: {"seen": ["last"]})
    graph.add_node("other", lambda state: {"seen": ["other"]})
    graph.add_edge(START, "first").add_edge("child", "last")
    fan_out = {"each": "child", "again": "child", "skip": "other"}
    graph.add_conditional_edges("first", lambda state: [Send("child", {"word": state["word"]})], fan_out)
    return graph.compile(saver)


def history(saver, thread=THREAD):
    return sorted(saver.list(thread), key=lambda item: item.checkpoint["id"])


def in_main_graph(saved):
    return [item for item in saved if not namespace(item.config)]


@pytest.fixture
def saver():
    return InMemorySaver()


@pytest.fixture
def failed(saver):
    with pytest.raises(ValueError, match="failed"):
        build(saver).invoke({"word": "fail"}, THREAD)
    return history(saver)


def test_reading_a_finished_run(saver):
    end = build(saver).invoke({"word": "hello", "seen": ["overwritten"]}, THREAD)
    assert end["seen"] == ["first", "hello", "last"]
    main = in_main_graph(saved := history(saver))
    assert list(map(internals.due_nodes, main)) == [{START}, {"first"}, {"child"}, {"last"}, {END}]
    assert [is_input(item.metadata) for item in main] == [True, False, False, False, False]
    assert list(map(parent_id, main)) == [None, *(item.checkpoint["id"] for item in main[:-1])]
    assert state_or_input(main[0].checkpoint)["word"] == "hello"
    assert state_in(main[2].checkpoint) == {"seen": ["first"], "word": "hello"}
    assert [writes["seen"] for writes in writes_by_task(main[1]).values()] == [Overwrite(["first"])]

    inside = [item for item in saved if item not in main]
    assert {subgraph_name(namespace(item.config)) for item in inside} == {"child"}
    assert list(writes_by_task(main[2])) == [task_id(inside[0].config)]
    assert list(writes_by_task(inside[1])) == [end["task"]]
    assert frontier(saved) == [main[-1]]


def test_a_failure_leaves_the_subgraph_open(failed):
    assert [internals.due_nodes(item) for item in frontier(failed)] == [{"child"}, {"inner"}]


def test_a_checkpointer_is_handed_a_nodes_exception():
    failures = []

    class Watching(InMemorySaver):
        def put_writes(self, config, writes, *more, **named):
            failures.append(records_failure(writes))
            super().put_writes(config, writes, *more, **named)

    build(Watching()).invoke({"word": "hello"}, THREAD)
    assert failures and not any(failures)
    with pytest.raises(ValueError, match="failed"):
        build(Watching()).invoke({"word": "fail"}, THREAD)
    assert any(failures)


async def test_a_copy_goes_on_from_a_changed_state(saver, failed):
    other = {"configurable": {"thread_id": "copy"}}
    mended = [internals.changed(item, lambda state: {"word": "mended"}) for item in failed]
    await internals.copy(saver, mended, other)
    assert (await build(saver).ainvoke(None, other))["seen"] == ["first", "mended", "last"]


async def test_an_edit_reaches_a_send_and_replaces_a_reduced_key(saver, failed):
    main, other = in_main_graph(failed), {"configurable": {"thread_id": "edit"}}
    edit = internals.edit_of(main[-1], {"word": "edited"}, fork="mine")
    await internals.copy(saver, [*main, edit], other)
    assert [is_edit(item) for item in history(saver, other)][-2:] == [False, True]
    assert (await build(saver).ainvoke(None, other))["seen"] == ["first", "edited", "last"]


async def test_another_node_can_be_made_due(saver):
    await build(saver).ainvoke({"word": "hello"}, THREAD, interrupt_before=["last"])
    await put(saver, internals.redirected(in_main_graph(history(saver))[-1], "last", "other"), THREAD)
    assert (await build(saver).ainvoke(None, THREAD))["seen"][-1] == "other"


def test_no_other_module_knows_them():
    private = re.compile(r"branch:to|__pregel|__error__|__overwrite__|langgraph(\.\w+)*\._")
    files = [path for folder in Path(docjury.__file__).parent.iterdir() for path in folder.rglob("*.py")]
    assert [path.name for path in files if private.search(path.read_text())] == ["langgraph_internals.py"]
    users = {path.stem for path in files if "import langgraph_internals" in path.read_text()}
    assert users == {"drive", "fork", "migrations", "postgres", "run"}
