"""The first reading, and the further ones that each bring other evidence."""

import asyncio
from functools import partial

from docjury.documents.excerpt import focus
from docjury.nodes.auto.state import AutoState
from docjury.nodes.desk import Desk
from docjury.nodes.errors import UnusableReply
from docjury.nodes.node import Node, agent
from docjury.nodes.reader import found, read
from docjury.nodes.state import Update
from docjury.nodes.view import View

LOOKS = {
    "lookup": View(rows="entries"),
    "key_rows": View(rows="key"),
    "more_text": View(rows="other"),
    # These two do without the text that the first reading leant on, so OCR's errors are not repeated.
    "image_only": View(text=False),
    "zoom": View(text=False),
}


async def reader(state: AutoState, desk: Desk) -> Update:
    try:
        (reply,) = await read(desk, View())
    except UnusableReply as error:
        return {"doubt": str(error)}  # It stands only if no later reading works either.
    return {**found(reply, desk.node), "reasoning": reply.steps}


def _zoomed(state: AutoState, desk: Desk) -> View:
    store, sha = desk.space.store, state["source"]["sha256"]
    for page in state["shown"]:
        if region := focus(store.text(sha, page), state["question"]):
            return View(text=False, attachments=(store.crop(sha, page, region, desk.space.page_size),))
    return LOOKS["zoom"]


async def _look(way: str, state: AutoState, desk: Desk) -> Update:
    view = await asyncio.to_thread(_zoomed, state, desk) if way == "zoom" else LOOKS[way]
    try:
        (reply,) = await read(desk, view)
    except UnusableReply as error:
        desk.notes.append(f"{way}: {error}")
        return {}
    return found(reply, way)


def look(way: str) -> Node:
    return agent(partial(_look, way), way)
