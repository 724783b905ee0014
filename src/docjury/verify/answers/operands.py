"""A computed answer's operands: what each is by its labels, and whether their scales go together."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from docjury.layout.cell_values import value_at
from docjury.prompts import phrase
from docjury.values.calculator import calculate
from docjury.values.grammar import OPERAND, Unparsed
from docjury.values.text import normalise, same
from docjury.verify.answers.labels import Labels
from docjury.verify.answers.proofs import operands_cover
from docjury.verify.answers.spots import Spot, years_in
from docjury.verify.answers.types import Case, Finding, Operand, Veto
from docjury.verify.answers.vetoes import find_veto

_CONVERSIONS = {"1000", "1000000", "1000000000", "0.001", "0.000001"}


def _scale(spot: Spot, case: Case) -> int | None:
    origin = case.origins.get(spot.page)
    own = [text for text in case.pages if not origin or case.origins[text.page].name == origin.name]
    with suppress(Unparsed):
        scale = value_at("money", spot.evidence(), own, locale=case.locale).scale
        return int(scale) if scale and scale > 1 else None
    return None


def _in_units(formula: str, operands: Sequence[Operand], factor: int) -> float:
    """The formula's value with each operand at its full size, times `factor`, and without its conversions."""
    scales = {operand.value: factor * (operand.scale or 1) for operand in operands}

    def full(found: re.Match[str]) -> str:
        if found[0] in scales:
            return f"({found[0]} * {scales[found[0]]})"
        return "1" if normalise(found[0]) in _CONVERSIONS else found[0]

    return float(calculate(re.sub(OPERAND, full, formula)))


def _mixes_scales(formula: str, operands: Sequence[Operand]) -> bool:
    """A ratio must come out the same in full units, and a sum the same but for its scale.

    A figure without a scale may be a count or a price, so it is no ground for a veto.
    """
    if len({operand.scale for operand in operands} - {None}) < 2:
        return False
    try:
        written, full = float(calculate(formula)), _in_units(formula, operands, 1)
        is_a_ratio = math.isclose(full, _in_units(formula, operands, 2), rel_tol=1e-6)
    except ValueError:
        return True
    return not any(
        math.isclose(full, written * 1000**power, rel_tol=1e-6) for power in range(1 if is_a_ratio else 5)
    )


def _veto_on(spot: Spot, labels: Labels, used: Sequence[str]) -> Veto | None:
    """Another operand of the same formula is no rival."""
    veto = find_veto(labels, spot, operand=True)
    if veto and veto.rival and any(same(veto.rival.text, value) for value in used):
        return None if veto.rule == "better_label" else veto._replace(rival=None)
    return veto


def examine_operands(
    labels: Labels, case: Case, formula: str, places: Sequence[tuple[str, Sequence[Spot]]]
) -> Finding:
    """A computed answer is vetoed if any operand is. `places` has each operand with the spots that print it."""
    operands, vetoes, in_a_picture = [], [], False
    for value, spots in places:
        best = sorted(spots, key=labels.rank, reverse=True)[:6]
        if tested := [(_veto_on(spot, labels, [value for value, _ in places]), spot) for spot in best]:
            veto, spot = min(tested, key=lambda pair: bool(pair[0]))
            in_a_picture |= any(case.layouts[one.page].in_picture(one.box) for one in spots)
            operands.append(Operand(value, spot, _scale(spot, case)))
            vetoes += [veto] if veto and not in_a_picture else []
    if vetoes:
        veto = vetoes[0]._replace(rule="operand", detail=phrase("veto_operand", detail=vetoes[0].detail))
        return Finding(veto=veto, operands=operands)
    if _mixes_scales(formula, operands):
        listed = "; ".join(f"{one.value} × {Decimal(one.scale):,}" for one in operands if one.scale)
        return Finding(veto=Veto("operand", phrase("veto_mixed_scales", operands=listed)), operands=operands)
    spots = [operand.spot for operand in operands]
    if in_a_picture or not operands_cover(labels, spots):
        return Finding(operands=operands)
    witness = phrase("witness_operands", labels="; ".join(spot.description for spot in spots))
    return Finding(witness=witness, operands=operands)


def operand_fields(operand: Operand) -> dict[str, Any]:
    """As a result gives it."""
    spot = operand.spot
    titles = (*spot.headings, spot.period)
    period = next((title for title in titles if years_in(title)), ", ".join(sorted(spot.years)))
    about = {"value": operand.value, "label": spot.label.strip(" :$") or None, "period": period or None}
    return {**spot.evidence(), **about, "scale": operand.scale}
