"""What the judge finds, as data. `wording.py` makes words for people of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from docjury.records.claims import Claim, Claims
from docjury.records.reading import Reading
from docjury.records.record import Basis, CheckKind
from docjury.schemas.model import Key, Schema
from docjury.schemas.outcomes import Outcome
from docjury.verify.meanings import Meaning
from docjury.verify.places import Place

DoubtKind = Literal[
    "wrong_type",
    "not_a_choice",
    "required",
    "left_out",
    "not_printed",
    "unprinted_choice",
    "misread",
    "pixels_differ",
    "only_ocr",
    "ambiguous",
    "other_sign",
    "other_scale",
    "other_unit",
    "page_differs",
    "may_be_self_billed",
    "other_label",
    "other_party",
    "cited_label_missing",
    "reader_differs",
    "failed_check",
    "other_row",
    "fragment",
    "pieced_together",
    "with_its_label",
    "two_places",
    "no_witness",
]


@dataclass(frozen=True)
class Finding:
    """One check of a whole record."""

    kind: CheckKind
    holds: bool | None
    """None where it could not be worked out."""
    rule: str = ""
    """The schema's rule, or the table or the field that the check is about."""
    keys: tuple[Key, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    """Of a rule: the one that failed, or all that hold."""
    quotes: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Doubt:
    kind: DoubtKind
    quote: str = ""
    """The printed text or the label in question, or the name of the reader who differs."""
    finding: Finding | None = None


@dataclass(frozen=True)
class Rival:
    """Another value for a field. Without `answer`, another reader says that the document has none."""

    answer: str | None
    meaning: Meaning | None = None
    place: Place | None = None


@dataclass
class Verdict:
    claim: Claim
    meaning: Meaning | None
    place: Place | None
    label: str = ""
    """The label that the place stands by."""
    basis: Basis | None = None
    doubts: list[Doubt] = field(default_factory=list)
    rival: Rival | None = None

    @property
    def status(self) -> Literal["answered", "needs_review", "not_found"]:
        return "needs_review" if self.doubts else "not_found" if self.claim.is_empty else "answered"


@dataclass(frozen=True)
class Judgement:
    schema: Schema
    claims: Claims
    """Those of the first reading."""
    verdicts: dict[Key, Verdict]
    """For each field and cell that is not hidden."""
    findings: list[Finding]
    data: dict[str, JsonValue]
    terms: dict[Key, Meaning]
    """The values that only the rules use."""
    readings: Sequence[Reading]
    choices: Mapping[str, str | None]
    """The labels that a model chose for fields."""
    ibans: Sequence[str] = ()
    """All that the pages print."""
