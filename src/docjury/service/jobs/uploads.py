"""Taking an uploaded file into a job's folder."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from docjury.documents.finding import digest, is_litter
from docjury.documents.limits import check_bytes
from docjury.errors import DocumentError, InputError, NoSuchThing
from docjury.plumbing import disk
from docjury.service.jobs.stored import Job


def _relative(name: str) -> PurePosixPath:
    """A name as a path that stays inside its job."""
    parts = name.replace("\\", "/").split("/")
    is_plain = all(part not in ("", ".", "..") and len(part.encode(errors="replace")) < 240 for part in parts)
    if not is_plain or len(parts) > 20 or re.search("[\x00-\x1f\x7f\ud800-\udfff]", name):
        raise InputError(f"{name[:80]!r} is no name for a file in a job.")
    return PurePosixPath(*parts)


@dataclass(frozen=True)
class Upload:
    name: str
    content: IO[bytes]
    size: int
    modified: float | None = None
    """When the user's own file last changed, in seconds. By it the ledger tells that file from one sent again."""

    @property
    def is_litter(self) -> bool:
        return any(part.startswith(".") or is_litter(part) for part in _relative(self.name).parts)


def file_named(job: Job, name: str) -> Path:
    if not (path := job.files / _relative(name)).is_file():
        raise NoSuchThing(f"The job has no file {name[:80]!r}.")
    return path


@contextmanager
def drafted(job: Job, upload: Upload) -> Iterator[Path]:
    """Whole, but not yet among the job's files."""
    try:
        check_bytes(upload.size or 1)
    except DocumentError as error:
        raise DocumentError(f"Cannot take {upload.name}: {error}") from None
    with disk.replacing(draft := job.folder / f"{secrets.token_hex(6)}.upload") as file:
        shutil.copyfileobj(upload.content, file)
    try:
        if upload.modified is not None:
            os.utime(draft, (upload.modified, upload.modified))
        yield draft
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{upload.name[:80]!r} has a folder with the name of another file.") from None
    finally:
        draft.unlink(missing_ok=True)


def keep(job: Job, draft: Path, name: str) -> tuple[str, bool]:
    """The name that it is kept under, and whether the job lacked it."""
    relative = _relative(name)
    for kept in (
        relative.with_stem(f"{relative.stem} ({n})") if n > 1 else relative for n in range(1, 10_000)
    ):
        if not (path := job.files / kept).exists():
            disk.make_folder(path.parent)
            draft.replace(path)
            return str(kept), True
        if path.is_file() and digest(path) == digest(draft):
            return str(kept), False
    raise InputError(f"The job has too many files named {relative.name[:80]!r}. Rename this one.")
