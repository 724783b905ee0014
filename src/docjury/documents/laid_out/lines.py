"""Blocks as lines of one height. Measures are in points."""

import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from docjury.documents import limits, raster
from docjury.documents.laid_out import fonts
from docjury.documents.laid_out.blocks import Block, Cell, Picture, Table, Text
from docjury.documents.rows import is_right_to_left
from docjury.documents.types import PageSize
from docjury.errors import DocumentError

SIZE = 9.5
LEADING = 14.0
_GUTTER = 16.0
_TAB = 28.0
_LONGEST_WORD = 330.0
"""A longer one, such as a link or a Chinese sentence, is broken where a line ends."""
_TALLEST_PICTURE = 52 * LEADING
_ROW_KEPT_WHOLE = 12
_UNPRINTED = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e01ef]"
)
_JOINERS = "\u200c\u200d"

Placed = tuple[str, float, float]
"""A word with its left and its right."""


@dataclass(slots=True)
class Line:
    runs: list[tuple[fonts.Face, list[Placed]]] = field(default_factory=list)
    rules: list[tuple[float, float]] = field(default_factory=list)
    pictures: list[tuple[bytes, float, float, float]] = field(default_factory=list)
    """Each as a JPEG, with its left, width and height."""
    keeps: int = 1
    """How many lines from this one on must be on one page."""
    heading: Sequence["Line"] = ()
    """What goes above it if it opens a page."""
    ends_page: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.runs or self.pictures)


def _face(text: Text) -> fonts.Face:
    return "SansMono" if text.is_typed else "Sans-Bold" if text.is_bold else "Sans"


def _width(word: str, face: fonts.Face) -> float:
    return SIZE * fonts.width_of(word, face)


def _broken(word: str, face: fonts.Face, room: float) -> Iterator[str]:
    if len(word) < 200 and _width(word, face) <= room + 0.01:
        yield word
        return
    start, used = 0, 0.0
    for at, letter in enumerate(word):
        if used + _width(letter, face) > room and at > start:
            yield word[start:at]
            start, used = at, 0
        used += _width(letter, face)
    yield word[start:]


def _as_seen(words: list[Placed], is_from_the_right: bool) -> list[Placed]:
    """Words in the order of writing, moved to where Arabic or Hebrew has them."""

    def mirrored(some: list[Placed]) -> list[Placed]:
        both = some[0][1] + some[-1][2]
        return [(text, both - right, both - left) for text, left, right in reversed(some)]

    def runs_against(word: Placed) -> bool:
        return is_right_to_left(word[0]) != is_from_the_right and any(map(str.isalpha, word[0]))

    stretches = ((against, list(some)) for against, some in groupby(words, runs_against))
    words = [word for against, some in stretches for word in (mirrored(some) if against else some)]
    return mirrored(words) if is_from_the_right else words


