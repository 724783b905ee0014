"""Laying decisions over what the model gave, which itself stays as it is. The checks then run again."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from docjury.decisions.log import Decision, any_sealed, in_force, open_log
from docjury.extraction.checks import as_checks, check_digits, outcomes
from docjury.extraction.judging import blank_cell
from docjury.extraction.status import cells_of, status_of
from docjury.schemas.model import Schema, visible

Record = dict[str, Any]
TableRow = dict[str, dict[str, Any]]
ON_A_VALUE = ("confirm", "correct", "absent")
_SEALED = "A person's decisions on this locked PDF are left out. Give the password that they were made with."
_NO_RULES = ("rows of ", "attachment = page", "split", "model", "reading")


def place_of(schema: Schema, table: str, row: TableRow) -> list[float] | None:
    """The page and the height of a row's key cell, by which it is known after a rerun."""
    cells = [row.get(schema.tables[table].key), *row.values()]
    first = next((item for cell in cells if cell for item in cell["evidence"]), None)
    return first and [
        first["page"],
        round((first["box"][1] + first["box"][3]) / 2, 4),
        first["box"][3] - first["box"][1],
    ]


def _reviewed(cell: Mapping[str, Any], decision: Decision) -> dict[str, Any]:
    return blank_cell() | dict(cell) | {"status": "reviewed", "reviewed_by": decision["by"]}


class _Reviewed:
    """One record as decisions change it."""

    def __init__(self, schema: Schema, record: Record) -> None:
        self.schema, self.record = schema, copy.deepcopy(record)
        self.ids = {
            name: [self._id(name, at, row) for at, row in enumerate(rows)]
            for name, rows in record["tables"].items()
        }
        self.places = {
            name: [place_of(schema, name, row) if name in schema.tables else None for row in rows]
            for name, rows in record["tables"].items()
        }
        self.terms = {
            name: list(record.get("terms", {}).get(name) or [{} for _ in rows])
            for name, rows in record["tables"].items()
        }
        self.accepted: dict[str, str] = {}
        self.changed_tables: set[str] = set()

    def _id(self, table: str, at: int, row: TableRow) -> str:
        place = place_of(self.schema, table, row) if table in self.schema.tables else None
        return f"{place[0]}:{place[1]}" if place else "|".join(str(cell["answer"]) for cell in row.values())

    def _lists(self, table: str) -> list[list[Any]]:
        """All that has an entry for each row."""
        return [self.record["tables"][table], self.ids[table], self.places[table], self.terms[table]]

    def _find(self, table: str, row: Mapping[str, Any]) -> int | None:
        if row["id"] in self.ids[table]:
            return self.ids[table].index(row["id"])
        page, height, size = row["place"] or (0, 0, 0)
        level = (
            at
            for at, own in enumerate(self.places[table])
            if own and own[0] == page and abs(own[1] - height) < size / 2
        )
        return next(level, None)

    def _insert(self, table: str, row: Mapping[str, Any]) -> int:
        places = self.places[table]
        at = next(
            (at for at, own in enumerate(places) if own and row["place"] and own > row["place"]), len(places)
        )
        cells = {
            name: row["cells"].get(name) or blank_cell()
            for name in visible(self.schema.tables[table].columns)
        }
        for held, new in zip(
            self._lists(table), (copy.deepcopy(cells), row["id"], row["place"], {}), strict=True
        ):
            held.insert(at, new)
        return at

    def _on_a_row(self, decision: Decision) -> bool:
        table, _, column = decision["field"].partition(".")
        if table not in self.schema.tables or table not in self.ids:
            return False
        at = self._find(table, decision["row"])
        self.changed_tables.add(table)
        if decision["action"] == "remove_row":
            if at is not None:
                for held in self._lists(table):
                    del held[at]
            return True
        # A row that a person worked on stays, even if a later run has lost it.
        at = self._insert(table, decision["row"]) if at is None else at
        if column in self.record["tables"][table][at]:
            self.record["tables"][table][at][column] = _reviewed(decision["new"], decision)
        return True

    def apply(self, decision: Decision) -> None:
        action, record = decision["action"], self.record
        if "row" in decision:
            if not self._on_a_row(decision):
                return
        elif action in ON_A_VALUE:
            if decision["field"] not in record["fields"]:
                return
            record["fields"][decision["field"]] = _reviewed(decision["new"], decision)
        elif action == "accept_check":
            self.accepted[f"{decision['field']} {decision['old']}"] = decision["by"]
        elif action == "duplicate":
            record |= {"duplicate_of": decision["new"], "duplicate_decided": True}
        record["reviewed_by"] = decision["by"]

    def _values(self, cells: Mapping[str, Any], hidden: Mapping[str, Any]) -> dict[str, Any]:
        return {
            **hidden,
            **{name: cell["value"] for name, cell in cells.items() if cell["answer"] is not None},
        }

    def _checks(self) -> Iterator[dict[str, Any]]:
        """A failed check counts as seen once a person has decided on one of its values."""
        schema, record = self.schema, self.record
        terms = {name: value for name, value in record.get("terms", {}).items() if name in schema.fields}
        fields = self._values(record["fields"], terms)
        tables = {
            name: list(map(self._values, rows, self.terms[name])) for name, rows in record["tables"].items()
        }
        cells = dict(cells_of(record, first_row=0))
        by_rule = {rule: outcomes(rule, schema, fields, tables) for rule in schema.rules}
        by_rule |= {one.rule: [one] for one in check_digits(schema, fields)}
        failing: set[str] = set()
        for rule, found in by_rule.items():
            failed = [outcome for outcome in found if not outcome.holds]
            failing.update(place for outcome in failed for place in outcome.places)
            for at, check in enumerate(as_checks(rule, found)):
                places = failed[at].places if failed else ()
                by = next(
                    (
                        cells[place]["reviewed_by"]
                        for place in places
                        if cells.get(place, {}).get("reviewed_by")
                        and (failed[at].row is not None or "." not in place)
                    ),
                    None,
                )
                yield {**check, "reviewed_by": by} if by else dict(check)
        for place, cell in cells.items():
            if cell.get("held_by_a_check") and place not in failing:
                cell |= {"status": "answered", "reason": None, "rival": None, "held_by_a_check": False}
            elif cell["reason"] and place not in failing:
                cell["reason"] = re.sub(r"^The check .*? failed\. .*?\d\. (?=\w)", "", cell["reason"])

    def finished(self) -> Record:
        record = self.record
        others = [
            check
            for check in record["checks"]
            if check["rule"].startswith(_NO_RULES)
            and check["rule"].removeprefix("rows of ") not in self.changed_tables
        ]
        is_current = set(record["fields"]) == set(visible(self.schema.fields)) and set(
            record["tables"]
        ) == set(self.schema.tables)
        try:
            checks = [*self._checks(), *others] if is_current else record["checks"]
        except (
            KeyError,
            ValueError,
            ArithmeticError,
        ):  # The record is from a schema with other columns or types.
            checks = record["checks"]
        for check in checks:
            if by := self.accepted.get(f"{check['rule']} {check['detail']}"):
                check["reviewed_by"] = by
        record |= {"checks": checks, "row_ids": self.ids}
        return record | status_of(record)


