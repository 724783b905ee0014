"""Finding an answer on its page. Boxes and quotes come from the page's words, never from a model."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from docjury.documents.types import GAP, Box, Evidence, PageText, Word, clipped, union
from docjury.languages import terms, words
from docjury.layout.grid import Cell, Grid
from docjury.layout.headings import notes_on
from docjury.layout.units import Surroundings
from docjury.search.relevance import Question
from docjury.values import currencies, dates, locales
from docjury.values import text as values
from docjury.values.conventions import Conventions
from docjury.values.figures import Figure, figures, scale_at
from docjury.verify.answers import matching

_LONGEST_ANSWER = 2000
_MOST_PLACES = 40
_ITEM_BREAK = re.compile(r"\s*(?:[;\n]|,(?!\d)|(?<!\d),)\s*(?:and\s+)?|\s+and\s+")


@dataclass(frozen=True)
class Location:
    """`near` is a misreading: the page has something much like the answer, which `printed` gives."""

    match: Literal["exact", "near", "none"] = "none"
    evidence: list[Evidence] = field(default_factory=list)
    printed: str | None = None
    fit: float = 0.0
    places: int = 0
    everywhere: list[Evidence] = field(default_factory=list)
    """Each place of an answer that is one value, the cited one among them."""


class _Stream:
    """Cells read one after another, as text whose every letter leads back to its word."""

    def __init__(self, grid: Grid, cells: Sequence[Cell]) -> None:
        self.grid = grid
        self.starts: list[int] = []
        self.words: list[tuple[Cell, Word]] = []
        text = ""
        for cell in cells:
            gap = "" if not self.words else "\t" if self.words[-1][0].row == cell.row else "\n"
            for word in cell.words:
                self.starts.append(len(text) + len(gap))
                self.words.append((cell, word))
                text += gap + values.clean(word.text)
                gap = " "
        self.text = matching.Text(text)


def _streams(grid: Grid, columns: bool) -> Iterator[_Stream]:
    """The page row by row, then down each column, which is how a wrapped answer runs."""
    cells = [cell for row in grid.rows for cell in row]
    yield _Stream(grid, cells)
    seen: set[tuple[int, int]] = set()
    for first in cells if columns else ():
        chain = [first]
        while (chain[-1].row, chain[-1].column) not in seen:
            seen.add((chain[-1].row, chain[-1].column))
            if below := grid.beside(chain[-1], 1):
                chain.append(below)
        if len(chain) > 1:
            yield _Stream(grid, chain)


class _Place:
    def __init__(self, stream: _Stream, span: matching.Span) -> None:
        self.grid, self.span = stream.grid, span
        first, last = (bisect_right(stream.starts, at) - 1 for at in (span.start, span.end - 1))
        self.words = stream.words[first : last + 1]
        self.cells = [cell for cell, _ in groupby(cell for cell, _ in self.words)]
        text = stream.text.text
        # Signs, units and brackets belong to the answer; a label that OCR joined to it does not.
        end_of_word = stream.starts[last] + len(values.clean(self.words[-1][1].text))
        self.head, self.tail = text[stream.starts[first] : span.start], text[span.end : end_of_word]
        if not any(map(str.isalnum, self.head)):
            self.head = ""
        if not any(map(str.isalnum, self.tail)):
            self.tail = self.tail[len(self.tail.rstrip(",;:.")) :]
        shown = " ".join(word.text for _, word in self.words)
        self.printed = shown[len(self.head) : len(shown) - len(self.tail)] or shown
        self.key = (self.grid.text.page, self.words[0][1].box, len(self.head))

    @property
    def is_together(self) -> bool:
        """Row order also joins the end of one column to the start of another."""
        pairs = zip(self.cells, self.cells[1:], strict=False)
        return all(
            a.row == b.row or (b.box[0] < a.box[2] and b.box[1] - a.box[3] < 3 * (a.box[3] - a.box[1]))
            for a, b in pairs
        )

    def box(self) -> Box:
        boxes = [list(word.box) for _, word in self.words]
        for at, edge, cut in ((0, 0, self.head), (-1, 2, self.tail)):
            word = self.words[at][1]
            if any(map(str.isalnum, cut)):
                share = max(0, len(cut) - 0.5) / len(values.clean(word.text))
                boxes[at][edge] += (1 - edge) * share * (word.box[2] - word.box[0])
        return clipped(union(clipped(box) for box in boxes))

    def judge(self, asked: Question) -> tuple[float, float]:
        """The fit to the question, and a rank that also minds how cleanly the answer stands there."""
        cell, last = self.cells[0], self.cells[-1]
        row = self.grid.rows[cell.row]
        before = " ".join([*(w.text for w in cell.words[: cell.words.index(self.words[0][1])]), self.head])
        after = " ".join(
            [self.tail, *(w.text for w in last.words[last.words.index(self.words[-1][1]) + 1 :])]
        )
        left = [other.text for other in row[: cell.column] if not other.is_figure]
        label = before if re.search(r"[^\W\d]{4}", before) or not left else f"{left[-1]} {before}"
        above = self.grid.beside(cell, -1)
        over = above.text if above else ""
        fit = asked.fit(
            (label, 1),
            (" ".join(left), 0.85),
            (" ".join(header.text for header in self.grid.headers(cell)), 0.9),
            (over, 0.6 if label.strip() else 0.9),
            (f"{self.printed} {after}", 0.75),
            (" ".join(other.text for other in row[cell.column + 1 :]), 0.4),
            (" ".join(near.text for near in self.grid.text.rows[max(0, cell.row - 2) : cell.row + 2]), 0.3),
        )
        alone = not re.search(r"\w", after) and not re.search(r"\w\s*$", before)
        joined = bool(re.search(r"\w$", self.head) or re.match(r"\W?\w", self.tail))
        tidy = 0.06 * alone - 0.1 * joined - 0.03 * self.span.noise - 0.03 * (len(self.cells) - 1)
        return fit, fit + 0.2 * asked.explains(label if label.strip() else over) + tidy

    def quote(self, asked: Question) -> str:
        """The page's words round the answer, from its label on."""
        cell = self.cells[0]
        left = self.grid.rows[cell.row][: cell.column]
        labels = [other for other in left if not other.is_figure]
        label = max(reversed(labels), key=lambda other: asked.fit((other.text, 1)), default=None)
        own = asked.fit((cell.text, 1))
        cells = list(self.cells)
        if label and (asked.fit((label.text, 1)) > own or len(cell.words) <= len(self.words) + 1):
            cells[:0] = left[label.column :]
        elif (above := self.grid.beside(cell, -1)) and asked.fit((above.text, 1)) > own:
            cells.insert(0, above)
        rows = groupby(cells, key=lambda one: one.row)
        return "\n".join(GAP.join(one.text for one in row) for _, row in rows).replace(":" + GAP, ": ")


