"""The searchable text of a document's pages. Word boxes are left for the few pages that get read."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from docjury.documents.original import Original
from docjury.documents.ranges import check_page
from docjury.documents.store import PageStore
from docjury.documents.types import Progress
from docjury.languages import terms

_PAGES_A_FILE = 100
NAMED_PART = re.compile(
    r"\b(?i:(fig|table|exhibit|chart|appendix|section|chapter|note|item|schedule)(?:ure)?s?)"
    r"\.? ?(\d+(?:\.\d+)*[A-Z]?|(?<= )[A-Z])\b"
)


_LISTED = re.compile(r"(\D{4,100}?)[ .…·_|]+(\d{1,4})")


class Entry(NamedTuple):
    """What a page says, folded, and what it shows of the document's structure."""

    text: str
    numbers: list[int]
    """Those at its head and foot."""
    captions: list[str]
    """The figures, tables and notes that begin on it."""
    headings: list[str]
    references: list[tuple[str, str]]
    """Each line that points to another part, with that part: `note 12`."""
    contents: list[tuple[str, int]]
    """On a table of contents, each title with its printed page number."""
    figures: float
    """The share of its words that are figures."""


def _is_heading(line: str) -> bool:
    words = re.findall(r"[^\W\d]{4,}", line)
    plain = len(line) < 80 and not re.search(r"[.,;]$|\d[,.]\d{3}|[$%]", line)
    return plain and bool(words) and all(word[0].isupper() for word in words)


def _contents(lines: Sequence[str]) -> list[tuple[str, int]]:
    """Titles whose numbers rise, as a table's figures do not."""
    titles = (re.sub(r"^(\w+ )?\d[\d.]*\w?\.? ", "", line) for line in lines if len(line) < 300)
    listed = [(terms.fold(found[1]), int(found[2])) for found in map(_LISTED.fullmatch, titles) if found]
    rising = sum(0 <= later[1] - one[1] < 60 for one, later in pairwise(listed))
    return listed if len(listed) > 3 and rising >= 0.8 * (len(listed) - 1) else []


def entry(text: str) -> Entry:
    lines, folded = [line.strip() for line in text.strip().splitlines()], terms.fold(text)
    margins = " | ".join(lines[:2] + lines[-2:])
    numbers = re.findall(r"(?<![\w.,$/])\d{1,4}(?![\w%]|[.,]\d)", margins)
    captions = [f"{found[1]} {found[2]}".lower() for found in map(NAMED_PART.match, lines) if found]
    headings = [line for at, line in enumerate(lines) if len(line) < 80 and (not at or _is_heading(line))]
    references = [
        (terms.fold(" ".join(lines[max(0, at - 1) : at + 1])), f"{found[1]} {found[2]}".lower())
        for at, line in enumerate(lines)
        for found in NAMED_PART.finditer(line, 1)
    ]
    figures = len(re.findall(r" \d", folded)) / folded.count(" ")
    return Entry(
        folded,
        sorted(set(map(int, numbers))),
        captions,
        list(map(terms.fold, headings[:20])),
        references[:20],
        _contents(lines),
        round(figures, 2),
    )


def _survey(pages: range, count: int, progress: Progress | None, original: Original) -> list[Entry | None]:
    entries = [None if text is None else entry(text) for text in original.survey(pages)]
    if progress:
        progress("Reading text", pages[-1], count)
    return entries


def entries(
    store: PageStore, sha: str, pages: Sequence[int], progress: Progress | None = None
) -> dict[int, Entry]:
    """Each page's entry. All work is stored as it is done, so an interrupted run goes on from there."""
    count = store.info(sha)["pages"]
    for page in pages:
        check_page(page, count)
    surveyed: dict[int, Any] = {}
    for first in sorted({page - (page - 1) % _PAGES_A_FILE for page in pages}):
        part = range(first, min(count + 1, first + _PAGES_A_FILE))
        stored = store.derived(sha, f"pages-{first}", partial(_survey, part, count, progress))
        surveyed.update(zip(part, stored, strict=True))
    found = {page: Entry(*surveyed[page]) for page in pages if surveyed[page]}
    scanned = [page for page in dict.fromkeys(pages) if page not in found]
    _read_all(
        store, sha, [page for page in scanned if not store.has(sha, f"page-{page}")], len(scanned), progress
    )
    found |= {page: _scanned(store, sha, page) for page in scanned}
    for title, page in store.derived(sha, "bookmarks", Original.bookmarks) if count > 1 else ():
        if page in found:
            found[page].headings.append(terms.fold(title))
    return found


def _scanned(store: PageStore, sha: str, page: int) -> Entry:
    return Entry(*store.derived(sha, f"page-{page}", lambda _: entry(store.text(sha, page).text)))


def _read_all(store: PageStore, sha: str, pages: list[int], total: int, progress: Progress | None) -> None:
    if not pages:
        return
    from docjury.documents import ocr

    pool = ThreadPoolExecutor(ocr.pages_at_once())
    try:
        if progress:
            progress("OCR", total - len(pages), total)
        for done, _ in enumerate(pool.map(partial(_scanned, store, sha), pages), total - len(pages) + 1):
            if progress:
                progress("OCR", done, total)
    finally:
        pool.shutdown(cancel_futures=True)
