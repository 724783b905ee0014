"""One row of a job as a reviewer sees it. An answer to a question is a record with one field."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from docjury.batching.decided import decided, subject_of
from docjury.batching.locked import original
from docjury.batching.rows import Row
from docjury.decisions.log import Decision, version_of
from docjury.documents.store import page_store
from docjury.errors import DocumentError
from docjury.extraction.document import Document
from docjury.schemas.model import Field, Schema


def _as_record(row: Row) -> dict[str, Any]:
    rival = row.get("rival")
    evidence = [item for item in row["evidence"] if item != rival]
    value = (
        row["value"] if row["value"] is None or isinstance(row["value"], str) else str(row["value"]).lower()
    )
    cell = {key: row[key] for key in ("answer", "reviewed_by")} | {"value": value, "evidence": evidence}
    status = "needs_review" if row["status"] == "failed" else row["status"]
    cell |= {
        "status": status,
        "reason": row["reason"] or row["error"],
        "rival": rival and rival | {"answer": rival["quote"]},
    }
    about = {key: row[key] for key in ("status", "reason", "reviewed_by", "run_id")}
    return {
        "pages": [],
        **about,
        "fields": {row["name"]: cell},
        "tables": {},
        "checks": [],
        "duplicate_of": None,
    }


@dataclass(frozen=True)
class Item:
    id: int
    read: Row
    """As the model gave it."""
    decisions: Sequence[Decision]
    schema: Schema | None
    out: str
    path: Path
    answer_type: str | None
    locale: str | None

    @cached_property
    def row(self) -> Row:
        return decided(self.read, list(self.decisions), self.schema, self.out, with_ids=True)

    @property
    def records(self) -> list[dict[str, Any]]:
        if self.schema:
            return list(self.row.get("records", []))
        return [_as_record(self.row)] if self.row["name"] and self.row["sha256"] else []

    @property
    def subject(self) -> str:
        return subject_of(self.read, self.schema)

    @property
    def version(self) -> str:
        """It changes with each decision, and when the document is read again."""
        return f"{version_of(self.decisions)}-{self.read['run_id']}"

    def field_at(self, place: str) -> Field:
        return self.schema.field_at(place) if self.schema else Field.model_validate(self.answer_type)

    def page_count(self) -> int:
        """The pages are stored again from the file, if they were deleted with their runs. 0 if they cannot be had."""
        store, sha = page_store(), self.read["sha256"] or ""
        with suppress(DocumentError):
            return store.info(sha)["pages"]
        with suppress(DocumentError, OSError):
            if file := original(self.path, sha):
                return store.add(file, name=self.path.name, password=store.passwords.latest(sha))["pages"]
        return 0

    def document(self, pages: Sequence[int]) -> Document:
        """Without the pages that cannot be read, as those of a locked PDF cannot."""
        texts, count = [], self.page_count()
        with suppress(DocumentError):
            texts = [page_store().text(self.read["sha256"], page) for page in pages if 1 <= page <= count]
        return Document(self.schema or Schema(name="answer"), texts, self.locale)
