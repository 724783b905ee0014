"""What the ledger and the lists said of a pile's files, which is kept with the pile.

So its verdicts stand when those are deleted or change, until the pile's command is given again.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from docjury.decisions.model import Decision
from docjury.documents.store import page_store
from docjury.ledger import lists
from docjury.ledger.database import Database, open_ledger, path_of
from docjury.ledger.groups import Run
from docjury.ledger.identities import digest
from docjury.ledger.memory import Entry, Holding, Memory, Other, Recalled
from docjury.ledger.origins import Origin
from docjury.ledger.vault import Vault
from docjury.records.record import Record
from docjury.schemas.model import Schema

TABLES = {
    "findings": """(
            file INTEGER PRIMARY KEY, sha256 TEXT, slot TEXT, state TEXT, turn INTEGER, place INTEGER, found BLOB
        )""",
    "watched": """(key TEXT, file INTEGER, PRIMARY KEY (key, file)) WITHOUT ROWID;
        CREATE INDEX by_watcher ON watched (file)""",
}
_MOST_PASSWORDS = 8


class Terms(BaseModel):
    """What a pile's latest command chose and found."""

    holder: str = "00" * 32
    """What the ledger knows the pile by, wherever it is moved."""
    ledger: str | None = None
    ledger_state: str = ""
    lists_state: str = ""
    visit: int = 0
    locale: str | None = None


@dataclass(frozen=True)
class File:
    name: str
    sha256: str
    path: Path | None
    records: Sequence[Record]
    """With people's decisions laid over them."""
    decisions: Sequence[Decision] = ()
    run_id: str = ""
    is_locked: bool = False
    is_removed: bool = False
    has_changed: bool = False
    position: int = 0
    """Without a ledger, the first by this is the original."""


class _Kept(NamedTuple):
    slot: str
    state: str
    """A hash of all that the ledger was told of the file."""
    turn: int
    place: int
    """Its rank in the ledger."""


class _Listed(BaseModel):
    sought: str
    matched: lists.Matched


class _Found(BaseModel):
    """By each record's index."""

    recalled: dict[int, Recalled] = {}
    listed: dict[int, _Listed] = {}
    took_a_password: bool = False


def slot_of(path: Path | None, name: str) -> str:
    return digest(os.path.realpath(path) if path else name)


