"""Pages and crops with their evidence boxed, as data URLs."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from docjury.documents.store import page_store
from docjury.documents.types import PageSize
from docjury.errors import DocumentError
from docjury.records.record import Document, Record
from docjury.result import Result

READABLE = PageSize(pixels=2_000_000)
_INK = (217, 45, 32)
_RIVAL_INK = (36, 86, 214)
_BY_STATUS = {"answered": (18, 128, 72), "reviewed": _RIVAL_INK}
_CROP = (440, 96)


@dataclass(frozen=True)
class Picture:
    page: int
    url: str = ""
    problem: str = ""
    """Why there is no image, such as a locked or deleted document."""
    document: Document | None = None


def _url(image: Image.Image, quality: int) -> str:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, optimize=True)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _outline(image: Image.Image, box: Sequence[float], width: int, ink: tuple[int, int, int] = _INK) -> None:
    """Drawn around the box, so that it hides no digit."""
    left, top, right, bottom = box
    frame = (left - 2 * width, top - 2 * width, right + 2 * width, bottom + 2 * width)
    ImageDraw.Draw(image, "RGBA").rounded_rectangle(frame, 2 * width, (255, 214, 0, 45), ink, width)


def _in_pixels(box: Sequence[float], image: Image.Image) -> list[float]:
    return [edge * side for edge, side in zip(box, image.size * 2, strict=True)]


def boxed_pages(result: Result, size: PageSize, longest: int) -> list[Picture]:
    """The pages that hold the evidence or, without any, the first that were read."""
    pictures, boxed = [], [*result.own_evidence, *filter(None, [result.rival])]
    places = {(item.document or "", item.page): result.document_of(item) for item in boxed}
    places = places or {("", page): result.document for page in result.document.pages_read[:3]}
    for (_, page), document in sorted(places.items()):
        try:
            image = page_store().picture(document.sha256, page, size)
        except DocumentError as error:
            pictures.append(Picture(page, problem=str(error), document=document))
            continue
        image.thumbnail((longest, longest))
        for item in boxed:
            if (result.document_of(item), item.page) == (document, page):
                ink = _RIVAL_INK if item is result.rival else _INK
                _outline(image, _in_pixels(item.box, image), max(2, max(image.size) // 450), ink)
        pictures.append(Picture(page, _url(image, 85), document=document))
    return pictures


def boxed_record(record: Record | Mapping[str, object], size: PageSize, longest: int) -> list[Picture]:
    """The pages that hold a record's cells, each boxed in the colour of its status."""
    boxes: dict[int, list[tuple[list[float], str]]] = {}
    record = Record.model_validate(record)
    for _, cell in record.cells():
        for item in cell.evidence:
            boxes.setdefault(item.page, []).append((list(item.box), cell.status))
    pictures = []
    for page in sorted(boxes) or record.pages[:1]:
        try:
            image = page_store().picture(record.document.sha256, page, size)
        except DocumentError as error:
            pictures.append(Picture(page, problem=str(error)))
            continue
        image.thumbnail((longest, longest))
        for box, status in boxes.get(page, ()):
            _outline(
                image, _in_pixels(box, image), 1 + (status == "needs_review"), _BY_STATUS.get(status, _INK)
            )
        pictures.append(Picture(page, _url(image, 70)))
    return pictures


def crop(page: Image.Image, box: Sequence[float]) -> str:
    """The box with what stands left of it, which is usually its label, in a few kilobytes."""
    left, top, right, bottom = _in_pixels(box, page)
    margin = max(8, min(bottom - top, page.height / 40))
    x, y = int(max(0, left - 13 * margin)), int(max(0, top - margin))
    part = page.crop((x, y, min(page.width, right + margin), min(page.height, bottom + margin)))
    _outline(part, (left - x, top - y, right - x, bottom - y), 3)
    part.thumbnail(_CROP)
    return _url(part, 70)
