"""In running text a value's label is its clause: the words since the value before it, and those right after it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from docjury.layout.grid import Cell, overlap
from docjury.prompts import phrase
from docjury.values.figures import lone_figure
from docjury.values.grammar import clean
from docjury.values.text import same
from docjury.verify.answers.labels import Labels, beaten_by
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.spots import Spot, kind_of, years_in
from docjury.verify.answers.tables import is_prose
from docjury.verify.answers.types import Veto
from docjury.verify.answers.vocabulary import find, is_telling, says, terms_of, words_of

_FIGURE = re.compile(r"(?<!\w)\d[\d,.]*(?!\w)")


def last_clause(spot: Spot) -> str:
    return _FIGURE.split(spot.label)[-1]


def _trailing(text: str) -> tuple[frozenset[str], str]:
    """What the words after a value say of it, as in `5 mm at the sides`, and the rest of the text."""
    end = re.search(r"[\d.,;]|$", text)
    words = words_of(text[: end.start() if end else None])
    words = words[: stop.start] if (stop := find("and", words)) else words
    if find("preposition", words[:3]):
        return terms_of(" ".join(words)), " ".join(words_of(text)[len(words) :])
    return terms_of(" ".join(takewhile(is_telling, words))), text


def _clause(spot: Spot) -> frozenset[str]:
    before, follows_one = last_clause(spot), bool(_FIGURE.search(spot.label))
    own, rest = _trailing(spot.after)
    if follows_one and rest != spot.after:  # Each value of this sentence has its words after it.
        before = _trailing(before)[1]
    return terms_of(before) | own


def _form(spot: Spot) -> str:
    """What a value is besides its digits, such as `$` or `%`. Only values of one form compete."""
    own = " ".join(word.text for word in spot.cell.words if spot.text.split()[0] in word.text)[:1] + spot.text
    return "date" if kind_of(spot.text) == "date" else "".join(sorted(set(re.sub(r"[\w\s.,;:()-]", "", own))))


def _figure_at(layout: Layout, cell: Cell, at: int) -> Spot | None:
    """The figure that a word of a sentence is, with its scale."""
    if not re.fullmatch(r"\W*\d[\d,.]*\W*", cell.words[at].text):
        return None
    pair = " ".join(word.text for word in cell.words[at : at + 2]).rstrip(".,;")
    if (scaled := lone_figure(clean(pair))) and scaled.scale:
        return layout.spot(cell, at, at + 2, pair)
    return layout.spot(cell, at, at + 1, cell.words[at].text.rstrip(".,;"))


def _values(layout: Layout) -> Iterator[Spot]:
    yield from (spot for spot in layout.values("date") if spot.in_prose)
    for cell in filter(is_prose, layout.cells):
        yield from filter(None, (_figure_at(layout, cell, at) for at in range(len(cell.words))))


def nearer_clause(labels: Labels, spot: Spot) -> Veto | None:
    """The question's words stand by another value of the same form, and other words stand by this one."""
    if not spot.in_prose or kind_of(spot.text) == "words":
        return None
    wanted, own = labels.asked.terms - labels.asked.years, _clause(spot)
    if not own - labels.asked.stems:
        return None
    own_after, rest = _trailing(spot.after)
    for other in (other for layout in labels.layouts for other in _values(layout)):
        theirs = _clause(other) & wanted
        says_it_all = theirs > own & wanted and theirs >= wanted & labels.printed
        in_its_line = (other.page, other.cell.row) == (spot.page, spot.cell.row)
        is_said_after = rest != spot.after and not own_after & wanted and _trailing(other.after)[0] & wanted
        fits = (says_it_all or (in_its_line and is_said_after)) and not labels.is_of_another_year(other)
        if fits and _form(other) == _form(spot) and not same(other.text, spot.text):
            return beaten_by(other, spot.text, f"{last_clause(other)} {other.text} {other.after}".strip(" ,"))
    return None


def _listed_in_turn(layout: Layout, spot: Spot) -> list[tuple[Cell, int]]:
    """The words of the spot's sentence, each as its cell and its place there, if they end on `respectively`."""
    lines = (
        one for one in layout.cells if abs(one.row - spot.cell.row) < 3 and overlap(one.box, spot.cell.box)
    )
    sentence: list[tuple[Cell, int]] = []
    has_it = False
    for cell, at, word in ((line, *pair) for line in lines for pair in enumerate(line.words)):
        sentence.append((cell, at))
        has_it |= cell is spot.cell and overlap(word.box, spot.box)
        if (in_turn := says("in_turn", word.text)) or word.text.endswith((".", ";")):
            if has_it:
                return sentence if in_turn else []
            sentence = []
    return []


def out_of_turn(labels: Labels, spot: Spot) -> Veto | None:
    """`In 2025 and 2024 it was 3 and 2, respectively` gives each year the value in its place."""
    wanted, layout = labels.asked.years, labels.layout_of(spot)
    if not spot.in_prose or len(wanted) != 1 or kind_of(spot.text) != "figure":
        return None
    sentence = _listed_in_turn(layout, spot)
    years = [year for cell, at in sentence for year in years_in(cell.words[at].text)]
    figures = (_figure_at(layout, cell, at) for cell, at in sentence if not years_in(cell.words[at].text))
    values = [value for value in figures if value and _form(value) == _form(spot)]
    if len(values) != len(years):
        return None
    by_year = dict(zip(years, values, strict=True))
    own = [
        year for year, value in by_year.items() if value.cell is spot.cell and overlap(value.box, spot.box)
    ]
    if not own or own[0] in wanted:
        return None
    words = {"value": spot.text, "label": own[0], "year": min(wanted)}
    return Veto("other_year", phrase("veto_other_year", **words), by_year.get(min(wanted)))
