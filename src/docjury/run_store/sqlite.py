"""Checkpoints in one SQLite file, which several processes may share."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, BinaryIO

from langchain_core.runnables import RunnableConfig

from docjury.errors import RunError
from docjury.plumbing import disk
from docjury.plumbing.home import home
from docjury.plumbing.locks import lock_file
from docjury.run_store import journal
from docjury.run_store.journal_saver import JournalSaver
from docjury.run_store.saver import RUNS_TABLE, Saver
from docjury.run_store.sqlite_migration import move_to_the_journal
from docjury.runtime.call_log import CallLog

FORMAT = 3
_PATIENCE = 600  # Seconds. A writer may have to wait while a deletion rebuilds a large file.


class Sqlite(Saver, JournalSaver):
    name = "sqlite"

    async def sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        return await self.in_thread(lambda: list(map(dict, self.connection.execute(statement, values))))

    async def drop_writes(self, config: RunnableConfig) -> None:
        await self._add(config, journal.Entry("no writes", config["configurable"]["checkpoint_id"]))

    async def scrub(self) -> None:
        # Even with secure_delete, rows that once moved between pages can leave copies behind.
        await self.sql("VACUUM")
        await self.sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def _lock(self, run_id: str) -> tuple[str, BinaryIO] | None:
        """The lock is on the run's call log, and the system frees it when the process dies."""
        path = CallLog(run_id).path
        disk.make_folder(path.parent)
        try:
            return run_id, lock_file(path, wait=False)
        except BlockingIOError:
            return None

    async def _unlock(self, lock: tuple[str, BinaryIO]) -> None:
        run_id, file = lock
        self._thread.submit(self.journal.end_stream, run_id)  # Whoever holds it next may delete it.
        file.close()


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    try:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise RunError(f"{path} is damaged ({error}). Move it away to start a new store.") from None
    if found > FORMAT:
        raise RunError(f"{path} has format {found}, which needs a newer docjury.")
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
    if found < FORMAT:
        # The number comes first, so that an older docjury never opens a store that is half moved.
        connection.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN; {journal.TABLES} {RUNS_TABLE}; PRAGMA user_version = {FORMAT}; COMMIT"
        )
    move_to_the_journal(connection)


def _open() -> sqlite3.Connection:
    disk.make_folder(home())
    path = home() / "runs.sqlite"
    with lock_file(home() / "runs.lock"):
        if not path.exists():
            path.touch(mode=0o600)
        connection = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        try:
            _prepare(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


@asynccontextmanager
async def connect() -> AsyncIterator[Saver]:
    saver = Sqlite(await asyncio.to_thread(_open), thread := ThreadPoolExecutor(1, "docjury-runs"))
    saver.held, saver.keys = {}, {}
    try:
        yield saver
    finally:
        for run_id in list(saver.held):
            await saver.release(run_id)
        closed = thread.submit(saver.connection.close)
        thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))
