import json
import re
import sqlite3
import stat
import threading
from contextlib import closing
from pathlib import Path

import pytest

import docjury
from docjury.batching.progress import open_progress, progress_path
from docjury.cli.batch import describe
from docjury.documents.original import Original
from docjury.errors import InputError
from docjury.runtime.turns import Turn
from tests.batching.invoices import QUESTIONS, invoice_script, read_table, write_invoice
from tests.samples import text_pdf
from tests.scripted_server import ScriptedServer

TOTAL = QUESTIONS[:1]


def test_a_row_for_each_pair_in_a_stable_order(batch, out):
    done = batch()
    rows = read_table(out)
    assert out.read_bytes().startswith(
        b"\xef\xbb\xbffile,name,answer,value,status,confidence,page,box,quote,run_id,error,question,reason,"
    )
    assert [(Path(row["file"]).name, row["name"], row["answer"], row["value"]) for row in rows] == [
        pair
        for n in (1, 2, 10)
        for pair in [
            (f"{n}.pdf", "total", f"${n + 100}.50", f"{n + 100}.5"),
            (f"{n}.pdf", "number", f"HS-{n}", ""),
        ]
    ]
    assert (rows[0]["status"], rows[0]["page"], rows[0]["quote"]) == ("answered", "1", "Total due: $101.50")
    assert json.loads(rows[0]["box"]) == next(iter(done))["evidence"][0]["box"]
    assert docjury.steps(rows[0]["run_id"])[-1].state["answer"] == "$101.50"
    assert (len(done), done.counts, done.failed) == (6, {"answered": 6}, 0)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (out, progress_path(out))} == {0o600}


def test_csv_is_safe_and_json_lines_are_exact(batch, tmp_path, out):
    printed = ["=1+2+cmd", "-12.50", "1.234"]
    files = [write_invoice(tmp_path / f"{at}.pdf", at, total) for at, total in enumerate(printed)]
    batch(TOTAL, files)
    batch(TOTAL, files, out=out.with_suffix(".jsonl"))
    table, lines = read_table(out), read_table(out.with_suffix(".jsonl"))
    assert [(row["answer"], row["value"]) for row in table] == [
        ("'=1+2+cmd", ""),
        ("-12.50", "-12.5"),
        ("1.234", ""),
    ]
    assert [(row["answer"], row["value"]) for row in lines] == list(
        zip(printed, [None, -12.5, None], strict=True)
    )
    assert lines[2]["status"] == "needs_review" and "ambiguous" in lines[2]["reason"]


def test_only_what_changed_is_asked_again(batch, server, folder, out):
    def calls(*arguments, **options):
        server.requests.clear()
        batch(*arguments, **options)
        return len(server.requests)

    assert calls() == 6
    before = out.read_bytes()
    assert calls(concurrency=100, settings={"limits.timeout": 9}) == 0 and out.read_bytes() == before
    write_invoice(folder / "2.pdf", 7)
    (folder / "10.pdf").unlink()
    assert calls() == 2
    assert [row["answer"] for row in read_table(out)][:4] == ["$101.50", "HS-1", "$107.50", "HS-7"]
    assert calls(TOTAL, prune=True) == 0 and len(read_table(out)) == 2
    (folder / "2.pdf").unlink()
    reworded = {"total": "And the total due?"}
    assert calls({"total": TOTAL[0]["question"]}) == calls(reworded) == 1
    assert calls(reworded, settings={"reader_tokens": 50}) == 1
    assert calls(reworded, settings={"reader_tokens": 50}, graph="vote") == 1
    assert calls(reworded, settings={"reader_tokens": 50}, graph="vote", pages="1") == 1


@pytest.mark.parametrize(("model", "calls"), [("scripted", 0), ("another", 3)])
def test_the_model_matters_and_its_address_does_not(batch, model, calls):
    batch(TOTAL)
    with ScriptedServer(invoice_script(), model=model) as moved:
        batch(TOTAL, base_url=moved.url)
    assert len(moved.requests) == calls


def test_a_folder_as_people_keep_it(batch, folder):
    for name in (".DS_Store", "~$notes.docx", "Thumbs.db", "notes.md", "letter.docx", "torn.pdf"):
        (folder / name).write_bytes(b"PK\x03\x04" if name.endswith("docx") else b"%PDF-1.4 torn")
    write_invoice(folder / "sub" / "é.PDF", 5)
    (folder / "sub" / "loop").symlink_to(folder)
    (folder / "gone.pdf").symlink_to("nowhere")
    (questions := folder / "questions.txt").write_text("What is the total due?")
    for _ in range(2):
        done = batch(questions, [folder, folder / "1.pdf"], out=folder / "rows.csv")
    errors = {Path(row["file"]).name: row["error"] for row in done}
    assert list(errors) == [
        "1.pdf",
        "2.pdf",
        "10.pdf",
        "gone.pdf",
        "letter.docx",
        "é.PDF",
        "torn.pdf",
        "notes.md",
    ]
    assert "damaged" in errors["letter.docx"] and "no such file" in errors["gone.pdf"]
    assert (done.counts, done.kept) == ({"answered": 4, "failed": 3, "skipped": 1}, 4)
    assert done.skipped == [str(folder / "notes.md")]


