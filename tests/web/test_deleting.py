"""Deleting in the app removes all that only the deleted thing used, and nothing else."""

import base64
import json
import shutil

import pytest

import docjury
from tests.extraction import bills
from tests.leftovers import holders
from tests.scripts import QUESTION
from tests.web.conftest import started, until

TRACES = (b"Zanzibar", b"zanzibar", b"ZZ-41", b"Whispered", b"secret.pdf")


@pytest.fixture
def api(open_app, server, home):
    lines, server.script["extractor"] = bills.invoice("ZZ-41", vendor="Zanzibar Rope Ltd")
    with open_app({"replies": str(home / "replies.sqlite")}) as client:
        client.lines = lines
        yield client


@pytest.fixture
def folder(tmp_path, api):
    bills.pdf(tmp_path / "in/secret.pdf", api.lines)
    return tmp_path / "in"


def finished(api, folder, **task):
    job = started(api, folder, **task or {"schema": "invoice"})
    assert until(api, job)["state"] == "finished"
    return job


def decide(api, job):
    changes = [{"action": "correct", "place": "customer", "text": "Whispered Ltd"}]
    body = {"version": api.get(f"{job}/items/1").json()["version"], "changes": changes}
    api.post(f"{job}/items/1/decisions", json=body).raise_for_status()
    api.post(f"{job}/sample", json={"size": 99}).raise_for_status()


def customer(api, job):
    return api.get(f"{job}/items/1").json()["records"][0]["fields"]["customer"]["value"]


def assert_nothing_is_left(home):
    assert (holders(home, *TRACES), docjury.runs()) == ([], [])
    assert [path for path in home.rglob("*") if path.is_file() and path.parent != home] == []


def test_a_job_goes_with_its_pages_calls_decisions_and_replaced_runs(api, folder, home):
    job = finished(api, folder)
    decide(api, job)
    api.put(job, json={"schema": "fields: {vendor: name, customer: name}"}).raise_for_status()
    api.post(f"{job}/start")
    until(api, job)
    assert len(docjury.runs()) == 2
    assert {"original", "runs.sqlite", "decisions.sqlite", "replies.sqlite"} < set(holders(home, *TRACES))
    assert api.delete(job).status_code == 204
    assert_nothing_is_left(home)


def test_pages_that_were_stored_again_for_a_review_go_too(api, folder, home):
    job = finished(api, folder)
    docjury.delete_runs(all=True)
    assert api.get(f"{job}/items/1").json()["pages"] == 1
    api.delete(job)
    assert_nothing_is_left(home)


def test_a_job_that_is_running_goes_with_what_it_read_ahead(api, folder, server, home):
    for number in range(80):
        bills.pdf(folder / f"{number}.pdf", [f"Zanzibar {number}"])
    server.script["reader"], server.delay = "Answer: Zanzibar", 0.5
    job = started(api, folder, questions=["Which place is it?"])
    until(api, job, lambda _: server.requests)
    assert api.delete(job).status_code == 204
    assert_nothing_is_left(home)


@pytest.mark.parametrize("is_read", [True, False])
def test_what_another_job_uses_stays_until_that_goes_too(api, folder, home, is_read):
    first = finished(api, folder)
    decide(api, first)
    second = f"/api/jobs/{api.post('/api/jobs', json={'schema': 'invoice'}).json()['id']}"
    api.post(f"{second}/files", files={"file": ("secret.pdf", (folder / "secret.pdf").read_bytes())})
    for step in ("read", "delete") if is_read else ("delete", "read"):
        assert (api.delete(first) if step == "delete" else api.post(f"{second}/start")).is_success
        until(api, second)
    item = api.get(f"{second}/items/1").json()
    assert (customer(api, second), [run.run_id for run in docjury.runs()]) == (
        "Whispered Ltd",
        [item["run_id"]],
    )
    assert api.get(f"/api/pages/{item['sha256']}/1").is_success
    api.delete(second)
    assert_nothing_is_left(home)


