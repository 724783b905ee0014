"""Searching all that lies on disk, and forgetting passwords as a new process would."""

import sqlite3
import zlib
from contextlib import closing, suppress

from docjury.documents.store import page_store


def _contents(path):
    """The file's bytes, free pages included, and every value in a database as it is once unpacked."""
    yield path.read_bytes()
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            for (table,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                for value in (value for row in database.execute(f"SELECT * FROM {table}") for value in row):
                    with suppress(zlib.error, TypeError):
                        yield zlib.decompress(value)


def stored_bytes(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield from _contents(path)


def holders(folder, *texts):
    """The names of the files that hold any of the texts, also as the tests' PDFs spell them."""
    spellings = [one for text in texts for one in (text, text.hex().encode())]
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if any(one in data for data in _contents(path) for one in spellings)]


def forget_passwords():
    page_store().passwords.clear()
