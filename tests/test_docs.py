import re
import runpy
from pathlib import Path

import pytest

from docjury.settings.model import Auto, Budget, Extract, Mact, Orca, Search, Vote

ROOT = Path(__file__).parents[1]
DIAGRAMS = runpy.run_path(str(ROOT / "docs/diagrams.py"))


@pytest.mark.parametrize("page", DIAGRAMS["PAGES"], ids=lambda page: page.name)
def test_diagrams_are_those_of_the_code(page):
    assert "flowchart" in page.read_text()
    assert DIAGRAMS["redrawn"](page) == page.read_text(), "Run python docs/diagrams.py"


@pytest.mark.parametrize("name", ["usage.md", "graphs.md", "extraction.md", "long-documents.md"])
def test_python_examples_run(name, server, monkeypatch):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    monkeypatch.setattr("docjury.nodes.mact.tools._registered", {})
    monkeypatch.chdir(ROOT)
    server.script["extractor"] = {"invoice_number": "A-1", "date": "2026-03-14", "total": "1,245.50"}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text(), flags=re.S):
        sent = len(server.requests)
        exec(example, {"__name__": "example"})
        assert len(server.requests) > sent


@pytest.mark.parametrize("group", [Auto, Budget, Extract, Mact, Orca, Search, Vote])
def test_every_setting_is_listed(group):
    rows = re.findall(
        rf"^\| `{group.__name__.lower()}\..*?\|", (ROOT / "docs/settings.md").read_text(), flags=re.M
    )
    assert set(group.model_fields) <= set(re.findall(r"\.(\w+)`", "".join(rows)))
