"""The values that people decided on, as lines for `docjury eval`."""

from collections.abc import Iterator
from typing import Any

from docjury.records.stored import cells_of
from docjury.review.desk import Desk
from docjury.review.items import Item


def _gold(item: Item, record: dict[str, Any]) -> dict[str, Any] | None:
    """`eval` takes a table for whole, so a table with an undecided value has its decided ones under `cells`."""
    decided = {place: cell["value"] for place, cell in cells_of(record) if cell["status"] == "reviewed"}
    if not decided:
        return None
    line = {
        "document": str(item.path),
        "fields": {name: decided.pop(name) for name in record["fields"] if name in decided},
    }
    line |= {"pages": record["pages"]} if len(item.records) > 1 else {}
    for name, rows in record["tables"].items():
        if {cell["status"] for row in rows for cell in row.values()} - {"not_found"} == {"reviewed"}:
            line[name] = [
                {
                    own: decided.pop(f"{name}.{at}.{own}")
                    for own, cell in row.items()
                    if cell["status"] == "reviewed"
                }
                for at, row in enumerate(rows, 1)
            ]
    return line | ({"cells": decided} if decided else {})


def labels(desk: Desk) -> Iterator[dict[str, Any]]:
    """Labelled records, or questions with their answers."""
    desk.check_opened()
    for item in desk.items_of(desk.progress.entries()):
        row = item.row if item.decisions else None
        if row and item.schema:
            yield from filter(None, (_gold(item, record) for record in item.records))
        elif row and row["status"] == "reviewed":
            yield {
                "id": f"{item.id}-{row['name']}",
                "document": str(item.path),
                "question": row["question"],
                "answers": [row["answer"]] * bool(row["answer"]),
                "metric": "exact" if item.answer_type else "anls",
                "unanswerable": not row["answer"],
                "evidence_pages": [one["page"] for one in row["evidence"]],
            }
