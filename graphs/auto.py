"""The default: one reading, checked in code, with more evidence, ORCA or MACT only while it is in doubt."""

from docjury.graphs import mact, orca
from docjury.graphs.frame import Method, Wiring, always
from docjury.nodes.auto.check import after_check, check
from docjury.nodes.auto.looks import LOOKS, look, reader
from docjury.nodes.auto.state import BLANK, AutoState
from docjury.nodes.node import agent


def wire(graph: Wiring) -> None:
    ways = [*LOOKS, "orca", "mact"]
    graph.add(agent(reader), agent(check), *map(look, LOOKS), orca.METHOD.subgraph(), mact.METHOD.subgraph())

    for node in ("reader", *ways):
        graph.builder.add_edge(node, "check")
    graph.branch("check", after_check, ways)


METHOD = Method("auto", AutoState, BLANK, wire, always("reader"), ["reader"])
build = METHOD.build
