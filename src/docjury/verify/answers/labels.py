"""A question held against the labels round a page's values: what each has of it, and which values compete."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from docjury.prompts import phrase
from docjury.values.text import same, spans
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.question import Asked
from docjury.verify.answers.spots import Kind, Spot, kind_of, years_in
from docjury.verify.answers.types import Veto
from docjury.verify.answers.vocabulary import family_of, field_terms, fields_among, measures_in, terms_of

_TITLE_ROWS = 6
FAMILIES: dict[Kind, tuple[str, ...]] = {
    "figure": ("amount", "number"),
    "date": ("date",),
    "words": ("party", "number"),
}
"""The families of known fields to which a value of each kind can belong."""


def field_name(term: str) -> str:
    return term.removeprefix("#").replace("_", " ")


def beaten_by(rival: Spot, value: str, label: str = "") -> Veto:
    words = {"value": value, "rival": rival.text, "label": label or rival.description}
    return Veto("better_label", phrase("veto_better_label", **words), rival)


class Labels:
    """The pages that were read, held against one question."""

    def __init__(self, asked: Asked, layouts: Sequence[Layout]) -> None:
        self.asked, self.layouts = asked, layouts
        self._telling: dict[Kind, frozenset[str]] = {}
        self._candidates: dict[Kind, list[Spot]] = {}

    def layout_of(self, spot: Spot) -> Layout:
        return next(layout for layout in self.layouts if layout.text.page == spot.page)

    def names_the_measure(self, spot: Spot) -> bool:
        """Whether the spot's row, column or section names a measure that is asked for."""
        return bool(self.asked.measures & {*spot.measures, *measures_in(spot.section)})

    def values(self, kind: Kind) -> Iterator[Spot]:
        return (spot for layout in self.layouts for spot in layout.values(kind))

    @cached_property
    def printed(self) -> frozenset[str]:
        """Every term on the pages."""
        cells = (cell.text for layout in self.layouts for cell in layout.cells)
        found = set().union(*(terms_of(text) | field_terms(text) for text in cells))
        return frozenset(found | set(years_in(" ".join(layout.text.text for layout in self.layouts))))

    @cached_property
    def measures(self) -> frozenset[str]:
        """Every known measure that the pages name, also across a line's end."""
        cells = (cell.text for layout in self.layouts for cell in layout.cells)
        headings = {" ".join(spot.headings[::-1]) for spot in self.values("figure")}
        return frozenset().union(*map(measures_in, (" ".join(cells), *headings)))

    @cached_property
    def in_titles(self) -> frozenset[str]:
        """The terms of the pages' first rows and of their lines that stand alone. They hold for many values."""
        rows = (
            row
            for layout in self.layouts
            for at, row in enumerate(layout.grid.rows)
            if at < _TITLE_ROWS or len(row) == 1
        )
        return frozenset().union(
            *(terms_of(cell.text) | set(years_in(cell.text)) for row in rows for cell in row)
        )

    def matched(self, spot: Spot) -> frozenset[str]:
        """The question's terms that a spot's surroundings have."""
        return self.asked.terms & (spot.terms | spot.years)

    def unasked(self, spot: Spot) -> frozenset[str]:
        """What its label says that the question does not."""
        return frozenset() if spot.in_prose else spot.qualifiers - self.asked.terms

    def names_it(self, spot: Spot) -> bool:
        """Whether its own row or heading has a word of the question, and not merely a year."""
        return bool(
            self.asked.terms & (spot.label_terms | spot.heading_terms | spot.row_terms) - self.asked.years
        )

    def telling(self, kind: Kind) -> frozenset[str]:
        """The question's terms that tell some values of this kind from others. A title's words do not."""
        if kind not in self._telling:
            self._telling[kind] = frozenset().union(*map(self.matched, self.values(kind)))
        return self._telling[kind]

    def rank(self, spot: Spot) -> tuple[bool, int, int]:
        """Orders the places of one value, and the rivals of another."""
        return not self.contradiction(spot), len(self.matched(spot)), -len(self.unasked(spot))

    def candidates(self, kind: Kind) -> list[Spot]:
        """The values of a kind whose labels fit the question, the best first."""
        if kind not in self._candidates:
            fitting = (
                spot for spot in self.values(kind) if self.names_it(spot) and not self.contradiction(spot)
            )
            self._candidates[kind] = sorted(fitting, key=self.rank, reverse=True)
        return self._candidates[kind]

    def rivals(self, spot: Spot) -> Iterator[Spot]:
        """The other candidates of its kind. Codes compete with each other, with or without letters in them."""
        kind = kind_of(spot.text)
        others = self.candidates(kind)
        if spot.is_code:
            codes = (
                other for other in self.candidates("figure" if kind == "words" else "words") if other.is_code
            )
            others = sorted([*others, *codes], key=self.rank, reverse=True)
        wanted = self.asked.measures
        for other in others:
            if wanted & spot.measures and not wanted & other.measures:
                continue  # It may have the owner's name, but it is not the thing asked for.
            overlaps = spans(spot.text, other.text) or spans(other.text, spot.text)
            if not (
                same(spot.text, other.text) or overlaps or (other.page, other.box) == (spot.page, spot.box)
            ):
                yield other

    def is_of_another_year(self, spot: Spot) -> bool:
        years = self.asked.years
        if not (years and kind_of(spot.text) == "figure") or years & spot.years:
            return False
        return bool(spot.years) and not (spot.in_prose and years & self.printed)

    def year_veto(self, spot: Spot) -> Veto | None:
        if not self.is_of_another_year(spot):
            return None
        words = {"value": spot.text, "label": spot.description, "year": " or ".join(sorted(self.asked.years))}
        return Veto("other_year", phrase("veto_other_year", **words))

    def contradiction(self, spot: Spot, *, operand: bool = False) -> Veto | None:
        """The spot's own label names another year, or another known field."""
        asked = self.asked
        if veto := self.year_veto(spot):
            return veto
        for family in () if spot.in_prose else FAMILIES[kind_of(spot.text)]:
            every = {term for term in asked.terms if family_of(term) == family}
            wanted = every if operand else fields_among(every, family)
            if not wanted or ("#total" in wanted and spot.qualifiers & asked.terms - {"#total"}):
                continue  # `Total` may be only an adjective, as in `total depreciation`.
            named = fields_among(spot.label_terms | terms_of(spot.text, is_label=True), family)
            if named == {"#total"} and any(map(years_in, spot.headings[:1])):
                continue  # In accounts, `Total` is that of whatever the table is about.
            if named == {"#total"} and spot.headings:  # A row of totals has one for the tax, too.
                named = fields_among(terms_of(spot.headings[0]) | named, family)
            if not named and family != "amount" and spot.headings:
                named = fields_among(terms_of(spot.headings[0]), family)
            if named and not wanted & (named | spot.heading_terms - {"#total"}):
                words = {"value": spot.text, "label": spot.description, "field": field_name(min(wanted))}
                return Veto("other_field", phrase("veto_other_field", **words))
        return None
