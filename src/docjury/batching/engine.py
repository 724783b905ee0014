"""Filling an output: doing the rows that are missing or outdated, and keeping its files written meanwhile."""

import asyncio
import errno
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docjury.batching import locked
from docjury.batching.copies import begin_a_command
from docjury.batching.decided import decided_rows, reopen_splits
from docjury.batching.documents import Document, Passwords, password_of
from docjury.batching.migrations import adopting_earlier_rows
from docjury.batching.output import Output
from docjury.batching.plan import Command, plan
from docjury.batching.progress import Progress, open_progress, progress_path
from docjury.batching.schedule import Schedule, Work
from docjury.batching.standing import Standing
from docjury.batching.tables.json_lines import json_lines
from docjury.decisions.log import open_log
from docjury.documents.types import PageSize
from docjury.errors import InputError, PasswordNeeded, ServerError, StorageError
from docjury.ledger.single import check_usable
from docjury.plumbing.bridge import in_awaited_thread, in_daemon_thread
from docjury.plumbing.home import home
from docjury.plumbing.version import VERSION
from docjury.run_store import page_claims
from docjury.schemas.model import Schema

Tell = Callable[[Mapping[str, Any]], None]
"""Hears `{"total", "done", "kept", "failed"}` and `{"notice"}`."""
_WRITE_EVERY_SECONDS = 5
_GO_ON = (
    "Finished rows are kept, apart from any that --prune dropped, and the same command goes on from there."
)


@dataclass(frozen=True)
class Batch:
    """A finished batch. Iterating over it reads its rows, as they are in JSON lines."""

    out: Path
    report: Path | None
    counts: dict[str, int]
    """All the table's rows by status, those of earlier commands included."""
    kept: int
    """How many of this command's rows an earlier run had finished."""
    skipped: list[str]
    """Files that were not read, and mails that were not read in full."""
    failed: int
    """How many of this command's questions failed, whether or not an outdated row stands in."""
    outdated: int

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with open_progress(progress_path(self.out)) as progress:
            yield from json_lines(decided_rows(progress), progress.schemas)


def _unlock(progress: Progress, documents: Sequence[Document], passwords: Passwords) -> None:
    """Also the lessons of other outputs' PDFs, since an issuer's documents tend to share a password."""
    with open_log() as log:
        if isinstance(passwords, Mapping):
            for document in documents:
                if password := password_of(document, passwords):
                    locked.unlock(progress, log, password, [document.sha256])
        teachers = [sha for name in progress.schemas for sha in log.unopened("teaches AND subject = ?", name)]
        locked.unlock(progress, log, _for_all(passwords), teachers)


def _for_all(passwords: Passwords) -> str | None:
    return passwords if isinstance(passwords, str) else None


async def delete_dropped(progress: Progress, documents: set[str]) -> None:
    """What `--prune` took out of the table leaves the disk too. Decisions stay."""
    runs, dropped = progress.runs(without_a_row=True), documents - progress.documents()
    if runs or dropped:
        from docjury.run_store.deleting import delete_own  # It imports LangGraph.

        running = (await delete_own(runs, dropped)).running
        for run_id in set(runs) - set(running):
            progress.run("DELETE FROM runs WHERE run_id = ?", run_id)
        await in_awaited_thread(progress.scrub)


async def _keep_written(output: Output) -> None:
    """Rewrites the table now and then, with at most a fiftieth of the time however long it grows."""
    took = 0.0
    while True:
        await asyncio.sleep(max(_WRITE_EVERY_SECONDS, 50 * took))
        began = time.monotonic()
        with suppress(InputError, PasswordNeeded, OSError):  # The last write reports these.
            await in_daemon_thread(output.write_table)
        took = time.monotonic() - began


