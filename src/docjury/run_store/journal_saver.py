"""LangGraph's checkpointer interface over the journal."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)

from docjury.run_store.journal import Body, Entry, Journal, Stored, Write

T = TypeVar("T")


def _place(run_id: str, namespace: str, checkpoint_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": run_id, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}}


def _graph_of(config: RunnableConfig) -> tuple[str, str]:
    """Its run and its namespace."""
    return str(config["configurable"]["thread_id"]), config["configurable"].get("checkpoint_ns", "")


class JournalSaver(BaseCheckpointSaver[str]):
    """It has only the async methods. `thread` is the one that uses the connection."""

    def __init__(self, connection: sqlite3.Connection, thread: Executor) -> None:
        super().__init__()
        self.connection, self.journal, self._thread = connection, Journal(connection), thread

    async def in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def get_next_version(self, current: str | None, channel: None) -> str:
        """It sorts as text with the versions of LangGraph's own savers."""
        return f"{int(str(current or 0).partition('.')[0]) + 1:032}.0"

    def _opened(self, run_id: str, stored: Stored) -> CheckpointTuple:
        assert stored.body
        parent_id, (kind, data), metadata = stored.body
        writes = sorted(stored.writes.values(), key=lambda write: write[:3])
        return CheckpointTuple(
            _place(run_id, stored.namespace, stored.checkpoint_id),
            self.serde.loads_typed((kind, data)),
            json.loads(metadata),
            _place(run_id, stored.namespace, parent_id) if parent_id else None,
            [(one.task_id, one.channel, self.serde.loads_typed(one.value)) for one in writes],
        )

    async def _stored(self, run_id: str, namespace: str | None, checkpoint_id: str | None) -> list[Stored]:
        found = await self.in_thread(self.journal.read, run_id, namespace)
        return [one for one in found if checkpoint_id in (None, one.checkpoint_id)]

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        run_id, namespace = _graph_of(config)
        found = await self._stored(run_id, namespace, get_checkpoint_id(config))
        return self._opened(run_id, found[0]) if found else None

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        """Of one run, which `config` names."""
        assert config
        run_id, namespace = _graph_of(config)[0], config["configurable"].get("checkpoint_ns")
        last = get_checkpoint_id(before) if before else None
        stored = await self._stored(run_id, namespace, get_checkpoint_id(config))
        items = [self._opened(run_id, one) for one in stored if not last or one.checkpoint_id < last]
        for item in [one for one in items if (filter or {}).items() <= one.metadata.items()][:limit]:
            yield item

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        about = json.dumps(get_checkpoint_metadata(config, metadata)).encode()
        body = Body(get_checkpoint_id(config), self.serde.dumps_typed(checkpoint), about)
        await self._add(config, Entry("checkpoint", checkpoint["id"], body))
        return _place(*_graph_of(config), checkpoint["id"])

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        own = [
            Write(task_path, task_id, WRITES_IDX_MAP.get(channel, at), channel, self.serde.dumps_typed(value))
            for at, (channel, value) in enumerate(writes)
        ]
        await self._add(config, Entry("writes", config["configurable"]["checkpoint_id"], own))

    async def adelete_thread(self, thread_id: str) -> None:
        await self.in_thread(self.journal.delete, str(thread_id))

    async def _add(self, config: RunnableConfig, entry: Entry) -> None:
        await self.in_thread(self.journal.add, *_graph_of(config), entry)
