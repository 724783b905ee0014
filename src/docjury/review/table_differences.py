"""Where a table that someone holds differs from the one that should have been written."""

import csv
import json
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.exceptions import InvalidFileException

from docjury.errors import InputError

Line = dict[str, str]


def _text(value: Any) -> str:
    """A number is the same however many zeros end it."""
    text = "" if value is None else str(value)
    with suppress(ArithmeticError):
        if "." in text and Decimal(text).is_finite() and "e" not in text.lower():
            return text.rstrip("0").rstrip(".")
    return text


def _by_heading(rows: Iterator[Any]) -> list[Line]:
    head = list(map(_text, next(rows, ())))
    lines = (
        {(head[at:] or [""])[0]: _text(cell) for at, cell in enumerate(row) if _text(cell)} for row in rows
    )
    return list(filter(None, lines))


def _sheets(path: Path) -> dict[str, list[Line]]:
    """Each row has its filled cells by their headings. A formula is taken as its text."""
    try:
        if path.suffix.lower() == ".xlsx":
            with closing(openpyxl.load_workbook(path, read_only=True)) as book:
                return {sheet.title: _by_heading(sheet.iter_rows(values_only=True)) for sheet in book}
        with path.open(encoding="utf-8-sig", newline="") as file:
            if path.suffix.lower() == ".csv":
                return {"": _by_heading(csv.reader(file))}
            lines = (json.loads(line) for line in file if line.strip())
            return {"": [{key: json.dumps(own, sort_keys=True) for key, own in one.items()} for one in lines]}
    except (
        OSError,
        ValueError,
        KeyError,
        AttributeError,
        csv.Error,
        zipfile.BadZipFile,
        InvalidFileException,
    ) as error:
        raise InputError(f"Cannot read {path} as the table that docjury wrote: {error}") from None


def _unmatched(lines: list[Line], others: list[Line]) -> list[tuple[int, Line]]:
    """Sorting a sheet changes nothing."""
    left, found = Counter(frozenset(one.items()) for one in others), []
    for number, line in enumerate(lines, 1):
        left[key := frozenset(line.items())] -= 1
        found += [(number, line)] * (left[key] < 0)
    return found


def _in_a_sheet(held: list[Line], right: list[Line], first_row: int) -> Iterator[str]:
    missing = dict(_unmatched(right, held))
    for number, line in _unmatched(held, right):
        alike = (at for at, one in missing.items() if one.get("file") == line.get("file"))
        at = max(alike, key=lambda own: len(missing[own].items() & line.items()), default=None)
        where = f"row {number + first_row - 1}"
        if at is None:
            yield f"{where} ({line.get('file', 'no file')}) is not in the audit trail"
            continue
        other = missing.pop(at)
        for name in (one for one in {**other, **line} if line.get(one) != other.get(one)):
            ours, theirs = (repr(one.get(name, "")[:80]) for one in (line, other))
            found = f"{where} ({line.get('file')}) has {ours} under {name or 'no heading'}"
            yield f"{found}, where the audit trail has {theirs}"
    yield from (f"a row of {line.get('file')} is missing" for line in missing.values())


def differences(held: Path, right: Path) -> Iterator[str]:
    if not held.is_file():
        yield f"{held.name} is missing."
        return
    ours: Mapping[str, list[Line]] = _sheets(held)
    theirs = _sheets(right)
    for name in {**theirs, **ours}:
        start = f"{held.name}, sheet {name}" if name else held.name
        if name not in ours or name not in theirs:
            yield f"{start} {'was added' if name in ours else 'is missing'}."
        else:
            first_row = 1 if held.suffix.lower() == ".jsonl" else 2
            yield from (f"{start}: {one}." for one in _in_a_sheet(ours[name], theirs[name], first_row))
