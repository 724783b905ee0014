"""Reading the pages once, from one view. The baselines are one such reading, and a majority of sampled ones."""

from collections.abc import Sequence
from typing import Any

from docjury.errors import UnusableReply
from docjury.layout.pictures import pictures
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_answers
from docjury.runtime.node import agent
from docjury.runtime.parsing import Reasoned
from docjury.runtime.state import State, Update
from docjury.runtime.view import View
from docjury.search.excerpt import focus
from docjury.verify.questions.likeness import agree

_HALVES = ((0, 0, 1, 0.55), (0, 0.45, 1, 1))


async def read(
    context: AgentContext, view: View, *, role: str = "reader", remark: str = "", **options: Any
) -> list[Reasoned]:
    """`remark` is a block of the prompt, such as a mistake to avoid."""
    remark = remark or f"\n{phrase('zoom_note')}\n" * bool(view.attachments)
    return await generate_answers(
        context,
        role,
        context.prompt("reader", remark=remark),
        view=view,
        max_tokens=context.settings.reader_tokens,
        **options,
    )


def grounds(reply: Reasoned) -> Update:
    return {"calculations": reply.calculations(), "sources": reply.sources()}


def found(reply: Reasoned, by: str) -> Update:
    """The update that makes a reply the current answer."""
    return {"answer": reply.answer, "readings": [reply.reading(by)], **grounds(reply)}


async def look(context: AgentContext, by: str, view: View, **options: Any) -> Update:
    """One more reading. If its reply cannot be used, that is only noted."""
    try:
        (reply,) = await read(context, view, ask_again=True, **options)
    except UnusableReply as error:
        context.notes.append(f"{by}: {error}")
        return {}
    return found(reply, by)


def zoomed(state: State, context: AgentContext) -> View:
    """The pages without their text, and enlarged: the part that suits the question, or else the first's halves."""
    store, sha, size = context.space.store, state["source"]["sha256"], context.space.page_size
    for page in state["shown"]:
        text = store.text(sha, page)
        if region := focus(text, state["question"]) or next(iter(pictures(store, sha, text)), None):
            return View(text=False, attachments=(store.crop(sha, page, region, size),))
    return View(
        text=False, attachments=tuple(store.crop(sha, state["shown"][0], half, size) for half in _HALVES)
    )


def votes_for(choice: str, answers: Sequence[str]) -> int:
    return sum(agree(choice, other) for other in answers)


@agent()
async def reader(state: State, context: AgentContext) -> Update:
    (reply,) = await read(context, View(text=bool(context.settings.page_text)))
    return found(reply, context.node)


@agent("reader")
async def voting_reader(state: State, context: AgentContext) -> Update:
    vote = context.settings.vote
    replies = await read(
        context, View(text=bool(context.settings.page_text)), n=vote.n, temperature=vote.temperature
    )
    answers = [reply.answer for reply in replies]
    winner = max(replies, key=lambda reply: (votes_for(reply.answer, answers), reply.probability or 0))
    votes = votes_for(winner.answer, answers)
    return {
        **found(winner, context.node),
        "readings": [reply.reading(context.node) for reply in replies],
        "doubt": None if 2 * votes > vote.n else f"Only {votes} of {vote.n} samples gave this answer.",
    }
