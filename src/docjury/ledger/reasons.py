"""Why a document is a duplicate, in words."""

from collections.abc import Mapping

from docjury.ledger.groups import BY_A_PERSON, Way
from docjury.ledger.identities import BYTES, NUMBER, TOTAL, booked_total

_SHARED = {
    BYTES: "It has the same bytes as an earlier document.",
    NUMBER: "It has the same issuer and number as an earlier document.",
    TOTAL: "It has the issuer, date and total of an earlier document, and no number in common with it.",
    BY_A_PERSON: "A person has said that it is a duplicate.",
}
_MARK_IT = "mark it as no duplicate (`duplicate_of=` in `docjury correct`)."
_REMOVED = (
    "The original's file was removed, so neither of them is in the totals. "
    f"Unless that was booked elsewhere, put it back, or count this one: {_MARK_IT}"
)
Values = Mapping[str, str | None]


def differences(own: Values, theirs: Values) -> list[str]:
    """Between a document and its original, in what was read of both."""
    pairs = {
        "total": (
            booked_total(own.get("kind"), own.get("total")),
            booked_total(theirs.get("kind"), theirs.get("total")),
        ),
        "date": (own.get("date"), theirs.get("date")),
    }
    return [
        f"Its {name} is {one}, and the original's is {other}."
        for name, (one, other) in pairs.items()
        if None not in (one, other) and one != other
    ]


def reason_for(way: Way, differing: list[str] | None = None, *, is_removed: bool = False) -> str | None:
    """`differing` has the `differences`, where the original's figures are known. `is_removed` is of its file."""
    if not way.by:
        return None
    if way.by != NUMBER:
        differing = []
    elif not differing:
        differing = ["Its date or its total is not the original's."] * way.differs
    may_be_its_own = bool(differing) or way.by == TOTAL
    advice = [_REMOVED] if is_removed else [f"If it is a document of its own, {_MARK_IT}"] * may_be_its_own
    return " ".join([_SHARED[way.by], *differing, *advice])
