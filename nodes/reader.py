"""The baselines: one reading, and a majority of sampled ones."""

from collections.abc import Sequence
from typing import Any

from docjury.documents.values import same
from docjury.nodes.asking import answer
from docjury.nodes.desk import Desk
from docjury.nodes.replies import Reasoned
from docjury.nodes.state import State, Update
from docjury.nodes.view import View


async def read(desk: Desk, view: View, **options: Any) -> list[Reasoned]:
    return await answer(
        desk, "reader", desk.prompt("reader"), view=view, max_tokens=desk.settings.reader_tokens, **options
    )


def found(reply: Reasoned, by: str) -> Update:
    """The update that makes a reply the current answer."""
    return {"answer": reply.answer, "readings": [reply.reading(by)], "calculations": reply.calculations()}


def votes_for(choice: str, answers: Sequence[str]) -> int:
    return sum(same(choice, other) for other in answers)


async def reader(state: State, desk: Desk) -> Update:
    (reply,) = await read(desk, View(text=bool(desk.settings.page_text)))
    return found(reply, desk.node)


async def voters(state: State, desk: Desk) -> Update:
    vote = desk.settings.vote
    replies = await read(
        desk, View(text=bool(desk.settings.page_text)), n=vote.n, temperature=vote.temperature
    )
    answers = [reply.answer for reply in replies]
    winner = max(replies, key=lambda reply: (votes_for(reply.answer, answers), reply.probability or 0))
    votes = votes_for(winner.answer, answers)
    return {
        **found(winner, desk.node),
        "readings": [reply.reading(desk.node) for reply in replies],
        "doubt": None if 2 * votes > vote.n else f"Only {votes} of {vote.n} samples gave this answer.",
    }
