"""Where checkpoints are stored."""

import asyncio
import sqlite3
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import FileLock
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from docjury.nodes.inputs import home

FORMAT = 1


class RunError(ValueError):
    """No such run or step, or a store that this version cannot open."""


class Compressed(JsonPlusSerializer):
    """SQLite holds the whole state at every step, and most of that is repetitive text."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return (f"{kind}+zlib", zlib.compress(data, 3)) if len(data) > 256 else (kind, data)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, plus, _ = data[0].partition("+zlib")
        return super().loads_typed((kind, zlib.decompress(data[1]) if plus else data[1]))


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
        yield AsyncSqliteSaver(connection, serde=Compressed())


def run_config(run_id: str, graph: str) -> RunnableConfig:
    return {"configurable": {"thread_id": run_id}, "metadata": {"graph": graph, "format": FORMAT}}
