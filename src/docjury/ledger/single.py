"""One file by itself, as `extract`, `check` and the graph have it."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path

from docjury.decisions.applying import Marking
from docjury.decisions.model import Decision
from docjury.documents.store import page_store
from docjury.ledger.database import Database, creation_of, path_of
from docjury.ledger.findings import File, Findings, Terms, slot_of
from docjury.ledger.holds import without_checks
from docjury.ledger.identities import digest
from docjury.ledger.lists import check_lists
from docjury.ledger.pile import TABLES, Pile
from docjury.records.record import Record
from docjury.schemas.model import Schema


def check_usable(schemas: Mapping[str, Schema], ledger: str | None, locale: str | None) -> None:
    """Raises `InputError` for a ledger's name or a list that cannot be used. Call it before anything is read."""
    if ledger:
        path_of(ledger)
    check_lists(schemas.values(), locale)


def marking_of(
    schemas: Mapping[str, Schema], given: object, ledger: str | None, locale: str | None
) -> Marking:
    """It also enters the records in the ledger. `given` is their stored document as the caller gave it."""
    path = Path(given).expanduser() if given and isinstance(given, str | PathLike) else None

    def marking(records: Sequence[Record], decisions: Sequence[Decision]) -> list[Record]:
        if not (records := list(map(without_checks, records))):
            return []
        name, sha, run_id = records[0].document.name, records[0].document.sha256, records[0].run_id
        holder = digest(run_id, sha, slot_of(path, name), *sorted(schemas), *records[0].pages) * 2
        terms = Terms(holder=holder, ledger=ledger, visit=time.time_ns(), locale=locale)
        file = File(name, sha, path, records, decisions, run_id, page_store().is_locked(sha))
        with closing(sqlite3.connect(":memory:")) as connection:
            run = Database(connection).run
            for statement in creation_of(TABLES):
                run(statement)
            pile = Pile(run, schemas, findings := Findings(run, schemas, terms), lambda _: name)
            with findings.entering():
                pile.enter(0, file, lambda one: (one.of or "gone") if one.new else "")
            return pile.marked(0, records, decisions)

    return marking
