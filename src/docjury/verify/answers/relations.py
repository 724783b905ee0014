"""Questions whose answer is a label: the row next to another, or the one with the highest figure."""

from collections.abc import Sequence
from decimal import Decimal

from docjury.layout.grid import Cell
from docjury.prompts import phrase
from docjury.values.text import number, spans
from docjury.verify.answers.labels import Labels
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.spots import YEAR, Spot
from docjury.verify.answers.types import Finding, Veto
from docjury.verify.answers.vocabulary import find, terms_of, words_of

_SAME_INDENT = 0.006
_DIRECTIONS = {"below": (1, 0), "above": (-1, 0), "right": (0, 1), "left": (0, -1)}


def check_relation(labels: Labels, places: Sequence[Spot]) -> Finding | None:
    """None for a question that is of neither kind. An empty finding where the page does not settle it."""
    asked, answer = labels.asked, places[0].text
    if any(place.in_prose for place in places[:1]) and not asked.says("either"):
        return None
    words = words_of(asked.text)
    for direction in _DIRECTIONS if number(answer) is None else ():
        word = find(direction, words)
        if word and (found := _neighbour(labels.layouts, answer, words[word.stop :], direction)):
            return found
    if asked.says("greatest") != asked.says("least") and any(_is_label(labels, place) for place in places):
        return (
            Finding()
            if asked.says("ranked")
            else _extreme(labels, places, 1 if asked.says("greatest") else -1)
        )
    return Finding() if asked.says("either") and spans(answer, asked.text) else None


def _whole(layout: Layout, cell: Cell) -> Spot:
    return layout.spot(cell, 0, len(cell.words))


def _names(cell: Cell, answer: str) -> bool:
    """A row's name may have a line number before it, or a note's after it."""
    return bool(spans(answer, cell.text)) and not any(
        len(t) > 2 for t in terms_of(cell.text) - terms_of(answer)
    )


def _neighbour(layouts: Sequence[Layout], answer: str, rest: Sequence[str], direction: str) -> Finding | None:
    """The anchor is the longest cell that the question names after the direction."""
    rest = rest[1:] if rest[:1] == ("the",) else rest
    named = [
        (len(words), layout, cell)
        for layout in layouts
        for cell in layout.cells
        if (words := words_of(cell.text.partition("(")[0])) and tuple(rest[: len(words)]) == words
    ]
    longest = max((length for length, _, _ in named), default=0)
    if not (anchors := [(layout, cell) for length, layout, cell in named if length == longest]):
        return None
    options = [(layout, cell) for layout, anchor in anchors for cell in _next_to(layout, anchor, direction)]
    if not options:
        return Finding()
    facts = {"value": answer, "direction": direction, "anchor": anchors[0][1].text}
    if not any(_names(cell, answer) or spans(cell.text, answer) for _, cell in options):
        rival = _whole(*options[-1])
        return Finding(veto=Veto("position", phrase("veto_position", rival=rival.text, **facts), rival))
    is_the_one = len(options) == 1 and _names(options[0][1], answer)
    return Finding(witness=phrase("witness_position", **facts) if is_the_one else None)


def _next_to(layout: Layout, anchor: Cell, direction: str) -> list[Cell]:
    """The very next cell and, where that is one of the anchor's own rows, the next of the anchor's rank."""
    down, across = _DIRECTIONS[direction]
    rows = layout.grid.rows
    if across:
        return rows[anchor.row][anchor.column + across :][:1] if anchor.column + across >= 0 else []
    onward = rows[anchor.row + 1 :] if down > 0 else rows[: anchor.row][::-1]
    under = (
        next((c for c in row if c.box[0] < anchor.box[2] and c.box[2] > anchor.box[0] - 0.05), None)
        for row in onward
    )
    column = [cell for cell in under if cell]
    if not column or (layout.has_figures(anchor.row) and column[0].box[0] < anchor.box[0] + _SAME_INDENT):
        return column[:1]
    is_title = not layout.has_figures(anchor.row) and layout.has_figures(column[0].row)
    peers = (
        cell
        for cell in column
        if (not layout.has_figures(cell.row) if is_title else cell.box[0] < anchor.box[0] + _SAME_INDENT)
    )
    peer = next(peers, column[0])
    return [column[0]] if peer is column[0] else [column[0], peer]


