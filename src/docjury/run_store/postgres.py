"""Checkpoints in PostgreSQL, for runs that several machines share."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import psycopg
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from docjury.errors import RunError
from docjury.run_store import langgraph_internals as internals
from docjury.run_store.saved import map_values
from docjury.run_store.saver import RUNS_TABLE, Saver

FORMAT = 2
"""Of the database. Since format 1, it has gained encrypted values, so an upgrade only marks it."""
_SETUP = "the tables' setup"


def _storable(value: object) -> object:
    """PostgreSQL's text and JSON cannot hold a NUL."""
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


class Postgres(Saver, AsyncPostgresSaver):
    async def sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        async with self._cursor() as cursor:
            await cursor.execute(statement.replace("?", "%s"), list(map(_storable, values)))
            return await cursor.fetchall() if cursor.description else []

    async def drop_writes(self, config: RunnableConfig) -> None:
        await self.sql(*internals.deleting_writes(config))

    async def scrub(self) -> None:
        """The server's files, logs and backups are its administrator's."""

    async def _lock(self, run_id: str) -> int | None:
        """The server frees the lock when the connection ends."""
        key = int.from_bytes(hashlib.sha256(f"docjury {run_id}".encode()).digest()[:8], signed=True)
        (row,) = await self.sql("SELECT pg_try_advisory_lock(?::bigint) AS taken", key)
        return key if row["taken"] else None

    async def _unlock(self, lock: int) -> None:
        await self.sql("SELECT pg_advisory_unlock(?::bigint)", lock)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await super().aput(config, map_values(checkpoint, _storable), metadata, new_versions)

    async def _format(self) -> int:
        with suppress(psycopg.errors.UndefinedTable):
            return int((await self.sql("SELECT format FROM docjury_format"))[0]["format"])
        return 0

    async def prepare(self) -> None:
        # Polled, since LangGraph's CREATE INDEX CONCURRENTLY would deadlock with a statement that waits.
        while not (found := await self._format()):
            if (lock := await self._lock(_SETUP)) is None:
                await asyncio.sleep(0.1)
                continue
            await self.setup()
            await self.sql(RUNS_TABLE)
            await self.sql(f"CREATE TABLE IF NOT EXISTS docjury_format AS SELECT {FORMAT} AS format")
            await self._unlock(lock)
        if found < FORMAT:
            await self.sql("UPDATE docjury_format SET format = ?", FORMAT)
        if found > FORMAT:
            raise RunError(
                f"The database at DOCJURY_DATABASE_URL has format {found}, which needs a newer docjury."
            )


def _address(url: str) -> dict[str, Any]:
    """A URL that is read wrongly has part of its password elsewhere, so no message may quote from it."""
    with suppress(psycopg.Error, ValueError):
        parts = conninfo_to_dict(url)
        if not any("@" in str(parts.get(key, "")) for key in ("host", "port", "dbname")):
            return {"connect_timeout": 10, **parts}
    raise RunError(
        "DOCJURY_DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
        "In a password, write @ as %40, / as %2F and % as %25."
    )


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Saver]:
    address = _address(url)
    try:
        async with await psycopg.AsyncConnection.connect(
            autocommit=True, row_factory=dict_row, **address
        ) as connection:
            saver = Postgres(connection)
            saver.held, saver.keys, saver.name = {}, {}, f"postgres {connection.info.dbname}"
            await saver.prepare()
            yield saver
    except psycopg.Error as error:
        cause = " ".join(str(error).split())
        cause = cause.replace(address["password"], "***") if address.get("password") else cause
        raise RunError(f"The database at DOCJURY_DATABASE_URL cannot be used: {cause}") from None
