"""How every graph begins and ends: loading the document, choosing its pages and citing the answer."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from docjury.nodes.common.choices import Context
from docjury.nodes.common.cite import cite_node
from docjury.nodes.common.load import after_load, by_length, load_node, refuse
from docjury.nodes.common.witnesses import witness_nodes
from docjury.nodes.review import pause
from docjury.nodes.search.coverage import next_move
from docjury.nodes.search.follow_up import follow_up_node
from docjury.nodes.search.searcher import after_searcher, searcher_node
from docjury.nodes.search.select_pages import select_pages_node
from docjury.nodes.search.sweep import after_sweep, sweep
from docjury.plumbing.layers import Overrides
from docjury.runtime.state import Input, Output, State

Builder = StateGraph[Any, Any, Any, Any]
Graph = CompiledStateGraph[Any, Any, Any, Any]
HALTED = "halted"


def question_graph(state: type[State]) -> Builder:
    return StateGraph(state, Context, input_schema=Input, output_schema=Output)


def add_branches(
    graph: Builder, source: str, router: Callable[[Any], Any], ends: Mapping[str, str], *, halted: str
) -> None:
    """Conditional edges, and one more for a run whose budget is spent or whose model gave no usable reply."""

    def route(state: Any) -> Any:
        return HALTED if state.get("halted") else router(state)

    graph.add_conditional_edges(source, route, dict([*ends.items(), (HALTED, halted)]))


def add_loading(
    graph: Builder,
    first: str,
    blank: Mapping[str, Any],
    settings: Overrides | None,
    confined: bool,
    review: bool,
    *,
    baseline: bool = False,
) -> None:
    """From the start to the node `first`. `blank` holds the method's own state keys as it begins.

    `settings` are the graph's defaults, under those in a run's input. A `confined` graph is for a server:
    its callers read files under one folder only, and cannot choose where pages are sent. A `baseline` spends
    no call on finding pages unless a setting says so.
    """
    graph.add_node("load", load_node(blank, settings or {}, confined, review=review))
    graph.add_node("refuse", refuse)
    graph.add_node("follow_up", follow_up_node(baseline))
    graph.add_node("searcher", searcher_node(baseline))
    graph.add_node("select_pages", select_pages_node(blank))
    graph.add_node("sweep", sweep)

    sizes: dict[Hashable, str] = {"short": first, "long": "searcher"}
    graph.add_edge(START, "load")
    graph.add_conditional_edges("load", after_load, sizes | {"follow_up": "follow_up", "bad_input": "refuse"})
    graph.add_conditional_edges("follow_up", by_length, sizes)
    add_branches(
        graph,
        "searcher",
        lambda state: after_searcher(state, baseline),
        {"some_pages": "select_pages", "all_pages": "sweep"},
        halted="cite",
    )
    add_branches(
        graph,
        "sweep",
        after_sweep,
        {"next_wave": "sweep", "read": "select_pages", "nothing": "cite"},
        halted="cite",
    )
    graph.add_edge("select_pages", first)


def add_witnesses(graph: Builder, group: str, switch: str) -> None:
    """From the node `label_judge` to `cite`. Each step runs only where the answer lacks that witness."""
    graph.add_sequence(list(witness_nodes(group, switch).items()))
    graph.add_edge("proofread", "cite")


def add_ending(
    graph: Builder, last: str, unfinished: Callable[[Any], Any] | None = None, **ends: str
) -> None:
    """From the node `last`, which writes the result, to the end. A run under review pauses at each doubt.

    Where `last` has written no result, `unfinished` chooses among the other `ends`.
    """
    graph.add_node("find_doubt", pause.find_doubt)
    graph.add_node("review", pause.review)

    def route(state: State) -> Any:
        return unfinished(state) if unfinished and not state["result"] else pause.after_the_result(state)

    graph.add_conditional_edges(
        last, route, dict([("done", END), ("to_review", "find_doubt"), *ends.items()])
    )
    graph.add_conditional_edges("find_doubt", pause.after_find_doubt, {"doubt": "review", "done": END})
    graph.add_edge("review", "find_doubt")


def add_citing(graph: Builder, name: str, *, baseline: bool = False) -> None:
    """From the node `cite` to the end, or on to other pages where these lacked the answer."""
    graph.add_node("cite", cite_node(name, baseline))
    elsewhere = {"next_pages": "searcher", "sweep": "sweep", "leads": "select_pages"}
    add_ending(graph, "cite", lambda state: next_move(state, baseline), **elsewhere)
