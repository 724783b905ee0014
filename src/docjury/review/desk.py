"""A job's rows, open for review: its queue, its items, and deciding on them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from pydantic import JsonValue

from docjury.batching import locked
from docjury.batching.overlay import overlay_of
from docjury.batching.progress import Progress, open_progress, progress_path
from docjury.batching.standing import Standing
from docjury.decisions.log import Log, open_log
from docjury.decisions.making.changes import Change
from docjury.decisions.making.deciding import after, store
from docjury.decisions.model import Duplicate
from docjury.decisions.overlay import Overlay
from docjury.errors import Conflict, NoSuchThing, ReviewError
from docjury.ledger.identities import BYTES, identity_of, name_of
from docjury.ledger.memory import Other
from docjury.records.batch_row import BatchRow
from docjury.review.items import JobItem
from docjury.schemas.model import Schema, visible

_NOT_SHOWN = ("row", "after", "beside", "definition", "lesson", "out")


class Queued(NamedTuple):
    id: int
    file: str
    name: str
    status: str
    doubt: float
    open: int


class Failure(NamedTuple):
    """A file that failed or was skipped."""

    file: str
    status: str
    cause: str | None


def _columns(schema: Schema) -> JsonValue:
    return {
        name: {own: column.type for own, column in visible(table.columns).items()}
        for name, table in schema.tables.items()
    }


@dataclass(frozen=True)
class Desk:
    progress: Progress
    standing: Standing
    log: Log
    overlay: Overlay

    def queue(self, after: tuple[float, int] | None, limit: int, *, everything: bool = False) -> list[Queued]:
        """The most doubtful first. `after` is the `doubt` and the `id` of the last item seen."""
        doubt, pair = after or (1e9, 0)
        start = (
            "SELECT pair, file, name, standing.status, doubt, open "
            "FROM standing JOIN pairs ON pairs.rowid = pair WHERE"
        )
        least = -1 if everything else 0
        rows = self.progress.run(
            f"{start} doubt = ? AND pair > ? AND doubt > ? ORDER BY pair LIMIT ?", doubt, pair, least, limit
        )
        rows += self.progress.run(
            f"{start} doubt < ? AND doubt > ? ORDER BY doubt DESC, pair LIMIT ?",
            doubt,
            least,
            limit - len(rows),
        )
        return [Queued(*row) for row in rows]

    def failures(self, limit: int) -> list[Failure]:
        ids = "rowid IN (SELECT pair FROM standing WHERE status IN ('failed', 'skipped') LIMIT ?) ORDER BY place"
        read = (row for _, _, row in self.progress.rows_where(ids, limit))
        rows = (
            self.overlay.decided(row, self.overlay.decisions_on(row)) if row.records else row for row in read
        )
        return list(
            {row.file: Failure(row.file, row.status, row.error or row.reason) for row in rows}.values()
        )

    def items_of(self, entries: Iterable[tuple[int, BatchRow]]) -> Iterator[JobItem]:
        out, copies = str(self.progress.out), self.standing.copies
        for pair, row in entries:
            decisions, path = self.overlay.decisions_on(row), self.progress.path_of(pair)
            yield JobItem(row, decisions, self.overlay, out, pair, path, copies, self._mark)

    def where(self, condition: str, *values: object) -> list[JobItem]:
        return list(
            self.items_of((pair, row) for pair, _, row in self.progress.rows_where(condition, *values))
        )

    def item(self, pair: int) -> JobItem:
        for item in self.where("rowid = ?", pair) if abs(pair) < 2**62 else ():
            return item
        raise NoSuchThing(f"The job has no item {pair}.")

    def _called(self, file: str) -> list[JobItem]:
        found = self.where("path = ? ORDER BY place", self.progress.key(file)) or self.where(
            "file = ? ORDER BY place", file
        )
        return found or self.where("substr(file, -length(?1)) = ?1 ORDER BY place", f"/{file}")

    def of_file(self, file: str) -> list[JobItem]:
        """By its path, or by its name if no other file has that."""
        found = self._called(file)
        if len(files := list(dict.fromkeys(item.read.file for item in found))) != 1:
            raise ReviewError(
                f"{file} may be any of: {', '.join(files[:5])}."
                if files
                else f"{self.progress.out.name} has no row for {file}. Give a name from its column `file`."
            )
        return found

    def needs_password(self, item: JobItem) -> bool:
        return bool(item.records) and locked.needs_password(self.progress, self.log, item.sha256)

    def unlock(self, items: Sequence[JobItem], password: str | None) -> None:
        """Raises `PasswordNeeded` unless a person can decide on these afterwards."""
        locked.unlock(self.progress, self.log, password, filter(None, (one.sha256 for one in items)))
        for item in filter(self.needs_password, items):
            raise locked.password_needed([item.read.file], " The one given does not fit." * bool(password))

    def check_opened(self) -> None:
        """For what would be incomplete without some decisions."""
        if files := locked.unopened(self.progress, self.log):
            raise locked.password_needed(files.values())

    def shown(self, item: JobItem) -> dict[str, JsonValue]:
        """All that a reviewer needs of an item."""
        pages, schemas = item.page_count(), self.overlay.schemas
        columns = {name: _columns(schema) for name, schema in schemas.items()}
        doubt = next(
            (one for (one,) in self.progress.run("SELECT doubt FROM standing WHERE pair = ?", item.id)), 0
        )
        return {
            **item.row.model_dump(include={"file", "sha256", "status", "error", "outdated", "run_id"}),
            **{"id": item.id, "doubt": doubt, "version": item.version, "pages": pages},
            "locked": self.needs_password(item),
            "awaits_split": bool(self.overlay.why_read_again(item.read, item.decisions)),
            "question": None if schemas else item.read.question,
            "records": list(item.records_as_json()),
            "schemas": list(schemas),
            "columns": next(
                (columns[one.schema_name] for one in item.records if one.schema_name),
                next(iter(columns.values()), {}),
            ),
            "columns_by_schema": columns,
            "decisions": [
                {key: value for key, value in one.items() if key not in _NOT_SHOWN}
                for one in item.decisions_as_json()
            ],
        }

    def _elsewhere(self, name: str) -> Other | None:
        findings = self.standing.copies.findings
        found = findings.elsewhere(name) or findings.elsewhere(PurePath(name).name)
        if len({one.key for one in found}) > 1:
            raise ReviewError(f"{name} may be any of: {'; '.join(one.name for one in found[:5])}.")
        return next(iter(found), None)

    def _mark(self, item: JobItem, record: int, text: str) -> Duplicate:
        """A duplicate is left out of totals, so what it repeats must be another document of the job.

        Or it is one that the ledger has from another output.
        """
        outside = self.standing.copies.pile.outside_original(item.id, item.sha256, record)
        if outside and text == outside[0]:
            return Duplicate(action="duplicate", old=text, new=text, of=outside[1])
        file, comma, pages = text.rpartition(", page") if ", page" in text else (text, "", "")
        if not self._called(file) and (earlier := self._elsewhere(text)):
            old, of = item.records[record].duplicate_of, earlier.key.removeprefix(BYTES)
            return Duplicate(action="duplicate", old=old, new=earlier.name, of=of)
        (other, *_) = self.of_file(file)
        first = pages.lstrip("s ").partition("-")[0]
        named = [
            (at, one)
            for at, one in enumerate(other.records)
            if one.schema_name and (not comma or first in map(str, one.pages))
        ]
        if not (others := [one for at, one in named if (other.id, at) != (item.id, record)]):
            cause = "A document does not repeat itself" if named else f"{text} is no document that was read"
            raise ReviewError(f"{cause}. Name another, as in `march.pdf, page 2`.")
        if len(others) > 1 and not comma:
            raise ReviewError(
                f"{file} holds several documents. Name one, as in `{name_of(others[0], file)}`."
            )
        name, old = name_of(others[0], other.read.file), item.records[record].duplicate_of
        return Duplicate(action="duplicate", old=old, new=name, of=identity_of(others[0]))

    def decide(
        self, pair: int, changes: Sequence[Change], by: str, note: str | None, version: str | None
    ) -> list[int]:
        """Each change sees the item as those before it left it."""
        if not changes or (len(changes) > 1 and any(one.action == "undo" for one in changes)):
            raise ReviewError("Give at least one change, and an undo by itself.")
        with self.progress.deciding:
            now = item = self.item(pair)
            if version not in (None, item.version):
                raise Conflict(
                    "This document was changed meanwhile, perhaps in another tab. Look at it again."
                )
            item.page_count()
            self.unlock([item], None)
            for change in changes:
                now = after(now, change, by, note)
            return store([(item, now)])


@contextmanager
def desk_of(out: Path, password: str | None = None) -> Iterator[Desk]:
    if not progress_path(out).is_file():
        raise NoSuchThing(
            f"{out} is no output of `docjury extract` or `docjury batch`: {progress_path(out).name} is not beside it."
            if out.exists()
            else f"There is no output {out}. Check the path."
        )
    with open_progress(progress_path(out)) as progress, open_log() as log:
        locked.unlock(progress, log, password)
        yield Desk(progress, Standing(progress), log, overlay_of(progress, log))
