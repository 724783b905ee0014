"""The `FIELD=VALUE` of `docjury correct`, as changes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from docjury.decisions.making.changes import Change
from docjury.decisions.making.deciding import AnyItem, after, row_named
from docjury.decisions.making.items import Item
from docjury.decisions.model import in_force
from docjury.errors import ReviewError

CONFIRM = ...
"""As a value, it leaves the field as it is and vouches for it."""
_WORDS = ("split", "schema", "duplicate_of", "turn_signs", "add_row", "accept_check", "undo")
"""A schema's own field of such a name comes first."""


def _text(value: object) -> str:
    """A number means itself, whatever the document's conventions, so it never looks like a thousand."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float | Decimal):
        text = f"{Decimal(str(value)):f}"
        return f"{text}0" if text[-4:-3] == "." else text
    return "" if value is None or value is CONFIRM else str(value).strip()[:2000]


class Which(NamedTuple):
    """One of a file's documents: by a page of it, or by its index. Neither is needed if there is only one."""

    page: int | None = None
    record: int | None = None


def _record_on(item: Item, which: Which) -> int:
    records, row = item.records, item.read
    held = [
        at
        for at, record in enumerate(records)
        if item.is_an_answer or (which.page in (None, *record.pages) and which.record in (None, at))
    ]
    if len(held) != 1:
        starts = ", ".join(str(record.pages[0]) for record in records)
        problem = (
            f"holds documents that begin on pages {starts}. Choose one with --page, by a page that it has"
            if records
            else f"has no record: {row.error or row.reason}"
        )
        raise ReviewError(f"{row.file} {problem.rstrip('.')}.")
    return held[0]


def _on_a_value(record: int, place: str, value: object) -> Change:
    action: Literal["confirm", "correct", "absent"]
    action = "confirm" if value is CONFIRM else "correct" if _text(value) else "absent"
    return Change(action=action, record=record, place=place, text=_text(value))


def _acceptances(item: Item, record: int, rule: str) -> Iterator[Change]:
    failed = {at: one.rule for at, one in enumerate(item.records[record].checks) if one.is_open}
    meant = [at for at, own in failed.items() if rule in ("", own)]
    if not meant:
        raise ReviewError(
            f"No such check fails. Those that do: {'; '.join(failed.values())}."
            if failed
            else "No check of this document fails, so there is none to accept."
        )
    return (Change(action="accept_check", record=record, check=at) for at in meant)


def _by_a_word(item: Item, word: str, text: str, which: Which) -> Iterator[Change]:
    if word == "undo":
        if not re.fullmatch(r"\d{0,15}", text):
            raise ReviewError(
                "Give `undo` alone for your last decision, or with a decision's number, as in undo=12."
            )
        yield Change(action="undo", undoes=int(text) if text else None)
    elif word == "split":
        yield Change(action="split", starts=list(map(int, re.findall(r"\d{1,5}", text))))
    elif word == "schema":
        yield Change(action="sort", record=_record_on(item, which), text=text)
    elif word == "duplicate_of":
        yield Change(action="duplicate", record=_record_on(item, which), text=text)
    elif word == "accept_check":
        yield from _acceptances(item, _record_on(item, which), text)
    else:
        yield Change.model_validate({"action": word, "record": _record_on(item, which), "place": text})


def _is_a_word(item: Item, place: str, which: Which) -> bool:
    own = [one for one in item.records if which.page in (None, *one.pages)]
    return place in _WORDS and not any(place in one.fields for one in own)


def _removal(item: Item, place: str, value: object, which: Which) -> int | None:
    """The number of the row that `line_items.2=` removes."""
    if value is CONFIRM or _text(value) or _is_a_word(item, place, which):
        return None
    at = _record_on(item, which)
    named = None if place in item.records[at].fields else row_named(item.drafts[at], place)
    return named[1] if named else None


def _changes(item: Item, place: str, value: object, which: Which) -> Iterator[Change]:
    if _is_a_word(item, place, which):
        yield from _by_a_word(item, place, _text(value), which)
        return
    record = _record_on(item, which)
    if _removal(item, place, value, which) is not None:
        yield Change(action="remove_row", record=record, place=place)
        return
    for table, rows in item.records[record].tables.items():
        if place.startswith(f"{table}.{len(rows) + 1}."):
            yield Change(action="add_row", record=record, place=table)
    yield _on_a_value(record, place, value)


def _of_records(
    item: AnyItem, values: Mapping[str, object], which: Which, by: str, note: str | None
) -> AnyItem:
    """Rows are removed late, so that every number means the row that had it before, and checks are accepted last."""

    def turn(place: str) -> tuple[int, int]:
        number = _removal(item, place, values[place], which)
        return (2, 0) if place == "accept_check" else (0, 0) if number is None else (1, -number)

    now = item
    for place in sorted(values, key=turn):
        for change in list(_changes(now, place, values[place], which)):
            now = after(now, change, by, note)
    return now


def changed(
    items: Sequence[AnyItem], values: Mapping[str, object], which: Which, by: str, note: str | None
) -> list[tuple[AnyItem, AnyItem]]:
    """Those of a file's items that change, each as it is and as it would be."""
    if not values:
        raise ReviewError("Give at least one FIELD=VALUE.")
    names = {item.read.name: item for item in items if item.read.name}
    items[0].page_count()
    if "undo" in values and "undo" not in names and _is_a_word(items[0], "undo", which):
        if len(values) > 1:
            raise ReviewError("Give `undo` by itself.")
        (change,) = _by_a_word(items[0], "undo", _text(values["undo"]), which)
        item = max(items, key=lambda one: _latest_own(one, by, change.undoes))
        return [(item, after(item, change, by, note))]
    if not items[0].is_an_answer:
        return [(items[0], _of_records(items[0], values, which, by, note))]
    if unknown := [name for name in values if name not in names]:
        raise ReviewError(f"There is no question named {unknown[0]!r}. There are: {', '.join(names)}.")
    return [
        (names[name], after(names[name], _on_a_value(0, name, value), by, note))
        for name, value in values.items()
    ]


def _latest_own(item: Item, by: str, number: int | None) -> int:
    own = (one for one in in_force(item.decisions) if (one.number == number if number else one.by == by))
    return max((one.number for one in own), default=0)
