"""The `FIELD=VALUE` of `docjury correct`, as changes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from docjury.decisions.log import in_force
from docjury.errors import ReviewError
from docjury.records.stored import is_open
from docjury.review.changes import Change
from docjury.review.deciding import row_named
from docjury.review.desk import Desk
from docjury.review.items import Item

CONFIRM = ...
"""As a value, it leaves the field as it is and vouches for it."""
_WORDS = ("split", "duplicate_of", "turn_signs", "add_row", "accept_check", "undo")
"""A schema's own field of such a name comes first."""


def _text(value: object) -> str:
    """A number means itself, whatever the document's conventions, so it never looks like a thousand."""
    if isinstance(value, float | Decimal):
        text = f"{Decimal(str(value)):f}"
        return f"{text}0" if text[-4:-3] == "." else text
    return "" if value is None or value is CONFIRM else str(value).strip()[:2000]


def _record_on(item: Item, page: int | None) -> int:
    records = item.records
    held = [
        at for at, record in enumerate(records) if page is None or page in record["pages"] or not item.schema
    ]
    if len(held) != 1:
        starts = ", ".join(str(record["pages"][0]) for record in records)
        problem = (
            f"holds documents that begin on pages {starts}. Choose one with --page"
            if records
            else f"has no record: {item.read['error'] or item.read['reason']}"
        )
        raise ReviewError(f"{item.read['file']} {problem.rstrip('.')}.")
    return held[0]


def _on_a_value(record: int, place: str, value: object) -> Change:
    action: Any = "confirm" if value is CONFIRM else "correct" if _text(value) else "absent"
    return Change(action=action, record=record, place=place, text=_text(value))


def _acceptances(item: Item, record: int, rule: str) -> Iterator[Change]:
    failed = {at: one["rule"] for at, one in enumerate(item.records[record]["checks"]) if is_open(one)}
    meant = [at for at, own in failed.items() if rule in ("", own)]
    if not meant:
        raise ReviewError(f"No such check fails. Those that do: {'; '.join(failed.values()) or 'none'}.")
    return (Change(action="accept_check", record=record, check=at) for at in meant)


def _by_a_word(item: Item, word: str, text: str, page: int | None) -> Iterator[Change]:
    if word == "undo":
        if not re.fullmatch(r"\d{0,15}", text):
            raise ReviewError(
                "Give `undo` alone for your last decision, or with a decision's number, as in undo=12."
            )
        yield Change(action="undo", undoes=int(text) if text else None)
    elif word == "split":
        yield Change(action="split", starts=list(map(int, re.findall(r"\d{1,5}", text))))
    elif word == "duplicate_of":
        yield Change(action="duplicate", record=_record_on(item, page), text=text)
    elif word == "accept_check":
        yield from _acceptances(item, _record_on(item, page), text)
    else:
        yield Change.model_validate({"action": word, "record": _record_on(item, page), "place": text})


def _is_a_word(item: Item, place: str) -> bool:
    return place in _WORDS and not (item.schema and place in item.schema.fields)


def _removal(item: Item, place: str, value: object) -> int | None:
    """The number of the row that `line_items.2=` removes."""
    is_empty = item.schema and item.records and value is not CONFIRM and not _text(value)
    named = row_named(item.drafts[0], place) if is_empty and place not in item.records[0]["fields"] else None
    return named[1] if named else None


def _changes(item: Item, place: str, value: object, page: int | None) -> Iterator[Change]:
    if _is_a_word(item, place):
        yield from _by_a_word(item, place, _text(value), page)
        return
    record = _record_on(item, page)
    if _removal(item, place, value) is not None:
        yield Change(action="remove_row", record=record, place=place)
        return
    for table, rows in item.records[record]["tables"].items():
        if place.startswith(f"{table}.{len(rows) + 1}."):
            yield Change(action="add_row", record=record, place=table)
    yield _on_a_value(record, place, value)


def _of_records(
    desk: Desk, item: Item, values: Mapping[str, Any], page: int | None, by: str, note: str | None
) -> Item:
    """Rows are removed late, so that every number means the row that had it before, and checks are accepted last."""

    def turn(place: str) -> tuple[int, int]:
        number = _removal(item, place, values[place])
        return (2, 0) if place == "accept_check" else (0, 0) if number is None else (1, -number)

    now = item
    for place in sorted(values, key=turn):
        for change in list(_changes(now, place, values[place], page)):
            now = desk.after(now, change, by, note)
    return now


def changed(
    desk: Desk, items: Sequence[Item], values: Mapping[str, Any], page: int | None, by: str, note: str | None
) -> list[tuple[Item, Item]]:
    """Those of a file's items that change, each as it is and as it would be."""
    names = {item.read["name"]: item for item in items if item.read["name"]}
    items[0].page_count()
    if "undo" in values and "undo" not in names and _is_a_word(items[0], "undo"):
        if len(values) > 1:
            raise ReviewError("Give `undo` by itself.")
        (change,) = _by_a_word(items[0], "undo", _text(values["undo"]), page)
        item = max(items, key=lambda one: _latest_own(one, by, change.undoes))
        return [(item, desk.after(item, change, by, note))]
    if items[0].schema:
        return [(items[0], _of_records(desk, items[0], values, page, by, note))]
    if unknown := [name for name in values if name not in names]:
        raise ReviewError(f"There is no question named {unknown[0]!r}. There are: {', '.join(names)}.")
    return [
        (names[name], desk.after(names[name], _on_a_value(0, name, value), by, note))
        for name, value in values.items()
    ]


def _latest_own(item: Item, by: str, number: int | None) -> int:
    own = (
        one for one in in_force(item.decisions) if (one["number"] == number if number else one["by"] == by)
    )
    return max((one["number"] for one in own), default=0)
