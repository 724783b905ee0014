"""Records and decisions as 0.2.0 stored them, in today's form. What is stored stays as it is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import JsonValue

from docjury.decisions.row_ids import id_of_text
from docjury.records.pointers import pointer, put
from docjury.schemas.model import Field, Schema, path_of

_NO_RULES = ("rows of ", "attachment = page", "split", "model", "reading")


def _typed(field: Field, cell: Mapping[str, Any]) -> JsonValue:
    value: str | None = cell["value"]
    if value and field.stored_as == "boolean":
        return value == "true"
    if value and field.stored_as in ("number", "integer"):
        with suppress(ArithmeticError):
            number = Decimal(value)
            return int(number) if number == number.to_integral_value() else float(number)
    return cell["answer"] if value is None else value


def _kind(rule: str) -> str | None:
    if rule.startswith(_NO_RULES):
        return "missing_row" if rule.startswith("rows of ") else "split" if rule == "split" else None
    return "check_digits" if rule.startswith("check digits of ") else "rule"


def current_record(record: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """With its `data`, its cells' `path` and its checks' `kind`. It has no readings."""
    if record.get("data") or record.get("readings"):
        return record
    data: JsonValue = {}

    def placed(cells: Mapping[str, Any], fields: Mapping[str, Field], start: str) -> dict[str, Any]:
        own = {}
        for name, cell in cells.items():
            field = fields.get(name, Field())
            path = pointer(path_of(name, field), start)
            own[name] = {"basis": None, **cell, "path": path}
            put(data, path, _typed(field, cell))
        return own

    fields, tables = placed(record["fields"], schema.fields, ""), {}
    for name, rows in record["tables"].items():
        table = schema.tables.get(name)
        start = pointer(path_of(name, table) if table else [name])
        if not (table and table.parent):
            put(data, start, [{} for _ in rows])
        tables[name] = [
            placed(row, table.columns if table else {}, pointer([at], start)) for at, row in enumerate(rows)
        ]
    checks = [{"kind": _kind(check["rule"]), **check} for check in record["checks"]]
    return record | {"fields": fields, "tables": tables, "checks": checks, "data": data}


def _current_id(row: str) -> str:
    """A row without a place was known by its values."""
    return row if re.fullmatch(r"\d+:[\d.]+|added \w+", row) else id_of_text(row)


def _current_drawn(drawn: dict[str, Any]) -> dict[str, Any]:
    if drawn["cell"] == drawn["name"] or not (found := re.fullmatch(r"(\S+) (.*) (\S+)", drawn["cell"])):
        return drawn | {"field": drawn["cell"], "rows": []}
    table, row, column = found[1], _current_id(found[2]), found[3]
    return drawn | {"cell": f"{table} {row} {column}", "field": f"{table}.{column}", "rows": [[table, row]]}


def current_decision(decision: dict[str, Any]) -> dict[str, Any]:
    """It keeps its `format`, since a decision of format 1 also accepted the failed checks that it touched."""
    if decision.get("format") != 1:
        return decision
    if row := decision.get("row"):
        own = row | {"id": _current_id(row["id"])}
        return decision | {"table": decision["field"].partition(".")[0], "row": own}
    if decision["action"] == "sample":
        return decision | {
            "new": decision["new"] | {"values": list(map(_current_drawn, decision["new"]["values"]))}
        }
    return decision
