"""MACT's branches, as pure functions of the state."""

from typing import Literal

from langgraph.types import Send

from docjury.nodes.mact.executor import finished
from docjury.nodes.mact.judge import flagged
from docjury.nodes.mact.paths import fan_out
from docjury.nodes.mact.state import MactState, PathState
from docjury.nodes.state import settings_of


def begin(state: MactState) -> Literal["solo", "planner"] | list[Send]:
    mact = settings_of(state).mact
    if mact.single_agent:
        return "solo"
    return "planner" if mact.analogies else fan_out(state)


def after_choice(state: MactState) -> Literal["done"] | list[Send]:
    return fan_out(state) if state["chosen_path"] is None else "done"


def _conclude(state: PathState) -> Literal["answerer", "done"]:
    return "answerer" if settings_of(state).mact.answerer else "done"


def after_executor(state: PathState) -> Literal["executor", "judge", "answerer", "done"]:
    if len(finished(state)) < len(state["plan"]):
        return "executor"
    return "judge" if settings_of(state).mact.judge else _conclude(state)


def after_judge(state: PathState) -> Literal["planner", "executor", "answerer", "done"]:
    """Each flagged verdict adds a wrong segment, so one more than the cap means that it is spent."""
    verdict = state["verdict"]
    if not verdict or not flagged(verdict) or len(state["wrong"]) > settings_of(state).mact.corrections:
        return _conclude(state)
    return "planner" if verdict["flag_plan"] else "executor"
