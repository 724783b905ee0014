"""Fitting a command's files and questions to the rows that its output holds already.

No finished row is dropped here unless the user asks. One that no longer holds is marked as outdated.
"""

import hashlib
import itertools
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from docjury.batching.documents import Contents
from docjury.batching.progress import FINISHED, Progress
from docjury.batching.rows import BatchRow
from docjury.documents.finding import is_litter
from docjury.documents.mail import is_mail

_NO_QUESTION = ""
"""The name under which a skipped file's row is stored."""
_HAS_A_CRASHED_RECORD = """EXISTS (
    SELECT 1 FROM json_each(row, '$.records') AS record, json_each(record.value, '$.checks') AS one
    WHERE json_extract(one.value, '$.rule') = 'reading'
)"""
"""Such a row is finished, for the sake of its file's other documents, and is retried as a failed one is."""


@dataclass(frozen=True)
class Command:
    contents: Contents
    keys: Mapping[str, str]
    """By each question's name, a hash of all that shapes its answers."""
    setup: str
    """A hash of all the settings. An open run goes on only under those that it began with."""
    prune: bool
    weights: str | None
    """The key of the weights that are served. None if no model is called, or its server is down."""
    names_from: Path | None = None
    readings: Mapping[str, str] = field(default_factory=dict)
    """For `check`, a hash of each file's readings. It follows the question's key, after a space."""
    earlier_keys: Mapping[str, str] = field(default_factory=dict)
    """By each question's name, for the migrations."""


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def plan(progress: Progress, command: Command) -> None:
    """Afterwards, `progress.open_pairs` gives what the command has left to ask."""
    with progress.transaction() as database:
        _Plan(progress, database, command).apply()


def _skipped_row(reason: str) -> str:
    return json.dumps(BatchRow(status="skipped", reason=reason).model_dump(mode="json"))


