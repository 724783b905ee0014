"""A quick look at a page's text layer: its plain text, and whether it can stand for the page."""

import math
import re
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docjury.documents.layer import Quality
from docjury.documents.pdfium.annotations import filled
from docjury.documents.pdfium.contents import bounds, objects

_UNPRINTABLE = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_LATIN_WORD = re.compile(r"[!-~\xa1-\xff]{4,}")
_PLAUSIBLE = re.compile(
    r"\W*(?:[\d\W]*\w{0,3}|(?=.*[aeiouyAEIOUY\xc0-\xff])(?:[A-Z]?[a-zß-ÿ]+|[A-ZÀ-Þ]+)(?:[-'/.]\w+)*)\W*"
)
_COMMON = re.compile(r" (?:the|and|of|to|for|de|la|der|und) ")


def survey(page: pdfium.PdfPage) -> tuple[str, Quality]:
    """The page's plain text, without the cost of boxes, and whether OCR has something to add."""
    with closing(page.get_textpage()) as layer:
        text = layer.get_text_range()
        quality = judge(page, layer, text)
    return "\n".join([text.replace("\ufffe", ""), *(value for value, _ in filled(page))]), quality


def judge(page: pdfium.PdfPage, layer: pdfium.PdfTextPage, text: str) -> Quality:
    if _garbled(text):
        return "garbled"
    if len(text) > 1500 or (len(text) > 300 and _body_length(page, layer) >= 200):
        return "good"
    pictured, shapes = _other_than_text(page)
    if not text.strip():
        return "partial" if pictured or shapes or raw.FPDFPage_GetAnnotCount(page) else "good"
    if pictured < 0.15 and shapes < 1500:  # Letters turned into outlines are many small shapes.
        return "good"
    if _body_length(page, layer) >= (200 if pictured > 0.6 else 60):
        return "good"
    if pictured <= 0.6 and len(text) >= 100:
        return "illustrated"
    # Invisible text is another program's OCR, and so little of it suggests a poor one.
    modes = {raw.FPDFTextObj_GetTextRenderMode(item) for item in page.get_objects([raw.FPDF_PAGEOBJ_TEXT])}
    return "garbled" if modes == {raw.FPDF_TEXTRENDERMODE_INVISIBLE} else "partial"


def _other_than_text(page: pdfium.PdfPage) -> tuple[float, int]:
    """The share of the page that images take, and the number of segments in its shapes."""
    pictured, shapes = 0.0, 0
    for item, kind, matrix in objects(page):
        if kind == raw.FPDF_PAGEOBJ_PATH:
            shapes += raw.FPDFPath_CountSegments(item)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = bounds(item, matrix)
            pictured += (right - left) * (top - bottom) / math.prod(page.get_size())
    return pictured, shapes


def _body_length(page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> int:
    """The letters outside the margins, which is where stamps, fax headers and footers keep to."""
    left, bottom, right, top = page.get_bbox()
    x, y = ((right - left) * 0.12, 0) if page.get_rotation() % 180 else (0, (top - bottom) * 0.12)
    return int(raw.FPDFText_GetBoundedText(layer, left + x, top - y, right - x, bottom + y, None, 0))


def _garbled(text: str) -> bool:
    """Whether the fonts seem to lack a map to Unicode. OCR then gets the last word."""
    sample = text[max(0, len(text) // 2 - 300) :][:600]
    if len(_UNPRINTABLE.findall(sample)) > 0.15 * len(sample):
        return True
    if len(_COMMON.findall(sample)) > 1:
        return False
    words = [word for word in _LATIN_WORD.findall(sample) if not _is_code(word)]
    length = sum(map(len, words))
    if length <= 0.4 * len(sample):  # Another script, or figures: no guess can be made.
        return False
    if length > 25 * len(words):
        return True
    letters = re.findall("[a-z]", "".join(words).lower())
    if len(letters) > 30 and sum(letter in "aeiouy" for letter in letters) < 0.2 * len(letters):
        return True
    odd = sum(not _PLAUSIBLE.fullmatch(word[:40]) for word in words)
    return odd >= 4 and odd > 0.45 * len(words)


def _is_code(word: str) -> bool:
    """Figures, addresses and ruled lines look like no word, even in a sound layer."""
    return sum(map(str.isdigit, word)) >= 3 or bool(
        re.search(r"://|www\.|@|/.*/|(\W|_)\1\1|[a-z]-[a-z]", word)
    )
