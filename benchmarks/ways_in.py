"""Seconds for each feature through each way in, on a small input and a large one.

Run: python -m benchmarks.ways_in SHORT.pdf LONG.pdf [--only ask job]

A scripted server replies at once. Each cell has a store of its own, so it reads its document afresh. The app and the
MCP server are up and warm in this process, while each command starts cold. A dash marks what a way in does not offer.
"""

import argparse
import asyncio
import base64
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from fastapi.testclient import TestClient
from mcp import Client

import docjury
from docjury.mcp import server as mcp_server
from docjury.web import app
from tests.extraction import bills
from tests.scripted_server import ScriptedServer
from tests.scripts import agreeing

WAYS = ("Python", "command", "HTTP", "chat", "MCP", "tool")
QUESTION = "What were the total revenues?"
PAGES, DOCUMENTS = (2, 40), (20, 200)


class Ways:
    """One fresh store, and each way into it."""

    def __init__(self, server, api, folder):
        self.server, self.api, self.folder, self.chosen = server, api, folder, {"base_url": server.url}

    def command(self, *words, model=True):
        words = [sys.executable, "-m", "docjury", *map(str, words), *["--base-url", self.server.url] * model]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    def http(self, method, route, **options):
        return self.api.request(method, route, **options).raise_for_status()

    def form(self, route, file, **fields):
        return self.http("POST", route, files={"file": (file.name, file.read_bytes())}, data=fields)

    def chat(self, file):
        data = f"data:application/pdf;base64,{base64.b64encode(file.read_bytes()).decode()}"
        parts = [
            {"type": "file", "file": {"filename": file.name, "file_data": data}},
            {"type": "text", "text": QUESTION},
        ]
        self.http(
            "POST",
            "/v1/chat/completions",
            json={"model": "auto", "messages": [{"role": "user", "content": parts}]},
        )

    def mcp(self, tool, file, **arguments):
        async def call():
            async with Client(mcp_server.build(file.parent, self.chosen)) as client:
                reply = await client.call_tool(tool, {"path": file.name, **arguments})
                assert not reply.is_error, reply

        asyncio.run(call())

    def tool(self, file, **arguments):
        json.loads(docjury.as_tool(file.parent, **self.chosen).invoke({"document": file.name, **arguments}))

    def job(self, files):
        route = f"/api/jobs/{self.http('POST', '/api/jobs', json={'schema': 'invoice'}).json()['id']}"
        for file in files:
            self.form(f"{route}/files", file)
        self.http("POST", f"{route}/start")
        while (state := self.http("GET", route).json()["state"]) in ("waiting", "running"):
            time.sleep(0.25)
        assert state == "finished"
        return route


def asking(ways, file):
    ways.server.script = agreeing("1,234")
    return {
        "Python": [lambda: docjury.ask(file, QUESTION, **ways.chosen)],
        "command": [lambda: ways.command("ask", file, QUESTION)],
        "HTTP": [lambda: ways.form("/api/ask", file, question=QUESTION)],
        "chat": [lambda: ways.chat(file)],
        "MCP": [lambda: ways.mcp("ask", file, question=QUESTION)],
        "tool": [lambda: ways.tool(file, question=QUESTION)],
    }


def searching(ways, file):
    return {"MCP": [lambda: ways.mcp("search", file, query=QUESTION), lambda: ways.mcp("page_image", file)]}


def _statement(ways, count):
    pages, records = bills.statement(count)
    ways.server.script = {"extractor": lambda request: records[bills.pages_in(request)[0] - 1]}
    whole = {key: value for record in records for key, value in record.items() if value}
    whole["line_items"] = [row for record in records for row in record["line_items"]]
    return bills.pdf(ways.folder / "in/statement.pdf", *pages, edges=bills.STATEMENT_EDGES), whole


def extracting(ways, count):
    file, _ = _statement(ways, count)
    return {
        "Python": [lambda: docjury.extract(file, "statement", **ways.chosen)],
        "command": [lambda: ways.command("extract", file, "--schema", "statement")],
        "HTTP": [lambda: ways.form("/api/extract", file, schema="statement")],
        "MCP": [lambda: ways.mcp("extract", file, schema="statement")],
        "tool": [lambda: ways.tool(file, schema="statement")],
    }


