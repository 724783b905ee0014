"""How busy `docjury batch --graph orca` keeps a scripted server that takes one second a call.

Busy is the time in calls, over the slots times the time from the first call to the last reply,
so filling and draining count against it. The server shares the machine's cores with the batch.
Run: python benchmarks/saturation.py
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.batching.invoices import command, invoice_script, read_table, stock
from tests.scripted_server import ScriptedServer

TARGET = 0.95


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=240, help="each is asked two questions")
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--delay", type=float, default=1, help="seconds a call")
    options = parser.parse_args()
    server = ScriptedServer(invoice_script(), options.delay, keep_images=False)
    with tempfile.TemporaryDirectory() as scratch, server:
        folder = Path(scratch)
        stock(folder, options.documents)
        began = time.monotonic()
        environment = os.environ | {"DOCJURY_HOME": str(folder / "home")}
        subprocess.run(command(folder, server, "orca", options.concurrency), env=environment, check=True)
        whole, rows = time.monotonic() - began, len(read_table(folder / "rows.csv"))
    calls, used = server.requests, resource.getrusage(resource.RUSAGE_CHILDREN)
    span = max(call.end for call in calls) - min(call.start for call in calls)
    busy = len(calls) * options.delay / (options.concurrency * span)
    print(f"{rows} rows, {len(calls)} calls in {span:.1f} s; the command took {whole:.1f} s")
    print(
        f"CPU: {1000 * (used.ru_utime + used.ru_stime) / len(calls):.1f} ms a call, reading and start-up included"
    )
    edges = sorted([*((call.start, 1) for call in calls), *((call.end, -1) for call in calls)])
    most = max(itertools.accumulate(step for _, step in edges))
    print(f"At most {most} calls at once")
    print(f"Server busy: {busy:.1%} (target: {TARGET:.0%} or more)")
    return busy < TARGET or most > options.concurrency


if __name__ == "__main__":
    sys.exit(main())
