"""Fields, from their labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from docjury.layout.page import Span, Value
from docjury.schemas.model import CODES, FIGURES, Field, Key
from docjury.values.check_digits import check_iban
from docjury.values.figures import currency_named
from docjury.verify.labelled import Labelled, could_be
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit, is_usual

_CODE = re.compile(r"(?:[A-Z]{1,4} )?[^\s:#]*\d[^\s,;]*(?: [A-Z]*\d[-\dA-Z]*\b(?![.,/:%]\S)| X{2,}\b)*")
_ONE_WORD_CODE = re.compile(r"(?:[A-Z]{1,4} )?[^\s:#]*\d[^\s,;]*")
_IBAN = re.compile(r"\b[A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}")
_NEXT_LABEL = re.compile(r"\s+(?:[-–·•|]\s|[^\W\d]\S* ?:)")
_LABEL_WORDS = 5


def _part(span: Span, start: int, end: int) -> Span:
    return Span(span.cell, span.start + start, span.start + end)


def _iban_in(span: Span) -> Span | None:
    for found in _IBAN.finditer(span.text):
        ends = (word.end() for word in re.finditer(r"\S+", found[0]))
        if end := next((end for end in ends if check_iban(found[0][:end]) == "valid"), None):
            return _part(span, found.start(), found.start() + end)
    return None


def value_in(field: Field, span: Span) -> Span | None:
    """The value of the field's type with which a stretch of text begins."""
    if field.type in (*FIGURES, "date"):
        return next((one for one in span.cell.values if one.meets(span) and could_be(field, one)), None)
    rest = Span(span.cell, span.end - len(span.text.lstrip(" :#.")), len(span.cell.text))
    if field.type == "iban":
        return _iban_in(rest)
    if field.type in CODES:
        is_spaced = field.type == "tax_id" or len(rest.text.partition(" ")[0]) < 6
        code = (_CODE if is_spaced else _ONE_WORD_CODE).match(rest.text)
        found = _part(rest, 0, len(code[0].rstrip(".)"))) if code else None
        is_other = any(found and one.meets(found) and _is_date_or_money(one) for one in span.cell.values)
        return None if is_other else found
    end = _NEXT_LABEL.search(rest.text)
    found = _part(rest, 0, len(rest.text[: end.start() if end else None].rstrip(" ,;")))
    is_of_its_type = field.type != "currency" or currency_named(found.text)
    return found if letters_of(found.text) and not found.text.endswith(":") and is_of_its_type else None


def _is_date_or_money(value: Value) -> bool:
    if not value.figure:
        return value.text.strip() == value.cell.text[value.start :].strip() and not value.text.isdigit()
    return value.figure.percent or bool(re.fullmatch(r"\d{1,3}(?:[., ]?\d{3})?[.,]\d\d", value.figure.digits))


class Fields:
    def __init__(self, labelled: Labelled, row_lines: Collection[int]) -> None:
        self.labelled, self.pages, self._row_lines = labelled, labelled.pages, row_lines

    def _is_anothers(self, key: Key, span: Span, fit: Fit) -> bool:
        """Whether the label names another field better, or a namesake that the section does not rule out."""
        labelled = self.labelled
        for other in labelled.vocabulary.others(key):
            theirs = labelled.fit(other, span)
            is_namesake = labelled.vocabulary[other].terms == labelled.vocabulary[key].terms
            is_contested = is_namesake and theirs == fit and not labelled.is_in_context(key, other, span)
            if is_contested or (theirs > fit and could_be(labelled.schema.field_of(other), span)):
                return True
        return fit < Fit.EXACT and any(is_usual(one, "other") for one in labelled.labels(span).direct[:1])

    def _after_words(self, key: Key) -> Iterator[Span]:
        """Codes that follow their label with no colon, as in `Invoice INV-7`."""
        name = self.labelled.vocabulary[key]
        for cell in (one for one in self.pages.cells() if one.has_words and not one.is_prose):
            words = cell.word_spans()
            for at, word in enumerate(words):
                if at and re.search(r"\d", word.text) and not re.search(r"\d", words[at - 1].text):
                    label = re.split(r"\d\S*|\s[-–·•|/]\s", word.before)[-1]
                    if len(label.split()) <= _LABEL_WORDS and name.fit(label.strip()) == Fit.EXACT:
                        yield Span(cell, word.start, len(cell.text))

    def candidates(self, name: str, least: Fit = Fit.CLOSE) -> list[Span]:
        """What stands by the field's labels, the likeliest first."""
        key, field, labelled = Key(name), self.labelled.schema.fields[name], self.labelled
        ranked: list[tuple[tuple[int, bool], Span]] = []
        for span in labelled.spans(key, least):
            fit, labels = labelled.fit(key, span), labelled.labels(span)
            is_beside = labelled.vocabulary[key].fit(labels.own) >= min(fit, Fit.CLOSE)
            is_free = span.cell.order not in self._row_lines and not self._is_anothers(key, span, fit)
            if is_free and (value := value_in(field, span)) and not _is_a_label(field, span):
                ranked.append(((fit, is_beside), value))
        if field.type in CODES:
            values = (value_in(field, span) for span in self._after_words(key))
            ranked += [((Fit.EXACT, True), one) for one in values if one]
        step = -1 if field.place == "last" or (field.type == "money" and field.place != "first") else 1
        ranked.sort(key=lambda one: (-one[0][0], not one[0][1], step * one[1].cell.order))
        return [span for _, span in ranked]

    def _currency(self) -> Span | None:
        """The mark of most amounts."""
        marked = [(one.figure.currency, one) for one in self.pages.values() if one.figure]
        for mark, _ in Counter(mark for mark, _ in marked if mark).most_common(1):
            value = next(one for own, one in marked if own == mark)
            if (start := value.text.find(mark)) >= 0:
                return _part(value, start, start + len(mark))
        return None

    def _only_iban(self) -> Span | None:
        found = {letters_of(one.text): one for cell in self.pages.cells() if (one := _iban_in(cell.whole))}
        return found.popitem()[1] if len(found) == 1 else None

    def read(self, name: str) -> Span | None:
        field = self.labelled.schema.fields[name]
        if found := self.candidates(name):
            return found[0]
        if field.type == "currency":
            return self._currency()
        if field.type == "iban":
            return self._only_iban()
        return next(iter(self.candidates(name, Fit.POSSIBLE)), None) if field.required else None


def _is_a_label(field: Field, span: Span) -> bool:
    return field.type not in (*FIGURES, "date", *CODES) and not span.start and ":" in span.text
