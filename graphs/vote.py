"""A majority of sampled answers: the fair baseline for methods that spend more than one call."""

from langgraph.types import Checkpointer

from docjury.graphs.common import Graph, add_citing, add_loading, question_graph
from docjury.nodes.common.reader import voting_reader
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
    graph.add_node("reader", voting_reader)
    graph.add_edge("reader", "cite")
    add_citing(graph, "vote", baseline=True)
    return hosted(graph.compile(checkpointer, name="vote"), model)
