"""A sheet's rows as tables, so that a title or a note does not stretch a column."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from docjury.documents.laid_out.blocks import GAP, Block, Cell, Table, Text


def is_figure(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+−(]?\s?[$€£¥]?\s?-?\d[\d.,'’\s]*[$€£¥%]?[-)]?\s*", text))


def _texts(row: Sequence[Cell]) -> list[Text]:
    return [block for cell in row for block in cell.blocks if isinstance(block, Text)]


def _is_heading(row: Sequence[Cell], widest: int) -> bool:
    texts = _texts(row)
    return len(texts) >= max(3, 0.7 * widest) and not any(
        one.align == "right" and is_figure(one.text) for one in texts
    )


def _spread(row: Sequence[Cell], columns: int) -> Sequence[Cell]:
    """Words that are alone in their row run on over the empty cells beside them."""
    texts = _texts(row)
    if len(texts) != 1 or texts[0].align != "left":
        return row
    at = next(at for at, cell in enumerate(row) if cell.blocks)
    return [*row[:at], replace(row[at], span=columns - sum(cell.span for cell in row[:at]))]


def grid(rows: Sequence[Sequence[Cell]]) -> list[Block]:
    """What stands above the heading is set by itself, and the heading is repeated on each page."""
    rows = [
        row
        for is_filled, some in groupby(rows, lambda row: bool(_texts(row)))
        for row in (some if is_filled else [()])
    ]
    widest = max((len(_texts(row)) for row in rows), default=0)
    columns = max((sum(cell.span for cell in row) for row in rows), default=0)
    first = next((at for at, row in enumerate(rows) if len(_texts(row)) >= 0.7 * widest), 0)
    has_heading = bool(rows) and _is_heading(rows[first], widest)
    spread = [_spread(row, columns) if row else [Cell([GAP], max(1, columns))] for row in rows]
    return [Table(spread[:first]), Table(spread[first:], True)] if has_heading else [Table(spread)]
