"""How much each row leaves to review. It is kept up as rows and decisions come, so no view reads the whole job."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docjury.batching import copies, digests
from docjury.batching.locked import unopened
from docjury.batching.overlay import overlay_of
from docjury.batching.plan import digest_of
from docjury.batching.progress import Progress
from docjury.decisions.log import Log, open_log
from docjury.decisions.making.items import as_record
from docjury.decisions.model import version_of
from docjury.decisions.overlay import Overlay
from docjury.ledger import pile
from docjury.records.batch_row import BatchRow
from docjury.records.record import Cell

_TABLES = {
    # `cells` has a short hash of each `answered` value, and `version` is the number of the row's last decision.
    "standing": """(
            pair INTEGER PRIMARY KEY, status TEXT, doubt REAL, open INTEGER, answered INTEGER,
            version INTEGER, awaits_reading INTEGER, uncovered INTEGER, cells TEXT
        );
        CREATE INDEX by_doubt ON standing (doubt DESC, pair);
        CREATE INDEX by_status ON standing (status, pair);
        CREATE INDEX by_version ON standing (version);
        CREATE INDEX awaiting ON standing (pair) WHERE awaits_reading;
        CREATE INDEX not_covered ON standing (uncovered) WHERE uncovered""",
    "totals": "(status TEXT PRIMARY KEY, rows INTEGER, doubtful INTEGER, open INTEGER, answered INTEGER)",
    # Where the sampled cells stand now, by their ids.
    "places": "(pair INTEGER, record INTEGER, cell TEXT, place TEXT, PRIMARY KEY (pair, record, cell))",
    **digests.TABLES,
    **pile.TABLES,
}
_TRIGGERS = {
    "counted": """AFTER INSERT ON standing BEGIN
        INSERT INTO totals VALUES (new.status, 1, new.open > 0, new.open, new.answered) ON CONFLICT DO UPDATE SET
        rows = rows + 1, doubtful = doubtful + (new.open > 0), open = open + new.open,
        answered = answered + new.answered;
    END""",
    "uncounted": """AFTER DELETE ON standing BEGIN
        UPDATE totals SET rows = rows - 1, doubtful = doubtful - (old.open > 0), open = open - old.open,
        answered = answered - old.answered WHERE status = old.status;
        DELETE FROM places WHERE pair = old.pair;
    END""",
    **digests.TRIGGERS,
}
FORMAT = f"3 {digest_of(_TABLES, _TRIGGERS)}"
"""These tables are made again from the rows and the decisions when they have another."""
_DRAWN = "CREATE TABLE IF NOT EXISTS drawn (pair INTEGER PRIMARY KEY, cells TEXT)"
"""Each row's `answered` values when the latest sample was drawn. Nothing else has them, so it is never made again."""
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


def answered_cells(row: BatchRow) -> Iterator[tuple[int, str, Cell]]:
    """Each record's index, with the place of a value in it and its cell."""
    records = row.records or ([as_record(row)] if row.status == "answered" else [])
    for at, record in enumerate(() if row.outdated else records):
        yield from ((at, place, cell) for place, cell in record.cells() if cell.status == "answered")


def _mark(place: str, cell: Cell) -> str:
    """It does not change with a row's number."""
    known = (place.rpartition(".")[2], cell.value, [list(one.box) for one in cell.evidence[:1]])
    return hashlib.sha256(repr(known).encode()).hexdigest()[:8]


def _doubts(row: BatchRow) -> tuple[int, float]:
    """How many things are open, and how much they weigh. A failed sum weighs most."""
    if row.outdated in ("file changed", "file removed", "question removed"):
        return 0, 0
    if not row.records:
        return (1, 2 - (row.confidence or 0)) if row.status == "needs_review" else (0, 0)
    checks = sum(check.is_open for record in row.records for check in record.checks)
    cells = sum(cell.status == "needs_review" for record in row.records for _, cell in record.cells())
    repeats = sum(bool(record.duplicate_of and not record.duplicate_decided) for record in row.records)
    return checks + cells + repeats, 100 * bool(checks) + 50 * bool(repeats) + min(checks + cells, 49)


