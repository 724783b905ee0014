"""Loose lines of words to visual rows, so that a label stays beside its value."""

import math
import statistics
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from docjury.documents.types import Box, Row, Word, clipped, turned, union

_CELL_GAP = 0.8  # In heights of the text.
_PROSE_LINES = 6


@dataclass
class Line:
    """Words that follow each other. `angle` is in degrees, clockwise from the horizontal."""

    words: list[Word]
    angle: float = 0

    @property
    def turn(self) -> int:
        """The clockwise turn of the page that brings the line nearest to upright."""
        return round(-self.angle / 90) % 4 * 90


@dataclass
class Sheet:
    """A page's lines once it has been turned clockwise by `turn`. `aspect` is its width over its height."""

    lines: list[Line]
    aspect: float
    turn: int = 0
    unread: list[Box] = field(default_factory=list)
    """Where OCR saw a line that it could not read."""
    unsure: list[Box] = field(default_factory=list)
    """Where it read one with little confidence."""
    hidden: list[Line] = field(default_factory=list)
    """Lines that nobody sees, or notices."""


@dataclass
class _Piece:
    """A line on the straightened page, measured in page heights."""

    words: list[Word]
    left: float
    right: float
    middle: float
    height: float


def follows(line: Line, word: Word, aspect: float) -> bool:
    """Whether a word goes on from the end of a line."""
    a, b = line.words[-1].box, word.box
    if line.angle and (turn := line.turn):
        a, b, aspect = turned(a, turn), turned(b, turn), 1 / aspect if turn % 180 else aspect
    across, down = (max(a[0], b[0]) - min(a[2], b[2])) * aspect, max(a[1], b[1]) - min(a[3], b[3])
    height = min(a[3] - a[1], b[3] - b[1])
    if 10 < line.angle % 90 < 80:
        return across < 0.3 * height and down < 0.3 * height
    return down < -0.6 * height and -0.3 * height < across < 0.8 * height


def turned_sheet(sheet: Sheet, turn: int) -> Sheet:
    """The sheet once its page has been turned clockwise by a further `turn`."""
    if not turn % 360:
        return sheet

    def turned_line(line: Line) -> Line:
        words = [replace(word, box=turned(word.box, turn)) for word in line.words]
        return Line(words, (line.angle + turn + 180) % 360 - 180)

    lines, hidden = (list(map(turned_line, own)) for own in (sheet.lines, sheet.hidden))
    aspect = 1 / sheet.aspect if turn % 180 else sheet.aspect
    unread, unsure = ([turned(box, turn) for box in boxes] for boxes in (sheet.unread, sheet.unsure))
    return Sheet(lines, aspect, (sheet.turn + turn) % 360, unread, unsure, hidden)


def rows_of(sheet: Sheet) -> list[Row]:
    """The level rows, then the rows of each other direction, then what is slanted."""
    directions: dict[int | None, list[Line]] = {0: [], 90: [], 270: [], 180: [], None: []}
    for line in sheet.lines:
        if words := [Word(w.text, clipped(w.box), w.origin) for w in line.words if w.text != "|"]:
            slanted = 30 < line.angle % 90 < 60
            directions[None if slanted else line.turn].append(Line(words, line.angle))
    found = []
    for turn, lines in directions.items():
        if turn is None:
            found += sorted((Row.of([line.words]) for line in lines), key=lambda row: row.box)
            continue
        for cells in _level_rows(turned_sheet(Sheet(lines, sheet.aspect), turn)):
            back = [[replace(w, box=clipped(turned(w.box, -turn))) for w in cell] for cell in cells if turn]
            found.append(Row.of(back or cells))
    return found


def _level_rows(sheet: Sheet) -> list[list[list[Word]]]:
    slope = _slope(sheet.lines)
    pieces = [_piece(line.words, sheet.aspect, slope) for line in sheet.lines]
    return [_cells(band) for band in _in_reading_order(pieces, sheet.aspect)]


