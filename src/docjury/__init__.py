"""Ask questions of documents with local models, and audit every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docjury.errors import DocjuryError, ModelError, ServerError, UsageError
from docjury.plumbing.version import VERSION

if TYPE_CHECKING:
    from docjury.nodes.mact.tools import tool
    from docjury.records.record import Record
    from docjury.result import Result
    from docjury.service.agent_tool import as_tool
    from docjury.service.ask import aask, ask
    from docjury.service.audit import thread_audit, verify_audit
    from docjury.service.batch import abatch, aextract_batch, batch, extract_batch
    from docjury.service.check import acheck, check
    from docjury.service.check_batch import acheck_batch, check_batch
    from docjury.service.deleting import delete_runs
    from docjury.service.documents import add_document
    from docjury.service.evaluate import evaluate
    from docjury.service.extract import aextract, aextract_all, extract, extract_all
    from docjury.service.ledger import clear_ledger, ledger_documents, ledgers
    from docjury.service.review import correct, open_review
    from docjury.service.runs import Run, Step, afork, aresume, fork, resume, runs, show, steps
    from docjury.service.servers import serve

__version__ = VERSION
__all__ = ["DocjuryError", "ModelError", "Result", "Run", "ServerError", "Step", "UsageError"]
__all__ += ["aask", "abatch", "add_document", "as_tool", "ask", "batch", "evaluate", "serve", "tool"]
__all__ += ["Record", "aextract", "aextract_all", "aextract_batch", "extract", "extract_all", "extract_batch"]
__all__ += ["acheck", "acheck_batch", "check", "check_batch", "correct", "open_review", "verify_audit"]
__all__ += ["afork", "aresume", "delete_runs", "fork", "resume", "runs", "show", "steps"]
__all__ += ["clear_ledger", "ledger_documents", "ledgers", "thread_audit"]

# Names are imported on first use, so that `docjury --help` and a refusal need not wait for LangChain.
_MODULES = {
    "docjury.nodes.mact.tools": "tool",
    "docjury.records.record": "Record",
    "docjury.result": "Result",
    "docjury.service.agent_tool": "as_tool",
    "docjury.service.ask": "aask ask",
    "docjury.service.audit": "thread_audit verify_audit",
    "docjury.service.batch": "abatch aextract_batch batch extract_batch",
    "docjury.service.check": "acheck check",
    "docjury.service.check_batch": "acheck_batch check_batch",
    "docjury.service.extract": "aextract aextract_all extract extract_all",
    "docjury.service.documents": "add_document",
    "docjury.service.evaluate": "evaluate",
    "docjury.service.ledger": "clear_ledger ledger_documents ledgers",
    "docjury.service.review": "correct open_review",
    "docjury.service.runs": "Run Step afork aresume fork resume runs show steps",
    "docjury.service.deleting": "delete_runs",
    "docjury.service.servers": "serve",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'docjury' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
