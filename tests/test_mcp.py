import asyncio
import base64
import json
import os
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters

from docjury.documents.store import PageStore
from docjury.mcp.server import build
from tests.extraction import bills
from tests.samples import text_pdf
from tests.scripted_server import hanging
from tests.scripts import INVOICE, QUESTION, TOTAL


async def test_the_tools_keep_to_their_folder(server, tmp_path, invoice):
    (root := tmp_path / "root").mkdir()
    text_pdf(root / "own.pdf", [INVOICE])
    bills.pdf(root / "bill.pdf", bills.invoice()[0])
    (root / "link.pdf").symlink_to(invoice)
    options = ["--root", str(root), "--base-url", server.url, "--set", "extract.model=false"]
    process = StdioServerParameters(
        command=sys.executable, args=["-m", "docjury", "mcp", *options], env=dict(os.environ)
    )
    async with Client(process) as client:

        async def data(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools == {"ask", "extract", "check", "search", "page_image"}
        assert (await data("ask", path="own.pdf", question=QUESTION))["answer"] == TOTAL
        (record,) = (await data("extract", path="bill.pdf", schema="invoice"))["records"]
        assert record["fields"]["total"]["value"] == "196.80"
        assert TOTAL in str((await data("search", path="own.pdf", query="total due"))["matches"][0])
        (image,) = (await client.call_tool("page_image", {"path": "own.pdf"})).content
        assert base64.b64decode(image.data).startswith(b"\xff\xd8")
        more = {"ask": {"question": QUESTION}, "extract": {"schema": "invoice"}, "search": {"query": "total"}}
        more["check"] = {"schema": "invoice", "readings": [{"total": 1}]}
        for tool in tools:
            for path in ("../invoice.pdf", str(invoice), "link.pdf"):
                refusal = await client.call_tool(tool, {"path": path} | more.get(tool, {}))
                assert refusal.is_error and "Only files under" in refusal.content[0].text


async def test_the_text_states_each_doubt_before_the_data(server, tmp_path, invoice):
    lines, record = bills.invoice(total="198.60")
    bills.pdf(tmp_path / "bill.pdf", lines)
    question = {"path": invoice.name, "question": QUESTION, "graph": "direct"}
    async with Client(build(tmp_path, {"base_url": server.url})) as client:
        (only,) = (await client.call_tool("ask", question)).content
        assert json.loads(only.text)["status"] == "answered"

        server.script |= {"reader": "$9,999.00", "extractor": record}
        reply = await client.call_tool("ask", question)
        assert reply.content[0].text.startswith(
            f"In doubt, and needs review: {reply.structured_content['reason']}"
        )
        assert json.loads(reply.content[-1].text) == reply.structured_content

        doubts, _ = (await client.call_tool("extract", {"path": "bill.pdf", "schema": "invoice"})).content
        assert doubts.text.startswith("Page 1: In doubt, and needs review: The subtotal, 164.00, plus")
        assert "total: 198.60 (in doubt: The subtotal" in doubts.text and "vendor" not in doubts.text


@pytest.mark.parametrize(
    ("tool", "arguments", "slow", "step"),
    [
        ("ask", {"question": QUESTION, "graph": "direct"}, "reader", "Running reader"),
        ("extract", {"schema": "invoice"}, "extractor", "Running extractor"),
        ("search", {"query": "total"}, "text", "Opening the document"),
        ("page_image", {}, "image", "Opening the document"),
    ],
)
async def test_progress_goes_on_during_one_long_step(
    server, tmp_path, invoice, monkeypatch, tool, arguments, slow, step
):
    """The step does not end until the client has heard of it three times."""
    monkeypatch.setattr("docjury.mcp.progress.SECONDS_APART", 0.02)
    begun, enough, heard = threading.Event(), threading.Event(), []

    def held(work):
        def run(*given):
            begun.set()
            assert enough.wait(30)
            return work(*given)

        return run

    async def hear(progress, total, message):
        heard.extend([(progress, message)] * (begun.is_set() and message == step))
        if len(heard) >= 3:
            enough.set()

    if hasattr(PageStore, slow):
        monkeypatch.setattr(PageStore, slow, held(getattr(PageStore, slow)))
    else:
        server.script[slow] = held(lambda request: {"total": TOTAL} if tool == "extract" else TOTAL)
    async with Client(build(tmp_path, {"base_url": server.url})) as client:
        reply = await client.call_tool(tool, {"path": invoice.name, **arguments}, progress_callback=hear)
    assert not reply.is_error and len(heard) >= 3 and heard == sorted(set(heard))


@pytest.mark.parametrize("given", [{}, {"schema": ["statement", "invoice"]}])
async def test_extract_sorts_among_several_schemas_or_the_built_in_ones(server, tmp_path, given):
    lines, record = bills.invoice()
    server.script |= {"extractor": record, "sorter": "invoice"}
    bills.pdf(tmp_path / "bill.pdf", lines)
    async with Client(build(tmp_path, {"base_url": server.url})) as client:
        reply = await client.call_tool("extract", {"path": "bill.pdf", **given})
    assert [one["schema"] for one in reply.structured_content["records"]] == ["invoice"]


async def test_a_client_that_cancels_stops_the_models_request(server, tmp_path, invoice):
    reached = hanging(server, "reader")
    async with Client(build(tmp_path, {"base_url": server.url})) as client:
        call = asyncio.ensure_future(client.call_tool("ask", {"path": invoice.name, "question": QUESTION}))
        assert await asyncio.to_thread(reached.wait, 60)
        call.cancel()
        assert await asyncio.to_thread(server.requests[-1].hung_up.wait, 60)
