"""Starting, changing and stopping a job, and asking, in a real browser."""

import openpyxl
import pytest
from playwright.sync_api import expect

import docjury
from docjury.errors import ModelUnavailable
from docjury.values.grammar import SETTLED_BY_LOCALE
from tests.extraction import bills
from tests.scripts import OPEN_QUESTION, TOTAL, agreeing, debating
from tests.web.conftest import client_at
from tests.web.test_browser import address, fits, job, tab  # noqa: F401

pytestmark = pytest.mark.slow
# ruff: noqa: F811


def hold_uploads(page):
    held = []
    page.route(
        "**/files", lambda route: held.append(route) if route.request.method == "POST" else route.fallback()
    )
    return held


def release(page, held):
    held[0].continue_()
    page.unroute("**/files")


def test_a_jobs_files_are_added_replaced_and_removed(tab, address, month, tmp_path):
    (broken := tmp_path / "broken.pdf").write_text("No PDF")
    (misnamed := tmp_path / "a\tb.pdf").write_text("No PDF")
    page = tab("/new")
    held, chooser = hold_uploads(page), page.locator(".drop input").first
    chooser.set_input_files(sorted(month.iterdir()))
    with page.expect_request("**/files"):
        page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelling")).to_be_visible()
    release(page, held)
    expect(page.get_by_text("No jobs yet")).to_be_visible()

    page.get_by_role("link", name="New job").click()
    chooser.set_input_files([broken, misnamed])
    page.get_by_label("Invoices").check()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("None of its files could be read")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Not added: a b.pdf")).to_contain_text("no name for a file")
    expect(page.locator(".badge.is-finished")).to_have_count(0)
    fits(page, "failed-job")

    held = hold_uploads(page)
    with page.expect_request("**/files"):
        chooser.set_input_files(month / "right.pdf")
    chooser.set_input_files(month / "wrong.pdf")
    expect(page.get_by_text("Copying file 1 of 2")).to_be_visible()
    release(page, held)
    expect(page.get_by_text("Finished, but 1 failed")).to_be_visible()
    expect(page.locator(".files .is-read")).to_have_count(2)
    fits(page, "partly-failed-job")

    bills.pdf(broken, bills.invoice("HS-9")[0])
    with page.expect_file_chooser() as choosing:
        page.get_by_label("Replace broken.pdf").click()
    choosing.value.set_files(broken)
    expect(page.locator(".files .is-read")).to_have_count(3)
    page.get_by_label("Remove wrong.pdf").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator(".files .is-read")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the spreadsheet").click()
    download.value.save_as(saved := tmp_path / "saved.xlsx")
    assert [row[0] for row in openpyxl.load_workbook(saved).worksheets[0].values][1:] == [
        "broken.pdf",
        "right.pdf",
    ]

    with client_at(address) as api:
        path = f"/api/jobs/{api.get('/api/jobs').json()[0]['id']}"
        api.post(f"{path}/files", files={"file": ("late.pdf", (month / "wrong.pdf").read_bytes())})
        expect(page.get_by_text("1 of 3 files not read yet")).to_be_visible()
        api.put(path, json={"schema": "invoice", "locale": "de_DE"}).raise_for_status()
    page.get_by_role("button", name="Save and read again").click()
    page.get_by_role("button", name="show the newer version").click()
    expect(page.get_by_label("Number and date format")).to_have_value("de_DE")
    page.get_by_role("button", name="Save and read again").click()
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("button", name="Download")).to_be_visible()
    fits(page, "jobs")


def test_asking_keeps_to_the_chosen_file_and_survives_a_reload(tab, server, invoice, tmp_path):
    bills.pdf(two := tmp_path / "two.pdf", bills.invoice("HS-1")[0], bills.invoice("HS-2", total="199.80")[0])
    page, server.script = tab("/ask"), agreeing("199.80")
    chooser, pages, card = (
        page.locator(".drop input").first,
        page.get_by_label("Pages, as in"),
        page.locator("article"),
    )

    def ask(question, turns):
        page.get_by_label("Question", exact=True).fill(question)
        page.keyboard.press("Enter")
        expect(card).to_have_count(turns)

    chooser.set_input_files(two)
    pages.fill("2")
    ask("What is the total?", 1)
    expect(card.locator(".about")).to_have_text("Read from two.pdf, only pages 2")
    pages.fill("")
    ask("And what is the subtotal of HS-1?", 2)
    followed = page.evaluate("JSON.parse(sessionStorage.conversation).turns.at(-1).run")
    assert 1 in docjury.show(followed).result.document.pages_read

    pages.fill("2")
    page.route("**/api/ask?*", lambda route: None, times=1)
    with page.expect_request("**/api/ask?*"):
        pages.press("Enter")
    chooser.set_input_files(invoice)
    expect(page.locator("#toast")).to_contain_text("that question was dropped")
    expect(pages).to_have_value("")
    server.script = debating("antithesis\nThe subtotal leaves out the tax.")
    page.get_by_text("Options").click()
    page.get_by_label("Method").select_option("orca")
    ask(OPEN_QUESTION, 3)
    expect(card.first.locator(".about")).to_have_text(f"Read from {invoice.name}")

    page.reload()
    expect(card.first.locator(".debate")).to_contain_text("The subtotal leaves out the tax.")
    server.script = agreeing()
    ask("What is the total due?", 4)
    expect(card.first.locator(".chosen-value")).to_have_text(TOTAL)
    expect(card.first.locator(".basis")).to_contain_text("a label that means what was asked")
    fits(page, "conversation")

    status = {
        "state": "to_download",
        "model": "m",
        "person": "p",
        "advice": ModelUnavailable.ADVICE + SETTLED_BY_LOCALE,
    }
    page.route("**/api/status", lambda route: route.fulfill(json=status))
    page.get_by_role("link", name="Jobs").click()
    expect(page.locator("#advice")).to_contain_text("not here yet")
    expect(page.locator("#advice")).not_to_contain_text("--")
    status |= {"state": "downloading", "advice": "1.20 GB of m have arrived."}
    expect(page.locator("#advice")).to_contain_text("being downloaded. 1.20 GB")
