"""What another system read of a document, from its JSON as people save it, or from a program's own objects."""

import datetime
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic import BaseModel, JsonValue
from pydantic_core import PydanticSerializationError, to_jsonable_python

from docjury.errors import InputError
from docjury.plumbing.decoding import decoded
from docjury.records.claims import Claims
from docjury.records.pointers import pointer, put
from docjury.records.reading import Reading
from docjury.schemas.from_pydantic import alias_path
from docjury.schemas.model import FIGURES, Field, Schema, Table, path_of

MOST_BYTES = 20_000_000
MOST_VALUES = 250_000
MOST_LEVELS = 40
_MOST_DIGITS = 40
_TOO_DEEP = f"it is nested more than {MOST_LEVELS} levels deep"
_FENCE = re.compile(r"^[ \t]*```[ \t\w]*|```[ \t]*$", re.MULTILINE)


class Saved(NamedTuple):
    """A file's name as the user gave it, and its content."""

    name: str
    content: bytes

    @classmethod
    def of(cls, name: str, file: IO[bytes]) -> "Saved":
        """Of a file past the limit, it holds only enough to be refused."""
        return cls(name.encode(errors="replace").decode(), file.read(MOST_BYTES + 1))

    @classmethod
    def at(cls, path: Path) -> "Saved":
        try:
            with path.open("rb") as file:
                return cls.of(str(path), file)
        except OSError as error:
            raise InputError(f"Cannot read the reading {path}: {error.strerror}.") from None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


class _Pairs(list[tuple[str, Any]]):
    """A JSON object in which a key may stand twice."""


def _parsed(content: bytes) -> Any:
    if len(content) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES // 10**6} MB")
    if not content or not (text := decoded(content)).strip():
        raise ValueError("it is empty")
    if not text.lstrip().startswith(("{", "[")) and (fenced := _FENCE.split(text))[1:]:
        if fenced[3:]:
            raise ValueError("it has several blocks between ``` lines. Keep the one that is the reading")
        text = "\n" * fenced[0].count("\n") + fenced[1]  # An error then names the file's own line.
    try:
        return json.loads(text, object_pairs_hook=_Pairs, parse_float=Decimal, parse_int=Decimal)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        if error.msg == "Extra data":
            raise ValueError(f"more follows its JSON at {place}. Keep one object in a file") from None
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise ValueError(f"its JSON is cut off at {place}") from None
        raise ValueError(f"it is not JSON at {place}. {error.msg}") from None
    except ArithmeticError:
        raise ValueError(f"it has a number of more than {_MOST_DIGITS} digits") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


class _Plain:
    """Makes plain JSON of a value, within the limits."""

    def __init__(self) -> None:
        self.digits: dict[str, str] = {}
        """Each fraction as it was written, by its path. A float drops the zero of `1.10`."""
        self._left = MOST_VALUES

    def of(self, value: Any, path: str = "") -> JsonValue:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it has more than {MOST_VALUES:,} values")
        if path.count("/") > MOST_LEVELS:
            raise ValueError(_TOO_DEEP)
        match value:
            case Enum():
                return self.of(value.value, path)
            case None | bool():
                return value
            case str():
                return self._text(value, path)
            case int() | float() | Decimal():
                return self._number(Decimal(str(value)) if isinstance(value, float) else Decimal(value), path)
            case _Pairs() | Mapping():
                return self._object(value.items() if isinstance(value, Mapping) else value, path)
            case list() | tuple():
                return [self.of(item, f"{path}/{at}") for at, item in enumerate(value)]
            case datetime.date():
                return value.isoformat()
        try:
            return self.of(to_jsonable_python(value), path)
        except PydanticSerializationError:
            raise ValueError(f"{path or 'it'} is a {type(value).__name__}, which is no JSON value") from None

    @staticmethod
    def _text(text: str, path: str) -> str:
        if re.search("[\ud800-\udfff]", text):
            raise ValueError(f"{path or 'a key'} has half of a character, as a \\ud800 escape")
        return str(text)

    def _number(self, number: Decimal, path: str) -> JsonValue:
        """NaN is how pandas writes a missing value. What a float would round stays text."""
        if number.is_nan():
            return None
        if number.is_infinite():
            raise ValueError(f"{path or 'it'} is infinite")
        if abs(number.adjusted()) >= _MOST_DIGITS or len(number.as_tuple().digits) > 2 * _MOST_DIGITS:
            raise ValueError(f"{path or 'it'} is a number of more than {_MOST_DIGITS} digits")
        if "." not in (written := f"{number:f}"):
            return int(number)
        self.digits[path] = written
        return float(number) if Decimal(repr(float(number))) == number else written

    def _object(self, pairs: Iterable[tuple[Any, Any]], path: str) -> JsonValue:
        made: dict[str, JsonValue] = {}
        for key, inner in pairs:
            name = self._text(str(key), path)
            value = self.of(inner, pointer([name], path))
            if made.setdefault(name, value) != value:
                raise ValueError(f"{pointer([name], path)} stands twice, with two values. Keep one")
        return made


