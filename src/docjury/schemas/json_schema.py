"""A JSON Schema as flat fields and tables."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from docjury.schemas.mistakes import MOST_FIELDS
from docjury.schemas.model import FIGURES, ROLES, Field, usual_json_type
from docjury.schemas.shapes import Shape, joined, shape_of

ALIAS = "x-docjury-alias"
"""The keys that a Pydantic field is validated by."""
_SIGNS = ("properties", "items", "$ref", "allOf", "anyOf", "oneOf")
_WRAPPERS = ("schema", "json_schema", "schema_definition", "response_format")
_TOOL_WRAPPERS = ("function", "parameters", "input_schema")
_OWN_KEYS = ("labels", "like", "place", "adds_up", "signed", "turned_if", "hidden")
_FIGURE_FORMATS = {"decimal": "number", "money": "money"}
_FORMATS = _FIGURE_FORMATS | {kind: kind for kind in ("date", "name", "code", "currency", "iban", "tax_id")}


def unwrapped(given: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The JSON Schema that this is, or that it holds as OpenAI's `{name, schema}` does."""
    if any(sign in given for sign in _SIGNS) or given.get("type") in ("object", "array"):
        return given
    for key in (*_WRAPPERS, *_TOOL_WRAPPERS):
        if isinstance(given.get(key), Mapping) and (inner := unwrapped(given[key])) is not None:
            outer = {"title": given.get("name"), "description": given.get("description")}
            return {key: text for key, text in outer.items() if text} | dict(inner)
    return None


def _own(shape: Shape, keys: tuple[str, ...]) -> dict[str, Any]:
    """docjury's keywords, which may begin with `x-`."""
    stated = shape.keywords
    return {key: stated[spelt] for key in keys for spelt in (key, f"x-{key}") if spelt in stated}


def _types(shape: Shape) -> tuple[str, str]:
    """The field's type, and its type in JSON."""
    form = str(shape.keywords.get("format"))
    kinds = tuple(dict.fromkeys("number" if kind == "integer" else kind for kind in shape.kinds))
    if kinds == ("string",) or (not kinds and form in _FORMATS):
        kind = _FORMATS.get(form, "text")
        return kind, "string" if kinds else usual_json_type(kind)
    if kinds == ("boolean",):
        return "yesno", "boolean"
    if kinds not in (("number",), ("number", "string")):
        return "text", "any"
    # Pydantic writes a Decimal as a number or a string with a pattern.
    is_mixed = "string" in kinds and "pattern" not in shape.keywords
    stored_as = "any" if is_mixed else "number" if "number" in shape.kinds else "integer"
    return _FIGURE_FORMATS.get(form, "number"), stored_as


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _free(name: str, *taken: Container[str]) -> str:
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(one for one in names if not any(one in some for some in taken))


@dataclass(frozen=True)
class _Place:
    table: str | None = None
    names: tuple[str, ...] = ()
    """From the record or from the table's row, like `path`. Only Pydantic's aliases make them differ."""
    path: tuple[str, ...] = ()
    row: tuple[str, ...] = ()
    """The keys that lead from the record to the table."""
    required: bool = True


@dataclass
class _Flattener:
    usual: Mapping[str, Field]
    fields: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Any] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def _as_usual(self, kind: str, shape: Shape, at: _Place) -> dict[str, Any]:
        """JSON's types are coarse, so a field that a built-in schema has too is read as it is there."""
        usual = self.usual.get(at.names[-1]) if at.names else None
        if usual is None or shape.choices:
            return {}
        is_text = usual.type not in (*FIGURES, "date", "yesno") and shape.kinds == ("string",)
        if kind != usual.type and not (
            usual.type in FIGURES if kind == "number" else kind == "text" and is_text
        ):
            return {}
        return usual.model_dump(
            include={"type", "like", "place", "adds_up"} if len(at.names) == 1 else {"type"}
        )

    def _field(self, shape: Shape, at: _Place) -> None:
        kind, stored_as = _types(shape)
        fields = self.fields if at.table is None else self.tables[at.table]["columns"]
        name = _free(".".join(at.names) or "value", fields, self.tables if at.table is None else ())
        titles = [title for title in (shape.keywords.get("title"), *at.path[-1:]) if isinstance(title, str)]
        own_name = _letters("".join(at.names[-1:]))
        fields[name] = {
            "type": kind,
            "description": shape.description,
            "labels": list({_letters(one): one for one in titles if _letters(one) != own_name}.values()),
            "required": at.required and not shape.nullable and "default" not in shape.keywords,
            "path": None if at.path == (name,) else at.path,
            "json_type": None if stored_as == usual_json_type(kind) else stored_as,
            "any_of": shape.kinds if stored_as == "any" else (),
            "choices": list({repr(choice): choice for choice in shape.choices}.values()),
            "default": shape.keywords.get("default"),
            **self._as_usual(kind, shape, at),
            **_own(shape, _OWN_KEYS),
        }

    def _table(self, shape: Shape, at: _Place) -> None:
        names = filter(None, (at.table, ".".join(at.names) or "items"))
        name, items = _free(".".join(names), self.fields, self.tables), shape.items or Shape()
        self.tables[name] = {
            "description": joined(shape.description, items.description if items.properties else ""),
            "columns": {},
            "parent": at.table,
            "path": None if at.path == (name,) else at.path,
        }
        self.add(items, _Place(name, row=at.row + at.path, required=False))

    def add(self, shape: Shape, at: _Place) -> None:
        if shape.kinds == ("object",) and shape.properties:
            if shape.description and at.path:
                self.groups[".".join(at.row + at.path)] = shape.description
            for name, inner in shape.properties.items():
                alias = inner.keywords.get(ALIAS)
                path = (*at.path, *(alias if isinstance(alias, list) else [name]))
                required = at.required and not shape.nullable and name in shape.required
                self.add(inner, replace(at, names=(*at.names, name), path=path, required=required))
            return
        self.size += shape.kinds != ("array",)
        if self.size > MOST_FIELDS:
            place = ".".join(at.row + at.path)
            raise ValueError(f"{place}: by here it has more than {MOST_FIELDS:,} fields and columns")
        (self._table if shape.kinds == ("array",) else self._field)(shape, at)


def converted(root: Mapping[str, Any], usual: Mapping[str, Field]) -> dict[str, Any]:
    """In docjury's own form. Raises `ValueError` with the place of a mistake."""
    shape, flat = shape_of(root), _Flattener(usual)
    if shape.kinds == ("array",):
        flat.add(shape, _Place(names=("items",), path=("items",)))
    elif shape.kinds == ("object",) and shape.properties:
        flat.add(shape, _Place())
    else:
        raise ValueError("it must describe an object with `properties`, or a list")
    return {
        "name": str(root.get("title") or "")[:64],
        "description": shape.description,
        "fields": flat.fields,
        "tables": flat.tables,
        "groups": flat.groups,
        **_own(shape, ("rules", "lists", *ROLES)),
    }
