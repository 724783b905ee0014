"""The witness of a value's meaning: a proof, its label, a jury, or the text where it has no label."""

import re

from docjury.layout.page import Span, Value
from docjury.records.record import Basis
from docjury.schemas.model import CODES, FIGURES
from docjury.verify.case import Case
from docjury.verify.findings import Doubt
from docjury.verify.fragments import is_pieced_together
from docjury.verify.meanings import choice_of, text_of
from docjury.verify.places import Place
from docjury.verify.ticks import TICKED
from docjury.verify.vocabulary import Fit, terms_of

_MOST_PRINTS = 20
_CHOICE_LINES = 3


def _is_the_main_currency(case: Case, place: Place) -> bool:
    if not isinstance(case.meaning, str) or "currency" not in (case.field.type, *terms_of(case.key.name)):
        return False
    pages = case.first.finder.pages
    marks = [one.figure.currency for one in pages.values() if one.figure and one.figure.currency] or [
        place.text
    ]
    ours = set(pages.format.currencies(case.meaning))
    return 2 * sum(not ours.isdisjoint(pages.format.currencies(mark)) for mark in marks) > len(marks)


def _is_one_of_the_printed_choices(case: Case, place: Place) -> bool:
    """Such as two boxes, of which only the pixels show the ticked one."""
    if not case.field.choices or re.search(rf"[{TICKED}] ?$", place.spans[0].before):
        return False
    reach = 0 if case.key.table else _CHOICE_LINES
    others = (text_of(one) for one in case.field.choices if one != choice_of(case.field, case.text))
    found = (
        one
        for text in others
        for one in case.first.finder.as_text(text, (place.order - reach, place.order + reach))
    )
    return not all(map(place.meets, found))


def _is_the_only_date(case: Case, span: Span) -> bool:
    days = {case.first.finder.meanings_at(one) for one in span.cell.page.values() if not one.figure}
    return case.field.type == "date" and len(days - {()}) == 1 and not case.first.labelled.labels(span).own


def _has_geometry_with_it(case: Case) -> bool:
    return any(one.source == "geometry" for one in (case.reading, *case.agreeing))


def _may_be_swapped(case: Case) -> bool:
    """Of two parties without labels, the layout must bear out at least one."""
    vocabulary = case.first.labelled.vocabulary
    others = (
        Case(case.first.claims[key], case.grounds)
        for key in vocabulary.others(case.key)
        if key.name in vocabulary.places
    )
    parties = (
        [case, *(one for one in others if not one.claim.is_empty)]
        if case.key.name in vocabulary.places
        else []
    )
    return len(parties) > 1 and not any(
        _has_geometry_with_it(one) or one.standing.is_witness for one in parties
    )


def _cell_has_no_label(case: Case) -> bool:
    vocabulary, heading = case.first.labelled.vocabulary, case.first.heading(case.key)
    is_anothers = any(vocabulary[other].fit(heading) >= Fit.CLOSE for other in vocabulary.others(case.key))
    # A model that swaps two columns of figures does so again from the text. Geometry tells them by arithmetic.
    is_told_apart = case.field.type not in FIGURES or (
        case.field.type == "number" and _has_geometry_with_it(case)
    )
    return is_told_apart and not is_anothers


def _may_be_another_fields(case: Case, place: Place) -> bool:
    """By another reader's word, by a label at any of its prints, or by the block that it stands in."""
    labelled = case.first.labelled
    theirs = (
        one.own.places.get(other) for one in case.differing for other in labelled.vocabulary.others(case.key)
    )
    prints = case.first.finder.places(case.claim, case.first.meanings[case.key])[:_MOST_PRINTS]
    return (
        any(one and one.meets(place) for one in theirs)
        or any(labelled.other_field(case.key, one.spans[0]) for one in [place, *prints])
        or (case.field.type == "name" and labelled.is_in_anothers_block(case.key, place.spans[0]))
    )


def _shares_its_cell(case: Case, place: Place) -> bool:
    """Such as a city and its province, which nothing but the reader tells apart."""
    others = (one for key, one in case.first.places.items() if not key.table and one.cell is place.cell)
    return not place.cell.is_prose and any(
        not one.meets(place) and not isinstance(one.spans[0], Value) for one in others
    )


def _has_no_label(case: Case, place: Place) -> bool:
    """As a letterhead's name, a clause, or the words of a row without headings."""
    if case.standing.is_labelled:
        return False
    if case.key.table:
        return _cell_has_no_label(case)
    is_a_code = case.field.type in CODES or bool(re.fullmatch(r"\S*\d{3}\S*|[\d\W]+", case.text))
    needs_a_label = (case.field.type in (*FIGURES, "date") or is_a_code) and not place.cell.is_prose
    if (needs_a_label and not _is_the_only_date(case, place.spans[0])) or _shares_its_cell(case, place):
        return False
    return not (
        case.standing.rival_fits_better or _may_be_another_fields(case, place) or _may_be_swapped(case)
    )


def _rests_on_the_text(case: Case, place: Place) -> bool:
    is_in_the_text = any(
        one.saw == "text" or one.source == "geometry" for one in (case.reading, *case.agreeing)
    )
    return case.is_seen_without_the_text and is_in_the_text and _has_no_label(case, place)


def _rests_on_its_label(case: Case, place: Place) -> bool:
    is_labelled = case.standing.is_witness or _is_the_main_currency(case, place)
    return (
        is_labelled
        and case.grounds.labels.is_whole(case.key)
        and not _is_one_of_the_printed_choices(case, place)
    )


def _is_proved(case: Case) -> bool:
    """A sum closes through the total before a tip too, so it yields to another figure by the field's own label."""
    is_outlabelled = case.field.required and not case.key.table and case.standing.rival_fits_better
    return case.key in case.grounds.sums.proved and not is_outlabelled


def basis_of(case: Case) -> Basis | Doubt:
    """Or why there is none."""
    place = case.place
    is_apart = case.key.table is not None and case.key in case.first.tables[case.key.table].apart
    if case.is_certified or (_is_proved(case) and not is_apart):
        return "proof"
    if place and not is_apart and _rests_on_its_label(case, place):
        return "label"
    if case.has_a_jury:
        return "jury"
    if is_apart:
        return Doubt("other_row")
    if place and not case.grounds.labels.is_whole(case.key):
        if is_pieced_together(place):
            return Doubt("pieced_together")
        if not place.cell.is_prose:
            return Doubt("fragment", place.spans[-1].cell.text)
    if place and _rests_on_the_text(case, place):
        return "text"
    return Doubt("two_places" if case.standing.rival else "no_witness", case.standing.label)
