"""The executor: each visit is one turn on the plan's current step."""

import asyncio
from typing import Any

from docjury.nodes.asking import say, together
from docjury.nodes.calculator import written_sums
from docjury.nodes.conversation import assistant, section
from docjury.nodes.desk import Desk
from docjury.nodes.mact.planner import last_mistake, sampling
from docjury.nodes.mact.scorer import process_reward
from docjury.nodes.mact.state import PathState, Step, ToolCall, Turn
from docjury.nodes.mact.tools import Toolbox, requested
from docjury.nodes.mact.transcript import transcript, work
from docjury.nodes.replies import labelled, reasoned
from docjury.nodes.state import Update, settings_of
from docjury.nodes.view import View
from docjury.serving.protocol import Candidate

_IMAGES_KEPT = 2


def finished(state: PathState) -> list[Step]:
    return [step for step in state["execution"] if step["result"] is not None]


def last_answer(state: PathState) -> str | None:
    """What the last finished step ends on, read as an answerer's reply would be."""
    steps, question = finished(state), state["question"] if settings_of(state).closing_figure else None
    return reasoned(Candidate(steps[-1]["result"] or ""), question).answer if steps else None


async def _with_exact_sums(desk: Desk, words: str, text: str, **options: Any) -> tuple[str, list[ToolCall]]:
    """Send the arithmetic that the executor did in its head through the calculator.

    At a wrong result the reply is cut, given the right one, and continued from there.
    """
    checked = 0
    for _ in range(desk.settings.mact.tool_turns):
        wrong = next((item for item in written_sums(text) if not item.right and item.start >= checked), None)
        if not wrong:
            break
        text = text[: wrong.start] + wrong.corrected
        checked = len(text)
        (more,) = (await desk.call("executor", words, turns=[assistant(text)], **options)).candidates
        if not more.fault:  # After a fault the reply ends at the right result, which is complete in itself.
            text += more.text if not more.text[:1].isdigit() else f" {more.text}"
    calls = [
        ToolCall(
            tool="calculator", arguments={"expression": c["expression"]}, result=c["result"], failed=False
        )
        for c in (item.calculation for item in written_sums(text))
    ]
    return text, calls


async def executor(state: PathState, desk: Desk) -> Update:
    mact = desk.settings.mact
    # A verdict that is still standing sent the work back: all steps are executed again.
    again = state["verdict"] is not None
    done = [] if again else finished(state)
    waiting = [] if again else state["execution"][len(done) :]
    turns = waiting[0]["turns"] if waiting else []
    goal, attachments = state["plan"][len(done)], [] if again else state["attachments"]
    out_of_turns = len(turns) >= mact.tool_turns

    toolbox = await asyncio.to_thread(Toolbox, desk.space, state)
    view = View(attachments=tuple(attachments))
    words = desk.prompt(
        "executor",
        tools=toolbox.describe(),
        mistake=last_mistake(state),
        done=section("The steps so far:", transcript(done)),
        step=goal,
        observations=section("Your work on this step so far:", work(turns))
        + (f"\n{desk.prompt('executor_last_turn')}\n" if out_of_turns and turns else ""),
    )
    limit = mact.step_tokens or desk.limits.reasoning_tokens
    options = sampling(state, desk, mact.candidates > 1)
    candidates = await say(desk, "executor", words, view=view, n=mact.candidates, max_tokens=limit, **options)
    texts, rewards = [candidate.text for candidate in candidates], []
    if mact.candidates > 1:
        earlier = [f"{step['goal']}\n{work(step['turns'])}" for step in done]
        lead = "\n".join(filter(None, [goal, work(turns)]))
        distinct = list(dict.fromkeys(texts))
        scores = await together(
            process_reward(desk, [*earlier, f"{lead}\n{text}"], view) for text in distinct
        )
        texts.sort(key=lambda text: -scores[distinct.index(text)])
        rewards = [scores[distinct.index(text)] for text in texts]

    text, wanted = requested(texts[0])
    if wanted and not out_of_turns:
        calls, result = [await asyncio.to_thread(toolbox.run, *call) for call in wanted], None
    else:
        text, calls = await _with_exact_sums(desk, words, text, view=view, max_tokens=limit)
        result = labelled(text, ["result"]).get("result") or text
    step = Step(goal=goal, turns=[*turns, Turn(text=text, tools=calls, rewards=rewards)], result=result)
    desk.pages_read.update(toolbox.pages_read)
    return {
        "execution": [*done, step],
        "attachments": [*attachments, *toolbox.images][-_IMAGES_KEPT:],
        "verdict": None,
    }
