"""Where a person says that a file's documents begin, and what is shown until it has been read so."""

import copy
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from docjury.decisions.draft import Draft, Line, Slot, Stored
from docjury.decisions.log import Decision, in_force
from docjury.schemas.model import Schema

UNREAD = "A person has split the file otherwise, and these pages have not been read as one document yet"
_DOUBT = "It was read before the file was split. Run the job again, or check it."


def starts_decided(decisions: Sequence[Decision]) -> list[int] | None:
    """The first page of each document, where a person has said how the file splits."""
    return next((one["new"] for one in reversed(in_force(decisions)) if one["action"] == "split"), None)


def _parts(records: Sequence[Stored], starts: Sequence[int]) -> list[list[int]]:
    pages = sorted({page for record in records for page in record["pages"]})
    cuts = [at for at, page in enumerate(pages) if not at or page in starts]
    return [pages[start:end] for start, end in pairwise([*cuts, len(pages)])]


def awaited(records: Sequence[Stored], decisions: Sequence[Decision]) -> list[list[int]] | None:
    """Each document's pages, if the file must be read again: for a split, or for one that was undone."""
    present = sorted({tuple(record["pages"]) for record in records})

    def is_present(starts: Sequence[int]) -> bool:
        return list(map(tuple, _parts(records, starts))) == present

    splits, starts = [one for one in decisions if one["action"] == "split"], starts_decided(decisions)
    if starts is None and any(is_present(one["new"]) for one in splits):
        starts = splits[0]["old"]
    return None if starts is None or is_present(starts) else _parts(records, starts)


def _page_of(line: Line, record: Mapping[str, Any]) -> float:
    """A nested row stays with its parent."""
    if line.parent:
        return _page_of(line.parent, record)
    return float(line.place[0] if line.place else record["pages"][0])


def regrouped(read: Sequence[tuple[Schema, Stored]], pages: list[int]) -> Draft:
    """What was read on these pages, as one document."""
    sources = [Draft(own, one) for own, one in read if set(one["pages"]) & set(pages)]
    schema = sources[0].schema
    first = copy.deepcopy(sources[0].record)
    first |= {"pages": pages, "document": first["document"] | {"pages_read": pages}, "region": None}
    first |= {"fields": {}, "tables": {}, "data": {}, "terms": {}, "readings": [], "duplicate_of": None}
    first["checks"] = [{"rule": "split", "outcome": "failed", "detail": UNREAD, "kind": "split"}]
    draft = Draft(schema, first)
    for name, blank in draft.head.slots.items():
        found = (one.head.slots[name] for one in sources)
        here = (one for one in found if any(place["page"] in pages for place in one.read["evidence"][:1]))
        draft.head.slots[name] = next(here, Slot(blank.field))
    for name in schema.tables:
        draft.lines[name] = [
            line for one in sources for line in one.lines[name] if _page_of(line, one.record) in pages
        ]
    for _, _, slot in draft.cells():
        slot.doubt = _DOUBT if slot.read["answer"] is not None or slot.field.required else None
    return draft
