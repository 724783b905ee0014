"""A stored file of any kind, as pictures and as words."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from docjury.documents import jpeg, orientation, pdf, raster, witnesses
from docjury.documents.faint import without_faint
from docjury.documents.laid_out import kinds
from docjury.documents.layer import Layer
from docjury.documents.rows import Sheet, rows_of, turned_sheet
from docjury.documents.types import WHOLE_PAGE, Box, PageSize, PageText, Word, clipped

if TYPE_CHECKING:
    from docjury.documents.laid_out.stored import StoredPage

LAID_OUT = "pages.zip"
"""Beside a file that has no pages of its own."""
_FOR_OCR = PageSize(pixels=9_000_000, side=12_000)
_FOR_A_WORD = PageSize(pixels=40_000, side=2400)
_ZOOM_DPI = 600
_UNSEEN = "Page {} has text that cannot be seen on it, which was left out."
_MOST_HIDDEN_LINES = 2000


@dataclass(frozen=True)
class Original:
    path: Path
    kind: str
    frames: list[int]
    password: str | None = field(repr=False)

    def draw(self, page: int, size: PageSize, turn: int, box: Box, *, zoom: bool) -> Image.Image:
        if self.kind in kinds.KINDS:
            return self._laid_out(page).draw(size, turn, box, zoom=zoom)
        if self.kind != "PDF":
            return raster.render(
                self.path, self.kind, self.frames[page - 1], size, turn, box, 4 if zoom else 1
            )
        return pdf.render(self.path, self.password, page, size, turn, box, _ZOOM_DPI if zoom else None)

    def as_jpeg(self, page: int, size: PageSize, turn: int, box: Box, *, zoom: bool) -> bytes:
        """The same drawing, as a model gets it."""
        if self.kind == "PDF":
            dpi = _ZOOM_DPI if zoom else None
            return pdf.render_jpeg(self.path, self.password, page, size, turn, box, dpi, zoom=zoom)
        return jpeg.encoded(self.draw(page, size, turn, box, zoom=zoom), size, zoom=zoom)

    def survey(self, pages: Sequence[int]) -> Iterable[str | None]:
        """Each page's plain text, unseen words included, or `None` where it takes OCR. It is only for ranking."""
        if self.kind in kinds.KINDS:
            sheets = (self._laid_out(page).sheet() for page in pages)
            texts = ("\n".join(" ".join(w.text for w in line.words) for line in one.lines) for one in sheets)
            return [text or None for text in texts]
        return pdf.survey(self.path, self.password, pages) if self.kind == "PDF" else [None] * len(pages)

    def bookmarks(self) -> list[tuple[str, int]]:
        return pdf.bookmarks(self.path, self.password) if self.kind == "PDF" else []

    def attached_xml(self) -> list[str]:
        """In base64. An e-invoice carries its data so, or is such a file itself."""
        if self.kind == kinds.E_INVOICE:
            return [base64.b64encode(self.path.read_bytes()).decode()]
        files = pdf.attached_xml(self.path, self.password) if self.kind == "PDF" else []
        return [base64.b64encode(file).decode() for file in files]

    def read(self, page: int) -> PageText:
        """The rows that a person sees on the page."""
        if self.kind in kinds.KINDS:
            return self._read_laid_out(page)
        sheet, notes = self._read_pdf(page) if self.kind == "PDF" else (self._read_image(page), [])
        notes += [_UNSEEN.format(page)] * bool(sheet.hidden and _UNSEEN.format(page) not in notes)
        sheet = turned_sheet(sheet, orientation.turn_needed(sheet))
        origins = {word.origin for line in sheet.lines for word in line.words}
        by_ocr = "ocr" in origins or (self.kind != "PDF" and not origins)
        rows, unsure = tuple(rows_of(sheet)), [*sheet.unread, *sheet.unsure]
        hidden = tuple(rows_of(Sheet(sheet.hidden[:_MOST_HIDDEN_LINES], sheet.aspect)))
        return PageText(page, "ocr" if by_ocr else "text", rows, sheet.turn, notes, unsure, hidden)

    def reread(self, page: int, word: Word, angle: float, turn: int = 0) -> tuple[str, float]:
        """What OCR reads in a word's box on the page turned by `turn`, and how sure it is."""
        from docjury.documents import ocr

        image = self.draw(page, _FOR_A_WORD, turn, clipped(word.box), zoom=True)
        with ocr.slot():
            return ocr.read_line(image, angle)

    def read_around(self, page: int, box: Box, turn: int) -> Sheet:
        """OCR of a part of the page. The words' boxes are fractions of that part."""
        from docjury.documents import ocr

        with ocr.slot():
            sheet = ocr.read(self.draw(page, PageSize(pixels=250_000, side=2400), turn, box, zoom=True))
        return turned_sheet(sheet, -sheet.turn)

    def _laid_out(self, page: int) -> "StoredPage":
        from docjury.documents.laid_out.stored import StoredPage

        return StoredPage(self.path.with_name(LAID_OUT), page)

    def _read_laid_out(self, page: int) -> PageText:
        """Only its pictures take OCR."""
        stored = self._laid_out(page)
        sheet, read = stored.sheet(), Sheet([], 1)
        if pictures := stored.pictured():
            from docjury.documents import ocr, pictured

            with ocr.slot():
                image = pictured.only(self.draw(page, _FOR_OCR, 0, WHOLE_PAGE, zoom=False), pictures)
                read = ocr.read(image, turn=0, sureness=pictured.SURE_IN_A_PICTURE)
        rows = tuple(rows_of(replace(sheet, lines=[*sheet.lines, *read.lines])))
        unsure = [*read.unread, *read.unsure]
        return PageText(page, "ocr" if read.lines else "text", rows, 0, stored.notes, unsure, stored.hidden())

    def _read_image(self, page: int) -> Sheet:
        from docjury.documents import ocr

        with ocr.slot():
            return _scan(raster.render(self.path, self.kind, self.frames[page - 1], _FOR_OCR))

    def _read_pdf(self, page: int) -> tuple[Sheet, list[str]]:
        layer = pdf.read(self.path, self.password, page)
        mismapped = witnesses.mend(layer, partial(self.reread, page))
        read = self._read_pixels(page, layer) if layer.pictured or layer.quality != "good" else Sheet([], 1)
        as_drawn = turned_sheet(read, -read.turn)
        lines, belied = witnesses.merge(layer, as_drawn)
        notes = [*layer.notes, *[_UNSEEN.format(page)] * mismapped]
        hidden = [*layer.seen.hidden, *belied, *as_drawn.hidden]
        sheet = replace(
            layer.seen, lines=lines, unread=as_drawn.unread, unsure=as_drawn.unsure, hidden=hidden
        )
        return sheet if layer.seen.lines else turned_sheet(sheet, read.turn), notes

    def _read_pixels(self, page: int, layer: Layer) -> Sheet:
        """OCR of what the layer does not account for: the whole page, or only the pictures on it."""
        from docjury.documents import ocr, pictured

        own, known = sum(len(line.words) for line in layer.seen.lines), witnesses.covered(layer.seen.lines)
        scale = min(max(200 / 72, 1600 / max(layer.size)), _FOR_OCR.scale(*layer.size))
        draw = partial(pdf.render, self.path, self.password, page, _FOR_OCR, 0, dpi=72 * scale)
        with ocr.slot():
            if layer.quality == "good" and own >= max(1, len(layer.underlaid)):
                return pictured.read(draw, _FOR_OCR.fit(*layer.size, scale), layer.pictured, known)
            image = draw(WHOLE_PAGE)
            if layer.quality == "garbled" or not own:
                return _scan(image)
            return without_faint(ocr.read(image, known=known), image, is_a_scan=layer.quality == "partial")


def _scan(image: Image.Image) -> Sheet:
    """A sideways table is read again once it is upright, since its short cells do not show their direction."""
    from docjury.documents import ocr

    sheet = ocr.read(image)
    turn = orientation.turn_needed(sheet)
    return without_faint(
        ocr.read(image, turn=(sheet.turn + turn) % 360) if turn else sheet, image, is_a_scan=True
    )
