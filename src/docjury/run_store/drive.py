"""Running a graph as a stored run."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig

from docjury import graphs
from docjury.documents.types import DocumentInfo
from docjury.plumbing.events import Listener, run_started
from docjury.result import Result, result_from
from docjury.run_store import langgraph_internals as internals
from docjury.run_store.database import run_config
from docjury.run_store.migrations import begun_again, is_outdated
from docjury.run_store.run_ids import new_run_id
from docjury.run_store.saved import Change, frontier, namespace, put
from docjury.run_store.saver import Saver
from docjury.run_store.steps import read_checkpoints
from docjury.runtime.questions import range_text
from docjury.schemas.model import Schema
from docjury.settings.model import Settings

__all__ = ["Listener", "continue_run", "drive", "run_extraction", "run_question"]


async def drive(
    graph: graphs.Graph,
    start: Mapping[str, Any] | None,
    config: RunnableConfig,
    listen: Listener | None = None,
) -> Result:
    """Run a graph to its end, from `start` or, without one, from its last checkpoint."""
    if not listen:
        return result_from((await graph.ainvoke(start, config, durability="sync"))["result"])
    state: Any = {}
    async for _, mode, event in graph.astream(
        start, config, stream_mode=["custom", "values"], subgraphs=True, durability="sync"
    ):
        if mode == "values":
            state = event
        elif isinstance(event, Mapping):
            listen(event)
    return result_from(state["result"])


async def run_question(
    saver: Saver,
    source: DocumentInfo,
    question: str,
    graph: str,
    settings: Settings,
    *,
    pages: str | Sequence[int] | None = None,
    run_id: str | None = None,
    listen: Listener | None = None,
    more: Mapping[str, Any] | None = None,
) -> Result:
    """One question, with any `more` input, about a stored document. The caller holds the checkpoints and servers."""
    run_id = run_id or new_run_id()
    start = {
        "document": source,
        "question": question,
        "pages": range_text(pages),
        "settings": settings.model_dump(mode="json"),
        **(more or {}),
    }
    await saver.begin(run_id, source["sha256"])
    if listen:
        listen(run_started(run_id))
    return await drive(graphs.compiled(graph, saver), start, run_config(run_id, graph), listen)


async def run_extraction(
    saver: Saver, source: DocumentInfo, schemas: Sequence[Schema], settings: Settings, **options: Any
) -> Result:
    """The records of a stored document. `options` are those of `run_question`."""
    more = {"schema": [schema.model_dump(mode="json", exclude_defaults=True) for schema in schemas]}
    return await run_question(saver, source, "", "extract", settings, more=more, **options)


async def continue_run(
    saver: Saver,
    run_id: str,
    graph: str,
    listen: Listener | None = None,
    change: Change | None = None,
) -> Result:
    """Go on with a stored run that `saver` holds. `change` first amends the state of each graph that is open."""
    config, open_graphs = run_config(run_id, graph), frontier(await read_checkpoints(saver, run_id))
    for item in sorted(open_graphs, key=lambda item: namespace(item.config), reverse=True):
        if (again := begun_again(item)) or change or is_outdated(item):
            # Its tasks run again, on the replies in the call log.
            await saver.drop_writes(item.config)
            own = again or item
            await put(saver, internals.changed(own, change) if change else own, config)
    return await drive(graphs.compiled(graph, saver), None, config, listen)
