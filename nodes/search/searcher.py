"""The model writes the searches: the words that the document would use, for each part of the question."""

import asyncio
import re
from typing import Literal

from docjury.errors import RequestRefused, UnusableReply
from docjury.nodes.search.coverage import asked_pages, can_sweep, may
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text
from docjury.runtime.messages import section
from docjury.runtime.node import Node, agent
from docjury.runtime.state import State, Update
from docjury.runtime.view import BLIND
from docjury.search.identity import likeliest
from docjury.search.page_numbers import names_a_page
from docjury.verify.abstention import abstains

_MOST_SEARCHES = 4
_OPENING = 600


def remarked(state: State, label: str) -> list[str]:
    return [said.removeprefix(label) for said in state.get("remarks", []) if said.startswith(label)]


def so_far(state: State) -> str:
    found = [*state.get("learnt", []), *remarked(state, "Found: ")][-12:]
    return section("learnt_heading", "\n".join(found)) + section(
        "missing_heading", "\n".join(remarked(state, "Missing: "))
    )


def _read(reply: str) -> tuple[list[str], dict[str, str]]:
    """The searches, with or without their label, and the words after `Scope` and `Look`."""
    lines = [re.sub(r"^(?:\W|\d[.)] )+|[*_`\"]", "", line).strip() for line in reply.splitlines()]
    flags = dict(re.findall(r"^(scope|look): *(\w+)", "\n".join(lines).lower(), re.M))
    labelled = [found[1] for line in lines if (found := re.match(r"search ?\d?: *(.+)", line, re.I))]
    plain = [line.rpartition(": ")[2] for line in lines if not re.match("scope:|look:", line, re.I)]
    return [line[:200] for line in labelled or plain if line and not abstains(line)][:_MOST_SEARCHES], flags


def _opening(state: State, context: AgentContext) -> str:
    """How the document begins, or of several the likeliest."""
    store, sha, page = context.space.store, state["source"]["sha256"], asked_pages(state)[0]
    if (collection := store.collection(sha)) and not collection.is_one:
        page = collection.pages_of(next(iter(likeliest(store, collection, state["question"]))))[0]
    return store.text(sha, page).text[:_OPENING].replace("</page_text>", "")


async def _ask(state: State, context: AgentContext) -> tuple[list[str], dict[str, str]]:
    pages = asked_pages(state)
    opening = (
        await asyncio.to_thread(_opening, state, context) if context.settings.page_text is not False else ""
    )
    words = context.prompt(
        "searcher",
        pages=len(pages),
        opening=opening,
        so_far=so_far(state) + section("tried_heading", "\n".join(state.get("searches", []))),
    )
    try:
        (reply,) = await generate_text(
            context, "searcher", words, view=BLIND, max_tokens=context.limits.answer_tokens
        )
    except (UnusableReply, RequestRefused) as error:
        context.notes.append(f"{error} Pages were found by the question's own words.")
        return [], {}
    return _read(reply.text)


def searcher_node(baseline: bool) -> Node:
    @agent(when=lambda state: may(state, "model", baseline))
    async def searcher(state: State, context: AgentContext) -> Update:
        searches, flags = await _ask(state, context)
        if state["page_round"]:
            return {"searches": searches}
        return {
            "searches": searches,
            "spans_it_all": flags.get("scope") == "all" and not names_a_page(state["question"]),
            "needs_pictures": flags.get("look") == "pictures",
        }

    return searcher


def after_searcher(state: State, baseline: bool) -> Literal["some_pages", "all_pages"]:
    return "all_pages" if state.get("spans_it_all") and can_sweep(state, baseline) else "some_pages"
