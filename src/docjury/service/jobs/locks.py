"""A job's locked PDFs. Their passwords are in the page store's memory, and nowhere else."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from docjury.batching import sealed_rows
from docjury.batching.locked import original
from docjury.batching.progress import open_progress, progress_path
from docjury.documents.file_checks import examine
from docjury.documents.finding import digest
from docjury.documents.mail import has_a_mails_name, read_mail
from docjury.documents.store import page_store
from docjury.errors import DocumentError, NoSuchThing, PasswordNeeded
from docjury.plumbing.encryption import derive_key
from docjury.service.jobs.stored import Job


def _is_shut(content: Path | bytes, password: str | None = None) -> bool:
    try:
        examine(content, password)
    except DocumentError as error:  # For any other cause, the job lists it as failed.
        return isinstance(error, PasswordNeeded)
    return False


def locked_in(upload: Path, name: str) -> Iterator[tuple[str, str]]:
    """The hash of each locked PDF, after what its name has beyond the upload's."""
    if not has_a_mails_name(name):
        yield from [("", digest(upload))] if _is_shut(upload) else ()
        return
    with suppress(DocumentError):
        for attached, content in read_mail(upload).documents.items():
            if _is_shut(content):
                yield f"/{attached}", hashlib.sha256(content).hexdigest()


def _keys_needed(job: Job) -> dict[str, str]:
    """By a document's hash, the id of the key that its rows are sealed with. A PDF can have two passwords."""
    if not (job.locked and progress_path(job.output).is_file()):
        return {}
    query = f"SELECT row FROM pairs WHERE sha256 = ? AND {sealed_rows.IS_SEALED} LIMIT 1"
    with open_progress(progress_path(job.output)) as progress:
        return {
            sha: sealed_rows.key_of(row) for sha in job.locked.values() for (row,) in progress.run(query, sha)
        }


def _password(sha: str, needed: Mapping[str, str]) -> str | None:
    known = reversed(page_store().passwords.get(sha, []))
    return next((one for one in known if sha not in needed or derive_key(sha, one).id == needed[sha]), None)


def passwords_of(job: Job) -> dict[str, str]:
    """Those that are known, by the path of each file."""
    needed = _keys_needed(job)
    return {str(job.files / name): own for name, sha in job.locked.items() if (own := _password(sha, needed))}


def shut_files(job: Job) -> dict[str, bool]:
    """Each PDF that lacks its password, and whether it was read before."""
    needed = _keys_needed(job)
    return {name: sha in needed for name, sha in job.locked.items() if not _password(sha, needed)}


def check_opened(job: Job) -> None:
    """Totals, duplicates and the sign-off would all be wrong without some of the rows."""
    if files := [name for name, was_read in shut_files(job).items() if was_read]:
        raise sealed_rows.password_needed(files)


def unlock(job: Job, name: str, password: str) -> None:
    """It must fit the named PDF, and is tried on the others too."""
    if name not in job.locked:
        raise NoSuchThing(f"The job has no locked PDF {name[:80]!r}.")
    needed = _keys_needed(job)
    for own in dict.fromkeys([name, *shut_files(job)]):
        sha = job.locked[own]
        if not (content := original(job.files / own, sha)) or _is_shut(content, password):
            refusal = f"That is not the password of {own}."
        elif sha in needed and derive_key(sha, password).id != needed[sha]:
            refusal = f"{own} was read with its other password. Give that one."
        else:
            page_store().passwords.remember(sha, password)
            continue
        if own == name:
            raise PasswordNeeded(refusal)
