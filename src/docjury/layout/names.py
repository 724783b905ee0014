"""What a place is called, so that a question can be matched to it without its value being seen.

A name is the place's label, with as much of its row, column and section as sets it apart. In running text it is the
words round the place, and in a chart the category that it stands at.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from docjury.layout.charts import Charts
from docjury.layout.columns import are_aligned
from docjury.layout.labels import (
    Labels,
    has_a_value_beside,
    heading_lines,
    heading_of,
    is_figure_only,
    labelled_spans,
    labels_of,
)
from docjury.layout.page import Cell, Pages, Span, Value
from docjury.layout.ranks import ranks, titles
from docjury.prompts import phrase
from docjury.values.figures import currency_named

WITHIN, BLANK = " › ", "…"
_CONTEXT_WORDS = 14
_SENTENCE_WORDS = 5
_SECTION_LINES = 15
_LETTERHEAD_LINES = 8
_STOP = re.compile(r"(?<=\w\w[.;!?]) (?![a-z\d])|。")

Ladder = list[str]
"""Names for one place, each more exact than the one before."""


def is_in_running_text(span: Span) -> bool:
    cell = span.cell
    if span.before.rstrip().endswith(":") and not re.search(r"\w", span.after):
        return False
    around = f"{span.before} {span.after}".split()
    goes_on = len(cell.words) >= _SENTENCE_WORDS and sum(word.islower() for word in around) > 2
    return cell.is_prose or (goes_on and bool(span.after.strip() or not isinstance(span, Value)))


def is_mostly_digits(text: str) -> bool:
    """As a figure, a time or a code is, and a name or an address is not."""
    return sum(map(str.isdigit, text)) >= max(1, sum(map(str.isalpha, text)))


def _is_a_label(cell: Cell) -> bool:
    return cell.text.endswith(":") or any(map(is_figure_only, cell.neighbours[cell.column + 1 :]))


def _has_its_value(cell: Cell) -> bool:
    """Whether a cell is the label of the next one in its line, and so of nothing under it."""
    return _is_a_label(cell) and has_a_value_beside(cell)


def _is_in_a_table(cell: Cell) -> bool:
    """Whether its line has figures and several cells, each over or under one of a like line nearby."""

    def is_a_row(line: Sequence[Cell]) -> bool:
        return any(one.values and not one.has_words for one in line) and not any(
            one.text.endswith(":") for one in line
        )

    own = cell.neighbours
    nearby = (one for one in cell.page.lines[max(0, cell.line - 2) : cell.line + 3] if one is not own)
    alike = (one for one in nearby if len(one) == len(own) and all(map(are_aligned, one, own)))
    return len(own) > 2 and is_a_row(own) and any(map(is_a_row, alike))


def _title_over(cell: Cell) -> str:
    """The nearest line without figures over a table's row, such as `Cost of sales:`."""
    above = cell.page.lines[max(0, cell.line - _SECTION_LINES) : cell.line][::-1]
    titles = (line[0] for line in above if len(line) == 1 and not line[0].is_prose)
    return next(
        (
            one.text.strip(" :")
            for one in titles
            if not any(v.figure and not v.figure.is_year for v in one.values)
        ),
        "",
    )


def _joined(*parts: str) -> str:
    return WITHIN.join(dict.fromkeys(filter(None, parts)))


