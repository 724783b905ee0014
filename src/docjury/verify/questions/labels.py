"""A question's label witness: the judge's own, with the fuller names that questions need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from docjury.languages import terms
from docjury.layout.labels import labels_of
from docjury.layout.names import BLANK, WITHIN, is_in_running_text, is_mostly_digits
from docjury.layout.page import Span, Value
from docjury.prompts import phrase
from docjury.schemas.model import Key
from docjury.search.entries import score
from docjury.values.options import options_in
from docjury.verify.label_witness import LabelChoices, LabelWitness, Standing
from docjury.verify.labelled import could_be
from docjury.verify.locate import Located
from docjury.verify.places import Place
from docjury.verify.questions.case import Case
from docjury.verify.questions.likeness import figure_of
from docjury.verify.text_index import letters_of
from docjury.verify.vocabulary import kind_of_type, kinds_in, terms_of

_MOST_LABELS = 60
_MOST_PLACES = 12


def names_at(place: Place, case: Case, *, is_an_item: bool = False) -> list[str]:
    """An item of a list goes by the head of its column or its block, which it shares with the others."""
    if is_an_item:
        return case.names.heads_of(place.spans[0])
    return case.names.of(place.spans[0], place.spans[-1])


def _names_of_others(places: Sequence[Place], case: Case) -> dict[str, Span | None]:
    """The names of the places that are like these: figures, codes or words. A field left blank has no place."""
    are_values = any(isinstance(place.spans[0], Value) or figure_of(place.text) for place in places)
    are_codes = any(is_mostly_digits(place.text) for place in places)

    def is_alike(span: Span) -> bool:
        if any(span.meets(one) for place in places for one in place.spans):
            return False
        if are_values:
            return bool(re.search(r"\d", span.text))
        return not isinstance(span, Value) and (are_codes or not is_mostly_digits(span.text))

    others = {
        name: next(filter(is_alike, spans), None)
        for name, spans in case.names.places.items()
        if not spans or any(map(is_alike, spans))
    }
    lines = {one.cell for place in places for one in place.spans}
    sentences = () if are_values else case.names.sentences()
    return others | {name: span for name, span in sentences if span.cell not in lines}


def offered(places: Sequence[Place], case: Case, *, are_items: bool = False) -> list[str]:
    """The names of these places among those of others like them, in the pages' order. None gives a value away."""
    places = places[:_MOST_PLACES] if not are_items else places
    own = {name: place.spans[0] for place in places for name in names_at(place, case, is_an_item=are_items)}
    values = {
        terms.fold(place.text) for place in places if len(place.text) > 2 and place.text not in case.question
    }
    others = _names_of_others(places, case)
    if own.keys() & case.names.ranks.keys():
        others |= {name: labels[0].whole for name, labels in case.names.ranks.items()}
    others = {
        name: span for name, span in others.items() if not any(one in terms.fold(name) for one in values)
    }

    def nearness(name: str) -> float:
        span = others[name]
        gap = min(abs(span.cell.order - place.order) for place in places) if span else _MOST_LABELS
        return score(case.asked, name) + 0.3 / (1 + gap)

    kept = {*sorted(others, key=nearness, reverse=True)[:_MOST_LABELS], *own}
    found = others | own
    return sorted(
        kept,
        key=lambda name: (span.cell.order, span.box[0], name) if (span := found[name]) else (2**62, 0, name),
    )


def _other_year(names: Iterable[str], question: str) -> bool:
    asked, printed = set(terms.years_in(question)), set(terms.years_in(" ".join(names)))
    return bool(asked and printed) and not asked & printed


def _words_beside(label: Sequence[str], question: str) -> Iterator[str]:
    """The question's words next to one of the label's terms, on either side, or with one joining word between.

    A term in capitals has none: where nouns have capitals, those do not mark a name.
    """
    joining = terms.small_words(question)
    telling = [
        (at, word)
        for at, word in enumerate(re.findall(r"\w+", terms.with_whole_years(question)))
        if at and word.lower() not in joining
    ]
    for (first_at, first), (second_at, second) in pairwise(telling):
        for word, term in ((first, second), (second, first)):
            if (
                second_at - first_at <= 2
                and word.isalpha()
                and term.islower()
                and {*terms.terms(term)} & {*label}
            ):
                yield word


