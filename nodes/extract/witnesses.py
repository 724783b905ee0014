"""The readers that need no model: the page's geometry, and an attached e-invoice."""

import asyncio
import base64
from functools import partial
from typing import cast

from docjury.decisions.log import open_log
from docjury.documents.store import page_store
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.einvoice import is_xml_alone
from docjury.nodes.extract.state import DocumentState, is_searched, judge_of, schema_of
from docjury.readers.einvoice import read_einvoice
from docjury.readers.geometry import read_geometry
from docjury.readers.lessons import Lesson, fitting, taught_labels
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update, settings_of
from docjury.verify.judge import Judge


def _lessons(state: DocumentState, judge: Judge) -> list[Lesson]:
    with open_log() as log:
        decisions = log.teaching(judge.schema.name, state["source"]["sha256"])
    # A document's own decisions are laid over its record, which must still show what the reader makes of it.
    others = (
        one
        for one in decisions
        if one["sha256"] != state["source"]["sha256"] or one["page"] not in state["part"]["pages"]
    )
    return fitting(judge.schema, judge.pages, [cast(Lesson, one["lesson"]) for one in others])


@agent(when=lambda state: settings_of(state).extract.geometry and not is_searched(state))
@contained
async def geometry(state: DocumentState, context: AgentContext) -> Update:
    """It skips a long report, which prints a field's name beside many figures that are not the field."""
    judge = await asyncio.to_thread(judge_of, state)
    lessons = await asyncio.to_thread(_lessons, state, judge) if context.settings.extract.lessons else []
    reading = await asyncio.to_thread(read_geometry, judge.schema, judge.pages, lessons)
    return {"by_geometry": reading.model_dump(mode="json"), "taught": taught_labels(lessons)}


def _attached(state: DocumentState) -> list[str]:
    files: list[str] = page_store().derived(
        state["source"]["sha256"], "xml", lambda original: original.attached_xml()
    )
    return files


@agent(
    when=lambda state: settings_of(state).extract.attachment and state["is_whole_file"],
    needed=lambda state: bool(_attached(state)),
)
@contained
async def attachment(state: DocumentState, context: AgentContext) -> Update:
    is_alone = await asyncio.to_thread(is_xml_alone, state)
    read = partial(read_einvoice, schema=schema_of(state), is_alone=is_alone)
    for xml in await asyncio.to_thread(_attached, state):
        try:
            if reading := await asyncio.to_thread(read, base64.b64decode(xml)):
                return {"by_attachment": reading.model_dump(mode="json")}
        except ValueError as error:
            context.notes.append(f"The attached XML was not used: {error}.")
    return {}
