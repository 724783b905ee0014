"""What makes a compiled graph fit to run in someone else's program: their models, and none of their traces."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import contextmanager
from typing import Any, cast

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.graph.state import CompiledStateGraph

from docjury.runtime.offering import OfferedGraph
from docjury.serving.given import using
from docjury.serving.given_client import GivenModels, Model
from docjury.serving.tracing import own_tracing

__all__ = ["GivenModels", "Model", "hosted", "using"]

Graph = CompiledStateGraph[Any, Any, Any, Any]

_FROM_WITHIN = ("messages", "custom")
_END = object()


class _Stream:
    """The options of one stream. Our subgraphs are our own affair, so their tokens and events need no `subgraphs`."""

    def __init__(self, config: RunnableConfig | None, options: dict[str, Any]) -> None:
        self._modes = options.get("stream_mode") or ()
        modes = [self._modes] if isinstance(self._modes, str) else list(self._modes)
        self._is_widened = (
            not options.get("subgraphs")
            and any(mode in _FROM_WITHIN for mode in modes)
            and not any(ensure_config(one)["configurable"].get("checkpoint_ns") for one in (None, config))
        )
        self.options: dict[str, Any] = options | (
            {"subgraphs": True, "stream_mode": modes} if self._is_widened else {}
        )

    def as_asked(self, item: Any) -> list[Any]:
        """An item in the shape that the caller's own options give, or nothing."""
        if not self._is_widened:
            return [item]
        if isinstance(item, dict):  # Under version="v2".
            return [item] if item["type"] in _FROM_WITHIN or not item["ns"] else []
        place, mode, data = item
        if place and mode not in _FROM_WITHIN:
            return []
        return [(mode, data) if isinstance(self._modes, list) else data]


class _Hosted(OfferedGraph):
    """LangGraph runs a graph through these four methods, whichever way it is called.

    A stream's context is left before each item, since a generator shares it with the caller's own code.
    """

    def __init__(self, *, models: GivenModels | None, **compiled: Any) -> None:
        super().__init__(**compiled)
        self.models = models

    @contextmanager
    def _ours(self) -> Iterator[None]:
        with own_tracing(), using(self.models):
            yield

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        stream = _Stream(config, options)
        items = cast(Generator[Any], super().stream(input, config, **stream.options))
        try:
            while True:
                with self._ours():
                    item = next(items, _END)
                if item is _END:
                    return
                yield from stream.as_asked(item)
        finally:
            with self._ours():
                items.close()

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        stream = _Stream(config, options)
        items = cast(AsyncGenerator[Any], super().astream(input, config, **stream.options))
        try:
            while True:
                with self._ours():
                    item = await anext(items, _END)
                if item is _END:
                    return
                for wanted in stream.as_asked(item):
                    yield wanted
        finally:
            with self._ours():
                await items.aclose()

    def bulk_update_state(self, *arguments: Any, **options: Any) -> RunnableConfig:
        with self._ours():
            return super().bulk_update_state(*arguments, **options)

    async def abulk_update_state(self, *arguments: Any, **options: Any) -> RunnableConfig:
        with self._ours():
            return await super().abulk_update_state(*arguments, **options)


def hosted(graph: Graph, model: Model | None = None) -> Graph:
    """The graph, with `model` in place of the profile's servers, and traced only with DOCJURY_TRACING=true."""
    graph.__class__ = (
        _Hosted  # `compile` has no way to name a subclass, and a copy drops some of what it set.
    )
    cast(_Hosted, graph).models = None if model is None else GivenModels(model)
    return graph
