import errno
import fcntl
import json
import shutil
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import docjury
from docjury.batching.progress import Progress, open_progress
from docjury.errors import ServerError
from docjury.runtime.call_log import CallLog
from tests.batching.invoices import (
    QUESTIONS,
    command,
    invoice_script,
    is_the_second,
    read_table,
    reading,
    write_invoice,
)
from tests.scripted_server import Fail, ScriptedServer
from tests.sheets.books import columns

TOTAL = QUESTIONS[:1]
TOTALS = ["$101.50", "$102.50", "$110.50"]


def answers(out):
    return [row["answer"] for row in read_table(out)]


def after(count, failure):
    """A reader that fails from some request on, a check of the server included."""
    calls = iter(range(count))
    return lambda request: failure if next(calls, None) is None else reading(request)


def test_a_kill_repeats_only_the_calls_in_flight(batch, server, folder, out, tmp_path):
    (tmp_path / "questions.jsonl").write_text(json.dumps(TOTAL[0]))
    check, checks = server.script["sanity_checker"], iter([False, True])

    def killing(request):
        if next(checks, False):
            process.kill()
        return check(request)

    server.script["sanity_checker"] = killing
    with subprocess.Popen(command(tmp_path, server, "orca", 1)) as process:
        assert process.wait() == -9
    assert batch(TOTAL, graph="orca", settings={"orca.lite": True}).kept == 1
    assert answers(out) == TOTALS
    roles = Counter(request.role for request in server.requests)
    assert roles == {"thinker": 3, "router": 3, "specialist": 3, "sanity_checker": 4}


@pytest.mark.parametrize(("deleted", "calls"), [(False, 1), (True, 2)])
def test_a_run_that_ended_before_its_row_was_stored(
    batch, server, folder, out, home, monkeypatch, deleted, calls
):
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Progress, "finish", full_disk)
        batch(TOTAL, folder / "1.pdf")
    if deleted:
        shutil.rmtree(home)
    batch(TOTAL, folder / "1.pdf")
    assert (answers(out), len(server.requests)) == (TOTALS[:1], calls)


def full_disk(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_stops_the_batch_and_fails_no_row(batch, folder, out, monkeypatch):
    batch(TOTAL)
    before = out.read_bytes()
    write_invoice(folder / "11.pdf", 11)
    for place in [(CallLog, "write"), ("os.fsync",)]:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="disk may be full"):
            patch.setattr(*place, full_disk)
            batch(TOTAL)
        assert out.read_bytes() == before
    assert batch(TOTAL).counts == {"answered": 4}
    assert not list(out.parent.glob(".*.part"))


@pytest.mark.parametrize("failure", [Fail(503), Fail(401)])
def test_a_server_that_fails_everything_stops_the_batch(batch, server, out, failure):
    server.script["reader"] = after(1, failure)
    with pytest.raises(ServerError, match="same command goes on"):
        batch(TOTAL, concurrency=1)
    assert [row["status"] for row in read_table(out)] == ["answered"]
    server.script["reader"] = reading
    assert batch(TOTAL).kept == 1 and answers(out) == TOTALS


def test_it_goes_on_with_a_server_at_another_address(batch, server, out):
    with pytest.raises(ServerError, match="No connection"):
        batch(TOTAL, concurrency=1, listen=lambda event: event["done"] == 1 and server.stop())
    with ScriptedServer(invoice_script()) as moved:
        batch(TOTAL, base_url=moved.url)
    assert (answers(out), len(moved.requests)) == (TOTALS, 2)


@pytest.mark.parametrize("model", ["scripted", "another"])
def test_it_waits_for_the_same_model_to_come_back(batch, server, out, model):
    with ExitStack() as stack:

        def listen(event):
            if "notice" in event:
                stack.enter_context(ScriptedServer(invoice_script(), port=server.port, model=model))
            elif event["done"] == 1:
                server.stop()

        if model == "another":
            stack.enter_context(pytest.raises(ServerError, match="changed its model"))
        batch(TOTAL, concurrency=1, wait=30, listen=listen)
    assert len(answers(out)) == (3 if model == "scripted" else 1)


def test_a_server_that_hangs_is_not_a_spent_budget(batch, server, out):
    over = threading.Event()
    server.script["reader"] = lambda request: over.wait(30) and reading(request)
    settings = {"budget.seconds": 0.5, "limits.timeout": 1}
    with pytest.raises(ServerError, match="timed out"):
        batch(TOTAL, settings=settings)
    over.set()
    assert read_table(out) == []


@pytest.mark.parametrize("status", [400, 500])
def test_a_document_that_the_server_cannot_take_fails_alone_and_is_retried(batch, server, out, status):
    server.script["reader"] = lambda request: (
        Fail(status, "bad image") if is_the_second(request) else reading(request)
    )
    assert batch(TOTAL).counts == {"answered": 2, "failed": 1}
    assert "bad image" in read_table(out)[1]["error"]
    server.script["reader"] = reading
    server.requests.clear()
    batch(TOTAL)
    assert (answers(out), len(server.requests)) == (TOTALS, 1)


def test_a_server_that_takes_no_document_stops_the_batch(batch, server, out, monkeypatch):
    monkeypatch.setattr("docjury.batching.watch.FAILED_IN_A_ROW", 1)
    server.script["reader"] = lambda request: Fail(400, "no images") if request.images else "OK"
    with pytest.raises(ServerError, match="in a row"):
        batch(TOTAL, concurrency=1)
    assert len(read_table(out)) == 1


def test_a_run_that_another_process_holds_is_left_to_it(batch, server, folder, out, home):
    server.script["reader"] = Fail(503)
    with pytest.raises(ServerError):
        batch(TOTAL, folder / "1.pdf")
    server.script["reader"] = reading
    (log,) = (home / "calls").iterdir()
    with log.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        batch(TOTAL, folder / "1.pdf")
        assert answers(out) == TOTALS[:1] and not held.read()


def test_progress_is_not_closed_under_another_threads_change(tmp_path):
    began = threading.Event()

    def change(progress):
        with progress.transaction():
            began.set()
            time.sleep(0.2)
            progress.note("colour", "green")

    with ThreadPoolExecutor() as pool, open_progress(tmp_path / "rows.csv.progress") as progress:
        pool.submit(change, progress)
        assert began.wait(60)
    with open_progress(tmp_path / "rows.csv.progress") as progress:
        assert progress.about("colour") == "green"


@pytest.mark.parametrize("answered", [1, 3])
def test_a_document_with_a_question_left_is_unfinished(batch, server, folder, tmp_path, answered):
    out, audit = tmp_path / "rows.xlsx", tmp_path / "audit.json"
    server.script["reader"] = after(answered, Fail(401))
    with pytest.raises(ServerError):
        batch(out=out, concurrency=1)
    rows = columns(out, "Documents", "status", "total", "number", "reason")
    assert sorted(row[0] for row in rows) == ["answered"] * (answered // 2) + ["unfinished"] * (
        3 - answered // 2
    )
    (reason,) = (reason for _, total, number, reason in rows if total and not number)
    assert reason == "No answer yet to number. Run the batch again to go on."
    docjury.open_review(out).export(audit)
    assert docjury.verify_audit(audit, out, [folder]).problems == []
    server.script["reader"] = reading
    batch(out=out)
    assert columns(out, "Documents", "status", "reason") == [("answered", None)] * 3
