"""Printed lines of a table's own shape that are in no row of the reading."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import dropwhile, islice

from docjury.languages import words
from docjury.layout.page import Cell, Span, Value, overlap
from docjury.schemas.model import Key, visible
from docjury.schemas.rules import keys_named, table_of
from docjury.verify.locate import Located
from docjury.verify.places import Place
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit, is_usual

_BEYOND_THE_ENDS = 3
"""How many lines before the first row and after the last are looked at."""
_TO_THE_SUM = 12
"""How many after the last row, where only a row of zero is sought. A long description may lie between."""
_SUMS = (
    "lines_total",
    "subtotal",
    "total",
    "tax",
    "discount",
    "opening_balance",
    "closing_balance",
    "amount_due",
    "paid",
    "change",
)


def _shape(located: Located, table: str) -> list[str]:
    """The columns that most rows have in their main line."""
    placed = located.tables[table]
    counts = Counter(
        key.name for key, place in placed.places.items() if place.order == placed.anchors[key.row].order
    )
    return [name for name, count in counts.items() if 3 * count >= 2 * len(placed.anchors)]


def _like(place: Place, line: Sequence[Cell], located: Located) -> Span | None:
    """What a line prints in a place's column, if that is of the same kind, and is zero or no value's place."""
    own = place.spans[0]
    for cell in line:
        has_digits = bool(re.search(r"\d", cell.text))
        spans: Sequence[Span] = [cell.whole] * (cell.has_words if own.cell.has_words else has_digits)
        if isinstance(own, Value):
            spans = [one for one in cell.values if bool(one.figure) == bool(own.figure)]
        for span in spans:
            is_aligned = min(abs(span.box[edge] - own.box[edge]) for edge in (0, 2)) < 0.03
            if (
                overlap(span.box, own.box) > 0
                and is_aligned
                and (_is_zero(span) or not located.taken.has(span))
            ):
                return span
    return None


def _is_a_sum(line: Sequence[Cell]) -> bool:
    """A total, or an amount that is carried to the next page."""
    texts = [
        cell.text[: cell.values[0].start] if cell.values else cell.text for cell in line if cell.has_words
    ]
    carried = tuple(map(letters_of, words.table("words")["carried"]))
    return any(
        any(phrase in letters_of(text) for phrase in carried)
        or any(is_usual(part, name) for name in _SUMS for part in (text, *text.split()[:1]))
        for text in texts
    )


def _lines_to_look_at(located: Located, table: str, reach: int) -> Iterator[tuple[Sequence[Cell], int]]:
    """Each with the row that is nearest above it, or else the first on its page."""
    placed = located.tables[table]
    by_page: dict[int, dict[int, int]] = {}
    for row, anchor in placed.anchors.items():
        by_page.setdefault(anchor.cell.page.number, {})[anchor.cell.line] = row
    for number, rows in by_page.items():
        lines, model = located.finder.pages.by_number[number].lines, rows[min(rows)]
        headings = [
            cell.line for cell in placed.heading_lines.get(number, ())[:1] if cell.page.number == number
        ]
        start = max(min(rows) - _BEYOND_THE_ENDS, *(line + 1 for line in headings), 0)
        for at in range(start, min(len(lines), max(rows) + 1 + reach)):
            model = rows.get(at, model)
            if at > max(rows) and _is_a_sum(lines[at]):
                break
            if at not in rows and lines[at][0].order not in located.row_lines:
                yield lines[at], model
    yield from _on_pages_without_rows(located, table, by_page)


def _on_pages_without_rows(
    located: Located, table: str, by_page: Mapping[int, Mapping[int, int]]
) -> Iterator[tuple[Sequence[Cell], int]]:
    """The lines under the table's headings where a page repeats those, or else at the top of the page after it."""

    def spelt(line: Sequence[Cell]) -> str:
        return letters_of("".join(cell.text for cell in line))

    headings = {spelt(line) for line in located.tables[table].heading_lines.values() if line}
    pages = located.finder.pages
    for page in (one for one in pages if by_page and one.number not in by_page):
        nearest = by_page[min(by_page, key=lambda number: abs(number - page.number))]
        starts = [at + 1 for at, line in enumerate(page.lines) if spelt(line) in headings]
        if before := by_page.get(page.number - 1):
            has_ended = any(map(_is_a_sum, pages.by_number[page.number - 1].lines[max(before) + 1 :]))
            starts = starts or [0] * (not has_ended)
        for start in starts:
            for line in page.lines[start : start + _BEYOND_THE_ENDS]:
                if line[0].order not in located.row_lines:
                    yield line, nearest[max(nearest)]


