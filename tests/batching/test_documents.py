"""Mails, in a batch and in `ask`."""

import pytest

import docjury
from docjury.errors import DocumentError
from tests.batching.invoices import QUESTIONS, write_invoice
from tests.mails import mail, picture, write_mail
from tests.samples import text_pdf

TOTAL = QUESTIONS[:1]

ARCHIVE = ("bills.zip", b"PK", "application/zip")


@pytest.fixture
def attached(tmp_path):
    return lambda n: (f"{n}.pdf", write_invoice(tmp_path / "attached.pdf", n).read_bytes(), "application/pdf")


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def test_each_attachment_gets_rows_and_nothing_is_passed_over_in_silence(batch, inbox, attached):
    write_mail(inbox / "a.eml", attached(3), mail(attached(4)), shown=[picture(120, 40)])
    write_mail(inbox / "b.EML", ARCHIVE)
    write_mail(inbox / "c.eml", ("torn.pdf", b"%PDF-1.4", "application/pdf"))
    (inbox / "d.eml").touch()
    rows = list(batch(TOTAL, "inbox", report=True))
    assert [(row["file"], row["status"], row["answer"]) for row in rows] == [
        ("inbox/a.eml/3.pdf", "answered", "$103.50"),
        ("inbox/a.eml/4.pdf", "answered", "$104.50"),
        ("inbox/c.eml/torn.pdf", "failed", None),
        ("inbox/d.eml", "failed", None),
        ("inbox/a.eml", "skipped", None),
        ("inbox/b.EML", "skipped", None),
    ]
    assert "c.eml/torn.pdf" in rows[2]["error"] and "not a mail" in rows[3]["error"]
    assert "image0.png" in rows[4]["reason"] and "no document" in rows[5]["reason"]


def test_a_rerun_asks_only_new_attachments(batch, server, inbox, attached, folder):
    write_mail(inbox / "a.eml", attached(3), attached(4))
    batch(TOTAL, "inbox")
    assert batch(TOTAL, folder / "1.pdf").outdated == 0
    write_mail(inbox / "a.eml", attached(4), attached(5))
    done = batch(TOTAL, "inbox")
    assert (done.kept, len(server.requests)) == (1, 4)
    assert [(row["answer"], row["outdated"]) for row in done][:3] == [
        ("$103.50", "file removed"),
        ("$104.50", None),
        ("$105.50", None),
    ]


def test_a_mail_that_can_now_be_read_loses_its_failed_rows(batch, inbox, attached):
    (inbox / "a.eml").touch()
    assert batch(TOTAL, "inbox").counts == {"failed": 1}
    write_mail(inbox / "a.eml", attached(3))
    assert batch(TOTAL, "inbox").counts == {"answered": 1}


def test_the_password_opens_an_attachment(batch, inbox, tmp_path):
    locked = text_pdf(tmp_path / "locked.pdf", [["Total due: $9.00"]], password="sesame")
    write_mail(inbox / "a.eml", ("statement.pdf", locked.read_bytes(), "application/pdf"))
    assert [row["value"] for row in batch(TOTAL, "inbox", password="sesame")] == [9]


def test_ask_reads_the_one_attachment_or_the_one_that_is_named(server, inbox, attached):
    def ask(path):
        options = {"graph": "direct", "base_url": server.url, "settings": {"page_text": True}}
        return docjury.ask(path, TOTAL[0]["question"], **options)

    result = ask(write_mail(inbox / "one.eml", attached(3), shown=[picture(120, 40)]))
    assert (result.answer, result.document.name) == ("$103.50", "one.eml/3.pdf")
    write_mail(inbox / "two.eml", attached(3), attached(4))
    assert ask("inbox/two.eml/4.pdf").answer == "$104.50"
    for path in ("inbox/two.eml", "inbox/two.eml/5.pdf"):
        with pytest.raises(DocumentError, match=r"one of: inbox/two.eml/3.pdf, inbox/two.eml/4.pdf"):
            ask(path)
    with pytest.raises(DocumentError, match="no document"):
        ask(write_mail(inbox / "none.eml", ARCHIVE))
