"""Whether a value stands by a label that means its field."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from docjury.layout.labels import block_above
from docjury.layout.page import Span, Value
from docjury.schemas.model import CODES, FIGURES, Field, Key
from docjury.verify.fragments import is_a_fragment
from docjury.verify.labelled import could_be
from docjury.verify.locate import Located
from docjury.verify.meanings import comparable, meanings_of, unsigned
from docjury.verify.places import Place
from docjury.verify.text_index import letters_of
from docjury.verify.ticks import shown_by_its_label
from docjury.verify.vocabulary import Fit

LabelChoices = Mapping[str, str | None]
"""For a field, or for `table.column`, the label that a model chose as meaning it. None if it chose none."""

WITHIN = " › "
_MOST_LABELS = 150
_OTHER_VALUE = re.compile(r"(?<!\S)(?!\W*(?:19|20)\d\d\W*(?!\S))(?=\S*\d{3})[^\s%]+(?!\S)")
"""A number or a code within a label. Years and rates are a part of what it says."""


def choice_name(key: Key) -> str:
    return key.name if key.table is None else f"{key.table}.{key.name}"


@dataclass(frozen=True)
class Standing:
    """How a place's labels stand to its field."""

    label: str = ""
    is_witness: bool = False
    means_another_field: bool = False
    rival: Span | None = None
    """Another value that stands by the field's label."""
    rival_fits_better: bool = False
    is_labelled: bool = False
    """It has a label, whatever that means, so that readers who agree are no witness for it."""


