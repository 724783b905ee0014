"""A CSV file as a table. Each field is shown as it is written, so no formula runs and no number changes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from docjury.documents import limits
from docjury.documents.laid_out.blocks import Content, text_cell
from docjury.documents.laid_out.grids import grid, is_figure
from docjury.plumbing.decoding import decoded

_DELIMITERS = "\t;|,"


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _agreement(text: str, delimiter: str) -> int:
    """How many of the first rows it splits into the same number of fields. `csv.Sniffer` fails on a title."""
    with suppress(csv.Error):
        counts = Counter(len(row) for row in islice(_rows(text, delimiter), 200) if row[1:])
        return max(counts.values(), default=0)
    return 0


def _has_only_decimal_commas(line: str) -> bool:
    """As `Total;1.785,00 EUR` has: another delimiter parts it, and each part has one at most."""
    parts = re.split(f"[{_DELIMITERS[:-1]}]", line)
    return len(parts) > 1 and all("," not in re.sub(r"(?<=\d),(?=\d)", "", one, count=1) for one in parts)


def _delimiter(text: str) -> str:
    """A comma comes last, since it also stands in numbers. In a single column it stands only there."""
    scores = {one: _agreement(text, one) for one in _DELIMITERS}
    lines = text.split("\n", 200)[:200]
    scores[","] = _agreement("\n".join(one for one in lines if not _has_only_decimal_commas(one)), ",")
    best = max(_DELIMITERS, key=lambda one: scores[one] * (0.8 if one == "," else 1))
    first, *others = text.strip().split("\n", 200)[:200]
    is_one_column = "," not in first and all(re.fullmatch(r"-?[\d.]+(,\d\d)?", one.strip()) for one in others)
    return "\t" if is_one_column or (not scores[best] and '"' not in text) else best if scores[best] else ","


def fields_in(content: bytes, check_count: Callable[[int], None]) -> list[list[str]]:
    """Row by row. Raises `ValueError` with the cause."""
    text = decoded(content)
    if named := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        text = text[named.end() :]
    delimiter = named[1] if named else _delimiter(text)
    check_count(text.count(delimiter) + text.count("\n"))
    try:
        return list(_rows(text, delimiter))
    except csv.Error as error:
        raise ValueError(f"it is not a well-formed CSV file ({error})") from None


def read(content: bytes) -> Content:
    rows = fields_in(content, limits.check_cells)
    cells = [[text_cell(one, align="right" if is_figure(one) else "left") for one in row] for row in rows]
    return Content(grid(cells))
