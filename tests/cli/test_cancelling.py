"""Ctrl-C stops the request at the model's server, and leaves a run that goes on from there."""

import json
import re
import signal
import subprocess
import sys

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
