"""Listing, clearing, deleting and sealing."""

import json
import sqlite3
from contextlib import closing

import pytest

import docjury
from tests.extraction import bills
from tests.ledger.conftest import NEW, OLD, held
from tests.leftovers import forget_passwords, holders


def holding(home, *texts):
    return [name for name in holders(home, *map(str.encode, texts)) if name.startswith("ledger")]


def test_it_is_listed_and_cleared(office, command, home):
    office.bill("jan/a.pdf", "A-1", iban=OLD)
    office.bill("jan/b.pdf", "A-2", iban=NEW)
    assert (
        command(
            "check", "jan", "--schema", "invoice", "--readings", office.readings()[0], "--ledger", "Client"
        )[0]
        == 0
    )
    assert command("ledger")[1].split() == ["LEDGER", "DOCUMENTS", "client", "2"]
    assert f"{NEW} (held)" in command("ledger", "list", "client")[1]
    first, _ = json.loads(command("ledger", "list", "client", "--json")[1])
    assert (first["issuer"], first["number"], first["ibans"]) == ("Harbour Supply Ltd", "A-1", [OLD])
    assert command("ledger", "clear", "clint")[::2] == (
        2,
        "Error: There is no ledger 'clint'. There are: client.\n",
    )
    assert command("ledger", "clear", "client")[1] == "Forgot 2 documents.\n"
    assert not holding(home, "Harbour", OLD)


def test_an_output_keeps_its_verdicts_until_it_is_run_again(office):
    office.bill("jan/a.pdf", "A-1", iban=OLD)
    office.bill("feb/b.pdf", "A-1", price="3.00", iban=NEW)
    office.run("jan"), office.run("feb")
    docjury.clear_ledger()
    assert docjury.open_review(office.root / "feb.jsonl").summary()["open"] == 3
    assert docjury.ledger_documents() == []
    assert office.originals("feb") == {"b": None}
    assert office.originals("jan") == {"a": None}
    assert office.originals("feb") == {"b": "a"}


def test_deleting_runs_reaches_it(office, server, home):
    file = office.bill("a.pdf", "A-1", iban=OLD)
    server.script["extractor"] = office.reading_of(file)
    runs = [docjury.extract(file, "invoice", base_url=server.url).run_id for _ in range(2)]
    office.bill("b.pdf", "B-1", vendor="Gull Paints Ltd")
    office.check("b.pdf", settings={"ledger": "other"})
    assert docjury.delete_runs(older_than="1h").remembered == docjury.delete_runs(runs[0]).remembered == 0
    assert docjury.delete_runs(runs[1]).remembered == 1
    assert not holding(home, "Harbour", OLD)
    assert holding(home, "Gull")
    docjury.delete_runs(all=True)
    assert (docjury.ledgers(), holding(home, "Gull")) == ({"default": 0, "other": 0}, [])


def test_pruning_reaches_it_but_spares_what_another_output_has(office, home):
    files = [office.bill(f"inbox/{stem}.pdf", f"{stem}-31337") for stem in "abc"]
    office.run("inbox")
    office.run("inbox/b.pdf", "other.jsonl")
    files[0].unlink(), files[1].unlink()
    office.run("inbox", prune=True)
    assert [one.number for one in docjury.ledger_documents()] == ["b-31337", "c-31337"]
    assert not holding(home, "a-31337")


def test_locked_pdfs_are_sealed_and_known_by_their_password(office, home):
    office.bill("jan/quiet.pdf", "A-31337", iban=OLD, password="sesame")
    office.run("jan", password="sesame")
    forget_passwords()
    office.bill("feb/b.pdf", "A-31337", price="3.00", iban=NEW, password="sesame")
    record = office.run("feb", password="sesame")["b"]
    assert (record["duplicate_of"][:9], held(record)) == ("quiet.pdf", {NEW: [OLD]})
    assert not holding(home, "Harbour", "31337", OLD, NEW, "quiet", "2026-03-14")
    forget_passwords()
    assert office.run("feb")["b"] == record
    assert [(one.is_sealed, one.number) for one in docjury.ledger_documents()] == [(True, None)] * 2
    assert [one.number for one in docjury.ledger_documents(password="sesame")] == ["A-31337"] * 2


