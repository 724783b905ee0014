"""A schema as data: flat fields and tables, each of which knows its place in the nested record."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

Type = Literal["text", "name", "code", "number", "money", "date", "currency", "yesno", "iban", "tax_id"]
JsonType = Literal["string", "number", "integer", "boolean", "any"]
FIGURES = ("number", "money")
CODES = ("code", "iban", "tax_id")
Name = Annotated[str, StringConstraints(min_length=1, max_length=1000)]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]


def usual_json_type(kind: str) -> JsonType:
    return "number" if kind in FIGURES else "boolean" if kind == "yesno" else "string"


class Key(NamedTuple):
    """A field, or the cell of a table. Rows count from 0."""

    name: str
    table: str | None = None
    row: int = 0

    def __str__(self) -> str:
        """As people write it: `total` or `line_items.1.amount`, with rows from 1."""
        return self.name if self.table is None else f"{self.table}.{self.row + 1}.{self.name}"


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Field(_Part):
    """A value of a document, or a column of a table."""

    type: Type = "text"
    description: str = ""
    labels: Texts = ()
    """What documents call it, besides its name."""
    like: str | None = None
    """The known field whose labels it has too. By default, the one of its own name."""
    required: bool = False
    place: Literal["letterhead", "addressee", "first", "last"] | None = None
    """Where an unlabelled name stands, or which of several values after a label is meant."""
    adds_up: bool = False
    """It may be printed in parts, such as a tax for each rate, with no sum."""
    signed: bool = False
    """Money out is negative, however the page shows that."""
    turned_if: str | None = None
    """A yes-or-no field under which the page may print its signs the other way round, as a card's statement does."""
    hidden: bool = False
    """Only the rules need it: code reads it, and it is no part of the record."""
    path: tuple[str, ...] | None = None
    """The keys that lead to it from the record or from its row. By default its name. Empty for a plain item."""
    json_type: JsonType | None = None
    """Its type in `data`, where that is not the usual one for `type`. `any` is kept as it is given."""
    any_of: tuple[Literal["string", "number", "integer", "boolean", "array", "object"], ...] = ()
    """The JSON types that an `any` value may have, where those are not all."""
    choices: tuple[JsonValue, ...] = ()
    default: JsonValue = None

    @property
    def stored_as(self) -> JsonType:
        return self.json_type or usual_json_type(self.type)

    @field_validator("choices", "default")
    @classmethod
    def _typed(cls, given: Any, info: ValidationInfo) -> Any:
        """YAML is read as text, and Pydantic writes a `Decimal` as text."""
        stored_as = info.data.get("json_type") or usual_json_type(info.data.get("type", "text"))

        def typed(value: Any) -> Any:
            if isinstance(value, str) and stored_as in ("number", "integer", "boolean"):
                with suppress(ValueError, RecursionError):
                    return json.loads(value.lower())
            return value

        return tuple(map(typed, given)) if isinstance(given, tuple) else typed(given)

    @model_validator(mode="before")
    @classmethod
    def _from_a_type(cls, given: Any) -> Any:
        return {"type": given or "text"} if given is None or isinstance(given, str) else given


def visible(fields: dict[str, Field]) -> dict[str, Field]:
    return {name: field for name, field in fields.items() if not field.hidden}


class Table(_Part):
    description: str = ""
    columns: dict[Name, Field]
    """Empty where its rows hold nothing but lists."""
    labelled: str | None = None
    """Its rows may also be the lines that have this field's label, as in `VAT 19% 37.62`."""
    parent: str | None = None
    """The table in each of whose rows this one stands. It comes before this one in the schema."""
    path: tuple[str, ...] | None = None
    """The keys that lead to its list from the record or from its parent's row. By default its name."""

    @property
    def key(self) -> str:
        """The column that every row has."""
        columns = visible(self.columns)
        required = [name for name, column in columns.items() if column.required]
        figures = [name for name, column in columns.items() if column.type in FIGURES]
        return (required[-1:] or figures[-1:] or list(columns) or [""])[0]


def path_of(name: str, part: Field | Table) -> tuple[str, ...]:
    return (name,) if part.path is None else part.path


class Lookup(_Part):
    """One of the user's own lists, in which each document must have exactly one row."""

    file: Name
    """CSV or Excel. Loading makes it absolute."""
    sheet: str | None = None
    match: dict[Name, Name]
    """The fields that find the row, each with its column's heading."""
    check: dict[Name, Name] = {}
    """Further fields, which must say what the row does."""
    add: dict[Name, Name] = {}
    """New columns of the output, each with the heading of the column that fills it."""
    optional: bool = False
    """A document that lacks a field of `match` is not held for that."""


ROLES = ("issuer", "issuer_id", "number", "date", "total", "account")
"""The keys by which a schema says which of its fields identify a document."""


class Schema(_Part):
    format: Literal[1] = 1
    name: Annotated[str, StringConstraints(min_length=1, max_length=64)]
    description: str = ""
    fields: dict[Name, Field] = {}
    tables: dict[Name, Table] = {}
    groups: dict[str, str] = {}
    """The descriptions of nested objects, by the keys that lead to each from the record, joined with dots."""
    rules: Texts = ()
    issuer: str | None = None
    number: str | None = None
    """Two documents with one issuer and one number are duplicates, and a new number starts a new document."""
    issuer_id: str | None = None
    date: str | None = None
    total: str | None = None
    account: str | None = None
    """`identity.py` finds those that are left out."""
    lists: dict[Name, Lookup] = {}

    def for_reading(self) -> "Schema":
        """Without what applies only to finished records, so that a change to that has nothing read again."""
        later = dict.fromkeys(("issuer_id", "date", "total", "account"))
        return self.model_copy(update=later | {"lists": {}})

    def added_columns(self) -> list[str]:
        return [name for lookup in self.lists.values() for name in lookup.add]

    def field_of(self, key: Key) -> Field:
        return self.fields[key.name] if key.table is None else self.tables[key.table].columns[key.name]

    def key_of(self, place: str) -> Key:
        """The key that is written as `total` or `line_items.1.amount`. Raises `KeyError`."""
        if place in self.fields:
            return Key(place)
        for row in re.finditer(r"\.([1-9][0-9]{0,8})(?=\.)", place):
            table, name = place[: row.start()], place[row.end() + 1 :]
            if table in self.tables and name in self.tables[table].columns:
                return Key(name, table, int(row[1]) - 1)
        raise KeyError(place)

    def lineage(self, table: str | None) -> tuple[str, ...]:
        """A table and those that it stands in, the outermost first."""
        return () if table is None else (*self.lineage(self.tables[table].parent), table)
