"""Every place where a document prints a value. Finding one never changes it."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal

from rapidfuzz.distance import Levenshtein

from docjury.documents.types import Box, inside, union
from docjury.layout.page import Cell, Pages, Span, Value
from docjury.layout.scales import power_of
from docjury.records.claims import Claim
from docjury.values.figures import currency_at
from docjury.values.printed import readable, scan
from docjury.verify.meanings import Meaning, Meanings, telling_marks, text_of
from docjury.verify.text_index import EVERYWHERE, Lines, Spans, TextIndex, letters_of

_POWERS = (3, 6, 9, 4, 5, 7, 8)
_PIECES = re.compile(r"\n|[,;] | [-/|] ")
_PIECE_LINES = 8


@dataclass(frozen=True)
class Place:
    spans: Spans
    match: Literal["exact", "near", "source"] = "exact"
    """`near` prints other characters, and `source` is what an unprinted value was made from."""
    is_ambiguous: bool = False
    """What is printed may as well mean another value, as `03/04/2026` may."""
    has_other_sign: bool = False
    power: int = 0
    """The value is the printed figure times ten to this power, by a note such as `in millions`."""

    @property
    def cell(self) -> Cell:
        return self.spans[0].cell

    @property
    def order(self) -> int:
        return self.cell.order

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @cached_property
    def box(self) -> Box:
        """On its first page."""
        return union(span.box for span in self.spans if span.cell.page is self.cell.page)

    @property
    def is_scanned(self) -> bool:
        return any(span.is_scanned for span in self.spans)

    def meets(self, other: "Place") -> bool:
        return any(one.meets(two) for one in self.spans for two in other.spans)


def _in_order(places: Iterable[Place]) -> list[Place]:
    return sorted(places, key=lambda place: (place.order, place.cell.column, place.spans[0].start))


def _with_its_marks(spans: Spans, text: str) -> Spans:
    """The spans with the punctuation that the value begins and ends with, where that is printed too."""

    def marks(own: Iterable[str], printed: Iterable[str]) -> int:
        pairs = enumerate(zip(own, printed, strict=False))
        return max((at + 1 for at, (one, other) in pairs if one == other and at < 3), default=0)

    head, tail = (re.findall(r"^\W*", part)[0] for part in (text, text[::-1]))
    first, last = spans[0], spans[-1]
    start, end = first.start - marks(head[::-1], first.before[::-1]), last.end + marks(tail[::-1], last.after)
    if len(spans) == 1:
        return (Span(first.cell, start, end),)
    return (Span(first.cell, start, first.end), *spans[1:-1], Span(last.cell, last.start, end))


def _partings(text: str, gap: str) -> set[int]:
    """After how many letters each such gap stands."""
    return {len(letters_of(text[: found.start()])) for found in re.finditer(gap, text)}


def _is_parted_otherwise(claimed: str, printed: str) -> bool:
    """`123-45` is not `12-345`, and every stop of a mail address counts. Other punctuation may be left out."""
    if "@" in claimed:
        return _partings(claimed, r"[._@-]") != _partings(printed, r"[._@-]")
    theirs = _partings(printed, r"(?<=\d)\W+(?=\d)")
    return bool(theirs) and not _partings(claimed, r"(?<=\d)[-/.]+(?=\d)") <= theirs


def _has_sign_of(value: Value, number: Decimal, meant: Sequence[Decimal]) -> bool:
    """A rate in brackets after words, as in `VAT (20%)`, is no loss."""
    is_a_remark = value.text.startswith("(") and value.text.endswith("%)") and value.cell.has_words
    return number in meant or is_a_remark


def _digit_words(cell: Cell) -> list[tuple[Span, str]]:
    """A cell's figures and dates, and its words that are mostly digits, each with its digits."""
    words = (one for one in cell.word_spans() if not any(map(one.meets, cell.values)))
    spelt = ((word, re.sub(r"\D", "", word.text)) for word in (*cell.values, *words))
    return [
        (word, digits)
        for word, digits in spelt
        if len(digits) >= 2 and 2 * len(digits) > len(letters_of(word.text))
    ]


