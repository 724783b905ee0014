"""Stage 3: a challenger probes the specialist's answer, and an evaluator says whether it held."""

from docjury.nodes.common.reader import grounds
from docjury.nodes.orca.state import OrcaState, StressTurn, line_up, stress_tests
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_choice, generate_reasoned_answer, generate_text
from docjury.runtime.messages import section
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.runtime.view import BLIND
from docjury.verify.questions.likeness import differ


def _earlier(state: OrcaState) -> str:
    turns = [phrase("stress_turn", **t) for t in state["stress"] if "verdict" in t]
    return section("earlier_turns_heading", "\n".join(turns))


def _amend(state: OrcaState, more: StressTurn) -> Update:
    return {"stress": [*state["stress"][:-1], {**state["stress"][-1], **more}]}


@agent(when=stress_tests)
async def challenger(state: OrcaState, context: AgentContext) -> Update:
    words = context.prompt("challenger", answer=state["expert_answer"], earlier=_earlier(state))
    (reply,) = await generate_text(context, "challenger", words)
    return {"stress": [*state["stress"], StressTurn(follow_up=reply.text.strip())]}


def _is_challenged(state: OrcaState) -> bool:
    return bool(state["stress"]) and "verdict" not in state["stress"][-1]


@agent(lambda state: f"{line_up(state)[-1]}_specialist", when=_is_challenged)
async def specialist_reply(state: OrcaState, context: AgentContext) -> Update:
    """The last specialist faces the follow-up. The path shows this step under that specialist's name."""
    kind = line_up(state)[-1]
    words = context.prompt(
        "stress_reply",
        specialist=kind,
        answer=state["expert_answer"],
        earlier=_earlier(state),
        follow_up=state["stress"][-1]["follow_up"],
    )
    reply = await generate_reasoned_answer(context, f"{kind}_specialist", words)
    update = _amend(state, {"reply": "\n".join(reply.steps) or reply.answer, "answer": reply.answer})
    if not differ(reply.answer, state["expert_answer"] or ""):
        return update
    return update | {"readings": [reply.reading(context.node)], **grounds(reply)}


@agent(when=_is_challenged)
async def evaluator(state: OrcaState, context: AgentContext) -> Update:
    turn, held = state["stress"][-1], state["expert_answer"] or ""
    words = context.prompt(
        "evaluator", answer=held, follow_up=turn["follow_up"], reply=turn["reply"], revised=turn["answer"]
    )
    verdict, probabilities = await generate_choice(context, "evaluator", words, ("pass", "fail"), view=BLIND)
    # A specialist who holds to a vetoed answer proves nothing.
    stands = not differ(held, turn["answer"]) and not state.get("veto")
    return _amend(state, {"verdict": verdict if stands else "fail", "probabilities": probabilities})
