"""How much each row leaves to review. It is kept up as rows and decisions come, so no view reads the whole job."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from docjury.batching.decided import decided, decisions_on
from docjury.batching.locked import unopened
from docjury.batching.progress import Progress
from docjury.batching.rows import Row
from docjury.decisions.log import Log, open_log
from docjury.extraction.duplicates import identities, name_of
from docjury.extraction.status import cells_of, is_open
from docjury.schemas.model import Schema

_TABLES = (
    "CREATE TABLE standing (pair INTEGER PRIMARY KEY, status TEXT, doubt REAL, open INTEGER, answered INTEGER)",
    "CREATE INDEX by_doubt ON standing (doubt DESC, pair)",
    "CREATE INDEX by_status ON standing (status, pair)",
    "CREATE TABLE totals (status TEXT PRIMARY KEY, rows INTEGER, doubtful INTEGER, open INTEGER, answered INTEGER)",
    "CREATE TABLE identities (identity TEXT, pair INTEGER, record INTEGER, pages TEXT)",
    "CREATE INDEX by_identity ON identities (identity, pair, record)",
    "CREATE INDEX by_pair ON identities (pair)",
    """CREATE TRIGGER counted AFTER INSERT ON standing BEGIN
        INSERT INTO totals VALUES (new.status, 1, new.open > 0, new.open, new.answered) ON CONFLICT DO UPDATE SET
        rows = rows + 1, doubtful = doubtful + (new.open > 0), open = open + new.open,
        answered = answered + new.answered;
    END""",
    """CREATE TRIGGER uncounted AFTER DELETE ON standing BEGIN
        UPDATE totals SET rows = rows - 1, doubtful = doubtful - (old.open > 0), open = open - old.open,
        answered = answered - old.answered WHERE status = old.status;
    END""",
    "REPLACE INTO changed SELECT rowid FROM pairs",
)


class Totals(NamedTuple):
    counts: dict[str, int]
    """Rows by status."""
    doubtful: int
    """Rows with something to review."""
    open: int
    """The values, checks and duplicates to review."""
    answered: int
    """The values that are `answered`, and that no person has looked at."""


def answered_places(row: Row) -> Iterator[tuple[int, str]]:
    """Each record's index, with the place of a value in it."""
    if row["outdated"]:
        return
    for at, record in enumerate(row.get("records") or ()):
        yield from ((at, place) for place, cell in cells_of(record) if cell["status"] == "answered")
    if "records" not in row and row["status"] == "answered":
        yield 0, row["name"]


def _doubts(row: Row) -> tuple[int, float]:
    """How many things are open, and how much they weigh. A failed sum weighs most."""
    if row["outdated"] in ("file changed", "file removed"):
        return 0, 0
    if "records" not in row:
        return (1, 2 - (row["confidence"] or 0)) if row["status"] == "needs_review" else (0, 0)
    checks = sum(is_open(check) for record in row["records"] for check in record["checks"])
    cells = sum(cell["status"] == "needs_review" for record in row["records"] for _, cell in cells_of(record))
    copies = sum(
        bool(record["duplicate_of"] and not record.get("duplicate_decided")) for record in row["records"]
    )
    return checks + cells + copies, 100 * bool(checks) + 50 * bool(copies) + min(checks + cells, 49)


class Standing:
    """It is brought up to date as it is made."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._run = progress, progress.run
        self.schema: Schema | None = progress.schema
        with open_log() as log, progress.transaction():
            if not self._run("SELECT 1 FROM sqlite_master WHERE name = 'standing'"):
                for statement in _TABLES:
                    self._run(statement)
            self._follow(log)
            while changed := self._run("SELECT pair FROM changed ORDER BY pair LIMIT 500"):
                for (pair,) in changed:
                    self._work_out(log, pair)
                    self._run("DELETE FROM changed WHERE pair = ?", pair)

    def _follow(self, log: Log) -> None:
        """Marks the rows whose decisions are new or newly opened, or all if the log is another or was rewritten."""
        now: list[Any] = [
            str(log.path),
            log.last_number(),
            log.rewrites(),
            sorted(unopened(self._progress, log)),
        ]
        if (seen := self._progress.about("decisions")) == now:
            return
        if seen and (seen[0] != now[0] or seen[1] > now[1] or seen[2:3] != now[2:3]):
            self._run(_TABLES[-1])
        elif seen:
            for sha in {*log.documents_after(seen[1]), *set(seen[3]) ^ set(now[3])}:
                self._run("REPLACE INTO changed SELECT rowid FROM pairs WHERE sha256 = ?", sha)
        self._progress.note("decisions", now)

    def _enter_identities(self, pair: int, row: Row | None) -> None:
        """A later document with one of them may become a duplicate by that, or stop being one."""
        records = row.get("records", []) if row and row["outdated"] != "file removed" else []
        new = {
            (hashlib.sha256(key.encode()).hexdigest()[:32], at, name_of(record, ""))
            for at, record in enumerate(records)
            if self.schema
            for key in identities(self.schema, record)
        }
        old = set(self._run("SELECT identity, record, pages FROM identities WHERE pair = ?", pair))
        if new != old:
            self._run("DELETE FROM identities WHERE pair = ?", pair)
            for key, at, pages in new:
                self._run("INSERT INTO identities VALUES (?, ?, ?, ?)", key, pair, at, pages)
            for key, _, _ in new ^ old:
                self._run(
                    "REPLACE INTO changed SELECT pair FROM identities WHERE identity = ? AND pair != ? LIMIT 50",
                    key,
                    pair,
                )

    def with_duplicates(self, pair: int, row: Row) -> Row:
        query = (
            "SELECT file || identities.pages FROM identities JOIN pairs ON pairs.rowid = pair WHERE identity IN "
            "(SELECT identity FROM identities WHERE pair = ?1 AND record = ?2) AND (place, record) < "
            "((SELECT place FROM pairs WHERE rowid = ?1), ?2) ORDER BY place, record LIMIT 1"
        )

        def marked(at: int, record: dict[str, Any]) -> dict[str, Any]:
            first = next((name for (name,) in self._run(query, pair, at)), None)
            return record if record.get("duplicate_decided") else record | {"duplicate_of": first}

        return (
            row | {"records": [marked(*one) for one in enumerate(row["records"])]}
            if "records" in row
            else row
        )

    def _work_out(self, log: Log, pair: int) -> None:
        self._run("DELETE FROM standing WHERE pair = ?", pair)
        row, out = None, str(self._progress.out)
        for _, _, read in self._progress.rows_where("rowid = ?", pair):
            if decisions := decisions_on(log, read, self.schema):
                log.note_user(read["sha256"], out)
            row = decided(read, decisions, self.schema, out)
        self._enter_identities(pair, row)
        if row:
            count, weight = _doubts(self.with_duplicates(pair, row))
            answered = sum(1 for _ in answered_places(row))
            self._run(
                "INSERT INTO standing VALUES (?, ?, ?, ?, ?)", pair, row["status"], weight, count, answered
            )

    def totals(self) -> Totals:
        rows = self._run("SELECT * FROM totals WHERE rows ORDER BY status")
        return Totals({row[0]: row[1] for row in rows}, *(sum(row[at] for row in rows) for at in (2, 3, 4)))
