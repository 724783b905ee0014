"""Whether another value on the pages fits the question better than the answer does."""

from docjury.values.text import number
from docjury.verify.answers.labels import Labels
from docjury.verify.answers.spots import Spot, kind_of
from docjury.verify.answers.vocabulary import group_terms, says, words_of

_LEAST_SHARE = 0.3
"""Of the question's terms. One word of a long question, such as a name in a word problem, makes no rival."""


def better_than(labels: Labels, spot: Spot, *, operand: bool = False) -> Spot | None:
    """An operand answers only a part of the question, so fewer values can beat it."""
    tests = [_says_all_of_it] if spot.in_prose or kind_of(spot.text) == "words" else []
    if not operand:
        tests += [_is_the_very_field, _is_spelt_as_quoted]
    if not spot.in_prose and not operand:
        tests += [_has_the_unit, _has_the_period, _is_what_is_owed, _says_more_of_it]
    for rival in labels.rivals(spot):
        if _LEAST_SHARE * len(labels.asked.terms) > len(labels.matched(rival)):
            continue
        if labels.unasked(rival) and labels.matched(rival) <= labels.asked.years | group_terms("weak"):
            continue  # `Inventories, net` is no rival for net equipment.
        if any(test(labels, rival, spot) for test in tests):
            return rival
        if _says_all_of_it not in tests and _fits_every_telling_term(labels, rival, spot, operand):
            return rival
    return None


def _is_the_very_field(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """The rival's label is what the question says, no more and no less, and the spot's surroundings fall short."""
    terms = labels.asked.terms
    return (
        not rival.in_prose
        and rival.label_terms == terms
        and labels.matched(spot) < terms
        and bool(spot.label)
    )


def _is_spelt_as_quoted(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """A quoted field is the label with those very words, and not one that means the same."""
    quoted = words_of(labels.asked.field or "")
    return (
        bool(quoted)
        and words_of(rival.label) == quoted != words_of(spot.label)[-len(quoted) :]
        and bool(spot.label)
    )


def _says_all_of_it(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """A sentence says more than the few words round its value, and words stand anywhere. It takes this to beat them."""
    asked, ours, theirs = labels.asked, labels.matched(spot), labels.matched(rival)
    named = rival.label_terms | (rival.heading_terms if asked.field else set())
    fits = named >= asked.terms or (asked.kind == "name" and bool(rival.implied & asked.terms))
    better = theirs > ours or (theirs == ours and bool(labels.unasked(spot)))
    return fits and better and not labels.unasked(rival)


def _fits_every_telling_term(labels: Labels, rival: Spot, spot: Spot, operand: bool) -> bool:
    ours, theirs = labels.matched(spot), labels.matched(rival)
    # An operand has only one of the years, and perhaps one of the things, that the question names.
    spare = labels.asked.terms - ours - rival.label_terms if operand else set()
    if not theirs >= labels.telling(kind_of(spot.text)) - spare or (
        rival.shares_row(spot) and not spot.headings
    ):
        return False
    if theirs > ours:
        labelled = bool(rival.label_terms & labels.asked.terms) or rival.shares_row(spot)
        tolerated = max(len(labels.unasked(spot)), not labels.names_it(spot))
        return labelled and len(labels.unasked(rival)) <= tolerated
    return (
        theirs == ours and bool(labels.unasked(spot)) and not labels.unasked(rival) and bool(rival.qualifiers)
    )


def _says_more_of_it(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """In one table or one form, the rival's labels have a word of the question where the spot's have another."""
    ours, theirs, stems = labels.matched(spot), labels.matched(rival), labels.asked.stems
    if not theirs > ours or rival.page != spot.page or rival.in_prose:
        return False
    if rival.shares_row(spot):
        return bool((theirs - ours) & rival.heading_terms and spot.heading_terms - stems)
    same_column = bool(rival.headings) and rival.headings[:1] == spot.headings[:1]
    if not (same_column or (rival.is_field and spot.is_field)):
        return False
    has_other_words = (spot.terms - spot.heading_terms) - stems
    is_no_vaguer = len(labels.unasked(rival)) <= len(labels.unasked(spot))
    return bool(has_other_words) and (is_no_vaguer or bool(rival.row_terms & (theirs - ours)))


def _has_the_unit(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """One row holds an amount and a percentage, and the answer is the one that was not asked for."""
    wants_percent = "#percent" in labels.asked.terms
    in_row = (rival.page, rival.cell.row) == (spot.page, spot.cell.row)
    alike = in_row and (rival.label == spot.label or rival.label.startswith(spot.label))
    if not (alike and labels.matched(rival) >= labels.matched(spot) - {"#percent"}):
        return False
    differs = spot.is_percent != rival.is_percent == wants_percent
    return differs and (wants_percent or not labels.asked.says("proportion"))


def _has_the_period(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """The question names no year, but asks for the latest or the one before."""
    asked = labels.asked
    if asked.years or asked.says("latest") == asked.says("previous") or asked.says("arithmetic"):
        return False
    row = [other for other in labels.values("figure") if other.shares_row(spot)]
    years = sorted({year for other in row for year in other.years})
    wanted = set(years[-1:] if asked.says("latest") else years[-2:-1])
    return rival.shares_row(spot) and bool(spot.years) and rival.years == wanted != spot.years


def _is_what_is_owed(labels: Labels, rival: Spot, spot: Spot) -> bool:
    """The total and the balance due are one amount, until a payment sets them apart."""
    if not all("#total" in terms for terms in (labels.asked.terms, rival.label_terms, spot.label_terms)):
        return False
    wanted = labels.asked.says("owed")
    if labels.unasked(rival) or not says("owed", rival.label) == wanted != says("owed", spot.label):
        return False
    paid = {
        abs(n) for one in labels.values("figure") if "#paid" in one.label_terms and (n := number(one.text))
    }
    return wanted or (number(rival.text) or 0) - (number(spot.text) or 0) in paid
