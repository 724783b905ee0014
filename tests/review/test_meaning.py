"""Each decision does what the person meant."""

import shutil

import pytest

import docjury
from docjury.errors import ReviewError
from tests.extraction import bills
from tests.review.conftest import column, failed

LINES, RIGHT = bills.invoice("HS-1")
SUM = "subtotal + tax = total"


def misread(job):
    job.add("a", LINES, RIGHT | {"total": "896.80"})
    return job.run()


@pytest.mark.parametrize("pages", ["kept", "deleted"])
def test_a_wrong_fix_stays_open_and_a_right_one_leaves_no_failure(job, pages, home):
    misread(job)
    if pages == "deleted":
        shutil.rmtree(job.folder / "in")
        shutil.rmtree(home / "pages")
    wrong = job.correct("a", {"total": "198.80", "subtotal": ..., "tax": ...})
    assert (wrong["status"], failed(wrong), job.review.queue()["doubtful"]) == ("needs_review", [SUM], 1)
    assert "198.80" in wrong["reason"] and "896" not in wrong["reason"]
    job.correct("a", {"accept_check": SUM})
    assert [one["reviewed_by"] for one in job["a"]["checks"] if one["outcome"] == "failed"] == ["clerk"]
    other = job.correct("a", {"total": "197.80"})
    assert [one.get("reviewed_by") for one in other["checks"] if one["outcome"] == "failed"] == [None]
    right = job.correct("a", {"total": "196.80"})
    assert (failed(right), right["data"]["total"], "should come to" in str(right)) == ([], 196.8, False)


def test_a_right_fix_proves_the_other_values_and_that_outlasts_the_pages(job, home):
    assert misread(job)["a"]["fields"]["tax"]["status"] == "needs_review"
    fixed = job.correct("a", {"total": "196.80"})
    assert (fixed["fields"]["tax"]["basis"], fixed["fields"]["total"]["evidence"][0]["page"]) == ("proof", 1)
    shutil.rmtree(job.folder / "in")
    shutil.rmtree(home / "pages")
    assert job["a"] == fixed


def test_pixels_are_not_read_again_for_answered_values(job, monkeypatch):
    before, looked = misread(job)["a"], []
    monkeypatch.setattr("docjury.decisions.judging.pixels_of", lambda *_: looked.append)
    job.correct("a", {"total": "196.80"})
    assert 0 < len(looked) <= sum(one["status"] == "needs_review" for one in before["fields"].values())


@pytest.mark.parametrize(
    ("typed", "value"), [("10.37", "-10.37"), ("10.87", "-10.87"), ("-3.00", "-3.00"), ("+10.37", "10.37")]
)
def test_a_withdrawal_keeps_its_sign(job, typed, value):
    (lines,), (reading,) = bills.statement(1, 4)
    reading["line_items"][1]["amount"], job.schema = "-70.37", "statement"
    job.add("a", lines, reading, edges=bills.STATEMENT_EDGES)
    record = job.run().correct("a", {"line_items.2.amount": typed})
    assert (column(record, "amount")[1], record["data"]["line_items"][1]["amount"]) == (value, float(value))


def test_a_credit_notes_signs_turn_in_one_decision(job):
    job.add("a", ["Credit note", *LINES], RIGHT, RIGHT)
    before = job.run()["a"]
    turned = job.correct("a", {"turn_signs": ...})
    assert (turned["data"]["total"], column(turned, "amount")) == (-196.8, ["-50.00", "-32.00", "-82.00"])
    assert (column(turned, "quantity"), failed(turned)) == (["4", "10", "2"], [])
    assert turned["fields"]["total"]["status"] == "answered" and not list(job.review.labels())
    job.reads("a", RIGHT | {"total": "-196.80"})
    assert job.run()["a"]["data"]["total"] == -196.8
    job.reads("a", RIGHT)
    assert job.run().correct("a", {"undo": ...})["fields"] == before["fields"]


def test_a_row_is_added_where_it_belongs_and_is_open_while_empty(job):
    first, second, third = RIGHT["line_items"]
    job.add("a", LINES, RIGHT | {"line_items": [first, third]})
    empty = job.run().correct("a", {"add_row": "line_items.2"})
    assert empty["tables"]["line_items"][1]["amount"]["status"] == "needs_review"
    filled = job.correct("a", {f"line_items.2.{name}": text for name, text in second.items()})
    assert (column(filled, "amount"), failed(filled)) == (["50.00", "32.00", "82.00"], [])
    assert filled["tables"]["line_items"][2]["amount"]["path"] == "/line_items/2/amount"


