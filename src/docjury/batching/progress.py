"""What a batch has done so far: one SQLite file beside its output, which one batch at a time can hold."""

import json
import os
import random
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from docjury.batching import sealed_rows
from docjury.batching.packed_rows import packed, unpacked
from docjury.batching.progress_formats import APPLICATION, FORMAT, upgrade_from
from docjury.batching.rows import BatchRow
from docjury.errors import Conflict, InputError
from docjury.plumbing.locks import lock_file
from docjury.schemas.model import Schema
from docjury.schemas.several import name_of_all

_WAIT_SECONDS = 600
"""For a reviewer in another process, who may be writing a long table. Nobody waits for a running batch."""
FINISHED = "coalesce(status != 'failed' AND name != '', 0)"
"""In SQL, whether a pair's row is a result. That of a document which fits no schema is one."""
_FAILED = "(status IS 'failed' OR error IS NOT NULL)"
_SHOWN_STATUS = f"CASE WHEN {FINISHED} AND sha256 != content THEN 'needs_review' ELSE status END"
"""What was read from an earlier version of a file is not vouched for."""


class Pair(NamedTuple):
    """A document's question that has no current result."""

    place: int
    name: str
    run_id: str | None
    failed: bool


class Waiting(NamedTuple):
    """A document's question that has no row yet."""

    file: str
    name: str
    sha256: str | None


class Tally(NamedTuple):
    current: int
    """The latest command's pairs that have a current result."""
    failed: int
    """Those whose last attempt failed."""
    outdated: int
    """Among all the rows."""


def _loaded(stored: str, file: str = "") -> BatchRow:
    return unpacked(sealed_rows.opened(stored, file), file)


def _worth(row: BatchRow) -> int:
    """A failure is worth least, and then a run that ended with nothing to say, as on a server's empty replies."""
    if row.status == "failed":
        return 0
    return 1 if row.answer is None and row.status != "not_found" else 2


def progress_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.progress")


@dataclass
class _Shared:
    progress: "Progress"
    users: int = 0
    running: BinaryIO | None = None
    """The lock by which other processes know that a batch runs."""


_open: dict[Path, _Shared] = {}
_opening = threading.Lock()


def _taken(path: Path) -> Conflict:
    return Conflict(
        f"Another batch is already running on {path.with_suffix('')}. Wait for it, or choose another --out."
    )


def _connect(path: Path) -> "Progress":
    if not path.exists():
        path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        _claim(database, path)
    except BaseException:
        database.close()
        raise
    return Progress(database, path)


def _running_lock(path: Path) -> Path:
    return path.with_name(f".{path.name}.running")


def _is_running(path: Path) -> bool:
    try:
        if _running_lock(path).exists():
            lock_file(_running_lock(path), shared=True, wait=False).close()
    except BlockingIOError:
        return True
    return False


def _joined(path: Path, *, to_run: bool) -> _Shared:
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        with _opening:
            try:
                shared = _open[path] = _open.get(path) or _Shared(_connect(path))
            except Conflict:
                if _is_running(path) or time.monotonic() > deadline:
                    raise
            else:
                if to_run and shared.running:
                    raise _taken(path)
                shared.running = lock_file(_running_lock(path)) if to_run else shared.running
                shared.users += 1
                return shared
        time.sleep(random.uniform(0.01, 0.1))  # Two that try at the same moment both fail.


@contextmanager
def open_progress(path: Path, *, to_run: bool = False) -> Iterator["Progress"]:
    """One process holds the file. Within it, reviewers share it with each other and with one running batch."""
    shared = _joined(path, to_run=to_run)
    try:
        yield shared.progress
    finally:
        with _opening:
            shared.users -= 1
            if to_run and shared.running:
                _running_lock(path).unlink(missing_ok=True)
                shared.running.close()
                shared.running = None
            if not shared.users:
                _open.pop(path).progress.close()


