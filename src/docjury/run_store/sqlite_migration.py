"""Bringing runs.sqlite from formats 1 and 2, which had the tables of LangGraph's SqliteSaver, to the journal."""

import sqlite3
import zlib
from itertools import groupby

from docjury.run_store.journal import Body, Entry, Journal, Typed, Write


def _typed(kind: str, data: bytes) -> Typed:
    plain, is_compressed, _ = kind.partition("+zlib")
    return plain, zlib.decompress(data) if is_compressed else data


def _move(connection: sqlite3.Connection, run_id: str) -> None:
    journal = Journal(connection)

    def taken(table: str) -> list[sqlite3.Row]:
        query = f"SELECT * FROM {table} WHERE thread_id = ? ORDER BY checkpoint_id, checkpoint_ns"
        rows = connection.execute(query, (run_id,)).fetchall()
        connection.execute(f"DELETE FROM {table} WHERE thread_id = ?", (run_id,))
        return rows

    for row in taken("checkpoints"):
        checkpoint = _typed(row["type"], row["checkpoint"])
        body = Body(row["parent_checkpoint_id"], checkpoint, row["metadata"] or b"{}")
        journal.add(run_id, row["checkpoint_ns"], Entry("checkpoint", row["checkpoint_id"], body))
    for (checkpoint_id, namespace), rows in groupby(
        map(dict, taken("writes")), lambda one: (one["checkpoint_id"], one["checkpoint_ns"])
    ):
        writes = [
            Write(
                one.get("task_path", ""),
                one["task_id"],
                one["idx"],
                one["channel"],
                _typed(one["type"], one["value"]),
            )
            for one in rows
        ]
        journal.add(run_id, namespace, Entry("writes", checkpoint_id, writes))


def move_to_the_journal(connection: sqlite3.Connection) -> None:
    """A run at a time, so that it needs little room and goes on after a kill."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'checkpoints'").fetchall():
        return
    runs = connection.execute("SELECT thread_id FROM checkpoints UNION SELECT thread_id FROM writes")
    for (run_id,) in runs.fetchall():
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            _move(connection, run_id)
    connection.executescript("BEGIN; DROP TABLE checkpoints; DROP TABLE writes; COMMIT")
