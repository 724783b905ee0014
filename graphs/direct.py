"""One well-prompted call: the baseline for everything."""

from langgraph.types import Checkpointer

from docjury.graphs.common import Graph, add_citing, add_loading, question_graph
from docjury.nodes.common.reader import reader
from docjury.plumbing.layers import Overrides
from docjury.runtime.hosting import Model, hosted
from docjury.runtime.state import State


def build(
    checkpointer: Checkpointer = None,
    settings: Overrides | None = None,
    *,
    model: Model | None = None,
    review: bool = False,
    confined: bool = False,
) -> Graph:
    graph = question_graph(State)
    add_loading(graph, "reader", {}, settings, confined, review, baseline=True)
    graph.add_node("reader", reader)
    graph.add_edge("reader", "cite")
    add_citing(graph, "direct", baseline=True)
    return hosted(graph.compile(checkpointer, name="direct"), model)
