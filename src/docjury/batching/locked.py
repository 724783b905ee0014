"""The locked PDFs of an output, and their passwords, also once their pages or their files are gone."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docjury.batching.migrations import was_locked_unnoted
from docjury.batching.overlay import overlay_of
from docjury.batching.progress import FINISHED, Progress
from docjury.decisions.log import Log
from docjury.decisions.model import any_sealed
from docjury.decisions.sealing import opens_with
from docjury.documents.file_checks import examine
from docjury.documents.finding import digest
from docjury.documents.mail import is_mail, read_mail
from docjury.documents.store import page_store
from docjury.errors import DocumentError, PasswordNeeded
from docjury.plumbing.plurals import counted


def note_lock(progress: Progress, sha: str) -> None:
    """Of a document that is stored now."""
    if page_store().is_locked(sha):
        progress.run("INSERT OR IGNORE INTO locked VALUES (?)", sha)


def original(path: Path, sha: str) -> Path | bytes | None:
    """The file or the mail's attachment, if it is still the one that was read."""
    with suppress(DocumentError, OSError):
        if is_mail(path.parent):
            content = read_mail(path.parent).named(path.name) or b""
            return content if hashlib.sha256(content).hexdigest() == sha else None
        return path if path.is_file() and digest(path) == sha else None
    return None


def _original_of(progress: Progress, sha: str) -> Path | bytes | None:
    paths = progress.run("SELECT DISTINCT path FROM pairs WHERE sha256 = ?", sha)
    return next(filter(None, (original(progress.file(path), sha) for (path,) in paths)), None)


def is_locked(progress: Progress, log: Log, sha: str) -> bool:
    with suppress(DocumentError):
        return page_store().is_locked(sha)
    if progress.run("SELECT 1 FROM locked WHERE sha256 = ?", sha) or log.unopened("sha256 = ?", sha):
        return True
    return was_locked_unnoted(_original_of(progress, sha))


def needs_password(progress: Progress, log: Log, sha: str) -> bool:
    """Before a person can decide on the document."""
    is_known = sha in page_store().passwords
    return bool(log.unopened("sha256 = ?", sha)) if is_known else is_locked(progress, log, sha)


def _fits(progress: Progress, log: Log, sha: str, password: str) -> bool:
    if sealed := log.unopened("sha256 = ?", sha).get(sha):
        return opens_with(sealed, password)
    with suppress(DocumentError):
        page_store().unlock(sha, password)
        return True
    with suppress(DocumentError):
        return bool((file := _original_of(progress, sha)) and examine(file, password).locked)
    return False


def unlock(progress: Progress, log: Log, password: str | None, shas: Iterable[str] = ()) -> None:
    """Try the password on `shas` and on the documents with decisions, and seal those that are in the clear."""
    if password:
        decided = {*log.unopened(), *(sha for sha, _ in log.in_the_clear())}
        for sha in {*shas, *decided & progress.documents()}:
            if needs_password(progress, log, sha) and _fits(progress, log, sha, password):
                page_store().passwords.remember(sha, password)
    log.seal(list(page_store().passwords))


def unopened(progress: Progress, log: Log) -> dict[str, str]:
    """By its hash, each file whose rows have decisions that no known password opens."""
    overlay = overlay_of(progress, log)
    return {
        sha: row.file
        for sha in log.unopened()
        for _, _, row in progress.rows_where(f"sha256 = ? AND {FINISHED}", sha)
        if any_sealed(overlay.decisions_on(row))
    }


def password_needed(files: Iterable[str], otherwise: str = "") -> PasswordNeeded:
    first, *others = files
    named = f"{first} and {counted(len(others), 'more locked PDF')}" if others else f"the locked PDF {first}"
    return PasswordNeeded(
        f"Decisions on {named} are sealed, and need the password that they are made with. "
        f"Give it with --password (password= in Python), or in the app.{otherwise}"
    )
