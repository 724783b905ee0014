"""Telling a document that was seen before: by its bytes, or by its issuer and its number."""

from collections.abc import Iterator, Mapping
from functools import cache

from docjury.documents.spelling import plain
from docjury.languages import words
from docjury.languages.terms import fold
from docjury.records.record import Record
from docjury.schemas.model import Schema


def name_of(record: Record, file: str) -> str:
    """The file, with the pages where it holds several documents."""
    pages = record.pages
    span = f"page {pages[0]}" if len(pages) == 1 else f"pages {pages[0]}-{pages[-1]}"
    return file if len(pages) == record.document.pages else f"{file}, {span}"


@cache
def _legal_forms() -> frozenset[str]:
    return frozenset(map(plain, words.entries("legal_form", section="words")))


def issuer_key(name: str) -> str:
    """`Acme Ltd.` and `ACME` alike."""
    return "".join(word for word in fold(name).split() if word not in _legal_forms())


def by_its_bytes(record: Record) -> str:
    region = f" {list(record.region)}" if record.region else ""
    return f"bytes {record.document.sha256} {record.pages[0]}{region}"


def identities(schemas: Mapping[str, Schema], record: Record) -> Iterator[str]:
    """A document without a schema has none."""
    if not (schema := schemas.get(record.schema_name or "")):
        return
    yield by_its_bytes(record)
    issuer, number = (record.fields.get(name or "") for name in (schema.issuer, schema.number))
    if issuer and number and issuer.value and number.value:
        yield f"number {issuer_key(issuer.value)} {plain(number.value)}"


class Duplicates:
    def __init__(self, schemas: Mapping[str, Schema]) -> None:
        self._schemas = schemas
        self._seen: dict[str, str] = {}

    def marked(self, record: Record, file: str) -> Record:
        """The record, naming the first one seen that is the same document."""
        keys = list(identities(self._schemas, record))
        first = next((self._seen[key] for key in keys if key in self._seen), None)
        for key in keys:
            self._seen.setdefault(key, first or name_of(record, file))
        return record.model_copy(update={"duplicate_of": first})
