"""What the worker finds on a PDF page before any OCR. Boxes are on the page as a viewer displays it."""

from dataclasses import dataclass, field
from typing import Literal

from docjury.documents.rows import Line, Sheet
from docjury.documents.types import Box, Word

Quality = Literal["good", "illustrated", "partial", "garbled"]
"""All but `good` get OCR of the whole page. An illustrated page has enough text to be found by."""

UNMAPPED = "\ufffd"
"""Stands in a word for a glyph that the file gives no letter for."""


@dataclass
class Field:
    """A filled field or a typed note. What is drawn there may differ from the value in `lines`."""

    box: Box
    lines: list[Line]


@dataclass
class Layer:
    seen: Sheet
    """The words of the text layer that leave a mark on the page. Its `hidden` ones are nothing that is drawn."""
    quality: Quality
    size: tuple[float, float]
    """The page's width and height in points."""
    fields: list[Field] = field(default_factory=list)
    pictured: list[Box] = field(default_factory=list)
    """Where something other than the text layer draws what may be words."""
    underlaid: list[Word] = field(default_factory=list)
    """Words that are not drawn, but lie where something else is, as a scanner's hidden layer does."""
    faint: list[Box] = field(default_factory=list)
    """Where words are drawn that nobody notices. OCR would read them all the same."""
    misshapen: list[list[Word]] = field(default_factory=list)
    """For each glyph that does not look like the digit that the file calls it, the words that have it."""
    ligatures: dict[Word, str] = field(default_factory=dict)
    """Words with a glyph that may be several letters, each with a pattern for what the word may be."""
    notes: list[str] = field(default_factory=list)
