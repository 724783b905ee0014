"""What a run returns."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field

from docjury.records.record import Basis, Check, Document, Evidence, Record, Usage


class Operand(Evidence):
    """A printed figure that a computed answer rests on."""

    value: str
    label: str | None
    period: str | None
    scale: int | None
    """What the page says to multiply it by, as 1000000 under `in millions`."""


class Result(BaseModel):
    question: str
    understood_as: str | None = Field(None, exclude_if=lambda text: text is None)
    """A follow-up as it was made whole."""
    answer: str | None
    as_read: str | None = Field(None, exclude_if=lambda text: text is None)
    """The answer as its reader signed it and without a note's scale, where that differs. Benchmarks score this."""
    status: Literal["answered", "needs_review", "not_found", "reviewed", "skipped"]
    """`reviewed` once a person has decided its doubt. `skipped` is an extraction that no schema fits."""
    reviewed_by: str | None = Field(None, exclude_if=lambda name: name is None)
    reason: str | None = None
    """Why the answer needs review."""
    basis: Basis | None = None
    """What shows that an `answered` answer is the one that was asked for."""
    confidence: float
    """Ranks answers for review. It is a probability only where `calibrated` is true."""
    calibrated: bool
    support: Literal["text", "computed", "visual", "none"]
    evidence: list[Evidence]
    """Where the answer or its operands are printed, and then the rival if there is one."""
    rival: Evidence | None = None
    """Another value on the page that may be the answer. Only a result that needs review has one."""
    checks: list[Check] = []
    """What was tested, in plain words."""
    formula: str | None = Field(None, exclude_if=lambda text: text is None)
    operands: list[Operand] = Field([], exclude_if=lambda listed: not listed)
    document: Document
    """Of several, the one that holds the answer."""
    documents: list[Document] = Field([], exclude_if=lambda listed: not listed)
    """With several documents, each of which a page was read."""
    graph: str
    path: list[str]
    usage: Usage
    run_id: str
    notes: list[str] = []
    """What went differently from the method, such as sending less after a context overflow."""
    signals: dict[str, float] = {}
    """What the confidence was computed from."""
    settings_hash: str = ""

    @property
    def own_evidence(self) -> list[Evidence]:
        """The evidence without the rival."""
        return [item for item in self.evidence if item != self.rival]

    def document_of(self, evidence: Evidence) -> Document:
        return next((one for one in self.documents if one.name == evidence.document), self.document)

    def _repr_html_(self) -> str:
        """In a notebook, a result is its page with the evidence boxed."""
        from docjury.reports.card import card

        return card(self)


class Extraction(Result):
    """A run of the `extract` graph. Its `evidence` is that of every cell."""

    records: list[Record]


def result_from(stored: Mapping[str, Any]) -> Result:
    return (Extraction if "records" in stored else Result).model_validate(stored)
