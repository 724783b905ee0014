"""`docjury.delete_runs`, and what it does with people's decisions."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from docjury.batching import locked
from docjury.batching.progress import open_progress, progress_path
from docjury.decisions.erasing import erase_all
from docjury.decisions.log import Log, open_log
from docjury.documents.store import page_store
from docjury.errors import DocumentError, PasswordNeeded, RunError, UsageError
from docjury.plumbing.plurals import counted
from docjury.run_store.deleting import Deleted, deletion


def _still_locked(log: Log, sha: str, out: Path, password: str | None) -> str | None:
    """The name of a locked PDF that the password does not open. Its output may know it, once its pages are gone."""
    store = page_store()
    with suppress(DocumentError):
        name = store.info(sha)["name"]
        with suppress(PasswordNeeded):
            store.unlock(sha, password)
        return name if store.is_locked(sha) and sha not in store.passwords else None
    if progress_path(out).is_file():
        with suppress(UsageError), open_progress(progress_path(out)) as progress:
            if locked.needs_password(progress, log, sha):
                locked.unlock(progress, log, password)
                return None if sha in store.passwords else f"a PDF of {out.name}"
    return None


def _seal_decisions(log: Log, password: str | None) -> list[str]:
    """Those on a locked PDF that are in the clear. Gives the locked PDFs for which the password is still missing."""
    names = [(sha, _still_locked(log, sha, Path(out), password)) for sha, out in log.in_the_clear()]
    log.seal(sha for sha, _ in names)
    return list({sha: name for sha, name in names if name and sha not in page_store().passwords}.values())


def delete_runs(
    *run_ids: str,
    older_than: str | timedelta | None = None,
    all: bool = False,
    decisions: bool = False,
    password: str | None = None,
) -> Deleted:
    """Delete runs with their call logs, and a document's pages and stored replies once nothing else uses them.

    The ledgers forget what only those runs brought. Of what goes for its age they keep hashes, which still show a
    duplicate or a new IBAN.

    `older_than`, as in "30d", also removes old pages and call logs that belong to no stored run. `all` removes
    every run that is not running, all such pages and call logs, and Studio's threads. People's decisions stay,
    unless `decisions` is true too. If 0.2.0 stored some on a locked PDF, `all` needs its `password` to seal them.
    """
    delete = deletion(run_ids, older_than, all)
    if decisions and not all:
        raise RunError("--decisions erases every decision, and so goes only with --all.")
    with open_log() as log:
        readable = _seal_decisions(log, password) if (all or password) and not decisions else []
        if readable and all:
            raise PasswordNeeded(
                f"Nothing was deleted. Decisions on {counted(len(readable), 'locked PDF')} were stored unencrypted "
                f"by an earlier docjury, and would stay readable: {', '.join(readable[:5])}. Add --password to encrypt "
                "them, once for each password, or --decisions to erase every decision on any document."
            )
        deleted = delete()
        deleted.decisions = erase_all(log) if decisions else 0
    return deleted
