"""A judge for a document in the page store."""

from collections.abc import Sequence

from docjury.documents.confirm import Confirmer
from docjury.documents.store import PageStore
from docjury.layout.page import Pages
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


def judge_for(store: PageStore, sha: str, pages: Sequence[int], schema: Schema, locale: str | None) -> Judge:
    """This reads the pages, which may take OCR."""
    return Judge(schema, Pages((store.text(sha, page) for page in pages), locale), pixels_of(store, sha))
