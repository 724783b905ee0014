"""A record as users get it."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PrivateAttr

from docjury.documents import types
from docjury.records.instances import instance_of
from docjury.records.reading import Reading

IF_IT_FITS = "If that is wrong, choose its schema in review (`schema=NAME` in `docjury correct`)."
Basis = Literal["proof", "label", "jury", "text"]
CheckKind = Literal[
    "rule",
    "check_digits",
    "missing_row",
    "attachment",
    "shape",
    "split",
    "sorting",
    "unread",
    "awaits_reading",
    "bank_account",
    "lookup",
    "hidden_text",
]


class Evidence(BaseModel):
    page: int
    """Pages count from 1."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as fractions of the upright page."""
    quote: str
    document: str | None = Field(None, exclude_if=lambda name: name is None)
    """With several documents, the name of the one that has the page."""

    def as_plain(self) -> types.Evidence:
        return {"page": self.page, "box": list(self.box), "quote": self.quote}


class Check(BaseModel):
    rule: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str
    kind: CheckKind | None = Field(None, exclude_if=lambda kind: kind is None)
    places: list[str] = Field([], exclude_if=lambda listed: not listed)
    """The paths of the values that a failed check is about."""
    quotes: list[str] = Field([], exclude_if=lambda listed: not listed)
    """What else it is about, such as the printed rows that no reading has."""
    known: list[str] = Field([], exclude_if=lambda listed: not listed)
    """What earlier documents had in its place, such as a vendor's IBANs."""
    table: str | None = Field(None, exclude_if=lambda name: name is None)
    """The one that may lack a row."""
    reviewed_by: str | None = Field(None, exclude_if=lambda by: by is None)
    """Who has seen that it fails."""

    @property
    def is_open(self) -> bool:
        """Whether it failed, and no person has accepted that."""
        return self.outcome == "failed" and not self.reviewed_by


class Document(BaseModel):
    name: str
    sha256: str
    pages: int
    pages_read: list[int]


class Usage(BaseModel):
    calls: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    seconds: float
    replayed: int = 0
    """How many of the calls came from a store of replies instead of a model."""


class Rival(BaseModel):
    """What another reader gave, and where that is printed if it is."""

    page: int | None = None
    box: tuple[float, float, float, float] | None = None
    quote: str | None = None
    answer: str | None
    value: str | None


class Cell(BaseModel):
    """A field of a record, or a cell of one of its tables."""

    answer: str | None
    """As it is printed."""
    value: str | None
    """A decimal, an ISO date, an ISO currency code or text."""
    status: Literal["answered", "needs_review", "not_found", "reviewed"]
    reason: str | None = None
    path: str = ""
    """Its JSON pointer into the record's `data`."""
    basis: Basis | None = None
    """What shows that an `answered` value is the one that was asked for."""
    evidence: list[Evidence]
    rival: Rival | None = None
    reviewed_by: str | None = None
    held_by_a_check: bool = Field(False, exclude_if=lambda held: not held)
    """Nothing but a failed check keeps it from being `answered`."""


class Record(BaseModel):
    """One document of a file, as a schema's fields and tables."""

    model_config = ConfigDict(serialize_by_alias=True)

    document: Document
    pages: list[int]
    region: tuple[float, float, float, float] | None = Field(None, exclude_if=lambda box: box is None)
    """Its part of the page, where one sheet holds several documents."""
    schema_name: str | None = Field(alias="schema")
    """None for a document that fits no schema. That is `skipped`, with a `reason`, unless the sorting is in doubt."""
    status: Literal["answered", "needs_review", "not_found", "reviewed", "skipped"]
    reason: str | None = None
    fields: dict[str, Cell]
    tables: dict[str, list[dict[str, Cell]]]
    checks: list[Check]
    data: dict[str, JsonValue] = {}
    """The whole record in the schema's own shape and types, doubtful values included."""
    duplicate_of: str | None = None
    duplicate_reason: str | None = Field(None, exclude_if=lambda reason: reason is None)
    duplicate_decided: bool = Field(False, exclude_if=lambda is_decided: not is_decided)
    """A person has said whether it is a duplicate."""
    reminder_of: str | None = Field(None, exclude_if=lambda name: name is None)
    """The invoice that a reminder is about."""
    ibans: list[str] = Field([], exclude_if=lambda ibans: not ibans)
    """All that its pages print."""
    listed: dict[str, str | None] = Field({}, exclude_if=lambda columns: not columns)
    """The columns that the user's own lists add."""
    reviewed_by: str | None = None
    usage: Usage
    run_id: str
    readings: list[Reading] = Field([], repr=False)
    """What each reader claimed. With `label_choices` and the pages, it is all that the verdict came from."""
    label_choices: dict[str, str | None] = Field({}, repr=False)
    terms: dict[str, Any] = {}
    """The values that only the schema's rules use."""
    ids: dict[str, str] = Field({}, exclude_if=lambda ids: not ids, repr=False)
    """Only under review: each cell's id by its path. It stays the same when rows are added or removed."""
    row_ids: dict[str, list[str]] = Field({}, exclude_if=lambda ids: not ids, repr=False)
    """Only under review: the ids of each table's rows."""
    applied: list[int] = Field([], exclude_if=lambda numbers: not numbers, repr=False)
    """Only under review: the numbers of the decisions that hold for it."""
    _model: type[BaseModel] | None = PrivateAttr(None)

    @classmethod
    def skipped(cls, document: Document, reason: str, usage: Usage, run_id: str = "") -> "Record":
        """For the pages that were read, which fit no schema."""
        return cls(
            document=document,
            pages=document.pages_read,
            schema=None,
            status="skipped",
            reason=f"{reason} {IF_IT_FITS}",
            fields={},
            tables={},
            checks=[],
            usage=usage,
            run_id=run_id,
        )

    def cells(self) -> Iterator[tuple[str, Cell]]:
        """Each with its place, such as `total` or `line_items.1.amount`. Rows count from 1."""
        yield from self.fields.items()
        for table, rows in self.tables.items():
            for number, row in enumerate(rows, 1):
                yield from ((f"{table}.{number}.{name}", cell) for name, cell in row.items())

    @property
    def values(self) -> dict[str, Any]:
        """The values alone, without those that the document lacks."""

        def of(cells: Mapping[str, Cell]) -> dict[str, Any]:
            return {name: cell.value for name, cell in cells.items() if cell.value is not None}

        return of(self.fields) | {name: list(map(of, rows)) for name, rows in self.tables.items()}

    @property
    def parsed(self) -> Any:
        """An instance of the Pydantic model that was the schema, or else `values`.

        Raises Pydantic's `ValidationError` if the model needs a value that the document lacks.
        """
        if self._model is None:
            return self.values
        return instance_of(self._model, self.data or self.values)

    def _repr_html_(self) -> str:
        from docjury.reports.card import record_card

        return record_card(self)
