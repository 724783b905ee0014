"""Whatever goes wrong with one document, the others get their rows and their page."""

import asyncio
import sqlite3

import pytest

import docjury
from docjury.batching import documents
from docjury.documents.store import PageStore
from docjury.verify.judge import Judge
from tests.batching.invoices import QUESTIONS, read_table


class Panic(BaseException):
    """As libraries written in Rust raise it."""


ERRORS = [
    IndexError("list index out of range"),
    StopIteration(),
    OSError("broken data stream when reading image file"),
    FileNotFoundError(2, "No such file", "font.ttf"),
    sqlite3.DataError("string or blob too big"),
    RecursionError(),
    ValueError("\udc80"),
    Panic("unwrap"),
    asyncio.CancelledError(),
]


@pytest.fixture
def crash(monkeypatch):
    """Makes a method of the page store raise for `2.pdf`."""

    def install(method, error):
        real = getattr(PageStore, method)

        def crashing(store, sha, *rest, **more):
            if store.info(sha)["name"] == "2.pdf":
                raise error
            return real(store, sha, *rest, **more)

        monkeypatch.setattr(PageStore, method, crashing)

    return install


@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
@pytest.mark.parametrize("method", ["image", "text"], ids=["while read", "in the graph"])
def test_an_extraction_goes_on(server, folder, out, crash, method, error):
    crash(method, error)
    done = docjury.extract_batch(
        folder, "invoice", out, base_url=server.url, settings={"extract.model": False}
    )
    assert [row["invoice_number"] for row in read_table(out)] == ["HS-1", "", "HS-10"]
    row = read_table(out)[
        1
    ]  # The graph itself holds back a record at some crashes, and others fail the file.
    assert (
        row["status"] in ("failed", "needs_review") and type(error).__name__ in row["error"] + row["reason"]
    )
    assert done.report.is_file()


def test_a_batch_goes_on(batch, crash):
    crash("text", KeyError("x"))
    assert batch().counts == {"answered": 4, "failed": 2}


def test_a_mail_that_crashes_its_reader(batch, folder, monkeypatch):
    (folder / "odd.eml").write_text("Subject: x")
    monkeypatch.setattr(documents, "read_mail", lambda _: [][0])
    assert batch(QUESTIONS[:1]).counts == {"answered": 3, "failed": 1}


def test_a_page_that_cannot_be_drawn_costs_only_its_picture(batch, crash, out):
    crash("picture", IndexError())
    batch(QUESTIONS[:1])
    (page,) = docjury.open_review(out).export(out.with_name("all.html"))
    assert page.read_text().count("data:image/jpeg") == 2


def test_decisions_that_crash_hold_back_only_their_document(server, folder, out, monkeypatch):
    docjury.extract_batch(folder, "invoice", out, base_url=server.url, settings={"extract.model": False})
    docjury.correct(out, "2.pdf", {"total": "5.00"})
    monkeypatch.setattr("docjury.batching.overlay.Overlay._judged", lambda *_: [][0])
    out.unlink()  # One that is up to date would not be written again.
    docjury.open_review(out).write()
    assert ["IndexError" in row["reason"] for row in read_table(out)] == [False, True, False]


def test_a_crashed_record_says_so_after_a_decision_and_is_read_again(server, folder, out, monkeypatch):
    def extract():
        return docjury.extract_batch(
            folder, "invoice", out, base_url=server.url, settings={"extract.model": False}
        )

    def crashing(judge, *arguments):
        return [][0] if any("HS-2" in page.text for page in judge.pages) else sound(judge, *arguments)

    sound = Judge.judge
    monkeypatch.setattr(Judge, "judge", crashing)
    extract()
    monkeypatch.setattr(Judge, "judge", sound)
    (record,) = docjury.correct(out, "2.pdf", {"total": "5.00"})
    assert "IndexError" in record["reason"]
    assert [extract().kept, extract().kept] == [2, 3]
    assert [read_table(out)[1][name] for name in ("invoice_number", "total", "outdated")] == [
        "HS-2",
        "5.00",
        "",
    ]
