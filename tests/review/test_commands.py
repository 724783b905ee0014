"""`docjury correct` applies whole or not at all, beside others."""

import subprocess
import sys

import pytest

import docjury
from docjury.batching.progress import open_progress, progress_path
from docjury.decisions.applying import decided_answer
from docjury.decisions.model import OnAnswer
from docjury.errors import InputError
from docjury.records.batch_row import BatchRow
from tests.extraction import bills
from tests.review.conftest import Checked
from tests.scripts import QUESTION, TOTAL
from tests.web.conftest import api, open_app, started, until  # noqa: F401


@pytest.fixture
def job(tmp_path):
    job = Checked(tmp_path, "p.csv")
    job.add("a", *bills.invoice())
    return job.run(report=True)


def files(job):
    return {
        path.name: path.read_bytes() for path in job.folder.glob("p.*") if path.suffix in (".csv", ".html")
    }


def test_an_edited_file_refuses_all_of_it(job):
    (job.folder / "p.line_items.csv").write_text("edited")
    before = files(job)
    with pytest.raises(InputError, match=r"p\.line_items\.csv was changed.*nothing was decided"):
        job.correct("a", {"total": "5.00"})
    assert (files(job), job.review.item(1)["decisions"]) == (before, [])


def test_a_failed_write_takes_the_decision_back(job, monkeypatch):
    def full(sheet, decimal, path):
        if path.name.endswith("2part"):
            raise OSError("No space left")

    before = files(job)
    monkeypatch.setattr("docjury.batching.tables.files.write_csv", full)
    with pytest.raises(OSError, match="No space"):
        job.correct("a", {"total": "5.00", "tax": "1.00"})
    assert (files(job), job["a"]["data"]["total"], job["a"]["data"]["tax"]) == (before, 196.8, 32.8)


def test_the_report_is_written_again(job):
    job.correct("a", {"customer": "Puffin Lines Ltd"})
    assert b"Puffin Lines Ltd" in files(job)["p.html"]


def test_a_second_command_waits_but_not_for_a_batch(job, cli):
    line = [sys.executable, "-m", "docjury", "correct", job.out, "a.pdf"]
    with open_progress(progress_path(job.out), to_run=True):
        assert "already running" in cli(*line[3:], "tax").stderr
    with open_progress(progress_path(job.out)):
        others = [subprocess.Popen([*line, value]) for value in ("customer=Puffin", "vendor=Gannet")]
        with pytest.raises(subprocess.TimeoutExpired):
            others[0].wait(5)
    assert [one.wait() for one in others] == [0, 0]
    assert b"Gannet,Puffin" in job.out.read_bytes()


def test_the_queue_shows_a_change_that_was_made_elsewhere(job):
    before = job.review.queue()
    job.correct("a", {"total": "5.00"})
    now = job.review.queue()
    assert now["revision"] > before["revision"] and now["open"] > before["open"]


def test_a_reworded_question_starts_anew_and_a_removed_one_leaves(api, invoice, tmp_path):  # noqa: F811
    (tmp_path / "up").mkdir()
    invoice.rename(tmp_path / "up/invoice.pdf")
    job = started(
        api, tmp_path / "up", questions=[QUESTION, {"name": "due", "question": "How much is due?"}, "Who?"]
    )
    about = until(api, job)
    for item in (1, 2):
        shown = api.get(f"{job}/items/{item}").json()
        changes = [{"action": "correct", "place": next(iter(shown["records"][0]["fields"])), "text": "Typed"}]
        api.post(
            f"{job}/items/{item}/decisions", json={"version": shown["version"], "changes": changes}
        ).raise_for_status()
    first, second, _ = about["questions"]
    edit = {
        "questions": [first | {"question": "What is the sum?"}, second | {"name": "owed"}],
        "version": about["version"],
    }
    assert [api.put(job, json=edit).status_code for _ in range(2)] == [200, 409]
    api.post(f"{job}/start")
    until(api, job)
    rows = api.get(f"{job}/export/audit.json").json()["rows"]
    assert [(one["name"], one["answer"]) for one in rows] == [("What is the sum?", TOTAL), ("owed", "Typed")]
    assert rows[0]["records"][0]["checks"]


def test_a_named_question_that_is_reworded_loses_its_decision(server, invoice, tmp_path):
    def row(question):
        return next(
            iter(
                docjury.batch(
                    invoice, {"total": question}, out, graph="direct", base_url=server.url, report=False
                )
            )
        )

    out = tmp_path / "out.jsonl"
    row(QUESTION)
    docjury.correct(out, invoice, {"total": "Typed"})
    assert [row(one)["answer"] for one in ("What is the sum?", QUESTION)] == [TOTAL, "Typed"]


def test_the_app_reads_a_split_by_itself_and_a_file_can_be_removed(api, month):  # noqa: F811
    bills.pdf(month / "two.pdf", bills.invoice("HS-3")[0], bills.invoice("HS-4")[0])
    until(api, job := started(api, month, schema="invoice"))
    for change, pages in (({"action": "split", "starts": [1]}, [[1, 2]]), ({"action": "undo"}, [[1], [2]])):
        body = {"version": api.get(f"{job}/items/2").json()["version"], "changes": [change]}
        at_once = api.post(f"{job}/items/2/decisions", json=body).json()
        until(api, job)
        for shown, awaits in ((at_once, True), (api.get(f"{job}/items/2").json(), False)):
            assert ([one["pages"] for one in shown["records"]], shown["awaits_split"]) == (pages, awaits)
    api.delete(f"{job}/files", params={"name": "two.pdf"}).raise_for_status()
    assert [one["name"] for one in api.get(f"{job}/files").json()] == ["right.pdf", "wrong.pdf"]
    assert (sum(api.get(job).json()["summary"]["counts"].values()), len(docjury.runs())) == (2, 2)


def test_a_decision_holds_only_for_the_pages_that_were_asked_about(server, tmp_path):
    file, out = tmp_path / "three.pdf", tmp_path / "out.jsonl"
    bills.pdf(file, *(bills.invoice(f"HS-{at}")[0] for at in range(3)))

    def is_typed(pages):
        options = {"graph": "direct", "base_url": server.url, "report": False, "pages": pages}
        (row,) = docjury.batch(file, {"total": QUESTION}, out, **options)
        return row["answer"] == "Typed"

    assert not is_typed("1-2")
    docjury.correct(out, file, {"total": "Typed"})
    assert [is_typed(pages) for pages in ("3", None, [1, 2])] == [False, False, True]


def test_an_earlier_releases_decision_holds_for_a_range_that_has_its_page():
    new = {"answer": "5", "value": None, "evidence": [{"page": 2, "box": [0, 0, 1, 1], "quote": "5"}]}
    decision = OnAnswer(action="correct", format=1, question=QUESTION, field="total", old={}, new=new)
    rows = [BatchRow(status="answered", question=QUESTION, page_range=one) for one in (None, "1-3", "3")]
    assert [decided_answer(row, [decision], None).answer for row in rows] == ["5", "5", None]
