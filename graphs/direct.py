"""One well-prompted call: the baseline for everything."""

from docjury.graphs.frame import Method, Wiring, always
from docjury.nodes.node import agent
from docjury.nodes.reader import reader
from docjury.nodes.state import State


def wire(graph: Wiring) -> None:
    graph.add(agent(reader))
    graph.then("reader", "done")


METHOD = Method("direct", State, {}, wire, always("reader"), ["reader"])
build = METHOD.build
