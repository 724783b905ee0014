"""The app's flows in a real browser."""

import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from docjury.service.jobs import Jobs
from tests.extraction import bills
from tests.scripts import QUESTION, SUBTOTAL, TOTAL, agreeing
from tests.web.conftest import client_at, started, until

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture
def address(launch):
    return launch("--set", "extract.model=false")


@pytest.fixture
def tab(address):
    """Opens a screen. Afterwards no script may have failed, and nothing may have gone to another address."""
    assert shutil.which("chromium"), "These tests need a browser: apt-get install chromium"
    base, faults = address.partition("#")[0], []
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda message: "Security Policy" in message.text and faults.append(message.text)
        )
        context.on("request", lambda request: base in request.url or faults.append(request.url))

        def opened(screen=None):
            page = context.new_page()
            page.goto(address)
            expect(page.locator("h1")).to_have_text("Jobs")
            if screen:
                page.goto(f"{base}#{screen.removeprefix('/api')}")
            return page

        yield opened
    assert faults == []


@pytest.fixture
def job(address):
    def run(folder, **task):
        with client_at(address) as api:
            until(api, path := started(api, folder, **task))
        return path

    return run


def press(page, *keys):
    for key in keys:
        expect(page.locator(".review:not([aria-busy])")).to_be_visible()
        page.keyboard.press(key)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def cell(page, place):
    return page.locator(f'[data-key="0 value {place}"]')


def choose(page, place):
    cell(page, place).click()
    expect(cell(page, place)).to_have_attribute("aria-current", "true")


def fits(page, name):
    """In both themes, wide and narrow. APP_SCREENSHOTS names a folder for pictures of each."""
    for scheme, width in (("dark", 390), ("dark", 900), ("light", 1440)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.querySelector('main').scrollWidth") <= width
        assert page.locator("img[src=x]").count() == 0
        if folder := os.environ.get("APP_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"))


def test_from_a_folder_to_a_signed_spreadsheet(tab, month):
    (month / f"{MARKUP}.pdf").write_text("No PDF")
    page = tab()
    fits(page, "no-jobs")
    page.get_by_role("link", name="New job").click()
    page.locator("[webkitdirectory]").set_input_files(month)
    page.get_by_label("Invoices").check()
    page.get_by_text("Edit the fields").click()
    fits(page, "new-job")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".badge.is-finished")).to_be_visible()
    expect(page.get_by_role("row").nth(1)).to_contain_text(f"Cannot read month/{MARKUP}.pdf")
    fits(page, "progress")

    page.locator("a.primary", has_text="Review").click()
    expect(page.locator(".box.value")).to_be_in_viewport()
    expect(page.locator(".chosen")).to_contain_text("199.80")
    fits(page, "review")
    for _ in range(30):
        if page.locator(".finished").is_visible():
            break
        press(page, "Enter")
        if page.get_by_role("dialog").is_visible():  # Enter alone does not accept a failed check.
            page.get_by_role("dialog").locator("button.primary").click()
            expect(page.get_by_role("dialog")).to_be_hidden()
            press(page)
    expect(page.locator(".finished")).to_be_visible()
    page.keyboard.press("Enter")

    page.get_by_label("Sample size").fill("4")
    page.get_by_role("button", name="Draw a sample").click()
    page.get_by_role("link", name="Check 4 values").click()
    expect(page.locator(".box.value").first).to_be_visible()
    press(page, "x", "Enter", "Enter", "Enter")
    page.get_by_role("link", name="Go to the sign-off").click()
    expect(page.locator(".bound")).to_contain_text("1 of 4 were wrong. With 95% confidence, at most 75.14%")
    fits(page, "sign-off")
    saved = {}
    for name in ("Spreadsheet", "Audit trail"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        download.value.save_as(path := month.parent / download.value.suggested_filename)
        saved[name] = path
    assert openpyxl.load_workbook(saved["Spreadsheet"])["Line items"].max_row == 7
    assert json.loads(saved["Audit trail"].read_text())["sign_off"]["sample"]["errors"] == 1


def test_typing_picking_rows_and_undo(tab, job, month):
    page = tab(f"{job(month, schema='invoice')}/review")
    choose(page, "line_items.1.amount")
    total = page.get_by_role("table", name="Line items").locator("tfoot td").last
    expect(total).to_have_text("164.00")
    press(page, "5", "1", "Enter")
    expect(total).to_have_text("165.00")
    press(page, "u")
    expect(total).to_have_text("164.00")
    press(page, "ArrowDown", "Delete")
    expect(total).to_have_text("132.00")
    press(page, "i", "e")
    page.keyboard.type(MARKUP)
    press(page, "Enter")
    expect(cell(page, "line_items.3.description")).to_contain_text(MARKUP)

    choose(page, "subtotal")
    press(page, "w")
    box = page.locator(".box.value").bounding_box()
    x, y = box["x"] + box["width"] - 12, box["y"] + box["height"] / 2
    for place, start in (("discount", x), ("charges", box["x"] - 4)):
        choose(page, place)
        press(page, "w")
        page.mouse.move(start, y - 3)
        page.mouse.down()
        page.mouse.move(x if start == x else x + 16, y if start == x else y + 4)
        page.mouse.up()
        expect(cell(page, place)).to_contain_text("164.00")
        expect(page.locator(".box.value")).to_be_in_viewport()
    page.reload()
    expect(cell(page, "charges")).to_contain_text("164.00")
    fits(page, "edited")


def test_two_tabs_do_not_overwrite_each_other(tab, job, month):
    screen = f"{job(month, schema='invoice')}/review"
    first, second = tab(screen), tab(screen)
    for page in (first, second):
        choose(page, "total")
    press(first, "7", "Enter")
    press(second, "8", "Enter")
    expect(second.get_by_role("alert")).to_contain_text("Not saved (8)")
    expect(cell(second, "total").locator(".text")).to_have_text("7")


def test_a_split_is_read_again(tab, job, tmp_path):
    bills.pdf(tmp_path / "in/two.pdf", bills.invoice("HS-3", total="1.00")[0], bills.invoice("HS-4")[0])
    page = tab(f"{job(tmp_path / 'in', schema='invoice')}/review")
    page.get_by_role("button", name="Change the split").first.click()
    page.get_by_label("The first page of each document").fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("being read again")
    page.get_by_role("link", name="Progress").click()
    page.locator(".badge.is-finished").wait_for()
    page.get_by_role("link", name="Review").first.click()
    expect(page.locator(".record h3").first).to_have_text("Pages 1 to 2")


def test_the_rival_of_an_answer_is_taken_with_one_key(tab, job, server, invoice, tmp_path):
    server.script["reader"] = f"Answer: {SUBTOTAL}"
    (folder := tmp_path / "in").mkdir()
    shutil.copy(invoice, folder)
    page = tab(f"{job(folder, questions=[{'name': 'total', 'question': QUESTION, 'type': 'money'}])}/review")
    expect(page.locator(".box.rival")).to_be_in_viewport()
    fits(page, "rival")
    press(page, "r")
    expect(page.locator(".finished")).to_contain_text("Nothing is left")
    page.get_by_label("Show all").check()
    expect(page.locator(".chosen-value")).to_contain_text(TOTAL)


def test_ask(tab, invoice):
    page = tab("/ask")
    page.get_by_label("Question", exact=True).fill(f"{QUESTION} {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose")
    page.locator("input[type=file]").first.set_input_files(invoice)
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator(".chosen-value")).to_have_text(TOTAL)
    expect(page.locator(".box.value")).to_be_in_viewport()
    page.get_by_text("The agents' steps").click()
    expect(page.locator(".turn").first).to_contain_text(TOTAL)
    fits(page, "ask")


