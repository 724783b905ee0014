import json
import shutil

import openpyxl
import pytest

import docjury
from docjury.errors import Conflict, ReviewError
from docjury.records.record import Record
from docjury.review.bounds import upper_bound
from docjury.review.desk import Desk
from tests.extraction import bills
from tests.review.conftest import Checked


def ready(job):
    """Two invoices with no doubt, each read by two systems."""
    for name, number, day in (("a", "HS-1", 14), ("b", "HS-2", 15)):
        lines, reading = bills.invoice(number, day=day)
        job.add(name, lines, reading, reading)
    assert job.run().review.queue()["open"] == 0
    return job.review


def check(review, wrong=0):
    for at, value in enumerate(review.sign_off()["sample"]["values"]):
        review.decide(
            value["item"],
            [
                {
                    "action": "absent" if at < wrong else "confirm",
                    "place": value["place"],
                    "record": value["record"],
                }
            ],
        )
    return review.sign_off()


def test_the_target_and_the_confidence_are_those_that_were_chosen(job):
    (review := ready(job)).draw_sample(bound=0.4, confidence=0.9)
    check(review)
    sample = json.loads("".join(review.audit_trail()))["sign_off"]["sample"]
    assert (sample["size"], sample["wanted_bound"], sample["confidence"], sample["meets_target"]) == (
        5,
        0.4,
        0.9,
        True,
    )
    assert review.sign_off(0.01, 0.99)["sample"]["upper_bound"] == upper_bound(0, 5, 0.9)


def test_a_sample_is_permanent_and_the_bound_accounts_for_every_draw(job):
    (review := ready(job)).draw_sample(3)
    with pytest.raises(Conflict, match="still to check"):
        review.draw_sample(3, again=True)
    first = check(review, wrong=1)["sample"]
    with pytest.raises(Conflict, match="has its sample"):
        review.draw_sample(3)
    review.draw_sample(10, again=True)
    report = check(review)
    sample, (earlier,) = report["sample"], report["earlier_samples"]
    assert (sample["pooled"], sample["confidence"]) == ({"errors": 1, "size": 13}, 0.9475)
    assert sample["upper_bound"] == pytest.approx(upper_bound(1, 13, 0.9975))
    assert earlier["upper_bound"] == first["upper_bound"]
    shutil.move(job.out, moved := job.folder / "moved.jsonl")
    shutil.move(f"{job.out}.progress", f"{moved}.progress")
    assert docjury.open_review(moved).sign_off()["draws"] == 2


def test_a_split_outdates_a_sample_and_changes_none_of_its_verdicts(read, month, tmp_path):
    bills.pdf(month / "two.pdf", bills.invoice("HS-3")[0], bills.invoice("HS-4")[0])
    read()
    (review := docjury.open_review(tmp_path / "out.jsonl")).draw_sample(8)
    check(review)
    docjury.correct(review.out, "two.pdf", {"split": "1"})
    for report in (review.sign_off(), read() and review.sign_off()):
        sample = report["sample"]
        assert (report["state"], sample["checked"], sample["errors"], sample["upper_bound"]) == (
            "outdated",
            8,
            0,
            None,
        )


def test_everything_is_checked_only_while_no_answered_value_is_left(job):
    lines, reading = bills.invoice()
    job.add("a", lines, reading | {"total": "896.80"})
    (review := job.run().review).draw_sample(999)
    changes = [{"action": "confirm", "place": one["place"]} for one in review.sign_off()["sample"]["values"]]
    review.decide(1, changes)
    assert review.sign_off()["sample"]["is_everything_checked"]
    job.correct("a", {"total": "196.80"})
    sample = review.sign_off()["sample"]
    assert not sample["is_everything_checked"] and sample["uncovered"] == review.summary()["answered"] > 0


def test_any_later_change_outdates_the_sign_off(job):
    review = ready(job)
    with pytest.raises(ReviewError, match="Draw a sample"):
        review.sign()
    review.draw_sample(2)
    assert (review.sign_off()["state"], check(review)["state"]) == ("checking", "checked")
    for values in ({"order_number": "PO-1"}, {"undo": ...}):
        job.correct("a", values)
        assert review.sign_off()["state"] == "outdated"
        review.sign(by="auditor")
        assert review.sign_off()["state"] == "signed"
    job.add("c", *bills.invoice("HS-9"))
    assert job.run().review.sign_off()["state"] == "outdated"


