"""Sending a reader's mistakes back to it."""

import asyncio
import json
from collections.abc import Sequence

from docjury.documents.types import WHOLE_PAGE, Evidence, clipped, union
from docjury.nodes.extract.asking import Reader, read_share
from docjury.nodes.extract.crashes import contained
from docjury.nodes.extract.judging import judged
from docjury.nodes.extract.mistakes import Mistake, is_better, mistakes_in
from docjury.nodes.extract.shares import Share
from docjury.nodes.extract.state import DocumentState, SentBack, judge_of, region_of
from docjury.records.reading import Reading
from docjury.runtime.context import AgentContext
from docjury.runtime.node import agent
from docjury.runtime.state import Update
from docjury.serving.profiles import CROPS_PER_PROMPT
from docjury.verify.findings import Judgement
from docjury.verify.meanings import text_of
from docjury.verify.text_index import letters_of

_MOST_MISTAKES = 8
_MARGIN = 0.02
_TALLEST_BAND = 0.5


def _share_with(mistake: Mistake, shares: Sequence[Share]) -> int | None:
    page = mistake.places[0].cell.page.number if mistake.places else None
    given = json.dumps(mistake.given)[1:-1]
    own = [at for at, one in enumerate(shares) if one["reading"] and mistake.name in one["names"]]
    return max(
        own,
        key=lambda at: (given in json.dumps(shares[at]["reading"]), page in shares[at]["pages"]),
        default=None,
    )


def to_send_back(state: DocumentState, judgement: Judgement) -> SentBack | None:
    """Those mistakes of one share that its reader has not been told of. A share that it did not mend is left alone."""
    told = {text for one in state["told"] for text in one["mistakes"]}
    settled = {one["share"] for one in state["told"] if not one["was_kept"]}
    by_share: dict[int, dict[str, Mistake]] = {}
    for mistake in mistakes_in(judgement):
        at = None if mistake.text in told else _share_with(mistake, state["shares"])
        if at is not None and at not in settled:
            by_share.setdefault(at, {})[mistake.text] = mistake
    if not by_share:
        return None
    at, own = next(iter(by_share.items()))
    shown = list(own.values())[:_MOST_MISTAKES]
    lines = {place.cell: place.cell.neighbours for one in shown for place in one.places}
    return SentBack(
        share=at,
        mistakes=[one.text for one in shown],
        quotes=[one.quote for one in shown if one.quote],
        places=[
            Evidence(page=cell.page.number, box=list(union(one.box for one in line)), quote="")
            for cell, line in lines.items()
            if cell.page.number in state["shares"][at]["pages"]
        ],
        was_kept=False,
    )


def _enlargements(state: DocumentState, context: AgentContext, places: Sequence[Evidence]) -> tuple[str, ...]:
    """The band of each page that holds these lines, unless that is most of it."""
    crops, (left, _, right, _) = [], region_of(state) or WHOLE_PAGE
    for page in dict.fromkeys(place["page"] for place in places):
        _, top, _, bottom = union(clipped(place["box"]) for place in places if place["page"] == page)
        if bottom - top < _TALLEST_BAND:
            crops.append((page, (left, top - _MARGIN, right, bottom + _MARGIN)))
    store, sha = context.space.store, state["source"]["sha256"]
    return tuple(store.crop(sha, *crop, context.space.page_size) for crop in crops[:CROPS_PER_PROMPT])


def _with_copies_marked(state: DocumentState, earlier: Share, share: Share, quotes: Sequence[str]) -> Share:
    """A value that is new to its reader, and that a mistake has quoted, may be a copy of that quote."""
    judge, reading = judge_of(state), Reading.model_validate(share["reading"])
    before, now = judge.locate(Reading.model_validate(earlier["reading"])), judge.locate(reading)
    own = {
        (claim.key.name, before.meanings[claim.key])
        for claim in before.claims
        if not claim.citation.is_copied
    }
    citations, quoted = dict(reading.citations), list(map(letters_of, quotes))
    for claim in now.claims:
        place = now.places.get(claim.key)
        letters = letters_of(place.text if place else text_of(claim.given))
        is_new = not claim.is_empty and (claim.key.name, now.meanings[claim.key]) not in own
        if is_new and any(letters in quote for quote in quoted):
            citations[claim.path] = claim.citation.model_copy(update={"is_copied": True})
    marked = reading.model_copy(update={"citations": citations})
    return Share(**{**share, "reading": marked.model_dump(mode="json")})


def _mended(state: DocumentState, sent: SentBack, read: Sequence[Share]) -> list[Share] | None:
    """The shares with the new reading in the place of the earlier one, if that makes the record better."""
    at, shares = sent["share"], state["shares"]
    if any(one["reading"] is None for one in read) or list(read) == [shares[at]]:
        return None
    quotes = [quote for one in (*state["told"], sent) for quote in one["quotes"]]
    marked = (_with_copies_marked(state, shares[at], one, quotes) for one in read)
    mended = [*shares[:at], *marked, *shares[at + 1 :]]
    return mended if is_better(judged(state), judged(state | {"shares": mended})) else None


@agent(when=lambda state: state.get("sent_back"))
@contained
async def correction(state: DocumentState, context: AgentContext) -> Update:
    sent = state["sent_back"]
    assert sent
    crops = await asyncio.to_thread(_enlargements, state, context, sent["places"])
    read = await read_share(
        context, Reader(), state["shares"][sent["share"]], "\n".join(sent["mistakes"]), crops
    )
    mended = await asyncio.to_thread(_mended, state, sent, read)
    return {"shares": mended or state["shares"], "told": [*state["told"], sent | {"was_kept": bool(mended)}]}
