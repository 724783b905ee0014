"""Opening the app's queue, and deciding and moving to the next item, on a small job and on a large one.

Thirty invoices are extracted, and their rows are then copied under other hashes, numbers and dates. Decisions are
made on the thirty, whose pages the judge has. A job ranks its rows and enters them in the ledger before it ends, which
is timed apart: only an output of an earlier release leaves that to the first look. The state of the sign-off is asked
for after a decision, as while a sample is checked. Then the same number of rows are one group of duplicates, by their
vendor, date and total. Times are CPU time.
Run: python -m benchmarks.review_queue [100 10000]
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from fastapi.testclient import TestClient

import docjury
from docjury.batching.packed_rows import packed
from docjury.batching.progress import open_progress, progress_path
from docjury.records.batch_row import BatchRow
from docjury.web.app import build
from tests.extraction import bills

COPY = """INSERT INTO pairs (path, name, place, file, sha256, asked, status, row, content, wanted)
SELECT CAST(:file AS BLOB), name, :n, :file, :sha, asked, status, :row, :sha, wanted FROM pairs WHERE rowid = :of"""
REAL = 30


def copy_of(rows, n, is_duplicate):
    of, row = rows[0 if is_duplicate else n % REAL]
    sha, year = f"{n:064x}", 2026 if is_duplicate else 2027 + n // REAL
    text = row.model_dump_json().replace(row.sha256, sha).replace("HS-", f"{n}-")
    copy = BatchRow.model_validate_json(text.replace('"2026-03-', f'"{year}-03-'))
    return {"n": n, "of": of, "file": f"{n}.pdf", "sha": sha, "row": packed(copy)}


def job_of(count, folder, is_one_group=False):
    for at in range(REAL):
        lines, _ = bills.invoice(f"HS-{at}x", total="199.80" if at % 2 else None, day=at + 1)
        bills.pdf(folder / f"in/{at}.pdf", lines)
    options = {"settings": {"extract.model": False}, "report": False}
    docjury.extract_batch(folder / "in", "invoice", out := folder / "out.jsonl", **options)
    with open_progress(progress_path(out)) as progress:
        rows = list(progress.entries())
        with progress.transaction() as database:
            database.executemany(COPY, (copy_of(rows, n, is_one_group) for n in range(REAL, count)))
    return out


def seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def measure(out):
    app = build({}, "token")
    entering, first = seconds(docjury.open_review, out), seconds(docjury.open_review, out)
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
    return entering, first, opening, moving, sampling


def measure_a_group(out, count):
    entering, review = seconds(docjury.open_review, out), docjury.open_review(out)
    copies = range(count, count - 9, -1)
    assert all(review.item(one)["records"][0]["duplicate_of"] for one in copies)
    change = {"action": "duplicate", "text": review.item(1)["file"]}
    return entering, statistics.median(seconds(review.decide, one, [change]) for one in copies)


def main():
    columns = (
        *("Documents", "Ranking, as the job ends", "The first look", "Opening the queue"),
        *("Deciding, and the next item", "A sample of 299", "Ranking one group", "Deciding in that group"),
    )
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for count in map(int, sys.argv[1:] or (100, 10_000)):
            os.environ["DOCJURY_HOME"] = f"{scratch}/home-{count}"
            times = measure(job_of(count, Path(scratch, str(count))))
            os.environ["DOCJURY_HOME"] += "-group"
            times += measure_a_group(job_of(count, Path(scratch, f"{count}-group"), True), count)
            print(f"| {count} |", *(f"{1000 * one:,.0f} ms |" for one in times), flush=True)


if __name__ == "__main__":
    main()