class Finder:
    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self._digit_words = cache(_digit_words)
        self._found: dict[tuple[object, ...], list[Place]] = {}

    @cached_property
    def texts(self) -> TextIndex:
        return TextIndex(self.pages)

    def meanings_at(self, value: Value) -> Meanings:
        if not value.figure:
            return self.pages.format.dates(value.text)
        as_money, as_count = (self.pages.format.numbers(value.figure, money=money) for money in (True, False))
        return as_money or as_count

    @cached_property
    def _values(self) -> dict[Meaning, list[Value]]:
        """Figures by each size that they may have, and dates by each day."""
        found: defaultdict[Meaning, list[Value]] = defaultdict(list)
        for value in self.pages.values():
            meanings = {*self.meanings_at(value)}
            if value.figure:
                meanings.update(self.pages.format.numbers(value.figure, money=False))
            for size in {abs(one) if isinstance(one, Decimal) else one for one in meanings}:
                found[size].append(value)
        return found

    def _figures(self, number: Decimal, *, money: bool) -> Iterator[Place]:
        sizes = {0: abs(number)} | {power: abs(number).scaleb(-power) for power in _POWERS if number}
        for power, size in sizes.items():
            for value in self._values.get(size, ()):
                assert value.figure
                meant = self.pages.format.numbers(value.figure, money=money)
                if size in map(abs, meant) and (not power or power_of(value, self.pages) == power):
                    is_ambiguous = all(
                        set(map(abs, some)) != {size}
                        for some in (meant, self.pages.format.numbers(value.figure, money=True))
                    )
                    yield Place(
                        (value,),
                        "exact",
                        is_ambiguous,
                        not _has_sign_of(value, number.scaleb(-power), meant),
                        power,
                    )
        for value in self._values.get(abs(number) * 100, ()) if 0 < abs(number) < 1 else ():
            if value.figure and value.figure.percent:
                yield Place((value,), power=-2)

    def _dates(self, day: datetime.date) -> Iterator[Place]:
        for value in self._values.get(day, ()):
            yield Place((value,), is_ambiguous=len(self.meanings_at(value)) > 1)

    def _currency(self, code: str) -> Iterator[Place]:
        for value in self.pages.values():
            mark = value.figure.currency if value.figure else ""
            if mark and code in self.pages.format.currencies(mark)[:1]:
                start = value.start + max(0, value.text.find(mark))
                yield Place((Span(value.cell, start, start + len(mark)),))

    def _text(self, text: str, spans: Spans) -> Place:
        place = Place(_with_its_marks(spans, text))
        first = place.spans[0]
        is_negative = any(
            one.figure and one.figure.sign == "-" and one.meets(first) for one in first.cell.values
        )
        printed = (
            f"-{place.text.lstrip('-')}"
            if is_negative and len(scan(text)) == 1 == len(text.split())
            else place.text
        )
        is_same = telling_marks(printed) == telling_marks(text) and not _is_parted_otherwise(text, printed)
        return place if is_same else replace(place, match="near")

    def _marks(self, text: str) -> Iterator[Place]:
        """A value without letters or digits, such as `$` or a dash."""
        for cell in self.pages.cells():
            if (start := cell.text.find(text)) >= 0 and (cell.text == text or currency_at(text, 0)):
                yield Place((Span(cell, start, start + len(text)),))

    def _words(self, text: str) -> Iterable[Place]:
        text = " ".join(map(readable, text.split()))
        if not (wanted := letters_of(text)):
            return self._marks(text)
        if found := [self._text(text, spans) for spans in self.texts.in_one_cell(wanted)]:
            return [place for place in found if place.match == "exact"] or found
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return (place for day in self.pages.format.dates(text) for place in self._dates(day))
        if not re.fullmatch(r"-?\d{1,40}(\.\d+)?", text):
            return ()
        # `482` may be the amount `$482.00`, but it is not the code `000482`.
        figures = self._figures(Decimal(text), money=False)
        return (
            replace(one, match="near") if re.fullmatch(r"\d+(\.\d+)?", one.text) else one for one in figures
        )

    def _of(self, meaning: Meaning, kind: str) -> Iterable[Place]:
        if isinstance(meaning, bool):
            return ()
        if isinstance(meaning, Decimal):
            return self._figures(meaning, money=kind == "money")
        if isinstance(meaning, datetime.date):
            return self._dates(meaning)
        is_code = re.fullmatch("[A-Z]{3}", meaning) and (
            kind == "currency" or self.pages.format.currencies(meaning)
        )
        return [*self._words(meaning), *(self._currency(meaning) if is_code else ())]

    def places(self, claim: Claim, meanings: Meanings) -> list[Place]:
        """Where the value stands within one cell, in the document's order."""
        key = (claim.field.type, *((type(one), one) for one in meanings))
        if key not in self._found:
            found = (place for meaning in meanings for place in self._of(meaning, claim.field.type))
            self._found[key] = _in_order({place.spans: place for place in reversed(list(found))}.values())
        return self._found[key]

    def wrapped(self, claim: Claim, lines: Lines = EVERYWHERE) -> list[Place]:
        """Where the claim's own characters stand, over several cells or in a form that no parser knows."""
        text = " ".join(map(readable, text_of(claim.given).split()))
        if isinstance(claim.given, bool | dict | list) or not (wanted := letters_of(text)):
            return []
        if claim.field.type in ("number", "money"):
            # Digits of two cells are no figure, and `4` is not in `A4`.
            return []
        return [self._text(text, spans) for spans in self.texts.wrapped(wanted, lines)]

    def as_text(self, text: str, lines: Lines = EVERYWHERE) -> list[Place]:
        wanted = letters_of(text)
        whole = (one for one in self.texts.in_one_cell(wanted) if lines[0] <= one[0].cell.order <= lines[1])
        return [self._text(text, spans) for spans in (*whole, *self.texts.wrapped(wanted, lines))]

    def in_pieces(self, claim: Claim, lines: Lines = EVERYWHERE) -> list[Place]:
        """A text put together from parts that stand close to each other, as an address is."""
        pieces = (
            [one for one in _PIECES.split(claim.given) if letters_of(one)]
            if isinstance(claim.given, str)
            else []
        )
        if not 1 < len(pieces) <= _PIECE_LINES:
            return []
        found = []
        for start in self.as_text(max(pieces, key=len), lines)[:_PIECE_LINES]:
            around = (start.order - _PIECE_LINES, start.order + _PIECE_LINES)
            options = [
                [one for one in self.as_text(piece, around) if one.match == "exact"] for piece in pieces
            ]
            if all(options):
                parts = (min(own, key=lambda one: distance(one, start)) for own in options)
                found.append(Place(tuple(span for part in parts for span in part.spans)))
        return found

    def nearly(self, claim: Claim, meanings: Meanings, lines: Lines = EVERYWHERE) -> list[Place]:
        """Places that differ by a slip of the reader's or of OCR's."""
        if isinstance(claim.given, bool | dict | list):
            return []
        if not meanings or isinstance(meanings[0], str):
            return [
                Place(spans, "near") for spans in self.texts.nearly(letters_of(text_of(claim.given)), lines)
            ]
        first = meanings[0]
        if isinstance(first, datetime.date):
            forms = [first.strftime(form) for form in ("%d%m%Y", "%m%d%Y", "%Y%m%d", "%d%m%y", "%m%d%y")]
        else:
            forms = [
                re.sub(r"\D", "", f"{first:{form}}")
                for form in ("f", ".2f")[: 1 + (claim.field.type == "money")]
            ]
        return [
            Place((word,), "near")
            for cell in self.texts.cells_in(lines)
            for word, digits in self._digit_words(cell)
            if (not isinstance(word, Value) or bool(word.figure) == isinstance(first, Decimal))
            and any(
                len(form) >= 3 and Levenshtein.distance(form, digits, score_cutoff=1) <= 1 for form in forms
            )
        ]


