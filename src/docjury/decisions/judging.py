"""Having the judge make the record of a draft, with the document's pages or, where those are gone, without."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from docjury.decisions.draft import Draft, Slot, Stored, cell_id
from docjury.decisions.log import Decision
from docjury.documents.store import page_store
from docjury.documents.types import inside
from docjury.errors import DocumentError
from docjury.layout.page import Pages
from docjury.readers.regions import within
from docjury.records.reading import Reading
from docjury.records.record import Check, Record
from docjury.records.stored import cells_of, values_in
from docjury.schemas.model import Key
from docjury.schemas.sentences import comparison
from docjury.verify.findings import Finding, Judgement
from docjury.verify.judge import Judge, Pixels
from docjury.verify.places import Place
from docjury.verify.stored import pixels_of
from docjury.verify.wording import detail_of, record_of

_OF_THE_GRAPH = (None, "split", "unread")
"""The kinds of check that the judge cannot know of."""
_OF_THE_VALUES = ("rule", "check_digits")
_UNWEIGHED = "A check failed through it, and the pages are not at hand to judge it again. Check it."


def pages_of(record: Mapping[str, Any], locale: str | None) -> Pages | None:
    """None where they were deleted, or need a password."""
    document, region = record["document"], record.get("region")
    with suppress(DocumentError):
        texts = (page_store().text(document["sha256"], page) for page in document["pages_read"])
        return Pages((within(text, region) if region else text for text in texts), locale)
    return None


def _new_pixels(record: Stored) -> Pixels:
    """What was `answered` has been held against its pixels already."""
    look, seen = pixels_of(page_store(), record["document"]["sha256"]), dict[int, list[Any]]()
    for one in (
        one for _, cell in cells_of(record) if cell["status"] == "answered" for one in cell["evidence"]
    ):
        seen.setdefault(one["page"], []).append(one["box"])

    def pixels(place: Place) -> str | None:
        is_seen = (
            any(inside(span.box, box) for box in seen.get(span.cell.page.number, ())) for span in place.spans
        )
        return None if all(is_seen) else look(place)

    return pixels


def _is_removed(finding: Finding, draft: Draft) -> bool:
    """Whether the rows that seem to be left out are those that a person took out."""
    if finding.kind != "missing_row" or not (
        gone := [one for one in draft.lines[finding.rule] if one.is_gone]
    ):
        return False
    printed = [place for line in gone for cell in line.cells.values() for place in cell["evidence"]]

    def is_theirs(place: Place) -> bool:
        middle, page = (place.box[1] + place.box[3]) / 2, place.cell.page.number
        return any(one["page"] == page and one["box"][1] <= middle <= one["box"][3] for one in printed)

    rule = f"rows of {finding.rule}"
    failed_before = any(one["rule"] == rule and one["outcome"] == "failed" for one in draft.record["checks"])
    return not failed_before and all(map(is_theirs, finding.places))


def _judgement(draft: Draft, pages: Pages | None) -> Judgement:
    record = draft.record
    if pages is None:
        made = Judge(draft.schema, Pages([])).judge([draft.reading()])
        return replace(made, findings=[one for one in made.findings if one.kind in _OF_THE_VALUES])
    readings = [draft.reading(), *map(Reading.model_validate, record["readings"][1:])]
    made = Judge(draft.schema, pages, _new_pixels(record)).judge(readings, record["label_choices"])
    return replace(made, findings=[one for one in made.findings if not _is_removed(one, draft)])


def _carried(draft: Draft, applied: Sequence[Decision]) -> Iterator[Stored]:
    """The stored checks that nothing works out again."""
    refilled = {
        f"rows of {one['table']}"
        for one in applied
        if "row" in one and (one["action"] == "add_row" or one["format"] == 1)
    }
    for check in draft.record["checks"]:
        kind = check.get("kind")
        is_stale = kind in _OF_THE_VALUES or check["rule"] in refilled
        if kind in _OF_THE_GRAPH or not (draft.is_weighed or is_stale):
            yield check


def _as_stored(slot: Slot, record: Stored, still_fails: bool) -> Stored:
    """The stored verdict, without a failure that is mended."""
    cell = slot.read | slot.now
    if still_fails or cell["status"] != "needs_review":
        return cell
    if cell.get("held_by_a_check"):  # 0.2.0 noted that.
        return cell | {"status": "answered", "reason": None, "rival": None, "held_by_a_check": False}
    reason = re.sub(r"^The check .*? failed\. .*?\d\.(?: (?=\w)|$)", "", cell["reason"] or "")
    for check in (one for one in record["checks"] if cell.get("path") in one.get("places", ())):
        reason = reason.replace(check["detail"], "")
    return cell | {"reason": reason.strip() or _UNWEIGHED}


def _cell(slot: Slot, judged: Stored, draft: Draft, failing: set[str]) -> Stored:
    is_unread = any(
        one.get("kind") in (None, "unread") and one["outcome"] != "passed" for one in draft.record["checks"]
    )
    if slot.decision:
        cell = slot.now | {"status": "reviewed", "reviewed_by": slot.decision["by"]}
    elif not draft.is_weighed or (is_unread and judged["status"] == "not_found" and not slot.read["answer"]):
        cell = _as_stored(slot, draft.record, judged["path"] in failing)
    else:
        cell = judged
    if slot.doubt:
        cell = cell | {"status": "needs_review", "reason": slot.doubt, "basis": None, "reviewed_by": None}
        cell |= {"rival": slot.rival or cell.get("rival")}
    return cell | {"path": judged["path"]}


def _of(record: Stored, key: Key) -> Stored:
    """The cells that the key is among."""
    cells: Stored = record["tables"][key.table][key.row] if key.table else record["fields"]
    return cells


class _Acceptance:
    """A failed check is accepted for as long as it fails with the very values that the person saw."""

    def __init__(self, record: Stored, judgement: Judgement, decisions: Sequence[Decision]) -> None:
        self._record, self._decisions = record, decisions
        failed = (one for one in judgement.findings if one.kind == "rule" and one.holds is False)
        self._comparisons = {
            detail_of(one, judgement.schema): comparison(one.outcomes[0], judgement.schema) for one in failed
        }

    def of(self, check: Stored) -> Decision | None:
        values = values_in(self._record, check)
        texts = {check["detail"].rstrip("."), self._comparisons.get(check["detail"], "").rstrip(".")}

        def is_for_it(one: Decision) -> bool:
            if one.get("values"):
                return one["values"] == values
            return re.sub(r"^Row \d+: |\.$", "", one["old"]) in texts

        own = [one for one in self._decisions if one["field"] == check["rule"] and is_for_it(one)]
        return own[-1] if own else None


def _seen_under_format_1(check: Stored, touched: Mapping[str, tuple[Key, Decision]]) -> Decision | None:
    """0.2.0 took a decision on one of a failed check's values for accepting it. That stands until a value changes."""
    own = [touched[path] for path in check.get("places", ()) if path in touched]
    is_of_a_row = check["detail"].startswith("In row ")
    return next((decision for key, decision in own if is_of_a_row or not key.table), None)


