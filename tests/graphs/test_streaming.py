"""Each agent's tokens and the run's progress, as LangGraph streams them."""

import asyncio
import json
from collections import defaultdict
from importlib import import_module

import pytest
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from docjury.errors import ServerUnavailable
from docjury.graphs import GRAPHS, direct, extract, mact, orca
from docjury.plumbing.events import Event
from docjury.runtime.call_log import CallLog
from docjury.serving import client
from docjury.serving.transport import ServedModel
from tests.extraction import bills
from tests.other_servers import Ollama, OtherServer
from tests.scripted_server import Fail, Many, Raw, Say, hanging
from tests.scripts import QUESTION, TOTAL, agreeing, asked, says


@pytest.fixture
def start(server, invoice):
    return {"document": invoice, "question": QUESTION, "settings": {"base_url": server.url}}


def said(stream):
    """Each streamed message's node, role and text."""
    texts = defaultdict(str)
    for chunk, about in stream:
        texts[chunk.id, about["langgraph_node"], about["docjury_role"]] += chunk.text
    return [(node, role, text) for (_, node, role), text in texts.items()]


def events(*lines):
    return Raw("".join(f"data: {json.dumps(line)}\n\n" for line in lines).encode(), "text/event-stream")


def piece(text, finish=None):
    return {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]}


@pytest.mark.parametrize("asynchronous", [False, True])
async def test_tokens_come_one_by_one_with_their_node_and_role(start, asynchronous):
    graph = orca.build()
    if asynchronous:
        stream = [item async for item in graph.astream(start, stream_mode="messages")]
    else:
        stream = list(graph.stream(start, stream_mode="messages"))
    assert [chunk.text for chunk, _ in stream[:3]] == ["1.", " Find", " the"]
    assert said(stream) == [
        ("thinker", "thinker", says(TOTAL)),
        ("router", "router", "table"),
        ("table_specialist", "table_specialist", says(TOTAL)),
        ("sanity_checker", "sanity_checker", TOTAL),
    ]


@pytest.mark.parametrize("dialect", ["vllm", "llamacpp"])
@pytest.mark.parametrize("name", GRAPHS)
def test_streaming_changes_no_reply_and_nobody_else_streams(server, start, name, dialect):
    server.dialect = dialect
    server.script["reader"] = Many([Say(f"Answer: {TOTAL}", reasoning="Hm,\u2028so."), "Answer: 7"])
    graph = import_module(f"docjury.graphs.{name}").build(InMemorySaver())

    def replies(mode):
        server.requests.clear()
        list(graph.stream(start, {"configurable": {"thread_id": mode}}, stream_mode=mode))
        assert {request.body["stream"] for request in server.requests} == {mode == "messages"}
        calls = CallLog(mode).read()
        return sorted(json.dumps(call["reply"] | {"seconds": 0, "cached_tokens": 0}) for call in calls)

    assert replies("messages") == replies("custom")


def test_the_agents_of_inner_graphs_are_heard_and_their_states_are_not(server, start):
    items = list(mact.build().stream(start, stream_mode=["messages", "custom", "updates"]))
    roles = {(node, role) for node, role, _ in said(data for mode, data in items if mode == "messages")}
    assert {("executor", "executor"), ("judge", "judge"), ("answerer", "answerer")} <= roles
    assert {"type": "step", "node": "executor"} in [data for mode, data in items if mode == "custom"]
    assert not any("executor" in data for mode, data in items if mode == "updates")
    parts = list(mact.build().stream(start, stream_mode=["messages", "updates"], version="v2"))
    assert {part["type"] for part in parts if part["ns"]} == {"messages"}
    assert any(place for place, _ in mact.build().stream(start, stream_mode="messages", subgraphs=True))


def test_an_extraction_streams_its_tokens_and_typed_events(server, start, tmp_path):
    lines, server.script["extractor"] = bills.invoice()
    start = {
        "document": bills.pdf(tmp_path / "bill.pdf", lines, lines),
        "schema": "invoice",
        "settings": start["settings"],
    }
    items = list(extract.build().stream(start, stream_mode=["messages", "custom"]))
    assert ("extractor", "extractor", json.dumps(server.script["extractor"])) in said(
        data for mode, data in items if mode == "messages"
    )
    heard = [TypeAdapter(Event).validate_python(data) for mode, data in items if mode == "custom"]
    assert {event["type"] for event in heard} == {"step", "progress"}


