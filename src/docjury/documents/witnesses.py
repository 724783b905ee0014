"""Weighing what a PDF says is on a page against what OCR reads there."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from docjury.documents import spelling
from docjury.documents.layer import UNMAPPED, Field, Layer
from docjury.documents.rows import Line, Sheet, rows_of
from docjury.documents.types import Box, Row, Word, inside, union

Reread = Callable[[Word, float], tuple[str, float]]
"""OCR of one word's pixels at an angle: the text, and how sure that is."""

_SURE = 0.9


def mend(layer: Layer, reread: Reread) -> bool:
    """Put right the words whose glyphs are not mapped to what they show. Says if a figure was another."""
    doubted = layer.seen.lines if layer.ligatures or layer.misshapen else ()
    angles = {word: line.angle for line in doubted for word in line.words}
    mended = dict(_mended(layer, lambda word: reread(word, angles[word])))
    for line in layer.seen.lines:
        words = [mended.get(word, word) for word in line.words] if mended else line.words
        words = [replace(w, text=w.text.replace(UNMAPPED, "")) if UNMAPPED in w.text else w for w in words]
        line.words = [word for word in words if word.text]
    layer.seen.lines = [line for line in layer.seen.lines if line.words]
    return any(word.origin == "disputed" for word in mended.values())


def _mended(layer: Layer, reread: Callable[[Word], tuple[str, float]]) -> Iterator[tuple[Word, Word]]:
    """Each such word, with what it shows."""
    for word, pattern in layer.ligatures.items():
        read = reread(word)[0].replace(" ", "")
        if re.fullmatch(pattern, read):
            yield word, replace(word, text=read)
    # The glyph's shape is one witness against the file, and OCR must be the second.
    for words in layer.misshapen:
        for word in sorted(words, key=lambda word: -len(word.text)):
            read, sureness = reread(word)
            if spelling.agree(word.text, read):
                break
            if sureness >= _SURE and not spelling.unread_script(word.text):
                yield word, Word(read.replace(" ", ""), word.box, "disputed")


def covered(lines: Sequence[Line]) -> list[Box]:
    """Where these lines stand. A slanted watermark's box would take in words that are not its own."""
    return [union(w.box for w in line.words) for line in lines if not 10 < line.angle % 90 < 80]


def merge(layer: Layer, read: Sheet) -> tuple[list[Line], list[Line]]:
    """The file's own words where they can be trusted, because they are exact, and OCR's for the rest.

    Also the file's words that the pixels do not bear out. `read` is on the page as displayed.
    """
    own = layer.seen.lines if layer.quality != "garbled" or _is_borne_out(layer.seen.lines, read) else []
    fields = [(field, _as_drawn(field, read)) for field in layer.fields]
    kept = own + [line for _, lines in fields for line in lines or ()]
    taken = covered(own) + [field.box for field, lines in fields if lines] + layer.faint
    lines, unseen = _with_underlay(_outside(read.lines, taken), layer.underlaid, read.unread)
    return kept + lines, unseen + [line for field, lines in fields if lines is None for line in field.lines]


def _is_borne_out(lines: Sequence[Line], read: Sheet) -> bool:
    spelt = {word.text for line in read.lines for word in line.words}
    words = [word.text for line in lines for word in line.words if len(word.text) > 3]
    return sum(word in spelt for word in words) > 0.7 * len(words)


def _outside(lines: Sequence[Line], taken: Sequence[Box]) -> list[Line]:
    return [
        Line(new, line.angle)
        for line in lines
        if (new := [word for word in line.words if not any(inside(word.box, box) for box in taken)])
    ]


def _as_drawn(field: Field, read: Sheet) -> list[Line] | None:
    """A field's value where OCR finds it. Empty if OCR's own words serve better; None if it is not what is drawn."""
    words = [word for line in field.lines for word in line.words]
    value = " ".join(word.text for word in words)
    rows = _rows_in(field.box, read)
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


def _rows_in(box: Box, read: Sheet) -> list[Row]:
    there = [Line([word for word in line.words if inside(word.box, box)], line.angle) for line in read.lines]
    return rows_of(Sheet(there, read.aspect))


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
    foreign = _in_a_script_that_ocr_lacks(hidden, [*covered(lines), *unread])
    absent = set(hidden) - set(foreign)
    checked = [Line([replace(word, origin="ocr")]) for word in foreign]
    for line in lines:
        weighed, borne_out = _against_its_underlay(line, hidden)
        absent -= borne_out
        words = [word for word in weighed if not any(inside(word.box, one.box) for one in foreign)]
        checked += [Line(words, line.angle)] if words else []
    is_belied = any(len(spelling.plain(word.text)) > 2 for word in absent)
    return checked, [Line([word]) for word in hidden if is_belied and word in absent]


def _in_a_script_that_ocr_lacks(hidden: Sequence[Word], printed: Sequence[Box]) -> list[Word]:
    """Such words, where something is printed, if they are a fair share of the layer."""
    lacking = [word for word in hidden if spelling.unread_script(word.text)]
    if sum(len(word.text) for word in lacking) <= 0.2 * sum(len(word.text) for word in hidden):
        return []
    return [word for word in lacking if any(inside(word.box, box) for box in printed)]


def _against_its_underlay(line: Line, hidden: Sequence[Word]) -> tuple[list[Word], set[Word]]:
    """The line's words, each weighed against the hidden ones under it, and the hidden ones that it bears out."""
    box = union(word.box for word in line.words)
    under = [word for word in hidden if word.box[1] < box[3] and box[1] < word.box[3]]
    text = spelling.plain("".join(word.text for word in line.words))
    words, borne_out = [], set()
    for word in line.words:
        claims = [claim for claim in under if _meet(claim.box, word.box)]
        words.append(_weighed(word, claims, text))
        for claim in claims:
            if spelling.plain(claim.text) in text or spelling.likeness(claim.text, word.text) >= 0.6:
                borne_out.add(claim)
    return words, borne_out


def _weighed(word: Word, claims: Sequence[Word], line: str) -> Word:
    if (
        len(claims) == 1
        and claims[0].text.isalpha()
        and spelling.plain(claims[0].text) == spelling.plain(word.text)
    ):
        return word if claims[0].text.isascii() else replace(word, text=claims[0].text)  # For its accents.
    rivals = [c for c in claims if spelling.is_figure(c.text) and spelling.plain(c.text) not in line]
    return replace(word, origin="disputed") if rivals and re.search("[0-9]", word.text) else word