def test_labels_hold_only_decided_values(job):
    ready(job)
    job.correct("a", {"total": ..., "line_items.2.quantity": ...})
    cells = {place: ... for place, cell in Record(**job["b"]).cells() if place.startswith("line_items")}
    job.correct("b", cells)
    first, second = job.review.labels()
    assert (first["fields"], first["cells"], "line_items" in first) == (
        {"total": "196.80"},
        {"line_items.2.quantity": "10"},
        False,
    )
    assert (second["fields"], len(second["line_items"]), "cells" in second) == ({}, 3, False)


@pytest.fixture
def signed(tmp_path, home):
    def made(out):
        review = ready(job := Checked(tmp_path, out))
        job.correct("a", {"customer": "=Puffin Lines Ltd"})
        review.draw_sample(3)
        check(review)
        review.sign(by="auditor")
        review.write()
        review.export(tmp_path / "audit.json")
        shutil.rmtree(home)
        return job

    return made


@pytest.mark.parametrize("out", ["t.xlsx", "t.csv", "t.jsonl"])
def test_an_auditor_verifies_the_table_and_the_documents(signed, command, out):
    job = signed(out)
    code, said, _ = command("verify", "audit.json", out, "in")
    assert (code, "auditor signed" in said, "at most 63.16%" in said) == (0, True, True)
    if out == "t.xlsx":
        book = openpyxl.load_workbook(job.out)
        book.save(job.out)
        assert docjury.verify_audit("audit.json", out, "in")
        book["Line items"]["I2"] = 55
        book.save(job.out)
    else:
        job.out.write_bytes(job.out.read_bytes().replace(b"196.80", b"55"))
    bills.pdf(job.folder / "in/b.pdf", bills.invoice("HS-2", total="1.00")[0])
    code, said, _ = command("verify", "audit.json", out, "in")
    assert (code, "b.pdf has other bytes" in said, "where the audit trail has" in said) == (1, True, True)


def test_a_changed_audit_trail_is_found_out(signed, command):
    path = signed("t.jsonl").folder / "audit.json"
    trail = json.loads(path.read_text())
    trail["sign_off"]["sample"]["upper_bound"] = 0.01
    del trail["rows"][0]["decisions"][0]
    path.write_text(json.dumps(trail))
    problems = " ".join(docjury.verify_audit(path, "t.jsonl", "in").problems)
    assert all(one in problems for one in ("was changed", "no decision has its value", "does not follow"))
    for text in ("[]", "{", '{"format": 1}', '{"format": 2}'):
        path.write_text(text)
        assert command("verify", path, "t.jsonl", "in")[0] == 2


def test_a_question_job_is_verified_too(server, invoice, tmp_path):
    out = tmp_path / "answers.xlsx"
    docjury.batch(
        invoice, ["What is the total due?", "Who?"], out, graph="direct", base_url=server.url, report=False
    )
    docjury.correct(out, invoice, {"Who?": "Nobody"})
    (review := docjury.open_review(out)).draw_sample(1)
    assert check(review)["sample"]["is_everything_checked"]
    review.write()
    assert docjury.verify_audit(*review.export(tmp_path / "audit.json"), out, invoice).problems == []


def test_the_state_loads_only_the_rows_that_changed_and_follows_their_cells(job, monkeypatch):
    (review := ready(job)).draw_sample(999)
    before = review.sign_off()["sample"]["values"]
    review.decide(1, [{"action": "remove_row", "place": "line_items.1"}])
    loaded, load = [], Desk.item
    monkeypatch.setattr(Desk, "item", lambda desk, pair: loaded.append(pair) or load(desk, pair))
    after = review.sign_off()["sample"]["values"]
    assert (review.sign_off()["sample"]["values"], loaded) == (after, [1])
    moved = {(old["item"], old["place"]): new["place"] for old, new in zip(before, after, strict=True)}
    assert [moved[item, f"line_items.{at}.amount"] for item in (1, 2) for at in (1, 2)] == [
        None,
        *("line_items.1.amount", "line_items.1.amount", "line_items.2.amount"),
    ]


def test_the_sampled_values_of_a_document_that_is_skipped_were_wrong(job, tmp_path):
    (review := ready(job)).draw_sample(review.sign_off()["answered"] - 1)
    values = review.sign_off()["sample"]["values"]
    job.correct("b", {"schema": "none"})
    kept = [one for one in values if one["item"] == job.id("a")]
    review.decide(job.id("a"), [{"action": "confirm", "place": one["place"]} for one in kept])
    review.sign(by="Auditor")
    report = review.sign_off()
    assert (report["state"], report["sample"]["errors"]) == ("signed", len(values) - len(kept))
    review.write()
    review.export(trail := tmp_path / "out.audit.json")
    assert docjury.verify_audit(trail, job.out, tmp_path / "in").problems == []
    job.correct("b", {"undo": ...})
    assert review.sign_off()["sample"]["checked"] == len(kept)
