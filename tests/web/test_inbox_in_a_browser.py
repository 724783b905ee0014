"""A month's inbox, from the pile to the decisions on what must not be paid, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.extraction import bills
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
