"""Pages of text made without a file."""

import re

from docjury.documents.types import PageText, Row, Word


def page_of(*lines, page=1, source="text"):
    """A tab starts the next column, a quarter of the page further on."""
    rows = []
    for number, line in enumerate(lines):
        top = 0.02 + 0.012 * number
        cells = [
            [
                Word(
                    word[0],
                    (left + 0.005 * word.start(), top, left + 0.005 * word.end(), top + 0.01),
                    "ocr" if source == "ocr" else "layer",
                )
                for word in re.finditer(r"\S+", cell)
            ]
            for left, cell in zip((0.0, 0.25, 0.5, 0.75), line.split("\t"), strict=False)
        ]
        rows.append(Row.of([cell for cell in cells if cell]))
    return PageText(page, source, rows)
