"""The agreement test between stages 2 and 3. Most questions pass it, and skip to the sanity check."""

from docjury.nodes.orca.state import OrcaState, orca_settings
from docjury.runtime.case import ruling_on
from docjury.runtime.state import Update
from docjury.verify.questions.likeness import differ


def _veto(answer: str, state: OrcaState) -> Update:
    """Only a veto that names a rival gives the later stages something to argue."""
    ruling = ruling_on(answer, state) if orca_settings(state).vetoes else None
    if not (ruling and ruling.veto and ruling.rival):
        return {"veto": None, "rival": None}
    return {"veto": ruling.veto.detail, "rival": None if ruling.formula else ruling.rival.said}


def compare(state: OrcaState) -> Update:
    """Whether the last specialist gave the thinker's answer, and the page has no rival to it.

    It calls no model, and is no step of the path.
    """
    first, expert = state["thinker_answer"], state["expert_answer"]
    if expert is None:  # The specialists are switched off, so nobody contradicts the thinker.
        return {"agreed": True}
    alike = first is not None and not differ(first, expert)
    found = _veto(expert, state)
    return found | {"agreed": alike and not found["veto"]}
