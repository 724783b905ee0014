"""A record in its stored form, which a job goes through by the thousand without loading it."""

from collections.abc import Iterator, Mapping
from typing import Any


def cells_of(record: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its place, such as `total` or `line_items.1.amount`."""
    yield from record["fields"].items()
    for table, rows in record["tables"].items():
        for number, row in enumerate(rows, 1):
            yield from ((f"{table}.{number}.{name}", cell) for name, cell in row.items())


def is_open(check: Mapping[str, Any]) -> bool:
    """Whether it failed, and no person has accepted that."""
    return bool(check["outcome"] == "failed" and not check.get("reviewed_by"))


def values_in(record: Mapping[str, Any], check: Mapping[str, Any]) -> dict[str, str | None]:
    """Those that a failed check is about, by the `ids` that a record under review has for its cells."""
    places = set(check.get("places", ()))
    return {
        record["ids"][cell["path"]]: cell["value"] for _, cell in cells_of(record) if cell["path"] in places
    }