class Setter:
    def __init__(self, left_out: set[str]) -> None:
        self._left_out = left_out
        self._columns: dict[int, tuple[list[float], list[float]]] = {}
        self._pictures: dict[bytes, tuple[bytes, int, int] | None] = {}

    def _words(self, text: Text) -> Iterator[list[tuple[float, str]]]:
        """For each line as it is written, its words with the space before each."""
        space = _width(" ", _face(text))
        limits.check_lines(text.text.count("\n"))
        for line in _UNPRINTED.sub("", unicodedata.normalize("NFC", text.text)).splitlines() or [""]:
            words: list[tuple[float, str]] = []
            for before, word in re.findall(
                r"(\s*)(\S+)", (line.expandtabs() if text.is_typed else line).rstrip()
            ):
                letters = [word] if word.isascii() else fonts.drawable(word)
                shown = "".join(letters)
                if not all(letters):
                    self._left_out.add("symbols that no font has")
                if shown.strip(_JOINERS):
                    gap = len(before) * space if text.is_typed else _TAB if "\t" in before else space
                    words.append((gap if words or text.is_typed else 0, shown))
            yield words

    def _decoded(self, picture: Picture) -> tuple[bytes, int, int] | None:
        if picture.content not in self._pictures:
            try:
                image, file = raster.embedded(picture.content, PageSize(pixels=5_000_000)), io.BytesIO()
                image.save(file, "JPEG", quality=92)
                self._pictures[picture.content] = file.getvalue(), *image.size
            except DocumentError:
                self._left_out.add("pictures that cannot be drawn")
                self._pictures[picture.content] = None
        return self._pictures[picture.content]

    def extent(self, blocks: Sequence[Block]) -> tuple[float, float]:
        """The least width that they can be set in, and the width at which no line wraps."""
        least = most = 0.0
        for block in blocks:
            if isinstance(block, Text):
                for words in self._words(block):
                    widths = [_width(word[:200], _face(block)) for _, word in words]
                    whole = sum(widths) + sum(gap for gap, _ in words)
                    is_one_value = len(words) < 8 and not re.search(
                        r"[^\W\d]{4}", block.text
                    )  # As 1 234,50 €.
                    least = max(least, min(_LONGEST_WORD, whole if is_one_value else max(widths, default=0)))
                    most = max(most, whole)
            elif isinstance(block, Table):
                low, high = (
                    sum(one + _GUTTER for one in each if one) - _GUTTER for each in self.columns(block)
                )
                least, most = max(least, low), max(most, high)
            elif isinstance(block, Picture) and (decoded := self._decoded(block)):
                width = block.width or 0.75 * decoded[1]
                least, most = max(least, min(width, 100)), max(most, width)
        return least, most

    def columns(self, table: Table) -> tuple[list[float], list[float]]:
        """Each column's extent. One without content has none."""
        if id(table) not in self._columns:
            count = max((sum(cell.span for cell in row) for row in table.rows), default=0)
            low, high = [0.0] * count, [0.0] * count
            cells = [pair for row in table.rows for pair in _with_columns(row) if pair[1].blocks]
            for start, cell in sorted(cells, key=lambda pair: pair[1].span):
                own = range(start, start + cell.span)
                used = [at for at in own if high[at]] or [start]
                for widths, needed in zip((low, high), self.extent(cell.blocks), strict=True):
                    lacking = needed - sum(widths[at] for at in used) - _GUTTER * (len(used) - 1)
                    for at in used:
                        widths[at] += max(0, lacking) / len(used)
            self._columns[id(table)] = low, list(map(max, low, high))
        return self._columns[id(table)]

    def lines(self, blocks: Sequence[Block], left: float, width: float) -> Iterator[Line]:
        for block in blocks:
            if isinstance(block, Text):
                yield from self._text(block, left, width)
            elif isinstance(block, Table):
                yield from self._table(block, left, width)
            elif isinstance(block, Picture):
                yield from self._picture(block, left, width)
            else:
                yield Line(ends_page=True)

    def _picture(self, picture: Picture, left: float, room: float) -> Iterator[Line]:
        if decoded := self._decoded(picture):
            content, across, down = decoded
            width = min(picture.width or 0.75 * across, room, _TALLEST_PICTURE * across / down)
            count = math.ceil(width * down / across / LEADING)
            yield Line(pictures=[(content, left, width, width * down / across)], keeps=count)
            yield from (Line() for _ in range(count - 1))

    def _text(self, text: Text, left: float, room: float) -> Iterator[Line]:
        face, is_from_the_right = _face(text), is_right_to_left(text.text)

        def line(words: list[Placed]) -> Line:
            if not words:
                return Line()
            shift = left + max(0, room - words[-1][2]) * {"left": 0, "center": 0.5, "right": 1}[text.align]
            runs: list[list[Placed]] = []
            for word, start, end in words if text.text.isascii() else _as_seen(words, is_from_the_right):
                if not runs or start + shift - runs[-1][-1][2] > SIZE:
                    runs.append([])
                runs[-1].append((word, round(start + shift, 1), round(end + shift, 1)))
            return Line([(face, run) for run in runs])

        for written in self._words(text):
            placed: list[Placed] = []
            for gap, whole in written:
                for word in _broken(whole, face, room):
                    start, width = (placed[-1][2] if placed else 0) + gap, _width(word, face)
                    if start + width > room + 0.01:
                        yield from [line(placed)] if placed else ()
                        placed, start = [], 0
                    placed.append((word, start, start + width))
            yield line(placed)

    def _table(self, table: Table, left: float, room: float) -> Iterator[Line]:
        low, high = self.columns(table)
        for number, band in enumerate(_bands(low, high, room)):
            yield from [Line()] * bool(number)
            widths = _shared(
                [low[at] for at in band], [high[at] for at in band], room - _GUTTER * (len(band) - 1)
            )
            lefts = accumulate((width + _GUTTER for width in widths), initial=left)
            edges = {
                at: (start, start + width) for at, start, width in zip(band, lefts, widths, strict=False)
            }
            heading: Sequence[Line] = ()
            for at, row in enumerate(table.rows):
                lines = self._row(row, edges)
                if lines and band[1:] and sum(bool(cell.blocks) for cell in row) > 1:
                    lines[-1].rules.append((left, edges[band[-1]][1]))
                for line in lines:
                    line.heading = line.heading or heading
                if not at and table.has_heading and len(lines) < _ROW_KEPT_WHOLE:
                    heading = lines
                yield from lines

    def _row(self, row: Sequence[Cell], edges: dict[int, tuple[float, float]]) -> list[Line]:
        lines: list[Line] = []
        for start, cell in _with_columns(row):
            own = [edges[at] for at in range(start, start + cell.span) if at in edges]
            parts = self.lines(cell.blocks, own[0][0], own[-1][1] - own[0][0]) if own else ()
            for at, part in enumerate(parts):
                if at == len(lines):
                    lines.append(Line(heading=part.heading if len(row) == 1 else ()))
                lines[at].runs += part.runs
                lines[at].rules += part.rules
                lines[at].pictures += part.pictures
                lines[at].keeps = max(lines[at].keeps, part.keeps)
        if 0 < len(lines) <= _ROW_KEPT_WHOLE:
            lines[0].keeps = max(lines[0].keeps, len(lines))
        return lines


def _with_columns(row: Sequence[Cell]) -> Iterator[tuple[int, Cell]]:
    return zip(accumulate((cell.span for cell in row), initial=0), row, strict=False)


def _bands(low: Sequence[float], high: Sequence[float], room: float) -> list[list[int]]:
    """A table's columns, by their least and greatest widths, in groups that each fit the page."""
    bands: list[list[int]] = [[]]
    for at in (at for at, width in enumerate(high) if width):
        if bands[-1] and sum(low[one] + _GUTTER for one in bands[-1]) + low[at] > room + 0.01:
            first = bands[0][0]  # It says which row is which.
            bands.append([first] if low[first] + _GUTTER + low[at] < room / 2 else [])
        bands[-1].append(at)
    return [band for band in bands if band]


def _shared(low: Sequence[float], high: Sequence[float], room: float) -> list[float]:
    """The columns that need least to stay unwrapped are served first."""
    widths, spare = [min(one, room) for one in low], max(0, room - sum(low))
    for served, at in enumerate(sorted(range(len(low)), key=lambda at: high[at] - low[at])):
        more = min(high[at] - low[at], spare / (len(low) - served))
        widths[at], spare = widths[at] + more, spare - more
    return widths
