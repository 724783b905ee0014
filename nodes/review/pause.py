"""The two nodes of a pause: one finds the next doubt, and the other puts it to a person.

LangGraph runs a node again from its start on resuming. So the doubt is chosen a step earlier, and a reply always
goes to the document that was shown.
"""

import asyncio
from typing import Literal

from langchain_core.runnables import RunnableConfig
from langgraph.types import Overwrite, interrupt

from docjury.errors import Conflict, ReviewError
from docjury.nodes.common.cite import as_text, chat_reply
from docjury.nodes.review import replies, requests
from docjury.nodes.review.subject import Subject, shown
from docjury.result import Extraction, Result
from docjury.runtime.doubts import record_lines
from docjury.runtime.node import Emit, Node
from docjury.runtime.state import InReview, State, Update


def _documents(result: Result) -> list[tuple[str, str]]:
    """Each one's place in the file, which outlasts a change of the split, and its status."""
    if isinstance(result, Extraction):
        return [(f"{one.pages} {one.region}", one.status) for one in result.records]
    return [("answer", result.status)]


def _next_doubt(state: State, result: Result, version: int) -> InReview | None:
    """A document whose reply could not be used comes again, even if someone else has cleared its doubt."""
    again = state.get("in_review")
    open_statuses = ("needs_review", "reviewed") if state.get("reopens") else ("needs_review",)
    for at, (place, status) in enumerate(_documents(result)):
        is_again = again and again["place"] == place
        if is_again or (status in open_statuses and place not in state["put_to_review"]):
            request = (
                requests.about_a_record(result.records[at])
                if isinstance(result, Extraction)
                else requests.about_an_answer(result)
            )
            request["problem"] = again["request"]["problem"] if again and is_again else None
            return InReview(request=request, record=at, place=place, version=version)
    return None


def _find(state: State) -> Update:
    stored, version = (subject := Subject.of(state)).standing()
    if version:
        subject.note_as_used()
    read, result = state.get("unreviewed") or state["result"] or {}, shown(stored)
    stored = stored | {"path": [*read["path"], *["review"] * len(state["put_to_review"])]}
    update: Update = {"unreviewed": read, "in_review": _next_doubt(state, result, version), "result": stored}
    update |= {key: stored[key] for key in ("answer", "status", "evidence")}
    if isinstance(result, Extraction):
        update["records"] = Overwrite(stored["records"])
    if state["chat"] and version and not update["in_review"]:
        update["messages"] = [
            as_text([line for record in result.records for line in record_lines(record)])
            if isinstance(result, Extraction)
            else chat_reply(result)
        ]
    return update


def _decide(state: State, doubt: InReview, resumed: object) -> None:
    subject, result = Subject.of(state), shown(state["result"] or {})
    record = result.records[doubt["record"]] if isinstance(result, Extraction) else None
    reply = replies.opened(resumed, record, doubt["request"]["value"])
    if reply.value is False:
        return
    values = (
        replies.for_a_record(reply.value, record, subject.schemas.get(record.schema_name or ""))
        if record
        else replies.for_an_answer(reply.value, result)
    )
    if values:
        subject.decide(values, by=reply.by, note=reply.note, record=doubt["record"], version=doubt["version"])


async def _find_doubt(state: State, config: RunnableConfig, emit: Emit) -> Update:
    return await asyncio.to_thread(_find, state)


async def _review(state: State, config: RunnableConfig, emit: Emit) -> Update:
    doubt = state["in_review"]
    assert doubt
    resumed = interrupt(doubt["request"])
    try:
        await asyncio.to_thread(_decide, state, doubt, resumed)
    except (ReviewError, Conflict) as error:
        return {"in_review": doubt | {"request": doubt["request"] | {"problem": str(error)}}}
    return {"in_review": None, "put_to_review": [*state["put_to_review"], doubt["place"]]}


find_doubt = Node("find_doubt", _find_doubt)
review = Node("review", _review)


def after_the_result(state: State) -> Literal["to_review", "done"]:
    return "to_review" if state.get("pauses") else "done"


def after_find_doubt(state: State) -> Literal["doubt", "done"]:
    return "doubt" if state["in_review"] else "done"
