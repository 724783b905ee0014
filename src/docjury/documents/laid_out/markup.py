"""An XML file: an e-invoice as an invoice, and any other as an outline of its names and values."""

import re
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from docjury.documents import einvoice
from docjury.documents.laid_out.blocks import GAP, Cell, Content, Table, Text, text_cell
from docjury.documents.laid_out.invoice_page import invoice_blocks
from docjury.documents.laid_out.unpacking import parsed

_ENCODED_FILE = re.compile(r"(?:[A-Za-z0-9+/=]{60,}+\s*+){4,}+[A-Za-z0-9+/=]*+|[A-Za-z0-9+/=]{400,}+")
_PLUMBING = ("schemaLocation", "noNamespaceSchemaLocation")


class InvoiceContent(Content):
    pass


def _spoken(tag: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", " ", tag)


def _own_text(element: Element, left_out: set[str]) -> str:
    text = " ".join(" ".join([element.text or "", *(child.tail or "" for child in element)]).split())
    if _ENCODED_FILE.fullmatch(text):
        left_out.add("files that are embedded in it")
        return ""
    return text


def _outline(
    element: Element, path: tuple[str, ...], shown: Collection[Element], left_out: set[str]
) -> Iterator[list[Cell]]:
    """A value's row has its own name. The names of the elements around it stand above, once."""
    text = _own_text(element, left_out)
    name, heading = _spoken(element.tag), [text_cell(" › ".join(path[-3:]), is_bold=True, span=2)]
    own = [] if element in shown else [(_spoken(k), v) for k, v in element.items() if k not in _PLUMBING]
    if not len(element) and text:
        about = ", ".join(f"{key}: {value}" for key, value in own)
        yield from [[text_cell(name), text_cell(text), text_cell(about)]] * (element not in shown)
        return
    rows = [[text_cell(key), text_cell(value)] for key, value in [*own, *[(name, text)] * bool(text)]]
    is_headed = bool(rows)
    yield from [heading, *rows] if rows else ()
    for child in element:
        for row in _outline(child, (*path, _spoken(child.tag)), shown, left_out):
            if len(row) == 1:
                is_headed = False
            elif not is_headed and not len(child) and (child.text or "").strip():
                is_headed = True
                yield heading
            yield row


def read(content: bytes) -> Content:
    root = parsed(content)
    if not (invoice := einvoice.read(root)):
        shown = Content()
        shown.blocks.append(Table(list(_outline(root, (_spoken(root.tag),), (), shown.left_out))))
        return shown
    shown = InvoiceContent(invoice_blocks(invoice))
    if rest := list(_outline(invoice.root, (_spoken(invoice.root.tag),), invoice.used, shown.left_out)):
        shown.blocks += [GAP, Text("All else that the XML states", is_bold=True), GAP, Table(rest)]
    return shown
