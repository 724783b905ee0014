"""The last node: find the answer on the page, weigh it, and write the result."""

import asyncio
import hashlib
import json
from typing import Literal

from langchain_core.messages import AIMessage

from docjury.documents.types import PageText
from docjury.nodes.confidence import UNFITTED, confidence, scale_for, signals
from docjury.nodes.desk import Desk
from docjury.nodes.node import Node, agent
from docjury.nodes.replies import abstains
from docjury.nodes.select_pages import unread_pages
from docjury.nodes.state import State, Status, Update, Work, add_usage
from docjury.nodes.support import Backing, back


def texts_read(state: Work, desk: Desk) -> list[PageText]:
    return [desk.space.store.text(state["source"]["sha256"], page) for page in sorted(state["pages_read"])]


def _objection(backing: Backing, sureness: float, threshold: float) -> str | None:
    if backing.near:
        return f"The answer nearly matches the page's text, {backing.near!r}, so it may be a misreading."
    if backing.support == "none":
        return "The answer could not be located on the pages read."
    if sureness < threshold:
        return f"Confidence {sureness:.2f} is under the threshold of {threshold:.2f}."
    return None


def _verdict(state: State, desk: Desk, graph: str) -> Update:
    """The result's fields about the answer. This may run OCR."""
    answer, reason = state["answer"], state["spent"] or state["doubt"]
    scale = scale_for(desk.settings, graph)
    texts = texts_read(state, desk) if answer else []
    backing = back(state, answer, texts) if answer else Backing("none")
    # "Not available" beside the field that was asked for is that field's value.
    if answer and abstains(answer) and (backing.support != "text" or backing.fit < 0.5):
        answer, backing = None, Backing("none")
    values = signals(state, answer, backing, texts) if answer else {}
    sureness = confidence(values, scale) if answer else 0.0
    if answer:
        reason = reason or _objection(backing, sureness, scale.threshold)
    status: Status = "needs_review" if reason else "answered" if answer else "not_found"
    return {
        "answer": answer,
        "status": status,
        "reason": reason,
        "confidence": sureness,
        "calibrated": bool(answer) and scale is not UNFITTED,
        "support": backing.support,
        "evidence": backing.evidence,
        "signals": values,
    }


def _chat_reply(result: Update) -> AIMessage:
    """Document text goes in a code block, where a chat page will not take it for links or images."""
    lines = [result["answer"] or "No answer.", f"{result['status']}, confidence {result['confidence']:.2f}"]
    lines += filter(None, [result["reason"]])
    lines += [f"page {item['page']}: {item['quote']}" for item in result["evidence"]]
    return AIMessage("\n".join(f"    {line}" for line in "\n".join(lines).splitlines()))


def citer(graph: str) -> Node:
    async def cite(state: State, desk: Desk) -> Update:
        verdict = await asyncio.to_thread(_verdict, state, desk, graph)
        more = unread_pages(state) and state["page_round"] < desk.settings.page_rounds
        if verdict["status"] == "not_found" and more:
            return {}
        bill = desk.bill()
        usage = add_usage(state["usage"], bill["usage"]) | {"seconds": bill["elapsed"]}
        counts = ("calls", "prompt_tokens", "cached_tokens", "completion_tokens", "replayed")
        result = {
            **verdict,
            "question": state["question"],
            "document": {**state["source"], "pages_read": sorted(state["pages_read"])},
            "graph": graph,
            "path": [*state["path"], "cite"],
            "usage": {**{key: int(usage.get(key, 0)) for key in counts}, "seconds": usage["seconds"]},
            "notes": state["notes"],
            "settings_hash": hashlib.sha256(
                json.dumps(state["run_settings"], sort_keys=True).encode()
            ).hexdigest()[:12],
            "run_id": desk.run_id,
        }
        update = {key: verdict[key] for key in ("answer", "status", "evidence")} | {"result": result}
        return update | ({"messages": [_chat_reply(result)]} if state["chat"] else {})

    return agent(cite)


def after_cite(state: State) -> Literal["select_pages", "end"]:
    return "end" if state["result"] else "select_pages"
