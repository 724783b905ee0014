"""A row of a job, which also knows its file and the job's other documents."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from docjury.batching.copies import Copies
from docjury.batching.locked import original
from docjury.decisions.making.items import Item
from docjury.decisions.model import Duplicate
from docjury.documents.store import page_store
from docjury.errors import DocumentError
from docjury.records.batch_row import BatchRow

_OF_AN_ANSWER = {"pages", "reason", "reviewed_by", "fields", "tables", "checks", "duplicate_of"}


@dataclass(frozen=True)
class JobItem(Item):
    id: int
    path: Path
    copies: Copies
    mark: Callable[["JobItem", int, str], Duplicate]
    """Finds the document that a record is said to repeat."""

    def _decided(self) -> BatchRow:
        return self.copies.marked(self.id, super()._decided(), self.decisions)

    def marking(self, record: int, original: str) -> Duplicate:
        return self.mark(self, record, original) if original else super().marking(record, original)

    def page_count(self) -> int:
        """The pages are stored again from the file, if they were deleted with their runs."""
        if count := super().page_count():
            return count
        store, sha = page_store(), self.sha256
        with suppress(DocumentError, OSError):
            if file := original(self.path, sha):
                return store.add(file, name=self.path.name, password=store.passwords.latest(sha))["pages"]
        return 0

    def records_as_json(self) -> list[dict[str, JsonValue]]:
        if not self.is_an_answer:
            return [one.model_dump(mode="json") for one in self.records]
        about = self.row.model_dump(include={"status", "run_id"})
        return [one.model_dump(mode="json", include=_OF_AN_ANSWER) | about for one in self.records]

    def decisions_as_json(self) -> list[dict[str, JsonValue]]:
        """Each with its `state`."""
        return [one.as_json() | {"state": state} for one, state in self.states()]
