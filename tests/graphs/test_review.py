"""A doubt as an interrupt."""

import datetime
import hashlib
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from typer.testing import CliRunner

import docjury
from docjury.cli import app
from docjury.documents.store import page_store
from docjury.graphs import GRAPHS, direct, extract
from tests.extraction.records import LINES, TRUE
from tests.graphs.test_nesting import THREAD, around
from tests.samples import text_pdf
from tests.scripts import INVOICE, QUESTION, TOTAL, agreeing

WRONG = "$9,999.00"
OTHER = {"configurable": {"thread_id": "other"}}


@pytest.fixture(autouse=True)
def misreading(server, monkeypatch):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    server.script = agreeing(WRONG)


@pytest.fixture
def start(invoice):
    return {"document": str(invoice), "question": QUESTION}


@pytest.fixture
def paused(start):
    graph = direct.build(InMemorySaver(), review=True)
    assert asked(graph.invoke(start, THREAD))["value"] == WRONG
    return graph


def asked(state):
    (only,) = state["__interrupt__"]
    return only.value


def resumed(graph, value, thread=THREAD):
    return graph.invoke(Command(resume=value), thread)


@pytest.mark.parametrize("name", GRAPHS)
async def test_a_doubt_pauses_and_a_value_decides_it(name, start, server):
    graph = import_module(f"docjury.graphs.{name}").build(InMemorySaver(), review=True)
    state = await graph.ainvoke(start, THREAD)
    doubt, calls = asked(state), len(server.requests)
    assert (doubt["value"], doubt["reason"]) == (WRONG, state["result"]["reason"]) and doubt["reason"]
    state = await graph.ainvoke(Command(resume=TOTAL), THREAD)
    result = docjury.Result.model_validate(state["result"])
    assert "__interrupt__" not in state and len(server.requests) == calls
    assert (state["answer"], result.status, result.path[-2:]) == (TOTAL, "reviewed", ["cite", "review"])
    assert TOTAL in result.evidence[0].quote and result.reviewed_by


def test_without_a_doubt_or_without_review_nothing_pauses(start, server):
    assert "__interrupt__" not in direct.build(InMemorySaver()).invoke(start, THREAD)
    assert "__interrupt__" in direct.build(InMemorySaver()).invoke(start, THREAD, context={"review": True})
    server.script = agreeing()
    state = direct.build(InMemorySaver(), review=True).invoke(start, THREAD)
    assert "__interrupt__" not in state and state["result"]["status"] == "answered"


def test_the_interrupt_has_the_evidence(start, server):
    server.script = agreeing("$1,132.27")
    doubt = asked(direct.build(InMemorySaver(), review=True).invoke(start, THREAD))
    assert "1,132.27" in doubt["evidence"][0]["quote"] and TOTAL in doubt["rival"]["quote"]


@pytest.mark.parametrize(
    ("value", "answer", "status"),
    [
        (True, WRONG, "reviewed"),
        (WRONG, WRONG, "reviewed"),
        (12, "12", "reviewed"),
        (datetime.date(2026, 3, 14), "2026-03-14", "reviewed"),
        ({"value": "yes"}, "yes", "reviewed"),
        ({"value": None}, None, "reviewed"),
        (False, WRONG, "needs_review"),
    ],
)
def test_each_kind_of_reply(paused, value, answer, status):
    state = resumed(paused, value)
    assert (state["answer"], state["result"]["status"], "__interrupt__" in state) == (answer, status, False)


def test_a_bad_reply_asks_again(paused):
    for bad in (["a list"], {"total": "1"}, " ", {"value": "1", "by": 7}, float("nan"), "yes", "Approved."):
        doubt = asked(resumed(paused, bad))
        assert doubt["problem"] and doubt["value"] == WRONG
    assert resumed(paused, TOTAL)["answer"] == TOTAL


def test_yes_is_a_value_where_no_was_read(start, server):
    server.script = agreeing("No")
    graph = direct.build(InMemorySaver(), review=True)
    assert asked(graph.invoke(start | {"question": "Is it stamped?"}, THREAD))["value"] == "No"
    assert resumed(graph, "Yes")["answer"] == "Yes"


