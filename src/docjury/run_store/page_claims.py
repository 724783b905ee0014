"""Which runs need a document's pages, so that deleting one run spares the pages of another.

A claim is a small file, for each run and for each process that is about to start one. Claims lie beside the
pages, so one home can serve SQLite and PostgreSQL runs, and neither deletes the other's.
"""

import os
import secrets
import shutil
import socket
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from docjury.decisions.log import seal_earlier
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.plumbing import disk
from docjury.plumbing.home import home
from docjury.plumbing.locks import lock_file
from docjury.runtime.call_log import CallLog
from docjury.search import folder_index

_LONGEST_START = 24 * 3600
NO_DATABASE = "none"
"""Of a run that stores no steps, as a check. A deletion by age ends its claim, in whichever database."""


@dataclass
class _Scope:
    name: str = field(default_factory=lambda: f"{secrets.token_hex(6)}+")
    reserved: list[Path] = field(default_factory=list)
    has_ended: bool = False


_scope: ContextVar[_Scope | None] = ContextVar("scope", default=None)


def _locked(*, shared: bool) -> BinaryIO:
    disk.make_folder(home())
    return lock_file(home() / "uses.lock", shared=shared)


def _folder(sha: str) -> Path:
    folder = home() / "uses" / sha
    disk.make_folder(folder)
    return folder


def _reservation(sha: str) -> Path:
    scope = _scope.get()
    return _folder(sha) / f"{scope.name if scope else ''}{socket.gethostname()}.{os.getpid()}.starting"


def _mark(sha: str, run_id: str) -> Path:
    return _folder(sha) / f"{CallLog(run_id).path.stem}.run"


def reserve(add: Callable[[], DocumentInfo]) -> DocumentInfo:
    """Add a document, and keep it from deletion until this process has begun a run on it, or has ended."""
    with _locked(shared=True):
        source = add()
        (mark := _reservation(source["sha256"])).touch(mode=0o600)
        if scope := _scope.get():
            scope.reserved.append(mark)
            if scope.has_ended:  # This thread has outlived the work that was cancelled.
                mark.unlink(missing_ok=True)
    seal_earlier(source["sha256"])
    return source


@contextmanager
def reserving() -> Iterator[None]:
    """What is reserved within it, and has no run by its end, is left to the next deletion, though the process lives."""
    token = _scope.set(scope := _Scope())
    try:
        yield
    finally:
        _scope.reset(token)
        scope.has_ended = True
        for mark in scope.reserved:
            mark.unlink(missing_ok=True)


def release(sha: str) -> None:
    """This process will begin no run on the document after all."""
    with _locked(shared=True):
        _reservation(sha).unlink(missing_ok=True)


def release_all() -> None:
    for folder in home().glob("uses/*"):
        release(folder.name)


def begin(sha: str, run_id: str, database: str) -> None:
    with _locked(shared=True):
        disk.write(_mark(sha, run_id), database.encode())
        _reservation(sha).unlink(missing_ok=True)


def _still_holds(mark: Path) -> bool:
    if mark.suffix != ".starting":
        return mark.suffix == ".run"
    host, _, process = mark.stem.rpartition(".")
    if host.rpartition("+")[2] == socket.gethostname():
        try:
            os.kill(int(process), 0)
        except OSError:
            return False
    return time.time() - _changed(mark) < _LONGEST_START


def _remove_if_unused(sha: str) -> int:
    """How many documents went. A collection takes those with it that nothing else needs."""
    store, members = page_store(), []
    if any(map(_still_holds, _folder(sha).iterdir())):
        return 0
    if folder_index.exists(store):
        with folder_index.folder_index(store) as index:
            if index.is_member(sha):
                return 0
            members = index.forget(sha)
    store.remove(sha)
    shutil.rmtree(_folder(sha))
    return sum(map(_remove_if_unused, members)) if members else 1


def end(sha: str, run_id: str) -> int:
    """Forget that a run used a document, and count the documents whose pages went because it was the last to."""
    with _locked(shared=False):
        _mark(sha, run_id).unlink(missing_ok=True)
        return _remove_if_unused(sha)


def claimed() -> dict[str, str]:
    """Each run's document, by the name of its call log. A run claims it before it is stored."""
    return {mark.stem: mark.parent.name for mark in home().glob("uses/*/*.run")}


def sweep_unasked(shas: Iterable[str] = ()) -> int:
    """Remove the documents that were added for a run that never began, as when its question was refused.

    `shas` go too unless they are in use. They may have been stored again to be looked at, without any claim.
    """
    with _locked(shared=False):
        for sha in set(shas) & set(page_store().documents()):
            _folder(sha)
        return sum(
            _remove_if_unused(folder.name) for folder in list(home().glob("uses/*")) if folder.exists()
        )


def _changed(path: Path) -> float:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return time.time()


def sweep(before: float, stored: Collection[str], database: str) -> int:
    """Remove old call logs and pages that no run uses, and count the documents. `stored` are `database`'s runs."""
    known = {CallLog(run_id).path.stem for run_id in stored}
    with _locked(shared=False):
        for mark in home().glob("uses/*/*.run"):
            if (
                mark.stem not in known
                and mark.read_text() in (database, NO_DATABASE)
                and _changed(mark) < before
            ):
                mark.unlink()
            else:
                known.add(mark.stem)
        for log in CallLog("").path.parent.glob("*.jsonl"):
            if log.stem not in known and _changed(log) < before:
                log.unlink(missing_ok=True)
        store = page_store()
        # A folder is named by half of its hash. One whose storing was cut short has no record of the rest.
        shas = {sha[:32]: sha for sha in store.documents()}
        old = [folder for folder in store.root.glob(f"*/{'?' * 32}") if _changed(folder) < before]
        return sum(
            _remove_if_unused(shas.get(one.name, one.name.ljust(64, "0"))) for one in old if one.exists()
        )
