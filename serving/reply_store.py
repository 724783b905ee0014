"""A store of model replies, which makes reruns free. Several processes can share one."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_json

from docjury.documents.store import page_store
from docjury.errors import ProfileError
from docjury.plumbing.home import home
from docjury.serving.protocol import Reply, Request

FORMAT = 2
_UPGRADES = {
    0: "CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, document TEXT)",
    1: "ALTER TABLE entries ADD COLUMN document TEXT",
}
_REPLY = TypeAdapter(Reply)


def usual_path() -> Path:
    return home().resolve() / "replies.sqlite"


def reply_key(request: Request, model: object) -> str:
    """Covers all that can change a reply. The affinity only picks among equal replicas."""
    return hashlib.sha256(to_json([model, replace(request, affinity="")])).hexdigest()


def _format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


class ReplyStore:
    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, key: str) -> Reply | None:
        stored = self._read(key)
        return None if stored is None else replace(_REPLY.validate_json(stored), replayed=True)

    def put(self, key: str, reply: Reply, document: str) -> None:
        """`document` is the hash of the file that the reply is about. Nothing is kept of a locked one."""
        if not page_store().key(document):
            self._write(key, _REPLY.dump_json(reply).decode(), document)

    def keep_only(self, documents: Collection[str]) -> None:
        """Erase the replies about any other document, and those that do not name theirs."""
        with self._open() as database:
            database.execute("PRAGMA secure_delete = ON")
            gone = database.execute(
                "DELETE FROM entries WHERE document IS NULL OR document NOT IN (SELECT value FROM json_each(?))",
                (json.dumps([*documents, ""]),),
            )
            if gone.rowcount:
                database.execute("VACUUM")

    def last_model(self, url: str) -> str | None:
        """What was last served at an address, so that its replies replay while it is down."""
        return self._read(url)

    def note_model(self, url: str, model: str) -> None:
        self._write(url, model)

    def _read(self, key: str) -> str | None:
        with self._open() as database:
            row = database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    def _write(self, key: str, value: str, document: str = "") -> None:
        with self._open() as database:
            database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", (key, value, document))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                if _format(database) in _UPGRADES:
                    database.execute("BEGIN IMMEDIATE")
                    if upgrade := _UPGRADES.get(_format(database)):  # Unless another process just did it.
                        database.execute(upgrade)
                        database.execute(f"PRAGMA user_version = {FORMAT}")
                    database.execute("COMMIT")
                if (version := _format(database)) != FORMAT:
                    raise ProfileError(f"{self.path} has format {version}, not {FORMAT}. Move or delete it.")
                yield database
        except sqlite3.OperationalError as error:
            raise OSError(f"Cannot use the store of replies {self.path}: {error}") from None
        except sqlite3.DatabaseError as error:
            raise ProfileError(f"{self.path} is no store of replies ({error}). Move or delete it.") from None
