"""A run as a list of steps, those inside subgraphs and parallel paths included."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from docjury.plumbing import bridge
from docjury.run_store.database import checkpoints
from docjury.run_store.migrations import upgraded
from docjury.run_store.run_ids import no_such_run
from docjury.run_store.saved import (
    is_edit,
    namespace,
    parent_id,
    state_in,
    subgraph_name,
    task_id,
    writes_by_task,
)
from docjury.runtime.call_log import Call, CallLog

_LEDGER = ("path", "usage", "elapsed")


@dataclass(frozen=True)
class Step:
    number: int
    """Steps count from 1, in the order in which they ended."""
    node: str
    scope: str
    """Where it ran, such as `mact/path 2`. Empty in the main graph."""
    state: dict[str, Any]
    """The state of its graph after it."""
    changed: dict[str, Any]
    usage: dict[str, float]
    calls: list[Call]
    checkpoint: dict[str, str]
    """LangGraph's `thread_id`, `checkpoint_ns` and `checkpoint_id` of that state."""
    edits: dict[str, Any] = field(default_factory=dict)
    """What a fork edited here. `state` has the edits, and `changed` what the agent itself wrote."""

    @property
    def namespace(self) -> str:
        """Which run of which subgraph it is part of. Empty in the main graph."""
        return namespace({"configurable": self.checkpoint})

    @property
    def graph_node(self) -> str:
        """The node that ran it. That is `node`, except where a specialist faced the stress test."""
        return "specialist_reply" if self.node.endswith("_specialist") and self.state["stress"] else self.node


def plain_state(item: CheckpointTuple) -> dict[str, Any]:
    plain = state_in(item.checkpoint)
    if "messages" in plain:
        plain["messages"] = [
            {"role": message.type, "content": message.content} for message in plain["messages"]
        ]
    return plain


def _scope(place: str, state: dict[str, Any]) -> str:
    names = subgraph_name(place).split("|")
    counted = {"plan_path": "path", "read_document": "document"}
    return "/".join(f"{counted[name]} {state['index'] + 1}" if name in counted else name for name in names)


def fork_of(item: CheckpointTuple) -> dict[str, Any] | None:
    """The `run_id`, `step` and `edits` of the fork that wrote this checkpoint, if one did."""
    record = item.metadata.get("fork")
    return json.loads(record) if isinstance(record, str) else None


def _changed(
    state: Mapping[str, Any], earlier: Mapping[str, Any], written: Mapping[str, Any]
) -> dict[str, Any]:
    own = ((key, value) for key, value in state.items() if key in written and key not in _LEDGER)
    return {key: value for key, value in own if earlier.get(key) != value and (value or earlier.get(key))}


def steps_in(saved: list[CheckpointTuple], calls: list[Call]) -> list[Step]:
    by_id = {item.checkpoint["id"]: item for item in saved}
    subgraphs = {task_id(item.config) for item in saved}
    found: list[Step] = []
    for _, after in sorted(by_id.items()):
        if not (before := by_id.get(parent_id(after) or "")):
            continue
        state, earlier = plain_state(after), plain_state(before)
        place = after.config["configurable"]
        if is_edit(after) and found:
            edits = found[-1].edits | (fork_of(after) or {}).get("edits", {})
            found[-1] = replace(found[-1], state=state, checkpoint=dict(place), edits=edits)
            continue
        for task, written in writes_by_task(before).items():
            if written.get("path") and task not in subgraphs:
                # `load` overwrites the path and the usage, so the state has its own.
                own = written if isinstance(written["path"], list) else state
                found.append(
                    Step(
                        number=len(found) + 1,
                        node=own["path"][-1],
                        scope=_scope(namespace(after.config), state),
                        state=state,
                        changed=_changed(state, earlier, written),
                        usage=own["usage"],
                        calls=[call for call in calls if call["task"] == task],
                        checkpoint=dict(place),
                    )
                )
    return found


async def read_checkpoints(saver: BaseCheckpointSaver[Any], run_id: str) -> list[CheckpointTuple]:
    """All of a run's checkpoints, oldest first."""
    saved = [upgraded(item) async for item in saver.alist({"configurable": {"thread_id": run_id}})]
    if not saved:
        raise no_such_run(run_id)
    return saved[::-1]


async def read_steps(saver: BaseCheckpointSaver[Any], run_id: str) -> list[Step]:
    saved = await read_checkpoints(saver, run_id)
    return steps_in(saved, await asyncio.to_thread(CallLog(run_id).read))


def steps(run_id: str) -> list[Step]:
    """Every step of a stored run, with the state after it."""

    async def read() -> list[Step]:
        async with checkpoints() as saver:
            return await read_steps(saver, run_id)

    return bridge.run(read())
