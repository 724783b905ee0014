"""Reading and storing checkpoints through the public interface of LangGraph's checkpointers."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.constants import START

Change = Callable[[Mapping[str, Any]], dict[str, Any]]
"""Gives the keys to replace in a state."""


def namespace(config: RunnableConfig) -> str:
    """Which graph a checkpoint belongs to: "" for the main one, else a run of a subgraph."""
    return str(config["configurable"]["checkpoint_ns"])


def task_id(config: RunnableConfig) -> str:
    """The id of the node's run that started a checkpoint's subgraph."""
    return namespace(config).rpartition(":")[2]


def subgraph_name(place: str) -> str:
    """A namespace without its task ids, as `get_subgraphs` names it: `mact|plan_path`."""
    return "|".join(part.partition(":")[0] for part in place.split("|"))


def in_namespace(run: RunnableConfig, place: str) -> RunnableConfig:
    return {**run, "configurable": {**run["configurable"], "checkpoint_ns": place}}


def parent_id(item: CheckpointTuple) -> str | None:
    return item.parent_config["configurable"]["checkpoint_id"] if item.parent_config else None


def is_input(metadata: CheckpointMetadata) -> bool:
    """Whether this is a graph's first checkpoint."""
    return metadata.get("source") == "input"


def is_edit(item: CheckpointTuple) -> bool:
    return item.metadata.get("source") == "update"


def state_in(checkpoint: Checkpoint) -> dict[str, Any]:
    """The graph's state. Its keys are plain names, which LangGraph's own channels are not."""
    values = checkpoint["channel_values"]
    return {key: value for key, value in values.items() if key.isidentifier() and not key.startswith("_")}


def state_or_input(checkpoint: Checkpoint) -> dict[str, Any]:
    """The state or, before the first node has run, the graph's input."""
    return checkpoint["channel_values"].get(START) or state_in(checkpoint)


def map_values(checkpoint: Checkpoint, convert: Callable[[Any], Any]) -> Checkpoint:
    values = {key: convert(value) for key, value in checkpoint["channel_values"].items()}
    return {**checkpoint, "channel_values": values}


def map_stored_values(item: CheckpointTuple, convert: Callable[[Any], Any]) -> CheckpointTuple:
    """Convert the state's values, and those that its nodes wrote."""
    writes = [(task, channel, convert(value)) for task, channel, value in item.pending_writes or []]
    return item._replace(checkpoint=map_values(item.checkpoint, convert), pending_writes=writes)


def writes_by_task(item: CheckpointTuple) -> dict[str, dict[str, Any]]:
    """What each node that ran from this checkpoint returned."""
    writes: dict[str, dict[str, Any]] = defaultdict(dict)
    for task, channel, value in item.pending_writes or []:
        writes[task][channel] = value
    return writes


def records_failure(writes: Sequence[tuple[str, Any]]) -> bool:
    return any(isinstance(value, BaseException) for _, value in writes)


def frontier(saved: Sequence[CheckpointTuple]) -> list[CheckpointTuple]:
    """The checkpoints that a run would go on from: the main graph's last, and each open subgraph's."""
    last = {namespace(item.config): item for item in saved}
    return [
        item
        for place, item in last.items()
        if all(
            parent == place or (parent in last and last[parent].checkpoint["id"] == checkpoint_id)
            for parent, checkpoint_id in item.metadata.get("parents", {}).items()
        )
    ]


async def put(saver: BaseCheckpointSaver[Any], item: CheckpointTuple, run: RunnableConfig) -> RunnableConfig:
    """Store a checkpoint, without its tasks' writes, as one of `run`."""
    place = in_namespace(run, namespace(item.config))
    place["configurable"]["checkpoint_id"] = parent_id(item)
    return await saver.aput(place, item.checkpoint, item.metadata, item.checkpoint["channel_versions"])
