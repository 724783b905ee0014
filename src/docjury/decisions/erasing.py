"""Erasing decisions, which happens only when a person deletes the job that they belong to, or asks for it."""

import json
from collections.abc import Collection

from docjury.decisions.log import Log


def forget_output(log: Log, out: str) -> None:
    """Its samples go at once. Its decisions go with `erase_unused`, once nothing else needs them."""
    if log.rows("SELECT 1 FROM users WHERE out = ?", out):
        with log.writing() as database:
            database.execute("UPDATE users SET gone = 1 WHERE out = ?", [out])
    if log.about("", out):
        with log.rewriting() as database:
            database.execute("DELETE FROM decisions WHERE sha256 = '' AND subject = ?", [out])


def erase_unused(log: Log, in_use: Collection[str]) -> None:
    """The decisions on documents that only deleted jobs showed, but for those `in_use` by a run."""
    unused = (
        "SELECT sha256 FROM users WHERE sha256 NOT IN (SELECT value FROM json_each(?)) "
        "GROUP BY sha256 HAVING min(gone)"
    )
    if log.rows(unused, spared := json.dumps(list(in_use))):
        with log.rewriting() as database:
            for table in ("decisions", "judged", "users"):
                database.execute(f"DELETE FROM {table} WHERE sha256 IN ({unused})", [spared])


def erase_all(log: Log) -> int:
    """Counts the decisions that went."""
    if not log.path.exists():
        return 0
    with log.rewriting() as database:
        database.execute("DELETE FROM users")
        database.execute("DELETE FROM judged")
        return database.execute("DELETE FROM decisions").rowcount