def _in_reading_order(pieces: list[_Piece], width: float) -> list[list[_Piece]]:
    """Rows from the top, except that columns of running prose are read one after the other."""
    bands, prose = _bands(pieces), [piece for piece in pieces if _is_prose(piece, width)]
    margin = min((piece.left for piece in prose), default=0)
    starts = [piece.left for piece in prose if piece.left > margin + 0.2 * width]
    if len(starts) < _PROSE_LINES:
        return bands
    gutter = _gutter(prose, starts)
    ordered = []
    for crossed, group in groupby(bands, lambda band: any(p.left < gutter < p.right - 0.02 for p in band)):
        zone = list(group)
        sides = [[p for band in zone for p in band if (p.left < gutter) == left] for left in (True, False)]
        if not crossed and _are_columns(sides, width):
            zone = [band for side in sides for band in _in_reading_order(side, width)]
        ordered += zone
    return ordered


def _gutter(prose: list[_Piece], starts: list[float]) -> float:
    """Just before the start of a line, where most prose is to the right and little runs across."""
    edges = sorted({round(start, 2) - 0.012 for start in starts})
    return max(
        edges, key=lambda x: sum(p.left > x for p in prose) - 3 * sum(p.left < x < p.right for p in prose)
    )


def _is_prose(piece: _Piece, width: float) -> bool:
    return piece.right - piece.left > 0.2 * width and sum(w.text[0].islower() for w in piece.words) >= 3


def _are_columns(sides: list[list[_Piece]], width: float) -> bool:
    """Mostly prose on both sides, set to one measure. A table of long cells seldom is."""
    measures = []
    for side in sides:
        prose = [piece for piece in side if _is_prose(piece, width)]
        if len(prose) < _PROSE_LINES or sum(len(p.words) for p in prose) < 0.4 * sum(
            len(p.words) for p in side
        ):
            return False
        measures.append(statistics.median(piece.right - piece.left for piece in prose))
    return min(measures) > 0.8 * max(measures)


def _slope(lines: list[Line]) -> float:
    """The page's skew, which long lines tell best."""
    if not any(line.angle for line in lines):
        return 0
    angles = [line.angle for line in lines if abs(line.angle) < 20 for _ in range(len(line.words) ** 2)]
    return math.tan(math.radians(statistics.median(angles))) if angles else 0


def _piece(words: list[Word], aspect: float, slope: float) -> _Piece:
    words = sorted(words, key=lambda word: word.box[0] + word.box[2])
    left, _, right, _ = union(word.box for word in words)
    boxes = [word.box for word in words]
    middle = statistics.median((b[1] + b[3] - slope * aspect * (b[0] + b[2])) / 2 for b in boxes)
    height = statistics.median(b[3] - b[1] - abs(slope) * aspect * (b[2] - b[0]) for b in boxes)
    return _Piece(words, left * aspect, right * aspect, middle, max(height, 1e-3))


def _bands(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Pieces grouped into rows, from the top. Each joins the row that is most nearly level with it."""
    bands: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        offsets = [(_offset(piece, band), at) for at, band in enumerate(bands[-3:], max(0, len(bands) - 3))]
        offset, at = min(offsets, default=(math.inf, 0))
        if offset < 0.55:
            bands[at].append(piece)
        else:
            bands.append([piece])
    return [sorted(band, key=lambda piece: piece.left) for band in bands]


def _offset(piece: _Piece, band: list[_Piece]) -> float:
    """How far `piece` is below the row, in heights of the text."""
    nearest = min(band, key=lambda other: max(other.left - piece.right, piece.left - other.right))
    height = min(piece.height, nearest.height)
    overlap = min(piece.right, nearest.right) - max(piece.left, nearest.left)
    if overlap > height and piece.middle - nearest.middle > 0.3 * height:
        return math.inf
    return max(piece.middle - nearest.middle, (piece.middle - band[0].middle) / 1.5) / height


def _cells(band: list[_Piece]) -> list[list[Word]]:
    cells = [list(band[0].words)]
    for before, piece in pairwise(band):
        wide = piece.left - before.right > _CELL_GAP * min(piece.height, before.height)
        # Accounts set the currency sign at the far left of its column, close to the figure before.
        if len(cells[-1]) > 1 and cells[-1][-1].text in "$€£¥" and piece.words[0].text[-1] in "0123456789)":
            cells.append([cells[-1].pop()])
        if wide and not (len(cells[-1]) == 1 and cells[-1][0].text in "$€£¥"):
            cells.append([])
        cells[-1] += piece.words
    return [cell[::-1] if is_right_to_left("".join(word.text for word in cell)) else cell for cell in cells]


def is_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    kinds = Counter(map(unicodedata.bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]
