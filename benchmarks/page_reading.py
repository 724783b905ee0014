"""The CPU time for a page's words, cells and tables, against pdfplumber's words and tables, on real text PDFs.

Run: python -m benchmarks.page_reading DATA/financebench/docs DATA/extraction/einvoice [--pages 4]

Both read the same pages, spread over each file. Pages that are scans are left out. docjury's time includes its
test of which letters can be seen, the OCR of pictures on the page, and its reading process.
"""

import argparse
import tempfile
import time
from pathlib import Path

import pdfplumber
import psutil

from docjury.documents.store import PageStore
from docjury.layout.page import Pages
from docjury.schemas.loading import load_schema
from tests.readers.sheets import read_geometry

COLUMNS = {"description": "text", "quantity": "number", "unit_price": "money", "amount": "money"}
A_TABLE = {"name": "table", "tables": {"rows": {"columns": COLUMNS}}}


def cpu():
    """That of this process and of its running children."""
    return time.process_time() + sum(sum(one.cpu_times()[:2]) for one in psutil.Process().children())


def ours(store, file, pages, schema):
    sha = store.add(file)["sha256"]
    for page in pages:
        read_geometry(schema, Pages([store.text(sha, page)], None))


def theirs(file, pages):
    with pdfplumber.open(file, pages=pages) as document:
        for page in document.pages:
            page.extract_words()
            page.extract_tables()


def text_pages(store, file, most):
    source = store.add(file)
    spread = range(1, source["pages"] + 1, max(1, source["pages"] // most))
    return [page for page in spread[:most] if not store.awaits_ocr(source["sha256"], page)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=4, help="the most pages of a file")
    options, schema = parser.parse_args(), load_schema(A_TABLE)
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            survey, warm, store = (PageStore(Path(scratch) / name) for name in ("survey", "warm", "timed"))
            chosen = {file: text_pages(survey, file, options.pages) for file in sorted(folder.rglob("*.pdf"))}
            chosen = {file: pages for file, pages in chosen.items() if pages}
            ours(warm, *next(iter(chosen.items())), schema)
            began = cpu()
            for file, pages in chosen.items():
                ours(store, file, pages, schema)
            between = cpu()
            for file, pages in chosen.items():
                theirs(file, pages)
            own, other, count = between - began, cpu() - between, sum(map(len, chosen.values()))
        print(
            f"{folder}: {count} pages, {1000 * own / count:.0f} ms each against pdfplumber's "
            f"{1000 * other / count:.0f}, which is {own / other:.2f} times as long"
        )


if __name__ == "__main__":
    main()
