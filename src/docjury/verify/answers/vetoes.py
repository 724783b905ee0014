"""The conflicts between a place on the page and the question."""

from docjury.documents.types import Box
from docjury.prompts import phrase
from docjury.verify.answers.labels import FAMILIES, Labels, beaten_by, field_name
from docjury.verify.answers.prose import nearer_clause, out_of_turn
from docjury.verify.answers.rivals import better_than
from docjury.verify.answers.spots import Spot, kind_of
from docjury.verify.answers.subjects import other_measure, other_party, other_row, other_subject
from docjury.verify.answers.types import Veto
from docjury.verify.answers.vocabulary import (
    family_of,
    field_terms,
    term_of,
    terms_of,
    words_of,
)

_LABEL_LINES = 3
_NEVER_UNLABELLED = {
    *("#subtotal", "#tax", "#discount", "#tip", "#service_charge", "#shipping", "#rounding"),
    *("#due_date", "#delivery_date", "#order_date", "#expiry_date", "#birth_date"),
    *("#fax", "#iban", "#tax_number", "#order_number"),
}
"""Nobody could tell these from a page's other values without their labels."""


def find_veto(labels: Labels, spot: Spot, *, operand: bool = False) -> Veto | None:
    """A positive conflict between a spot and the question. An operand answers only a part of it."""
    better = better_than(labels, spot, operand=operand)
    if own := labels.contradiction(spot, operand=operand):
        return own._replace(rival=better or (None if operand else next(labels.rivals(spot), None)))
    if better:
        return beaten_by(better, spot.text)
    of_fields = (_blank_field, _field_elsewhere, _absent_field)
    tests = (
        ()
        if operand
        else (*of_fields, other_measure, other_party, other_row, out_of_turn, nearer_clause, other_subject)
    )
    return next(filter(None, (test(labels, spot) for test in tests)), None)


def _blank_field(labels: Labels, spot: Spot) -> Veto | None:
    """The page has the very field, but leaves it empty."""
    ours = labels.matched(spot)
    for layout in labels.layouts:
        for cell, section in layout.blank_fields():
            label = field_terms(cell.text)
            fits = labels.asked.terms & (label | terms_of(section))
            is_asked_for = (
                label and label <= labels.asked.terms and fits >= labels.asked.terms & labels.printed
            )
            if is_asked_for and fits > ours and (label == labels.asked.terms or spot.is_field):
                words = {"value": spot.text, "label": cell.text.rstrip(":")}
                return Veto("blank_field", phrase("veto_blank_field", **words))
    return None


def _could_label(label: Box, value: Box) -> bool:
    """A label stands within a few lines of its value, or heads its column."""
    gap = max(label[1] - value[3], value[1] - label[3])
    over = label[1] < value[1] and label[0] < value[2] + 0.05 and label[2] > value[0] - 0.05
    return over or gap < _LABEL_LINES * (label[3] - label[1])


def _field_elsewhere(labels: Labels, spot: Spot) -> Veto | None:
    """The page has the very field that the question names, and the spot is nowhere near it."""
    asked, matched = labels.asked, labels.matched(spot)
    is_named = asked.field or (
        asked.terms and not asked.terms & {"#total", "date", "#issue_date", "#company"}
    )
    if not is_named or (matched and (asked.field or matched == asked.terms)):
        return None
    if not asked.field and spot.is_field and set(map(term_of, words_of(spot.label))) <= asked.stems:
        return None  # Its own label is the rest of the question, as `Name` is under `Agency`.
    exact = ""
    for layout in labels.layouts:
        for cell in layout.cells:
            label = cell.text.partition(":")[0]
            terms = field_terms(label)
            has_another_label = spot.is_field and cell.text not in spot.label and terms == asked.terms
            is_near = layout.text.page == spot.page and _could_label(cell.box, spot.box)
            if is_near and terms & asked.terms and not has_another_label:
                return None
            if terms == asked.terms and (asked.field or not label.isdecimal()):
                exact = label
    return (
        Veto("field_elsewhere", phrase("veto_field_elsewhere", value=spot.text, label=exact))
        if exact
        else None
    )


def _absent_field(labels: Labels, spot: Spot) -> Veto | None:
    """The pages label their values, and none as the known field that was asked for."""
    kind = kind_of(spot.text)
    families = {*FAMILIES[kind], *(["date"] if labels.asked.kind == "date" else [])}
    lacking = {
        t for t in (labels.asked.terms - labels.printed) & _NEVER_UNLABELLED if family_of(t) in families
    }
    has_labels = sum(map(bool, map(family_of, labels.printed))) >= 2
    # A label that we do not know may be another name for the field, but not over a column or a figure.
    may_be_it = labels.unasked(spot) and not (spot.headings or any(map(family_of, spot.terms)))
    if not (lacking and has_labels) or labels.names_the_measure(spot) or (may_be_it and kind != "figure"):
        return None
    return Veto("absent_field", phrase("veto_absent_field", value=spot.text, field=field_name(min(lacking))))
