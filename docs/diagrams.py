"""Redraw the docs' diagrams from the compiled graphs: python docs/diagrams.py"""

import re
from pathlib import Path

from docjury import graphs
from docjury.graphs.mact import plan_path

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs/graphs.md")


def mermaid(name: str) -> str:
    """Conditional edges are dotted."""
    graph = plan_path() if name == "plan_path" else graphs.named(name)
    targets: dict[str, list[str]] = {}
    drawn = graph.get_graph()
    for edge in sorted(drawn.edges, key=lambda edge: list(drawn.nodes).index(edge.source)):
        if not {edge.source, edge.target} & {"__start__", "__end__"}:
            targets.setdefault(f"{edge.source} {'-.->' if edge.conditional else '-->'}", []).append(
                edge.target
            )
    lines = [f"    {arrow} {' & '.join(sorted(nodes))}" for arrow, nodes in targets.items()]
    return "\n".join(["```mermaid", f"%% {name}", "flowchart TD", *lines, "```"])


def redrawn(page: Path) -> str:
    return re.sub(
        r"```mermaid\n%% (\w+)\n.*?```", lambda block: mermaid(block[1]), page.read_text(), flags=re.S
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(redrawn(page))
