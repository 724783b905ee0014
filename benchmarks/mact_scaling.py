"""MACT's time at 4/4 over its time at 2/2, against a scripted server with a fixed delay.

python -m benchmarks.mact_scaling
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median

import docjury
from tests.scripted_server import Many, ScriptedServer
from tests.scripts import QUESTION, TOTAL, agreeing, planning

INVOICE = Path(__file__).parents[1] / "examples/invoice.pdf"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=0.5, help="seconds for each call")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    script = agreeing() | {
        "planner": lambda r: (
            planning(r) if "Example N:" in r.text else "1. Find it.\n2. Read it.\n3. Check it."
        ),
        "executor": Many(
            [f"Way {n}.\nResult: {TOTAL}" for n in range(4)]
        ),  # Equal candidates are scored once.
    }
    seconds: dict[str, list[float]] = {"2/2": [], "4/4": []}
    with (
        tempfile.TemporaryDirectory() as home,
        ScriptedServer(script, arguments.delay, keep_images=False) as server,
    ):
        os.environ["DOCJURY_HOME"] = home
        docjury.ask(INVOICE, QUESTION, graph="direct", base_url=server.url)  # Imports and rendering.
        for preset in [*seconds] * arguments.rounds:
            began = time.perf_counter()
            result = docjury.ask(
                INVOICE, QUESTION, graph="mact", base_url=server.url, settings={"mact.preset": preset}
            )
            seconds[preset].append(time.perf_counter() - began)
            print(f"{preset}: {result.usage.calls} calls, {seconds[preset][-1]:.2f} s, {result.status}")
    print(f"ratio {median(seconds['4/4']) / median(seconds['2/2']):.2f}")


if __name__ == "__main__":
    main()
