"""Which files are laid out, and by what. The libraries load when the first such file comes."""

import importlib
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import PurePath
from typing import IO

from docjury.documents import limits
from docjury.errors import DocumentError

_READERS = {
    "DOCX": "word",
    "XLSX": "workbook",
    "CSV": "delimited",
    "TXT": "typed",
    "HTML": "web",
    "XML": "markup",
}
_PARTS = {r"word/document\d*\.xml": "DOCX", r"xl/workbook\.xml": "XLSX"}
_TEXTS = {".csv": "CSV", ".tsv": "CSV", ".txt": "TXT", ".html": "HTML", ".htm": "HTML", ".xml": "XML"}
E_INVOICE = "E-INVOICE"
KINDS = (*_READERS, E_INVOICE)
SUFFIXES = (*_TEXTS, ".docx", ".xlsx")
_NAMED_OTHERWISE = re.compile(r"\.[a-z]\w{1,4}")


def kind_of(file: IO[bytes], name: str) -> str | None:
    """Text is known by its name, so that a download that failed does not pass for the PDF that it is called."""
    file.seek(0)
    head, suffix = file.read(1024), PurePath(name).suffix.lower()
    if head.startswith(b"PK\x03\x04"):
        with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(file) as archive:
            names = archive.namelist()
            return next((_PARTS[part] for part in _PARTS for one in names if re.fullmatch(part, one)), None)
        if suffix in SUFFIXES:
            raise DocumentError("it is truncated or damaged. Save or download it again.")
        return None
    if head.startswith((b"\xd0\xcf\x11\xe0", b"%PDF-")):
        return None
    if suffix in _TEXTS or _NAMED_OTHERWISE.fullmatch(suffix):
        return _TEXTS.get(suffix)
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if re.match(rb"(<\?xml[^>]*>\s*)?<(!doctype html|html)", start):
        return "HTML"
    return "XML" if re.match(rb"<\?xml|<[\w:]+\s+xmlns", start) else None


def lay_out(content: bytes, kind: str) -> tuple[str, bytes, int]:
    """The kind that it turns out to be, the archive of its pages, and their number."""
    from docjury.documents.laid_out import markup, paging

    if kind in ("CSV", "TXT") and len(content) > limits.MAX_TEXT_BYTES:
        raise limits.too_much_text()
    try:
        shown = importlib.import_module(f"{__package__}.{_READERS[kind]}").read(content)
        return E_INVOICE if isinstance(shown, markup.InvoiceContent) else kind, *paging.archive_of(shown)
    except DocumentError:
        raise
    except RecursionError:
        raise DocumentError("its parts are nested too deeply. Save it as a PDF.") from None
    except ValueError as error:
        raise DocumentError(f"{str(error).rstrip('.')}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OverflowError, RuntimeError):
        raise DocumentError("it is truncated or damaged. Save or download it again.") from None
