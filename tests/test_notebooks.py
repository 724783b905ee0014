"""The notebooks, run against the scripted server."""

import runpy
from pathlib import Path

import pytest

from tests.scripts import debating

pytestmark = pytest.mark.slow
FOLDER = Path(__file__).parents[1] / "notebooks"
EXPECTED = {
    "1-first-question": ["data:image/jpeg", "'status': 'answered'", "$1,245.50"],
    "2-orca-debate": ["tax is left out", "$1,150.00 after evaluator", "evaluator > sanity_checker > cite"],
    "3-mact-loop": ["path 1 executor | corrections: 1", "2/2: $1,245.50", "'passed': True"],
    "4-evaluation": ["'direct':", "'auto':", "text/markdown", "image/png"],
    "5-extraction": ["needs_review", "data:image/jpeg", "'reviewed_by': 'notebook'"],
    "6-langgraph": ["'Came by post'", "is no value", "paid $1,245.50", 'error\n{"status": "reviewed"'],
}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(path, server, monkeypatch):
    server.script = debating("thesis") | {"extractor": {}}
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    notebook = runpy.run_path(str(FOLDER / "refresh.py"))["execute"](path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "\n".join(
        f"{kind} {data}" for output in outputs for kind, data in output.get("data", output).items()
    )
    assert [part for part in EXPECTED[path.stem] if part not in shown] == []
