"""The values that people decided on, as lines for `docjury eval`."""

from collections.abc import Iterator

from pydantic import JsonValue

from docjury.records.record import Record
from docjury.review.desk import Desk
from docjury.review.items import JobItem

Line = dict[str, JsonValue]


def _gold(item: JobItem, record: Record) -> Line | None:
    """`eval` takes a table for whole, so a table with an undecided value has its decided ones under `cells`."""
    decided: Line = {place: cell.value for place, cell in record.cells() if cell.status == "reviewed"}
    if not decided:
        return None
    fields = {name: decided.pop(name) for name in record.fields if name in decided}
    line: Line = {"document": str(item.path), "fields": fields}
    line |= {"pages": list(record.pages)} if len(item.records) > 1 else {}
    line |= {"schema": record.schema_name} if len(item.overlay.schemas) > 1 else {}
    for name, rows in record.tables.items():
        if {cell.status for row in rows for cell in row.values()} - {"not_found"} == {"reviewed"}:
            line[name] = [
                {
                    own: decided.pop(f"{name}.{at}.{own}")
                    for own, cell in row.items()
                    if cell.status == "reviewed"
                }
                for at, row in enumerate(rows, 1)
            ]
    return line | ({"cells": decided} if decided else {})


def labels(desk: Desk) -> Iterator[Line]:
    """Labelled records, or questions with their answers."""
    desk.check_opened()
    for item in (one for one in desk.items_of(desk.progress.entries()) if one.decisions):
        if not item.is_an_answer:
            yield from filter(None, (_gold(item, record) for record in item.records))
        elif (row := item.row).status == "reviewed":
            yield {
                "id": f"{item.id}-{row.name}",
                "document": str(item.path),
                "question": row.question,
                "answers": [row.answer] if row.answer else [],
                "metric": "exact" if item.answer_type else "anls",
                "unanswerable": not row.answer,
                "evidence_pages": [one.page for one in row.evidence],
            }
