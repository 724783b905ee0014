"""What a user stored with 0.2.0 opens whole, with the values that 0.2.0 showed."""

import json
from pathlib import Path

import pytest

import docjury
from docjury.run_store.journal import Journal
from tests.extraction import bills
from tests.leftovers import forget_passwords, holders
from tests.other_servers import Ollama
from tests.released import views
from tests.released.views import changes, differences, plain
from tests.scripts import QUESTION, SUBTOTAL, TOTAL, debating
from tests.web.conftest import until

BATCH = {"total": {"question": QUESTION, "type": "money"}, "again": "How much is due in total?"}
LOCKED = (b"Hushed Patient", b"in confidence", b"911.11", b"Quiet Clinic", b"ZQ-77")
BY_CODE = {"extract.model": False}


def lines(file):
    return list(map(json.loads, Path(file).read_text().splitlines()))


def test_every_run_is_listed_and_shown_as_it_was(shown):
    assert {run.run_id: run.status for run in docjury.runs()} == shown["listed"]
    with pytest.raises(docjury.UsageError, match="password"):
        docjury.show(shown["runs"]["sealed"]["run_id"])
    for name, then in shown["runs"].items():
        run = docjury.show(then["run_id"], html="report.html", password="sesame")
        assert list(differences(plain(run.as_json()), then)) == [], name
        assert ("data:image/jpeg" in Path("report.html").read_text()) == bool(then["result"]), name


def test_the_runs_of_outputs_and_jobs_open_too(shown):
    for run_id, status in shown["listed"].items():
        run = docjury.show(run_id, html="report.html", password="sesame")
        assert run.as_json()["status"] == status


def test_an_extraction_goes_on_from_each_of_its_steps(shown, server):
    run_id = shown["runs"]["extraction"]["run_id"]
    server.script = {"extractor": bills.invoice("HS-1")[1]}
    for step in range(1, len(docjury.steps(run_id))):
        (record,) = docjury.fork(run_id, step, {"run_settings.base_url": server.url}).records
        assert (record.fields["total"].value, len(record.tables["line_items"])) == ("196.80", 3), (
            step,
            record.reason,
        )


def test_an_upgrade_that_is_cut_short_loses_no_run(shown, monkeypatch):
    add, room = Journal.add, iter(range(40))

    def add_until_the_disk_is_full(*entry):
        if next(room, None) is None:
            raise OSError("No space left on device")
        add(*entry)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Journal, "add", add_until_the_disk_is_full)
        docjury.runs()
    test_every_run_is_listed_and_shown_as_it_was(shown)


def test_runs_resume_fork_and_are_followed_up(shown, server):
    ids = {name: run["run_id"] for name, run in shown["runs"].items()}
    finished = docjury.resume(ids["extraction"]).model_dump(mode="json")
    assert list(differences(finished, shown["runs"]["extraction"]["result"])) == []
    server.script = debating("thesis") | {"extractor": bills.invoice("HS-1")[1]}
    (record,) = docjury.resume(ids["stopped extraction"], base_url=server.url).records
    assert (record.fields["total"].value, len(record.tables["line_items"])) == ("196.80", 3)
    assert docjury.fork(ids["debate"], 4, {"run_settings.base_url": server.url}).answer == SUBTOTAL
    followed = docjury.ask(None, QUESTION, after=ids["follow-up"], graph="direct", base_url=server.url)
    assert followed.answer == TOTAL


@pytest.mark.parametrize("out", ["answers.csv", "month.xlsx", "slips.jsonl", "locked.jsonl"])
@pytest.mark.parametrize("runs", ["kept", "deleted"])
def test_an_output_is_reviewed_as_it_was(shown, out, runs):
    if runs == "deleted":
        docjury.delete_runs(*shown["listed"])
    docjury.add_document("locked.pdf", password="sesame")
    assert changes(views.of_output(out), shown["outputs"][out]) == []


def test_records_gain_their_data_and_stay_correctable(shown):
    (record,) = docjury.correct("month.xlsx", "right.pdf", {"line_items.1.quantity": 12})
    assert [row["quantity"] for row in record["data"]["line_items"]] == [12, 2, None]
    assert (record["data"]["total"], record["tables"]["line_items"][2]["amount"]["path"]) == (
        196.8,
        "/line_items/2/amount",
    )
    assert record["status"] == "needs_review"  # 0.2.0 closed this failure unasked, which held for 11 only.
    (record,) = docjury.correct("month.xlsx", "right.pdf", {"line_items.1.quantity": 10})
    assert (record["status"], record["reason"]) == ("reviewed", None)
    (trail,) = docjury.open_review("month.xlsx").export(Path("audit.json"))
    assert docjury.verify_audit(trail, "month.xlsx", "month").problems == []


def test_the_same_commands_read_nothing_again_and_write_the_same_tables(shown, server):
    def tables():
        return [views.sheets("month.xlsx"), lines("slips.jsonl"), lines("locked.jsonl")]

    before, options = tables(), {"base_url": server.url}
    answers = docjury.batch("invoice.pdf", BATCH, "answers.csv", graph="direct", **options)
    assert [(row["answer"], row["status"]) for row in answers] == [
        (TOTAL, "reviewed"),
        (SUBTOTAL, "needs_review"),
    ]
    done = [
        docjury.extract_batch("month", "invoice", "month.xlsx", **options),
        docjury.extract_batch("two.pdf", "slip.yaml", "slips.jsonl", settings=BY_CODE, **options),
        docjury.extract_batch("locked.pdf", "invoice", "locked.jsonl", password="sesame", **options),
    ]
    assert ([one.kept for one in (answers, *done)], server.requests) == ([2, 3, 1, 1], [])
    assert changes(tables(), before) == []


