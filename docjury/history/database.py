"""Where checkpoints are stored: SQLite under DOCJURY_HOME, or PostgreSQL at DOCJURY_DATABASE_URL."""

import os
from contextlib import AbstractAsyncContextManager

from langchain_core.runnables import RunnableConfig

from docjury.history import sqlite
from docjury.history.errors import RunError
from docjury.history.saver import FORMAT, Saver

__all__ = ["RunError", "checkpoints", "run_config"]


def checkpoints() -> AbstractAsyncContextManager[Saver]:
    if not (url := os.environ.get("DOCJURY_DATABASE_URL", "").strip()):
        return sqlite.connect()
    try:
        from docjury.history import postgres
    except ImportError:
        raise RunError(
            "DOCJURY_DATABASE_URL needs an extra. In docjury's checkout: pip install '.[postgres]'"
        ) from None
    return postgres.connect(url)


def run_config(run_id: str, graph: str) -> RunnableConfig:
    return {"configurable": {"thread_id": run_id}, "metadata": {"graph": graph, "format": FORMAT}}
