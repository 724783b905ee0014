"""What each step of an extraction said."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from docjury.plumbing.plurals import counted, pages_named
from docjury.run_store.migrations import as_told_today

Line = tuple[str, str | None]
"""A label, which may be empty, and its text."""


def _leaves(data: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        yield from _leaves(value, f"{above}{key}.") if isinstance(value, dict) else [(above + key, value)]


def _record(data: Mapping[str, Any], label: str = "") -> Iterator[Line]:
    given = [(name, value) for name, value in _leaves(data) if value not in (None, [])]
    yield label, ", ".join(f"{name}: {value}" for name, value in given if not isinstance(value, list))
    yield from ((name, counted(len(rows), "row")) for name, rows in given if isinstance(rows, list))


def _pages(part: Mapping[str, Any]) -> str:
    return pages_named(part["pages"])


def _shares(shares: Sequence[Mapping[str, Any]]) -> Iterator[Line]:
    for share in shares:
        label = _pages(share).capitalize() if shares[1:] else ""
        yield from _record(share["reading"]["data"], label) if share["reading"] else [(label, share["fault"])]


def _of_a_document(node: str, said: Mapping[str, Any]) -> Iterator[Line]:
    match node:
        case "geometry" | "attachment" if reading := said.get(f"by_{node}"):
            yield from _record(reading["data"])
        case "search":
            waiting = (one for one in said["shares"] if not (one["reading"] or one["fault"]))
            yield from ((f"To read on {_pages(one)}", ", ".join(one["names"])) for one in waiting)
        case "extractor":
            yield from _shares(said["shares"])
        case "judge" if said.get("sent_back"):
            yield "Sent back", "\n".join(said["sent_back"]["mistakes"])
        case "correction" if said["told"] and said["told"][-1]["was_kept"]:
            yield from _shares([said["shares"][said["told"][-1]["share"]]])
        case "correction":
            yield "", "Its new reading was no better, so the earlier one stays."
        case "label_judge":
            yield from ((name, label or "no label") for name, label in said["label_choices"].items())
        case "second_reading":
            yield from _shares(said["second_shares"])


def extraction_lines(node: str, said: Mapping[str, Any]) -> Iterator[Line]:
    if node == "sorter" and (sorting := said.get("sorting")):
        yield "Schema", f"{sorting['schema'] or 'none'} (by {sorting['by']})"
        yield "Doubt", sorting["doubt"]
    if node == "split":
        yield "Documents", "; ".join(map(_pages, said["parts"]))
    if node == "judge":
        made = (one for one in said.get("checks", ()) if one["outcome"] != "skipped")
        yield from ((f"Check {one['outcome']}", one["detail"]) for one in made)
    if "part" in said:
        yield from _of_a_document(*as_told_today(node, said))
