"""Deleting removes all that came from a document."""

import json

import pytest

import docjury
from docjury.documents.store import page_store
from docjury.graphs import direct
from docjury.plumbing.home import studio_folder
from tests.leftovers import holders
from tests.samples import text_pdf
from tests.scripts import QUESTION


@pytest.fixture
def secret(tmp_path, server):
    server.script["reader"] = lambda request: "Zanzibar" if "Zanzibar" in request.text else "Leeds"
    return text_pdf(tmp_path / "secret.pdf", [["Zanzibar"]])


def evaluate(server, tmp_path, out):
    rows = [
        {"id": name, "document": name, "question": "Where?", "answers": ["x"]}
        for name in ("secret.pdf", "invoice.pdf")
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    docjury.evaluate(
        tmp_path / "q.jsonl", graphs=["direct:page_text=true"], out=tmp_path / out, base_url=server.url
    )


def test_an_evaluations_replies_go_with_their_document_and_others_stay(
    server, secret, invoice, home, tmp_path
):
    evaluate(server, tmp_path, "first")
    assert "replies.sqlite" in holders(home, b"Zanzibar")
    docjury.delete_runs(*(run.run_id for run in docjury.runs() if run.document == "secret.pdf"))
    assert holders(home, b"Zanzibar") == []
    server.requests.clear()
    evaluate(server, tmp_path, "second")
    assert ["Zanzibar" in request.text for request in server.requests] == [True]


@pytest.mark.parametrize("refusal", [["--pages", "9"], ["--set", "colour=red"], ["--graph", "whale"]])
def test_a_refused_questions_document_goes_with_the_next_deletion(cli, ask, secret, home, refusal):
    assert cli("ask", secret, QUESTION, *refusal).returncode == 2
    docjury.delete_runs(ask("direct").run_id)
    assert (holders(home, b"Zanzibar"), page_store().documents()) == ([], [])


@pytest.mark.parametrize("refusal", [{"pages": "9"}, {"settings": {"colour": "red"}}])
def test_also_while_the_process_that_was_refused_lives(ask, secret, home, refusal):
    with pytest.raises(docjury.UsageError):
        ask("direct", document=secret, **refusal)
    docjury.delete_runs(ask("direct").run_id)
    assert holders(home, b"Zanzibar") == []


def test_all_leaves_nothing(server, secret, invoice, home, tmp_path, command):
    evaluate(server, tmp_path, "results")
    docjury.add_document(text_pdf(tmp_path / "unasked.pdf", [["Zanzibar", "unasked"]]))
    start = {"document": text_pdf(tmp_path / "plain.pdf", [["Zanzibar", "plain"]]), "question": "Zanzibar?"}
    direct.build(settings={"base_url": server.url}).invoke(start, {"configurable": {"thread_id": "t"}})
    (torn := home / "pages/v1" / ("0" * 31 + "1")).mkdir()
    (torn / "original").write_text("Zanzibar, whose storing a kill cut short")
    studio_folder().mkdir()
    (studio_folder() / "threads").write_text("Zanzibar")

    assert command("runs", "delete", "--all", "--older-than", "1d")[0] == 2
    code, out, _ = command("runs", "delete", "--all")
    assert (code, "Deleted 2 runs" in out, holders(home, b"Zanzibar")) == (0, True, [])
    assert [path for path in home.rglob("*") if path.is_file() and path.parent != home] == []
