"""The default: one reading, checked in code, with more evidence, ORCA or MACT only while it is in doubt."""

from docjury.graphs import mact, orca
from docjury.graphs.frame import Method, Wiring, always
from docjury.nodes.auto import BLANK, AutoState, after_check, check, more_text, reader, zoom
from docjury.nodes.node import agent

WAYS = ("zoom", "more_text", "orca", "mact")


def wire(graph: Wiring) -> None:
    graph.add(*map(agent, (reader, check, zoom, more_text)), orca.METHOD.subgraph(), mact.METHOD.subgraph())

    for node in ("reader", *WAYS):
        graph.builder.add_edge(node, "check")
    graph.branch("check", after_check, WAYS)


METHOD = Method("auto", AutoState, BLANK, wire, always("reader"), ["reader"])
build = METHOD.build