@pytest.mark.parametrize(("typed", "holder"), [("$77.00", "second.pdf"), ("$88.00", None)])
def test_a_corrected_answer_names_no_file_that_lacks_it(tmp_path, server, typed, holder):
    text_pdf(first := tmp_path / "first.pdf", [INVOICE])
    text_pdf(second := tmp_path / "second.pdf", [["Kestrel Couriers", "Total due: $77.00"]])
    server.script = agreeing(TOTAL)
    graph = direct.build(InMemorySaver(), review=True)
    start = {"document": [first, second], "question": "What is the total due to Kestrel?"}
    assert asked(graph.invoke(start, THREAD))["document"].endswith("first.pdf")
    document = docjury.Result.model_validate(resumed(graph, typed)["result"]).document
    assert document.name.endswith(holder) if holder else document.pages == 2

    renamed = [second.rename(tmp_path / "a.pdf"), first]
    again = graph.invoke(start | {"document": renamed}, OTHER)
    asked_later = docjury.ask(renamed, start["question"], graph="direct")
    assert (again["answer"], asked_later.answer, asked_later.status) == (typed, typed, "reviewed")
    assert [(Path(one.document).name, one.page) for one in asked_later.evidence] == [("a.pdf", 1)] * bool(
        holder
    )

    docjury.delete_runs(all=True)
    (one,) = docjury.thread_audit(THREAD["configurable"]["thread_id"])["decisions"]
    assert (one["old"]["answer"], one["new"]["answer"], one["question"]) == (TOTAL, typed, start["question"])
    assert {file["sha256"] for file in one["files"]} == {
        hashlib.sha256(file.read_bytes()).hexdigest() for file in renamed
    }
    assert [(Path(place["document"]).name, place["page"]) for place in one["old"]["evidence"]] == [
        ("first.pdf", 1)
    ]


def test_a_later_question_gets_the_persons_answer(paused, invoice, server):
    resumed(paused, {"value": "$5.00", "by": "Clerk"})
    server.script = agreeing()
    result = docjury.ask(invoice, QUESTION)
    assert (result.answer, result.status, result.reviewed_by) == ("$5.00", "reviewed", "Clerk")
    assert docjury.show(result.run_id).result.answer == TOTAL
    assert docjury.ask(invoice, QUESTION, pages="1").answer == TOTAL
    printed = CliRunner().invoke(app, ["ask", str(invoice), QUESTION]).stdout
    assert "$5.00" in printed and "Clerk" in printed


def test_it_gets_what_was_decided_in_a_batch_under_a_type(invoice, tmp_path):
    docjury.batch(
        invoice,
        {"total": {"question": QUESTION, "type": "money"}},
        out := tmp_path / "out.csv",
        graph="direct",
    )
    docjury.correct(out, "invoice.pdf", {"total": "3300.00"})
    assert docjury.ask(invoice, QUESTION, graph="direct").answer == "3300.00"


def test_a_threads_trail_marks_only_what_was_taken_back_as_undone(paused, invoice, tmp_path):
    resumed(paused, {"value": "$5.00", "by": "Clerk"})
    docjury.batch([invoice], [QUESTION], out := tmp_path / "out.csv", graph="direct")
    docjury.correct(out, "invoice.pdf", {"undo": ...}, by="Clerk")
    made = docjury.thread_audit(THREAD["configurable"]["thread_id"])["decisions"]
    assert [(one["action"], one["undone"]) for one in made] == [("correct", True), ("undo", False)]


def test_a_threads_audit_trail_has_the_decisions_that_it_went_by(paused, start):
    resumed(paused, {"value": "$5.00", "by": "Clerk"})
    paused.invoke(start, OTHER)
    (one,) = json.loads(CliRunner().invoke(app, ["export", "other", "audit", "--thread"]).stdout)["decisions"]
    assert (one["by"], one["new"]["answer"], one["out"]) == (
        "Clerk",
        "$5.00",
        f"thread {THREAD['configurable']['thread_id']}",
    )
    with pytest.raises(docjury.UsageError, match="Nobody has decided"):
        docjury.thread_audit("third")


def test_reopening_replaces_a_mistaken_decision(start):
    graph, start = direct.build(InMemorySaver(), review=True), start | {"pages": "1"}
    graph.invoke(start, THREAD)
    resumed(graph, "$5.00")
    assert asked(graph.invoke(start, OTHER, context={"reopen": True}))["value"] == "$5.00"
    assert "__interrupt__" not in resumed(graph, TOTAL, OTHER)
    state = graph.invoke(start, THREAD)
    assert (state["answer"], "__interrupt__" in state) == (TOTAL, False)


