"""A page that was laid out, as a picture and as words."""

import io
import json
import zipfile
from pathlib import Path

from PIL import Image, ImageDraw

from docjury.documents import raster
from docjury.documents.laid_out import fonts
from docjury.documents.laid_out.lines import SIZE
from docjury.documents.rows import Line, Sheet
from docjury.documents.types import Box, PageSize, Row, Word, turned

_ABOVE, _BASELINE, _BELOW = 1.5, 10.3, 12.7
"""From the top of a line, in points."""
_PIXELS_A_POINT = 200 / 72


class StoredPage:
    def __init__(self, path: Path, page: int) -> None:
        with zipfile.ZipFile(path) as archive:
            self._page = json.loads(archive.read(f"{page}.json"))
            self._pictures = [(archive.read(name), box) for name, *box in self._page["pictures"]]
            left_out = json.loads(archive.read("left_out.json"))
        self._width, self._height = self._page["size"]
        self.notes = [f"Left out of the pages, and not read: {', '.join(left_out)}."] if left_out else []

    def _box(self, left: float, top: float, right: float, bottom: float) -> Box:
        return left / self._width, top / self._height, right / self._width, bottom / self._height

    def sheet(self) -> Sheet:
        lines = [
            Line(
                [
                    Word(text, self._box(left, top + _ABOVE, right, top + _BELOW))
                    for text, left, right in words
                ]
            )
            for top, _, words in self._page["runs"]
        ]
        return Sheet(lines, self._width / self._height)

    def hidden(self) -> tuple[Row, ...]:
        """The whole file's hidden text goes with its first page, in lines far apart and beneath it."""

        def row(at: int, line: str) -> Row:
            top, cells = 2 + at / 10, [cell.split() for cell in line[:1000].split("\t") if cell.strip()]
            return Row.of(
                [[Word(text, (x, top, x + 0.9, top + 0.01)) for text in cell] for x, cell in enumerate(cells)]
            )

        return tuple(row(*one) for one in enumerate(self._page.get("hidden", ())) if one[1][:1000].strip())

    def pictured(self) -> list[Box]:
        return [self._box(*box) for _, box in self._pictures]

    def draw(self, size: PageSize, turn: int, box: Box, *, zoom: bool) -> Image.Image:
        sides = (self._width, self._height) * 2
        x, y, right, bottom = (edge * side for edge, side in zip(turned(box, -turn), sides, strict=True))
        across, down = max(right - x, 1), max(bottom - y, 1)
        image = Image.new("RGB", size.fit(across, down, _PIXELS_A_POINT * (3 if zoom else 1)), "white")
        scale = max(image.width / across, image.height / down)
        for content, (left, top, end, foot) in self._pictures:
            wanted = max(1, round((end - left) * scale)), max(1, round((foot - top) * scale))
            picture = Image.open(io.BytesIO(content)).resize(wanted, Image.Resampling.LANCZOS)
            image.paste(picture, (round((left - x) * scale), round((top - y) * scale)))
        for level, left, end in self._page["rules"]:
            at = (level - y) * scale
            ImageDraw.Draw(image).line(((left - x) * scale, at, (end - x) * scale, at), "#ccc")
        for top, face, words in self._page["runs"]:
            for text, left, end in words if y - 2 * SIZE < top < bottom else ():
                if left < right and end > x:
                    baseline = (top + _BASELINE - y) * scale
                    fonts.draw(image, text, face, SIZE * scale, (left - x) * scale, baseline)
        return raster.rotate(image, turn)
