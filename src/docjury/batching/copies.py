"""A job's rows as a pile: held against each other, against the ledger and against the user's lists."""

import secrets
import time
from collections.abc import Sequence

from docjury.batching import sealed_rows
from docjury.batching.locked import is_locked
from docjury.batching.migrations import identity_named
from docjury.batching.progress import Progress
from docjury.decisions.log import Log
from docjury.decisions.model import Decision, Duplicate
from docjury.ledger import lists
from docjury.ledger.database import open_ledger
from docjury.ledger.findings import File, Findings, Terms, slot_of
from docjury.ledger.identities import digest
from docjury.ledger.pile import Pile
from docjury.records.batch_row import BatchRow

JOB_NAME = "job name"
"""The note in the progress file of one of the app's jobs, whose output has no name that a person knows."""


def _terms_of(progress: Progress) -> Terms:
    return Terms.model_validate(progress.about("pile") or {})


def begin_a_command(progress: Progress, ledger: str | None, locale: str | None) -> None:
    """Rows are entered again if the ledger has lost any or is another, if a list has changed, or if they moved."""
    if not (schemas := progress.schemas):
        return
    was, ledger_state = progress.about("pile") and _terms_of(progress), ""
    if ledger:
        with open_ledger(ledger) as database:
            ledger_state = digest(database.run("SELECT salt, deletions FROM about"))
    files = [lists.state_of(one) for schema in schemas.values() for one in schema.lists.values()]
    terms = Terms(
        holder=was.holder if was else secrets.token_hex(32),
        ledger=ledger,
        ledger_state=ledger_state,
        lists_state=digest(
            locale, files, *(one.model_dump_json(exclude_defaults=True) for one in schemas.values())
        ),
        visit=time.time_ns(),
        locale=locale,
    )
    with progress.transaction():
        progress.note("pile", terms.model_dump())
        if not was or was.ledger_state != ledger_state:
            progress.note("ledger change", None)
        # Without a ledger, the order of the rows says which is an original, and that may have changed.
        is_as_before = (
            was and ledger and (was.ledger_state, was.lists_state) == (ledger_state, terms.lists_state)
        )
        if is_as_before and progress.run("SELECT 1 FROM sqlite_master WHERE name = 'findings'"):
            for pair, path, slot in progress.run(
                "SELECT pairs.rowid, path, slot FROM pairs JOIN findings ON findings.file = pairs.rowid"
            ):
                if slot != slot_of(progress.file(path), ""):
                    progress.run("REPLACE INTO changed VALUES (?)", pair)
        else:
            progress.run("REPLACE INTO changed SELECT rowid FROM pairs WHERE row IS NOT NULL")


class Copies:
    def __init__(self, progress: Progress) -> None:
        self._progress, self._run, self._schemas = progress, progress.run, progress.schemas
        is_private = bool(progress.about(sealed_rows.NOTE))
        name = (progress.about(JOB_NAME) or "") if is_private else progress.out.name
        self.findings = Findings(
            self._run, self._schemas, _terms_of(progress), progress.out, name, is_private=is_private
        )
        self.pile = Pile(self._run, self._schemas, self.findings, self._file_of)

    def _file_of(self, pair: int) -> str:
        return next((file for (file,) in self._run("SELECT file FROM pairs WHERE rowid = ?", pair)), "")

    def follow(self) -> None:
        """Marks the rows that a change in the ledger may concern, such as an IBAN that was accepted elsewhere."""
        pairs, latest = self.findings.touched_since(seen := self._progress.about("ledger change"))
        for pair in pairs:
            self._run("REPLACE INTO changed VALUES (?)", pair)
        if self._schemas and latest != seen:
            self._progress.note("ledger change", latest)

    def marked(self, pair: int, row: BatchRow, decisions: Sequence[Decision]) -> BatchRow:
        records = self.pile.marked(pair, row.records, decisions)
        is_held = any(
            (now.status, now.reason) != (was.status, was.reason)
            for now, was in zip(records, row.records, strict=True)
        )
        is_held &= row.outdated != "file changed"
        return row.with_records(records) if is_held else row.model_copy(update={"records": records})

    def enter(self, pair: int, row: BatchRow | None, decisions: Sequence[Decision], log: Log) -> set[int]:
        """Gives the other rows whose standing this may change."""
        if not self._schemas:
            return set()
        if not (row and row.sha256 and row.records):
            return self.pile.drop(pair)

        def original_named(one: Duplicate) -> str | None:
            """Files with the same bytes share their decisions, but this one is about a single file of them."""
            another = "SELECT 1 FROM pairs WHERE sha256 = ? AND file = ?"
            if one.file != row.file and self._run(another, row.sha256, one.file):
                return None
            return (one.of or identity_named(self._progress, one.new) or "gone") if one.new else ""

        file = File(
            row.file,
            row.sha256,
            self._progress.path_of(pair),
            row.records,
            decisions,
            row.run_id or "",
            is_locked(self._progress, log, row.sha256),
            is_removed=row.outdated == "file removed",
            has_changed=row.outdated == "file changed",
            position=self._run("SELECT place FROM pairs WHERE rowid = ?", pair)[0][0],
        )
        return self.pile.enter(pair, file, original_named)
