"""What the worker can be asked to do. Arguments and results are plain data."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from PIL import Image
from pypdfium2 import PdfAttachment, PdfiumError

from docjury.documents import jpeg
from docjury.documents.layer import Layer
from docjury.documents.pdfium import drawing, files, reading
from docjury.documents.pdfium.survey import survey as survey_page
from docjury.documents.types import Box, PageSize

close = files.close
_MOST_ATTACHMENTS = 20
_MOST_BOOKMARKS = 5000
_LARGEST_XML = 10_000_000


def examine(source: Path | bytes, password: str | None) -> tuple[int, bool]:
    with closing(files.load(source, password)) as file:
        return file.pages, file.locked


def survey(path: Path, password: str | None, pages: Sequence[int]) -> list[str | None]:
    """As many of the pages as take a second, so that other files get their turn."""
    texts: list[str | None] = []
    until = time.monotonic() + 1
    for number in pages:
        with files.opened(path, password, number) as page:
            text, quality = survey_page(page)
        texts.append(text if quality in ("good", "illustrated") else None)
        if time.monotonic() > until:
            break
    return texts


def _content_of(attachment: PdfAttachment) -> bytes:
    with suppress(PdfiumError):
        if len(data := attachment.get_data()) < _LARGEST_XML:
            return bytes(data)
    return b""


def attached_xml(path: Path, password: str | None) -> list[bytes]:
    """One that is too large, or cannot be taken out, is empty."""
    _, document = files.kept_open(path, password).parts[0]
    found = []
    for at in range(document.count_attachments()):
        with suppress(PdfiumError):
            if (attachment := document.get_attachment(at)).get_name().lower().endswith(".xml"):
                found.append(_content_of(attachment))
        if len(found) == _MOST_ATTACHMENTS:
            break
    return found


def bookmarks(path: Path, password: str | None) -> list[tuple[str, int]]:
    """Each title with its page. A portfolio has none."""
    (_, document), *more = files.kept_open(path, password).parts
    found = []
    with suppress(PdfiumError):
        for mark in () if more else islice(document.get_toc(), _MOST_BOOKMARKS):
            if (place := mark.get_dest()) and (page := place.get_index()) is not None:
                found.append((mark.get_title()[:200], page + 1))
    return found


def render(
    path: Path, password: str | None, number: int, size: PageSize, turn: int, box: Box, dpi: float | None
) -> Image.Image:
    with files.opened(path, password, number) as page:
        return drawing.as_image(drawing.pixels(page, size, turn, box, dpi))


def render_jpeg(
    path: Path,
    password: str | None,
    number: int,
    size: PageSize,
    turn: int,
    box: Box,
    dpi: float | None,
    zoom: bool,
) -> bytes:
    return jpeg.encoded(render(path, password, number, size, turn, box, dpi), size, zoom=zoom)


def read(path: Path, password: str | None, number: int) -> Layer:
    with files.opened(path, password, number) as page:
        layer = reading.read(page)
    file = files.kept_open(path, password)
    name, _, own_number = file.find(number)
    if name:
        layer.notes.append(f"Page {number} is page {own_number} of {name}, in the portfolio.")
    if file.left_out:
        layer.notes.append(f"These files of the portfolio were not read: {', '.join(file.left_out[:20])}.")
    return layer