def starts_decided(decisions: Sequence[Decision]) -> list[int] | None:
    """The first page of each document, where a person has said how the file splits."""
    return next((one["new"] for one in reversed(in_force(decisions)) if one["action"] == "split"), None)


def split_decided(sha: str, schema: str) -> list[int] | None:
    with open_log() as log:
        return starts_decided(log.about(sha, schema))


def awaits_split(records: Sequence[Record], decisions: Sequence[Decision]) -> bool:
    starts, pages = starts_decided(decisions), {page for record in records for page in record["pages"]}
    return starts is not None and {record["pages"][0] for record in records} != {min(pages), *starts} & pages


def in_doubt(record: Record, reason: str) -> Record:
    """The model's record, of which nothing is vouched for, since what people decided cannot be laid over it."""
    held = copy.deepcopy(record)
    for _, cell in cells_of(held):
        cell |= {"status": "needs_review", "reason": reason}
    return held | {"status": "needs_review", "reason": reason}


def decided_records(
    schema: Schema, records: Sequence[Record], decisions: Sequence[Decision], *, with_ids: bool = False
) -> list[Record]:
    if any_sealed(decisions):
        return [in_doubt(one, _SEALED) for one in decided_records(schema, records, [], with_ids=with_ids)]
    standing, is_split = in_force(decisions), starts_decided(decisions) is not None
    shown = []
    for record in records:
        own = [one for one in standing if one["action"] == "split" or one["page"] in record["pages"]]
        if not own and not with_ids:
            shown.append(record)
            continue
        reviewed = _Reviewed(schema, record)
        if is_split:
            reviewed.record["checks"] = [
                check for check in reviewed.record["checks"] if check["rule"] != "split"
            ]
        if awaits_split(records, decisions):
            detail = "A person has split the file otherwise. Run the job again to read it so"
            reviewed.record["checks"].append({"rule": "split", "outcome": "failed", "detail": detail})
        for decision in own:
            reviewed.apply(decision)
        done = reviewed.finished() if own else reviewed.record | {"row_ids": reviewed.ids}
        shown.append(done if with_ids else {key: value for key, value in done.items() if key != "row_ids"})
    return shown


def decided_answer(row: Mapping[str, Any], decisions: Sequence[Decision], out: str) -> dict[str, Any]:
    """A batch's row. Another batch may give the same name to another question, so there the text must match."""
    if any_sealed(decisions):
        return {**row, "status": "needs_review", "reason": _SEALED}
    own = [one for one in in_force(decisions) if one["question"] == row["question"] or one["out"] == out]
    if not own:
        return dict(row)
    cell = own[-1]["new"]
    place = cell["evidence"][0] if cell["evidence"] else dict.fromkeys(("page", "box", "quote"))
    support = "none" if not cell["evidence"] else row["support"] if own[-1]["action"] == "confirm" else "text"
    about = {"status": "reviewed", "reviewed_by": own[-1]["by"], "reason": None, "error": None, "rival": None}
    return {
        **row,
        "currency": None,
        "scale": None,
        "confidence": None,
        "support": support,
        **cell,
        **place,
        **about,
    }
