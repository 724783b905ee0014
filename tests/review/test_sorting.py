"""A person gives a document another schema, or none."""

import json

import pytest

import docjury
from docjury.errors import ReviewError
from tests.extraction import bills
from tests.review.conftest import BY_CODE, records

LETTER = ["Harbour Supply Ltd", "", "Dear customer,", "our office has moved to the north quay."]


class Pile:
    def __init__(self, folder, schemas=("invoice", "receipt")):
        self.folder, self.out, self.schemas = folder / "in", folder / "out.jsonl", list(schemas)
        bills.pdf(self.folder / "bill.pdf", ["INVOICE", *bills.invoice()[0]])

    def run(self):
        self.done = docjury.extract_batch(self.folder, self.schemas, self.out, settings=BY_CODE, report=False)
        self.review = docjury.open_review(self.out)
        return records(self.out)

    def correct(self, values, file="bill.pdf", **more):
        return docjury.correct(self.out, file, values, by="clerk", **more)


@pytest.fixture
def pile(tmp_path):
    return Pile(tmp_path)


def kinds(record):
    return [check["kind"] for check in record["checks"] if check["outcome"] == "failed"]


def test_another_schema_is_read_again_and_undoing_it_brings_back_the_earlier_edits(pile):
    assert pile.run()["bill.pdf"]["schema"] == "invoice"
    pile.correct({"vendor": "Puffin Lines Ltd"})
    (waiting,) = pile.correct({"schema": "receipt"})
    assert (waiting["schema"], waiting["status"], kinds(waiting)) == (
        "receipt",
        "needs_review",
        ["awaits_reading"],
    )
    assert {cell["status"] for cell in waiting["fields"].values()} == {"needs_review"}
    assert pile.review.item(1)["awaits_split"]
    with pytest.raises(ReviewError, match="yet to be read"):
        pile.correct({"accept_check": ...})

    read = pile.run()["bill.pdf"]
    assert (read["schema"], read["fields"]["total"]["value"], pile.done.kept) == ("receipt", "196.80", 0)
    assert read["fields"]["vendor"]["value"] == "Harbour Supply Ltd"
    assert [one["state"] for one in pile.review.item(1)["decisions"]] == ["lapsed", "applied"]
    assert pile.run() and pile.done.kept == 1

    pile.correct({"undo": ...})
    read = pile.run()["bill.pdf"]
    assert (read["schema"], read["fields"]["vendor"]["value"]) == ("invoice", "Puffin Lines Ltd")
    assert pile.run() and pile.done.kept == 1


@pytest.mark.parametrize("schemas", [["invoice"], ["invoice", "receipt"]])
def test_a_document_is_skipped_and_brought_back_without_a_new_reading(tmp_path, schemas):
    before = (pile := Pile(tmp_path, schemas)).run()["bill.pdf"]
    pile.correct({"schema": "none"})
    skipped = pile.run()["bill.pdf"]
    assert (skipped["schema"], skipped["status"], skipped["fields"], pile.done.kept) == (
        None,
        "skipped",
        {},
        1,
    )
    assert [(one["status"], "clerk" in one["cause"]) for one in pile.review.summary()["failures"]] == [
        ("skipped", True)
    ]
    assert docjury.extract(pile.folder / "bill.pdf", schemas, settings=BY_CODE).status == "skipped"
    with pytest.raises(ReviewError, match="Give it a schema first"):
        pile.correct({"total": "1.00"})
    (trail,) = pile.review.export(tmp_path / "audit.json")
    assert docjury.verify_audit(trail, pile.out, pile.folder).problems == []
    pile.correct({"undo": ...})
    after = pile.run()["bill.pdf"]
    assert (after["fields"], after["status"], pile.done.kept) == (before["fields"], before["status"], 1)


def test_fitting_none_of_some_schemas_says_nothing_of_another(pile):
    pile.run()
    pile.correct({"schema": "none"})
    own = {"name": "order", "fields": {"total": "money"}}
    assert docjury.extract(pile.folder / "bill.pdf", own, settings=BY_CODE).fields["total"].value == "196.80"


def test_an_unsure_skip_is_accepted_or_given_a_schema(pile):
    bills.pdf(pile.folder / "letter.pdf", LETTER)
    unsure = pile.run()["letter.pdf"]
    assert (unsure["schema"], unsure["status"], kinds(unsure)) == (None, "needs_review", ["sorting"])
    assert pile.correct({"accept_check": ...}, "letter.pdf")[0]["status"] == "skipped"
    assert pile.correct({"undo": ...}, "letter.pdf")[0]["status"] == "needs_review"
    pile.correct({"schema": "receipt"}, "letter.pdf")
    read = pile.run()["letter.pdf"]
    assert (read["schema"], "sorting" in kinds(read)) == ("receipt", False)
    (undone,) = pile.correct({"undo": ...}, "letter.pdf")
    assert (undone["schema"], undone["status"], kinds(undone)) == (None, "needs_review", ["sorting"])


def test_one_of_a_files_documents_changes_alone(pile):
    pages = (["INVOICE", *bills.invoice(f"HS-{at}", bills.ITEMS[:at])[0]] for at in (1, 2))
    bills.pdf(pile.folder / "bill.pdf", *pages)
    pile.run()
    pile.correct({"schema": "receipt"}, page=1)
    pile.correct({"customer": "Puffin Lines Ltd"}, page=2)
    pile.run()
    first, second = map(json.loads, pile.out.read_text().splitlines())
    assert (first["schema"], first["fields"]["total"]["value"]) == ("receipt", "60.00")
    assert (second["schema"], second["fields"]["customer"]["value"]) == ("invoice", "Puffin Lines Ltd")
    assert not pile.review.item(1)["awaits_split"]


def test_a_schema_that_the_job_lacks_is_refused(pile):
    pile.run()
    with pytest.raises(ReviewError, match="invoice, receipt"):
        pile.correct({"schema": "contract"})


def test_a_split_by_another_person_does_not_make_the_skip_theirs(pile):
    bills.pdf(pile.folder / "bill.pdf", *(["INVOICE", *bills.invoice(f"HS-{at}")[0]] for at in (1, 2)))
    pile.run()
    pile.correct({"schema": "none"}, page=2)
    _, skipped = docjury.correct(pile.out, "bill.pdf", {"split": "1,2"}, by="auditor")
    assert (skipped["status"], skipped["reviewed_by"]) == ("skipped", "clerk")
