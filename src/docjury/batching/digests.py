"""Digests of all a job's rows. Each is kept until a row changes, which no decision does."""

import hashlib

from docjury.batching.progress import Progress

TABLES = {"digests": "(query TEXT PRIMARY KEY, digest TEXT)"}
TRIGGERS = {
    f"undigested_by_{change}": f"AFTER {change} ON pairs BEGIN DELETE FROM digests; END"
    for change in ("insert", "update", "delete")
}


def _of(progress: Progress, query: str) -> str:
    with progress.transaction() as database:
        for (kept,) in database.execute("SELECT digest FROM digests WHERE query = ?", [query]):
            return str(kept)
        digest = hashlib.sha256(repr(database.execute(query).fetchall()).encode()).hexdigest()[:16]
        database.execute("INSERT INTO digests VALUES (?, ?)", (query, digest))
        return digest


def of_readings(progress: Progress, *, with_outdated: bool = True) -> str:
    """It changes when a row is added, outdated or read again. A sample says nothing of such rows."""
    outdated = "|| coalesce(outdated, '')" * with_outdated
    return _of(
        progress,
        f"SELECT sha256 || name || coalesce(asked, '') || coalesce(rereads, '') {outdated} FROM pairs "
        "WHERE row IS NOT NULL AND sha256 IS NOT NULL ORDER BY 1",
    )


def of_files(progress: Progress) -> str:
    """It changes with the files' names, contents and order, and when one fails."""
    return _of(progress, "SELECT file, content, status FROM pairs ORDER BY place")