def test_what_a_run_uses_stays_until_that_goes_too(api, folder, server, home):
    job = finished(api, folder)
    decide(api, job)
    run_id = docjury.extract(folder / "secret.pdf", "invoice", base_url=server.url).run_id
    api.delete(job)
    assert [run.run_id for run in docjury.runs()] == [run_id]
    assert {"original", "decisions.sqlite"} < set(holders(home, *TRACES))
    docjury.delete_runs(run_id)
    assert_nothing_is_left(home)


def test_decisions_that_a_commands_output_shows_stay_though_its_runs_are_gone(api, folder, server, tmp_path):
    job, out = finished(api, folder), tmp_path / "out.jsonl"
    decide(api, job)
    docjury.extract_batch(folder, "invoice", out, base_url=server.url)
    docjury.delete_runs(all=True)
    api.delete(job)
    docjury.open_review(out).write()
    assert json.loads(out.read_text())["fields"]["customer"]["value"] == "Whispered Ltd"


def test_a_commands_output_only_leaves_the_list(api, folder, server, tmp_path):
    docjury.extract_batch(folder, "invoice", out := tmp_path / "out.jsonl", base_url=server.url)
    job = f"/api/jobs/{api.app.state.shared.jobs.adopt(out)}"
    decide(api, job)
    api.delete(job)
    assert (api.get("/api/jobs").json(), len(docjury.runs()), "Whispered" in out.read_text()) == ([], 1, True)
    assert docjury.open_review(out).sign_off()["draws"] == 1


def test_uploads_go_with_their_runs_and_refused_ones_too_while_the_app_lives(api, folder, home, cli):
    def upload(mark):
        return "secret.pdf", bills.pdf(folder / "secret.pdf", ["Zanzibar", mark]).read_bytes()

    def chat(mark, **more):
        data = f"data:application/pdf;base64,{base64.b64encode(upload(mark)[1]).decode()}"
        content = [{"type": "file", "file": {"file_data": data}}, {"type": "text", "text": QUESTION}]
        return api.post(
            "/v1/chat/completions",
            json={"model": "direct", "messages": [{"role": "user", "content": content}], **more},
        )

    several = [("file", upload(mark)) for mark in "ab"]
    replies = [
        api.post("/api/ask", data={"question": QUESTION}, files={"file": upload("one")}),
        api.post("/api/ask", data={"question": QUESTION}, files=several),
        chat("chat"),
        chat("stream", stream=True),
        api.post("/api/ask", data={"question": " "}, files={"file": upload("no question")}),
        api.post(
            "/api/ask",
            data={"question": QUESTION, "graph": "whale"},
            files=[("file", upload(mark)) for mark in "cd"],
        ),
        api.post(
            "/api/extract", data={"schema": "invoice", "locale": "xx"}, files={"file": upload("no locale")}
        ),
    ]
    assert [reply.status_code for reply in replies] == [200] * 4 + [400] * 3
    assert cli("runs", "delete", *(run.run_id for run in docjury.runs())).returncode == 0
    assert (holders(home, *TRACES), docjury.runs()) == ([], [])


def test_prune_takes_a_removed_file_off_the_disk(api, folder, server, home, tmp_path):
    (results := tmp_path / "results").mkdir()
    options = {"out": results / "out.csv", "base_url": server.url, "settings": {"extract.model": False}}
    bills.pdf(tmp_path / "kept.pdf", bills.invoice()[0])
    docjury.extract_batch([folder, tmp_path / "kept.pdf"], "invoice", **options)
    shutil.rmtree(folder)
    docjury.extract_batch(tmp_path / "kept.pdf", "invoice", **options)
    assert holders(home, *TRACES) and "out.csv.progress" in holders(results, *TRACES)
    assert docjury.extract_batch(tmp_path / "kept.pdf", "invoice", prune=True, **options).kept == 1
    assert (holders(home, *TRACES), holders(results, *TRACES)) == ([], [])
    assert [run.document for run in docjury.runs()] == ["kept.pdf"]