def distance(one: Place, other: Place) -> float:
    """In lines, with a page's width counting as ten."""
    return abs(one.order - other.order) + 10 * abs(one.box[0] - other.box[0])


class Taken:
    """The places that values have been given."""

    def __init__(self) -> None:
        self._spans: defaultdict[Cell, list[Span]] = defaultdict(list)

    def add(self, place: Place) -> None:
        for span in place.spans:
            self._spans[span.cell].append(span)

    def has(self, *spans: Span) -> bool:
        return any(span.meets(other) for span in spans for other in self._spans.get(span.cell, ()))

    def spans_in(self, cell: Cell) -> list[Span]:
        return self._spans.get(cell, [])


def cited(claim: Claim, places: Sequence[Place]) -> Sequence[Place]:
    """Those in the box that the reader pointed at, if it did and the value is there."""
    page, box = claim.citation.page, claim.citation.box
    if not (page and box):
        return places
    there = (
        place for place in on_page(places, page) if inside(place.spans[0].box, box) or inside(box, place.box)
    )
    return list(there) or places


def on_page(places: Sequence[Place], page: int) -> Sequence[Place]:
    first = bisect_left(places, page, key=lambda place: place.cell.page.number)
    return places[first : bisect_right(places, page, first, key=lambda place: place.cell.page.number)]
