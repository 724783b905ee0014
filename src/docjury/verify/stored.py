"""A judge for a document in the page store."""

from collections.abc import Iterator, Sequence

from docjury.documents import einvoice
from docjury.documents.confirm import Confirmer
from docjury.documents.laid_out.kinds import KINDS
from docjury.documents.laid_out.unpacking import parsed
from docjury.documents.store import PageStore
from docjury.layout.page import Pages
from docjury.records.record import Check
from docjury.schemas.model import Schema
from docjury.verify.judge import Judge, Pixels
from docjury.verify.places import Place


def pixels_of(store: PageStore, sha: str) -> Pixels:
    """Has a PDF's cited words read again from their pixels."""
    confirmer = Confirmer(store, sha)

    def pixels(place: Place) -> str | None:
        found = (one for span in place.spans for one in confirmer.conflicts(span.cell.page.source, span.box))
        return next((conflict.read or "nothing" for conflict in found), None)

    return pixels


def _unread_attachments(store: PageStore, sha: str) -> Iterator[Check]:
    """An accounting program would book the XML, so one that is damaged holds the record."""
    for xml in store.attached_xml(sha):
        try:
            if not xml:
                raise ValueError("it is empty, too large, or cannot be taken out of the PDF")
            if einvoice.read(parsed(xml)) is None:
                detail = "An attached XML is no UBL or CII invoice, and was not held against the page."
                yield Check(rule="attached XML", outcome="skipped", detail=detail, kind="unread")
        except ValueError as error:
            detail = f"An attached XML cannot be read, and may say otherwise than the page: {error}."
            yield Check(rule="attached XML", outcome="failed", detail=detail, kind="unread")


def left_out_checks(store: PageStore, sha: str) -> list[Check]:
    """What a file has and its pages do not show, such as hidden rows, or an attachment that cannot be read."""
    if store.kind(sha) == "PDF":
        return list(_unread_attachments(store, sha))
    notes = store.text(sha, 1).notes if store.kind(sha) in KINDS else ()
    return [Check(rule="left out", outcome="skipped", detail=note, kind="unread") for note in notes]


def judge_for(store: PageStore, sha: str, pages: Sequence[int], schema: Schema, locale: str | None) -> Judge:
    """This reads the pages, which may take OCR."""
    return Judge(schema, Pages((store.text(sha, page) for page in pages), locale), pixels_of(store, sha))