class Names:
    def __init__(self, pages: Pages, question: str, titles: Mapping[int, str]) -> None:
        """`titles` has, for a page of one of several documents, what tells that document from the others."""
        self._pages, self._titles = pages, titles
        self._stated = set(re.findall(r"\d+(?:[.,]\d+)*", question))
        self.charts = {page.number: Charts(page) for page in pages}

    def _without_values(self, cell: Cell, start: int = 0, end: int | None = None) -> str:
        """A stretch of text in which only years, and the figures that the question states, are left to see."""
        text = cell.text[:end]
        for value in reversed(cell.values):
            digits = set(re.findall(r"\d+(?:[.,]\d+)*", value.text))
            is_shown = digits <= self._stated or (value.figure and value.figure.is_year)
            if start <= value.start and value.end <= len(text) and not is_shown:
                text = f"{text[: value.start]}#{text[value.end :]}"
        return text[start:]

    def _context(self, first: Span, last: Span) -> str:
        """The sentence round a place, with a blank for the place."""
        page = first.cell.page
        before = [
            self._without_values(one)
            for one in page.above(first.cell.whole, 1)[:1]
            if len(one.words) >= _SENTENCE_WORDS
        ]
        after = [
            self._without_values(one) for one in page.below(last.cell.whole, 1)[:1] if last.cell.is_prose
        ]
        head = _STOP.split(" ".join([*before, self._without_values(first.cell, 0, first.start)]))[-1]
        tail = _STOP.split(" ".join([f"xx{self._without_values(last.cell, last.end)}", *after]))[0][2:]
        if re.match(r"\W?\d", first.text):  # Of the words between two figures, each has those nearer to it.
            own, beyond, _ = tail.partition("#")
            head, tail = (
                head.rpartition("#")[2],
                " ".join(own.split()[: len(own.split()) // 2]) if beyond else tail,
            )
        words = [*head.split()[-_CONTEXT_WORDS:], BLANK, *tail.split()[:_CONTEXT_WORDS]]
        return " ".join(words).rstrip(" .,;") if re.search(r"[^\W\d]{2}", "".join(words)) else ""

    def _heading(self, span: Span) -> str:
        """Of its column. A table that runs on has its headings on an earlier page."""
        cell = span.cell
        if lines := heading_lines(cell, cell.line):
            return heading_of(span, cell.page.lines[lines[0]])
        earlier = (page for page in self._pages if page.number < cell.page.number)
        for page in sorted(earlier, key=lambda page: -page.number)[:1]:
            for line in page.lines[:-5:-1]:
                if len(line) == len(cell.neighbours) and (lines := heading_lines(line[0], line[0].line)):
                    return heading_of(span, page.lines[lines[0]])
        return ""

    def _row_words(self, cell: Cell) -> str:
        """The other cells of its line that tell which row it is."""
        others = (self._without_values(one).strip(" :#") for one in cell.neighbours if one is not cell)
        words, first = " ".join(text for text in others if re.search(r"\w\w", text)), cell.neighbours[0]
        # A row whose label wraps, or that has only an article's code, begins on the line over it.
        over = (
            cell.page.above(first.whole, 1)
            if first is not cell and re.match(r"[a-z]|[A-Z]\S*\d", first.text)
            else ()
        )
        start = [
            self._without_values(one).strip(" #")
            for one in over
            if len(one.neighbours) == 1 and one.has_words
        ]
        return " ".join([*start, words]).strip()

    def _ladders(self, first: Span, last: Span) -> list[Ladder]:
        title = self._titles.get(first.cell.page.number, "")
        ladders = [[*ladder, _joined(title, ladder[0])] for ladder in self._ladders_on_its_page(first, last)]
        # In `VAT 19% | 38.00`, the rate must not go by the amount's name.
        is_a_rate = (
            isinstance(first, Value) and first.figure and first.figure.percent and _is_a_label(first.cell)
        )
        return (
            [[f"{name} {BLANK} %" for name in one] for one in ladders]
            if is_a_rate and first.before
            else ladders
        )

    def _head_of_column(self, cell: Cell) -> str:
        """The cell over a figure in the nearest line without a row's label, whose headings may look like figures."""
        label = cell.neighbours[0]
        for line in cell.page.lines[: cell.line][::-1] if label is not cell else ():
            if len(line) > 1 and not any(are_aligned(one, label) for one in line):
                heads = (self._without_values(one).strip(" #") for one in line if are_aligned(one, cell))
                return next(heads, "")
        return ""

    def _in_a_table(self, span: Span, label: str) -> Ladder:
        row, title = self._row_words(span.cell) or label, _title_over(span.cell)
        heads = dict.fromkeys(filter(None, [self._heading(span), self._head_of_column(span.cell)]))
        return [name for head in heads for name in (_joined(row, head), _joined(title, row, head))]

    def _by_its_neighbours(self, first: Span, last: Span, labels: Labels) -> Iterator[Ladder]:
        """By the words before it, those over it, and failing the first those after it."""
        cell, row, is_a_value = first.cell, self._row_words(first.cell), isinstance(first, Value)
        if labels.own:
            yield [labels.own, _joined(_title_over(cell), labels.own), _joined(labels.section, labels.own)]
        is_taken = any(one.is_prose or _has_its_value(one) for one in cell.page.above(first, 2.2))
        if (
            labels.over
            and (is_a_value or not _is_a_label(cell))
            and not (is_taken or labels.is_one_of_several)
        ):
            yield [labels.over, _joined(labels.own or row or labels.section, labels.over)]
        if not labels.own and not cell.text.endswith(":") and not (is_a_value and _is_a_label(cell)):
            after = self._without_values(cell, first.end) if last is first and is_a_value else ""
            if re.search(r"\w\w", rest := f"{after} {row}".strip()):
                yield [f"{BLANK} {rest}"]

    def _ladders_on_its_page(self, first: Span, last: Span) -> list[Ladder]:
        cell = first.cell
        if (category := self.charts[cell.page.number].categories.get(first)) is not None:
            return [[category]] * bool(category)
        if is_in_running_text(first):
            return [[context] for context in [self._context(first, last)] if context]
        labels = labels_of(first)
        is_one_of_several = labels.is_one_of_several or sum(map(is_figure_only, cell.neighbours)) > 1
        is_in_a_row = is_one_of_several or (not first.before.strip() and _is_in_a_table(cell))
        if is_in_a_row and (ladder := self._in_a_table(first, labels.own)):
            return [ladder]
        found = list(
            self._by_its_neighbours(first, last, replace(labels, is_one_of_several=is_one_of_several))
        )
        is_the_date = isinstance(first, Value) and not first.figure and len(self._dates) == 1
        follows_a_colon = any(
            one.text.endswith(":") for one in cell.neighbours[: cell.column][-1:]
        ) or first.before.endswith(": ")
        return [*found, [phrase("only_date")]] if is_the_date and not follows_a_colon else found

    @cached_property
    def _dates(self) -> set[str]:
        return {one.text for one in self._pages.values() if not one.figure}

    @cached_property
    def ranks(self) -> dict[str, list[Cell]]:
        """The labels of tables' rows, by what else sets each row apart."""
        found: dict[str, list[Cell]] = {}
        for name, label in (one for page in self._pages for one in ranks(page, self._heading)):
            found.setdefault(name, []).append(label)
        return found

    def _spans(self, cell: Cell) -> Iterator[Span]:
        if cell.is_prose and not re.search(r": ", cell.text[:40]):
            yield from cell.values
        elif not currency_named(cell.text):
            yield from labelled_spans(cell)

    @cached_property
    def _ladders_of(self) -> dict[Span, list[Ladder]]:
        return {span: self._ladders(span, span) for cell in self._pages.cells() for span in self._spans(cell)}

    @cached_property
    def _texts(self) -> dict[tuple[str, bool], set[str]]:
        """What each name could stand for, among figures and dates or among words."""
        found = defaultdict(set)
        for span, ladders in self._ladders_of.items():
            for name in (name for ladder in ladders for name in ladder):
                found[name, isinstance(span, Value)].add(re.sub(r"\W", "", span.text))
        return dict(found)

    def _plainest(self, ladders: Sequence[Ladder], span: Span) -> list[str]:
        def count(name: str) -> int:
            return len(self._texts.get((name, isinstance(span, Value)), ())) or 1

        return list(dict.fromkeys(min(ladder, key=count) for ladder in ladders))

    def of(self, first: Span, last: Span | None = None) -> list[str]:
        """The names of the place from `first` to `last`."""
        names = self._plainest(self._ladders(first, last or first), first)
        ranked = self.ranks.items() if not isinstance(first, Value) and not is_in_running_text(first) else ()
        return [*names, *(name for name, labels in ranked if first.cell in labels)]

    @cached_property
    def places(self) -> dict[str, list[Span]]:
        """Each name on the pages, in their order, with what it stands for. That is nothing for a field left blank."""
        found: dict[str, list[Span]] = {}
        for span, ladders in self._ladders_of.items():
            if span.text.endswith(":") and len(span.text.split()) < _SENTENCE_WORDS:
                found.setdefault(span.text.rstrip(" :"), [])
            else:
                for name in self._plainest(ladders, span):
                    found.setdefault(name, [])
        for span, ladders in self._ladders_of.items():
            for name in {
                name for ladder in ladders for name in ladder if name in found and not span.text.endswith(":")
            }:
                found[name].append(span)
        return found

    def heads_of(self, span: Span) -> list[str]:
        """What an item of a list stands under: its label, its column's heading, or the head of its block."""
        labels = labels_of(span.cell.whole)
        inline = span.before.rpartition(":")[0].strip()
        heading = self._heading(span.cell.whole) if len(span.cell.neighbours) > 1 else ""
        if span.cell in self._row_titles:
            return list(filter(None, [self._row_titles[span.cell] or heading]))
        return list(filter(None, [inline or heading or labels.own or labels.section]))

    @cached_property
    def _row_titles(self) -> dict[Cell, str]:
        return {label: title for page in self._pages for label, title in titles(page).items()}

    def sentences(self) -> Iterator[tuple[str, Span]]:
        """The lines of running text, each of which may hold an answer in words."""
        prose = (cell for cell in self._pages.cells() if cell.is_prose)
        return ((self._without_values(cell), cell.whole) for cell in prose)

    def needs_a_label(self, span: Span) -> bool:
        """False only for words that stand by themselves, as a letterhead's do. The line over them may be anything."""
        cell, labels = span.cell, labels_of(span)
        if cell.is_prose or is_mostly_digits(span.text):
            return True
        page, beside = cell.page, [one for one in cell.neighbours if one is not cell]
        is_headed = any(one.text.endswith(":") for one in page.above(span)[:1])
        is_at_an_end = cell.line < _LETTERHEAD_LINES or len(page.lines) - cell.line <= _LETTERHEAD_LINES // 2
        is_in_a_row = any(map(is_figure_only, beside)) or (bool(beside) and not is_at_an_end)
        heads_rows = any(
            sum(map(is_figure_only, line)) > 1 for line in page.lines[cell.line + 1 : cell.line + 2]
        )
        is_charted = bool(self.charts[page.number].axes) and cell.line > 1
        return (
            bool(labels.own)
            or is_headed
            or is_in_a_row
            or heads_rows
            or is_charted
            or is_in_running_text(span)
        )