class QuestionLabels(LabelWitness):
    def __init__(self, case: Case, are_items: bool, located: Located, choices: LabelChoices) -> None:
        super().__init__(located, choices)
        self._case, self._are_items = case, are_items

    def names_of(self, span: Span) -> list[str]:
        place = next((one for one in self.located.places.values() if one.spans[0] == span), Place((span,)))
        return names_at(place, self._case, is_an_item=self._are_items)

    @cached_property
    def by_name(self) -> dict[str, list[Span]]:
        names = self._case.names
        if not self._are_items:
            ranked = {name: [label.whole for label in labels] for name, labels in names.ranks.items()}
            return {name: [span] for name, span in names.sentences()} | ranked | names.places
        found: dict[str, list[Span]] = {}
        for cell in (one for one in self._case.pages.cells() if not one.text.endswith(":")):
            for head in names.heads_of(cell.whole):
                found.setdefault(head, []).append(cell.whole)
        return found

    def says_otherwise(self, key: Key, span: Span) -> bool:
        is_an_item = self._are_items and any(span.meets(one.spans[0]) for one in self.located.places.values())
        return not is_an_item and super().says_otherwise(key, span)

    def _is_named_in_the_question(self, place: Place) -> bool:
        """Such as one of two things to choose between. Its label says what it is, and not that it is the one."""
        question = self._case.question
        for option in options_in(question).values():
            question = question.replace(option, " ")
        return not isinstance(place.spans[0], Value) and terms.fold(place.text) in terms.fold(question)

    def _is_for_something_wider(self, label: str, span: Span) -> bool:
        """Whether the question has the label, and beside it a name or a kind of date that the pages do not print.

        `Date` is not the `delivery date`, nor are `Net sales` those of an `iPhone`, however lenient the label judge.
        """
        question, own = self._case.question, terms.fold(label)
        row = terms.terms("date" if label == phrase("only_date") else label.split(WITHIN)[0])
        if BLANK in label or terms.quoted(question) or not all(term in terms.fold(question) for term in row):
            return False
        is_a_date = isinstance(span, Value) and not span.figure
        cells = (
            cell for cell in self._case.pages.cells() if not (is_a_date and (cell.is_prose or cell.values))
        )
        printed = terms.fold(" ".join(cell.text for cell in cells))
        telling = _words_beside(row, question)
        return any(
            (is_a_date or not one.islower()) and terms.terms(one)[0] not in own + printed for one in telling
        )

    def _is_of_another_kind(self, key: Key, label: str, place: Place) -> bool:
        """An amount by `VAT` is no `VAT number`. An answer is typed by its own form, so its type does not tell."""
        name = self.vocabulary[key]
        shown = kinds_in(terms_of(label)) | {kind_of_type(name.field.type)}
        if name.field.type == "text" and is_mostly_digits(place.text):
            shown.add("number")
        return bool(asked := kinds_in(name.terms)) and asked.isdisjoint(shown)

    def _twin(self, key: Key, span: Span, label: str) -> Span | None:
        """Another value that goes by the same label."""
        goes_by_its_name = label == self.choices.get(key.name) or isinstance(span, Value)
        alike = (self.by_name if goes_by_its_name else self.labelled.by_label).get(label, ())
        return next((one for one in alike if _is_a_twin(one, span) and self.says_otherwise(key, one)), None)

    def _weighed(self, key: Key, standing: Standing, place: Place) -> Standing:
        """A label that fits is still no witness where these facts of the page say otherwise."""
        span, names, label = place.spans[0], self.names_of(place.spans[0]), standing.label
        is_the_answer = len(self.located.places) == 1
        # Where the labels have no year, the pages' years count, such as that of a chart's title.
        dated = names if terms.years_in(" ".join(names)) else [page.text for page in self._case.pages]
        if is_the_answer and _other_year(dated, self._case.question):
            return replace(standing, is_witness=False, means_another_field=True)
        is_chosen = label == self.choices.get(key.name)
        if twin := self._twin(key, span, label):
            return replace(standing, is_witness=False, rival=twin)
        is_an_echo = self._is_named_in_the_question(place) and label not in self._case.names.ranks
        is_too_wide = is_the_answer and is_chosen and self._is_for_something_wider(label, span)
        needs_a_choice = not is_chosen and self._is_of_another_kind(key, label, place)
        name = (
            label
            if label in names
            else next((one for one in names if terms.fold(label) in terms.fold(one)), "")
        )
        return replace(
            standing,
            label=name or label,
            is_witness=bool(name) and not (is_an_echo or is_too_wide or needs_a_choice),
        )

    def standing(self, key: Key) -> Standing:
        standing, place = super().standing(key), self.located.places.get(key)
        if not place or place.match == "source":
            return standing
        needs_one = self._is_named_in_the_question(place) or self._case.names.needs_a_label(place.spans[0])
        standing = replace(standing, is_labelled=needs_one)
        if standing.is_witness:
            return self._weighed(key, standing, place)
        names, chosen = self.names_of(place.spans[0]), self.choices.get(key.name)
        if chosen and chosen not in names and not standing.rival:
            field = self.located.schema.field_of(key)
            others = (
                one
                for one in self.by_name.get(chosen, ())
                if could_be(field, one) and self.says_otherwise(key, one)
            )
            standing = replace(standing, rival=next(others, None), rival_fits_better=True)
        label = chosen if chosen and chosen in names else next(iter(names), "")
        return replace(
            standing, label=label, means_another_field=bool(standing.rival and standing.rival_fits_better)
        )

    def is_whole(self, key: Key) -> bool:
        """In a sentence, an answer is whole unless it cuts a name in two. A list leaves out nothing of a cell."""
        place = self.located.places[key]
        first, last = place.spans[0], place.spans[-1]
        if isinstance(first, Value) or place.match == "source":
            return True
        if self._are_items and not first.cell.is_prose:
            rest = terms.fold(first.cell.text.rpartition(":")[2])
            for other in self.located.places.values():
                rest = rest.replace(terms.fold(other.text), " ", 1)
            return all(word in terms.small_words(rest) or word.isdecimal() for word in rest.split())
        if is_in_running_text(first):
            began = re.search(r"\S+ [A-ZÀ-Þ][\w-]* $|\w-$", first.before) and first.text[:1].isupper()
            goes_on = re.match(r" (?:& )?[A-ZÀ-Þ]|-\w", last.after) and last.text.split()[-1][:1].isupper()
            return not (began or goes_on)
        above, below = first.cell.page.above(first.cell.whole, 1), last.cell.page.below(last.cell.whole, 1)
        has_begun = not labels_of(first).own and any(one.text.endswith((",", "&")) for one in above)
        runs_on = below and last.cell.text.endswith((",", "&")) and len(letters_of(last.after)) == 0
        return super().is_whole(key) and not (has_begun or runs_on)


