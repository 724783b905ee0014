"""`docjury.correct` and `docjury.open_review`: deciding on a job's rows, and signing it off."""

import getpass
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from docjury.batching import locked
from docjury.batching.decided import decided_rows
from docjury.batching.output import Output
from docjury.batching.tables.writers import writers
from docjury.decisions.log import version_of
from docjury.documents.types import PageSize
from docjury.errors import ReviewError
from docjury.plumbing import disk
from docjury.review import exports, sampling
from docjury.review.changes import Change
from docjury.review.desk import desk_of
from docjury.review.items import Item

__all__ = ["Change", "Review", "correct", "open_review", "person"]
CONFIRM = ...
"""As a value for `correct`, it leaves the field as it is and vouches for it."""


def person(name: str | None = None) -> str:
    """Who decides: as given, or else the account's name."""
    with suppress(KeyError, OSError):
        return " ".join((name or "").split())[:100] or getpass.getuser()
    return "unknown"


class Review:
    """The output of `extract` or `batch`, open for review. Each call sees the latest rows and decisions."""

    def __init__(self, out: str | PathLike[str]) -> None:
        self.out = Path(os.path.realpath(Path(out).expanduser()))

    def unlock(self, password: str, item: int | None = None) -> None:
        """Try a password on each locked PDF. It must fit the `item`, if one is named, and stays only in memory."""
        with desk_of(self.out) as desk:
            if item is not None:
                desk.unlock([desk.item(item)], password)
            locked.unlock(desk.progress, desk.log, password, desk.progress.documents())

    def summary(self) -> dict[str, Any]:
        """The rows by status, what is left to review, and the files that failed with their causes."""
        with desk_of(self.out) as desk:
            schema = desk.standing.schema
            return desk.standing.totals()._asdict() | {
                "schema": schema and schema.name,
                "failures": desk.failures(200),
            }

    def queue(
        self, after: tuple[float, int] | None = None, limit: int = 50, *, everything: bool = False
    ) -> dict[str, Any]:
        """The `items` to review, the most doubtful first. `after` is the `doubt` and the `id` of one of them."""
        with desk_of(self.out) as desk:
            return desk.standing.totals()._asdict() | {
                "items": desk.queue(after, limit, everything=everything)
            }

    def item(self, item: int) -> dict[str, Any]:
        with desk_of(self.out) as desk:
            return desk.shown(desk.item(item))

    def decide(
        self,
        item: int,
        changes: Sequence[Change | Mapping[str, Any]],
        *,
        by: str | None = None,
        note: str | None = None,
        version: str | None = None,
    ) -> dict[str, Any]:
        """Log the changes and return the item. With its `version`, a change that came between is a `Conflict`."""
        with desk_of(self.out) as desk:
            desk.decide(desk.item(item), list(map(Change.model_validate, changes)), person(by), note, version)
        return self.item(item)

    def draw_sample(self, size: int, *, by: str | None = None) -> None:
        with desk_of(self.out) as desk:
            sampling.draw(desk, size, person(by))

    def sign_off(self, bound: float = 0.01, confidence: float = 0.95) -> dict[str, Any]:
        """The latest `sample` with its `upper_bound`, and the `size_needed` for `bound`."""
        with desk_of(self.out) as desk:
            return sampling.sign_off(desk, bound, confidence)

    def write(self, *, report: bool = False) -> None:
        """Bring the output's files up to date with the decisions, and with `report` its page too."""
        with desk_of(self.out) as desk:
            output = Output(self.out, desk.progress, report=report)
            output.write_table()
            limits = (desk.progress.about("commands") or [{}])[-1].get("settings", {}).get("limits", {})
            output.write_index(PageSize(limits.get("page_pixels", 2_000_000), limits.get("page_side")), None)

    def export(self, path: Path, confidence: float = 0.95) -> list[Path]:
        """By the file's ending: `.xlsx`, `.csv` or `.jsonl`, `.audit.json`, or `.labels.jsonl`."""
        with desk_of(self.out) as desk:
            if path.name.endswith((".json", ".labels.jsonl")):
                lines = (f"{json.dumps(line)}\n" for line in exports.labels(desk))
                with disk.replacing(path) as file:
                    file.writelines(
                        part.encode()
                        for part in (
                            exports.audit_trail(desk, confidence) if path.suffix == ".json" else lines
                        )
                    )
                return [path]
            files = writers(path, partial(decided_rows, desk.progress), desk.standing.schema)
            for own, write in files.items():
                write(own)
            return list(files)

    def labels(self) -> Iterator[dict[str, Any]]:
        """The decided values, as lines for `docjury eval`."""
        with desk_of(self.out) as desk:
            yield from exports.labels(desk)

    def audit_trail(self, confidence: float = 0.95) -> Iterator[str]:
        """One JSON object, in pieces."""
        with desk_of(self.out) as desk:
            yield from exports.audit_trail(desk, confidence)


