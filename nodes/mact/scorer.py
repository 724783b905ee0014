"""The process reward, by the VisualPRM protocol."""

from collections.abc import Sequence

from docjury.nodes.asking import choose
from docjury.nodes.conversation import assistant, user
from docjury.nodes.desk import Desk
from docjury.nodes.errors import UnusableReply
from docjury.nodes.view import View


async def process_reward(desk: Desk, steps: Sequence[str], view: View) -> float:
    """P(+) for the last of `steps`. Each step is a user's turn, and every earlier one was answered with +."""
    first, *later = steps
    turns = [message for step in later for message in (assistant("+"), user(step))]
    try:
        _, chances = await choose(
            desk, "scorer", f"{desk.prompt('scorer')}\n\n{first}", "+-", view=view, turns=turns
        )
    except UnusableReply as error:
        desk.notes.append(f"{error} That candidate scored 0.")
        return 0.0
    return chances["+"]
