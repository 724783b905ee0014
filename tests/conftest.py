import os
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

import docjury
from tests.samples import text_pdf
from tests.scripted_server import ScriptedServer
from tests.scripts import INVOICE, QUESTION, agreeing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own store, and none of the shell's settings."""
    for name in list(os.environ):
        if name.startswith("DOCJURY_") and name != "DOCJURY_THREADS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("DOCJURY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "home"


@pytest.fixture
def invoice(tmp_path):
    text_pdf(tmp_path / "invoice.pdf", [INVOICE])
    return tmp_path / "invoice.pdf"


@pytest.fixture
def server():
    """A scripted server on which every agent reads the invoice's total rightly."""
    with ScriptedServer(agreeing()) as scripted:
        yield scripted


@pytest.fixture
def ask(server, invoice):
    def run(graph, settings=None, question=QUESTION, document=invoice, **more):
        return docjury.ask(document, question, graph=graph, base_url=server.url, settings=settings, **more)

    return run


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, env=None):
        command = [sys.executable, "-m", "docjury", *map(str, arguments)]
        return subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | (env or {})
        )

    return run


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """The command line, in this process: its exit code, output and errors."""
    from docjury.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["docjury", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run
