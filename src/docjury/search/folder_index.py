"""Which stored documents hold which words, and which file is which document. It can always be built again."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from docjury.documents.collection import Collection
from docjury.documents.store import READER, PageStore
from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError
from docjury.plumbing import disk
from docjury.search import index

FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (
    path BLOB, stamp TEXT, part TEXT, sha256 TEXT, pages INTEGER, PRIMARY KEY (path, part)
);
CREATE INDEX IF NOT EXISTS files_of ON files (sha256);
CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, sha256 TEXT UNIQUE, reader INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(opening, body, tokenize=ascii, detail=column);
CREATE TABLE IF NOT EXISTS members (collection TEXT, sha256 TEXT, PRIMARY KEY (collection, sha256)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS collections_of ON members (sha256);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def _path(store: PageStore) -> Path:
    return store.root / "index.sqlite"


def exists(store: PageStore) -> bool:
    return _path(store).exists()


class FolderIndex:
    def __init__(self, store: PageStore, database: sqlite3.Connection) -> None:
        self._store, self._database, self._run = store, database, database.execute

    def known(self, path: bytes, stamp: str) -> list[DocumentInfo]:
        """An unchanged file's documents. A mail's are named as its parts, and any other has no name."""
        rows = self._run("SELECT part, sha256, pages FROM files WHERE path = ? AND stamp = ?", (path, stamp))
        return [DocumentInfo(name=part, sha256=sha, pages=pages) for part, sha, pages in rows]

    def remember(self, path: bytes, stamp: str, parts: Sequence[DocumentInfo]) -> None:
        with self._database:
            self._run("DELETE FROM files WHERE path = ?", (path,))
            rows = [(path, stamp, part["name"], part["sha256"], part["pages"]) for part in parts]
            self._database.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?)", rows)

    def _drop_words(self, sha: str) -> None:
        self._run("DELETE FROM words WHERE rowid IN (SELECT id FROM documents WHERE sha256 = ?)", (sha,))
        self._run("DELETE FROM documents WHERE sha256 = ?", (sha,))

    def add(self, document: DocumentInfo) -> None:
        """This reads all of its text, by OCR where it must."""
        sha = document["sha256"]
        if self._run("SELECT 1 FROM documents WHERE sha256 = ? AND reader = ?", (sha, READER)).fetchone():
            return
        entries = index.entries(self._store, sha, range(1, document["pages"] + 1))
        body = {word for entry in entries.values() for word in entry.text.split()}
        with self._database:
            self._drop_words(sha)
            number = self._run("INSERT INTO documents VALUES (NULL, ?, ?)", (sha, READER)).lastrowid
            self._run(
                "INSERT INTO words (rowid, opening, body) VALUES (?, ?, ?)",
                (number, entries[1].text, " ".join(body)),
            )

    def enter(self, collection: Collection) -> None:
        """Its documents are kept for as long as it is."""
        if not self._run("SELECT 1 FROM members WHERE collection = ?", (collection.sha256,)).fetchone():
            with self._database:
                rows = ((collection.sha256, member["sha256"]) for member in collection.members)
                self._database.executemany("INSERT OR IGNORE INTO members VALUES (?, ?)", rows)

    def ids(self, collection: Collection) -> list[int]:
        """Each member's number in `holding`."""
        self.enter(collection)
        query = (
            "SELECT sha256, id FROM members JOIN documents USING (sha256) WHERE collection = ? AND reader = ?"
        )
        found = dict(self._run(query, (collection.sha256, READER)))
        if missing := [member for member in collection.members if member["sha256"] not in found]:
            for member in missing:
                self.add(member)
            found = dict(self._run(query, (collection.sha256, READER)))
        return [found[member["sha256"]] for member in collection.members]

    def holding(self, term: str, column: str) -> set[int]:
        """The documents whose `opening` page or whole `body` has a term of `terms.terms`."""
        match = f'{column}: "{term.strip()}"{"" if term.endswith(" ") else "*"}'
        return {number for (number,) in self._run("SELECT rowid FROM words WHERE words MATCH ?", (match,))}

    def is_member(self, sha: str) -> bool:
        return bool(self._run("SELECT 1 FROM members WHERE sha256 = ?", (sha,)).fetchone())

    def forget(self, sha: str) -> list[str]:
        """Drop a document, or a collection, whose members are returned."""
        with self._database:
            self._drop_words(sha)
            self._run("DELETE FROM files WHERE path IN (SELECT path FROM files WHERE sha256 = ?)", (sha,))
            return [
                one
                for (one,) in self._run(
                    "DELETE FROM members WHERE collection = ? RETURNING sha256", (sha,)
                ).fetchall()
            ]

    def scrub(self) -> None:
        """Dropped words stay in the index's segments until they are merged."""
        with self._database:
            self._run("INSERT INTO words (words) VALUES ('optimize')")
        self._run("VACUUM")
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def folder_index(store: PageStore) -> Iterator[FolderIndex]:
    disk.make_folder(store.root)
    if not exists(store):
        _path(store).touch(mode=0o600)
    with closing(sqlite3.connect(_path(store), timeout=60)) as database:
        ((version,),) = database.execute("PRAGMA user_version")
        if version > FORMAT:
            raise DocumentError(f"{_path(store)} has format {version}, which needs a newer docjury.")
        if not version:
            database.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        database.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        yield FolderIndex(store, database)
