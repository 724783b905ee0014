"""One candidate for a step: the executor's replies and the tools that they call, up to its result."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from docjury.nodes.mact.planner import last_mistake
from docjury.nodes.mact.state import PathState, Step, ToolCall, Turn
from docjury.nodes.mact.tools import Toolbox, requested
from docjury.nodes.mact.transcript import transcript, work
from docjury.prompts import phrase
from docjury.runtime.context import AgentContext
from docjury.runtime.generate import generate_text
from docjury.runtime.messages import assistant, section
from docjury.runtime.parsing import labelled, without_sources
from docjury.runtime.view import View
from docjury.values.written_sums import written_sums

_IMAGES_KEPT = 2


def _with_sums_checked(text: str) -> Turn:
    sums = list(written_sums(text))
    calls = [
        ToolCall(
            tool="calculator", arguments={"expression": c["expression"]}, result=c["result"], failed=False
        )
        for c in (item.calculation for item in sums)
    ]
    slips = [
        phrase("slip", expression=item.calculation["expression"], right=item.corrected, written=item.written)
        for item in sums
        if not item.right
    ]
    return Turn(text=text, tools=calls, rewards=[], slips=slips)


@dataclass
class Attempt:
    state: PathState
    context: AgentContext
    done: list[Step]
    toolbox: Toolbox
    turns: list[Turn] = field(default_factory=list)

    @property
    def goal(self) -> str:
        return self.state["plan"][len(self.done)]

    @property
    def view(self) -> View:
        earlier = self.state["attachments"] if self.done else []
        return View(attachments=tuple([*earlier, *self.toolbox.images][-_IMAGES_KEPT:]))

    @property
    def _is_out_of_turns(self) -> bool:
        return len(self.turns) >= self.context.settings.mact.tool_turns

    @property
    def _most_tokens(self) -> int:
        return self.context.settings.mact.step_tokens or self.context.limits.reasoning_tokens

    def _words(self, mistake: str) -> str:
        last = (
            f"\n{self.context.prompt('executor_last_turn')}\n" if self._is_out_of_turns and self.turns else ""
        )
        return self.context.prompt(
            "executor",
            tools=self.toolbox.describe(),
            mistake=mistake,
            done=section("steps_heading", transcript(self.done)),
            step=self.goal,
            observations=section("turns_heading", work(self.turns)) + last,
        )

    async def replies(self, **options: Any) -> list[str]:
        words = self._words(last_mistake(self.state))
        candidates = await generate_text(
            self.context, "executor", words, view=self.view, max_tokens=self._most_tokens, **options
        )
        return [candidate.text for candidate in candidates]

    async def going_on_from(self, opening: str) -> str:
        """After a fault the reply is the opening alone, which ends on a result."""
        reply = await self.context.call(
            "executor",
            self._words(""),
            view=self.view,
            turns=[assistant(opening)],
            max_tokens=self._most_tokens,
        )
        more = "" if reply.candidates[0].fault else reply.candidates[0].text
        return f"{opening}{' ' * more[:1].isdigit()}{more}"

    async def completed(self, reply: str) -> Step:
        """The whole step that begins with this reply."""
        text, wanted = requested(reply)
        while wanted and not self._is_out_of_turns:
            calls = [await asyncio.to_thread(self.toolbox.run, *call) for call in wanted]
            self.turns.append(Turn(text=text, tools=calls, rewards=[]))
            text, wanted = requested((await self.replies())[0])
        checks = self.context.settings.mact.check_sums
        last = _with_sums_checked(text) if checks else Turn(text=text, tools=[], rewards=[])
        return Step(
            goal=self.goal,
            turns=[*self.turns, last],
            result=labelled(without_sources(text), ["result"]).get("result") or text,
        )
