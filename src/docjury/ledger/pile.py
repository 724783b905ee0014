"""Files that are judged together, as those of one output are: against each other, the ledger and the lists.

What the ledger and the lists said is kept with the pile. So its verdicts stand when those are deleted or change,
until the pile's command is given again.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from docjury.decisions.accepting import acceptance_of
from docjury.decisions.model import Decision, Duplicate, in_force
from docjury.documents.store import page_store
from docjury.ledger import groups, lists
from docjury.ledger.accounts import NewAccount
from docjury.ledger.database import Database, open_ledger, path_of
from docjury.ledger.groups import Groups, Mark, Run, Way
from docjury.ledger.holds import account_check, with_checks
from docjury.ledger.identities import BYTES, digest, facts_of
from docjury.ledger.memory import Entry, Holding, Memory, Other, Recalled, rank_of
from docjury.ledger.origins import Origin
from docjury.ledger.vault import Vault
from docjury.records.counting import kind_of
from docjury.records.record import Record
from docjury.schemas.identity import identifying
from docjury.schemas.model import Schema

TABLES = {
    **groups.TABLES,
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


class Pile:
    def __init__(
        self,
        run: Run,
        schemas: Mapping[str, Schema],
        terms: Terms,
        name_of_file: Callable[[int], str],
        out: Path | None = None,
        *,
        is_private: bool = True,
    ) -> None:
        """`run` is on a database with `TABLES`. One that `is_private` holds nothing of a locked PDF in the clear."""
        self._run, self._schemas, self._terms, self._name_of_file = run, schemas, terms, name_of_file
        self._out, self._is_private = out, is_private
        self._fields = {name: identifying(schema) for name, schema in schemas.items()}
        self._groups = Groups(run, self._name)
        self._database: Database | None = None

    @contextmanager
    def entering(self) -> Iterator[None]:
        """`enter` is called within it."""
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

    def _name(self, document: int) -> str:
        file, spot = self._groups.place_of(document)
        return self._name_of_file(file) + spot.partition(" ")[2]

    def _document(self, file: int, at: int) -> int | None:
        query = "SELECT id FROM documents WHERE file = ? AND spot >= ? AND spot < ?"
        return next((one for (one,) in self._run(query, file, f"{at} ", f"{at}!")), None)

    def _vault(self, sha: str) -> Vault:
        password = page_store().passwords.latest(sha) if self._is_private else None
        return Vault(self._terms.holder, password)

    def _found(self, file: int, sha: str) -> _Found:
        for (stored,) in self._run("SELECT found FROM findings WHERE file = ? AND sha256 = ?", file, sha):
            return _Found.model_validate_json(self._vault(sha).opened(stored) or "{}")
        return _Found()

    def _entry(self, file: File, record: Record, is_meant: Callable[[Duplicate], str | None]) -> Entry:
        fields = self._fields[record.schema_name or ""]
        facts, marks = facts_of(record, fields), []
        for one in in_force(file.decisions):
            if isinstance(one, Duplicate) and one.is_about(record) and (of := is_meant(one)) is not None:
                marks.append(
                    (digest(one.out, one.file), Mark(one.number, BYTES + of if of else None, one.new))
                )
        checks = {
            iban: account_check(NewAccount(iban=iban, known=[]), record, fields.account)
            for iban in facts.accounts
        }
        return Entry(
            facts, marks, [iban for iban in checks if acceptance_of(checks[iban], record, file.decisions)]
        )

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
            self._out.name if self._out and not self._is_private else "",
            digest(self._out, file.name),
            self._terms.visit,
            turn,
            file.is_removed,
        )

    def _listed(self, record: Record, kept: _Listed | None) -> _Listed | None:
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
        state, slot = self._vault(file.sha256).stored(f"s{told}"), slot_of(file.path, file.name)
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

    def _consult(self, place: int, file: File, entries: Mapping[int, Entry]) -> _Kept:
        """Keeps what the ledger and the lists say."""
        query = "SELECT slot, state, turn, place FROM findings WHERE file = ? AND sha256 = ?"
        blank = _Kept(slot_of(file.path, file.name), "", 0, file.position)
        kept = next((_Kept(*one) for one in self._run(query, place, file.sha256)), blank)
        found = self._found(place, file.sha256)
        if self._database:
            kept = self._recall(place, file, entries, kept, found)
        else:
            kept, found.recalled = blank, {}
        listed = {at: self._listed(file.records[at], found.listed.get(at)) for at in entries}
        found.listed = {at: one for at, one in listed.items() if one}
        packed = self._vault(file.sha256).packed(found.model_dump_json(exclude_defaults=True))
        self._run("REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)", place, file.sha256, *kept, packed)
        return kept

    def _group(self, place: int, new: Mapping[str, tuple[str, list[str], Mark]]) -> set[int]:
        old = dict(self._run("SELECT spot, id FROM documents WHERE file = ?", place))
        if old.keys() == new.keys() and all(self._groups.is_as(old[spot], *new[spot]) for spot in new):
            return set()
        near = {one for document in old.values() for one in self._groups.near(document)}
        for spot in old.keys() - new.keys():
            self._groups.remove(old[spot])
        documents = [self._groups.put(place, spot, *one) for spot, one in new.items()]
        return near.union(*map(self._groups.near, documents)) - {place}

    def drop(self, place: int) -> set[int]:
        """The file has no row any more. Gives the other files whose verdicts that may change."""
        if self._run("DELETE FROM findings WHERE file = ? RETURNING 1", place) and self._database:
            Memory(self._database).release(self._terms.holder, place)
        self._run("DELETE FROM watched WHERE file = ?", place)
        return self._group(place, {})

    def enter(self, place: int, file: File, is_meant: Callable[[Duplicate], str | None]) -> set[int]:
        """Gives the other files whose verdicts this may change.

        `is_meant` gives the identity of the original that a decision names, or "" for none, if it is about this file.
        """
        entries = {
            at: self._entry(file, record, is_meant)
            for at, record in enumerate(file.records)
            if record.schema_name in self._schemas
        }
        kept, vault = self._consult(place, file, entries), self._vault(file.sha256)
        new = {
            f"{at} {facts.pages}": (
                rank_of(kept.turn, kept.place, facts, at),
                list(map(vault.stored, facts.sought)),
                marks[-1][1] if marks else Mark(),
            )
            for at, (facts, marks, _) in entries.items()
        }
        return self._group(place, {} if file.is_removed else new)

    def _within(self, other: Other) -> int | None:
        """The pile's own document that the ledger means."""
        found = (
            one for _, one in self._groups.having(other.key) if self._groups.place_of(one)[0] == other.place
        )
        return next(found, None)

    def _recalled_of(self, document: int) -> Recalled:
        file, spot = self._groups.place_of(document)
        stored = self._run("SELECT found FROM findings WHERE file = ? AND typeof(found) = 'text'", file)
        recalled = _Found.model_validate_json(stored[0][0]).recalled if stored else {}
        return recalled.get(int(spot.partition(" ")[0]), Recalled())

    def _original(
        self, document: int, way: Way, recalled: Recalled
    ) -> tuple[str | None, str | None, str | None, bool]:
        """Its name and its key, the reason, and whether a person has decided."""
        if (other := recalled.original) and other.place is None:
            return other.name, other.key, recalled.reason, recalled.is_decided
        if way.original != document:
            if (theirs := self._recalled_of(way.original).original) and theirs.place is None:
                return theirs.name, theirs.key, way.reason, way.is_decided
            return self._name(way.original), None, way.reason, way.is_decided
        if other and (own := self._within(other)) and (first := self._groups.way(own).original) != document:
            return self._name(first), None, recalled.reason, recalled.is_decided
        return None, None, None, way.is_decided

    def _invoice(self, record: Record, recalled: Recalled) -> str | None:
        vault, facts = (
            self._vault(record.document.sha256),
            facts_of(record, self._fields[record.schema_name or ""]),
        )
        if recalled.invoice and recalled.invoice.place is None:
            return recalled.invoice.name
        own = self._groups.first_with(vault.sought(facts.invoice))
        return None if own is None else self._name(own)

    def outside_original(self, place: int, sha: str, at: int) -> tuple[str, str] | None:
        """The name and the identity of a record's original, if that is in another output."""
        if (document := self._document(place, at)) is None:
            return None
        recalled = self._found(place, sha).recalled.get(at, Recalled())
        name, key, _, _ = self._original(document, self._groups.way(document), recalled)
        return (name, key.removeprefix(BYTES)) if name and key else None

    def marked(self, place: int, records: Sequence[Record], decisions: Sequence[Decision]) -> list[Record]:
        """The records of a file that was entered, with their originals, their holds and their listed columns."""
        found = self._found(place, records[0].document.sha256) if records else _Found()

        def one(at: int, record: Record) -> Record:
            if (fields := self._fields.get(record.schema_name or "")) is None:
                return record
            recalled, listed = found.recalled.get(at, Recalled()), self._listed(record, found.listed.get(at))
            name, reason, is_decided = None, None, False
            if (document := self._document(place, at)) is not None:
                name, _, reason, is_decided = self._original(document, self._groups.way(document), recalled)
            about = {
                "duplicate_of": name,
                "duplicate_reason": reason,
                "duplicate_decided": is_decided,
                "reminder_of": self._invoice(record, recalled) if kind_of(record) == "reminder" else None,
                "listed": listed.matched.columns if listed else {},
            }
            checks = [account_check(new, record, fields.account) for new in recalled.accounts]
            checks += listed.matched.checks if listed else []
            return with_checks(record.model_copy(update=about), checks, decisions)

        return [one(at, record) for at, record in enumerate(records)]
