"""The operations of a rule that need no record."""

import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

EXACT = Context(prec=80, rounding=ROUND_HALF_UP)
_NOISE = Decimal("1e-30")


def without_noise(value: Decimal) -> Decimal:
    """`1 / 3 * 3 - 1` is 0."""
    return value if abs(value) > _NOISE else Decimal()


def _round(value: Decimal, places: Decimal = Decimal()) -> Decimal:
    if abs(places) > 50 or places % 1:
        raise ArithmeticError(places)
    return value.quantize(Decimal(1).scaleb(-int(places)))


OPERATIONS: dict[str, Callable[..., Decimal]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda one, other: one / without_noise(other),
    "negative": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
}
"""They run under `EXACT`, and raise `ArithmeticError`."""
