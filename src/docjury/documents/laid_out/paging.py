"""Lines as pages, in the archive that the page store keeps."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator

from docjury.documents import limits
from docjury.documents.laid_out.blocks import Content, Table, Text
from docjury.documents.laid_out.lines import LEADING, Line, Setter
from docjury.errors import DocumentError

_HEIGHT, _NARROW, _WIDE, _WIDEST = 842, 595, 842, 1190
_MARGIN = 36
_MOST_HIDDEN_LINES = 2000
_LINES = int((_HEIGHT - 2 * _MARGIN) / LEADING)


def _page_width(setter: Setter, content: Content) -> int:
    """A4, or as much wider as a table or typed columns need."""
    needed = 0.0
    for block in content.blocks:
        if isinstance(block, Table) or (isinstance(block, Text) and block.is_typed):
            least, most = setter.extent([block])
            is_grid = isinstance(block, Table) and len(setter.columns(block)[0]) > 3
            fits = most + 2 * _MARGIN <= _WIDE
            needed = max(needed, most if fits else least * 1.25 if is_grid else least)
    return min(_WIDEST, max(_NARROW, int(needed) + 1 + 2 * _MARGIN))


def _pages(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Blank lines count once, and never open a page."""
    page: list[Line] = []
    reserved = 0
    for line in lines:
        if page and (line.ends_page or (len(page) + line.keeps > _LINES and len(page) >= reserved)):
            yield page
            page, reserved = list(line.heading) if len(line.heading) + line.keeps <= _LINES else [], 0
        if len(page) < reserved or not line.is_blank or (page and not page[-1].is_blank):
            reserved = max(reserved, min(_LINES, len(page) + line.keeps))
            page.append(line)
    if page:
        yield page


def archive_of(content: Content) -> tuple[bytes, int]:
    """Also the number of pages."""
    setter, file, count = Setter(content.left_out), io.BytesIO(), 0
    width = _page_width(setter, content)
    pictures: dict[bytes, str] = {}
    with zipfile.ZipFile(file, "w") as archive:

        def write(name: str, data: bytes | str) -> None:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

        for count, page in enumerate(_pages(setter.lines(content.blocks, _MARGIN, width - 2 * _MARGIN)), 1):
            if count > limits.MAX_LAID_OUT_PAGES:
                raise limits.too_long_to_lay_out()
            lines = [(_MARGIN + at * LEADING, line) for at, line in enumerate(page)]
            stored = {
                "size": [width, _HEIGHT],
                "runs": [[top, *run] for top, line in lines for run in line.runs],
                "rules": [[top + LEADING, *rule] for top, line in lines for rule in line.rules],
                "hidden": content.hidden[:_MOST_HIDDEN_LINES] if count == 1 else [],
                "pictures": [
                    [pictures.setdefault(jpeg, f"{len(pictures)}.jpg"), left, top, left + across, top + down]
                    for top, line in lines
                    for jpeg, left, across, down in line.pictures
                ],
            }
            write(f"{count}.json", json.dumps(stored, separators=(",", ":")))
        for jpeg, name in pictures.items():
            write(name, jpeg)
        write("left_out.json", json.dumps(sorted(content.left_out)))
    if not count:
        only = f" It has only {', '.join(sorted(content.left_out))}." if content.left_out else ""
        raise DocumentError(f"it has nothing to see.{only}")
    return file.getvalue(), count
