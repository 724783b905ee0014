"""A run's path through its graphs, laid out for SVG: nodes in a column, jumps on the right, loops on the left."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from langgraph.constants import END, START

from docjury import graphs
from docjury.graphs.common import HALTED
from docjury.reports.outline import SPECIALISTS_BOX, outline
from docjury.run_store.run import StoredRun
from docjury.run_store.saved import subgraph_name

ROW, HEIGHT, LEFT, WIDTH, REACH, HEADING = 38, 22, 50, 180, 115, 18


@dataclass(frozen=True)
class Node:
    name: str
    top: int
    visited: bool
    steps: list[int]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    curve: str
    taken: bool
    conditional: bool
    label: str
    label_at: tuple[int, int]


@dataclass(frozen=True)
class Stage:
    name: str
    top: int
    height: int


@dataclass(frozen=True)
class Diagram:
    name: str
    nodes: list[Node]
    edges: list[Edge]
    stages: list[Stage]

    @property
    def size(self) -> tuple[int, int]:
        return LEFT + WIDTH + REACH, self.nodes[-1].top + HEIGHT + 2


def _curve(start: int, end: int, *, next_row: bool) -> tuple[str, tuple[int, int]]:
    """The path between the boxes with these tops, and its label's place. A longer edge takes a wider arc."""
    if next_row:
        return f"M{LEFT + WIDTH // 2} {start + HEIGHT}V{end}", (LEFT + WIDTH // 2 + 6, start + HEIGHT + 12)
    bulge, start, end = (
        min(1, 0.3 + abs(end - start) / (12 * ROW)) * 1.25,
        start + HEIGHT // 2,
        end + HEIGHT // 2,
    )
    if end > start:
        side, far, start, end = LEFT + WIDTH, LEFT + WIDTH + REACH * bulge, start + 4, end - 4
    else:
        side, far, start, end = LEFT, LEFT - LEFT * bulge, start - 5, end + 5
    return f"M{side} {start}C{far:.0f} {start} {far:.0f} {end} {side} {end}", (LEFT + WIDTH + 8, start + 14)


def _stack(stages: Mapping[str, str]) -> tuple[dict[str, int], list[Stage]]:
    """Each box's top, and the band behind each stage."""
    tops, bands, top = {}, [], 1
    for stage, names in groupby(stages, key=stages.__getitem__):
        begins, top = top, top + HEADING * bool(stage)
        for name in names:
            tops[name], top = top, top + ROW
        if stage:
            bands.append(Stage(stage, begins - 2, top - begins - 7))
    return tops, bands


def _lay_out(
    graph: graphs.Graph, taken: Collection[tuple[str, str]], steps: Mapping[str, list[int]]
) -> Diagram:
    visited = {name for edge in taken for name in edge}
    drawn = outline(graph, apart=visited)
    stages = {START: "", **drawn.stages, END: ""}
    if SPECIALISTS_BOX in stages:  # Those that did not read go below those that did.
        order = [name for name in stages if name != SPECIALISTS_BOX]
        order.insert(order.index("compare"), SPECIALISTS_BOX)
        stages = {name: stages[name] for name in order}
    tops, bands = _stack(stages)
    rows = list(tops)
    titles = {
        SPECIALISTS_BOX: "other specialists" if any("_specialist" in n for n in visited) else SPECIALISTS_BOX
    }
    nodes = [
        Node(titles.get(n, n.strip("_")), top, n in visited, steps.get(n, [])) for n, top in tops.items()
    ]
    edges = []
    # Each edge that the run took is drawn, whether or not the graph has it.
    for (source, target), label in (dict.fromkeys(taken, "") | drawn.edges).items():
        if {source, target} <= tops.keys():
            step = rows.index(target) - rows.index(source)
            curve, place = _curve(tops[source], tops[target], next_row=step == 1)
            # There is no room for a loop's name, for the three of `load`, or for each way out of a halted run.
            is_named = step > 0 and source != "load" and (label != HALTED or (source, target) in taken)
            name = label if label and is_named else ""
            edges.append(
                Edge(source, target, curve, (source, target) in taken, label is not None, name, place)
            )
    return Diagram(graph.get_name(), nodes, sorted(edges, key=lambda edge: edge.taken), bands)


def diagrams(run: StoredRun) -> list[Diagram]:
    """The run's graph, and each subgraph that it entered."""
    main = graphs.compiled(run.graph)
    known = {"": main, **dict(main.get_subgraphs(recurse=True))}
    found = []
    for name, taken in run.edges().items():
        steps: dict[str, list[int]] = {}
        for step in run.steps:
            if subgraph_name(step.namespace) == name:
                steps.setdefault(step.graph_node, []).append(step.number)
        found.append(_lay_out(cast(graphs.Graph, known[name]), taken, steps))
    return found
