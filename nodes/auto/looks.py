"""The first reading, and the further ones that each bring other evidence."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from docjury.documents.types import PageText
from docjury.errors import BudgetSpent, UnusableReply
from docjury.nodes.auto.state import AutoState
from docjury.nodes.common.proofread import proofread_answer
from docjury.nodes.common.reader import found, halves, look, read, zoomed
from docjury.plumbing.bridge import in_daemon_thread
from docjury.runtime.case import case_of
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import together
from docjury.runtime.node import agent
from docjury.runtime.parsing import Reasoned
from docjury.runtime.state import Update
from docjury.runtime.view import IMAGE_ALONE, PAGES, View
from docjury.verify.answers.labels import Labels
from docjury.verify.answers.layout import Layout
from docjury.verify.answers.proofs import could_prove_any
from docjury.verify.answers.question import Asked

LOOKS = {
    "page_text": PAGES,
    "lookup": View(rows="entries"),
    "key_rows": View(rows="key"),
    "more_text": View(rows="other"),
    "image_only": IMAGE_ALONE,
    "zoom": IMAGE_ALONE,
}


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


def _no_label_can_witness(question: str, layouts: Sequence[Layout]) -> bool:
    asked = Asked(question)
    # The labels of a sum's operands may witness it, which shows only once they are known.
    return not (asked.says("arithmetic") or could_prove_any(Labels(asked, layouts)))


def _needs_second_reading(state: AutoState, context: AgentContext) -> bool:
    """Finding out reads the pages' text."""
    case, settings = case_of(state, context.space.store, state["shown"]), context.settings
    possible = "page_text" in settings.auto.ways and settings.page_text is not False
    if not (possible and any(text.rows for text in case.pages)) or context.aids.field_is_absent(
        case.question, case.pages
    ):
        return False
    if state.get("beside"):  # The first reading cannot see these pages.
        return True
    return _no_label_can_witness(case.question, list(case.layouts.values()))


async def _glance(state: AutoState, context: AgentContext) -> PageText | None:
    """The labels and values of a single upright scan whose prose OCR is still reading."""
    if len(state["shown"]) > 1 or state.get("beside") or "zoom" not in context.settings.auto.ways:
        return None
    loop = asyncio.get_running_loop()
    early: asyncio.Future[PageText] = loop.create_future()

    def glance(text: PageText) -> None:
        loop.call_soon_threadsafe(early.set_result, text)

    whole = in_daemon_thread(
        partial(context.space.store.text, state["source"]["sha256"], state["shown"][0], glance)
    )
    await asyncio.wait([early, whole], return_when=asyncio.FIRST_COMPLETED)
    return None if whole.done() or early.result().turn else early.result()


async def _second_view(state: AutoState, context: AgentContext) -> tuple[str, View] | None:
    """What to show a second reader, once it is clear that one is needed. An enlargement need not wait for OCR."""
    text = await _glance(state, context)
    if text is not None and await asyncio.to_thread(_no_label_can_witness, state["question"], [Layout(text)]):
        enlarged = await asyncio.to_thread(halves, context, text.page, 0)
        return "zoom", View(text=False, attachments=enlarged, as_saved=True)
    return ("page_text", PAGES) if await asyncio.to_thread(_needs_second_reading, state, context) else None


async def _second_reading(state: AutoState, context: AgentContext) -> Update:
    second = await _second_view(state, context)
    if not second or state["allowance"]["calls"] < 2:
        return {}
    try:
        return await look(context, *second) | {"tried": [second[0]]}
    except BudgetSpent:
        return {}


@agent()
async def reader(state: AutoState, context: AgentContext) -> Update:
    """The first reading sees the image alone, so that the page's text can confirm it.

    The text is read meanwhile, and a second reading starts as soon as it is clear that one will be needed.
    """

    async def first_reading() -> Update:
        reply = await _by_sight(state, context)
        if isinstance(reply, UnusableReply):
            return {"doubt": str(reply)}  # It stands only if no later reading works either.
        return {**found(reply, context.node), "reasoning": reply.steps}

    first, second = await together([first_reading(), _second_reading(state, context)])
    joined = {key: [*first.get(key, []), *second.get(key, [])] for key in ("readings", "calculations")}
    return second | first | joined


async def _look(way: str, state: AutoState, context: AgentContext) -> Update:
    view = await asyncio.to_thread(zoomed, state, context) if way == "zoom" else LOOKS[way]
    return await look(context, way, view)


proofread = agent("proofread")(proofread_answer)
LOOK_NODES = {way: agent(way)(partial(_look, way)) for way in LOOKS}
