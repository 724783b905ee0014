"""A witness for the characters alone: a reader copies the cited place from an enlargement, without any text."""

import asyncio
from collections.abc import Sequence

from docjury.documents.types import clipped
from docjury.errors import UnusableReply
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text, together
from docjury.runtime.state import Update
from docjury.runtime.view import View
from docjury.verify.places import Place

_MOST_PLACES = 4


def _enlarged(place: Place, context: AgentContext) -> str:
    left, top, right, bottom = place.box
    margin = min(bottom - top, 0.02) / 4
    box = clipped((left - 2 * margin, top - margin, right + 2 * margin, bottom + margin))
    sha = context.state["source"]["sha256"]
    return context.space.store.crop(sha, place.cell.page.number, box, context.space.page_size)


async def _copy(place: Place, context: AgentContext) -> str:
    view = View(images=False, text=False, attachments=(await asyncio.to_thread(_enlarged, place, context),))
    limit = context.limits.answer_tokens + len(place.text)
    (reply,) = await generate_text(
        context, "reader", context.prompt("proofread"), view=view, max_tokens=limit
    )
    return reply.text.strip()


async def copy_places(places: Sequence[Place], context: AgentContext) -> Update:
    """A transcript of each place that an answer cites. It is no reading, and cannot become the answer."""
    try:
        copies = await together(_copy(place, context) for place in places[:_MOST_PLACES])
    except UnusableReply as error:
        context.notes.append(f"proofread: {error}")
        return {}
    return {"transcripts": copies}
