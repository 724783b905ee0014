"""Stage 3: a challenger probes the specialist's answer, and an evaluator says whether it held."""

from docjury.documents.values import same
from docjury.nodes.asking import choose, reason, say
from docjury.nodes.conversation import section
from docjury.nodes.desk import Desk
from docjury.nodes.orca.state import OrcaState, StressTurn
from docjury.nodes.state import Update
from docjury.nodes.view import BLIND


def _earlier(state: OrcaState) -> str:
    turns = [f"Follow-up: {t['follow_up']}\nReply: {t['reply']}" for t in state["stress"] if "verdict" in t]
    return section("Earlier:", "\n".join(turns))


def _amend(state: OrcaState, more: StressTurn) -> Update:
    return {"stress": [*state["stress"][:-1], {**state["stress"][-1], **more}]}


async def challenger(state: OrcaState, desk: Desk) -> Update:
    words = desk.prompt("challenger", answer=state["expert_answer"], earlier=_earlier(state))
    (reply,) = await say(desk, "challenger", words)
    return {"stress": [*state["stress"], StressTurn(follow_up=reply.text.strip())]}


async def face_challenge(kind: str, state: OrcaState, desk: Desk) -> Update:
    words = desk.prompt(
        "stress_reply",
        specialist=kind,
        answer=state["expert_answer"],
        earlier=_earlier(state),
        follow_up=state["stress"][-1]["follow_up"],
    )
    reply = await reason(desk, f"{kind}_specialist", words)
    return _amend(state, {"reply": "\n".join(reply.steps) or reply.answer, "answer": reply.answer})


async def evaluator(state: OrcaState, desk: Desk) -> Update:
    turn, held = state["stress"][-1], state["expert_answer"] or ""
    words = desk.prompt(
        "evaluator", answer=held, follow_up=turn["follow_up"], reply=turn["reply"], revised=turn["answer"]
    )
    verdict, probabilities = await choose(desk, "evaluator", words, ("pass", "fail"), view=BLIND)
    return _amend(
        state, {"verdict": verdict if same(held, turn["answer"]) else "fail", "probabilities": probabilities}
    )
