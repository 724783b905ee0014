"""OCR of the pictures on a page that has text of its own, such as a logo, a letterhead or a stamp.

Import this module only when a page needs it: it loads OpenCV.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from PIL import Image, ImageDraw

from docjury.documents import ocr
from docjury.documents.faint import without_faint
from docjury.documents.recent import Recent
from docjury.documents.rows import Line, Sheet, turned_sheet
from docjury.documents.types import Box, clipped, on_the_page, union

SURE_IN_A_PICTURE = 0.85  # OCR sees letters in ornaments and photographs, but is less sure of those.
_MARGIN = 24  # Pixels of white round a picture, without which OCR loses the lines at its edge.
_MOST_PARTS = 12
_READ: Recent[Sheet] = Recent(256)
"""By their pixels, so that a logo is read once, however many pages and documents have it."""


def only(image: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """The image with all but these boxes, and a little round them, made white."""
    mask = Image.new("1", image.size)
    for box in boxes:
        left, top, right, bottom = (
            edge * side for edge, side in zip(clipped(box), image.size * 2, strict=True)
        )
        ImageDraw.Draw(mask).rectangle((left - 4, top - 4, right + 4, bottom + 4), fill=1)
    return Image.composite(image, Image.new("RGB", image.size, "white"), mask)


def read(
    draw: Callable[[Box], Image.Image], size: tuple[int, int], pictures: Sequence[Box], known: Sequence[Box]
) -> Sheet:
    """The lines in the pictures, but for those in the `known` boxes.

    `draw` gives a part of the page, at the scale where all of it has `size` pixels. Hold `ocr.slot()` while calling.
    """
    sheet = Sheet([], size[0] / size[1])
    boxes = [box for box in map(clipped, pictures) if box[0] < box[2] and box[1] < box[3]]
    groups = _apart(boxes, (2 * _MARGIN / size[0], 2 * _MARGIN / size[1])) if boxes else []
    for group in groups if len(groups) <= _MOST_PARTS else [boxes]:
        part = _with_a_margin(union(group), size)
        image = only(draw(part), (_in_the_part(box, part) for box in group))
        own = tuple(_in_the_part(box, part) for box in known if _overlap(box, part))
        _add(sheet, _read_once(image, own, min(size)), part)
    return sheet


def _read_once(image: Image.Image, known: tuple[Box, ...], page_width: int) -> Sheet:
    def read_now() -> Sheet:
        sheet = ocr.read(image, known=known, sureness=SURE_IN_A_PICTURE, enlarged=1)
        return turned_sheet(without_faint(sheet, image, page_width=page_width), -sheet.turn)

    return _READ.get((hashlib.sha256(image.tobytes()).digest(), image.size, known, page_width), read_now)


def _add(sheet: Sheet, found: Sheet, part: Box) -> None:
    def placed(line: Line) -> Line:
        return Line([replace(word, box=on_the_page(word.box, part)) for word in line.words], line.angle)

    sheet.lines += map(placed, found.lines)
    sheet.hidden += map(placed, found.hidden)
    sheet.unread += (on_the_page(box, part) for box in found.unread)
    sheet.unsure += (on_the_page(box, part) for box in found.unsure)


def _apart(boxes: list[Box], gaps: tuple[float, float]) -> list[list[Box]]:
    """Groups of boxes, with a blank band between any two of them."""
    return [group for band in _bands(boxes, 1, gaps[1]) for group in _bands(band, 0, gaps[0])]


def _bands(boxes: list[Box], axis: int, gap: float) -> list[list[Box]]:
    bands: list[list[Box]] = []
    end = 0.0
    for box in sorted(boxes, key=lambda box: box[axis]):
        if not bands or box[axis] > end + gap:
            bands.append([])
        bands[-1].append(box)
        end = max(end, box[axis + 2])
    return bands


def _with_a_margin(box: Box, size: tuple[int, int]) -> Box:
    """It ends at whole pixels of the page."""
    left, top, right, bottom = (
        min(max(round(edge * side) + way * _MARGIN, 0), side) / side
        for edge, side, way in zip(box, size * 2, (-1, -1, 1, 1), strict=True)
    )
    return left, top, right, bottom


def _in_the_part(box: Box, part: Box) -> Box:
    x, y, width, height = part[0], part[1], part[2] - part[0], part[3] - part[1]
    return (box[0] - x) / width, (box[1] - y) / height, (box[2] - x) / width, (box[3] - y) / height


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
