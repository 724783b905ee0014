"""The readers that need no model: the page's geometry, and an attached e-invoice."""

import asyncio
from typing import cast

from docjury.decisions.log import open_log
from docjury.documents.confirm import reread
from docjury.documents.store import page_store
from docjury.documents.types import Box
from docjury.extraction.document import Document
from docjury.extraction.einvoice import read_einvoice
from docjury.extraction.geometry import read_geometry
from docjury.extraction.lessons import Lesson, fitting
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.state import DocumentState, document_of, schema_of
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update, settings_of


def _lessons(state: DocumentState, document: Document) -> list[Lesson]:
    with open_log() as log:
        decisions = log.teaching(document.schema.name, state["source"]["sha256"])
    # A document's own decisions are laid over its record, which must still show what the reader makes of it.
    others = (
        one
        for one in decisions
        if one["sha256"] != state["source"]["sha256"] or one["page"] not in document.pages
    )
    return fitting(document, [cast(Lesson, one["lesson"]) for one in others])


@agent(when=lambda state: settings_of(state).extract.geometry)
@contained
async def geometry(state: DocumentState, context: AgentContext) -> Update:
    document = await asyncio.to_thread(document_of, state, context.space.store)

    def closer(page: int, box: Box) -> tuple[str, float]:
        return reread(context.space.store, state["source"]["sha256"], document.texts[page], box)

    lessons = await asyncio.to_thread(_lessons, state, document) if context.settings.extract.lessons else []
    return {"draft": await asyncio.to_thread(read_geometry, document, closer, lessons), "lessons": lessons}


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
    for xml in await asyncio.to_thread(_attached, state):
        try:
            if reading := await asyncio.to_thread(
                read_einvoice, xml, schema_of(state), state["part"]["pages"]
            ):
                return {"extracted": [reading]}
        except ValueError as error:
            context.notes.append(f"The attached XML was not used: {error}.")
    return {}
