"""Which column each figure of a row is in. Arithmetic tells first, and the headings where it is silent."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from docjury.layout.labels import heading_lines, heading_of
from docjury.layout.page import Cell, Span
from docjury.readers.columns import Entry, aligned
from docjury.readers.descriptions import descriptions
from docjury.readers.spans import Cells, is_among, value_in
from docjury.readers.tables import amounts, movements
from docjury.schemas.model import FIGURES, Key, visible
from docjury.verify.labelled import Labelled
from docjury.verify.vocabulary import Fit, terms_of

_LINES_OF_A_DATE = 4
_WIDEST_GAP = 2.5
"""Between two rows, in heights of the text."""


def _day(row: Entry, last: Span | None) -> Span | None:
    """A ledger prints a day once for its rows, and perhaps some lines above the amount."""
    cell = row.value.cell
    above = (one for line in cell.page.lines[: cell.line][::-1][:_LINES_OF_A_DATE] for one in line[0].values)
    new = (
        one for one in above if not (one.figure or one.start or (last and one.cell.order <= last.cell.order))
    )
    return next(chain(row.dates, new), last)


class Table:
    def __init__(self, labelled: Labelled, name: str, lines: Mapping[int, list[Entry]]) -> None:
        self._pages, self._lines = labelled.pages, lines
        self._columns = visible(labelled.schema.tables[name].columns)
        self._fit = {one: labelled.vocabulary[Key(one, name)].fit for one in self._columns}
        amount = self.column_for("amount") or self.column_for("total")
        self.amount = amount if amount and self._columns[amount].type in FIGURES else None

    def column_for(self, role: str) -> str | None:
        """The schema's name for a usual column, such as `quantity`."""
        best = max(self._fit, key=lambda name: self._fit[name](role), default=None)
        return best if best and self._fit[best](role) >= Fit.CLOSE else None

    def in_its_columns(self, by_role: Mapping[str, Span]) -> Cells:
        return {name: (span,) for role, span in by_role.items() if (name := self.column_for(role))}

    def _by_headings(self, line: Sequence[Cell], heading: Sequence[Cell], known: Cells) -> Cells:
        cells = dict(known)
        for name, column in self._columns.items():
            is_a_value = column.type in (*FIGURES, "date")
            spans = (one for cell in line for one in (cell.values if is_a_value else [cell.whole]))
            for span in (one for one in spans if name not in cells and not is_among(one, cells)):
                is_under_it = self._fit[name](heading_of(span, heading)) >= Fit.CLOSE
                if is_under_it and (value := value_in(column, span)):
                    cells[name] = (value,)
        return cells

    def headed_rows(self) -> Iterator[Cells]:
        """For a table that has no arithmetic to go by: the lines under headings that name half of its columns."""
        for page in self._pages:
            heading: Sequence[Cell] = ()
            for above, line in zip([[], *page.lines], page.lines, strict=False):
                named = sum(any(fit(cell.text) >= Fit.CLOSE for cell in line) for fit in self._fit.values())
                is_far = above and line[0].box[1] - above[0].box[3] > _WIDEST_GAP * above[0].height
                if named >= max(2, len(self._fit) / 2):
                    heading = line
                elif not heading or is_far or "total" in terms_of(line[0].text):
                    heading = ()
                elif len(cells := self._by_headings(line, heading, {})) > 1:
                    yield cells

    def _factors(self, rows: Sequence[Entry]) -> Iterator[dict[str, Entry | None]]:
        """The two columns that multiply in most rows. A till prints `2 x 1.50` on a line of its own."""
        votes = Counter((one.column, two.column) for row in rows for one, two in reversed(row.factors))
        are_numbered = rows[1:] and all(row.line[0].number == at for at, row in enumerate(rows, 1))
        for row in rows:
            beside = (self._lines.get(row.order + step, []) for step in (1, -1))
            nearby = [pair for line in beside if len(line) == 2 for pair in row.pairs_in(line)]
            usual = [[one for one in row.line if one.column in pair] for pair, _ in votes.most_common(1)]
            own = sorted(row.factors, key=lambda pair: votes[pair[0].column, pair[1].column])[::-1]
            figures = [one for one in next(iter([*own, *nearby, *usual]), ()) if one is not row]
            figures.sort(key=lambda one: (bool(one.figure.currency), one.is_like_money, bool(one.number % 1)))
            is_a_count = (
                row.line[1:] and not are_numbered and re.fullmatch(r"[1-9]\d?", row.line[0].value.text)
            )
            figures = figures if figures[1:] else row.line[:1] * bool(is_a_count)
            yield dict(zip(("quantity", "unit price"), figures, strict=False))

    def _with_their_figures(self, is_a_ledger: bool) -> Mapping[Entry, Mapping[str, Entry | None]]:
        """Each amount, with its balance or else its factors."""
        columns = aligned(self._lines.values())
        if is_a_ledger:
            return {row: {"balance": balance} for row, balance in movements(columns).items()}
        return dict(zip(own := amounts(columns), self._factors(own), strict=True))

    def _described(self) -> str | None:
        texts = (name for name, one in self._columns.items() if one.type in ("text", "name"))
        return self.column_for("description") or next(texts, None)

    def rows_of_amounts(self) -> list[Cells]:
        assert self.amount
        is_a_ledger, described = self._columns[self.amount].signed, self._described()
        rows: dict[Cell, Cells] = {}
        heading: Sequence[Cell] = ()
        day: Span | None = None
        for row, figures in self._with_their_figures(is_a_ledger).items():
            cell, day = row.value.cell, _day(row, day) if is_a_ledger else None
            spans: dict[str, Span] = {role: one.value for role, one in figures.items() if one}
            spans |= {"date": day} if day else {}
            cells = self.in_its_columns(spans) | {self.amount: (row.value,)}
            heading = heading or next((cell.page.lines[at] for at in heading_lines(cell)), ())
            rows[cell] = self._by_headings(cell.neighbours, heading, cells) if heading else cells
            rows[cell].pop(described or "", None)
        for cell, words in descriptions(rows, keeps_notes=is_a_ledger) if described else ():
            rows[cell][described or ""] = words
        return [{name: row[name] for name in self._columns if name in row} for row in rows.values()]
