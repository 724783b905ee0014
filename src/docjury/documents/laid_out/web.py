"""A web page's visible text and tables. No script runs, and nothing that it links to is fetched."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import tinyhtml5
from cssselect2 import ElementWrapper

from docjury.documents import limits
from docjury.documents.laid_out.blocks import GAP, Block, Cell, Content, Picture, Table, Text
from docjury.documents.laid_out.colours import HIDDEN
from docjury.documents.laid_out.web_styles import Declared, Look, Styles, points
from docjury.documents.types import RAISED
from docjury.plumbing.decoding import decoded

_NEVER_SHOWN = ("head", "script", "style", "template", "title", "noscript", "datalist", "noembed", "noframes")
_NOT_DRAWN = ("iframe", "frame", "object", "embed", "canvas", "video", "audio", "svg")
_SPACED = ("p", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "dl", "pre", "blockquote", "hr")
_BLOCKS = (
    *_SPACED,
    *(
        "div",
        "li",
        "dt",
        "dd",
        "address",
        "article",
        "aside",
        "caption",
        "center",
        "details",
        "summary",
        "fieldset",
    ),
    *("figure", "figcaption", "footer", "form", "header", "legend", "main", "nav", "section", "tr", "body"),
)
_DEEPEST = 2_000


class _Flow:
    """Blocks, with the inline text that has not yet ended."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._parts: list[tuple[str, Look]] = []

    def say(self, text: str, look: Look) -> None:
        self._parts.append((text, look))

    def add(self, *blocks: Block) -> None:
        """Ends the text first."""
        if looks := [look for text, look in self._parts if text.strip()]:
            text = "".join(text for text, _ in self._parts).strip("\n")
            is_bold, is_typed = all(one.is_bold for one in looks), all(one.is_typed for one in looks)
            self.blocks.append(Text(text, is_bold, looks[0].align, is_typed))
        self._parts = []
        self.blocks += blocks

    def trimmed(self) -> list[Block]:
        self.add()
        filled = [at for at, block in enumerate(self.blocks) if block is not GAP]
        return self.blocks[filled[0] : filled[-1] + 1] if filled else []


def _count(node: ElementWrapper, name: str, most: int) -> int:
    given = node.etree_element.get(name, "").strip()[:6]
    return max(1, min(int(given), most)) if given.isdecimal() else 1


class _Page:
    def __init__(self, root: ElementWrapper) -> None:
        self.left_out: set[str] = set()
        self.hidden: list[str] = []
        self._styles = Styles(root, self.left_out)

    def _say(self, text: str | None, look: Look, flow: _Flow) -> None:
        if not text:
            return
        if cause := look.why_unseen:
            self.left_out.update([cause] * any(map(str.isalnum, text)))
            self.hidden += [" ".join(text.split())] * (cause == HIDDEN and bool(text.strip()))
            flow.say(" " * (not text.strip()), look)
        else:
            text = text if look.is_typed else re.sub(r"\s+", " ", re.sub("[\xa0 ]{4,}(?<=\xa0)", "\0", text))
            flow.say((text.translate(RAISED) if look.is_raised else text).replace("\0", "\t"), look)

    def cell(self, node: ElementWrapper, outer: Look) -> list[Block]:
        flow = _Flow()
        self._element(node, outer, flow)
        return flow.trimmed()

    def _inside(self, node: ElementWrapper, look: Look, flow: _Flow) -> None:
        is_shut = node.local_name == "details" and "open" not in node.etree_element.attrib
        inner = Look(is_gone=True) if is_shut else look
        self._say(node.etree_element.text, inner, flow)
        children = node.iter_children()
        for child in node.etree_element:
            if isinstance(child.tag, str):  # It is no comment.
                self._element(next(children), look if child.tag == "summary" else inner, flow)
            self._say(child.tail, inner, flow)

    def _element(self, node: ElementWrapper, outer: Look, flow: _Flow) -> None:
        tag = node.local_name
        if tag in _NEVER_SHOWN:
            return
        look, own = self._styles.of(node, outer)
        if look.is_gone:
            self._say(" ".join(node.etree_element.itertext()), look, _Flow())
        elif tag in _NOT_DRAWN:
            self.left_out.add("frames or drawings")
        elif tag == "br":
            flow.say("\n", look)
        elif tag == "img":
            self._picture(node, look, own, flow)
        elif tag in ("input", "select"):
            self._say(f" {_entered(node)} ", look, flow)
        elif "float" in own and own["float"] != "none" and tag not in _BLOCKS:
            flow.say("\t", look)
            self._inside(node, look, flow)
            flow.say("\t", look)
        elif own.get("display", "block" if tag in _BLOCKS else "inline") in ("inline", "contents"):
            self._inside(node, look, flow)
        elif own.get("display", "").startswith("inline") and tag not in _BLOCKS:
            flow.say(" ", look)
            self._inside(node, look, flow)
            flow.say(" ", look)
        else:
            flow.add(*[GAP] * (tag in _SPACED))
            self._block(node, look, own, flow)
            flow.add(*[GAP] * (tag in _SPACED))

    def _block(self, node: ElementWrapper, look: Look, own: Declared, flow: _Flow) -> None:
        if node.local_name == "table":
            flow.add(self._table(node, look, flow))
        elif columns := _side_by_side(node, own):
            cells = [Cell(self.cell(child, look)) for child in node.iter_children()]
            flow.add(Table([cells[start : start + columns] for start in range(0, len(cells), columns)]))
        else:
            if node.local_name == "li" and node.parent and not look.why_unseen:
                number = node.index + _count(node.parent, "start", 10**6)
                flow.say(f"{number}. " if node.parent.local_name == "ol" else "• ", look)
            self._inside(node, look, flow)

    def _rows(self, node: ElementWrapper, look: Look, flow: _Flow) -> Iterator[tuple[ElementWrapper, Look]]:
        for child in sorted(node.iter_children(), key=lambda one: one.local_name == "tfoot"):
            own, _ = self._styles.of(child, look)
            if child.local_name == "tr":
                yield child, own
            elif child.local_name in ("thead", "tbody", "tfoot"):
                yield from self._rows(child, own, flow)
            else:
                self._element(child, look, flow)

    def _table(self, node: ElementWrapper, look: Look, flow: _Flow) -> Table:
        rows: list[list[Cell]] = []
        covered_until: dict[int, int] = {}
        has_heading = False
        for at, (row, row_look) in enumerate(self._rows(node, look, flow)):
            cells, column = list[Cell](), 0
            for one in row.iter_children():
                blocks = self.cell(one, row_look)
                if not blocks and self._styles.of(one, row_look)[0].is_gone:
                    continue
                while covered_until.get(column, 0) > at:
                    cells, column = [*cells, Cell()], column + 1
                cells.append(Cell(blocks, span := _count(one, "colspan", 50)))
                covered_until |= dict.fromkeys(
                    range(column, column + span), at + _count(one, "rowspan", 10**4)
                )
                column += span
            has_heading |= (
                not at and len(cells) > 1 and all(one.local_name == "th" for one in row.iter_children())
            )
            rows.append(cells)
        return Table(rows, has_heading)

    def _picture(self, node: ElementWrapper, look: Look, own: Declared, flow: _Flow) -> None:
        given = node.etree_element.attrib
        wanted = own.get("width") or given.get("width", "")
        width = None if "%" in wanted else points(wanted)
        if look.is_invisible or look.opacity < 0.1 or (width is not None and width < 3):
            return
        if data := re.match(r"\s*data:[^,]*;base64,", given.get("src", "")):
            with suppress(ValueError):
                flow.add(Picture(base64.b64decode(given["src"][data.end() :] + "=="), width))
                return
        self.left_out.add("pictures that it links to")


