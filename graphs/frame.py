"""What every graph shares: load the document, pick its pages, run a method, cite the answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from docjury.nodes.cite import after_cite, citer
from docjury.nodes.configuration import Overrides
from docjury.nodes.load import Loader, refuse
from docjury.nodes.select_pages import page_selector
from docjury.nodes.state import Input, Outcome
from docjury.serving.tracing import guard_tracing

Graph = CompiledStateGraph[Any, Any, Any, Any]
Router = Callable[[Any], Any]


class Wiring:
    """A graph being wired. A router's "done", and any agent that halts, lead to `done`."""

    def __init__(self, builder: StateGraph[Any, Any, Any, Any], done: str) -> None:
        self.builder, self.done = builder, done

    def add(self, *nodes: Any) -> None:
        for node in nodes:
            self.builder.add_node(getattr(node, "name", None) or node.__name__, node)

    def branch(self, source: str, router: Router, targets: Sequence[str]) -> None:
        def route(state: Any) -> Any:
            target = "done" if state.get("halted") else router(state)
            return self.done if target == "done" else target

        route.__name__ = router.__name__
        self.builder.add_conditional_edges(source, route, [*targets, self.done])

    def then(self, source: str, target: str) -> None:
        if target == "done":
            self.builder.add_edge(source, self.done)
        else:
            self.branch(source, always(target), [target])


def always(target: str) -> Router:
    def onward(state: Any) -> str:
        return target

    return onward


@dataclass(frozen=True)
class Method:
    name: str
    state: type
    blank: Mapping[str, Any]
    """Its own keys, as they are before it starts."""
    wire: Callable[[Wiring], None]
    begin: Router
    first: Sequence[str]
    """Where `begin` can lead."""

    def build(
        self, checkpointer: Checkpointer = None, settings: Overrides | None = None, *, confined: bool = False
    ) -> Graph:
        """A plain LangGraph graph. `settings` are its defaults, under those in a run's input."""
        guard_tracing()

        def after_load(state: Any) -> Any:
            if state["refusal"]:
                return "refuse"
            return self.begin(state) if state["shown"] else "select_pages"

        builder: StateGraph[Any, Any, Any, Any] = StateGraph(self.state, input_schema=Input)
        graph = Wiring(builder, done="cite")
        graph.add(Loader(self.blank, settings or {}, confined).node(), refuse, page_selector(self.blank))
        self.wire(graph)
        graph.add(citer(self.name))
        builder.add_edge(START, "load")
        builder.add_conditional_edges("load", after_load, ["refuse", "select_pages", *self.first])
        builder.add_conditional_edges("select_pages", self.begin, list(self.first))
        builder.add_conditional_edges("cite", after_cite, {"select_pages": "select_pages", "end": END})
        return builder.compile(checkpointer, name=self.name)

    def subgraph(self) -> Graph:
        """The method alone, for a graph that has loaded the document and will cite the answer."""
        builder: StateGraph[Any, Any, Any, Any] = StateGraph(self.state, output_schema=Outcome)
        self.wire(Wiring(builder, done=END))
        builder.add_conditional_edges(START, self.begin, list(self.first))
        return builder.compile(name=self.name)
