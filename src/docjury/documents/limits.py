"""How large a document may be, and how much of the machine reading it may take."""

import os

from docjury.errors import DocumentError

MAX_BYTES = 2**30
MAX_PAGES = 5_000
MAX_PIXELS = 300_000_000
MAX_UNPACKED = 200 * 2**20
"""Of a Word document or a workbook. A quarter of it may be other than pictures, and an XML file may be as large."""
MAX_TEXT_BYTES = 5 * 2**20
MAX_TAGS = 2_000_000
MAX_CELLS = 300_000
MAX_LAID_OUT_PAGES = 1_000
CONTRAST = 26
"""Of 255, in any one colour. Print that is a tenth away from its ground is just legible."""
PDF_SECONDS = 120.0
"""How long pdfium may take to open a file, or to read or draw a page."""


def check_bytes(size: int) -> None:
    if size == 0:
        raise DocumentError("the file is empty. Save or download it again.")
    if size > MAX_BYTES:
        raise DocumentError(f"it has {size:,} bytes, over the limit of 1 GB. Split or compress it.")


def check_pages(count: int) -> None:
    if count == 0:
        raise DocumentError("it has no pages. Save or download it again.")
    if count > MAX_PAGES:
        raise DocumentError(f"it has more pages than the limit of {MAX_PAGES:,}. Split it.")


def check_unpaged_bytes(size: int) -> None:
    if size > MAX_UNPACKED:
        raise DocumentError(f"it is over the limit of {MAX_UNPACKED // 2**20} MB for its type. Split it.")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise DocumentError(f"it has more cells than the limit of {MAX_CELLS:,}. Split it.")


def check_lines(count: int) -> None:
    """A page has fewer than 60, but blank ones count once there."""
    if count > 120 * MAX_LAID_OUT_PAGES:
        raise too_long_to_lay_out()


def too_much_text() -> DocumentError:
    return DocumentError(
        f"it is over the limit of {MAX_TEXT_BYTES // 2**20} MB for a text or CSV file. Split it."
    )


def too_long_to_lay_out() -> DocumentError:
    return DocumentError(f"it would fill more than the limit of {MAX_LAID_OUT_PAGES:,} pages. Split it.")


def too_many_pixels() -> DocumentError:
    return DocumentError(
        f"it has more pixels than the limit of {MAX_PIXELS // 10**6} megapixels a page. Scale it down."
    )


def threads() -> int:
    """The cores that OCR and a batch may use: `DOCJURY_THREADS`, else all that this process has."""
    if wanted := os.environ.get("DOCJURY_THREADS", "").strip():
        if not wanted.isdecimal() or int(wanted) < 1:
            raise DocumentError(f"DOCJURY_THREADS is {wanted!r}. Set it to a whole number, 1 or more.")
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
