"""Telling a document that was seen before: by its bytes, or by its issuer and its number.

Records are taken in their stored form, because a batch compares thousands without loading them.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from docjury.documents.spelling import plain
from docjury.languages import words
from docjury.languages.terms import fold
from docjury.schemas.model import Schema

Stored = Mapping[str, Any]


def name_of(record: Stored, file: str) -> str:
    """The file, with the pages where it holds several documents."""
    pages = record["pages"]
    span = f"page {pages[0]}" if len(pages) == 1 else f"pages {pages[0]}-{pages[-1]}"
    return file if len(pages) == record["document"]["pages"] else f"{file}, {span}"


@cache
def _legal_forms() -> frozenset[str]:
    return frozenset(map(plain, words.entries("legal_form", section="words")))


def issuer_key(name: str) -> str:
    """`Acme Ltd.` and `ACME` alike."""
    return "".join(word for word in fold(name).split() if word not in _legal_forms())


def identities(schema: Schema, record: Stored) -> Iterator[str]:
    region = f" {list(record['region'])}" if record.get("region") else ""
    yield f"bytes {record['document']['sha256']} {record['pages'][0]}{region}"
    if schema.issuer and schema.number:
        issuer, number = (
            record["fields"].get(name, {}).get("value") for name in (schema.issuer, schema.number)
        )
        if issuer and number:
            yield f"number {issuer_key(issuer)} {plain(number)}"


class Duplicates:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._seen: dict[str, str] = {}

    def marked(self, record: Stored, file: str) -> dict[str, Any]:
        """The record, naming the first one seen that is the same document."""
        keys = list(identities(self._schema, record))
        first = next((self._seen[key] for key in keys if key in self._seen), None)
        for key in keys:
            self._seen.setdefault(key, first or name_of(record, file))
        return dict(record) if record.get("duplicate_decided") else {**record, "duplicate_of": first}
