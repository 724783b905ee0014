"""The sign of money that goes in or out, which a page may show by a minus, a ledger's mark or a column."""

from dataclasses import replace
from decimal import Decimal

from docjury.layout.page import Value
from docjury.records.claims import Claim
from docjury.values.figures import Figure, side_of
from docjury.values.printed import scan
from docjury.verify.meanings import Meanings
from docjury.verify.places import Place
from docjury.verify.vocabulary import is_usual

_SIDES = {"debit": -1, "credit": 1, None: 0}


def _marked(figure: Figure | None) -> int:
    return 0 if not figure else _SIDES[side_of(figure)] or -(figure.sign == "-")


def _claimed_figure(claim: Claim) -> Figure | None:
    return next((one.figure for one in scan(claim.given)), None) if isinstance(claim.given, str) else None


def shown(claim: Claim, place: Place | None, heading: str) -> int:
    """1 for money in, -1 for money out, and 0 where the page does not say."""
    span = place.spans[0] if place else None
    if not isinstance(span, Value):
        return _marked(_claimed_figure(claim))
    beside = span.cell.neighbours[span.cell.column + 1 :][:1]
    with_next_cell = scan(f"{span.text} {beside[0].text}") if beside and len(beside[0].text) < 7 else ()
    mark = next((_SIDES[side_of(one.figure)] for one in with_next_cell[:1] if one.figure), 0)
    is_out, is_in = (is_usual(heading, name, is_column=True) for name in ("money_out", "money_in"))
    return _marked(span.figure) or mark or is_in - is_out


def applied(
    claim: Claim, meanings: Meanings, place: Place | None, sign: int
) -> tuple[Meanings, Place | None]:
    """A figure that is copied without a minus gets the page's sign. One that its reader signed keeps that sign."""
    figure, numbers = _claimed_figure(claim), [one for one in meanings if isinstance(one, Decimal)]
    if figure and figure.sign != "-" and not str(claim.given).lstrip().startswith("+"):
        numbers = [abs(one) * own for own in ([sign] if sign else [1, -1]) for one in numbers]
    if place and place.match == "exact" and sign and numbers[0]:
        place = replace(place, has_other_sign=(numbers[0] > 0) != (sign > 0))
    return tuple(dict.fromkeys(numbers)), place