def locate(answer: str, question: str, texts: Sequence[PageText]) -> Location:
    """Where `answer` stands on these pages. Of several places, the one that fits `question` is cited."""
    answer = values.clean(answer).strip()
    if not answer or len(answer) > _LONGEST_ANSWER:
        return Location()
    asked = Question(question, [row.text for text in texts for row in text.rows])
    grids = [Grid(text) for text in texts]
    whole = _locate(answer, asked, grids)
    if whole.match == "exact":
        return whole
    if (figure := _bare_figure(answer, question)) and (bare := _locate(figure, asked, grids)).match != "none":
        return bare
    if len(items := _items(answer)) > 1:
        parts = [_locate(item, asked, grids) for item in items]
        if all(part.match == "exact" for part in parts):
            evidence = [one for part in parts for one in part.evidence]
            printed = ", ".join(part.printed or "" for part in parts)
            fit = sum(part.fit for part in parts) / len(parts)
            return Location("exact", evidence, printed, fit, min(part.places for part in parts))
    return whole


def locate_operand(figure: str, question: str, texts: Sequence[PageText]) -> Location | None:
    """Where a calculation's operand is printed. Arithmetic leaves out scales, and has signs of its own."""
    asked = Question(question, [row.text for text in texts for row in text.rows])
    grids = [Grid(text) for text in texts]
    found = (_locate(signed, asked, grids, any_scale=True) for signed in (figure, f"-{figure}"))
    return next((location for location in found if location.evidence), None)


