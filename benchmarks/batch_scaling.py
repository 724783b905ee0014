"""Time for each document, and peak memory, of `docjury batch` on few documents and on many.

The scripted server replies at once, so the time is docjury's own. It runs from the first call to the command's
end, index page included: counting the start-up would flatter the larger batch, and so would more cores.
Run: python benchmarks/batch_scaling.py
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

from tests.batching.invoices import QUESTIONS, command, invoice_script, read_table, stock
from tests.scripted_server import ScriptedServer

TARGET = 0.25


def measure(count, graph):
    """Seconds for each document, and peak megabytes."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedServer(invoice_script(), keep_images=False) as server,
    ):
        folder = Path(scratch)
        stock(folder, count)
        environment = os.environ | {"DOCJURY_HOME": str(folder / "home"), "DOCJURY_THREADS": "1"}
        with subprocess.Popen(command(folder, server, graph, 32), env=environment) as process:
            _, status, used = os.wait4(process.pid, 0)
        seconds = time.monotonic() - server.requests[0].start
        if status or len(read_table(folder / "rows.csv")) != count * len(QUESTIONS):
            raise RuntimeError("The batch did not answer every row.")
    return seconds / count, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, nargs=2, default=[200, 2000], metavar=("FEW", "MANY"))
    parser.add_argument("--graph", default="direct")
    options = parser.parse_args()
    figures = []
    for count in options.documents:
        # A child's peak starts from its parent's size, so each batch gets a fresh parent.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, megabytes = pool.submit(measure, count, options.graph).result()
        figures.append((seconds, megabytes))
        print(f"{count} documents: {1000 * seconds:.0f} ms each, peak {megabytes:.0f} MB", flush=True)
    growth = [many / few - 1 for few, many in zip(*figures, strict=True)]
    print(f"Growth: time {growth[0]:+.1%}, memory {growth[1]:+.1%} (target: both under {TARGET:.0%})")
    return max(growth) >= TARGET


if __name__ == "__main__":
    sys.exit(main())
