"""An Excel workbook's visible cells. A formula shows the result that was saved with it, and is never run."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.utils import range_boundaries

from docjury.documents import limits
from docjury.documents.laid_out import colours
from docjury.documents.laid_out.blocks import GAP, Align, Cell, Content, NewPage, Text, text_cell
from docjury.documents.laid_out.colours import BLACK, WHITE, Colour
from docjury.documents.laid_out.grids import grid
from docjury.documents.laid_out.number_formats import displayed
from docjury.documents.laid_out.unpacking import opened, parsed

_NOT_DRAWN = {
    "xl/comments": "comments",
    "xl/media/": "pictures",
    "xl/charts/": "charts",
    "xl/vbaProject": "macros",
}
_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)))
_NARROWEST_COLUMN, _LOWEST_ROW = 0.5, 3
_NO_RESULT = re.compile(rb"(</f>|<f [^<>]*/>)(<v ?/>|<v>0?</v>)?</c>")
_RANGE = re.compile(rb"<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=[\"']([A-Z]+\d+:[A-Z]+\d+)")


def _survey(archive: zipfile.ZipFile, left_out: set[str]) -> bool:
    """Before the library makes an object for each cell, also for each one in a merged or a linked range.

    Says whether a formula may lack its result.
    """
    cells, is_in_doubt = 0, False
    for name in archive.namelist():
        left_out.update(what for start, what in _NOT_DRAWN.items() if name.startswith(start))
        if "/media/" not in name:
            xml = archive.read(name)
            cells += len(re.findall(rb"<(?:\w+:)?c[ >]", xml))
            for area in _RANGE.findall(xml):
                left, top, right, bottom = (edge or 0 for edge in range_boundaries(area.decode()))
                cells += (abs(right - left) + 1) * (abs(bottom - top) + 1)
            limits.check_cells(cells)
            if re.search(rb"<xdr:txBody", xml):
                left_out.add("text boxes")
            is_in_doubt |= bool(_NO_RESULT.search(xml))
    return is_in_doubt


def _loaded(content: bytes, *, data_only: bool) -> Any:
    try:
        return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only, keep_links=False)
    except Exception:  # The library raises whatever it meets in a damaged file.
        raise ValueError(
            "the workbook is damaged, or declares XML entities. Save it again from Excel"
        ) from None


def _clear_unknown_results(book: Any, content: bytes, left_out: set[str]) -> None:
    """Programs that cannot calculate save nothing or 0, and ask Excel to calculate when it opens the file."""
    with opened(content) as archive:
        is_uncalculated = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
    for sheet, written in zip(book.worksheets, _loaded(content, data_only=False).worksheets, strict=True):
        for cell in (sheet.cell(*at) for at, one in written._cells.items() if one.data_type == "f"):
            if (cell.value is None and cell.data_type == "n") or (is_uncalculated and cell.value == 0):
                cell.value = None
                left_out.add("formulas that were saved without a result")


class _Sheet:
    def __init__(self, sheet: Any, theme: list[Colour | None], left_out: set[str]) -> None:
        self._sheet, self._theme, self._left_out = sheet, theme, left_out
        self.hidden: defaultdict[int, list[str]] = defaultdict(list)
        """The texts of each row's hidden cells."""
        self._hidden_columns = {
            at
            for one in sheet.column_dimensions.values()
            if one.hidden or one.width < _NARROWEST_COLUMN
            for at in range(one.min or 0, min(one.max or 0, 2**14) + 1)
        }
        self._hidden_rows = {
            at
            for at, one in sheet.row_dimensions.items()
            if one.hidden or (one.ht is not None and one.ht < _LOWEST_ROW)
        }
        self._merged = {(one.min_row, one.min_col): one.max_col for one in sheet.merged_cells.ranges}
        self._tables = [range_boundaries(one.ref) for one in sheet.tables.values() if one.tableStyleInfo]
        self._looks: dict[int, tuple[str | None, bool, bool, str | None]] = {}

    def _colour(self, colour: Any) -> Colour | None:
        if colour is None:
            return BLACK
        if colour.type == "theme":
            plain = self._theme[colour.theme] if 0 <= colour.theme < len(self._theme) else None
        elif colour.type == "indexed":
            plain = colours.from_hex((*COLOR_INDEX[:64], "000000", "FFFFFF")[min(colour.indexed, 65)])
        else:
            plain = colours.from_hex(colour.rgb) if colour.type == "rgb" else BLACK
        return plain and colours.mixed(WHITE if colour.tint > 0 else BLACK, plain, abs(colour.tint))

    def _look(self, cell: Any) -> tuple[str | None, bool, bool, str | None]:
        """Why it is left out, whether its colour shows, whether it is bold, and its alignment."""
        if cell.style_id not in self._looks:
            font, pattern = cell.font, getattr(cell.fill, "patternType", "gradient")
            ground = self._colour(cell.fill.fgColor) if pattern == "solid" else None if pattern else WHITE
            ink = (
                WHITE
                if re.match(r"\[(white|color ?2)\]", cell.number_format, re.I)
                else self._colour(font.color)
            )
            unseen = None if colours.is_seen(None, None, font.sz or 11) else colours.HIDDEN
            cause = colours.STRUCK if font.strike else unseen
            self._looks[cell.style_id] = (
                cause,
                colours.is_seen(ink, ground, font.sz or 11),
                bool(font.b),
                cell.alignment.horizontal,
            )
        return self._looks[cell.style_id]

    def _why_unseen(self, cell: Any) -> str | None:
        if self._sheet.sheet_state != "visible":
            return "hidden sheets"
        if cell.row in self._hidden_rows or cell.column in self._hidden_columns:
            return "hidden rows" if cell.row in self._hidden_rows else "hidden columns"
        cause, shows, _, _ = self._look(cell)
        # A table's style gives its heading a dark ground.
        is_heading = not shows and any(
            left <= cell.column <= right and top == cell.row for left, top, right, _ in self._tables
        )
        return cause or (None if shows or is_heading else colours.HIDDEN)

    def _texts(self) -> Iterator[tuple[int, int, str, bool, Align]]:
        # `iter_rows` would make a cell for every gap, of which one far corner has billions.
        for (row, column), cell in sorted(self._sheet._cells.items()):
            if cell.value is None or not str(cell.value).strip():
                continue
            text = displayed(cell.value, cell.number_format)
            if cause := self._why_unseen(cell) or (colours.HIDDEN if not text and cell.value else None):
                self._left_out.add(cause)
                self.hidden[row] += [text or str(cell.value)] * (cause != colours.STRUCK)
            elif text:
                _, _, is_bold, align = self._look(cell)
                is_right = align == "right" or (align != "left" and not isinstance(cell.value, str))
                yield row, column, text, is_bold, "right" if is_right else "left"

    def rows(self) -> Iterator[list[Cell]]:
        texts = list(self._texts())
        columns = {column: at for at, column in enumerate(sorted({text[1] for text in texts}))}
        limits.check_cells(len(columns) * len({text[0] for text in texts}) // 10)
        cells: list[Cell] = []
        last = used = 0
        for row, column, text, is_bold, align in texts:
            if row != last:
                yield from [cells] * bool(cells)
                yield from [[]] * any(at not in self._hidden_rows for at in range(last + 1, row))
                cells, used, last = [], 0, row
            span = sum(at in columns for at in range(column, self._merged.get((row, column), column) + 1))
            cells += [Cell()] * (columns[column] - used) + [
                text_cell(text, is_bold=is_bold, align=align, span=span)
            ]
            used = columns[column] + span
        yield cells


def _theme(xml: bytes | None) -> list[Colour | None]:
    if not xml:
        return [WHITE, BLACK]
    root = parsed(xml)
    found = (root.find(f".//clrScheme/{name}/*") for name in _THEME)
    return [None if one is None else colours.from_hex(one.get("lastClr") or one.get("val")) for one in found]


def read(content: bytes) -> Content:
    shown = Content()
    with opened(content) as archive:
        is_in_doubt = _survey(archive, shown.left_out)
    book = _loaded(content, data_only=True)
    if is_in_doubt:
        _clear_unknown_results(book, content, shown.left_out)
    theme = _theme(book.loaded_theme)
    sheets = []
    for sheet in book.worksheets:
        own = _Sheet(sheet, theme, shown.left_out)
        if any(rows := list(own.rows())):
            sheets.append((sheet.title, rows))
        shown.hidden += map("\t".join, own.hidden.values())
    for title, rows in sheets:
        shown.blocks += [Text(f"Sheet: {title}", is_bold=True), GAP, *grid(rows), NewPage()]
    return shown
