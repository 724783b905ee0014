"""Time and memory from a long PDF to its first model call, against pdfium's bare text extraction.

The PDFs of 200 and 2,000 pages are made by repeating the pages of those given, which need a text layer.
Run: python benchmarks/long_pdf.py DATA/financebench/docs/*.pdf
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import psutil
import pypdfium2 as pdfium

from docjury.documents.store import PageStore
from docjury.documents.types import PageSize
from docjury.search.ranking import rank_pages


def assemble(sources, count, path):
    """The same 200 pages over and over, so that only the length differs."""
    unit, whole = pdfium.PdfDocument.new(), pdfium.PdfDocument.new()
    parts = cycle(map(pdfium.PdfDocument, sources))
    while len(unit) < 200:
        part = next(parts)
        unit.import_pages(part, list(range(min(len(part), 200 - len(unit)))))
    while len(whole) < count:
        whole.import_pages(unit)
    whole.save(path)


def ready(store, path, question, shown):
    info = store.add(path)
    for page in rank_pages(store, info["sha256"], question, range(1, info["pages"] + 1))[:shown]:
        store.text(info["sha256"], page)
        store.data_url(store.image(info["sha256"], page, PageSize(pixels=2_000_000)))


def bare(path):
    start = time.process_time()
    for page in pdfium.PdfDocument(path):
        page.get_textpage().get_text_range()
        page.close()
    return time.process_time() - start


def cpu_seconds():
    """This process's, and those of its worker for pdfium."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def ours(path, shown):
    with tempfile.TemporaryDirectory() as scratch:
        store, times = PageStore(Path(scratch)), []
        for question in ("What were the total current assets?", "How many employees does the company have?"):
            start = cpu_seconds()
            ready(store, path, question, shown)
            times.append(cpu_seconds() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 2**10)
    return *times, (peak + sum(child.memory_info().rss for child in psutil.Process().children())) / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", nargs="+", type=Path)
    parser.add_argument("--shown", type=int, default=5, help="pages in the first prompt")
    arguments = parser.parse_args()
    times = []
    # Each step gets a fresh process, so that it inherits neither caches nor peak memory.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as scratch, fresh:
        for count in (200, 2000):
            path = Path(scratch, f"{count}.pdf")
            fresh.submit(assemble, arguments.pdfs, count, path).result()
            floor = fresh.submit(bare, path).result()
            first, second, peak = fresh.submit(ours, path, arguments.shown).result()
            times.append(first)
            print(
                f"{count} pages: pdfium {floor:.2f} CPU s, ready in {first:.2f} ({first / floor:.1f}x), "
                f"a second question in {second:.2f}, memory {peak:.0f} MB"
            )
    print(f"Ten times the pages took {times[1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
