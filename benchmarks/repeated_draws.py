"""How often someone who draws sample after sample gets a bound under the target, when the true rate is over it.

Each sample is as large as the target needs, given the errors so far. The product's own code works out the bounds.
Run: python -m benchmarks.repeated_draws [JOBS]
"""

import random
import sys
from functools import cache

from docjury.decisions.model import Draw, Sample
from docjury.review.bounds import risk_of, size_needed
from docjury.review.samples import with_bounds
from docjury.review.sampling import Checked

DRAWS = 6


@cache
def _size(target, confidence, draw, errors):
    return size_needed(target, 1 - risk_of(draw, confidence), errors)


@cache
def _bound(samples, confidence):
    """Of the last of these pairs of a size and its errors."""
    new = Sample(confidence=confidence, rows="", seed=0, population=0, goes_on=True, values=[])
    wrong, right = (Checked.model_construct(verdict=verdict) for verdict in ("wrong", "right"))
    values = [[wrong] * errors + [right] * (size - errors) for size, errors in samples]
    return with_bounds([Draw(action="sample", new=new)] * len(samples), values, confidence)[-1].upper_bound


def false_claims(rate, target, confidence, jobs):
    """The share of jobs that reach the target: as docjury counts draws, and if each replaced the one before."""
    chance, honest, naive = random.Random(0), 0, 0

    def sample(size):
        return size, sum(chance.random() < rate for _ in range(size))

    for _ in range(jobs):
        samples = ()
        while len(samples) < DRAWS and not (samples and _bound(samples, confidence) <= target):
            size, errors = (sum(one[at] for one in samples) for at in (0, 1))
            samples += (sample(max(1, _size(target, confidence, len(samples) + 1, errors) - size)),)
        honest += _bound(samples, confidence) <= target
        afresh = (sample(_size(target, confidence, 1, 0)) for _ in range(DRAWS))
        naive += any(_bound((one,), confidence) <= target for one in afresh)
    return honest / jobs, naive / jobs


def main():
    jobs = int(sys.argv[1]) if sys.argv[1:] else 4000
    honest, naive = false_claims(0.01001, 0.01, 0.95, jobs)
    print(
        f"1.001% wrong, and 1% shown at 95%: in {honest:.1%} of jobs, or {naive:.1%} if each draw replaced the last"
    )


if __name__ == "__main__":
    main()
