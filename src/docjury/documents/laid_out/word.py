"""A Word document as it reads with its tracked changes accepted."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from docjury.documents.laid_out import colours
from docjury.documents.laid_out.blocks import GAP, Align, Block, Cell, Content, NewPage, Picture, Table, Text
from docjury.documents.laid_out.colours import WHITE, Colour
from docjury.documents.laid_out.unpacking import opened, parsed
from docjury.documents.laid_out.word_styles import Numbering, Styles, is_on, setting
from docjury.documents.types import RAISED

_EMU_A_POINT = 12_700
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TICKS = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓", "F02D": "−"}
_LEFT_OUT = {
    "del": "tracked deletions",
    "moveFrom": "tracked deletions",
    "commentReference": "comments",
    "altChunk": "embedded files",
    "OLEObject": "embedded files",
    "chart": "charts",
    "relIds": "diagrams",
}
_ALIGNS: dict[str | None, Align] = {"right": "right", "end": "right", "center": "center"}


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The nearest with these tags, through wrappers such as links, content controls and tracked insertions."""
    for child in element[:1] if element.tag == "AlternateContent" else element:
        if child.tag in tags:
            yield child
        elif child.tag not in ("del", "moveFrom") and not child.tag.endswith("Pr"):
            yield from _within(child, *tags)


def _fill(properties: Sequence[Element], otherwise: Colour | None) -> Colour | None:
    return colours.from_hex(setting(properties, "shd", "fill")) or otherwise


