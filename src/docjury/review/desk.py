"""A job's rows, open for review: its queue, its items, and deciding on them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from docjury.batching import locked
from docjury.batching.copies import identity_of
from docjury.batching.overlay import Overlay
from docjury.batching.progress import Progress, open_progress, progress_path
from docjury.batching.rows import Row
from docjury.batching.standing import Standing
from docjury.decisions.log import DECISION_FORMAT, Decision, Log, open_log, version_of
from docjury.decisions.splits import awaited
from docjury.errors import Conflict, NoSuchThing, ReviewError
from docjury.records.duplicates import name_of
from docjury.review.changes import Change
from docjury.review.deciding import decision_for
from docjury.review.items import Item
from docjury.schemas.model import visible

_NOT_SHOWN = ("row", "after", "beside", "definition", "lesson", "out")


@dataclass(frozen=True)
class Desk:
    progress: Progress
    standing: Standing
    log: Log
    overlay: Overlay

    def totals(self) -> dict[str, Any]:
        return self.standing.totals()._asdict() | {"revision": self.standing.revision}

    def queue(
        self, after: tuple[float, int] | None, limit: int, *, everything: bool = False
    ) -> list[dict[str, Any]]:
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
        return [
            dict(zip(("id", "file", "name", "status", "doubt", "open"), row, strict=True)) for row in rows
        ]

    def failures(self, limit: int) -> list[dict[str, Any]]:
        ids = "rowid IN (SELECT pair FROM standing WHERE status IN ('failed', 'skipped') LIMIT ?) ORDER BY place"
        rows = (row for _, _, row in self.progress.rows_where(ids, limit))
        causes = {
            row["file"]: {
                "file": row["file"],
                "status": row["status"],
                "cause": row["error"] or row["reason"],
            }
            for row in rows
        }
        return list(causes.values())

    def items_of(self, entries: Iterable[tuple[int, Row]]) -> Iterator[Item]:
        for pair, row in entries:
            decisions, path = self.overlay.decisions_on(row), self.progress.path_of(pair)
            yield Item(pair, row, decisions, self.overlay, str(self.progress.out), path)

    def row_of(self, item: Item) -> Row:
        """With its duplicates marked."""
        return self.standing.copies.marked(item.id, item.row)

    def where(self, condition: str, *values: object) -> list[Item]:
        return list(
            self.items_of((pair, row) for pair, _, row in self.progress.rows_where(condition, *values))
        )

    def item(self, pair: int) -> Item:
        for item in self.where("rowid = ?", pair) if abs(pair) < 2**62 else ():
            return item
        raise NoSuchThing(f"The job has no item {pair}.")

    def of_file(self, file: str) -> list[Item]:
        """By its path, or by its name if no other file has that."""
        found = self.where("path = ? ORDER BY place", self.progress.key(file)) or self.where(
            "file = ? ORDER BY place", file
        )
        found = found or self.where("substr(file, -length(?1)) = ?1 ORDER BY place", f"/{file}")
        if len(files := list(dict.fromkeys(item.read["file"] for item in found))) != 1:
            raise ReviewError(
                f"{file} may be any of: {', '.join(files[:5])}."
                if files
                else f"{self.progress.out.name} has no row for {file}."
            )
        return found

    def needs_password(self, item: Item) -> bool:
        return bool(item.records) and locked.needs_password(self.progress, self.log, item.read["sha256"])

    def unlock(self, items: Sequence[Item], password: str | None) -> None:
        """Raises `PasswordNeeded` unless a person can decide on these afterwards."""
        locked.unlock(self.progress, self.log, password, filter(None, (one.read["sha256"] for one in items)))
        for item in filter(self.needs_password, items):
            raise locked.password_needed([item.read["file"]], " The one given does not fit." * bool(password))

    def check_opened(self) -> None:
        """For what would be incomplete without some decisions."""
        if files := locked.unopened(self.progress, self.log):
            raise locked.password_needed(files.values())

    def shown(self, item: Item) -> dict[str, Any]:
        """All that a reviewer needs of an item."""
        pages, schema = item.page_count(), item.schema
        row = self.row_of(item)
        tables = {
            name: {own: column.type for own, column in visible(table.columns).items()}
            for name, table in (schema.tables if schema else {}).items()
        }
        doubt = next(
            (one for (one,) in self.progress.run("SELECT doubt FROM standing WHERE pair = ?", item.id)), 0
        )
        return {
            **{key: row[key] for key in ("file", "sha256", "status", "error", "outdated", "run_id")},
            **{"id": item.id, "doubt": doubt, "version": item.version, "pages": pages},
            "locked": self.needs_password(item),
            "awaits_split": bool(item.read.get("records") and awaited(item.read["records"], item.decisions)),
            "question": None if schema else row["question"],
            "records": row.get("records", []) if schema else item.records,
            "columns": tables,
            "decisions": [
                {key: value for key, value in one.items() if key not in _NOT_SHOWN}
                for one in item.listed_decisions()
            ],
        }

    def _original(self, item: Item, change: Change) -> Decision:
        """A duplicate is left out of totals, so what it repeats must be another document of the job."""
        old = self.row_of(item)["records"][change.record]["duplicate_of"]
        if not (text := (change.text or "").strip()) or not item.schema:
            return Decision(old=old)
        file, comma, pages = text.rpartition(", page") if ", page" in text else (text, "", "")
        (other, *_) = self.of_file(file)
        first = pages.lstrip("s ").partition("-")[0]
        named = [one for one in enumerate(other.records) if not comma or first in map(str, one[1]["pages"])]
        if not (others := [record for at, record in named if (other.id, at) != (item.id, change.record)]):
            cause = "A document does not repeat itself" if named else f"{text} is no document that was read"
            raise ReviewError(f"{cause}. Name another, as in `march.pdf, page 2`.")
        if len(others) > 1 and not comma:
            raise ReviewError(
                f"{file} holds several documents. Name one, as in `{name_of(others[0], file)}`."
            )
        return Decision(
            old=old, new=name_of(others[0], other.read["file"]), of=identity_of(item.schema, others[0])
        )

    def after(self, item: Item, change: Change, by: str, note: str | None) -> Item:
        """The item as it would be, with one more decision, which is not stored."""
        decision = decision_for(item, change, by, note)
        decision |= self._original(item, change) if change.action == "duplicate" else Decision()
        decision |= Decision(format=DECISION_FORMAT, number=version_of(item.decisions) + 1)
        return replace(item, decisions=[*item.decisions, decision])

    def store(self, changed: Sequence[tuple[Item, Item]]) -> list[int]:
        """The new decisions of each item as it would be, all or none. Gives their numbers."""
        return self.log.append(*(was.entry(now.decisions[len(was.decisions) :]) for was, now in changed))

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
            self.unlock([item], None)
            item.page_count()
            for change in changes:
                now = self.after(now, change, by, note)
            return self.store([(item, now)])


@contextmanager
def desk_of(out: Path, password: str | None = None) -> Iterator[Desk]:
    if not progress_path(out).is_file():
        raise NoSuchThing(
            f"{out} is no output of `docjury extract` or `docjury batch`: {progress_path(out).name} is not beside it."
        )
    with open_progress(progress_path(out)) as progress, open_log() as log:
        locked.unlock(progress, log, password)
        yield Desk(progress, Standing(progress), log, Overlay(progress, log))
