"""The model's readings: the whole record by sight, again with the page's text, and again after a mistake."""

import asyncio
from collections.abc import Sequence
from typing import Literal, cast

from docjury.documents.types import Evidence, clipped, union
from docjury.errors import UnusableReply
from docjury.extraction.document import Document
from docjury.extraction.types import Reading
from docjury.nodes.extract import request
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.state import DocumentState, document_of
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import together
from docjury.runtime.node import agent
from docjury.runtime.state import Update, settings_of
from docjury.runtime.view import View
from docjury.runtime.whole_json import generate_json
from docjury.serving.profiles import CROPS_PER_PROMPT

_ROWS_IN_ONE_CALL = 60
_CALLS_AT_ONCE = 8


def _rows(document: Document, pages: Sequence[int]) -> int:
    """At most how many rows the pages print."""
    return sum(any(item.is_amount for item in line.items) for page in pages for line in document.pages[page])


def _chunks(document: Document, pages: Sequence[int], context: AgentContext) -> list[list[int]]:
    """A short document is one call, and a long one goes page by page."""
    fits = len(document.pages) <= context.limits.pages_per_prompt
    is_short = fits and _rows(document, list(document.pages)) <= _ROWS_IN_ONE_CALL
    return [list(document.pages)] * bool(pages) if is_short else [[page] for page in pages]


async def _read(
    context: AgentContext,
    document: Document,
    view: View,
    given: Literal["image", "text", "zoom"],
    mistake: str = "",
) -> list[Reading]:
    schema, pages = document.schema, list(view.pages)
    lessons = cast(DocumentState, context.state).get("lessons", [])
    words = context.space.prompts.render(
        "extractor",
        kind=schema.description or schema.name,
        record=request.in_words(schema),
        part=phrase("part_of_a_document") * (len(pages) < len(document.pages)),
        lessons="".join(
            phrase("lesson_below" if one["is_below"] else "lesson_after", **one)
            for one in lessons
            if one["label"]
        ),
        mistake=phrase("sent_back", mistake=mistake) * bool(mistake),
    )
    printed = "\n".join(line.text for page in pages for line in document.pages[page])
    readings = []
    for read in await generate_json(context, "extractor", words, request.constraint(schema), view, printed):
        fields, tables = request.fields_and_tables(schema, read.value)
        reading = Reading(given=given, pages=read.pages, fields=fields, tables=tables)
        readings.append(reading | {"told": mistake} if mistake else reading)
    return readings


async def _read_each(
    context: AgentContext, document: Document, pages: Sequence[int], given: Literal["image", "text"]
) -> Update:
    slots, faults = asyncio.Semaphore(min(_CALLS_AT_ONCE, context.limits.concurrency)), []

    async def read(chunk: list[int]) -> list[Reading]:
        async with slots:
            try:
                return await _read(context, document, View(text=given == "text", pages=tuple(chunk)), given)
            except UnusableReply as error:
                faults.append(f"Page {chunk[0]}: {error}")
                return []

    readings = await together(map(read, _chunks(document, pages, context)))
    context.notes += faults
    return {"extracted": [one for some in readings for one in some]} | (
        {"doubt": faults[0]} if faults else {}
    )


def _worth_showing(state: DocumentState) -> list[int]:
    """A model that is not heeded can only confirm, so it sees the first page and those with a value from OCR."""
    draft, pages = state.get("draft"), state["part"]["pages"]
    if settings_of(state).extract.heed_model or not draft:
        return pages
    found = [one for options in draft["fields"].values() for one in options]
    found += [
        cell
        for ways in draft["tables"].values()
        for rows in ways[:1]
        for row in rows
        for cell in row["cells"].values()
    ]
    return sorted({pages[0], *(item["page"] for one in found if one["scanned"] for item in one["evidence"])})


@agent(when=lambda state: settings_of(state).extract.model)
@contained
async def extractor(state: DocumentState, context: AgentContext) -> Update:
    """It sees the images alone, so that the pages' text can confirm what it reads."""
    document = await asyncio.to_thread(document_of, state, context.space.store)
    return await _read_each(context, document, _worth_showing(state), "image")


@agent()
@contained
async def second_reading(state: DocumentState, context: AgentContext) -> Update:
    document = await asyncio.to_thread(document_of, state, context.space.store)
    update = await _read_each(context, document, state["unconfirmed"], "text")
    return update | {"halted": not update["extracted"]}


def _zooms(places: Sequence[Evidence], context: AgentContext) -> tuple[str, ...]:
    """The band of each page that holds these cells, with their labels."""
    crops = []
    for page in list(dict.fromkeys(place["page"] for place in places))[:CROPS_PER_PROMPT]:
        text = context.space.store.text(context.state["source"]["sha256"], page)
        _, top, _, bottom = union(clipped(place["box"]) for place in places if place["page"] == page)
        left, _, right, _ = union(row.box for row in text.rows if row.box[3] >= top and row.box[1] <= bottom)
        band = clipped((left - 0.02, top - 0.02, right + 0.02, bottom + 0.02))
        crops.append(
            context.space.store.crop(context.state["source"]["sha256"], page, band, context.space.page_size)
        )
    return tuple(crops)


@agent()
@contained
async def correction(state: DocumentState, context: AgentContext) -> Update:
    mistake = state["mistake"]
    assert mistake
    document = await asyncio.to_thread(document_of, state, context.space.store)
    (pages,) = _chunks(
        document, [place["page"] for place in mistake["places"][:1]] or list(document.pages)[:1], context
    )
    crops = await asyncio.to_thread(
        _zooms, [place for place in mistake["places"] if place["page"] in pages], context
    )
    view = View(text=False, pages=tuple(pages), attachments=crops)
    readings = await _read(context, document, view, "zoom", mistake["text"])
    return {"extracted": readings, "corrections": state["corrections"] + 1}