def test_ask_takes_several_documents_and_a_follow_up(tab, server, month):
    page, server.script = tab("/ask"), agreeing("196.80")
    page.locator("input[type=file]").first.set_input_files(sorted(month.iterdir()))
    for question, file in (
        ("What is the total of invoice HS-1?", "right.pdf"),
        ("And for HS-2?", "wrong.pdf"),
    ):
        page.get_by_label("Question", exact=True).fill(question)
        page.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator("article").first.locator(".quote").first).to_contain_text(file)
        expect(page.locator(".paper img")).to_have_attribute("alt", f"Page 1 of {file}")
        server.script = agreeing("199.80")
    expect(page.locator("article").first).to_contain_text("What is the total of invoice HS-2?")
    fits(page, "follow-up")


def test_a_locked_pdf_is_reviewed_once_its_password_is_typed(tab, server, command, tmp_path):
    bills.pdf(tmp_path / "locked.pdf", bills.invoice(total="911.11")[0], password="sesame")
    options = ("--schema", "invoice", "--set", "extract.model=false", "--base-url", server.url)
    command("extract", "locked.pdf", "--out", "out.jsonl", *options, "--password", "sesame")
    command("correct", "out.jsonl", "locked.pdf", "customer=Whispered Ltd", "--password", "sesame")
    page = tab(f"/jobs/{Jobs({}).adopt(tmp_path / 'out.jsonl')}/review")
    page.get_by_label("This PDF is locked").fill("sesame")
    expect(cell(page, "customer")).to_contain_text("Tern Ferries")
    page.get_by_role("button", name="Unlock").click()
    expect(cell(page, "customer")).to_contain_text("Whispered Ltd")
    expect(page.get_by_alt_text("Page 1 of")).to_be_visible()
    cell(page, "total").click()
    press(page, "x")
    expect(page.locator("[role=alert]")).to_have_count(0)
    assert "absent" in command("export", "out.jsonl", "audit")[1]