def test_the_decision_is_in_the_audit_trail_and_is_not_asked_twice(paused, start, invoice, tmp_path):
    resumed(paused, {"value": TOTAL, "by": "Clerk", "note": "Seen on the page"})
    again = paused.invoke(start, OTHER)
    assert (again["answer"], again["result"]["reviewed_by"], "__interrupt__" in again) == (
        TOTAL,
        "Clerk",
        False,
    )

    docjury.batch([invoice], [QUESTION], out := tmp_path / "out.csv", graph="direct")
    (row,) = json.loads("".join(docjury.open_review(out).audit_trail()))["rows"]
    (one,) = row["decisions"]
    assert (row["answer"], one["by"], one["note"], one["state"]) == (
        TOTAL,
        "Clerk",
        "Seen on the page",
        "applied",
    )


def test_a_decision_made_meanwhile_is_shown_before_it_is_replaced(paused, start):
    paused.invoke(start, OTHER)
    resumed(paused, TOTAL, OTHER)
    doubt = asked(resumed(paused, "$5.00"))
    assert doubt["value"] == TOTAL and "meanwhile" in doubt["problem"]
    assert resumed(paused, "$5.00")["answer"] == "$5.00"


def test_a_decision_holds_only_for_the_pages_that_were_asked(tmp_path):
    text_pdf(first := tmp_path / "first.pdf", [["Cover"], INVOICE])
    text_pdf(second := tmp_path / "second.pdf", [["Letter"]])
    graph = direct.build(InMemorySaver(), review=True)
    for number, scope in enumerate([{"document": [second, first]}, {"pages": "2"}, {"pages": "1-2"}, {}]):
        thread = {"configurable": {"thread_id": number}}
        assert asked(graph.invoke({"document": first, "question": QUESTION, **scope}, thread))
        state = resumed(graph, TOTAL, thread)
        assert (state["answer"], state["result"]["question"]) == (TOTAL, QUESTION)
        assert [(one["page"], TOTAL in one["quote"]) for one in state["result"]["evidence"]] == [(2, True)]


def test_it_pauses_a_parent_and_answers_a_chat(start):
    parent = around(direct.build(review=True))
    assert asked(parent.invoke(start | {"status": "mine"}, THREAD))["value"] == WRONG
    assert asked(resumed(parent, ["bad"]))["problem"]
    state = resumed(parent, {"value": TOTAL, "by": "Clerk"})
    assert (state["answer"], state["status"]) == (TOTAL, "mine")

    chat = {"document": start["document"], "messages": [("user", QUESTION)]}
    reply = direct.build(InMemorySaver(), review=True).invoke(chat, THREAD)["messages"][-1].content
    assert reply.split()[:4] == [TOTAL, "reviewed", "by", "Clerk"]


