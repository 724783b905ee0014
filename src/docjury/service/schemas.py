"""Schemas for the ways in. A request may carry one, but never names a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from docjury.errors import SchemaError
from docjury.schemas.loading import BUILT_IN, built_in_text, from_file, from_text, load_schema
from docjury.schemas.model import Schema
from docjury.schemas.several import by_name

__all__ = [
    "built_in_schemas",
    "built_in_text",
    "schema_from_a_request",
    "schema_in_an_upload",
    "schemas_from_a_request",
]
Requested = str | Mapping[str, Any] | Path
"""A path is one that the way in has confined itself."""


def built_in_schemas() -> dict[str, Any]:
    return {name: load_schema(name).model_dump(mode="json", exclude_defaults=True) for name in BUILT_IN}


def schema_from_a_request(given: Requested) -> Schema:
    """A built-in name, a mapping, or the text of a YAML or JSON file."""
    if not isinstance(given, str | Mapping | Path):
        raise SchemaError("A schema is a built-in name, an object, or the text of a YAML or JSON file.")
    if not isinstance(given, str) or given.lower() in BUILT_IN:
        return load_schema(given, confined=True)
    if ":" not in given:
        raise SchemaError(f"Give a schema's text, or one of: {', '.join(BUILT_IN)}.")
    return from_text(given, "document")


def schemas_from_a_request(given: Requested | Sequence[Requested] | None) -> list[Schema]:
    """One, a list, or none for all the built-in ones."""
    given = given or BUILT_IN
    several = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    return list(by_name(map(schema_from_a_request, several)).values())


def schema_in_an_upload(file: IO[bytes], name: str) -> dict[str, Any]:
    return from_file(file, name).model_dump(mode="json", exclude_defaults=True)