def _locate(answer: str, asked: Question, grids: list[Grid], *, any_scale: bool = False) -> Location:
    wanted = matching.Text(" ".join(answer.split()))
    found: list[_Place] = []
    for grid in grids:
        order = dates.day_first(grid.text.text) if dates.whole(wanted.text) else None
        for stream in _streams(grid, columns=len(wanted.tokens) > 1):
            spans = matching.find(wanted, stream.text, ocr=grid.text.source == "ocr", day_first=order)
            found += (place for span in spans if (place := _Place(stream, span)).is_together)
    exact = [place for place in found if place.span.exact]
    if wanted.figure and not any_scale:
        exact = [place for place in exact if _units_agree(wanted.figure, place, asked.text, grids)]
    places = {place.key: place for place in sorted(exact or found, key=lambda place: -place.span.noise)}
    if not places:
        return Location()
    judged = [
        (place.judge(asked), place)
        for _, place in sorted(places.items(), key=lambda p: (p[0][0], p[0][1][1]))
    ]
    (fit, _), best = max(judged, key=lambda one: one[0][1])
    if not exact:
        return Location("near", [], best.printed, round(fit, 3), len(places))
    ranked = [best, *(place for _, place in judged[:_MOST_PLACES] if place is not best)]
    cited = [Evidence(page=one.grid.text.page, box=list(one.box()), quote=one.quote(asked)) for one in ranked]
    return Location("exact", cited[:1], best.printed, round(fit, 3), len(places), cited)


def _bare_figure(answer: str, question: str) -> str | None:
    """`42` from `42 days`, where the question states that unit."""
    if len(found := figures(answer)) != 1 or found[0].start:
        return None
    units, asked = terms.fold(answer[found[0].end :]).split(), terms.fold(question)
    stated = 0 < len(units) < 3 and all(f" {unit.removesuffix('s')}" in asked for unit in units)
    return answer[: found[0].end] if stated else None


def _powers_asked(question: str) -> set[int]:
    """The scales that a question names, as in `in millions` or `how many cents`."""
    named = re.findall(r"[^\W\d]{4,}", question.lower())
    scales = (unit.scale for word in named if (unit := scale_at(word, 0)))
    powers = {power for word in scales for _, power in locales.scales()[word]}
    return powers | ({-2} if words.entries("minor_units").intersection(named) else set())


def _units_agree(said: Figure, place: _Place, question: str, grids: Sequence[Grid]) -> bool:
    """Whether the answer's scale and currency are those that the page gives the figure at this place."""
    if not (printed := place.span.figure):
        return True
    around = Surroundings(place.grid, place.cells[0], [grid for grid in grids if grid is not place.grid])
    if said.codes and said.codes != printed.codes:
        page = Conventions([grid.plain for grid in sorted(grids, key=lambda grid: grid is not place.grid)])
        stated = {page.currency(printed.codes)} if printed.codes else {around.codes} - {frozenset()}
        if (stated := stated or page.named_currencies) and all(
            currencies.clash(said.codes, one) for one in stated
        ):
            return False
    if printed.scale:
        return bool(printed.powers & (said.powers if said.scale else _powers_asked(question)))
    if not said.scale:
        return True
    notes = [around.heading.note] if around.heading else [note for grid in grids for note in notes_on(grid)]
    return bool(said.powers & ({power for note in notes for power in note.powers} or _powers_asked(question)))


def _items(answer: str) -> list[str]:
    """The members of a list, be it in prose, in bullets or in brackets. A date's comma parts nothing."""
    for date in dates.find(answer):
        answer = answer[: date.start] + answer[date.start : date.end].replace(",", " ") + answer[date.end :]
    if answer[0] + answer[-1] == "[]":
        answer = answer[1:-1]
    items = (re.sub(r"^(?:[-*•]|\d+[.)]) ", "", item).strip("'\" ") for item in _ITEM_BREAK.split(answer))
    return list(dict.fromkeys(filter(None, items)))[:50]
