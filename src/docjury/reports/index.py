"""A batch's index page: outdated and doubtful rows first, each beside a picture of what it says."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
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
_Drawn = tuple[BatchRow, str, str]
"""A row, the status that it is shown with, and its HTML."""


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
    A locked PDF's rows have crops only with its `password`. Without `every_picture`, only rows in doubt have one.
    """

    @lru_cache(maxsize=2)
    def page(sha: str, number: int) -> Image.Image:
        if password:
            page_store().unlock(sha, password)
        return page_store().picture(sha, number, size or READABLE)

    def drawn() -> Iterator[_Drawn]:
        for row in rows:
            picture = None
            with suppress(Exception):  # A page that cannot be drawn costs only its own picture.
                if row.box and (every_picture or _is_in_doubt(row, row.status)):
                    picture = crop(page(row.sha256, row.page), row.box)
            yield row, row.status, TEMPLATES.get_template("row.html").render(row=row, crop=picture)

    _write(drawn(), path, title, ("Document and question", "Value", "On the page", "Status"), every_picture)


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

    def drawn() -> Iterator[_Drawn]:
        for row, record in records:
            pages = []
            if record and (every_picture or _is_in_doubt(row, record.status)):
                if password:
                    with suppress(DocumentError):
                        page_store().unlock(record.document.sha256, password)
                with suppress(Exception):
                    pages = boxed_record(record, size, 1100)
            html = TEMPLATES.get_template("record.html").render(
                record=record, row=row, name=row.file, pages=pages
            )
            yield row, (record or row).status, html

    _write(drawn(), path, title, (), every_picture)


def _write(
    drawn: Iterable[_Drawn], path: Path, title: str, headings: tuple[str, ...], every_picture: bool
) -> None:
    check_target(path)
    counts: Counter[str] = Counter()
    outdated = 0
    with closing(sqlite3.connect("")) as spool:  # A private file, which is gone once it is closed.
        spool.execute("CREATE TABLE rows (rank, confidence, html)")
        spool.execute("CREATE INDEX doubt ON rows (rank, confidence)")
        for row, status, html in drawn:
            rank = -1 if row.outdated else _DOUBTFUL_FIRST.index(status)
            outdated += rank < 0
            spool.execute("INSERT INTO rows VALUES (?, ?, ?)", (rank, row.confidence or 0, html))
            counts[status] += 1
        ordered = spool.execute("SELECT html FROM rows ORDER BY rank, confidence, rowid")
        write_page(
            "index.html",
            path,
            title=title,
            headings=headings,
            counts={status: counts[status] for status in _DOUBTFUL_FIRST if counts[status]},
            outdated=outdated,
            every_picture=every_picture,
            rows=(Markup(html) for (html,) in ordered),
        )
