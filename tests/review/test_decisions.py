import csv
import json
import sqlite3
from contextlib import closing

import openpyxl
import pytest

import docjury
from docjury.errors import Conflict, DocjuryError, ReviewError
from tests.extraction import bills
from tests.review.conftest import BY_CODE, failed, records
from tests.scripts import QUESTION, SUBTOTAL, TOTAL


@pytest.fixture
def out(read, tmp_path):
    read()
    return tmp_path / "out.jsonl"


def amounts(record):
    return [row["amount"]["value"] for row in record["tables"]["line_items"]]


def test_a_correction_is_logged_and_runs_the_checks_again(out, command):
    assert failed(records(out)["wrong.pdf"])
    assert (
        command("correct", out, "wrong.pdf", "total=196.80", "vendor", "--by", "clerk", "--note", "Phoned")[0]
        == 0
    )
    record = records(out)["wrong.pdf"]
    assert (record["status"], record["reviewed_by"], failed(record)) == ("reviewed", "clerk", [])
    assert (record["fields"]["total"]["value"], record["fields"]["total"]["status"]) == ("196.80", "reviewed")
    rows = json.loads(command("export", out, "audit")[1])["rows"]
    ((decision, _),) = (row["decisions"] for row in rows if row["decisions"])
    assert (decision["old"]["value"], decision["new"]["value"]) == ("199.80", "196.80")
    assert (decision["format"], decision["by"], decision["note"]) == (2, "clerk", "Phoned") and decision["at"]


def test_a_correction_that_breaks_a_sum_says_so(out, command):
    assert "needs_review" in command("correct", out, "right.pdf", "total=5", "vendor")[1]
    assert "but the total is 5" in records(out)["right.pdf"]["reason"]


def test_decisions_outlive_renaming_other_settings_and_the_model(out, read, month, server):
    docjury.correct(out, "wrong.pdf", {"total": "196.80", "customer": None, "line_items.2.quantity": 11})
    (month / "wrong.pdf").rename(month / "renamed.pdf")
    server.script["extractor"] = bills.invoice("HS-2", total="199.80")[1]
    for record in (read()["renamed.pdf"], read("other.jsonl", settings={})["renamed.pdf"]):
        assert [record["fields"][name]["value"] for name in ("total", "customer")] == ["196.80", None]
        assert record["tables"]["line_items"][1]["quantity"]["value"] == "11"


def test_a_changed_file_does_not_inherit_them(out, read, month):
    docjury.correct(out, "wrong.pdf", {"total": "196.80"})
    bills.pdf(month / "wrong.pdf", bills.invoice("HS-2", total="200.00")[0])
    assert read()["wrong.pdf"]["fields"]["total"]["value"] == "200.00"


def test_rows_are_added_and_removed(out, read):
    docjury.correct(out, "right.pdf", {"line_items.1": None, "line_items.3.amount": "80.00"})
    assert amounts(records(out)["right.pdf"]) == ["32.00", "80.00"]
    docjury.correct(out, "right.pdf", {"line_items.3.description": "Rope", "line_items.3.amount": "52.00"})
    assert amounts(read("other.jsonl")["right.pdf"]) == ["32.00", "80.00", "52.00"]


