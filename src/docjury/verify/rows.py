"""Placing a table's rows: each by all its cells together and in order, and each printed figure in one row only."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from docjury.layout.labels import heading_lines, heading_of, labels_of
from docjury.layout.page import Cell, Value, overlap
from docjury.records.claims import Claim, Row
from docjury.schemas.model import FIGURES, Key
from docjury.verify.meanings import Meanings, text_of
from docjury.verify.places import Finder, Place, Taken, cited, distance
from docjury.verify.text_index import EVERYWHERE, Lines
from docjury.verify.vocabulary import Fit, Vocabulary

_ROW_LINES = 6
"""How far from a row's main line its other cells may stand."""
_TRIED = 12
"""Of a value that is printed many times, so many places are tried for one row. That keeps time linear."""
_ANCHOR_CELLS = 3
_NEARBY_CELLS = 400
_IN_LINE = 0.9
"""Only a place in the same line is closer than this."""


@dataclass
class PlacedTable:
    places: dict[Key, Place] = field(default_factory=dict)
    headings: dict[Key, str] = field(default_factory=dict)
    apart: set[Key] = field(default_factory=set)
    """Cells that stand in another row's line, or far from their own."""
    anchors: dict[int, Place] = field(default_factory=dict)
    """For each row that was found, a place in its main line."""
    heading_lines: dict[int, Sequence[Cell]] = field(default_factory=dict)
    """By page."""

    def heading_cells(self, place: Place) -> Sequence[Cell]:
        return self.heading_lines.get(place.cell.page.number, ())


def _within(places: Sequence[Place], lines: Lines) -> Sequence[Place]:
    first = bisect_left(places, lines[0], key=lambda place: place.order)
    return places[first : bisect_right(places, lines[1], first, key=lambda place: place.order)]