class LabelWitness:
    def __init__(self, located: Located, choices: LabelChoices) -> None:
        self.located, self.labelled, self.choices = located, located.labelled, choices
        self.vocabulary = located.labelled.vocabulary
        self._headings_by_column: dict[Key, set[str]] = {}

    def _is_same(self, key: Key, other: Key) -> bool:
        ours, theirs = (set(map(comparable, self.located.meanings[one])) for one in (key, other))
        return bool(ours & theirs)

    def says_otherwise(self, key: Key, span: Span) -> bool:
        """Whether a printed text is another value than the claimed one."""
        field, place = self.located.schema.field_of(key), self.located.places.get(key)
        if place and any(span.meets(own) for own in place.spans):
            return False
        if field.type in (*FIGURES, "date"):
            printed = set(map(unsigned, meanings_of(span.text, field, self.labelled.pages.format)))
            claimed = set(map(unsigned, self.located.meanings[key]))
            return bool(printed) and not printed & claimed and not (place and place.text == span.text)
        claim = self.located.claims[key]
        ours, theirs = letters_of(place.text if place else str(claim.given)), letters_of(span.text)
        return claim.is_empty or (ours not in theirs and theirs not in ours)

    def _is_anothers(self, key: Key, span: Span) -> bool:
        """Whether the reading gives a place to another field that its label names as well."""
        return any(
            (place := self.located.places.get(other))
            and any(map(span.meets, place.spans))
            and self.labelled.fit(other, span) >= self.labelled.fit(key, span)
            for other in self.vocabulary.others(key)
        )

    def _follows_a_colon(self, key: Key, span: Span) -> bool:
        labels = self.labelled.labels(span)
        has_a_colon = span.before.rstrip().endswith(":") or labels.first_cell.text.endswith(":")
        return has_a_colon and not span.text.endswith(":") and self.vocabulary[key].is_own(labels.own)

    def rivals(self, key: Key, least: Fit) -> Iterator[Span]:
        """Other values by the field's label. Words count only after a colon, or it would be all that stands near."""
        is_words = (
            self.located.schema.field_of(key).type in ("text", "name", "yesno")
            and not self.vocabulary[key].is_a_number
        )
        for span in self.labelled.spans(key, least):
            if is_words and not self._follows_a_colon(key, span):
                continue
            is_free = not self.located.is_in_a_table(span) and not self._is_anothers(key, span)
            competitors = (
                one for one in self.vocabulary.others(key) if self.labelled.is_in_context(one, key, span)
            )
            is_free &= not self.vocabulary[key].is_a_number or bool(re.search(r"\d", span.text))
            if is_free and self.says_otherwise(key, span) and not any(competitors):
                yield span

    def _is_shared(self, key: Key, span: Span, fit: Fit) -> bool:
        """Whether the label names another field as well, which has another value."""
        for other in self.vocabulary.others(key):
            if self.labelled.fit(other, span) >= fit and not self.labelled.is_in_context(key, other, span):
                is_namesake = self.vocabulary[other].terms == self.vocabulary[key].terms
                is_empty = self.located.claims[other].is_empty
                if (
                    is_namesake
                    or self.labelled.fit(other, span) > fit
                    or not (is_empty or self._is_same(key, other))
                ):
                    return True
        return False

    def names_of(self, span: Span) -> list[str]:
        """A place's labels as a model is offered them. One that governs several values is given with its section."""
        labels = self.labelled.labels(span)
        if labels.is_one_of_several:
            paths = [labels.direct] if labels.over else []
        elif labels.opens_its_section and not labels.direct:
            paths = [[labels.section]]
        else:
            paths = [
                [labels.section, text]
                if self._governs_several(text, span) and labels.section not in ("", text)
                else [text]
                for text in labels.direct
            ]
        return [WITHIN.join(_OTHER_VALUE.sub("…", part) for part in path) for path in paths]

    def _governs_several(self, label: str, span: Span) -> bool:
        alike = (one for one in self.labelled.by_label.get(label, ()) if _is_alike(self, one, span))
        return any(letters_of(one.text) != letters_of(span.text) and not one.meets(span) for one in alike)

    @cached_property
    def by_name(self) -> dict[str, list[Span]]:
        """What the page prints outside its tables' rows, by the names of its labels."""
        claimed = [place.spans[0] for key, place in self.located.places.items() if not key.table]
        printed = (
            span
            for label, spans in self.labelled.by_label.items()
            for span in spans
            if isinstance(span, Value) or f"{label}:" in "".join(cell.text for cell in span.cell.neighbours)
        )
        found: dict[str, list[Span]] = {}
        for span in dict.fromkeys([*claimed, *printed]):
            for name in (
                self.names_of(span) if span in claimed or not self.located.is_in_a_table(span) else ()
            ):
                found.setdefault(name, []).append(span)
        return found

    def _field_labels(self, keys: Sequence[Key]) -> list[str]:
        """Of the labels whose values are of these fields' kinds, those that stand nearest to the claimed places."""
        fields = [self.located.schema.field_of(key) for key in keys]
        claimed = [place.spans[0] for key in keys if (place := self.located.places.get(key))]
        own = {name for span in claimed for name in self.names_of(span)}
        first = {
            name: min(fitting, key=lambda span: span.cell.order)
            for name, spans in self.by_name.items()
            if (
                fitting := [
                    one
                    for one in spans
                    if name in own or any(_is_of_its_kind(field, one) for field in fields)
                ]
            )
        }

        def remoteness(name: str) -> tuple[bool, int]:
            return name not in own, min(
                (abs(first[name].cell.order - one.cell.order) for one in claimed), default=0
            )

        kept = sorted(first, key=remoteness)[:_MOST_LABELS]
        return sorted(kept, key=lambda name: (first[name].cell.order, first[name].box[0]))

    def _headings(self, table: str) -> list[str]:
        """From the left: those of the columns that were read, and those of the others."""
        placed = self.located.tables[table]
        lefts = {self.heading_name(key): place.box[0] for key, place in placed.places.items()}
        read = {word for heading in lefts for word in heading.split()}
        cells = (cell for line in placed.heading_lines.values() for cell in line)
        lefts |= {
            cell.text: cell.box[0]
            for cell in cells
            if not read.issuperset(cell.text.split()) and not _OTHER_VALUE.search(cell.text)
        }
        return sorted(lefts, key=lefts.__getitem__)[:_MOST_LABELS]

    def offered(self, keys: Sequence[Key]) -> list[str]:
        """The labels that may mean these fields and columns, without any that is a value of the reading."""
        values = {letters_of(one.text) for one in self.located.places.values() if one.match != "source"} - {
            ""
        }
        fields = [key for key in keys if not key.table]
        tables = dict.fromkeys(key.table for key in keys if key.table)
        names = [
            *(self._field_labels(fields) if fields else ()),
            *(one for table in tables for one in self._headings(table)),
        ]
        return [
            name
            for name in dict.fromkeys(names)
            if name and values.isdisjoint(map(letters_of, name.split(WITHIN)))
        ]

    def heading_name(self, key: Key) -> str:
        """A cell's label: its column's heading, or the head of its list."""
        span = self.located.places[key].spans[0]
        labels = self.labelled.labels(span)
        return _OTHER_VALUE.sub("…", self.located.heading(key) or labels.own or labels.section)

    def _chosen(self, key: Key, span: Span) -> Standing | None:
        """What follows from a model's choice, where one was asked."""
        if not (chosen := self.choices.get(choice_name(key))):
            return None
        field, alike = self.located.schema.field_of(key), self.by_name.get(chosen, ())
        is_ours = chosen in self.names_of(span)
        others = (
            one for one in alike if could_be(field, one) and (not is_ours or _is_alike(self, one, span))
        )
        rival = next((one for one in others if self.says_otherwise(key, one)), None)
        if not is_ours and field.type in ("text", "name") and self.labelled.labels(span).own == "":
            return None  # Its label may as well follow it, as in `Acme Ltd, as Borrower`.
        return Standing(chosen, is_ours and not rival, not is_ours and rival is not None, rival, not is_ours)

    def _by_its_own_label(self, key: Key, place: Place, label: str, fit: Fit) -> Standing:
        """Another value may stand by such a label too. The schema may say that the first or the last counts."""
        span = place.spans[0]
        rival = next((one for one in self.rivals(key, fit) if _is_alike(self, one, span)), None)
        is_by_order = rival is not None and self.vocabulary[key].field.place == (
            "first" if rival.cell.order > place.order else "last"
        )
        if not rival or is_by_order or len(place.spans) > 1:
            return Standing(label, is_witness=True)
        return self._chosen(key, span) or Standing(label, rival=rival)

    def _of_a_field(self, key: Key, place: Place) -> Standing:
        span, name = place.spans[0], self.vocabulary[key]
        is_in_a_row = place.order in self.located.row_lines and not self.labelled.labels(span).own
        fit = Fit.NONE if is_in_a_row else self.labelled.fit(key, span)
        label = max(self.labelled.labels(span).direct, key=name.fit, default="")
        if fit >= Fit.CLOSE and not self._is_shared(key, span, fit) and _suits(name.is_a_number, place):
            return self._by_its_own_label(key, place, label, fit)
        rival = next(self.rivals(key, Fit.EXACT), None) if fit < Fit.CLOSE else None
        other = self.labelled.other_field(key, span)
        is_words = name.field.type in ("text", "name")
        is_swapped = (
            other is not None
            and not self._is_same(key, other)
            and (rival is not None or (is_words and self._is_crossed(key, other)))
        )
        standing = Standing(label, False, is_swapped, rival, rival_fits_better=rival is not None)
        return standing if is_swapped or is_in_a_row else self._chosen(key, span) or standing

    def _is_crossed(self, key: Key, other: Key) -> bool:
        """Whether the other field's value stands by this one's label."""
        theirs = self.located.places.get(other)
        return theirs is not None and self.labelled.other_field(other, theirs.spans[0]) == key

    def _column_headings(self, key: Key) -> set[str]:
        assert key.table
        if (column := key._replace(row=0)) not in self._headings_by_column:
            headings = self.located.tables[key.table].headings
            counts = Counter(
                _OTHER_VALUE.sub("…", text) for one, text in headings.items() if one.name == key.name
            )
            self._headings_by_column[column] = {
                text for text, count in counts.items() if 3 * count >= counts.total()
            }
        return self._headings_by_column[column]

    def _labels_of_a_cell(self, key: Key, span: Span) -> Iterator[str]:
        heading, is_a_list = self.located.heading(key), self.vocabulary[key].is_a_list
        yield heading
        if span.before or is_a_list or not heading:
            yield self.labelled.labels(span).own
        if is_a_list:
            yield span.before.partition(":")[0]
            yield from (cell.text for cell in block_above(span.cell))

    def _of_a_cell(self, key: Key, place: Place) -> Standing:
        span, name, heading = place.spans[0], self.vocabulary[key], self.located.heading(key)
        label = max(self._labels_of_a_cell(key, span), key=name.fit)
        fit, others = name.fit(label), self.vocabulary.others(key)
        better = [
            one for one in others if self.vocabulary[one].fit(label) > fit and not self._is_same(key, one)
        ]
        if fit >= Fit.CLOSE and not better:
            twins = (
                one for one in others if self.located.heading(one) == label and not self._is_same(key, one)
            )
            return Standing(label, is_witness=not any(twins))
        is_swapped = not fit and any(
            self.vocabulary[one].fit(heading) == Fit.EXACT
            and name.fit(self.located.heading(one)) == Fit.EXACT
            for one in better
        )
        own, chosen = self.heading_name(key), self.choices.get(choice_name(key))
        # Headings that run into each other are shared out a little differently from row to row.
        is_chosen = chosen == own or (
            chosen in self._column_headings(key) and not set(own.split()).isdisjoint(chosen.split())
        )
        return Standing(own, is_chosen and not is_swapped, is_swapped)

    def standing(self, key: Key) -> Standing:
        if not (place := self.located.places.get(key)):
            rival = next(self.rivals(key, Fit.EXACT), None) if not key.table else None
            return Standing(rival=rival, rival_fits_better=rival is not None)
        if place.match == "source":
            shown = shown_by_its_label(self.located, key)
            return Standing(place.text, is_witness=bool(shown and shown.is_the_claim))
        return self._of_a_cell(key, place) if key.table else self._of_a_field(key, place)

    def is_whole(self, key: Key) -> bool:
        return not is_a_fragment(self.located, key)


def _is_alike(witness: LabelWitness, one: Span, other: Span) -> bool:
    """Whether both are figures, both dates, or both texts on the same side of the same label."""
    if isinstance(other, Value):
        return isinstance(one, Value) and (one.is_amount, bool(one.figure)) == (
            other.is_amount,
            bool(other.figure),
        )
    ours, theirs = (witness.labelled.labels(span) for span in (one, other))
    return one.cell is not other.cell and bool(
        (ours.own and ours.own == theirs.own) or (ours.over and ours.over == theirs.over)
    )


def _is_of_its_kind(field: Field, span: Span) -> bool:
    return could_be(field, span) and (field.type in (*FIGURES, *CODES, "date") or not isinstance(span, Value))


def _suits(is_a_number: bool, place: Place) -> bool:
    """`Customer` names a customer's number only if what follows has a digit."""
    return not is_a_number or bool(re.search(r"\d", place.text))
