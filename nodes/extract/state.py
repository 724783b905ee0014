"""What `extract` knows of a file, and of each document in it."""

import operator
from functools import lru_cache
from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.graph import add_messages
from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from docjury.documents.store import PageStore
from docjury.documents.types import Evidence
from docjury.extraction.document import Document
from docjury.extraction.lessons import Lesson
from docjury.extraction.types import Draft, Part, Reading
from docjury.runtime.state import DocumentInput, Ledger, PagesInput, State, Work
from docjury.schemas.model import Schema

SchemaInput = Annotated[
    Any,
    WithJsonSchema({"type": "string", "description": "invoice, receipt, statement or a schema's file"}),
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


class ExtractState(State, DocumentOutput, total=False):
    schema: SchemaInput
    run_schema: dict[str, Any]
    parts: list[Part]


class SentBack(TypedDict):
    """A judge's mistake, for the extractor."""

    text: str
    places: list[Evidence]


class DocumentState(Work, DocumentOutput, total=False):
    run_schema: dict[str, Any]
    index: int
    part: Part
    is_whole_file: bool
    lessons: list[Lesson]
    """What corrections of the issuer's other documents taught."""
    draft: Draft
    """What code read from the geometry."""
    extracted: Annotated[list[Reading], operator.add]
    """What the model and the attachment gave, in order."""
    checks: list[dict[str, str]]
    mistake: SentBack | None
    corrections: int
    crash: str
    """Which step failed on this document, and how."""
    unconfirmed: list[int]
    """The pages that are to get a second reading."""


def schema_of(state: DocumentState | ExtractState) -> Schema:
    return Schema.model_validate(state["run_schema"])


@lru_cache(4)
def _document(
    store: PageStore, sha: str, pages: tuple[int, ...], schema: str, locale: str | None
) -> Document:
    return Document(Schema.model_validate_json(schema), [store.text(sha, page) for page in pages], locale)


def document_of(state: DocumentState, store: PageStore) -> Document:
    """This may run OCR."""
    pages, locale = tuple(state["part"]["pages"]), state["run_settings"].get("locale")
    store.unlock(state["source"]["sha256"], None)
    return _document(store, state["source"]["sha256"], pages, schema_of(state).model_dump_json(), locale)
