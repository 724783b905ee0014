"""Asking one question from Python."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from docjury import graphs
from docjury.documents.types import DocumentInfo
from docjury.history.database import checkpoints, run_config
from docjury.intake import Source, admit
from docjury.nodes import bridge
from docjury.nodes.configuration import Overrides, resolve
from docjury.nodes.settings import Settings
from docjury.nodes.workspace import workspace
from docjury.result import Result

Listener = Callable[[Mapping[str, Any]], None]
"""Hears `{"run_id": ...}` at the start, `{"node": ...}` as each node starts, and `{"progress", "done", "total"}`."""


def choose_settings(
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
) -> Settings:
    named = {"profile": profile and str(profile), "base_url": base_url, "model": model}
    return resolve(settings or {}, {key: value for key, value in named.items() if value})


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


async def drive(
    graph: graphs.Graph,
    start: Mapping[str, Any] | None,
    config: RunnableConfig,
    listen: Listener | None = None,
) -> Result:
    """Run a graph to its end, from `start` or, without one, from its last checkpoint."""
    state: Any = {}
    async for _, mode, event in graph.astream(
        start, config, stream_mode=["custom", "values"], subgraphs=True, durability="sync"
    ):
        if mode == "values":
            state = event
        elif listen and isinstance(event, Mapping):
            listen(event)
    return Result.model_validate(state["result"])


async def run_question(
    saver: BaseCheckpointSaver[Any],
    source: DocumentInfo,
    question: str,
    graph: str,
    settings: Settings,
    *,
    pages: str | Sequence[int] | None = None,
    run_id: str | None = None,
    listen: Listener | None = None,
) -> Result:
    """One question about a stored document. The caller holds the checkpoints and the servers."""
    run_id = run_id or new_run_id()
    page_range = pages if pages is None or isinstance(pages, str) else ",".join(map(str, pages))
    start = {
        "document": source,
        "question": question,
        "pages": page_range,
        "settings": settings.model_dump(mode="json"),
    }
    if listen:
        listen({"run_id": run_id})
    return await drive(graphs.named(graph, saver), start, run_config(run_id, graph), listen)


async def aask(
    document: Source,
    question: str,
    *,
    graph: str = graphs.DEFAULT,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
) -> Result:
    """`ask`, for async code."""

    def prepare() -> tuple[Settings, DocumentInfo]:
        graphs.named(graph)
        return choose_settings(profile, base_url, model, settings), admit(document, question, pages, password)

    chosen, source = await asyncio.to_thread(prepare)
    space = await asyncio.to_thread(workspace, chosen)
    async with space.client.lease(), checkpoints() as saver:
        return await run_question(saver, source, question, graph, chosen, pages=pages, listen=listen)


def ask(
    document: Source,
    question: str,
    *,
    graph: str = graphs.DEFAULT,
    pages: str | Sequence[int] | None = None,
    password: str | None = None,
    profile: str | PathLike[str] | None = None,
    base_url: str | None = None,
    model: str | None = None,
    settings: Overrides | None = None,
    listen: Listener | None = None,
) -> Result:
    """Answer a question about a document: a path, a file's bytes or a Pillow image.

    It uses the profile's servers if they are up, and otherwise starts its own and stops them again.
    `settings` takes the keys of `--set`, as in `{"orca.lite": True}`.
    """
    chosen: dict[str, Any] = {"profile": profile, "base_url": base_url, "model": model, "settings": settings}
    return bridge.run(
        aask(document, question, graph=graph, pages=pages, password=password, listen=listen, **chosen)
    )


@contextmanager
def serve(
    profile: str | PathLike[str] | None = None, *, model: str | None = None, settings: Overrides | None = None
) -> Iterator[None]:
    """Keep a profile's servers warm for the questions asked with that profile inside the block."""
    client = workspace(choose_settings(profile, None, model, settings)).client
    with client.lease():
        bridge.run(client.ready())
        yield
