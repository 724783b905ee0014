"""What one correction teaches about an issuer's later documents."""

import pytest

from docjury.decisions.earlier import current_decision
from docjury.layout.page import Pages
from docjury.readers.lessons import fitting, lesson_from, taught_labels
from docjury.schemas.loading import load_schema
from tests.readers.sheets import BILL, read, texts

SCHEMA = load_schema("invoice")


def lesson(lines, text, field="order_number"):
    pages = Pages(texts(lines))
    box = next(word.box for cell in pages.cells() for word in cell.words if word.text == text)
    return lesson_from(
        SCHEMA, pages, field, {"page": 1, "box": list(box), "quote": text}, "Harbour Supply Ltd"
    )


@pytest.mark.parametrize(
    ("lines", "label"),
    [
        (["Berth ticket: {}"], "Berth ticket"),
        (["Berth ticket {}"], "Berth ticket"),
        (["Berth ticket\t{}"], "Berth ticket"),
        (["Berth ticket", "{}"], "Berth ticket"),
        (["{}"], ""),
    ],
)
def test_a_field_is_read_at_its_taught_place(lines, label):
    first, later = (
        [*BILL, "", "", "", *(line.format(code) for line in lines)] for code in ("K-17", "M-2204")
    )
    taught = fitting(SCHEMA, Pages(texts(later)), [lesson(first, "K-17")])
    assert "order_number" not in read(later)
    assert read(later, lessons=taught)["order_number"] == "M-2204"
    assert taught_labels(taught) == ({"order_number": label} if label else {})
    assert "K-17" not in str(taught)


def test_a_lesson_fits_only_its_issuer_and_the_latest_counts():
    lines = [*BILL, "Ticket: K-17", "Slip: K-18"]
    lessons = [lesson(lines, "K-17"), lesson(lines, "K-18")]
    assert fitting(SCHEMA, Pages(texts(lines)), lessons) == lessons[1:]
    assert fitting(SCHEMA, Pages(texts(["Gull Chandlers", *lines[1:]])), lessons) == []


def test_a_lesson_that_an_earlier_release_stored():
    stored = {
        "field": "order_number",
        "issuer": "harboursupplyltd",
        "words": ["harbour", "supply", "ltd", "invoice", "date", "march", "description"],
        "label": "ticket for the berth:",
        "is_below": False,
        "page": 0,
        "box": [0.3, 0.2, 0.35, 0.21],
        "lines": 1,
    }
    lines = [*BILL, "Our ticket for the berth: M-2204"]
    decision = current_decision({"format": 1, "action": "correct", "lesson": stored})
    taught = fitting(SCHEMA, Pages(texts(lines)), [decision["lesson"]])
    assert read(lines, lessons=taught)["order_number"] == "M-2204"


def test_an_empty_place_teaches_nothing():
    place = {"page": 1, "box": [0.9, 0.9, 0.95, 0.95], "quote": ""}
    assert lesson_from(SCHEMA, Pages(texts(BILL)), "total", place, None) is None
