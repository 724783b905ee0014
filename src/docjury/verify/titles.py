"""What a page is headed, such as `Credit note` or `Kontoauszug`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from statistics import median

from docjury.languages import words
from docjury.languages.terms import fold
from docjury.layout.page import Cell, Page
from docjury.schemas.model import Field, Schema

KINDS = ("invoice", "credit_note", "pro_forma", "reminder", "quote")
OTHER = "other"
"""A contract, a delivery note, or the like."""
_FILLERS = ("before", "after")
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
    usual = {tuple(fold(one).split()): name for name, all in listed if name not in _FILLERS for one in all}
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
    return (
        cell.text.endswith(":")
        or any(":" not in one.text and not one.has_words for one in beside)
        or any(len(one.words) == 1 and any(map(str.isdigit, one.text)) for one in beside)
    )


def _title(cell: Cell, phrases: Phrases, usual_height: float) -> Title | None:
    said = fold(cell.text).split()
    if cell.is_prose or not (found := list(_named(said, phrases))):
        return None
    start, end, name = found[0]
    before, after = _others(said[:start], "before"), said[end:]
    digit = next((at for at, word in enumerate(after) if not word.isalpha()), len(after))
    # A number's own letters, as in `INV-7`, are a word of their own once folded.
    between = _others(after[:digit], "after")[
        : -1 if after[digit:] and _is_a_code(cell, digit, after) else None
    ]
    is_about_another = any(later >= end for later, _, _ in found)  # Such as `Reminder for invoice 7`.
    if cell.height >= _LARGE * usual_height and len(before) + len(between) <= _BESIDE_A_LARGE_TITLE:
        is_another_phrase = between and not is_about_another and name not in KINDS
        return None if is_another_phrase else Title(name, cell, True)
    if before or (between and not is_about_another) or cell.box[1] > _UPPER_PART:
        return None
    return Title(name, cell, not after and len(cell.neighbours) < 3 and not _has_a_value_beside_it(cell))


def _is_a_code(cell: Cell, digit: int, after: list[str]) -> bool:
    """Whether the last word before the first digit is printed as one with it."""
    joined = after[digit - 1 : digit + 1]
    return digit > 0 and any(f" {' '.join(joined)} " in fold(word.text) for word in cell.words)


def titles_on(page: Page, own: tuple[str, ...] = ()) -> list[Title]:
    """From the top. Only those that stand out, if any does. `own` are further names, each its own title."""
    cells = list(page.cells())
    usual_height = median(cell.height for cell in cells) if cells else 0
    found = [title for cell in cells if (title := _title(cell, _phrases(own), usual_height))]
    return [title for title in found if title.stands_out] or found


def is_a_kind(name: str, field: Field) -> bool:
    """Whether a field says which kind of invoice its document is."""
    return (field.like or name) == "kind" and set(map(str, field.choices)) >= {"invoice", "credit_note"}


def tells_kinds(schema: Schema) -> bool:
    return any(is_a_kind(name, field) for name, field in schema.fields.items())
