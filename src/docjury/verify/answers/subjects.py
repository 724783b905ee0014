"""Places that are plainly about something else than the question, although no other value need fit better."""

import re
from dataclasses import replace
from itertools import pairwise

from docjury.languages.terms import STOP_WORDS
from docjury.layout.grid import overlap
from docjury.prompts import phrase
from docjury.values.text import number, same, spans
from docjury.verify.answers.labels import Labels, beaten_by, field_name
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.prose import last_clause
from docjury.verify.answers.spots import Kind, Spot, kind_of, years_in
from docjury.verify.answers.types import Veto
from docjury.verify.answers.vocabulary import (
    fields_among,
    group_terms,
    is_one_of,
    is_telling,
    measures_in,
    term_of,
    terms_of,
    words_of,
)

_MEASURES_OF_A_STATEMENT = 3
_OF_ONE_ITEM = {"#unit_price", "#quantity"}


def other_measure(labels: Labels, spot: Spot) -> Veto | None:
    """The question names a known measure. The spot's labels name only others, or the pages do."""
    asked = labels.asked
    wanted = asked.measures
    if not wanted or kind_of(spot.text) != "figure" or spot.is_percent or asked.says("arithmetic"):
        return None
    if labels.names_the_measure(spot):
        return None
    words = {"value": spot.text, "label": spot.description, "field": field_name(min(wanted))}
    own = measures_in(" ".join(last_clause(spot).split()[-4:])) if spot.in_prose else spot.measures
    if own:
        rival = next((one for one in labels.rivals(spot) if wanted & one.measures), None)
        return Veto("other_field", phrase("veto_other_field", **words), rival)
    if len(labels.measures) >= _MEASURES_OF_A_STATEMENT and not wanted & labels.measures:
        return Veto("absent_field", phrase("veto_absent_field", **words))
    return None


def other_party(labels: Labels, spot: Spot) -> Veto | None:
    """The question is about one party, and the spot is in the block of another."""
    wanted, own = fields_among(labels.asked.terms, "party"), terms_of(spot.block, is_label=True)
    wanted |= {"#consignee"} if "#recipient" in wanted else set()
    if not (wanted and own) or wanted & (own | spot.label_terms) or "#staff" in wanted | own:
        return None
    alike = (
        one for one in labels.rivals(spot) if one.label == spot.label or one.label_terms == labels.asked.terms
    )
    theirs = (one for one in alike if wanted & terms_of(one.block, is_label=True))
    words = {"value": spot.text, "label": spot.block.rstrip(":"), "field": field_name(max(wanted))}
    return Veto("other_field", phrase("veto_other_field", **words), next(theirs, None))


def _rows_picked(labels: Labels, layout: Layout, kind: Kind) -> set[int]:
    """The rows that hold the question's one figure or, failing that, all its names."""
    asked = labels.asked
    if figures := {number(key) for key in re.findall(r"\d+[.,][\d.,]*\d", asked.text)} - {None}:
        return {one.cell.row for one in layout.values("figure") if {one.amount} == figures}
    if not asked.keys or asked.says("arithmetic"):
        return set()
    tabled = (one for one in layout.values("words" if kind == "words" else "figure") if one.headings)
    said = ((one.cell.row, one.row_terms | terms_of(layout.text.rows[one.cell.row].text)) for one in tabled)
    return {row for row, terms in said if asked.keys <= terms}


