"""A batch's rows: one for each document and question, or one for each file's records."""

from collections.abc import Sequence

from docjury.batching.questions import Question
from docjury.decisions.making.answers import as_json
from docjury.documents.ranges import parse_pages
from docjury.documents.store import page_store
from docjury.layout.cell_values import answer_value
from docjury.plumbing.printing import as_ranges
from docjury.records.batch_row import BatchRow
from docjury.result import Extraction, Result
from docjury.values.grammar import Unparsed

__all__ = ["COLUMNS", "BatchRow", "answered_row", "failed_row"]
COLUMNS = (
    *("file", "name", "answer", "value", "status", "confidence", "page", "box", "quote", "run_id", "error"),
    *("question", "reason", "outdated", "currency", "scale", "reviewed_by"),
)
"""JSON lines also have `support`, `evidence`, `rival`, `checks`, `basis` and `sha256`."""
_OF_A_RESULT = (
    *("answer", "status", "confidence", "run_id", "reason"),
    *("support", "evidence", "rival", "checks", "basis"),
)


def failed_row(question: Question, sha: str, error: str, run_id: str | None = None) -> BatchRow:
    return BatchRow(
        name=question.name,
        question=question.text,
        status="failed",
        error=error,
        run_id=run_id,
        sha256=sha or None,
    )


def _page_range(asked: str | Sequence[int] | None, count: int) -> str | None:
    pages = parse_pages(asked, count)
    return as_ranges(pages).replace(" ", "") if len(pages) < count else None


def answered_row(
    question: Question, result: Result, locale: str | None = None, asked: str | Sequence[int] | None = None
) -> BatchRow:
    """`asked` are the job's pages. This may read the page store."""
    document = result.document
    row = BatchRow(
        **{key: getattr(result, key) for key in _OF_A_RESULT},
        name=question.name,
        question=question.text,
        sha256=document.sha256,
    )
    if isinstance(result, Extraction):
        return row.model_copy(update={"evidence": [], "records": result.records})
    row = row.at(next(iter(result.evidence), None))
    row.page_range = _page_range(asked, document.pages)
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
                [one.as_plain() for one in result.own_evidence],
                pages,
                locale=locale,
                asked=question.text,
            )
            row.value, row.currency, row.scale = as_json(found.value), found.currency, as_json(found.scale)
        except Unparsed as cause:
            reason = f"The answer has no {question.type} value: {cause}. Check the page, and type the value."
            row.status, row.basis, row.reason = (
                "needs_review",
                None,
                f"{reason} {result.reason or ''}".strip(),
            )
    return row
