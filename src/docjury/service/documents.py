"""Checking and storing what a caller gives, without the slow imports that answering needs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docjury.documents.limits import MAX_BYTES
from docjury.documents.mail import has_a_mails_name, is_mail, read_mail
from docjury.documents.ranges import parse_pages
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError, InputError, UsageError
from docjury.plumbing.confinement import is_within
from docjury.plumbing.events import Listener, progress_made
from docjury.plumbing.printing import plain
from docjury.run_store import documents, page_claims
from docjury.run_store.attachments import add_attachment
from docjury.run_store.documents import Source
from docjury.run_store.page_claims import reserving
from docjury.runtime.questions import check_question, range_text
from docjury.search.gathering import Upload, gather, is_several

__all__ = [
    "MAX_BYTES",
    "Source",
    "Upload",
    "add_document",
    "add_several",
    "add_upload",
    "add_uploads",
    "admit",
    "admit_pages",
    "reserving",
]


def add_document(document: Source, *, password: str | None = None) -> DocumentInfo:
    """Store a document, and return a reference that `ask` and plain graphs take in its place.

    A reference keeps bytes, images and passwords out of a graph's checkpoints. `mail.eml` stands for the
    mail's one document, `mail.eml/invoice.pdf` for one of several, and `mail.eml/message.html` for its text.
    """
    if isinstance(document, str | os.PathLike):
        path = Path(os.path.expanduser(document))  # noqa: PTH111 (Path's own raises on "~$lock.pdf")
        if is_mail(path):
            return _add_attached(path, None, password)
        if is_mail(path.parent):
            return _add_attached(path.parent, path.name, password)
    return documents.add_document(document, password=password)


def add_upload(name: str, content: bytes, password: str | None = None) -> DocumentInfo:
    """Store a file that came with a request. Its name is only shown."""
    if has_a_mails_name(name):
        return _add_attached(Path(_shown(name)), None, password, content)
    return add_attachment(_shown(name), content, password)


def _shown(name: str) -> str:
    return plain(name.replace("\\", "/").rpartition("/")[2])[:200] or "upload"


def _add_attached(
    path: Path, name: str | None, password: str | None, content: bytes | None = None
) -> DocumentInfo:
    mail = read_mail(path, content)
    if name and (named := mail.named(name)) is not None:
        return add_attachment(f"{path.name}/{name}", named, password)
    if not mail.documents:
        raise DocumentError(f"Cannot read {path}. {mail.note()}")
    if name is None and len(mail.documents) == 1:
        (name,) = mail.documents
    if content is not None and name is None:
        raise DocumentError(
            f"{path} has {len(mail.documents)} documents attached. Upload one, or start a job."
        )
    if name not in mail.documents:
        problem = f"has no document {name}" if name else f"has {len(mail.documents)} documents attached"
        choices = ", ".join(str(path / each) for each in mail.documents)
        raise DocumentError(f"{path} {problem}. Give one of: {choices}. `docjury batch` asks them all.")
    return add_attachment(f"{path.name}/{name}", mail.documents[name], password)


def add_several(
    given: Sequence[Any], listen: Listener | None = None, root: Path | None = None
) -> DocumentInfo:
    """Files, folders and uploads as one collection. With a `root`, no link is followed out of it."""

    def may_read(file: str) -> bool:
        return root is None or is_within(root, Path(file).absolute())

    def progress(what: str, done: int, total: int) -> None:
        if listen:
            listen(progress_made(what, done, total))

    return page_claims.reserve(lambda: gather(page_store(), given, progress, may_read))


def add_pages(images: Sequence[bytes]) -> DocumentInfo:
    """Images as the pages of one document."""
    pages = [Upload(f"image {number}", image) for number, image in enumerate(images, 1)]
    return (
        page_claims.reserve(lambda: gather(page_store(), pages, is_one=True))
        if pages[1:]
        else add_upload(*pages[0])
    )


def add_uploads(files: Sequence[Upload], password: str | None = None) -> DocumentInfo:
    if len(files) == 1 and (password or not has_a_mails_name(files[0].name)):
        return add_upload(*files[0], password)
    return add_several([Upload(_shown(name), data) for name, data in files])


def admit(
    document: Source | Sequence[Source],
    question: str,
    pages: str | Sequence[int] | None,
    password: str | None,
    listen: Listener | None = None,
) -> DocumentInfo:
    """Store a document or several, or refuse them, the question or the pages."""
    check_question(question)
    given: list[Any] = list(document) if isinstance(document, list | tuple) else [document]
    if len(given) == 1 and not is_several(given[0]):
        return admit_pages(given[0], pages, password)
    if pages or password:
        raise InputError(
            f"{'Pages' if pages else 'A password'} can be given for one document only. Give one file."
        )
    return add_several(given, listen)


def admit_pages(document: Source, pages: str | Sequence[int] | None, password: str | None) -> DocumentInfo:
    source = add_document(document, password=password)
    try:
        parse_pages(range_text(pages), source["pages"])
    except UsageError:
        page_claims.release(source["sha256"])
        raise
    return source