def test_an_added_row_is_not_doubled_when_a_later_reading_has_it(job):
    first, second, third = RIGHT["line_items"]
    job.add("a", LINES, RIGHT | {"line_items": [first, third]})
    job.run().correct("a", {f"line_items.3.{name}": text for name, text in second.items()})
    job.reads("a", RIGHT)
    assert column(job.run()["a"], "amount") == ["50.00", "32.00", "82.00"]


def test_an_edit_follows_its_row_through_other_readings(job):
    job.add("a", LINES, RIGHT)
    job.run().correct("a", {"line_items.3.description": "Varnish", "line_items.1": None})
    assert "rows of line_items" not in failed(job["a"])
    for rows in (RIGHT["line_items"][::-1], RIGHT["line_items"][1:], RIGHT["line_items"][:2]):
        job.reads("a", RIGHT | {"line_items": rows})
        record = job.run()["a"]
        shown = sorted(zip(column(record, "amount"), column(record, "description"), strict=True))
        assert shown == [("32.00", "Brass shackle"), ("82.00", "Varnish")]
    assert record["tables"]["line_items"][1]["amount"]["status"] == "needs_review"


def test_nested_data_and_names_with_dots(job):
    def of(**properties):
        return {"type": "object", "properties": properties}

    text = {"type": "string"}
    box = of(label=text, parts={"type": "array", "items": text})
    job.schema = of(**{"P.O. number": text}, to=of(city=text), boxes={"type": "array", "items": box})
    boxes = [{"label": "Box one", "parts": ["bolt", "nut"]}, {"label": "Box two", "parts": ["rope"]}]
    lines = ["P.O. number: 77", "City: Hull", "Box one", "bolt\tnut", "Box two", "rope"]
    job.add("a", lines, {"P.O. number": "71", "to": None, "boxes": boxes})
    (value,) = job.run()["a"]["tables"]["boxes.parts"][0]
    values = {"P.O. number": "77", "to.city": "Hull", f"boxes.parts.2.{value}": "washer"}
    job.correct("a", values | {f"boxes.parts.4.{value}": "hook"})
    boxes = [
        {"label": "Box one", "parts": ["bolt", "washer"]},
        {"label": "Box two", "parts": ["rope", "hook"]},
    ]
    assert job["a"]["data"] == {"P.O. number": "77", "to": {"city": "Hull"}, "boxes": boxes}
    record = job.correct("a", {"boxes.1": None})
    assert record["data"]["boxes"] == boxes[1:]
    assert record["tables"]["boxes.parts"][1][value]["path"] == "/boxes/0/parts/1"


def test_a_rival_is_taken(job):
    job.add(
        "a", LINES, RIGHT | {"invoice_number": "HS-7", "order_number": "HS-1"}, RIGHT | {"order_number": None}
    )
    changes = [{"action": "take_rival", "place": name} for name in ("invoice_number", "order_number")]
    (record,) = job.run().review.decide(job.id("a"), changes)["records"]
    assert (record["data"]["invoice_number"], record["data"]["order_number"]) == ("HS-1", None)


def test_a_renamed_field_keeps_its_correction_and_another_does_not_get_it(job):
    def read(**fields):
        job.schema = {"name": "own", "fields": {"tax": "money"} | dict.fromkeys(fields, "money")}
        job.add("a", LINES, {"tax": "32.80"} | fields)
        return job.run()["a"]["fields"]

    read(total="196.80")
    job.correct("a", {"total": "5.00"})
    assert [read(gross="196.80")["gross"][key] for key in ("value", "status")] == ["5.00", "reviewed"]
    other = read(net="164.00")["net"]
    assert (other["value"], other["status"], other["rival"]["value"]) == ("164.00", "needs_review", "5.00")
    assert [one["state"] for one in job.review.item(job.id("a"))["decisions"]] == ["lapsed"]


