"""Choosing which pages of a long document the agents see, and which they see next."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

from langgraph.types import Overwrite

from docjury.documents.types import Progress
from docjury.languages.terms import years_in
from docjury.nodes.search.coverage import asked_pages, covered
from docjury.nodes.search.searcher import remarked
from docjury.plumbing.events import progress_made
from docjury.runtime.context import AgentContext
from docjury.runtime.node import Node, agent
from docjury.runtime.state import Allowance, State, Update, blank_findings
from docjury.search import identity
from docjury.search.continued import header_page
from docjury.search.ranking import rank_pages

_PAGES_A_SEARCH = 2
_BEST_PAGES = 2
"""So many get their table's header as an image, and stay in later rounds although no reader named them."""


def progress_of(context: AgentContext) -> Progress:
    return lambda what, done, total: context.emit(progress_made(what, done, total))


def with_time_for_reading(state: State, context: AgentContext) -> Update:
    """Reading a long scan's text is done once for all questions, so it is outside this one's budget."""
    allowance = state["allowance"]
    return {
        "allowance": Allowance(
            calls=allowance["calls"], seconds=round(allowance["seconds"] + context.seconds(), 3)
        )
    }


def _in_turn(lists: Iterable[Sequence[int]]) -> list[int]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))


def _searched(state: State, context: AgentContext, had: set[int]) -> list[int]:
    """The best new pages of each search, and of what a reader missed."""
    store, sha, question = context.space.store, state["source"]["sha256"], state["question"]
    queries = [*state.get("searches", []), *remarked(state, "Missing: ")[:4]]
    if store.collection(sha):  # Which document is meant is for the question alone to say.
        about = " ".join(dict.fromkeys([*identity.names_in(question).values(), *years_in(question)]))
        queries = [f"{query.lower()} {about}" for query in queries]
    ranked = (rank_pages(store, sha, query, asked_pages(state)) for query in queries)
    return _in_turn([page for page in pages if page not in had][:_PAGES_A_SEARCH] for pages in ranked)


def _of_fitting_documents(pages: list[int], state: State, context: AgentContext) -> list[int]:
    """Another company's page is shown only when there is no other."""
    if not (collection := context.space.store.collection(state["source"]["sha256"])):
        return pages
    misfits = identity.misfits(context.space.store, collection, state["question"])
    others = {at for at, misfit in misfits.items() if misfit.lacks}
    fitting = (misfits.keys() - others) if others else None
    return [page for page in pages if fitting is None or collection.member_at(page) in fitting] or pages


def _with_headers(pages: list[int], state: State, context: AgentContext) -> list[int]:
    """A page that continues a table brings the page with that table's headings."""
    wanted, allowed = list(pages), set(asked_pages(state))
    for at, page in enumerate(pages[: 2 * context.limits.pages_per_prompt]):
        header = header_page(context.space.store, state["source"]["sha256"], page)
        if header and header in allowed:
            wanted.insert(wanted.index(page) + 1 if at < _BEST_PAGES else len(wanted), header)
    return list(dict.fromkeys(wanted))


def _choose(state: State, context: AgentContext) -> Update:
    store, sha, room = context.space.store, state["source"]["sha256"], context.limits.pages_per_prompt
    ranking, had, leads = state["ranking"], covered(state), state.get("leads", [])
    # A short document comes here after an overflow, with its pages still in their own order.
    if not ranking or "select_pages" not in state["path"]:
        ranked = rank_pages(store, sha, state["question"], asked_pages(state), progress=progress_of(context))
        ranking = ranked[: room * context.settings.page_rounds]
    found = remarked(state, "Found: ")
    named = [int(page) for said in found for page in re.findall(r"(?i)\bpages? (\d{1,7})", said)]
    kept = list(
        dict.fromkeys([*state.get("kept", []), *(page for page in named if page in state["pages_read"])])
    )
    if leads:
        wanted = [*leads[:room], *kept, *ranking[:_BEST_PAGES]]
    elif not state["page_round"]:
        # The searches only add to the question's own pages, so poor ones cost nothing.
        own = _of_fitting_documents(ranking, state, context)[:room]
        wanted = _of_fitting_documents([*own, *_searched(state, context, set(own))[:room]], state, context)
    else:
        fresh = _in_turn([_searched(state, context, had), [page for page in ranking if page not in had]])
        wanted = [*_of_fitting_documents(fresh, state, context)[:room], *kept, *ranking[:_BEST_PAGES]]
    wanted = _with_headers(list(dict.fromkeys(wanted))[: 3 * room], state, context)
    shown = wanted[:room]
    return {
        "ranking": ranking,
        "shown": shown,
        "beside": wanted[room:],
        "covered": sorted(had),
        "kept": kept,
        "leads": [page for page in leads if page not in shown and not (page in kept and page in wanted)],
        "learnt": [*state.get("learnt", []), *found],
        "remarks": Overwrite([]),
        "pages_dropped": Overwrite([page for page in state.get("pages_dropped", []) if page not in shown]),
        "page_round": state["page_round"] + 1,
    }


def select_pages_node(blank: Mapping[str, Any]) -> Node:
    """The node `select_pages`. It starts the method afresh, from its own state keys in `blank`."""

    @agent()
    async def select_pages(state: State, context: AgentContext) -> Update:
        chosen = await asyncio.to_thread(_choose, state, context)
        return {**blank, **blank_findings(), **chosen, **with_time_for_reading(state, context)}

    return select_pages
