"""What a user stored with 0.1.0 opens whole."""

import csv
import json
from pathlib import Path

import pytest

import docjury
from docjury.evaluation.rows import read_rows
from tests.released.views import holds
from tests.scripts import QUESTION, SUBTOTAL, TOTAL, debating

BATCH = {
    "total": {"question": QUESTION, "type": "money"},
    "again": "How much is due in total?",
    "open": "What must be paid?",
}
OWN = {"profile": "mine.toml", "settings": {"page_text": True}}
STRESS = ["challenger", "specialist", "evaluator"]
DEBATE = ["antithesis", "antithesis", "thesis", "debate_judge", "sanity_checker"]


def roles(server):
    return [request.role for request in server.requests]


def test_every_run_is_listed_and_shown_as_it_was(released, tmp_path):
    listed = {run.run_id: run.status for run in docjury.runs()}
    for name, shown in released.items():
        run = docjury.show(shown["run_id"], html=tmp_path / "report.html")
        assert listed[run.run_id] == shown["status"], name
        assert holds(json.loads(json.dumps(run.as_json())), shown), name
        report = (tmp_path / "report.html").read_text()
        assert report.count('<tr id="step-') == len(shown["steps"])
        assert ("data:image/jpeg" in report) == bool(shown["result"]), name


@pytest.mark.parametrize(
    ("name", "rest"),
    [
        ("orca, junction 1", ["specialist", *STRESS, *DEBATE]),
        ("orca, specialist", ["specialist", *STRESS, *DEBATE]),
        ("orca, junction 2", [*STRESS, *DEBATE]),
        ("orca, junction 3", [*STRESS[1:], *DEBATE]),
        ("orca, stress test", [*STRESS[1:], *DEBATE]),
        ("orca, junction 4", [*STRESS[2:], *DEBATE]),
        ("orca, debate", DEBATE[2:]),
    ],
)
def test_an_interrupted_orca_run_goes_on_and_repeats_nothing(released, server, name, rest):
    server.script = debating("thesis")
    result = docjury.resume(released[name]["run_id"], base_url=server.url)
    assert (result.answer, roles(server)) == (SUBTOTAL, rest)
    assert result.path == released["debate"]["result"]["path"]
    assert [step.node for step in docjury.steps(result.run_id)] == result.path


@pytest.mark.parametrize(
    ("name", "rest"), [("auto, stress test", [*STRESS[1:], *DEBATE]), ("mact, answerer", ["answerer"])]
)
def test_a_run_goes_on_inside_a_subgraph(released, server, name, rest):
    server.script = debating("antithesis")
    assert docjury.resume(released[name]["run_id"], base_url=server.url).answer == TOTAL
    assert roles(server) == rest


@pytest.mark.parametrize("name", ["debate", "fork", "mact"])
def test_a_run_forks_at_every_step(released, server, name):
    shown = released[name]
    server.script = debating("thesis")
    for step in shown["steps"]:
        if name == "fork" and step["number"] < shown["fork"]["step"]:
            continue  # Before its edit it is the debate.
        server.requests.clear()
        result = docjury.fork(shown["run_id"], step["number"], {"run_settings.base_url": server.url})
        assert (result.answer, sorted(result.path)) == (shown["result"]["answer"], sorted(shown["path"]))
        # An executor's like candidates are no longer scored.
        later = (len(one["calls"]) - (one["node"] == "executor") for one in shown["steps"][step["number"] :])
        assert len(server.requests) == sum(later)


def test_an_edit_changes_an_old_runs_branch(released, server):
    edits = {"findings.0.answer": TOTAL, "run_settings.base_url": server.url}
    result = docjury.fork(released["debate"]["run_id"], 4, edits)
    assert (result.answer, roles(server)) == (TOTAL, ["sanity_checker"])


@pytest.mark.parametrize(("out", "options"), [("rows.csv", {}), ("own.csv", OWN)])
def test_a_half_done_batch_asks_only_its_open_row(released, server, out, options):
    def rows():
        return list(csv.DictReader(Path(out).read_text("utf-8-sig").splitlines()))

    before = rows()
    done = docjury.batch("invoice.pdf", BATCH, out=out, graph="direct", base_url=server.url, **options)
    assert (done.kept, len(done), len(before)) == (2, 3, 2)
    assert holds(rows()[:2], before)
    assert [BATCH["open"] in request.text for request in server.requests] == [True]


@pytest.mark.parametrize("change", [{"graph": "vote"}, {"settings": {"page_text": True}}, OWN])
def test_an_old_batchs_rows_are_asked_again_when_the_user_changes_something(released, server, change):
    options = {"graph": "direct", "base_url": server.url} | change
    assert docjury.batch("invoice.pdf", BATCH, out="rows.csv", **options).kept == 0


def test_an_old_batchs_rows_outlast_a_command_about_other_things(released, server):
    options = {"out": "rows.csv", "base_url": server.url}
    other = docjury.batch("locked.pdf", {"due": QUESTION}, graph="vote", password="sesame", **options)
    assert [(row["name"], row["answer"]) for row in other] == [
        (name, TOTAL) for name in ("total", "again", "due")
    ]
    assert docjury.batch("invoice.pdf", BATCH, graph="direct", **options).kept == 2


def test_an_evaluation_opens_and_can_be_run_again(released, server):
    rows = read_rows(Path("evaluation"))
    assert len(rows) == 20 and all(docjury.show(row.run_id).result.answer == TOTAL for row in rows)
    then = json.loads(Path("evaluation/summary.json").read_text())
    now = docjury.evaluate("labelled.jsonl", graphs=["auto"], out="evaluation", base_url=server.url)
    assert now["graphs"]["auto"]["score"] == then["graphs"]["auto"]["score"] == 80


def test_a_calibration_still_applies(released, server):
    settings = {"calibration": "evaluation/calibration.json"}
    result = docjury.ask("invoice.pdf", QUESTION, base_url=server.url, settings=settings)
    assert (result.answer, result.calibrated) == (TOTAL, True)
    assert 0.6 < result.confidence < 0.95  # Four in five of its questions were right.


def test_old_runs_can_be_deleted(released, home):
    docjury.delete_runs(older_than="0s")
    assert (docjury.runs(), list(home.glob("pages/*/*")), list(home.glob("calls/*"))) == ([], [], [])
    assert [path.name for path in home.iterdir() if path.is_file() and b"1,245.50" in path.read_bytes()] == []
