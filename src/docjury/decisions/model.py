"""What people decide, as the log keeps it. There is a class for each kind of decision."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, JsonValue

from docjury.documents.types import Box, DocumentInfo, inside
from docjury.readers.lessons import Lesson
from docjury.records.record import Cell, Evidence, Record

FORMAT = 2
Place = list[int | float]
"""A row's page, and the middle, the height and the right edge of its key cell."""


class Content(BaseModel):
    """What a cell holds. Whatever else was stored with it is kept, for the audit trail."""

    model_config = ConfigDict(extra="allow")

    answer: str | None = None
    value: str | None = None
    evidence: list[Evidence] = []

    @classmethod
    def of(cls, cell: "Cell | Content") -> Self:
        return cls(answer=cell.answer, value=cell.value, evidence=cell.evidence)


class Before(Content):
    """What a person saw."""

    status: str | None = None


class Answer(BaseModel):
    """A question's answer, whose value has its JSON type."""

    answer: str | None
    value: bool | int | float | str | None
    evidence: list[Evidence]
    currency: str | None = None
    scale: int | float | str | None = None


class Mention(BaseModel):
    """A table's row, as a decision names it."""

    id: str
    place: Place | None
    cells: dict[str, Content]
    """As they were read."""
    parent: "Mention | None" = None

    @property
    def is_added(self) -> bool:
        return self.id.startswith("added")


class Anchor(BaseModel):
    """The one place that prints a value. It tells whose value that is once the file is split."""

    page: int
    box: Box


class Definition(BaseModel):
    """What a field was, by which it is known under a new name."""

    type: str
    description: str
    read: str | None
    beside: list[str]


class Decision(BaseModel):
    action: str
    format: int = FORMAT
    number: int = 0
    sha256: str = ""
    subject: str = ""
    """A schema's name, `question:` and a question's text, or for a sample or a signature the output's path."""
    by: str = ""
    at: str | None = None
    """None until it is stored."""
    note: str | None = None
    file: str = ""
    files: list[DocumentInfo] | None = None
    """Where a question was put to several files at once, each of them."""
    out: str = ""
    question: str | None = None
    type: str | None = None
    """The question's."""
    page: int | None = None
    pages: list[int] | None = None
    region: Box | None = None
    """Those of the document that was in view. Without `pages`, that is whichever has the `page`."""

    @property
    def pages_in_view(self) -> list[int]:
        return self.pages or [page for page in [self.page] if page]

    def is_about(self, document: "Record | Drawn") -> bool:
        """Whether it was made on this very document."""
        if self.pages is None:
            return self.page in (document.pages or ())
        return self.pages == document.pages and is_same_region(self.region, document.region)

    def as_json(self) -> dict[str, JsonValue]:
        return {"old": None, "new": None} | self.model_dump(mode="json", exclude_unset=True)


class Named(BaseModel):
    """The field, the row or the cell that something was done to."""

    field: str
    """A field, a table, or a table's column as `line_items.amount`."""
    table: str | None = None
    row: Mention | None = None
    definition: Definition | None = None
    anchor: Anchor | None = None

    @property
    def name(self) -> str:
        """The field's or the column's."""
        return self.field.removeprefix(f"{self.table}.") if self.table else self.field


class Step(Named, Decision):
    """One change to a record."""

    after: Mention | None = None
    """The row that an added one follows."""


class OnValue(Step):
    action: Literal["confirm", "correct", "absent", "turn_signs"]
    old: Before
    new: Content
    lesson: Lesson | None = None


class AddRow(Step):
    action: Literal["add_row"]
    row: Mention
    beside: list[str] | None = None
    """The ids that the table's rows had, by their places. Without them, the row goes last."""


class RemoveRow(Step):
    action: Literal["remove_row"]
    row: Mention
    old: dict[str, str | None]


class Turn(Named):
    old: Before
    new: Content


class TurnSigns(Decision):
    action: Literal["turn_signs"]
    field: str
    new: list[Turn]

    def steps(self) -> Iterator[OnValue]:
        """One for each cell."""
        return (OnValue.model_validate(dict(self) | dict(turn)) for turn in self.new)


