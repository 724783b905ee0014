"""`auto`: read once, check the answer in code, and spend more only while it is in doubt."""

import asyncio
from typing import Any, Literal

from langgraph.types import Send

from docjury.documents.excerpt import focus
from docjury.documents.values import same, tokens
from docjury.nodes.calculator import written_sums
from docjury.nodes.cite import texts_read
from docjury.nodes.confidence import confidence, scale_for, signals
from docjury.nodes.desk import Desk
from docjury.nodes.errors import UnusableReply
from docjury.nodes.load import blank_findings
from docjury.nodes.mact import state as mact
from docjury.nodes.orca import state as orca
from docjury.nodes.reader import found, read
from docjury.nodes.replies import abstains
from docjury.nodes.state import State, Update, handover
from docjury.nodes.support import agreeing, back
from docjury.nodes.view import View


class AutoState(State, total=False):
    reasoning: list[str]
    """The first reader's steps, which ORCA takes over as its thinker's."""
    computes: bool
    """The answer seems to be worked out, not read."""
    candidates: dict[str, float]
    """Each distinct answer so far, with its confidence."""
    sure: bool
    options: list[str]
    """The ways to more evidence that are left, in the order in which they will be tried."""
    last: str


BLANK: dict[str, Any] = {
    "reasoning": [],
    "computes": False,
    "candidates": {},
    "sure": False,
    "options": [],
    "last": "",
}


async def _read(desk: Desk, view: View) -> Update:
    """A reading. One that fails is noted, since others may follow."""
    try:
        (reply,) = await read(desk, view)
    except UnusableReply as error:
        return {"doubt": str(error)}
    update = found(reply, desk.node)
    if desk.node == "reader":
        update |= {"reasoning": reply.steps, "computes": any(written_sums("\n".join(reply.steps)))}
    return update


async def reader(state: AutoState, desk: Desk) -> Update:
    return await _read(desk, View())


def _zoomed(state: AutoState, desk: Desk) -> str | None:
    store, sha = desk.space.store, state["source"]["sha256"]
    for page in state["shown"]:
        if region := focus(store.text(sha, page), state["question"]):
            return store.crop(sha, page, region, desk.space.page_size)
    return None


async def zoom(state: AutoState, desk: Desk) -> Update:
    """Read the likeliest region again, enlarged and without the text that the first reading leant on."""
    crop = await asyncio.to_thread(_zoomed, state, desk)
    return await _read(desk, View(text=False, attachments=(crop,) if crop else ()))


async def more_text(state: AutoState, desk: Desk) -> Update:
    """Read again with the rows that did not fit the first prompt."""
    return await _read(desk, View(other_rows=1))


def _weigh(state: AutoState, desk: Desk) -> Update:
    auto, texts, last = desk.settings.auto, texts_read(state, desk), state["last"]
    ruled = last in ("orca", "mact") and state["answer"]
    upheld = state["answer"] if ruled and not state["doubt"] else state["upheld"]
    state = {**state, "upheld": upheld}
    answers: list[str] = []
    for answer in [
        state["answer"] if ruled else None,
        upheld,
        *(reading["answer"] for reading in state["readings"]),
    ]:
        if answer and not any(same(answer, known) for known in answers):
            answers.append(answer)
    if not answers:
        return {"options": []}

    backings = {answer: back(state, answer, texts) for answer in answers}
    scale = scale_for(desk.settings, "auto")
    scores = {answer: confidence(signals(state, answer, backings[answer]), scale) for answer in answers}
    absent = sum(abstains(reading["answer"]) for reading in state["readings"])
    best = max(answers, key=lambda answer: (not abstains(answer), scores[answer]))
    if absent > agreeing(state, best) and not (upheld and same(best, upheld)):
        best = next(filter(abstains, answers))
    backing = backings[best]

    options = state["options"]
    computes = state["computes"]
    if not last:
        figure = [token.is_number for token in tokens(best)].count(True) == 1
        computes = computes or (figure and backing.support == "none" and not backing.near)
        cut = sum(len(text.text) for text in texts) > desk.limits.page_text_chars
        ways = {"mact": computes, "zoom": True, "more_text": cut, "orca": True}
        options = [way for way, suits in ways.items() if suits and getattr(auto, way)]
    sure = absent >= 2 if abstains(best) else backing.support != "none" and scores[best] >= auto.sure
    return {
        "answer": best,
        "doubt": state["doubt"] if ruled and same(best, state["answer"] or "") else None,
        "upheld": upheld,
        "computes": computes,
        "candidates": scores,
        "sure": sure,
        "options": [] if sure or state["spent"] else options,
    }


async def check(state: AutoState, desk: Desk) -> Update:
    """Weigh every answer so far against the page, keep the best, and pick the next way to more evidence."""
    update = await asyncio.to_thread(_weigh, state, desk)
    following, *options = update["options"] or ["done"]
    return update | {"last": following, "options": options}


def after_check(state: AutoState) -> Literal["zoom", "more_text", "done"] | Send:
    fresh = {**handover(state), **blank_findings()}
    match state["last"]:
        case "orca":
            known = {
                "reasoning": state["reasoning"],
                "thinker_answer": state["answer"],
                "answer": state["answer"],
            }
            return Send("orca", {**fresh, **orca.BLANK, **known})
        case "mact":
            return Send("mact", {**fresh, **mact.BLANK})
        case "zoom":
            return "zoom"
        case "more_text":
            return "more_text"
    return "done"
