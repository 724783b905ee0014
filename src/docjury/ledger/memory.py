"""Entering a file's documents in a ledger, and what that has to say of each."""

import datetime
import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from docjury.ledger.accounts import Accounts, NewAccount, account_rank
from docjury.ledger.database import Database
from docjury.ledger.groups import Groups, Mark, Way
from docjury.ledger.identities import BYTES, Facts, digest
from docjury.ledger.origins import Origin
from docjury.ledger.reasons import differences, reason_for
from docjury.ledger.vault import Vault

_MOST_COPIES = 50
ERASED = "{}"
"""The content of a document of which only hashes are left."""


class Entry(NamedTuple):
    """A document, with what people have said of it."""

    facts: Facts
    marks: Sequence[tuple[str, Mark]] = ()
    """The latest last, each after the `shown_as` of the file that it was made on."""
    accepted: Sequence[str] = ()
    """IBANs."""


@dataclass(frozen=True)
class Holding:
    """A file as one output, or one call, has it."""

    holder: str
    place: int
    sha256: str
    origin: Callable[[], Origin]
    slot: str
    """A hash of its path."""
    run_id: str = ""
    out: str = ""
    """The output's name."""
    shown_as: str = ""
    visit: int = 0
    """When the command began. Among the documents of one command, an issuer's first is that with the first date."""
    turn: int | None = None
    """The one that it had when it was first entered, if it has been deleted since."""
    is_gone: bool = False


class Other(BaseModel):
    """Another document in the ledger."""

    name: str
    key: str
    """That of its bytes."""
    place: int | None
    """Where the same holder has it."""


class Recalled(BaseModel):
    original: Other | None = None
    reason: str | None = None
    is_decided: bool = False
    invoice: Other | None = None
    accounts: list[NewAccount] = []


class Entered(NamedTuple):
    turn: int
    place: int
    recalled: list[Recalled]
    keys: set[str]
    """A change under any of them may change what was recalled."""


def rank_of(turn: int, place: int, facts: Facts, at: int) -> str:
    return f"{turn:020}{place:010}{facts.page:05}{at:05}"


