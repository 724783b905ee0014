"""One row of a job, with the decisions on it."""

from collections.abc import Sequence
from typing import Any

from docjury.batching.plan import digest_of
from docjury.batching.progress import Progress
from docjury.batching.rows import Row
from docjury.decisions.applying import SEALED, decided_answer, edited, in_doubt, reviewed_records
from docjury.decisions.earlier import current_record
from docjury.decisions.log import Decision, Log, any_sealed, version_of
from docjury.schemas.model import Schema

_WORST_FIRST = ("needs_review", "reviewed", "answered", "not_found", "skipped")
_TYPES_OF_VALUES = {int: "number", float: "number", bool: "yesno", str: "date"}


def subjects_of(row: Row, schema: Schema | None) -> list[str]:
    """New decisions get the first. Those of format 1 on a question have the second."""
    return [schema.name] if schema else [f"question:{row['question']}", f"question:{row['name']}"]


class Overlay:
    def __init__(self, progress: Progress, log: Log) -> None:
        self.log, self.schema, self._types = log, progress.schema, progress.about("types") or {}
        command = (progress.about("commands") or [{}])[-1]
        self.graph: str | None = command.get("graph")
        self.settings: dict[str, Any] = command.get("settings", {})
        self.locale: str | None = self.settings.get("locale")

    def decisions_on(self, row: Row) -> list[Decision]:
        return self.log.about(row["sha256"], *subjects_of(row, self.schema)) if row["sha256"] else []

    def answer_type(self, row: Row) -> str | None:
        """0.1.0 did not note a question's type."""
        kind: str | None = self._types.get(row["name"], _TYPES_OF_VALUES.get(type(row["value"])))
        return kind

    def _judged(self, schema: Schema, row: Row, decisions: Sequence[Decision]) -> list[dict[str, Any]]:
        """The judge runs once for each decision. What it made with the pages is kept, as they may be deleted."""
        sha, version = row["sha256"], version_of(decisions)
        is_stored = bool(version) and "at" in decisions[-1]
        reading = digest_of(row["records"], schema.model_dump(mode="json"), self.locale) if is_stored else ""
        if is_stored and (kept := self.log.judged(sha, reading, version)):
            return kept
        documents = edited(schema, row["records"], decisions, self.locale)
        records = reviewed_records(documents, decisions)
        if is_stored and any(one.pages for one in documents):
            self.log.keep_judged(sha, reading, version, records)
        return records

    def decided(self, row: Row, decisions: Sequence[Decision], *, for_review: bool = False) -> Row:
        """What was read from an earlier version of a file stays in doubt, whatever was decided on that."""
        schema, decisions = self.schema, [] if row["outdated"] == "file changed" else decisions
        if not schema:
            return decided_answer(row, decisions, self.answer_type(row))
        if not row.get("records"):
            return row
        if not (decisions or for_review):
            return row | {"records": [current_record(one, schema) for one in row["records"]]}
        reason = SEALED if any_sealed(decisions) else None
        try:
            records = self._judged(schema, row, [] if reason else decisions)
        except Exception as error:  # It must not cost the other files their table.
            reason = f"A person's decisions could not be laid over it. {type(error).__name__}: {error}"
            records = [current_record(one, schema) for one in row["records"]]
        records = [in_doubt(one, reason) for one in records] if reason else records
        worst = min(records, key=lambda record: _WORST_FIRST.index(record["status"]))
        about = {"status": worst["status"], "reason": worst["reason"]} if decisions else {}
        return row | {"records": records, **about}
