"""The check in code: weigh every answer so far against the page, keep the best, and decide what is next."""

import asyncio
from dataclasses import replace
from typing import cast

from langgraph.types import Send

from docjury.nodes.auto.state import AutoState
from docjury.nodes.auto.ways import next_way, options_among
from docjury.nodes.mact import state as mact
from docjury.nodes.orca import state as orca
from docjury.nodes.search.coverage import covered
from docjury.runtime.case import case_of, standing_of, verdict_on
from docjury.runtime.context import AgentContext
from docjury.runtime.langgraph_internals import overwrite
from docjury.runtime.node import agent
from docjury.runtime.state import Update, blank_findings, handover
from docjury.values.text import same
from docjury.verify.abstention import NOT_FOUND, abstains
from docjury.verify.answers.types import BY_SIGHT, Case, Verdict
from docjury.verify.answers.verdict import verify


def _candidates(case: Case, ruling: str | None) -> list[str]:
    """The distinct answers. A method's own spelling comes first, since its sanity check has seen it."""
    answers: list[str] = []
    for answer in [ruling, case.upheld, *(reading["answer"] for reading in case.readings)]:
        if answer and not any(same(answer, known) for known in answers):
            answers.append(answer)
    return answers


def _strength(verdict: Verdict) -> tuple[bool, ...]:
    """An answer that rests on the page without a veto comes first, and among those one that code witnesses."""
    witnessed = verdict.stands and verdict.finding.witness is not None
    return verdict.answer is not None, verdict.status == "answered", witnessed, verdict.stands


def _brought_into_sight(state: AutoState, context: AgentContext) -> Update:
    """An answer on a page that came as text alone gets that page shown. Readers who lacked it have no say."""
    if not (beside := state.get("beside")):
        return {}
    answers = {reading["answer"] for reading in state["readings"]}
    supports = [standing_of(answer, [], state, context.space.store).support for answer in sorted(answers)]
    cited = list(dict.fromkeys(item["page"] for support in supports for item in support.evidence))
    pages, room = list(dict.fromkeys([*cited, *state["shown"], *beside])), len(state["shown"])
    heard = [
        one for one in state["readings"] if not (abstains(one["answer"]) and one.get("given") in BY_SIGHT)
    ]
    if len(heard) == len(state["readings"]) or all(abstains(one["answer"]) for one in heard):
        return {}
    moved = set(pages[:room]) != set(state["shown"])
    places = {"shown": pages[:room], "beside": pages[room:], "covered": sorted(covered(state))}
    return {"readings": heard} | (places if moved else {})


def _weigh(state: AutoState, context: AgentContext) -> Update:
    case = case_of(state, context.space.store)
    if context.aids.field_is_absent(case.question, case.pages):
        return {"answer": NOT_FOUND, "doubt": None, "sure": True, "last": "done"}
    ruling = state["answer"] if state["last"] in ("orca", "mact") else None
    upheld = ruling if ruling and not state["doubt"] else state["upheld"]
    case = replace(case, upheld=upheld)
    answers, calibration = _candidates(case, ruling), context.settings.calibration_for("auto")
    if not answers:
        return {"last": next_way(state, context, case, verify(None, case, calibration), 0)}

    verdicts = {answer: verify(answer, case, calibration) for answer in answers}
    best = max(answers, key=lambda answer: (*_strength(verdicts[answer]), verdicts[answer].confidence))
    absences = [answer for answer in answers if verdicts[answer].answer is None]
    absent = sum(map(case.agreeing, absences))
    # Absence has no place on the page to point at, so it takes more readers than the best answer has.
    if absent > case.agreeing(best) and not same(best, upheld or "") and verdicts[best].status != "answered":
        best = absences[0]
    verdict = verdict_on(best, case, state, context.space.store, calibration)
    sure = verdict.status == "answered" and verdict.confidence >= context.settings.auto.sure
    sure, options = sure or (verdict.answer is None and absent >= 2), options_among(verdicts)
    way = "done" if sure else next_way(state, context, case, verdict, len(options))
    contested = ruling and (same(best, ruling) or state["last"] == "orca")
    return {
        "answer": best,
        "doubt": state["doubt"] if contested else None,
        "upheld": upheld,
        "candidates": {answer: v.signals | {"confidence": v.confidence} for answer, v in verdicts.items()},
        "options": options,
        "sure": sure,
        "last": "done" if state["spent"] else way,
    }


@agent(even_if_halted=True)
async def check(state: AutoState, context: AgentContext) -> Update:
    moved = await asyncio.to_thread(_brought_into_sight, state, context)
    update = await asyncio.to_thread(_weigh, cast(AutoState, state | moved), context)
    if moved:
        update |= moved | {"readings": overwrite(moved["readings"])}
    return update if update["last"] == "done" else update | {"tried": [*state["tried"], update["last"]]}


def after_check(state: AutoState) -> str | Send:
    """A method starts from the pages already chosen, and ORCA from the best answer as its thinker's."""
    fresh = {**handover(state), **blank_findings()}
    if state["last"] == "orca":
        steps = state["reasoning"] if same(state["answer"] or "", state["readings"][0]["answer"]) else []
        known = {"reasoning": steps, "thinker_answer": state["answer"], "answer": state["answer"]}
        return Send("orca", {**fresh, **orca.BLANK, **known})
    return Send("mact", {**fresh, **mact.BLANK}) if state["last"] == "mact" else state["last"]
