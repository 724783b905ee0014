"""A stored document's pages for the ways in: as pictures, and by search."""

from docjury.decisions.log import seal_earlier
from docjury.documents.ranges import check_page
from docjury.documents.store import page_store
from docjury.documents.types import Evidence, PageSize
from docjury.errors import DocumentError, NoSuchThing
from docjury.run_store import page_claims
from docjury.runtime.questions import check_question
from docjury.search.ranking import find_text
from docjury.service.documents import Source, add_document

_TO_READ = PageSize(pixels=4_000_000, side=6000)


def page_image(sha: str, page: int) -> bytes:
    """The upright page as a JPEG file."""
    store = page_store()
    try:
        count = store.info(sha)["pages"]
    except DocumentError:
        raise NoSuchThing("There is no such document. It may have been deleted.") from None
    check_page(page, count)
    return store.image_bytes(store.image(sha, page, _TO_READ))


def unlock(sha: str, password: str) -> None:
    page_store().unlock(sha, password)
    seal_earlier(sha)


def image_of(document: Source, page: int, password: str | None = None) -> bytes:
    sha = add_document(document, password=password)["sha256"]
    try:
        return page_image(sha, page)
    finally:
        page_claims.release(sha)


def search(document: Source, query: str, limit: int = 8, password: str | None = None) -> list[Evidence]:
    """The rows of a document that best match the query. No model is called."""
    source = add_document(document, password=password)
    try:
        return find_text(
            page_store(), source["sha256"], check_question(query), range(1, source["pages"] + 1), limit
        )
    finally:
        page_claims.release(source["sha256"])
