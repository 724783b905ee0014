"""Counts in words, for messages."""

from collections.abc import Sequence

from docjury.plumbing.printing import as_ranges


def counted(count: float, one: str, several: str | None = None) -> str:
    """`1 call` or `1,200 calls`. Give `several` where more than a final s changes, as for `row is`."""
    return f"{count:,.0f} {one if count == 1 else several or f'{one}s'}"


def pages_named(pages: Sequence[int]) -> str:
    """`page 3` or `pages 1-3, 7`."""
    return f"{'page' if len(pages) == 1 else 'pages'} {as_ranges(pages)}" if pages else "no page"
