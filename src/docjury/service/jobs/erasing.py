"""Deleting a job's rows and uploads, with all that only they used under DOCJURY_HOME."""

import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from docjury.batching.documents import contents_of
from docjury.batching.engine import delete_dropped
from docjury.batching.progress import open_progress, progress_path
from docjury.decisions.erasing import forget_output
from docjury.decisions.log import open_log
from docjury.documents import finding
from docjury.errors import Conflict, UsageError
from docjury.plumbing import bridge
from docjury.run_store.deleting import delete_own
from docjury.service.jobs.migrations import remove_stored_table
from docjury.service.jobs.stored import RESULTS


def _uploads(folder: Path) -> set[str]:
    with suppress(UsageError):  # It has none.
        return {one.sha256 for one in contents_of(finding.find([folder / "files"], set())).documents}
    return set()


def _documents_and_runs(out: Path) -> tuple[set[str], list[str]]:
    if not progress_path(out).is_file():
        return set(), []
    with open_progress(progress_path(out)) as progress:
        return progress.documents(), progress.runs()


def drop_rows(out: Path, is_dropped: Callable[[Path, str], bool]) -> None:
    """`is_dropped` is asked of each row's file and its question's name."""
    if not progress_path(out).is_file():
        return
    with open_progress(progress_path(out)) as progress:
        documents, pairs = progress.documents(), progress.run("SELECT rowid, path, name FROM pairs")
        if dropped := [pair for pair, path, name in pairs if is_dropped(progress.file(path), name)]:
            progress.run(
                "DELETE FROM pairs WHERE rowid IN (SELECT value FROM json_each(?))", json.dumps(dropped)
            )
            remove_stored_table(out)
            bridge.run(delete_dropped(progress, documents))


def erase_job(folder: Path, others: Iterable[tuple[Path, Path]]) -> None:
    """`others` has the folder and the output of each other job. If this is cut short, it can be done again."""
    out = folder / RESULTS
    documents, runs = _documents_and_runs(out)
    with open_log() as log:
        decided = documents & set(log.documents_after(0))
        for other, own in others if decided else ():
            try:
                shared = decided & (_documents_and_runs(own)[0] | _uploads(other))
            except UsageError:  # Nobody can tell what it holds just now.
                shared = decided
            for sha in shared:
                log.note_user(sha, str(own))
        forget_output(log, str(out))
    with suppress(FileNotFoundError):
        shutil.rmtree(folder / "files")
    if running := bridge.run(delete_own(runs, documents)).running:
        raise Conflict(
            f"Another process is working on this job's run {running[0]}. Stop it, and delete again."
        )
    shutil.rmtree(folder)
