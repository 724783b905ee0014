"""Which of a schema's fields identify a document: those that it names, or else the only one that can be meant."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from docjury.documents.spelling import plain
from docjury.languages import words
from docjury.schemas.model import Field, Schema, visible


class Identifying(NamedTuple):
    """Names of fields."""

    issuer: str | None
    issuer_id: str | None
    number: str | None
    date: str | None
    total: str | None
    account: str | None


@cache
def _spellings(known: str) -> frozenset[str]:
    labels = words.table("fields")[known]
    return frozenset(plain(one + ending) for one in (known, *labels) for ending in ("", "name"))


def identifying(schema: Schema) -> Identifying:
    fields = visible(schema.fields)

    def only(*tests: Callable[[str, Field], object]) -> str | None:
        """By the first test that exactly one field passes."""
        passing = ([name for name, field in fields.items() if test(name, field)] for test in tests)
        return next((names[0] for names in passing if len(names) == 1), None)

    def like(known: str, *types: str, otherwise: Callable[[Field], object] = lambda _: False) -> str | None:
        return only(
            lambda name, field: (field.like or name) == known,
            lambda name, field: field.type in types and not field.like and plain(name) in _spellings(known),
            lambda _, field: otherwise(field),
        )

    def required(kind: str) -> Callable[[Field], bool]:
        return lambda field: field.required and field.type == kind

    return Identifying(
        schema.issuer or like("vendor", "name", "text", otherwise=lambda one: one.place == "letterhead"),
        schema.issuer_id or like("vendor_tax_id", "tax_id"),
        schema.number or like("invoice_number", "code", "text", "number"),
        schema.date or like("date", "date", "text", otherwise=required("date")),
        schema.total or like("total", "money", "number", otherwise=required("money")),
        schema.account or like("iban", "iban", "text", otherwise=lambda one: one.type == "iban"),
    )
