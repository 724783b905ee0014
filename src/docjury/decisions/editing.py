"""Making each decision on a draft, in the cell that the person meant or else not at all."""

from collections.abc import Iterator, Sequence

from docjury.decisions.draft import Draft, Line, Slot, exact
from docjury.decisions.model import (
    AddRow,
    Content,
    Decision,
    Definition,
    Mention,
    OnValue,
    RemoveRow,
    Step,
    is_same_region,
    steps_of,
)
from docjury.decisions.row_ids import distinct, paired, place_of
from docjury.documents.types import Box
from docjury.records.record import Cell, Record, Rival
from docjury.schemas.model import FIGURES, visible

_EMPTY = "This row was added and has no value. Type its values, or remove it."
_LOST = "A person worked on this row, but the latest reading lacks it. Check it, or remove it."


def definition_of(line: Line, name: str) -> Definition:
    field, beside = line.slots[name].field, [own for own in line.cells if own != name]
    return Definition(
        type=field.type, description=field.description, read=line.slots[name].read.value, beside=beside
    )


def _overlaps(decision: Decision, record: Record) -> bool:
    one, other = decision.region, record.region
    is_elsewhere = one and other and not is_same_region(one, other) and not is_same_region(other, one)
    return not is_elsewhere and not set(decision.pages_in_view).isdisjoint(record.pages)


def _is_same_value(one: Content, other: Content | Cell) -> bool:
    return one.value == other.value and (one.answer is None) == (other.answer is None)