class _Plan:
    def __init__(self, progress: Progress, database: sqlite3.Connection, command: Command) -> None:
        self._progress, self._run, self._command = progress, database.execute, command
        self._paths = {file: progress.key(file) for file in command.contents.files()}
        self._given = dict.fromkeys(self._paths.values())
        self._mails = {
            self._paths[each.file].rpartition(b"/")[0] for each in command.contents.documents if each.attached
        }
        self._known: dict[bytes, str] = dict(self._run("SELECT path, file FROM pairs ORDER BY place"))
        self._gone = {path for path in self._known if path not in self._given and not self._is_there(path)}

    def apply(self) -> None:
        self._run("UPDATE pairs SET wanted = NULL")
        moves = self._follow_moves()
        self._enter_documents()
        self._enter_skipped()
        places = itertools.count()
        for path in self._in_order(moves.get(path, path) for path in self._known):
            self._settle(path, places)
        self._run(
            "UPDATE pairs SET outdated = 'reading crashed' "
            f"WHERE wanted IS NOT NULL AND outdated IS NULL AND {_HAS_A_CRASHED_RECORD}"
        )

    def _printable(self, file: str) -> str:
        folder = self._command.names_from
        return os.fsencode(os.path.relpath(file, folder) if folder else file).decode(
            errors="backslashreplace"
        )

    def _is_there(self, path: bytes) -> bool:
        file = self._progress.file(path)
        if is_mail(file.parent):  # Of a mail that this command read, every attachment is among its files.
            was_read = any(path.rpartition(b"/")[0] in read for read in (self._mails, self._given))
            query = "SELECT 1 FROM pairs WHERE path = ? AND outdated = 'file removed'"
            return not (was_read or self._run(query, (path,)).fetchone())
        if path in self._mails:
            return False  # Its attachments have taken its place.
        return os.path.isfile(file) and not is_litter(file.name)  # noqa: PTH113 (Path's own can raise)

    def _follow_moves(self) -> dict[bytes, bytes]:
        """A renamed or moved file takes its rows with it. They would otherwise be in the table twice."""
        left: dict[str, list[bytes]] = {}
        for path in filter(self._gone.__contains__, reversed(self._known)):
            (content,) = self._run("SELECT max(content) FROM pairs WHERE path = ?", (path,)).fetchone()
            if content:
                left.setdefault(content, []).append(path)
        moves = {}
        for document in self._command.contents.documents:
            new = self._paths[document.file]
            if new not in self._known and left.get(document.sha256):
                moves[old := left[document.sha256].pop()] = new
                self._run("UPDATE pairs SET path = ? WHERE path = ?", (new, old))
        return moves

    def _enter_documents(self) -> None:
        for document in self._command.contents.documents:
            path, sha = self._paths[document.file], document.sha256
            for order, (name, shared) in enumerate(self._command.keys.items()):
                key = " ".join(filter(None, (shared, self._command.readings.get(document.file))))
                self._run(
                    "INSERT INTO pairs (path, name, place, wanted, setup) VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT (path, name) DO UPDATE SET place = excluded.place, wanted = excluded.wanted, "
                    "run_id = CASE WHEN setup = excluded.setup THEN run_id END, setup = excluded.setup",
                    (path, name, order, key, f"{self._command.setup} {self._command.weights} {sha} {key}"),
                )
            self._run(
                "UPDATE pairs SET file = ?, content = ? WHERE path = ?",
                (self._printable(document.file), sha, path),
            )

    def _enter_skipped(self) -> None:
        for file, reason in self._command.contents.skipped.items():
            self._run("DELETE FROM pairs WHERE path = ? AND name = ?", (self._paths[file], _NO_QUESTION))
            self._run(
                "INSERT INTO pairs (path, name, file, wanted, status, row) VALUES (?, ?, ?, '', 'skipped', ?)",
                (self._paths[file], _NO_QUESTION, self._printable(file), _skipped_row(reason)),
            )

    def _in_order(self, known: Iterable[bytes]) -> list[bytes]:
        """The command's files stay together, where the first of them stood before, or else at the end."""
        paths = list(known)
        start = next((at for at, path in enumerate(paths) if path in self._given), len(paths))
        return [*paths[:start], *self._given, *(path for path in paths[start:] if path not in self._given)]

    def _settle(self, path: bytes, places: Iterator[int]) -> None:
        """Number a file's rows, say which are outdated, and drop what has neither a result nor a future."""
        elsewhere = path not in self._given and path not in self._gone
        if elsewhere:
            self._respell(path)
        pairs = self._run(
            f"SELECT rowid, name, asked, wanted, {FINISHED}, sha256 != content, weights "
            "FROM pairs WHERE path = ? ORDER BY wanted IS NULL, place",
            (path,),
        )
        for rowid, name, asked, wanted, finished, changed, weights in pairs.fetchall():
            if wanted is None and (self._command.prune or not (finished or elsewhere)):
                self._run("DELETE FROM pairs WHERE rowid = ?", (rowid,))
                continue
            outdated = self._why_outdated(path, name, asked, wanted, changed, weights) if finished else None
            self._run(
                "UPDATE pairs SET place = ?, outdated = ?, error = CASE WHEN ? THEN error END "
                "WHERE rowid = ?",
                (next(places), outdated, bool(outdated), rowid),
            )

    def _why_outdated(
        self, path: bytes, name: str, asked: str, wanted: str | None, changed: bool, weights: str | None
    ) -> str | None:
        if path in self._gone:
            return "file removed"
        if changed:
            return "file changed"
        if name not in self._command.keys:
            return "question removed"
        if asked.partition(" ")[0] != self._command.keys[name]:
            return "question or settings changed"
        if wanted not in (None, asked):
            return "readings changed"
        return "model changed" if weights and self._command.weights not in (None, weights) else None

    def _respell(self, path: bytes) -> None:
        """After `cd jan` and `cd ../feb`, two files must not both be called `1.pdf`."""
        if self._progress.key(self._known[path]) != path:
            file = os.path.relpath(self._progress.file(path), Path.cwd())
            self._run("UPDATE pairs SET file = ? WHERE path = ?", (self._printable(file), path))
