"""What a text page costs the client in `docjury extract`, against the least that any client must do.

Run: python -m benchmarks.client_cost [--few 10] [--many 610] [--only page rerun disk cores cold]

A scripted server reads each invoice rightly and at once. All invoices have other figures. The floor opens the PDF,
reads its characters' boxes, and renders and encodes one picture of the size that is sent. A cost for one more page is
the difference between a small job and a large one, so that starting up is left out.
"""

import argparse
import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from docjury.documents.store import store_at
from docjury.documents.types import PageSize
from docjury.serving.profiles import load_profile
from tests.batching.invoices import read_table
from tests.extraction import bills
from tests.scripted_server import ScriptedServer

LIMITS = load_profile("gpu").limits
SIZE = PageSize(LIMITS.page_pixels, LIMITS.page_side)
GOODS = ("Mooring rope", "Brass shackle", "Deck paint", "Anchor chain", "Bilge pump", "Fender", "Signal flag")
ROWS = ("page", "rerun", "disk", "cores", "cold")


class Cost(NamedTuple):
    cpu: float
    seconds: float


def timed(command, environment=None, cores=None):
    began = time.monotonic()
    process = subprocess.Popen(
        list(map(str, command)),
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores)),
    )
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"This failed: {process.args}")
    return Cost(used.ru_utime + used.ru_stime, time.monotonic() - began)


def invoices(folder, count):
    """The files, and each one's record by the picture that the model gets of it."""
    chance, store, files, records = random.Random(0), store_at(folder / "pictures"), [], {}
    for number in range(count):
        items = [
            (name, chance.randint(2, 9), f"{chance.randint(20, 900) / 10:.2f}")
            for name in chance.sample(GOODS, 4)
        ]
        lines, record = bills.invoice(f"HS-{1000 + number}", items)
        files.append(bills.pdf(folder / f"in/{number}.pdf", lines))
        records[store.data_url(store.image(store.add(files[-1])["sha256"], 1, SIZE))] = record
    return files, records


def floor(files):
    began = time.process_time()
    for file in files:
        with pypdfium2.PdfDocument(file) as document:
            page = document[0]
            text = page.get_textpage()
            for at in range(text.count_chars()):
                text.get_charbox(at)
            picture = page.render(scale=SIZE.scale(*page.get_size())).to_pil()
            picture.save(io.BytesIO(), "JPEG")
    return (time.process_time() - began) / len(files)


class Job:
    def __init__(self, scratch, files, server):
        self.folder, self.count = Path(tempfile.mkdtemp(dir=scratch)), len(files)
        self._command = [sys.executable, "-m", "docjury", "extract", *files, "--schema", "invoice"]
        self._command += ["--out", self.folder / "out.csv", "--base-url", server.url]

    def run(self, cores=None, threads=""):
        own = {"DOCJURY_HOME": str(self.folder / "home"), "DOCJURY_THREADS": str(threads)}
        cost = timed(self._command, os.environ | own, cores)
        if [row["status"] for row in read_table(self.folder / "out.csv")] != ["answered"] * self.count:
            raise RuntimeError("Not every document was answered.")
        return cost

    def size(self):
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


def measure(scratch, server, files, few, rows):
    more, least = len(files) - few, statistics.median(floor(files) for _ in range(3))
    print(f"The floor: {1000 * least:.1f} ms a page")

    def jobs():
        return Job(scratch, files[:few], server), Job(scratch, files, server)

    def for_one_more(pair, cores=None, threads=""):
        small, large = (job.run(cores, threads) for job in pair)
        return Cost((large.cpu - small.cpu) / more, (large.seconds - small.seconds) / more)

    if rows & {"page", "rerun", "disk"}:
        small, large = pair = jobs()
        cpu = for_one_more(pair, threads=1).cpu
        print(f"One more page: {1000 * cpu:.0f} ms of CPU, {cpu / least:.1f} times the floor")
        print(f"Disk: {(large.size() - small.size()) / more / 1000:.0f} kB a page")
    if "rerun" in rows:
        cpu = for_one_more(pair).cpu
        print(f"The same in a rerun: {1000 * cpu:.1f} ms of CPU, {cpu / least:.1f} times the floor")
    if "cores" in rows:
        cores = sorted(os.sched_getaffinity(0))
        one, two = (for_one_more(jobs(), set(cores[:count])).seconds for count in (1, 2))
        print(f"Two cores: {1 / two:.1f} pages a second, {one / two:.2f} times as many as one core")
    if "cold" in rows:
        importing = [sys.executable, "-c", "import langgraph.graph, langchain_openai"]
        pairs = [(Job(scratch, files[:1], server).run().seconds, timed(importing).seconds) for _ in range(3)]
        ours, theirs = map(min, zip(*pairs, strict=True))
        print(
            f"A cold command: {ours:.1f} s, {ours / theirs:.2f} times importing langgraph and langchain-openai"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--few", type=int, default=10)
    parser.add_argument("--many", type=int, default=610)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer() as server:
        files, records = invoices(Path(scratch), options.many)

        def reader(request):
            pictures = (part["image_url"]["url"] for part in request.parts if part["type"] == "image_url")
            return records[next(pictures)]

        server.script["extractor"] = reader
        measure(scratch, server, files, options.few, set(options.only))


if __name__ == "__main__":
    main()
