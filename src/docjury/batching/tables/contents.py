"""What a table is made from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from docjury.batching.progress import Waiting
from docjury.batching.rows import BatchRow
from docjury.batching.tables.sheets import Entry, link
from docjury.schemas.model import Schema


@dataclass(frozen=True)
class Contents:
    rows: Iterable[BatchRow]
    """They are gone through once."""
    schemas: Mapping[str, Schema]
    """Empty for questions."""
    locale: str | None = None
    places: Mapping[str, PurePath] = field(default_factory=dict)
    """Where each row's `file` is, as seen from the table. Without that, a link has only the file's name."""
    waiting: Sequence[Waiting] = ()

    def link(self, file: str, page: int | None = None) -> Entry:
        if place := self.places.get(file):
            return link(place, page)
        named = link(PurePath(file), page)
        return named._replace(value=str(named.value).rpartition("/")[2])
