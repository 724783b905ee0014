"""What follows when the PDF's text and its pixels differ on the words that an answer cites."""

from docjury.documents.spelling import unread_script
from docjury.documents.types import Conflict, inside
from docjury.verify.answers.types import Case, Support


def open_conflict(answer: str, case: Case, support: Support) -> Conflict | None:
    """A conflict under the answer's evidence. A reading by sight that gives the answer settles a slight one."""
    seen = case.was_seen(answer, support)
    return next(
        (
            conflict
            for conflict in case.conflicts
            for item in support.evidence
            if conflict.page == item["page"]
            and not (seen and conflict.slight)
            and _touches(conflict, item["box"])
        ),
        None,
    )


def _touches(conflict: Conflict, box: list[float]) -> bool:
    return inside(conflict.box, box) or inside((box[0], box[1], box[2], box[3]), conflict.box)


def describe(conflict: Conflict, case: Case) -> str:
    shown = f"OCR reads {conflict.read!r}" if conflict.read.strip() else "OCR reads nothing"
    return f"The PDF's text and the picture of page {case.name_of(conflict.page)} differ at the answer, where {shown}."


def missing_alphabet(answer: str, case: Case) -> str | None:
    """Why an answer could not be located, where the cause is a scan in a script that OCR cannot read."""
    scanned = any(page.source == "ocr" or not page.rows for page in case.pages)
    if scanned and (script := unread_script(answer) or unread_script(case.question)):
        return f"The answer could not be located, because OCR cannot read the {script} script."
    return None
