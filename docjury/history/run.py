"""One stored run, whole."""

import asyncio
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import pairwise, product
from os import PathLike
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple

from docjury.history.database import checkpoints
from docjury.history.errors import RunError, no_such_run
from docjury.history.saver import Saver, given
from docjury.history.steps import Step, fork_of, read_checkpoints, steps_in
from docjury.nodes import bridge
from docjury.nodes.calls import CallLog
from docjury.result import Result


@dataclass(frozen=True, repr=False)
class Run:
    run_id: str
    graph: str
    question: str
    document: dict[str, Any]
    settings: dict[str, Any]
    result: Result | None
    """None until the run is finished."""
    fork: dict[str, Any] | None
    """The `run_id`, `step` and `edits` that it was forked with."""
    steps: list[Step]
    saved: list[CheckpointTuple]
    """LangGraph's checkpoints, oldest first."""

    @property
    def status(self) -> str:
        return self.result.status if self.result else "unfinished"

    def step(self, number: int) -> Step:
        if not (isinstance(number, int) and 1 <= number <= len(self.steps)):
            known = f"Its steps are 1 to {len(self.steps)}." if self.steps else "It has finished none."
            raise RunError(f"The run {self.run_id} has no step {number!r}. {known}")
        return self.steps[number - 1]

    def edges(self) -> dict[str, set[tuple[str, str]]]:
        """The edges taken in each graph: "" is the main one, and "mact|plan_path" a subgraph's subgraph."""
        visits: dict[str, list[set[str]]] = defaultdict(list)
        for item in self.saved:
            due = visits[namespace(item)]
            if item.metadata.get("source") == "update":  # An edit overrules what was due before it.
                due.pop()
            due.append(_due(item))
        taken: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for place, due in visits.items():
            for sources, targets in pairwise(due):
                taken[subgraph_name(place)].update(product(sources, targets))
        return dict(taken)

    def as_json(self) -> dict[str, Any]:
        keys = ("run_id", "graph", "question", "document", "status", "fork")
        return {key: getattr(self, key) for key in keys} | {
            "result": self.result and self.result.model_dump(mode="json"),
            "path": [step.node for step in self.steps],
            "steps": list(map(asdict, self.steps)),
        }

    def __repr__(self) -> str:
        from docjury.reports.text import overview

        return overview(self)


def namespace(item: CheckpointTuple) -> str:
    return str(item.config["configurable"]["checkpoint_ns"])


def subgraph_name(place: str) -> str:
    """A checkpoint's namespace without its task ids, as LangGraph names the subgraph."""
    return "|".join(part.partition(":")[0] for part in place.split("|"))


def _due(item: CheckpointTuple) -> set[str]:
    values = item.checkpoint["channel_values"]
    nodes = {key.removeprefix("branch:to:") for key in values if key.startswith(("branch:to:", "__start__"))}
    return nodes | {send.node for send in values.get("__pregel_tasks", ())} or {"__end__"}


async def read_run(saver: Saver, run_id: str) -> Run:
    saved = await read_checkpoints(saver, run_id)
    last = next((item for item in reversed(saved) if not namespace(item)), None)
    if last is None:
        raise no_such_run(run_id)
    values = last.checkpoint["channel_values"]
    question, document, settings = given(values)
    return Run(
        run_id=run_id,
        graph=str(last.metadata.get("graph")),
        question=question,
        document=document,
        settings=settings,
        result=Result.model_validate(values["result"]) if values.get("result") else None,
        fork=next(filter(None, map(fork_of, reversed(saved))), None),
        steps=steps_in(saved, await asyncio.to_thread(CallLog(run_id).read)),
        saved=saved,
    )


def show(run_id: str, *, html: str | PathLike[str] | None = None) -> Run:
    """A stored run, which prints as its path; `.step(n)` is one step of it. `html` gets its report."""

    async def read() -> Run:
        async with checkpoints() as saver:
            return await read_run(saver, run_id)

    run = bridge.run(read())
    if html is not None:
        from docjury.reports.report import write_report

        write_report(run, Path(html))
    return run
