"""What leaves a review: the audit trail, and the decisions as labelled data."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from docjury.plumbing.version import VERSION
from docjury.review.desk import Desk
from docjury.review.items import Item
from docjury.review.sampling import sign_off

FORMAT = 1


def _audited(desk: Desk, item: Item) -> dict[str, Any]:
    row = desk.standing.with_duplicates(item.id, item.row)
    about = {key: row[key] for key in ("file", "sha256", "question", "status", "error", "outdated", "run_id")}
    return about | {"records": row.get("records", item.records), "decisions": list(item.decisions)}


def audit_trail(desk: Desk, confidence: float = 0.95) -> Iterator[str]:
    """One JSON object, in pieces, so that memory stays flat."""
    desk.check_opened()
    head = {
        "format": FORMAT,
        "version": VERSION,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "output": desk.progress.out.name,
        "schema": desk.progress.about("schema"),
        "commands": desk.progress.about("commands") or [],
        "sign_off": sign_off(desk, confidence=confidence),
        "draws": desk.log.about("", str(desk.progress.out)),
    }
    yield json.dumps(head, indent=1).removesuffix("\n}") + ',\n "rows": ['
    for at, item in enumerate(desk.items_of(desk.progress.entries())):
        yield f"{',' * bool(at)}\n{json.dumps(_audited(desk, item))}"
    yield "\n]}\n"


def _gold(item: Item, record: dict[str, Any]) -> dict[str, Any]:
    """A table is labelled whole, and so only once a person has worked on it and left nothing in doubt."""
    fields = {name: cell["value"] for name, cell in record["fields"].items() if cell["status"] == "reviewed"}
    line = {"document": str(item.path), "fields": fields}
    line |= {"pages": record["pages"]} if len(item.records) > 1 else {}
    touched = {
        one["field"].partition(".")[0]
        for one in item.decisions
        if "row" in one and one["page"] in record["pages"]
    }
    for name, rows in record["tables"].items():
        if name in touched and all(cell["status"] != "needs_review" for row in rows for cell in row.values()):
            line[name] = [
                {own: cell["value"] for own, cell in row.items() if cell["value"] is not None} for row in rows
            ]
    return line


def labels(desk: Desk) -> Iterator[dict[str, Any]]:
    """Lines for `docjury eval`: labelled records, or questions with their answers."""
    desk.check_opened()
    for item in desk.items_of(desk.progress.entries()):
        row = item.row if item.decisions else None
        if row and item.schema:
            lines = (_gold(item, record) for record in item.records)
            yield from (line for line in lines if line["fields"] or line.keys() & item.schema.tables.keys())
        elif row and row["status"] == "reviewed":
            line = {"id": f"{item.id}-{row['name']}", "document": str(item.path), "question": row["question"]}
            line |= {
                "answers": [row["answer"]] * bool(row["answer"]),
                "metric": "exact" if item.answer_type else "anls",
            }
            yield line | {
                "unanswerable": not row["answer"],
                "evidence_pages": [one["page"] for one in row["evidence"]],
            }
