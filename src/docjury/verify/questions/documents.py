"""Among several documents, whether an answer is from one that the question is about."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from docjury.languages.terms import fold, years_in
from docjury.verify.questions.case import THE_DOCUMENT, Case, Origin
from docjury.verify.questions.ruling import LabelRequest, Objection, Ruling


class _Use(NamedTuple):
    """A value that the answer rests on, with its label and its document."""

    value: str
    label: str
    origin: Origin


def _uses(ruling: Ruling, case: Case) -> list[_Use]:
    """What was read from a picture has no place, so the best of the documents read must fit."""
    cited = [_Use(one.said, one.label, case.origins[one.place.cell.page.number]) for one in ruling.cited]
    return cited or [_Use(ruling.answer, "", case.origins[text.page]) for text in case.texts[:1]]


def _vetoes(uses: list[_Use], question: str) -> Iterator[Objection]:
    asked = years_in(question)
    for value, label, (name, _, misfit, _) in uses:
        nowhere = (one for one in misfit.unprinted if all(one in use.origin.misfit.unprinted for use in uses))
        if misfit.lacks:
            yield Objection.of("other_document", value=value, document=name, name=misfit.lacks)
        elif unprinted := next(nowhere, None):
            yield Objection.of("name_not_printed", value=value, document=name, name=unprinted)
        elif misfit.year and not set(years_in(label)) & set(asked):
            yield Objection.of(
                "other_years_document", value=value, document=name, own=misfit.year, year=" or ".join(asked)
            )


def _as_offered(origin: Origin) -> str:
    """Its title and its file's name. Years are left out, since code has compared those."""
    called = f"{origin.title} ({PurePath(origin.name).name})"
    for year in years_in(called):
        called = called.replace(year, "")
    return re.sub(r"\s+", " ", called).strip()


def with_its_documents_weighed(ruling: Ruling, case: Case) -> Ruling:
    """Where neither a document's first page nor the labels explain a word of the question, the label judge decides."""
    if not case.origins or ruling.support == "none":
        return ruling
    uses = _uses(ruling, case)
    if veto := next(_vetoes(uses, case.question), None):
        return replace(ruling, objections=[veto, *ruling.objections], basis=None, request=None)
    labels = fold(" ".join(use.label for use in uses))
    choices = {
        tuple(one["offered"]): one["chosen"] for one in case.label_choices if one["wanted"] == THE_DOCUMENT
    }
    for value, _, origin in uses:
        offered = _as_offered(origin)
        if all(term in labels for term in origin.misfit.unexplained) or choices.get((offered,)):
            continue
        doubt = Objection.of("unconfirmed_document", value=value, document=origin.name)
        may_ask = ruling.stands and (offered,) not in choices
        request = LabelRequest({"answer": case.question}, [offered], "documents") if may_ask else None
        return replace(
            ruling, objections=[*ruling.objections, doubt], basis=None, request=ruling.request or request
        )
    return ruling
