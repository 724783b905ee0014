"""Tables that run on from one page to the next."""

from docjury.documents.store import PageStore
from docjury.layout.columns import has_amounts, headers
from docjury.layout.page import Page

_LONGEST_TABLE = 30
_RUNNING_HEAD = 3


def _columns_without_header(own: Page) -> int:
    """How many columns the table at the top of a page has, if nothing names them."""
    for row in own.lines[: _RUNNING_HEAD + 1]:
        if len(row) > 1 and has_amounts(row) and row[0].box[3] < 0.3:
            is_one_of_many = sum(len(other) == len(row) for other in own.lines[row[0].line :][:4]) > 1
            return len(row) if (is_one_of_many or len(row) > 2) and not headers(row[-1]) else 0
    return 0


def header_page(store: PageStore, sha: str, page: int) -> int | None:
    """The earlier page with the header of the table that this page begins with."""
    own = Page(store.text(sha, page))
    if not (columns := _columns_without_header(own)):
        return None
    for earlier in range(page - 1, page - min(store.origin(sha, page)[1], _LONGEST_TABLE), -1):
        own = Page(store.text(sha, earlier))
        last = next((row for row in own.lines[:-5:-1] if len(row) == columns and has_amounts(row)), None)
        if last is None:
            return None
        if not _columns_without_header(own) or headers(last[-1]):
            return earlier
    return None
