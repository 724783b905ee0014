"""A judge for a document in the page store."""

from collections.abc import Sequence

from docjury.documents.confirm import Confirmer
from docjury.documents.laid_out.kinds import KINDS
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


def left_out_checks(store: PageStore, sha: str) -> list[Check]:
    """What a file without pages of its own has and does not show, such as hidden rows. It holds no record."""
    notes = store.text(sha, 1).notes if store.kind(sha) in KINDS else ()
    return [Check(rule="left out", outcome="skipped", detail=note, kind="unread") for note in notes]


def judge_for(store: PageStore, sha: str, pages: Sequence[int], schema: Schema, locale: str | None) -> Judge:
    """This reads the pages, which may take OCR."""
    return Judge(schema, Pages((store.text(sha, page) for page in pages), locale), pixels_of(store, sha))
