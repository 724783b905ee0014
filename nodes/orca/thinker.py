"""Stage 1: a reasoning path and a first answer."""

from docjury.nodes.asking import reason
from docjury.nodes.desk import Desk
from docjury.nodes.orca.state import OrcaState
from docjury.nodes.reader import found
from docjury.nodes.state import Update


async def thinker(state: OrcaState, desk: Desk) -> Update:
    reply = await reason(desk, "thinker", desk.prompt("thinker"))
    return {"reasoning": reply.steps, "thinker_answer": reply.answer, **found(reply, desk.node)}
