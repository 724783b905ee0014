"""Where checkpoints are stored."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import FileLock
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from docjury.nodes.inputs import home

FORMAT = 1


class RunError(ValueError):
    """No such run or step, or a store that this version cannot open."""


def _prepare() -> Path:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home() / "runs.sqlite"
    with FileLock(home() / "runs.lock", mode=0o600):
        if not path.exists():
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise RunError(f"{path} has format {found}, which needs a newer docjury.")
            if not found:
                SqliteSaver(connection).setup()
                connection.execute(f"PRAGMA user_version = {FORMAT}")
    return path


@asynccontextmanager
async def checkpoints() -> AsyncIterator[BaseCheckpointSaver[Any]]:
    async with aiosqlite.connect(await asyncio.to_thread(_prepare), timeout=60) as connection:
        await connection.execute("PRAGMA synchronous = NORMAL")
        yield AsyncSqliteSaver(connection)


def run_config(run_id: str, graph: str) -> RunnableConfig:
    return {"configurable": {"thread_id": run_id}, "metadata": {"graph": graph, "format": FORMAT}}
