"""What `extract` knows of a file, and of each document in it."""

import json
import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any, Literal

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.graph import add_messages
from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from docjury.documents.store import PageStore, page_store
from docjury.documents.types import Box, Evidence, PageText, clipped
from docjury.layout.page import Page, Pages
from docjury.layout.wide_notes import stored_with_a_note
from docjury.nodes.extract.shares import Share, needs_a_search, pages_read
from docjury.readers.regions import within
from docjury.readers.splitting import Part, texts_of
from docjury.records.reading import Reading
from docjury.runtime.state import DocumentInput, Ledger, PagesInput, State, Update, Work, settings_of
from docjury.schemas.loading import from_dump
from docjury.schemas.model import Schema
from docjury.verify.judge import Judge
from docjury.verify.locate import Located
from docjury.verify.stored import pixels_of

DOCUMENTS_AT_ONCE = 16
_READINGS_REMEMBERED = 4

SchemaInput = Annotated[
    Any,
    WithJsonSchema(
        {
            "type": "string",
            "description": "invoice, receipt, statement or a schema's file, or empty to sort",
        }
    ),
    EphemeralValue,
]


class ExtractInput(TypedDict, total=False):
    """A form, or a chat whose text is the schema's name."""

    document: DocumentInput
    schema: SchemaInput
    pages: PagesInput
    settings: Annotated[dict[str, Any], EphemeralValue]
    messages: Annotated[list[AnyMessage], add_messages]


class DocumentOutput(Ledger, total=False):
    records: Annotated[list[dict[str, Any]], operator.add]


class Sorting(TypedDict):
    """Which of several schemas a document got."""

    schema: str | None
    by: Literal["person", "xml", "model", "code"]
    doubt: str | None
    pages: list[int]
    """Those that were looked at."""
    usage: dict[str, float]
    """What it cost before the document's own steps began."""


class ExtractState(State, DocumentOutput, total=False):
    schema: SchemaInput
    run_schemas: list[dict[str, Any]]
    run_schema: dict[str, Any]
    """The first of those."""
    origin: str | None
    """The file's path, or empty if it came without one. None where the caller enters the records in the ledger."""
    sorting: Sorting | None
    """Of the file's first document."""
    parts: list[Part]


class SentBack(TypedDict):
    """Mistakes in one share of the model's reading."""

    share: int
    mistakes: list[str]
    quotes: list[str]
    """What those quote of the page."""
    places: list[Evidence]
    was_kept: bool
    """Whether the reading that came back took the earlier one's place."""


class OpenLabels(TypedDict):
    """A question for the label judge."""

    wanted: dict[str, str]
    labels: list[str]


class DocumentState(Work, DocumentOutput, total=False):
    run_schemas: list[dict[str, Any]]
    run_schema: dict[str, Any]
    """The one that it is read under."""
    sorting: Sorting | None
    index: int
    part: Part
    is_whole_file: bool
    taught: dict[str, str]
    """The labels that people pointed at on the issuer's other documents."""
    by_geometry: dict[str, Any]
    by_attachment: dict[str, Any]
    shares: list[Share]
    """The model's reading, call by call."""
    search_round: int
    may_search_on: bool
    checks: list[dict[str, Any]]
    sent_back: SentBack | None
    told: list[SentBack]
    open_labels: OpenLabels | None
    label_choices: dict[str, str | None]
    """Absent until the label judge is asked."""
    second_shares: list[Share]
    """Absent until a second reading is asked for."""
    crash: str
    """Which step failed on this document, and how."""


def unread_document() -> Update:
    return {"shares": [], "search_round": 0, "told": []}


def schema_of(state: DocumentState | ExtractState) -> Schema:
    return from_dump(state["run_schema"])


def schemas_of(state: Mapping[str, Any]) -> dict[str, Schema]:
    """All the run's schemas, by name."""
    return {one["name"]: from_dump(one) for one in state.get("run_schemas") or [state["run_schema"]]}


def is_model_first(state: DocumentState | ExtractState) -> bool:
    """Whether the model's reading is the record, and not that of the page's geometry."""
    settings = settings_of(state).extract
    return settings.model and (settings.heed_model or not settings.geometry)


def is_searched(state: DocumentState) -> bool:
    room = state["run_settings"]["limits"]["pages_per_prompt"]
    return is_model_first(state) and needs_a_search(schema_of(state), len(state["part"]["pages"]), room)


def _unlocked(state: DocumentState) -> tuple[PageStore, str]:
    store, sha = page_store(), state["source"]["sha256"]
    store.unlock(sha, None)
    return store, sha


def pages_of(state: DocumentState, numbers: Sequence[int]) -> list[Page]:
    """This may run OCR."""
    store, sha = _unlocked(state)
    return list(map(Page, texts_of(state["part"] | {"pages": list(numbers)}, partial(store.text, sha))))


class _RememberingJudge(Judge):
    """Locating is most of the judge's work, and each step judges the same readings again."""

    @cached_property
    def _located(self) -> dict[str, Located]:
        return {}

    def locate(self, reading: Reading) -> Located:
        key = reading.model_dump_json()
        located = self._located.pop(key) if key in self._located else super().locate(reading)
        self._located[key] = located
        for oldest in list(self._located)[:-_READINGS_REMEMBERED]:
            self._located.pop(oldest, None)
        return located


@lru_cache(DOCUMENTS_AT_ONCE)
def _judge(
    store: PageStore,
    sha: str,
    pages: tuple[int, ...],
    whole: tuple[int, ...],
    region: Box | None,
    schema: str,
    locale: str | None,
) -> Judge:
    def others(number: int) -> Iterator[PageText]:
        return stored_with_a_note(store, sha, whole)

    texts = (store.text(sha, page) for page in pages)
    own = Pages(
        (within(text, region) if region else text for text in texts),
        locale,
        None if pages == whole else others,
    )
    return _RememberingJudge(from_dump(json.loads(schema)), own, pixels_of(store, sha))


def region_of(state: DocumentState) -> Box | None:
    return clipped(state["part"]["region"]) if "region" in state["part"] else None


def judge_of(state: DocumentState) -> Judge:
    """Of a document that is searched, it knows only the pages that were read. This may run OCR."""
    pages = pages_read(state["shares"]) if is_searched(state) else state["part"]["pages"]
    schema, locale = json.dumps(state["run_schema"]), state["run_settings"].get("locale")
    return _judge(
        *_unlocked(state), tuple(pages), tuple(state["part"]["pages"]), region_of(state), schema, locale
    )
