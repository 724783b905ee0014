"""Deleting a job's folder, with all that only this job used elsewhere under DOCJURY_HOME."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docjury.batching.documents import contents_of
from docjury.batching.progress import open_progress, progress_path
from docjury.decisions.erasing import forget_output
from docjury.decisions.log import open_log
from docjury.documents import finding
from docjury.errors import Conflict, UsageError
from docjury.plumbing import bridge
from docjury.run_store.deleting import delete_own

RESULTS = "results.xlsx"


def _uploads(folder: Path) -> set[str]:
    with suppress(UsageError):  # It has none.
        return {one.sha256 for one in contents_of(finding.find([folder / "files"], set())).documents}
    return set()


def _documents_and_runs(out: Path) -> tuple[set[str], list[str]]:
    if not progress_path(out).is_file():
        return set(), []
    with open_progress(progress_path(out)) as progress:
        return progress.documents(), progress.runs()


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
