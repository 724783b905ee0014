"""A file whose name has gone to another document. What it held stays in the table, as a removed file does."""

import os
from collections.abc import Iterator
from itertools import count

from docjury.batching.locked import is_locked
from docjury.batching.overlay import overlay_of
from docjury.batching.progress import FINISHED, Pair, Progress
from docjury.decisions.log import Log, open_log
from docjury.ledger.identities import Facts, are_one_document, facts_of
from docjury.plumbing.plurals import counted
from docjury.records.batch_row import BatchRow
from docjury.schemas.identity import identifying

_MOST_NAMED = 5
_IS_IN_NO_OTHER_FILE = """NOT EXISTS (
    SELECT 1 FROM pairs AS other WHERE other.content = pairs.sha256 AND other.outdated IS NOT 'file removed'
)"""


def _documents(progress: Progress, log: Log, row: BatchRow) -> Iterator[Facts]:
    """As people have corrected them."""
    overlay, row = overlay_of(progress, log), row.model_copy(update={"outdated": None})
    for record in overlay.decided(row, overlay.decisions_on(row)).records:
        if schema := overlay.schemas.get(record.schema_name or ""):
            yield facts_of(record, identifying(schema))


def _described(facts: Facts) -> str:
    words = {"number": "", "issuer": "from ", "date": "of ", "total": "for "}
    return " ".join([facts.subject, *(words[one] + value for one in words if (value := facts.values[one]))])


def _lost(progress: Progress, old: BatchRow, new: BatchRow) -> str:
    """The documents that only the old row has, in words."""
    with open_log() as log:
        were, are = (list(_documents(progress, log, row)) for row in (old, new))
        lost = [was for was in were if not any(are_one_document(was, one) for one in are)]
        if lost and is_locked(progress, log, old.sha256 or ""):
            return f"{counted(len(lost), 'document')} of a locked PDF"
    more = [f"and {len(lost) - _MOST_NAMED:,} more"] * (len(lost) > _MOST_NAMED)
    return "; ".join([*map(_described, lost[:_MOST_NAMED]), *more])


def _set_aside(progress: Progress, rowid: int, file: str) -> str:
    """The row keeps its id, by which the ledger knows it, and the file gets a new pair. Gives the row's name."""
    with progress.transaction():
        ((path,),) = progress.run("SELECT path FROM pairs WHERE rowid = ?", rowid)
        endings = (f" (replaced {at})" if at > 1 else " (replaced)" for at in count(1))
        taken = "SELECT 1 FROM pairs WHERE path = ?"
        ending = next(one for one in endings if not progress.run(taken, path + os.fsencode(one)))
        progress.run("UPDATE pairs SET path = ? WHERE rowid = ?", path + os.fsencode(ending), rowid)
        columns = "name, place, file, run_id, setup, content, wanted"
        progress.run(
            f"INSERT INTO pairs (path, {columns}) SELECT ?, {columns} FROM pairs WHERE rowid = ?", path, rowid
        )
        progress.run(
            "UPDATE pairs SET file = ?, place = (SELECT max(place) + 1 FROM pairs), content = sha256, "
            "outdated = 'file removed', wanted = NULL, run_id = NULL, error = NULL WHERE rowid = ?",
            *(file + ending, rowid),
        )
    return file + ending


def make_way(progress: Progress, pair: Pair, new: BatchRow, *, prune: bool) -> str | None:
    """Call it before a row is stored. Gives a notice if that takes documents out of the totals."""
    if not (new.records or prune):
        return None
    changed = f"place = ? AND {FINISHED} AND sha256 != content AND {_IS_IN_NO_OTHER_FILE}"
    for rowid, _, old in progress.rows_where(changed, pair.place):
        if lost := _lost(progress, old, new):
            fate = (
                "--prune has dropped that from the table."
                if prune
                else f"That is now listed as {_set_aside(progress, rowid, old.file)}, and is in no total. "
                "To count it, put the earlier file back under another name."
            )
            return f"{old.file} was overwritten, and no longer holds {lost}. {fate}"
    return None
