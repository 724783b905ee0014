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
from docjury.nodes.asking import together
from docjury.nodes.calls import CallLog, rehearsed, substitute
from docjury.nodes.configuration import Overrides, nest, resolve
from docjury.nodes.desk import Desk
from docjury.nodes.errors import Halt
from docjury.nodes.mact.scorer import process_reward
from docjury.nodes.mact.transcript import work
from docjury.nodes.replies import split_answer, steps_in
from docjury.nodes.state import Allowance, Work
from docjury.nodes.view import View
from docjury.nodes.workspace import Workspace, workspace
from docjury.serving.protocol import Reply
from docjury.training.errors import TrainingError
from docjury.training.messages import parts
from docjury.training.roles.episodes import Episode
from docjury.training.roles.run import NOT_FOUND

Outcome = Callable[[Desk, str], Awaitable[float]]
"""An outcome model: how good an answer is, from 0 to 1, for the desk's question and pages."""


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


def desk_for(space: Workspace, state: Mapping[str, Any]) -> Desk:
    """A desk at a stored state, with a budget of its own and no log."""
    budget = Allowance(calls=space.settings.call_budget(), seconds=space.settings.budget.seconds)
    fresh = cast(Work, {**state, "usage": {}, "elapsed": 0, "allowance": budget})
    return Desk("reward", fresh, space, None, "", lambda event: None)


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
        desk = desk_for(await asyncio.to_thread(self.space, episode), episode.state)
        try:
            if episode.role == "planner":
                return await _plan_reward(desk, steps_in(text))
            return await _step_reward(desk, episode, text)
        except Halt:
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
            rehearsed.set(journal := _Journal(rehearsed.get() or {}))
            end = await graphs.named(episode.graph).ainvoke(start)
        if episode.call["key"] not in journal.asked:
            raise TrainingError(
                f"Run {episode.run_id} cannot be played again: the graph no longer asks the {episode.role} what "
                "it asked then. Its prompts, settings or tools have changed. Run the evaluation again."
            )
        answer = NOT_FOUND if end["result"]["status"] == "not_found" else end["result"]["answer"]
        if not answer:
            return 0.0
        return (
            await self.outcome(desk_for(space, end), answer) if self.outcome else episode.gold.score(answer)
        )


@cache
def _space(settings: str) -> Workspace:
    return workspace(resolve(json.loads(settings)))


async def _plan_reward(desk: Desk, steps: Sequence[str]) -> float:
    steps = steps[: desk.settings.mact.max_steps]
    return fmean(await together(process_reward(desk, steps[: at + 1], View()) for at in range(len(steps))))


async def _step_reward(desk: Desk, episode: Episode, text: str) -> float:
    """What the scorer would give `text` as one of the step's candidates."""
    *done, step = episode.state["execution"]
    earlier = [f"{each['goal']}\n{work(each['turns'])}" for each in done]
    candidate = "\n".join(filter(None, [step["goal"], work(step["turns"][:-1]), text]))
    shown = parts(episode.call["request"]["messages"][0])
    attached = [part["image_url"]["url"] for part in takewhile(lambda part: "image_url" in part, shown[::-1])]
    return await process_reward(desk, [*earlier, candidate], View(attachments=tuple(attached[::-1])))
