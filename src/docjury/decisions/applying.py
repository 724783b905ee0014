"""A file's records, or an answer, as they stand after people's decisions. What was read stays as it is."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from docjury.decisions.draft import Draft, Stored, cell_id
from docjury.decisions.earlier import current_record
from docjury.decisions.editing import Editor, is_about
from docjury.decisions.judging import judged, pages_of
from docjury.decisions.log import Decision, any_sealed, in_force, open_log
from docjury.decisions.splits import UNREAD, awaited, regrouped, starts_decided
from docjury.layout.page import Pages
from docjury.records.reading import Reading
from docjury.records.record import Record
from docjury.records.stored import cells_of
from docjury.schemas.model import Field, Schema, Table, visible
from docjury.verify.wording import with_status

SEALED = "A person's decisions on this locked PDF are left out. Give the password that they were made with."
FOR_REVIEW = ("ids", "row_ids", "applied")
"""What a record under review has besides: its cells' ids by path, its rows' ids, and its decisions' numbers."""


class Edited(NamedTuple):
    """One document with the decisions made on it, before it is judged."""

    draft: Draft
    applied: dict[int, Decision]
    pages: Pages | None
    """None where the judge does without them."""


def split_decided(sha: str, *schemas: str) -> list[int] | None:
    with open_log() as log:
        return starts_decided(log.about(sha, *schemas))


def schema_decided(
    sha: str, schemas: Collection[str], pages: Sequence[int], region: Sequence[float] | None
) -> str | None:
    """The name of one of the schemas, or `none`. None where nobody has said."""
    with open_log() as log:
        sorts = reversed(in_force(log.about(sha, "")))
    own = (one for one in sorts if set(pages) <= set(one["pages"]) and bool(region) == bool(one["region"]))
    return next((one["new"] or "none" for one in own if one["new"] in (None, *schemas)), None)


def _shown(fields: Mapping[str, Field], names: Mapping[str, Any]) -> dict[str, Field]:
    return {
        name: one if name in names else one.model_copy(update={"hidden": True})
        for name, one in fields.items()
    }


def _flat(fields: Mapping[str, Field], names: Mapping[str, Any]) -> dict[str, Field]:
    return {name: Field(type=fields[name].type if name in fields else "text") for name in names}


def _as_read(schema: Schema, record: Stored) -> tuple[Schema, Stored]:
    """A record keeps its fields until it is read under an edited schema. If that lacks some, its checks stand too."""
    columns = {name: table.columns for name, table in schema.tables.items()}
    rows = {name: own[0] if own else visible(columns.get(name, {})) for name, own in record["tables"].items()}
    fits = record["fields"].keys() <= visible(schema.fields).keys() and all(
        name in columns and row.keys() <= visible(columns[name]).keys() for name, row in rows.items()
    )
    if fits and rows.keys() == columns.keys():
        tables = {
            name: table.model_copy(update={"columns": _shown(table.columns, rows[name])})
            for name, table in schema.tables.items()
        }
        own = schema.model_copy(update={"fields": _shown(schema.fields, record["fields"]), "tables": tables})
        return own, current_record(record, own)
    tables = {name: Table(columns=_flat(columns.get(name, {}), row)) for name, row in rows.items()}
    own = Schema(name=schema.name, fields=_flat(schema.fields, record["fields"]), tables=tables)
    checks = [check | {"kind": None, "places": []} for check in record["checks"]]
    return own, current_record(record | {"data": {}, "readings": [], "checks": checks}, own)


def _draft(
    schema: Schema, record: Stored, standing: Sequence[Decision], locale: str | None
) -> tuple[Draft, Pages | None]:
    is_touched = any(set(one.get("pages", [one["page"]])) & set(record["pages"]) for one in standing)
    pages = pages_of(record, locale) if is_touched and record.get("readings") else None
    return Draft(schema, record, Reading.model_validate(record["readings"][0]) if pages else None), pages


def _drafts(
    schema: Schema, records: Sequence[Stored], decisions: Sequence[Decision], locale: str | None
) -> Iterator[tuple[Draft, Pages | None]]:
    read, standing = [_as_read(schema, one) for one in records], in_force(decisions)
    if not (parts := awaited(records, decisions)):
        yield from (_draft(*one, standing, locale) for one in read)
    for part in parts or ():
        same = [_draft(*one, standing, locale) for one in read if one[1]["pages"] == part]
        yield from same or [(regrouped(read, part), None)]