class Editor:
    def __init__(self, draft: Draft, decisions: Sequence[Decision]) -> None:
        """Makes them all. `decisions` are those in force on the draft's file, under its schema."""
        self.draft, self.record, self.schema = draft, draft.record, draft.schema
        self.applied: dict[int, Step] = {}
        steps = [one for one in steps_of(decisions) if _overlaps(one, self.record)]
        self._lines: dict[tuple[str, str], Line] = {}
        self._homes = {one.row.id: one.anchor.page for one in reversed(steps) if one.row and one.anchor}
        """An added row is on the page that prints its values."""
        self._pair_rows(steps)
        for step in steps:
            if self._on_a_row(step, step.row) if step.row else self._on_a_field(step):
                self.applied[step.number] = step
        for table in draft.lines:
            for line in (one for one in draft.rows(table) if one.is_added and one.cells):
                if all(line.slots[name].now.answer is None for name in line.cells):
                    line.slots[self.schema.tables[table].key].doubt = _EMPTY

    def _table(self, step: Step) -> str | None:
        """A table that was renamed is the only one with its columns."""
        if not step.row or step.table in self.schema.tables:
            return step.table
        tables = self.schema.tables.items()
        alike = [name for name, one in tables if visible(one.columns).keys() == step.row.cells.keys()]
        return alike[0] if len(alike) == 1 else None

    def _added_rows(self, steps: Sequence[Step]) -> Iterator[tuple[str, Mention, list[str]]]:
        """Each as it was filled in, since a later reading may have it too, among rows that were not `beside` it."""
        values = [one for one in steps if isinstance(one, OnValue) and one.action != "turn_signs"]
        for added in (one for one in steps if isinstance(one, AddRow)):
            row, table = added.row, self._table(added)
            if table and added.beside is not None:
                cells = {one.name: one.new for one in values if one.row and one.row.id == row.id}
                place = row.place or place_of(cells, self.schema.tables[table].key)
                yield table, row.model_copy(update={"cells": cells, "place": place}), added.beside

    def _pair_rows(self, steps: Sequence[Step]) -> None:
        named: dict[str, dict[str, Mention]] = {name: {} for name in self.schema.tables}
        for step in (one for one in steps if one.row):
            for row in (step.row, step.after):
                for table in reversed(self.schema.lineage(self._table(step))):
                    if row and not row.is_added:
                        named[table].setdefault(row.id, row)
                    row = row.parent if row else None
        beside = {}
        for table, added, there in self._added_rows(steps):
            named[table][added.id], beside[added.id] = added, there
        for table, lines in self.draft.lines.items():
            mentions = list(named[table].values())
            pairs = paired(mentions, [one.mention for one in lines], beside) if mentions else {}
            others = distinct((one.id for at, one in enumerate(lines) if at not in pairs), named[table])
            for at, line in enumerate(lines):
                line.id = pairs[at] if at in pairs else next(others)
                self._lines[table, line.id] = line

    def _holds(self, page: float | None, box: Box | None) -> bool:
        region = self.record.region
        return page in self.record.pages and not (region and box and not is_same_region(box, region))

    def _is_home_of(self, row: Mention, step: Step) -> bool:
        """Whether a row that the reading lacks belongs to this document."""
        if step.is_about(self.record):
            return True
        if place := row.place or (None if row.id in self._homes else (step.after or row).place):
            return self._holds(place[0], (place[3], place[1], place[3], place[1]) if place[3:] else None)
        return row.is_added and self._holds(self._homes.get(row.id, step.page), None)

    def _position(self, table: str, row: Mention, step: Step) -> int:
        lines = self.draft.lines[table]
        if isinstance(step, AddRow) and step.beside is not None and row is step.row:
            if step.after is None:
                return 0
            if before := self._lines.get((table, step.after.id)):
                return lines.index(before) + 1
        place = row.place or (step.after or row).place
        return next(
            (at for at, one in enumerate(lines) if one.place and place and one.place > place), len(lines)
        )

    def _line(self, table: str, row: Mention, step: Step) -> Line | None:
        """A row that a person worked on stays, even if a later reading has lost it."""
        if line := self._lines.get((table, row.id)):
            return line
        is_adding, above = isinstance(step, AddRow) and row is step.row, self.schema.tables[table].parent
        if not self._is_home_of(row, step) or (row.is_added and not is_adding):
            return None
        parent = self._line(above, row.parent, step) if above and row.parent else None
        if above and not parent:
            return None
        line = self._lines[table, row.id] = self.draft.blank_line(table, parent)
        line.id, line.place, line.is_added = row.id, row.place, row.is_added
        for name, cell in row.cells.items():
            if (slot := line.slots.get(name)) and cell.answer is not None:
                slot.read = slot.read.model_copy(update=dict(Content.of(cell)))
                slot.given, slot.doubt = cell.value or cell.answer, _LOST
        self.draft.lines[table].insert(self._position(table, row, step), line)
        return line

    def _on_a_row(self, step: Step, row: Mention) -> bool:
        if not (table := self._table(step)):
            return False
        if step.action in ("remove_row", "turn_signs"):
            line = self._lines.get((table, row.id))
        else:
            line = self._line(table, row, step)
        if line is None:
            return False
        if isinstance(step, OnValue):
            return self._on_a_cell(line, step)
        line.is_removed = isinstance(step, RemoveRow)
        return True

    def _on_a_field(self, step: Step) -> bool:
        """Once the file is split otherwise, only the page that prints a value says whose it is."""
        assert isinstance(step, OnValue)
        head, anchor = self.draft.head, step.anchor
        if step.is_about(self.record):
            return self._on_a_cell(head, step)
        if anchor and not self._holds(anchor.page, anchor.box):
            return False
        if step.name not in head.cells or step.action == "turn_signs":
            return bool(anchor) and self._on_a_cell(head, step)
        is_a_part = set(self.record.pages) <= set(step.pages or ())
        if anchor and (is_a_part or _is_same_value(step.new, head.slots[step.name].read)):
            return self._on_a_cell(head, step)
        self._ask(head.slots[step.name], step, "before the file was split otherwise")
        return False

    @staticmethod
    def _ask(slot: Slot, step: OnValue, when: str) -> None:
        """What may not be meant for this cell is offered as its rival."""
        new = step.new
        if not _is_same_value(new, slot.now):
            said = "absent" if new.answer is None else f'"{new.answer[:120]}"'
            slot.doubt = f"{step.by} decided on {said} {when}. Check whether that holds here."
            where = new.evidence[0].model_dump() if new.evidence else {}
            slot.decision, slot.rival = None, Rival(answer=new.answer, value=new.value, **where)

    def _renamed(self, line: Line, step: OnValue) -> str | None:
        """The field that is new since, and has the description or was read as the one that is gone."""
        old = step.definition
        new = {
            own: line.slots[own]
            for own in line.cells
            if not old or (own not in old.beside and line.slots[own].field.type == old.type)
        }
        known = {old.read if old else step.old.value, step.new.value} - {None}
        described = [
            own for own, slot in new.items() if old and slot.field.description == old.description != ""
        ]
        alike = described or [own for own, slot in new.items() if slot.read.value in known]
        if len(alike) == 1 and old:
            return alike[0]
        for own in alike or (new if old else ()):
            self._ask(new[own], step, f"for {step.name}, which the schema no longer has")
        return None

    def _on_a_cell(self, line: Line, step: OnValue) -> bool:
        if not (own := step.name if step.name in line.cells else self._renamed(line, step)):
            return False
        slot, new = line.slots[own], step.new
        if step.action == "turn_signs":
            slot.sign = (-1 if (new.value or "").startswith("-") else 1) * (slot.field.type in FIGURES)
            return True
        if new.answer and slot.field.type in (*FIGURES, "date") and not exact(new.value, slot.field.type):
            self._ask(slot, step, "while the field had another type")
            return False
        slot.decision, slot.sign, slot.doubt, slot.rival = step, 0, None, None
        return True
