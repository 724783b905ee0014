"""What lies on top of a page and is not in its text layer: filled fields, typed notes and stamps."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docjury.documents.pdfium.letters import printable
from docjury.documents.rows import Line
from docjury.documents.types import Box, Word

_WORDLESS = {
    raw.FPDF_ANNOT_LINK,
    raw.FPDF_ANNOT_POPUP,
    raw.FPDF_ANNOT_TEXT,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_UNDERLINE,
    raw.FPDF_ANNOT_SQUIGGLY,
    raw.FPDF_ANNOT_STRIKEOUT,
}
TICKS = ("☒", "☐")


def _shown(page: pdfium.PdfPage) -> Iterator[tuple[Any, Box]]:
    """Each annotation that is not switched off, with its rectangle in the PDF's coordinates."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note, rect = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        try:
            if not raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
                raw.FPDFAnnot_GetRect(note, rect)
                yield note, (rect.left, rect.bottom, rect.right, rect.top)
        finally:
            raw.FPDFPage_CloseAnnot(note)


def filled(page: pdfium.PdfPage) -> list[tuple[str, Box]]:
    """What the file says was typed or ticked on the page, and where."""
    return [(value, rect) for note, rect in _shown(page) if (value := _value(page, note)).strip()]


def drawn(page: pdfium.PdfPage) -> list[Box]:
    """Where an annotation may draw words."""
    return [
        rect
        for note, rect in _shown(page)
        if raw.FPDFAnnot_GetSubtype(note) not in _WORDLESS and _value(page, note) not in TICKS
    ]


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "ignore")


def _value(page: pdfium.PdfPage, note: Any) -> str:
    subtype, form = raw.FPDFAnnot_GetSubtype(note), page.formenv
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET or not form:
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKS[not raw.FPDFAnnot_IsChecked(form, note)]
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, note, at)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, note, at) for at in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or (
        raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def spread(value: str, box: Box, letter: float, leading: float) -> Iterator[Line]:
    """A field's lines. Only the field's rectangle is known, so its words share that out."""
    texts = [text for text in value.splitlines() if text.strip()]
    height = (box[3] - box[1]) / len(texts)
    height = leading if height > 2.5 * leading else height
    for number, text in enumerate(texts):
        top, step = box[1] + number * height, (box[2] - box[0]) / len(text)
        step = min(step, 2 * letter)
        words = [
            Word(shown, (box[0] + at.start() * step, top, box[0] + at.end() * step, top + height))
            for at in re.finditer(r"\S+", text)
            if (shown := printable(at[0]))
        ]
        if words:
            yield Line(words)
