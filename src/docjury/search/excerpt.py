"""The part of a page that a question is about: as text for a small prompt, or as a region to zoom into."""

from docjury.documents.types import Box, PageText, clipped, union
from docjury.layout.columns import has_amounts, headers, next_to
from docjury.layout.page import Page
from docjury.search.relevance import Question


def _own_scores(text: PageText, question: str) -> list[float]:
    rows = [row.text for row in text.rows]
    asked = Question(question, rows)
    scores = asked.row_scores()
    return [score and score + 0.15 * asked.explains(row) for score, row in zip(scores, rows, strict=True)]


def _companions(page: Page, row: int) -> list[int]:
    """The rows without which this one may not be understood: its table's header, or its label's value."""
    cells = page.lines[row]
    if not cells:
        return []
    if has_amounts(cells):
        return sorted({header.line for cell in cells[1:] for header in headers(cell)[:1]})[-2:]
    return sorted({below.line for cell in cells if (below := next_to(cell, 1))})[:1]


def _ranked(text: PageText, question: str) -> list[int]:
    own, page = _own_scores(text, question), Page(text)
    scores = list(own)
    for row in sorted(range(len(own)), key=lambda row: -own[row])[:20]:
        for near in range(max(0, row - 3), min(len(own), row + 6)):
            scores[near] = max(
                scores[near], own[row] * (0.5 if near > row else 0.35) ** abs(near - row) ** 0.7
            )
        for companion in _companions(page, row):
            scores[companion] = max(scores[companion], 0.85 * own[row])
    # What has no label is mostly at the top: the title, the sender, the date.
    top = 0.25 * max(own)
    return sorted(range(len(own)), key=lambda row: -scores[row] - top * 0.8**row)


def excerpt(text: PageText, question: str, max_chars: int, *, skip: int = 0, gap: str = "") -> str:
    """The page's text if it fits, else its best rows in page order, with a line `gap` wherever some are left out.

    `skip=1` gives the best of the rows that `skip=0` left out, which is empty if it left out none.
    """
    if max_chars <= 0:
        return ""
    if len(text.text) <= max_chars:
        return "" if skip else text.text
    waiting, chosen = _ranked(text, question), dict[int, str]()
    for _ in range(skip + 1):
        chosen, room = {}, max_chars + 1
        for row in waiting:
            line = text.rows[row].text if chosen else _shortened(text.rows[row].text, question, max_chars)
            if len(line) < room:
                chosen[row] = line
                room -= len(line) + 1
        waiting = [row for row in waiting if row not in chosen]
    lines = (
        chosen.get(row, gap) for row in range(len(text.rows)) if row in chosen or not row or row - 1 in chosen
    )
    return "\n".join(filter(None, lines)) if chosen else ""


def _shortened(row: str, question: str, limit: int) -> str:
    """The best stretch of a row that is too long by itself. A figure is never cut in two."""
    if len(row) <= limit:
        return row
    starts = [0, *(at + 1 for at, letter in enumerate(row) if letter == " ")]
    parts = [f"{row} "[start : start + limit + 1].rpartition(" ")[0] for start in starts]
    scores = Question(question, parts).row_scores()
    best = scores.index(max(scores))
    while best and best + 1 < len(parts) and scores[best + 1] == scores[best]:
        best += 1  # A value follows its label, so the label goes first.
    return parts[best] or row[:limit]


def focus(text: PageText, question: str) -> Box | None:
    """The region most likely to hold the answer, or `None` if no row has a word of the question."""
    scores = _own_scores(text, question)
    if not any(scores):
        return None
    best = scores.index(max(scores))
    box = text.rows[best].box
    near = [row.box for row in text.rows[max(0, best - 2) : best + 4]]
    near += [text.rows[row].box for row in _companions(Page(text), best)]
    left, top, right, bottom = union(
        [box, *(b for b in near if box[1] - 0.3 < b[1] and b[3] < box[3] + 0.15)]
    )
    # OCR may have missed a handwritten value, which would be to the right of its label or under it.
    return clipped(
        (left - 0.03, top - 0.02, max(right + 0.03, left + 0.6), max(bottom + 0.02, box[3] + 0.08))
    )