class Host(TypedDict, total=False):
    document: object
    question: str
    result: dict


def test_a_parent_hears_a_given_model(invoice):
    parent = StateGraph(Host).add_node("read", direct.build(model=FakeListChatModel(responses=[TOTAL])))
    stream = (
        parent.add_edge(START, "read")
        .compile()
        .stream({"document": invoice, "question": QUESTION}, stream_mode="messages", subgraphs=True)
    )
    assert said(data for _, data in stream) == [("reader", "reader", TOTAL)]


async def test_astream_events_has_the_tokens_too(start):
    heard = [e async for e in direct.build().astream_events(start) if e["event"] == "on_chat_model_stream"]
    assert "".join(event["data"]["chunk"].text for event in heard) == f"Answer: {TOTAL}"


@pytest.mark.parametrize("refuses", [(), ("stream_options",)])
def test_a_server_that_cannot_stream_gives_whole_messages_and_no_probes(invoice, refuses):
    with OtherServer(agreeing()) as server:
        server.refuses = refuses
        start = {"document": invoice, "question": QUESTION, "settings": {"base_url": server.url}}
        heard = said(orca.build().stream(start, stream_mode="messages"))
    assert server.probes and heard[0] == ("thinker", "thinker", says(TOTAL))
    assert "probe" not in [role for _, role, _ in heard]


def test_ollamas_own_api_streams_lines_of_json(invoice):
    class Streaming(Ollama):
        def native_chat(self, body, headers):
            whole = super().native_chat(body, headers)
            lines = [{"message": {"content": part}, "done": False} for part in whole["message"]["content"]]
            lines.append(whole | {"message": {"content": ""}, "done": True})
            return Raw("".join(f"{json.dumps(line)}\n" for line in lines).encode(), "application/x-ndjson")

    with Streaming(agreeing()) as server:
        start = {"document": invoice, "question": QUESTION, "settings": {"base_url": server.url}}
        *items, (_, state) = direct.build().stream(start, stream_mode=["messages", "values"])
    assert [data[0].text for mode, data in items if mode == "messages"][:3] == ["A", "n", "s"]
    assert (state["result"]["answer"], state["result"]["status"]) == (TOTAL, "answered")
    assert state["result"]["usage"]["completion_tokens"] == 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (events(piece("Answer: $1,2")), "broke off"),
        (events(piece("Answer: $1,2"), {"error": {"message": "out of memory"}}), "out of memory"),
        (Fail(503, "busy"), "busy"),
    ],
)
def test_half_a_stream_is_no_answer(server, start, monkeypatch, reply, cause):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0,))
    server.script["reader"] = reply
    with pytest.raises(ServerUnavailable, match=cause):
        list(direct.build().stream(start, stream_mode="messages"))


@pytest.mark.parametrize("mode", ["messages", "custom"])
async def test_cancelling_stops_the_request_and_the_run_goes_on_later(server, start, mode):
    graph, config = orca.build(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    reached = hanging(server, "specialist")
    run = asyncio.ensure_future(graph.ainvoke(start, config, stream_mode=mode))
    assert await asyncio.to_thread(reached.wait, 60)
    run.cancel()
    await asyncio.wait([run])
    assert await asyncio.to_thread(server.requests[-1].hung_up.wait, 60)
    assert (await graph.ainvoke(None, config))["result"]["answer"] == TOTAL
    assert len(asked(server, "thinker")) == 1


def test_our_model_overrides_only_what_langchain_asks_of_a_custom_one():
    private = {
        name for name in vars(ServedModel) if name[0] == "_" and name[1] != "_" and name != "_abc_impl"
    }
    assert ServedModel.__bases__ == (BaseChatModel,)
    assert private == {"_llm_type", "_generate", "_agenerate", "_astream"}
    assert all(f"`{name}`" in BaseChatModel.__doc__ for name in private)
