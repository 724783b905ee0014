"""Reading and drawing PDFs. The work is done by pdfium, in the worker process."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from docjury.documents.layer import Layer
from docjury.documents.types import WHOLE_PAGE, Box, PageSize
from docjury.documents.worker import WORKER, WorkerStopped

_SHUNNED_SECONDS = 600
_hung: dict[tuple[Path, int], tuple[float, str]] = {}


def examine(source: Path | bytes, password: str | None) -> tuple[int, bool]:
    """The number of pages, and whether the password was needed."""
    pages, locked = WORKER.call("examine", _absolute(source), password)
    return pages, locked


def close(path: Path) -> None:
    """Let go of a file that is about to be deleted."""
    with WORKER.lock:
        if WORKER.process:
            WORKER.call("close", path.absolute())


def survey(path: Path, password: str | None, pages: Sequence[int]) -> Iterator[str | None]:
    """Each page's plain text, or `None` where it takes OCR."""
    singly = False
    while pages:
        some = pages[:1] if singly else pages
        try:
            texts = WORKER.call("survey", path.absolute(), password, some, place=f"page {pages[0]}")
        except WorkerStopped:
            if len(some) == 1:
                raise
            singly = True  # To learn which page it is.
            continue
        yield from texts
        pages = pages[len(texts) :]


def attached_xml(path: Path, password: str | None) -> list[bytes]:
    files: list[bytes] = WORKER.call("attached_xml", path.absolute(), password)
    return files


def bookmarks(path: Path, password: str | None) -> list[tuple[str, int]]:
    found: list[tuple[str, int]] = WORKER.call("bookmarks", path.absolute(), password)
    return found


def render(
    path: Path,
    password: str | None,
    page: int,
    size: PageSize,
    turn: int = 0,
    box: Box = WHOLE_PAGE,
    dpi: float | None = None,
) -> Image.Image:
    """The part `box` of the page turned by `turn`, as large as `size` and `dpi` allow."""
    image: Image.Image = _about_a_page("render", path, password, page, size, turn, box, dpi)
    return image


def render_jpeg(
    path: Path,
    password: str | None,
    page: int,
    size: PageSize,
    turn: int,
    box: Box,
    dpi: float | None,
    *,
    zoom: bool,
) -> bytes:
    """The same as a file, which is far less to pass between processes."""
    file: bytes = _about_a_page("render_jpeg", path, password, page, size, turn, box, dpi, zoom)
    return file


def read(path: Path, password: str | None, page: int) -> Layer:
    layer: Layer = _about_a_page("read", path, password, page)
    return layer


def _about_a_page(job: str, path: Path, password: str | None, page: int, *arguments: object) -> Any:
    """A page that hung fails at once for a while, or each question of a batch would wait for it anew."""
    with WORKER.lock:
        until, cause = _hung.get((path, page), (0.0, ""))
        if time.monotonic() < until:
            raise WorkerStopped(cause)
        try:
            return WORKER.call(job, path.absolute(), password, page, *arguments, place=f"page {page}")
        except WorkerStopped as error:
            if error.hung:
                _hung[path, page] = time.monotonic() + _SHUNNED_SECONDS, str(error)
            raise


def _absolute(source: Path | bytes) -> Path | bytes:
    """The worker's working folder stays what it was at its start."""
    return source.absolute() if isinstance(source, Path) else source
