"""Having the judge make the record of a draft, with the document's pages or, where those are gone, without."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from docjury.decisions import earlier
from docjury.decisions.accepting import acceptance_of
from docjury.decisions.draft import Draft, Slot, cell_id
from docjury.decisions.fitting import OF_THE_VALUES
from docjury.decisions.model import AddRow, Decision, OnValue, Step
from docjury.documents.store import page_store
from docjury.documents.types import Box, inside
from docjury.errors import DocumentError
from docjury.layout.page import Pages
from docjury.readers.regions import within
from docjury.records.record import Cell, Check, Record
from docjury.schemas.outcomes import Outcome
from docjury.verify.findings import Finding, Judgement
from docjury.verify.judge import Judge, Pixels
from docjury.verify.places import Place
from docjury.verify.stored import pixels_of
from docjury.verify.wording import record_of

_OF_THE_GRAPH = (None, "split", "sorting", "unread", "awaits_reading")
"""The kinds of check that the judge cannot know of."""
_UNWEIGHED = (
    "It was part of a failed check, and its pages are not available to check it again. Check it yourself."
)


def pages_of(sha: str, numbers: Sequence[int], region: Box | None, locale: str | None) -> Pages | None:
    """None where they were deleted, or need a password."""
    with suppress(DocumentError):
        texts = (page_store().text(sha, page) for page in numbers)
        return Pages((within(text, region) if region else text for text in texts), locale)
    return None


def _new_pixels(record: Record) -> Pixels:
    """What was `answered` has been held against its pixels already."""
    look, seen = pixels_of(page_store(), record.document.sha256), dict[int, list[Box]]()
    for one in (one for _, cell in record.cells() if cell.status == "answered" for one in cell.evidence):
        seen.setdefault(one.page, []).append(one.box)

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
    printed = [place for line in gone for cell in line.cells.values() for place in cell.evidence]

    def is_theirs(place: Place) -> bool:
        middle, page = (place.box[1] + place.box[3]) / 2, place.cell.page.number
        return any(one.page == page and one.box[1] <= middle <= one.box[3] for one in printed)

    failed_before = any(one.table == finding.rule and one.outcome == "failed" for one in draft.record.checks)
    return not failed_before and all(map(is_theirs, finding.places))


def _judgement(draft: Draft, pages: Pages | None) -> Judgement:
    record = draft.record
    if pages is None:
        made = Judge(draft.schema, Pages([])).judge([draft.reading()])
        return replace(made, findings=[one for one in made.findings if one.kind in OF_THE_VALUES])
    readings = [draft.reading(), *record.readings[1:]]
    made = Judge(draft.schema, pages, _new_pixels(record)).judge(readings, record.label_choices)
    return replace(made, findings=[one for one in made.findings if not _is_removed(one, draft)])


def _carried(draft: Draft, applied: Sequence[Step]) -> Iterator[Check]:
    """The stored checks that nothing works out again."""
    refilled = {
        one.table
        for one in applied
        if one.row and (isinstance(one, AddRow) or earlier.vouches_for_the_rows(one))
    }
    for check in draft.record.checks:
        is_stale = check.kind in OF_THE_VALUES or (check.kind == "missing_row" and check.table in refilled)
        if check.kind in _OF_THE_GRAPH or not (draft.is_weighed or is_stale):
            yield check.model_copy()


def _as_stored(slot: Slot, failed: set[str], still_fails: bool) -> Cell:
    """The stored verdict, without a failure that is mended."""
    cell = slot.read.model_copy(update=dict(slot.now))
    if still_fails or cell.status != "needs_review":
        return cell
    cell = earlier.without_its_failure(cell)
    if cell.status == "needs_review" and (cell.path in failed or not cell.reason):
        cell.reason = _UNWEIGHED
    return cell


def _paths_of(checks: Sequence[Check]) -> set[str]:
    return {path for check in checks for path in check.places}


def _cells(draft: Draft, record: Record) -> Iterator[tuple[Cell, Slot]]:
    """Puts into the judge's record what people have decided, and what the judge could not weigh."""
    failed, failing = _paths_of(draft.record.checks), _paths_of(record.checks)
    is_unread = any(one.kind == "unread" and one.outcome != "passed" for one in draft.record.checks)
    for key, line, slot in draft.cells():
        among = record.tables[key.table][key.row] if key.table else record.fields
        cell, path = among[key.name], among[key.name].path
        if slot.decision:
            cell = Cell(**dict(slot.now), status="reviewed", reviewed_by=slot.decision.by)
        elif not draft.is_weighed or (is_unread and cell.status == "not_found" and not slot.read.answer):
            cell = _as_stored(slot, failed, path in failing)
        if slot.doubt:
            cell.status, cell.reason, cell.basis, cell.reviewed_by = "needs_review", slot.doubt, None, None
            cell.rival = slot.rival or cell.rival
        among[key.name], cell.path, record.ids[path] = cell, path, cell_id(key, line)
        yield cell, slot


def _failed_rules(judgement: Judgement) -> dict[tuple[str, ...], Outcome]:
    """By their checks' rule and places."""
    return {
        (
            one.outcomes[0].rule,
            *(judgement.claims[key].path for key in one.keys if key in judgement.verdicts),
        ): (one.outcomes[0])
        for one in judgement.findings
        if one.kind == "rule" and one.holds is False
    }


def judged(
    draft: Draft, pages: Pages | None, applied: Sequence[Step], standing: Sequence[Decision]
) -> tuple[Record, list[Decision]]:
    """The record with its cells' `ids`, and the decisions by which its failed checks are accepted."""
    read, judgement = draft.record, _judgement(draft, pages)
    made = record_of(judgement, read.document, read.usage, read.run_id, list(_carried(draft, applied)))
    renewed = ("fields", "tables", "checks", "data", "terms", *["readings"] * draft.is_weighed)
    record = read.model_copy(update={name: getattr(made, name) for name in renewed} | {"ids": {}})
    decided: dict[str, OnValue] = {
        cell.path: slot.decision for cell, slot in _cells(draft, record) if slot.decision
    }
    outcomes, accepted = _failed_rules(judgement), list[Decision]()
    for check in (one for one in record.checks if one.outcome == "failed"):
        outcome = outcomes.get((check.rule, *check.places))
        on_its_values = [decided[path] for path in check.places if path in decided]
        if decision := acceptance_of(check, record, standing, outcome) or earlier.implied_acceptance(
            on_its_values, outcome, applied
        ):
            check.reviewed_by = decision.by
            accepted.append(decision)
    return record, accepted
