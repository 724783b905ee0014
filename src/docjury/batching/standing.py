"""How much each row leaves to review. It is kept up as rows and decisions come, so no view reads the whole job."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from docjury.batching import copies
from docjury.batching.locked import unopened
from docjury.batching.overlay import Overlay
from docjury.batching.progress import Progress
from docjury.batching.rows import Row
from docjury.decisions.log import Log, open_log, version_of
from docjury.decisions.splits import awaited
from docjury.records.stored import cells_of, is_open
from docjury.schemas.model import Schema

FORMAT = 2
"""These tables are made again from the rows and the decisions when they have another."""
_TABLES = {
    # `cells` has a short hash of each `answered` value, and `version` is the number of the row's last decision.
    "standing": """(
            pair INTEGER PRIMARY KEY, status TEXT, doubt REAL, open INTEGER, answered INTEGER,
            version INTEGER, awaits_split INTEGER, cells TEXT
        );
        CREATE INDEX by_doubt ON standing (doubt DESC, pair);
        CREATE INDEX by_status ON standing (status, pair)""",
    "totals": "(status TEXT PRIMARY KEY, rows INTEGER, doubtful INTEGER, open INTEGER, answered INTEGER)",
    **copies.TABLES,
}
_TRIGGERS = (
    """CREATE TRIGGER counted AFTER INSERT ON standing BEGIN
        INSERT INTO totals VALUES (new.status, 1, new.open > 0, new.open, new.answered) ON CONFLICT DO UPDATE SET
        rows = rows + 1, doubtful = doubtful + (new.open > 0), open = open + new.open,
        answered = answered + new.answered;
    END""",
    """CREATE TRIGGER uncounted AFTER DELETE ON standing BEGIN
        UPDATE totals SET rows = rows - 1, doubtful = doubtful - (old.open > 0), open = open - old.open,
        answered = answered - old.answered WHERE status = old.status;
    END""",
)
_ALL_CHANGED = "REPLACE INTO changed SELECT rowid FROM pairs"


class Totals(NamedTuple):
    counts: dict[str, int]
    """Rows by status."""
    doubtful: int
    """Rows with something to review."""
    open: int
    """The values, checks and duplicates to review."""
    answered: int
    """The values that are `answered`, and that no person has looked at."""


def answered_cells(row: Row) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """Each record's index, with the place of a value in it and its cell."""
    if row["outdated"]:
        return
    for at, record in enumerate(row.get("records") or ()):
        yield from ((at, place, cell) for place, cell in cells_of(record) if cell["status"] == "answered")
    if "records" not in row and row["status"] == "answered":
        yield 0, row["name"], row


def _mark(place: str, cell: dict[str, Any]) -> str:
    """It does not change with a row's number."""
    known = (place.rpartition(".")[2], cell["value"], [one["box"] for one in cell["evidence"][:1]])
    return hashlib.sha256(repr(known).encode()).hexdigest()[:8]


def _doubts(row: Row) -> tuple[int, float]:
    """How many things are open, and how much they weigh. A failed sum weighs most."""
    if row["outdated"] in ("file changed", "file removed", "question removed"):
        return 0, 0
    if "records" not in row:
        return (1, 2 - (row["confidence"] or 0)) if row["status"] == "needs_review" else (0, 0)
    checks = sum(is_open(check) for record in row["records"] for check in record["checks"])
    cells = sum(cell["status"] == "needs_review" for record in row["records"] for _, cell in cells_of(record))
    repeats = sum(
        bool(record["duplicate_of"] and not record.get("duplicate_decided")) for record in row["records"]
    )
    return checks + cells + repeats, 100 * bool(checks) + 50 * bool(repeats) + min(checks + cells, 49)


class Standing:
    """It is brought up to date as it is made."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._run = progress, progress.run
        self.schema: Schema | None = progress.schema
        self.copies = copies.Copies(progress, self.schema)
        with open_log() as log:
            with progress.transaction():
                if progress.about("standing") != FORMAT:
                    self._make_tables()
                self._follow(log)
            self.catch_up(log)

    def _make_tables(self) -> None:
        for name, columns in _TABLES.items():
            for statement in f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} {columns}".split(";"):
                self._run(statement)
        for statement in (*_TRIGGERS, _ALL_CHANGED):
            self._run(statement)
        self._progress.note("standing", FORMAT)

    def catch_up(self, log: Log) -> None:
        """With the rows that were marked as changed."""
        if self._run("SELECT 1 FROM changed LIMIT 1"):
            with self._progress.transaction():
                overlay = Overlay(self._progress, log)
                while changed := self._run("SELECT pair FROM changed ORDER BY pair LIMIT 500"):
                    for (pair,) in changed:
                        self._work_out(overlay, pair)
                        self._run("DELETE FROM changed WHERE pair = ?", pair)
                self._progress.note("revision", self.revision + 1)

    @property
    def revision(self) -> int:
        """It rises with every change to a row or to its decisions, whoever makes that."""
        return self._progress.about("revision") or 0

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
            self._run(_ALL_CHANGED)
        elif seen:
            for sha in {*log.documents_after(seen[1]), *set(seen[3]) ^ set(now[3])}:
                self._run("REPLACE INTO changed SELECT rowid FROM pairs WHERE sha256 = ?", sha)
        self._progress.note("decisions", now)

    def _work_out(self, overlay: Overlay, pair: int) -> None:
        self._run("DELETE FROM standing WHERE pair = ?", pair)
        read = next((row for _, _, row in self._progress.rows_where("rowid = ?", pair)), None)
        decisions = overlay.decisions_on(read) if read else []
        row = read and overlay.decided(read, decisions)
        for other in self.copies.enter(pair, row, decisions):
            self._run("REPLACE INTO changed VALUES (?)", other)
        if read and row:
            if decisions:
                overlay.log.note_user(read["sha256"], str(self._progress.out))
            count, weight = _doubts(self.copies.marked(pair, row))
            cells = [_mark(place, cell) for _, place, cell in answered_cells(row)]
            awaits_split = bool(decisions and read.get("records") and awaited(read["records"], decisions))
            self._run(
                "INSERT INTO standing VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(
                    pair,
                    row["status"],
                    weight,
                    count,
                    len(cells),
                    version_of(decisions),
                    awaits_split,
                    " ".join(cells),
                ),
            )

    def totals(self) -> Totals:
        rows = self._run("SELECT * FROM totals WHERE rows ORDER BY status")
        return Totals({row[0]: row[1] for row in rows}, *(sum(row[at] for row in rows) for at in (2, 3, 4)))
