"""Changing a job over HTTP, and what the app is told of pages and of its model."""

import asyncio
import threading
import time
from contextlib import suppress

from huggingface_hub import constants

import docjury
from docjury.batching import engine
from docjury.runtime.doubts import record_lines
from docjury.service import model_downloads
from docjury.service.jobs.running import Run
from tests.extraction import bills
from tests.scripts import QUESTION, agreeing
from tests.web.conftest import started, until


def states(api, job):
    return {one["name"]: one["state"] for one in api.get(f"{job}/files").json()}


def test_a_running_job_outlives_refusals_and_takes_changes(api, server, month, invoice, home):
    go_on = threading.Event()
    server.script = agreeing() | {"reader": lambda request: go_on.wait(60) and "Answer: 196.80"}
    job = started(api, month, questions=[QUESTION])
    try:
        until(api, job, lambda about: about["progress"])
        for edit, status in (({"questions": []}, 400), ({"questions": ["Who?"], "version": "old"}, 409)):
            assert api.put(job, json=edit | {"start": True}).status_code == status
        files = {"file": ("other.pdf", invoice.read_bytes())}
        assert api.post(f"{job}/files", files=files, data={"replaces": "unknown.pdf"}).status_code == 404
        assert not list(home.rglob("*.upload"))
        assert api.get(job).json()["state"] == "running"
        assert states(api, job) == {"right.pdf": "waiting", "wrong.pdf": "waiting"}
        api.delete(f"{job}/files", params={"name": "wrong.pdf"}).raise_for_status()
        until(api, job, lambda about: about["progress"])
        api.post(f"{job}/files", files={"file": ("late.pdf", invoice.read_bytes())}).raise_for_status()
    finally:
        go_on.set()
    assert until(api, job)["state"] == "finished"
    assert states(api, job) == {"late.pdf": "read", "right.pdf": "read"}


def test_a_cancelled_job_has_ended_its_planning(api, month, monkeypatch):
    plan, began, ended = engine.plan, threading.Event(), threading.Event()

    def slowly(*arguments):
        began.set()
        time.sleep(0.3)
        plan(*arguments)
        ended.set()

    monkeypatch.setattr(engine, "plan", slowly)
    job = started(api, month, questions=[QUESTION])
    assert began.wait(60)
    api.post(f"{job}/cancel").raise_for_status()
    assert ended.is_set()


def test_a_job_that_finishes_as_it_is_cancelled_does_not_go_on_with_new_files(
    api, month, invoice, monkeypatch
):
    async def finishing_when_cancelled(run, *_):
        run.began = time.monotonic()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    monkeypatch.setattr(Run, "read", finishing_when_cancelled)
    job = started(api, month, questions=[QUESTION])
    until(api, job, lambda about: about["state"] == "running")
    api.post(f"{job}/files", files={"file": ("late.pdf", invoice.read_bytes())}).raise_for_status()
    assert api.post(f"{job}/cancel").json()["state"] == "stopped"


def test_steps_name_each_documents_own_pages_and_a_deleted_page_is_not_found(api, server, month):
    server.script = agreeing("199.80")
    bills.pdf(month / "long.pdf", *(bills.invoice(f"AB-{number}")[0] for number in range(10, 22)))
    files = [("file", (path.name, path.read_bytes())) for path in sorted(month.iterdir())]
    result = api.post("/api/ask", data={"question": "What is the total of HS-2?"}, files=files).json()
    turns = api.get(f"/api/runs/{result['run_id']}").json()["conversation"]
    read = next(text for turn in turns for label, text in turn["lines"] if label == "Pages to show")
    assert "1 of wrong.pdf" in read
    docjury.delete_runs(all=True)
    assert api.get(f"/api/pages/{result['document']['sha256']}/1").status_code == 404


def test_a_download_is_seen_in_the_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    waiting = model_downloads.model_status(chosen := {"profile": "gpu-24gb"})
    (blobs := tmp_path / f"models--{waiting['model'].replace('/', '--')}/blobs").mkdir(parents=True)
    with (blobs / "abc.incomplete").open("wb") as file:
        file.truncate(20_000_000)
    status = model_downloads.model_status(chosen)
    assert (waiting["state"], status["state"]) == ("to_download", "downloading")
    assert status["advice"].startswith("0.02 GB of")


def test_a_records_doubt_has_one_heading(month):
    record = docjury.check(month / "right.pdf", "invoice", [{"vendor": "Nobody at all"}])
    first = next(record_lines(record))
    assert "Check vendor" in first and "To review" not in first


def test_a_downloaded_error_names_the_file_as_it_was_uploaded(api, month):
    (month / "bad.pdf").write_text("nonsense")
    until(api, job := started(api, month, schema="invoice"))
    assert "Cannot read bad.pdf: " in api.get(f"{job}/export/jsonl").text
