"""Whether `extract` finds the pages of a long document's values, and whether last year's figure can pass.

Run: python -m benchmarks.long_records DATA/records/long [--only nke_10q_fy2025q2] [--verbose]

A scripted server plays the model under the default settings. It gives a labelled value only when it is shown a
page that prints it. The quarterly reports are then read for eight figures of the latest period: rightly, and by
a model that takes the earlier period's column. As label judge it chooses a label by which the right figure stands.
"""

import argparse
import json
import re
import time
from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path

import docjury
from benchmarks.simulated_extractors import extract_afresh
from docjury.documents.store import page_store
from docjury.layout.page import Page
from docjury.schemas.loading import load_schema
from docjury.verify.text_index import letters_of
from tests.extraction.bills import pages_in
from tests.extraction.stand_in import located_in, right_label_judge
from tests.scripted_server import ScriptedServer

FIGURES = {
    "income_statement": ("revenue", "net_income", "income_tax_expense", "diluted_eps"),
    "balance_sheet": ("cash", "total_assets", "accounts_payable", "retained_earnings"),
}
_WORDS_OF_A_CLAUSE = 12


class Report:
    def __init__(self, file):
        source = docjury.add_document(file)
        pages = [Page(page_store().text(source["sha256"], at + 1)) for at in range(source["pages"])]
        self.file, self.letters = file, {page.number: letters_of(page.text) for page in pages}
        self.figures = {
            page.number: {
                float(one.replace(",", "")): one for one in re.findall(r"\d[\d,]*(?:\.\d+)?", page.text)
            }
            for page in pages
        }

    def prints(self, value, page):
        """A row is printed where its figure is, and a clause where its first words are."""
        value = value.get("value") if isinstance(value, dict) else value
        if isinstance(value, bool | None):
            return False
        if not isinstance(value, str):
            return abs(value) in self.figures[page]
        with suppress(ValueError):
            day = date.fromisoformat(value)
            value = f"{day:%B} {day.day} {day.year}"
        return letters_of(" ".join(value.split()[:_WORDS_OF_A_CLAUSE])) in self.letters[page]

    def seen(self, value, pages, asked=None):
        """What these pages print of a record, or of the keys that a reply's schema asks for."""
        if isinstance(value, list):
            return [one for one in value if any(self.prints(one, page) for page in pages)]
        if isinstance(value, dict):
            ways = [asked, *asked.get("anyOf", ())] if asked else []
            keys = next((one["properties"] for one in ways if "properties" in one), dict.fromkeys(value))
            return {name: self.seen(value[name], pages, keys[name]) for name in keys if name in value}
        return value if any(self.prints(value, page) for page in pages) else None

    def extract(self, server, schema, given, true):
        def extractor(request):
            pages = list(map(int, re.findall(r"The text of page (\d+)", request.text))) or pages_in(request)
            return self.seen(given, pages, request.body["response_format"]["json_schema"]["schema"])

        label_judge = right_label_judge(located_in(self.file, schema, true))
        server.script = {"extractor": extractor, "label_judge": label_judge}
        server.requests.clear()
        (record,) = extract_afresh(self.file, schema, base_url=server.url)
        return record


def _size(value):
    """Its fields and rows."""
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return len(value or ()) if isinstance(value, list | None) else 1


def _periods(report, true):
    """A schema of single figures, the latest period's as they are printed, and those of the earlier column."""
    fields, latest, earlier = {}, {}, {}
    for part, names in FIGURES.items():
        period = "for the latest three months" if part == "income_statement" else "at the latest date"
        for name in names:
            rows = {
                one["data_period"]: one["value"]
                for one in true[part][name]
                if one["segment_type"] == "company"
            }
            before = rows.get("FY2024 Q2" if part == "income_statement" else "FY2024") or rows.get(
                "FY2024 Q4"
            )
            for figures in report.figures.values():
                if rows.get("FY2025 Q2") in figures and before in figures:
                    fields[name] = {"type": "money", "description": f"{name.replace('_', ' ')} {period}"}
                    latest[name], earlier[name] = rows["FY2025 Q2"], before
    return (
        load_schema({"name": "report", "description": "A report (in millions)", "fields": fields}),
        latest,
        earlier,
    )


def _show(title, record, server, given, verbose):
    statuses = Counter(cell.status for _, cell in record.cells() if cell.answer)
    print(
        f"{title}: {_size(record.data)} of {given} printed values and rows found on "
        f"{len(record.document.pages_read)} of {len(record.pages)} pages, cells {dict(statuses)}, "
        f"calls {dict(Counter(one.role for one in server.requests))}, {record.status}",
        flush=True,
    )
    for path, cell in record.cells() if verbose else ():
        page = cell.evidence[0].page if cell.evidence else None
        print(
            "   ",
            path,
            repr(cell.answer)[:40],
            cell.value and cell.value[:20],
            page,
            cell.basis or cell.reason,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("docs/*.pdf"))
    with ScriptedServer(keep_images=False) as server:
        for file in (one for one in files if not arguments.only or one.stem in arguments.only):
            report, began = Report(file), time.monotonic()
            true = json.loads((arguments.folder / f"labels/{file.stem}.json").read_text(encoding="utf-8"))
            runs = {
                "its own schema": (load_schema(arguments.folder / f"schemas/{file.stem}.json"), true, true)
            }
            if FIGURES.keys() <= true.keys():
                schema, latest, earlier = _periods(report, true)
                runs |= {
                    "the latest period": (schema, latest, latest),
                    "the earlier one": (schema, earlier, latest),
                }
            for name, (schema, given, right) in runs.items():
                record = report.extract(server, schema, given, right)
                printed = _size(report.seen(given, report.letters))
                _show(f"{file.stem}, {name}", record, server, printed, arguments.verbose)
            print(f"{time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