def test_a_split_and_a_duplicate(out, read, month):
    bills.pdf(month / "two.pdf", bills.invoice("HS-3")[0], bills.invoice("HS-4")[0])
    read()
    with pytest.raises(ReviewError, match=r"pages 1, 2\. Choose one with --page"):
        docjury.correct(out, "two.pdf", {"total": 1})
    (_, second) = docjury.correct(out, "two.pdf", {"duplicate_of": "right.pdf"}, page=2)
    assert second["duplicate_of"] == str(month / "right.pdf")
    docjury.correct(out, "two.pdf", {"split": "1"})
    assert read()["two.pdf"]["pages"] == [1, 2]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"totl": 1}, "no field 'totl'. There are: vendor"),
        ({"date": "soon"}, "no date value"),
        ({"total": "1.00", "tax": "much"}, "no money value"),
        ({"line_items.9.amount": 1}, "has 3 rows"),
        ({"date": "03/04/2026"}, "Write it as 2026-03-14"),
        ({"duplicate_of": "nothing.pdf"}, "no row for nothing"),
        ({"duplicate_of": "wrong.pdf"}, "does not repeat itself"),
        ({"split": "7"}, "from 1 to 1"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(out, values, cause):
    with pytest.raises(ReviewError, match=cause):
        docjury.correct(out, "wrong.pdf", values)
    assert not list(docjury.open_review(out).labels())


def test_undo_adds_to_the_log_and_a_stale_version_is_refused(out, home):
    review = docjury.open_review(out)
    (entry,) = (one for one in review.queue()["items"] if one["file"].endswith("wrong.pdf"))
    first = review.item(entry["id"])
    change = {"action": "correct", "place": "total", "text": "196.80"}
    review.decide(entry["id"], [change], version=first["version"])
    with pytest.raises(Conflict):
        review.decide(entry["id"], [change | {"text": "1"}], version=first["version"])
    undone = review.decide(entry["id"], [{"action": "undo"}])
    assert undone["records"] == first["records"]
    assert [one["action"] for one in undone["decisions"]] == ["correct", "undo"]
    with closing(sqlite3.connect(home / "decisions.sqlite", isolation_level=None)) as log:
        with pytest.raises(sqlite3.IntegrityError, match="append only"):
            log.execute("DELETE FROM decisions")
        log.execute("PRAGMA user_version = 99")
    with pytest.raises(DocjuryError, match="needs a newer docjury"):
        review.item(entry["id"])


def test_a_spreadsheet_is_written_again_and_text_stays_text(read, tmp_path):
    read("out.xlsx")
    docjury.correct(tmp_path / "out.xlsx", "wrong.pdf", {"total": "196.80", "customer": "=1+1"}, by="clerk")
    head, _, row = openpyxl.load_workbook(tmp_path / "out.xlsx")["Documents"].rows
    cells = {name.value: cell for name, cell in zip(head, row, strict=True)}
    assert (cells["total"].value, cells["reviewed_by"].value) == (196.8, "clerk")
    assert (cells["customer"].value, cells["customer"].data_type) == ("=1+1", "s")
    read("out.xlsx")


def test_decided_values_are_labels_for_eval(out, command, server, tmp_path):
    docjury.correct(out, "wrong.pdf", {"total": "196.80", "tax": ...})
    (tmp_path / "gold.jsonl").write_text(command("export", out, "labels")[1])
    options = ("--schema", "invoice", "--base-url", server.url, "--out", "scores")
    assert command("eval", "gold.jsonl", "--graph", "extract:model=false", *options)[0] == 0
    (scores,) = json.loads((tmp_path / "scores/summary.json").read_text())["graphs"].values()
    assert scores["score"] == 50  # The reader is scored, not the decision.


def test_a_batch_answer_is_corrected_for_good(server, invoice, tmp_path):
    server.script["reader"] = f"Answer: {SUBTOTAL}"
    questions, out = [{"name": "total", "question": QUESTION, "type": "money"}], tmp_path / "out.csv"

    def row(graph):
        docjury.batch(invoice, questions, out, graph=graph, base_url=server.url, report=False)
        return next(csv.DictReader(out.read_text("utf-8-sig").splitlines()))

    assert row("direct")["status"] == "needs_review"
    docjury.correct(out, invoice, {"total": TOTAL}, by="clerk")
    again = row("vote")
    assert (again["answer"], float(again["value"]), again["page"]) == (TOTAL, 1245.5, "1")
    assert (again["status"], again["reviewed_by"]) == ("reviewed", "clerk")
    (label,) = docjury.open_review(out).labels()
    assert (label["question"], label["answers"]) == (QUESTION, [TOTAL])


def test_a_correction_teaches_the_place_on_that_issuer_alone(read, month, server, tmp_path):
    def bill(name, number, **more):
        return bills.pdf(month / name, bills.invoice(number, number_label="Docket", **more)[0])

    def number(path):
        record = docjury.extract(path, "invoice", base_url=server.url, settings=BY_CODE)
        return record.fields["invoice_number"].value

    bill("first.pdf", "K-771")
    later, other = bill("later.pdf", "K-802"), bill("other.pdf", "K-9", vendor="Quay Tools Ltd")
    read()
    assert number(later) is None
    docjury.correct(tmp_path / "out.jsonl", "first.pdf", {"invoice_number": "K-771"})
    assert (number(later), number(other)) == ("K-802", None)
    without = [line for line in bills.invoice("K-5", number_label="Docket")[0] if "Docket" not in line]
    assert number(bills.pdf(tmp_path / "without.pdf", without)) is None
