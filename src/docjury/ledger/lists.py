"""Finding a record's row in each of the user's lists. Nothing is matched by likeness."""

import datetime
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from docjury.documents.spelling import plain
from docjury.errors import InputError
from docjury.ledger.identities import issuer_keys, legal_form, spellings
from docjury.ledger.list_rows import Entry, Line, read_list
from docjury.records.record import Check, Record
from docjury.schemas.model import FIGURES, Field, Lookup, Schema
from docjury.values.formats import ValueFormat
from docjury.verify.meanings import as_value, meanings_of

_PARSED = (*FIGURES, "date", "currency", "yesno")
_SPOILT = re.compile(r"#(?:N/A|NV|REF!|BEZUG!|VALUE!|WERT!|NAME\?|DIV/0!|NUM!|NULL!)|\d[.,]\d+E\+\d+")
"""A formula's error, or a long number that Excel rounded."""
_EXCELS_DAY_0 = datetime.date(1899, 12, 30)
_SPELT_OUT = 7
_MOST_ROWS_NAMED = 5


class Matched(BaseModel):
    """What the lists say of one record."""

    checks: list[Check] = []
    columns: dict[str, str | None] = {}


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return len(long) >= _SPELT_OUT and short[0] == long[0] and all(one in letters for one in short)


def _may_be_one_form(one: str, other: str) -> bool:
    """`Acme` and `Acme Limited` may be `Acme Ltd`, but `Acme GmbH` is another company."""
    short, long = sorted((legal_form(one), legal_form(other)), key=len)
    return short in ("", long) or _abbreviates(short, long)


class _Column:
    def __init__(self, at: int, field: Field, lines: Sequence[Line], locale: str | None) -> None:
        self.at, self._field = at, field
        texts = [line.at(at).text for line in lines if line.at(at).typed is None]
        self._format = ValueFormat(["\n".join(texts[:2000])] if field.type in _PARSED else [], locale)

    def keys(self, value: str) -> set[str]:
        """All that may be the same value share one, and some more do."""
        if self._field.type in FIGURES:
            return {value.rstrip("0").rstrip(".") if "." in value else value}
        return set(issuer_keys(value)) if self._field.type == "name" else {plain(value).lstrip("0")}

    def values(self, entry: Entry) -> list[str]:
        """As a cell's `value`. Several if it can be read in several ways."""
        if self._field.type not in _PARSED:
            return (
                [re.sub(r"^(\d+)\.0$", r"\1", entry.text)] if entry.text else []
            )  # As pandas writes a code.
        if self._field.type == "date" and re.fullmatch(r"[34567]\d{4}", entry.text):
            return [str(_EXCELS_DAY_0 + datetime.timedelta(int(entry.text)))]
        if self._field.type in FIGURES and re.fullmatch(r"-?\d\.\d+[Ee][-+]?\d\d?", entry.text):
            return [f"{Decimal(entry.text):f}"]
        given = entry.typed if entry.typed is not None and self._field.type in FIGURES else entry.text
        return [as_value(one, self._field) for one in meanings_of(given, self._field, self._format)]

    def likeness(self, line: Line, value: str) -> int:
        """2 for the very value, 1 for it without its legal form or its leading zeros, and else 0."""
        listed = self.values(line.at(self.at))
        if len(listed) != 1 or self.keys(listed[0]).isdisjoint(self.keys(value)):
            return 0
        if self._field.type in _PARSED or plain(listed[0]) == plain(value):
            return 2
        if self._field.type == "name":
            is_the_very_name = set(map(plain, spellings(listed[0]))) & set(map(plain, spellings(value)))
            return 2 if is_the_very_name else _may_be_one_form(listed[0], value)
        return listed[0].isdecimal() and not listed[0].startswith("0")  # Excel drops them.


class _List:
    def __init__(self, lookup: Lookup, fields: Mapping[str, Field], locale: str | None) -> None:
        headings = [*lookup.match.values(), *lookup.check.values(), *lookup.add.values()]
        columns, lines = read_list(Path(lookup.file), lookup.sheet, headings)
        self.match, self.check = (
            {name: _Column(columns[heading], fields[name], lines, locale) for name, heading in own.items()}
            for own in (lookup.match, lookup.check)
        )
        self.add = {name: columns[heading] for name, heading in lookup.add.items()}
        self._first, first = next(iter(self.match.items()))
        self._by_key: defaultdict[str, list[Line]] = defaultdict(list)
        for line in lines:
            for value in first.values(line.at(first.at))[:1]:
                for key in first.keys(value):
                    self._by_key[key].append(line)

    def rows_of(self, values: Mapping[str, str]) -> list[Line]:
        """The closest, of which those that differ only in a checked column are one party's."""
        keys = self.match[self._first].keys(values[self._first])
        found = {line.number: line for key in keys for line in self._by_key.get(key, ())}
        lines = [found[number] for number in sorted(found)]
        likeness = [
            min(one.likeness(line, values[name]) for name, one in self.match.items()) for line in lines
        ]
        return [line for line, own in zip(lines, likeness, strict=True) if own and own == max(likeness)]

    def are_one(self, lines: Sequence[Line]) -> bool:
        """Rows may differ in what is checked, as those of a vendor with two bank accounts do."""
        free = {one.at for one in (*self.check.values(), *self.match.values())} - set(self.add.values())
        columns = set(range(max(len(line.entries) for line in lines))) - free
        return all(len({line.at(at).text for line in lines}) == 1 for at in columns)


