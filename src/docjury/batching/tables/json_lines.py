"""A batch's rows as JSON lines."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pydantic import JsonValue

from docjury.batching.rows import BatchRow
from docjury.batching.tables.listed import Listed, listed_in
from docjury.schemas.model import Schema

Json = dict[str, JsonValue]


def _as_json(one: Listed, schemas: Mapping[str, Schema]) -> Json:
    row = one.row
    about: Json = {"file": row.file, "error": row.error, "outdated": row.outdated}
    if one.record:
        return about | one.record.model_dump(mode="json")
    return about | {
        "document": {"name": row.file.rpartition("/")[2], "sha256": row.sha256, "pages": 0, "pages_read": []},
        "pages": [],
        "schema": next(iter(schemas)) if len(schemas) == 1 else None,
        "status": row.status,
        "reason": row.reason,
        "run_id": row.run_id,
        "fields": {},
        "tables": {},
        "checks": [],
        "duplicate_of": None,
    }


def json_lines(rows: Iterable[BatchRow], schemas: Mapping[str, Schema]) -> Iterator[Json]:
    """Each answer, or each record with its `file`. A file that failed or was skipped has a line too."""
    if schemas:
        return (_as_json(one, schemas) for one in listed_in(rows))
    return (row.model_dump(mode="json") for row in rows)


def write_jsonl(lines: Iterable[Json], path: Path) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(f"{json.dumps(line)}\n" for line in lines)
