"""The answerer, and the one agent that stands in for all four in an ablation."""

from docjury.nodes.asking import answer
from docjury.nodes.conversation import section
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
    (reply,) = await answer(desk, "answerer", words, view=BLIND, max_tokens=desk.settings.reader_tokens)
    return found(reply, desk.node)


async def solo(state: MactState, desk: Desk) -> Update:
    (reply,) = await answer(desk, "solo", desk.prompt("solo"), max_tokens=4 * desk.limits.reasoning_tokens)
    return found(reply, desk.node)
