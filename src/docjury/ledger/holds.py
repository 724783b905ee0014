"""Laying the checks of the ledger and of the lists over a record, and people's acceptance of them."""

from collections.abc import Sequence

from docjury.decisions.accepting import acceptance_of
from docjury.decisions.model import Decision
from docjury.ledger.accounts import NewAccount
from docjury.records.record import Check, Record
from docjury.verify.wording import with_status

_KINDS = ("bank_account", "lookup")


def account_check(new: NewAccount, record: Record, field: str | None) -> Check:
    before = f"Known so far: {', '.join(new.known)}." if new.known else "It has had another before."
    return Check(
        rule=f"known account {new.iban}",
        outcome="failed",
        detail=f"The IBAN {new.iban} is new for this issuer. {before} "
        "Ask the issuer, by a way that you already know, before you accept this check.",
        kind="bank_account",
        places=[cell.path] if (cell := record.fields.get(field or "")) else [],
        quotes=[new.iban],
        known=new.known,
    )


def _accepted(check: Check, by: str) -> Check:
    """An account that a person has accepted is no longer new, and there is nothing left to ask."""
    known = f"The IBAN {''.join(check.quotes)} was new for this issuer, and is now known."
    detail = known if check.kind == "bank_account" else check.detail
    return check.model_copy(update={"reviewed_by": by, "detail": detail})


def without_checks(record: Record) -> Record:
    """As it was before `with_checks`, for a result that is judged a second time."""
    if not (own := [one for one in record.checks if one.kind in _KINDS]):
        return record
    reasons, fields = {one.detail for one in own}, dict(record.fields)
    for name, cell in fields.items():
        if cell.held_by_a_check and cell.reason in reasons:
            status = "not_found" if cell.answer is None else "answered"
            fields[name] = cell.model_copy(
                update={"status": status, "reason": None, "held_by_a_check": False}
            )
    checks = [one for one in record.checks if one.kind not in _KINDS]
    return with_status(record.model_copy(update={"fields": fields, "checks": checks}))


def with_checks(record: Record, checks: Sequence[Check], decisions: Sequence[Decision]) -> Record:
    """A value that an open check is about is not `answered`. Confirming that it is printed so accepts nothing."""
    failed, fields, applied, by = [], dict(record.fields), set(record.applied), record.reviewed_by
    for check in (one for one in checks if one.outcome == "failed"):
        if accepted := acceptance_of(check, record, decisions):
            by = accepted.by if accepted.number > max(applied, default=0) else by
            applied.add(accepted.number)
        failed.append(_accepted(check, accepted.by) if accepted else check)
        held = {"status": "needs_review", "reason": check.detail, "held_by_a_check": True}
        for name, cell in fields.items():
            if not accepted and cell.path in check.places and cell.status in ("answered", "not_found"):
                fields[name] = cell.model_copy(update=held)
    in_order = [*failed, *record.checks, *(one for one in checks if one.outcome != "failed")]
    made = record.model_copy(
        update={"checks": in_order, "fields": fields, "applied": sorted(applied), "reviewed_by": by}
    )
    return with_status(made) if failed else made