def _around(places: Sequence[Place], order: int) -> Sequence[Place]:
    at = bisect_left(places, order, key=lambda place: place.order)
    return places if len(places) <= 2 * _TRIED else places[max(0, at - _TRIED // 2) : at + _TRIED]


def _window(anchor: Place) -> Lines:
    return anchor.order - _ROW_LINES, anchor.order + _ROW_LINES


def _closeness(anchor: Place, place: Place) -> float:
    lines = min(abs(span.cell.order - anchor.order) for span in place.spans)
    if not lines:
        return 1 - 0.02 * abs(place.box[0] - anchor.box[0])
    is_stacked = place.cell.page is anchor.cell.page and overlap(place.box, anchor.box) > 0
    return max(0.0, 0.6 - 0.07 * lines) + 0.2 * is_stacked


class _Placer:
    def __init__(
        self, rows: Sequence[Row], meanings: Mapping[Key, Meanings], finder: Finder, vocabulary: Vocabulary
    ) -> None:
        self.rows, self.meanings, self.finder, self.vocabulary = rows, meanings, finder, vocabulary
        self.table, self.taken = PlacedTable(), Taken()
        self.lost = 0
        """How many rows had no value within one cell."""

    def _claims(self, row: Row) -> list[Claim]:
        return [claim for claim in row.cells.values() if not claim.is_empty]

    def _options(self, claim: Claim) -> Sequence[Place]:
        return cited(claim, self.finder.places(claim, self.meanings[claim.key]))

    def _free(self, places: Sequence[Place]) -> list[Place]:
        return [place for place in places if not self.taken.has(*place.spans)]

    def _starts(self, claims: Sequence[Claim], after: int) -> list[Place]:
        """Where the row may be, by its rarest values."""
        rarest = sorted(filter(None, map(self._options, claims)), key=len)[:_ANCHOR_CELLS]
        if found := [place for places in rarest for place in self._free(_around(places, after))]:
            return found
        # After a few rows that are found nowhere, the rest is not searched in full for each.
        onward = self.finder.texts.onward_from(after, _NEARBY_CELLS) if self.lost > _TRIED else EVERYWHERE
        wrapped = (
            self.finder.wrapped(claim, onward) or self.finder.in_pieces(claim, onward) for claim in claims
        )
        self.lost += 1
        found = [place for places in wrapped for place in self._free(_around(places, after))]
        texts = [claim for claim in claims if claim.field.type not in FIGURES and not self._options(claim)][
            :1
        ]
        near = (self.finder.nearly(claim, self.meanings[claim.key], onward) for claim in texts if not found)
        return found or [place for places in near for place in self._free(_around(places, after))]

    def _anchor(self, claims: Sequence[Claim], after: int) -> Place | None:
        def score(anchor: Place) -> tuple[float, int]:
            held = 0.0
            for claim in claims:
                options = self._in_line(claim, anchor) or self._free(
                    _around(self._options(claim), anchor.order)
                )
                options = options or self._free(self.finder.wrapped(claim, _window(anchor)))
                closest = max((_closeness(anchor, place) for place in options), default=0)
                # A common value in some line nearby says little.
                closest /= 1 if closest > _IN_LINE else max(1, len(self._options(claim))) ** 0.5
                held += closest if len(text_of(claim.given)) > 1 else closest / 2
            in_order = (
                0.5 - 0.025 * min(anchor.order - after, 10)
                if anchor.order > after
                else 0.2 * (anchor.order == after)
            )
            is_whole = 0.1 * (2 * len(anchor.text) > len(anchor.cell.text))
            return round(held + in_order + is_whole, 1), -abs(anchor.order - after)

        return max(dict.fromkeys(self._starts(claims, after)), key=score, default=None)

    def _give(self, claim: Claim, place: Place) -> None:
        self.table.places[claim.key] = place
        self.taken.add(place)

    def _in_line(self, claim: Claim, anchor: Place) -> list[Place]:
        return self._free(_within(self._options(claim), (anchor.order, anchor.order)))

    def find_rows(self, starts: Mapping[int, Place]) -> None:
        """A cell that is printed several times in its line gets one of them for now, to keep it from other rows."""
        after, parent = 0, None
        for at, row in enumerate(self.rows):
            if row.parent is not None and row.parent != parent and row.parent in starts:
                after, parent = starts[row.parent].order - 1, row.parent
            claims = self._claims(row)
            if anchor := self._anchor(claims, after):
                self.table.anchors[at], after = anchor, anchor.order
                for claim in sorted(claims, key=lambda one: -len(str(one.given))):
                    if options := self._in_line(claim, anchor):
                        self._give(
                            claim,
                            min(options, key=lambda place: _partness(place) + distance(place, anchor) / 20),
                        )
                self.taken.add(anchor)

    def find_headings(self) -> None:
        """On each page, the line over the first row that names most columns, or else the page before's."""
        names = [self.vocabulary[claim.key] for row in self.rows[:1] for claim in row.cells.values()]

        def named(line: Sequence[Cell]) -> int:
            return sum(any(name.fit(cell.text) for cell in line) for name in names)

        earlier: Sequence[Cell] = ()
        for anchor in sorted(self.table.anchors.values(), key=lambda place: place.order):
            if (page := anchor.cell.page).number not in self.table.heading_lines:
                lines = [page.lines[one] for one in heading_lines(anchor.cell)]
                best = max(lines, key=named, default=())
                earlier = self.table.heading_lines[page.number] = (
                    best if not earlier or named(best) >= named(earlier) else earlier
                )

    def _heading(self, place: Place) -> str:
        line = self.table.heading_cells(place)
        return heading_of(place.spans[0], line) if line else ""

    def _column_edges(self) -> dict[str, float]:
        """Where each column ends, by the rows in which its value is printed once."""
        edges = defaultdict(list)
        for key, place in self.table.places.items():
            line = (place.order, place.order)
            if len(_within(self._options(self.rows[key.row].cells[key.name]), line)) == 1:
                edges[key.name].append(place.box[2])
        return {name: median(own) for name, own in edges.items()}

    def settle_columns(self) -> None:
        """Equal values of one line go to their columns: by heading, by the other rows, and else from the left."""
        edges, self.taken, earlier = self._column_edges(), Taken(), self.table.places
        self.table.places = {}
        lines = Counter(anchor.order for anchor in self.table.anchors.values())
        for at, anchor in self.table.anchors.items():
            claims = [claim for claim in self._claims(self.rows[at]) if claim.key in earlier]
            if lines[anchor.order] > 1:  # Rows that stand side by side keep what is nearest.
                for claim in claims:
                    self._give(claim, earlier[claim.key])
                continue
            ranked = [
                (self._column_rank(claim, place, edges), number, claim, place)
                for number, claim in enumerate(claims)
                for place in self._in_line(claim, anchor)
            ]
            for _, _, claim, place in sorted(ranked, key=lambda one: one[:2]):
                if claim.key not in self.table.places and not self.taken.has(*place.spans):
                    self._give(claim, place)

    def _column_rank(self, claim: Claim, place: Place, edges: Mapping[str, float]) -> tuple[float, ...]:
        if len(_within(self._options(claim), (place.order, place.order))) == 1:
            return (-9, -len(place.text))
        is_aligned = abs(place.box[2] - edges.get(claim.key.name, 9)) < 0.03
        fit = self.vocabulary[claim.key].fit(self._heading(place))
        return (-fit, not is_aligned, place.has_other_sign, _partness(place), place.box[0])

    def _elsewhere(self, claim: Claim, anchor: Place) -> Iterator[Sequence[Place]]:
        """Ever weaker ways to find a cell that is not free in its row's main line."""
        options, window = self._options(claim), _window(anchor)
        own = [
            self.table.places[cell.key]
            for cell in self.rows[claim.key.row].cells.values()
            if cell.key in self.table.places
        ]
        wrapped = self._free(self.finder.wrapped(claim, window))
        yield [place for place in wrapped if any(span.cell.order == anchor.order for span in place.spans)]
        yield [place for place in _within(options, window) if any(map(place.meets, own))]
        yield [*self._free(_within(options, window)), *wrapped]
        yield self._free(self.finder.in_pieces(claim, window))

    def _last_tries(self, claim: Claim, anchor: Place) -> Iterator[Sequence[Place]]:
        meanings, options = self.meanings[claim.key], _around(self._options(claim), anchor.order)
        if anchor.cell.page.is_scanned or not options:
            yield self._free(self.finder.nearly(claim, meanings, (anchor.order - 1, anchor.order + 1)))
        # A date or a heading may be printed once for several rows.
        yield [one for one in options if not _is_figure(one) or not self.taken.has(*one.spans)]
        yield (
            self._free(self.finder.nearly(claim, meanings, _window(anchor)))
            if claim.field.type not in FIGURES
            else ()
        )

    def place_the_rest(self) -> None:
        for tries in (self._elsewhere, self._last_tries):
            for at, anchor in self.table.anchors.items():
                for claim in self._claims(self.rows[at]):
                    if claim.key not in self.table.places and (
                        found := next(filter(None, tries(claim, anchor)), None)
                    ):
                        self._give(claim, max(found, key=lambda place: self._nearness(claim, anchor, place)))

    def _nearness(self, claim: Claim, anchor: Place, place: Place) -> tuple[float, ...]:
        is_labelled = self.vocabulary[claim.key].fit(labels_of(place.spans[0]).own) >= Fit.CLOSE
        is_above = place.order <= anchor.order
        return (_closeness(anchor, place) + 0.1 * is_labelled, is_above, -abs(place.order - anchor.order))

    def mark_cells(self) -> None:
        main_lines = Counter(anchor.order for anchor in self.table.anchors.values())
        holders = defaultdict(list)
        for key, place in self.table.places.items():
            holders[place.order].append(key)
        for key, place in self.table.places.items():
            anchor, self.table.headings[key] = self.table.anchors[key.row], self._heading(place)
            if any(span.cell.order == anchor.order for span in place.spans):
                continue
            has_its_own = any(overlap(cell.box, place.box) > 0 for cell in anchor.cell.neighbours)
            is_carried_down = not _is_figure(place) and place.order < anchor.order and not has_its_own
            is_far = abs(place.order - anchor.order) > _ROW_LINES and main_lines[anchor.order] == 1
            is_anothers = any(one.row != key.row and one.name != key.name for one in holders[place.order])
            if (is_anothers or is_far) and not is_carried_down:
                self.table.apart.add(key)

    def mark_repeated_rows(self) -> None:
        """A row that is given again must be printed again whole, or its cells find equal values here and there."""
        in_line: dict[tuple[str, ...], int] = {}
        for at, row in enumerate(self.rows):
            keys, anchor = [claim.key for claim in self._claims(row)], self.table.anchors.get(at)
            count = sum(
                bool(
                    anchor
                    and (place := self.table.places.get(key))
                    and place.order == anchor.order
                    and key not in self.table.apart
                )
                for key in keys
            )
            content = tuple(text_of(claim.given) for claim in row.cells.values())
            if count < in_line.setdefault(content, count):
                self.table.apart.update(keys)

    def mark_rows_under_another_parent(self, parents: Mapping[int, Place]) -> None:
        starts = sorted((place.order, row) for row, place in parents.items())
        for key, place in self.table.places.items():
            own, above = (
                parents.get(self.rows[key.row].parent or 0),
                bisect_right(starts, place.order, key=lambda one: one[0]),
            )
            if own and (not above or starts[above - 1][0] != own.order):
                self.table.apart.add(key)


def _is_figure(place: Place) -> bool:
    return isinstance(span := place.spans[0], Value) and span.figure is not None


def _partness(place: Place) -> int:
    """0 for a cell of its own, and more for a part of other words."""
    return int(len(place.text) < len(place.cell.text)) + (place.cell.has_words and _is_figure(place))


def place_rows(
    rows: Sequence[Row],
    meanings: Mapping[Key, Meanings],
    finder: Finder,
    vocabulary: Vocabulary,
    parents: Mapping[int, Place],
) -> PlacedTable:
    """`parents` are the anchors of the rows that these stand in."""
    placer = _Placer(rows, meanings, finder, vocabulary)
    placer.find_rows(parents)
    placer.find_headings()
    placer.settle_columns()
    placer.place_the_rest()
    placer.mark_cells()
    placer.mark_repeated_rows()
    placer.mark_rows_under_another_parent(parents)
    return placer.table
