"""The examples of docs/langgraph.md, run in order as one program."""

import json
import re
from pathlib import Path

from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from tests.scripted_server import ScriptedServer
from tests.scripts import QUESTION, agreeing

ROOT = Path(__file__).parents[2]
TOTAL = "$1,245.50"


def test_the_examples_run(monkeypatch):
    nest, review, agent, context = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/langgraph.md").read_text(), flags=re.S
    )
    call = {"name": "read_documents", "id": "1", "args": {"document": "invoice.pdf", "question": QUESTION}}
    planner = FakeMessagesListChatModel(responses=[AIMessage("", tool_calls=[call]), AIMessage("Done.")])
    monkeypatch.setattr(ChatOpenAI, "bind_tools", lambda model, tools: planner)
    monkeypatch.chdir(ROOT)
    names = {"input": lambda prompt: TOTAL}
    with ScriptedServer(agreeing("$9,999.00"), model="Qwen/Qwen3-VL-8B-Instruct") as server:
        exec(nest.replace("http://127.0.0.1:8000/v1", server.url), names)
        assert "status" not in names["state"]
        exec(review, names)
        assert (names["state"]["status"], names["state"]["result"]["answer"]) == ("paid", TOTAL)

        server.script = agreeing(TOTAL)
        exec(agent, names)
        assert json.loads(names["messages"][2].content)["status"] == "reviewed"
        sent = len(server.requests)
        exec(context, names)
        assert len(server.requests) > sent
