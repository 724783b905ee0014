"""What docjury adds to a LangGraph checkpointer: a table of runs, one writer a run, and encryption."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

from docjury.documents.store import page_store
from docjury.errors import RunError
from docjury.plumbing.bridge import to_its_end
from docjury.plumbing.encryption import Key
from docjury.run_store import page_claims
from docjury.run_store.run_ids import no_such_run
from docjury.run_store.saved import is_input, map_values, namespace, records_failure, state_in, state_or_input
from docjury.run_store.sealing import seal, seal_metadata, seal_text, unsealed

RUNS_TABLE = """
CREATE TABLE IF NOT EXISTS docjury_runs (
    run_id TEXT PRIMARY KEY, started DOUBLE PRECISION NOT NULL, graph TEXT, document TEXT, sha256 TEXT,
    question TEXT, status TEXT, answer TEXT, forked_from TEXT
)"""
_RECORD = """
INSERT INTO docjury_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run_id) DO UPDATE SET
    document = excluded.document, sha256 = excluded.sha256, question = excluded.question,
    status = excluded.status, answer = excluded.answer"""


def run_inputs(checkpoint: Checkpoint) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """A run's question, document and settings, from a checkpoint before its first step or after."""
    values = state_or_input(checkpoint)
    source = values.get("source") or values.get("document")
    settings = values.get("run_settings") or values.get("settings") or {}
    return values.get("question", ""), source if isinstance(source, dict) else {}, settings


class Saver(BaseCheckpointSaver[str]):
    """A run is held from its first checkpoint here until its result, its error or the end of the process."""

    name: str
    """Which database this is, without its address or password."""
    held: dict[str, Any]
    keys: dict[str, Key | None]
    """The key of each held run, or None where its document is not locked."""

    @abstractmethod
    async def sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        """Run one statement, whose placeholders are `?`."""

    @abstractmethod
    async def drop_writes(self, config: RunnableConfig) -> None:
        """Take back what nodes wrote after a checkpoint, so that they run again."""

    @abstractmethod
    async def scrub(self) -> None:
        """Clear what deleted rows left in the database's files."""

    @abstractmethod
    async def _lock(self, run_id: str) -> Any:
        """What `_unlock` needs, or None if another has the run."""

    @abstractmethod
    async def _unlock(self, lock: Any) -> None: ...

    async def hold(self, run_id: str) -> None:
        if run_id not in self.held:
            if (lock := await self._lock(run_id)) is None:
                raise RunError(f"The run {run_id} is still running. Wait for it to end, or stop it.")
            self.held[run_id] = lock

    async def release(self, run_id: str) -> None:
        self.keys.pop(run_id, None)
        if run_id in self.held:
            await self._unlock(self.held.pop(run_id))

    async def document_of(self, run_id: str) -> str | None:
        rows = await self.sql("SELECT sha256 FROM docjury_runs WHERE run_id = ?", run_id)
        return rows[0]["sha256"] if rows else None

    async def begin(self, run_id: str, sha: str) -> None:
        """Hold a new run on this document. LangGraph may store a node's writes before the first checkpoint."""
        await self.hold(run_id)
        self.keys[run_id] = await asyncio.to_thread(page_store().key, sha)

    async def _key(self, run_id: str) -> Key | None:
        if run_id in self.keys:
            return self.keys[run_id]
        if not (sha := await self.document_of(run_id)):
            raise no_such_run(run_id)
        key = await asyncio.to_thread(page_store().key, sha)
        if run_id in self.held:
            self.keys[run_id] = key
        return key

    async def record(
        self, run_id: str, graph: str, checkpoint: Checkpoint, forked_from: str | None = None
    ) -> None:
        """Enter a run in the table, or bring its row up to date."""
        key = await self._key(run_id)  # First, as a node that fails meanwhile releases the run and its key.
        question, source, _ = run_inputs(checkpoint)
        result = state_in(checkpoint).get("result") or {}
        if source:
            await asyncio.to_thread(page_claims.begin, source["sha256"], run_id, self.name)
        status = result.get("status", "unfinished")
        asked, answer = seal_text(key, question), seal_text(key, result.get("answer"))
        row = (graph, source.get("name"), source.get("sha256"), asked, status, answer)
        await self.sql(_RECORD, run_id, time.time(), *row, forked_from)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        """A cancellation waits for it, or LangGraph could store the next checkpoint of a run that has no row."""
        return await to_its_end(self._put_and_record(config, checkpoint, metadata, new_versions))

    async def _put_and_record(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        run_id = str(config["configurable"]["thread_id"])
        if namespace(config):
            return await self._put(config, checkpoint, metadata, new_versions)
        graph = config.get("metadata", {}).get("graph", "")
        await self.hold(run_id)
        if is_input(metadata):
            await self.record(run_id, graph, checkpoint)
        stored = await self._put(config, checkpoint, metadata, new_versions)
        if state_in(checkpoint).get("result"):
            await self.record(run_id, graph, checkpoint)
            await self.release(run_id)
        return stored

    async def _put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        versions: ChannelVersions,
    ) -> RunnableConfig:
        if key := await self._key(str(config["configurable"]["thread_id"])):
            checkpoint, metadata = (
                map_values(checkpoint, partial(seal, key)),
                seal_metadata(key, metadata),
            )
        return await super().aput(config, checkpoint, metadata, versions)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        item = await super().aget_tuple(config)
        return item and unsealed(item)

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        # All are read first: a refusal halfway would leave the database's cursor, and its lock, open.
        for item in [item async for item in super().alist(config, **options)]:
            yield unsealed(item)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        has_failed = records_failure(writes)
        if key := await self._key(str(config["configurable"]["thread_id"])):
            writes = [(channel, seal(key, value)) for channel, value in writes]
        await super().aput_writes(config, writes, task_id, task_path)
        if not namespace(config) and has_failed:
            await self.release(str(config["configurable"]["thread_id"]))

    async def adelete_thread(self, thread_id: str) -> None:
        await super().adelete_thread(thread_id)
        await self.sql("DELETE FROM docjury_runs WHERE run_id = ?", thread_id)