def _is_label(labels: Labels, place: Spot) -> bool:
    return bool(_figures_of(labels.layout_of(place), place.cell))


def _figures_of(layout: Layout, cell: Cell) -> list[Spot]:
    """The figures that a cell labels, heads or is the title of."""
    spots = layout.values("figure")
    if own := [spot for spot in spots if spot.cell.row == cell.row and spot.cell.column > cell.column]:
        return [] if layout.is_figure(cell) else own
    under = [spot for spot in spots if spot.cell.row > cell.row]
    return [
        spot
        for spot in under
        if spot.section == cell.text
        or (cell.text in spot.headings and spot.box[2] > cell.box[0] and spot.box[0] < cell.box[2] + 0.02)
    ]


def _is_an_option(name: str, question: str) -> bool:
    """Whether a question offers this name, beside its `or`."""
    words, named = words_of(question), words_of(name)
    if not (named and (either := find("either", words))):
        return False
    return words[: either.start][-len(named) :] == named or words[either.stop :][: len(named)] == named


def _indent(cell: Cell) -> float:
    """Where its name begins, after any line number."""
    return next((word for word in cell.words if not word.text.isdigit()), cell.words[0]).box[0]


def _peers(labels: Labels, layout: Layout, cell: Cell) -> list[Cell]:
    """What the answer competes with: the question's other options, or the labels of its own rank."""
    if labels.asked.says("either") and spans(cell.text, labels.asked.text):
        return [other for other in layout.cells if _is_an_option(other.text, labels.asked.text)]
    if (cell.column > 0 or YEAR.fullmatch(cell.text)) and not layout.has_figures(cell.row):
        row = [other for other in layout.grid.rows[cell.row] if other.column or YEAR.fullmatch(other.text)]
    else:
        alike = (
            other for other in layout.cells if layout.has_figures(other.row) == layout.has_figures(cell.row)
        )
        row = [other for other in alike if abs(_indent(other) - _indent(cell)) < _SAME_INDENT]
    return [other for other in row if "#total" not in terms_of(other.text)]


def _extreme(labels: Labels, places: Sequence[Spot], sign: int) -> Finding:
    """A veto needs a peer with a figure that fits the question just as well, and is more extreme."""
    beaten: list[Veto] = []
    for place in places:
        layout = labels.layout_of(place)
        peers = [other for other in _peers(labels, layout, place.cell) if not _names(other, place.text)]
        options = frozenset().union(*(terms_of(cell.text) for cell in (place.cell, *peers)))
        options = options if labels.asked.says("either") else terms_of(place.text)
        if not (own := _figure_asked_for(labels, layout, place.cell, options)):
            continue
        if "#total" in terms_of(place.text) and not labels.asked.says("either"):
            own = (own[0], own[1], -sign * Decimal("Infinity"))  # A total is none of its parts.
        others = [(peer, _figure_asked_for(labels, layout, peer, options)) for peer in peers]
        if own[2] < 0 and all(f[2] < 0 for _, f in others if f):
            return Finding()  # Among liabilities in brackets, the largest may be the one furthest below zero.
        rivals = [
            (sign * f[2], f[1], peer)
            for peer, f in others
            if f and f[0] >= own[0] and sign * f[2] > sign * own[2]
        ]
        if not rivals:
            return Finding()
        _, figure, peer = max(rivals, key=lambda rival: rival[0])
        words = {"value": place.text, "own": own[1].text, "rival": peer.text, "theirs": figure.text}
        beaten.append(Veto("comparison", phrase("veto_comparison", **words), _whole(layout, peer)))
    return Finding(veto=next(iter(beaten), None))


def _figure_asked_for(
    labels: Labels, layout: Layout, cell: Cell, options: frozenset[str]
) -> tuple[frozenset[str], Spot, Decimal] | None:
    """The one figure of a label that fits the rest of the question best, with the terms that it fits."""

    def fit(spot: Spot) -> tuple[int, int]:
        return len(labels.matched(spot) - options), -len(labels.unasked(spot))

    spots = [spot for spot in _figures_of(layout, cell) if not labels.is_of_another_year(spot)]
    spots.sort(key=fit, reverse=True)
    if not spots or (len(spots) > 1 and fit(spots[0]) == fit(spots[1])):
        return None
    value = number(spots[0].text)
    return None if value is None else (labels.matched(spots[0]) - options, spots[0], value)
