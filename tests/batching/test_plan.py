"""What becomes of an output's rows when the next command differs."""

import shutil
from pathlib import Path

import pytest

from docjury.errors import ServerError
from tests.batching.invoices import QUESTIONS, is_the_second, read_table, reading, write_invoice
from tests.scripted_server import Fail

TOTAL = QUESTIONS[:1]
TOTALS = ["$101.50", "$102.50", "$110.50"]


def column(out, name):
    return [row[name] for row in read_table(out)]


@pytest.fixture
def february(tmp_path):
    return write_invoice(tmp_path / "february" / "1.pdf", 20).parent


def test_another_folder_adds_to_the_table(batch, server, out, february):
    batch(TOTAL)
    january = read_table(out)
    done = batch(TOTAL, february)
    assert (read_table(out)[:3], column(out, "answer")[3:]) == (january, ["$120.50"])
    assert (len(done), done.kept, done.outdated) == (4, 0, 0)
    both = out.read_bytes()
    assert (batch(TOTAL).kept, out.read_bytes(), len(server.requests)) == (3, both, 4)
    batch(TOTAL, february, prune=True)
    assert column(out, "answer") == ["$120.50"]


def test_files_of_one_name_stay_apart(batch, folder, out, february, monkeypatch):
    for working in (folder, february):
        monkeypatch.chdir(working)
        batch(TOTAL, "1.pdf")
    assert column(out, "file") == ["../in/1.pdf", "1.pdf"]


def test_rows_of_removed_files_and_questions_stay_marked_until_pruned(batch, server, folder, out):
    batch(TOTAL)
    (folder / "10.pdf").unlink()
    renamed = [TOTAL[0] | {"name": "due"}]
    done = batch(renamed, report=True)
    assert [(row["name"], row["answer"], row["outdated"]) for row in done] == [
        ("due", "$101.50", None),
        ("total", "$101.50", "question removed"),
        ("due", "$102.50", None),
        ("total", "$102.50", "question removed"),
        ("total", "$110.50", "file removed"),
    ]
    assert done.outdated == done.report.read_text().count("Outdated: ") == 3
    server.requests.clear()
    assert batch(TOTAL + renamed).outdated == 1
    assert (batch(renamed, prune=True).outdated, column(out, "name")) == (0, ["due", "due"])
    assert not server.requests


def test_a_moved_file_takes_its_rows_along(batch, server, folder, out, tmp_path):
    batch(TOTAL)
    moved = folder.rename(tmp_path / "done")
    shutil.copy(moved / "10.pdf", moved / "copy.pdf")
    assert batch(TOTAL, moved).kept == 3
    assert column(out, "answer") == [*TOTALS, TOTALS[2]] and len(server.requests) == 4
    assert {Path(file).parent for file in column(out, "file")} == {moved}


@pytest.mark.parametrize("prune", [False, True])
def test_a_server_that_refuses_the_key_costs_no_row(batch, server, out, prune):
    page = batch(TOTAL, report=True).report
    before = out.read_bytes()
    server.script["reader"] = Fail(401)
    with pytest.raises(ServerError):
        batch(TOTAL, graph="vote", prune=prune, report=True)
    assert column(out, "answer") == TOTALS and "$110.50" in page.read_text()
    assert set(column(out, "outdated")) == {"question or settings changed"}
    assert (batch(TOTAL).kept, out.read_bytes()) == (3, before)


@pytest.mark.parametrize("failure", [Fail(400, "bad image"), ""])
def test_a_failed_attempt_replaces_nothing_and_is_reported(batch, server, out, failure):
    batch(TOTAL)
    runs, changed = column(out, "run_id"), {"settings": {"reader_tokens": 50}}
    server.script["reader"] = lambda request: failure if is_the_second(request) else reading(request)
    done = batch(TOTAL, **changed)
    assert (done.failed, done.outdated, column(out, "answer")) == (1, 1, TOTALS)
    assert [new == old for new, old in zip(column(out, "run_id"), runs, strict=True)] == [False, True, False]
    assert read_table(out)[1]["error"].startswith("Asking again failed: ")
    server.script["reader"] = reading
    done = batch(TOTAL, **changed)
    assert (done.kept, done.failed, done.outdated, column(out, "error")) == (2, 0, 0, [""] * 3)


def test_the_answer_from_a_files_earlier_version_is_not_vouched_for(batch, folder, out, february):
    batch(TOTAL)
    (folder / "2.pdf").write_bytes(b"%PDF-1.4 torn")
    assert batch(TOTAL).failed == 1
    done = batch(TOTAL, february)
    row = read_table(out)[1]
    assert (row["answer"], row["status"], row["outdated"]) == ("$102.50", "needs_review", "file changed")
    assert "2.pdf" in row["error"]
    assert (done.failed, done.counts) == (0, {"answered": 3, "needs_review": 1})
    assert batch(TOTAL, prune=True).counts == {"answered": 2, "failed": 1}


def test_a_failure_goes_with_its_file_and_does_not_fail_other_commands(batch, folder, february):
    (folder / "empty.pdf").touch()
    assert batch(TOTAL).failed == 1
    done = batch(TOTAL, february)
    assert (done.failed, done.counts["failed"]) == (0, 1)
    (folder / "empty.pdf").unlink()
    assert batch(TOTAL).counts == {"answered": 4}


def test_the_command_says_what_is_outdated_and_prunes(command, server, folder, tmp_path):
    (tmp_path / "q.yaml").write_text("total: What is the total due?")
    line = ["batch", "in", "--questions", "q.yaml", "--out", "o.csv", "--base-url", server.url]
    assert command(*line)[0] == 0
    (folder / "1.pdf").unlink()
    code, said, _ = command(*line)
    assert code == 0 and "3 rows in" in said and "1 row is outdated" in said
    said = command(*line, "--prune")[1]
    assert "2 rows in" in said and "outdated" not in said
