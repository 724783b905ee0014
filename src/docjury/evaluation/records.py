"""Scoring extracted records against labelled ones."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import TypedDict, get_args

from docjury.documents.spelling import likeness, plain
from docjury.evaluation.gold import Gold
from docjury.records.record import Basis, Cell, Record
from docjury.schemas.model import FIGURES, Field, Schema, Table, visible

_SAME_WORDS = 0.8


def is_right(name: str, field: Field, cell: Cell | None, gold: object) -> bool:
    """Figures, dates and codes must be equal, a discount whatever its sign. Words need a likeness of 0.8."""
    value = cell.value if cell else None
    if gold is None or not value:
        return gold is None and not (cell and cell.answer)
    if field.type in FIGURES:
        try:
            ours, theirs = Decimal(value), Decimal(str(gold))
        except InvalidOperation:
            return False
        return abs(ours) == abs(theirs) if (field.like or name) == "discount" else ours == theirs
    if field.type in ("text", "name"):
        return likeness(value, str(gold)) >= _SAME_WORDS
    return plain(value) == plain(str(gold))


def _pairs(
    columns: Mapping[str, Field], rows: Sequence[Mapping[str, Cell]], gold: Sequence[Mapping[str, object]]
) -> Iterator[tuple[int, int, dict[str, bool]]]:
    """Rows matched one to one, the wholly right first, each with which of its labelled cells are right."""
    scored = []
    for place, wanted in enumerate(gold):
        for at, row in enumerate(rows):
            right = {
                name: is_right(name, columns[name], row.get(name), value)
                for name, value in wanted.items()
                if name in columns
            }
            if any(right.values()):
                scored.append(
                    (not all(right.values()), -sum(right.values()), abs(at - place), at, place, right)
                )
    ours, theirs = set(), set()
    for *_, at, place, right in sorted(scored, key=lambda one: one[:5]):
        if at not in ours and place not in theirs:
            ours.add(at)
            theirs.add(place)
            yield at, place, right


@dataclass
class _Tally:
    counts: Counter[str]
    wrong: list[str]

    def cell(self, place: str, cell: Cell | None, right: bool, wanted: object) -> None:
        answered = bool(cell and cell.status in ("answered", "reviewed"))
        self.counts.update(answered=answered, answered_right=answered and right)
        if cell and (basis := cell.basis):
            self.counts.update({f"basis_{basis}": 1, f"basis_{basis}_right": right})
        if not right:
            self.wrong.append(f"{place}: {cell and cell.value!r} for {wanted!r}{' (answered)' * answered}")

    def table(self, name: str, table: Table, rows: list[dict[str, Cell]], wanted: list[Gold]) -> None:
        columns = visible(table.columns)
        labelled = {own for row in wanted for own in row} & columns.keys()
        cells = sum(len(row.keys() & labelled) for row in wanted)
        self.counts.update(rows=len(rows), gold_rows=len(wanted), cells=cells)
        pairs = list(_pairs(columns, rows, wanted))
        for at, place, rights in pairs:
            self.counts.update(rows_right=all(rights.values()))
            for own, right in rights.items():
                self.cell(f"{name}.{at + 1}.{own}", rows[at].get(own), right, wanted[place][own])
        for at in sorted(set(range(len(rows))) - {at for at, _, _ in pairs}):
            for own in sorted(labelled):
                if rows[at][own].answer:
                    self.cell(f"{name}.{at + 1}.{own}", rows[at][own], False, None)
        lacking = sorted(set(range(len(wanted))) - {place for _, place, _ in pairs})
        self.wrong += [f"{name}: lacks {wanted[place]}" for place in lacking]


def tally(schema: Schema, record: Record | None, gold: Gold) -> tuple[Counter[str], list[str]]:
    """One document's counts, and its mistakes in words. What `gold` has no key for is not scored."""
    so_far = _Tally(Counter(documents=1), [])
    counts, wrong = so_far.counts, so_far.wrong
    for name, wanted in gold.get("fields", {}).items():
        if name in visible(schema.fields):
            cell = record.fields.get(name) if record else None
            right = is_right(name, schema.fields[name], cell, wanted)
            counts.update(fields=1, fields_right=right, cells=1)
            so_far.cell(name, cell, right, wanted)
    for name, table in schema.tables.items():
        if wanted_rows := gold.get(name):
            so_far.table(name, table, record.tables.get(name, []) if record else [], wanted_rows)
    if record:
        failed = [check.kind for check in record.checks if check.outcome == "failed"]
        sums = [kind for kind in failed if kind not in ("check_digits", "attachment")]
        is_untouched = record.status == "answered"
        counts.update(
            untouched=is_untouched,
            untouched_wrong=is_untouched and bool(wrong),
            right_documents=not wrong,
            right_but_failed=bool(failed and not wrong),
            right_but_sums_failed=bool(sums and not wrong),
        )
    return counts, wrong


class OfABasis(TypedDict):
    cells: int
    right: float | None


class RecordFigures(TypedDict):
    """Shares are percentages."""

    documents: int
    score: float | None
    row_f1: float | None
    answered: float | None
    answered_right: float | None
    untouched: float | None
    untouched_wrong: int
    basis: dict[str, OfABasis]
    calls: float
    failed: int
    counts: dict[str, int]


def figures(counts: Counter[str]) -> RecordFigures:
    def share(part: float, whole: float) -> float | None:
        return round(100 * part / whole, 1) if whole else None

    return {
        "documents": counts["documents"],
        "score": share(counts["fields_right"], counts["fields"]),
        "row_f1": share(2 * counts["rows_right"], counts["rows"] + counts["gold_rows"]),
        "answered": share(counts["answered"], counts["cells"]),
        "answered_right": share(counts["answered_right"], counts["answered"]),
        "untouched": share(counts["untouched"], counts["documents"]),
        "untouched_wrong": counts["untouched_wrong"],
        "basis": {
            basis: {"cells": cells, "right": share(counts[f"basis_{basis}_right"], cells)}
            for basis in get_args(Basis)
            if (cells := counts[f"basis_{basis}"])
        },
        "calls": round(counts["calls"] / counts["documents"], 2),
        "failed": counts["failed"],
        "counts": {key: int(count) for key, count in sorted(counts.items())},
    }
