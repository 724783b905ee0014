"""A batch's rows: one for each document and question, or one for each file's records."""

import datetime
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field

from docjury.batching.questions import Question
from docjury.documents.store import page_store
from docjury.layout.cell_values import answer_value
from docjury.records.record import Basis, Check, Evidence, Record
from docjury.result import Extraction, Result
from docjury.values.grammar import Unparsed
from docjury.verify.meanings import as_json_number

Row = dict[str, Any]
COLUMNS = (
    *("file", "name", "answer", "value", "status", "confidence", "page", "box", "quote", "run_id", "error"),
    *("question", "reason", "outdated", "currency", "scale", "reviewed_by"),
)
"""JSON lines also have `support`, `evidence`, `rival`, `checks`, `basis` and `sha256`."""
RowStatus = Literal["answered", "needs_review", "not_found", "reviewed", "failed", "skipped"]


class BatchRow(BaseModel):
    """What a batch has for one file: the answer to one question, or its records."""

    file: str = ""
    """As the user spelt it."""
    name: str | None = None
    answer: str | None = None
    value: bool | int | float | str | None = None
    status: RowStatus
    confidence: float | None = None
    page: int | None = None
    box: tuple[float, float, float, float] | None = None
    quote: str | None = None
    run_id: str | None = None
    error: str | None = None
    question: str | None = None
    reason: str | None = None
    outdated: str | None = None
    """Why it no longer holds."""
    currency: str | None = None
    scale: int | float | str | None = None
    reviewed_by: str | None = None
    support: Literal["text", "computed", "visual", "none"] | None = None
    basis: Basis | None = None
    evidence: list[Evidence] = []
    rival: Evidence | None = None
    sha256: str | None = None
    checks: list[Check] = []
    records: list[Record] = Field([], exclude_if=lambda records: not records)
    """Empty for a question, and for a file that failed or was not opened."""


def records_of(row: Row | BatchRow) -> list[Record]:
    return BatchRow.model_validate(row).records


def failed_row(question: Question, sha: str, error: str, run_id: str | None = None) -> Row:
    return dict.fromkeys(COLUMNS) | {
        "name": question.name,
        "status": "failed",
        "run_id": run_id,
        "error": error,
        "question": question.text,
        "support": None,
        "basis": None,
        "evidence": [],
        "rival": None,
        "sha256": sha or None,
    }


def as_json(value: Decimal | datetime.date | bool | None) -> bool | int | float | str | None:
    if isinstance(value, Decimal):
        return as_json_number(value)
    return value.isoformat() if isinstance(value, datetime.date) else value


def answered_row(question: Question, result: Result, locale: str | None = None) -> Row:
    """This may read the page store."""
    document = result.document
    row: Row = failed_row(question, document.sha256, "") | {"error": None}
    kept = {
        "answer",
        "status",
        "confidence",
        "run_id",
        "reason",
        "support",
        "evidence",
        "rival",
        "checks",
        "basis",
    }
    row |= result.model_dump(mode="json", include=kept)
    if isinstance(result, Extraction):
        return row | {
            "evidence": [],
            "records": [record.model_dump(mode="json") for record in result.records],
        }
    if result.evidence:
        row |= result.evidence[0].model_dump(mode="json")
    # The value of an answer that the page does not support would go into a column's sum unnoticed.
    if question.type and result.answer is not None and result.support != "none":
        # A table's heading may be on the page before the answer's.
        earlier = {
            one.page - 1 for one in result.evidence if one.page > 1 and question.type in ("number", "money")
        }
        pages = [
            page_store().text(document.sha256, page) for page in sorted({*document.pages_read, *earlier})
        ]
        try:
            found = answer_value(
                question.type,
                result.answer,
                result.support,
                row["evidence"][: len(result.own_evidence)],
                pages,
                locale=locale,
                asked=question.text,
            )
            row |= {
                "value": as_json(found.value),
                "currency": found.currency,
                "scale": as_json(found.scale),
            }
        except Unparsed as cause:
            reason = f"The answer has no {question.type} value: {cause}. {result.reason or ''}"
            row |= {"status": "needs_review", "basis": None, "reason": reason.strip()}
    return row
