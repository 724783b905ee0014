"""Sheets of typed cells, before any file format."""

import datetime
import gzip
import io
import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote

from docjury.documents.mail import has_a_mails_name

CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
LONGEST_NAME = 26
"""Of a workbook's sheet, with room for a number after it."""
LEFT_OVER = "Left over"
"""The sheet for a user's cells whose row has gone."""
Value = str | bool | Decimal | datetime.date | None


class Entry(NamedTuple):
    """A cell. A workbook colours it by its `status`, and shows its `note`."""

    value: Value
    status: str = ""
    note: str | None = None
    is_link: bool = False


class Line(NamedTuple):
    keys: Sequence[str]
    """What tells it for the same row in a later table, the surest first. An empty one tells nothing."""
    cells: Sequence[Entry]


def entry(given: object) -> Entry:
    """A list or an object is JSON text."""
    if isinstance(given, Entry):
        return given
    if given is None or isinstance(given, str | bool | Decimal | datetime.date):
        return Entry(given)
    return Entry(
        Decimal(str(given)) if isinstance(given, int | float) else json.dumps(given, ensure_ascii=False)
    )


def link(place: PurePath, page: int | None) -> Entry:
    """An address, to a mail where the document is attached to one."""
    place = place.parent if has_a_mails_name(place.parent.name) else place
    path = quote(place.as_posix(), safe="/:" if place.is_absolute() else "/", errors="surrogateescape")
    address = f"file:///{path.lstrip('/')}" if place.is_absolute() else path
    return Entry(
        f"{address}#page={page}" if page and place.suffix.lower() == ".pdf" else address, is_link=True
    )


def _tagged(value: Decimal | datetime.date) -> dict[str, str]:
    return {"number" if isinstance(value, Decimal) else "date": str(value)}


def _untagged(tagged: dict[str, str]) -> Value:
    return Decimal(tagged["number"]) if "number" in tagged else datetime.date.fromisoformat(tagged["date"])


class Sheet:
    """Its lines are kept compressed, so that all the sheets of a long table can be filled in one pass."""

    def __init__(self, name: str, columns: Sequence[str], packed: bytes | None = None) -> None:
        """With `packed`, it is one that was stored, and takes no more lines."""
        self.name, self.columns = name, [CONTROL.sub("\ufffd", one) for one in columns]
        self.added, self._packed = 0, bytearray(packed or b"")
        self._packer = zlib.compressobj(1, wbits=31) if packed is None else None

    def add(self, keys: Sequence[str], cells: Iterable[object]) -> None:
        assert self._packer
        self.added += 1
        text = json.dumps([keys, list(map(entry, cells))], default=_tagged)
        self._packed += self._packer.compress(f"{text}\n".encode())

    @property
    def packed(self) -> bytes:
        if self._packer:
            self._packed += self._packer.flush()
            self._packer = None
        return bytes(self._packed)

    def __iter__(self) -> Iterator[Line]:
        with gzip.open(io.BytesIO(self.packed), "rt", encoding="ascii") as file:
            for text in file:
                keys, cells = json.loads(text, object_hook=_untagged)
                yield Line(keys, [Entry(*one) for one in cells])


def header_with(before: Sequence[str], names: Iterable[str], after: Sequence[str]) -> list[str]:
    return [*before, *(f"{name} (field)" if name in (*before, *after) else name for name in names), *after]


def beside(header: Sequence[str], more: Iterable[str], whose: str = "document") -> list[str]:
    """The headings of columns that give way to a schema's own."""
    return [f"{name} ({whose})" if name in header else name for name in more]


def _cut(text: str, encoding: str, most_bytes: int) -> str:
    return text.encode(encoding, "replace")[:most_bytes].decode(encoding, "ignore")


def _distinct(names: Iterable[str], gap: str, reserved: Iterable[str] = ()) -> list[str]:
    taken, chosen = set(reserved), []
    for name in names:
        numbered = (f"{name}{gap}{number}" if number > 1 else name for number in count(1))
        folded = ((unicodedata.normalize("NFKD", one).casefold(), one) for one in numbered)
        key, own = next(pair for pair in folded if pair[0] not in taken)
        taken.add(key)
        chosen.append(own)
    return chosen


def tab_names(names: Iterable[str]) -> list[str]:
    """Excel allows 31 characters, refuses some, and keeps `History` for itself."""
    plain = (" ".join(re.sub(r"[\[\]:*?/\\\ufffd]", " ", CONTROL.sub(" ", name)).split()) for name in names)
    short = (_cut(one, "utf-16-le", 2 * LONGEST_NAME).strip("' ") or "Table" for one in plain)
    return _distinct(short, " ", ["history", LEFT_OVER.lower()])


def file_names(names: Iterable[str]) -> list[str]:
    """For each sheet, a part of a file's name that is its own on every file system."""
    plain = (re.sub(r'[\s<>:"/\\|?*]', "_", CONTROL.sub("_", name.lower())) for name in names)
    return _distinct((_cut(one, "utf-8", 128).strip(".") or "table" for one in plain), "_")