def test_undo_takes_back_only_ones_own(job):
    misread(job).correct("a", {"total": "196.80"}, by="clerk")
    job.correct("a", {"customer": "Other Ltd"}, by="auditor")
    with pytest.raises(ReviewError, match="only they can undo it"):
        job.correct("a", {"undo": 2}, by="clerk")
    data = job.correct("a", {"undo": ...}, by="clerk")["data"]
    assert (data["total"], data["customer"]) == (896.8, "Other Ltd")
    with pytest.raises(ReviewError, match="no such decision of clerk's"):
        job.correct("a", {"undo": ...}, by="clerk")


def test_a_checked_file_is_not_split(job):
    with pytest.raises(ReviewError, match="one reading for a whole file"):
        misread(job).correct("a", {"split": "1"})


def originals(job):
    return {name: (job[name]["duplicate_of"] or "")[-5:-4] for name in "abc"}


def test_each_group_of_duplicates_keeps_one_original(job):
    for name, number in zip("abc", ("HS-1", "HS-1", "HS-2"), strict=True):
        job.add(name, *bills.invoice(number, day=int(number[-1])))
    job.run().correct("b", {"duplicate_of": "a.pdf"})
    assert originals(job) == {"a": "", "b": "a", "c": ""}
    job.correct("a", {"duplicate_of": "c.pdf"})
    assert originals(job) == {"a": "c", "b": "c", "c": ""}
    job.correct("c", {"duplicate_of": "b.pdf"})
    assert originals(job) == {"a": "b", "b": "", "c": "b"}
    (job.folder / "in/b.pdf").unlink()
    assert sorted(originals(job.run()).values()).count("") == 2  # The original, and the removed file.


def test_an_edit_before_a_split_lands_on_its_own_document_or_is_asked_again(read, month, tmp_path):
    out, whole = tmp_path / "out.jsonl", {"settings": {"extract": {"model": False, "split": False}}}
    bills.pdf(month / "two.pdf", LINES, bills.invoice("HS-4", bills.ITEMS[:1])[0])

    def shown():
        return docjury.open_review(out).item(2)["records"]

    read(**whole)
    docjury.correct(
        out, "two.pdf", {"total": "60.00", "customer": "Typed Ltd", "line_items.1.description": "Cord"}
    )
    for first, second in (docjury.correct(out, "two.pdf", {"split": "1,2"}), read(**whole) and shown()):
        assert (first["pages"], second["pages"], column(first, "description")[0]) == ([1], [2], "Cord")
        assert (second["fields"]["total"]["value"], first["fields"]["total"]["status"] != "reviewed") == (
            "60.00",
            True,
        )
        assert {one["fields"]["customer"]["rival"]["answer"] for one in (first, second)} == {"Typed Ltd"}
    assert (first["data"]["total"], first["data"]["customer"]) == (196.8, "Tern Ferries Ltd")
    assert [one["pages"] for one in docjury.correct(out, "two.pdf", {"undo": ...})] == [[1, 2]]
    assert read(**whole)["two.pdf"]["data"]["customer"] == "Typed Ltd"
    assert not docjury.open_review(out).item(2)["awaits_split"]


def test_an_accepted_check_holds_in_other_words_but_not_for_another_missing_row(job, monkeypatch):
    lines, reading = bills.invoice(total="199.80")
    first, second, third = reading["line_items"]
    job.add("a", lines, reading | {"line_items": [first, second]})

    def still_open():
        monkeypatch.setattr("docjury.verify.wording.detail_of", lambda *_: f"Reworded {next(numbers)}")
        checks = job.run()["a"]["checks"]
        return {one["kind"] for one in checks if one["outcome"] == "failed" and not one.get("reviewed_by")}

    numbers = iter(range(1000))
    assert still_open() == {"rule", "missing_row"}
    job.correct("a", {"accept_check": ...})
    job.reads("a", reading | {"line_items": [first, second], "order_number": None})
    assert still_open() == set()
    job.reads("a", reading | {"line_items": [first, third]})
    assert "missing_row" in still_open()


def test_an_accepted_check_does_not_read_as_open(job):
    misread(job)
    job.correct("a", {"total": "198.80", "subtotal": ..., "tax": ..., "vendor": ...})
    accepted = job.correct("a", {"accept_check": SUM})
    assert (accepted["status"], accepted["reason"].partition(" ")[0]) == ("reviewed", "Accepted:")
