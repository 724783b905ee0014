"""Documents that were seen before, in any output."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import docjury
from docjury.cli import app
from docjury.graphs import extract as extract_graph
from docjury.ledger.origins import Origin
from docjury.schemas.loading import built_in_text, from_text
from tests.extraction import bills
from tests.mails import write_mail


def test_by_bytes_by_number_and_by_date_and_total(office):
    first = office.bill("jan/a.pdf", "A-1", price="10.00")
    office.run("jan")
    office.bill("feb/number.pdf", "a 1", vendor="HARBOUR SUPPLY")
    office.bill("feb/total.pdf", "A-2", price="10.00")
    office.bill("feb/new.pdf", "A-3")
    office.bill("feb/other.pdf", "A-1", price="10.00", vendor="Gull Paints Ltd")
    shutil.copy(first, office.root / "feb/bytes.pdf")
    office.reads_like("bytes", "a")
    assert office.originals("feb") == {"bytes": "a", "number": "a", "total": "a", "new": None, "other": None}
    records = office.written("feb.jsonl")
    assert records["bytes"]["duplicate_of"].startswith("a.pdf (jan.jsonl, 20")
    for stem, said in {"bytes": "bytes", "number": "issuer and number", "total": "date and total"}.items():
        assert said in records[stem]["duplicate_reason"]
    assert office.originals("jan") == {"a": None}


def test_a_rerun_a_second_output_and_a_move_are_no_duplicates(office):
    file = office.bill("jan/a.pdf", "A-1")
    office.bill("jan/b.pdf", "A-1", price="3.00")
    group = {"a": None, "b": "a"}
    assert (
        office.originals("jan") == office.originals("jan") == office.originals("jan", "second.jsonl") == group
    )
    os.utime(file, (1e9, 1e9))
    assert office.check("jan/a.pdf").duplicate_of is None
    shutil.move(office.root / "jan", office.root / "archive")
    assert office.originals("archive") == office.originals("archive", "jan.jsonl") == group
    assert [one.file for one in docjury.ledger_documents()] == ["a.pdf", "b.pdf"]


def test_a_file_that_is_saved_anew_has_come_again_though_the_first_is_gone(office):
    content = (file := office.bill("inbox/a.pdf", "A-1")).read_bytes()
    os.utime(file, (1e9, 1e9))
    office.run("inbox", "jan.jsonl")
    file.rename(office.root / "filed.pdf")
    file.write_bytes(content)
    assert office.originals("inbox", "feb.jsonl") == {"a": "a"}


@pytest.mark.parametrize("out", ["jan.jsonl", "feb.jsonl"])
def test_the_same_bytes_in_a_new_mail_have_come_again(office, out):
    attachment = ("a.pdf", office.bill("a.pdf", "A-1").read_bytes(), "application/pdf")
    (office.root / "inbox").mkdir()
    write_mail(office.root / "inbox/first.eml", attachment)
    office.run("inbox", "jan.jsonl")
    (office.root / "inbox/first.eml").rename(office.root / "inbox/renamed.eml")
    assert office.originals("inbox", out) == {"a": None}
    (office.root / "inbox/renamed.eml").unlink()
    write_mail(office.root / "inbox/second.eml", attachment)
    assert office.run("inbox", out)["a"]["duplicate_of"].startswith("renamed.eml/a.pdf")


def test_an_upload_is_the_same_file_if_it_has_its_name_and_its_time():
    def upload(job, name="a.pdf", modified=1_700_000_000_123_000_000):
        return Origin(name=name, path=job.encode().hex(), modified=modified, is_upload=True)

    assert upload("two").is_again(upload("one"))
    assert not upload("two", name="b.pdf").is_again(upload("one"))
    assert not upload("two", modified=1_700_000_900_123_000_000).is_again(upload("one"))


def test_one_output_remembers_files_that_have_left_its_folder(office):
    file = office.bill("inbox/a.pdf", "A-1")
    office.run("inbox")
    file.unlink()
    office.bill("inbox/b.pdf", "A-1", price="3.00")
    assert office.originals("inbox")["b"] == "a"
    assert office.originals("inbox", prune=True) == {"b": None}


def test_a_file_that_is_replaced_does_not_repeat_its_earlier_version(office):
    office.bill("inbox/a.pdf", "A-1")
    office.run("inbox")
    office.bill("inbox/a.pdf", "A-1", price="3.00")
    assert office.originals("inbox") == {"a": None}


KINDS = {
    "issuer": "from",
    "number": "no",
    "fields": {"from": "name", "no": "code", "date": "date", "total": "money", "kind": "text"},
}


def test_a_credit_note_or_a_reminder_is_no_duplicate_and_a_reminder_points_to_its_invoice(office):
    def checked(name, kind, date="2026-03-14"):
        file = bills.pdf(office.root / f"{name}.pdf", [name])
        return docjury.check(file, KINDS, {"from": "Acme", "no": "7", "date": date, "total": 5, "kind": kind})

    records = [checked("a", "invoice"), checked("b", "credit_note"), checked("c", "reminder")]
    records += [checked("d", "reminder", "2026-04-14"), checked("e", "credit_note"), checked("f", None)]
    assert [one.duplicate_of and one.duplicate_of[0] for one in records] == [None] * 4 + ["b", "a"]
    assert [one.reminder_of and one.reminder_of[0] for one in records] == [None, None, "a", "a", None, None]


def test_a_renamed_vendor_keeps_detection_on(office):
    text = built_in_text("invoice").replace("issuer: vendor\n", "").replace("  vendor:", "  creditor:")
    office.bill("a.pdf", "A-1")
    office.check("a.pdf")
    file = office.bill("b.pdf", "A-1", price="3.00")
    reading = office.reading_of(file)
    reading["creditor"] = reading.pop("vendor")
    assert docjury.check(file, from_text(text, "own"), reading).duplicate_of.startswith("a.pdf")


def test_what_is_remembered_is_what_a_person_corrected(office):
    office.bill("jan/a.pdf", "A-1", read={"invoice_number": "A-7"})
    office.bill("feb/b.pdf", "A-1", price="3.00")
    office.bill("feb/c.pdf", "A-7")
    office.run("jan")
    assert office.originals("feb") == {"b": None, "c": "a"}
    office.correct("jan.jsonl", "a.pdf", {"invoice_number": "A-1"})
    assert docjury.ledger_documents()[0].number == "A-1"
    assert office.originals("feb") == {"b": "a", "c": None}


def test_a_person_confirms_or_denies_it_for_that_file_alone(office):
    first = office.bill("jan/a.pdf", "A-1")
    office.run("jan")
    for stem, month in (("b", "feb"), ("c", "mar")):
        (office.root / month).mkdir()
        shutil.copy(first, office.root / f"{month}/{stem}.pdf")
        office.reads_like(stem, "a")
    name = office.run("feb")["b"]["duplicate_of"]
    record = office.correct("feb.jsonl", "b.pdf", {"duplicate_of": name})["b"]
    assert (record["duplicate_of"], record["duplicate_decided"]) == (name, True)
    assert office.originals("jan") == {"a": None}
    assert office.correct("feb.jsonl", "b.pdf", {"duplicate_of": None})["b"]["duplicate_of"] is None
    record = office.run("mar")["c"]
    assert (record["duplicate_of"], record.get("duplicate_decided")) == (name, None)


def test_ledgers_are_apart_and_none_remembers_only_within_an_output(office):
    office.bill("jan/a.pdf", "A-1")
    office.bill("feb/b.pdf", "A-1", price="3.00")
    office.bill("feb/c.pdf", "A-1", price="4.00")
    office.run("jan")
    for name in ("client", "none"):
        assert office.originals("feb", settings={"ledger": name}) == {"b": None, "c": "b"}
    assert docjury.ledgers() == {"client": 2, "default": 1}
    assert office.originals("feb") == {"b": "a", "c": "a"}
    with pytest.raises(docjury.UsageError, match="no name for a ledger"):
        office.run("feb", settings={"ledger": "../runs"})


def test_every_way_into_extract_shares_it(office, server):
    files = [office.bill(f"{stem}/{stem}.pdf", "A-1", price=f"{at}.00") for at, stem in enumerate("abcd", 1)]
    server.script["extractor"] = office.reading_of(files[0])
    assert docjury.extract(files[0], "invoice", base_url=server.url).duplicate_of is None
    graph = extract_graph.build(settings={"base_url": server.url})
    (by_graph,) = graph.invoke({"document": str(files[1]), "schema": "invoice"})["records"]
    (by_batch,) = docjury.extract_batch(files[2], "invoice", office.root / "c.jsonl", base_url=server.url)
    by_bytes = docjury.extract(files[3].read_bytes(), "invoice", base_url=server.url)
    assert {
        one[:5] for one in (by_graph["duplicate_of"], by_batch["duplicate_of"], by_bytes.duplicate_of)
    } == {"a.pdf"}
    assert docjury.ledgers() == {"default": 4}


def test_two_processes_at_once_leave_each_group_one_original(office):
    for month, price in (("jan", "1"), ("feb", "2")):
        for number in range(4):
            office.bill(f"{month}/{month}{number}.pdf", f"A-{number}", price=f"{price}{number}.00")
    start = [
        sys.executable,
        "-m",
        "docjury",
        "check",
        "--schema",
        "invoice",
        "--readings",
        office.readings()[0],
    ]
    runs = [
        subprocess.Popen([*start, office.root / month], stdout=subprocess.PIPE) for month in ("jan", "feb")
    ]
    records = [json.loads(line) for run in runs for line in run.communicate()[0].splitlines()]
    assert [run.returncode for run in runs] == [0, 0]
    originals = [
        one["data"]["invoice_number"] for one in records if one["fields"] and not one["duplicate_of"]
    ]
    assert sorted(originals) == ["A-0", "A-1", "A-2", "A-3"]


@pytest.mark.parametrize(
    ("first", "again", "original"),
    [
        (("Müller GmbH", "A-1"), ("MUELLER GmbH", "A-1"), "a"),
        (("Mueller GmbH", "A-1"), ("Müller", "A-1"), "a"),
        (("Müller GmbH", "A-1"), ("Muller GmbH", "A-1"), "a"),
        (("Gull & Sons Ltd", "RE-0077"), ("Gull and Sons Ltd", "RE 77"), "a"),
        (("Bauer GmbH", "A-1"), ("Baur GmbH", "A-1"), None),
        (("Gull Ltd", "A-101"), ("Gull Ltd", "A-11"), None),
    ],
)
def test_a_name_and_a_number_may_be_spelt_otherwise(office, first, again, original):
    office.bill("jan/a.pdf", first[1], vendor=first[0], price="10.00")
    office.run("jan")
    office.bill("feb/b.pdf", again[1], vendor=again[0], price="11.00")
    assert office.originals("feb") == {"b": original}


def test_the_command_says_how_many_are_duplicates(office):
    office.bill("jan/a.pdf", "A-1")
    office.bill("jan/b.pdf", "A-1", price="3.00")
    options = ["--schema", "invoice", "--readings", office.readings()[0], "--out", office.root / "jan.csv"]
    done = CliRunner().invoke(app, list(map(str, ["check", office.root / "jan", *options, "--no-report"])))
    assert "1 document repeats an earlier one" in done.stdout


@pytest.mark.parametrize("folder", ["jan", "feb"])
def test_the_reason_says_how_it_differs_from_its_original(office, folder):
    office.bill("jan/a.pdf", "A-1", price="10.00")
    office.run("jan")
    office.bill(f"{folder}/total.pdf", "A-1", price="20.00")
    office.bill(f"{folder}/date.pdf", "A-1", price="10.00", day=20)
    office.bill(f"{folder}/same.pdf", "A-1", price="10.00", more=["Thank you"])
    reasons = {stem: one.get("duplicate_reason") for stem, one in office.run(folder).items()}
    assert reasons["same"] == "It has the same issuer and number as an earlier document."
    assert ". Its total is 96.00, and the original's is 48.00. If it" in reasons["total"]
    assert "document. Its date is 2026-03-20, and the original's is 2026-03-14. If it" in reasons["date"]
    assert "`duplicate_of=`" in reasons["total"]
    office.correct("jan.jsonl", "a.pdf", {"date": "2026-03-20"})
    assert office.run(folder)["date"]["duplicate_reason"] == reasons["same"]


@pytest.mark.parametrize("why", ["no ledger", "locked", "deleted"])
def test_without_the_originals_figures_the_reason_still_says_that_it_differs(office, why):
    options = {"no ledger": {"settings": {"ledger": "none"}}, "locked": {"password": "sesame"}}.get(why, {})
    office.bill("jan/a.pdf", "A-1", price="10.00", password=options.get("password"))
    office.run("jan", **options)
    folder = "jan" if why == "no ledger" else "feb"
    office.bill(f"{folder}/b.pdf", "A-1", price="20.00", password=options.get("password"))
    if why == "deleted":
        office.run(folder)
        docjury.delete_runs(older_than="0s")
    reason = office.run(folder, **options)["b"]["duplicate_reason"]
    assert "Its date or its total is not the original's." in reason and "`duplicate_of=`" in reason
    assert "48.00" not in reason


def test_the_reason_says_when_the_original_is_in_no_total_either(office):
    first = office.bill("inbox/a.pdf", "A-1")
    office.run("inbox")
    first.rename(office.root / "a.pdf")
    office.bill("inbox/b.pdf", "A-1", more=["Thank you"])
    reason = office.run("inbox")["b"]["duplicate_reason"]
    assert "removed, so neither of them is in the totals" in reason and "`duplicate_of=`" in reason
    assert office.correct("inbox.jsonl", "b.pdf", {"duplicate_of": None})["b"]["duplicate_of"] is None
    office.correct("inbox.jsonl", "b.pdf", {"undo": ""})
    (office.root / "a.pdf").rename(first)
    assert "removed" not in office.run("inbox")["b"]["duplicate_reason"]
