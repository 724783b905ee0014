"""Both pages in a real browser."""

import shutil

import pytest

import docjury
from docjury.reports.index import write_index
from tests.reports.conftest import HOSTILE
from tests.scripts import TOTAL, debating

pytestmark = pytest.mark.slow


@pytest.fixture
def visit():
    """Opens a file offline, and checks that it is whole, fits every screen and asks for nothing else."""
    from playwright.sync_api import sync_playwright

    assert shutil.which("chromium"), "These tests need a browser: apt-get install chromium"
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):

        def open_file(path):
            page, faults, fetched = browser.new_page(offline=True), [], []
            page.on("console", lambda message: faults.append(message.text))
            page.on("request", lambda request: fetched.append(request.url))
            page.goto(path.as_uri(), timeout=120_000)
            assert (faults, [url for url in fetched if not url.startswith("data:")]) == ([], [path.as_uri()])
            assert page.title() != "owned" and page.locator("script").count() == 0
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            for width in (390, 800, 1440):
                page.set_viewport_size({"width": width, "height": 900})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
            return page

        yield open_file


def test_the_report(visit, ask, server, tmp_path):
    server.script = debating("antithesis") | {"thesis": HOSTILE}
    run = docjury.show(ask("orca").run_id, html=tmp_path / "run.html")
    page = visit(tmp_path / "run.html")
    assert page.inner_text("h1") == TOTAL
    assert page.locator("#evidence img").is_visible() and HOSTILE in page.inner_text("#conversation")
    assert {step.node for step in run.steps} < set(page.locator(".node.visited text").all_text_contents())
    assert page.locator("#cost tbody tr").count() == len(run.steps)
    prompt = page.locator("#step-2 pre").first
    assert not prompt.is_visible()
    page.click("#step-2 summary")
    assert prompt.is_visible()
    # The policy holds even against a script that did get in.
    page.evaluate("""document.body.append(
        Object.assign(document.createElement("script"), {textContent: "document.title = 'owned'"}))""")
    assert page.title() != "owned"


def test_the_index(visit, rows, tmp_path):
    write_index(rows, tmp_path / "index.html", title="March")
    page = visit(tmp_path / "index.html")
    first = page.get_by_role("row").nth(1)
    value, crop = first.locator(".value").bounding_box(), first.locator("img").bounding_box()
    assert "doubtful.pdf" in first.text_content()
    assert value["x"] < crop["x"] and abs(value["y"] - crop["y"]) < crop["height"]
    assert HOSTILE in page.text_content("section")
