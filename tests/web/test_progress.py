"""Following a question over HTTP and in the app, cancelling it, and going on with it."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.extraction import bills
from tests.scripted_server import Fail, hanging
from tests.scripts import QUESTION, TOTAL, asked
from tests.web.conftest import client_at
from tests.web.test_browser import address, tab  # noqa: F401


def asking(invoice, **more):
    return {"files": {"file": (invoice.name, invoice.read_bytes())}, "data": {"question": QUESTION, **more}}


def lines_of(response):
    return [json.loads(line) for line in response.text.splitlines()]


def test_progress_comes_as_lines_that_end_in_the_result(api, invoice):
    first, *steps, last = lines_of(api.post("/api/ask?progress=true", **asking(invoice, graph="orca")))
    assert (last["type"], last["result"]["answer"]) == ("result", TOTAL)
    assert first == {"type": "run", "run_id": last["result"]["run_id"]}
    assert steps == [{"type": "step", "node": node} for node in last["result"]["path"]]


@pytest.mark.parametrize("schema", ["invoice", ["statement", "invoice"], []])
def test_an_extraction_has_progress_too(open_app, server, tmp_path, schema):
    lines, record = bills.invoice()
    server.script |= {"extractor": record, "sorter": "invoice"}
    api = open_app({"extract": {"model": True}})
    form = asking(bills.pdf(tmp_path / "bill.pdf", lines)) | {"data": {"schema": schema}}
    *events, last = lines_of(api.post("/api/extract?progress=true", **form))
    assert {"type": "step", "node": "judge"} in events
    assert last["result"][0]["schema"] == "invoice"


def test_a_refusal_keeps_its_status_and_a_later_failure_is_the_last_line(api, server, invoice):
    assert api.post("/api/ask?progress=true", **asking(invoice, pages="9")).status_code == 400
    server.script["reader"] = Fail(404, "gone away")
    first, *_, last = lines_of(api.post("/api/ask?progress=true", **asking(invoice)))
    assert last["type"] == "error" and "gone away" in last["detail"]
    server.script["reader"] = f"Answer: {TOTAL}"
    assert api.post(f"/api/runs/{first['run_id']}/resume").json()["answer"] == TOTAL


@pytest.mark.slow
def test_a_client_without_progress_cancels_by_leaving(launch, server, invoice):
    reached = hanging(server, "reader")
    with client_at(launch()) as api:
        request = api.build_request("POST", "/api/ask", **asking(invoice))
        with closing(HTTPConnection(request.url.host, request.url.port)) as connection:
            connection.request("POST", "/api/ask", request.read(), dict(request.headers))
            assert reached.wait(60)
        assert server.requests[-1].hung_up.wait(60)


@pytest.mark.slow
def test_the_ask_screen_shows_the_agents_and_cancels_and_goes_on(tab, server, invoice):  # noqa: F811
    reached, page = hanging(server, "specialist"), tab("/ask")
    page.locator("input[type=file]").first.set_input_files(invoice)
    page.get_by_label("Question", exact=True).fill(QUESTION)
    page.get_by_text("Options").click()
    page.get_by_label("Method").select_option("orca")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator(".loading")).to_have_text("Table specialist…")
    expect(page.get_by_text("So far: Load, Thinker, Router")).to_be_visible()
    assert reached.wait(60)
    page.get_by_role("button", name="Cancel").click()
    assert server.requests[-1].hung_up.wait(60)
    page.get_by_role("button", name="Go on").click()
    expect(page.locator(".chosen-value")).to_have_text(TOTAL)
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    assert (len(asked(server, "thinker")), len(asked(server, "specialist"))) == (1, 2)
