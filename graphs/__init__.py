"""The graphs: wiring only, one file a method."""

from functools import cache
from importlib import import_module

from langgraph.types import Checkpointer

from docjury.errors import InputError
from docjury.graphs.common import Graph
from docjury.nodes.common.choices import Context

__all__ = ["DEFAULT", "GRAPHS", "Context", "Graph", "compiled", "named"]

GRAPHS = ("auto", "orca", "mact", "direct", "vote")
"""Those that answer a question. `extract` takes a schema."""
DEFAULT = "auto"


@cache
def _compiled(name: str) -> Graph:
    graph: Graph = import_module(f"docjury.graphs.{name}").build()
    return graph


def compiled(name: str, checkpointer: Checkpointer = None) -> Graph:
    """Any graph by its name. It is compiled once a process, however many runs it makes."""
    if name not in (*GRAPHS, "extract"):
        raise InputError(f"There is no graph named {name!r}. Choose from: {', '.join(GRAPHS)}.")
    return _compiled(name).copy({"checkpointer": checkpointer})


def named(name: str, checkpointer: Checkpointer = None) -> Graph:
    """A graph that answers questions."""
    if name == "extract":
        raise InputError("The graph `extract` takes a schema and no question. Use `docjury extract`.")
    return compiled(name, checkpointer)