def test_a_locked_and_an_open_pdf_find_each_other_where_the_password_is_given(office):
    office.bill("inbox/a.pdf", "A-1", iban=OLD, password="sesame")
    office.bill("inbox/b.pdf", "A-2", iban=NEW)
    assert held(office.run("inbox", password="sesame")["b"]) == {NEW: [OLD]}
    forget_passwords()
    office.bill("c.pdf", "A-3", iban=NEW)
    assert held(office.check("c.pdf").model_dump()) == {NEW: []}
    office.bill("d.pdf", "A-3", price="3.00", password="other")
    assert office.check("d.pdf", password="other").duplicate_of.startswith("c.pdf")


def test_a_newer_or_a_damaged_ledger_is_refused(office, home):
    office.bill("a.pdf", "A-1")
    office.check("a.pdf")
    with closing(sqlite3.connect(path := home / "ledger-default.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(docjury.DocjuryError, match="needs a newer docjury"):
        office.check("a.pdf")
    path.write_bytes(b"no database" * 100)
    with pytest.raises(docjury.DocjuryError, match="is damaged"):
        office.check("a.pdf")


def test_an_evaluation_leaves_it_alone(office, server):
    file = office.bill("docs/a.pdf", "A-1")
    server.script["extractor"] = office.reading_of(file)
    (gold := office.root / "gold.jsonl").write_text(
        json.dumps({"document": "docs/a.pdf", "fields": {"total": "1"}})
    )
    docjury.evaluate(
        [gold], graphs=["extract"], out=office.root / "scores", schema="invoice", base_url=server.url
    )
    assert (office.root / "scores/summary.json").exists()
    assert docjury.ledgers() == {}


@pytest.mark.parametrize("password", [None, "sesame"])
def test_deleting_by_age_leaves_nothing_readable_but_still_guards_against_paying(office, home, password):
    office.bill("winter/quiet.pdf", "A-31337", iban=OLD, password=password)
    office.run("winter", password=password)
    assert [docjury.delete_runs(older_than="0s").kept_as_hashes for _ in "12"] == [1, 0]
    docjury.open_review(office.root / "winter.jsonl", password=password).summary()
    in_a_path = b"quiet".hex()
    assert not holding(home, "Harbour", "31337", OLD, "quiet", in_a_path, "winter", "2026-03-14")
    assert [(one.is_deleted, one.file) for one in docjury.ledger_documents(password=password)] == [
        (True, None)
    ]
    office.bill("feb/b.pdf", "A-31337", price="3.00", iban=OLD, password=password)
    office.bill("feb/c.pdf", "A-2", iban=NEW, password=password)
    records = office.run("feb", password=password)
    assert records["b"]["duplicate_of"].startswith("a deleted document (20")
    assert (held(records["b"]), list(held(records["c"]))) == ({}, [NEW])
    docjury.delete_runs(all=True, password=password)
    assert docjury.ledgers() == {"default": 0}


@pytest.mark.parametrize("is_moved", [False, True])
def test_what_was_deleted_for_its_age_does_not_repeat_itself(office, is_moved):
    office.bill("jan/a.pdf", "A-2", iban=NEW, day=20)
    office.bill("jan/b.pdf", "A-1", iban=OLD)
    office.run("jan")
    docjury.delete_runs(older_than="0s")
    folder = (office.root / "jan").rename(office.root / "archive").name if is_moved else "jan"
    for _ in "12":
        records = office.run(folder).values()
        assert [(one["duplicate_of"], list(held(one))) for one in records] == [(None, [NEW]), (None, [])]
    assert [one.file for one in docjury.ledger_documents()] == ["a.pdf", "b.pdf"]


def test_deleting_by_age_says_what_the_ledger_keeps(office, command):
    office.bill("a.pdf", "A-1")
    office.check("a.pdf")
    assert "keep only hashes of 1 document" in command("runs", "delete", "--older-than", "0s")[1]
    assert "(deleted)" in command("ledger", "list")[1]


@pytest.mark.parametrize("total", ["5.00", "-5.00"])
def test_a_credit_note_is_listed_as_negative(office, command, total):
    schema = {"fields": {"vendor": "name", "total": "money", "kind": "text"}}
    reading = {"vendor": "Acme", "total": total, "kind": "credit_note"}
    docjury.check(bills.pdf(office.root / "a.pdf", ["Acme", f"Total: {total}"]), schema, reading)
    assert "-5.00" in command("ledger", "list")[1].split()