class Memory:
    def __init__(self, database: Database, password: str | None = None, others: Iterable[str] = ()) -> None:
        self._database, self._run, self._one = database, database.run, database.one
        self.vault = Vault(self._one("SELECT salt FROM about"), password, others)
        self._groups, self._accounts = Groups(self._run, self._name, self._counts), Accounts(self._run)

    def _origin(self, stored: str | bytes) -> Origin | None:
        return Origin.model_validate_json(text) if (text := self.vault.opened(stored)) else None

    def _name(self, document: int) -> str:
        """Such as `march.pdf, page 2 (bills.xlsx, 2026-04-01)`."""
        ((seen, stored, out, content),) = self._run(
            "SELECT seen, origin, out, content FROM documents JOIN arrivals ON arrivals.id = file "
            "JOIN contents ON document = documents.id WHERE documents.id = ?",
            document,
        )
        if content == ERASED:
            return f"a deleted document ({datetime.date.fromtimestamp(seen)})"
        origin, pages = self._origin(stored), json.loads(self.vault.opened(content) or "{}").get("pages", "")
        where = ", ".join(filter(None, (self.vault.opened(out), str(datetime.date.fromtimestamp(seen)))))
        return f"{origin.name if origin else 'a locked PDF'}{pages} ({where})"

    def _counts(self, document: int, earlier: int) -> bool:
        """Not the same file under another schema or split, nor one that gave way to this one in their output."""
        own, other = (self._groups.place_of(one)[0] for one in (document, earlier))
        if own == other:
            return False
        if self._one("SELECT 1 FROM holders WHERE document = ? AND gone IS NULL LIMIT 1", earlier):
            return True
        return not self._one(
            "SELECT 1 FROM holders AS old JOIN holders AS new USING (holder), arrivals AS was, arrivals AS now "
            "WHERE old.document = ? AND new.document = ? AND was.id = ? AND now.id = ? "
            "AND (old.gone > now.seen OR was.slot = now.slot AND was.sha256 != now.sha256)",
            *(earlier, document, other, own),
        )

    def _note_changes(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._run("REPLACE INTO changes (key) VALUES (?)", key)

    def _held(self, holder: str, place: int) -> list[tuple[int, int, float | None]]:
        query = "SELECT document, arrival, gone FROM holders WHERE holder = ? AND place = ?"
        return self._run(query, holder, place)

    def _seen_before(self, holding: Holding, origin: Origin) -> int | None:
        """Two files of one output are never the same arrival."""
        columns = "SELECT id, slot, origin FROM arrivals WHERE sha256 = ?"
        found = self._run(
            f"{columns} AND slot = ? ORDER BY id DESC LIMIT ?", holding.sha256, holding.slot, _MOST_COPIES
        )
        found += sorted(self._run(f"{columns} LIMIT ?", holding.sha256, _MOST_COPIES))
        for arrival, slot, stored in found:
            earlier = self._origin(stored)
            is_taken = self._one(  # Without CROSS, SQLite goes through all that the holder has.
                "SELECT 1 FROM documents CROSS JOIN holders ON document = id "
                "WHERE file = ? AND holder = ? AND gone IS NULL",
                *(arrival, holding.holder),
            )
            if not is_taken and (origin.is_again(earlier) if earlier else slot == holding.slot):
                return int(arrival)
        return None

    def _new_arrival(self, holding: Holding, origin: Origin) -> int:
        """Its turn comes after all that other outputs have brought, so no finished output gets an earlier original."""
        turn = holding.turn or self._one(
            "UPDATE about SET turn = CASE WHEN writer IS ?1 THEN turn ELSE max(turn + 1, ?2) END, writer = ?1 "
            "RETURNING turn",
            *(holding.holder, time.time_ns()),
        )
        return int(
            self._one(
                "INSERT INTO arrivals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(holding.sha256, holding.slot, turn, holding.visit, holding.place, time.time()),
                *map(self.vault.packed, (origin.model_dump_json(), holding.out)),
            )
        )

    def _arrival(self, holding: Holding, held: int | None) -> int:
        """An output follows a file that was moved, but an attachment in another mail has come again."""
        rows = self._run(
            "SELECT slot, origin FROM arrivals WHERE id = ? AND sha256 = ?", held, holding.sha256
        )
        if held and rows and (rows[0][0] == holding.slot or holding.is_gone):
            return held
        origin, earlier = holding.origin(), self._origin(rows[0][1]) if rows else None
        arrival = held if rows and not (earlier and origin.mail not in (None, earlier.mail)) else None
        if not arrival:
            self._leave(holding.holder, holding.place)
            self._run(
                "UPDATE holders SET place = NULL WHERE holder = ? AND place = ?",
                holding.holder,
                holding.place,
            )
            if held:  # What takes a file's place comes after it.
                self._run("UPDATE about SET writer = NULL")
            arrival = self._seen_before(holding, origin)
        if arrival and origin.path and not origin.is_upload:
            moved = (holding.slot, self.vault.packed(origin.model_dump_json()), arrival)
            self._run("UPDATE arrivals SET slot = ?, origin = ? WHERE id = ?", *moved)
        return arrival or self._new_arrival(holding, origin)

    def _leave(self, holder: str, place: int) -> None:
        for document, _, gone in self._held(holder, place):
            if gone is None:
                self._run(
                    "UPDATE holders SET gone = ? WHERE document = ? AND holder = ?",
                    time.time(),
                    document,
                    holder,
                )
                self._note_changes(self._groups.keys_of(document))

    def _mark(self, entry: Entry, arrival: int, holding: Holding) -> Mark:
        """Files with the same bytes share their decisions, but not one that was made on another of them."""
        query = "SELECT DISTINCT arrival FROM holders JOIN arrivals ON id = arrival WHERE shown_as = ? AND sha256 = ?"
        for shown_as, mark in reversed(entry.marks):
            arrivals = [one for (one,) in self._run(query, shown_as, holding.sha256)]
            if shown_as == holding.shown_as or arrival in arrivals or not arrivals:
                return mark._replace(named=None)
        return Mark()

    def _put(self, holding: Holding, arrival: int, rank: str, entry: Entry) -> int:
        facts, mark = entry.facts, self._mark(entry, arrival, holding)
        # A reading that found no issuer does not replace one that did.
        spot = digest(facts.subject, facts.keys[0], bool(facts.issuers))
        keys = list(map(self.vault.stored, facts.keys))
        document = self._groups.find(arrival, spot)
        if document is None or not self._groups.is_as(document, rank, keys, mark):
            later = "SELECT 1 FROM identities WHERE key = ? AND rank > ? LIMIT 1"
            touched = self._groups.keys_touched(document, rank, keys) if document else None
            self._note_changes(
                touched or [key for key in self.vault.sought(facts.keys) if self._one(later, key, rank)]
            )
            document = self._groups.put(arrival, spot, rank, keys, mark)
        content = {"schema": facts.subject, "pages": facts.pages, **facts.values, "ibans": facts.accounts}
        self._run("REPLACE INTO contents VALUES (?, ?)", document, self.vault.packed(json.dumps(content)))
        self._run(
            "INSERT INTO holders VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL) ON CONFLICT DO UPDATE "
            "SET place = ?3, run_id = ?5, shown_as = ?6, at = CASE WHEN run_id = ?5 THEN at ELSE ?7 END",
            *(
                document,
                holding.holder,
                holding.place,
                arrival,
                holding.run_id,
                holding.shown_as,
                time.time(),
            ),
        )
        self._run("DELETE FROM holders WHERE document = ? AND shown_as IS NULL", document)
        back = "UPDATE holders SET gone = NULL WHERE document = ? AND holder = ? AND gone IS NOT NULL RETURNING 1"
        if not holding.is_gone and self._one(back, document, holding.holder):
            self._note_changes(keys)
        return document

    def _other(self, document: int, holder: str) -> Other:
        place = self._one(
            "SELECT place FROM holders WHERE document = ? AND holder = ? AND gone IS NULL", document, holder
        )
        (key,) = (one for one in self._groups.keys_of(document) if one[0] == BYTES)
        return Other(name=self._name(document), key=key, place=place)

    def elsewhere(self, name: str, holder: str) -> list[Other]:
        """The open documents of other holders that are called so, with or without their pages and their output."""
        found = self._run(
            "SELECT documents.id FROM arrivals JOIN documents ON file = arrivals.id WHERE CASE typeof(origin) "
            "WHEN 'text' THEN instr(?, json_extract(origin, '$.name')) = 1 END ORDER BY rank",
            name,
        )
        others = {
            one.name: one for (document,) in found if (one := self._other(document, holder)).place is None
        }
        return [one for one in others.values() if re.match(rf"{re.escape(name)}($| \(|, page)", one.name)]

    def _reason(self, way: Way, facts: Facts, holder: str) -> str | None:
        """It is kept with this document, so it never has the figures of a sealed original."""
        if not way.by:
            return None
        content = self._one("SELECT content FROM contents WHERE document = ?", way.original)
        holding = "SELECT 1 FROM holders WHERE document = ? AND"
        has_left_here = self._one(f"{holding} holder = ? AND gone IS NOT NULL", way.original, holder)
        is_held = self._one(f"{holding} gone IS NULL LIMIT 1", way.original)
        return reason_for(
            way,
            differences(facts.values, json.loads(content) if isinstance(content, str) else {}),
            is_removed=bool(has_left_here or not is_held),
        )

    def _recall(self, document: int, facts: Facts, holder: str, keys: set[str]) -> Recalled:
        way = self._groups.way(document, self.vault.sought(facts.sought))
        invoice = self._groups.first_with(self.vault.sought(facts.invoice))
        keys.update(
            map(self.vault.stored, (*facts.invoice, *facts.issuers)),
            *map(self._groups.keys_of, way.documents),
        )
        return Recalled(
            original=None if way.original == document else self._other(way.original, holder),
            reason=self._reason(way, facts, holder),
            is_decided=way.is_decided,
            invoice=None if invoice is None else self._other(invoice, holder),
        )

    def enter(self, holding: Holding, entries: Sequence[Entry], *, may_add: bool = True) -> Entered | None:
        """None if the ledger lacks the file and is not to get it."""
        with self._database.writing():
            held = self._held(holding.holder, holding.place)
            is_known = held and not self._is_erased(held[0][1])
            if not is_known and (holding.is_gone or not (may_add and entries)):
                if holding.is_gone:
                    self._leave(holding.holder, holding.place)
                return None
            arrival = self._arrival(holding, held[0][1] if held else None)
            if self._is_erased(arrival):
                named = map(self.vault.packed, (holding.origin().model_dump_json(), holding.out))
                self._run("UPDATE arrivals SET origin = ?, out = ? WHERE id = ?", *named, arrival)
            ((turn, visit, place),) = self._run(
                "SELECT turn, visit, place FROM arrivals WHERE id = ?", arrival
            )
            ranks = [rank_of(turn, place, entry.facts, at) for at, entry in enumerate(entries)]
            documents = [self._put(holding, arrival, *one) for one in zip(ranks, entries, strict=True)]
            self._release(holding.holder, holding.place, staying=documents)
            self._drop_if_empty(arrival)
            if holding.is_gone:
                self._leave(holding.holder, holding.place)
            entered = Entered(turn, place, [], set())
            for document, rank, (facts, _, accepted) in zip(documents, ranks, entries, strict=True):
                date = "" if self.vault.is_sealing else facts.values["date"] or None
                in_order = account_rank(turn, visit, date, rank)
                recalled = self._recall(document, facts, holding.holder, entered.keys)
                recalled.accounts, touched = self._accounts.enter(
                    document, in_order, facts, accepted, self.vault
                )
                self._note_changes(touched)
                entered.recalled.append(recalled)
            return entered

    def _is_erased(self, arrival: int) -> bool:
        """Whether it has documents, and only their hashes."""
        query = "SELECT min(content = ?) FROM documents JOIN contents ON document = id WHERE file = ?"
        return bool(self._one(query, ERASED, arrival))

    def _drop_if_empty(self, arrival: int) -> None:
        """A file's name goes with its last readable document."""
        self._run(
            "DELETE FROM arrivals WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM documents WHERE file = ?1)",
            arrival,
        )
        if self._is_erased(arrival):
            origin = self._origin(self._one("SELECT origin FROM arrivals WHERE id = ?", arrival))
            left = origin.erased().model_dump_json() if origin else ""
            self._run("UPDATE arrivals SET origin = ?, out = '' WHERE id = ?", left, arrival)

    def keep_hashes(self, document: int, holder: str) -> bool:
        """Like `let_go`, but what its last holder leaves still shows a duplicate or a new account."""
        if self._one("SELECT 1 FROM holders WHERE document = ? AND holder != ? LIMIT 1", document, holder):
            return self.let_go(document, holder)
        self._run("UPDATE holders SET shown_as = NULL WHERE document = ?", document)
        self._run("UPDATE contents SET content = ? WHERE document = ?", ERASED, document)
        self._accounts.erase(document)
        self._drop_if_empty(self._groups.place_of(document)[0])
        return True

    def let_go(self, document: int, holder: str) -> bool:
        """Within a transaction. The document goes with its last holder, and this says whether it did."""
        self._run("DELETE FROM holders WHERE document = ? AND holder = ?", document, holder)
        if self._one("SELECT 1 FROM holders WHERE document = ? LIMIT 1", document):
            return False
        arrival, _ = self._groups.place_of(document)
        self._groups.remove(document)
        self._accounts.remove(document)
        self._run("DELETE FROM contents WHERE document = ?", document)
        self._drop_if_empty(arrival)
        return True

    def _release(self, holder: str, place: int, staying: Sequence[int] = ()) -> None:
        for document, _, _ in self._held(holder, place):
            if document not in staying:
                self._note_changes(self._groups.keys_of(document))
                self.let_go(document, holder)

    def release(self, holder: str, place: int) -> None:
        """The holder has dropped the file's row."""
        with self._database.writing():
            self._release(holder, place)
