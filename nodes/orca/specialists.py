"""Stage 2's second half: nine specialists, each reading after the one before."""

from functools import partial

from docjury.nodes.asking import reason
from docjury.nodes.conversation import numbered
from docjury.nodes.desk import Desk
from docjury.nodes.node import Node, agent
from docjury.nodes.orca.masking import mask
from docjury.nodes.orca.state import Finding, OrcaState
from docjury.nodes.orca.stress import face_challenge
from docjury.nodes.reader import found
from docjury.nodes.replies import without_answer
from docjury.nodes.state import Update


def line_up(state: OrcaState) -> list[str]:
    """The specialists in their order. With the router off, the general one reads alone."""
    return state["order"] or ["other"]


def _shared_reasoning(state: OrcaState, desk: Desk) -> list[str]:
    """The thinker's steps without any statement of its final answer, then masked."""
    steps = list(filter(None, map(without_answer, state["reasoning"])))
    orca = desk.settings.orca
    return mask(steps, state["thinker_answer"] or "", orca.mask_threshold) if orca.masking else steps


async def _read(kind: str, state: OrcaState, desk: Desk) -> Update:
    if state["stress"]:
        return await face_challenge(kind, state, desk)
    last = len(state["findings"]) + 1 == len(line_up(state))
    steps = _shared_reasoning(state, desk) if last else []
    context = []
    if state["findings"]:
        before = state["findings"][-1]
        notes = f"{before['notes']}\n{before['answer']}".strip()
        context.append(desk.prompt("specialist_notes", specialist=before["specialist"], notes=notes))
    if steps:
        context.append(desk.prompt("specialist_reasoning", steps=numbered(steps)))
    role = f"{kind}_specialist"
    reply = await reason(
        desk, role, desk.prompt(role, context="".join(f"\n{part}\n" for part in context if part))
    )
    finding = Finding(specialist=kind, notes="\n".join(reply.steps), answer=reply.answer)
    update: Update = {"findings": [*state["findings"], finding]}
    if last:
        update |= {"masked_reasoning": steps, "expert_answer": reply.answer, **found(reply, role)}
    return update


def specialist(kind: str) -> Node:
    return agent(partial(_read, kind), f"{kind}_specialist")


def dispatch(state: OrcaState) -> None:
    """A junction that changes nothing. Its edges lead to and from the nine specialists."""
