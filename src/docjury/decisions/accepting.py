"""A failed check is accepted for as long as it fails with the very values that the person saw."""

from collections.abc import Sequence

from docjury.decisions import earlier
from docjury.decisions.model import Acceptance, Decision, in_force
from docjury.records.record import Check, Record
from docjury.schemas.outcomes import Outcome


def _values(check: Check, record: Record) -> dict[str, str | None]:
    places = set(check.places)
    return {
        record.ids.get(cell.path, place): cell.value for place, cell in record.cells() if cell.path in places
    }


def accepting(check: Check, record: Record) -> Acceptance:
    """The decision to accept it, which has yet to say whose it is."""
    return Acceptance(
        action="accept_check",
        field=check.rule,
        old=check.detail,
        values=None if earlier.has_only_words(check, record) else _values(check, record),
        quotes=check.quotes,
        pages_read=record.document.pages_read if check.kind == "unread" else None,
    )


def acceptance_of(
    check: Check, record: Record, decisions: Sequence[Decision], outcome: Outcome | None = None
) -> Acceptance | None:
    """The latest that holds. `decisions` are all those on the record's file, and `outcome` is that of a rule."""
    own = [
        one
        for one in in_force(decisions)
        if isinstance(one, Acceptance)
        and (one.subject == record.schema_name or not record.schema_name)
        and one.field == check.rule
        and one.is_about(record)
    ]
    if not own:
        return None
    values, pages_read = _values(check, record), record.document.pages_read

    def holds(one: Acceptance) -> bool:
        if one.values is None:
            return earlier.accepts(one, check, list(values.values()), outcome)
        return (one.values, one.quotes) == (values, check.quotes) and one.pages_read in (None, pages_read)

    return next(filter(holds, reversed(own)), None)
