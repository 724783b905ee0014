"""A compiled graph as a person wants it drawn: in stages, with named branches, and the specialists as one box."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from langgraph.constants import START

from docjury.graphs import Graph

SPECIALISTS_BOX = "specialists"


@dataclass(frozen=True)
class Outline:
    stages: dict[str, str]
    """Each box, in the order in which the graph adds its nodes, with its stage if it has one."""
    edges: dict[tuple[str, str], str | None]
    """Each edge's label. None for one that is always taken, and empty for a branch named after its target."""


def _wiring(graph: Graph) -> Iterator[tuple[str, str, str | None]]:
    """Every edge, with its branch's name if it has one. `get_graph` names only one branch to a target."""
    builder = graph.builder
    for source in (START, *builder.nodes):
        yield from ((source, target, None) for start, target in sorted(builder.edges) if start == source)
        for branch in builder.branches.get(source, {}).values():
            yield from ((source, target, str(name)) for name, target in (branch.ends or {}).items())


def outline(graph: Graph, apart: Collection[str] = ()) -> Outline:
    """The specialists in `apart` keep boxes of their own."""

    def box(node: str) -> str:
        return SPECIALISTS_BOX if node.endswith("_specialist") and node not in apart else node

    edges: dict[tuple[str, str], str | None] = {}
    for source, target, branch in _wiring(graph):
        edge, name = (box(source), box(target)), "" if branch == target else branch
        edges[edge] = f"{edges[edge]} / {name}" if edges.get(edge) else name
    stages = {box(name): (node.metadata or {}).get("stage", "") for name, node in graph.builder.nodes.items()}
    return Outline(stages, edges)
