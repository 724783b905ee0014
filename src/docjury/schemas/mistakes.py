"""What makes a schema unusable, though each of its parts is well formed."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from docjury.languages import words
from docjury.schemas.model import ROLES, Field, Schema, Table, path_of, visible
from docjury.schemas.rule_mistakes import check_rule

MOST_FIELDS = 2000
MOST_RULES = 200
MOST_LISTS = 20
MOST_STEPS = 48


def _known_names() -> list[str]:
    return sorted({name for section in ("fields", "columns", "words") for name in words.table(section)})


def _parts(schema: Schema, table: str | None) -> Iterator[tuple[str, str, Field | Table]]:
    """What stands in the record or in one table's row, each with its place in the schema and its name."""
    where = "fields" if table is None else f"tables.{table}.columns"
    fields = schema.fields if table is None else schema.tables[table].columns
    yield from ((f"{where}.{name}", name, field) for name, field in fields.items())
    yield from ((f"tables.{name}", name, one) for name, one in schema.tables.items() if one.parent == table)


def _check_paths(paths: Mapping[str, tuple[str, ...]], *, in_a_row: bool) -> None:
    taken: dict[tuple[str, ...], str] = {}
    for place, path in sorted(paths.items(), key=lambda entry: len(entry[1])):
        if not (path or in_a_row) or len(path) > MOST_STEPS:
            raise ValueError(f"{place}.path: give 1 to {MOST_STEPS} keys")
        for length in range(len(path) + 1):
            if other := taken.get(path[:length]):
                raise ValueError(f"{place}: its place in the record is taken by {other}")
        taken[path] = place


def _check_tables(schema: Schema) -> None:
    parents = {table.parent for table in schema.tables.values()}
    depths: dict[str | None, int] = {None: 0}
    for name, table in schema.tables.items():
        if name in schema.fields or not (visible(table.columns) or name in parents):
            raise ValueError(f"tables.{name}: a table needs columns, and a name that no field has")
        if table.parent not in depths:
            raise ValueError(f"tables.{name}.parent: no table {table.parent!r} stands before it")
        depths[name] = depths[table.parent] + 1
        if depths[name] > MOST_STEPS:
            raise ValueError(f"tables.{name}: it is nested more than {MOST_STEPS} levels deep")


def _check_names(schema: Schema) -> None:
    known = _known_names()
    for table in (None, *schema.tables):
        parts = list(_parts(schema, table))
        _check_paths({place: path_of(name, part) for place, name, part in parts}, in_a_row=bool(table))
        for place, _, part in parts:
            if isinstance(part, Field) and part.like and part.like not in known:
                close = "".join(f" Did you mean {one}?" for one in get_close_matches(part.like, known, 1))
                raise ValueError(f"{place}.like: no field is known as {part.like!r}.{close}")
    named = {role: getattr(schema, role) for role in ROLES}
    named |= {f"tables.{name}.labelled": table.labelled for name, table in schema.tables.items()}
    for place, name in named.items():
        if name and name not in schema.fields:
            raise ValueError(f"{place}: there is no field {name!r}")


def _check_lists(schema: Schema) -> None:
    if len(schema.lists) > MOST_LISTS:
        raise ValueError(f"it has more than {MOST_LISTS} lists")
    taken = {*schema.fields, *schema.tables}
    for name, lookup in schema.lists.items():
        if not lookup.match:
            raise ValueError(f"lists.{name}.match: give a field and its column, as in {{vendor: Name}}")
        for part, fields in (("match", lookup.match), ("check", lookup.check)):
            if unknown := [one for one in fields if one not in visible(schema.fields)]:
                raise ValueError(f"lists.{name}.{part}: there is no field {unknown[0]!r}")
        if twice := [one for one in lookup.add if one in taken]:
            raise ValueError(f"lists.{name}.add: the name {twice[0]!r} is taken")
        taken.update(lookup.add)


def check_schema(schema: Schema) -> None:
    """Raises `ValueError` with the first mistake and its place."""
    if not (visible(schema.fields) or schema.tables):
        raise ValueError("it has no `fields` and no `tables`")
    if len(schema.fields) + sum(len(table.columns) or 1 for table in schema.tables.values()) > MOST_FIELDS:
        raise ValueError(f"it has more than {MOST_FIELDS:,} fields and columns")
    if len(schema.rules) > MOST_RULES:
        raise ValueError(f"it has more than {MOST_RULES} rules")
    _check_tables(schema)
    _check_names(schema)
    _check_lists(schema)
    for number, rule in enumerate(schema.rules, 1):
        try:
            check_rule(rule, schema)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"rule {number} ({rule[:80]}): {error}") from None
