"""A note on scale for a whole document, such as `(in millions)` on its cover or `All amounts are in thousands`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from docjury.documents.store import PageStore
from docjury.documents.types import PageText
from docjury.languages import words
from docjury.layout.columns import has_amounts
from docjury.layout.headings import notes_on
from docjury.layout.page import Page, Pages
from docjury.values.notes import Note, note_in

_ALL = re.compile(words.pattern("all"))
_OF_THINGS = re.compile(rf"\w* {words.pattern('of')}")
_COVER_LINES = 25


def _is_of_amounts(note: Note) -> bool:
    """Unlike `all our customers in millions of homes`."""
    after = note.text.lower().partition(note.scale)[2]
    return note.sure and not note.counts and bool(note.codes or not _OF_THINGS.match(after))


def _wide_note_on(text: PageText) -> Note | None:
    """One that says `all` or `unless`, or one that stands alone on a short page with no table to be meant for."""
    is_short = len(text.rows) <= _COVER_LINES
    rows = (row for row in text.rows if is_short or _ALL.search(row.text))
    if not any(note_in(" ".join(word.text for word in cell)) for row in rows for cell in row.cells):
        return None
    page = Page(text)
    is_a_cover = is_short and not any(line[1:] and has_amounts(line) for line in page.lines)
    notes = (one for one in notes_on(page) if one.everywhere or (is_a_cover and (one.bare or one.codes)))
    return next(filter(_is_of_amounts, notes), None)


def _first_for(pages: Pages, number: int) -> Note | None:
    """The first on another page. One on a later page must say that it holds for all."""
    found = pages.wide_notes
    for text in pages.others(number):
        if text.page not in found:
            found[text.page] = _wide_note_on(text)
        if (note := found[text.page]) and (text.page < number or note.everywhere):
            return note
    return None


def wide_note(pages: Pages, number: int) -> Note | None:
    if number not in pages.notes_for:
        pages.notes_for[number] = _first_for(pages, number)
    return pages.notes_for[number]


@lru_cache(8192)
def _has_one(store: PageStore, sha: str, page: int) -> bool:
    return _wide_note_on(store.text(sha, page)) is not None


def stored_with_a_note(store: PageStore, sha: str, pages: Sequence[int]) -> Iterator[PageText]:
    """Among the first of these pages and those that were searched or read. Reading the rest might take hours of OCR."""
    for page in pages:
        origin, own = store.origin(sha, page)
        if (page == pages[0] or store.has(origin, f"text-{own}")) and _has_one(store, origin, own):
            yield store.text(sha, page)
