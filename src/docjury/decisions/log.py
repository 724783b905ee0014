"""The log of decisions: one SQLite file under DOCJURY_HOME, in which no decision is ever changed."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from docjury.decisions.earlier import current_decision
from docjury.decisions.log_formats import FORMAT, GUARDS, TABLES
from docjury.decisions.model import FORMAT as DECISION_FORMAT
from docjury.decisions.model import Decision, OnValue, Undo, decision_from, in_force
from docjury.decisions.sealing import as_stored, can_open, disguised, known_key, opened, sealed_text
from docjury.documents.store import page_store
from docjury.errors import Conflict, RunError
from docjury.plumbing import disk
from docjury.plumbing.encryption import HEADER
from docjury.plumbing.home import home
from docjury.records.record import Record

_NEW_USER = "INSERT OR IGNORE INTO users (sha256, out) VALUES (?, ?)"
_ABOUT = "sha256 = ? AND subject IN (SELECT value FROM json_each(?))"
_IN_THE_CLEAR = """
SELECT number, sha256, json_extract(decision, '$.out') AS out FROM decisions
WHERE sha256 {which} AND typeof(decision) = 'text'
UNION SELECT number, json_extract(drawn.value, '$.sha256'), subject
FROM decisions, json_each(decision, '$.new.values') AS drawn
WHERE sha256 = '' AND json_extract(drawn.value, '$.sha256') {which} AND json_type(drawn.value, '$.answer') IS NOT NULL
"""


class Entry(NamedTuple):
    """New decisions on one document, and what their maker knew of it."""

    decisions: Sequence[Decision]
    subjects: Sequence[str]
    version: int


def _spellings(sha: str, subjects: Sequence[str]) -> str:
    return json.dumps([*subjects, *(disguised(sha, subject) for subject in subjects)])


class Log:
    """Any thread may call it. Reading makes no file."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        self._reader: sqlite3.Connection | None = None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            ((version,),) = database.execute("PRAGMA user_version")
            if version > FORMAT:
                raise RunError(f"{self.path} has format {version}, which needs a newer docjury.")
            database.execute("PRAGMA secure_delete = ON")
            if version < FORMAT:
                database.executescript(TABLES)
        except BaseException as error:
            database.close()
            if type(error) is sqlite3.DatabaseError:
                raise RunError(f"{self.path} is damaged: {error}. Restore it from a backup.") from None
            raise
        return database

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            if self._reader is None and self.path.exists():
                self._reader = self._connect()
            return self._reader.execute(query, values).fetchall() if self._reader else []

    def _where(self, condition: str, *values: object) -> list[Decision]:
        rows = self.rows(f"SELECT number, decision FROM decisions WHERE {condition} ORDER BY number", *values)
        return [
            decision_from(current_decision(opened(stored)) | {"number": number}) for number, stored in rows
        ]

    def about(self, sha: str, *subjects: str) -> list[Decision]:
        return self._where(_ABOUT, sha, _spellings(sha, subjects))

    def on_document(self, sha: str) -> list[Decision]:
        return self._where("sha256 = ?", sha)

    def documents_of(self, out: str) -> list[str]:
        """Those on which decisions were made or shown there."""
        return [sha for (sha,) in self.rows("SELECT sha256 FROM users WHERE out = ?", out)]

    def judged(self, sha: str, reading: str, version: int) -> list[Record]:
        """The records that `keep_judged` was given, if they can be opened."""
        query = "SELECT records FROM judged WHERE sha256 = ? AND reading = ? AND version = ?"
        kept = (opened(own).get("records", ()) for (own,) in self.rows(query, sha, reading, version))
        return list(map(Record.model_validate, next(kept, ())))

    def keep_judged(self, sha: str, reading: str, version: int, records: Sequence[Record]) -> None:
        """Not once the decision has been erased."""
        text = json.dumps({"records": [one.model_dump(mode="json") for one in records]})
        with self.writing() as database:
            database.execute(
                "REPLACE INTO judged SELECT sha256, ?, number, ? FROM decisions WHERE number = ?",
                (reading, sealed_text(sha, text), version),
            )

    def teaching(self, subject: str, sha: str) -> list[OnValue]:
        """For the document `sha`. A run stores its lessons, so only a sealed run gets sealed ones."""
        found = self._where(
            "teaches AND subject = ? AND (? OR typeof(decision) = 'text')", subject, bool(known_key(sha))
        )
        return [one for one in in_force(found) if isinstance(one, OnValue)]

    def unopened(self, condition: str = "1", *values: object) -> dict[str, bytes]:
        """By document, one of its decisions that no known password opens."""
        rows = self.rows(
            f"SELECT sha256, decision FROM decisions WHERE typeof(decision) = 'blob' AND {condition} "
            "GROUP BY sha256, substr(decision, 1, ?)",
            *(*values, HEADER),
        )
        return {sha: sealed for sha, sealed in rows if not can_open(sealed)}

    def in_the_clear(self) -> list[tuple[str, str]]:
        """Each document that has decisions or drawn values which are not sealed, with an output that they came from."""
        return self.rows(f"""SELECT DISTINCT sha256, out FROM ({_IN_THE_CLEAR.format(which="!= ''")})""")

    def seal(self, shas: Iterable[str]) -> None:
        """Seal what is stored in the clear, of those documents whose password is known."""
        known = [sha for sha in shas if sha in page_store().passwords]
        query = _IN_THE_CLEAR.format(which="IN (SELECT value FROM json_each(?1))")
        if known and self.rows(query, json.dumps(known)):
            with self.rewriting() as database:
                for number in {row[0] for row in database.execute(query, [json.dumps(known)])}:
                    ((clear,),) = database.execute(
                        "SELECT decision FROM decisions WHERE number = ?", [number]
                    )
                    database.execute(
                        "UPDATE decisions SET subject = ?, decision = ? WHERE number = ?",
                        (*as_stored(json.loads(clear)), number),
                    )

    def note_user(self, sha: str, out: str) -> None:
        """An output shows this document's decisions, so deleting another must leave them."""
        if not self.rows("SELECT 1 FROM users WHERE sha256 = ? AND out = ?", sha, out):
            with self.writing() as database:
                database.execute(_NEW_USER, (sha, out))

    def rewrites(self) -> int:
        """How often decisions were sealed or erased, after which all that was worked out from them is stale."""
        return next((count for (count,) in self.rows("SELECT count(*) FROM rewrites")), 0)

    def last_number(self) -> int:
        return next((number or 0 for (number,) in self.rows("SELECT max(number) FROM decisions")), 0)

    def documents_after(self, number: int) -> Iterator[str]:
        return (sha for (sha,) in self.rows("SELECT DISTINCT sha256 FROM decisions WHERE number > ?", number))

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        disk.make_folder(self.path.parent)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        with closing(self._connect()) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def rewriting(self) -> Iterator[sqlite3.Connection]:
        """For sealing and erasing. The file is rebuilt afterwards, so that nothing of the old rows stays in it."""
        with self.writing() as database:
            for name in GUARDS:
                database.execute(f"DROP TRIGGER {name}")
            yield database
            for name, guard in GUARDS.items():
                database.execute(f"CREATE TRIGGER {name} {guard}")
            database.execute("INSERT INTO rewrites VALUES (NULL)")
        self.rows("VACUUM")

    def append(self, *entries: Entry) -> list[int]:
        """All or none. Gives their numbers, or raises `Conflict` if a document has a later version."""
        now, numbers = datetime.now(UTC).isoformat(timespec="seconds"), []
        with self.writing() as database:
            for decisions, subjects, version in entries:
                sha = decisions[0].sha256
                query = f"SELECT coalesce(max(number), 0) FROM decisions WHERE {_ABOUT}"
                if database.execute(query, (sha, _spellings(sha, subjects))).fetchone() != (version,):
                    raise Conflict("Someone else has decided on this meanwhile. Look at it again.")
            for decision in (one for entry in entries for one in entry.decisions):
                sha, stamp = decision.sha256, {"format": DECISION_FORMAT, "at": now, "number": None}
                shown, stored = as_stored({**decision.as_json(), **stamp})
                teaches = isinstance(decision, Undo) or (
                    isinstance(decision, OnValue) and bool(decision.lesson)
                )
                numbers += database.execute(
                    "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?) RETURNING number",
                    (sha, shown, teaches, stored),
                ).fetchone()
                if sha:
                    database.execute(_NEW_USER, (sha, decision.out))
        return numbers

    def close(self) -> None:
        with self._lock:
            if self._reader:
                self._reader.close()
            self._reader = None


def open_log() -> "closing[Log]":
    return closing(Log(home() / "decisions.sqlite"))


def seal_earlier(sha: str) -> None:
    """Call it when a document's password may have become known."""
    with open_log() as log:
        log.seal([sha])
