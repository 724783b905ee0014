import base64
import os
import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest
from langgraph_sdk import get_sync_client

from docjury.graphs import GRAPHS
from docjury.settings.sources import resolve
from tests.long_readers import needing
from tests.samples import text_pdf
from tests.scripts import QUESTION, TOTAL, agreeing


@pytest.fixture
def studio(server, tmp_path):
    """`docjury studio`, which becomes `langgraph dev` on the project's langgraph.json."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "docjury", "studio", "--port", str(port), "--base-url", server.url]
    with (log := tmp_path / "studio.log").open("w") as output:
        process = subprocess.Popen(
            command, cwd=tmp_path, stdout=output, stderr=output, start_new_session=True
        )
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 180
    try:
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            try:
                httpx.get(f"{url}/ok", trust_env=False, timeout=60).raise_for_status()
                break
            except httpx.HTTPError:
                time.sleep(0.3)
        yield url
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def upload(data):
    file = {"type": "file", "data": base64.b64encode(data).decode(), "mimeType": "application/pdf"}
    return {"messages": [{"role": "user", "content": [{"type": "text", "text": QUESTION}, file]}]}


def test_a_form_its_history_and_an_upload(studio, invoice):
    client = get_sync_client(url=studio, api_key=None)
    assistants = {each["graph_id"]: each["assistant_id"] for each in client.assistants.search()}
    assert set(assistants) == {*GRAPHS, "extract"}
    form = client.assistants.get_schemas(assistants["orca"])["input_schema"]["properties"]
    assert set(form) == {"document", "question", "pages", "settings", "earlier", "messages"}

    thread = client.threads.create()["thread_id"]
    start = {"document": "invoice.pdf", "question": QUESTION, "settings": {"orca.sanity_checker": False}}
    assert client.runs.wait(thread, "orca", input=start)["answer"] == TOTAL
    history = client.threads.get_history(thread, limit=50)
    assert next(step for step in history if step["next"] == ["router"])["values"]["thinker_answer"] == TOTAL

    with pytest.raises(Exception, match="PDF"):
        client.runs.wait(thread, "orca", input=upload(b"%PDF-1.4 and no more"))
    state = client.runs.wait(thread, "orca", input=upload(invoice.read_bytes()))
    assert state["result"]["path"] == [
        "load",
        "thinker",
        "router",
        "table_specialist",
        "sanity_checker",
        "cite",
    ]
    assert TOTAL in state["messages"][-1]["content"]
    for graph in ("auto", "mact"):
        assert (
            client.runs.wait(None, graph, input=upload(invoice.read_bytes()))["result"]["status"]
            == "answered"
        )

    with pytest.raises(Exception, match="Only files under"):
        client.runs.wait(None, "direct", input={"document": "../elsewhere.pdf", "question": QUESTION})
    stranger = httpx.get(f"{studio}/ok", headers={"Origin": "https://example.com"}, trust_env=False)
    assert "access-control-allow-origin" not in stranger.headers


def test_a_folder_a_sweep_a_follow_up_and_an_extraction(studio, server, invoice, tmp_path):
    (tmp_path / "files").mkdir()
    text_pdf(tmp_path / "files/a.pdf", [["The total of the parts is due in time."]] * 20)
    text_pdf(tmp_path / "files/b.pdf", [["Letter"], [f"Owed: {TOTAL}"]])
    server.script = needing([22], TOTAL) | {"extractor": {"total": TOTAL}, "label_judge": {}}
    client = get_sync_client(url=studio, api_key=None)
    thread = client.threads.create()["thread_id"]
    state = client.runs.wait(thread, "auto", input={"document": "files", "question": QUESTION})
    assert "sweep" in state["result"]["path"] and state["result"]["evidence"][0]["document"].endswith("b.pdf")
    state = client.runs.wait(
        thread, "auto", input={"messages": [{"role": "user", "content": "And in 2023?"}]}
    )
    assert state["result"]["understood_as"] == f"{QUESTION} (2023)"
    state = client.runs.wait(None, "extract", input={"document": "invoice.pdf", "schema": "invoice"})
    assert state["records"] == state["result"]["records"]
    assert state["records"][0]["fields"]["total"]["value"] == "1245.50"


def test_the_context_and_a_pause_for_review(studio, server, invoice):
    client = get_sync_client(url=studio, api_key=None)
    chosen = {"profile": "tiny", "settings": {"vote.n": 2}, "review": True, "reopen": False}
    assistant = client.assistants.create("direct", context=chosen)["assistant_id"]
    shown = client.assistants.get_schemas(assistant)["context_schema"]["properties"]
    assert set(shown) == set(chosen) and "vote.n" in shown["settings"]["properties"]

    server.script = agreeing("$9,999.00") | {"extractor": {"total": "9,999.00"}}
    thread, start = client.threads.create()["thread_id"], {"document": "invoice.pdf", "question": QUESTION}
    (doubt,) = client.runs.wait(thread, assistant, input=start)["__interrupt__"]
    assert doubt["value"]["value"] == "$9,999.00" and client.threads.get(thread)["status"] == "interrupted"
    used = client.threads.get_state(thread)["values"]["run_settings"]
    tiny = resolve({"profile": "tiny"})
    assert (used["limits"], used["vote"]["n"], used["base_url"]) == (tiny.limits, 2, server.url)
    (doubt,) = client.runs.wait(thread, assistant, command={"resume": ["bad"]})["__interrupt__"]
    assert doubt["value"]["problem"]
    result = client.runs.wait(thread, assistant, command={"resume": TOTAL})["result"]
    assert (result["answer"], result["status"]) == (TOTAL, "reviewed")

    thread, start = client.threads.create()["thread_id"], {"document": "invoice.pdf", "schema": "invoice"}
    (doubt,) = client.runs.wait(thread, "extract", input=start, context={"review": True})["__interrupt__"]
    assert doubt["value"]["value"]["total"] == "9,999.00"
    (record,) = client.runs.wait(thread, "extract", command={"resume": {"total": TOTAL}})["records"]
    assert (record["fields"]["total"]["value"], record["fields"]["total"]["status"]) == (
        "1245.50",
        "reviewed",
    )

    with pytest.raises(Exception, match="only be set"):
        client.runs.wait(None, "extract", input=start, context={"settings": {"base_url": server.url}})
