"""The two witnesses that an answer needs: one for its characters, and one for its meaning."""

from collections.abc import Collection

from docjury.documents.types import inside
from docjury.verify.answers.conflict import describe, missing_alphabet, open_conflict
from docjury.verify.answers.types import BY_SIGHT, Case, Check, Finding, Given, Support

CHARACTERS, MEANING = "characters", "meaning"
_VIEWS: dict[Given, str] = {
    "image": "the image alone",
    "zoom": "an enlarged part",
    "text": "the image with its text",
    "choice": "the candidates side by side",
}


def _listed(views: Collection[Given]) -> str:
    return " and ".join(f"from {words}" for view, words in _VIEWS.items() if view in views)


def _rests_on_ocr(case: Case, support: Support) -> bool:
    """Whether the cited words are known by OCR only, and not from a PDF's own text."""
    for item in support.evidence:
        text = case.layouts[item["page"]].text
        own = (word.box for row in text.rows for word in row.words if word.origin == "layer")
        if text.source == "ocr" and not any(inside(box, item["box"]) for box in own):
            return True
    return False


def characters(answer: str, case: Case, support: Support) -> Check:
    """Whether the page shows the answer. A reading that was given our OCR is not confirmed by that OCR."""

    def check(passed: bool, detail: str) -> Check:
        return Check(rule=CHARACTERS, outcome="passed" if passed else "failed", detail=detail)

    views = case.steady_views(answer)
    if conflict := open_conflict(answer, case, support):
        return check(False, describe(conflict, case))
    if support.kind == "none":
        near = (
            support.near
            and f"The answer nearly matches the page's text, {support.near!r}, so it may be a misreading."
        )
        unlocated = "The answer could not be located on the pages read."
        return check(False, missing_alphabet(answer, case) or near or unlocated)
    if support.kind == "visual":
        if views & BY_SIGHT and len(views - {"choice"}) > 1:
            return check(True, f"The page's text lacks the answer, but it was read alike {_listed(views)}.")
        return check(False, "The page's text lacks the answer, and no second view of the page confirmed it.")
    what = "The sum is right, and its operands are" if support.kind == "computed" else "The answer is"
    pages = ", ".join(map(case.name_of, sorted({item["page"] for item in support.evidence})))
    if not _rests_on_ocr(case, support):
        return check(True, f"{what} in the text of page {pages}.")
    if case.was_seen(answer, support):
        return check(True, f"{what} on page {pages} by OCR, and a reader without that OCR agrees.")
    return check(
        False, f"{what} on page {pages} by OCR alone: every reader that gave it had that OCR's text."
    )


def meaning(answer: str, case: Case, finding: Finding, contender: str | None) -> Check:
    """Whether that place answers the question. `contender` is another answer that was read as often."""

    def check(passed: bool, detail: str) -> Check:
        return Check(rule=MEANING, outcome="passed" if passed else "failed", detail=detail)

    views = case.steady_views(answer)
    if finding.witness:
        return check(True, finding.witness)
    if contender:
        return check(False, f"The readers disagree: the other answer was {contender!r}.")
    if not case.trusts_agreement:
        return check(False, "No label settles that this answers the question, and `trust_agreement` is off.")
    if len(views) > 1:
        return check(True, f"Readings with different evidence agree: {_listed(views)}.")
    return check(
        False, "No label settles that this answers the question, and no second reading confirmed it."
    )
