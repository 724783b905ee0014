"""Rewriting checkpoints, which LangGraph has no public way to do. All its private names are here.

Forks, amended resumes and migrations need it: `update_state` can neither copy a thread nor reach the state that
a `Send` carries. The graphs themselves use none of this.

`tests/run_store/test_langgraph_internals.py` fails when a release of LangGraph changes any of it.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    CheckpointMetadata,
    CheckpointTuple,
    copy_checkpoint,
)
from langgraph.checkpoint.base.id import uuid6
from langgraph.constants import END, START
from langgraph.types import Send

from docjury.run_store.saved import Change, is_edit, parent_id, put

_DUE = "branch:to:"
"""With a node's name, the channel that makes it run next."""
_SENDS = "__pregel_tasks"
_ERROR = "__error__"
_PLACE = ("thread_id", "checkpoint_ns", "checkpoint_id")


def due_nodes(item: CheckpointTuple) -> set[str]:
    """The nodes that run next, or START, or END."""
    values = item.checkpoint["channel_values"]
    nodes = {key.removeprefix(_DUE) for key in values if key.startswith((_DUE, START))}
    return nodes | {send.node for send in values.get(_SENDS, ())} or {END}


def deleting_writes(config: RunnableConfig) -> tuple[str, ...]:
    """PostgreSQL's statement, and its values, that drop what nodes wrote after a checkpoint."""
    where = " AND ".join(f"{key} = ?" for key in _PLACE)
    return f"DELETE FROM checkpoint_writes WHERE {where}", *(config["configurable"][key] for key in _PLACE)


def _with_values(item: CheckpointTuple, values: Mapping[str, Any]) -> CheckpointTuple:
    checkpoint = copy_checkpoint(item.checkpoint)
    versions = checkpoint["channel_versions"]
    for key, value in values.items():
        if key not in checkpoint["channel_values"] or checkpoint["channel_values"][key] != value:
            checkpoint["channel_values"][key] = value
            # Savers keep one value for each version of a channel, and a version ends in random digits.
            versions[key] = f"{versions.get(key) or max(map(str, versions.values()))}1"
    return item._replace(checkpoint=checkpoint)


def changed(item: CheckpointTuple, change: Change) -> CheckpointTuple:
    """Change a checkpoint's state, and the states that it is about to hand to a graph or to a node."""
    values = item.checkpoint["channel_values"]
    new = change(values)
    if start := values.get(START):
        new[START] = start | change(start)
    if sends := values.get(_SENDS):
        new[_SENDS] = [Send(send.node, send.arg | change(send.arg)) for send in sends]
    return _with_values(item, new)


def edit_of(item: CheckpointTuple, values: Mapping[str, Any], **metadata: str) -> CheckpointTuple:
    """A new checkpoint after `item`, as `update_state` would make, but with no reducer applied."""
    own = changed(item, lambda _: dict(values))
    own.checkpoint["id"] = str(uuid6())
    marked = cast(CheckpointMetadata, {**item.metadata, "source": "update", **metadata})
    return own._replace(parent_config=item.config, metadata=marked, pending_writes=[])


def redirected(item: CheckpointTuple, old: str, new: str) -> CheckpointTuple:
    """The checkpoint with the node `new` due where `old` was."""
    checkpoint = copy_checkpoint(item.checkpoint)
    del checkpoint["channel_values"][_DUE + old]
    checkpoint["channel_values"][_DUE + new] = None
    # A node is due when its channel's version is later than any that the node has seen.
    checkpoint["channel_versions"][_DUE + new] = checkpoint["channel_versions"].pop(_DUE + old)
    checkpoint["updated_channels"] = None
    return item._replace(checkpoint=checkpoint)


async def copy(
    saver: BaseCheckpointSaver[Any], saved: Sequence[CheckpointTuple], run: RunnableConfig
) -> None:
    """Store checkpoints with the writes of their finished steps.

    The newest go first, so a copy that is cut short never goes on from before its edit.
    """
    finished = {parent_id(item) for item in saved if not is_edit(item)}
    for item in reversed(saved):
        stored = await put(saver, item, run)
        if item.checkpoint["id"] in finished:
            writes = sorted((w for w in item.pending_writes or [] if w[1] != _ERROR), key=lambda w: w[0])
            for task, own in groupby(writes, key=lambda write: write[0]):
                await saver.aput_writes(stored, [(channel, value) for _, channel, value in own], task)
