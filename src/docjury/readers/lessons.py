"""What a correction teaches about an issuer's layout: where a field stands, and by which label. Never its value."""

from collections.abc import Iterator, Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from docjury.documents.types import Evidence
from docjury.languages.terms import fold
from docjury.layout.labels import labels_of
from docjury.layout.page import Cell, Pages, Span, overlap
from docjury.readers.spans import value_in
from docjury.schemas.model import Field, Schema
from docjury.verify.labelled import Labelled
from docjury.verify.text_index import Spans

_SAME_LAYOUT = 0.5
"""The share of the fixed words of one first page that another must have."""
_SAME_LAYOUT_WITHOUT_ISSUER = 0.6
_MOST_WORDS = 120


class Lesson(TypedDict):
    field: str
    issuer: str
    """Its name in letters and digits alone. Empty where the schema has no issuer."""
    words: list[str]
    """What its first page prints outside the rows."""
    label: str
    """Empty where the field has none."""
    label_may_be_cut: NotRequired[bool]
    """Whether the printed label may have more words before these."""
    is_below: bool
    page: int
    """Counted from the document's first page, which is 0."""
    box: list[float]
    lines: int


def _squashed(text: str) -> str:
    return "".join(fold(text).split())


def fixed_words(pages: Pages) -> list[str]:
    """Those of the first page's labels, headings and letterhead."""
    lines = next((page.lines for page in pages), [])
    plain = (line for line in lines if sum(one.is_amount for cell in line for one in cell.values) < 2)
    words = (word for line in plain for cell in line for word in fold(cell.text).split())
    return list(dict.fromkeys(word for word in words if word.isalpha() and len(word) > 2))[:_MOST_WORDS]


def _label_of(field: Field, span: Span) -> tuple[str, bool]:
    """A place's label, and whether the place is below it."""
    labels = labels_of(span)
    has_colon = any(":" in cell.text for cell in span.cell.neighbours[: span.cell.column + 1][-2:])
    # What stands beside a name may be another party's name.
    own = labels.own if field.type != "name" or has_colon else ""
    return (own, False) if own else (labels.over, bool(labels.over))


def lesson_from(
    schema: Schema, pages: Pages, field: str, place: Evidence, issuer: str | None
) -> Lesson | None:
    """None where nothing of the field's type is printed at the place."""
    page = pages.by_number.get(place["page"])
    spans = page.within(place["box"]) if page else []
    if not spans or not (value := value_in(schema.fields[field], spans[0])):
        return None
    label, is_below = _label_of(schema.fields[field], value)
    return Lesson(
        field=field,
        issuer=_squashed(issuer or ""),
        words=fixed_words(pages),
        label=label,
        is_below=is_below,
        page=list(pages.by_number).index(place["page"]),
        box=list(place["box"]),
        lines=len({span.cell.line for span in spans}),
    )


def _with_wrapped_names(pages: Pages) -> str:
    """The document's letters, and those of each cell of its first page with the cell below."""
    cells = (cell for page in list(pages)[:1] for cell in page.cells())
    pairs = (f"{cell.text} {below.text}" for cell in cells for below in cell.page.below(cell.whole, 2.5))
    return " ".join(map(_squashed, (*(page.text for page in pages), *pairs)))


def fitting(schema: Schema, pages: Pages, lessons: Sequence[Lesson]) -> list[Lesson]:
    """The latest lesson for each field, from documents of this one's issuer and layout."""
    if not lessons:
        return []
    ours, text = set(fixed_words(pages)), _with_wrapped_names(pages)

    def fits(lesson: Lesson) -> bool:
        share = _SAME_LAYOUT if lesson["issuer"] else _SAME_LAYOUT_WITHOUT_ISSUER
        is_alike = len(ours.intersection(lesson["words"])) > share * len(lesson["words"])
        return lesson["field"] in schema.fields and lesson["issuer"] in text and is_alike

    return list({lesson["field"]: lesson for lesson in filter(fits, lessons)}.values())


def taught_labels(lessons: Sequence[Lesson]) -> dict[str, str]:
    """Each field's label, which the judge takes as chosen."""
    return {lesson["field"]: lesson["label"] for lesson in lessons if lesson["label"]}


def _by_label(labelled: Labelled, lesson: Lesson) -> Iterator[Span]:
    """What a label governs, and the rest of its line: a rate or a code may come before the value."""
    label, may_be_cut = lesson["label"], lesson.get("label_may_be_cut")
    wanted = _squashed(label)
    for printed, spans in labelled.by_label.items():
        if _squashed(printed) == wanted or (may_be_cut and _squashed(printed).endswith(wanted)):
            yield from spans
    for cell in labelled.pages.cells():
        if _squashed(cell.text).startswith(wanted):
            words = cell.word_spans()[: len(label.split()) + 2]
            after = (word for word in words if _squashed(word.before) == wanted and _squashed(word.text))
            if starts := [Span(cell, word.start, len(cell.text)) for word in after]:
                yield from starts
            if _squashed(cell.text) == wanted or starts:
                further = cell.neighbours[cell.column + 1 :]
                yield from (span for one in further for span in (*one.values, one.whole))


def _by_position(pages: Pages, lesson: Lesson) -> Iterator[Span]:
    left, top, right, bottom = lesson["box"]
    reach = 0.7 * (bottom - top) / lesson["lines"]
    for page in list(pages)[lesson["page"] : lesson["page"] + 1]:
        for cell in (one for one in page.cells() if abs(one.box[1] - top) < reach):
            if over := [one for one in cell.word_spans() if overlap(one.box, (left, top, right, bottom)) > 0]:
                yield Span(cell, over[0].start, len(cell.text))


def _with_lines_below(first: Span, count: int) -> Spans:
    cells: list[Cell] = [first.cell]
    while len(cells) < count and (below := first.cell.page.below(cells[-1].whole)):
        cells.append(below[0])
    return (first, *(cell.whole for cell in cells[1:]))


def taught(labelled: Labelled, lesson: Lesson) -> Spans:
    """What this document prints at the lesson's place."""
    field, (left, top, right, _) = labelled.schema.fields[lesson["field"]], lesson["box"]
    spans = _by_label(labelled, lesson) if lesson["label"] else _by_position(labelled.pages, lesson)

    def distance(span: Span) -> float:
        return min(abs(span.box[0] - left), abs(span.box[2] - right)) + abs(span.box[1] - top) / 2

    values = filter(None, (value_in(field, span) for span in spans))
    nearest = min(values, key=lambda span: (distance(span), -len(span.text)), default=None)
    return _with_lines_below(nearest, lesson["lines"]) if nearest else ()
