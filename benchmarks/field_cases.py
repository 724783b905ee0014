"""What `extract` makes of documents with awkward habits, read rightly and with the mistake that each invites.

Run: python -m benchmarks.field_cases DATA/field_cases/cases.jsonl [--only tip-a]

A scripted server plays the model under the default settings, and keeps to its mistake when it is corrected.
The command fails if a wrong value is `answered`, a wrong record passes, or a document of a file is lost.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.simulated_extractors import extract_afresh
from docjury.schemas.loading import load_schema
from tests.extraction.stand_in import outcome, script
from tests.scripted_server import ScriptedServer


def _column(name, *values):
    return {f"/0/line_items/{at}/{name}": value for at, value in enumerate(values) if value}


MISTAKES = {
    "new-year-a": {
        "gives December the new year": _column("date", "2026-12-18", "2026-12-29", "2026-12-31"),
        "gives January the old year": _column("date", "", "", "", "2025-01-02", "2025-01-14"),
    },
    "whole-year-a": {
        "gives all rows the last year": _column("date", "2025-05-14", "2025-08-22", "2025-11-18")
    },
    "card-credits-a": {
        "drops the marks": _column("amount", "14.60", "812.35", "429.00", "59.00", "38.20"),
        "takes a refund for a purchase": _column("amount", "", "", "", "59.00 D"),
    },
    "overdrawn-a": {
        "drops the balance's mark": {"/0/closing_balance": "363,34"},
        "reverses every sign": {"/0/opening_balance": "-704,12", "/0/closing_balance": "363,34"}
        | _column("amount", "1.286,40", "-450,00", "212,75", "18,31"),
    },
    "foreign-line-a": {
        "gives the foreign amounts": _column("amount", "-249.00", "", "-425.00"),
        "makes a row of one": {"/0/line_items/-": {"date": "22/04/2026", "amount": "425.00"}},
        "gives the foreign currency": {"/0/currency": "USD"},
    },
    "two-accounts-a": {
        "gives both the first number": {"/1/account_number": "7710-4482"},
        "closes with the other's balance": {"/0/closing_balance": "12,481.12"},
    },
    "newest-first-a": {
        "swaps the balances": {"/0/opening_balance": "1,688.31", "/0/closing_balance": "940.00"}
    },
    "price-per-100-a": {
        "gives the unit for the quantity": _column("quantity", "100", "100", "1"),
        "works out the amounts": _column("amount", "19.600,00", "1.950,00"),
    },
    "withholding-a": {
        "takes it for a discount": {"/0/discount": "-249,00 €"},
        "takes it for the tax": {"/0/tax": "-249,00 €"},
        "gives what is due as the total": {"/0/total": "1.759,60 €"},
        "does both of discount and total": {"/0/discount": "-249,00 €", "/0/total": "1.759,60 €"},
    },
    "buyers-vat-number-a": {"gives it to the vendor": {"/0/vendor_tax_id": "DE294817367"}},
    "tax-in-two-currencies-a": {
        "gives the local tax": {"/0/tax": "£218.44", "/0/taxes/0/amount": "£218.44"},
        "gives the local currency": {"/0/currency": "£"},
    },
    "deposits-a": {
        "gives what is due as the total": {"/0/total": "4.760,00 €"},
        "gives the total as what is due": {"/0/amount_due": "13.090,00 €"},
        "takes one for a discount": {"/0/discount": "-3.570,00 €"},
    },
    "swiss-qr-a": {
        "works out the total": {"/0/total": "2'708.48"},
        "stops at the apostrophe": {"/0/total": "708.45"},
    },
    "swiss-mwst-a": {"takes the tax number for the tax": {"/0/tax": "408.612.574"}},
    "gst-lakh-a": {
        "gives half of the tax": {"/0/tax": "21,714.50"},
        "gives one of its rows too": {
            "/0/tax": "21,714.50",
            "/0/taxes": [{"rate": "9%", "amount": "21,714.50"}],
        },
    },
    "chinese-a": {
        "swaps buyer and seller": {
            "/0/vendor": "上海澜石信息技术有限公司",
            "/0/customer": "杭州青禾办公用品有限公司",
        },
        "gives the buyer's tax number": {"/0/vendor_tax_id": "91310115MA1H9C3W6T"},
        "gives the rows' tax as amounts": _column("amount", "63.70", "179.40"),
    },
    "xml-only-a": {"swaps net and gross": {"/0/subtotal": "1023.40", "/0/total": "860.00"}},
    "tip-a": {
        "gives a suggested total": {"/0/total": "95.55"},
        "gives the total before the tip": {"/0/total": "80.65"},
    },
    "fuel-a": {
        "reads the price as thousands": _column("unit_price", "1789"),
        "gives the net as the total": {"/0/total": "66,45"},
    },
    "two-receipts-a": {
        "gives the neighbour's total": {"/0/total": "£13.84", "/0/paid": "£13.84"},
        "gives the neighbour's shop": {"/1/vendor": "Pennywhistle Cafe"},
    },
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--only", nargs="+")
    arguments, counts = parser.parse_args(), Counter()
    cases = map(json.loads, arguments.cases.read_text(encoding="utf-8").splitlines())
    with ScriptedServer() as server:
        for case in (one for one in cases if not arguments.only or one["id"] in arguments.only):
            document, schema = arguments.cases.with_name(case["document"]), load_schema(case["schema"])
            for name, edits in ({"reads rightly": {}} | MISTAKES.get(case["id"], {})).items():
                server.script = script(document, schema, case["reader"], edits)
                records = extract_afresh(document, schema, base_url=server.url)
                found = outcome(schema, records, case["expect"])
                counts["With a mistake" if edits else "Read rightly", found.partition(":")[0]] += 1
                reason = next((f" ({one.reason})" for one in records if one.reason and not edits), "")
                print(f"{case['id']}, {name}: {found}{reason}", flush=True)
    for (reader, found), count in sorted(counts.items()):
        print(f"{reader}: {count} {found}")
    sys.exit(any(found.startswith("WRONG") for _, found in counts))


if __name__ == "__main__":
    main()
