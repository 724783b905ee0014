"""Where a table that someone holds differs from the one that should have been written."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from docjury.batching.saved.reading import Saved
from docjury.batching.tables.contents import Contents
from docjury.batching.tables.files import lay_out
from docjury.batching.tables.json_lines import Json, json_lines
from docjury.errors import InputError

_Line = Mapping[str, str]


def _by_key(line: Json) -> _Line:
    return {key: json.dumps(own, sort_keys=True) for key, own in line.items()}


def _unmatched(lines: Sequence[_Line], others: Sequence[_Line]) -> list[tuple[int, _Line]]:
    """Their order does not count."""
    left, found = Counter(frozenset(one.items()) for one in others), []
    for number, line in enumerate(lines, 1):
        left[key := frozenset(line.items())] -= 1
        found += [(number, line)] * (left[key] < 0)
    return found


def _in_json_lines(path: Path, contents: Contents) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            held = [_by_key(json.loads(line)) for line in file if line.strip()]
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(f"Cannot read {path} as the table that docjury wrote: {error}") from None
    right = list(map(_by_key, json_lines(contents.rows, contents.schemas)))
    missing = dict(_unmatched(right, held))
    for number, line in _unmatched(held, right):
        alike = (at for at, one in missing.items() if one.get("file") == line.get("file"))
        at = max(alike, key=lambda own: len(missing[own].items() & line.items()), default=None)
        where = f"row {number} ({line.get('file', 'with no file')})"
        if at is None:
            yield f"{where} was added"
            continue
        other = missing.pop(at)
        for name in (one for one in {**other, **line} if line.get(one) != other.get(one)):
            ours, theirs = (repr(one.get(name, "")[:80]) for one in (line, other))
            yield f"{where} has {ours} under {name}, where the audit trail has {theirs}"
    yield from (f"a row of {line.get('file')} is missing" for line in missing.values())


def differences(table: Path, contents: Contents) -> Iterator[str]:
    """In any of its files. Columns and sheets that were added to it are not looked at."""
    for path, tabs in lay_out(table, contents).items():
        if not path.is_file():
            yield f"{path.name} is missing."
        elif tabs:
            yield from Saved.read(path, path.read_bytes(), tabs).differences("the audit trail has")
        else:
            yield from (f"{path.name}: {one}." for one in _in_json_lines(path, contents))
