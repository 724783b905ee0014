"""Ruling on an answer without a graph, a state or a store."""

from dataclasses import replace

from docjury.verify.calibration import UNFITTED
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import Case
from docjury.verify.questions.outcome import outcome
from tests.documents.pages import page_of


def said(answer, given="image", **more):
    return {"by": "reader", "answer": answer, "probability": 1.0, "weakest": 1.0, "given": given, **more}


def case_of(lines, question, answer, *, source="text", **more):
    return Case(question, [page_of(*lines, source=source)], **{"answers": [said(answer)]} | more)


def ruled(lines, question, answer, *labels, **more):
    """The result's fields. Where it is asked, the label judge takes the first label on offer that holds each text."""
    case = case_of(lines, question, answer, **more)
    if (ruling := assess(answer, case)) and (request := ruling.request):
        chosen = [next((one for one in request.labels if text in one), None) for text in labels]
        choices = [
            {"wanted": wanted, "offered": request.labels, "chosen": label}
            for wanted, label in zip(request.wanted.values(), [*chosen, *[None] * 9], strict=False)
        ]
        case = replace(case, label_choices=choices)
    return outcome(answer, case, UNFITTED, None)


def placed(answer, *pages, question="What is it?", **more):
    """How an answer rests on these pages, and its evidence."""
    ruling = assess(answer, Case(question, pages, **more))
    evidence = [one.model_dump() for cited in ruling.cited for one in cited.evidence] if ruling else []
    return ruling.support if ruling else "none", evidence
