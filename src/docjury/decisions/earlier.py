"""What 0.1.0 and 0.2.0 stored, in today's terms. What is stored stays as it is.

Their records and decisions name some things only in words, so this is the one place that reads a message.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from docjury.decisions.fitting import OF_THE_VALUES, with_data
from docjury.decisions.model import Acceptance, Decision, Draw, Drawn, OnAnswer, OnValue, Step
from docjury.decisions.row_ids import id_of_text
from docjury.documents.limits import MAX_PAGES
from docjury.documents.ranges import parse_pages
from docjury.records.batch_row import BatchRow
from docjury.records.record import Cell, Check, CheckKind, Record
from docjury.schemas.formulas import in_figures
from docjury.schemas.model import Schema
from docjury.schemas.outcomes import Outcome

_KINDS: dict[str, CheckKind] = {
    "attachment = page": "attachment",
    "split": "split",
    "model": "unread",
    "reading": "unread",
}
_LABEL_WORDS = 4
"""A lesson of 0.2.0 has only so many of a label's last words."""
_TYPES_OF_VALUES = {int: "number", float: "number", bool: "yesno", str: "date"}


def _current_check(check: Check) -> Check:
    if check.kind:
        return check
    if (table := check.rule.removeprefix("rows of ")) != check.rule:
        return check.model_copy(update={"kind": "missing_row", "table": table})
    kind = "check_digits" if check.rule.startswith("check digits of ") else _KINDS.get(check.rule, "rule")
    return check.model_copy(update={"kind": kind})


def current_record(record: Record, schemas: Mapping[str, Schema]) -> Record:
    """With its `data`, its cells' `path` and its checks' `kind`. It has no readings."""
    if record.data or record.readings or not (schema := schemas.get(record.schema_name or "")):
        return record
    checks = list(map(_current_check, record.checks))
    return with_data(record, schema).model_copy(update={"checks": checks})


def without_its_failure(cell: Cell) -> Cell:
    """0.2.0 began a cell's reason with its failed check, and noted whether that was its only doubt."""
    if cell.held_by_a_check:
        return cell.model_copy(
            update={"status": "answered", "reason": None, "rival": None, "held_by_a_check": False}
        )
    reason = re.sub(r"^The check .*? failed\. .*?\d\.(?: (?=\w)|$)", "", cell.reason or "")
    return cell.model_copy(update={"reason": reason or None})


def answer_type(row: BatchRow) -> str | None:
    """0.1.0 did not note a question's type."""
    return _TYPES_OF_VALUES.get(type(row.value))


def subject_of(name: str | None) -> str:
    """0.2.0 kept the decisions on a question under its name."""
    return f"question:{name}"


def _current_id(row: str) -> str:
    """A row without a place was known by its values."""
    return row if re.fullmatch(r"\d+:[\d.]+|added \w+", row) else id_of_text(row)


def _current_drawn(drawn: dict[str, Any]) -> dict[str, Any]:
    if drawn["cell"] == drawn["name"] or not (found := re.fullmatch(r"(\S+) (.*) (\S+)", drawn["cell"])):
        return drawn | {"field": drawn["cell"], "rows": []}
    table, row, column = found[1], _current_id(found[2]), found[3]
    return drawn | {"cell": f"{table} {row} {column}", "field": f"{table}.{column}", "rows": [[table, row]]}


def current_decision(stored: dict[str, Any]) -> dict[str, Any]:
    """It keeps its `format`, since a decision of format 1 meant more than it says."""
    if stored.get("format") != 1:
        return stored
    if (lesson := stored.get("lesson")) and len(lesson["label"].split()) == _LABEL_WORDS:
        stored = stored | {"lesson": lesson | {"label_may_be_cut": True}}
    if row := stored.get("row"):
        own = row | {"id": _current_id(row["id"])}
        return stored | {"table": stored["field"].partition(".")[0], "row": own}
    if stored["action"] == "sample":
        values = list(map(_current_drawn, stored["new"]["values"]))
        return stored | {"new": stored["new"] | {"values": values}}
    return stored


def holds_for_any_type(decision: OnAnswer) -> bool:
    return decision.format == 1


def holds_for_its_pages(decision: OnAnswer, row: BatchRow) -> bool:
    """0.2.0 did not note which pages were asked about. Its decision holds unless it is about others."""
    if decision.format != 1 or decision.question != row.question:
        return False
    shown = {one.page for one in decision.new.evidence or decision.old.evidence}
    return not shown or not shown.isdisjoint(parse_pages(row.page_range, MAX_PAGES))


def vouches_for_the_rows(step: Step) -> bool:
    """0.2.0 took any decision on a table to mean that it lacks no row."""
    return step.format == 1


def ignores_outdated_rows(draw: Draw) -> bool:
    """In its digest of the job's rows."""
    return draw.format == 1


def with_its_pages(drawn: Drawn, records: Sequence[Record]) -> Drawn:
    """0.2.0 named a drawn value's document only by its index among the file's records."""
    if drawn.pages is not None:
        return drawn
    return drawn.model_copy(update={"pages": next((one.pages for one in records[drawn.record :]), [])})


def has_only_words(check: Check, record: Record) -> bool:
    """Whether it is a check of 0.2.0 that says in its detail alone what it failed with."""
    return not (record.readings or check.places) and check.kind in (None, "missing_row", *OF_THE_VALUES)


def accepts(
    decision: Acceptance, check: Check, values: Sequence[str | None], outcome: Outcome | None
) -> bool:
    """For a decision that has only 0.2.0's words for the check. `outcome` is that of a rule."""
    if outcome:
        left, right = (re.escape(in_figures(side)) for side in outcome.sides)
        return bool(re.fullmatch(rf"(Row \d+: )?{left} is [a-z ]*{right}(\.( .*)?)?", decision.old, re.S))
    if check.kind == "check_digits":
        return any(decision.old == f"{value} has wrong check digits" for value in values)
    return decision.old.rstrip(".") == check.detail.rstrip(".")


def implied_acceptance(
    decided: Sequence[OnValue], outcome: Outcome | None, applied: Sequence[Decision]
) -> OnValue | None:
    """0.2.0 took a decision on one of a failed check's values for accepting it. That stands until a value changes."""
    if any(one.format != 1 and one.action != "confirm" for one in applied):
        return None
    is_of_a_row = outcome is not None and outcome.row is not None
    return next((one for one in decided if one.format == 1 and (is_of_a_row or not one.table)), None)
