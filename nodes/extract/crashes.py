"""Keeping one document's crash from the other documents of its file."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import wraps

from langgraph.errors import GraphBubbleUp

from docjury.errors import DocjuryError, DocumentError, PasswordNeeded
from docjury.nodes.extract.state import DocumentState
from docjury.readers.splitting import Part
from docjury.runtime.context import AgentContext
from docjury.runtime.node import Agent
from docjury.runtime.state import Update


def crash_in(step: str, error: Exception, *, is_whole_file: bool = False) -> str:
    """What a record says of an error. One that would meet every document is raised, as the run can be resumed.

    Those are an outage, a full disk, a wrong setting, and a file that cannot be read at all.
    """
    is_of_a_page = isinstance(error, DocumentError) and not (
        isinstance(error, PasswordNeeded) or is_whole_file
    )
    if isinstance(error, DocjuryError | OSError | GraphBubbleUp) and not is_of_a_page:
        raise error
    logging.getLogger(__name__).debug("The step %s crashed", step, exc_info=error)
    return f"The step {step} failed ({type(error).__name__}: {str(error)[:200]})."


def split_around_crashes(pages: Sequence[int], split: Callable[[Iterator[int]], list[Part]]) -> list[Part]:
    """A page at which `split` crashes is a part of its own, and the parts on both sides of it are in doubt."""
    parts: list[Part] = []
    rest, doubt = list(pages), None
    while rest:
        untouched = iter(rest)
        try:
            found, crash, rest = split(untouched), None, []
        except Exception as error:
            if len(pages) == 1:  # The document's own steps will meet the same error, and say so.
                return [Part(pages=list(pages), doubt=None)]
            after = list(untouched)
            *before, page = rest[: max(1, len(rest) - len(after))]
            crash = f"Page {page} may belong to a document beside it. {crash_in('split', error)}"
            found, rest = [*split(iter(before)), Part(pages=[page], doubt=crash)], rest[len(before) + 1 :]
            for part in found[-2:]:
                part["doubt"] = part["doubt"] or crash
        found[0]["doubt"] = found[0]["doubt"] or doubt
        parts, doubt = parts + found, crash
    return parts


def contained(work: Agent) -> Agent:
    """The step, except that its crash halts only this document, whose record then names it."""

    @wraps(work)
    async def run(state: DocumentState, context: AgentContext) -> Update:
        try:
            return await work(state, context)
        except Exception as error:
            crash = crash_in(context.node, error, is_whole_file=state["is_whole_file"])
            return {"halted": True, "doubt": crash, "crash": crash}

    return run