class OnAnswer(Decision):
    action: Literal["confirm", "correct", "absent"]
    field: str
    old: Before
    new: Answer


class Split(Decision):
    action: Literal["split"]
    old: list[int]
    new: list[int]
    """The first page of each document."""


class Sort(Decision):
    action: Literal["sort"]
    old: str | None
    new: str | None
    """The name of the document's schema, or None if it fits none."""
    among: list[str]
    """The schemas that there were to choose from."""
    was_in_doubt: bool = False


class Duplicate(Decision):
    action: Literal["duplicate"]
    old: str | None
    new: str | None = None
    """The name of the document that this one repeats, or None if it repeats none."""
    of: str | None = None
    """That document's identity, which outlasts its name."""


class Acceptance(Decision):
    """The document itself fails a check."""

    action: Literal["accept_check"]
    field: str
    """The check's rule."""
    old: str
    """Its detail, for whoever reads the log."""
    values: dict[str, str | None] | None = None
    """Those with which it failed, by their cells' ids. None where the check did not name them."""
    quotes: list[str] = []
    pages_read: list[int] | None = None
    """For a check that something was not read."""


class Undo(Decision):
    action: Literal["undo"]
    old: int
    """The number of the decision."""


class Drawn(BaseModel):
    """A value of a sample, with all that knows its cell again whatever is decided later."""

    sha256: str
    name: str
    file: str
    record: int
    cell: str
    field: str
    rows: list[tuple[str, str]]
    """The table and the id of its row, and of the rows that hold that."""
    pages: list[int] | None = None
    region: Box | None = None
    answer: str | None = None
    """None, like `value` and `question`, where it is a locked PDF's and the password is not known."""
    value: str | None = None
    question: str | None = None


class Sample(BaseModel):
    seed: int
    population: int
    values: list[Drawn]
    rows: str
    """A digest of the rows that it was drawn from."""
    goes_on: bool = False
    """It was drawn from exactly what the draw before it had left."""
    bound: float | None = None
    confidence: float | None = None


class Draw(Decision):
    action: Literal["sample"]
    new: Sample


class Signed(BaseModel):
    job: str
    """A digest of the job as it was."""


class Signature(Decision):
    action: Literal["sign_off"]
    new: Signed


class Sealed(Decision):
    """It cannot be read without a password. Nothing but its number is known."""

    action: Literal["sealed"]


_CLASSES: dict[object, type[Decision]] = {
    "add_row": AddRow,
    "remove_row": RemoveRow,
    "turn_signs": TurnSigns,
    "split": Split,
    "sort": Sort,
    "duplicate": Duplicate,
    "accept_check": Acceptance,
    "undo": Undo,
    "sample": Draw,
    "sign_off": Signature,
    "sealed": Sealed,
}


def decision_from(stored: Mapping[str, JsonValue]) -> Decision:
    on_a_value = OnValue if stored.get("question") is None else OnAnswer
    return _CLASSES.get(stored["action"], on_a_value).model_validate(stored)


def is_same_region(one: Box | None, other: Box | None) -> bool:
    return inside(one, other) if one and other else not one and not other


def undone_among(decisions: Sequence[Decision]) -> set[int]:
    """The numbers of those that were taken back."""
    return {one.old for one in decisions if isinstance(one, Undo)}


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    """Without those that were undone, and the undoing."""
    undone = undone_among(decisions)
    return [one for one in decisions if not isinstance(one, Undo) and one.number not in undone]


def steps_of(decisions: Sequence[Decision]) -> Iterator[Step]:
    for one in decisions:
        if isinstance(one, TurnSigns):
            yield from one.steps()
        elif isinstance(one, Step):
            yield one


def any_sealed(decisions: Sequence[Decision]) -> bool:
    return any(isinstance(one, Sealed) for one in decisions)


def version_of(decisions: Sequence[Decision]) -> int:
    return decisions[-1].number if decisions else 0
