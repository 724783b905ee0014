"""A known issuer's new bank account."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import docjury
from docjury.graphs import extract
from tests.ledger.conftest import NEW, OLD, THIRD, held
from tests.scripted_server import Fail


def test_it_is_held_with_the_old_one_until_a_person_accepts_it(office):
    office.bill("jan/a.pdf", "A-1", iban=OLD)
    assert office.run("jan")["a"]["status"] == "answered"
    office.bill("feb/b.pdf", "A-2", iban=NEW)
    office.bill("feb/c.pdf", "A-3", iban=NEW)
    office.bill("feb/d.pdf", "A-4", iban=OLD)
    office.bill("feb/e.pdf", "A-5", iban=NEW, vendor="Gull Paints Ltd")
    records = office.run("feb")
    assert {stem: held(one) for stem, one in records.items()} == {
        "b": {NEW: [OLD]},
        "c": {NEW: [OLD]},
        "d": {},
        "e": {},
    }
    assert (records["b"]["status"], records["b"]["fields"]["iban"]["status"]) == ("needs_review",) * 2
    assert OLD in records["b"]["reason"]

    office.bill("mar/f.pdf", "A-6", iban=NEW)
    assert held(office.run("mar")["f"]) == {NEW: [OLD]}
    assert held(office.correct("feb.jsonl", "b.pdf", {"iban": ...})["b"]) == {NEW: [OLD]}
    records = office.correct("feb.jsonl", "b.pdf", {"accept_check": ""})
    assert (records["b"]["status"], records["c"]["status"]) == ("reviewed", "answered")
    assert office.run("mar")["f"]["status"] == office.check("feb/d.pdf").status == "answered"

    records = office.correct("feb.jsonl", "b.pdf", {"undo": ""})
    assert held(records["b"]) == held(records["c"]) == held(office.run("mar")["f"]) == {NEW: [OLD]}


def test_every_iban_of_a_page_counts_whichever_is_named(office):
    office.bill("a.pdf", "A-1", iban=OLD, more=[f"Or pay to {THIRD}"])
    office.bill("b.pdf", "A-2", iban=THIRD)
    office.bill("c.pdf", "A-3", iban=OLD, more=[f"Our bank has changed: {NEW}"])
    first, second, third = (office.check(f"{stem}.pdf").model_dump() for stem in "abc")
    assert (first["ibans"], held(second), held(third)) == ([OLD, THIRD], {}, {NEW: [OLD, THIRD]})


def test_one_that_is_not_printed_does_not_become_known(office):
    office.bill("a.pdf", "A-1", iban=OLD, read={"iban": NEW})
    office.bill("b.pdf", "A-2", iban=NEW)
    office.check("a.pdf")
    assert held(office.check("b.pdf").model_dump()) == {NEW: [OLD]}


def test_within_one_command_the_first_by_date_is_the_known_one(office):
    office.bill("inbox/a.pdf", "A-2", iban=NEW, read={"date": "2026-04-01"})
    office.bill("inbox/b.pdf", "A-1", iban=OLD)
    assert {stem: held(one) for stem, one in office.run("inbox").items()} == {"a": {NEW: [OLD]}, "b": {}}
    office.bill("inbox/c.pdf", "A-0", iban=THIRD, read={"date": "2020-01-01"})
    assert held(office.run("inbox")["c"]) == {THIRD: [OLD]}


def test_the_tax_number_knows_an_issuer_under_another_name(office):
    same = {"more": ["VAT number: DE136695976"], "read": {"vendor_tax_id": "DE136695976"}}
    office.bill("a.pdf", "A-1", iban=OLD, **same)
    office.bill("b.pdf", "A-2", iban=NEW, vendor="Harbour Supplies Europe Ltd", **same)
    office.bill("c.pdf", "A-3", iban=NEW, vendor="Harbour Supplies Europe Ltd")
    assert [list(held(office.check(f"{stem}.pdf").model_dump())) for stem in "abc"] == [[], [NEW], [NEW]]


def test_a_corrected_issuer_has_the_account(office):
    office.bill("jan/a.pdf", "A-1", iban=OLD, read={"vendor": "Tern Ferries Ltd"})
    office.run("jan")
    office.correct("jan.jsonl", "a.pdf", {"vendor": "Harbour Supply Ltd"})
    office.bill("b.pdf", "A-2", iban=NEW)
    assert held(office.check("b.pdf").model_dump()) == {NEW: [OLD]}


def test_deleting_the_first_document_neither_frees_a_held_account_nor_loses_a_known_one(office):
    first = office.bill("inbox/a.pdf", "A-1", iban=OLD)
    office.bill("inbox/b.pdf", "A-2", iban=NEW)
    office.bill("inbox/c.pdf", "A-3", iban=OLD)
    office.run("inbox")
    first.unlink()
    office.bill("inbox/d.pdf", "A-4", iban=NEW)
    office.bill("inbox/e.pdf", "A-5", iban=OLD)
    records = office.run("inbox", prune=True)
    assert {stem: held(one) for stem, one in records.items()} == {
        "b": {NEW: [OLD]},
        "c": {},
        "d": {NEW: [OLD]},
        "e": {},
    }
    assert [one.held for one in docjury.ledger_documents()] == [[NEW], [], [NEW], []]


def test_a_run_that_is_resumed_is_held_too(office, server, monkeypatch):
    monkeypatch.setattr("docjury.serving.client.BACKOFF_SECONDS", (0,))
    office.bill("a.pdf", "A-1", iban=OLD)
    office.check("a.pdf")
    file, server.script["extractor"] = office.bill("b.pdf", "A-2", iban=NEW), Fail(500)
    with pytest.raises(docjury.ServerError):
        docjury.extract(file, "invoice", base_url=server.url)
    server.script["extractor"] = office.reading_of(file)
    result = docjury.resume(docjury.runs()[0].run_id)
    assert (result.status, held(result.records[0].model_dump())) == ("needs_review", {NEW: [OLD]})


def test_a_graph_under_review_pauses_for_it(office, server):
    office.bill("a.pdf", "A-1", iban=OLD)
    office.check("a.pdf")
    server.script["extractor"] = office.reading_of(file := office.bill("b.pdf", "A-2", iban=NEW))
    graph = extract.build(InMemorySaver(), {"base_url": server.url}, review=True)
    config = {"configurable": {"thread_id": "one"}}
    assert OLD in str(graph.invoke({"document": str(file), "schema": "invoice"}, config)["__interrupt__"])
    (record,) = graph.invoke(Command(resume={"accept_check": f"known account {NEW}"}), config)["records"]
    assert (record["status"], [one.held for one in docjury.ledger_documents()]) == ("reviewed", [[], []])


@pytest.mark.parametrize("vendor", ["Mueller & Soehne KG", "Müller und Söhne KG", "Muller + Sohne"])
def test_another_spelling_of_the_issuer_brings_no_new_account_in(office, vendor):
    office.bill("jan/a.pdf", "A-1", iban=OLD, vendor="Müller & Söhne KG")
    office.run("jan")
    office.bill("feb/b.pdf", "A-2", iban=NEW, vendor=vendor)
    office.bill("feb/c.pdf", "A-3", iban=OLD, vendor=vendor)
    assert {stem: held(one) for stem, one in office.run("feb").items()} == {"b": {NEW: [OLD]}, "c": {}}


UMLAUT, SPELT_OUT = {"vendor": "Müller & Söhne KG"}, {"vendor": "Mueller und Soehne KG"}
TAX_NUMBER = {"more": ["VAT number: DE136695976"], "read": {"vendor_tax_id": "DE136695976"}}


@pytest.mark.parametrize("password", [None, "sesame"])
@pytest.mark.parametrize(
    ("first", "accepted", "later"),
    [
        (UMLAUT, SPELT_OUT, UMLAUT),
        (SPELT_OUT, SPELT_OUT, UMLAUT),
        (TAX_NUMBER, {}, TAX_NUMBER),
        (TAX_NUMBER, TAX_NUMBER | {"vendor": "Harbour Supplies Europe Ltd"}, TAX_NUMBER),
    ],
)
def test_an_acceptance_holds_however_the_issuer_is_named(office, first, accepted, later, password):
    office.bill("in/a.pdf", "A-1", iban=OLD, day=11, password=password, **first)
    office.bill("in/b.pdf", "A-2", iban=NEW, day=12, password=password, **accepted)
    office.bill("in/c.pdf", "A-3", iban=NEW, day=13, password=password, **later)
    office.bill("in/d.pdf", "A-4", iban=OLD, day=14, password=password, **later)

    def holding(records):
        return [stem for stem, one in records.items() if held(one)]

    assert holding(office.run("in", password=password)) == ["b", "c"]
    for word, stems in (("accept_check", []), ("undo", ["b", "c"]), ("accept_check", [])):
        assert holding(office.correct("in.jsonl", "b.pdf", {word: ""}, password=password)) == stems
    (office.root / "in/b.pdf").unlink()
    assert holding(office.run("in", password=password, prune=True)) == []


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        ({}, TAX_NUMBER | {"vendor": "Gull Paints Ltd"}, TAX_NUMBER),
        (TAX_NUMBER, {"vendor": "Gull Paints Ltd"}, TAX_NUMBER | {"vendor": "Gull Paints Ltd"}),
        ({"vendor": "Muller KG"}, {"vendor": "Mueller KG"}, {"vendor": "Müller KG"}),
    ],
)
def test_a_document_that_fits_two_issuers_takes_no_acceptance_from_one_to_the_other(office, one, other, both):
    office.bill("in/a.pdf", "A-1", iban=OLD, day=11, **one)
    office.bill("in/b.pdf", "A-2", iban=THIRD, day=12, **other)
    office.bill("in/c.pdf", "A-3", iban=NEW, day=13, **other)
    office.bill("in/d.pdf", "A-4", iban=NEW, day=14, **both)
    office.bill("in/e.pdf", "A-5", iban=NEW, day=15, **both)
    office.run("in")
    records = office.correct("in.jsonl", "c.pdf", {"accept_check": ""})
    assert [stem for stem, record in records.items() if held(record)] == ["d", "e"]


def test_an_accepted_account_does_not_read_as_open(office, command):
    office.bill("in/a.pdf", "A-1", iban=OLD, day=11)
    office.bill("in/b.pdf", "A-2", iban=NEW)
    page = docjury.check_batch(
        office.root / "in", "invoice", office.readings(), office.root / "in.csv"
    ).report
    said = command("correct", "in.csv", "in/b.pdf", "accept_check", "--by", "Ada")[1]
    assert "reviewed." in said and "failed, accepted by Ada" in page.read_text()
    for text in (
        said,
        *(path.read_text() for path in (page, *office.root.glob("in.*s.csv"), office.root / "in.csv")),
    ):
        assert "is new" not in text and "before you accept" not in text
    assert f"The IBAN {NEW} was new for this issuer, and is now known." in said
