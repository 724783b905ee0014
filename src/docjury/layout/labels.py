"""The labels that govern a place on a page: before it, over it, and its section's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from docjury.languages import words as language_words
from docjury.layout.page import Cell, Span, Value, overlap
from docjury.values import currencies

_MOST_WORDS = 9
_HEADING_LINES = 3
_HEADING_REACH = 6
"""How many lines may stand between a table's headings and its first row."""
_SECTION_LINES = 12
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\u2e7f]|[#№]")


def _trimmed(text: str) -> str:
    text = text.strip(" .:=-_*·•,;")
    return " ".join(text.split()[-_MOST_WORDS:]) if _WORD.search(text) else ""


def _is_only_a_joiner(words: str) -> bool:
    """Such as the `of` in `Invoice 17 of 3 May`, which says nothing without the words before it."""
    return words.casefold() in language_words.entries("dated", section="words") - {"date"}


def _last_words(cell: Cell, end: int) -> str:
    """The words that lead up to `end`, since the last value that is neither a rate nor in brackets."""
    text, tail = cell.text, ""
    for value in reversed(cell.values):
        is_aside = text.count("(", 0, value.start) > text.count(")", 0, value.start)
        if value.end <= end and not is_aside and not (value.figure and value.figure.percent):
            words = _trimmed(text[value.end : end])
            if words and not _is_only_a_joiner(words):
                return words + tail
            end, tail = value.start, f" … {words}" if words else tail
    words = _trimmed(text[:end])
    return "" if words in currencies.marks() else (words + tail).removeprefix(" … ")


def _cells_before(cell: Cell) -> list[Cell]:
    """The nearest first, in the direction in which the page is read."""
    line = cell.neighbours
    return line[cell.column + 1 :] if cell.page.is_right_to_left else line[: cell.column][::-1]


def _is_pair(cell: Cell) -> bool:
    """Whether a cell holds a label with its own value, as in `Order: A-17`."""
    return bool(re.search(r"[^\W\d]\.? ?: ?\w", cell.text))


def _label_cell(span: Span) -> Cell | None:
    found = next((cell for cell in _cells_before(span.cell) if _last_words(cell, len(cell.text))), None)
    return None if found is None or _is_pair(found) else found


def _amounts_after(label: Cell, span: Span) -> set[str]:
    """The amounts that a label governs, up to the line's next label."""
    step = 1 if span.cell.column > label.column else -1
    found: set[str] = set()
    for cell in label.neighbours[label.column :: step][1:]:
        if cell.has_words and cell is not span.cell:
            break
        found.update(value.figure.number for value in cell.values if value.figure and value.is_amount)
    return found


def _share_of(heading: Cell, span: Span) -> str:
    """Headings that stand close run into one cell. Each of its words belongs to the nearest cell under it."""
    line = [part for cell in span.cell.neighbours for part in _columns_in(cell)]
    if sum(overlap(heading.box, part.box) > 0 for part in line) < 2:
        return heading.text
    words = heading.word_spans()
    return " ".join(
        word.text for word in words if max(line, key=lambda part: overlap(word.box, part.box)).meets(span)
    )


def _columns_in(cell: Cell) -> Sequence[Span]:
    return cell.values if len(cell.values) > 1 and not cell.has_words else [cell.whole]


def is_figure_only(cell: Cell) -> bool:
    """Years and dates are left out, because they head columns."""
    return not cell.has_words and any(one.figure and not one.figure.is_year for one in cell.values)


def _is_heading_line(line: Sequence[Cell], columns: int) -> bool:
    wide_enough = len(line) >= min(2, columns) or (len(line[0].words) >= columns and not line[0].values)
    return wide_enough and not any(is_figure_only(cell) or cell.is_prose for cell in line)


def heading_lines(cell: Cell, reach: int = _HEADING_REACH) -> list[int]:
    """The lines that may head a table whose first row has this cell, the likeliest first."""
    lines, columns = cell.page.lines, len(cell.neighbours)
    nearby = range(cell.line - 1, max(-1, cell.line - 1 - reach), -1)
    fitting = (at for at in nearby if _is_heading_line(lines[at], columns))
    return sorted(fitting, key=lambda at: 2 * len(lines[at]) < columns)


def _under(line: Sequence[Cell], span: Span) -> Cell | None:
    """The heading of a span's column. Figures are set right and their heading often left, so none need overlap it."""
    nearest = max(line, key=lambda cell: overlap(cell.box, span.box))
    if overlap(nearest.box, span.box) > 0:
        return nearest
    free = [cell for cell in line if all(overlap(cell.box, own.box) <= 0 for own in span.cell.neighbours)]
    nearest = max(free, key=lambda cell: overlap(cell.box, span.box), default=nearest)
    closest = max(span.cell.neighbours, key=lambda own: overlap(nearest.box, own.box))
    return nearest if nearest in free and closest is span.cell else None


def heading_of(span: Span, line: Sequence[Cell]) -> str:
    """What a line of headings, with those wrapped above it, says of a span's column. It may be on an earlier page."""
    page, lowest = line[0].page, line[0].line
    if not (cell := _under(line, span)):
        upper = [one for one in page.lines[lowest - 1] if overlap(one.box, span.box) > 0] if lowest else []
        if not upper or line[0].box[1] - upper[0].box[3] > upper[0].height or len(upper[0].neighbours) < 2:
            return ""
        cell = upper[0]
    parts = [_share_of(cell, span)]
    while len(parts) < _HEADING_LINES and len(over := page.above(cell.whole, 0.7)) == 1:
        (cell,) = over
        is_a_title = len(cell.neighbours) < 2 and (span.cell.column == 0 or cell.box[2] - cell.box[0] > 0.12)
        if any(map(is_figure_only, cell.neighbours)) or _is_pair(cell) or is_a_title:
            break
        parts.insert(0, _share_of(cell, span))
    return " ".join(parts).strip(" :")


def _over(span: Span, *, in_a_table: bool) -> str:
    cell, page = span.cell, span.cell.page
    if in_a_table:
        return next((heading_of(span, page.lines[at]) for at in heading_lines(cell, cell.line)), "")
    over = page.above(span, 2.2) or page.above(cell.whole, 2.2)
    if not over:
        lines = heading_lines(cell, 1) if len(cell.neighbours) > 1 else []
        return heading_of(span, page.lines[lines[0]]) if lines else ""
    nearest = max(over, key=lambda other: overlap(other.box, span.box))
    if not _is_plain_words(nearest) or any(one.is_amount for one in nearest.values[-1:]):
        return ""
    is_a_value = any(other.text.endswith(":") for other in _cells_before(nearest)[:1])
    return "" if is_a_value and not nearest.text.endswith(":") else _trimmed(_share_of(nearest, span))


def block_above(cell: Cell) -> Iterator[Cell]:
    """The cells over one, the nearest first, for as long as each stands close to the next."""
    for _ in range(_SECTION_LINES):
        if not (over := cell.page.above(cell.whole, 2.2)):
            return
        yield (cell := over[0])


def _is_plain_words(cell: Cell) -> bool:
    is_split_pair = any(other.text.startswith(":") for other in cell.neighbours[cell.column + 1 :][:1])
    return cell.has_words and not _is_pair(cell) and not is_split_pair


def _section(cell: Cell) -> tuple[str, bool]:
    """The head of a cell's block, and whether only labelled details stand between the two."""
    above = list(filter(_is_plain_words, block_above(cell)))
    heads = [one for one in above if not one.values]
    marked = (one for one in heads if one.text.endswith(":") and not has_a_value_beside(one))
    head = next(marked, heads[-1] if heads else None)
    return (_trimmed(head.text), head is above[0]) if head and not head.is_prose else ("", False)


def has_a_value_beside(label: Cell) -> bool:
    return any(
        not other.text.endswith(":") and not _is_pair(other)
        for other in label.neighbours[label.column + 1 :][:1]
    )


def _tops_a_column(span: Span) -> bool:
    """Whether an amount is the first of several under one heading, in a table's row."""
    under = span.cell.page.below(span) if len(span.cell.neighbours) > 2 else ()
    return any(is_figure_only(cell) and len(cell.neighbours) > 2 for cell in under)


@dataclass(frozen=True)
class Labels:
    own: str
    """Before it in its cell, or in the nearest cell of words before that."""
    over: str
    """Just over it, or the heading of its column."""
    is_one_of_several: bool
    """Whether `own` governs other amounts too, as a row's label does in a table of years."""
    first_cell: Cell
    """Where its line of the block begins: at its label, or at itself."""

    @property
    def direct(self) -> list[str]:
        return [text for text in (self.own, self.over) if text]

    @cached_property
    def _head(self) -> tuple[str, bool]:
        return _section(self.first_cell)

    @property
    def section(self) -> str:
        """The head of the block that it stands in."""
        return self._head[0]

    @property
    def opens_its_section(self) -> bool:
        """Whether it is the block's first line of plain words, as a party's name is."""
        return self._head[1]


def labels_of(span: Span) -> Labels:
    cell = span.cell
    if own := _last_words(cell, span.start):
        return Labels(own, "", False, cell)
    label = _label_cell(span)
    is_amount = isinstance(span, Value) and span.is_amount
    several = is_amount and (_tops_a_column(span) or bool(label and len(_amounts_after(label, span)) > 1))
    own = _last_words(label, len(label.text)) if label else ""
    is_settled = label is not None and (label.text.endswith(":") or cell.text.startswith(":")) and not several
    # Words to the left of other words may as well be the block beside this one.
    first = label if label and (is_settled or not cell.has_words) else cell
    return Labels(own, "" if is_settled else _over(span, in_a_table=several), several, first)


def labelled_spans(cell: Cell) -> Iterator[Span]:
    """What a label may govern in a cell: each figure and date, the words after a colon, or all of it."""
    yield from cell.values
    if (pair := re.search(r"[^\W\d]\.? ?: ?(?=\w)", cell.text)) and cell.has_words:
        yield Span(cell, pair.end(), len(cell.text))
    elif cell.has_words or not cell.values:
        yield Span(cell, len(cell.text) - len(cell.text.lstrip(": ")), len(cell.text))
