"""Which schema a page seems to be of, by its title and its required values. It is code's side of sorting."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from docjury.documents.types import PageText
from docjury.layout.page import Page, Pages
from docjury.readers.einvoice import covers
from docjury.readers.page_marks import Marks, marks_of
from docjury.schemas.model import Key, Schema
from docjury.verify.labelled import Labelled
from docjury.verify.titles import KINDS, OTHER, Title, tells_kinds, titles_on

Schemas = Mapping[str, Schema]


@dataclass(frozen=True)
class Guess:
    schema: str | None
    """None for a page that is headed as something else, such as a contract."""
    strength: Literal["sure", "likely", "possible"]
    """`sure` has a title and values, `likely` a title or else a number and a total, and `possible` a total."""
    title: Title | None = None
    is_a_later_page: bool = False


def schema_for_invoices(schemas: Schemas) -> str | None:
    """The one that is named so, or else the first that tells their kinds."""
    named = (name for name in schemas if name.lower() == "invoice")
    of_kinds = (name for name, one in schemas.items() if tells_kinds(one))
    return next(named, None) or next(of_kinds, None)


def schema_for_einvoices(schemas: Schemas) -> str | None:
    return schema_for_invoices(schemas) or next((name for name, one in schemas.items() if covers(one)), None)


def _titled(schemas: Schemas, text: PageText) -> list[tuple[str | None, Title]]:
    """Titles with their schemas. An invoice's come first, since missing one costs the most."""
    titles, invoices = titles_on(Page(text), tuple(schemas)), schema_for_invoices(schemas)
    named = [
        (one.name if one.name in schemas else invoices if one.name in KINDS else None, one) for one in titles
    ]
    known = [(name, title) for name, title in named if name or (title.name == OTHER and title.stands_out)]
    return sorted(known, key=lambda pair: (pair[0] is None, pair[0] != invoices, pair[1].name == "invoice"))


def _is_identified(schema: Schema, marks: Marks) -> bool:
    return bool(marks.number if schema.number else marks.account)


def by_its_title(schemas: Schemas, text: PageText, locale: str | None) -> Guess | None:
    """This is quick for a page that has none."""
    for name, title in _titled(schemas, text)[:1]:
        if name is None:
            return Guess(None, "likely", title)
        marks = marks_of(schemas[name], text, locale)
        has_values = marks.total or (title.stands_out and _is_identified(schemas[name], marks))
        if has_values or title.stands_out:
            return Guess(name, "sure" if has_values else "likely", title, (marks.position or 1) > 1)
    return None


def by_its_values(schemas: Schemas, text: PageText, locale: str | None) -> str | None:
    """The schema of a page that has a number by its label, and a total or rows. This is quick without such a number."""
    pages = Pages([text], locale)
    for name, schema in schemas.items():
        key = schema.number or schema.issuer
        if key and any(Labelled(schema, pages).spans(Key(key))):
            marks = marks_of(schema, text, locale)
            if _is_identified(schema, marks) and (marks.total or marks.has_rows):
                return name
    return None


def recognised(schemas: Schemas, text: PageText, locale: str | None) -> Guess | None:
    """A number and a total count for more than another kind's title, since an invoice may quote its `Contract`."""
    titled = by_its_title(schemas, text, locale)
    if titled and titled.schema:
        return titled
    marks = {name: marks_of(schema, text, locale) for name, schema in schemas.items()}
    if fitting := [name for name in schemas if marks[name].total]:
        if identified := [name for name in fitting if _is_identified(schemas[name], marks[name])]:
            return Guess(identified[0], "likely")
        return titled or Guess(
            max(fitting, key=lambda name: (not schemas[name].number, marks[name].amounts)), "possible"
        )
    return titled
