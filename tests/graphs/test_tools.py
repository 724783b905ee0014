"""docjury as a tool of someone's own agent."""

import json
from importlib import import_module

import pytest
from langchain_core.language_models import FakeListChatModel, FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import docjury
from docjury.graphs import GRAPHS, direct
from docjury.service.documents import add_several
from tests.samples import text_pdf
from tests.scripts import INVOICE, QUESTION, TOTAL

ASKING = {"document": "own.pdf", "question": QUESTION}


@pytest.fixture
def folder(tmp_path, server, monkeypatch):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    server.script["extractor"] = {"total": TOTAL}
    (tmp_path / "folder").mkdir()
    text_pdf(tmp_path / "folder/own.pdf", [INVOICE])
    return tmp_path / "folder"


def agent(tool, *calls):
    asks = [AIMessage("", tool_calls=[{"name": tool.name, "args": one, "id": str(id(one))}]) for one in calls]
    model = FakeMessagesListChatModel(responses=[*asks, AIMessage("Done.")])
    graph = StateGraph(MessagesState).add_node("tools", ToolNode([tool]))
    graph.add_node("agent", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_edge(START, "agent").add_edge("tools", "agent").add_conditional_edges("agent", tools_condition)
    return graph.compile(InMemorySaver())


@pytest.mark.parametrize("asynchronous", [False, True])
async def test_an_agent_lists_errs_asks_and_extracts(folder, asynchronous):
    wrong = {"document": "other.pdf", "question": QUESTION}
    graph = agent(docjury.as_tool(folder), {}, wrong, ASKING, {"document": "own.pdf", "schema": "invoice"})
    run = ({"messages": ["Go on."]}, {"configurable": {"thread_id": "t"}})
    end = await graph.ainvoke(*run) if asynchronous else graph.invoke(*run)
    listed, refused, asked, extracted = (one for one in end["messages"] if one.type == "tool")
    assert json.loads(listed.content)["files"] == ["own.pdf"]
    assert refused.status == "error" and "other.pdf" in refused.content
    total = json.loads(extracted.content)["records"][0]["fields"]["total"]
    for told, whole in (
        (json.loads(asked.content), asked.artifact),
        (total, extracted.artifact[0]["fields"]["total"]),
    ):
        assert (told["status"], told["answer"], told["evidence"][0]["page"]) == (whole["status"], TOTAL, 1)
    assert docjury.show(asked.artifact["run_id"]).result.answer == TOTAL


def test_an_agent_need_not_know_the_schema(folder, server):
    server.script["sorter"] = "invoice"
    (record,) = json.loads(docjury.as_tool(folder).invoke({"document": "own.pdf", "schema": "any"}))[
        "records"
    ]
    assert (record["schema"], record["fields"]["total"]["answer"]) == ("invoice", TOTAL)


def test_a_doubt_comes_first_in_the_reply(folder, server):
    server.script["reader"] = "$9,999.00"
    reply = docjury.as_tool(folder, graph="direct").invoke(ASKING)
    assert reply.startswith('{"status": "needs_review"') and json.loads(reply)["reason"]


def test_nothing_outside_the_folder_is_read(folder, invoice, server, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    text_pdf(outside / "secret.pdf", [["Secret", *INVOICE]])
    (outside / "schema.yaml").write_text("fields: {total: money}")
    (folder / "link.pdf").symlink_to(outside / "secret.pdf")
    (folder / "linked").symlink_to(outside)
    tool = docjury.as_tool(folder)
    for path in (str(invoice), "../invoice.pdf", "link.pdf", "linked", "linked/secret.pdf", "..", "a\0"):
        for task in ({"question": QUESTION}, {"schema": "invoice"}, {}):
            assert "Only files under" in tool.invoke({"document": path, **task})
    assert "Only files under" in tool.invoke({"document": "own.pdf", "schema": "linked/schema.yaml"})
    assert not server.requests
    assert json.loads(tool.invoke({}))["files"] == ["own.pdf"]
    whole = tool.invoke({"type": "tool_call", "name": tool.name, "id": "1", "args": {"question": QUESTION}})
    assert whole.artifact["answer"] == TOTAL and whole.artifact["document"]["name"].endswith("own.pdf")
    assert len(whole.artifact.get("documents", [])) <= 1


def test_a_store_in_the_folder_gives_away_no_other_document(folder, server, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCJURY_HOME", str(folder / "data"))
    text_pdf(tmp_path / "secret.pdf", [["Secret", *INVOICE]])
    docjury.ask(tmp_path / "secret.pdf", QUESTION)
    (copy,) = folder.glob("data/pages/**/original")
    (folder / "link.pdf").symlink_to(copy)
    tool = docjury.as_tool(folder)
    assert json.loads(tool.invoke({}))["files"] == ["own.pdf"]
    for path in (str(copy), "data", "link.pdf"):
        for task in ({"question": QUESTION}, {"schema": "invoice"}, {}):
            assert "docjury's own data" in tool.invoke({"document": path, **task})
    whole = tool.invoke({"type": "tool_call", "name": tool.name, "id": "1", "args": {"question": QUESTION}})
    assert whole.artifact["document"]["name"].endswith("own.pdf")
    assert len(whole.artifact.get("documents", [])) <= 1


def test_a_question_about_a_folder_skips_the_store_in_it(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCJURY_HOME", str(folder / "data"))
    text_pdf(folder / "other.pdf", [["Letter"]])
    text_pdf(tmp_path / "secret.pdf", [["Secret", *INVOICE]])
    docjury.ask(tmp_path / "secret.pdf", QUESTION)
    assert add_several([folder])["name"] == "2 documents"


def test_a_wrong_call_is_told_what_to_mend(folder):
    tool = docjury.as_tool(folder)
    assert "not both" in tool.invoke(ASKING | {"schema": "invoice"})
    assert "document: Input should be a valid string" in tool.invoke(ASKING | {"document": ["own.pdf"]})
    assert "receipt" in tool.invoke({"document": "own.pdf", "schema": "bill"})
    assert json.loads(tool.invoke(ASKING | {"pages": 1}))["answer"] == TOTAL
    with pytest.raises(docjury.UsageError, match="no folder"):
        docjury.as_tool(folder / "own.pdf")


async def test_it_reads_with_the_users_model(folder, server):
    tool = docjury.as_tool(folder, model=FakeListChatModel(responses=[TOTAL]), graph="direct")
    assert (
        json.loads(tool.invoke(ASKING))["answer"] == json.loads(await tool.ainvoke(ASKING))["answer"] == TOTAL
    )
    assert not server.requests


@pytest.mark.parametrize("name", [*GRAPHS, "extract"])
async def test_a_compiled_graph_is_a_tool(folder, name):
    tool = import_module(f"docjury.graphs.{name}").build().as_tool()
    task = {"schema": "invoice"} if name == "extract" else {"question": QUESTION}
    offer = convert_to_openai_tool(tool)["function"]
    assert set(offer["parameters"]["properties"]) == {"document", "pages", *task}
    assert offer["name"] == name and len(offer["description"]) < 1024
    call = {"document": str(folder / "own.pdf"), **task}
    for reply in (tool.invoke(call), await tool.ainvoke(call)):
        assert any(TOTAL in item["quote"] for item in reply["result"]["evidence"])


def test_a_graphs_tool_takes_no_settings_from_a_model(folder, server):
    call = {"document": str(folder / "own.pdf"), "question": QUESTION, "settings": {"no_such": 1}}
    graph = agent(direct.build().as_tool(name="ask", description="Asks."), call)
    reply = graph.invoke({"messages": ["Go on."]}, {"configurable": {"thread_id": "t"}})["messages"][2]
    assert json.loads(reply.content)["answer"] == TOTAL


def test_a_graphs_tool_can_have_the_users_own_arguments(folder):
    tool = direct.build().as_tool(arg_types={"document": str, "question": str})
    assert tool.invoke({"document": str(folder / "own.pdf"), "question": QUESTION})["answer"] == TOTAL
