"""Where a person says that a file's documents begin, and what is shown until it has been read as they say."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from docjury.decisions.draft import Draft, Line, Slot, emptied
from docjury.decisions.model import Decision, Split, in_force
from docjury.decisions.sorting import choice_for
from docjury.records.record import Check, Record
from docjury.schemas.model import Schema

_UNREAD = "A person has split the file otherwise, and these pages have not been read as one document yet"
_DOUBT = "It was read before the file was split. Run the job again, or check it."


def starts_decided(decisions: Sequence[Decision]) -> list[int] | None:
    """The first page of each document, where a person has said how the file splits."""
    return next((one.new for one in reversed(in_force(decisions)) if isinstance(one, Split)), None)


def _parts(records: Sequence[Record], starts: Sequence[int]) -> list[list[int]]:
    pages = sorted({page for record in records for page in record.pages})
    cuts = [at for at, page in enumerate(pages) if not at or page in starts]
    return [pages[start:end] for start, end in pairwise([*cuts, len(pages)])]


def awaited(records: Sequence[Record], decisions: Sequence[Decision]) -> list[list[int]] | None:
    """Each document's pages, if the file must be read again: for a split, or for one that was undone."""
    present = sorted({tuple(record.pages) for record in records})

    def is_present(starts: Sequence[int]) -> bool:
        return list(map(tuple, _parts(records, starts))) == present

    splits, starts = [one for one in decisions if isinstance(one, Split)], starts_decided(decisions)
    if starts is None and any(is_present(one.new) for one in splits):
        starts = splits[0].old
    return None if starts is None or is_present(starts) else _parts(records, starts)


def why_read_again(
    records: Sequence[Record], decisions: Sequence[Decision], names: Collection[str]
) -> str | None:
    """`names` are those of the job's schemas. A document that a person says fits none needs no reading."""
    if not (records and decisions):
        return None
    if awaited(records, decisions):
        return "split changed"
    choices = ((one, choice_for(decisions, names, one.pages, one.region)) for one in records)
    is_changed = any(choice and choice.name not in (None, one.schema_name) for one, choice in choices)
    return "schema changed" if is_changed else None


def _page_of(line: Line, record: Record) -> float:
    """A nested row stays with its parent."""
    if line.parent:
        return _page_of(line.parent, record)
    return line.place[0] if line.place else record.pages[0]


def regrouped(read: Sequence[tuple[Schema, Record]], pages: list[int]) -> Draft:
    """What was read on these pages, as one document of the first schema that they had."""
    met = [(own, one) for own, one in read if set(one.pages) & set(pages)]
    schema, first = next((pair for pair in met if pair[1].schema_name), met[0])
    sources = [Draft(own, one) for own, one in met if one.schema_name == first.schema_name]
    check = Check(rule="split", outcome="failed", detail=_UNREAD, kind="awaits_reading")
    document = first.document.model_copy(update={"pages_read": pages})
    about = {"pages": pages, "document": document, "region": None}
    draft = Draft(schema, emptied(first, first.schema_name, [check]).model_copy(update=about))
    for name, blank in draft.head.slots.items():
        found = (one.head.slots[name] for one in sources)
        here = (one for one in found if any(place.page in pages for place in one.read.evidence[:1]))
        draft.head.slots[name] = next(here, Slot(blank.field))
    for name in schema.tables:
        draft.lines[name] = [
            line for one in sources for line in one.lines[name] if _page_of(line, one.record) in pages
        ]
    for _, _, slot in draft.cells():
        slot.doubt = _DOUBT if slot.read.answer is not None or slot.field.required else None
    return draft