class Findings:
    def __init__(
        self,
        run: Run,
        schemas: Mapping[str, Schema],
        terms: Terms,
        out: Path | None = None,
        out_name: str = "",
        *,
        is_private: bool = True,
    ) -> None:
        """`run` is on a database with `TABLES`. One that `is_private` holds nothing of a locked PDF in the clear."""
        self._run, self._schemas, self._terms = run, schemas, terms
        self._out, self._out_name, self._is_private = out, out_name, is_private
        self._database: Database | None = None

    @contextmanager
    def entering(self) -> Iterator[None]:
        """`consult` and `drop` are called within it."""
        with ExitStack() as stack:
            self._database = (
                stack.enter_context(open_ledger(self._terms.ledger)) if self._terms.ledger else None
            )
            try:
                yield
            finally:
                self._database = None

    def touched_since(self, number: int | None) -> tuple[set[int], int]:
        """The files that the ledger's changes after that one may concern, and its latest change."""
        if not (name := self._terms.ledger) or not path_of(name).exists():
            return set(), 0
        with ExitStack() as stack:
            database = self._database or stack.enter_context(open_ledger(name))
            latest = database.one("SELECT max(number) FROM changes") or 0
            keys = database.run(
                "SELECT key FROM changes WHERE number > ?", latest if number is None else number
            )
        query = "SELECT file FROM watched WHERE key = ?"
        return {file for (key,) in keys for (file,) in self._run(query, key)}, max(latest, number or 0)

    def elsewhere(self, name: str) -> list[Other]:
        """The documents of other outputs that the ledger has under that name."""
        if not self._terms.ledger:
            return []
        with open_ledger(self._terms.ledger) as database:
            return Memory(database).elsewhere(name, self._terms.holder)

    def vault(self, sha: str) -> Vault:
        password = page_store().passwords.latest(sha) if self._is_private else None
        return Vault(self._terms.holder, password)

    def found(self, file: int, sha: str) -> _Found:
        for (stored,) in self._run("SELECT found FROM findings WHERE file = ? AND sha256 = ?", file, sha):
            return _Found.model_validate_json(self.vault(sha).opened(stored) or "{}")
        return _Found()

    def _memory(self, database: Database, file: File) -> Memory | None:
        """A pile that is in the clear anyway also looks under the command's other passwords."""
        passwords = page_store().passwords
        if file.is_locked and file.sha256 not in passwords:
            return None
        others = (
            []
            if self._is_private
            else list(dict.fromkeys(one[-1] for one in reversed(list(passwords.values()))))
        )
        return Memory(database, passwords.latest(file.sha256), others[:_MOST_PASSWORDS])

    def _holding(self, place: int, file: File, turn: int | None) -> Holding:
        return Holding(
            self._terms.holder,
            place,
            file.sha256,
            lambda: Origin.of(file.path, file.name),
            slot_of(file.path, file.name),
            file.run_id,
            self._out_name,
            digest(self._out, file.name),
            self._terms.visit,
            turn,
            file.is_removed,
        )

    def listed(self, record: Record, kept: _Listed | None) -> _Listed | None:
        schema = self._schemas.get(record.schema_name or "")
        if not (schema and schema.lists):
            return None
        sought = digest(self._terms.lists_state, schema.name, json.dumps(lists.values_sought(schema, record)))
        if kept and kept.sought == sought:
            return kept
        return _Listed(sought=sought, matched=lists.matched(schema, record, self._terms.locale))

    def _recall(
        self, place: int, file: File, entries: Mapping[int, Entry], kept: _Kept, found: _Found
    ) -> _Kept:
        """Puts into `found` what the ledger says. A file that was deleted from that returns only with news."""
        assert self._database
        if (memory := self._memory(self._database, file)) is None:
            return kept._replace(turn=kept.turn or self._terms.visit)
        told = digest(json.dumps([self._terms.ledger_state, file.run_id, *entries.values()]))
        state, slot = self.vault(file.sha256).stored(f"s{told}"), slot_of(file.path, file.name)
        holding = self._holding(place, file, kept.turn if kept.slot == slot else None)
        may_add = state != kept.state and not file.has_changed
        if not (entered := memory.enter(holding, list(entries.values()), may_add=may_add)):
            return kept
        if memory.vault.has_keys or not found.took_a_password or state != kept.state:
            found.recalled = dict(zip(entries, entered.recalled, strict=True))
            found.took_a_password = memory.vault.was_opened
        self._run("DELETE FROM watched WHERE file = ?", place)
        for key in entered.keys:
            self._run("INSERT INTO watched VALUES (?, ?)", key, place)
        return _Kept(slot, state, entered.turn, entered.place)

    def consult(self, place: int, file: File, entries: Mapping[int, Entry]) -> _Kept:
        """Keeps what the ledger and the lists say."""
        query = "SELECT slot, state, turn, place FROM findings WHERE file = ? AND sha256 = ?"
        blank = _Kept(slot_of(file.path, file.name), "", 0, file.position)
        kept = next((_Kept(*one) for one in self._run(query, place, file.sha256)), blank)
        found = self.found(place, file.sha256)
        if self._database:
            kept = self._recall(place, file, entries, kept, found)
        else:
            kept, found.recalled = blank, {}
        listed = {at: self.listed(file.records[at], found.listed.get(at)) for at in entries}
        found.listed = {at: one for at, one in listed.items() if one}
        packed = self.vault(file.sha256).packed(found.model_dump_json(exclude_defaults=True))
        self._run("REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)", place, file.sha256, *kept, packed)
        return kept

    def recalled_of(self, file: int, at: int) -> Recalled:
        """Nothing, if it is sealed."""
        stored = self._run("SELECT found FROM findings WHERE file = ? AND typeof(found) = 'text'", file)
        recalled = _Found.model_validate_json(stored[0][0]).recalled if stored else {}
        return recalled.get(at, Recalled())

    def drop(self, place: int) -> None:
        if self._run("DELETE FROM findings WHERE file = ? RETURNING 1", place) and self._database:
            Memory(self._database).release(self._terms.holder, place)
        self._run("DELETE FROM watched WHERE file = ?", place)
