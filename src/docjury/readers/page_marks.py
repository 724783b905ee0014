"""What a page, or a part of one, shows of the document that it belongs to."""

from dataclasses import dataclass

from docjury.documents.types import PageText
from docjury.layout.page import Pages
from docjury.readers.geometry import reading_of
from docjury.readers.numbering import numbering
from docjury.readers.phrases import has_phrase
from docjury.readers.slips import may_be_a_bill
from docjury.records.claims import Claims
from docjury.schemas.model import CODES, Key, Schema
from docjury.verify.labelled import Labelled
from docjury.verify.text_index import letters_of

_COMPARED_LETTERS = 3000


@dataclass(frozen=True)
class Marks:
    """Texts are in letters and digits alone, and empty where the page has none."""

    position: int | None
    count: int | None
    """`position` and `count` are those of `Page 2 of 3`."""
    number: str
    issuer: str
    account: str
    """The issuer where it is a code, as a statement's account number is."""
    total: str
    """All the amounts that the schema requires."""
    repeats_a_total: bool
    date: str
    amounts: int
    has_rows: bool
    carries_over: bool
    is_a_bill: bool
    """By its figures alone."""
    letters: str


def _totals(schema: Schema) -> list[str]:
    return [name for name, field in schema.fields.items() if field.required and field.type == "money"]


def repeats_a_total(labelled: Labelled) -> bool:
    return any(len({one.cell for one in labelled.spans(Key(name))}) > 1 for name in _totals(labelled.schema))


def marks_of(schema: Schema, text: PageText, locale: str | None) -> Marks:
    labelled = Labelled(schema, Pages([text], locale))
    page, claims = labelled.pages.by_number[text.page], Claims(schema, reading_of(labelled))
    found = {name: letters_of(str(one.given)) for name, one in claims.fields.items() if not one.is_empty}
    totals = _totals(schema)
    issuer = found.get(schema.issuer or "", "")
    return Marks(
        *numbering(page),
        number=found.get(schema.number or "", ""),
        issuer=issuer,
        account=issuer if issuer and schema.fields[schema.issuer or ""].type in CODES else "",
        total=" ".join(found[name] for name in totals) if found.keys() >= set(totals) else "",
        repeats_a_total=repeats_a_total(labelled),
        date=next((text for name, text in found.items() if schema.fields[name].type == "date"), ""),
        amounts=sum(schema.fields[name].type == "money" for name in found),
        has_rows=any(rows for name, rows in claims.tables.items() if not schema.tables[name].labelled),
        carries_over=has_phrase("carried", page.text),
        is_a_bill=may_be_a_bill(page),
        letters=letters_of(page.text[: 2 * _COMPARED_LETTERS])[:_COMPARED_LETTERS],
    )


def differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)
