"""ORCA's branches, as pure functions of the state."""

from typing import Literal

from docjury.documents.values import same
from docjury.nodes.orca.debate import differs
from docjury.nodes.orca.specialists import line_up
from docjury.nodes.orca.state import OrcaState
from docjury.nodes.replies import abstains
from docjury.nodes.state import settings_of

Finish = Literal["sanity_checker", "done"]


def finish(state: OrcaState) -> Finish:
    wanted = settings_of(state).orca.sanity_checker and not abstains(state["answer"] or "")
    return "sanity_checker" if wanted else "done"


def after_thinker(state: OrcaState) -> Literal["router", "dispatch"] | Finish:
    orca = settings_of(state).orca
    if not orca.specialists:
        return finish(state)
    return "router" if orca.router else "dispatch"


def begin(state: OrcaState) -> Literal["thinker", "router", "dispatch"] | Finish:
    """A reading that was handed over stands in for the thinker's."""
    return (
        "thinker" if settings_of(state).orca.thinker and not state["thinker_answer"] else after_thinker(state)
    )


def after_router(state: OrcaState) -> Literal["orchestrator", "dispatch"]:
    return "orchestrator" if len(state["order"]) > 1 and settings_of(state).orca.orchestrator else "dispatch"


def _contest(state: OrcaState) -> Literal["antithesis"] | Finish:
    return "antithesis" if settings_of(state).orca.debate else finish(state)


def after_dispatch(state: OrcaState) -> str:
    """The next specialist or, once the last has answered, the stage that its answer calls for."""
    order, orca = line_up(state), settings_of(state).orca
    if len(state["findings"]) < len(order):
        return f"{order[len(state['findings'])]}_specialist"
    if state["stress"]:
        return "evaluator" if "answer" in state["stress"][-1] else f"{order[-1]}_specialist"
    first, expert = state["thinker_answer"], state["expert_answer"] or ""
    agreed = first is not None and (same(first, expert) or (abstains(first) and abstains(expert)))
    if orca.lite or (agreed and not orca.force_debate):
        return finish(state)
    return "challenger" if orca.stress_test else _contest(state)


def after_evaluator(state: OrcaState) -> Literal["challenger", "antithesis"] | Finish:
    orca = settings_of(state).orca
    if state["stress"][-1]["verdict"] == "fail" or orca.force_debate:
        return _contest(state)
    return "challenger" if len(state["stress"]) < orca.stress_turns else finish(state)


def after_antithesis(state: OrcaState) -> Literal["antithesis", "thesis"] | Finish:
    if state["debate"]:
        return "thesis"
    contested = differs(state["alternative"] or "", state["expert_answer"] or "")
    return "antithesis" if contested or settings_of(state).orca.force_debate else finish(state)


def after_judge(state: OrcaState) -> Literal["antithesis"] | Finish:
    undecided = state["debate"][-1]["verdict"] == "continue"
    return (
        "antithesis"
        if undecided and len(state["debate"]) < settings_of(state).orca.debate_turns
        else finish(state)
    )
