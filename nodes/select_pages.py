"""Choosing which pages of a long document the agents see, and which they see next."""

import asyncio
from collections.abc import Mapping
from typing import Any

from docjury.documents.ranges import parse_pages
from docjury.documents.search import rank_pages
from docjury.nodes.desk import Desk
from docjury.nodes.load import blank_findings
from docjury.nodes.node import Node, agent
from docjury.nodes.state import Allowance, State, Update


def unread_pages(state: State) -> list[int]:
    return [page for page in state["ranking"] if page not in state["pages_read"]]


def page_selector(blank: Mapping[str, Any]) -> Node:
    async def select_pages(state: State, desk: Desk) -> Update:
        room, source = desk.limits.pages_per_prompt, state["source"]
        ranking = state["ranking"]
        if not ranking:
            ranked = await asyncio.to_thread(
                rank_pages,
                desk.space.store,
                source["sha256"],
                state["question"],
                parse_pages(state["page_range"], source["pages"]),
                progress=lambda what, done, total: desk.tell(
                    {"progress": what, "done": done, "total": total}
                ),
            )
            ranking = ranked[: room * desk.settings.page_rounds]
        return {
            **blank,
            **blank_findings(),
            "ranking": ranking,
            "shown": unread_pages({**state, "ranking": ranking})[:room],
            "page_round": state["page_round"] + 1,
            # Reading a long scan's text is done once for all questions, so it is outside this one's budget.
            "allowance": Allowance(
                calls=state["allowance"]["calls"],
                seconds=round(state["allowance"]["seconds"] + desk.seconds(), 3),
            ),
        }

    return agent(select_pages)
