"""Ctrl-C stops the request at the model's server, and leaves a run that goes on from there."""

import json
import re
import signal
import subprocess
import sys

from tests.extraction import bills
from tests.scripted_server import hanging
from tests.scripts import QUESTION, TOTAL, asked


def interrupted(server, role, *arguments):
    """What a command said on standard error, when it was stopped during that role's call."""
    reached = hanging(server, role)
    command = [sys.executable, "-m", "docjury", *map(str, arguments), "--base-url", server.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(120)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert server.requests[-1].hung_up.wait(60)
    assert "Traceback" not in said
    return said


def test_ask(server, invoice, command):
    said = interrupted(server, "specialist", "ask", invoice, QUESTION, "--graph", "orca")
    assert "> table_specialist" in said
    code, out, _ = command("resume", re.search(r"docjury resume (\S+)", said)[1], "--json")
    assert (code, json.loads(out)["answer"], len(asked(server, "thinker"))) == (0, TOTAL, 1)


def test_extract(server, tmp_path, command):
    lines, server.script["extractor"] = bills.invoice()
    bill, out = bills.pdf(tmp_path / "bill.pdf", lines), tmp_path / "out.jsonl"
    arguments = ("extract", bill, "--schema", "invoice", "--out", out)
    said = interrupted(server, "extractor", *arguments)
    assert "> geometry" in said and "> extractor" in said
    code, _, again = command(*arguments, "--base-url", server.url)
    assert (code, json.loads(out.read_text())["status"]) == (0, "answered")
    assert "> extractor" in again and "> geometry" not in again
