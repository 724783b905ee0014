"""Whether a lookup in the ledger takes the same time with few documents in it and with many.

A lookup opens the ledger, enters one invoice and gets its verdict, as `docjury.check` does once it has a record.
Half of the documents are one issuer's, and one in a hundred of those is the same invoice. The sizes take turns.
Run: python -m benchmarks.ledger_scaling [--documents 1000 100000] [--lookups 300]
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict

from docjury.ledger.database import open_ledger
from docjury.ledger.identities import digest, facts_of
from docjury.ledger.memory import Entry, Holding, Memory
from docjury.ledger.origins import Origin
from docjury.records.record import Record
from docjury.schemas.identity import identifying
from docjury.schemas.loading import load_schema

KNOWN, NEW = "DE89370400440532013000", "GB29NWBK60161331926819"
FIELDS = identifying(load_schema("invoice"))


def enter(database, file, vendor, number, iban=KNOWN):
    values = {
        "vendor": vendor,
        "invoice_number": number,
        "date": "2026-03-14",
        "total": str(int(digest(number), 16) % 10**12),
    }
    cells = {
        name: {"answer": one, "value": one, "status": "answered", "evidence": []}
        for name, one in values.items()
    }
    record = Record(
        document={"name": file, "sha256": digest(file) * 2, "pages": 1, "pages_read": [1]},
        **{
            "pages": [1],
            "schema": "invoice",
            "status": "answered",
            "fields": cells,
            "tables": {},
            "checks": [],
        },
        usage=dict.fromkeys(("calls", "prompt_tokens", "cached_tokens", "completion_tokens", "seconds"), 0),
        ibans=[iban],
        readings=[{"reader": "one", "source": "system", "data": values}],
        run_id="",
    )
    holding = Holding(file, 0, record.document.sha256, lambda: Origin(name=file), digest(file))
    return Memory(database).enter(holding, [Entry(facts_of(record, FIELDS))]).recalled[0]


def fill(name, count):
    with open_ledger(name) as database:
        database.run("PRAGMA synchronous = OFF")
        for at in range(count):
            vendor = "Large" if at % 2 == 0 else f"Vendor {at % 1001}"
            enter(database, f"{at}.pdf", vendor, "SAME" if at % 200 == 0 else str(at))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--lookups", type=int, default=300)
    options = parser.parse_args()
    cases = {
        "a new invoice": (lambda at: ("Large", f"N{at}"), lambda one: not one.original and not one.accounts),
        "a duplicate": (lambda at: ("Large", str(2 + 2 * (at % 99))), lambda one: one.original),
        "one of many copies": (lambda at: ("Large", "SAME"), lambda one: one.original),
        "a new IBAN": (lambda at: ("Large", f"I{at}", NEW), lambda one: one.accounts[0].known == [KNOWN]),
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DOCJURY_HOME"], seconds = scratch, defaultdict(list)
        for count in options.documents:
            fill(str(count), count)
        for at in range(options.lookups):
            for case, (invoice, is_right) in cases.items():
                for count in options.documents:
                    began = time.perf_counter()
                    with open_ledger(str(count)) as database:
                        recalled = enter(database, f"{case} {at}.pdf", *invoice(at))
                    seconds[case, count].append(time.perf_counter() - began)
                    assert is_right(recalled), (case, recalled)
    few, many = options.documents
    print(f"| Lookup | Median ms with {few:,} | With {many:,} | Ratio |\n|---|---|---|---|")
    for case in cases:
        small, large = (1000 * statistics.median(seconds[case, count]) for count in (few, many))
        print(f"| {case} | {small:.1f} | {large:.1f} | {large / small:.2f} |")


if __name__ == "__main__":
    main()
