"""What a batch's files hold: each is one document, but a mail has one for every attachment, or else its text."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from docjury.documents import einvoice
from docjury.documents.finding import Found, digest
from docjury.documents.laid_out.unpacking import parsed
from docjury.documents.limits import MAX_BYTES, MAX_UNPACKED
from docjury.documents.mail import is_mail, read_mail
from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError
from docjury.run_store.attachments import add_attachment
from docjury.run_store.documents import add_document

Passwords = str | Mapping[str, str] | None
"""One for all files, or each file's by its real path."""


@dataclass(frozen=True, slots=True)
class Document:
    file: str
    """As the user spelt it. An attachment is `mail.eml/invoice.pdf`."""
    sha256: str
    """Empty for what cannot be read."""
    attached: bool = False


@dataclass
class Contents:
    documents: list[Document] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a file, or a part of a mail, is not read."""

    def files(self) -> Iterable[str]:
        """In the order of the rows."""
        return [*(document.file for document in self.documents), *self.skipped]


def contents_of(found: Found) -> Contents:
    """This reads every file."""
    contents = Contents(skipped=dict(found.skipped))
    for file in found.documents:
        path = Path(file)
        if not is_mail(path):
            contents.documents.append(Document(file, _content_hash(path)))
            continue
        try:
            mail = read_mail(path)
        except Exception:
            contents.documents.append(Document(file, ""))  # It is read again for its rows, which say why.
            continue
        for name, content in mail.documents.items():
            contents.documents.append(Document(str(path / name), hashlib.sha256(content).hexdigest(), True))
        if note := mail.note():
            contents.skipped[file] = note
    return contents


def _needs_no_reader(name: str, read: Callable[[], bytes]) -> bool:
    """One that cannot be read fails by itself."""
    try:
        return name.lower().endswith(".xml") and einvoice.read(parsed(read())) is not None
    except (OSError, ValueError):
        return True


def are_einvoices(found: Found) -> bool:
    """Whether every document is an e-invoice as XML alone. This stops at the first that is not."""
    for path in map(Path, found.documents):
        with suppress(DocumentError, OSError):
            if is_mail(path):
                parts = read_mail(path).documents.items()
                if not all(_needs_no_reader(name, partial(bytes, content)) for name, content in parts):
                    return False
            elif (
                not path.is_file()
                or path.stat().st_size > MAX_UNPACKED
                or not _needs_no_reader(path.name, path.read_bytes)
            ):
                return False
    return True


def _content_hash(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return digest(path)
    return ""


def password_of(document: Document, passwords: Passwords) -> str | None:
    """A mail's serves its attachments."""
    if passwords is None or isinstance(passwords, str):
        return passwords
    path = os.path.realpath(document.file)
    return passwords.get(path) or (passwords.get(str(Path(path).parent)) if document.attached else None)


class Loader:
    """Puts documents in the page store, or raises `DocumentError` with the cause."""

    def __init__(self, passwords: Passwords) -> None:
        self._passwords = passwords
        self._mail = lru_cache(maxsize=2)(read_mail)  # A mail's attachments come one after another.

    def load(self, document: Document) -> DocumentInfo:
        path, source, password = Path(document.file), None, password_of(document, self._passwords)
        if document.attached:
            if (content := self._mail(path.parent).documents.get(path.name)) is not None:
                source = add_attachment(f"{path.parent.name}/{path.name}", content, password)
        elif is_mail(path):
            self._mail(path)  # It could not be read before, and this says why.
        else:
            source = add_document(path, password=password)
        if source is None or source["sha256"] != document.sha256:
            raise DocumentError(f"{document.file} changed while the batch ran. Run the same command again.")
        return source
