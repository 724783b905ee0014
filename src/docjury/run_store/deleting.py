"""Deleting runs, and all that came from a document once nothing else needs it."""

import asyncio
import math
import re
import shutil
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from docjury.decisions.erasing import erase_unused
from docjury.decisions.log import open_log
from docjury.documents.store import page_store
from docjury.errors import RunError
from docjury.ledger.forgetting import forget, keep_hashes
from docjury.plumbing import bridge
from docjury.plumbing.home import label_choices_folder, studio_folder
from docjury.run_store import page_claims
from docjury.run_store.database import checkpoints
from docjury.run_store.run_ids import no_such_run
from docjury.run_store.saver import Saver
from docjury.runtime.call_log import CallLog
from docjury.search import folder_index
from docjury.serving.reply_store import ReplyStore, usual_path

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


@dataclass
class Deleted:
    runs: list[str] = field(default_factory=list)
    documents: int = 0
    """How many documents' pages went with them."""
    running: list[str] = field(default_factory=list)
    """Old runs that were spared because a process is still working on them."""
    decisions: int = 0
    """How many went because that was asked for."""
    remembered: int = 0
    """How many documents the ledgers have forgotten."""
    kept_as_hashes: int = 0
    """How many old ones they know by hashes alone from now on."""


def _seconds(age: str | timedelta) -> float:
    if isinstance(age, timedelta) and age >= timedelta():
        return age.total_seconds()
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", str(age).strip()):
        return float(match[1]) * _SECONDS[match[2]]
    raise RunError(f"{str(age)!r} is not an age. Give a number and one of s, m, h, d or w, as in 30d.")


async def erase(saver: Saver, run_id: str, sha: str | None) -> int:
    """Delete a run that `saver` holds. Counts the documents that went too. Its row goes last, so a retry finds it."""
    CallLog(run_id).path.unlink(missing_ok=True)
    gone = await asyncio.to_thread(page_claims.end, sha, run_id) if sha else 0
    await saver.adelete_thread(run_id)
    await saver.release(run_id)
    return gone


def _delete_leftovers(
    before: float | None, runs_left: list[str], database: str, everything: bool, shas: Collection[str]
) -> int:
    """What belongs to no stored run. Gives the number of documents that went."""
    if everything:
        page_claims.release_all()
        for folder in (studio_folder(), label_choices_folder()):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)
    documents = page_claims.sweep_unasked(shas)
    if before is not None:
        documents += page_claims.sweep(before, runs_left, database)
    if folder_index.exists(page_store()):
        with folder_index.folder_index(page_store()) as index:
            index.scrub()
    if usual_path().exists():
        ReplyStore(usual_path()).keep_only(page_store().documents())
    with open_log() as log:
        erase_unused(log, page_store().documents())
    return documents


async def _delete(
    run_ids: list[str],
    before: float | None,
    everything: bool,
    own: Collection[str] = (),
    shas: Collection[str] = (),
) -> Deleted:
    deleted = Deleted()
    async with checkpoints() as saver:
        stored = {
            row["run_id"]: row for row in await saver.sql("SELECT run_id, sha256, started FROM docjury_runs")
        }
        for run_id in run_ids:
            if run_id not in stored:
                raise no_such_run(run_id)
            await saver.hold(run_id)
            await saver.release(run_id)
        old = [run_id for run_id, row in stored.items() if before is not None and row["started"] < before]
        claimed = await asyncio.to_thread(page_claims.claimed) if own else {}
        for run_id in dict.fromkeys([*run_ids, *old, *own]):
            try:
                await saver.hold(run_id)
            except RunError:
                deleted.running.append(run_id)
                continue
            # An output's run may have been deleted already, or have been stopped before it was stored.
            row = stored.pop(run_id, None)
            sha = row["sha256"] if row else claimed.get(CallLog(run_id).path.stem)
            deleted.documents += await erase(saver, run_id, sha)
            deleted.runs += [run_id] if row else []
        gone = {*run_ids, *own, *(old if everything else ())} - set(deleted.running)
        deleted.remembered = await asyncio.to_thread(
            forget, gone, before if everything else None, list(stored)
        )
        if before is not None and not everything:
            aged = set(old) - set(deleted.running)
            deleted.kept_as_hashes = await asyncio.to_thread(keep_hashes, aged, before, list(stored))
        deleted.documents += await asyncio.to_thread(
            _delete_leftovers, before, list(stored), saver.name, everything, shas
        )
        await saver.scrub()
    return deleted


async def delete_own(run_ids: Collection[str], shas: Collection[str]) -> Deleted:
    """An output's runs, as far as they are still stored, and those of its documents that nothing else uses."""
    return await _delete([], None, False, run_ids, shas)


def deletion(
    run_ids: Sequence[str], older_than: str | timedelta | None, everything: bool
) -> Callable[[], Deleted]:
    """Check what is asked for, and give the call that deletes it."""
    if everything and (run_ids or older_than is not None):
        raise RunError("--all deletes every run. Leave it out, or leave out the runs and the age.")
    if not (run_ids or everything or older_than is not None):
        raise RunError("Name the runs to delete, give an age, as in --older-than 30d, or pass --all.")
    before = math.inf if everything else None if older_than is None else time.time() - _seconds(older_than)
    return lambda: bridge.run(_delete(list(run_ids), before, everything))
