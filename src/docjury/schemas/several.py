"""The schemas of one job: none for all the built-in ones, one, or several to sort documents between."""

from collections.abc import Iterable, Mapping, Sequence

from docjury.errors import SchemaError
from docjury.schemas.loading import BUILT_IN, Given, load_schema
from docjury.schemas.model import Schema

Several = Given | Sequence[Given] | None
NONE = "none"
"""What the sorter, or a person, says of a document that fits no schema."""
_MOST = 50


def listed(given: Several) -> list[Given]:
    if given is None or (isinstance(given, Sequence) and not isinstance(given, str)):
        return list(given or BUILT_IN)
    return [given]


def by_name(loaded: Iterable[Schema]) -> dict[str, Schema]:
    schemas: dict[str, Schema] = {}
    for schema in loaded:
        if any(name.lower() == schema.name.lower() and one != schema for name, one in schemas.items()):
            raise SchemaError(f"Two schemas are named {schema.name}. Give each a `name` of its own.")
        schemas[schema.name] = schema
    if len(schemas) > _MOST:
        raise SchemaError(f"Documents can be sorted between at most {_MOST} schemas, not {len(schemas)}.")
    if len(schemas) > 1 and NONE in map(str.lower, schemas):
        raise SchemaError(f"Among several schemas, none can be named {NONE}. Give it another `name`.")
    return schemas


def load_schemas(given: Several) -> dict[str, Schema]:
    """By their names."""
    return by_name(map(load_schema, listed(given)))


def name_of_all(schemas: Mapping[str, Schema]) -> str:
    """The same in whatever order they were given."""
    return ", ".join(sorted(schemas))
