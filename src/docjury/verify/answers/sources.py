"""Among several documents, whether an answer is from one that the question is about."""

from collections.abc import Iterator

from docjury.languages.terms import fold
from docjury.prompts import phrase
from docjury.verify.answers.labels import Labels
from docjury.verify.answers.question import Asked
from docjury.verify.answers.spots import Spot, kind_of
from docjury.verify.answers.types import Case, Finding, Support, Veto


def _vetoes(answer: str, case: Case, support: Support, finding: Finding) -> Iterator[Veto]:
    asked = Asked(case.question)
    spots = [operand.spot for operand in finding.operands] or list(filter(None, [finding.spot]))
    places = [(spot.page, spot.text, spot.years) for spot in spots]
    places = places or [(item["page"], answer, set()) for item in support.evidence]
    # What was read from a picture has no place, so the best of the documents read must fit.
    for page, value, years in places or [(text.page, answer, set()) for text in case.pages[:1]]:
        name, _, misfit = case.origins[page]
        if misfit.lacks:
            yield Veto(
                "other_document", phrase("veto_other_document", value=value, document=name, name=misfit.lacks)
            )
        elif misfit.mentions and not any(misfit.mentions in fold(one.surroundings) for one in spots):
            yield Veto(
                "other_document",
                phrase("veto_other_document", value=value, document=name, name=misfit.mentions.strip()),
            )
        elif misfit.year and not years & asked.years:
            words = {
                "value": value,
                "document": name,
                "own": misfit.year,
                "year": " or ".join(sorted(asked.years)),
            }
            yield Veto("other_document", phrase("veto_other_years_document", **words))
    if len({origin.name for origin in case.origins.values()}) > 1 and not any(
        one.misfit.is_a_page for one in case.origins.values()
    ):
        compares = (
            support.kind == "text" and not finding.witness and (asked.says("greatest") or asked.says("least"))
        )
        if compares or (support.kind == "visual" and asked.says("counting")):
            yield Veto("across_documents", phrase("veto_across_documents", value=answer))
    if finding.spot and (rival := _twin(finding.spot, asked, case)):
        names = {"document": case.origins[finding.spot.page].name, "other": case.origins[rival.page].name}
        yield Veto(
            "which_document", phrase("veto_which_document", value=answer, rival=rival.text, **names), rival
        )


def _twin(spot: Spot, asked: Asked, case: Case) -> Spot | None:
    """Another value by the same label, in a document that has as much of the question."""

    def held(page: int) -> frozenset[str]:
        own = [one for at, one in case.layouts.items() if case.origins[at].name == case.origins[page].name]
        return Labels(asked, own).printed & asked.terms

    labels = Labels(asked, list(case.layouts.values()))
    twins = (
        rival
        for rival in labels.rivals(spot)
        if kind_of(rival.text) == kind_of(spot.text)
        and case.origins[rival.page].name != case.origins[spot.page].name
        and labels.rank(rival) >= labels.rank(spot)
    )
    return next((rival for rival in twins if held(rival.page) >= held(spot.page)), None)


def source_veto(answer: str, case: Case, support: Support, finding: Finding) -> Veto | None:
    return (
        next(_vetoes(answer, case, support, finding), None)
        if case.origins and support.kind != "none"
        else None
    )
