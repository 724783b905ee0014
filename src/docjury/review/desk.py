"""A job's rows, open for review: its queue, its items, and deciding on them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from docjury.batching import locked
from docjury.batching.decided import decisions_on
from docjury.batching.progress import Progress, open_progress, progress_path
from docjury.batching.rows import Row
from docjury.batching.standing import Standing
from docjury.decisions.log import Decision, Log, open_log, version_of
from docjury.errors import Conflict, NoSuchThing, ReviewError
from docjury.review.changes import Change, decision_for
from docjury.review.items import Item
from docjury.schemas.model import visible


@dataclass(frozen=True)
class Desk:
    progress: Progress
    standing: Standing
    log: Log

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

    def items_of(self, entries: Iterator[tuple[int, Row]]) -> Iterator[Item]:
        schema, types = self.standing.schema, self.progress.about("types") or {}
        locale = (self.progress.about("commands") or [{}])[-1].get("settings", {}).get("locale")
        for pair, row in entries:
            # 0.1.0 did not note a question's type.
            guessed = {int: "number", float: "number", bool: "yesno", str: "date"}.get(type(row["value"]))
            decisions, path = decisions_on(self.log, row, schema), self.progress.path_of(pair)
            yield Item(
                pair,
                row,
                decisions,
                schema,
                str(self.progress.out),
                path,
                types.get(row["name"], guessed),
                locale,
            )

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
        row, schema = self.standing.with_duplicates(item.id, item.row), item.schema
        tables = {
            name: {own: column.type for own, column in visible(table.columns).items()}
            for name, table in (schema.tables if schema else {}).items()
        }
        ((doubt,),) = self.progress.run("SELECT doubt FROM standing WHERE pair = ?", item.id)
        return {
            **{key: row[key] for key in ("file", "sha256", "status", "error", "outdated", "run_id")},
            **{"id": item.id, "doubt": doubt, "version": item.version, "pages": item.page_count()},
            "locked": self.needs_password(item),
            "question": None if schema else row["question"],
            "records": row.get("records", []) if schema else item.records,
            "columns": tables,
            "decisions": [
                {key: value for key, value in one.items() if key not in ("row", "lesson", "out")}
                for one in item.decisions
            ],
        }

    def _with_its_original(self, item: Item, change: Change) -> Change:
        """A duplicate is left out of totals, so what it repeats must be another document of the job."""
        text = (change.text or "").strip()
        if not text or text in [record["duplicate_of"] for record in item.records]:
            return change
        file, comma, pages = text.partition(", page")
        (original, *_) = self.of_file(file)
        if original.id == item.id and not (pages and len(item.records) > 1):
            raise ReviewError("A document does not repeat itself. Name another, as in `march.pdf, page 2`.")
        return change.model_copy(update={"text": f"{original.read['file']}{comma}{pages}"})

    def prepared(self, item: Item, changes: Sequence[Change], by: str, note: str | None) -> list[Decision]:
        """Each change sees the item as those before it left it."""
        self.unlock([item], None)
        decisions: list[Decision] = []
        for change in changes:
            now = replace(item, decisions=[*item.decisions, *decisions])
            if change.action == "duplicate":
                now = replace(now, read=self.standing.with_duplicates(item.id, now.read))
                change = self._with_its_original(now, change)
            decisions.append(decision_for(now, change, by, note))
        return decisions

    def decide(
        self, item: Item, changes: Sequence[Change], by: str, note: str | None, version: str | None
    ) -> None:
        """All of them or none."""
        if version not in (None, item.version):
            raise Conflict("This document was changed meanwhile, perhaps in another tab. Look at it again.")
        self.log.append(self.prepared(item, changes, by, note), version_of(item.decisions))


@contextmanager
def desk_of(out: Path, password: str | None = None) -> Iterator[Desk]:
    if not progress_path(out).is_file():
        raise NoSuchThing(
            f"{out} is no output of `docjury extract` or `docjury batch`: {progress_path(out).name} is not beside it."
        )
    with open_progress(progress_path(out)) as progress, open_log() as log:
        locked.unlock(progress, log, password)
        yield Desk(progress, Standing(progress), log)
