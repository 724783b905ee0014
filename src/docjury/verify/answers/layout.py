"""One page, asked what stands round a place on it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from docjury.documents.types import Box, PageText, Word, clipped, inside, union
from docjury.layout.grid import Cell
from docjury.values import dates
from docjury.values.figures import figures
from docjury.values.text import number
from docjury.verify.answers.spots import YEAR, Kind, Spot, kind_of, looks_like_a_label
from docjury.verify.answers.tables import Tables, has_word, is_next_line, is_prose
from docjury.verify.answers.vocabulary import family_of, says, terms_of, words_of

_LETTERHEAD_ROWS = 8
_BLOCK_ROWS = 6


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _is_unit(text: str) -> bool:
    """A currency's code or a tax mark, which stands between a label and its figure."""
    is_short = re.fullmatch(r"\W*(?:[A-Z]{1,3}|R[ps])?\W*", text) and not text.rstrip().endswith((":", "."))
    return bool(is_short) and not any(term[0] == "#" for term in terms_of(text, is_label=True))


class Layout(Tables):
    def __init__(self, text: PageText, pictures: Sequence[Box] = ()) -> None:
        super().__init__(text)
        self.pictures = [picture for picture in pictures if not self.is_a_table(picture)]

    def in_picture(self, box: Box) -> bool:
        """In a chart, what stands beside a figure is not its label."""
        return any(inside(box, picture) for picture in self.pictures)

    def axis_year(self, spot: Spot) -> tuple[str, set[str]] | None:
        """The year that stands right under a chart's figure, and all the years of that axis."""
        middle = (spot.box[0] + spot.box[2]) / 2
        for row in self.text.rows:
            years = [word for word in row.words if YEAR.fullmatch(word.text)]
            if len(years) == len(row.words) > 1 and row.words[0].box[1] > spot.box[3]:
                under = next((word for word in years if word.box[0] < middle < word.box[2]), None)
                return (under.text, {word.text for word in years}) if under else None
        return None

    def spot_at(self, box: Sequence[float], text: str) -> Spot | None:
        """The value whose box this is."""
        found = []
        for cell in self.cells:
            if held := [at for at, word in enumerate(cell.words) if _shares(word.box, box)]:
                found.append((cell, held[0], held[-1] + 1))
        # The lines of a crooked scan overlap, so the box may hold a word of the line before.
        starts = (one for one in found if words_of(_joined(one[0].words[one[1] :]))[:1] == words_of(text)[:1])
        return self.spot(*next(starts, found[0]), text, clipped(box)) if found else None

    def spot(self, cell: Cell, first: int, end: int, text: str = "", box: Box | None = None) -> Spot:
        """The value that is the words `first` to `end` of a cell."""
        own = cell.words[first:end]
        text, box = text or _joined(own), box or clipped(union(word.box for word in own))
        before, after = _joined(cell.words[:first]), _joined(cell.words[end:])
        if (
            joined := re.match(r"([^\W\d]{3,}[:.]?|\w+:)(?=\S)", own[0].text)
            if text[:3].casefold() != own[0].text[:3].casefold()
            else None
        ):
            before = f"{before} {joined[1]}"  # OCR dropped the space after the label.
        if is_prose(cell):
            earlier, later = self.grid.beside(cell, -1), self.grid.beside(cell, 1)
            sentence = re.split(r"(?<=[a-z]{2})\. +", f"{earlier.text if earlier else ''} {before}")[-1]
            rest = " ".join(
                re.split(r"(?<=[a-z]{2})\. +", f"{after} {later.text if later else ''}")[0].split()[:6]
            )
            label = " ".join(sentence.split()[-12:])
            return Spot(self.text.page, text, box, cell, label, after=rest, in_prose=True)
        headings = self.headings(cell, box)
        label = self._label(cell, before, headed=bool(headings))
        section = self.section(cell) if len(self.grid.rows[cell.row]) > 1 else ""
        caption = "" if first else self._caption(cell)
        if (
            cell.row < _LETTERHEAD_ROWS
            and says("legal_form", text)
            and not _is_only_a_label(caption or label)
        ):
            return Spot(self.text.page, text, box, cell, "", implied=frozenset({"#company"}))
        if headings and headings[0].endswith(":") and not label.endswith(":"):
            label, headings = headings[0], ()  # A form whose labels stand over its values.
        elif caption:
            label, headings = caption, ()
        row = self.grid.rows[cell.row]
        left = row[: cell.column] if len(row) > 2 and not any(":" in other.text for other in row) else []
        others = [other for other in left if not self.is_figure(other) and other.text != label]
        row_words = " ".join(other.text for other in (*others, *self.wrapped_lines(cell.row)))
        return Spot(
            self.text.page,
            text,
            box,
            cell,
            label,
            headings,
            section,
            after,
            row_words=row_words,
            period=self.period(cell) if headings else "",
            block=self._block(cell),
        )

    def _block(self, cell: Cell) -> str:
        """The party whose name and address run down to this cell's line."""
        row = self.grid.rows[cell.row]
        line: Cell | None = (
            row[cell.column - 1] if cell.column and row[cell.column - 1].text.endswith(":") else cell
        )
        for _ in range(_BLOCK_ROWS):
            if not (line := line and self.grid.beside(line, -1)):
                break
            if _names_a_party(line.text):
                right = self.grid.rows[line.row][line.column + 1 : line.column + 2]
                has_its_value = right and right[0].box[0] < line.box[2] + 0.1
                return "" if has_its_value else line.text
        return ""

    def _caption(self, cell: Cell) -> str:
        """Its label in a row of labels that stands over a single row of values, as in a bill's boxes."""
        above, below, row = self.grid.beside(cell, -1), self.grid.beside(cell, 1), self.grid.rows[cell.row]
        if not (above and above.row == cell.row - 1 and len(labels := self.grid.rows[above.row]) > 1):
            return ""
        in_a_table = (
            below and re.search(r"\d", cell.text) and kind_of(below.text) == kind_of(cell.text) != "words"
        )
        has_its_own = any(looks_like_a_label(other.text) for other in row[: cell.column + 1][-2:])
        if in_a_table or has_its_own or any(re.search(r"\d|:.", other.text) for other in labels):
            return ""
        in_capitals = all(other.text.isupper() for other in labels) and not cell.text.isupper()
        return above.text if in_capitals or looks_like_a_label(above.text) else ""

    def _label(self, cell: Cell, before: str, *, headed: bool) -> str:
        if (start := next(dates.find(before), None)) and len(before[start.end :].split()) < 2:
            before = before[: start.start]  # The two ends of a period have one label.
        last_field = re.split(r"(?::\s*\S*\d|\d-\d{3})\S*\s+(?=\S)", before)[-1]  # As in `Floor: 2 Room: 14`.
        if has_word(last_field) and not _is_unit(last_field):
            return last_field
        left = [other for other in self.grid.rows[cell.row][: cell.column] if not self.is_figure(other)]
        if named := [other for other in left if re.search(r"\w", other.text) and not _is_unit(other.text)]:
            in_a_table_of_words = (
                headed and not self.is_figure(cell) and not looks_like_a_label(named[-1].text)
            )
            return self._whole_label(named[0 if in_a_table_of_words else -1])
        above = self.grid.beside(cell, -1)
        if (
            above
            and not headed
            and not self.is_figure(above)
            and (above.text.endswith(":") or len(above.words) < 4)
            and is_next_line(above, cell)
        ):
            return above.text
        return ""

    def _whole_label(self, cell: Cell) -> str:
        """A long row label wraps, and its figures stand beside its last line."""
        above = self.grid.beside(cell, -1)
        wraps = (
            above
            and len(self.grid.rows[above.row]) == 1
            and (cell.text[0].islower() or above.text[-1] == ",")
        )
        return f"{above.text} {cell.text}" if above and wraps else cell.text

    def values(self, kind: Kind) -> list[Spot]:
        """Every value of a kind on the page."""
        spots: list[Spot] = getattr(self, f"_{kind}_spots")
        return [spot for spot in spots if not self.in_picture(spot.box)] if self.pictures else spots

    @cached_property
    def _date_spots(self) -> list[Spot]:
        return [self.spot(cell, *span) for cell in self.cells for span in _dates_in(cell)]

    @cached_property
    def _figure_spots(self) -> list[Spot]:
        spots = []
        for cell in self.cells:
            if self.is_figure(cell) and len(cell.words) <= 3:
                spots.append(self.spot(cell, 0, len(cell.words)))
            elif not (is_prose(cell) or any(_dates_in(cell))):
                spots += [self.spot(cell, *span) for span in _figures_in(cell)]
        return spots

    @cached_property
    def _words_spots(self) -> list[Spot]:
        """A cell is a value unless it is a label, and `Label: value` holds one."""
        spots = []
        for cell in self.cells:
            colon = next((at for at, word in enumerate(cell.words[:5], 1) if word.text.endswith(":")), 0)
            value = cell.words[colon:]
            if re.search(r"[^\W_]{2}", _joined(value)) and not (
                _is_only_a_label(cell.text) or is_prose(cell)
            ):
                # A remark in brackets, such as a registration number, is no part of a name before it.
                remarks = (at for at, word in enumerate(value) if at and word.text[0] == "(")
                end = next((at for at in remarks if ")" not in _joined(value[at:-1])), len(value))
                spots.append(self.spot(cell, colon, colon + end))
        return spots

    def blank_fields(self) -> Iterator[tuple[Cell, str]]:
        """The labels that have no value, either beside them or under them, each with its section."""
        for cell in (cell for cell in self.cells if cell.text.rstrip("_. ").endswith(":")):
            below = self.grid.beside(cell, 1)
            neighbours = self.grid.rows[cell.row][cell.column + 1 : cell.column + 2]
            neighbours += [below] if below and is_next_line(cell, below) else []
            if all(":" in other.text or not re.search(r"[^\W_]", other.text) for other in neighbours):
                yield cell, self.section(cell)


