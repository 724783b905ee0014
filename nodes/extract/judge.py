"""The judge, which is code: it merges the readings, runs the checks, and sends mistakes back."""

import asyncio
from typing import Any, Literal

from docjury.documents.confirm import conflicts
from docjury.documents.types import Evidence
from docjury.extraction import judging
from docjury.extraction.judging import Judgement
from docjury.extraction.status import status_of
from docjury.extraction.types import Draft
from docjury.nodes.common.cite import counted
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.state import DocumentState, SentBack, document_of, schema_of
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.schemas.model import visible

_MOST_MISTAKES = 6


def _judgement(state: DocumentState, context: AgentContext) -> Judgement:
    store, sha = context.space.store, state["source"]["sha256"]
    document = document_of(state, store)

    def pixels(place: Evidence) -> str | None:
        found = conflicts(store, sha, document.texts[place["page"]], place["box"])
        return next((conflict.read or "nothing" for conflict in found), None)

    return judging.judge(
        document,
        state.get("draft") or Draft(fields={}, tables={}),
        state["extracted"],
        heeded=context.settings.extract.heed_model,
        trusts_agreement=context.settings.trust_agreement,
        pixels=pixels,
        unread=state.get("doubt") if not set(state["part"]["pages"]) <= _seen(state) else None,
    )


def _seen(state: DocumentState) -> set[int]:
    return {
        page
        for reading in state["extracted"]
        if reading["given"] != "attachment"
        for page in reading["pages"]
    }


def _sent_back(state: DocumentState, context: AgentContext, judgement: Judgement) -> SentBack | None:
    """A reader who looked again and saw the same has nothing to mend: the document is as it is printed."""
    earlier, last = state["extracted"][:-1], next(reversed(state["extracted"]), None)
    stood_firm = (
        last
        and last["given"] == "zoom"
        and any((last["fields"], last["tables"]) == (one["fields"], one["tables"]) for one in earlier)
    )
    if stood_firm or not judgement.mistakes or state["corrections"] >= context.settings.extract.corrections:
        return None
    # One correction is about one page, or about all of a short document.
    told = [(places[0]["page"] if (places := one.places) else 0, one) for one in judgement.mistakes]
    is_short = len(state["part"]["pages"]) <= context.limits.pages_per_prompt
    pages = list(dict.fromkeys(page for page, _ in told))
    page = pages[state["corrections"] % len(pages)]
    mistakes = [one for own, one in told if is_short or own == page][:_MOST_MISTAKES]
    text = "\n".join(dict.fromkeys(phrase(one.phrase, **one.words) for one in mistakes))
    return SentBack(text=text, places=[place for one in mistakes for place in one.places])


def _record(state: DocumentState, context: AgentContext, judgement: Judgement) -> dict[str, Any]:
    part, checks = state["part"], list(judgement.checks)
    if part["doubt"]:
        checks.append({"rule": "split", "outcome": "failed", "detail": part["doubt"]})
    if crash := state.get("crash"):
        checks.append({"rule": "reading", "outcome": "failed", "detail": crash})
    elif (doubt := state.get("doubt")) and not set(part["pages"]) <= _seen(state):
        checks.append({"rule": "model", "outcome": "failed", "detail": doubt})
    record = {
        "document": {**state["source"], "pages_read": part["pages"]},
        "pages": part["pages"],
        "schema": state["run_schema"]["name"],
        "fields": judgement.fields,
        "tables": judgement.tables,
        "checks": checks,
        "duplicate_of": None,
        "usage": counted(state["usage"], context.ledger_entry()["elapsed"]),
        "run_id": context.run_id or "",
        "terms": judgement.terms,
    }
    return record | status_of(record)


def _done(state: DocumentState, context: AgentContext, judgement: Judgement) -> Update:
    read = [] if state.get("crash") else state["part"]["pages"]
    return {"records": [_record(state, context, judgement)], "pages_read": read}


@contained
async def _judge(state: DocumentState, context: AgentContext) -> Update:
    judgement = await asyncio.to_thread(_judgement, state, context)
    settings = context.settings
    may_ask = settings.extract.model and not state.get("halted")
    mistake = _sent_back(state, context, judgement) if may_ask else None
    may_confirm = (
        settings.extract.second_reading and settings.trust_agreement and settings.page_text is not False
    )
    is_first = not any(reading["given"] == "text" for reading in state["extracted"])
    unconfirmed = (
        sorted(judgement.unwitnessed) if may_ask and may_confirm and is_first and not mistake else []
    )
    update = {"checks": judgement.checks, "mistake": mistake, "unconfirmed": unconfirmed}
    if mistake or unconfirmed:
        return update
    return update | _done(state, context, judgement)


@agent(even_if_halted=True)
async def judge(state: DocumentState, context: AgentContext) -> Update:
    """A document that cannot be judged still gets its record, with every field left to a person."""
    update = await _judge(state, context)
    if not (crash := update.get("crash")):
        return update
    schema = schema_of(state)
    fields = {name: judging.blank_cell(crash) for name in visible(schema.fields)}
    blank = Judgement(fields, {name: [] for name in schema.tables}, {}, [])
    return update | {"mistake": None, "unconfirmed": []} | _done(state | {"crash": crash}, context, blank)


def after_judge(state: DocumentState) -> Literal["mistake", "unconfirmed", "done"]:
    return "mistake" if state["mistake"] else "unconfirmed" if state["unconfirmed"] else "done"
