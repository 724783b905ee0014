"""The last node: get the verdict on the answer, and write the result."""

import asyncio
import hashlib
import json
from collections.abc import Mapping, Sequence

from langchain_core.messages import AIMessage

from docjury.nodes.common.by_document import by_document
from docjury.nodes.search.coverage import about_the_rest, next_move
from docjury.plumbing import plurals
from docjury.result import Result
from docjury.runtime.case import case_of, page_notes
from docjury.runtime.context import AgentContext
from docjury.runtime.doubts import with_its_doubt
from docjury.runtime.node import Node, agent
from docjury.runtime.state import State, Update, add_usage
from docjury.verify.questions.outcome import outcome, overlooked


def _about_the_answer(state: State, context: AgentContext, graph: str) -> Update:
    """The result's fields about the answer. This may run OCR."""
    case = case_of(state, context.space.store, None if state["answer"] else [])
    return outcome(
        state["answer"], case, context.settings.calibration_for(graph), state["spent"] or state["doubt"]
    )


def _without_overclaiming(verdict: Update, state: State, unreadable: Sequence[str], baseline: bool) -> Update:
    """Absence, and a count or a list across the document, hold only once every page has been read."""
    if verdict["answer"] is not None and not state.get("spans_it_all"):
        return verdict
    doubts = [about_the_rest(state, baseline)]
    if verdict["answer"] is not None and state.get("leads"):
        doubts.append(
            f"{len(state['leads'])} more pages may hold a part of the answer than one prompt can show. "
            "Name the pages to read."
        )
    cited = {item["page"] for item in verdict["evidence"]}
    if verdict["support"] == "computed" and (unused := set(state.get("kept", [])) - cited):
        doubts.append(
            f"The answer uses nothing from {len(unused)} of the pages that seem to hold a part of it. "
            "Check that it is complete."
        )
    if unreadable:
        doubts.append(
            f"The answer may be in {plurals.counted(len(unreadable), 'file')} that could not be read. {unreadable[0]}"
        )
    if not any(doubts):
        return verdict
    return verdict | {
        "status": "needs_review",
        "basis": None,
        "reason": " ".join(filter(None, [verdict["reason"], *doubts])),
    }


def counted(usage: Mapping[str, float], seconds: float) -> Update:
    counts = ("calls", "prompt_tokens", "cached_tokens", "completion_tokens", "replayed")
    return {**{key: int(usage.get(key, 0)) for key in counts}, "seconds": seconds}


def about_the_run(state: State, context: AgentContext, graph: str, notes: Sequence[str]) -> Update:
    """The result's fields that every graph's last node gives alike."""
    entry, settings = context.ledger_entry(), json.dumps(state["run_settings"], sort_keys=True)
    return {
        "question": state["question"],
        "document": {
            **state["source"],
            "pages_read": sorted({*state["pages_read"], *state.get("covered", [])}),
        },
        "graph": graph,
        "path": [*state["path"], context.node],
        "usage": counted(add_usage(state["usage"], entry["usage"]), entry["elapsed"]),
        "notes": [*state["notes"], *notes],
        "settings_hash": hashlib.sha256(settings.encode()).hexdigest()[:12],
        "run_id": context.run_id,
    }


def as_text(lines: Sequence[str]) -> AIMessage:
    """Document text goes in a code block, where a chat page will not take it for links or images."""
    return AIMessage("\n".join(f"    {line}" for line in "\n".join(lines).splitlines()))


def chat_reply(result: Result) -> AIMessage:
    places = (f"{item.document or ''} page {item.page}: {item.quote}".strip() for item in result.evidence)
    return as_text(
        [
            with_its_doubt(result, result.answer),
            f"reviewed by {result.reviewed_by}"
            if result.reviewed_by
            else f"{result.status}, confidence {result.confidence:.2f}",
            *places,
        ]
    )


def cite_node(graph: str, baseline: bool) -> Node:
    """The node `cite` of the graph with this name."""

    @agent(even_if_halted=True)
    async def cite(state: State, context: AgentContext) -> Update:
        verdict = await asyncio.to_thread(_about_the_answer, state, context, graph)
        store = context.space.store
        if verdict["status"] == "not_found":
            if next_move(state, baseline):
                return {}
            verdict |= await asyncio.to_thread(lambda: overlooked(case_of(state, store)))
        collection = await asyncio.to_thread(store.collection, state["source"]["sha256"])
        verdict = _without_overclaiming(verdict, state, collection.unreadable if collection else (), baseline)
        result = verdict | about_the_run(
            state, context, graph, await asyncio.to_thread(page_notes, state, store)
        )
        if result["answer"] is None and state.get("learnt") and not collection:
            result["notes"] += [f"Seen, but taken for no answer: {said}" for said in state["learnt"][:5]]
        if state.get("typed", state["question"]) != state["question"] and state.get("turns"):
            result |= {"question": state["typed"], "understood_as": state["question"]}
        result = by_document(result, collection) if collection else result
        update = {key: result[key] for key in ("answer", "status", "evidence")} | {"result": result}
        return update | (
            {"messages": [chat_reply(Result.model_validate(result | {"run_id": context.run_id or ""}))]}
            if state["chat"]
            else {}
        )

    return cite