def _claim(database: sqlite3.Connection, path: Path) -> None:
    """The lock lasts until the connection closes or its process dies."""
    foreign = InputError(
        f"{path} is damaged, or is not a batch's progress. Move it, or choose another --out."
    )
    try:
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise _taken(path) from None
        if isinstance(error, sqlite3.OperationalError):
            raise
        raise foreign from None
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION:
        raise foreign
    if tables and version > FORMAT:
        raise InputError(f"{path} has format {version}, which needs a newer docjury.")
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
        f"{upgrade_from(version if tables else 0)}"
    )


class Progress:
    """Any thread may call it. Each change is stored by the time its call returns."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._folder = database, path.parent
        self.out = path.with_suffix("")
        self._lock = threading.RLock()
        self.writing = threading.RLock()
        """Held while the output's files are replaced."""
        self.deciding = threading.RLock()
        """Held from reading an item until the decision on it is stored."""

    def close(self) -> None:
        with self._lock:  # Closing it under another thread's statement would crash the process.
            self._database.close()

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database as database:
            database.execute("BEGIN")
            yield database

    def about(self, name: str) -> Any:
        """What the latest command noted of itself."""
        return next(
            (json.loads(value) for (value,) in self.run("SELECT value FROM about WHERE name = ?", name)),
            None,
        )

    def note(self, name: str, value: object) -> None:
        self.run("REPLACE INTO about VALUES (?, ?)", name, json.dumps(value))

    @property
    def schemas(self) -> dict[str, Schema]:
        """By name. Empty for a batch of questions. Where there are several, each document is sorted to one or none."""
        stored = self.about("schema") or []
        return {
            one["name"]: Schema.model_validate(one)
            for one in (stored if isinstance(stored, list) else [stored])
        }

    def claim_for(self, schemas: Mapping[str, Schema]) -> None:
        """An output can gain schemas, but never loses one while it has rows, and never mixes records with answers."""
        earlier, has_rows = self.schemas, self.run(f"SELECT 1 FROM pairs WHERE {FINISHED} LIMIT 1")
        if has_rows and (bool(earlier) != bool(schemas) or earlier.keys() - schemas.keys()):
            records = f"records of the schema{'s' * (len(earlier) > 1)} {', '.join(earlier)}"
            raise InputError(
                f"This output holds {records if earlier else 'answers to questions'}. Choose another --out."
            )
        if earlier and schemas and earlier.keys() != schemas.keys():  # Its files are then read again.
            self.run("UPDATE OR REPLACE pairs SET name = ? WHERE name != ''", name_of_all(schemas))
        stored = [one.model_dump(mode="json", exclude_defaults=True) for one in schemas.values()]
        self.note("schema", stored if stored[1:] else next(iter(stored), None))

    def key(self, file: str) -> bytes:
        """A file's `path` here, however it is spelt."""
        return os.fsencode(os.path.relpath(os.path.realpath(file), self._folder))

    def file(self, key: bytes) -> Path:
        return Path(os.path.normpath(self._folder / os.fsdecode(key)))

    def open_pairs(self, file: str) -> list[Pair]:
        found = self.run(
            f"SELECT place, name, run_id, {_FAILED} FROM pairs WHERE path = ? AND wanted IS NOT NULL "
            f"AND (NOT {FINISHED} OR outdated IS NOT NULL) AND name != '' ORDER BY place",
            self.key(file),
        )
        return [Pair(*pair) for pair in found]

    def waiting(self) -> list[Waiting]:
        found = self.run("SELECT file, name, content FROM pairs WHERE row IS NULL ORDER BY place")
        return [Waiting(*pair) for pair in found]

    def begin(self, pair: Pair, run_id: str) -> str:
        self.run("INSERT INTO runs VALUES (?)", run_id)
        self.run("UPDATE pairs SET run_id = ? WHERE place = ?", run_id, pair.place)
        return run_id

    def finish(self, pair: Pair, row: BatchRow, weights: str | None, *, prune: bool) -> str | None:
        """Store a row, and return its error. Without `prune`, an outdated row that says more stays instead."""
        ((old, path, file),) = self.run("SELECT row, path, file FROM pairs WHERE place = ?", pair.place)
        row.error = row.error and row.error.replace(str(self.file(path)), file)
        if old and not prune and _worth(_loaded(old)) > _worth(row):
            error = f"Asking again failed: {row.error or row.reason}"
            error = error.encode(errors="backslashreplace").decode()
            self.run("UPDATE pairs SET run_id = NULL, error = ? WHERE place = ?", error, pair.place)
            return error
        text = packed(row)
        if row.status != "failed" and self.about(sealed_rows.NOTE):
            text = sealed_rows.sealed(text, row.sha256, row.run_id)
        self.run(
            "UPDATE pairs SET run_id = NULL, status = ?, row = ?, sha256 = content, asked = wanted, "
            f"rereads = CASE WHEN {FINISHED} AND asked = wanted THEN coalesce(rereads, 0) + 1 ELSE rereads END, "
            "weights = ?, outdated = NULL, error = NULL WHERE place = ?",
            *(row.status, text, weights, pair.place),
        )
        return row.error or None

    def tally(self) -> Tally:
        (counts,) = self.run(
            f"SELECT count(*) FILTER (WHERE wanted IS NOT NULL AND {FINISHED} AND outdated IS NULL), "
            f"count(*) FILTER (WHERE wanted IS NOT NULL AND {_FAILED}), count(outdated) FROM pairs"
        )
        return Tally(*counts)

    def rows_where(self, condition: str, *values: object) -> list[tuple[int, int, BatchRow]]:
        """The model's rows, each after its pair's id and its place."""
        columns = f"rowid, place, file, row, {_SHOWN_STATUS}, outdated, error"
        query = f"SELECT {columns} FROM pairs WHERE row IS NOT NULL AND "
        found = []
        for pair, place, file, stored, status, outdated, error in self.run(query + condition, *values):
            row = _loaded(stored, file)
            if status != row.status:
                row.reason = "The file has changed since this was read."
            row.status, row.outdated, row.error = status, outdated, error or row.error
            found.append((pair, place, row))
        return found

    def entries(self) -> Iterator[tuple[int, BatchRow]]:
        """In order, and a few at a time, so that neither memory nor the lock is held for long."""
        place = -1
        while some := self.rows_where("place > ? ORDER BY place LIMIT 100", place):
            place = some[-1][1]
            yield from ((pair, row) for pair, _, row in some)

    def ask_again(self, pair: int, cause: str) -> None:
        self.run("UPDATE pairs SET outdated = ? WHERE rowid = ? AND outdated IS NULL", cause, pair)

    def path_of(self, pair: int) -> Path:
        return self.file(self.run("SELECT path FROM pairs WHERE rowid = ?", pair)[0][0])

    def documents(self) -> set[str]:
        """The hash of each document that has a row, or is waiting for one."""
        return {sha for (sha,) in self.run("SELECT sha256 FROM pairs UNION SELECT content FROM pairs") if sha}

    def runs(self, *, without_a_row: bool = False) -> list[str]:
        """The runs that were begun for this output. Those `without_a_row` were replaced, or their rows dropped."""
        others = " EXCEPT SELECT run_id FROM pairs EXCEPT SELECT json_extract(row, '$.run_id') FROM pairs"
        return [run_id for (run_id,) in self.run("SELECT run_id FROM runs" + others * without_a_row)]

    def scrub(self) -> None:
        """Clear what dropped rows left in the file."""
        self.run("DELETE FROM locked WHERE sha256 NOT IN (SELECT coalesce(sha256, '') FROM pairs)")
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def wrote(self, path: Path, sha: str) -> bool:
        return bool(
            self.run("SELECT 1 FROM written WHERE name = ? AND sha256 = ?", os.fsencode(path.name), sha)
        )

    def will_write(self, path: Path, sha: str) -> None:
        """Earlier hashes stay, so the file is known as ours whenever a kill comes."""
        if not self.wrote(path, sha):
            self.run("PRAGMA synchronous = FULL")
            self.run("INSERT INTO written VALUES (?, ?)", os.fsencode(path.name), sha)
            self.run("PRAGMA synchronous = NORMAL")
