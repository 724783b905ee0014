"""The check in code: weigh every answer so far against the page, keep the best, and decide what is next."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from langgraph.types import Overwrite, Send

from docjury.nodes.auto.state import AutoState
from docjury.nodes.auto.ways import Standings, next_way
from docjury.nodes.mact import state as mact
from docjury.nodes.orca import state as orca
from docjury.nodes.search.coverage import covered
from docjury.runtime.case import case_of, ruling_on
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update, blank_findings, handover
from docjury.values.text import same
from docjury.verify.abstention import abstains
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import BY_SIGHT, Case
from docjury.verify.questions.confidence import confidence, signals
from docjury.verify.questions.likeness import agree
from docjury.verify.questions.ruling import Ruling


def _candidates(case: Case, ruling: str | None) -> list[str]:
    """The distinct answers. A method's own spelling comes first, since its sanity check has seen it."""
    answers: list[str] = []
    for answer in [ruling, case.upheld, *(reading["answer"] for reading in case.answers)]:
        if answer and not any(same(answer, known) for known in answers):
            answers.append(answer)
    return answers


def _with_cited_pages_shown(state: AutoState) -> Update:
    """An answer on a page that came as text alone gets that page shown. Readers who lacked it have no say."""
    if not (beside := state.get("beside")):
        return {}
    answers = {reading["answer"] for reading in state["readings"]}
    places = (one.place for answer in sorted(answers) for one in ruling_on(answer, state).cited)
    cited = list(dict.fromkeys(place.cell.page.number for place in places))
    pages, room = list(dict.fromkeys([*cited, *state["shown"], *beside])), len(state["shown"])
    heard = [
        one for one in state["readings"] if not (abstains(one["answer"]) and one.get("given") in BY_SIGHT)
    ]
    if len(heard) == len(state["readings"]) or all(abstains(one["answer"]) for one in heard):
        return {}
    moved = set(pages[:room]) != set(state["shown"])
    moves = {"shown": pages[:room], "beside": pages[room:], "covered": sorted(covered(state))}
    return {"readings": heard} | (moves if moved else {})


def _votes(said: str, case: Case) -> int:
    return sum(agree(said, one["answer"]) for one in case.answers)


def _best_first(rulings: Mapping[str, Ruling | None], sureness: Mapping[str, float], case: Case) -> list[str]:
    def strength(said: str) -> tuple[int, bool, float]:
        """A veto or a missing place ranks an answer lower, and so does a debate that it lost."""
        ruling = rulings[said]
        return (max(ruling.rank, 1) if ruling else 0), same(said, case.upheld or ""), sureness.get(said, 0)

    order = sorted(rulings, key=strength, reverse=True)
    absence = next((said for said in order if not rulings[said]), None)
    # Absence has no place on the page to point at, so it takes more readers than the best answer has. Against an
    # answer that is printed and has no veto, one of them must have had the page's text.
    had_the_text = any(abstains(one["answer"]) and one.get("given") not in BY_SIGHT for one in case.answers)
    if (
        absence
        and _votes(absence, case) > _votes(order[0], case)
        and strength(order[0])[0] < (4 if had_the_text else 2)
        and not strength(order[0])[1]
    ):
        order = [absence, *order]
    return order


def _of_the_method(state: AutoState) -> tuple[str | None, str | None]:
    """The answer on which ORCA or MACT has just ended, and the last on which either ended without a doubt."""
    ended_on = state["answer"] if state["last"] in ("orca", "mact") else None
    return ended_on, ended_on if ended_on and not state["doubt"] else state["upheld"]


def _weigh(state: AutoState, context: AgentContext) -> Update:
    ended_on, upheld = _of_the_method(state)
    case = replace(case_of(state, context.space.store), upheld=upheld)
    calibration = context.settings.calibration_for("auto")
    rulings = {said: assess(said, case) for said in _candidates(case, ended_on)}
    known = {said: signals(said, ruling, case) for said, ruling in rulings.items() if ruling}
    sureness = {said: confidence(values, calibration) for said, values in known.items()}

    order = _best_first(rulings, sureness, case)
    standings = Standings(
        {said: rulings[said] for said in order}, sureness.get(next(iter(order), ""), 0), case
    )
    best, least = standings.best, max(context.settings.auto.sure, calibration.threshold)
    sure = (
        _votes(best, case) >= 2
        if best in rulings and not rulings[best]
        else standings.ruling.basis is not None and standings.confidence >= least
    )
    way = {"last": "done"} if sure or state["spent"] else next_way(state, context, standings)
    if not order:
        return way
    is_contested = "orca" in state["tried"] or (ended_on and same(best, ended_on))
    return way | {
        "answer": best,
        "doubt": state["doubt"] if is_contested and not sure else None,
        "upheld": upheld,
        "candidates": {said: values | {"confidence": sureness[said]} for said, values in known.items()},
        "sure": sure,
    }


@agent(even_if_halted=True)
async def check(state: AutoState, context: AgentContext) -> Update:
    moved = await asyncio.to_thread(_with_cited_pages_shown, state)
    update = await asyncio.to_thread(_weigh, cast(AutoState, state | moved), context)
    if moved:
        update |= moved | {"readings": Overwrite(moved["readings"])}
    return update if update["last"] == "done" else update | {"tried": [*state["tried"], update["last"]]}


def after_check(state: AutoState) -> str | Send:
    """A method starts from the pages already chosen, and ORCA with a debate between the two best answers."""
    if state["last"] not in ("orca", "mact"):
        return state["last"]
    known = {key: state.get(key, []) for key in ("sources", "chosen_labels")}
    fresh = {**blank_findings(), **handover(state), **known}
    if state["last"] == "mact":
        return Send("mact", {**fresh, **mact.BLANK})
    best = orca.Finding(specialist="other", notes="", answer=state["answer"] or "")
    sides = {"answer": best["answer"], "expert_answer": best["answer"], "alternative": state.get("other")}
    return Send(
        "orca", {**fresh, **orca.BLANK, **sides, "findings": [best], "calculations": state["calculations"]}
    )
