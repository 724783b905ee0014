"""Deleting from the ledgers. The outputs that exist keep their verdicts until they are run again."""

import json
from collections.abc import Callable, Collection

from docjury.ledger.database import Database, names, open_ledger, path_of
from docjury.ledger.memory import Memory

_AMONG = "IN (SELECT value FROM json_each(?))"


def _tidy(database: Database, *, has_deleted: bool) -> None:
    database.run(
        "DELETE FROM changes WHERE NOT EXISTS (SELECT 1 FROM identities WHERE key = changes.key) "
        "AND NOT EXISTS (SELECT 1 FROM accounts WHERE issuer = changes.key)"
    )
    if has_deleted:
        database.run("UPDATE about SET deletions = deletions + 1, writer = NULL")


def _delete(
    how: Callable[[Memory, int, str], bool],
    condition: str,
    run_ids: Collection[str],
    before: float | None,
    spared: Collection[str],
) -> int:
    count, holders = 0, f"SELECT document, holder FROM holders WHERE {condition} AND"
    for name in names():
        with open_ledger(name) as database:
            with database.writing():
                held = database.run(f"{holders} run_id {_AMONG}", json.dumps(list(run_ids)))
                if before is not None:
                    held += database.run(
                        f"{holders} at < ? AND run_id NOT {_AMONG}", before, json.dumps(list(spared))
                    )
                memory = Memory(database)
                count += sum(how(memory, *one) for one in dict.fromkeys(held))
                _tidy(database, has_deleted=bool(held))
            database.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return count


def forget(run_ids: Collection[str], before: float | None = None, spared: Collection[str] = ()) -> int:
    """What only these runs brought, or was entered `before` then by none that is `spared`. Counts the documents."""
    return _delete(Memory.let_go, "TRUE", run_ids, before, spared)


def keep_hashes(run_ids: Collection[str], before: float, spared: Collection[str]) -> int:
    """As `forget`, but hashes stay. Who deletes by age wants room, and not to pay an old invoice again."""
    return _delete(Memory.keep_hashes, "shown_as IS NOT NULL", run_ids, before, spared)


def clear(name: str) -> int:
    """Counts the documents. The file stays, since other processes may have it open."""
    if not path_of(name).exists():
        return 0
    with open_ledger(name) as database:
        with database.writing():
            count = database.one("SELECT count(*) FROM documents")
            for table in ("holders", "contents", "accounts", "identities", "documents", "arrivals"):
                database.run(f"DELETE FROM {table}")
            _tidy(database, has_deleted=True)
        database.scrub()
    return int(count)
