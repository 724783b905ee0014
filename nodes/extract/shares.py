"""A document cut into shares, each of which is one call: some of its pages, and some of the schema."""

from collections.abc import Iterable, Sequence
from typing import Any

from typing_extensions import TypedDict

from docjury.layout.page import Page
from docjury.schemas.model import Key, Schema, visible
from docjury.schemas.rules import keys_named

_ROWS_IN_ONE_CALL = 50
_READ_WHOLE = 12
"""A document of so few pages is not worth a search."""


class Share(TypedDict):
    pages: list[int]
    names: list[str]
    """The fields and the outermost tables that are asked for."""
    reading: dict[str, Any] | None
    fault: str | None
    """Why it has no reading, once it was asked for."""


def share_of(pages: Iterable[int], names: Iterable[str]) -> Share:
    return Share(pages=sorted(pages), names=list(names), reading=None, fault=None)


def is_waiting(share: Share) -> bool:
    return share["reading"] is None and share["fault"] is None


def names_of(schema: Schema) -> list[str]:
    return [*visible(schema.fields), *(name for name, table in schema.tables.items() if not table.parent)]


def name_of(schema: Schema, key: Key) -> str:
    """The field itself, or the outermost table that holds a cell."""
    return schema.lineage(key.table)[0] if key.table else key.name


def pages_read(shares: Sequence[Share], name: str | None = None) -> list[int]:
    """For anything, or for one field or table."""
    read = (one for one in shares if one["reading"] is not None and name in (None, *one["names"]))
    return sorted({page for one in read for page in one["pages"]})


def needs_a_search(schema: Schema, pages: int, pages_per_prompt: int) -> bool:
    """A rule about a table needs all of its rows, wherever they are."""
    has_checked_rows = any(key.table for rule in schema.rules for key in keys_named(rule, schema))
    return pages > max(_READ_WHOLE, pages_per_prompt) and not has_checked_rows


def _most_rows(page: Page) -> int:
    return sum(any(value.is_amount for cell in line for value in cell.values) for line in page.lines)


def in_page_order(
    schema: Schema, pages: Iterable[Page], names: Sequence[str], pages_per_prompt: int
) -> list[Share]:
    """As many pages together as fit a prompt, unless they print so many rows that a model would lose its place."""
    has_tables = any(name in schema.tables for name in names)
    groups: list[list[int]] = []
    rows = 0
    for page in pages:
        own = _most_rows(page) if has_tables else 0
        if not groups or len(groups[-1]) == pages_per_prompt or rows + own > _ROWS_IN_ONE_CALL:
            groups.append([])
            rows = 0
        groups[-1].append(page.number)
        rows += own
    return [share_of(group, names) for group in groups]
