"""Where one document of a file ends and the next begins: by page numbering, identifiers and totals."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, NotRequired

from rapidfuzz import fuzz
from typing_extensions import TypedDict

from docjury.documents.types import PageText, clipped
from docjury.layout.page import Pages
from docjury.readers.page_marks import Marks, differ, marks_of, repeats_a_total
from docjury.readers.regions import Region, regions_of, within
from docjury.schemas.model import Schema
from docjury.verify.labelled import Labelled

_COPY = 97
"""How alike, of 100, the letters of two copies of a page are at least."""


class Part(TypedDict):
    """One document of a file."""

    pages: list[int]
    doubt: str | None
    region: NotRequired[list[float]]
    """Its box, where it shares its one page with other documents."""


class _Boundary(NamedTuple):
    is_new: bool
    doubt: str | None = None


@dataclass
class _SoFar:
    """What the pages of a document have shown."""

    first: Marks
    last: Marks
    number: str = ""
    issuer: str = ""
    account: str = ""
    has_total: bool = False

    def add(self, page: Marks) -> None:
        self.first, self.last = self.first if self.first.letters else page, page
        self.number, self.issuer = self.number or page.number, self.issuer or page.issuer
        self.account, self.has_total = self.account or page.account, self.has_total or bool(page.total)

    @property
    def expects_a_page(self) -> bool:
        return bool(self.last.position and self.last.count and self.last.position < self.last.count)


def _by_account(page: Marks, before: _SoFar) -> _Boundary | None:
    """Each account of a combined statement has its own balances, however the pages are numbered."""
    is_another = differ(page.account, before.account) and before.has_total and page.amounts
    return _Boundary(True) if is_another else None


def _by_numbering(page: Marks, before: _SoFar) -> _Boundary | None:
    has_new_number = differ(page.number, before.number)
    if page.position == 1:
        if page.number and page.number == before.number and not page.total:
            return _Boundary(False, "it is numbered as a first page, but has the same number")
        return _Boundary(True)
    if page.position and has_new_number and before.has_total:
        return _Boundary(True, "it has another number, but is not numbered as a first page")
    return _Boundary(False) if page.position or (before.expects_a_page and not has_new_number) else None


def _by_number(page: Marks, before: _SoFar) -> _Boundary | None:
    if differ(page.number, before.number):
        is_finished = before.has_total and not before.expects_a_page
        doubt = "it has another number, but the pages before it seem unfinished"
        return _Boundary(True, None if is_finished else doubt)
    both_have_totals = before.has_total and page.total
    if both_have_totals and fuzz.ratio(page.letters, before.first.letters) > _COPY:
        return _Boundary(True)
    if page.number and page.number == before.number:
        return _Boundary(bool(both_have_totals and differ(page.issuer, before.issuer)))
    is_an_enclosure = len(before.number) > 4 and before.number in page.letters
    return _Boundary(False) if is_an_enclosure else None


def _by_totals(page: Marks, before: _SoFar) -> _Boundary:
    runs_on = page.carries_over and before.last.carries_over and not differ(page.issuer, before.issuer)
    if runs_on or not before.has_total:
        return _Boundary(False)
    if page.number or (page.total and page.date):
        return _Boundary(True)
    if page.total and page.amounts > 1 and page.issuer:
        return _Boundary(True, "it has a total of its own, but no number or date")
    if page.is_a_bill and not (before.issuer and before.issuer in page.letters):
        return _Boundary(True, "only its figures suggest a bill")
    if page.total:
        return _Boundary(False, "it has a total of its own")
    has_a_head = page.date and page.amounts and page.issuer and page.issuer == before.issuer
    return _Boundary(False, "it has a letterhead and a date, but no number" if has_a_head else None)


def _boundary(page: Marks, before: _SoFar) -> _Boundary:
    if not page.letters or not before.first.letters:
        return _Boundary(False)
    return (
        _by_account(page, before)
        or _by_numbering(page, before)
        or _by_number(page, before)
        or _by_totals(page, before)
    )


def _parts_of_a_sheet(page: int, regions: Sequence[Region]) -> Iterable[Part]:
    doubt = f"Page {page} seems to hold {len(regions)} documents, but they may be one."
    return (Part(pages=[page], doubt=None if one.is_sure else doubt, region=list(one.box)) for one in regions)


def split(schema: Schema, texts: Iterable[PageText], locale: str | None = None) -> list[Part]:
    """A doubt about a boundary is noted on both sides of it."""
    texts = iter(texts)
    opening = list(islice(texts, 2))
    if len(opening) == 1 and not repeats_a_total(Labelled(schema, Pages(opening, locale))):
        return [Part(pages=[opening[0].page], doubt=None)]
    marks = partial(marks_of, schema, locale=locale)
    parts: list[Part] = []
    before: _SoFar | None = None
    for text in chain(opening, texts):
        page = marks(text)
        if page.repeats_a_total and len(regions := regions_of(text, marks)) > 1:
            parts += _parts_of_a_sheet(text.page, regions)
            before = None
            continue
        if parts and not before and not page.letters:
            continue  # The blank back of a sheet of several documents.
        is_new, cause = _boundary(page, before) if before else _Boundary(True)
        taken = "the start of another document" if is_new else "a part of the document before it"
        doubt = (
            cause and f"Page {text.page} was taken for {taken}, but that is unsure: {cause}. Check the split."
        )
        if parts:
            parts[-1]["doubt"] = parts[-1]["doubt"] or doubt
        if is_new or not before:
            parts.append(Part(pages=[], doubt=doubt))
            before = _SoFar(page, page)
        parts[-1]["pages"].append(text.page)
        before.add(page)
    return parts


def split_at(pages: Sequence[int], starts: Collection[int]) -> list[Part]:
    parts: list[Part] = []
    for page in pages:
        if page in starts or not parts:
            parts.append(Part(pages=[], doubt=None))
        parts[-1]["pages"].append(page)
    return parts


def texts_of(part: Part, read: Callable[[int], PageText]) -> list[PageText]:
    """The part's pages, with only its own words."""
    texts = map(read, part["pages"])
    return [within(text, clipped(part["region"])) for text in texts] if "region" in part else list(texts)