def other_row(labels: Labels, spot: Spot) -> Veto | None:
    """The question picks a table's row by a name or a figure in it, and the spot is in another row of that table."""
    layout, asked, kind = labels.layout_of(spot), labels.asked, kind_of(spot.text)
    row = layout.grid.rows[spot.cell.row]
    if (
        not (spot.headings or (kind == "words" and layout.has_figures(spot.cell.row)))
        or asked.keys & spot.terms
    ):
        return None
    if len(rows := _rows_picked(labels, layout, kind)) != 1 or spot.cell.row in rows:
        return None
    picked = min(rows)
    is_a_part = spot.cell.row > picked and spot.label_terms & asked.terms
    if is_a_part or asked.measures & set(measures_in(spot.label)):
        return None  # In the second case the name is the owner's, as in `Net income of Acme`.
    is_one_table = len(layout.grid.rows[picked]) == len(row)
    for rival in layout.values(kind):
        in_its_column = rival.headings == spot.headings or is_one_table
        if rival.cell.row == picked and in_its_column and overlap(rival.cell.box, spot.cell.box):
            beside = layout.text.rows[picked].text.replace(rival.text, "").replace("|", " ").split()
            is_other = not (same(rival.text, spot.text) or spans(rival.text, asked.text))
            return beaten_by(rival, spot.text, " ".join(beside)) if is_other else None
    return None


def _modifiers(text: str) -> dict[str, str]:
    """The telling word before each word of a text, by their terms: `net` before `earnings`."""
    pairs = pairwise(words_of(text))
    return {
        term_of(word): term_of(before)
        for before, word in pairs
        if len(word) > 2
        and word not in STOP_WORDS
        and is_telling(before)
        and before.isalpha()
        and not is_one_of("plain_modifier", before)
    }


def _is_modified_otherwise(labels: Labels, spot: Spot) -> bool:
    """The question and the label name two of one kind: `gross profit` and `operating profit`."""
    asked = labels.asked
    if any(term[0] == "#" for term in asked.terms & spot.label_terms) and not labels.unasked(spot):
        return False  # They are two names of one known field.
    if asked.measures & spot.measures and not labels.unasked(spot):
        return False
    wanted = _modifiers(asked.field or asked.text)
    named = _modifiers(" ".join(spot.headings[::-1])) | _modifiers(spot.label)
    around = {term_of(word) for word in words_of(spot.surroundings)}
    others = (head for head in wanted.keys() & named if not named[head].startswith(wanted[head]))
    return any(wanted[head] not in around and named[head] not in asked.stems for head in others)


def _is_a_balance_for_a_payment(labels: Labels, spot: Spot) -> bool:
    heads_it = bool(spot.headings) and is_one_of("running_total", spot.headings[0])
    return heads_it and labels.asked.says("payment") and not labels.asked.says("running_total")


def _is_of_another_part(labels: Labels, spot: Spot, absent: frozenset[str]) -> bool:
    """The question names a part that the pages do not have, and the spot's row or column is another."""
    asked = labels.asked
    if not spot.headings:
        return False
    if absent & asked.places:
        by_column = not years_in(spot.headings[0]) and terms_of(spot.headings[0]) - asked.stems
        return bool(by_column or labels.unasked(spot))
    names_a_row = absent & asked.names or (absent and asked.terms & spot.heading_terms & _OF_ONE_ITEM)
    return bool(names_a_row and (labels.unasked(spot) or terms_of(spot.section) - asked.terms))


def other_subject(labels: Labels, spot: Spot) -> Veto | None:
    asked, is_words = labels.asked, kind_of(spot.text) == "words"
    veto = Veto("other_subject", phrase("veto_other_subject", value=spot.text, label=spot.description))
    if spot.in_prose:
        clause = replace(spot, label=last_clause(spot))
        return veto if not is_words and _is_modified_otherwise(labels, clause) else None
    if is_words and not (asked.field or spot.is_field):
        return None
    otherwise_named = (terms for name, terms in measures_in(asked.text).items() if name in labels.measures)
    absent = asked.terms.difference(
        labels.printed, group_terms("arithmetic"), asked.years, spot.initials, *otherwise_named
    )
    other_date = asked.kind == "date" and "date" in spot.terms and labels.unasked(spot)
    is_other = (
        _is_modified_otherwise(labels, spot)
        or _is_of_another_part(labels, spot, absent)
        or (absent and other_date)
        or (asked.field and spot.qualifiers and absent == asked.terms)
        or _is_a_balance_for_a_payment(labels, spot)
    )
    return veto if is_other else None