class Standing:
    """It is brought up to date as it is made."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._run = progress, progress.run
        self.copies = copies.Copies(progress)
        with open_log() as log:
            with progress.transaction():
                if progress.about("standing") != FORMAT:
                    self._make_tables()
                self._follow(log)
                self.copies.follow()
            self.catch_up(log)

    def _make_tables(self) -> None:
        for name, columns in _TABLES.items():
            for statement in f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} {columns}".split(";"):
                self._run(statement)
        for name, trigger in _TRIGGERS.items():
            self._run(f"DROP TRIGGER IF EXISTS {name}")
            self._run(f"CREATE TRIGGER {name} {trigger}")
        for statement in (_DRAWN, _ALL_CHANGED):
            self._run(statement)
        self._progress.note("standing", FORMAT)

    def catch_up(self, log: Log) -> None:
        """With the rows that were marked as changed."""
        if self._run("SELECT 1 FROM changed LIMIT 1"):
            with self._progress.transaction(), self.copies.findings.entering():
                overlay = overlay_of(self._progress, log)
                while changed := self._run("SELECT pair FROM changed ORDER BY pair LIMIT 500"):
                    for (pair,) in changed:
                        self._work_out(overlay, pair)
                        self._run("DELETE FROM changed WHERE pair = ?", pair)
                    self.copies.follow()
                self._progress.note("revision", self.revision + 1)

    @property
    def revision(self) -> int:
        """It rises with every change to a row or to its decisions, whoever makes that."""
        return self._progress.about("revision") or 0

    def _follow(self, log: Log) -> None:
        """Marks the rows whose decisions are new or newly opened, or all if the log is another or was rewritten."""
        last, sealed = log.last_number(), sorted(unopened(self._progress, log))
        now = [str(log.path), last, log.rewrites(), sealed]
        if (seen := self._progress.about("decisions")) == now:
            return
        if seen and (seen[0] != now[0] or seen[1] > last or seen[2:3] != now[2:3]):
            self._run(_ALL_CHANGED)
        elif seen:
            for sha in {*log.documents_after(seen[1]), *set(seen[3]) ^ set(sealed)}:
                self._run("REPLACE INTO changed SELECT rowid FROM pairs WHERE sha256 = ?", sha)
        self._progress.note("decisions", now)

    def _work_out(self, overlay: Overlay, pair: int) -> None:
        self._run("DELETE FROM standing WHERE pair = ?", pair)
        read = next((row for _, _, row in self._progress.rows_where("rowid = ?", pair)), None)
        decisions = overlay.decisions_on(read) if read else []
        row = overlay.decided(read, decisions) if read else None
        for other in self.copies.enter(pair, row, decisions, overlay.log):
            self._run("REPLACE INTO changed VALUES (?)", other)
        if read and row:
            if decisions and read.sha256:
                overlay.log.note_user(read.sha256, str(self._progress.out))
            row = self.copies.marked(pair, row, decisions)
            count, weight = _doubts(row)
            cells = [_mark(place, cell) for _, place, cell in answered_cells(row)]
            self._run(
                "INSERT INTO standing VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(pair, row.status, weight, count, len(cells), version_of(decisions)),
                *(
                    bool(overlay.why_read_again(read, decisions)),
                    self._new_among(pair, cells),
                    " ".join(cells),
                ),
            )

    def _new_among(self, pair: int, cells: Sequence[str]) -> int:
        """How many were not `answered` at the latest draw."""
        if not self._run("SELECT 1 FROM drawn LIMIT 1"):
            return 0
        then = self._run("SELECT cells FROM drawn WHERE pair = ?", pair)
        return (Counter(cells) - Counter(then[0][0].split() if then else ())).total()

    def note_a_draw(self) -> None:
        with self._progress.transaction():
            self._run("DELETE FROM drawn")
            self._run("INSERT INTO drawn SELECT pair, cells FROM standing")
            self._run("UPDATE standing SET uncovered = 0 WHERE uncovered")

    def uncovered(self) -> int:
        """How many values have become `answered` since the latest draw."""
        return int(self._run("SELECT total(uncovered) FROM standing WHERE uncovered")[0][0])

    def awaits_a_reading(self) -> bool:
        """Whether a file has yet to be read as a person has split or sorted it."""
        return bool(self._run("SELECT 1 FROM standing WHERE awaits_reading LIMIT 1"))

    def last_decision(self) -> int:
        return self._run("SELECT max(version) FROM standing")[0][0] or 0

    def pair_of(self, sha: str, name: str, file: str) -> int | None:
        """That of this file, or else of the first with its bytes."""
        query = "SELECT rowid FROM pairs WHERE sha256 = ? AND name = ? AND row IS NOT NULL ORDER BY file != ?, place"
        return next((pair for (pair,) in self._run(f"{query} LIMIT 1", sha, name, file)), None)

    def places_in(self, pair: int) -> dict[tuple[int, str], str | None]:
        """What `keep_places` was given since the row last changed, by the record and the cell's id."""
        found = self._run("SELECT record, cell, place FROM places WHERE pair = ?", pair)
        return {(record, cell): place for record, cell, place in found}

    def keep_places(self, places: Sequence[tuple[int, int, str, str | None]], revision: int) -> None:
        """Only if no row has changed since the `revision` at which they were looked up."""
        with self._progress.transaction() as database:
            if revision == self.revision:
                database.executemany("REPLACE INTO places VALUES (?, ?, ?, ?)", places)

    def totals(self) -> Totals:
        rows = self._run("SELECT * FROM totals WHERE rows ORDER BY status")
        return Totals({row[0]: row[1] for row in rows}, *(sum(row[at] for row in rows) for at in (2, 3, 4)))
