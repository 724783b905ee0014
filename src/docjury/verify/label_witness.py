"""Whether a value stands by a label that means its field."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from docjury.layout.labels import block_above
from docjury.layout.page import Span, Value
from docjury.schemas.model import CODES, FIGURES, Key
from docjury.verify.labelled import could_be
from docjury.verify.locate import Located
from docjury.verify.meanings import comparable, meanings_of, unsigned
from docjury.verify.places import Place
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import Fit

LabelChoices = Mapping[str, str | None]
"""For a field, or for `table.column`, the label that a model chose as meaning it. None if it chose none."""

WITHIN = " › "
_MOST_LABELS = 150
_NEXT_PAIR = re.compile(r"\s*[,;|/-]?\s+[^\d:]{2,30}:")
_GOES_ON_BEFORE = re.compile(r"[A-Za-z\d][-/]$|\d$|\d[.,]$")
_TICKED, _EMPTY = "☒☑✓✔✗✘■", "☐□"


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
        ours, theirs = (
            letters_of(place.text if place else str(self.located.claims[key].given)),
            letters_of(span.text),
        )
        return ours not in theirs and theirs not in ours

    def _is_anothers(self, key: Key, span: Span) -> bool:
        """Whether the reading gives a place to another field that its label names as well."""
        return any(
            (place := self.located.places.get(other))
            and any(map(span.meets, place.spans))
            and self.labelled.fit(other, span) >= self.labelled.fit(key, span)
            for other in self.vocabulary.others(key)
        )

    def rivals(self, key: Key, least: Fit) -> Iterator[Span]:
        """Other values by the field's label. For names and other words it would be all that stands near one."""
        if (
            self.located.schema.field_of(key).type in ("text", "name")
            and not self.vocabulary[key].is_a_number
        ):
            return
        for span in self.labelled.spans(key, least):
            is_free = not self.located.is_in_a_table(span) and not self._is_anothers(key, span)
            competitors = (
                one for one in self.vocabulary.others(key) if self.labelled.is_in_context(one, key, span)
            )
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
            return [f"{labels.own}{WITHIN}{labels.over}"] if labels.over else []
        return [
            f"{labels.section}{WITHIN}{text}"
            if self._governs_several(text, span) and labels.section not in ("", text)
            else text
            for text in labels.direct
        ]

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
            for name in self.names_of(span) if span.cell.order not in self.located.row_lines else ():
                found.setdefault(name, []).append(span)
        return found

    def offered(self) -> list[str]:
        """The pages' labels and headings in their order, without any that holds a value of the reading."""
        values = {
            letters_of(place.text) for key, place in self.located.places.items() if place.match != "source"
        } - {""}
        spans = {name: min(own, key=lambda span: span.cell.order) for name, own in self.by_name.items()}
        used = {
            name
            for key, place in self.located.places.items()
            if not key.table
            for name in self.names_of(place.spans[0])
        }
        near = [spans[name].cell.order for name in used if name in spans]
        kept = sorted(
            spans,
            key=lambda name: (
                name not in used,
                min((abs(spans[name].cell.order - at) for at in near), default=0),
            ),
        )
        headings = (self.heading_name(key) for key in self.located.places if key.table)
        others = (
            cell.text
            for table in self.located.tables.values()
            for line in table.heading_lines.values()
            for cell in line
        )
        names = [
            *sorted(kept[:_MOST_LABELS], key=lambda name: (spans[name].cell.order, spans[name].box[0])),
            *headings,
            *others,
        ]
        return [
            name
            for name in dict.fromkeys(names)
            if name and values.isdisjoint(map(letters_of, name.split(WITHIN)))
        ]

    def heading_name(self, key: Key) -> str:
        """A cell's label: its column's heading, or the head of its list."""
        span = self.located.places[key].spans[0]
        return (
            self.located.heading(key) or self.labelled.labels(span).own or self.labelled.labels(span).section
        )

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
        return Standing(chosen, is_ours and not rival, not is_ours and rival is not None, rival, not is_ours)

    def _of_a_field(self, key: Key, place: Place) -> Standing:
        span, name = place.spans[0], self.vocabulary[key]
        is_in_a_row = place.order in self.located.row_lines and not self.labelled.labels(span).own
        fit = Fit.NONE if is_in_a_row else self.labelled.fit(key, span)
        label = max(self.labelled.labels(span).direct, key=name.fit, default="")
        if fit >= Fit.CLOSE and not self._is_shared(key, span, fit) and _suits(name.is_a_number, place):
            rival = next((one for one in self.rivals(key, fit) if _is_alike(self, one, span)), None)
            is_by_order = rival is not None and name.field.place == (
                "first" if rival.cell.order > place.order else "last"
            )
            if not rival or is_by_order or len(place.spans) > 1:
                return Standing(label, is_witness=True)
            return self._chosen(key, span) or Standing(label, rival=rival)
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

    def _of_a_cell(self, key: Key, place: Place) -> Standing:
        span, name, heading = place.spans[0], self.vocabulary[key], self.located.heading(key)
        labels = self.labelled.labels(span)
        texts = [heading, *([labels.own] if span.before or name.is_a_list or not heading else [])]
        if name.is_a_list:
            texts += [cell.text for cell in block_above(span.cell)]
        label = max(texts, key=name.fit)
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
        is_chosen = self.choices.get(choice_name(key)) == (own := self.heading_name(key))
        return Standing(own, is_chosen and not is_swapped, is_swapped)

    def _of_a_tick(self, key: Key, place: Place) -> Standing:
        """A box beside the field's label, or a printed yes or no after it."""
        span, meanings = place.spans[0], self.located.meanings[key]
        if self.vocabulary[key].fit(span.text.partition(":")[0]) < Fit.CLOSE:
            return Standing()
        line = " ".join(cell.text for cell in span.cell.neighbours)
        start = sum(len(cell.text) + 1 for cell in span.cell.neighbours[: span.cell.column]) + span.start
        before, after = line[:start] + re.findall(r"^\W*", span.text)[0], line[start:].partition(":")[2]
        if box := re.search(rf"([{_TICKED}{_EMPTY}]) ?$", before):
            is_box_first = not re.search(rf"\w ?[{_TICKED}{_EMPTY}]\W*$", line)
            return Standing(span.text, is_box_first and meanings == (box[1] in _TICKED,))
        field, style = self.located.schema.field_of(key), self.labelled.pages.format
        return Standing(span.text, bool(after.strip()) and meanings_of(after, field, style) == meanings)

    def standing(self, key: Key) -> Standing:
        if not (place := self.located.places.get(key)):
            rival = next(self.rivals(key, Fit.EXACT), None) if not key.table else None
            return Standing(rival=rival, rival_fits_better=rival is not None)
        if place.match == "source":
            return (
                self._of_a_tick(key, place)
                if self.located.schema.field_of(key).type == "yesno"
                else Standing()
            )
        return self._of_a_cell(key, place) if key.table else self._of_a_field(key, place)

    def is_whole(self, key: Key) -> bool:
        """Whether the value is all that its place prints, and not a part of a longer name or code."""
        place, field = self.located.places[key], self.located.schema.field_of(key)
        first, last = place.spans[0], place.spans[-1]
        if isinstance(first, Value) or place.match == "source" or field.type == "currency":
            return True
        if _GOES_ON_BEFORE.search(first.before) and first.text[0].isascii():
            return False
        rest = list(last.after)
        for other in (*self.located.taken.spans_in(last.cell), *(last.cell.values if key.table else ())):
            rest[max(0, other.start - last.end) : max(0, other.end - last.end)] = " " * len(
                rest[max(0, other.start - last.end) : max(0, other.end - last.end)]
            )
        after = "".join(rest)
        is_code = field.type in CODES or (" " not in place.text and re.search(r"\d", place.text))
        goes_on_in_words = is_code and re.match(r"[,;]?\s+[^\W\d]{2}", after)
        return len(letters_of(after)) == 0 or bool(goes_on_in_words or _NEXT_PAIR.match(after))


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


def _suits(is_a_number: bool, place: Place) -> bool:
    """`Customer` names a customer's number only if what follows has a digit."""
    return not is_a_number or bool(re.search(r"\d", place.text))