def _is_only_a_label(text: str) -> bool:
    return text.endswith(":") or _names_a_party(text)


def _names_a_party(text: str) -> bool:
    terms = terms_of(text, is_label=True)
    return len(terms) == 1 and family_of(min(terms)) == "party"


def _shares(word: Box, box: Sequence[float]) -> bool:
    """Whether a word is in a box, or holds it, as when OCR has joined a label to its value."""
    return inside(word, box) or inside((box[0], box[1], box[2], box[3]), word)


def _figures_in(cell: Cell) -> Iterator[tuple[int, int]]:
    """The words of each figure after a cell's first word. One with spaces in it, as in `10 426,76`, stays whole."""
    spaced = (one for one in figures(cell.text) if " " in one.digits)
    ends = {(at := cell.text[: one.at].count(" ")): at + len(one.digits.split()) for one in spaced}
    end = 0
    for at, word in enumerate(cell.words):
        is_a_figure = at and number(word.text) is not None and not YEAR.search(word.text)
        if at >= end and (at in ends or is_a_figure):
            yield at, (end := ends.get(at, at + 1))


def _dates_in(cell: Cell) -> Iterator[tuple[int, int, str]]:
    for date in dates.find(cell.text):
        first, last = (cell.text[:at].count(" ") for at in (date.start, date.end - 1))
        yield first, last + 1, cell.text[date.start : date.end]
