"""A ledger's file: one SQLite database for each name, under DOCJURY_HOME, which any number of processes may use."""

import os
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from docjury.errors import InputError, RunError
from docjury.ledger import accounts, groups
from docjury.plumbing import disk
from docjury.plumbing.home import home
from docjury.plumbing.locks import lock_file

FORMAT = 1
_WAIT_SECONDS = 120
_TABLES = {
    **groups.TABLES,
    **accounts.TABLES,
    # One row. `turn` rises whenever another output than the `writer` brings a file.
    "about": "(salt TEXT, deletions INTEGER, turn INTEGER, writer TEXT)",
    # A file as it came once. `slot` is a hash of its path, and `origin` is sealed if it is locked.
    "arrivals": """(
            id INTEGER PRIMARY KEY AUTOINCREMENT, sha256 TEXT, slot TEXT, turn INTEGER, visit INTEGER, place INTEGER,
            seen REAL, origin BLOB, out BLOB
        );
        CREATE INDEX by_bytes ON arrivals (sha256, slot)""",
    "contents": "(document INTEGER PRIMARY KEY, content BLOB)",
    # The outputs and calls that have a document. It is `gone` from one whose file was removed or replaced.
    "holders": """(
            document INTEGER, holder TEXT, place INTEGER, arrival INTEGER, run_id TEXT, shown_as TEXT, at REAL,
            gone REAL, PRIMARY KEY (document, holder)
        );
        CREATE INDEX by_holder ON holders (holder, place);
        CREATE INDEX by_run ON holders (run_id);
        CREATE INDEX by_name ON holders (shown_as)""",
    # The keys under which something changed that other documents' verdicts rest on.
    "changes": "(number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE)",
}


def creation_of(tables: dict[str, str]) -> list[str]:
    return [one for name, columns in tables.items() for one in f"CREATE TABLE {name} {columns}".split(";")]


def path_of(name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError(
            f"{name[:80]!r} is no name for a ledger. Use up to 64 letters, digits, dots and dashes."
        )
    return home() / f"ledger-{name.lower()}.sqlite"


def names() -> list[str]:
    return sorted(path.stem.removeprefix("ledger-") for path in home().glob("ledger-*.sqlite"))


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def run(self, statement: str, /, *values: object) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    def one(self, statement: str, *values: object) -> Any:
        """The first row's first value, or None."""
        return next((row[0] for row in self.run(statement, *values)), None)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._connection:
            self.run("BEGIN IMMEDIATE")
            yield

    def scrub(self) -> None:
        """Clear what deleted rows left in the file and in its journal."""
        self.run("VACUUM")
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")


def _prepare(database: Database, path: Path) -> None:
    if (version := database.one("PRAGMA user_version")) > FORMAT:
        raise RunError(f"{path} has format {version}, which needs a newer docjury.")
    if not version:
        database.run("PRAGMA journal_mode = WAL")
        with database.writing():
            for statement in creation_of(_TABLES):
                database.run(statement)
            database.run("INSERT INTO about VALUES (?, 0, 0, NULL)", secrets.token_hex(32))
            database.run(f"PRAGMA user_version = {FORMAT}")
    database.run("PRAGMA synchronous = NORMAL")
    database.run("PRAGMA secure_delete = ON")


@contextmanager
def open_ledger(name: str) -> Iterator[Database]:
    """It is made if need be."""
    disk.make_folder((path := path_of(name)).parent)
    with lock_file(path.with_name("ledgers.lock")):
        if not path.exists():
            os.close(os.open(path, os.O_CREAT, 0o600))
        connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            _prepare(database := Database(connection), path)
        except BaseException as error:
            connection.close()
            if type(error) is sqlite3.DatabaseError:
                raise RunError(
                    f"{path} is damaged: {error}. Restore it from a backup, or delete it."
                ) from None
            raise
    with closing(connection):
        yield database
