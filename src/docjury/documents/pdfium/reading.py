"""A PDF page's own words, sorted into those that can be seen and those that cannot."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium

from docjury.documents.layer import Field, Layer
from docjury.documents.pdfium import annotations, figures, glyphs, mapping, runs, survey
from docjury.documents.pdfium.canvas import Canvas
from docjury.documents.pdfium.contents import Contents
from docjury.documents.pdfium.drawing import Placer
from docjury.documents.pdfium.glyphs import Glyph
from docjury.documents.pdfium.runs import Run
from docjury.documents.pdfium.visibility import mark_faint, mark_seen
from docjury.documents.rows import Line, Sheet, follows
from docjury.documents.types import Box, Word, inside

_BORDER = 2.5  # Points at a field's edge that belong to its frame.
_STRIPS = 20  # So many thin images are a picture in slices, not rules.


def read(page: pdfium.PdfPage) -> Layer:
    contents, placer = Contents(page), Placer(page)
    width, height = page.get_size()
    with closing(page.get_textpage()) as text:
        quality = survey.judge(page, text, text.get_text_range())
        letters = glyphs.read(page, text, contents)
    layer = Layer(Sheet([], width / height), quality, (width, height))
    if not letters and not annotations.drawn(page) and not annotations.filled(page):
        return layer
    canvas = Canvas(page, contents, letters)
    letters = mark_seen(letters, canvas)
    faint = mark_faint(letters, canvas)
    seen = runs.split(letters, seen=True)
    if len(canvas.levels) > 1:
        seen = runs.rejoin(seen)
    seen = figures.set_raised(figures.close_up([run for run in seen if not run.is_blank]))
    _add_seen(layer, seen, canvas, placer)
    layer.pictured = [placer.box(box) for box in _pictures(page, contents) if canvas.has_marks(_inner(box))]
    for run in runs.split(letters, seen=False):
        if not run.is_blank:
            _add_unseen(layer, run, seen, faint, canvas, placer)
    _add_fields(layer, page, canvas, placer)
    return layer


def _add_seen(layer: Layer, seen: Sequence[Run], canvas: Canvas, placer: Placer) -> None:
    words = {run: Word(run.text, placer.box(run.box)) for run in seen}
    for run, word in words.items():
        _continue(layer.seen.lines, word, placer.angle(run.glyphs[0].style.angle), layer.seen.aspect)
    if layer.quality != "garbled":
        layer.misshapen = [[words[run] for run in group] for group in mapping.misshapen(seen, canvas)]
        layer.ligatures = {words[run]: pattern for run, pattern in mapping.ligatures(seen).items()}


def _add_unseen(
    layer: Layer, run: Run, seen: Sequence[Run], faint: set[Glyph], canvas: Canvas, placer: Placer
) -> None:
    word = Word(run.text, placer.box(run.box))
    if not faint.isdisjoint(run.glyphs):
        layer.faint.append(placer.box(_grown(run.box, 1, 1)))
    elif _is_underlaid(run, seen, canvas):
        layer.underlaid.append(word)
        layer.pictured.append(placer.box(_grown(run.box, run.height / 2, run.height / 2)))
        return
    _continue(layer.seen.hidden, word, placer.angle(run.glyphs[0].style.angle), layer.seen.aspect)


def _add_fields(layer: Layer, page: pdfium.PdfPage, canvas: Canvas, placer: Placer) -> None:
    width, height = page.get_size()
    for value, rect in annotations.filled(page):
        box = placer.box(rect)
        lines = list(annotations.spread(value, box, 6 / width, 12 / height))
        if inside(box, (0, 0, 1, 1)) and (value in annotations.TICKS or canvas.has_marks(_inner(rect))):
            layer.fields.append(Field(box, lines))
        else:
            layer.seen.hidden += lines


def _continue(lines: list[Line], word: Word, angle: float, aspect: float) -> None:
    last = lines[-1] if lines else None
    if last and abs(last.angle - angle) < 5 and follows(last, word, aspect):
        last.words.append(word)
    else:
        lines.append(Line([word], angle))


def _is_underlaid(run: Run, seen: Sequence[Run], canvas: Canvas) -> bool:
    """Whether the page shows something where an unseen word is, other than words of its own."""
    core = _grown(run.box, -0.15 * run.height, -0.15 * run.height)
    if canvas.has_marks(core):
        return True
    return canvas.has_marks(core, canvas.levels) and not any(runs.gap(core, other.box) < 0 for other in seen)


def _pictures(page: pdfium.PdfPage, contents: Contents) -> Iterator[Box]:
    """The images, stamps and outlined letters that are large enough to hold a word."""
    for box in contents.images:
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        if (short >= 5 and long >= 14) or len(contents.images) >= _STRIPS:
            yield _grown(box, _BORDER, _BORDER) if short < 3 * _BORDER else box
    yield from annotations.drawn(page)
    letters = [(box, segments) for box, segments in contents.outlines if 3 <= box[3] - box[1] <= 150]
    if sum(segments for _, segments in letters) >= 60:
        for box, _ in letters:
            yield _grown(box, 2 * (box[3] - box[1]), _BORDER + (box[3] - box[1]) / 2)


def _inner(box: Box) -> Box:
    (left, right), (bottom, top) = sorted(box[::2]), sorted(box[1::2])
    return _grown((left, bottom, right, top), -_BORDER, -min(_BORDER, (top - bottom) / 4))


def _grown(box: Box, across: float, up: float) -> Box:
    return box[0] - across, box[1] - up, box[2] + across, box[3] + up
