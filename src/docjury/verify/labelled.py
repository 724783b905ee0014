"""The pages' labels held against a schema's fields, by the vocabulary alone."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from docjury.layout.labels import block_above, labelled_spans, labels_of
from docjury.layout.page import Pages, Span, Value
from docjury.schemas.model import CODES, FIGURES, Field, Key, Schema
from docjury.verify.vocabulary import Fit, Terms, terms_of, vocabulary_of

_HEAD_WORDS = 4
_PARTIES = frozenset({"seller", "customer", "sender", "recipient"})


def could_be(field: Field, span: Span) -> bool:
    """Whether what is printed is of the field's kind."""
    if field.type in FIGURES:
        return isinstance(span, Value) and (span.is_amount if field.type == "money" else bool(span.figure))
    if field.type == "date":
        return isinstance(span, Value) and not span.figure
    is_a_date_or_a_rate = isinstance(span, Value) and not span.is_amount
    return field.type not in CODES or (bool(re.search(r"\d", span.text)) and not is_a_date_or_a_rate)


class Labelled:
    def __init__(self, schema: Schema, pages: Pages) -> None:
        self.schema, self.pages, self.vocabulary = schema, pages, vocabulary_of(schema)
        self.labels = cache(labels_of)
        self.fit = cache(self._fit)
        """How well the labels of a place name a field."""

    @cached_property
    def by_label(self) -> dict[str, list[Span]]:
        """Everything that stands by a label, under each of its labels."""
        found: dict[str, list[Span]] = {}
        for cell in self.pages.cells():
            for span in labelled_spans(cell):
                for text in self.labels(span).direct:
                    found.setdefault(text, []).append(span)
        return found

    def _fit(self, key: Key, span: Span) -> Fit:
        fit = self._fit_of_its_labels(key, span)
        return Fit.POSSIBLE if fit >= Fit.CLOSE and self.is_in_another_objects_block(key, span) else fit

    def _fit_of_its_labels(self, key: Key, span: Span) -> Fit:
        name, labels = self.vocabulary[key], self.labels(span)
        if labels.is_one_of_several:
            both = name.fit(f"{labels.own} {labels.over}") if labels.over else Fit.NONE
            return max(both, min(name.fit(labels.own), Fit.POSSIBLE))
        fit = max(map(name.fit, labels.direct), default=Fit.NONE)
        if fit < Fit.CLOSE and labels.direct and key.table is None and labels.section:
            fit = max(fit, min(name.fit(f"{labels.section} {labels.direct[0]}"), Fit.CLOSE))
        if (
            fit < Fit.CLOSE
            and name.field.type == "name"
            and not span.before
            and (head := name.fit(labels.section))
        ):
            fit = max(fit, head if labels.opens_its_section else Fit.POSSIBLE)
        return fit

    def _block_terms(self, span: Span) -> Terms:
        """The terms of a place's own labels, and of the nearest head above it that names a party or an object."""
        labels = self.labels(span)
        cells = block_above(labels.first_cell)
        heads = (
            terms_of(cell.text)
            for cell in cells
            if len(cell.words) <= _HEAD_WORDS and not cell.text.partition(":")[2]
        )
        nearest = next((terms for terms in heads if terms & self._objects), frozenset())
        return nearest | terms_of(" ".join(labels.direct))

    @cached_property
    def _objects(self) -> Terms:
        return _PARTIES.union(*(self.vocabulary[Key(name)].context for name in self.schema.fields))

    def is_in_its_block(self, key: Key, span: Span) -> bool:
        context = self.vocabulary[key].context
        return bool(context and context & self._block_terms(span))

    def is_in_another_objects_block(self, key: Key, span: Span) -> bool:
        """Such as a city under `Buyer` that is given as the seller's, or a bare `Number` there as the invoice's."""
        name = self.vocabulary[key]
        is_bare = terms_of(self.labels(span).own) == {"number"}
        if key.table or not (name.context or is_bare):
            return False
        printed = self._block_terms(span) & self._objects
        return bool(printed) and not printed & (name.context or name.terms)

    def is_in_context(self, key: Key, other: Key, span: Span) -> bool:
        """Whether a place's block tells one field from another of the same name, as a seller's from a buyer's."""
        ours, theirs = self.vocabulary[key].context, self.vocabulary[other].context
        printed = self._block_terms(span) if ours else frozenset()
        return bool(printed & (ours - theirs)) and not printed & (theirs - ours)

    def other_field(self, key: Key, span: Span) -> Key | None:
        """The field that a place's label names instead of this one."""
        named = (other for other in self.vocabulary.others(key) if self.fit(other, span) == Fit.EXACT)
        return None if self.fit(key, span) >= Fit.CLOSE else next(named, None)

    def is_in_anothers_block(self, key: Key, span: Span) -> bool:
        """Such as a name that is given for the seller, and stands somewhere under `Bill to`."""
        heads = [cell.text for cell in block_above(span.cell)]
        named = (
            max([key, *self.vocabulary.others(key)], key=lambda one: self.vocabulary[one].fit(head))
            for head in heads
        )
        fitting = (
            one for one, head in zip(named, heads, strict=True) if self.vocabulary[one].fit(head) == Fit.EXACT
        )
        return next(fitting, key) != key

    def spans(self, key: Key, least: Fit = Fit.CLOSE) -> Iterator[Span]:
        """What the pages print by this field's labels."""
        name = self.vocabulary[key]
        spans = (span for text, own in self.by_label.items() if name.fit(text) for span in own)
        return (
            one for one in dict.fromkeys(spans) if could_be(name.field, one) and self.fit(key, one) >= least
        )

    def label_cell(self, key: Key) -> Span | None:
        """Where the field's own label is printed."""
        name = self.vocabulary[key]
        short = [cell for cell in self.pages.cells() if cell.has_words and not cell.is_prose]
        whole = (cell.whole for cell in short if name.fit(cell.text.partition(":")[0]) >= Fit.CLOSE)
        words = (word for cell in short for word in cell.word_spans() if name.fit(word.text) >= Fit.CLOSE)
        return next(whole, None) or next(words, None)
