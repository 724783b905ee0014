"""Ask questions of documents with local models, and audit every answer."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docjury.api import aask, ask, serve
    from docjury.batching.api import abatch, batch
    from docjury.evaluation.evaluate import evaluate
    from docjury.history.catalogue import delete_runs, runs
    from docjury.history.fork import afork, fork
    from docjury.history.resume import aresume, resume
    from docjury.history.run import Run, show
    from docjury.history.steps import Step, steps
    from docjury.intake import add_document
    from docjury.nodes.mact.tools import tool
    from docjury.result import Result

__version__ = version("docjury")
__all__ = [
    "Result",
    "Step",
    "aask",
    "abatch",
    "add_document",
    "ask",
    "batch",
    "evaluate",
    "serve",
    "steps",
    "tool",
]
__all__ += ["Run", "afork", "aresume", "delete_runs", "fork", "resume", "runs", "show"]

# Names are imported on first use, so that `docjury --help` and a refusal need not wait for LangChain.
_MODULES = {
    "docjury.api": ("aask", "ask", "serve"),
    "docjury.batching.api": ("abatch", "batch"),
    "docjury.evaluation.evaluate": ("evaluate",),
    "docjury.intake": ("add_document",),
    "docjury.history.catalogue": ("delete_runs", "runs"),
    "docjury.history.fork": ("afork", "fork"),
    "docjury.history.resume": ("aresume", "resume"),
    "docjury.history.run": ("Run", "show"),
    "docjury.history.steps": ("Step", "steps"),
    "docjury.nodes.mact.tools": ("tool",),
    "docjury.result": ("Result",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'docjury' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
