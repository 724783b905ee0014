"""Making an async function a LangGraph node, and the one place where an agent's failure ends a method."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.config import get_stream_writer
from langgraph.runtime import ExecutionInfo, get_runtime

from docjury.errors import BudgetSpent, ModelError
from docjury.plumbing import bridge
from docjury.plumbing.events import step_started
from docjury.runtime.context import AgentContext
from docjury.runtime.state import Update, Work
from docjury.runtime.workspace import Workspace, workspace
from docjury.values import currencies, locales

Emit = Callable[[Any], None]
"""Writes an event to the graph's `custom` stream."""
Agent = Callable[[Any, AgentContext], Awaitable[Update]]
_TABLES = (
    currencies.marks,
    currencies.names,
    locales.known_habits,
    locales.months,
    locales.scales,
    locales.durations,
)


class Node(Runnable[Any, Update]):
    """An async function that both `invoke` and `ainvoke` can run."""

    def __init__(
        self, name: str, work: Callable[[Any, RunnableConfig, Emit], Coroutine[Any, Any, Update]]
    ) -> None:
        self.name = name
        self._work = work

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return bridge.run(self._work(input, config or {}, get_stream_writer()))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return await self._work(input, config or {}, get_stream_writer())


def _execution() -> ExecutionInfo:
    execution = get_runtime().execution_info
    assert execution, "Only a node can ask."
    return execution


def is_in_a_subgraph() -> bool:
    return "|" in _execution().checkpoint_ns


def _prepared(state: Work) -> Workspace:
    """LangGraph's server fails a node that reads a file on its event loop, as each table's first use would."""
    for load in _TABLES:
        load()
    return workspace(state["run_settings"])


def agent(
    name: str | Callable[[Any], str] = "",
    *,
    when: Callable[[Any], object] = lambda state: True,
    needed: Callable[[Any], bool] | None = None,
    even_if_halted: bool = False,
) -> Callable[[Agent], Node]:
    """Make `work(state, context)` a node, which adds its name and its cost to the state.

    Where `when` is false, as for a stage that is switched off, the node passes the question on untouched and
    is no step of the path. `needed` does the same for a test that reads pages, and runs in a thread.

    A `ModelError`, such as a spent budget, sets `halted` and keeps the reason as the run's doubt. Later agents
    then do nothing, and the next branch leaves the method by its edge `halted`.
    """

    def decorate(work: Agent) -> Node:
        async def run(state: Any, config: RunnableConfig, emit: Emit) -> Update:
            if (state.get("halted") and not even_if_halted) or not when(state):
                return {}
            if needed and not await asyncio.to_thread(needed, state):
                return {}
            node = name(state) if callable(name) else name or work.__name__
            emit(step_started(node))
            space = await asyncio.to_thread(_prepared, state)
            thread = config["configurable"].get("thread_id")
            context = AgentContext(
                node, state, space, None if thread is None else str(thread), _execution().task_id, emit
            )
            try:
                update = await work(state, context)
            except ModelError as reason:
                update = {"halted": True, "doubt": str(reason)}
                if isinstance(reason, BudgetSpent):
                    update["spent"] = str(reason)
            return context.ledger_entry() | update

        return Node(name if name and isinstance(name, str) else work.__name__, run)

    return decorate
