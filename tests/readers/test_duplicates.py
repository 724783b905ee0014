"""Telling a document that was seen before."""

from docjury.records.duplicates import Duplicates
from docjury.schemas.loading import load_schema


def record(sha, vendor=None, number=None, **more):
    fields = {"vendor": {"value": vendor}, "invoice_number": {"value": number}}
    return {"document": {"sha256": sha, "pages": 1}, "pages": [1], "fields": fields, **more}


def firsts(*records):
    seen = Duplicates(load_schema("invoice"))
    return [seen.marked(one, f"{at}.pdf")["duplicate_of"] for at, one in enumerate(records)]


def test_by_bytes_or_by_issuer_and_number():
    own = [
        record("a", "Acme Ltd.", "A-1"),
        record("a"),
        record("b", "ACME", "a1"),
        record("c", "Gull", "A-1"),
    ]
    assert firsts(*own) == [None, "0.pdf", "0.pdf", None]


def test_two_documents_on_one_sheet_are_no_duplicates():
    left, right = record("a", region=[0, 0, 0.5, 1]), record("a", region=[0.5, 0, 1, 1])
    assert firsts(left, right, right) == [None, None, "1.pdf"]
