"""Reviewing and signing off in a real browser."""

import pytest
from playwright.sync_api import expect

from docjury.service.jobs import Jobs
from tests.extraction import bills
from tests.review.conftest import Checked, column
from tests.web.test_browser import MARKUP, address, cell, choose, fits, job, press, tab  # noqa: F401

pytestmark = pytest.mark.slow
LINES, RIGHT = bills.invoice("HS-1")


@pytest.fixture
def output(tmp_path):
    return Checked(tmp_path)


@pytest.fixture
def show(tab, output):  # noqa: F811
    return lambda screen: tab(f"/jobs/{Jobs({}).adopt(output.run().out)}/{screen}")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    press(page)


def typed_during_a_save(page, first, then):
    """The save that `first` starts is answered only once `then` is done."""
    held = []
    page.route("**/decisions", lambda route: held.append(route), times=1)
    with page.expect_request("**/decisions"):
        page.keyboard.type(first)
    then()
    assert page.locator(".review").get_attribute("aria-busy")
    held[0].continue_()
    press(page)


def test_keys_wait_for_a_save_and_never_land_elsewhere(show, output):
    output.add("a", LINES, RIGHT | {"invoice_number": "HS-7", "total": "198.60"})
    page = show("review")
    choose(page, "invoice_number")

    def type_the_total():
        cell(page, "total").click()
        page.keyboard.type("196.89")
        page.keyboard.press("Backspace")
        page.keyboard.type("0\n")

    typed_during_a_save(page, "eHS-1\n", type_the_total)
    fields = output["a"]["fields"]
    assert (fields["invoice_number"]["answer"], fields["total"]["answer"]) == ("HS-1", "196.80")

    page.get_by_label("Show all").check()
    choose(page, "tax")
    width = page.locator(".paper").get_attribute("style")
    page.keyboard.type("-5")
    expect(page.get_by_label("Value of Tax")).to_have_value("-5")
    assert page.locator(".paper").get_attribute("style") == width
    # The sum now fails, so the tax stays chosen. What was typed ahead was not meant for it.
    typed_during_a_save(page, "\n", lambda: page.keyboard.type("77\n"))
    expect(page.get_by_role("alert")).to_contain_text("was not used: 77")
    assert output["a"]["fields"]["tax"]["answer"] == "-5"


def test_rivals_rows_signs_and_a_failing_sum(show, output):
    lines, read = bills.invoice("HS-1", total="199.80")
    output.add("a", lines, read | {"customer": MARKUP, "order_number": "HS-1"}, read | {"order_number": None})
    page = show("review")
    choose(page, "date")
    expect(page.locator(".basis")).to_contain_text("label")
    for place, rival in (("customer", "Tern Ferries Ltd"), ("order_number", "No value")):
        choose(page, place)
        expect(page.locator(".rival-value")).to_have_text(rival)
        fits(page, f"rival-{place}")
        press(page, "r")
    assert [output["a"]["data"][name] for name in ("customer", "order_number")] == ["Tern Ferries Ltd", None]

    click(page, "Turn the signs")
    assert column(output["a"], "amount") == ["-50.00", "-32.00", "-82.00"]
    press(page, "u")
    choose(page, "line_items.2.amount")
    box = page.locator(".box.value").bounding_box()
    click(page, "Add from the page")
    page.mouse.click(box["x"] + 2, box["y"] + box["height"] * 1.1)
    expect(cell(page, "line_items.3.description")).to_have_attribute("aria-current", "true")
    assert column(output["a"], "amount") == ["50.00", "32.00", None, "82.00"]
    press(page, "u")
    choose(page, "line_items.1.amount")
    click(page, "Add a row above")
    assert column(output["a"], "amount") == [None, "50.00", "32.00", "82.00"]
    page.locator("details.record summary").click()
    page.get_by_role("button", name="Take back").last.click()
    press(page)
    assert column(output["a"], "amount") == ["50.00", "32.00", "82.00"]

    page.locator(".flag.open").first.click()
    press(page, "Enter")
    assert not any(check.get("reviewed_by") for check in output["a"]["checks"])
    fits(page, "failing-sum")
    click(page, "Accept that it fails")
    assert any(check.get("reviewed_by") for check in output["a"]["checks"])


