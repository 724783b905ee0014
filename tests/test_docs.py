import re
import runpy
from pathlib import Path

import pytest

import docjury
from docjury.serving.profiles import load_profile
from docjury.settings.model import Auto, Budget, Extract, Mact, Orca, Search, Vote

ROOT = Path(__file__).parents[1]
DIAGRAMS = runpy.run_path(str(ROOT / "docs/diagrams.py"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


@pytest.mark.parametrize("page", DIAGRAMS["PAGES"], ids=lambda page: page.name)
def test_diagrams_are_those_of_the_code(page):
    assert "flowchart" in page.read_text()
    assert DIAGRAMS["redrawn"](page) == page.read_text(), "Run python docs/diagrams.py"


def test_the_python_example_runs(server, monkeypatch, capsys):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    monkeypatch.chdir(ROOT)
    server.script["extractor"] = {"invoice_number": "INV-20417", "date": "2026-03-12", "total": "1,245.50"}
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), flags=re.S)
    exec(example, {"__name__": "example"})
    assert "invoice_number='INV-20417'" in capsys.readouterr().out


def test_the_example_of_a_profile_loads(tmp_path):
    (example,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), flags=re.S)
    (tmp_path / "adapters/router").mkdir(parents=True)
    (tmp_path / "adapters/router/adapter_config.json").write_text('{"r": 32}')
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts/thinker.txt").write_text("{question}")
    (tmp_path / "mine.toml").write_text(example)
    assert load_profile(str(tmp_path / "mine.toml")).limits.pages_per_prompt == 3


@pytest.mark.parametrize("group", [Auto, Budget, Extract, Mact, Orca, Search, Vote])
def test_every_setting_is_listed(group):
    runs = re.findall(rf"`{group.__name__.lower()}\.\w+`(?:, `\.\w+`)*", MANUAL)
    assert set(group.model_fields) <= set(re.findall(r"\.(\w+)`", "".join(runs)))


def test_every_public_name_is_listed():
    assert [name for name in docjury.__all__ if not re.search(rf"(`|docjury\.){name}\b", MANUAL)] == []


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    headings = re.findall(r"^#+ (.*)$", prose, flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