def _is_a_twin(one: Span, span: Span) -> bool:
    """Whether two places by one name are both figures, both dates or both words."""
    if isinstance(one, Value) and isinstance(span, Value):
        return (one.is_amount, bool(one.figure)) == (span.is_amount, bool(span.figure))
    if isinstance(one, Value) or isinstance(span, Value) or one.cell is span.cell:
        return False
    return bool(labels_of(one).own) == bool(labels_of(span).own)


def are_named_by_the_question(places: Sequence[Place], case: Case) -> bool:
    """Whether the question has the whole label of each operand, and no other figure's name fits it as well."""

    def is_named(name: str) -> bool:
        parts = (part for part in name.split(WITHIN)[-2:] if re.search(r"[^\W\d]", part))
        return BLANK not in name and any(case.asked.explains(part) == 1 for part in parts)

    def shared(name: str) -> set[str]:
        return {term for term in terms.terms(case.question) if term in terms.fold(name)}

    def is_another_figure(span: Span) -> bool:
        return isinstance(span, Value) and span.is_amount and not any(one.text == span.text for one in places)

    names = [
        max(names_at(place, case), key=lambda name: score(case.asked, name), default="") for place in places
    ]
    if len(set(names)) < len(names) or not all(map(is_named, names)):
        return False
    others = [name for name, spans in case.names.places.items() if any(map(is_another_figure, spans))]
    if any(
        shared(other) > shared(name) or (shared(other) == shared(name) and is_named(other))
        for name in names
        for other in others
    ):
        return False
    years = set(terms.years_in(" ".join(names)))
    return not years or years.issuperset(terms.years_in(case.question))
