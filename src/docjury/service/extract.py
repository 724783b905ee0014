"""`docjury.extract`: the records of one file."""

import asyncio
from collections.abc import Sequence
from os import PathLike
from typing import Any

from pydantic import BaseModel

from docjury.decisions.applying import decided_records
from docjury.decisions.log import open_log
from docjury.documents.ranges import parse_pages
from docjury.documents.types import DocumentInfo
from docjury.errors import InputError
from docjury.nodes.extract.file import parts_of
from docjury.plumbing import bridge
from docjury.plumbing.layers import Overrides
from docjury.records.record import Record
from docjury.result import Extraction
from docjury.run_store import page_claims
from docjury.run_store.database import checkpoints
from docjury.run_store.drive import Listener, run_extraction
from docjury.runtime.workspace import Workspace, workspace
from docjury.schemas.loading import Given, load_schema
from docjury.schemas.model import Schema
from docjury.service.documents import Source, admit_pages
from docjury.settings.sources import choose_settings, nest


def _check_one(
    space: Workspace, source: DocumentInfo, schema: Schema, pages: str | Sequence[int] | None
) -> None:
    parts = parts_of(space, source["sha256"], schema, parse_pages(pages, source["pages"]), lambda page: None)
    if len(parts) > 1:
        page_claims.release(source["sha256"])
        listed = ", ".join(str(part["pages"][0]) for part in parts[:10])
        doubt = next((f" {part['doubt']}" for part in parts if part["doubt"]), "")
        raise InputError(
            f"{source['name']} holds {len(parts)} documents, which begin on pages {listed}.{doubt} Call "
            'docjury.extract_all, choose one with pages=, or pass settings={"extract.split": False}.'
        )


def _decided(schema: Schema, result: Extraction, locale: str | None) -> list[Record]:
    with open_log() as log:
        decisions = log.about(result.document.sha256, schema.name)
    read = [record.model_dump(mode="json") for record in result.records]
    return list(map(Record.model_validate, decided_records(schema, read, decisions, locale)))


async def aextract_all(
    document: Source,
    schema: Given,
    *,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    locale: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
    only_one: bool = False,
) -> list[Record]:
    """`extract_all`, for async code."""

    def prepare() -> tuple[Workspace, DocumentInfo, Schema]:
        loaded = load_schema(schema)
        space = workspace(
            choose_settings(
                profile, base_url, model, nest(settings or {}, {"locale": locale} if locale else {})
            )
        )
        source = admit_pages(document, pages, password)
        if only_one:
            _check_one(space, source, loaded, pages)
        return space, source, loaded

    space, source, loaded = await asyncio.to_thread(prepare)
    async with space.client.lease(), checkpoints() as saver:
        result = await run_extraction(saver, source, loaded, space.settings, pages=pages, listen=listen)
    assert isinstance(result, Extraction)
    records = await asyncio.to_thread(_decided, loaded, result, space.settings.locale)
    for record in records:
        record._model = schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None
    return records


async def aextract(document: Source, schema: Given, **options: Any) -> Record:
    """`extract`, for async code."""
    return (await aextract_all(document, schema, only_one=True, **options))[0]


def extract_all(document: Source, schema: Given, **options: Any) -> list[Record]:
    """A record for each document in a file, such as a scan of ten invoices. It takes `extract`'s keywords."""
    return bridge.run(aextract_all(document, schema, **options))


def extract(document: Source, schema: Given, **options: Any) -> Record:
    """A document's fields and tables, each boxed on its page, with the checks of its sums.

    `schema` is `invoice`, `receipt`, `statement`, a YAML or JSON Schema file, a mapping or a Pydantic model.
    The keywords are `locale` and those of `ask`, without `graph`. A file of several documents is refused.
    """
    return bridge.run(aextract(document, schema, **options))
