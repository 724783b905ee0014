"""Turning an async function into a graph node that both `invoke` and `ainvoke` can run."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.config import get_stream_writer

from docjury.nodes import bridge
from docjury.nodes.desk import Desk
from docjury.nodes.errors import BudgetSpent, Halt
from docjury.nodes.state import Update
from docjury.nodes.workspace import workspace

Tell = Callable[[Any], None]
"""Writes an event to the graph's `custom` stream."""
Agent = Callable[[Any, Desk], Awaitable[Update]]


class Node(Runnable[Any, Update]):
    def __init__(
        self, name: str, work: Callable[[Any, RunnableConfig, Tell], Coroutine[Any, Any, Update]]
    ) -> None:
        self.name = name
        self._work = work

    def _start(self, state: Any, config: RunnableConfig | None) -> Coroutine[Any, Any, Update]:
        tell = get_stream_writer()
        tell({"node": self.name})
        return self._work(state, config or {}, tell)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return bridge.run(self._start(input, config))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return await self._start(input, config)


def agent(work: Agent, name: str | None = None) -> Node:
    """A node with a desk. When it must halt, the run keeps its best answer so far and the reason."""
    node = name or work.__name__

    async def run(state: Any, config: RunnableConfig, tell: Tell) -> Update:
        space = await asyncio.to_thread(workspace, state["run_settings"])
        configurable = config.get("configurable", {})
        thread = configurable.get("thread_id")
        task = configurable["checkpoint_ns"].rpartition(":")[2]
        desk = Desk(node, state, space, None if thread is None else str(thread), task, tell)
        try:
            update = await work(state, desk)
        except BudgetSpent as reason:
            update = {"halted": True, "doubt": str(reason), "spent": str(reason)}
        except Halt as reason:
            update = {"halted": True, "doubt": str(reason)}
        return desk.bill() | update

    return Node(node, run)
