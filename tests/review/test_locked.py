"""Decisions on a locked PDF are sealed under its password, as its runs are."""

import json

import pytest

import docjury
from docjury.errors import PasswordNeeded
from tests.extraction import bills
from tests.leftovers import forget_passwords, holders
from tests.review.conftest import BY_CODE, records
from tests.samples import text_pdf
from tests.scripts import INVOICE, QUESTION
from tests.web.conftest import open_app  # noqa: F401

SECRETS = (b"Zanzibar", b"zanzibar", b"Whispered", b"K-771", b"Confidential", b"911.11", b"Docket", b"docket")
VALUES = {"customer": "Whispered Ltd", "invoice_number": "K-771", "total": "196.80", "line_items.1": None}


def bill(path, number="K-771", **lock):
    lines, _ = bills.invoice(
        number,
        [*bills.ITEMS[:2], ("Zanzibar paint", 2, "41.00")],
        total="911.11",
        vendor="Zanzibar Rope Ltd",
        number_label="Docket",
    )
    return bills.pdf(path, lines, **lock)


@pytest.fixture
def out(read, month, tmp_path):
    bill(month / "locked.pdf", password="sesame")
    read(password="sesame")
    forget_passwords()
    return tmp_path / "out.jsonl"


@pytest.fixture
def corrected(out):
    docjury.correct(out, "locked.pdf", VALUES, note="Confidential", password="sesame")
    forget_passwords()
    return out


def customer(out):
    cell = records(out)["locked.pdf"]["fields"]["customer"]
    return cell["value"], cell["status"]


def test_nothing_is_readable_and_all_of_it_outlives_the_runs(corrected, read, home, command):
    review = docjury.open_review(corrected, password="sesame")
    review.draw_sample(99)
    drawn = review.sign_off()["sample"]["values"]
    assert "Zanzibar paint" in [one["answer"] for one in drawn]
    assert holders(home, *SECRETS) == []
    assert f"{corrected.name}.progress" not in holders(corrected.parent, b"Whispered")
    forget_passwords()
    assert command("runs", "delete", "--all")[0] == 0
    assert "--password" in command("export", corrected, "audit")[2]
    trail = json.loads(command("export", corrected, "audit", "--password", "sesame")[1])
    assert trail["sign_off"]["sample"]["values"] == drawn and "Confidential" in str(trail["rows"])
    forget_passwords()
    assert (
        read("again.jsonl", password="sesame")["locked.pdf"]["fields"]["customer"]["value"] == "Whispered Ltd"
    )
    assert holders(home, *SECRETS) == []


@pytest.mark.parametrize("gone", [(), ("runs",), ("runs", "file")])
@pytest.mark.parametrize("password", [[], ["--password", "barley"]])
def test_without_the_right_password_nothing_is_saved(out, month, command, home, gone, password):
    if "runs" in gone:
        docjury.delete_runs(all=True)
    if "file" in gone:
        (month / "locked.pdf").unlink()
    code, _, error = command("correct", out, "locked.pdf", "customer=Whispered", *password)
    assert (code, "--password" in error, holders(home, *SECRETS)) == (2, True, [])
    if "file" not in gone:
        assert command("correct", out, "locked.pdf", "customer=Whispered", "--password", "sesame")[0] == 0
        assert (customer(out), holders(home, *SECRETS)) == (("Whispered", "reviewed"), [])


def test_a_table_never_loses_sealed_decisions_unasked(corrected, read):
    before = corrected.read_bytes()
    for write in (read, lambda: docjury.correct(corrected, "wrong.pdf", {"total": "196.80"})):
        with pytest.raises(PasswordNeeded, match=r"locked\.pdf are sealed.*Or move out\.jsonl away"):
            write()
    assert corrected.read_bytes() == before
    corrected.unlink()
    read()
    assert customer(corrected) == ("Tern Ferries Ltd", "needs_review")
    assert records(corrected)["wrong.pdf"]["fields"]["total"]["value"] == "199.80"
    read(password="sesame")
    assert corrected.read_bytes() == before


