"""The answerer, and the one agent that stands in for all four in an ablation."""

from docjury.nodes.asking import answer
from docjury.nodes.conversation import assistant, section
from docjury.nodes.desk import Desk
from docjury.nodes.mact.state import MactState, PathState
from docjury.nodes.mact.transcript import transcript
from docjury.nodes.reader import found
from docjury.nodes.state import Update
from docjury.nodes.view import BLIND


async def answerer(state: PathState, desk: Desk) -> Update:
    mistakes = "\n\n".join(f"{item['segment']}\nMistake: {item['mistake']}" for item in state["wrong"])
    words = desk.prompt(
        "answerer",
        execution=transcript(state["execution"]),
        mistakes=section("Attempts that the judge found wrong:", mistakes),
    )
    turns, limit = [], desk.settings.reader_tokens
    if desk.limits.two_turns:  # Such a model solves a problem afresh, unless it is ending its own solution.
        turns = [assistant(f"{state['execution'][-1]['result']}\n{desk.prompt('answerer_cue')}")]
        limit = desk.limits.answer_tokens
    (reply,) = await answer(desk, "answerer", words, view=BLIND, turns=turns, max_tokens=limit)
    return found(reply, desk.node)


async def solo(state: MactState, desk: Desk) -> Update:
    (reply,) = await answer(desk, "solo", desk.prompt("solo"), max_tokens=4 * desk.limits.reasoning_tokens)
    return found(reply, desk.node)