def open_review(out: str | PathLike[str], *, password: str | None = None) -> Review:
    """Open a job's output, to go through its queue and sign it off. `password` is that of its locked PDFs."""
    opened = Review(out)
    opened.summary()
    if password:
        opened.unlock(password)
    return opened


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


def _changes(item: Item, values: Mapping[str, Any], page: int | None) -> Iterator[Change]:
    """Rows are removed last, so that every number means the row that had it before."""
    removed, added = [], dict.fromkeys(item.schema.tables if item.schema else (), 0)
    for place, value in values.items():
        if item.schema and place == "split" and place not in item.schema.fields:
            starts = re.findall(r"\d{1,5}", str(value))
            yield Change(action="split", starts=list(map(int, starts)))
            continue
        record, text = _record_on(item, page), None if value in (None, CONFIRM) else str(value).strip()
        table, _, rest = place.partition(".") if item.schema else (place, "", "")
        number, _, column = rest.partition(".")
        rows = item.records[record]["tables"].get(table)
        if item.schema and place == "duplicate_of":
            yield Change(action="duplicate", record=record, text=text)
        elif rows is not None and rest and not column and not text and value is not CONFIRM:
            removed.append(
                (
                    int(number) if number.isdecimal() else 0,
                    Change(action="remove_row", record=record, place=place),
                )
            )
        else:
            if rows is not None and number == str(len(rows) + added[table] + 1):
                added[table] += 1
                yield Change(action="add_row", record=record, place=table)
            action = "confirm" if value is CONFIRM else "correct" if text else "absent"
            yield Change.model_validate(
                {"action": action, "record": record, "place": place, "text": text and text[:2000]}
            )
    yield from (change for _, change in sorted(removed, key=lambda one: -one[0]))


def correct(
    out: str | PathLike[str],
    file: str | PathLike[str],
    values: Mapping[str, Any] | None = None,
    *,
    by: str | None = None,
    note: str | None = None,
    page: int | None = None,
    password: str | None = None,
) -> list[dict[str, Any]]:
    """Decide on a file's values in a job's output, write the output again, and return the file's records.

    `values` has a field's right value, None for an absent one, or `...` to confirm it. A cell is named as
    `line_items.2.amount`. `page` chooses among a file's documents. Decisions on a locked PDF need its `password`.
    """
    opened = Review(out)
    if not values:
        raise ReviewError("Give at least one FIELD=VALUE.")
    with desk_of(opened.out, password) as desk:
        desk.unlock(desk.of_file(os.fspath(file)), password)
        # A table that was edited by hand, or that cannot be written again in full, is refused first.
        Output(opened.out, desk.progress, report=False).check_sealed()
        items = desk.of_file(os.fspath(file))
        names = [item.read["name"] for item in items if item.read["name"]]
        if not desk.standing.schema and (unknown := [name for name in values if name not in names]):
            raise ReviewError(f"There is no question named {unknown[0]!r}. There are: {', '.join(names)}.")
        wanted = [
            (
                item,
                values
                if item.schema
                else {name: values[name] for name in values.keys() & {item.read["name"]}},
            )
            for item in items
        ]
        prepared = [
            (item, desk.prepared(item, list(_changes(item, own, page)), person(by), note))
            for item, own in wanted
            if own
        ]
        for item, decisions in prepared:
            desk.log.append(decisions, version_of(item.decisions))
    opened.write()
    return [record for item, _ in prepared for record in opened.item(item.id)["records"]]