def _as_the_schema_has_it(value: Any) -> Any:
    """A schema knows a model's fields by the aliases that they are read with, not those that they are written with."""
    if isinstance(value, Mapping):
        return {key: _as_the_schema_has_it(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_the_schema_has_it, value))
    if not isinstance(value, BaseModel):
        return value
    if (model := type(value)).__pydantic_root_model__:
        return _as_the_schema_has_it(value.root)  # type: ignore[attr-defined]
    data: dict[str, JsonValue] = {}
    for name, inner in value:
        put(data, pointer(alias_path(model, name)), _as_the_schema_has_it(inner))
    return data


def _listed(keys: Iterable[str]) -> str:
    first = [key[:40] for key in keys]
    return ", ".join(first[:5]) + (f" and {len(first) - 5} more" if first[5:] else "")


def _outer_keys(schema: Schema) -> list[str]:
    tables = [(name, table) for name, table in schema.tables.items() if not table.parent]
    parts: list[tuple[str, Field | Table]] = [*schema.fields.items(), *tables]
    return list(dict.fromkeys(step for name, part in parts for step in path_of(name, part)[:1]))


def _unwrapped(given: Any, schema: Schema) -> Any:
    """A list is the rows of a schema that has nothing else. Some services also wrap their one record in a list."""
    if type(given) is not list:
        return given
    keys = _outer_keys(schema)
    if not schema.fields and len(keys) == 1 and not (len(given) == 1 and _has_key(given[0], keys[0])):
        return {keys[0]: given}
    return given[0] if len(given) == 1 else given


def _has_key(item: Any, key: str) -> bool:
    return isinstance(item, _Pairs | Mapping) and key in dict(item)


def _one_object(data: JsonValue, schema: Schema) -> dict[str, JsonValue]:
    if isinstance(data, list):
        raise ValueError(
            f"it is a list of {len(data)} items, not one document's object. For a file of several documents, "
            "check each by itself, with its pages"
        )
    if not isinstance(data, dict):
        raise ValueError("it is a single value, not a JSON object")
    if not any(map(data.__contains__, keys := _outer_keys(schema))):
        holder = next((name for name, one in data.items() if any(_has_key(one, key) for key in keys)), None)
        raise ValueError(
            f"it shares no key with the schema {schema.name}. It has {_listed(data) or 'none'}, and the schema "
            f"has {_listed(keys)}" + (f". Give only what stands under {holder[:40]!r}" if holder else "")
        )
    return data


def reading_of(
    given: Saved | Mapping[str, Any] | BaseModel | list[Any], reader: str, schema: Schema
) -> Reading:
    """Raises `InputError`, which names the reading and the cause."""
    saved, plain = given if isinstance(given, Saved) else None, _Plain()
    try:
        if saved:
            given = _parsed(saved.content)
        data = plain.of(
            _unwrapped(_as_the_schema_has_it(given) if isinstance(given, BaseModel) else given, schema)
        )
        data = _one_object(data, schema)
    except ValueError as error:
        name = f"the reading {saved.name}" if saved and saved.name else reader
        raise InputError(f"Cannot use {name}: {str(error).rstrip('.')}.") from None
    reading = Reading(
        reader=reader,
        source="system",
        data=data,
        file=(saved and saved.name) or None,
        sha256=saved and saved.sha256,
    )
    for claim in Claims(schema, reading):
        written = plain.digits.get(claim.path)
        if written and claim.field.type not in FIGURES and claim.field.stored_as == "string":
            put(reading.data, claim.path, written)
    return reading
