"""Knowing a table's row again in a later reading: by its line on the page, or else by its values."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from docjury.decisions.model import Content, Mention, Place
from docjury.records.record import Cell

Cells = Mapping[str, Cell | Content]
_SAME_COLUMN = 0.02


def place_of(cells: Cells, key: str) -> Place | None:
    """By the row's key cell, or by any other."""
    first = next((one for cell in (cells.get(key), *cells.values()) if cell for one in cell.evidence), None)
    if not first:
        return None
    _, top, right, bottom = first.box
    return [first.page, round((top + bottom) / 2, 4), round(bottom - top, 4), right]


def id_of_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def id_of(cells: Cells, place: Sequence[float] | None) -> str:
    return (
        f"{place[0]}:{place[1]}" if place else id_of_text("|".join(str(one.answer) for one in cells.values()))
    )


def distinct(ids: Iterable[str], taken: Iterable[str] = ()) -> Iterator[str]:
    """Rows of one line, or with the same values, are numbered."""
    used, counts = set(taken), defaultdict[str, int](lambda: 1)
    for start in ids:
        own = start
        while own in used:
            counts[start] += 1
            own = f"{start}#{counts[start]}"
        used.add(own)
        yield own


def _values(row: Mention) -> set[str]:
    return {str(cell.value or cell.answer) for cell in row.cells.values() if cell.answer is not None}


def _likeness(named: Mention, row: Mention, beside: Collection[str]) -> tuple[float, ...] | None:
    """None where they are two rows."""
    if row.id.partition("#")[0] in beside:
        return None
    ours, theirs = _values(named), _values(row)
    shared, one, other = len(ours & theirs), named.place, row.place
    if one and other:
        is_level = one[0] == other[0] and abs(one[1] - other[1]) < one[2] / 2
        is_aligned = len(one) < 4 or abs(one[3] - other[3]) < _SAME_COLUMN
        # The key cell of a row of several lines may be found in another of them.
        is_near = one[0] == other[0] and abs(one[1] - other[1]) < 2 * one[2] and ours == theirs
        is_same = (is_level and (is_aligned or 2 * shared > len(ours))) or (is_near and len(ours) > 1)
        return (1 + is_level, is_aligned, shared, named.id == row.id) if is_same else None
    is_same = named.id == row.id or (shared > 0 and 3 * shared >= 2 * max(len(ours), len(theirs)))
    return (0, 0, shared, named.id == row.id) if is_same else None


def paired(
    mentions: Sequence[Mention], rows: Sequence[Mention], beside: Mapping[str, Collection[str]]
) -> dict[int, str]:
    """For each row that a decision means, the id under which it does. No row answers to two.

    `beside` has, for each added row, the rows that were there already and so cannot be it.
    """
    by_id = {row.id: at for at, row in enumerate(rows)}
    pairs: dict[int, str] = {}
    for named in mentions:
        at = by_id.get(named.id)
        if at is not None and _values(named) == _values(rows[at]) and named.place == rows[at].place:
            pairs[at] = named.id
    found = set(pairs.values())
    ranked = [
        (likeness, -at, named.id)
        for named in mentions
        if named.id not in found
        for at, row in enumerate(rows)
        if (likeness := _likeness(named, row, beside.get(named.id, ())))
    ]
    for _, at, own in sorted(ranked, reverse=True):
        if -at not in pairs and own not in found:
            pairs[-at] = own
            found.add(own)
    return pairs