class Engine:
    """One command's hold on an output. Call `run`, and then `finish`."""

    def __init__(
        self, output: Output, progress: Progress, size: PageSize, password: Passwords, tell: Tell
    ) -> None:
        self.progress, self._output = progress, output
        self._size, self._password, self._tell = size, password, tell
        self._kept = self.rows_left = 0
        self._skipped: list[str] = []
        self._before_pruning: set[str] | None = None

    async def run(self, command: Command, work: Work) -> None:
        self._skipped = skipped = list(command.contents.skipped)
        if skipped:
            more = f" and {len(skipped) - 5:,} more" if len(skipped) > 5 else ""
            self._tell({"notice": f"Skipped, in whole or in part: {', '.join(skipped[:5])}{more}."})
        await in_awaited_thread(self._prepare, command, work)
        documents, self._kept = command.contents.documents, self.progress.tally().current
        total = len(documents) * len(work.questions)
        tally = {"total": total, "done": self._kept, "kept": self._kept, "failed": 0}
        self._tell(dict(tally))
        self.rows_left = total - self._kept

        def finished(error: str | None) -> None:
            self.rows_left -= 1
            tally["done"] += 1
            tally["failed"] += error is not None
            self._tell(tally | {"error": error})

        def notify(notice: str) -> None:
            self._tell({"notice": notice})

        async with self._kept_written():
            await Schedule(work, self.progress, self._password, command.prune, finished, notify).run(
                documents
            )

    def _prepare(self, command: Command, work: Work) -> None:
        """Also notes what a reviewer and an audit need to know of how the rows are made."""
        progress, settings = self.progress, work.about["settings"]
        check_usable(progress.schemas, settings.get("ledger"), settings.get("locale"))
        self._before_pruning = progress.documents() if command.prune else None
        with adopting_earlier_rows(progress, command):
            plan(progress, command)
        _unlock(progress, command.contents.documents, self._password)
        reopen_splits(progress)
        begin_a_command(progress, settings.get("ledger"), settings.get("locale"))
        types = {name: question.type for name, question in work.questions.items()}
        progress.note("types", (progress.about("types") or {}) | types)
        about = {"version": VERSION, **work.about}
        progress.note("commands", [*(one for one in progress.about("commands") or [] if one != about), about])

    @asynccontextmanager
    async def _kept_written(self) -> AsyncIterator[None]:
        output = self._output
        had_index = output.index is not None and output.index.exists()
        await in_awaited_thread(output.write_table)  # Outdated rows are marked at once.
        writer = asyncio.create_task(_keep_written(output))
        try:
            yield
        except BaseException as error:
            with suppress(InputError, PasswordNeeded, OSError, sqlite3.Error):
                await in_awaited_thread(output.write_table)
                if had_index and isinstance(error, ServerError):  # A failing server must not cost the page.
                    await self._write_index()
            raise
        finally:
            writer.cancel()
        await in_awaited_thread(output.write_table)

    async def _write_index(self) -> None:
        await in_daemon_thread(lambda: self._output.write_index(self._size, _for_all(self._password)))

    async def finish(self) -> Batch:
        await self._write_index()
        output, end = self._output, self.progress.tally()
        counts = (await in_awaited_thread(Standing, self.progress)).totals().counts
        if self._before_pruning is not None:
            await delete_dropped(self.progress, self._before_pruning)
        return Batch(output.path, output.index, counts, self._kept, self._skipped, end.failed, end.outdated)


@asynccontextmanager
async def engine_for(
    out: Path, schemas: Mapping[str, Schema], size: PageSize, password: Passwords, tell: Tell, *, report: bool
) -> AsyncIterator[Engine]:
    """`size` is that of the page images for the report."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with open_progress(progress_path(out), to_run=True) as progress, page_claims.reserving():
            progress.claim_for(schemas)
            output = await in_awaited_thread(lambda: Output(out, progress, report=report))
            yield Engine(output, progress, size, password, tell)
    except ServerError as error:
        error.args = (f"{error} The batch has stopped. {_GO_ON}",)
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise _storage_error(error, out) from error


def _storage_error(error: OSError | sqlite3.OperationalError, out: Path) -> StorageError:
    code = getattr(error, "errno", None)
    of_sqlite = getattr(error, "sqlite_errorname", "")
    full = code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or of_sqlite.startswith(
        ("SQLITE_FULL", "SQLITE_IOERR")
    )
    advice = "The disk may be full. Free some space" if full else "Check the permissions"
    failure = StorageError(f"{error}. {advice} in {out.parent} and {home()}. {_GO_ON}")
    failure.errno = code
    return failure
