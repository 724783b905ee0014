"""The journal must be to LangGraph what its own SQLite saver is."""

import random
import sqlite3
from contextlib import closing

import pytest
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.sqlite import SqliteSaver

from docjury.run_store import sqlite
from docjury.run_store.journal import TABLES, Body, Entry, Journal
from docjury.run_store.journal_saver import JournalSaver


def place(run, namespace=None, checkpoint=None):
    given = {"thread_id": run, "checkpoint_ns": namespace, "checkpoint_id": checkpoint}
    return {"configurable": {key: value for key, value in given.items() if value is not None}}


def calls(seed):
    """Checkpoints that are stored out of order and again, and writes that come first, twice or as errors."""
    chance = random.Random(seed)
    for step in range(120):
        run, namespace, own = chance.choice("ab"), chance.choice(["", "sub:1"]), chance.randint(1, 6)
        own = f"{own}{namespace}"
        if chance.random() < 0.3:
            checkpoint = empty_checkpoint() | {"id": own, "channel_values": {"text": "é" * step}}
            parent = place(run, namespace, chance.choice([None, "1"]))
            yield "put", parent, checkpoint, {"step": step % 3}, {}
        else:
            writes = chance.choice([[("x", step), ("y", [b"\0", None])], [("__error__", f"{step}")]])
            yield "put_writes", place(run, namespace, own), writes, chance.choice("st")


async def assert_alike(ours, theirs):
    for run in "abc":
        for config in (
            place(run),
            place(run, ""),
            place(run, "sub:1"),
            place(run, "", "3"),
            place(run, "no"),
        ):
            assert await ours.aget_tuple(config) == theirs.get_tuple(config)
            for options in ({}, {"limit": 2}, {"before": place(run, "", "4")}, {"filter": {"step": 1}}):
                listed = [item async for item in ours.alist(config, **options)]
                assert listed == list(theirs.list(config, **options))
    assert await ours.aget_tuple(place("a"))


@pytest.mark.parametrize("seed", range(3))
async def test_it_gives_back_what_langgraphs_saver_does(seed):
    async with sqlite.connect() as one, sqlite.connect() as other:
        both = [JournalSaver(saver.connection, saver._thread) for saver in (one, other)]
        with SqliteSaver.from_conn_string(":memory:") as theirs:
            for at, (method, *arguments) in enumerate(calls(seed)):
                given = await getattr(both[at % 5 == 0], f"a{method}")(*arguments)
                assert given == getattr(theirs, method)(*arguments)
            await assert_alike(both[0], theirs)


async def test_the_tables_of_format_2_are_moved_whole(home):
    home.mkdir(exist_ok=True)
    with SqliteSaver.from_conn_string(":memory:") as theirs:
        for method, *arguments in calls(7):
            getattr(theirs, method)(*arguments)
        theirs.conn.execute("PRAGMA user_version = 2")
        theirs.conn.execute("VACUUM INTO ?", [str(home / "runs.sqlite")])
        for _ in range(2):
            async with sqlite.connect() as saver:
                await assert_alike(saver, theirs)
                assert not await saver.sql(
                    "SELECT 1 FROM sqlite_master WHERE name IN ('checkpoints', 'writes')"
                )


async def test_writes_can_be_taken_back_and_made_again():
    async with sqlite.connect() as saver:
        saver.keys["a"] = None
        config = await saver.aput(place("a", "sub:1"), empty_checkpoint(), {}, {})
        await saver.aput_writes(config, [("x", 1), ("y", 1)], "task")
        await saver.drop_writes(config)
        await saver.aput_writes(config, [("x", 2)], "task")
        assert (await saver.aget_tuple(config)).pending_writes == [("task", "x", 2)]


def test_a_repeated_state_costs_little_and_a_lost_entry_costs_no_other():
    def entry(name):
        return Entry("checkpoint", name, Body(None, ("bytes", state + name.encode() * 99), b"{}"))

    state = random.Random(0).randbytes(20_000)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.executescript(TABLES)
        journal = Journal(connection)
        for name in "12345":
            journal.add("a", "", entry(name))
        assert connection.execute("SELECT sum(length(data)) FROM entries").fetchone()[0] < 21_000
        connection.execute("PRAGMA query_only = ON")
        with pytest.raises(sqlite3.OperationalError):
            journal.add("a", "", entry("6"))
        connection.execute("PRAGMA query_only = OFF")
        journal.add("a", "", entry("7"))
        found = journal.read("a")
    assert [one.checkpoint_id for one in found] == list("754321")
    assert all(one.body.checkpoint[1] == state + one.checkpoint_id.encode() * 99 for one in found)
