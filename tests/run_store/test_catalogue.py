import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import docjury
from docjury.documents.store import page_store
from docjury.errors import RunError
from docjury.graphs import direct
from docjury.run_store import page_claims
from tests.samples import text_pdf
from tests.scripts import QUESTION, TOTAL

DAY = 86400


def files(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_runs_are_listed_newest_first_with_the_unfinished(ask, stopped, command):
    assert command("runs")[:2] == (0, "")
    done, open_ = ask("direct").run_id, stopped("orca", "thinker")
    listed = json.loads(command("runs", "--json")[1])
    assert [(run["run_id"], run["graph"], run["status"], run["answer"]) for run in listed] == [
        (open_, "orca", "unfinished", None),
        (done, "direct", "answered", TOTAL),
    ]
    _, line = command("runs", "--limit", 1)[1].splitlines()
    assert open_ in line and "invoice.pdf" in line and QUESTION in line


def test_pages_go_with_their_last_run(ask, command, home):
    first, second = ask("direct").run_id, ask("direct").run_id
    assert "1 run and the pages of 0" in command("runs", "delete", first)[1]
    assert page_store().documents() and len(list(home.glob("calls/*"))) == 1
    assert command("runs", "delete", second, "nothing")[0] == 2
    assert [run.run_id for run in docjury.runs()] == [second]
    assert "1 run and the pages of 1" in command("runs", "delete", second)[1]
    assert [path for path in files(home) if path.parent != home] == []
    assert command("show", second)[0] == command("runs", "delete")[0] == 2


def test_deleted_text_is_gone_from_every_file(ask, server, home, tmp_path):
    kept = ask("orca")
    with closing(
        sqlite3.connect(home / "runs.sqlite")
    ) as other:  # Keeps the write-ahead log from going away.
        other.execute("SELECT * FROM entries").fetchall()
        server.script["reader"] = "Answer: Zanzibar"
        secret = ask(
            "direct", question="Where is Zanzibar?", document=text_pdf(tmp_path / "z.pdf", [["Zanzibar"]])
        )
        blobs = other.execute(
            "SELECT data FROM entries WHERE run_id = ? AND length(data) > 232", [secret.run_id]
        ).fetchall()
        assert blobs
        traces = [b"Zanzibar", secret.run_id.encode(), *(blob[200:232] for (blob,) in blobs)]
        assert all(any(trace in path.read_bytes() for path in files(home)) for trace in traces)
        docjury.delete_runs(secret.run_id)
        assert not any(trace in path.read_bytes() for path in files(home) for trace in traces)
    assert docjury.show(kept.run_id).result == kept


def test_pages_stay_for_a_run_that_another_process_is_about_to_start(ask, invoice):
    run_id = ask("direct").run_id
    program = f"import docjury; docjury.add_document({str(invoice)!r}); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        assert docjury.delete_runs(run_id, older_than="0s").documents == 0
        other.communicate(b"\n")
    assert docjury.delete_runs(older_than="0s").documents == 1


def test_an_age_spares_the_new_and_sweeps_what_no_run_uses(ask, server, home, tmp_path, command):
    old, new = ask("direct").run_id, ask("direct").run_id
    for name in ("stale", "fresh", "elsewhere"):
        start = {"document": str(text_pdf(tmp_path / f"{name}.pdf", [[name]])), "question": QUESTION}
        direct.build(settings={"base_url": server.url}).invoke(start, {"configurable": {"thread_id": name}})
        if name == "stale":
            aged = [*home.glob("calls/*"), *home.glob("pages/*/*"), *home.glob("uses/*/*")]
    shas = {page_store().info(sha)["name"]: sha for sha in page_store().documents()}
    page_claims.begin(shas["elsewhere.pdf"], "elsewhere", "postgres audit")
    aged += [
        *home.glob(f"uses/{shas['elsewhere.pdf']}/*"),
        *home.glob(f"pages/*/{shas['elsewhere.pdf'][:32]}"),
    ]
    for path in aged:
        os.utime(path, (0, time.time() - 31 * DAY))
    with closing(sqlite3.connect(home / "runs.sqlite")) as database, database:
        database.execute("UPDATE docjury_runs SET started = started - ? WHERE run_id = ?", (31 * DAY, old))

    for age in ("30", "-1d", "soon"):
        assert command("runs", "delete", f"--older-than={age}")[0] == 2
    assert "1 run and the pages of 1" in command("runs", "delete", "--older-than", "30d")[1]
    assert [run.run_id for run in docjury.runs()] == [new]
    assert set(page_store().documents()) == set(shas.values()) - {shas["stale.pdf"]}
    assert len(list(home.glob("calls/*"))) == 3 and docjury.steps(new)[1].calls


def test_only_the_owner_can_read_the_store(ask, home):
    docjury.fork(ask("direct").run_id, 2)
    assert [path for path in [home, *home.rglob("*")] if path.stat().st_mode & 0o077] == []


def test_a_newer_or_damaged_store_is_refused(ask, home):
    ask("direct")
    with closing(sqlite3.connect(home / "runs.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RunError, match="newer docjury"):
        docjury.runs()
    (home / "runs.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(RunError, match="damaged"):
        docjury.runs()
