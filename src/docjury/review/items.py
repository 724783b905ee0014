"""One row of a job as a reviewer sees it. An answer to a question is a record with one field."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from docjury.batching.locked import original
from docjury.batching.overlay import Overlay, subjects_of
from docjury.batching.rows import Row
from docjury.decisions.applying import edited, on_the_answer
from docjury.decisions.draft import Draft
from docjury.decisions.log import Decision, Entry, any_sealed, version_of
from docjury.documents.store import page_store
from docjury.errors import DocumentError
from docjury.schemas.model import Schema


def as_record(row: Row) -> dict[str, Any]:
    rival = row.get("rival")
    evidence = [item for item in row["evidence"] if item != rival]
    value = (
        row["value"] if row["value"] is None or isinstance(row["value"], str) else str(row["value"]).lower()
    )
    cell = {key: row.get(key) for key in ("answer", "reviewed_by", "basis")} | {
        "value": value,
        "evidence": evidence,
    }
    cell |= {
        "status": "needs_review" if row["status"] == "failed" else row["status"],
        "reason": row["reason"] or row["error"],
        "rival": rival and {"answer": rival["quote"]} | rival,
    }
    about = {key: row[key] for key in ("status", "reason", "reviewed_by", "run_id")}
    # An answer's checks are decided with it.
    checks = [
        one | {"reviewed_by": row["reviewed_by"]}
        if row["reviewed_by"] and one["outcome"] == "failed"
        else one
        for one in row.get("checks", ())
    ]
    return {
        "pages": [],
        **about,
        "fields": {row["name"]: cell},
        "tables": {},
        "checks": checks,
        "duplicate_of": None,
    }


@dataclass(frozen=True)
class Item:
    id: int
    read: Row
    """As the model gave it."""
    decisions: Sequence[Decision]
    overlay: Overlay
    out: str
    path: Path

    @property
    def schema(self) -> Schema | None:
        return self.overlay.schema

    @property
    def answer_type(self) -> str | None:
        return self.overlay.answer_type(self.read)

    @cached_property
    def row(self) -> Row:
        return self.overlay.decided(self.read, self.decisions, for_review=True)

    @property
    def records(self) -> list[dict[str, Any]]:
        if self.schema:
            return list(self.row.get("records", []))
        return [as_record(self.row)] if self.row["name"] and self.row["sha256"] else []

    @cached_property
    def drafts(self) -> list[Draft]:
        """One for each record."""
        assert self.schema
        return [
            one.draft
            for one in edited(self.schema, self.read["records"], self.decisions, self.overlay.locale)
        ]

    @property
    def subjects(self) -> list[str]:
        return subjects_of(self.read, self.schema)

    @property
    def version(self) -> str:
        """It changes with each decision, and when the document is read again."""
        return f"{version_of(self.decisions)}-{self.read['run_id']}"

    def entry(self, decisions: Sequence[Decision]) -> Entry:
        return Entry(decisions, self.subjects, version_of(self.decisions))

    def listed_decisions(self) -> list[dict[str, Any]]:
        """Each with its `state`. One is `lapsed` if the field, the question or the document that it meant is gone."""
        undone = {one["old"] for one in self.decisions if one["action"] == "undo"}
        applied = {number for record in self.records for number in record.get("applied", ())}
        if not self.schema and not any_sealed(self.decisions):
            applied = {one["number"] for one in on_the_answer(self.read, self.decisions, self.answer_type)}

        def state(one: Decision) -> str:
            is_replaced = one["action"] in ("undo", "split", "duplicate", "sealed")
            holds = is_replaced or one["number"] in applied
            return "undone" if one["number"] in undone else "applied" if holds else "lapsed"

        return [{**one, "state": state(one)} for one in self.decisions]

    def page_count(self) -> int:
        """The pages are stored again from the file, if they were deleted with their runs. 0 if they cannot be had."""
        store, sha = page_store(), self.read["sha256"] or ""
        with suppress(DocumentError):
            return store.info(sha)["pages"]
        with suppress(DocumentError, OSError):
            if file := original(self.path, sha):
                return store.add(file, name=self.path.name, password=store.passwords.latest(sha))["pages"]
        return 0
