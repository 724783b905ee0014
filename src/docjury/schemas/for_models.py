"""What a model is told of a schema: the constraint on its reply, and an outline for its prompt."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from docjury.prompts import phrase
from docjury.schemas.model import Field, Schema, path_of
from docjury.schemas.shapes import joined

_UNTOLD = {"path": None, "required": False}
"""What a model is not told of a field, so that it sets no two objects apart."""
_TEXT = {"type": "string"}
_MAP = {"type": "object", "additionalProperties": True}
# Servers do not agree on what an empty schema allows, so each form is spelt out.
_FREE: dict[str, dict[str, Any]] = {
    "string": _TEXT,
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "object": _MAP,
    "array": {"type": "array", "items": {"anyOf": [_TEXT, {"type": "number"}, _MAP]}},
}


@dataclass
class _Object:
    keys: "dict[str, _Node]" = field(default_factory=dict)
    description: str = ""


@dataclass
class _List:
    item: "_Node"
    description: str


_Node = Field | _Object | _List


def _chosen_tables(schema: Schema, names: Collection[str]) -> set[str]:
    """A table brings those that it stands in, and those within it."""
    lineages = (schema.lineage(table) for table in schema.tables)
    return {table for lineage in lineages if any(one in names for one in lineage) for table in lineage}


def _tree(schema: Schema, names: Collection[str] | None) -> _Node:
    tables = set(schema.tables) if names is None else _chosen_tables(schema, names)

    def holder(fields: dict[str, Field], table: str | None, above: tuple[str, ...]) -> _Node:
        parts: list[tuple[tuple[str, ...], _Node]] = [
            (path_of(name, one), one.model_copy(update=_UNTOLD)) for name, one in fields.items()
        ]
        for name, inner in schema.tables.items():
            if inner.parent == table and name in tables:
                path = path_of(name, inner)
                parts.append((path, _List(holder(inner.columns, name, above + path), inner.description)))
        whole = _Object()
        for path, node in parts:
            if not path:
                return node
            within: _Node = whole
            for length, key in enumerate(path, 1):
                assert isinstance(within, _Object)
                group = _Object(description=schema.groups.get(".".join(above + path[:length]), ""))
                within = within.keys.setdefault(key, node if length == len(path) else group)
        return whole

    return holder(
        {name: one for name, one in schema.fields.items() if names is None or name in names}, None, ()
    )


def _forms(one: Field) -> list[dict[str, Any]]:
    if one.choices:
        return [{"enum": list(one.choices)}]
    if one.stored_as == "any" and one.type == "text":
        return [_FREE[kind] for kind in one.any_of or _FREE if kind != "integer" or one.any_of]
    return [_FREE["boolean"] if one.type == "yesno" else _TEXT]


def _constraint(node: _Node, *, is_an_item: bool = False) -> dict[str, Any]:
    match node:
        case _List(item):
            return {"type": "array", "items": _constraint(item, is_an_item=True)}
        case _Object(keys):
            properties = {key: _constraint(inner) for key, inner in keys.items()}
            return {
                "type": "object",
                "properties": properties,
                "required": list(keys),
                "additionalProperties": False,
            }
    forms = _forms(node) + ([] if is_an_item else [{"type": "null"}])
    return {"anyOf": forms} if len(forms) > 1 else forms[0]


def reply_schema(schema: Schema, names: Collection[str] | None = None) -> dict[str, Any]:
    """The JSON Schema of a reply, for all the fields and tables or for those named.

    Figures, dates and text are strings as printed, or null. Every key is required.
    """
    return _constraint(_tree(schema, names))


def _json(*values: object) -> str:
    return ", ".join(json.dumps(value, ensure_ascii=False) for value in values)


def _kind(node: _Node) -> str:
    match node:
        case _List(_Object()):
            return phrase("outline_rows")
        case _List(item):
            return phrase("outline_list", item=_kind(item))
        case _Object():
            return phrase("outline_group")
    kinds: tuple[str, ...] = (node.type,)
    if node.stored_as == "any":
        kinds = node.any_of or ("any",)
    elif node.stored_as == "integer":
        kinds = ("integer",)
    notes = [
        phrase("outline_choices", choices=_json(*node.choices))
        if node.choices
        else phrase("outline_or").join(phrase(f"outline_{kind}") for kind in kinds),
        node.signed and phrase("outline_signed"),
        node.default is not None and phrase("outline_default", default=_json(node.default)),
        node.labels and phrase("outline_labels", labels=_json(*node.labels)),
    ]
    return "; ".join(note for note in notes if isinstance(note, str))


def _lines(whole: _Object, depth: int, seen: list[tuple[str, _Object]], above: str) -> Iterator[str]:
    """Keys that several objects share are listed once."""
    for key, node in whole.keys.items():
        kind, description, inner = _kind(node), node.description, node
        while isinstance(inner, _List):
            inner = inner.item
            description = joined(description, inner.description)
        within: list[str] = []
        if isinstance(inner, _Object):
            if twin := next(
                (name for name, one in seen if one.keys == inner.keys and len(one.keys) > 2), None
            ):
                kind = phrase("outline_same", kind=kind, other=twin)
            else:
                seen.append((name := above + _json(key), inner))
                within = list(_lines(inner, depth + 1, seen, f"{name}."))
        yield f"{'  ' * depth}{_json(key)} ({kind}){': ' * bool(description)}{' '.join(description.split())}"
        yield from within


def described(schema: Schema, names: Collection[str] | None = None) -> str:
    """A line for each key of `reply_schema`, since servers show a model nothing of its constraint."""
    whole = _tree(schema, names)
    assert isinstance(whole, _Object)
    return "\n".join(_lines(whole, 0, [], ""))