class _Document:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.left_out = archive, set[str]()
        self.hidden: list[str] = []
        self._styles = Styles(self._xml("word/styles.xml"))
        self._numbering = Numbering(self._xml("word/numbering.xml"))
        self._links: dict[str | None, str] = {}
        self._notes: dict[str, list[str | None]] = defaultdict(list)
        self._in_instructions: list[bool] = []
        """For each field that is open, whether its instruction is still going on."""

    def _xml(self, name: str) -> Element:
        return parsed(self._archive.read(name)) if name in self._archive.namelist() else Element("none")

    def _enter(self, name: str) -> Element:
        """A link that leads out of the archive leads nowhere."""
        links = self._xml(f"word/_rels/{posixpath.basename(name)}.rels")
        self._links = {
            one.get("Id"): posixpath.normpath(posixpath.join("word", one.get("Target", ""))).lstrip("/")
            for one in links
            if one.get("TargetMode") != "External"
        }
        self._in_instructions = []
        root = self._xml(name)
        self.left_out.update(_LEFT_OUT[one.tag] for one in root.iter() if one.tag in _LEFT_OUT)
        return root

    def whole(self) -> list[Block]:
        """Headers come once at the start, and footers once at the end."""
        root = self._enter(
            next(one for one in self._archive.namelist() if re.match(r"word/document\d*\.xml$", one))
        )
        page = root.find("background")
        ground = (colours.from_hex(page.get("color")) if page is not None else None) or WHITE
        body, links = self._blocks(root, ground, []), self._links
        shown = {"default": True, "even": is_on([self._xml("word/settings.xml")], "evenAndOddHeaders")}
        margins: dict[str, list[Block]] = {"headerReference": [], "footerReference": []}
        names = {
            links.get(one.get("id"), ""): one.tag
            for section in root.iter("sectPr")
            for one in section
            if one.tag in margins and shown.get(one.get("type", "default"), is_on([section], "titlePg"))
        }
        for name, tag in names.items():
            margins[tag] += (
                one for one in self._blocks(self._enter(name), ground, []) if one not in margins[tag]
            )
        for kind, ids in list(self._notes.items()):
            notes = {one.get("id"): one for one in self._enter(f"word/{kind}s.xml")}
            for number, own in enumerate(list(ids), 1):
                note = self._blocks(notes.get(own, Element("none")), ground, [])
                body += [GAP, Table([[Cell([Text(f"[{number}]")]), Cell(note)]])]
        return [*margins["headerReference"], GAP, *body, GAP, *margins["footerReference"]]

    def _blocks(self, element: Element, ground: Colour | None, styles: Sequence[Element]) -> list[Block]:
        blocks: list[Block] = []
        for one in _within(element, "p", "tbl"):
            blocks += self._paragraph(one, ground, styles) if one.tag == "p" else self._table(one, ground)
        return blocks

    def _table(self, table: Element, ground: Colour | None) -> list[Block]:
        own = table.findall("tblPr")
        styles = self._styles.chain(setting(own, "tblStyle"))
        rows, has_heading = list[list[Cell]](), False
        for row in _within(table, "tr"):
            properties = row.findall("trPr")
            if row.find("trPr/del") is not None:
                continue
            has_heading |= not rows and is_on(properties, "tblHeader")
            cells = [Cell()] * min(int(setting(properties, "gridBefore") or 0), 63)
            for cell in _within(row, "tc"):
                about = cell.findall("tcPr")
                # A table's style may give its first row or its first column a dark ground.
                is_styled = (not rows or not cells) and any(
                    one.find("tblStylePr//shd") is not None for one in styles
                )
                blocks = self._blocks(cell, _fill(about, None if is_styled else _fill(own, ground)), styles)
                span = max(1, min(int(setting(about, "gridSpan") or 1), 63))
                cells.append(Cell(blocks if any(one != GAP for one in blocks) else (), span))
            rows.append(cells)
        return [GAP, Table(rows, has_heading), GAP]

    def _paragraph(self, paragraph: Element, ground: Colour | None, outer: Sequence[Element]) -> list[Block]:
        own = paragraph.findall("pPr")
        styles = [*self._styles.chain(setting(own, "pStyle") or self._styles.plain), *outer]
        properties = [*own, *(one for style in styles for one in style.iterfind("pPr"))]
        ground, text, is_bold = _fill(properties, ground), "", True
        beside: list[Block] = []
        hidden = ""
        for run in _within(paragraph, "r"):
            looks = self._styles.of_run(run, styles)
            said = "".join(self._said(run, beside, ground, looks))
            if said.strip() and (cause := _why_unseen(looks, ground)):
                self.left_out.add(cause)
                hidden += said * (cause == colours.HIDDEN)
                continue
            hidden += " " * bool(hidden and said)
            is_bold &= not said.strip() or is_on(looks, "b")
            text += said.translate(RAISED) if setting(looks, "vertAlign") == "superscript" else said
        self.hidden += hidden.splitlines()
        blocks: list[Block] = [NewPage()] if is_on(properties, "pageBreakBefore") else []
        mark, align = self._numbering.next(properties), _ALIGNS.get(setting(properties, "jc"), "left")
        for at, part in enumerate((f"{mark} {text}" if mark and text.strip() else text).split("\f")):
            blocks += [*[NewPage()] * bool(at), Text(part, is_bold, align) if part.strip() else GAP]
        return [*blocks, *beside, *[GAP] * (len(text) > 100)]

    def _said(
        self, run: Element, beside: list[Block], ground: Colour | None, looks: list[Element]
    ) -> Iterator[str]:
        """A field shows the result that was saved with it. Pictures and text boxes go `beside`."""
        for one in run:
            if one.tag == "fldChar":
                kind = one.get("fldCharType")
                self._in_instructions[-1:] = {
                    "begin": [*self._in_instructions[-1:], True],
                    "separate": [False],
                }.get(kind or "", [])
                yield from _chosen_in(one)
            elif any(self._in_instructions):
                continue
            elif one.tag == "t":
                yield (one.text or "").replace("\n", " ")
            elif one.tag in _SIGNS:
                yield "\f" if one.get("type") == "page" else _SIGNS[one.tag]
            elif one.tag == "sym":
                yield _TICKS.get(one.get("char", "").upper(), "\uf000")
            elif one.tag in ("footnoteReference", "endnoteReference"):
                ids = self._notes[one.tag.removesuffix("Reference")]
                ids.append(one.get("id"))
                yield str(len(ids)).translate(RAISED)
            elif one.tag in ("drawing", "pict", "object", "AlternateContent"):
                is_hidden = any(each.get("hidden") in ("1", "true") for each in one.iter("docPr"))
                if is_hidden or is_on(looks, "vanish"):
                    self.left_out.add("hidden pictures or text boxes")
                else:
                    beside += self._drawn(one, ground)

    def _drawn(self, drawing: Element, ground: Colour | None) -> Iterator[Block]:
        is_filled = (
            drawing.find(".//spPr/solidFill") is not None or drawing.find(".//*[@fillcolor]") is not None
        )
        extent = drawing.find(".//extent")
        width = int(extent.get("cx", 0)) / _EMU_A_POINT if extent is not None else 0
        for one in _within(drawing, "txbxContent", "blip", "imagedata"):
            if one.tag == "txbxContent":
                yield from self._blocks(one, None if is_filled else ground, [])
            elif (name := self._links.get(one.get("embed") or one.get("id"))) in self._archive.namelist():
                yield Picture(self._archive.read(str(name)), width if width > 0 else None)
            else:
                self.left_out.add("pictures that it links to")


def _chosen_in(field: Element) -> Iterator[str]:
    """What a form's tick box or menu shows."""
    for box in field.iterfind("ffData/checkBox"):
        yield "☒" if is_on([box], "checked" if box.find("checked") is not None else "default") else "☐"
    for menu in field.iterfind("ffData/ddList"):
        chosen = int(setting([menu], "result") or 0)
        yield from [entry.get("val", "") for entry in menu.iterfind("listEntry")][chosen : chosen + 1]


def _why_unseen(looks: Sequence[Element], ground: Colour | None) -> str | None:
    if is_on(looks, "strike") or is_on(looks, "dstrike"):
        return colours.STRUCK
    marker = setting(looks, "highlight")
    ground = (
        _fill(looks, ground)
        if marker in (None, "none")
        else {"white": WHITE, "black": colours.BLACK}.get(marker or "")
    )
    ink = colours.from_hex(setting(looks, "color")) or (colours.BLACK if marker == "black" else None)
    half_points = setting(looks, "sz") or ""
    points = int(half_points[:6]) / 2 if half_points.isdecimal() else 11
    return colours.HIDDEN if is_on(looks, "vanish") or not colours.is_seen(ink, ground, points) else None


def read(content: bytes) -> Content:
    with opened(content) as archive:
        document = _Document(archive)
        if any("vbaProject" in name for name in archive.namelist()):
            document.left_out.add("macros")
        return Content(document.whole(), document.left_out, document.hidden)
