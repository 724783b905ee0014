"""Asking for JSON of any schema, and getting all of it however often the reply is cut off.

A cut-off reply is taken back to its last whole item and continued. That is done without the constraint, which
every server would start again from the opening brace. Once the context is full, several pages are read one by
one, and a single page's reply is continued from its last few items alone.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from docjury.errors import ContextOverflow, RequestRefused, UnusableReply
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import FAULTS, another_sample
from docjury.runtime.json_room import room_for
from docjury.runtime.json_text import starts_over, whole_part, with_last_items
from docjury.runtime.messages import assistant
from docjury.runtime.view import View
from docjury.serving.protocol import Candidate, Fault

_MOST_CONTINUATIONS = 12
_MOST_ROOMS = 4
"""A reply that outgrows its pages by this factor, and the largest single reply too, is a loop."""
_ITEMS_SHOWN = 3
_FENCE = re.compile(r"\A\s*```\w*")


class NumberText(str):
    """A number of the JSON, as it was written."""


_NUMBERS_AS_TEXT = json.JSONDecoder(
    parse_float=NumberText, parse_int=NumberText, parse_constant=str, strict=False
)


@dataclass(frozen=True)
class PagesRead:
    pages: list[int]
    value: Any
    """An object or a list. Numbers stay text, with their zeros."""


class _Unfinished(Exception):
    def __init__(self, fault: Fault | None) -> None:
        self.fault = fault


class _TooManyPages(Exception):
    """They leave the reply no room in the context."""


@dataclass(frozen=True)
class _Asking:
    context: AgentContext
    role: str
    words: str
    schema: dict[str, Any]
    view: View
    room: int

    @property
    def _largest_reply(self) -> int:
        return self.context.limits.context // 3

    async def _call(self, words: str, room: int, **options: Any) -> tuple[Candidate, int]:
        """A reply, and how many tokens it took."""
        limit = min(room, self._largest_reply) + self.context.space.profile.thinking_allowance(self.role)
        reply = await self.context.call(self.role, words, view=self.view, max_tokens=limit, **options)
        return reply.candidates[0], reply.completion_tokens

    def _parsed(self, text: str) -> Any:
        """The value that the text opens with, or None. Without a constraint, remarks may follow it."""
        text = _FENCE.sub("", text).lstrip()
        try:
            value, end = _NUMBERS_AS_TEXT.raw_decode(text)
        except (ValueError, RecursionError):
            return None
        if text[end:].lstrip().startswith(tuple(',"[]{}')):
            return None  # It was closed too early, and rows may follow.
        kinds = {"object": dict, "array": list}
        return value if isinstance(value, kinds.get(str(self.schema.get("type")), (dict, list))) else None

    def _is_something_else(self, value: Any) -> bool:
        """Without a constraint, a model may repeat the schema, or give an object with none of its keys."""
        keys = self.schema.get("properties", {}).keys()
        if not (keys and value and isinstance(value, dict)):
            return False
        return not keys & value.keys() or (
            value.get("type") == "object" and "properties" in value.keys() - keys
        )

    async def _more(
        self, text: str, room: int, is_full: bool, sampling: dict[str, Any]
    ) -> tuple[Candidate, int]:
        """What follows `text`. A prompt that leaves no room counts as a reply that was cut off at once."""
        if is_full:
            words, shown = f"{self.words}\n\n{phrase('items_left_out')}", with_last_items(text, _ITEMS_SHOWN)
            return await self._call(words, room, turns=[assistant(shown)], **sampling)
        try:
            return await self._call(self.words, room, turns=[assistant(text)], may_shrink=False, **sampling)
        except (ContextOverflow, RequestRefused):  # Each server words an overflow in its own way.
            return Candidate("", fault="cut_off"), 0

    async def _continued(self, text: str, written: int, pages: list[int], sampling: dict[str, Any]) -> Any:
        room, is_full = self.room, False
        for _ in range(_MOST_CONTINUATIONS):
            if written > max(_MOST_ROOMS * self.room, self._largest_reply):
                raise _Unfinished("looping")
            room *= 2
            reply, tokens = await self._more(text, room, is_full, sampling)
            if self.context.shown[self.view] != pages:
                raise _TooManyPages  # Another call's overflow has taken some of them out of the prompt.
            written, more = written + tokens, _FENCE.sub("", reply.text)
            if not starts_over(text, more):
                longer = text + more
            elif is_full:
                raise _Unfinished("cut_off")  # It may have copied the shortened lists.
            else:
                longer = more
            if reply.fault == "looping":
                raise _Unfinished(reply.fault)
            if (value := self._parsed(longer)) is not None:
                return value
            # Near the context's end a server gives less room than was asked for, and does not say so.
            if longer := whole_part(longer, beyond=len(text)):
                text = longer
            elif len(pages) > 1:
                raise _TooManyPages
            elif is_full:
                break
            else:
                is_full = True
        raise _Unfinished("cut_off")

    async def _with_the_rest(self, read: PagesRead) -> PagesRead:
        """Without its constraint, a model may close the object before its last properties."""
        required, properties = self.schema.get("required", ()), self.schema.get("properties", {})
        missing = [name for name in required if name in properties and name not in read.value]
        if not 0 < len(missing) < len(required):
            return read
        rest = replace(
            self,
            words=f"{self.words}\n\n{phrase('only_these_keys', keys=', '.join(missing))}",
            schema=self.schema
            | {"properties": {name: properties[name] for name in missing}, "required": missing},
        )
        more = await rest.read()
        if more.pages != read.pages:
            raise _TooManyPages
        return replace(
            read, value=read.value | {name: more.value[name] for name in missing if name in more.value}
        )

    async def _attempt(self, sampling: dict[str, Any]) -> PagesRead:
        reply, written = await self._call(self.words, self.room, schema=self.schema, **sampling)
        pages = self.context.shown[self.view]
        if reply.fault == "looping":
            raise _Unfinished(reply.fault)
        if (value := self._parsed(reply.text)) is not None:
            if self._is_something_else(value):
                raise _Unfinished(None)
            return PagesRead(pages, value)
        # JSON that stops short is cut off, whatever reason the server gives for its end.
        if text := whole_part(_FENCE.sub("", reply.text)):
            return await self._with_the_rest(
                PagesRead(pages, await self._continued(text, written, pages, sampling))
            )
        raise _TooManyPages if len(pages) > 1 and reply.fault == "cut_off" else _Unfinished(reply.fault)

    async def read(self) -> PagesRead:
        try:
            return await self._attempt({})
        except _Unfinished as first:
            again = replace(self, room=2 * self.room) if first.fault == "cut_off" else self
        try:
            return await again._attempt(another_sample({}))
        except _Unfinished as second:
            raise UnusableReply(
                f"The {self.role}'s reply was {FAULTS[second.fault]}, also when asked again."
            ) from None


async def generate_json(
    context: AgentContext, role: str, words: str, schema: dict[str, Any], view: View, printed: str
) -> list[PagesRead]:
    """The whole value for the view's pages together or, if they do not fit, one for each share of them.

    `words` must name the schema's keys, for the model never sees a constraint. `printed` is the pages' text, by
    which the reply's room is sized. A value is whole or not given: a reply that loops raises `UnusableReply`.
    """
    pages = view.pages or tuple(context.state["shown"])
    view = replace(view, pages=pages)
    try:
        reads = [await _Asking(context, role, words, schema, view, room_for(schema, printed)).read()]
    except _TooManyPages:
        reads = []
    for page in [page for page in pages if not reads or (reads[0].pages and page not in reads[0].pages)]:
        reads += await generate_json(context, role, words, schema, replace(view, pages=(page,)), printed)
    return reads
