"""What a node is given besides its state: its way to the model, within the budget and into the call log."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from docjury.errors import BudgetSpent, ContextOverflow, ModelError, RequestRefused
from docjury.runtime.call_log import CallLog, key_of, reply_of, substituted_replies
from docjury.runtime.small_model import SmallModelAids
from docjury.runtime.state import Allowance, Update, Work, add_usage
from docjury.runtime.turns import in_turn
from docjury.runtime.view import PAGES, SQUEEZES, Composed, View, compose, shorten, with_pixels
from docjury.runtime.workspace import Workspace
from docjury.search.ranking import rank_pages
from docjury.serving.prompt_size import is_large
from docjury.serving.protocol import Message, Reply, Request
from docjury.verify.questions.case import Given

_TOO_LONG = "A prompt was too long for the model's context, so"
_SHORTENINGS = (0.5, 0.25, 0.125)
"""The shares of a role's words that are kept, once the pages can be made no smaller."""


class AgentContext:
    def __init__(
        self,
        node: str,
        state: Work,
        space: Workspace,
        run_id: str | None,
        task: str,
        emit: Callable[[Any], None],
    ) -> None:
        self.node, self.state, self.space, self.run_id, self.emit = node, state, space, run_id, emit
        self.settings = space.settings
        self.limits = space.profile.limits
        self.aids = SmallModelAids(space.settings)
        self.notes: list[str] = []
        self.remarks: list[str] = []
        self.given: dict[View, Given | None] = {}
        """What a prompt with each view really held: a page may have no text, and an overflow drops some."""
        self.shown: dict[View, list[int]] = {}
        self._task = task
        self._log = CallLog(run_id) if run_id else None
        self._journal: dict[str, Reply] | None = None
        self._usage: dict[str, float] = {}
        self.pages_read: set[int] = set()
        self._pages_dropped: set[int] = set()
        self._squeeze = int(state.get("squeeze", 0))
        self._calls = int(state.get("usage", {}).get("calls", 0))
        self._began = time.monotonic()

    def prompt(self, name: str, /, **values: object) -> str:
        form = self.space.prompts.render("answer_form")
        return self.space.prompts.render(name, question=self.state["question"], answer_form=form, **values)

    def seconds(self) -> float:
        return time.monotonic() - self._began

    def ledger_entry(self) -> Update:
        """This node's additions to the path, the usage and the notes."""
        update: Update = {
            "path": [self.node],
            "usage": add_usage(self._usage, {"seconds": self.seconds()}),
            "elapsed": round(self.state.get("elapsed", 0) + self.seconds(), 3),
        }
        extras = {
            "pages_read": sorted(self.pages_read),
            "pages_dropped": sorted(self._pages_dropped),
            "notes": self.notes,
            "remarks": self.remarks,
            "squeeze": self._squeeze,
        }
        return update | {key: value for key, value in extras.items() if value}

    async def call(
        self,
        role: str,
        words: str,
        *,
        view: View = PAGES,
        turns: Sequence[Message] = (),
        may_shrink: bool = True,
        **options: Any,
    ) -> Reply:
        """One request: `words` after the pages, then `turns`. `options` are fields of `Request`.

        A prompt that does not fit is made smaller. Without `may_shrink`, the server's refusal is raised instead.
        """
        tried: list[Message] = []
        refusals: list[RequestRefused] = []
        for smaller, level, keep in self._sizes(
            view if self.settings.page_text is not False else replace(view, text=False)
        ):
            first, pages, given = await asyncio.to_thread(self._compose, smaller, level, shorten(words, keep))
            messages = [*first, *({**turn, "content": shorten(turn["content"], keep)} for turn in turns)]
            if messages == tried:
                continue
            request = Request(role, tried := messages, affinity=self.state["source"]["sha256"], **options)
            try:
                reply = await self._send(request)
            except ContextOverflow as error:
                if not may_shrink:
                    raise
                overflow = error
            except RequestRefused as error:
                # Each server words an overflow in its own way, so any 400 on a large prompt may be one.
                if error.status != 400 or not may_shrink:
                    raise
                refusals.append(error)
                if not await asyncio.to_thread(self._is_large, request):
                    break
            else:
                self._record(role, view, pages, level, keep)
                self.given[view], self.shown[view] = given, pages
                if smaller.attachments != view.attachments:
                    self.notes.append(f"{_TOO_LONG} the {role} got no enlargement of the page.")
                return reply
        if refusals:
            raise refusals[0]  # Less did not cure it.
        raise ModelError(f"The {role}'s prompt does not fit the model's context: {overflow}") from overflow

    def _sizes(self, view: View) -> Iterator[tuple[View, int, float]]:
        """Ever smaller prompts: each one's view, its squeeze and the share of the role's words that it keeps."""
        levels = range(self._squeeze, len(SQUEEZES))
        if view.attachments:  # A crop that does not fit must not cost every later agent the page's text.
            yield from ((view, level, 1.0) for level in levels if SQUEEZES[level].text)
        view = replace(view, attachments=())
        yield from ((view, level, 1.0) for level in levels)
        yield from ((view, levels[-1], keep) for keep in _SHORTENINGS)

    def _compose(self, view: View, level: int, words: str) -> Composed:
        state: Work = {**self.state, "shown": list(view.pages)} if view.pages else self.state
        # A short document's pages were never ranked, and those that stay should be the likeliest.
        if SQUEEZES[level].pages < 1 and view.skim is None and state["shown"] == sorted(state["shown"]):
            ranked = rank_pages(
                self.space.store, state["source"]["sha256"], state["question"], state["shown"]
            )
            state = {**state, "shown": ranked}
        return compose(self.space, state, view, level, words)

    def _is_large(self, request: Request) -> bool:
        return is_large(with_pixels(self.space, request))

    def _record(self, role: str, view: View, pages: Sequence[int], level: int, keep: float) -> None:
        """Notes what a prompt that got its reply showed, and what it had to leave out."""
        if pages and view.skim is None:
            self.pages_read.update(pages)
            self._pages_dropped.update(set(view.pages or self.state["shown"]) - set(pages))
        if pages and level > self._squeeze:
            self._squeeze = level
            self.notes.append(f"{_TOO_LONG} from the {role} on, agents got {SQUEEZES[level].note}.")
        if keep < 1:
            self.notes.append(f"{_TOO_LONG} the middle of the {role}'s prompt was left out.")

    async def _send(self, request: Request) -> Reply:
        if self._calls >= self.state["allowance"]["calls"]:
            raise BudgetSpent(
                f"The budget of {self.settings.call_budget()} calls is spent. Raise budget.calls to allow more."
            )
        self._calls += 1  # Counted before it is sent, so that calls made at once cannot overdraw.
        try:
            reply = await self._recall(request) or await self._ask_model(request)
        except (ContextOverflow, RequestRefused):
            self._calls -= 1
            raise
        cost = {key: getattr(reply, key) for key in ("prompt_tokens", "cached_tokens", "completion_tokens")}
        self._usage = add_usage(self._usage, {"calls": 1, "replayed": int(reply.replayed), **cost})
        return reply

    async def _recall(self, request: Request) -> Reply | None:
        if self._journal is None:
            calls = await asyncio.to_thread(self._log.read, self._task) if self._log else []
            self._journal = {call["key"]: reply_of(call) for call in calls}
        known = substituted_replies.get() or self._journal
        return known.get(key_of(request)) if known else None

    async def _ask_model(self, request: Request) -> Reply:
        sent = await asyncio.to_thread(with_pixels, self.space, request)
        reply = await self.space.client.recall(sent) or await self._within_budget(sent)
        if self._log:
            await asyncio.to_thread(self._log.add, self._task, self.node, request, reply)
        return reply

    async def _within_budget(self, request: Request) -> Reply:
        """Neither starting a server nor waiting for a turn at it is part of a question's cost."""
        before = self.seconds()
        await self.space.client.ready()
        async with in_turn():
            self._began = time.monotonic() - before
            left = self.state["allowance"]["seconds"] - self.state.get("elapsed", 0) - before
            try:
                if left <= 0:
                    raise TimeoutError
                return await asyncio.wait_for(self.space.client.complete(request), left)
            except TimeoutError:
                raise BudgetSpent(
                    f"The budget of {self.settings.budget.seconds:g} seconds is spent. "
                    "Raise budget.seconds to allow more."
                ) from None


def context_for(space: Workspace, state: Mapping[str, Any]) -> AgentContext:
    """An agent's context at a stored state, with a budget of its own and no log."""
    budget = Allowance(calls=space.settings.call_budget(), seconds=space.settings.budget.seconds)
    fresh = cast(Work, {**state, "usage": {}, "elapsed": 0, "allowance": budget})
    return AgentContext("aside", fresh, space, None, "", lambda event: None)
