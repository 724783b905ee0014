"""Checking the words that an answer cites against the page's pixels."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from docjury.documents import spelling
from docjury.documents.laid_out import kinds
from docjury.documents.original import Original
from docjury.documents.recent import Recent
from docjury.documents.shapes import PAGE_SIZE, Mark, Shapes, marks_on
from docjury.documents.store import PageStore
from docjury.documents.types import (
    WHOLE_PAGE,
    Box,
    Conflict,
    PageText,
    Word,
    clipped,
    inside,
    on_the_page,
    union,
)

_WORDS_AT_ONCE = 6
_WITHOUT_SHAPES = 30
"""For up to so many phrases, OCR of each costs less than drawing the page and learning its shapes."""
_WITHOUT_DRAWING = 3
"""The same where earlier documents may have taught the shapes, as one issuer's invoices do."""
_SHAPES: Recent[Shapes] = Recent(4)
"""For each store."""


class Confirmer:
    """Checks many places of one document. After the first few, OCR reads only words of shapes that it has not met."""

    def __init__(self, store: PageStore, sha: str) -> None:
        self._store, self._sha = store, sha
        self._phrases, self._shapes = 0, _SHAPES.get(store.root, Shapes)
        self._marks: dict[int, dict[Box, tuple[Mark, ...]]] = {}

    def conflicts(self, text: PageText, box: Sequence[float]) -> Iterator[Conflict]:
        """Where the PDF's text and its pixels differ in `box`. Words that OCR alone gave have no second witness."""
        if self._store.kind(self._store.origin(self._sha, text.page)[0]) in kinds.KINDS:
            return  # Its pixels are drawn from its text.
        cited = clipped(box)
        rows = (row for row in text.rows if row.box[1] <= cited[3] and cited[1] <= row.box[3])
        for cell in (cell for row in rows for cell in row.cells):
            words = [word for word in cell if inside(word.box, cited) or inside(cited, word.box)]
            for word in words:
                if word.origin == "disputed":
                    yield Conflict(text.page, word.box, word.text, slight=True)
            own = [word for word in words if word.origin == "layer" and spelling.plain(word.text)]
            for start in range(0, len(own), _WORDS_AT_ONCE):
                if conflict := self._conflict(text, own[start : start + _WORDS_AT_ONCE]):
                    yield conflict

    def _marks_on(self, text: PageText) -> dict[Box, tuple[Mark, ...]]:
        if text.page not in self._marks:
            sha, page = self._store.origin(self._sha, text.page)
            image = self._store.original(sha).draw(page, PAGE_SIZE, text.turn, WHOLE_PAGE, zoom=True)
            self._marks[text.page] = marks_on(image, (word for row in text.rows for word in row.words))
        return self._marks[text.page]

    def _conflict(self, text: PageText, words: Sequence[Word]) -> Conflict | None:
        sha, page = self._store.origin(self._sha, text.page)
        own = replace(text, page=page)
        phrase = Word(" ".join(word.text for word in words), union(word.box for word in words))
        name = f"pixels-{page}-{hashlib.sha256(repr(phrase.box).encode()).hexdigest()[:16]}"
        self._phrases += 1
        self._shapes.phrases += 1
        is_long = self._phrases > _WITHOUT_SHAPES
        is_one_of_many = self._phrases > _WITHOUT_DRAWING and self._shapes.phrases > _WITHOUT_SHAPES
        marks = self._marks_on(text) if is_long or (is_one_of_many and not self._store.has(sha, name)) else {}
        if all(self._shapes.shows(word.text, marks.get(word.box, ())) for word in words):
            return None
        read = self._store.derived(sha, name, partial(_read, own, phrase))
        if not spelling.agree(phrase.text, read):
            return Conflict(text.page, phrase.box, read, spelling.is_slip(phrase.text, read))
        if "".join(read.split()) == "".join(phrase.text.split()):
            for word in words:
                shapes = marks.get(word.box, ())
                if self._shapes.recur(shapes, sha) or is_long:
                    self._shapes.learn(word, shapes, lambda box: reread(self._store, sha, own, box)[0])
        return None


def conflicts(store: PageStore, sha: str, text: PageText, box: Sequence[float]) -> Iterator[Conflict]:
    """Those of one place."""
    return Confirmer(store, sha).conflicts(text, box)


def reread(store: PageStore, sha: str, text: PageText, box: Box) -> tuple[str, float]:
    """What OCR reads in a box that it takes for one line, and how sure it is."""
    name = f"line-{text.page}-{hashlib.sha256(repr(box).encode()).hexdigest()[:16]}"
    read, sureness = store.derived(
        sha, name, lambda file: file.reread(text.page, Word("", box), 0, text.turn)
    )
    return read, sureness


def _read(text: PageText, phrase: Word, original: Original) -> str:
    """What the pixels say. OCR gets further tries, since a box may be loose or its words may not be level."""
    tries = []
    for angle in (0, 90, -90):
        tries.append(original.reread(text.page, phrase, angle, text.turn))
        if spelling.agree(phrase.text, tries[-1][0]):
            return tries[-1][0]
    left, top, right, bottom = phrase.box
    margin = min(right - left, bottom - top)
    around = clipped((left - margin, top - margin / 2, right + margin, bottom + margin / 2))
    lines = original.read_around(text.page, around, text.turn).lines
    inner = [[w.text for w in line.words if inside(on_the_page(w.box, around), phrase.box)] for line in lines]
    for words in inner:
        if spelling.agree(phrase.text, " ".join(words)):
            return " ".join(words)
    read, sureness = max(tries, key=lambda one: one[1])
    return read if sureness >= 0.5 else ""
