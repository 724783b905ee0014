"""Opening the app's queue, and deciding and moving to the next item, on a small job and on a large one.

Thirty invoices are extracted, and their rows are then copied under other hashes, numbers and dates. Decisions are
made on the thirty, whose pages the judge has. The first look at a job, which ranks all its rows and enters them in the
ledger, is timed apart. The state of the sign-off is asked for after a decision, as while a sample is checked.
Times are CPU time.
Run: python -m benchmarks.review_queue [100 10000]
"""

import os
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from fastapi.testclient import TestClient

import docjury
from docjury.batching.progress import progress_path
from docjury.web.app import build
from tests.extraction import bills

COPY = """INSERT INTO pairs (path, name, place, file, sha256, asked, status, row, content, wanted)
SELECT CAST(:file AS BLOB), name, :n, :file, :sha, asked, status,
replace(replace(replace(row, sha256, :sha), 'HS-', :n || '-'), '"2026-03-', '"' || (2027 + :n / 30) || '-03-'),
:sha, wanted FROM pairs WHERE rowid = 1 + :n % 30"""
REAL = 30


def job_of(count, folder):
    for at in range(REAL):
        lines, _ = bills.invoice(f"HS-{at}x", total="199.80" if at % 2 else None, day=at + 1)
        bills.pdf(folder / f"in/{at}.pdf", lines)
    options = {"settings": {"extract.model": False}, "report": False}
    docjury.extract_batch(folder / "in", "invoice", out := folder / "out.jsonl", **options)
    with closing(sqlite3.connect(progress_path(out))) as database, database:
        database.executemany(
            COPY, ({"n": n, "file": f"{n}.pdf", "sha": f"{n:064x}"} for n in range(REAL, count))
        )
    return out


def seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def measure(out):
    app = build({}, "token")
    first = seconds(docjury.open_review, out)
    job = f"/api/jobs/{app.state.shared.jobs.adopt(out)}"
    with TestClient(app, base_url="http://127.0.0.1:8470", headers={"Authorization": "Bearer token"}) as api:

        def get(path):
            return api.get(f"{job}{path}").raise_for_status().json()

        def open_queue():
            get("")
            get(f"/items/{get('/queue')['items'][0]['id']}")

        def move_on(item):
            body = {
                "version": get(f"/items/{item}")["version"],
                "changes": [{"action": "correct", "place": "total", "text": "196.80"}],
            }
            api.post(f"{job}/items/{item}/decisions", json=body).raise_for_status()
            get("/queue?limit=1")

        def checking(item):
            body = {"changes": [{"action": "confirm", "place": "total"}]}
            body["version"] = get(f"/items/{item}")["version"]
            api.post(f"{job}/items/{item}/decisions", json=body).raise_for_status()
            return seconds(get, "/sign-off")

        opening = statistics.median(seconds(open_queue) for _ in range(30))
        moving = statistics.median([seconds(move_on, item + 1) for item in range(REAL)])
        api.post(f"{job}/sample", json={}).raise_for_status()
        sampling = statistics.median([checking(item + 1) for item in range(REAL)])
    return first, opening, moving, sampling


def main():
    print(
        "| Documents | The first look | Opening the queue | Deciding, and the next item | A sample of 299 |\n"
        "|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for count in map(int, sys.argv[1:] or (100, 10_000)):
            os.environ["DOCJURY_HOME"] = f"{scratch}/home-{count}"
            first, *others = measure(job_of(count, Path(scratch, str(count))))
            print(f"| {count} | {first:.2f} s |", *(f"{1000 * one:.1f} ms |" for one in others), flush=True)


if __name__ == "__main__":
    main()
