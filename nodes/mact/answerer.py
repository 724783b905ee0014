"""The answerer, and the one agent that stands in for all four in an ablation."""

import asyncio
import re
from dataclasses import replace

from docjury.nodes.common.reader import found
from docjury.nodes.mact.executor import calculations_in, last_answer, sources_cited
from docjury.nodes.mact.judge import flagged
from docjury.nodes.mact.path_agent import path_agent
from docjury.nodes.mact.state import MactState, PathState
from docjury.nodes.mact.transcript import transcript
from docjury.prompts import phrase
from docjury.runtime.answers.short_answer import is_wordy
from docjury.runtime.case import ruling_on
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_answers
from docjury.runtime.messages import section
from docjury.runtime.node import agent
from docjury.runtime.parsing import Reasoned
from docjury.runtime.state import Update, settings_of
from docjury.runtime.view import BLIND
from docjury.values.text import same


def _mistakes(state: PathState) -> str:
    """The last attempt is the execution, so a mistake that still stands is told apart from the earlier ones."""
    wrong, verdict = state["wrong"], state["verdict"]
    earlier, standing = (wrong[:-1], wrong[-1]["mistake"]) if verdict and flagged(verdict) else (wrong, "")
    segments = "\n\n".join(phrase("wrong_segment", **item) for item in earlier)
    return section("uncorrected_heading", standing) + section("wrong_segments_heading", segments)


def _better_supported(reply: Reasoned, state: PathState) -> str | None:
    """The execution's own result, if the page supports that better than the reply of the answerer, who is blind."""
    worked = last_answer(state)
    if not worked or same(worked, reply.answer):
        return None
    sums = [*calculations_in(state), *reply.calculations()]
    theirs, ours = (ruling_on(answer, state, sums, sources_cited(state)) for answer in (reply.answer, worked))
    return worked if ours.rank > theirs.rank and not is_wordy(worked, state["question"]) else None


@path_agent(when=lambda state: settings_of(state).mact.answerer)
async def answerer(state: PathState, context: AgentContext) -> Update:
    words = context.prompt("answerer", execution=transcript(state["execution"]), mistakes=_mistakes(state))
    options = context.aids.concluding(context.space.prompts, state["execution"][-1]["result"] or "")
    (reply,) = await generate_answers(context, "answerer", words, view=BLIND, **options)
    if worked := await asyncio.to_thread(_better_supported, reply, state):
        context.notes.append(
            f"The page supports the executor's result better than the answerer's {reply.answer!r}, so it stays."
        )
        reply = replace(reply, answer=worked, probability=None, weakest=None)
    elif printed := re.fullmatch(rf"[^\d(-]{{0,4}}({re.escape(reply.answer)}\.0+)", last_answer(state) or ""):
        reply = replace(reply, answer=printed[1])  # The page prints `30.00`, and not `30`.
    return found(reply, context.node)


@agent()
async def solo(state: MactState, context: AgentContext) -> Update:
    (reply,) = await generate_answers(
        context, "solo", context.prompt("solo"), max_tokens=4 * context.limits.reasoning_tokens
    )
    return found(reply, context.node)
