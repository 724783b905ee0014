"""The executor: each visit carries out one step of the plan, in several ways, and keeps the best."""

import asyncio

from docjury.errors import UnusableReply
from docjury.nodes.mact.attempt import Attempt
from docjury.nodes.mact.path_agent import path_agent
from docjury.nodes.mact.planner import sampling
from docjury.nodes.mact.scorer import process_reward
from docjury.nodes.mact.state import PathState, Step
from docjury.nodes.mact.tools import Toolbox, requested
from docjury.nodes.mact.transcript import for_scoring
from docjury.runtime.answers.equations import confirmed_sums
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import together
from docjury.runtime.parsing import sources_in
from docjury.runtime.small_model import SmallModelAids
from docjury.runtime.state import Update, settings_of
from docjury.serving.protocol import Candidate
from docjury.values.calculator import Calculation
from docjury.verify.questions.case import Source
from docjury.verify.questions.likeness import differ


def finished(state: PathState) -> list[Step]:
    return [step for step in state["execution"] if step["result"] is not None]


def last_answer(state: PathState) -> str | None:
    """What the last finished step ends on, read as an answerer's reply would be."""
    if not (steps := finished(state)):
        return None
    return (
        SmallModelAids(settings_of(state))
        .parse(Candidate(steps[-1]["result"] or ""), state["question"])
        .answer
    )


def calculations_in(state: PathState) -> list[Calculation]:
    """What the calculator worked out or confirmed on this path."""
    turns = [turn for step in state["execution"] for turn in step["turns"]]
    called = [
        Calculation(expression=call["arguments"]["expression"], result=call["result"])
        for turn in turns
        for call in turn["tools"]
        if call["tool"] == "calculator" and not call["failed"]
    ]
    return called + [found for turn in turns for found in confirmed_sums(turn["text"]) if found not in called]


def sources_cited(state: PathState) -> list[Source]:
    return [one for step in state["execution"] for turn in step["turns"] for one in sources_in(turn["text"])]


@path_agent()
async def executor(state: PathState, context: AgentContext) -> Update:
    count = context.settings.mact.candidates
    # A verdict that is still standing sent the work back: all steps are executed again.
    again = state["verdict"] is not None
    done = [] if again else finished(state)

    async def attempt() -> Attempt:
        return Attempt(state, context, done, await asyncio.to_thread(Toolbox, context.space, state))

    async def candidate(reply: str) -> tuple[Step, Attempt] | UnusableReply:
        try:
            return await (own := await attempt()).completed(reply), own
        except UnusableReply as error:
            return error

    first = await attempt()
    if opening := again and context.aids.mended_opening(state["execution"][0]["turns"][-1]["text"]):
        replies = [await first.going_on_from(opening)]
    else:
        replies = await first.replies(n=count, **sampling(state, context, count > 1))
    replies = [requested(reply)[0] for reply in replies]
    ends = await together(map(candidate, dict.fromkeys(replies)))
    if not (whole := [end for end in ends if isinstance(end, tuple)]):
        raise next(end for end in ends if isinstance(end, UnusableReply))
    step, kept = whole[0]
    # Candidates that come to one result leave the scorer nothing to choose.
    if any(differ(step["result"] or "", other["result"] or "") for other, _ in whole):
        rewards = await together(
            process_reward(context, list(map(for_scoring, [*done, one])), own.view) for one, own in whole
        )
        step, kept = whole[rewards.index(max(rewards))]
        step["turns"][-1]["rewards"] = sorted(rewards, reverse=True)
    context.pages_read.update(kept.toolbox.pages_read)
    return {"execution": [*done, step], "attachments": list(kept.view.attachments), "verdict": None}
