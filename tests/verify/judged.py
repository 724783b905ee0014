"""Judging readings against pages that are made without a file."""

import re

from docjury.documents.types import PageText, Row, Word
from docjury.layout.page import Pages
from docjury.records.reading import Reading
from docjury.records.record import Document, Usage
from docjury.schemas.loading import load_schema
from docjury.verify.judge import Judge
from docjury.verify.wording import record_of

LETTER = 0.005
NO_USAGE = Usage(calls=0, prompt_tokens=0, cached_tokens=0, completion_tokens=0, seconds=0)


def page(text, number=1, scanned=False, right_to_left=False):
    """`|` starts the next column, a sixth of the page further on."""
    rows = []
    for at, line in enumerate(text.strip("\n").splitlines()):
        top, cells = 0.01 + 0.012 * at, []
        for column, cell in enumerate(line.split("|")):
            start = 0 if not column else 0.12 + column / 6.5
            edges = [
                (word[0], start + LETTER * word.start(), start + LETTER * word.end())
                for word in re.finditer(r"\S+", cell.strip())
            ]
            edges = [
                (word, 1 - right, 1 - left) if right_to_left else (word, left, right)
                for word, left, right in edges
            ]
            cells.append(
                [
                    Word(word, (left, top, right, top + 0.01), "ocr" if scanned else "layer")
                    for word, left, right in edges
                ]
            )
        if any(cells):
            rows.append(Row.of([cell for cell in cells if cell][:: -1 if right_to_left else 1]))
    return PageText(number, "ocr" if scanned else "text", rows)


def schema_of(**properties):
    """Each property is a type's name, a list with its item, a dict of properties, or a tuple with a schema."""

    def part(given):
        if isinstance(given, list):
            return {"type": "array", "items": part(given[0])}
        if isinstance(given, dict):
            return {"type": "object", "properties": {name: part(one) for name, one in given.items()}}
        return (
            given[0]
            if isinstance(given, tuple)
            else {"type": "string", "format": "date"}
            if given == "date"
            else {"type": given}
        )

    return part(properties)


def judge_of(pages, schema, pixels=None, locale=None):
    texts = [page(pages)] if isinstance(pages, str) else pages
    return Judge(load_schema(schema), Pages(texts, locale), pixels)


def as_readings(readings):
    return [
        one if isinstance(one, Reading) else Reading(reader=f"system {at}", source="system", data=one)
        for at, one in enumerate(readings, 1)
    ]


def judged(pages, schema, *readings, choices=None, **options):
    judge = judge_of(pages, schema, **options)
    numbers = list(judge.pages.by_number)
    document = Document(name="made.pdf", sha256="0" * 64, pages=len(numbers), pages_read=numbers)
    return record_of(judge.judge(as_readings(readings), choices), document, NO_USAGE)


def line_of(cell):
    """The line of its page that a cell is boxed in, from 0."""
    return round((cell.evidence[0].box[1] - 0.01) / 0.012)


def failed(record):
    return [check for check in record.checks if check.outcome == "failed"]
