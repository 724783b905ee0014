"""What the extractor is asked for, and its reply as a reading."""

from collections.abc import Mapping
from typing import Any

from docjury.schemas.model import Field, Schema, visible
from docjury.verify.abstention import abstains


def _listed(fields: dict[str, Field], indent: str) -> list[str]:
    return [
        f"{indent}- {name}"
        + (
            f": {note}"
            if (note := ". ".join(filter(None, [field.description, " / ".join(field.labels)])))
            else ""
        )
        for name, field in visible(fields).items()
    ]


def in_words(schema: Schema) -> str:
    lines = _listed(schema.fields, "")
    for name, table in schema.tables.items():
        lines += [f"- {name}[]: {table.description}".rstrip(": "), *_listed(table.columns, "  ")]
    return "\n".join(lines)


def _object(fields: dict[str, Field], more: Mapping[str, Any]) -> dict[str, Any]:
    printed = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    properties = {**dict.fromkeys(visible(fields), printed), **more}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def constraint(schema: Schema) -> dict[str, Any]:
    """Each value is a string as it is printed, or null."""
    tables = {
        name: {"type": "array", "items": _object(table.columns, {})} for name, table in schema.tables.items()
    }
    return _object(schema.fields, tables)


def _values(fields: dict[str, Field], given: Mapping[str, Any]) -> dict[str, str]:
    texts = {
        name: " ".join(str(given[name]).split())
        for name in visible(fields)
        if isinstance(given.get(name), str | bool)
    }
    return {
        name: text[:2000].encode(errors="replace").decode()
        for name, text in texts.items()
        if text.lower() not in ("", "-", "null") and (fields[name].type == "yesno" or not abstains(text))
    }


def fields_and_tables(
    schema: Schema, reply: Mapping[str, Any]
) -> tuple[dict[str, str], dict[str, list[dict[str, str]]]]:
    tables = {}
    for name, table in schema.tables.items():
        rows = reply[name] if isinstance(reply.get(name), list) else []
        tables[name] = list(
            filter(None, (_values(table.columns, row) for row in rows if isinstance(row, dict)))
        )
    return _values(schema.fields, reply), tables
