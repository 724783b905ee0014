"""Whether the time of `docjury.check` grows linearly with a statement's rows, and with its pages.

Each size starts from an empty store, so reading the text layer and confirming its pixels count. Times are CPU
seconds, without the start-up and the PDF worker's drawing. A ratio of 1 or less is linear.
Run: python -m benchmarks.check_scaling [--rows 100 1000] [--pages 5 50] [--cases NAME...]
"""

import argparse
import copy
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import docjury
from tests.extraction import bills

CASES = ("one reading", "two readings", "identical rows", "found nowhere")
ROWS_A_PAGE = {"rows": 25, "pages": 10}


def statement(rows, rows_a_page, case):
    """Its pages' lines, and its readings."""
    pages, parts = bills.statement(rows // rows_a_page, rows_a_page)
    reading = parts[0] | parts[-1] | {"line_items": [row for part in parts for row in part["line_items"]]}
    if case == "identical rows":
        row = {"date": "2026-01-01", "description": "Card fee", "amount": "2.50"}
        heading, line = "Date\tDescription\tAmount", "\t".join(row.values())
        pages = [[*lines[:4], heading, *[line] * rows_a_page] for lines in pages]
        reading = {"account_number": "4410-2291", "line_items": [dict(row) for _ in range(rows)]}
    elif case == "found nowhere":
        reading["line_items"] = [
            {"date": "2031-07-09", "description": f"Wages of clerk {at}", "amount": 700_000.25 + at}
            for at in range(rows)
        ]
    return pages, [reading] if case == "one reading" else [reading, copy.deepcopy(reading)]


def measure(rows, rows_a_page, case):
    """Seconds, and the share of the values that are `answered`."""
    pages, readings = statement(rows, rows_a_page, case)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DOCJURY_HOME"] = scratch
        bills.pdf(file := Path(scratch, "statement.pdf"), *pages, edges=bills.STATEMENT_EDGES)
        began = time.process_time()
        record = docjury.check(file, "statement", readings)
        seconds = time.process_time() - began
    statuses = Counter(cell.status for _, cell in record.cells() if cell.answer)
    return seconds, statuses["answered"] / statuses.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[100, 1000], help="at 25 a page")
    parser.add_argument("--pages", type=int, nargs="*", default=[5, 50], help="of 10 rows each")
    parser.add_argument("--cases", nargs="*", default=CASES, choices=CASES)
    arguments = vars(parser.parse_args())
    measure(2, 2, CASES[0])
    for case in arguments.pop("cases"):
        for unit, counts in filter(lambda sizes: sizes[1], arguments.items()):
            each = ROWS_A_PAGE[unit]
            found = [measure(count * (each if unit == "pages" else 1), each, case) for count in counts]
            sizes = [
                f"{count} {unit} {seconds:.2f} s ({share:.0%} answered)"
                for count, (seconds, share) in zip(counts, found, strict=True)
            ]
            ratio = found[-1][0] / counts[-1] / (found[0][0] / counts[0])
            print(f"{case}: {', '.join(sizes)}. Ratio of the time for each: {ratio:.2f}", flush=True)


if __name__ == "__main__":
    main()
