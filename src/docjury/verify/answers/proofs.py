"""How code can know that a place answers the question: by its labels, by a sum that closes, or by being alone."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from docjury.prompts import phrase
from docjury.values.text import number, same
from docjury.verify.answers.labels import FAMILIES, Labels
from docjury.verify.answers.spots import Spot, kind_of
from docjury.verify.answers.vocabulary import field_terms, fields_among, group_terms, says

_SUMS = (
    {"#subtotal": 1, "#tax": 1, "#service_charge": 1, "#shipping": 1, "#discount": -1},
    {"#paid": 1, "#change": -1},
)
"""What a total is made of, with each part's sign. The first part must be printed, and at least one more."""


def proof_of(labels: Labels, spot: Spot) -> str | None:
    """How code knows that an unvetoed spot answers the question, if it does."""
    if _answers_alone(labels, spot):
        return phrase("witness_label", value=spot.text, label=spot.description)
    return closing_sum(labels, spot) or _only_date(labels, spot)


def could_prove_any(labels: Labels) -> bool:
    """Whether any value at all would have code for its witness."""
    best = (spot for kind in FAMILIES for spot in labels.candidates(kind)[:3])
    dated = (spot for layout in labels.layouts for spot in layout.values("date")[:1])
    return any(proof_of(labels, spot) for spot in (*best, *dated))


def _answers_alone(labels: Labels, spot: Spot) -> bool:
    """Its surroundings say all that the question does and no more, and no other value's do."""
    ours, kind = labels.matched(spot), kind_of(spot.text)
    if spot.in_prose or labels.unasked(spot) or not labels.names_it(spot):
        return False
    if says("remainder", spot.section) and not labels.asked.says("remainder"):
        return False
    # A term that the pages have only in their title, such as the company's name, tells no value from another.
    if missing := labels.asked.terms - ours:
        blanks = (field_terms(cell.text) for layout in labels.layouts for cell, _ in layout.blank_fields())
        names_a_party = fields_among(missing, "party")
        if (
            kind == "words"
            or names_a_party
            or missing - labels.in_titles
            or missing & labels.telling(kind).union(*blanks)
        ):
            return False
    rates_count = spot.is_percent or labels.asked.says("proportion")
    others = (other for other in labels.rivals(spot) if rates_count or not other.is_percent)
    alike = (other for other in others if labels.matched(other) >= ours)
    return not any(not labels.unasked(other) or other.row_terms & ours for other in alike)


def closing_sum(labels: Labels, spot: Spot) -> str | None:
    """A total is proved by a subtotal and its additions, or by the cash given less the change."""
    total = spot.amount
    if labels.asked.terms != {"#total"} or not total or number(spot.text) not in (None, total):
        return None
    parts: dict[str, Spot] = {}
    for other in labels.values("figure"):
        if other.amount and not (other.headings or other.is_percent):
            parts = dict.fromkeys(fields_among(other.label_terms, "amount"), other) | parts
    if labels.asked.says("owed") and "#paid" in parts and "#change" not in parts:
        return None  # A payment may have left less to pay.
    for signs in _SUMS:
        terms = [(sign, parts[field]) for field, sign in signs.items() if field in parts]
        closes = sum(sign * (part.amount or Decimal()) for sign, part in terms) == total
        if closes and len(terms) > 1 and next(iter(signs)) in parts:
            written = " ".join(f"{'+' if sign > 0 else '-'} {part.text}" for sign, part in terms)
            return phrase("witness_sum", value=spot.text, sum=written.removeprefix("+ "))
    return None


def _only_date(labels: Labels, spot: Spot) -> str | None:
    """A question for the date and nothing more is settled by pages that print just one."""
    if not (labels.asked.terms in ({"date"}, {"#issue_date"}) and kind_of(spot.text) == "date"):
        return None
    printed = [other.text for other in labels.values("date")]
    plain = not (spot.in_prose or fields_among(spot.label_terms, "date") - {"#issue_date"})
    alone = printed and all(same(printed[0], other) for other in printed)
    return phrase("witness_only_date", value=spot.text) if plain and alone else None


def operands_cover(labels: Labels, operands: Sequence[Spot]) -> bool:
    """Whether these operands' labels say all that the question does, apart from the arithmetic."""
    said = frozenset().union(*map(labels.matched, operands))
    missing = labels.asked.terms - said - group_terms("arithmetic")
    alike = all(not labels.unasked(spot) and labels.names_it(spot) for spot in operands)
    apart = all(labels.matched(a) != labels.matched(b) for a, b in combinations(operands, 2))
    return len(operands) > 1 and alike and apart and not missing
