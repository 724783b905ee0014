"""A majority of sampled answers: the fair baseline for methods that spend more than one call."""

from docjury.graphs.frame import Method, Wiring, always
from docjury.nodes.node import agent
from docjury.nodes.reader import voters
from docjury.nodes.state import State


def wire(graph: Wiring) -> None:
    graph.add(agent(voters, "reader"))
    graph.then("reader", "done")


METHOD = Method("vote", State, {}, wire, always("reader"), ["reader"])
build = METHOD.build
