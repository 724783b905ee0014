"""Time and peak memory of `docjury extract`, on few documents and on many, and on a short statement and a long one.

The scripted server replies at once. Times leave out the start-up and further cores, which would flatter the larger job.
It cannot tell the invoices apart and gives no number, so each is held for review.
Run: python -m benchmarks.extract_scaling [--documents 100 1000] [--pages 5 50]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.batching.invoices import read_table
from tests.extraction import bills
from tests.scripted_server import ScriptedServer


def measure(unit, count):
    """Seconds for each document or page, and peak megabytes."""
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(keep_images=False) as server:
        folder = Path(scratch)
        if unit == "documents":
            for number in range(count):
                bills.pdf(folder / f"in/{number}.pdf", bills.invoice(f"A-{number}")[0])
            server.script["extractor"] = bills.invoice()[1] | {"invoice_number": None}
        else:
            pages, records = bills.statement(count)
            bills.pdf(folder / "in/statement.pdf", *pages, edges=bills.STATEMENT_EDGES)
            server.script["extractor"] = lambda request: records[bills.pages_in(request)[0] - 1]
        command = [sys.executable, "-m", "docjury", "extract", folder / "in", "--out", folder / "out.csv"]
        command += ["--schema", "invoice" if unit == "documents" else "statement", "--base-url", server.url]
        environment = os.environ | {"DOCJURY_HOME": str(folder / "home"), "DOCJURY_THREADS": "1"}
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as process:
            process.stderr.readline()  # Its first line of progress.
            began = time.monotonic()
            process.stderr.read()
            _, status, used = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        column, right = ("total", "196.80") if unit == "documents" else ("status", "answered")
        found = [row[column] for row in read_table(folder / "out.csv")]
        if status or found != [right] * (count if unit == "documents" else 1):
            raise RuntimeError("Not every document was read.")
    return seconds / count, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, nargs="*", default=[100, 1000])
    parser.add_argument("--pages", type=int, nargs="*", default=[5, 50])
    for unit, counts in vars(parser.parse_args()).items():
        found = []
        for count in counts:
            # A child's peak starts from its parent's size, so each job gets a fresh parent.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                found.append(pool.submit(measure, unit, count).result())
            print(
                f"{count} {unit}: {1000 * found[-1][0]:.0f} ms each, peak {found[-1][1]:.0f} MB", flush=True
            )
        if found:
            print(
                f"Ratios: time for each {found[-1][0] / found[0][0]:.2f}, memory {found[-1][1] / found[0][1]:.2f}"
            )


if __name__ == "__main__":
    main()
