"""The sweep: the pages that no model has had, many to a call and many calls at once, the likeliest first."""

import asyncio
import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from docjury.errors import BudgetSpent, RequestRefused, UnusableReply
from docjury.nodes.search.coverage import covered, unread
from docjury.nodes.search.searcher import so_far
from docjury.nodes.search.select_pages import progress_of, with_time_for_reading
from docjury.plumbing.events import progress_made
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text, together
from docjury.runtime.node import agent
from docjury.runtime.state import State, Update
from docjury.runtime.view import SQUEEZES, View
from docjury.search.ranking import rank_pages
from docjury.verify.abstention import abstains

_WIDEST_WAVE = 32
_MOST_PAGES_A_CALL = 40
_LEAST_TEXT = 40
"""A page with fewer characters is swept as an image."""
_CALLS_TO_READ = 8
_SHARE_OF_THE_TIME = 0.8
_FIND = re.compile(r"^[\W_]{0,6}(?:\d+[.)] \W*)?page (\d+)[*_ ]*[:,–-][*_ ]*(.*)", re.I | re.M)


def _views(state: State, context: AgentContext, pages: list[int]) -> Iterator[View]:
    """Calls that are full of whole texts. Pages that need an image get one, and then those with the least text."""
    limits, squeeze = context.limits, SQUEEZES[int(state["squeeze"])]
    room = int(limits.page_text_chars * squeeze.text) if context.settings.page_text is not False else 0
    lengths: dict[int, int] = {}
    imaged: list[int] = []

    def view() -> View:
        others = sorted(lengths, key=lengths.__getitem__)[: limits.pages_per_prompt - len(imaged)]
        return View(
            pages=(*imaged, *lengths), skim=(*imaged, *(page for page in others if lengths[page] < 600))
        )

    for page in pages:
        length = len(context.space.store.text(state["source"]["sha256"], page).text)
        as_image = state.get("needs_pictures") or not _LEAST_TEXT <= length <= room
        is_full = (
            len(imaged) == limits.pages_per_prompt if as_image else sum(lengths.values()) + length > room
        )
        if is_full or len(lengths) == _MOST_PAGES_A_CALL:
            yield view()
            lengths, imaged = {}, []
        if as_image:
            imaged.append(page)
        else:
            lengths[page] = length
    if lengths or imaged:
        yield view()


async def _skim(view: View, state: State, context: AgentContext) -> tuple[list[int], dict[int, str]]:
    """The pages that the model had, and what it found on each. A reply in another form casts doubt on them all."""
    try:
        (reply,) = await generate_text(
            context, "sweeper", context.prompt("sweeper", so_far=so_far(state)), view=view
        )
    except BudgetSpent:
        return [], {}
    except (UnusableReply, RequestRefused) as error:
        context.notes.append(f"{error} The pages that it was to skim are read in full instead.")
        return [], dict.fromkeys(view.pages, "")
    shown, lines = context.shown[view], _FIND.findall(reply.text)
    if lines or abstains(reply.text):
        finds = ((int(page[:9]), said.strip()[:300]) for page, said in lines)
        return shown, {page: said for page, said in finds if page in shown and not abstains(said)}
    query, sha = f"{state['question']} {reply.text[-300:]}", state["source"]["sha256"]
    return shown, dict.fromkeys(
        await asyncio.to_thread(rank_pages, context.space.store, sha, query, shown), ""
    )


@agent()
async def sweep(state: State, context: AgentContext) -> Update:
    """One wave of calls. Each is twice as wide as the last, and enough of the budget is left to read the finds."""
    waves, allowance = state.get("waves", 0), state["allowance"]
    left = allowance["calls"] - int(state["usage"].get("calls", 0)) - _CALLS_TO_READ
    if left < 1 or state["elapsed"] > _SHARE_OF_THE_TIME * allowance["seconds"]:
        return {"sweep_ended": True}
    width = min(
        left, _WIDEST_WAVE, context.limits.concurrency, left if state.get("spans_it_all") else 2 << waves
    )
    query = " ".join([state["question"], *state.get("searches", [])])
    store, sha = context.space.store, state["source"]["sha256"]

    def plan() -> list[View]:
        ranked = rank_pages(store, sha, query, unread(state), progress=progress_of(context))
        return list(islice(_views(state, context, ranked), width))

    views = await asyncio.to_thread(plan)
    more_time = with_time_for_reading(state, context)
    skimmed = await together(_skim(view, state, context) for view in views)
    had = covered(state).union(*(shown for shown, _ in skimmed))
    finds = {page: said for _, found in skimmed for page, said in found.items()}
    named = [page for page, said in finds.items() if said]
    context.emit(progress_made("Sweeping", len(had), len(covered(state)) + len(unread(state))))
    return more_time | {
        "covered": sorted(had),
        "leads": list(dict.fromkeys([*named, *state.get("leads", []), *finds])),
        "kept": list(dict.fromkeys([*state.get("kept", []), *named])),
        "learnt": [*state.get("learnt", []), *(f"page {page}, {finds[page]}" for page in named)][-200:],
        "waves": waves + 1,
        "sweep_ended": had == covered(state) and (not finds or state.get("spans_it_all", False)),
    }


def after_sweep(state: State) -> Literal["next_wave", "read", "nothing"]:
    has_more = not state["sweep_ended"] and bool(unread(state))
    if has_more and (state.get("spans_it_all") or not state.get("leads")):
        return "next_wave"
    return "read" if state.get("leads") or not state["page_round"] else "nothing"
