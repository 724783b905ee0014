"""The first reading, and the further ones that each bring other evidence."""

import asyncio
from dataclasses import replace
from functools import partial

from docjury.errors import BudgetSpent, UnusableReply
from docjury.nodes.auto.state import AutoState
from docjury.nodes.common.reader import found, look, read, zoomed
from docjury.nodes.common.witnesses import judge_labels, witness
from docjury.plumbing.bridge import in_daemon_thread
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import together
from docjury.runtime.messages import section
from docjury.runtime.node import agent
from docjury.runtime.parsing import Reasoned
from docjury.runtime.state import Update
from docjury.runtime.view import IMAGE_ALONE, PAGES, View

_WITH_TEXT = {
    "page_text": PAGES,
    "lookup": View(rows="entries"),
    "key_rows": View(rows="key"),
    "more_text": View(rows="other"),
}
_WITNESSES = ("image_only", "text_only", "second_reader", "proofread")


async def _by_sight(state: AutoState, context: AgentContext) -> Reasoned | UnusableReply:
    """A scan is shown as it was saved while OCR runs, and again if OCR finds that it was not upright."""
    store, sha, pages = context.space.store, state["source"]["sha256"], state["shown"]
    hurried = await asyncio.to_thread(lambda: any(store.awaits_ocr(sha, page) for page in pages))
    try:
        if hurried:
            (reply,) = await read(context, replace(IMAGE_ALONE, as_saved=True), ask_again=True)
        if not hurried or await asyncio.to_thread(lambda: any(store.text(sha, page).turn for page in pages)):
            (reply,) = await read(context, IMAGE_ALONE, ask_again=True)
    except UnusableReply as error:
        return error
    return reply


async def _of_the_pages_beside(state: AutoState, context: AgentContext) -> Update:
    """The first reading cannot see the pages that come as text alone."""
    settings = context.settings
    may_read = "page_text" in settings.auto.ways and settings.page_text is not False
    if not (state.get("beside") and may_read and state["allowance"]["calls"] > 1):
        return {}
    try:
        return await look(context, "page_text", PAGES) | {"tried": ["page_text"]}
    except BudgetSpent:
        return {}


@agent()
async def reader(state: AutoState, context: AgentContext) -> Update:
    """The first reading sees the image alone, so that the page's text can confirm it. That is read meanwhile."""

    async def first_reading() -> Update:
        reply = await _by_sight(state, context)
        if isinstance(reply, UnusableReply):
            return {"doubt": str(reply)}  # It stands only if no later reading works either.
        return {**found(reply, context.node), "reasoning": reply.steps}

    async def text_and_second_reading() -> Update:
        sha = state["source"]["sha256"]
        for page in state["shown"]:
            await in_daemon_thread(partial(context.space.store.text, sha, page))
        return await _of_the_pages_beside(state, context)

    first, second = await together([first_reading(), text_and_second_reading()])
    joined = {
        key: [*first.get(key, []), *second.get(key, [])] for key in ("readings", "calculations", "sources")
    }
    return second | first | joined


async def _with_text(way: str, state: AutoState, context: AgentContext) -> Update:
    return await look(
        context, way, _WITH_TEXT[way], remark=section("check_heading", state.get("objection") or "")
    )


@agent()
async def zoom(state: AutoState, context: AgentContext) -> Update:
    return await look(context, context.node, await asyncio.to_thread(zoomed, state, context))


@agent()
async def label_judge(state: AutoState, context: AgentContext) -> Update:
    return await judge_labels(state, context, state["other"])


LOOK_NODES = {
    "label_judge": label_judge,
    **{way: agent(way)(partial(witness, way)) for way in _WITNESSES},
    **{way: agent(way)(partial(_with_text, way)) for way in _WITH_TEXT},
    "zoom": zoom,
}
