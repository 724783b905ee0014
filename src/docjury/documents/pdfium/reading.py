"""A PDF page's own words, sorted into those that can be seen and those that cannot."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium

from docjury.documents.layer import Field, Layer
from docjury.documents.pdfium import annotations, figures, glyphs, mapping, runs, survey
from docjury.documents.pdfium.contents import Contents
from docjury.documents.pdfium.drawing import placer
from docjury.documents.pdfium.runs import Run
from docjury.documents.pdfium.visibility import Canvas, mark_faint, mark_seen
from docjury.documents.rows import Line, Sheet, follows
from docjury.documents.types import Box, Word, inside

_BORDER = 2.5  # Points at a field's edge that belong to its frame.
_STRIPS = 20  # So many thin images are a picture in slices, not rules.


def read(page: pdfium.PdfPage) -> Layer:
    contents, shown = Contents(page), placer(page)
    width, height = page.get_size()
    with closing(page.get_textpage()) as text:
        quality = survey.judge(page, text, text.get_text_range())
        letters = glyphs.read(page, text, contents)
    layer = Layer(Sheet([], width / height), quality, max(width, height))
    if not letters and not annotations.drawn(page) and not annotations.filled(page):
        return layer
    canvas = Canvas(page, contents, letters)
    letters = mark_seen(letters, canvas)
    faint = mark_faint(letters, canvas)
    seen, unseen = runs.split(letters, seen=True), runs.split(letters, seen=False)
    if len(canvas.levels) > 1:
        seen = runs.rejoin(seen)
    seen = figures.set_raised(figures.close_up([run for run in seen if not run.is_blank]))
    words = {run: Word(run.text, shown(*run.box)) for run in seen}

    def add(lines: list[Line], run: Run, word: Word) -> None:
        angle = (page.get_rotation() - run.glyphs[0].style.angle + 180) % 360 - 180
        _continue(lines, word, angle, layer.seen.aspect)

    for run, word in words.items():
        add(layer.seen.lines, run, word)
    if quality != "garbled":
        layer.misshapen = [[words[run] for run in group] for group in mapping.misshapen(seen, canvas)]
        layer.ligatures = {words[run]: pattern for run, pattern in mapping.ligatures(seen).items()}

    pictured = [box for box in _pictures(page, contents) if canvas.has_marks(_inner(box))]
    for run in unseen:
        if run.is_blank:
            continue
        word, is_faint = Word(run.text, shown(*run.box)), not faint.isdisjoint(run.glyphs)
        layer.faint += [shown(*_grown(run.box, 1, 1))] * is_faint
        if not is_faint and _is_underlaid(run, seen, canvas):
            layer.underlaid.append(word)
            pictured.append(_grown(run.box, run.height / 2, run.height / 2))
        else:
            add(layer.seen.hidden, run, word)
    layer.pictured = [shown(*box) for box in pictured]
    for value, rect in annotations.filled(page):
        box = shown(*rect)
        lines = list(annotations.spread(value, box, 6 / width, 12 / height))
        if inside(box, (0, 0, 1, 1)) and (value in annotations.TICKS or canvas.has_marks(_inner(rect))):
            layer.fields.append(Field(box, lines))
        else:
            layer.seen.hidden += lines
    return layer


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
