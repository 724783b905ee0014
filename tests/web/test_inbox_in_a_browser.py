"""A month's inbox, from the pile to the decisions on what must not be paid, in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from docjury.schemas.loading import built_in_text
from docjury.service.jobs import Jobs
from tests.extraction import bills
from tests.ledger.conftest import NEW, OLD, Office
from tests.review.test_locked import bill
from tests.web.test_browser import address, cell, fits, job, press, tab  # noqa: F401
from tests.web.test_inbox import inbox  # noqa: F401

pytestmark = pytest.mark.slow
# ruff: noqa: F811


def file_row(page, name):
    return page.locator(".files tr", has_text=name)


def test_a_mixed_pile_is_sorted_and_a_person_sorts_one_anew(tab, inbox, home):
    page = tab("/new")
    expect(page.get_by_label("A mixed pile")).to_be_checked()
    page.locator(".drop input").first.set_input_files(sorted(inbox.iterdir()))
    page.get_by_role("checkbox", name="Statement").uncheck()
    fits(page, "new-pile")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Finished, but 1 failed")).to_be_visible()
    assert json.loads(next(home.glob("jobs/*/job.json")).read_text())["task"]["schemas"] == [
        "invoice",
        "receipt",
    ]
    for name, shown in (
        ("credit.xml", "Invoice"),
        ("lease.docx", "Skipped"),
        ("torn.pdf", "Failed"),
        ("a.pdf", "Read"),
    ):
        expect(file_row(page, name)).to_contain_text(shown)
    fits(page, "sorted-pile")

    page.get_by_label("Open lease.docx").click()
    expect(page.get_by_text("To have it read, choose its kind")).to_be_visible()
    fits(page, "skipped-document")
    page.locator(".entry", has_text="letter.pdf").click()
    expect(page.get_by_role("heading", name="Its kind is in doubt")).to_be_visible()
    press(page, "Enter")
    page.locator(".entry", has_text="bill.pdf").click()
    expect(cell(page, "invoice_number")).to_contain_text("HS-1")
    page.get_by_label("Read as").select_option("receipt")
    page.get_by_role("button", name="Read it so").click()
    expect(cell(page, "change")).to_be_attached()
    expect(cell(page, "total")).to_contain_text("196.80")
    expect(page.get_by_text("being read again")).to_have_count(0)
    page.get_by_role("link", name="Progress").click()
    expect(file_row(page, "bill.pdf")).to_contain_text("Receipt")
    expect(file_row(page, "letter.pdf")).to_contain_text("A person chose to skip it")


def test_a_resent_invoice_a_new_account_and_an_unknown_vendor(tab, tmp_path):
    office = Office(tmp_path)
    (tmp_path / "vendors.csv").write_text("Name,Account\nHarbour Supply Ltd,07001\n")
    lists = "\nlists:\n  vendors: {file: vendors.csv, match: {vendor: Name}, add: {account: Account}}\n"
    (schema := tmp_path / "own.yaml").write_text(built_in_text("invoice") + lists)
    first = office.bill("feb/first.pdf", "A-1", iban=OLD)
    office.run("feb", schema=schema)
    office.bill("mar/moved.pdf", "A-2", iban=NEW)
    office.bill("mar/stranger.pdf", "G-1", vendor="Gull Paints Ltd")
    shutil.copy(first, tmp_path / "mar/again.pdf")
    office.reads_like("again", "first")
    office.run("mar", schema=schema)
    page = tab(f"/jobs/{Jobs({}).adopt(tmp_path / 'mar.jsonl')}/review")
    card = page.locator(".chosen")

    page.locator(".entry", has_text="again.pdf").click()
    expect(card).to_contain_text("feb.jsonl")
    expect(page.locator(".listed")).to_have_text("07001")
    fits(page, "earlier-duplicate")
    press(page, "Enter")

    page.locator(".entry", has_text="moved.pdf").click()
    expect(card.locator(".iban")).to_have_text(["GB29 NWBK 6016 1331 9268 19", "DE89 3704 0044 0532 0130 00"])
    fits(page, "new-account")
    page.get_by_role("button", name="Do not pay it").click()
    page.get_by_role("dialog").get_by_role("button", name="Skip it").click()
    expect(page.locator(".entry", has_text="moved.pdf")).to_contain_text("skipped")
    press(page, "u")
    expect(card).to_contain_text("A new bank account")
    press(page, "Enter")
    page.keyboard.press("Enter")  # A run of this key accepts nothing so grave.
    page.get_by_role("dialog").get_by_label("Note").fill("Rang their office")
    fits(page, "accepting-an-account")
    page.get_by_role("dialog").get_by_role("button", name="Accept the account").click()

    expect(card).to_contain_text("The list vendors has no row")
    fits(page, "failed-lookup")
    press(page, "Enter")
    page.get_by_role("dialog").get_by_role("button", name="Accept without a match").click()
    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    office.bill("apr/later.pdf", "A-3", iban=NEW)
    assert office.run("apr", schema=schema)["later"]["status"] == "answered"


def test_a_locked_pdf_is_given_its_password(tab, job, tmp_path):
    bill(tmp_path / "in/locked.pdf", password="sesame")
    bills.pdf(tmp_path / "in/open.pdf", bills.invoice()[0])
    page = tab(job(tmp_path / "in", schema="invoice") + "/")
    expect(page.get_by_text("Needs 1 password")).to_be_visible()
    fits(page, "locked-file")
    page.get_by_label("Unlock locked.pdf").click()
    page.get_by_label("Password").fill("barley")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("not the password of locked.pdf")
    page.get_by_label("Password").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator(".files .is-read")).to_have_count(2)
    assert "sesame" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
