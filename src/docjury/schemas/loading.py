"""A schema from a built-in name, a YAML or JSON file, a mapping or a Pydantic model."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, PydanticUserError, ValidationError

from docjury.errors import SchemaError
from docjury.plumbing.decoding import decoded
from docjury.schemas import json_schema
from docjury.schemas.from_pydantic import json_schema_of
from docjury.schemas.list_files import with_list_files
from docjury.schemas.mistakes import check_schema
from docjury.schemas.model import Field, Lookup, Schema, Table
from docjury.schemas.text import MOST_BYTES, TOO_LARGE, check_size, parsed

Given = str | PathLike[str] | Mapping[str, Any] | Schema | type[BaseModel]
BUILT_IN = ("invoice", "receipt", "statement")


def built_in_text(name: str) -> str:
    if name not in BUILT_IN:
        raise SchemaError(f"There is no built-in schema {name!r}. Choose from: {', '.join(BUILT_IN)}.")
    return Path(__file__).with_name("builtin").joinpath(f"{name}.yaml").read_text(encoding="utf-8")


@cache
def _built_in(name: str) -> Schema:
    return from_text(built_in_text(name), name)


def is_built_in(schema: Schema) -> bool:
    return schema.name in BUILT_IN and schema.for_reading() == _built_in(schema.name).for_reading()


def _usual_fields() -> dict[str, Field]:
    schemas = list(map(_built_in, reversed(BUILT_IN)))
    parts = [
        *(schema.tables["line_items"].columns for schema in schemas),
        *(schema.fields for schema in schemas),
    ]
    return {name: field for fields in parts for name, field in fields.items()}


def _problem(error: Any) -> str:
    place = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "extra_forbidden":
        holders = {(): Schema, ("tables",): Table, ("lists",): Lookup}
        model: Any = holders.get(error["loc"][:-2], Field)
        return f"{place} is unknown. The keys there are: {', '.join(model.model_fields)}"
    if "[key]" in error["loc"]:
        return f"{place}: a name is text of 1 to 1,000 characters"
    return f"{place}: {error['msg']}" + (
        f", not {error['input']!r}" if isinstance(error["input"], str) else ""
    )


@lru_cache(maxsize=128)
def _from_json(text: str) -> Schema:
    return Schema.model_validate(json.loads(text))


def from_dump(dump: Mapping[str, Any]) -> Schema:
    """A schema that was loaded before, from a run's state. Every document's steps share the one object."""
    return _from_json(json.dumps(dump))


@lru_cache(maxsize=128)
def _check_once(text: str) -> None:
    check_schema(_from_json(text))


def _from_mapping(given: Any, source: str, name: str, folder: Path | None, confined: bool) -> Schema:
    try:
        if not isinstance(given, Mapping):
            raise ValueError("it must be a mapping, with `fields` or `tables`")
        check_size(given)
        inner = json_schema.unwrapped(given)
        own = dict(given) if inner is None else json_schema.converted(inner, _usual_fields())
        own = {key: value for key, value in own.items() if value not in ("", None)}
        schema = Schema.model_validate(
            {"name": name, **own} | ({"format": 1} if own.get("format") == "1" else {})
        )
        _check_once(json.dumps(schema.model_dump(mode="json", exclude_defaults=True)))
        return with_list_files(schema, folder, confined=confined)
    except ValidationError as error:
        raise SchemaError(f"Schema {source}: {'; '.join(map(_problem, error.errors()[:5]))}.") from None
    except RecursionError:
        raise SchemaError(f"Schema {source}: it is nested too deeply.") from None
    except ValueError as error:
        raise SchemaError(
            f"Schema {source}: {error}{'' if str(error).endswith(('.', '?')) else '.'}"
        ) from None


def from_text(text: str, source: str, folder: Path | None = None, *, confined: bool = True) -> Schema:
    """From YAML or JSON. `source` names it in errors, and is its name unless it has one."""
    return _from_mapping(parsed(text, source), source, Path(source).stem[:64], folder, confined)


def from_file(file: IO[bytes], source: str, folder: Path | None = None, *, confined: bool = True) -> Schema:
    try:
        if len(raw := file.read(MOST_BYTES + 1)) > MOST_BYTES:
            raise ValueError(TOO_LARGE)
        text = decoded(raw)
    except ValueError as error:
        raise SchemaError(f"Cannot read {source}: {error}") from None
    return from_text(text, source, folder, confined=confined)


def load_schema(given: Given, *, confined: bool = False) -> Schema:
    """Raises `SchemaError`, which names a mistake and its place.

    One that a server's caller gives is `confined`: its lists lie in DOCJURY_HOME/lists, or by its own file.
    """
    here = None if confined else Path()
    if isinstance(given, Schema):
        return given
    if isinstance(given, Mapping):
        return _from_mapping(given, "given", "document", here, confined)
    if isinstance(given, type) and issubclass(given, BaseModel):
        try:
            return _from_mapping(json_schema_of(given), given.__name__, given.__name__[:64], here, confined)
        except PydanticUserError as error:
            raise SchemaError(f"Schema {given.__name__}: {error.message}") from None
    if not isinstance(given, str | PathLike):
        raise SchemaError(
            f"A schema is a name, a file, a mapping or a Pydantic model, not {type(given).__name__}."
        )
    if str(given).lower() in BUILT_IN:
        return _built_in(str(given).lower())
    path = Path(given).expanduser()
    if not path.is_file():
        raise SchemaError(
            f"There is no schema file {given}. The built-in schemas are: {', '.join(BUILT_IN)}."
        )
    try:
        with path.open("rb") as file:
            return from_file(file, str(given), path.parent, confined=confined)
    except OSError as error:
        raise SchemaError(f"Cannot read {given}: {error}") from None
