"""A rule with its names looked up in a schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from docjury.schemas.model import Key, Schema
from docjury.schemas.rule_syntax import OVER_ROWS, Call, Named, Term, Way, quoted, unknown, ways_of


@dataclass(frozen=True)
class Rule:
    ways: tuple[Way, ...]
    keys: Mapping[str, Key]
    """By the names in it. A column's key has row 0."""
    table: str | None
    """The table in each of whose rows it must hold, if it names a column outside a sum."""


def names_in(term: Term, *, is_summed: bool = False) -> Iterator[tuple[str, bool]]:
    """Each with whether it stands in `sum` or `count`."""
    if isinstance(term, Named):
        yield term.name, is_summed
    elif isinstance(term, Call):
        for part in term.parts:
            yield from names_in(part, is_summed=term.name in OVER_ROWS)


@lru_cache(512)
def _names(rule: str) -> tuple[tuple[str, bool], ...]:
    tests = (test for way in ways_of(rule) for test in (way.test, *way.conditions))
    return tuple(dict.fromkeys(name for test in tests for side in test.sides for name in names_in(side)))


def _key(name: str, schema: Schema) -> Key:
    if name in schema.fields:
        return Key(name)
    tables = [table for table in schema.tables if f"{name}.".startswith(f"{table}.")]
    for table in tables:
        columns = schema.tables[table].columns
        if (column := name[len(table) + 1 :]) in columns:
            return Key(column, table)
        if name == table and [one.path for one in columns.values()] == [()]:
            return Key(next(iter(columns)), table)
    if tables:
        table = max(tables, key=len)
        known = list(map(quoted, schema.tables[table].columns))
        raise unknown(f"column of {table}", name[len(table) + 1 :], known)
    columns_named = (f"{table}.{column}" for table, one in schema.tables.items() for column in one.columns)
    raise unknown("field", name, list(map(quoted, [*schema.fields, *columns_named])))


def rule_of(rule: str, schema: Schema) -> Rule:
    """Raises `ValueError` with what is wrong."""
    keys = {name: _key(name, schema) for name, _ in _names(rule)}
    tables = {table for name, is_summed in _names(rule) if not is_summed and (table := keys[name].table)}
    innermost = max(tables, key=lambda table: len(schema.lineage(table)), default=None)
    if not tables.issubset(schema.lineage(innermost)):
        raise ValueError(f"it compares rows of {' and '.join(sorted(tables))}. Put one of them in sum()")
    return Rule(ways_of(rule), keys, innermost)


def keys_named(rule: str, schema: Schema) -> tuple[Key, ...]:
    """The fields and columns that a rule or its conditions name. A column's key has row 0."""
    return tuple(dict.fromkeys(rule_of(rule, schema).keys.values()))


def table_of(rule: str, schema: Schema) -> str | None:
    """The table in each of whose rows the rule must hold."""
    return rule_of(rule, schema).table


def formula_of(rule: str) -> str:
    """The short name of a rule that could not be worked out: its first way, without conditions."""
    return ways_of(rule)[0].formula
