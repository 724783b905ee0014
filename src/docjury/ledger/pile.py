"""Files that are judged together, as those of one output are: against each other, the ledger and the lists."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from docjury.decisions.accepting import acceptance_of
from docjury.decisions.model import Decision, Duplicate, in_force
from docjury.ledger import groups
from docjury.ledger.accounts import NewAccount
from docjury.ledger.findings import TABLES as FINDINGS
from docjury.ledger.findings import File, Findings
from docjury.ledger.groups import Groups, Mark, Run
from docjury.ledger.holds import account_check, with_checks
from docjury.ledger.identities import BYTES, digest, facts_of
from docjury.ledger.memory import Entry, Other, Recalled, rank_of
from docjury.ledger.reasons import reason_for
from docjury.records.counting import kind_of
from docjury.records.record import Record
from docjury.schemas.identity import identifying
from docjury.schemas.model import Schema

TABLES = groups.TABLES | FINDINGS


class _Original(NamedTuple):
    name: str | None
    key: str | None
    """Only of one in another output."""
    reason: str | None
    is_decided: bool


class Pile:
    def __init__(
        self, run: Run, schemas: Mapping[str, Schema], findings: Findings, name_of_file: Callable[[int], str]
    ) -> None:
        """`run` is on a database with `TABLES`."""
        self._run, self._schemas, self._findings, self._name_of_file = run, schemas, findings, name_of_file
        self._fields = {name: identifying(schema) for name, schema in schemas.items()}
        self._groups = Groups(run, self._name)

    def _name(self, document: int) -> str:
        file, spot = self._groups.place_of(document)
        return self._name_of_file(file) + spot.partition(" ")[2]

    def _document(self, file: int, at: int) -> int | None:
        query = "SELECT id FROM documents WHERE file = ? AND spot >= ? AND spot < ?"
        return next((one for (one,) in self._run(query, file, f"{at} ", f"{at}!")), None)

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
        self._findings.drop(place)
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
        kept, vault = self._findings.consult(place, file, entries), self._findings.vault(file.sha256)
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

    def _original(self, document: int | None, recalled: Recalled) -> _Original:
        """One in another output comes first. The ledger knows of more than the pile only where PDFs are locked."""
        if document is None:
            return _Original(None, None, None, False)
        if (other := recalled.original) and other.place is None:
            return _Original(other.name, other.key, recalled.reason, recalled.is_decided)
        if (way := self._groups.way(document)).original != document:
            file, spot = self._groups.place_of(way.original)
            theirs = self._findings.recalled_of(file, int(spot.partition(" ")[0])).original
            if theirs and theirs.place is None:
                return _Original(theirs.name, theirs.key, reason_for(way), way.is_decided)
            is_recalled = other and self._within(other) == way.original  # The ledger has the figures.
            reason = recalled.reason if is_recalled else reason_for(way)
            return _Original(self._name(way.original), None, reason, way.is_decided)
        if other and (own := self._within(other)) and (first := self._groups.way(own).original) != document:
            return _Original(self._name(first), None, recalled.reason, recalled.is_decided)
        return _Original(None, None, None, way.is_decided)

    def _invoice(self, record: Record, recalled: Recalled) -> str | None:
        vault, facts = (
            self._findings.vault(record.document.sha256),
            facts_of(record, self._fields[record.schema_name or ""]),
        )
        if recalled.invoice and recalled.invoice.place is None:
            return recalled.invoice.name
        own = self._groups.first_with(vault.sought(facts.invoice))
        return None if own is None else self._name(own)

    def outside_original(self, place: int, sha: str, at: int) -> tuple[str, str] | None:
        """The name and the identity of a record's original, if that is in another output."""
        recalled = self._findings.found(place, sha).recalled.get(at, Recalled())
        name, key, _, _ = self._original(self._document(place, at), recalled)
        return (name, key.removeprefix(BYTES)) if name and key else None

    def marked(self, place: int, records: Sequence[Record], decisions: Sequence[Decision]) -> list[Record]:
        """The records of a file that was entered, with their originals, their holds and their listed columns."""
        if not records:
            return []
        found = self._findings.found(place, records[0].document.sha256)

        def one(at: int, record: Record) -> Record:
            if (fields := self._fields.get(record.schema_name or "")) is None:
                return record
            recalled, listed = (
                found.recalled.get(at, Recalled()),
                self._findings.listed(record, found.listed.get(at)),
            )
            name, _, reason, is_decided = self._original(self._document(place, at), recalled)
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