def test_nested_rows_and_changes_made_elsewhere(show, output):
    def of(**properties):
        return {"type": "object", "properties": properties}

    text = {"type": "string"}
    box = of(label=text, parts={"type": "array", "items": text})
    output.schema = of(to=of(city=text), boxes={"type": "array", "items": box})
    boxes = [{"label": "Box one", "parts": ["bolt"]}, {"label": "Box two", "parts": ["rope"]}]
    for name in "ab":
        lines = ["City: Hull", "Box one", "bolt", "Box two", "rope", name]
        output.add(name, lines, {"to": {"city": "Leeds"}, "boxes": boxes})
    page = show("review")
    expect(page.locator("dt")).to_have_text("To › city")
    choose(page, "boxes.1.label")
    click(page, "Add to its parts")
    page.keyboard.type("enut\n")
    choose(page, "boxes.parts.2.value")
    page.keyboard.type("iehook\n")
    press(page)
    assert [one["parts"] for one in output["a"]["data"]["boxes"]] == [["bolt", "nut", "hook"], ["rope"]]
    expect(page.locator("th[scope=row]")).to_have_text(["1", "1", "1", "2"])
    fits(page, "nested")

    for name in "ab":
        output.correct(name, {"to.city": "Hull"}, by="other")
    expect(page.locator(".queue [role=status]")).to_have_text(f"{output.review.queue()['open']} doubts left")
    click(page, "Show it as it is now")
    expect(cell(page, "to.city")).to_contain_text("Hull")


def test_a_split_shows_at_once_and_its_reading_follows(tab, job, tmp_path):  # noqa: F811
    bills.pdf(tmp_path / "in/two.pdf", bills.invoice("HS-3", total="1.00")[0], bills.invoice("HS-4")[0])
    page = tab(f"{job(tmp_path / 'in', schema='invoice')}/review")
    click(page, "Change the split")
    page.get_by_label("The first page of each document").fill("1")
    hide = "value => void Object.defineProperty(document, 'hidden', {value, configurable: true})"
    for key, documents, first in (("Enter", "1 document", "Pages 1 to 2"), ("u", "2 documents", "Page 1")):
        page.evaluate(hide, True)  # A hidden tab does not follow the job, so the notice stays.
        press(page, key)
        expect(page.locator(".chosen .notice")).to_contain_text(f"The file is now {documents}")
        expect(page.locator(".record h3").first).to_have_text(first)
        page.evaluate(hide, False)
        expect(page.locator(".chosen .notice")).to_have_count(0)

    page.set_viewport_size({"width": 360, "height": 640})
    press(page, "n")
    expect(page.locator(".frame")).to_be_in_viewport(ratio=0.9)


def test_a_sample_stays_and_a_signature_goes_out_of_date(show, output):
    output.add("a", LINES, RIGHT, RIGHT)
    page = show("sign-off")
    sign = page.get_by_role("button", name="Sign", exact=True)
    expect(sign).to_be_disabled()
    fits(page, "undrawn")
    page.get_by_label("Highest error rate").fill("80")
    page.keyboard.press("Enter")
    for left, target in (("2 values", "is met"), ("1 value", "is not met")):
        page.get_by_role("link", name=f"Check {left}").click()
        expect(page.locator(".chosen-value")).to_be_visible()
        press(page, *["Enter"] * int(left[0]))
        page.get_by_role("link", name="Go to the sign-off").click()
        expect(page.get_by_text(f"The target of 80% {target}")).to_be_visible()
        expect(page.get_by_role("button", name="Draw a sample")).to_have_count(0)
        if left == "2 values":
            page.get_by_role("button", name="Draw another").click()
            page.get_by_label("Sample size").fill("1")
            page.get_by_role("button", name="Add this sample").click()
    expect(page.locator(".bound")).to_contain_text("0 of 3 were wrong, over all the draws. With 94.75%")
    page.get_by_label("Note with the signature").fill(MARKUP)
    sign.click()
    expect(page.locator(".signed")).to_contain_text(MARKUP)
    output.correct("a", {"order_number": "7"})
    page.reload()
    expect(page.get_by_text("The sign-off is outdated")).to_be_visible()
    fits(page, "outdated")
