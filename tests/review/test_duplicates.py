"""Marking duplicates across outputs, and in large groups."""

import re
import shutil

import pytest

import docjury
from docjury.batching.standing import Standing
from docjury.errors import ReviewError
from docjury.ledger import groups
from docjury.ledger.database import Database
from tests.ledger.conftest import OLD, office  # noqa: F401


@pytest.mark.parametrize("name", ["a.pdf", "jan/a.pdf"])
def test_a_document_of_an_earlier_output_can_be_named(office, name):  # noqa: F811
    office.bill("jan/a.pdf", "A-1")
    office.bill("feb/b.pdf", "B-7", vendor="Gull Paints Ltd")
    assert office.originals("jan") | office.originals("feb") == {"a": None, "b": None}
    with pytest.raises(ReviewError, match="no row for"):
        office.correct("feb.jsonl", "b.pdf", {"duplicate_of": "a.pdf.old"})
    marked = office.correct("feb.jsonl", "b.pdf", {"duplicate_of": name})["b"]
    assert marked["duplicate_of"].startswith("a.pdf (jan.jsonl, ")
    assert office.originals("jan") | office.originals("feb") == {"a": None, "b": "a"}
    assert office.correct("feb.jsonl", "b.pdf", {"undo": ...})["b"]["duplicate_of"] is None


def test_a_name_that_two_earlier_outputs_have_is_not_guessed(office):  # noqa: F811
    for file, number in (("jan/a.pdf", "A-1"), ("feb/a.pdf", "A-2"), ("mar/b.pdf", "A-3")):
        office.bill(file, number)
        office.run(file[:3])
    with pytest.raises(ReviewError, match=r"a.pdf \(jan.jsonl.*; a.pdf \(feb.jsonl") as refusal:
        office.correct("mar.jsonl", "b.pdf", {"duplicate_of": "a.pdf"})
    name = str(refusal.value).partition("; ")[2].removesuffix(".")
    assert office.correct("mar.jsonl", "b.pdf", {"duplicate_of": name})["b"]["duplicate_of"] == name


def test_deciding_on_a_copy_leaves_the_rest_of_its_group_alone(office, monkeypatch):  # noqa: F811
    monkeypatch.setattr(groups, "_FIRST_FEW", 2)
    for at in range(7):
        office.bill(f"jan/{at}.pdf", f"A-{at}", price="10.00")
    office.run("jan")
    review, seen, work_out = docjury.open_review(office.root / "jan.jsonl"), set(), Standing._work_out
    monkeypatch.setattr(Standing, "_work_out", lambda *given: seen.add(given[-1]) or work_out(*given))
    review.decide(2, [{"action": "duplicate", "text": "0.pdf"}])
    review.decide(7, [{"action": "correct", "place": "date", "text": "2026-01-01"}])
    assert (review.queue()["open"], seen) == (4, {1, 2, 7})
    marked = office.correct("jan.jsonl", "0.pdf", {"date": "2026-01-02"})
    assert marked["0"]["duplicate_of"] is None and marked["5"]["duplicate_of"].endswith("0.pdf")


def test_no_lookup_of_a_copy_goes_through_a_whole_output(office, monkeypatch):  # noqa: F811
    first, plans, run = office.bill("jan/0.pdf", "A-1", iban=OLD), {}, Database.run
    for name in "12":
        shutil.copy(first, first.with_stem(name))
        office.reads_like(name, "0")

    def explained(database, statement, *values):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")):
            plans[statement] = " ".join(
                one[-1] for one in run(database, f"EXPLAIN QUERY PLAN {statement}", *values)
            )
        return run(database, statement, *values)

    monkeypatch.setattr(Database, "run", explained)
    assert office.originals("jan") == {"0": None, "1": "0", "2": "0"}
    assert (
        plans
        and {one for one in plans if re.search(r"SCAN (?!about|json_each)|\(holder=\?\)", plans[one])}
        == set()
    )
