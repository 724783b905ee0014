"""Which of a job's documents repeat another. Each group has exactly one original, whatever people have marked.

A document points to the one that a person named, or else to the first with its bytes or its number. The original
is where that leads. In a circle it is the document that nobody has marked, or whose mark is the oldest.
"""

import hashlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from docjury.batching.progress import Progress
from docjury.decisions.model import Decision, Duplicate, in_force
from docjury.records.batch_row import BatchRow
from docjury.records.duplicates import by_its_bytes, identities, name_of
from docjury.records.record import Record

TABLES = {
    "identities": """(identity TEXT, pair INTEGER, record INTEGER, pages TEXT);
        CREATE INDEX by_identity ON identities (identity, pair, record);
        CREATE INDEX by_pair ON identities (pair)""",
    # `original` is an identity, or null for a document that repeats none.
    "marks": """(pair INTEGER, record INTEGER, number INTEGER, original TEXT, name TEXT, PRIMARY KEY (pair, record));
        CREATE INDEX by_original ON marks (original)""",
}
_JOINED = "FROM identities JOIN pairs ON pairs.rowid = pair"


class _Document(NamedTuple):
    pair: int
    record: int


def _hashed(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def identity_of(record: Record) -> str:
    """By its bytes and its place in them."""
    return _hashed(by_its_bytes(record))


class Copies:
    def __init__(self, progress: Progress) -> None:
        self._progress, self._run, self._schemas = progress, progress.run, progress.schemas

    def _mark_of(self, document: _Document) -> tuple[int, str | None, str | None]:
        found = self._run("SELECT number, original, name FROM marks WHERE pair = ? AND record = ?", *document)
        return found[0] if found else (0, None, None)

    def _next(self, document: _Document) -> tuple[_Document | None, int]:
        """What it points to, and the number of the decision that says so."""
        number, original, name = self._mark_of(document)
        if number and not original:
            return None, number
        named = f"""SELECT pair, record {_JOINED} WHERE identity = ? AND (pair, record) != (?, ?)
            ORDER BY file || pages != ?, place, record LIMIT 1"""
        for found in self._run(named, original, *document, name) if number else ():
            return _Document(*found), number
        first = f"""SELECT pair, record {_JOINED} WHERE identity IN
            (SELECT identity FROM identities WHERE pair = ?1 AND record = ?2)
            AND (place, record) < ((SELECT place FROM pairs WHERE rowid = ?1), ?2) ORDER BY place, record LIMIT 1"""
        return next((_Document(*found) for found in self._run(first, *document)), None), 0

    def _way(self, start: _Document) -> tuple[dict[_Document, int], _Document]:
        """The documents on the way to the original, and that."""
        way: dict[_Document, int] = {}
        at = start
        while at not in way:
            following, way[at] = self._next(at)
            if following is None:
                return way, at
            at = following
        circle = list(way)[list(way).index(at) :]
        return way, min(circle, key=lambda one: (way[one], one))

    def marked(self, pair: int, row: BatchRow, decisions: Sequence[Decision]) -> BatchRow:
        def with_its_original(at: int, record: Record) -> Record:
            way, original = self._way(own := _Document(pair, at))
            query = f"SELECT file || pages {_JOINED} WHERE pair = ? AND record = ? LIMIT 1"
            name = None if original == own else next((one for (one,) in self._run(query, *original)), None)
            return record.model_copy(update={"duplicate_of": name, "duplicate_decided": bool(way[own])})

        return row.model_copy(update={"records": [with_its_original(*one) for one in enumerate(row.records)]})

    def _by_name(self, name: str) -> str | None:
        """For a decision that has only the original's name, whose folder may be spelt otherwise by now."""
        file, comma, pages = name.partition(", page")
        for condition, spelt in (
            ("file = ?", file),
            ("substr('/' || file, -length(?1)) = ?1", f"/{PurePath(file).name}"),
        ):
            for _, _, row in self._progress.rows_where(f"{condition} ORDER BY place", spelt):
                for record in row.records:
                    if not comma or name_of(record, "") == comma + pages:
                        return identity_of(record)
        return None

    def _marks(self, row: BatchRow, decisions: Sequence[Decision]) -> set[tuple[Any, ...]]:
        """Files with the same bytes share their decisions, but this one is about a single file of them."""
        marks, own = {}, [one for one in in_force(decisions) if isinstance(one, Duplicate)]
        files = self._run("SELECT file FROM pairs WHERE sha256 = ?", row.sha256) if own else []
        for one in (one for one in own if one.file == row.file or (one.file,) not in files):
            original = one.new and (one.of or self._by_name(one.new) or "gone")
            for at, record in enumerate(row.records):
                if record.schema_name and one.is_about(record):
                    marks[at] = (at, one.number, original, one.new)
        return set(marks.values())

    def _affected(self, pair: int) -> set[int]:
        """The rows that may become duplicates by this one's change, or stop being so."""
        own = "SELECT identity FROM identities WHERE pair = ?1"
        near = self._run(f"SELECT pair FROM marks WHERE original IN ({own})", pair)
        for (identity,) in self._run(own, pair):
            near += self._run(f"SELECT pair {_JOINED} WHERE identity = ? ORDER BY place LIMIT 50", identity)
        starts = self._run("SELECT DISTINCT pair, record FROM identities WHERE pair = ?", pair)
        ways = (self._way(_Document(*start))[0] for start in starts)
        return {other for (other,) in near} | {one.pair for way in ways for one in way}

    def enter(self, pair: int, row: BatchRow | None, decisions: Sequence[Decision]) -> set[int]:
        """Gives the other rows whose standing this may change."""
        records = row.records if row and row.outdated != "file removed" else []
        new = {
            (_hashed(key), at, name_of(record, ""))
            for at, record in enumerate(records)
            for key in identities(self._schemas, record)
        }
        marks = self._marks(row, decisions) if row and records else set()
        old = set(self._run("SELECT identity, record, pages FROM identities WHERE pair = ?", pair))
        if (new, marks) == (
            old,
            set(self._run("SELECT record, number, original, name FROM marks WHERE pair = ?", pair)),
        ):
            return set()
        before = self._affected(pair) if old else set()
        for table in TABLES:
            self._run(f"DELETE FROM {table} WHERE pair = ?", pair)
        for key, at, pages in new:
            self._run("INSERT INTO identities VALUES (?, ?, ?, ?)", key, pair, at, pages)
        for mark in marks:
            self._run("INSERT INTO marks VALUES (?, ?, ?, ?, ?)", pair, *mark)
        return (before | self._affected(pair)) - {pair}
