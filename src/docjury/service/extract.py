"""`docjury.extract`: the records of one file."""

import asyncio
from collections.abc import Sequence
from os import PathLike
from typing import Any

from pydantic import BaseModel

from docjury.decisions.applying import decided_records
from docjury.documents.ranges import parse_pages
from docjury.documents.types import DocumentInfo
from docjury.errors import InputError
from docjury.ledger.single import check_usable, marking_of
from docjury.nodes.extract.parts import parts_of
from docjury.plumbing import bridge
from docjury.plumbing.layers import Overrides
from docjury.records.record import Record
from docjury.result import Extraction
from docjury.run_store import page_claims
from docjury.run_store.database import checkpoints
from docjury.run_store.drive import Listener, run_extraction
from docjury.runtime.workspace import Workspace, workspace
from docjury.schemas.loading import load_schema
from docjury.schemas.model import Schema
from docjury.schemas.several import Several, by_name, listed
from docjury.service.documents import Source, admit_pages
from docjury.settings.sources import choose_settings, nest


def _refuse_several(name: str, starts: Sequence[int], doubt: str | None) -> None:
    if len(starts) > 1:
        raise InputError(
            f"{name} holds {len(starts)} documents, which begin on pages {', '.join(map(str, starts[:10]))}."
            f"{f' {doubt}' if doubt else ''} Call docjury.extract_all, choose one with pages=, or pass "
            'settings={"extract.split": False}.'
        )


def _check_one(
    space: Workspace, source: DocumentInfo, schema: Schema, pages: str | Sequence[int] | None
) -> None:
    sha, chosen = source["sha256"], parse_pages(pages, source["pages"])
    parts = parts_of(space, sha, {schema.name: schema}, schema.name, chosen, lambda page: None)
    if len(parts) > 1:
        page_claims.release(sha)
    doubt = next((part["doubt"] for part in parts if part["doubt"]), None)
    _refuse_several(source["name"], [part["pages"][0] for part in parts], doubt)


async def aextract_all(
    document: Source,
    schema: Several = None,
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

    given = listed(schema)

    def prepare() -> tuple[Workspace, DocumentInfo, list[Schema]]:
        loaded = list(map(load_schema, given))
        space = workspace(
            choose_settings(
                profile, base_url, model, nest(settings or {}, {"locale": locale} if locale else {})
            )
        )
        check_usable(by_name(loaded), space.settings.ledger, space.settings.locale)
        source = admit_pages(document, pages, password)
        if only_one and not loaded[1:]:
            _check_one(space, source, loaded[0], pages)
        return space, source, loaded

    space, source, loaded = await asyncio.to_thread(prepare)
    async with space.client.lease(), checkpoints() as saver:
        result = await run_extraction(saver, source, loaded, space.settings, pages=pages, listen=listen)
    assert isinstance(result, Extraction)
    schemas, locale = by_name(loaded), space.settings.locale
    marking = marking_of(schemas, document, space.settings.ledger, locale)
    records = await asyncio.to_thread(decided_records, schemas, result.records, locale, marking)
    if only_one:  # Where several schemas are given, only sorting shows where its documents begin.
        _refuse_several(source["name"], [record.pages[0] for record in records], None)
    pairs = zip(loaded, given, strict=True)
    models = {one.name: own for one, own in pairs if isinstance(own, type) and issubclass(own, BaseModel)}
    for record in records:
        record._model = models.get(record.schema_name or "")
    return records


async def aextract(document: Source, schema: Several = None, **options: Any) -> Record:
    """`extract`, for async code."""
    return (await aextract_all(document, schema, only_one=True, **options))[0]


def extract_all(document: Source, schema: Several = None, **options: Any) -> list[Record]:
    """A record for each document in a file, such as a scan of ten invoices. It takes `extract`'s keywords."""
    return bridge.run(aextract_all(document, schema, **options))


def extract(document: Source, schema: Several = None, **options: Any) -> Record:
    """A document's fields and tables, each boxed on its page, with the checks of its sums.

    `schema` is `invoice`, `receipt`, `statement`, a YAML or JSON Schema file, a mapping or a Pydantic model.
    With a list of those, or with none for the built-in ones, the document is sorted to one or `skipped`.
    The keywords are `locale` and those of `ask`, without `graph`. A file of several documents is refused.
    """
    return bridge.run(aextract(document, schema, **options))
