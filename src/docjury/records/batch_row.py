"""A row of a batch."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, Field

from docjury.records.record import Basis, Check, Evidence, Record

_WORST_FIRST = ("needs_review", "reviewed", "answered", "not_found", "skipped")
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
    page_range: str | None = Field(None, exclude_if=lambda pages: pages is None)
    """The pages that the question was about, if not all."""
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

    @property
    def asked(self) -> str | None:
        """The question with its pages. A decision holds for this."""
        return f"{self.question} (pages {self.page_range})" if self.page_range else self.question

    def at(self, place: Evidence | None) -> Self:
        """With the page, the box and the quote of its first evidence."""
        return self.model_copy(
            update={key: place and getattr(place, key) for key in ("page", "box", "quote")}
        )

    def with_records(self, records: Sequence[Record]) -> Self:
        """With the status and the reason of the worst of them."""
        worst = min(records, key=lambda record: _WORST_FIRST.index(record.status))
        return self.model_copy(
            update={"records": list(records), "status": worst.status, "reason": worst.reason}
        )
