"""What a job's samples say of its unchecked values."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from docjury.decisions.model import Draw
from docjury.review.bounds import risk_of, upper_bound
from docjury.review.sampling import Checked


class Pooled(BaseModel):
    errors: int = 0
    size: int = 0


class SampleReport(BaseModel):
    number: int
    by: str
    at: str | None
    goes_on: bool
    seed: int
    population: int
    rows: str
    size: int
    checked: int
    errors: int
    wanted_bound: float | None
    wanted_confidence: float | None
    risk: float
    """The chance of a false bound that this draw has taken."""
    confidence: float
    pooled: Pooled
    """With the earlier draws from the same rows."""
    upper_bound: float | None
    """None until all of it is checked."""
    values: list[Checked]


def with_bounds(
    draws: Sequence[Draw], values: Sequence[Sequence[Checked]], confidence: float
) -> list[SampleReport]:
    """Each draw with its counts, and the bound that it gave once all of it was checked.

    A draw from the same rows as those before it is pooled with them, so their errors stay. If values have
    been taken out of the rest by other means meanwhile, its bound is also no lower than it would be alone.
    `confidence` is for a draw that stored none.
    """
    reports: list[SampleReport] = []
    for count, (draw, own) in enumerate(zip(draws, values, strict=True), 1):
        new, verdicts = draw.new, Counter(one.verdict for one in own)
        risk, errors = risk_of(count, new.confidence or confidence), verdicts["wrong"]
        earlier = [one for one in reports if one.rows == new.rows and one.checked == one.size]
        pooled = Pooled(
            errors=errors + sum(one.errors for one in earlier),
            size=len(own) + sum(one.size for one in earlier),
        )
        bound = None  # Checking only the easy ones would be no random sample.
        if not verdicts["open"]:
            bound = upper_bound(pooled.errors, pooled.size, 1 - risk)
            if earlier and not (new.goes_on and all(one.goes_on for one in earlier[1:])):
                bound = max(bound, upper_bound(errors, len(own), 1 - risk))
        reports.append(
            SampleReport(
                number=draw.number,
                by=draw.by,
                at=draw.at,
                goes_on=new.goes_on,
                seed=new.seed,
                population=new.population,
                rows=new.rows,
                size=len(own),
                checked=len(own) - verdicts["open"],
                errors=errors,
                wanted_bound=new.bound,
                wanted_confidence=new.confidence,
                risk=risk,
                confidence=round(1 - risk - sum(one.risk for one in reports), 10),
                pooled=pooled,
                upper_bound=bound,
                values=list(own),
            )
        )
    return reports
