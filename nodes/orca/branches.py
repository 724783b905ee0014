"""ORCA's branches, as pure functions of the state."""

from typing import Literal

from docjury.nodes.orca.debate import differs
from docjury.nodes.orca.state import OrcaState, debates, line_up, orca_settings, stress_tests


def at_the_start(state: OrcaState) -> Literal["question", "two_answers"]:
    return "two_answers" if state["alternative"] else "question"


def after_orchestrator(state: OrcaState) -> str:
    """The next specialist's node, until each has read."""
    waiting = line_up(state)[len(state["findings"]) :]
    return f"{waiting[0]}_specialist" if waiting else "all_have_read"


def after_compare(state: OrcaState) -> Literal["agree", "disagree"]:
    forced = orca_settings(state).force_debate and state["expert_answer"] is not None
    return "agree" if state["agreed"] and not forced else "disagree"


def after_evaluator(state: OrcaState) -> Literal["next_turn", "pass", "fail"]:
    orca = orca_settings(state)
    if not state["stress"] and not stress_tests(state):
        return "pass" if orca.lite else "fail"
    if state["stress"][-1]["verdict"] == "fail" or orca.force_debate:
        return "fail"
    return "next_turn" if len(state["stress"]) < orca.stress_turns else "pass"


def after_antithesis(state: OrcaState) -> Literal["no_alternative", "alternative", "argument"]:
    if not debates(state):
        return "no_alternative"
    if state["debate"]:
        return "argument"
    contested = differs(state["alternative"] or "", state["expert_answer"] or "")
    return "alternative" if contested or orca_settings(state).force_debate else "no_alternative"


def after_debate_judge(state: OrcaState) -> Literal["continue", "convinced", "undecided"]:
    if state["debate"][-1]["verdict"] != "continue":
        return "convinced"
    return "continue" if len(state["debate"]) < orca_settings(state).debate_turns else "undecided"
