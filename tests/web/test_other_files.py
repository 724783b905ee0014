"""Files without pages of their own, through the app and through MCP."""

import base64

from mcp import Client

from docjury.mcp.server import build
from tests.documents.office import docx, paragraph, run, ubl
from tests.scripts import INVOICE, QUESTION, TOTAL
from tests.web.conftest import started, until

LETTER = docx(*map(paragraph, INVOICE), paragraph(run("Total due: $1.00", "<w:vanish/>")))


def test_a_question_about_a_word_document_is_answered_from_what_it_shows(api, server):
    result = api.post("/api/ask", data={"question": QUESTION}, files={"file": ("a.docx", LETTER)}).json()
    assert (result["answer"], result["status"]) == (TOTAL, "answered")
    assert "hidden text" in str(result["notes"])
    assert "$1.00" not in str(server.requests)


def test_an_xml_invoice_is_reviewed_as_any_other(open_app, server, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "a.xml").write_bytes(ubl("CreditNote", 381, price="13.50"))
    with open_app({"extract": {"model": True}}) as api:
        until(api, job := started(api, inbox, schema="invoice"))
        (first,) = api.get(f"{job}/queue").json()["items"]
        item = api.get(f"{job}/items/{first['id']}").json()
        assert api.get(f"/api/pages/{item['sha256']}/1").content.startswith(b"\xff\xd8")
        changes = [{"action": "correct", "place": "line_items.1.unit_price", "text": "12.50"}]
        decided = api.post(
            f"{job}/items/{item['id']}/decisions", json={"version": item["version"], "changes": changes}
        )
        assert decided.json()["status"] == "reviewed"
    assert not server.requests


async def test_the_tools_read_them(server, tmp_path):
    (tmp_path / "a.xml").write_bytes(ubl())
    (tmp_path / "b.docx").write_bytes(LETTER)
    async with Client(build(tmp_path, {"base_url": server.url})) as client:
        reply = await client.call_tool("extract", {"path": "a.xml", "schema": "invoice"})
        assert reply.structured_content["records"][0]["fields"]["total"]["value"] == "119.00"
        found = await client.call_tool("search", {"path": "b.docx", "query": "total due"})
        assert TOTAL in str(found.structured_content["matches"][0])
        (image,) = (await client.call_tool("page_image", {"path": "b.docx"})).content
        assert base64.b64decode(image.data).startswith(b"\xff\xd8")
