"""A batch's index page: outdated and doubtful rows first, each beside a picture of what it says."""

import sqlite3
from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import lru_cache, partial
from pathlib import Path

from markupsafe import Markup
from PIL import Image

from docjury.documents.store import page_store
from docjury.documents.types import PageSize
from docjury.errors import DocumentError
from docjury.records.batch_row import BatchRow
from docjury.records.record import Record
from docjury.reports.page import TEMPLATES, check_target, write_page
from docjury.reports.pictures import READABLE, boxed_record, crop

_DOUBTFUL_FIRST = ("needs_review", "failed", "skipped", "not_found", "reviewed", "answered")
_Drawn = tuple[BatchRow, str, Callable[[bool], str]]
"""A row, the status that it is shown with, and what gives its HTML, with its picture or without."""
_MOST_PICTURED = 50
"""The page is written again after each correction, and a browser must be able to open it."""


def _is_in_doubt(row: BatchRow, status: str) -> bool:
    return status == "needs_review" or bool(row.outdated)


def write_index(
    rows: Iterable[BatchRow],
    path: Path,
    *,
    title: str,
    size: PageSize | None = None,
    password: str | None = None,
    every_picture: bool = True,
) -> None:
    """Rows are drawn as they come, a document at a time, and sorted on disk, so memory stays flat.

    `size` is that of the model's page images, which are stored already and so need no rendering.
    A locked PDF's rows have crops only with its `password`. Without `every_picture`, only the most doubtful have one.
    """

    @lru_cache(maxsize=2)
    def page(sha: str, number: int) -> Image.Image:
        if password:
            page_store().unlock(sha, password)
        return page_store().picture(sha, number, size or READABLE)

    def html(row: BatchRow, with_picture: bool) -> str:
        picture = None
        with suppress(Exception):  # A page that cannot be drawn costs only its own picture.
            if row.box and with_picture:
                picture = crop(page(row.sha256, row.page), row.box)
        return TEMPLATES.get_template("row.html").render(row=row, crop=picture)

    drawn = ((row, row.status, partial(html, row)) for row in rows)
    _write(drawn, path, title, ("Document and question", "Value", "On the page", "Status"), every_picture)


def write_records(
    records: Iterable[tuple[BatchRow, Record | None]],
    path: Path,
    *,
    title: str,
    size: PageSize,
    password: str | None = None,
    every_picture: bool = True,
) -> None:
    """The same for an extraction: each record beside its pages, with every cell boxed.

    A file that was not read has no record.
    """

    def html(row: BatchRow, record: Record | None, with_picture: bool) -> str:
        pages = []
        if record and with_picture:
            if password:
                with suppress(DocumentError):
                    page_store().unlock(record.document.sha256, password)
            with suppress(Exception):
                pages = boxed_record(record, size, 1100)
        return TEMPLATES.get_template("record.html").render(
            record=record, row=row, name=row.file, pages=pages
        )

    drawn = ((row, (record or row).status, partial(html, row, record)) for row, record in records)
    _write(drawn, path, title, (), every_picture)


def _write(
    drawn: Iterable[_Drawn], path: Path, title: str, headings: tuple[str, ...], every_picture: bool
) -> None:
    check_target(path)
    counts: Counter[str] = Counter()
    outdated = 0
    with closing(sqlite3.connect("")) as spool:  # A private file, which is gone once it is closed.
        spool.execute("CREATE TABLE rows (rank, confidence, html)")
        spool.execute("CREATE INDEX doubt ON rows (rank, confidence)")
        first: list[tuple[tuple[int, float, int], Callable[[bool], str]]] = []
        for number, (row, status, html) in enumerate(drawn, 1):
            rank, confidence = -1 if row.outdated else _DOUBTFUL_FIRST.index(status), row.confidence or 0
            outdated += rank < 0
            spool.execute("INSERT INTO rows VALUES (?, ?, ?)", (rank, confidence, html(every_picture)))
            counts[status] += 1
            if _is_in_doubt(row, status) and not every_picture:
                insort(first, ((rank, confidence, number), html))
                del first[_MOST_PICTURED:]
        for (_, _, number), html in sorted(first, key=lambda one: one[0][2]):
            spool.execute("UPDATE rows SET html = ? WHERE rowid = ?", (html(True), number))
        ordered = spool.execute("SELECT html FROM rows ORDER BY rank, confidence, rowid")
        write_page(
            "index.html",
            path,
            title=title,
            headings=headings,
            counts={status: counts[status] for status in _DOUBTFUL_FIRST if counts[status]},
            outdated=outdated,
            pictured=None if every_picture else _MOST_PICTURED,
            rows=(Markup(html) for (html,) in ordered),
        )
