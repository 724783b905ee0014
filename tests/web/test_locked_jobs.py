"""A job takes a locked PDF's password, and keeps neither that nor the PDF's values in the clear."""

import asyncio
import json

import pytest

from docjury.service.jobs.running import Run
from tests.leftovers import forget_passwords, holders
from tests.mails import write_mail
from tests.review.test_locked import SECRETS, VALUES, bill
from tests.samples import text_pdf
from tests.scripts import INVOICE, QUESTION, TOTAL
from tests.web.conftest import started, until


def states(api, job):
    files = api.get(f"{job}/files").json()
    return {one["name"]: one["state"] for file in files for one in (file, *file["attachments"])}


def unlock(api, job, name, password):
    return api.post(f"{job}/unlock", json={"name": name, "password": password})


def totals(api, job):
    lines = map(json.loads, api.get(f"{job}/export/jsonl").raise_for_status().text.splitlines())
    return {one["file"]: one["fields"]["total"]["value"] for one in lines if one["fields"]}


@pytest.fixture
def job(api, month, tmp_path):
    bill(month / "locked.pdf", password="sesame")
    attached = bill(tmp_path / "b.pdf", "K-7712", password="barley").read_bytes()
    write_mail(month / "m.eml", ("b.pdf", attached, "application/pdf"))
    until(api, job := started(api, month, schema="invoice"))
    return job


def test_each_file_is_given_its_password(api, job, home):
    assert api.get(job).json()["locked"] == ["locked.pdf", "m.eml/b.pdf"]
    assert states(api, job) == dict.fromkeys(
        ["locked.pdf", "m.eml", "m.eml/b.pdf"], "locked"
    ) | dict.fromkeys(["right.pdf", "wrong.pdf"], "read")
    assert [unlock(api, job, name, "barley").status_code for name in ("locked.pdf", "right.pdf")] == [
        423,
        404,
    ]
    unlock(api, job, "locked.pdf", "sesame").raise_for_status()
    assert until(api, job)["locked"] == ["m.eml/b.pdf"] and totals(api, job)["locked.pdf"] == "911.11"
    unlock(api, job, "m.eml/b.pdf", "barley").raise_for_status()
    until(api, job)
    assert set(states(api, job).values()) == {"read"}

    (item,) = (one["item"] for one in api.get(f"{job}/files").json() if one["name"] == "locked.pdf")
    changes = [{"action": "correct", "place": "customer", "text": VALUES["customer"]}]
    body = {"version": api.get(f"{job}/items/{item}").json()["version"], "changes": changes}
    api.post(f"{job}/items/{item}/decisions", json=body).raise_for_status()
    drawn = api.post(f"{job}/sample", json={"size": 500}).raise_for_status().json()["sample"]["values"]
    assert "locked.pdf" in {one["file"] for one in drawn}
    for kind in ("xlsx", "audit.json", "labels.jsonl"):
        api.get(f"{job}/export/{kind}").raise_for_status()
    assert holders(home, *SECRETS, b"sesame", b"barley") == []
    assert "results.xlsx.progress" in holders(home, b"HS-1") and not list(home.rglob("*.xlsx"))


def test_after_a_restart_it_asks_again_and_reads_nothing_twice(api, open_app, job, home):
    for name, password in (("locked.pdf", "sesame"), ("m.eml/b.pdf", "barley")):
        unlock(api, job, name, password)
        until(api, job)
    before, runs = totals(api, job), api.get("/api/runs").json()
    forget_passwords()
    with open_app() as again:
        about = again.get(job).json()
        assert (about["is_sealed"], about["summary"], len(about["locked"])) == (True, None, 2)
        refused = [again.get(f"{job}/{rest}") for rest in ("queue", "export/csv", "sign-off")]
        assert {one.status_code for one in (*refused, again.post(f"{job}/start"))} == {423}
        again.delete(f"{job}/files", params={"name": "m.eml"}).raise_for_status()
        assert not unlock(again, job, "locked.pdf", "sesame").json()["is_sealed"]
        again.post(f"{job}/start").raise_for_status()
        assert until(again, job)["state"] == "finished"
        assert totals(again, job) | {"m.eml/b.pdf": "911.11"} == before
        assert len(again.get("/api/runs").json()) == len(runs) - 1
        forget_passwords()
        again.delete(job).raise_for_status()
        assert again.get("/api/runs").json() == []


def test_answers_are_sealed_too(api, home, tmp_path):
    (folder := tmp_path / "in").mkdir()
    text_pdf(folder / "locked.pdf", [INVOICE], password="sesame")
    job = started(api, folder, questions=[QUESTION])
    assert until(api, job)["state"] == "failed"
    unlock(api, job, "locked.pdf", "sesame").raise_for_status()
    assert until(api, job)["state"] == "finished"
    assert api.get(f"{job}/export/jsonl").json()["answer"] == TOTAL
    assert holders(home, TOTAL.encode()) == []


def test_a_file_that_has_its_password_waits_and_has_not_failed(api, job, monkeypatch):
    async def for_ever(*_):
        await asyncio.Event().wait()

    monkeypatch.setattr(Run, "read", for_ever)
    unlock(api, job, "locked.pdf", "sesame").raise_for_status()
    assert states(api, job)["locked.pdf"] == "waiting"
