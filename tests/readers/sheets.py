"""Pages of words with boxes, made from lines in which a tab starts the next column."""

from docjury.documents.types import PageText, Row, Word
from docjury.layout.page import Pages
from docjury.readers.geometry import reading_of
from docjury.schemas.loading import load_schema
from docjury.verify.labelled import Labelled

EDGES = (0.08, 0.5, 0.63, 0.8)
LETTER, HEIGHT, STEP = 0.008, 0.011, 0.015


def _cell(text, left, top):
    words = []
    for word in text.split():
        words.append(Word(word, (left, top, left + LETTER * len(word), top + HEIGHT)))
        left += LETTER * (len(word) + 1)
    return words


def page_text(lines, number=1, edges=EDGES):
    rows = [
        Row.of(
            [
                _cell(text, edge, 0.04 + STEP * at)
                for edge, text in zip(edges, line.split("\t"), strict=False)
                if text
            ]
        )
        for at, line in enumerate(lines)
        if line.strip()
    ]
    return PageText(number, "text", rows)


def texts(*pages, edges=EDGES):
    return [page_text(lines, number, edges) for number, lines in enumerate(pages, 1)]


def read(*pages, schema="invoice", edges=EDGES, lessons=()):
    return read_geometry(load_schema(schema), Pages(texts(*pages, edges=edges)), lessons).data


def rows(data, table="line_items"):
    return [list(row.values()) for row in data.get(table, [])]


def sums(*lines):
    return [f"\t{label}\t\t{amount}" for label, _, amount in (line.rpartition(" ") for line in lines)]


HEAD = ["Harbour Supply Ltd", "", "Invoice no: 7731", "Date: 14 March 2026", ""]
TABLE = ["Description\tQty\tPrice\tAmount", "Rope\t4\t12.50\t50.00", "Paint\t2\t25.00\t50.00"]
BILL = [*HEAD, *TABLE, *sums("Total 100.00")]


def read_geometry(schema, pages, lessons=()):
    return reading_of(Labelled(schema, pages), lessons)
