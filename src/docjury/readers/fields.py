"""Fields, from their labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from docjury.layout.page import Span, Value
from docjury.readers.phrases import is_phrase
from docjury.readers.spans import iban_in, value_in
from docjury.schemas.model import CODES, FIGURES, Key
from docjury.verify.labelled import Labelled
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit

Rank = tuple[Fit, bool]
"""How well a label fits, and whether it stands before its value rather than over it."""

_BEFORE_A_LABEL = re.compile(r"\d\S*|\s[-–·•|/]\s")


def _is_a_title(label: str) -> bool:
    """Such as `Invoice`, or `Invoice no. … dated`. German joins words: `Handelsrechnung`."""
    first, *rest = label.split()
    is_titled = any(is_phrase("title", first[start:]) for start in range(max(1, len(first) - 5)))
    return is_titled and (not rest or is_phrase("dated", rest[-1]))


def _only(spans: Collection[Span]) -> Span | None:
    """The first of some places, if they all say the same."""
    return next(iter(spans)) if len({letters_of(one.text) for one in spans}) == 1 else None


class Fields:
    def __init__(self, labelled: Labelled, row_lines: Collection[int]) -> None:
        self.labelled, self._pages, self._row_lines = labelled, labelled.pages, row_lines

    def _by_label(self, key: Key) -> Iterator[tuple[Span, Rank]]:
        labelled, name = self.labelled, self.labelled.vocabulary[key]
        for span in labelled.spans(key, Fit.POSSIBLE):
            fit = labelled.fit(key, span)
            if name.field.type in (*FIGURES, "date", *CODES) or span.start or ":" not in span.text:
                yield span, (fit, name.fit(labelled.labels(span).own) >= fit)
        # A code may follow its label with no colon, as in `Invoice INV-7`.
        for cell in (one for one in self._pages.cells() if name.field.type in CODES and not one.is_prose):
            for word in (one for one in cell.word_spans()[1:] if re.search(r"\d", one.text)):
                if name.fit(_BEFORE_A_LABEL.split(word.before)[-1].strip()) == Fit.EXACT:
                    yield Span(cell, word.start, len(cell.text)), (Fit.EXACT, True)

    def candidates(self, name: str) -> dict[Span, Rank]:
        """What stands by the field's labels, the likeliest first."""
        field = self.labelled.schema.fields[name]
        step = 1 if field.place == "last" or (field.type == "money" and field.place != "first") else -1
        ranked = list(self._by_label(Key(name)))
        ranked.sort(key=lambda one: (one[1], step * one[0].cell.order, -one[0].start))
        found: dict[Span, Rank] = {}
        for span, rank in reversed(ranked):
            if span.cell.order not in self._row_lines and (value := value_in(field, span)):
                found.setdefault(value, rank)
        return found

    def _prints(self, mark: str) -> Iterator[Span]:
        word = re.compile(rf"(?<![^\W\d]){re.escape(mark)}(?![^\W\d])")
        return (Span(cell, *one.span()) for cell in self._pages.cells() for one in word.finditer(cell.text))

    def _usual_currency(self, values: list[Value]) -> Span | None:
        marks = Counter(one.figure.currency for one in values if one.figure and one.figure.currency)
        wanted = [mark for mark, _ in marks.most_common(1)] or chain(*self._pages.format.named_currencies)
        found = (next(self._prints(mark), None) for mark in wanted)
        return _only(list(filter(None, found)))

    def _unlabelled(self, name: str) -> Span | None:
        """A value whose own form says what it is: the mark of most amounts, an IBAN, or a date on its own."""
        kind, values = self.labelled.schema.fields[name].type, list(self._pages.values())
        if kind == "currency":
            return self._usual_currency(values)
        if kind == "iban":
            return _only(list(filter(None, (iban_in(cell.whole) for cell in self._pages.cells()))))
        if kind == "date" and self.labelled.vocabulary[Key(name)].terms == {"date"}:
            labels = {one: self.labelled.labels(one).own for one in values if not one.figure}
            titled = (one for one, own in labels.items() if own and _is_a_title(own))
            return next(titled, None) or _only([one for one, own in labels.items() if not own])
        return None

    def read(self, name: str) -> Span | None:
        """A field that is not required is left out where its best label stands by different values."""
        field, found = self.labelled.schema.fields[name], self.candidates(name)
        if (rank := max(found.values(), default=(Fit.NONE, False)))[0] < Fit.CLOSE:
            return self._unlabelled(name)
        best = [span for span in found if found[span] == rank]
        return best[0] if field.required or field.place else _only(best)