def test_a_skipped_file_is_listed_for_as_long_as_it_is_there(batch, folder, out):
    (folder / "invoice.json").write_text('{"total": 5}')
    done = batch(report=True)
    row = read_table(out)[-1]
    assert (Path(row["file"]).name, row["status"], done.failed) == ("invoice.json", "skipped", 0)
    assert "not of a type" in row["reason"] and "invoice.json" in done.report.read_text()
    assert batch(paths=folder / "1.pdf").counts == {"answered": 6, "skipped": 1}
    (folder / "invoice.json").unlink()
    assert batch().counts == {"answered": 6}


def test_a_file_that_an_earlier_release_skipped_gets_rows_in_place_of_that_one(batch, folder, monkeypatch):
    (folder / "invoice.html").write_text("<p>Total due: $5.00")
    with monkeypatch.context() as earlier:
        earlier.setattr("docjury.documents.finding._NOT_DOCUMENTS", {".html"})
        assert batch().counts == {"answered": 6, "skipped": 1}
    done = batch()
    assert (done.kept, done.outdated, done.failed, len(done), done.skipped) == (6, 0, 0, 8, [])


def test_litter_gets_no_row_even_when_a_star_names_it(batch, folder):
    streams = [f"1.pdf{colon}Zone.Identifier" for colon in (":", "\uf03a", "_", "", "：", "%3A")]
    others = ["1.pdf:Zone.Identifier:$DATA", "1.pdf:com.dropbox.attrs", "1.pdf - Shortcut.LNK", "Portal.url"]
    for name in (*streams, *others, "Thumbs.db"):
        (folder / name).write_text("[ZoneTransfer]\r\nZoneId=3\r\n")
    write_invoice(folder / "$RECYCLE.BIN" / "4.pdf", 4)
    write_invoice(folder / "scan 10:30.pdf", 5)
    assert batch(TOTAL).counts == batch(TOTAL, list(folder.iterdir())).counts == {"answered": 4}


def test_a_password_opens_what_failed_and_is_not_stored(batch, tmp_path):
    locked = text_pdf(tmp_path / "locked.pdf", [["Total due: $9.00"]], password="sesame-77")
    assert "password" in next(iter(batch(TOTAL, locked)))["error"]
    assert [row["value"] for row in batch(TOTAL, locked, password="sesame-77")] == [9]
    assert not any(b"sesame-77" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_locked_pdfs_kept_row_keeps_its_crop(batch, cli, server, tmp_path):
    locked = text_pdf(tmp_path / "locked.pdf", [["Total due: $9.00"]], password="sesame")
    batch(["What is the total due?"], locked, password="sesame")
    (tmp_path / "q.txt").write_text("What is the total due?")
    options = ["--graph", "direct", "--base-url", server.url, "--password", "sesame"]
    cli("batch", locked, "--questions", "q.txt", "--out", "rows.csv", *options)
    cli("export", "rows.csv", "all.html", "--password", "sesame")
    assert "<img" in (tmp_path / "all.html").read_text() and len(server.requests) == 1


def test_a_locale_settles_an_ambiguous_figure(batch, tmp_path):
    file = write_invoice(tmp_path / "1.pdf", 1, "1.234")
    assert [next(iter(batch(TOTAL, file, locale=name)))["value"] for name in (None, "de_DE")] == [None, 1234]


def test_it_never_overwrites_what_it_did_not_write(batch, server, out):
    out.write_text("mine")
    with pytest.raises(InputError, match="will not be overwritten"):
        batch(TOTAL)
    assert out.read_text() == "mine" and not progress_path(out).exists()
    out.unlink()
    batch(TOTAL)
    out.write_bytes(edited := out.read_bytes().replace(b"101.50", b"101.55"))
    with pytest.raises(InputError, match="edited since"):
        batch(TOTAL)
    assert out.read_bytes() == edited
    out.unlink()
    assert len(batch(TOTAL)) == len(read_table(out)) == len(server.requests) == 3


def test_nor_an_edit_made_while_it_runs(batch, out):
    with pytest.raises(InputError, match="rows are kept"):
        batch(TOTAL, listen=lambda event: event["done"] and out.write_text("mine"))
    assert out.read_text() == "mine"


def test_the_index_page_takes_a_free_name_and_is_never_stale(batch, out):
    out.with_suffix(".html").write_text("mine")
    page = batch(TOTAL, report=True).report
    assert page.name == "rows.csv.html" and "$110.50" in page.read_text()
    assert out.with_suffix(".html").read_text() == "mine"
    batch(QUESTIONS[1:])
    assert not page.exists()


def test_progress_that_is_held_foreign_or_newer_is_refused(batch, out):
    with (
        open_progress(progress_path(out), to_run=True),
        pytest.raises(docjury.UsageError, match="Another batch"),
    ):
        batch()
    with closing(sqlite3.connect(progress_path(out))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99"):
        batch()
    progress_path(out).write_text("mine " * 100)
    with pytest.raises(InputError, match="not a batch's progress"):
        batch()
    assert progress_path(out).read_text() == "mine " * 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"paths": "no-such-folder"}, "no file or folder"),
        ({"paths": []}, "no documents"),
        ({"out": "rows.ods"}, "must end in"),
        ({"graph": "best"}, "no graph"),
        ({"concurrency": 0}, "1 or more"),
    ],
)
def test_bad_input_is_refused_before_any_work(batch, out, options, cause):
    with pytest.raises(InputError, match=cause):
        batch(**options)
    assert not progress_path(out).exists()


