"""Searching all that lies on disk, and forgetting passwords as a new process would."""

import base64
import re
import sqlite3
import zlib
from collections import defaultdict
from contextlib import closing, suppress

import zstandard

from docjury.documents.store import page_store


def _journal(database):
    streams = defaultdict(lambda: zstandard.ZstdDecompressor().decompressobj())
    for stream, data in database.execute("SELECT stream, data FROM entries ORDER BY number"):
        yield streams[stream].decompress(data)


def _contents(path):
    """The file's bytes, free pages included, and every value in a database as it is once unpacked."""
    yield (content := path.read_bytes())
    for packed in re.findall(rb'"packed": "([\w+/]+)', content):  # As far as it lies on one page.
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(base64.b64decode(packed[: len(packed) // 4 * 4]))
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            for (table,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                if (path.name, table) == ("runs.sqlite", "entries"):
                    yield from _journal(database)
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
