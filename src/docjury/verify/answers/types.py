"""What a verdict is made from, and what it says."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from docjury.documents.types import Box, Conflict, Evidence, PageText
from docjury.prompts import phrase
from docjury.search.identity import Misfit
from docjury.values.calculator import Calculation
from docjury.values.text import same, spans
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.spots import Spot

Status = Literal["answered", "needs_review", "not_found"]
SupportKind = Literal["text", "computed", "visual", "none"]
Given = Literal["image", "zoom", "text", "choice"]
"""A reader's evidence: the image alone, an enlarged part, the image with its text, or candidates to pick from."""
BY_SIGHT: frozenset[Given] = frozenset({"image", "zoom"})


class Reading(TypedDict):
    """One agent's own answer."""

    by: str
    answer: str
    probability: float | None
    """The geometric mean of the answer's token probabilities."""
    weakest: float | None
    """The probability of its least likely token."""
    given: NotRequired[Given]
    """A reading that does not say counts as one that had the page's text."""


class Check(TypedDict):
    rule: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str


class Origin(NamedTuple):
    """Where a page of several documents is from, and what speaks against that document."""

    name: str
    page: int
    misfit: Misfit


@dataclass(frozen=True)
class Case:
    """A question, the pages that were read for it, and what the agents made of them."""

    question: str
    pages: Sequence[PageText]
    readings: Sequence[Reading] = ()
    calculations: Sequence[Calculation] = ()
    upheld: str | None = None
    """The answer that ORCA or MACT ended on, where `auto` called one."""
    conflicts: Sequence[Conflict] = ()
    """Where the pixels were looked at, and differ from the PDF's text."""
    pictures: Mapping[int, Sequence[Box]] = field(default_factory=dict)
    """Each page's charts, diagrams and photographs."""
    transcripts: Sequence[str] = ()
    """What was copied by sight from the cited places. It says nothing of what they mean."""
    trusts_agreement: bool = True
    """Whether readings that agree can witness the meaning, or only code can."""
    locale: str | None = None
    origins: Mapping[int, Origin] = field(default_factory=dict)
    """Empty for a single document."""

    def name_of(self, page: int) -> str:
        """A page's number as a person knows it."""
        return f"{origin.page} of {origin.name}" if (origin := self.origins.get(page)) else str(page)

    @cached_property
    def narrowed(self) -> list["Case"]:
        """The case on the pages of the documents that fit best, then on those of any year, and then on all."""
        misfits = [(text, self.origins[text.page].misfit) for text in self.pages if self.origins]
        best = [text for text, misfit in misfits if not (misfit.lacks or misfit.year)]
        named = [text for text, misfit in misfits if not misfit.lacks]
        parts = {len(pages): pages for pages in (best, named) if 0 < len(pages) < len(self.pages)}
        return [*(replace(self, pages=pages) for pages in parts.values()), self]

    @cached_property
    def layouts(self) -> dict[int, Layout]:
        return {text.page: Layout(text, self.pictures.get(text.page, ())) for text in self.pages}

    def agreeing(self, answer: str) -> int:
        """How many readings gave this answer."""
        return sum(same(answer, reading["answer"]) for reading in self.readings)

    def views(self, answer: str) -> set[Given]:
        """The kinds of evidence from which this answer was read. Repeating a reading adds none."""
        return {reading.get("given", "text") for reading in self.readings if same(answer, reading["answer"])}

    def steady_views(self, answer: str) -> set[Given]:
        """The views in which most readings gave this answer. Evidence that led both ways is no witness."""
        votes: Counter[Given] = Counter()
        for reading in self.readings:
            votes[reading.get("given", "text")] += 1 if same(answer, reading["answer"]) else -1
        return set(+votes)

    def was_seen(self, answer: str, support: "Support") -> bool:
        """Whether a reader without the page's text gave the answer's characters, or those of its operands."""
        sighted = [reading["answer"] for reading in self.readings if reading.get("given") in BY_SIGHT]
        if any(same(answer, said) for said in sighted):
            return True
        copied = " ".join(self.transcripts)
        return bool(support.places) and all(
            any(same(value, said) or spans(value, said) for said in (*self.transcripts, copied, *sighted))
            for value, _ in support.places
        )


@dataclass(frozen=True)
class Support:
    """How an answer rests on the page."""

    kind: SupportKind = "none"
    evidence: list[Evidence] = field(default_factory=list)
    fit: float = 0.0
    """How well the words around the evidence suit the question, from 0 to 1."""
    near: str | None = None
    """What the page prints, where the answer almost matches it."""
    places: Sequence[tuple[str, Sequence[Evidence]]] = ()
    """The answer, or each of its operands, with every place where it is printed."""
    formula: str | None = None
    """For a computed answer, one expression of its printed operands."""


class Operand(NamedTuple):
    value: str
    """As the formula has it."""
    spot: Spot
    scale: int | None
    """What the page says that the printed figure is to be multiplied by."""


class Veto(NamedTuple):
    """A positive conflict, found in code, between an answer and the page."""

    rule: str
    detail: str
    rival: Spot | None = None
    """The value that the page suggests in its place."""

    @property
    def message(self) -> str:
        """The conflict, with the rival named."""
        unnamed = self.rival and self.rival.text not in self.detail
        return (
            f"{self.detail} {phrase('rival', rival=self.rival.text)}"
            if self.rival and unnamed
            else self.detail
        )


@dataclass(frozen=True)
class Finding:
    """What code makes of the place of an answer."""

    spot: Spot | None = None
    witness: str | None = None
    """How code knows that the place answers the question."""
    veto: Veto | None = None
    operands: Sequence[Operand] = ()


@dataclass(frozen=True)
class Verdict:
    answer: str | None
    """None where there was no answer, or it only said that the pages hold none."""
    status: Status
    reason: str | None
    support: Support
    signals: dict[str, float]
    confidence: float
    finding: Finding = Finding()
    checks: Sequence[Check] = ()
    rival: Spot | None = None
    """Another value on the page that a reviewer should compare with the answer."""

    @property
    def stands(self) -> bool:
        """Whether the answer rests on the page, with no veto."""
        return self.support.kind != "none" and not self.finding.veto

    def lacks(self, rule: str) -> bool:
        return any(check["rule"] == rule and check["outcome"] == "failed" for check in self.checks)
