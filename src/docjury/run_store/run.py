"""One stored run, whole."""

import asyncio
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import pairwise, product
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple

from docjury.documents.store import page_store
from docjury.errors import RunError
from docjury.result import Result, result_from
from docjury.run_store import langgraph_internals as internals
from docjury.run_store.run_ids import no_such_run
from docjury.run_store.saved import is_edit, namespace, state_in, subgraph_name
from docjury.run_store.saver import Saver, run_inputs
from docjury.run_store.steps import Step, fork_of, read_checkpoints, steps_in
from docjury.runtime.call_log import CallLog


@dataclass(frozen=True, repr=False)
class StoredRun:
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
            due = visits[namespace(item.config)]
            if is_edit(item):  # An edit overrules what was due before it.
                due.pop()
            due.append(internals.due_nodes(item))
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


async def read_run(saver: Saver, run_id: str, password: str | None = None) -> StoredRun:
    if password and (sha := await saver.document_of(run_id)):
        await asyncio.to_thread(page_store().unlock, sha, password)
    saved = await read_checkpoints(saver, run_id)
    last = next((item for item in reversed(saved) if not namespace(item.config)), None)
    if last is None:
        raise no_such_run(run_id)
    values = state_in(last.checkpoint)
    question, document, settings = run_inputs(last.checkpoint)
    return StoredRun(
        run_id=run_id,
        graph=str(last.metadata.get("graph")),
        question=question,
        document=document,
        settings=settings,
        result=result_from(values["result"]) if values.get("result") else None,
        fork=next(filter(None, map(fork_of, reversed(saved))), None),
        steps=steps_in(saved, await asyncio.to_thread(CallLog(run_id).read)),
        saved=saved,
    )
