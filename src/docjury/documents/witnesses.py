"""Weighing what a PDF says is on a page against what OCR reads there."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from docjury.documents import spelling
from docjury.documents.layer import UNMAPPED, Field, Layer
from docjury.documents.rows import Line, Sheet, rows_of
from docjury.documents.types import Box, Word, inside, union

Reread = Callable[[Word, float], tuple[str, float]]
"""OCR of one word's pixels at an angle: the text, and how sure that is."""

_SURE = 0.9


def mend(layer: Layer, reread: Reread) -> bool:
    """Put right the words whose glyphs are not mapped to what they show. Says if a figure was another."""
    angles = {word: line.angle for line in layer.seen.lines for word in line.words}
    mended: dict[Word, Word] = {}
    for word, pattern in layer.ligatures.items():
        read = reread(word, angles[word])[0].replace(" ", "")
        if re.fullmatch(pattern, read):
            mended[word] = replace(word, text=read)
    # The glyph's shape is one witness against the file, and OCR must be the second.
    for words in layer.misshapen:
        for word in sorted(words, key=lambda word: -len(word.text)):
            read, sureness = reread(word, angles[word])
            if spelling.agree(word.text, read):
                break
            if sureness >= _SURE and not spelling.unread_script(word.text):
                mended[word] = Word(read.replace(" ", ""), word.box, "disputed")
    for line in layer.seen.lines:
        words = [mended.get(word, word) for word in line.words]
        line.words = [replace(w, text=text) for w in words if (text := w.text.replace(UNMAPPED, ""))]
    layer.seen.lines = [line for line in layer.seen.lines if line.words]
    return any(word.origin == "disputed" for word in mended.values())


def covered(lines: Sequence[Line]) -> list[Box]:
    """Where these lines stand. A slanted watermark's box would take in words that are not its own."""
    return [union(w.box for w in line.words) for line in lines if not 10 < line.angle % 90 < 80]


def merge(layer: Layer, read: Sheet) -> tuple[list[Line], list[Line]]:
    """The file's own words where they can be trusted, because they are exact, and OCR's for the rest.

    Also the file's words that the pixels do not bear out. `read` is on the page as displayed.
    """
    found = [word for line in read.lines for word in line.words]
    own = layer.seen.lines
    if layer.quality == "garbled":
        spelt = {word.text for word in found}
        words = [word.text for line in own for word in line.words if len(word.text) > 3]
        own = own if sum(word in spelt for word in words) > 0.7 * len(words) else []
    fields = [(field, _as_drawn(field, read)) for field in layer.fields]
    kept = own + [line for _, lines in fields for line in lines or ()]
    taken = covered(own) + [field.box for field, lines in fields if lines] + layer.faint
    lines = [
        Line(new, line.angle)
        for line in read.lines
        if (new := [word for word in line.words if not any(inside(word.box, box) for box in taken)])
    ]
    lines, unseen = _with_underlay(lines, layer.underlaid, read.unread)
    return kept + lines, unseen + [line for field, lines in fields if lines is None for line in field.lines]


def _as_drawn(field: Field, read: Sheet) -> list[Line] | None:
    """A field's value where OCR finds it. Empty if OCR's own words serve better; None if it is not what is drawn."""
    words = [word for line in field.lines for word in line.words]
    value = " ".join(word.text for word in words)
    there = [Line([w for w in line.words if inside(w.box, field.box)], line.angle) for line in read.lines]
    rows = rows_of(Sheet(there, read.aspect))
    drawn = [word for row in rows for word in row.words]
    if not spelling.plain(value) or spelling.unread_script(value):
        return field.lines
    if not drawn:  # OCR may overlook a letter or two.
        overlooked = len(spelling.plain(value)) < 4 or any(_meet(box, field.box) for box in read.unread)
        return field.lines if overlooked else None
    if not spelling.may_show(value, " ".join(word.text for word in drawn)):
        return None
    if len(drawn) == len(words):
        placed = iter(words)
        return [Line([replace(next(placed), box=word.box) for word in row.words]) for row in rows]
    return [Line([Word(value, rows[0].box)])] if len(rows) == len(words) == 1 else []


def _meet(a: Box, b: Box) -> bool:
    return inside(a, b) or inside(b, a)


def _with_underlay(
    lines: list[Line], hidden: Sequence[Word], unread: Sequence[Box]
) -> tuple[list[Line], list[Line]]:
    """OCR's lines, checked against a hidden layer. Also those of its words which are not on the page.

    The hidden words are never taken on trust. They stand only where OCR sees print in a script that it lacks.
    """
    if not hidden:
        return lines, []
    printed = [*covered(lines), *unread]
    letters = "".join(word.text for word in hidden)
    lacking = sum(len(word.text) for word in hidden if spelling.unread_script(word.text))
    foreign = [
        word
        for word in (hidden if lacking > 0.2 * len(letters) else ())
        if spelling.unread_script(word.text) and any(inside(word.box, box) for box in printed)
    ]
    absent = set(hidden) - set(foreign)
    checked = [Line([replace(word, origin="ocr")]) for word in foreign]
    for line in lines:
        box = union(word.box for word in line.words)
        under = [word for word in hidden if word.box[1] < box[3] and box[1] < word.box[3]]
        text = spelling.plain("".join(word.text for word in line.words))
        words = []
        for word in line.words:
            claims = [claim for claim in under if _meet(claim.box, word.box)]
            absent -= {
                claim
                for claim in claims
                if spelling.plain(claim.text) in text or spelling.likeness(claim.text, word.text) >= 0.6
            }
            if not any(inside(word.box, one.box) for one in foreign):
                words.append(_weighed(word, claims, text))
        checked += [Line(words, line.angle)] if words else []
    is_belied = any(len(spelling.plain(word.text)) > 2 for word in absent)
    return checked, [Line([word]) for word in hidden if is_belied and word in absent]


def _weighed(word: Word, claims: Sequence[Word], line: str) -> Word:
    if (
        len(claims) == 1
        and claims[0].text.isalpha()
        and spelling.plain(claims[0].text) == spelling.plain(word.text)
    ):
        return word if claims[0].text.isascii() else replace(word, text=claims[0].text)  # For its accents.
    rivals = [c for c in claims if spelling.is_figure(c.text) and spelling.plain(c.text) not in line]
    return replace(word, origin="disputed") if rivals and re.search("[0-9]", word.text) else word
