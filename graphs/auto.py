"""The default: one reading, checked in code, with more evidence, ORCA or MACT only while it is in doubt."""

from langgraph.types import Checkpointer

from docjury.graphs import mact, orca
from docjury.graphs.common import Graph, add_branches, add_citing, add_loading, question_graph
from docjury.nodes.auto.check import after_check, check
from docjury.nodes.auto.choice import choice
from docjury.nodes.auto.looks import LOOK_NODES, reader
from docjury.nodes.auto.state import BLANK, AutoState
from docjury.plumbing.layers import Overrides
from docjury.runtime.hosting import Model, hosted


def build(
    checkpointer: Checkpointer = None,
    settings: Overrides | None = None,
    *,
    model: Model | None = None,
    review: bool = False,
    confined: bool = False,
) -> Graph:
    graph = question_graph(AutoState)
    add_loading(graph, "reader", BLANK, settings, confined, review)
    graph.add_node("reader", reader)
    graph.add_node("check", check)
    graph.add_edge("reader", "check")

    ways = {
        "choice": choice,
        **LOOK_NODES,
        "orca": orca.subgraph(),
        "mact": mact.subgraph(),
    }
    for name, way in ways.items():
        graph.add_node(name, way)
        graph.add_edge(name, "check")
    add_branches(
        graph, "check", after_check, {"done": "cite", **{name: name for name in ways}}, halted="cite"
    )

    add_citing(graph, "auto")
    return hosted(graph.compile(checkpointer, name="auto"), model)
