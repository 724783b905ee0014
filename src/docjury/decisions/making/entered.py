"""What a person types or points at, as a cell's value."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from docjury.decisions.model import Content
from docjury.documents.types import Box, inside
from docjury.errors import ReviewError
from docjury.layout.page import Page, Pages, Span
from docjury.records.pointers import put
from docjury.records.reading import Citation, Reading
from docjury.records.record import Cell
from docjury.schemas.model import FIGURES, Field, Key, Schema
from docjury.values.formats import ValueFormat
from docjury.verify import signs
from docjury.verify.judge import Judge
from docjury.verify.locate import Located
from docjury.verify.meanings import Meaning, as_value, comparable, meanings_of, text_of
from docjury.verify.places import Place
from docjury.verify.wording import evidence_of

_CLICK = 0.004
_EXAMPLES = {
    "money": " Write it in digits, as 1245.50.",
    "number": " Write it in digits, as 12.5.",
    "date": " Write it as 2026-03-14.",
    "currency": " Write its code, as EUR.",
    "yesno": " Write yes or no.",
}


def _is_at(box: Box, around: Box) -> bool:
    return inside(
        box, (around[0] - _CLICK, around[1] - _CLICK / 2, around[2] + _CLICK, around[3] + _CLICK / 2)
    )


def _clicked(page: Page, box: Box, field: Field) -> list[Span]:
    """A figure, a date, a code, or a cell's words after its label."""
    for cell in (one for one in page.cells() if _is_at(box, one.box)):
        words = cell.word_spans()
        for at, word in ((at, one) for at, one in enumerate(words) if _is_at(box, one.box)):
            if field.type not in ("text", "name", "iban"):
                return [word]
            start = max((own + 1 for own in range(at) if words[own].text.endswith(":")), default=0)
            return [Span(cell, words[start].start, len(cell.text))]
    return []


def pointed_at(pages: Pages | None, number: int, box: Box, field: Field) -> Place | None:
    """A drag takes what it covers, or the one value of the field's type in that."""
    if not pages or not (page := pages.by_number.get(number)):
        return None
    spans = (page.within(box) if box[2] - box[0] > _CLICK else []) or _clicked(page, box, field)
    values = [
        value
        for span in spans
        for value in span.cell.values
        if value.meets(span) and bool(value.figure) == (field.type in FIGURES)
    ]
    is_one_value = len(values) == 1 and field.type in (*FIGURES, "date")
    return Place(tuple(values if is_one_value else spans)) if spans else None


@dataclass(frozen=True)
class Target:
    """The cell that a value is entered into, in its record as that stands."""

    schema: Schema
    reading: Reading
    key: Key
    path: str
    cell: Cell
    pages: Pages | None
    style: ValueFormat
    is_turned: bool = False
    """Whether the page prints this field's signs the other way round."""

    @property
    def field(self) -> Field:
        return self.schema.field_of(self.key)

    def _meaning(self, text: str) -> Meaning:
        field, shown = self.field, repr(text[:60])
        if field.choices:
            choices = list(map(text_of, field.choices))
            if not (same := [one for one in choices if comparable(one) == comparable(text)]):
                raise ReviewError(f"{shown} is none of the schema's choices: {', '.join(choices[:20])}.")
            text = same[0]
        meanings = meanings_of(text, field, self.style)
        if not meanings or (field.type == "currency" and len(self.style.currencies(text)) != 1):
            raise ReviewError(f"{shown} is no {field.type} value.{_EXAMPLES.get(field.type, '')}")
        if len(meanings) > 1:
            ways = [as_value(one, field) for one in meanings[:2]]
            if isinstance(meanings[0], datetime.date):
                raise ReviewError(f"{shown} may be two dates.{_EXAMPLES['date']}")
            plain = [f"{way}0" if way[-4:-3] == "." else way for way in ways]
            raise ReviewError(f"{shown} may be two numbers. Write {plain[0]} or {plain[1]}.")
        if (
            field.stored_as == "integer"
            and isinstance(number := meanings[0], Decimal)
            and number != number.to_integral_value()
        ):
            raise ReviewError(f"{shown} is no whole number, and the schema wants one.")
        return meanings[0]

    def _located(self, text: str, at: Place | None) -> Located | None:
        """As if the reader had given it, so that it is found in its own row and by its own label."""
        if not self.pages:
            return None
        near = next((one.page for one in self.cell.evidence), None)
        cited = Citation(page=at.cell.page.number, box=at.box) if at else Citation(page=near)
        reading = self.reading.model_copy(deep=True)
        put(reading.data, self.path, text)
        reading.citations[self.path] = cited
        return Judge(self.schema, self.pages).locate(reading)

    def _signed(self, number: Decimal, text: str, located: Located | None, place: Place | None) -> Decimal:
        """Money in or out that is typed without a sign has the page's, or else the one that it had."""
        if not self.field.signed or number <= 0 or text.startswith("+"):
            return number
        shown = signs.shown(located.claims[self.key], place, located.heading(self.key)) if located else 0
        is_out = shown < 0 if shown and not self.is_turned else (self.cell.value or "").startswith("-")
        return -number if is_out else number

    def _printed(self, located: Located, at: Place | None) -> Place | None:
        """Where the page has the very text, in its own row and where the person pointed."""
        if not (place := located.places.get(self.key)):
            return None
        is_apart = self.key.table is not None and self.key in located.tables[self.key.table].apart
        return place if place.match == "exact" and not is_apart and (not at or place.meets(at)) else None

    def _scaled(self, figure: Decimal, located: Located) -> Decimal:
        """By its page's note, as the rest are."""
        scaled = (one for one in located.meanings[self.key] if isinstance(one, Decimal))
        return abs(next(scaled, figure)).copy_sign(figure)

    def entered(self, text: str, at: Place | None = None) -> tuple[Content, Sequence[int]]:
        """Its answer, value and evidence, and the pages that print it. `at` is where the person pointed."""
        if (
            text in (self.cell.answer, self.cell.value)
            and self.cell.value is not None
            and not at
            and not self.field.signed
        ):
            # An editor opens with the answer in it, and the value may have more than that, such as a scale.
            return Content.of(self.cell), [one.page for one in self.cell.evidence[:1]]
        meaning, located = self._meaning(text), self._located(text, at)
        place = self._printed(located, at) if located else None
        if isinstance(meaning, Decimal):
            if located and place and place.power > 0:
                meaning = self._scaled(meaning, located)
            meaning = self._signed(meaning, text, located, place or at)
        evidence = evidence_of(found) if (found := at or place) else []
        others = (
            located.finder.places(located.claims[self.key], located.meanings[self.key])
            if located and place and not at
            else []
        )
        printed = {one.page for one in evidence[:1]} | {one.cell.page.number for one in others}
        return Content(answer=text, value=as_value(meaning, self.field), evidence=evidence), sorted(printed)


def answer_target(kind: str | None, cell: Cell, pages: Pages | None, style: ValueFormat) -> Target:
    """A question is a schema of one field."""
    schema = Schema(name="answer", fields={"answer": Field.model_validate(kind)})
    return Target(
        schema, Reading(reader="", source="system", data={}), Key("answer"), "/answer", cell, pages, style
    )
