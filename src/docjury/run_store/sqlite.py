"""Checkpoints in one SQLite file, which several processes may share."""

import asyncio
import sqlite3
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any, BinaryIO

import aiosqlite
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from docjury.errors import RunError
from docjury.plumbing import disk
from docjury.plumbing.home import home
from docjury.plumbing.locks import lock_file
from docjury.run_store.saver import FORMAT, RUNS_TABLE, Saver
from docjury.runtime.call_log import CallLog

_PATIENCE = 600  # Seconds. A writer may have to wait while a deletion rebuilds a large file.


class Compressed(JsonPlusSerializer):
    """SQLite holds the whole state at every step, and most of that is repetitive text."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return (f"{kind}+zlib", zlib.compress(data, 3)) if len(data) > 256 else (kind, data)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, plus, _ = data[0].partition("+zlib")
        return super().loads_typed((kind, zlib.decompress(data[1]) if plus else data[1]))


class Sqlite(Saver, AsyncSqliteSaver):
    name = "sqlite"
    database = "sqlite"

    async def sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        async with self.lock, self.conn.execute(statement, values) as cursor:
            rows = await cursor.fetchall()
            await self.conn.commit()
            return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in rows]

    async def scrub(self) -> None:
        # Even with secure_delete, rows that once moved between pages can leave copies behind.
        await self.sql("VACUUM")
        await self.sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def _lock(self, run_id: str) -> BinaryIO | None:
        """The lock is on the run's call log, and the system frees it when the process dies."""
        path = CallLog(run_id).path
        disk.make_folder(path.parent)
        try:
            return lock_file(path, wait=False)
        except BlockingIOError:
            return None

    async def _unlock(self, lock: BinaryIO) -> None:
        lock.close()


def _prepare() -> Path:
    disk.make_folder(home())
    path = home() / "runs.sqlite"
    with lock_file(home() / "runs.lock"):
        if not path.exists():
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=_PATIENCE)) as connection:
            try:
                (found,) = connection.execute("PRAGMA user_version").fetchone()
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError as error:
                raise RunError(f"{path} is damaged ({error}). Move it away to start a new store.") from None
            if found > FORMAT:
                raise RunError(f"{path} has format {found}, which needs a newer docjury.")
            if not found:
                SqliteSaver(connection).setup()
            if found < FORMAT:
                connection.execute(f"PRAGMA user_version = {FORMAT}")
            connection.execute(RUNS_TABLE)
    return path


@asynccontextmanager
async def connect() -> AsyncIterator[Saver]:
    async with aiosqlite.connect(await asyncio.to_thread(_prepare), timeout=_PATIENCE) as connection:
        await connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        saver = Sqlite(connection, serde=Compressed())
        saver.held, saver.keys, saver.is_setup = {}, {}, True
        try:
            yield saver
        finally:
            for run_id in list(saver.held):
                await saver.release(run_id)
