"""Cutting a file into its documents, each by the marks of its own schema."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from docjury.decisions.applying import split_decided
from docjury.documents.ranges import parse_pages
from docjury.documents.types import PageText
from docjury.layout.page import Page
from docjury.nodes.extract.crashes import crash_in, split_around_crashes
from docjury.nodes.extract.einvoice import is_an_einvoice
from docjury.nodes.extract.state import schemas_of
from docjury.readers import splitting
from docjury.readers.recognising import Schemas, by_its_title, by_its_values
from docjury.readers.slips import may_be_a_bill
from docjury.runtime.workspace import Workspace
from docjury.schemas.model import Schema

Read = Callable[[int], PageText]


def decided_starts(state: Mapping[str, Any]) -> list[int] | None:
    """The pages on which a person has said that the file's documents begin."""
    return split_decided(state["source"]["sha256"], *schemas_of(state))


def _begins(schemas: Schemas, text: PageText, locale: str | None, *, would_be_skipped: bool) -> str | None:
    """The schema of the document that surely begins there. A page that would be lost needs no title for that."""
    guess = by_its_title(schemas, text, locale)
    if guess and guess.strength == "sure" and not guess.is_a_later_page:
        return guess.schema
    return by_its_values(schemas, text, locale) if would_be_skipped else None


def _stretches(
    schemas: Schemas, first: str | None, pages: Sequence[int], read: Read, locale: str | None
) -> Iterator[tuple[str | None, list[int]]]:
    """The pages by their schema, so that an invoice behind a contract or a statement is not taken for part of it.

    Among pages that would be skipped, one that may be a bill begins a stretch for the sorter to look at.
    """
    name, own = first, [pages[0]]
    for page in pages[1:]:
        begun, is_new = None, False
        try:
            if schemas.keys() - {name}:
                begun = _begins(schemas, read(page), locale, would_be_skipped=name is None)
                is_new = begun not in (None, name) or (name is None and may_be_a_bill(Page(read(page))))
        except Exception as error:  # A page that cannot be read is for its document to report.
            crash_in("split", error)
        if is_new and any(read(one).text.strip() for one in own):
            yield name, own
            name, own = begun, []
        own.append(page)
    yield name, own


def _split(schema: Schema, pages: Sequence[int], read: Read, locale: str | None) -> list[splitting.Part]:
    has_a_total = any(field.required and field.type == "money" for field in schema.fields.values())
    if not (schema.issuer or schema.number or has_a_total):
        # Its tables would take long to read on each page, and say nothing of where a document ends.
        schema = schema.model_copy(update={"tables": {}})
    return split_around_crashes(
        pages, lambda some: splitting.split(schema, (read(one) for one in some), locale)
    )


def parts_of(
    space: Workspace,
    sha: str,
    schemas: Schemas,
    first: str | None,
    pages: Sequence[int],
    on_page: Callable[[int], None],
) -> list[splitting.Part]:
    """A file's documents, as a person has decided or else as its pages show. This may run OCR.

    `first` is the schema of the first, if it has one.
    """
    if is_an_einvoice(sha):
        return splitting.split_at(parse_pages(None, space.store.info(sha)["pages"]), ())
    starts, locale = split_decided(sha, *schemas), space.settings.locale
    if starts is not None or not space.settings.extract.split:
        return splitting.split_at(pages, starts or ())
    seen: set[int] = set()

    def read(page: int) -> PageText:
        text = space.store.text(sha, page)
        if page not in seen:
            seen.add(page)
            on_page(page)
        return text

    return [
        part
        for name, own in _stretches(schemas, first, pages, read, locale)
        for part in (_split(schemas[name], own, read, locale) if name else splitting.split_at(own, ()))
    ]