def _entered(node: ElementWrapper) -> str:
    element = node.etree_element
    if node.local_name == "select":
        return next(
            (one.text or "" for one in [*element.findall(".//option[@selected]"), *element.iter("option")]),
            "",
        )
    kind = element.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in element.attrib else "☐"
    return "" if kind in ("hidden", "password") else str(element.get("value", ""))


def _side_by_side(node: ElementWrapper, own: Declared) -> int:
    """How many of its elements stand in one row. None do where there is text between them."""
    element, display = node.etree_element, own.get("display", "")
    if any((text or "").strip() for text in (element.text, *(child.tail for child in element))):
        return 0
    if display == "grid":
        columns = own.get("grid-template-columns", "")
        repeated = re.fullmatch(r"repeat\((\d{1,2}),.*", columns)
        return int(repeated[1]) if repeated else len(re.sub(r"\([^)]*\)", "", columns).split())
    is_row = "flex" in display and "column" not in own.get("flex-direction", "") + own.get("flex-flow", "")
    return min(len(element), 12) if is_row or display == "table-row" else 0


def _check_size(content: bytes) -> None:
    """The parser's time grows with the square of the depth."""
    if len(content) > limits.MAX_TEXT_BYTES * 4 or content.count(b"<") > limits.MAX_TAGS // 10:
        raise ValueError(
            f"it is over the limit of {limits.MAX_TEXT_BYTES // 2**18} MB or {limits.MAX_TAGS // 10:,} tags "
            "for a web page. Save it as a PDF"
        )
    depths: Counter[bytes] = Counter()
    for ends, tag in re.findall(rb"<(/?)([a-z][a-z0-9]*)", content.lower()):
        if not re.fullmatch(
            rb"br|hr|img|input|meta|link|col|wbr|p|li|d[dt]|t[dhr]|option|path|rect|use", tag
        ):
            depths[tag] = max(0, depths[tag] + (-1 if ends else 1))
            if depths[tag] > _DEEPEST:
                raise RecursionError


def read(content: bytes) -> Content:
    _check_size(content)
    is_declared = re.search(rb"<meta[^>]*charset\s*=\s*[\"']?(?!utf)\w", content[:1024], re.IGNORECASE)
    root = ElementWrapper.from_html_root(
        tinyhtml5.parse(content if is_declared else decoded(content), namespace_html_elements=False)
    )
    page = _Page(root)
    return Content(page.cell(root, Look()), page.left_out, page.hidden)
