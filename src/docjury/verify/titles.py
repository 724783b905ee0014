"""What a page is headed, such as `Credit note` or `Kontoauszug`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from statistics import median

from docjury.languages import words
from docjury.languages.terms import fold
from docjury.layout.page import Cell, Page
from docjury.schemas.model import Field, Schema

KINDS = ("invoice", "credit_note", "pro_forma", "reminder", "quote")
OTHER = "other"
"""A contract, a delivery note, or the like."""
_NO_TITLES = ("before", "after", "self_billed", "may_be_self_billed", "refund")
_LARGE = 1.25
"""Of the height of the page's usual text."""
_BESIDE_A_LARGE_TITLE = 3
_UPPER_PART = 0.5

Phrases = dict[tuple[str, ...], str]
"""By a title's words, what it names."""


@dataclass(frozen=True)
class Title:
    name: str
    cell: Cell
    stands_out: bool
    """It is large or alone. Otherwise it is the label of a number, which may be another document's."""


@cache
def _phrases(own: tuple[str, ...]) -> Phrases:
    listed = words.table("titles").items()
    usual = {
        tuple(fold(one).split()): name for name, each in listed if name not in _NO_TITLES for one in each
    }
    return usual | {tuple(fold(name).split()): name for name in own}


def _named(said: list[str], phrases: Phrases) -> Iterator[tuple[int, int, str]]:
    """The start, end and name of each title among some words, the first and then the longest first."""
    for start in range(len(said)):
        for end in range(len(said), start, -1):
            if name := phrases.get(tuple(said[start:end])):
                yield start, end, name


def _others(said: list[str], fillers: str) -> list[str]:
    allowed = words.entries(fillers, section="titles")
    return [word for word in said if word not in allowed and word.isalpha()]


def _has_a_value_beside_it(cell: Cell) -> bool:
    beside = cell.neighbours[cell.column + 1 :][:1]
    is_a_code = any(len(one.words) == 1 and any(map(str.isdigit, one.text)) for one in beside)
    return cell.text.endswith(":") or is_a_code or any(not one.has_words for one in beside)


def _before_the_number(cell: Cell, after: list[str]) -> list[str]:
    """The words between a title and its number. The letters of `INV-7` are the number's."""
    numbers = {
        part for word in cell.words if any(map(str.isdigit, word.text)) for part in fold(word.text).split()
    }
    return _others(list(takewhile(lambda word: word not in numbers, after)), "after")


def _title(cell: Cell, phrases: Phrases, usual_height: float) -> Title | None:
    said = fold(cell.text).split()
    if cell.is_prose or not (found := list(_named(said, phrases))):
        return None
    start, end, name = found[0]
    before, after = _others(said[:start], "before"), said[end:]
    between = _before_the_number(cell, after)
    is_about_another = any(later >= end for later, _, _ in found)  # Such as `Reminder for invoice 7`.
    if cell.height >= _LARGE * usual_height and len(before) + len(between) <= _BESIDE_A_LARGE_TITLE:
        is_another_phrase = between and not is_about_another and name not in KINDS
        return None if is_another_phrase else Title(name, cell, True)
    if before or (between and not is_about_another) or cell.box[1] > _UPPER_PART:
        return None
    return Title(name, cell, not after and len(cell.neighbours) < 3 and not _has_a_value_beside_it(cell))


def _is_self_billed(page: Page) -> bool:
    text = fold(page.text)
    return any(fold(phrase) in text for phrase in words.entries("self_billed", section="titles"))


def _names_an_invoice(text: str, own_number: str) -> bool:
    """Whether folded text has an invoice's number other than the document's own."""
    invoice = "|".join(words.entries("invoice", section="titles"))
    numbers = re.findall(
        rf" (?:{invoice})(?:s? ?(?:nummer|nr|number|no))? ((?:[a-z]{{1,4}} )?\w*\d\w*)", text
    )
    return any(one.replace(" ", "") not in fold(own_number).replace(" ", "") for one in numbers)


def may_be_self_billed(page: Page, own_number: str) -> bool:
    """A `Gutschrift` is a credit note or a buyer's own invoice. The first names an invoice, or what it takes back."""
    text, either = fold(page.text), words.entries("may_be_self_billed", section="titles")
    telling = words.entries("credit_note", "refund", section="titles") - either
    return (
        any(fold(one) in text for one in either)
        and not any(fnmatchcase(text, f"* {one} *") for one in telling)
        and not _names_an_invoice(text, own_number)
    )


def titles_on(page: Page, own: tuple[str, ...] = ()) -> list[Title]:
    """From the top. Only those that stand out, if any does. `own` are further names, each its own title."""
    cells = list(page.cells())
    usual_height = median(cell.height for cell in cells) if cells else 0
    found = [title for cell in cells if (title := _title(cell, _phrases(own), usual_height))]
    if any(one.name == "credit_note" for one in found) and _is_self_billed(page):
        found = [replace(one, name="invoice") if one.name == "credit_note" else one for one in found]
    return [title for title in found if title.stands_out] or found


def is_a_kind(name: str, field: Field) -> bool:
    """Whether a field says which kind of invoice its document is."""
    return (field.like or name) == "kind" and set(map(str, field.choices)) >= {"invoice", "credit_note"}


def tells_kinds(schema: Schema) -> bool:
    return any(is_a_kind(name, field) for name, field in schema.fields.items())
