"""A folder to a spreadsheet, on the batch engine."""

import datetime
import json
import shutil
from unittest.mock import Mock

import openpyxl
import pytest

import docjury
from docjury.batching import output
from docjury.errors import InputError
from tests.batching.invoices import read_table
from tests.extraction import bills


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Code can read these alone."""
    monkeypatch.setenv("DOCJURY_EXTRACT__MODEL", "false")
    bills.pdf(tmp_path / "in/1.pdf", bills.invoice("00417", [("=1+1 rope", 4, "12.50")])[0])
    bills.pdf(tmp_path / "in/2.pdf", bills.invoice("00418", total="198.60")[0])
    shutil.copy(tmp_path / "in/1.pdf", tmp_path / "in/3.pdf")
    (tmp_path / "in/4.pdf").write_bytes(b"%PDF-1.4 torn")
    return tmp_path / "in"


def sheet(book, name):
    header, *rows = book[name].iter_rows()
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def test_a_workbook(command, server, folder, tmp_path):
    arguments = ("extract", "in", "--schema", "invoice", "--out", "out.xlsx", "--base-url", server.url)
    code, printed, _ = command(*arguments)
    assert (code, "4 files" in printed) == (1, True)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames[:3] == ["Documents", "Line items", "Exceptions"]
    first, wrong, copy, torn = sheet(book, "Documents")
    assert [first[name].value for name in ("invoice_number", "date", "total")] == [
        "00417",
        datetime.datetime(2026, 3, 14),
        60,
    ]
    assert (
        "but the total is 198.60" in wrong["total"].comment.text
        and wrong["total"].fill.fgColor.rgb != first["total"].fill.fgColor.rgb
    )
    assert (copy["duplicate_of"].value, torn["status"].value) == ("in/1.pdf", "failed")
    description = sheet(book, "Line items")[0]["description"]
    assert (description.value, description.data_type) == ("=1+1 rope", "s")
    assert {row["kind"].value for row in sheet(book, "Exceptions")} == {
        "failed check",
        "needs review",
        "duplicate",
        "failed",
    }
    assert command("export", "out.xlsx", "all.html")[0] == 0
    assert [command("export", "out.xlsx", name)[0] for name in ("out.html", "all.pdf")] == [2, 2]
    for name in ("out.html", "all.html"):
        assert (tmp_path / name).read_text().count("with every cell boxed") == 3

    asked, before = len(server.requests), (tmp_path / "out.xlsx").read_bytes()
    command(*arguments)
    assert (len(server.requests), (tmp_path / "out.xlsx").read_bytes()) == (asked, before)


def test_only_the_exported_page_draws_a_document_that_is_answered(server, tmp_path):
    lines, server.script["extractor"] = bills.invoice()
    file, out = bills.pdf(tmp_path / "1.pdf", lines), tmp_path / "out.csv"
    done = docjury.extract_batch(file, "invoice", out, base_url=server.url)
    (exported,) = docjury.open_review(out).export(tmp_path / "all.html")
    assert done.counts == {"answered": 1}
    assert [page.read_text().count("<img") for page in (done.report, exported)] == [0, 1]


def test_a_rerun_lays_nothing_out_until_something_has_changed(server, folder, tmp_path, monkeypatch):
    def is_laid_out(**options):
        with monkeypatch.context() as patch:
            patch.setattr(output, "decided_rows", spy := Mock(wraps=output.decided_rows))
            docjury.extract_batch(folder, "invoice", out, base_url=server.url, **options)
        return spy.called

    out = tmp_path / "out.csv"
    (folder / "4.pdf").unlink()
    assert is_laid_out() and not is_laid_out()
    for name in ("out.line_items.csv", "out.html"):
        (tmp_path / name).unlink()
        assert is_laid_out() and (tmp_path / name).exists()
    (folder / "2.pdf").rename(folder / "20.pdf")
    assert is_laid_out() and "20.pdf" in out.read_text()
    docjury.open_review(out).decide(1, [{"action": "correct", "place": "customer", "text": "Tern Ltd"}])
    assert (
        is_laid_out() and "Tern Ltd" in out.read_text() and "Tern Ltd" in (tmp_path / "out.html").read_text()
    )
    assert not is_laid_out()
    out.write_text(out.read_text().replace("198.60", "1.00"))
    with pytest.raises(InputError, match="edited since"):
        is_laid_out()


def test_csv_files_and_printed_lines(command, server, folder, tmp_path):
    docjury.extract_batch(folder, "invoice", tmp_path / "out.csv", base_url=server.url)
    assert [row["total"] for row in read_table(tmp_path / "out.csv")] == ["60.00", "198.60", "60.00", ""]
    assert read_table(tmp_path / "out.line_items.csv")[0]["description"] == "'=1+1 rope"
    code, printed, _ = command("extract", "in/2.pdf", "--schema", "invoice", "--base-url", server.url)
    record = json.loads(printed)
    assert (code, record["schema"], record["pages"], record["fields"]["total"]["answer"]) == (
        0,
        "invoice",
        [1],
        "198.60 EUR",
    )


def test_a_changed_schema_is_read_again_and_another_is_refused(server, folder, tmp_path):
    def run(schema):
        return docjury.extract_batch(
            folder / "1.pdf", schema, tmp_path / "out.jsonl", base_url=server.url, report=False
        )

    own = {"name": "own", "fields": {"total": "money"}}
    assert (run(own).kept, run(own).kept, run(own | {"fields": {"tax": "money"}}).kept) == (0, 1, 0)
    with pytest.raises(docjury.UsageError, match="holds records of the schema own"):
        run("invoice")


def test_a_wrong_schema_is_refused_before_any_work(command, server, folder, tmp_path):
    (tmp_path / "own.yaml").write_text("fields:\n  total: mony")
    code, _, errors = command(
        "extract", "in", "--schema", "own.yaml", "--out", "out.csv", "--base-url", server.url
    )
    assert (code, "fields.total.type" in errors, server.connections, list(tmp_path.glob("out*"))) == (
        2,
        True,
        0,
        [],
    )


def test_a_batch_of_questions_has_a_row_for_each_document(server, invoice, tmp_path):
    questions = {"total": {"question": "What is the total due?", "type": "money"}}
    docjury.batch(invoice, questions, tmp_path / "out.xlsx", base_url=server.url)
    (row,) = sheet(openpyxl.load_workbook(tmp_path / "out.xlsx"), "Documents")
    assert (row["total"].value, row["status"].value) == (1245.5, "answered")


def test_eval_scores_records(server, folder, tmp_path):
    rows = [{"description": "Mooring  rope", "amount": "50"}, {"amount": "32"}, {"amount": "99"}]
    gold = {
        "document": "in/2.pdf",
        "fields": {"invoice_number": "00418", "total": "196.8"},
        "line_items": rows,
    }
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold))
    figures = docjury.evaluate(tmp_path / "gold.jsonl", out=tmp_path / "scores", base_url=server.url)[
        "graphs"
    ]["extract"]
    assert (figures["score"], figures["row_f1"]) == (50, 66.7)


def test_eval_reports_what_passed_untouched_and_on_what_basis(server, tmp_path):
    lines, server.script["extractor"] = bills.invoice()
    labels = {"right": "196.80", "mislabelled": "1.00", "held": "198.60"}
    for name in labels:
        bills.pdf(
            tmp_path / f"{name}.pdf", bills.invoice(total="198.60")[0] if name == "held" else [*lines, name]
        )
    gold = ({"document": f"{name}.pdf", "fields": {"total": total}} for name, total in labels.items())
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, gold)))
    summary = docjury.evaluate(
        tmp_path / "gold.jsonl", out=tmp_path / "out", schema="invoice", base_url=server.url
    )
    figures = summary["graphs"]["extract"]
    assert (figures["untouched"], figures["untouched_wrong"]) == (66.7, 1)
    assert figures["basis"] == {"proof": {"cells": 2, "right": 50}}
    assert "proof 2 (50.0%)" in (tmp_path / "out/table.md").read_text()
