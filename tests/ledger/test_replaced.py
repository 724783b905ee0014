"""A file that is overwritten with another document."""

import openpyxl
import pytest

import docjury
from tests.mails import write_mail
from tests.sheets.books import columns


@pytest.fixture
def run(office, command):
    """Gives what the command tells, and each row's file, number and why it is left out."""

    def run(*options, folder="in"):
        readings = ["--schema", "invoice", "--readings", office.readings()[0]]
        code, _, told = command("check", folder, *readings, "--out", "t.xlsx", "--no-report", *options)
        assert code == 0
        return told, columns(office.root / "t.xlsx", "Documents", "file", "invoice_number", "left_out")

    return run


@pytest.mark.parametrize("ledger", ["default", "none"])
def test_the_earlier_document_is_named_and_stays_listed_with_the_users_cell(office, run, ledger):
    first = office.bill("in/scan.pdf", "200", price="10.00").read_bytes()
    run("--ledger", ledger)
    book = openpyxl.load_workbook(out := office.root / "t.xlsx")
    for row, text in enumerate(("paid", "yes"), 1):
        book["Documents"].cell(row, book["Documents"].max_column + (row == 1), text)
    book.save(out)

    office.bill("in/scan.pdf", "201", price="10.00")
    told, rows = run("--ledger", ledger)
    assert "no longer holds invoice 200 from Harbour Supply Ltd of 2026-03-14 for 48.00." in told
    assert rows == [("in/scan.pdf", "201", None), ("in/scan.pdf (replaced)", "200", "file removed")]
    assert columns(out, "Documents", "paid") == [(None,), ("yes",)]
    told, again = run("--ledger", ledger)
    assert "overwritten" not in told and again == rows

    office.bill("in/scan.pdf", "202")
    assert ("in/scan.pdf (replaced 2)", "201", "file removed") in run("--ledger", ledger)[1]
    office.bill("in/kept.pdf", "200", price="10.00").write_bytes(first)
    assert run("--ledger", ledger, "--prune")[1] == [
        ("in/kept.pdf", "200", None),
        ("in/scan.pdf", "202", None),
    ]


def test_another_version_of_the_document_takes_its_row_without_a_word(office, run):
    office.bill("in/scan.pdf", "200", read={"invoice_number": "260"})
    run()
    docjury.correct(office.root / "t.xlsx", "scan.pdf", {"invoice_number": "200"})
    office.bill("in/scan.pdf", "200", price="3.00")
    told, rows = run()
    assert "overwritten" not in told and rows == [("in/scan.pdf", "200", None)]


def test_one_that_was_renamed_first_has_not_left(office, run):
    file = office.bill("in/scan.pdf", "200")
    run()
    file.rename(file.with_stem("kept"))
    office.reads_like("kept", "scan")
    office.bill("in/scan.pdf", "201")
    told, rows = run()
    assert "overwritten" not in told and rows == [("in/kept.pdf", "200", None), ("in/scan.pdf", "201", None)]


def test_pruning_drops_it_but_says_so(office, run):
    office.bill("in/scan.pdf", "200")
    run()
    office.bill("in/scan.pdf", "201")
    told, rows = run("--prune")
    assert "no longer holds invoice 200" in told and rows == [("in/scan.pdf", "201", None)]


def test_nothing_of_a_locked_pdf_is_told(office, run):
    office.bill("in/scan.pdf", "A-31337", password="sesame")
    run("--password", "sesame")
    office.bill("in/scan.pdf", "201")
    told, _ = run()
    assert "no longer holds 1 document of a locked PDF" in told and "31337" not in told


def test_an_attachment_stays_left_out_when_another_folder_is_added(office, run):
    (office.root / "in").mkdir()
    for number in ("200", "201"):
        content = office.bill("scan.pdf", number).read_bytes()
        write_mail(office.root / "in/mail.eml", ("scan.pdf", content, "application/pdf"))
        run()
    office.bill("more/b.pdf", "300")
    assert ("in/mail.eml/scan.pdf (replaced)", "200", "file removed") in run(folder="more")[1]
