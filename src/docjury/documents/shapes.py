"""Knowing a printed word by the shapes of its letters, once OCR has read those shapes.

A PDF draws a glyph of one font and size in the same few ways everywhere. This looks only at pixels, so it also
sees what is drawn over a word.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from docjury.documents.types import Box, PageSize, Word, clipped

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PAGE_SIZE = PageSize(pixels=4_000_000, side=6000)
_INK = 128
_MOST_KEPT = 50_000
_LEAST_HEIGHT = 9
"""In pixels. Below it, two digits may come out alike."""


class Mark(NamedTuple):
    """Ink between two blank columns: as a rule one letter, but also several that touch, or a part of one."""

    shape: bytes
    height: int
    left: float
    right: float


def _marks(ink: "NDArray[np.bool_]", box: Box) -> tuple[Mark, ...]:
    import numpy as np

    height, width = ink.shape
    left, top, right, bottom = (
        round(edge * side) for edge, side in zip(clipped(box), (width, height) * 2, strict=True)
    )
    left = max(0, left - 1)
    part = ink[max(0, top - 1) : bottom + 1, left : right + 1]
    edges = np.flatnonzero(np.diff(part.any(axis=0), prepend=False, append=False)).tolist()
    marks = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        rows = np.flatnonzero(part[:, start:end].any(axis=1))
        own = part[rows[0] : rows[-1] + 1, start:end]
        shape = hashlib.blake2b(f"{own.shape}".encode() + own.tobytes(), digest_size=12).digest()
        marks.append(Mark(shape, len(own), (left + start) / width, (left + end) / width))
    return tuple(marks) if any(mark.height >= _LEAST_HEIGHT for mark in marks) else ()


def marks_on(page: Image.Image, words: Iterable[Word]) -> dict[Box, tuple[Mark, ...]]:
    """By each word's box. Small or faint print has none."""
    import numpy as np  # It is slow to load, and most commands never come here.

    ink = np.asarray(page.convert("L")) < _INK
    return {word.box: _marks(ink, word.box) for word in words}


class Shapes:
    """What OCR has read, in any document."""

    def __init__(self) -> None:
        self._letters: set[tuple[str, bytes]] = set()
        self._words: set[tuple[str, tuple[bytes, ...]]] = set()
        self._first_in: dict[bytes, str] = {}
        self.phrases = 0
        """How many have been checked."""

    def recur(self, marks: Sequence[Mark], document: str) -> bool:
        """Note that a document has these marks, and say whether an earlier one had any of them."""
        if len(self._first_in) + len(self._words) > _MOST_KEPT:
            for kept in (self._letters, self._words, self._first_in):
                kept.clear()
        return bool({self._first_in.setdefault(mark.shape, document) for mark in marks} - {document})

    def shows(self, text: str, marks: Sequence[Mark]) -> bool:
        """Whether the marks are known to be this word. If not, only OCR can say."""
        shapes = tuple(mark.shape for mark in marks)
        is_spelt = len(shapes) == len(text) and self._letters.issuperset(zip(text, shapes, strict=True))
        return is_spelt or (text, shapes) in self._words

    def learn(self, word: Word, marks: Sequence[Mark], read: Callable[[Box], str]) -> None:
        """From a word that OCR has read to the letter.

        A broken letter and two that touch would put the others out of step. So a digit's mark is also read by
        itself, and a decimal mark must be small.
        """
        if marks:
            self._words.add((word.text, tuple(mark.shape for mark in marks)))
        if len(marks) != len(word.text):
            return
        tallest = max(mark.height for mark in marks)
        for letter, mark in zip(word.text, marks, strict=True):
            if (letter, mark.shape) in self._letters or (letter in ".," and 2 * mark.height > tallest):
                continue
            box = (mark.left, word.box[1], mark.right, word.box[3])
            if not letter.isdigit() or read(box).upper().replace("O", "0") == letter:
                self._letters.add((letter, mark.shape))
