"""MACT's mixed reward: what a reply earns for its own agent, and what the whole graph makes of it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from statistics import fmean
from typing import Any, cast

from docjury import graphs
from docjury.errors import ModelError, TrainingError
from docjury.nodes.mact.scorer import process_reward
from docjury.nodes.mact.state import Turn
from docjury.nodes.mact.tools import Toolbox, requested
from docjury.nodes.mact.transcript import for_scoring
from docjury.plumbing.layers import Overrides
from docjury.runtime.call_log import CallLog, substitute, substituted_replies
from docjury.runtime.context import AgentContext, context_for
from docjury.runtime.generate import together
from docjury.runtime.parsing import split_answer, steps_in
from docjury.runtime.view import View
from docjury.runtime.workspace import Workspace, workspace
from docjury.serving.protocol import Reply
from docjury.settings.sources import nest, resolve
from docjury.training.messages import parts
from docjury.training.roles.episodes import Episode
from docjury.verify.abstention import NOT_FOUND

Outcome = Callable[[AgentContext, str], Awaitable[float]]
"""An outcome model: how good an answer is, from 0 to 1, for the context's question and pages."""


class _Journal(dict[str, Reply]):
    """Stored replies that remember which of them the graph asked for."""

    def __init__(self, replies: Mapping[str, Reply]) -> None:
        super().__init__(replies)
        self.asked: set[str] = set()

    def get(self, key: str, default: Any = None) -> Any:
        self.asked.add(key)
        return super().get(key, default)


def _flags(text: str) -> tuple[bool, bool] | None:
    """A verdict's flags, if it has the form that a server's constraint would force."""
    try:
        verdict = json.loads(text)
        plan, execution, mistake = verdict["flag_plan"], verdict["flag_exe"], verdict["mistake"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    formed = isinstance(plan, bool) and isinstance(execution, bool) and isinstance(mistake, str)
    return (plan, execution) if formed else None


def usable(role: str, text: str) -> bool:
    """The graph would ask a served model again after any other reply, and that model's work earns nothing."""
    readers: dict[str, Callable[[str], object]] = {
        "planner": steps_in,
        "executor": str.strip,
        "judge": _flags,
        "answerer": lambda text: split_answer(text)[1],
    }
    return bool(readers[role](text))


@dataclass(frozen=True)
class Rewards:
    overrides: Overrides
    """Laid over each run's own settings, to say where the other agents are served now."""
    outcome: Outcome | None = None

    def space(self, episode: Episode) -> Workspace:
        stored = {**episode.state["run_settings"], "replies": None, "private_servers": False}
        if "profile" in self.overrides or "base_url" in self.overrides:
            stored |= {"base_url": None, "model": None}
        return _space(json.dumps(nest(stored, self.overrides), sort_keys=True))

    async def own(self, episode: Episode, text: str) -> float:
        if not usable(episode.role, text):
            return 0.0
        if episode.ruling:
            return episode.ruling.reward(*cast(tuple[bool, bool], _flags(text)))
        if episode.role == "answerer":
            return episode.gold.score(split_answer(text)[1])
        context = context_for(await asyncio.to_thread(self.space, episode), episode.state)
        try:
            if episode.role == "planner":
                return await _plan_reward(context, steps_in(text))
            return await _step_reward(context, episode, text)
        except ModelError:
            return 0.0

    async def overall(self, episode: Episode, text: str) -> float:
        """Play the run again with `text` as the reply, live from there on, and score how it ends."""
        if not usable(episode.role, text):
            return 0.0
        space, state = await asyncio.to_thread(self.space, episode), episode.state
        start = {
            "document": state["source"],
            "question": state["question"],
            "pages": state["page_range"],
            "settings": space.settings.model_dump(mode="json"),
        }
        with substitute(await asyncio.to_thread(CallLog(episode.run_id).read), episode.call, text):
            substituted_replies.set(journal := _Journal(substituted_replies.get() or {}))
            graph = graphs.named(episode.graph)
            end = await graph.ainvoke(start, output_keys=graph.stream_channels_list)
        if episode.call["key"] not in journal.asked:
            raise TrainingError(
                f"Run {episode.run_id} cannot be replayed: the graph no longer asks the {episode.role} what "
                "it asked then. Its prompts, settings or tools have changed. Run the evaluation again."
            )
        answer = NOT_FOUND if end["result"]["status"] == "not_found" else end["result"]["answer"]
        if not answer:
            return 0.0
        return (
            await self.outcome(context_for(space, end), answer)
            if self.outcome
            else episode.gold.score(answer)
        )


@cache
def _space(settings: str) -> Workspace:
    return workspace(resolve(json.loads(settings)))


async def _plan_reward(context: AgentContext, steps: Sequence[str]) -> float:
    steps = steps[: context.settings.mact.max_steps]
    return fmean(await together(process_reward(context, steps[: at + 1], View()) for at in range(len(steps))))


async def _step_reward(context: AgentContext, episode: Episode, text: str) -> float:
    """What the scorer would give the step up to `text`, with the results of the tools that it calls."""
    *done, step = episode.state["execution"]
    text, wanted = requested(text)
    toolbox = await asyncio.to_thread(Toolbox, context.space, context.state)
    turn = Turn(text=text, tools=[await asyncio.to_thread(toolbox.run, *call) for call in wanted], rewards=[])
    steps = list(map(for_scoring, [*done, step | {"turns": [*step["turns"][: episode.turn], turn]}]))
    shown = parts(episode.call["request"]["messages"][0])
    attached = [part["image_url"]["url"] for part in takewhile(lambda part: "image_url" in part, shown[::-1])]
    return await process_reward(context, steps, View(attachments=tuple(attached[::-1])))