def judged(
    draft: Draft, pages: Pages | None, applied: dict[int, Decision], acceptances: Sequence[Decision]
) -> Stored:
    """The record, with its cells' `ids`. The acceptances that hold are added to `applied`."""
    stored, judgement = Record.model_validate(draft.record), _judgement(draft, pages)
    carried = list(map(Check.model_validate, _carried(draft, list(applied.values()))))
    made = record_of(judgement, stored.document, stored.usage, stored.run_id, carried).model_dump(mode="json")
    renewed = ("fields", "tables", "checks", "data", "terms", *["readings"] * draft.is_weighed)
    record = draft.record | {key: made[key] for key in renewed}
    failing = {path for check in record["checks"] for path in check.get("places", ())}
    record["ids"], touched = {}, {}
    is_reshaped = any(one["format"] != 1 and one["action"] != "confirm" for one in applied.values())
    for key, line, slot in draft.cells():
        cell = _of(record, key)[key.name] = _cell(slot, _of(record, key)[key.name], draft, failing)
        record["ids"][cell["path"]] = cell_id(key, line)
        if slot.decision and slot.decision["format"] == 1 and not is_reshaped:
            touched[cell["path"]] = key, slot.decision
    acceptance = _Acceptance(record, judgement, acceptances)
    for check in (one for one in record["checks"] if one["outcome"] == "failed"):
        if decision := acceptance.of(check) or _seen_under_format_1(check, touched):
            check["reviewed_by"], applied[decision["number"]] = decision["by"], decision
    return record
