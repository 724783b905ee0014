import pytest

import docjury
from tests.batching.invoices import QUESTIONS, invoice_script, write_invoice
from tests.scripted_server import ScriptedServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("docjury.serving.client.BACKOFF_SECONDS", (0,))
    with ScriptedServer(invoice_script()) as scripted:
        yield scripted


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2, 10):
        write_invoice(tmp_path / "in" / f"{number}.pdf", number)
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rows.csv"


@pytest.fixture
def batch(server, folder, out, monkeypatch):
    monkeypatch.setenv("DOCJURY_PAGE_TEXT", "true")

    def run(questions=QUESTIONS, paths=folder, out=out, **options):
        usual = {"graph": "direct", "base_url": server.url, "report": False, "wait": 0}
        return docjury.batch(paths, questions, out=out, **usual | options)

    return run
