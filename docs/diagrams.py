"""Redraw the docs' diagrams from the compiled graphs: python docs/diagrams.py"""

import re
from itertools import groupby
from pathlib import Path

from docjury import graphs
from docjury.graphs.extract import document_graph
from docjury.graphs.mact import plan_path
from docjury.reports.outline import SPECIALISTS_BOX, outline

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs/research.md", ROOT / "docs/architecture.md")
AROUND_THE_METHOD = {
    "__start__",
    "__end__",
    "load",
    "refuse",
    "follow_up",
    "searcher",
    "select_pages",
    "sweep",
    "find_doubt",
    "review",
}
SUBGRAPHS = {"plan_path": plan_path, "read_document": document_graph}


def mermaid(name: str) -> str:
    """A method from its first agent to `cite`. Conditional edges are dotted."""
    drawn = outline(SUBGRAPHS[name]() if name in SUBGRAPHS else graphs.compiled(name))
    lines = []
    for number, (stage, boxes) in enumerate(groupby(drawn.stages, key=drawn.stages.get)):
        if stage:
            inside = [f"{box}[nine specialists]" if box == SPECIALISTS_BOX else box for box in boxes]
            lines.append(f'subgraph stage{number}["Stage {stage}"]; {"; ".join(inside)}; end')
    for (source, target), label in drawn.edges.items():
        if not {source, target} & AROUND_THE_METHOD:
            arrow = "-->" if label is None else f"-.->|{label}|" if label and source != target else "-.->"
            lines.append(f"{source} {arrow} {target}")
    return "\n".join(["```mermaid", f"%% {name}", "flowchart TD", *(f"    {line}" for line in lines), "```"])


def redrawn(page: Path) -> str:
    return re.sub(
        r"```mermaid\n%% (\w+)\n.*?```", lambda block: mermaid(block[1]), page.read_text(), flags=re.S
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(redrawn(page))
