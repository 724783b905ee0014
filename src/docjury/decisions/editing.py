"""Making each decision on a draft, in the cell that the person meant or else not at all."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from docjury.decisions.draft import Draft, Line, Slot, Stored, essence, exact
from docjury.decisions.log import Decision
from docjury.decisions.row_ids import Mention, distinct, paired, place_of
from docjury.documents.types import inside
from docjury.schemas.model import FIGURES, visible

ON_A_VALUE = ("confirm", "correct", "absent")
_EMPTY = "This row was added and has no value. Type its values, or remove it."
_LOST = "A person worked on this row, but the latest reading lacks it. Check it, or remove it."


def definition_of(line: Line, name: str) -> Stored:
    field = line.slots[name].field
    about = {"type": field.type, "description": field.description, "read": line.slots[name].read["value"]}
    return about | {"beside": [own for own in line.cells if own != name]}


def _is_same_region(one: Sequence[float] | None, other: Sequence[float] | None) -> bool:
    return inside((one[0], one[1], one[2], one[3]), other) if one and other else not one and not other


def is_about(decision: Decision, record: Mapping[str, Any]) -> bool:
    """Whether it was made on this very document."""
    if "pages" not in decision:
        return decision["page"] in record["pages"]
    return decision["pages"] == record["pages"] and _is_same_region(decision["region"], record.get("region"))


def _overlaps(decision: Decision, record: Mapping[str, Any]) -> bool:
    one, other = decision.get("region"), record.get("region")
    is_elsewhere = one and other and not _is_same_region(one, other) and not _is_same_region(other, one)
    return not is_elsewhere and not set(decision.get("pages", [decision["page"]])).isdisjoint(record["pages"])


def steps_of(decisions: Sequence[Decision]) -> Iterator[Decision]:
    """Turning signs is one decision, with a step for each cell."""
    for one in decisions:
        if one["action"] == "turn_signs":
            yield from (one | cell for cell in one["new"])
        elif "row" in one or one["action"] in ON_A_VALUE:
            yield one


def _is_same_value(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return bool(one["value"] == other["value"] and (one["answer"] is None) == (other["answer"] is None))


class Editor:
    def __init__(self, draft: Draft, decisions: Sequence[Decision]) -> None:
        """Makes them all. `decisions` are those in force on the draft's file."""
        self.draft, self.record, self.schema = draft, draft.record, draft.schema
        self.applied: dict[int, Decision] = {}
        steps = [one for one in steps_of(decisions) if _overlaps(one, self.record)]
        self._lines: dict[tuple[str, str], Line] = {}
        self._homes = self._pages_of_rows(steps)
        self._pair_rows(steps)
        for step in steps:
            if self._on_a_row(step) if "row" in step else self._on_a_field(step):
                self.applied[step["number"]] = step
        for table in draft.lines:
            for line in (one for one in draft.rows(table) if one.is_added and one.cells):
                if all(line.slots[name].now["answer"] is None for name in line.cells):
                    line.slots[self.schema.tables[table].key].doubt = _EMPTY

    @staticmethod
    def _pages_of_rows(steps: Sequence[Decision]) -> dict[str, float]:
        """An added row is on the page that prints its values."""
        return {
            one["row"]["id"]: one["anchor"]["page"]
            for one in reversed(steps)
            if "row" in one and "anchor" in one
        }

    def _table(self, step: Decision) -> str | None:
        """A table that was renamed is the only one with its columns."""
        if step["table"] in self.schema.tables:
            return step["table"]
        tables = self.schema.tables.items()
        alike = [name for name, one in tables if visible(one.columns).keys() == step["row"]["cells"].keys()]
        return alike[0] if len(alike) == 1 else None

    def _added_rows(self, steps: Sequence[Decision]) -> Iterator[tuple[str, Mention]]:
        """Each as it was filled in, since a later reading may have it too, among rows that were not `beside` it."""
        for added in (one for one in steps if one["action"] == "add_row"):
            row, table = added["row"], self._table(added)
            if table and "beside" in added:
                own = (
                    one
                    for one in steps
                    if one["action"] in ON_A_VALUE and one.get("row", {}).get("id") == row["id"]
                )
                cells = {one["field"][len(one["table"]) + 1 :]: one["new"] for one in own}
                place = row["place"] or place_of(cells, self.schema.tables[table].key)
                yield table, row | {"cells": cells, "place": place, "beside": added["beside"]}

    def _pair_rows(self, steps: Sequence[Decision]) -> None:
        named: dict[str, dict[str, Mention]] = {name: {} for name in self.schema.tables}
        for step in (one for one in steps if "row" in one):
            for row in (step["row"], step.get("after")):
                for table in reversed(self.schema.lineage(self._table(step))):
                    if row and not row["id"].startswith("added"):
                        named[table].setdefault(row["id"], row)
                    row = row and row.get("parent")
        for table, added in self._added_rows(steps):
            named[table][added["id"]] = added
        for table, lines in self.draft.lines.items():
            pairs = (
                paired(list(named[table].values()), [one.mention for one in lines]) if named[table] else {}
            )
            others = distinct((one.id for at, one in enumerate(lines) if at not in pairs), named[table])
            for at, line in enumerate(lines):
                line.id = pairs[at] if at in pairs else next(others)
                self._lines[table, line.id] = line

    def _holds(self, page: float, box: Sequence[float] | None) -> bool:
        region = self.record.get("region")
        return page in self.record["pages"] and not (region and box and not _is_same_region(box, region))

    def _is_home_of(self, row: Mention, step: Decision) -> bool:
        """Whether a row that the reading lacks belongs to this document."""
        if is_about(step, self.record):
            return True
        if place := row["place"] or (
            None if row["id"] in self._homes else (step.get("after") or row)["place"]
        ):
            return self._holds(place[0], [place[3], place[1]] * 2 if len(place) > 3 else None)
        is_added = row["id"].startswith("added")
        return is_added and self._holds(self._homes.get(row["id"], step["page"]), None)

    def _position(self, table: str, row: Mention, step: Decision) -> int:
        lines = self.draft.lines[table]
        if "after" in step and row is step["row"]:
            if step["after"] is None:
                return 0
            if before := self._lines.get((table, step["after"]["id"])):
                return lines.index(before) + 1
        place = row["place"] or (step.get("after") or row)["place"]
        return next(
            (at for at, one in enumerate(lines) if one.place and place and one.place > place), len(lines)
        )

    def _line(self, table: str, row: Mention, step: Decision) -> Line | None:
        """A row that a person worked on stays, even if a later reading has lost it."""
        if line := self._lines.get((table, row["id"])):
            return line
        is_added, above = row["id"].startswith("added"), self.schema.tables[table].parent
        if not self._is_home_of(row, step) or (
            is_added and (step["action"] != "add_row" or row is not step["row"])
        ):
            return None
        parent = self._line(above, row["parent"], step) if above and "parent" in row else None
        if above and not parent:
            return None
        line = self._lines[table, row["id"]] = self.draft.blank_line(table, parent)
        line.id, line.place, line.is_added = row["id"], row["place"], is_added
        for name, cell in row["cells"].items():
            if (slot := line.slots.get(name)) and cell["answer"] is not None:
                slot.read, slot.given, slot.doubt = (
                    slot.read | essence(cell),
                    cell["value"] or cell["answer"],
                    _LOST,
                )
        self.draft.lines[table].insert(self._position(table, row, step), line)
        return line

    def _on_a_row(self, step: Decision) -> bool:
        if not (table := self._table(step)):
            return False
        if step["action"] in ("remove_row", "turn_signs"):
            line = self._lines.get((table, step["row"]["id"]))
        else:
            line = self._line(table, step["row"], step)
        if line and step["action"] in ("add_row", "remove_row"):
            line.is_removed = step["action"] == "remove_row"
            return True
        return line is not None and self._on_a_cell(line, step["field"][len(step["table"]) + 1 :], step)

    def _on_a_field(self, step: Decision) -> bool:
        """Once the file is split otherwise, only the page that prints a value says whose it is."""
        name, head = step["field"], self.draft.head
        if is_about(step, self.record):
            return self._on_a_cell(head, name, step)
        if (anchor := step.get("anchor")) and not self._holds(anchor["page"], anchor["box"]):
            return False
        if name not in head.cells or step["action"] == "turn_signs":
            return bool(anchor) and self._on_a_cell(head, name, step)
        is_a_part = set(self.record["pages"]) <= set(step.get("pages", ()))
        if anchor and (is_a_part or _is_same_value(step["new"], head.slots[name].read)):
            return self._on_a_cell(head, name, step)
        self._ask(head.slots[name], step, "before the file was split otherwise")
        return False

    @staticmethod
    def _ask(slot: Slot, step: Decision, when: str) -> None:
        """What may not be meant for this cell is offered as its rival."""
        new = step["new"]
        if not _is_same_value(new, slot.now):
            said = "absent" if new["answer"] is None else f'"{new["answer"][:120]}"'
            slot.doubt = f"{step['by']} decided on {said} {when}. Check whether that holds here."
            where = new["evidence"][0] if new["evidence"] else dict.fromkeys(("page", "box", "quote"))
            slot.decision, slot.rival = None, {"answer": new["answer"], "value": new["value"], **where}

    def _renamed(self, line: Line, name: str, step: Decision) -> str | None:
        """The field that is new since, and has the description or was read as the one that is gone."""
        old = step.get("definition") or {
            "read": (step["old"] or {}).get("value"),
            "description": "",
            "beside": None,
        }
        new = {
            own: line.slots[own]
            for own in line.cells
            if own not in (old["beside"] or ())
            and line.slots[own].field.type == old.get("type", line.slots[own].field.type)
        }
        known = {old["read"], step["new"]["value"]} - {None}
        described = [own for own, slot in new.items() if slot.field.description == old["description"] != ""]
        alike = described or [own for own, slot in new.items() if slot.read["value"] in known]
        if len(alike) == 1 and old["beside"] is not None:
            return alike[0]
        for own in alike or (new if old["beside"] is not None else ()):
            self._ask(new[own], step, f"for {name}, which the schema no longer has")
        return None

    def _on_a_cell(self, line: Line, name: str, step: Decision) -> bool:
        if not (own := name if name in line.cells else self._renamed(line, name, step)):
            return False
        slot, new = line.slots[own], step["new"]
        if step["action"] == "turn_signs":
            slot.sign = (-1 if new["value"].startswith("-") else 1) * (slot.field.type in FIGURES)
            return True
        if (
            new["answer"]
            and slot.field.type in (*FIGURES, "date")
            and not exact(new["value"], slot.field.type)
        ):
            self._ask(slot, step, "while the field had another type")
            return False
        slot.decision, slot.sign, slot.doubt, slot.rival = step, 0, None, None
        return True
