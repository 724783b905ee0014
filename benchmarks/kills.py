"""Whether a batch that is killed again and again, with requests failing, ends with a clean run's rows.

A kill comes a random time after a random call. One in four comes sooner, during the start-up or the planning.
Rows are compared whole, but for their run ids.
Run: python -m benchmarks kills
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.batching.invoices import command, invoice_script, read_table, stock
from tests.scripted_server import Fail, ScriptedServer


def launch(folder, server, name, concurrency):
    environment = os.environ | {"DOCJURY_HOME": str(folder / f"{name}-home")}
    arguments = command(folder, server, "orca", concurrency, f"{name}.jsonl")
    return subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL)


def rows_of(path):
    return [row | {"run_id": None} for row in read_table(path)]


class Flaky(ScriptedServer):
    def __init__(self, failing, seed):
        super().__init__(invoice_script(), 0.05, keep_images=False)
        self.failing, self.dice, self.failures = failing, random.Random(seed), []

    def answer(self, seen):
        if self.dice.random() >= self.failing:
            return super().answer(seen)
        self.failures.append(seen)
        return Fail(self.dice.choice([429, 500, 503]))

    def answered(self):
        return len(self.requests) - len(self.failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=60, help="each is asked two questions")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--failing", type=float, default=0.1, help="the share of requests that fail")
    parser.add_argument("--concurrency", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        stock(folder, options.documents)
        with Flaky(0, options.seed) as clean:
            began = time.monotonic()
            if launch(folder, clean, "clean", options.concurrency).wait():
                return "The clean run failed."
        start_up, needed = clean.requests[0].start - began, clean.answered()
        with Flaky(options.failing, options.seed) as server:
            moments = sorted(dice.sample(range(1, needed * 9 // 10), options.kills))
            for kill, moment in enumerate(moments):
                call = max(moment, server.answered() + 1)
                latest = math.inf if kill % 4 else time.monotonic() + dice.uniform(0.5, 1) * start_up
                with launch(folder, server, "killed", options.concurrency) as process:
                    while server.answered() < call and time.monotonic() < latest and process.poll() is None:
                        time.sleep(0.005)
                    with suppress(subprocess.TimeoutExpired):
                        return f"Exit {process.wait(dice.uniform(0, 0.1))} came before kill {kill + 1}."
                    process.kill()
            if launch(folder, server, "killed", options.concurrency).wait():
                return "The last run failed."
        expected, rows = rows_of(folder / "clean.jsonl"), rows_of(folder / "killed.jsonl")
    repeated, in_flight = server.answered() - needed, options.kills * options.concurrency
    print(f"{options.kills} kills; {len(server.failures)} of {len(server.requests)} requests failed")
    print(f"{repeated} of {needed} calls were repeated (at most {in_flight} were in flight)")
    print(f"{len(rows)} rows, {'the same as' if rows == expected else 'NOT the same as'} the clean run's")
    return rows != expected or repeated > in_flight


if __name__ == "__main__":
    sys.exit(main())
