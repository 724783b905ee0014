"""`docjury.correct` and `docjury.open_review`: deciding on a job's rows, and signing it off."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from docjury.batching import locked
from docjury.batching.output import Output, export_index, export_table
from docjury.decisions.making.changes import Change
from docjury.decisions.making.commands import Which, changed
from docjury.decisions.making.deciding import store
from docjury.decisions.making.people import person
from docjury.decisions.model import Decision, Undo
from docjury.documents.types import PageSize
from docjury.plumbing import disk
from docjury.review import sign_off
from docjury.review.audit import audit_trail
from docjury.review.desk import Desk, desk_of
from docjury.review.labels import labels

__all__ = ["Change", "Review", "correct", "open_review", "person"]
Json = dict[str, Any]
"""What users get, as the HTTP API has it."""


def _page_size(desk: Desk) -> PageSize:
    limits = (desk.progress.about("commands") or [{}])[-1].get("settings", {}).get("limits", {})
    return PageSize(limits.get("page_pixels", 2_000_000), limits.get("page_side"))


def _write_report(desk: Desk, output: Output) -> None:
    output.write_index(_page_size(desk), None)


def _totals(desk: Desk) -> Json:
    return desk.standing.totals()._asdict() | {"revision": desk.standing.revision}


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

    def summary(self) -> Json:
        """The rows by status, what is left to review, and the files that failed with their causes."""
        with desk_of(self.out) as desk:
            names, failures = list(desk.overlay.schemas), [one._asdict() for one in desk.failures(200)]
            return _totals(desk) | {"schema": next(iter(names), None), "schemas": names, "failures": failures}

    def queue(
        self, after: tuple[float, int] | None = None, limit: int = 50, *, everything: bool = False
    ) -> Json:
        """The `items` to review, the most doubtful first. `after` is the `doubt` and the `id` of one of them."""
        with desk_of(self.out) as desk:
            items = desk.queue(after, limit, everything=everything)
            return _totals(desk) | {"items": [one._asdict() for one in items]}

    def item(self, item: int) -> Json:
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
    ) -> Json:
        """Log the changes and return the item, with their numbers as `made`.

        With the item's `version`, a change that came between is a `Conflict`.
        """
        with desk_of(self.out) as desk:
            made = desk.decide(item, list(map(Change.model_validate, changes)), person(by), note, version)
            return self.item(item) | {"made": made}

    def draw_sample(
        self,
        size: int | None = None,
        *,
        bound: float | None = None,
        confidence: float | None = None,
        again: bool = False,
        by: str | None = None,
    ) -> None:
        """Draw values to check, by default as many as `bound` needs. A further sample needs `again`."""
        with desk_of(self.out) as desk:
            sign_off.draw(desk, size, bound, confidence, person(by), again=again)

    def sign_off(self, bound: float | None = None, confidence: float | None = None) -> Json:
        """Its `state`, the latest `sample` with its `upper_bound`, and the `next_size` that `bound` needs."""
        with desk_of(self.out) as desk:
            return sign_off.sign_off(desk, bound, confidence).model_dump(mode="json")

    def sign(self, *, by: str | None = None, note: str | None = None) -> None:
        """Sign the job as it is now, once no doubt is left and its sample is checked."""
        with desk_of(self.out) as desk:
            sign_off.sign(desk, person(by), note)

    def write(self, *, report: bool = False) -> None:
        """Bring the output's files up to date with the decisions. With `report` it gets a page, if it has none."""
        with desk_of(self.out) as desk:
            output = Output(self.out, desk.progress, report=report)
            output.keep_index()
            output.write_table()
            _write_report(desk, output)

    def export(self, path: Path, confidence: float | None = None) -> list[Path]:
        """By the file's ending: `.xlsx`, `.csv` or `.jsonl`, `.audit.json`, `.labels.jsonl`, or `.html`.

        The page has a picture for every row, where the output's own has those of the rows in doubt.
        """
        with desk_of(self.out) as desk:
            if path.suffix.lower() == ".html":
                export_index(desk.progress, path, _page_size(desk))
                return [path]
            if path.name.endswith((".json", ".labels.jsonl")):
                lines = (f"{json.dumps(line)}\n" for line in labels(desk))
                with disk.replacing(path) as file:
                    file.writelines(
                        part.encode()
                        for part in (audit_trail(desk, confidence) if path.suffix == ".json" else lines)
                    )
                return [path]
            return export_table(desk.progress, path)

    def labels(self) -> Iterator[Json]:
        """The decided values, as lines for `docjury eval`."""
        with desk_of(self.out) as desk:
            yield from labels(desk)

    def audit_trail(self, confidence: float | None = None) -> Iterator[str]:
        """One JSON object, in pieces."""
        with desk_of(self.out) as desk:
            yield from audit_trail(desk, confidence)


def open_review(out: str | PathLike[str], *, password: str | None = None) -> Review:
    """Open a job's output, to go through its queue and sign it off. `password` is that of its locked PDFs."""
    opened = Review(out)
    opened.summary()
    if password:
        opened.unlock(password)
    return opened


def _take_back(desk: Desk, ids: Sequence[int], numbers: Sequence[int]) -> None:
    def undone(one: Decision) -> Undo:
        about = one.model_dump(include=set(Decision.model_fields), exclude_unset=True)
        return Undo(**about | {"action": "undo", "note": "The output could not be written."}, old=one.number)

    for item in map(desk.item, ids):
        desk.log.append(item.entry([undone(one) for one in item.decisions if one.number in numbers]))


def correct(
    out: str | PathLike[str],
    file: str | PathLike[str],
    values: Mapping[str, Any] | None = None,
    *,
    by: str | None = None,
    note: str | None = None,
    page: int | None = None,
    password: str | None = None,
) -> list[Json]:
    """Decide on a file's values in a job's output, write the output again, and return the file's records.

    `values` has a field's right value, None for an absent one, or `...` to confirm it. A cell is named as
    `line_items.2.amount`. `page` chooses among a file's documents. Decisions on a locked PDF need its `password`.
    It applies whole or not at all, and waits for another that is at work on the output.
    """
    opened = Review(out)
    with desk_of(opened.out, password) as desk, desk.progress.deciding, desk.progress.writing:
        desk.unlock(desk.of_file(os.fspath(file)), password)
        output = Output.for_a_decision(opened.out, desk.progress)
        output.keep_index()
        pairs = changed(desk.of_file(os.fspath(file)), values or {}, Which(page), person(by), note)
        ids, numbers = [item.id for item, _ in pairs], store(pairs)
        try:
            output.write_table()
        except BaseException:
            _take_back(desk, ids, numbers)
            raise
        _write_report(desk, output)
        return [record for one in ids for record in opened.item(one)["records"]]