def checking(ways, count):
    file, reading = _statement(ways, count)
    (saved := ways.folder / "reading.json").write_text(json.dumps(reading))
    return {
        "Python": [lambda: docjury.check(file, "statement", reading)],
        "command": [
            lambda: ways.command("check", file, "--schema", "statement", "--readings", saved, model=False)
        ],
        "HTTP": [lambda: ways.form("/api/check", file, schema="statement", readings=json.dumps(reading))],
        "MCP": [lambda: ways.mcp("check", file, schema="statement", readings=[reading])],
    }


def working_a_job(ways, count):
    """The server gives no invoice's number, so each is held for review."""
    inbox, out, audit, job = ways.folder / "in", ways.folder / "out.xlsx", ways.folder / "out.audit.json", []
    files = [bills.pdf(inbox / f"{at}.pdf", bills.invoice(f"A-{at}")[0]) for at in range(count)]
    ways.server.script = {"extractor": bills.invoice()[1] | {"invoice_number": None}}

    def decide():
        item = f"{job[0]}/items/{ways.http('GET', f'{job[0]}/queue').json()['items'][0]['id']}"
        change = {"action": "correct", "place": "invoice_number", "text": "A-0"}
        body = {"version": ways.http("GET", item).json()["version"], "changes": [change]}
        ways.http("POST", f"{item}/decisions", json=body)

    extract = ["extract", inbox, "--schema", "invoice", "--out", out]
    return {
        "Python": [
            *[lambda: docjury.extract_batch(inbox, "invoice", out, **ways.chosen)] * 2,
            lambda: docjury.correct(out, "0.pdf", {"invoice_number": "A-0"}),
            lambda: docjury.open_review(out).export(audit),
            lambda: docjury.verify_audit(audit, out, inbox),
            lambda: docjury.show(docjury.runs()[0].run_id, html=ways.folder / "run.html"),
            lambda: docjury.delete_runs(all=True),
        ],
        "command": [
            *[lambda: ways.command(*extract)] * 2,
            lambda: ways.command("correct", out, "0.pdf", "invoice_number=A-0", model=False),
            lambda: audit.write_text(ways.command("export", out, "audit", model=False)),
            lambda: ways.command("verify", audit, out, inbox, model=False),
            lambda: ways.command(
                "show", docjury.runs()[0].run_id, "--html", ways.folder / "run.html", model=False
            ),
            lambda: ways.command("runs", "delete", "--all", model=False),
        ],
        "HTTP": [
            lambda: job.append(ways.job(files)),
            None,
            decide,
            lambda: [ways.http("GET", f"{job[0]}/export/{kind}") for kind in ("audit.json", "xlsx")],
            None,
            lambda: ways.http("GET", f"/api/runs/{docjury.runs()[0].run_id}"),
            lambda: ways.http("DELETE", job[0]),
        ],
    }


@contextmanager
def fresh(server):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DOCJURY_HOME"] = str(Path(scratch, "home"))
        signed = {"Authorization": "Bearer benchmark"}
        with TestClient(
            app.build({"base_url": server.url}, "benchmark"), "http://127.0.0.1:8470", headers=signed
        ) as api:
            yield Ways(server, api, Path(scratch))


def seconds(step):
    began = time.monotonic()
    step()
    return time.monotonic() - began


def column(server, feature, given, way):
    with fresh(server) as ways:
        return [step and seconds(step) for step in feature(ways, given).get(way, ())]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs=2)
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    files = [file.resolve() for file in options.files]
    features = [
        (["ask"], asking, files),
        (["search", "page image"], searching, files),
        (["extract"], extracting, PAGES),
        (["check"], checking, PAGES),
        (["job", "rerun", "correct", "export", "verify", "show", "delete"], working_a_job, DOCUMENTS),
    ]
    print("| Feature | Input |", " | ".join(WAYS), "|\n" + "|---" * (len(WAYS) + 2) + "|")
    with ScriptedServer(keep_images=False) as server:
        for names, feature, inputs in (
            one for one in features if not options.only or one[0][0] in options.only
        ):
            column(server, feature, inputs[0], "Python")  # To warm this process.
            for given in inputs:
                columns = [column(server, feature, given, way) for way in WAYS]
                for at, name in enumerate(names):
                    cells = (f"{one[at]:.2f}" if one and one[at] else "-" for one in columns)
                    print(f"| {name} | {getattr(given, 'name', given)} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