def test_another_process_resumes_it(start, tmp_path):
    with SqliteSaver.from_conn_string(path := str(tmp_path / "mine.sqlite")) as saver:
        assert asked(direct.build(saver, review=True).invoke(start, THREAD))
    program = f"""
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from docjury.graphs import direct
with SqliteSaver.from_conn_string({path!r}) as saver:
    result = direct.build(saver, review=True).invoke(Command(resume={TOTAL!r}), {THREAD})["result"]
print(result["status"], result["answer"])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == f"reviewed {TOTAL}\n", done.stderr


@pytest.fixture
def extraction(server, tmp_path):
    def begin(pages, reading, schema="invoice"):
        text_pdf(file := tmp_path / "bills.pdf", pages)
        server.script["extractor"] = reading
        graph = extract.build(InMemorySaver(), {"extract.corrections": 0}, review=True)
        return graph, graph.invoke({"document": str(file), "schema": schema}, THREAD)

    return begin


def test_a_record_is_one_interrupt_and_is_judged_again(extraction, tmp_path):
    graph, state = extraction([LINES], TRUE | {"total": "169.80", "invoice_number": "XY-1"})
    doubt = asked(state)
    assert doubt["value"].items() >= {"total": "169.80", "invoice_number": "XY-1"}.items()
    assert doubt["reasons"]["total"] and doubt["failed_checks"] and doubt["pages"] == [1]
    for bad, problem in (
        ("196.80", "Name the field"),
        ({"sum": 1}, "no field"),
        ({"total": "much"}, "no money"),
    ):
        assert problem in asked(resumed(graph, bad))["problem"]

    state = resumed(graph, {"value": {"total": 196.8, "invoice_number": "HS-2041"}, "by": "Clerk"})
    (record,) = state["records"]
    assert "__interrupt__" not in state and state["result"]["records"] == [record]
    assert (record["status"], record["data"]["total"], record["reviewed_by"]) == ("reviewed", 196.8, "Clerk")

    docjury.extract_batch([tmp_path / "bills.pdf"], "invoice", out := tmp_path / "out.jsonl")
    (row,) = json.loads("".join(docjury.open_review(out).audit_trail()))["rows"]
    assert [(one["field"], one["by"], one["state"]) for one in row["decisions"]] == [
        ("total", "Clerk", "applied"),
        ("invoice_number", "Clerk", "applied"),
    ]


def test_each_doubtful_document_pauses_once(extraction):
    pages = [[line.replace("HS-2041", f"HS-204{number}") for line in LINES] for number in (1, 2, 3)]
    graph, state = extraction(pages, TRUE | {"total": "169.80"})
    for page, reply in enumerate((True, False, {"invoice_number": "HS-2043"}), 1):
        assert asked(state)["pages"] == [page]
        state = resumed(graph, reply)
    assert "__interrupt__" not in state
    assert [record["status"] for record in state["records"]] == ["reviewed", "needs_review", "needs_review"]
    assert state["records"][2]["fields"]["invoice_number"]["status"] == "reviewed"


def test_a_record_can_be_reopened(extraction, tmp_path):
    graph, _ = extraction([LINES], TRUE | {"total": "169.80"})
    assert resumed(graph, True)["records"][0]["status"] == "reviewed"
    start = {"document": str(tmp_path / "bills.pdf"), "schema": "invoice"}
    assert asked(graph.invoke(start, OTHER, context={"reopen": True}))["pages"] == [1]
    assert resumed(graph, {"total": "196.80"}, OTHER)["records"][0]["data"]["total"] == 196.8


def test_true_means_yes_for_a_yes_or_no_field(extraction):
    graph, state = extraction([["Berth: 12"]], {"paid": False}, {"fields": {"paid": "yesno"}})
    assert list(asked(state)["value"]) == ["paid"]
    assert resumed(graph, {"paid": True})["records"][0]["data"] == {"paid": True}


def test_a_document_that_no_model_could_read_can_be_filled_in(extraction):
    graph, state = extraction([LINES], "I cannot read this.")
    assert asked(state)["failed_checks"]
    (record,) = resumed(graph, asked(state)["value"] | {"total": "196.80", "accept_check": True})["records"]
    assert (record["data"]["total"], record["fields"]["total"]["status"]) == (196.8, "reviewed")


def test_a_document_given_another_schema_is_read_so_the_next_time(extraction, server, tmp_path):
    server.script["sorter"] = "invoice"
    graph, state = extraction([LINES], TRUE | {"total": "169.80"}, None)
    assert asked(state)["schema"] == "invoice"
    assert resumed(graph, {"schema": "receipt"})["records"][0]["status"] == "needs_review"
    assert graph.invoke({"document": str(tmp_path / "bills.pdf")}, OTHER)["records"][0]["schema"] == "receipt"


def test_a_spent_budget_is_a_doubt_too(start):
    graph = import_module("docjury.graphs.mact").build(InMemorySaver(), {"budget.calls": 1}, review=True)
    doubt = asked(graph.invoke(start, THREAD))
    assert doubt["value"] is None and "budget" in doubt["reason"]
    assert resumed(graph, TOTAL)["result"]["status"] == "reviewed"


def test_a_decision_on_a_locked_pdf_is_sealed(tmp_path, home):
    text_pdf(file := tmp_path / "locked.pdf", [INVOICE], password="opensesame")
    graph = direct.build(InMemorySaver(), review=True)
    graph.invoke(
        {"document": docjury.add_document(file, password="opensesame"), "question": QUESTION}, THREAD
    )
    assert resumed(graph, TOTAL)["result"]["status"] == "reviewed"
    assert b"1,245.50" not in (home / "decisions.sqlite").read_bytes()

    page_store().passwords.clear()
    thread = THREAD["configurable"]["thread_id"]
    with pytest.raises(docjury.UsageError, match="password"):
        docjury.thread_audit(thread, password="wrong")
    assert docjury.thread_audit(thread, password="opensesame")["decisions"][0]["new"]["answer"] == TOTAL
