"""pdfium's death or silence fails one file, and the worker lives no longer than docjury."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

import docjury
from docjury.documents import limits, worker
from docjury.documents.worker import WORKER
from docjury.errors import DocumentError
from docjury.search.ranking import rank_pages
from tests.samples import text_pdf
from tests.scripts import QUESTION, TOTAL

FAULTY = """
import ctypes, os, pypdfium2
from docjury.documents.pdfium import serve

def text_of(page, real=pypdfium2.PdfPage.get_textpage):
    layer = real(page)
    if "abort" in layer.get_text_range():
        os.abort()
    if "hang" in layer.get_text_range():
        ctypes.CDLL(None).sleep(600)
    return layer

def count(document, real=pypdfium2.PdfDocument.__len__):
    return os.abort() if real(document) == 7 else real(document)

pypdfium2.PdfPage.get_textpage, pypdfium2.PdfDocument.__len__ = text_of, count
serve.main()
"""


@pytest.fixture
def faulty(monkeypatch):
    """A worker that aborts or hangs on a page that says so, and aborts on opening a file of seven pages."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    monkeypatch.setattr(worker, "_start", lambda: subprocess.Popen([sys.executable, "-c", FAULTY], **pipes))
    WORKER.stop()
    yield
    WORKER.stop()


def first_page(store, path, *lines):
    return store.text(store.add(text_pdf(path, [list(lines)]))["sha256"], 1).text


def test_a_crash_fails_that_file_alone(store, tmp_path, faulty):
    with pytest.raises(DocumentError, match=r"a.pdf: .*pdfium, crashed \(Abort.* on page 1"):
        first_page(store, tmp_path / "a.pdf", "abort")
    with pytest.raises(DocumentError, match=r"b.pdf: .*crashed .* on the file"):
        store.add(text_pdf(tmp_path / "b.pdf", [["Fine"]] * 7))
    sha = store.add(text_pdf(tmp_path / "c.pdf", [["Fine"], ["Fine"], ["abort"], ["Fine"]]))["sha256"]
    with pytest.raises(DocumentError, match="on page 3"):
        rank_pages(store, sha, "What?", [1, 2, 3, 4])
    assert first_page(store, tmp_path / "d.pdf", "Fine") == "Fine"


def test_a_batch_goes_on_after_a_crash(server, tmp_path, faulty):
    paths = [
        text_pdf(tmp_path / f"{word}.pdf", [[word, f"Total due: {TOTAL}"]]) for word in ("a", "abort", "b")
    ]
    done = docjury.batch(paths, [QUESTION], out=tmp_path / "rows.csv", base_url=server.url)
    assert done.counts == {"answered": 2, "failed": 1}
    assert "pdfium, crashed" in (tmp_path / "rows.csv").read_text("utf-8-sig")


def test_a_hang_is_ended(store, tmp_path, faulty, monkeypatch):
    sha = store.add(text_pdf(tmp_path / "a.pdf", [["hang"]]))["sha256"]
    with monkeypatch.context() as patch:
        patch.setattr(limits, "PDF_SECONDS", 0.3)
        with pytest.raises(DocumentError, match=r"no answer in 0\.3 seconds on page 1"):
            store.text(sha, 1)
    with pytest.raises(DocumentError, match=r"0\.3 seconds"):  # It is not waited for again.
        store.text(sha, 1)
    assert first_page(store, tmp_path / "b.pdf", "Fine") == "Fine"


def test_a_worker_killed_from_outside_costs_no_file(store, tmp_path):
    first_page(store, tmp_path / "a.pdf", "One")
    WORKER.process.kill()
    assert first_page(store, tmp_path / "b.pdf", "Two") == "Two"


def test_relative_paths_follow_the_working_folder(store, tmp_path, monkeypatch):
    first_page(store, tmp_path / "a.pdf", "One")
    monkeypatch.chdir(tmp_path)
    assert first_page(store, "b.pdf", "Two") == "Two"


def test_a_hung_worker_ends_with_a_killed_script_that_has_no_main_guard(store, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"""
import os, subprocess, sys, threading, time
from docjury.documents import worker
from docjury.documents.store import PageStore
from docjury.documents.worker import WORKER
store = PageStore(sys.argv[1])
store.add(sys.argv[2])
WORKER.stop()
worker._start = lambda: subprocess.Popen([sys.executable, "-c", {FAULTY!r}], stdin=-1, stdout=-1)
sha = store.add(sys.argv[2])["sha256"]
if not (child := os.fork()):  # It lives on, as a data loader's process may.
    time.sleep(60)
    os._exit(0)
print(WORKER.process.pid, child, flush=True)
threading.Timer(0.5, os.kill, (os.getpid(), {signal.SIGKILL.value})).start()
store.text(sha, 1)
""")
    command = [sys.executable, script, store.root, text_pdf(tmp_path / "a.pdf", [["hang"]])]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        pid, child = map(int, parent.stdout.readline().split())
        left = psutil.Process(pid)
    try:
        for _ in range(100):
            if psutil.wait_procs([left], 0.1)[0] or left.status() == psutil.STATUS_ZOMBIE:
                return
        pytest.fail("The worker is still running.")
    finally:
        os.kill(child, signal.SIGKILL)
