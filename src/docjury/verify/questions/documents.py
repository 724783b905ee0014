"""Among several documents, whether an answer is from one that the question is about."""

from collections.abc import Iterator

from docjury.languages.terms import fold, years_in
from docjury.verify.questions.case import Case
from docjury.verify.questions.ruling import Objection, Ruling


def misfits(ruling: Ruling, case: Case) -> Iterator[Objection]:
    """What was read from a picture has no place, so the best of the documents read must fit."""
    if not case.origins or ruling.support == "none":
        return
    asked = years_in(case.question)
    places = [(one.place.cell.page.number, one.said, one.label) for one in ruling.cited]
    for page, value, label in places or [(text.page, ruling.answer, "") for text in case.texts[:1]]:
        name, _, misfit, _ = case.origins[page]
        is_only_mentioned = misfit.mentions and not any(misfit.mentions in fold(one) for _, _, one in places)
        if other := misfit.lacks or (is_only_mentioned and misfit.mentions):
            yield Objection.of("other_document", value=value, document=name, name=other.strip())
        elif misfit.year and not set(years_in(label)) & set(asked):
            yield Objection.of(
                "other_years_document", value=value, document=name, own=misfit.year, year=" or ".join(asked)
            )
