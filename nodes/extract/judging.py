"""Putting all that has been read of a document before the judge."""

from docjury.nodes.extract.einvoice import is_xml_alone
from docjury.nodes.extract.joining import joined
from docjury.nodes.extract.state import DocumentState, is_model_first, judge_of
from docjury.records.reading import Reading
from docjury.verify.findings import Judgement
from docjury.verify.judge import Judge

_NOTHING = Reading(reader="nobody", source="model", data={})


def _readings(state: DocumentState, judge: Judge) -> list[Reading]:
    """The first is the record. A model that failed has read nothing, and no witness takes its place."""
    model, second = (
        joined(judge, shares, state["part"]["pages"])
        for shares in (state["shares"], state.get("second_shares", []))
    )
    geometry, attachment = (
        Reading.model_validate(one) if one else None
        for one in (state.get("by_geometry"), state.get("by_attachment"))
    )
    if attachment and is_xml_alone(state):
        return [attachment]
    if is_model_first(state):
        first, witnesses = model, [geometry]
    else:
        first, witnesses = geometry, [model and model.model_copy(update={"is_heeded": False})]
    return [first or _NOTHING, *filter(None, [*witnesses, attachment, second])]


def judged(state: DocumentState) -> Judgement:
    """This may run OCR."""
    judge = judge_of(state)
    choices = {**state.get("label_choices", {}), **state.get("taught", {})}
    return judge.judge(_readings(state, judge), choices)
