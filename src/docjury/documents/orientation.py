"""Which way up a page is read, from the directions of its lines."""

from collections import Counter

from docjury.documents.rows import Sheet, rows_of, turned_sheet


def turn_needed(sheet: Sheet) -> int:
    """The further clockwise turn that makes the page's main text upright."""
    votes: Counter[int] = Counter()
    for line in sheet.lines:
        votes[line.turn] += sum(len(word.text) for word in line.words)
    # Upright text wins unless there is little of it, because a chart's labels often run upwards.
    if votes[0] < 0.2 * votes.total():
        return votes.most_common(1)[0][0]
    tables = (turn for turn in (90, 270) if votes[turn] > 0.35 * votes.total() and _is_table(sheet, turn))
    return next(tables, 0)


def _is_table(sheet: Sheet, turn: int) -> bool:
    """Whether the lines that this turn makes upright are rows of cells, which a chart's labels are not."""
    lines = [line for line in sheet.lines if line.turn == turn]
    cells = [len(row.cells) for row in rows_of(turned_sheet(Sheet(lines, sheet.aspect), turn))]
    return sum(count >= 3 for count in cells) >= max(3, len(cells) / 2)
