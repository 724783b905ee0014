"""The check in code: weigh every answer so far against the page, keep the best, and decide what is next."""

import asyncio
import re
from collections.abc import Sequence

from langgraph.types import Send

from docjury.documents.lookup import entries, missing_label
from docjury.documents.types import PageText
from docjury.documents.values import number, same
from docjury.nodes.auto.state import AutoState
from docjury.nodes.calculator import written_sums
from docjury.nodes.cite import texts_read
from docjury.nodes.confidence import confidence, scale_for, signals
from docjury.nodes.desk import Desk
from docjury.nodes.load import blank_findings
from docjury.nodes.mact import state as mact
from docjury.nodes.orca import state as orca
from docjury.nodes.replies import abstains
from docjury.nodes.state import Update, handover
from docjury.nodes.support import Backing, agreeing, back

NOT_FOUND = "not found"
_FIELD = re.compile(r"\b(field|label(l?ed)?|box|entry)\b", re.I)
"""Without such a word, quotes may only describe what is wanted, as in `the 'title' of the plot`."""


def _candidates(state: AutoState, ruling: str | None) -> list[str]:
    """The distinct answers. A method's own spelling comes first, since its sanity check has seen it."""
    answers: list[str] = []
    for answer in [ruling, state["upheld"], *(reading["answer"] for reading in state["readings"])]:
        if answer and not any(same(answer, known) for known in answers):
            answers.append(answer)
    return answers


def _next_way(
    state: AutoState, desk: Desk, texts: Sequence[PageText], best: str, backing: Backing, score: float
) -> str:
    """The first of the profile's ways that is untried and can bring something new."""
    auto, room, length = (
        desk.settings.auto,
        desk.limits.page_text_chars,
        sum(len(text.text) for text in texts),
    )
    unprinted = number(best) is not None and backing.support == "none" and not backing.near
    doubtful = score <= auto.hand_over_below
    suits = {
        "mact": unprinted or any(written_sums("\n".join(state["reasoning"]))),
        "lookup": any(entries(text, state["question"]) for text in texts),
        "key_rows": length > room // 4,
        "more_text": length > room,
        "orca": doubtful and "mact" not in state["tried"] and bool(best),
    }
    return next((way for way in auto.ways if way not in state["tried"] and suits.get(way, True)), "done")


def _weigh(state: AutoState, desk: Desk) -> Update:
    auto, texts = desk.settings.auto, texts_read(state, desk)
    if auto.trust_labels and _FIELD.search(state["question"]) and missing_label(texts, state["question"]):
        return {"answer": NOT_FOUND, "doubt": None, "sure": True, "last": "done"}
    ruling = state["answer"] if state["last"] in ("orca", "mact") else None
    state = {**state, "upheld": ruling if ruling and not state["doubt"] else state["upheld"]}
    answers = _candidates(state, ruling)
    if not answers:
        return {"last": _next_way(state, desk, texts, "", Backing("none"), 0)}

    backings = {answer: back(state, answer, texts) for answer in answers}
    weighed = {answer: signals(state, answer, backings[answer], texts) for answer in answers}
    for values in weighed.values():
        values["confidence"] = confidence(values, scale_for(desk.settings, "auto"))
    best = max(answers, key=lambda answer: (not abstains(answer), weighed[answer]["confidence"]))
    # Absence has no place on the page to point at, so it takes more readers than the best answer has.
    absent = sum(abstains(reading["answer"]) for reading in state["readings"])
    if absent > agreeing(state, best) and not same(best, state["upheld"] or ""):
        best = next(filter(abstains, answers))
    backing, score = backings[best], weighed[best]["confidence"]
    sure = absent >= 2 if abstains(best) else backing.support != "none" and score >= auto.sure
    contested = ruling and (same(best, ruling) or state["last"] == "orca")
    return {
        "answer": best,
        "doubt": state["doubt"] if contested else None,
        "upheld": state["upheld"],
        "candidates": weighed,
        "sure": sure,
        "last": "done" if sure or state["spent"] else _next_way(state, desk, texts, best, backing, score),
    }


async def check(state: AutoState, desk: Desk) -> Update:
    update = await asyncio.to_thread(_weigh, state, desk)
    return update if update["last"] == "done" else update | {"tried": [*state["tried"], update["last"]]}


def after_check(state: AutoState) -> str | Send:
    """A method starts from the pages already chosen, and ORCA from the best answer as its thinker's."""
    fresh = {**handover(state), **blank_findings()}
    if state["last"] == "orca":
        steps = state["reasoning"] if same(state["answer"] or "", state["readings"][0]["answer"]) else []
        known = {"reasoning": steps, "thinker_answer": state["answer"], "answer": state["answer"]}
        return Send("orca", {**fresh, **orca.BLANK, **known})
    return Send("mact", {**fresh, **mact.BLANK}) if state["last"] == "mact" else state["last"]
