"""Fields, from their labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from docjury.layout.labels import block_above
from docjury.layout.page import Span, Value
from docjury.readers.phrases import is_phrase
from docjury.readers.spans import Cells, iban_in, part_of, value_in
from docjury.schemas.model import CODES, FIGURES, Key
from docjury.values import currencies
from docjury.values.check_digits import check_tax_id
from docjury.verify.labelled import Labelled, could_be
from docjury.verify.meanings import comparable, meanings_of
from docjury.verify.vocabulary import Fit, is_usual, terms_of

_LABEL_WORDS = 5
_BEFORE_A_LABEL = re.compile(r"\d\S*|\s[-–·•|/]\s")


def _is_a_title(word: str) -> bool:
    """German joins words: `Handelsrechnung`."""
    return any(is_phrase("title", word[start:]) for start in range(max(1, len(word) - 5)))


class Candidate(NamedTuple):
    span: Span
    fit: Fit
    is_beside: bool
    """Whether the label stands before it rather than over it."""


def _rank(one: Candidate) -> tuple[int, bool, bool]:
    """A label that opens its line comes before one that follows other figures, as in `20% Tip 3.00 Total 18.00`."""
    cell = one.span.cell
    is_late = cell.text[: one.span.start].strip() and any(
        own.values for own in cell.neighbours[: cell.column]
    )
    return -one.fit, not one.is_beside, isinstance(one.span, Value) and one.span.is_amount and bool(is_late)


class Fields:
    def __init__(self, labelled: Labelled, row_lines: Collection[int], parties: Cells) -> None:
        self.labelled, self.pages, self.row_lines = labelled, labelled.pages, row_lines
        self._parties = parties

    def _fit(self, key: Key, span: Span) -> Fit:
        """A label that names another field better only may name this one. A namesake needs its section."""
        labelled, fit = self.labelled, self.labelled.fit(key, span)
        for other in labelled.vocabulary.others(key):
            theirs = labelled.fit(other, span)
            is_namesake = labelled.vocabulary[other].terms == labelled.vocabulary[key].terms
            if is_namesake and theirs == fit and not labelled.is_in_context(key, other, span):
                return Fit.NONE
            if theirs > fit and could_be(labelled.schema.field_of(other), span):
                fit = min(fit, Fit.POSSIBLE)
        is_known = any(is_usual(one, "other") for one in labelled.labels(span).direct[:1])
        return Fit.NONE if fit < Fit.EXACT and is_known else fit

    def _is_another_partys(self, key: Key, span: Span) -> bool:
        """Whether a field of one party, such as the vendor's tax number, stands in the address of another."""
        vocabulary = self.labelled.vocabulary
        own = {name for name in self._parties if vocabulary[Key(name)].terms <= vocabulary[key].terms}
        others = {spans[0].cell for name, spans in self._parties.items() if name not in own}
        starts = [span.cell, *span.cell.neighbours[: span.cell.column][-1:] * (not span.before.strip(" :"))]
        is_of_a_party = bool(own) or self.labelled.schema.field_of(key).type == "tax_id"
        return is_of_a_party and any(not others.isdisjoint(block_above(cell)) for cell in starts)

    def _codes_after_words(self, key: Key) -> Iterator[Span]:
        """Those that follow their label with no colon, as in `Invoice INV-7`."""
        name, is_the_number = self.labelled.vocabulary[key], key.name == self.labelled.schema.number
        for cell in (one for one in self.pages.cells() if one.has_words and not one.is_prose):
            for word in (one for one in cell.word_spans()[1:] if re.search(r"\d", one.text)):
                label = _BEFORE_A_LABEL.split(word.before)[-1].strip()
                follows_the_title = (
                    is_the_number and terms_of(label) >= {"number"} and _is_a_title(cell.words[0].text)
                )
                is_short = len(label.split()) <= _LABEL_WORDS
                if is_short and (
                    name.fit(label) == Fit.EXACT or (follows_the_title and len(label.split()) < 3)
                ):
                    yield Span(cell, word.start, len(cell.text))

    def _by_label(self, key: Key) -> Iterator[Candidate]:
        name = self.labelled.vocabulary[key]
        for span in self.labelled.spans(key, Fit.POSSIBLE):
            is_a_label = (
                name.field.type not in (*FIGURES, "date", *CODES) and not span.start and ":" in span.text
            )
            if span.cell.order not in self.row_lines and not is_a_label and (fit := self._fit(key, span)):
                yield Candidate(span, fit, name.fit(self.labelled.labels(span).own) >= fit)
        if name.field.type in CODES:
            yield from (Candidate(span, Fit.EXACT, True) for span in self._codes_after_words(key))

    def candidates(self, name: str) -> list[Candidate]:
        """What stands by the field's labels, the likeliest first."""
        key, field = Key(name), self.labelled.schema.fields[name]
        values = ((one, value_in(field, one.span)) for one in self._by_label(key))
        found = [
            one._replace(span=span) for one, span in values if span and not self._is_another_partys(key, span)
        ]
        step = -1 if field.place == "last" or (field.type == "money" and field.place != "first") else 1
        return sorted(
            found, key=lambda one: (*_rank(one), step * one.span.cell.order, step * one.span.box[0])
        )

    def _only(self, name: str, spans: Collection[Span]) -> Span | None:
        """The first of some places, if they all say the same."""
        field = self.labelled.schema.fields[name]
        meanings = {tuple(map(comparable, meanings_of(one.text, field, self.pages.format))) for one in spans}
        return next(iter(spans)) if len(meanings) == 1 else None

    def _currency(self, name: str) -> Span | None:
        """The mark of most amounts, or else the one code that is printed."""
        marked = [(one.figure.currency, one) for one in self.pages.values() if one.figure]
        for mark, _ in Counter(mark for mark, _ in marked if mark).most_common(1):
            value = next(one for own, one in marked if own == mark)
            if (start := value.text.find(mark)) >= 0:
                return part_of(value, start, start + len(mark))
        codes = (
            part_of(cell.whole, *found.span())
            for cell in self.pages.cells()
            for found in re.finditer(r"\b[A-Z]{3}\b", cell.text)
            if frozenset([found[0]])
            in self.pages.format.named_currencies & {currencies.marks().get(found[0])}
        )
        return self._only(name, list(codes))

    def _unlabelled(self, name: str) -> Span | None:
        """A value whose own form says what it is, where the schema has one field for such."""
        fields = self.labelled.schema.fields
        if (kind := fields[name].type) == "currency":
            return self._currency(name)
        if kind == "iban" and sum(one.type == kind for one in fields.values()) == 1:
            return self._only(name, list(filter(None, (iban_in(cell.whole) for cell in self.pages.cells()))))
        if kind == "date" and self.labelled.vocabulary[Key(name)].terms == {"date"}:
            return self._date(name)
        return None

    def _date(self, name: str) -> Span | None:
        """The date of `Invoice 17 dated 3 May`, or else the only one that has no label."""
        dates = [
            one for one in self.pages.values() if not one.figure and one.cell.order not in self.row_lines
        ]
        for one in dates:
            words = one.before.split()
            if words and is_phrase("dated", words[-1]) and _is_a_title(words[0]) and not one.cell.is_prose:
                return one
        bare = (one for one in dates if not re.search(r"[^\W\d]{2}", one.before + one.after))
        return self._only(name, [one for one in bare if not self._has_a_label(one)])

    def _has_a_label(self, date: Span) -> bool:
        labels = self.labelled.labels(date)
        before = date.cell.neighbours[: date.cell.column][-1:]
        is_beside_words = any(not (re.search(r"\d", cell.text) or _is_a_title(cell.text)) for cell in before)
        return is_beside_words or any(terms_of(text) & {"date", "due", "delivery"} for text in labels.direct)

    def read(self, name: str) -> Span | None:
        """A field that is not required is left out where its best label stands by different values."""
        field = self.labelled.schema.fields[name]
        if not (found := [one for one in self.candidates(name) if one.fit >= Fit.CLOSE]):
            return self._unlabelled(name)
        best = [one.span for one in found if one[1:] == found[0][1:]]
        checked = [one for one in best if field.type == "tax_id" and check_tax_id(one.text) != "unknown"]
        return best[0] if field.required or field.place else self._only(name, checked or best)