def _first_lines_under(lines: Sequence[Sequence[Cell]], headings: int) -> Iterator[Sequence[Cell]]:
    """Past those on which the headings wrap."""
    below = lines[headings + 1 : headings + 1 + 2 * _BEYOND_THE_ENDS]
    return islice(dropwhile(lambda line: not any(cell.values for cell in line), below), _BEYOND_THE_ENDS)


def _under_its_headings(located: Located, table: str) -> Iterator[Place]:
    """For a table that the reading says is empty: the first line with an amount under a line that names its columns."""
    columns = visible(located.schema.tables[table].columns)
    names = [located.labelled.vocabulary[Key(name, table)] for name in columns]
    for page in located.finder.pages:
        for at, line in enumerate(page.lines):
            named = (
                sum(any(name.fit(cell.text) >= Fit.CLOSE for cell in line) for name in names)
                if line[1:]
                else 0
            )
            below = _first_lines_under(page.lines, at) if named >= max(2, min(3, len(names))) else ()
            for lower in (one for one in below if one[1:] and not _is_a_sum(one)):
                if any(
                    value.is_amount and not located.taken.has(value)
                    for cell in lower
                    for value in cell.values
                ):
                    yield Place(tuple(cell.whole for cell in lower))
                    return


def _that_make_up_a_sum(located: Located, table: str) -> Iterator[Place]:
    """For a table that the reading says is empty: the lines just above the document's sums that add up to the first."""
    schema = located.schema
    money = [Key(name) for name, field in schema.fields.items() if field.type == "money"]
    sums = [located.places[key] for key in money if key in located.places]
    on_the_document = (rule for rule in schema.rules if table_of(rule, schema) is None)
    if not sums or not any(
        key.table == table for rule in on_the_document for key in keys_named(rule, schema)
    ):
        return
    first = min(sums, key=lambda place: place.order).spans[0]
    left, lines = _amount(first), list[Sequence[Cell]]()
    for line in first.cell.page.lines[: first.cell.line][::-1][:_TO_THE_SUM]:
        if left and (amount := _items_amount(line, first, located, money)):
            left, lines = left - _amount(amount), [line, *lines]
    yield from (Place(tuple(cell.whole for cell in line)) for line in lines if not left)


def _items_amount(line: Sequence[Cell], total: Span, located: Located, money: Sequence[Key]) -> Span | None:
    """The amount that a line of words ends on, if it stands over the total and is no field's."""
    last = next((one for cell in line[::-1] for one in cell.values[::-1] if one.is_amount), None)
    if not (last and line[0].has_words) or located.taken.has(last) or _is_a_sum(line):
        return None
    is_a_field = any(located.labelled.fit(key, last) for key in money)
    return last if overlap(last.box, total.box) > 0 and not is_a_field else None


def _amount(span: Span) -> Decimal:
    return (span.figure.size if isinstance(span, Value) and span.figure else None) or Decimal()


def _is_zero(span: Span | None) -> bool:
    return isinstance(span, Value) and span.figure is not None and not span.figure.number.strip("0")


def _is_a_free_item(found: Mapping[str, Span | None], key: str) -> bool:
    """One whose amount is zero may print no price."""
    amount, printed = found.get(key), set(filter(None, found.values()))
    if _is_zero(amount):
        return len(printed) >= min(len(found), max(3, len(found) - 1))
    return amount is not None and not (isinstance(amount, Value) and amount.figure) and all(found.values())


def missing_rows(located: Located, table: str, *, is_summed: bool) -> Iterator[Place]:
    """Where a column adds up to its printed total, only a row whose amount is zero can be missing."""
    about = located.schema.tables[table]
    if (
        not located.claims.tables[table]
        and (table, None) in located.claims.stated_lists
        and not about.labelled
    ):
        yield from list(_under_its_headings(located, table)) or _that_make_up_a_sum(located, table)
    shape = _shape(located, table)
    reach = _TO_THE_SUM if is_summed else _BEYOND_THE_ENDS
    for line, row in _lines_to_look_at(located, table, reach) if len(shape) > 1 else ():
        models = {name: place for name in shape if (place := located.places.get(Key(name, table, row)))}
        found = {name: _like(place, line, located) for name, place in models.items()}
        is_alike = _is_a_free_item(found, about.key) if is_summed else all(found.values())
        if is_alike and len(set(found.values())) > 1 and not _is_a_sum(line):
            yield Place(tuple(cell.whole for cell in line))