def state_of(lookup: Lookup) -> list[int]:
    """It changes when the list does."""
    with suppress(OSError):
        found = os.stat(lookup.file)  # noqa: PTH116
        return [found.st_mtime_ns, found.st_ctime_ns, found.st_size]
    return []


@lru_cache(maxsize=32)
def _loaded(lookup: str, fields: tuple[tuple[str, Field], ...], locale: str | None, *_state: int) -> _List:
    return _List(Lookup.model_validate_json(lookup), dict(fields), locale)


def _list(schema: Schema, name: str, locale: str | None) -> _List:
    lookup = schema.lists[name]
    fields = tuple((own, Field(type=schema.fields[own].type)) for own in (*lookup.match, *lookup.check))
    try:
        return _loaded(lookup.model_dump_json(), fields, locale, *state_of(lookup))
    except (ValueError, OSError) as error:
        cause = str(error).rstrip(".")
        raise InputError(f"Cannot read the list {lookup.file}: {cause}{'.' * (cause[-1:] != '?')}") from None


def check_lists(schemas: Iterable[Schema], locale: str | None) -> None:
    """Raises `InputError` for a list that cannot be used. Call it before any document is read."""
    for schema in schemas:
        for name in schema.lists:
            _list(schema, name, locale)


def values_sought(schema: Schema, record: Record) -> dict[str, str]:
    """All that a record's match depends on, besides the lists."""
    names = (name for one in schema.lists.values() for name in (*one.match, *one.check))
    return {name: cell.value for name in names if (cell := record.fields.get(name)) and cell.value}


def _differences(own: _List, lines: Sequence[Line], values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Of the row that fits best, each checked field that is not as listed, with what is listed."""

    def wrong(line: Line) -> list[str]:
        return [
            name for name, one in own.check.items() if name in values and not one.likeness(line, values[name])
        ]

    line = min(lines, key=lambda one: len(wrong(one)))
    for name in wrong(line):
        entry = line.at(own.check[name].at)
        unclear = ", which can be read in several ways," * (len(own.check[name].values(entry)) > 1)
        listed = f'"{entry.text}"{unclear}' if entry.text else "nothing"
        yield name, f'has {listed} in row {line.number}, and the document\'s {name} is "{values[name]}"'


def _match(schema: Schema, name: str, record: Record, locale: str | None) -> Matched:
    lookup, values = schema.lists[name], values_sought(schema, record)

    def result(says: str, held: Iterable[str] = (), line: Line | None = None) -> Matched:
        places = [record.fields[one].path for one in held if one in record.fields]
        check = Check(
            rule=f"list {name}",
            outcome="failed" if held else "passed" if line else "skipped",
            detail=f"The list {name} {says}.",
            kind="lookup",
            places=places,
        )
        columns = {one: (line and line.at(own.add[one]).text) or None for one in lookup.add}
        return Matched(checks=[check], columns=columns)

    if lacking := [one for one in lookup.match if one not in values]:
        return result(f"cannot be searched without the {lacking[0]}", () if lookup.optional else lacking)
    try:
        own = _list(schema, name, locale)
    except InputError:
        return result("cannot be read. Run the job again to see why", lookup.match)
    sought = " and ".join(f'the {one} "{values[one]}"' for one in lookup.match)
    if not (lines := own.rows_of(values)):
        return result(f"has no row with {sought}", lookup.match)
    if not own.are_one(lines):
        numbers = ", ".join(str(line.number) for line in lines[:_MOST_ROWS_NAMED])
        return result(f"has {len(lines)} rows with {sought}: {numbers}", lookup.match)
    for text in filter(_SPOILT.fullmatch, (lines[0].at(at).text for at in own.add.values())):
        return result(f'has "{text}" in row {lines[0].number}, which is no value', lookup.match)
    if differences := dict(_differences(own, lines, values)):
        return result("; it ".join(differences.values()), differences, lines[0])
    return result(f"has {sought} in row {lines[0].number}", line=lines[0])


def matched(schema: Schema, record: Record, locale: str | None) -> Matched:
    each = [_match(schema, name, record, locale) for name in schema.lists]
    return Matched(
        checks=[check for one in each for check in one.checks],
        columns={name: text for one in each for name, text in one.columns.items()},
    )