def test_a_documents_questions_go_together_within_the_profiles_limit(batch, server):
    server.delay = 0.02
    batch(settings={"limits.concurrency": 1})
    numbers = [re.search(r"HS-\d+", request.text)[0] for request in server.requests]
    assert numbers[::2] == numbers[1::2] and len(numbers) == 6


def test_as_many_are_in_flight_as_were_asked_for(batch, server):
    together, read = threading.Barrier(6, timeout=30), server.script["reader"]
    server.script["reader"] = lambda request: (together.wait(), read(request))[1]
    assert batch(concurrency=6, profile="laptop").counts == {"answered": 6}


def test_spare_questions_wait_for_a_place_at_the_server(batch, server, monkeypatch):
    """Four places are asked for, so the two other questions begin and wait."""
    monkeypatch.setattr("docjury.batching.asking._LARGE_SERVER", 4)
    waiting, taken, read, most = [], Turn.taken, server.script["reader"], []
    all_begun, together = threading.Event(), threading.Barrier(4, timeout=30)

    def counted(turn):
        waiting.append(turn)
        if len(waiting) == 6:
            all_begun.set()
        return taken(turn)

    def reader(request):
        most.append(request)
        if len(most) <= 4:
            assert all_begun.wait(30)
            together.wait()
        return read(request)

    monkeypatch.setattr(Turn, "taken", counted)
    server.script["reader"] = reader
    assert batch(concurrency=4).counts == {"answered": 6} and all_begun.is_set()
    starts = sorted(request.start for request in server.requests)
    assert starts[4] >= min(request.end for request in server.requests)


def test_slow_reading_does_not_hold_up_other_documents(batch, tmp_path, monkeypatch):
    long = text_pdf(tmp_path / "long.pdf", [["Total due: $1.00"]] * 2)
    others, read = threading.Event(), Original.read

    def slowly(original, page):
        assert page == 1 or others.wait(30)
        return read(original, page)

    monkeypatch.setattr(Original, "read", slowly)
    done = batch(TOTAL, [long, tmp_path / "in"], listen=lambda event: event["done"] == 3 and others.set())
    assert done.counts == {"answered": 4}


def test_time_left_follows_the_pace_of_new_rows():
    tally = {"total": 2000, "done": 1100, "kept": 1000, "failed": 2}
    assert describe(tally, 50) == "1,100/2,000 rows, 1,000 kept, 2 failed, 0:07:30 left"


def test_the_command(cli, server, folder, tmp_path):
    (tmp_path / "q.txt").write_text("What is the total due?\n")
    (folder / "empty.pdf").touch()
    ran = cli("batch", "in", "--questions", "q.txt", "--out", "new/rows.jsonl", "--base-url", server.url)
    assert ran.returncode == 1, ran.stderr
    assert "4 rows in new/rows.jsonl: 3 answered, 1 failed" in ran.stdout
    assert "left" in ran.stderr and "the file is empty" in ran.stderr
    assert read_table(tmp_path / "new/rows.jsonl")[0]["file"] == "in/1.pdf"
    assert (tmp_path / "new/rows.html").exists()
