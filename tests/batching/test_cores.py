"""A batch that other processes of the machine help with."""

import subprocess
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from docjury.batching import cores
from docjury.batching.worker_process import WorkerProcess
from docjury.runtime.turns import Slots
from tests.batching.invoices import reading, write_invoice
from tests.scripted_server import Fail

COUNT = 12


@pytest.fixture
def helped(batch, server, tmp_path, monkeypatch):
    """A batch that has one more process from its start. Gives its rows, and the files that the process answered."""
    monkeypatch.setenv("DOCJURY_THREADS", "2")
    is_up, answer, answered = threading.Event(), WorkerProcess.answer, []

    async def grow(self, rows_left):
        self.processes.append(process := WorkerProcess())
        await process.start(self._job)
        is_up.set()

    def run(reader=reading, before=lambda process: None):
        async def noted(self, source, *rest):
            before(self)
            reply = await answer(self, source, *rest)
            answered.append(source["name"])
            return reply

        monkeypatch.setattr(cores.Cores, "grow", grow)
        monkeypatch.setattr(WorkerProcess, "answer", noted)
        server.script["reader"] = lambda request: is_up.wait(60) and reader(request)
        files = [write_invoice(tmp_path / f"many/{number}.pdf", number) for number in range(COUNT)]
        return list(
            batch([{"name": "total", "question": "What is the total due?"}], files, concurrency=2)
        ), answered

    return run


def totals(rows):
    return [row["answer"] for row in rows]


RIGHT = [f"${number + 100}.50" for number in range(COUNT)]


def workers():
    return [one for one in psutil.Process().children() if "worker_process" in " ".join(one.cmdline())]


def test_its_rows_are_those_of_one_process(helped, server):
    rows, answered = helped()
    assert totals(rows) == RIGHT and 0 < len(answered) < COUNT
    assert len(server.requests) == COUNT and not workers()


def test_its_calls_take_the_batchs_own_slots(helped, monkeypatch):
    ranks, acquire = [], Slots.acquire

    async def noted(self, rank):
        await acquire(self, rank)
        ranks.append(rank)

    monkeypatch.setattr(Slots, "acquire", noted)
    rows, answered = helped()
    assert totals(rows) == RIGHT and answered and len(set(ranks)) == COUNT


def test_the_work_of_a_process_that_dies_is_done_here(helped):
    rows, answered = helped(before=WorkerProcess.stop)
    assert totals(rows) == RIGHT and not answered


def test_a_row_that_fails_there_has_its_own_cause(helped):
    rows, _ = helped(
        lambda request: Fail(404) if request.images and "HS-1\n" not in request.text else reading(request)
    )
    assert [row["status"] != "failed" for row in rows] == [number == 1 for number in range(COUNT)]
    assert all("404" in row["error"] for row in rows if row["status"] == "failed")


def test_a_process_ends_with_its_input():
    command = [sys.executable, "-m", "docjury.batching.worker_process"]
    assert subprocess.run(command, stdin=subprocess.DEVNULL, timeout=60, check=False).returncode == 0


@pytest.mark.parametrize(
    ("busy", "left", "started"), [(1, 5000, 2), (0.2, 5000, 0), (1.9, 5000, 0), (1, 40, 0)]
)
async def test_processes_are_started_only_where_python_is_the_limit_and_much_is_left(
    monkeypatch, busy, left, started
):
    """By a clock of its own, on which each look takes a second and finds ten more rows done."""
    monkeypatch.setenv("DOCJURY_THREADS", "3")
    now = 0

    class Clock:
        monotonic = staticmethod(lambda: now)
        process_time = staticmethod(lambda: now * busy)

    async def sleep(seconds):
        nonlocal now
        if (now := now + 1) > 6:
            raise TimeoutError

    async def start(self, job):
        self.is_up = True

    monkeypatch.setattr(cores, "time", Clock)
    monkeypatch.setattr(cores, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(WorkerProcess, "start", start)
    own = cores.Cores(None, SimpleNamespace(readers=2))
    with suppress(TimeoutError):
        await own.grow(lambda: left - 10 * now)
    assert len(own.processes) == started
