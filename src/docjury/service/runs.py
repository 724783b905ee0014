"""Listing, inspecting, resuming and forking stored runs."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from docjury.plumbing import bridge
from docjury.reports import text
from docjury.reports.conversation import conversation
from docjury.run_store.catalogue import runs
from docjury.run_store.database import checkpoints
from docjury.run_store.edits import Typed
from docjury.run_store.fork import afork, fork
from docjury.run_store.resume import aresume, resume
from docjury.run_store.run import StoredRun, read_run
from docjury.run_store.steps import Step

__all__ = [
    "Run",
    "Step",
    "Typed",
    "afork",
    "aresume",
    "fork",
    "resume",
    "runs",
    "show",
    "steps",
]


class Run(StoredRun):
    """A stored run that can show itself. It prints as its path."""

    def __repr__(self) -> str:
        return text.overview(self)

    def describe_step(self, number: int) -> str:
        """A step's state, what it changed, and each prompt with its reply."""
        return text.detail(self.step(number))

    def conversation(self) -> list[dict[str, Any]]:
        """What each agent said, step by step."""
        return list(map(asdict, conversation(self.steps)))

    def write_report(self, path: str | PathLike[str]) -> None:
        from docjury.reports.report import write_report  # Jinja is slow to import.

        write_report(self, Path(path))


def show(run_id: str, *, html: str | PathLike[str] | None = None, password: str | None = None) -> Run:
    """A stored run, which prints as its path; `.step(n)` is one step of it. `html` gets its report.

    A run on a locked PDF needs its `password`, unless this process has been given it already.
    """

    async def read() -> StoredRun:
        async with checkpoints() as saver:
            return await read_run(saver, run_id, password)

    run = Run(**vars(bridge.run(read())))
    if html is not None:
        run.write_report(html)
    return run


def steps(run_id: str, *, password: str | None = None) -> list[Step]:
    """Every step of a stored run, with the state after it."""
    return show(run_id, password=password).steps
