"""The exact binomial (Clopper-Pearson) upper bound on an error rate, and the sample that a bound needs."""

import math


def _at_most(errors: int, size: int, rate: float) -> float:
    """The chance of so few errors in a sample."""
    ways = (math.lgamma(size + 1) - math.lgamma(k + 1) - math.lgamma(size - k + 1) for k in range(errors + 1))
    return sum(
        math.exp(way + k * math.log(rate) + (size - k) * math.log1p(-rate)) for k, way in enumerate(ways)
    )


def upper_bound(errors: int, size: int, confidence: float = 0.95) -> float:
    """One-sided: a higher rate would give so few errors less often than 1 - `confidence`."""
    low, high = 0.0, 1.0
    for _ in range(50 if errors < size else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if _at_most(errors, size, middle) > 1 - confidence else (low, middle)
    return high


def risk_of(draw: int, confidence: float) -> float:
    """The chance of a false bound that a job's draw, counted from 1, may take.

    The first has all that the person allows. Whoever draws again until the bound suits them has more chances, so
    all the later draws together get a tenth of that besides, and the stated confidence falls by what they used.
    """
    return (1 - confidence) / (1 if draw == 1 else 10 * draw * (draw - 1))


def size_needed(bound: float, confidence: float = 0.95, errors: int = 0) -> int:
    """The smallest sample that gives this bound if it holds so many errors."""
    low, high = errors, errors + 1
    while _at_most(errors, high, bound) > 1 - confidence:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if _at_most(errors, middle, bound) > 1 - confidence else (low, middle)
    return high
