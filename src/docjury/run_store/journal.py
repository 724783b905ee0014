"""Each run's checkpoints and writes in SQLite, as a log that only grows.

Every checkpoint holds the whole state, so a run's entries are compressed as one stream, in which what an earlier
entry had costs next to nothing. A process that takes a run over begins a stream of its own.
"""

import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import zstandard
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

TABLES = """
CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY, run_id TEXT NOT NULL, namespace TEXT NOT NULL, stream INTEGER, data BLOB
);
CREATE INDEX IF NOT EXISTS entries_by_run ON entries (run_id, namespace);
"""
_MOST_STREAMS = 256
_PACKER = JsonPlusSerializer()

Typed = tuple[str, bytes]
"""A value as LangGraph's serializer gives it."""


class Body(NamedTuple):
    parent_id: str | None
    checkpoint: Typed
    metadata: bytes
    """As JSON."""


class Write(NamedTuple):
    task_path: str
    task_id: str
    number: int
    """Below zero for a task's error or interrupt, of which the latest counts. Of any other, the first does."""
    channel: str
    value: Typed


class Entry(NamedTuple):
    kind: Literal["checkpoint", "writes", "no writes"]
    checkpoint_id: str
    content: Any = None
    """A `Body`, a list of `Write`, or nothing where the writes so far are taken back."""


@dataclass
class Stored:
    """A checkpoint, with what its tasks wrote."""

    namespace: str
    checkpoint_id: str
    body: Body | None = None
    writes: dict[tuple[str, int], Write] = field(default_factory=dict)

    def apply(self, entry: Entry) -> None:
        if entry.kind == "checkpoint":
            self.body = Body(*entry.content)
        elif entry.kind == "no writes":
            self.writes.clear()
        else:
            for write in map(Write._make, entry.content):
                if write.number < 0 or (write.task_id, write.number) not in self.writes:
                    self.writes[write.task_id, write.number] = write


def _entries(rows: Iterable[tuple[str, int, bytes]], namespace: str | None) -> Iterator[tuple[str, Entry]]:
    streams: dict[int, Any] = defaultdict(lambda: zstandard.ZstdDecompressor().decompressobj())
    for own, stream, data in rows:
        packed = streams[stream].decompress(data)
        if namespace in (None, own):
            yield own, Entry(*_PACKER.loads_typed(("msgpack", packed)))


class Journal:
    """For one thread at a time."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self._streams: dict[str, tuple[int, Any]] = {}

    def add(self, run_id: str, namespace: str, entry: Entry) -> None:
        # The stream is put back only once its entry is stored, since none after a lost one could be read.
        stream, compressor = self._streams.pop(run_id, None) or (
            secrets.randbits(47),
            zstandard.ZstdCompressor(level=1).compressobj(),
        )
        _, packed = _PACKER.dumps_typed([entry.kind, entry.checkpoint_id, _plain(entry.content)])
        data = compressor.compress(packed) + compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        self._run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", (run_id, namespace, stream, data))
        self._streams[run_id] = stream, compressor
        if len(self._streams) > _MOST_STREAMS:
            self.end_stream(next(iter(self._streams)))

    def end_stream(self, run_id: str) -> None:
        self._streams.pop(run_id, None)

    def read(self, run_id: str, namespace: str | None = None) -> list[Stored]:
        """The checkpoints of one of a run's graphs, or of all. The latest comes first."""
        is_there = "SELECT 1 FROM entries WHERE run_id = ? AND namespace = ? LIMIT 1"
        if namespace is not None and not self._run(is_there, (run_id, namespace)).fetchall():
            return []
        query = "SELECT namespace, stream, data FROM entries WHERE run_id = ? ORDER BY number"
        found: dict[tuple[str, str], Stored] = {}
        for own, entry in _entries(self._run(query, (run_id,)).fetchall(), namespace):
            found.setdefault((entry.checkpoint_id, own), Stored(own, entry.checkpoint_id)).apply(entry)
        return [found[key] for key in sorted(found, reverse=True) if found[key].body]

    def delete(self, run_id: str) -> None:
        self.end_stream(run_id)
        self._run("DELETE FROM entries WHERE run_id = ?", (run_id,))


def _plain(content: Any) -> Any:
    """The serializer would store a named tuple with its class's name."""
    if isinstance(content, list):
        return list(map(tuple, content))
    return content and tuple(content)
