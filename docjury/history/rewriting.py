"""Changing and copying LangGraph's checkpoints, those of subgraphs and parallel paths included."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, copy_checkpoint
from langgraph.types import Send

from docjury.history.run import namespace

Change = Callable[[Mapping[str, Any]], dict[str, Any]]
"""Gives the keys to replace in a state."""


def frontier(saved: Sequence[CheckpointTuple]) -> list[CheckpointTuple]:
    """The checkpoints that the run would go on from: the main graph's last, and each open subgraph's."""
    last = {namespace(item): item for item in saved}
    return [
        item
        for place, item in last.items()
        if all(
            parent == place or (parent in last and last[parent].checkpoint["id"] == checkpoint_id)
            for parent, checkpoint_id in item.metadata.get("parents", {}).items()
        )
    ]


def with_values(item: CheckpointTuple, values: Mapping[str, Any]) -> CheckpointTuple:
    checkpoint = copy_checkpoint(item.checkpoint)
    versions = checkpoint["channel_versions"]
    for key, value in values.items():
        if key not in checkpoint["channel_values"] or checkpoint["channel_values"][key] != value:
            checkpoint["channel_values"][key] = value
            # Savers keep one value for each version of a channel, and a version ends in random digits.
            versions[key] = f"{versions.get(key) or max(map(str, versions.values()))}1"
    return item._replace(checkpoint=checkpoint)


def everywhere(item: CheckpointTuple, change: Change) -> CheckpointTuple:
    """Change a checkpoint's state, and the states that it is about to hand to a graph or to its paths."""
    values = item.checkpoint["channel_values"]
    new = change(values)
    if start := values.get("__start__"):
        new["__start__"] = start | change(start)
    if sends := values.get("__pregel_tasks"):
        new["__pregel_tasks"] = [Send(send.node, send.arg | change(send.arg)) for send in sends]
    return with_values(item, new)


async def put(saver: BaseCheckpointSaver[Any], item: CheckpointTuple, run: RunnableConfig) -> RunnableConfig:
    """Store a checkpoint, without its tasks' writes, as one of `run`."""
    parent = item.parent_config["configurable"]["checkpoint_id"] if item.parent_config else None
    place = {**run["configurable"], "checkpoint_ns": namespace(item), "checkpoint_id": parent}
    versions = item.checkpoint["channel_versions"]
    return await saver.aput({**run, "configurable": place}, item.checkpoint, item.metadata, versions)


async def copy(
    saver: BaseCheckpointSaver[Any], saved: Sequence[CheckpointTuple], run: RunnableConfig
) -> None:
    """Store checkpoints with the writes of their finished steps.

    The newest go first, so a copy that is cut short never goes on from before its edit.
    """
    finished = {
        item.parent_config["configurable"]["checkpoint_id"]
        for item in saved
        if item.parent_config and item.metadata.get("source") != "update"
    }
    for item in reversed(saved):
        stored = await put(saver, item, run)
        if item.checkpoint["id"] in finished:
            writes = sorted((w for w in item.pending_writes or [] if w[1] != "__error__"), key=lambda w: w[0])
            for task, own in groupby(writes, key=lambda write: write[0]):
                await saver.aput_writes(stored, [(channel, value) for _, channel, value in own], task)
