"""docjury in a host that traces: what reaches a LangSmith server, and what changes in the process."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from tests.scripts import TOTAL

HOST = """
import asyncio, json, logging, os, sys
from typing import TypedDict

import langsmith
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langchain_core.tracers.context import tracing_v2_enabled
from langchain_core.tracers.langchain import LangChainTracer, wait_for_all_tracers
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langsmith.utils import tracing_is_enabled

def process():
    levels = {name: one.level for name, one in logging.root.manager.loggerDict.items() if getattr(one, "level", 0)}
    return dict(os.environ), tracing_is_enabled(), logging.root.level, logging.root.handlers[:], levels

before = process()
import docjury
from docjury.graphs import direct, orca

url, document = sys.argv[1:]
start = {"document": document, "question": "What is the total due?"}
served = orca.build(settings={"base_url": url})
given = direct.build(model=FakeListChatModel(responses=["Hidden thought.\\nAnswer: $1,245.50"]))

class Host(TypedDict, total=False):
    document: str
    question: str
    length: int

def in_a_parent(name, node):
    graph = StateGraph(Host).add_sequence([("reading", node), (f"after_{name}", lambda state: {})])
    return graph.add_edge(START, "reading").compile(name=f"parent_{name}")

def length(state):
    return {"length": len(state["result"]["answer"])}

@tool
def read_it(question: str) -> int:
    "The answer's length."
    return len(docjury.ask(document, question, base_url=url).answer)

async def awaiting(state):
    return length(await given.ainvoke(start))

@langsmith.traceable
def traced_function():
    return length(served.invoke(start))

in_a_parent("node", lambda state: length(served.invoke(start))).invoke(start)
asyncio.run(in_a_parent("async", awaiting).ainvoke(start))
in_a_parent("tool", lambda state: {"length": read_it.invoke(state["question"])}).invoke(start)
traced_function()
with tracing_v2_enabled():
    given.invoke(start)
given.invoke(start, {"callbacks": [LangChainTracer()]})

tokens = []
for _, (chunk, about) in in_a_parent("stream", lambda state: length(served.invoke(start))).stream(
    start, stream_mode="messages", subgraphs=True
):
    tokens.append(chunk.text)
for _ in served.stream(start, stream_mode="custom"):
    RunnableLambda(str, name="between_items").invoke(1)

kept, thread = direct.build(InMemorySaver(), {"base_url": url}), {"configurable": {"thread_id": "1"}}
kept.invoke(start, thread)
kept.update_state(thread, {"answer": "$1,245.50"}, as_node="reader")
RunnableLambda(str, name="afterwards").invoke(1)
wait_for_all_tracers()
after = process()
changes = [str(set(a.items()) ^ set(b.items()) if isinstance(a, dict) else b) for a, b in zip(before, after) if a != b]
print(json.dumps({"changes": changes, "streamed": "".join(tokens)}))
"""
OPENING = HOST[: HOST.index('in_a_parent("node"')]
AS_A_SUBGRAPH = (
    OPENING
    + """
from langgraph.types import TracePolicy, omit_payload

policy = TracePolicy(process_outputs=omit_payload) if os.environ["OMIT"] else None
parent = StateGraph(Host).add_node("reading", served, trace_policy=policy).add_node("after_subgraph", lambda s: {})
parent.add_edge(START, "reading").add_edge("reading", "after_subgraph").compile().invoke(start)
wait_for_all_tracers()
print("{}")
"""
)
PAGES = ("data:image", "Harbour Supply", "Find the row", "Hidden thought")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.heard.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def host(server, invoice):
    """Runs a host program beside a stand-in for LangSmith. Gives what it printed, and all that was uploaded."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as langsmith:
        langsmith.heard = []
        threading.Thread(target=langsmith.serve_forever, args=(0.01,), daemon=True).start()

        def run(program, **variables):
            variables |= {
                "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{langsmith.server_port}",
                "LANGSMITH_API_KEY": "a-key",
                "LANGSMITH_DISABLE_RUN_COMPRESSION": "true",
            }
            command = [sys.executable, "-c", program, server.url, str(invoice)]
            done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout), b"".join(langsmith.heard).decode()

        yield run
        langsmith.shutdown()


@pytest.mark.parametrize("old", [{}, {"LANGCHAIN_TRACING": "true"}])
def test_the_host_is_traced_and_nothing_of_ours_is(host, old):
    printed, uploaded = host(HOST, LANGSMITH_TRACING="true", **old)
    for name in ("node", "async", "tool", "stream"):
        assert f"parent_{name}" in uploaded and f"after_{name}" in uploaded
    assert all(name in uploaded for name in ("read_it", "traced_function", "between_items", "afterwards"))
    assert [words for words in (*PAGES, TOTAL, "thinker") if words in uploaded] == []
    assert "Find the row" in printed["streamed"]
    assert printed["changes"] == []


@pytest.mark.parametrize("omit", ["", "yes"])
def test_as_a_subgraph_only_what_it_hands_to_the_parent_is_in_the_parents_trace(host, omit):
    _, uploaded = host(AS_A_SUBGRAPH, LANGSMITH_TRACING="true", OMIT=omit)
    assert (TOTAL in uploaded) == (not omit)
    assert "after_subgraph" in uploaded
    assert [words for words in PAGES if words in uploaded] == []


def test_as_a_tool_only_its_reply_is_in_the_parents_trace(host, server):
    program = OPENING + (
        "folder, name = os.path.split(document)\n"
        "in_a_parent('graph', lambda _: length(served.as_tool().invoke(start))).invoke(start)\n"
        "arguments = {'document': name, 'question': start['question']}\n"
        "ours = docjury.as_tool(folder, base_url=url)\n"
        "in_a_parent('folder', lambda _: {'length': len(ours.invoke(arguments))}).invoke(start)\n"
        "wait_for_all_tracers()\nprint('{}')"
    )
    _, uploaded = host(program, LANGSMITH_TRACING="true")
    assert "after_graph" in uploaded and "after_folder" in uploaded and TOTAL in uploaded
    assert [request.role for request in server.requests][-1] == "reader"
    assert [words for words in PAGES if words in uploaded] == []


def test_docjurys_own_switch_traces_its_runs_and_not_the_hosts(host):
    printed, uploaded = host(HOST, DOCJURY_TRACING="true")
    assert all(words in uploaded for words in (*PAGES[:1], *PAGES[2:], TOTAL))
    assert "afterwards" not in uploaded and printed["changes"] == []


def test_reading_a_scan_leaves_the_variables_as_they_were(host, tmp_path):
    scan = tmp_path / "scan.png"
    Image.new("RGB", (300, 100), "white").save(scan)
    program = OPENING + (
        f"given.invoke(start | {{'document': {str(scan)!r}}})\n"
        "print(json.dumps(['onnxruntime' in sys.modules, process() == before]))"
    )
    assert host(program)[0] == [True, True]