def test_a_person_is_asked_for_each_password(corrected, read, month, command, monkeypatch):
    bill(other := month.parent / "other.pdf", "K-9", password="barley")
    docjury.open_review(corrected, password="sesame")
    (month / "other.pdf").write_bytes(other.read_bytes())
    read(password="barley")
    forget_passwords()
    typed = iter(["barley", "sesame"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("docjury.cli.runs.getpass", lambda _: next(typed))
    assert command("correct", corrected, "other.pdf", "customer=Other")[0] == 0
    assert (customer(corrected), list(typed)) == (("Whispered Ltd", "reviewed"), [])


def test_a_sample_that_is_drawn_without_the_password_holds_none_of_its_values(out, home):
    review = docjury.open_review(out)
    review.draw_sample(99)
    assert holders(home, *SECRETS) == []
    drawn = [one for one in review.sign_off()["sample"]["values"] if "locked" in one["file"]]
    review.unlock("sesame")
    right, wrong = (next(one for one in drawn if one["place"] == f"line_items.{n}.quantity") for n in (1, 2))
    changes = [
        {"action": "confirm", "place": right["place"]},
        {"action": "correct", "place": wrong["place"], "text": "7"},
    ]
    review.decide(right["item"], changes)
    sample = review.sign_off()["sample"]
    assert (right["answer"], sample["checked"], sample["errors"]) == ("4", 2, 1)


def test_a_lesson_serves_only_documents_whose_runs_are_sealed(corrected, server, home, tmp_path):
    bill(tmp_path / "later/locked.pdf", "K-802", password="sesame")
    bills.pdf(
        tmp_path / "later/open.pdf",
        bills.invoice("K-803", vendor="Zanzibar Rope Ltd", number_label="Docket")[0],
    )
    options = {"base_url": server.url, "settings": BY_CODE, "password": "sesame"}
    done = docjury.extract_batch(tmp_path / "later", "invoice", tmp_path / "later.jsonl", **options)
    assert [record["fields"]["invoice_number"]["value"] for record in done] == ["K-802", None]


def test_a_batchs_answer_and_its_question_are_sealed(server, tmp_path, home):
    file, out = text_pdf(tmp_path / "locked.pdf", [INVOICE], password="sesame"), tmp_path / "out.jsonl"
    docjury.batch(file, [QUESTION], out, graph="direct", base_url=server.url, password="sesame")
    docjury.correct(out, file, {QUESTION: "Whispered"})
    assert (json.loads(out.read_text())["answer"], holders(home, b"Whispered", b"total due")) == (
        "Whispered",
        [],
    )


@pytest.mark.parametrize("runs", ["kept", "deleted"])
def test_the_app_reviews_it_once_it_has_the_password(corrected, open_app, home, runs):  # noqa: F811
    if runs == "deleted":
        docjury.delete_runs(all=True)
    with open_app() as api:
        job = f"/api/jobs/{api.app.state.shared.jobs.adopt(corrected)}"
        first = api.get(f"{job}/queue").json()["items"]
        (entry,) = (one for one in first if "locked" in one["file"])
        item = f"{job}/items/{entry['id']}"
        shown = api.get(item).json()
        assert shown["locked"] and "Whispered" not in str(shown)
        body = {
            "version": shown["version"],
            "changes": [{"action": "correct", "place": "vendor", "text": "Zanzibar"}],
        }
        assert api.post(f"{item}/decisions", json=body).status_code == 423
        assert api.post(f"{item}/unlock", json={"password": "barley"}).status_code == 423
        assert api.post(f"{item}/unlock", json={"password": "sesame"}).status_code == 204
        assert api.get(f"{job}/queue").json()["open"] < sum(one["open"] for one in first)
        assert "Whispered" in api.post(f"{item}/decisions", json=body).text
        assert api.get(f"/api/pages/{shown['sha256']}/1").is_success
    assert records(corrected)["locked.pdf"]["fields"]["vendor"]["value"] == "Zanzibar"
    assert holders(home, *SECRETS) == []


def test_decisions_are_erased_only_when_that_is_asked_for(corrected, command, home):
    docjury.correct(corrected, "wrong.pdf", {"customer": "Plainly Ltd"}, password="sesame")
    assert command("runs", "delete", "--older-than", "0s", "--decisions")[0] == 2
    command("runs", "delete", "--all")
    assert holders(home, b"Plainly") == ["decisions.sqlite"]
    assert "Erased 5 decisions" in command("runs", "delete", "--all", "--decisions")[1]
    assert (holders(home, b"Plainly"), list(docjury.open_review(corrected).labels())) == ([], [])
    assert "reviewed" not in docjury.open_review(corrected).summary()["counts"]
