"""Asking a model for one share of a document."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from docjury.errors import ModelError
from docjury.nodes.common.second_model import model_of
from docjury.nodes.extract.replies import as_reading
from docjury.nodes.extract.shares import Share, share_of
from docjury.nodes.extract.state import DocumentState, is_searched, pages_of, region_of, schema_of
from docjury.prompts import phrase
from docjury.records.reading import Reading
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import together
from docjury.runtime.view import BLIND, View
from docjury.runtime.whole_json import generate_json
from docjury.schemas.for_models import described, reply_schema
from docjury.schemas.model import Schema, visible

_CALLS_AT_ONCE = 8


@dataclass(frozen=True)
class Reader:
    role: str = "extractor"
    sees: Literal["image", "text"] = "image"
    """Never both, so that each can bear out the other."""


def _without_terms(schema: Schema) -> Schema:
    """The judge finds on the page what only the rules use."""
    tables = {
        name: table.model_copy(update={"columns": visible(table.columns)})
        for name, table in schema.tables.items()
    }
    return schema.model_copy(update={"fields": visible(schema.fields), "tables": tables})


def _words(context: AgentContext, schema: Schema, share: Share, mistake: str) -> str:
    state = cast(DocumentState, context.state)
    is_a_part = share["pages"] != state["part"]["pages"]
    taught = (one for one in state.get("taught", {}).items() if one[0] in share["names"])
    return context.space.prompts.render(
        "extractor",
        kind=(schema.description or schema.name).rstrip("."),
        record=described(schema, share["names"]),
        part=phrase("pages_of_a_search" if is_searched(state) else "part_of_a_document") * is_a_part,
        lessons="".join(phrase("lesson", field=field, label=label) for field, label in taught),
        mistake=phrase("sent_back", mistake=mistake) * bool(mistake),
    )


async def read_share(
    context: AgentContext, reader: Reader, share: Share, mistake: str = "", crops: tuple[str, ...] = ()
) -> list[Share]:
    """The share with its reading or its fault, or several where its pages did not fit one prompt."""
    state = cast(DocumentState, context.state)
    schema = _without_terms(schema_of(state))
    texts = {page.number: page.text for page in await asyncio.to_thread(pages_of, state, share["pages"])}
    words, printed = _words(context, schema, share, mistake), "\n".join(texts.values())
    view = View(text=False, pages=tuple(share["pages"]), attachments=crops, region=region_of(state))
    if reader.sees == "text":
        pages = (
            phrase("text_of_a_page", page=page, text=text.replace("</page_text>", ""))
            for page, text in texts.items()
        )
        words, view = "\n".join([*pages, words]), BLIND
    constraint = reply_schema(schema, share["names"])
    try:
        replies = await generate_json(context, reader.role, words, constraint, view, printed)
    except ModelError as error:
        return [share | {"fault": str(error)}]
    blank = Reading(reader=await model_of(context, reader.role), source="model", data={}, saw=reader.sees)
    return [
        share_of(reply.pages or share["pages"], share["names"])
        | {"reading": as_reading(schema_of(state), reply.value, blank).model_dump(mode="json")}
        for reply in replies
    ]


async def read_shares(context: AgentContext, reader: Reader, shares: Sequence[Share]) -> list[Share]:
    slots = asyncio.Semaphore(min(_CALLS_AT_ONCE, context.limits.concurrency))

    async def read(share: Share) -> list[Share]:
        async with slots:
            return await read_share(context, reader, share)

    done = [share for some in await together(map(read, shares)) for share in some]
    context.notes += list(dict.fromkeys(share["fault"] for share in done if share["fault"]))
    return done