def test_decisions_are_laid_over_a_new_reading(shown, server):
    def read(file, **options):
        return docjury.extract(file, "invoice", base_url=server.url, settings=BY_CODE, **options)

    wrong, locked = read("month/wrong.pdf").fields, read("locked.pdf", password="sesame").fields
    assert [(wrong[name].value, wrong[name].status) for name in ("total", "customer")] == [
        ("196.80", "reviewed"),
        (None, "reviewed"),
    ]
    assert (locked["total"].value, locked["customer"].value) == ("196.80", "Hushed Patient")
    rows = read("month/right.pdf").tables["line_items"]
    assert [(row["description"].value, row["quantity"].value, row["amount"].value) for row in rows] == [
        ("Brass shackle", "11", "32.00"),
        ("Deck paint", "2", "82.00"),
        ("Rope", None, "50.00"),
    ]
    later = bills.pdf(Path("later.pdf"), bills.invoice("K-802", number_label="Docket")[0])
    assert read(later).fields["invoice_number"].value == "K-802"  # By the lesson of a correction.


def test_a_review_goes_on_to_its_sign_off(shown):
    review = docjury.open_review("month.xlsx")
    for drawn in review.sign_off()["sample"]["values"]:
        review.decide(
            drawn["item"], [{"action": "confirm", "record": drawn["record"], "place": drawn["place"]}]
        )
    sample = review.sign_off()["sample"]
    assert (sample["checked"], sample["errors"], round(sample["upper_bound"], 3)) == (3, 0, 0.632)
    docjury.correct("month.xlsx", "wrong.pdf", {"customer": "Tern Ferries Ltd"})
    (row,) = (row for row in views.sheets("month.xlsx")["Documents"] if row["invoice_number"] == "HS-2")
    assert (row["total"], row["customer"]) == (196.8, "Tern Ferries Ltd")


def test_the_apps_job_opens_and_starts_again_without_reading(shown, server):
    job = shown["job"]["about"]["id"]
    for key in ("format", "schema"):  # It is migrated, and follows the built-in schema.
        del shown["job"]["about"][key]
    with views.app_at(server) as api:
        assert changes(views.of_job(api, job), shown["job"]) == []
        api.post(f"/api/jobs/{job}/start").raise_for_status()
        until(api, f"/api/jobs/{job}")
        assert changes(views.of_job(api, job), shown["job"]) == []
    assert server.requests == []


def test_the_apps_job_is_deleted_whole_and_alone(shown, server, home):
    traces = (b"April Sails", b"AP-5", b"777.70")
    assert "decisions.sqlite" in holders(home, *traces)
    with views.app_at(server) as api:
        api.delete(f"/api/jobs/{shown['job']['about']['id']}").raise_for_status()
    assert (holders(home, *traces), len(docjury.runs())) == ([], len(shown["listed"]) - 1)
    assert changes(views.of_output("month.xlsx"), shown["outputs"]["month.xlsx"]) == []


def test_decisions_on_a_locked_pdf_still_open_without_its_password(shown):
    assert changes(views.of_output("locked.jsonl"), shown["outputs"]["locked.jsonl"]) == []


@pytest.mark.parametrize("runs", ["kept", "deleted"])
@pytest.mark.parametrize(
    "line",
    [
        "export locked.jsonl labels",
        "extract locked.pdf --schema invoice --set extract.model=false --base-url {url}",
        "ask locked.pdf Total? --graph direct --base-url {url}",
        "runs delete --all",
    ],
)
def test_they_are_sealed_once_the_password_is_known(shown, server, home, command, line, runs):
    if runs == "deleted":
        docjury.delete_runs(*shown["listed"])
    assert holders(home, *LOCKED) == ["decisions.sqlite"]
    assert command(*line.format(url=server.url).split(), "--password", "sesame")[0] == 0
    assert holders(home, *LOCKED) == []
    forget_passwords()
    docjury.open_review("locked.jsonl", password="sesame")
    assert changes(views.of_output("locked.jsonl"), shown["outputs"]["locked.jsonl"]) == []


def test_deleting_all_runs_neither_loses_them_nor_leaves_them_readable(shown, home, command):
    for password in ([], ["--password", "barley"]):
        code, _, error = command("runs", "delete", "--all", *password)
        assert (code, "locked.pdf" in error, len(docjury.runs())) == (2, True, len(shown["listed"]))
    assert command("runs", "delete", "--all", "--decisions")[0] == 0
    assert holders(home, *LOCKED) == []


def test_old_rows_are_taken_for_the_served_weights_and_follow_a_later_change(shown):
    with Ollama({"reader": TOTAL}, model="scripted") as server:
        options = {"graph": "direct", "base_url": server.url}
        assert docjury.batch("invoice.pdf", BATCH, "answers.csv", **options).kept == 2
        server.digest = "b" * 64
        assert docjury.batch("invoice.pdf", BATCH, "answers.csv", **options).kept == 0


def test_a_check_is_accepted_in_the_words_that_it_was_read_with(shown):
    """Taking back the one that 0.2.0 accepted leaves the record as 0.2.0 read it."""

    def accepted_by(values):
        checks = docjury.correct("slips.jsonl", "two.pdf", values, by="clerk", page=2)[1]["checks"]
        return [one.get("reviewed_by") for one in checks if one["outcome"] == "failed"]

    assert accepted_by({"undo": ...}) == [None]
    assert accepted_by({"accept_check": ...}) == ["clerk"]
    assert accepted_by({"total": "201.00"}) == [None]
