"""The model's reading, from the pages' images alone, so that their text can confirm what it reads."""

import asyncio
from typing import Literal

from docjury.nodes.extract.asking import Reader, read_shares
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.shares import Share, in_page_order, is_waiting, names_of
from docjury.nodes.extract.state import DocumentState, is_model_first, is_searched, judge_of
from docjury.records.reading import Reading
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update, settings_of


def _plan(state: DocumentState, pages_per_prompt: int) -> list[Share]:
    """A model that is not heeded can only confirm, so it sees the first page and those with a value from OCR."""
    judge = judge_of(state)
    pages = list(judge.pages)
    if not is_model_first(state):
        places = judge.locate(Reading.model_validate(state["by_geometry"])).places.values()
        scanned = {place.cell.page for place in places if place.is_scanned}
        pages = [page for page in pages if page is pages[0] or page in scanned]
    return in_page_order(judge.schema, pages, names_of(judge.schema), pages_per_prompt)


def _has_pages_to_read(state: DocumentState) -> bool:
    return settings_of(state).extract.model and (
        not is_searched(state) or any(map(is_waiting, state.get("shares", ())))
    )


@agent(when=_has_pages_to_read)
@contained
async def extractor(state: DocumentState, context: AgentContext) -> Update:
    shares = state["shares"] or await asyncio.to_thread(_plan, state, context.limits.pages_per_prompt)
    read = await read_shares(context, Reader(), list(filter(is_waiting, shares)))
    return {"shares": [*(share for share in shares if not is_waiting(share)), *read]}


def after_extractor(state: DocumentState) -> Literal["more_to_find", "read"]:
    return "more_to_find" if state.get("may_search_on") and not state.get("halted") else "read"
