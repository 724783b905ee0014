"""Checking and storing what a caller gives, without the slow imports that answering needs."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from PIL.Image import Image

from docjury.documents.ranges import parse_pages
from docjury.documents.types import DocumentInfo
from docjury.history.uses import reserve
from docjury.nodes.inputs import check_question, page_store

Source = str | PathLike[str] | bytes | Image | DocumentInfo


def add_document(document: Source, *, password: str | None = None) -> DocumentInfo:
    """Store a document, and return a reference that `ask` and plain graphs take in its place.

    A reference keeps bytes, images and passwords out of a graph's checkpoints.
    """
    return reserve(lambda: _stored(document, password))


def _stored(document: Source, password: str | None) -> DocumentInfo:
    if isinstance(document, dict):
        page_store().unlock(document["sha256"], password)
        return document
    return page_store().add(Path(document) if isinstance(document, PathLike) else document, password=password)


def admit(
    document: Source, question: str, pages: str | Sequence[int] | None, password: str | None
) -> DocumentInfo:
    check_question(question)
    source = add_document(document, password=password)
    parse_pages(pages, source["pages"])
    return source
