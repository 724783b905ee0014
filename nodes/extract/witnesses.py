"""The readers that need no model: the page's geometry, and an attached e-invoice."""

import asyncio

from docjury.decisions.log import open_log
from docjury.documents.store import page_store
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.einvoice import is_xml_alone
from docjury.nodes.extract.state import DocumentState, is_searched, judge_of, schema_of
from docjury.readers.einvoice import read_einvoice
from docjury.readers.geometry import reading_of
from docjury.readers.lessons import Lesson, fitting, taught_labels
from docjury.records.reading import Reading
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update, settings_of
from docjury.schemas.identity import identifying
from docjury.schemas.model import Key
from docjury.verify.judge import Judge
from docjury.verify.titles import tells_kinds


def _lessons(state: DocumentState, judge: Judge) -> list[Lesson]:
    with open_log() as log:
        decisions = log.teaching(judge.schema.name, state["source"]["sha256"])
    # A document's own decisions are laid over its record, which must still show what the reader makes of it.
    others = (
        one
        for one in decisions
        if one.sha256 != state["source"]["sha256"] or one.page not in state["part"]["pages"]
    )
    return fitting(judge.schema, judge.pages, [one.lesson for one in others if one.lesson])


@agent(when=lambda state: settings_of(state).extract.geometry and not is_searched(state))
@contained
async def geometry(state: DocumentState, context: AgentContext) -> Update:
    """It skips a long report, which prints a field's name beside many figures that are not the field."""
    judge = await asyncio.to_thread(judge_of, state)
    lessons = await asyncio.to_thread(_lessons, state, judge) if context.settings.extract.lessons else []
    reading = await asyncio.to_thread(reading_of, judge.labelled, lessons)
    return {"by_geometry": reading.model_dump(mode="json"), "taught": taught_labels(lessons)}


def _reading_of(state: DocumentState, xml: bytes) -> Reading | None:
    """Beside a page, a credit note's XML takes the signs that the page prints."""
    schema, is_alone = schema_of(state), is_xml_alone(state)
    reading = read_einvoice(xml, schema, is_alone=is_alone)
    if not reading or is_alone or not tells_kinds(schema) or not (total := identifying(schema).total):
        return reading
    place = judge_of(state).locate(reading).places.get(Key(total))
    return read_einvoice(xml, schema, as_stated=True) if place and place.has_other_sign else reading


@agent(
    when=lambda state: settings_of(state).extract.attachment and state["is_whole_file"],
    needed=lambda state: bool(page_store().attached_xml(state["source"]["sha256"])),
)
@contained
async def attachment(state: DocumentState, context: AgentContext) -> Update:
    for xml in await asyncio.to_thread(page_store().attached_xml, state["source"]["sha256"]):
        try:
            if reading := await asyncio.to_thread(_reading_of, state, xml):
                return {"by_attachment": reading.model_dump(mode="json")}
        except ValueError as error:
            context.notes.append(f"The attached XML was not used: {error}.")
    return {}
