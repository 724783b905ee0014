import pytest

import docjury
from tests.extraction import bills
from tests.scripted_server import ScriptedServer


@pytest.fixture
def extract(server, tmp_path):
    """Extracts a page of lines, or a file, with a reader that gives `reply`."""

    def run(document, reply, schema="invoice", **options):
        server.script["extractor"] = reply
        file = bills.pdf(tmp_path / "bill.pdf", document) if isinstance(document, list) else document
        return docjury.extract(file, schema, base_url=server.url, **options)

    return run


@pytest.fixture
def other_model():
    with ScriptedServer(model="another") as scripted:
        yield scripted
