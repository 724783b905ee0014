"""A value printed on a page, with the words that say what it is: its label, its headings and its section."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from docjury.documents.types import Box, Evidence
from docjury.languages.terms import with_whole_years
from docjury.layout.grid import Cell
from docjury.prompts import phrase
from docjury.values import dates
from docjury.values.figures import lone_figure
from docjury.values.grammar import clean
from docjury.values.text import number, tokens
from docjury.verify.answers.vocabulary import family_of, field_terms, measures_in, says, terms_of, words_of

Kind = Literal["figure", "date", "words"]
YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
_ASIDE = re.compile(r"\([^()]*\)?")
_RATE = re.compile(r"[\d.,]*\d ?%")


def years_in(text: str) -> list[str]:
    return YEAR.findall(with_whole_years(text))


def says_only_when(text: str) -> bool:
    """A year alone, or a title such as `Three months ended 28 December 2024`."""
    return bool(YEAR.fullmatch(with_whole_years(text).removeprefix("FY"))) or says("period_title", text)


def kind_of(value: str) -> Kind:
    if dates.whole(value):
        return "date"
    if dates.whole(f"{value} 2000"):  # A day and a month.
        return "words" if re.search(r"[^\W\d]", value) else "figure"
    found = tokens(value)
    units = [token for token in found if not token.is_number]
    lone = (
        len(found) - len(units) == 1
        and len(units) <= 2
        and not re.search(r"[^\W\d]-\d|\d-[^\W\d]|\d[^\W\d]+\d", value)
    )
    return "figure" if number(value) is not None or lone else "words"


@dataclass(frozen=True)
class Spot:
    page: int
    text: str
    box: Box
    cell: Cell
    label: str
    """What stands before it in its row or, failing that, above it."""
    headings: tuple[str, ...] = ()
    section: str = ""
    after: str = ""
    """The rest of its cell."""
    in_prose: bool = False
    implied: frozenset[str] = frozenset()
    """What its own look says: a name with a legal form at the top of a page is a company's."""
    row_words: str = ""
    """In a table, the row's other cells that are no figures, such as its date."""
    period: str = ""
    """The title of its table, where a page has one table for each year."""
    block: str = ""
    """The party's title over its block of lines, such as `Bill to`."""

    @cached_property
    def row_terms(self) -> frozenset[str]:
        return terms_of(self.row_words)

    @property
    def surroundings(self) -> str:
        return " ".join([self.section, self.row_words, self.label, *self.headings, self.after])

    @cached_property
    def measures(self) -> frozenset[str]:
        """The known measures that its own row and column name."""
        own = (self.label, self.after, self.row_words, " ".join(self.headings[::-1]))
        return frozenset().union(*map(measures_in, own))

    @property
    def initials(self) -> set[str]:
        """Its label and its section as acronyms, whole and letter by letter: `eps`, or `r` and `d`."""
        letters = ["".join(word[0] for word in words_of(text)) for text in (self.label, self.section)]
        return {*letters, *letters[0]}

    @property
    def is_field(self) -> bool:
        """Whether it is a form's value, with a label of its own."""
        return (
            not (self.in_prose or self.headings) and looks_like_a_label(self.label)
        ) or self.label.endswith(":")

    @property
    def is_code(self) -> bool:
        """A value that identifies something, and is no amount."""
        return (
            bool(self.label)
            and bool(re.fullmatch(r"(?=.*\d{3})[\w/ ()+-]{5,}", self.text))
            and not dates.whole(self.text)
        )

    @property
    def amount(self) -> Decimal | None:
        """Its size, without a sign or a currency."""
        figure = lone_figure(clean(self.text))
        return number(figure.digits) if figure else None

    @property
    def is_percent(self) -> bool:
        """A rate in the label, as in `VAT 19 %`, does not make the amount beside it one."""
        label = "" if _RATE.search(self.label) else self.label
        return "%" in self.text or self.after[:1] == "%" or "#percent" in terms_of(label) | self.heading_terms

    def shares_row(self, other: "Spot") -> bool:
        """Whether the two are values of one label."""
        return (self.page, self.cell.row, self.label) == (other.page, other.cell.row, other.label)

    @cached_property
    def label_terms(self) -> frozenset[str]:
        return field_terms(self.label) | self.implied

    @cached_property
    def heading_terms(self) -> frozenset[str]:
        return frozenset().union(*map(terms_of, self.headings))

    @cached_property
    def terms(self) -> frozenset[str]:
        """All that its surroundings say."""
        near = self.label_terms | self.heading_terms | self.row_terms
        return near | terms_of(self.section) | terms_of(self.after)

    @cached_property
    def qualifiers(self) -> frozenset[str]:
        """Its label's own words, without asides, rates, numbering and single letters."""
        named = terms_of(_RATE.sub(" ", _ASIDE.sub(" ", self.label)).strip(), is_label=True)
        return frozenset(term for term in named if len(term) > 2 and not term.isdigit())

    @property
    def years(self) -> set[str]:
        """Those of its column or, failing that, of its row or its table."""
        own = _ASIDE.sub(" ", self.label) + (self.after if self.in_prose else f" {self.row_words}")
        near = (*self.headings, own, self.period)
        return next(filter(None, (set(years_in(text)) for text in near)), set())

    @property
    def description(self) -> str:
        """Its surroundings in a few words, as in `Oncology, Worldwide, 2025`."""
        label = phrase("letterhead") if self.implied else " ".join(self.label.split()[-8:]).strip(" :;.")
        if self.label.endswith(":") and kind_of(self.text) != "figure":
            return label  # A form's field, whatever stands over it.
        parts = [self.section if self.headings else "", label, *self.headings[::-1], self.period]
        return ", ".join(dict.fromkeys(filter(None, (part.strip(" :,") for part in parts))))

    def evidence(self) -> Evidence:
        quote = f"{self.description}: {self.text}" if self.description else self.text
        return Evidence(page=self.page, box=list(self.box), quote=quote)


def looks_like_a_label(text: str) -> bool:
    terms = terms_of(text, is_label=True)
    names_a_field = any(map(family_of, terms)) or says("label_noun", text)
    return text.endswith(":") or (len(text.split()) < 4 and names_a_field and not re.search(r"\d", text))
