"""The number that a page prints for itself, as in `Page 2 of 3`."""

import re

from docjury.languages import words
from docjury.layout.page import Page

_PAGE, _OF = (words.pattern(group, section="words") for group in ("page", "of"))
_NUMBERING = re.compile(rf"{_PAGE}\W{{0,3}}(\d{{1,3}})\b(?:\s*(?:/|{_OF})\s*(\d{{1,3}})\b)?")
_BARE_NUMBERING = re.compile(rf"^(\d{{1,3}}) ?(?:/|{_OF}) ?(\d{{1,3}})$")
_MARGIN_LINES = 8
_LONGEST_MARGIN_LINE = 16


def numbering(page: Page) -> tuple[int | None, int | None]:
    """Its position, and the count of pages."""
    for line in [*page.lines[-_MARGIN_LINES:][::-1], *page.lines[:_MARGIN_LINES]]:
        text, is_edge = " ".join(cell.text for cell in line), line[0].line in (0, len(page.lines) - 1)
        found = _NUMBERING.search(text) or (_BARE_NUMBERING.search(line[-1].text) if is_edge else None)
        if found and len(text.split()) < _LONGEST_MARGIN_LINE:
            position, count = int(found[1]), int(found[2] or 0) or None
            if position <= (count or position):
                return position, count
    return None, None