def edited(
    schema: Schema, records: Sequence[Stored], decisions: Sequence[Decision], locale: str | None
) -> list[Edited]:
    standing = in_force(decisions)
    return [
        Edited(draft, Editor(draft, standing).applied, pages)
        for draft, pages in _drafts(schema, records, decisions, locale)
    ]


def in_doubt(record: Stored, reason: str) -> Stored:
    """The model's record, of which nothing is vouched for, since what people decided cannot be laid over it."""
    held = copy.deepcopy(record)
    for _, cell in cells_of(held):
        cell |= {"status": "needs_review", "reason": reason, "basis": None}
    return held | {"status": "needs_review", "reason": reason}


def _finished(one: Edited, standing: Sequence[Decision]) -> Stored:
    draft, applied, record = one.draft, dict(one.applied), one.draft.record
    accepted = [own for own in standing if own["action"] == "accept_check" and is_about(own, record)]
    is_changed = bool(applied or accepted or any(slot.doubt for _, _, slot in draft.cells()))
    if is_changed := is_changed or any(check["detail"] == UNREAD for check in record["checks"]):
        record = judged(draft, one.pages, applied, accepted)
    else:
        paths = (cell["path"] for _, cell in cells_of(record))
        ids = {str(key): cell_id(key, line) for key, line, _ in draft.cells()}
        record = record | {
            "ids": dict(zip(paths, (ids[place] for place, _ in cells_of(record)), strict=True))
        }
    splits = [own for own in standing if own["action"] == "split"][-1:]
    marks = [own for own in standing if own["action"] == "duplicate" and is_about(own, record)][-1:]
    applied |= {own["number"]: own for own in (*splits, *marks)}
    extras = {"ids": record["ids"], "applied": sorted(applied)}
    extras["row_ids"] = {name: [line.id for line in draft.rows(name)] for name in draft.lines}
    if splits:
        record["checks"] = [
            own for own in record["checks"] if own["rule"] != "split" or own["detail"] == UNREAD
        ]
    if applied or is_changed:
        by = applied[max(applied)]["by"] if applied else None
        record = with_status(Record.model_validate(record | {"reviewed_by": by})).model_dump(mode="json")
    return record | extras


def reviewed_records(documents: Sequence[Edited], decisions: Sequence[Decision]) -> list[Stored]:
    """With the keys of `FOR_REVIEW`."""
    standing = in_force(decisions)
    return [_finished(one, standing) for one in documents]


def for_users(record: Stored) -> Stored:
    return {key: value for key, value in record.items() if key not in FOR_REVIEW}


def decided_records(
    schema: Schema, records: Sequence[Stored], decisions: Sequence[Decision], locale: str | None = None
) -> list[Stored]:
    """For a file by itself. Which documents are duplicates is a job's matter."""
    if not decisions or any_sealed(decisions):
        current = [current_record(one, schema) for one in records]
        return [in_doubt(one, SEALED) for one in current] if decisions else current
    return list(map(for_users, reviewed_records(edited(schema, records, decisions, locale), decisions)))


def on_the_answer(row: Mapping[str, Any], decisions: Sequence[Decision], kind: str | None) -> list[Decision]:
    """A decision holds for the very question that it answered, under whatever name."""
    return [
        one
        for one in in_force(decisions)
        if one["question"] == row["question"] and one.get("type", kind) == kind
    ]


def decided_answer(row: Mapping[str, Any], decisions: Sequence[Decision], kind: str | None) -> Stored:
    """A batch's row. `kind` is its question's type."""
    if any_sealed(decisions):
        return {**row, "status": "needs_review", "reason": SEALED}
    if not (own := on_the_answer(row, decisions, kind)):
        return dict(row)
    cell, is_as_read = own[-1]["new"], own[-1]["new"]["answer"] == row["answer"]
    place = cell["evidence"][0] if cell["evidence"] else dict.fromkeys(("page", "box", "quote"))
    return {
        **row,
        **dict.fromkeys(("currency", "scale", "confidence", "basis", "reason", "error", "rival")),
        "support": "none" if not cell["evidence"] else row["support"] if is_as_read else "text",
        "checks": row.get("checks", []) if is_as_read else [],
        **cell,
        **place,
        "status": "reviewed",
        "reviewed_by": own[-1]["by"],
    }
