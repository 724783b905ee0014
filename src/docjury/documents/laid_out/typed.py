"""A text file, with its columns where a fixed-width font has them."""

from docjury.documents import limits
from docjury.documents.laid_out.blocks import Content, NewPage, Table, Text, text_cell
from docjury.plumbing.decoding import decoded


def read(content: bytes) -> Content:
    """Lines that all have tabs between their words are a table, since tab stops would not line them up."""
    shown = Content()
    rows: list[list[str]] = []

    def end_table() -> None:
        if rows:
            shown.blocks.append(Table([[text_cell(field) for field in row] for row in rows]))
            rows.clear()

    text = decoded(content)
    limits.check_lines(text.count("\n") + text.count("\f"))
    for page in text.split("\f"):
        for line in page.split("\n"):
            if "\t" in line.strip():
                rows.append(line.split("\t"))
            else:
                end_table()
                shown.blocks.append(Text(line, is_typed=True))
        end_table()
        shown.blocks.append(NewPage())
    return shown
