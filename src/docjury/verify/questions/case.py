"""What a ruling on a question is made from."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, NotRequired, TypeVar, cast

from typing_extensions import TypedDict

from docjury.documents.recent import Recent
from docjury.documents.types import PageText
from docjury.layout.names import Names
from docjury.layout.page import Others, Pages
from docjury.search.identity import Misfit
from docjury.search.relevance import Question
from docjury.values.calculator import Calculation
from docjury.verify.judge import Pixels
from docjury.verify.places import Finder

T = TypeVar("T")
_LAID_OUT: Recent[object] = Recent(32)
Status = Literal["answered", "needs_review", "not_found"]
Given = Literal["image", "zoom", "text", "text_only", "choice"]
"""What a reader had: the image alone, an enlarged part, the image with its text, the text alone, or candidates."""
BY_SIGHT: frozenset[Given] = frozenset({"image", "zoom"})


class Answer(TypedDict):
    """One agent's own answer."""

    by: str
    answer: str
    probability: float | None
    """The geometric mean of the answer's token probabilities."""
    weakest: float | None
    """The probability of its least likely token."""
    given: NotRequired[Given]
    """An answer that does not say counts as one that had the page's text."""
    model: NotRequired[str]
    """Only for that of a second model."""


class Source(TypedDict):
    """Where a reader says that an answer or an operand is printed."""

    page: int | None
    label: str
    printed: str


THE_DOCUMENT = "the document"
"""What is `wanted` where the label judge is offered a document's title."""


class LabelChoice(TypedDict):
    """What the label judge was asked, and its choice."""

    wanted: str
    offered: list[str]
    chosen: str | None


class Origin(NamedTuple):
    """Where a page of several documents is from, and what speaks against that document."""

    name: str
    page: int
    misfit: Misfit
    title: str = ""
    """How the document begins."""


@dataclass(frozen=True)
class Case:
    """A question, the pages that were read for it, and what the agents made of them."""

    question: str
    texts: Sequence[PageText]
    answers: Sequence[Answer] = ()
    calculations: Sequence[Calculation] = ()
    sources: Sequence[Source] = ()
    label_choices: Sequence[LabelChoice] = ()
    transcripts: Sequence[str] = ()
    """What was copied by sight from the cited places. It says nothing of what they mean."""
    upheld: str | None = None
    """The answer that ORCA or MACT ended on, where `auto` called one."""
    has_pictures: Callable[[], bool] = lambda: False
    pixels: Pixels | None = None
    locale: str | None = None
    origins: Mapping[int, Origin] = field(default_factory=dict)
    """Empty for a single document."""
    others: Others | None = None
    names_its_documents: bool = False
    """Whether a document's title may set its labels apart from another's. Only operands may come from several."""
    document: Hashable = None
    """What tells its document from any other. With it, a run's steps lay their pages out only once."""

    def _shared(self, make: Callable[[], T], *about: Hashable) -> T:
        key = self.document, self.locale, tuple(text.page for text in self.texts), about
        return make() if self.document is None else cast(T, _LAID_OUT.get(key, make))

    @cached_property
    def finder(self) -> Finder:
        return self._shared(lambda: Finder(Pages(self.texts, self.locale, self.others)))

    @property
    def pages(self) -> Pages:
        return self.finder.pages

    @cached_property
    def names(self) -> Names:
        titles = {page: one.title for page, one in self.origins.items() if self.names_its_documents}
        return self._shared(
            lambda: Names(self.pages, self.question, titles), self.pages, self.question, *titles.items()
        )

    @cached_property
    def asked(self) -> Question:
        return Question(self.question, [row.text for text in self.texts for row in text.rows])

    @cached_property
    def narrowed(self) -> list["Case"]:
        """The case on the pages of the documents that fit best, then on those of any year, and then on all."""
        misfits = [(text, self.origins[text.page].misfit) for text in self.texts if self.origins]
        best = [text for text, misfit in misfits if not (misfit.lacks or misfit.year)]
        named = [text for text, misfit in misfits if not misfit.lacks]
        parts = {len(texts): texts for texts in (best, named) if 0 < len(texts) < len(self.texts)}
        return [*(replace(self, texts=texts) for texts in parts.values()), self]

    def name_of(self, page: int) -> str:
        """A page's number as a person knows it."""
        return f"{origin.page} of {origin.name}" if (origin := self.origins.get(page)) else str(page)
