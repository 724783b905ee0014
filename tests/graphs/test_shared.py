"""What holds for every graph."""

import asyncio
import base64
import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

import docjury
from docjury.errors import InputError
from docjury.graphs import GRAPHS, direct, named, orca
from tests.samples import text_pdf
from tests.scripted_server import Fail, Many, Say
from tests.scripts import INVOICE, QUESTION, SUBTOTAL, TOTAL, agreeing, asked, debating, says

THREAD = {"configurable": {"thread_id": "t"}}
OVERFLOW = Fail(400, "This model's maximum context length is 32768 tokens")


@pytest.fixture
def report(tmp_path):
    pages = [[f"Chapter {number} says what total is due"] for number in range(20)]
    pages[13] = ["Amount owed: $1,245.50", "total"]
    text_pdf(tmp_path / "report.pdf", pages)
    return tmp_path / "report.pdf"


@pytest.mark.parametrize("name", GRAPHS)
def test_plain_graphs_run_both_ways_with_state_of_plain_json(name, server, invoice, monkeypatch):
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)
    start = {"document": str(invoice), "question": QUESTION}
    with SqliteSaver.from_conn_string(":memory:") as saver:
        (graph := named(name, saver)).invoke(start, THREAD)
        state = graph.get_state(THREAD).values
    assert json.loads(json.dumps(state))["result"]["answer"] == state["answer"] == TOTAL
    assert asyncio.run(named(name).ainvoke(start))["result"]["status"] == "answered"


async def test_ask_works_inside_a_running_loop(ask, server, invoice):
    assert (
        ask("direct").answer
        == (await docjury.aask(invoice.read_bytes(), QUESTION, base_url=server.url)).answer
    )


def test_direct_gets_the_image_alone_unless_asked(ask, server):
    ask("direct")
    ask("direct", {"page_text": True})
    assert [(request.images, "HS-2041" in request.text) for request in server.requests] == [
        (1, False),
        (1, True),
    ]


def test_vote_takes_the_majority_of_normalised_answers_from_one_request(ask, server):
    server.script["reader"] = Many([SUBTOTAL, SUBTOTAL, TOTAL, "1245.5", "1,245.50."])
    result = ask("vote")
    assert (result.answer, result.status, result.usage.calls) == (TOTAL, "answered", 1)
    server.script["reader"] = Many([SUBTOTAL, TOTAL, TOTAL, "7", Say(TOTAL, finish="length")])
    assert ask("vote").status == "needs_review"


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("answer", ["$1,284.50", "Acme Corporation"])
def test_an_answer_that_is_not_on_the_page_is_never_answered(ask, server, name, answer):
    server.script = agreeing(answer)
    result = ask(name)
    assert (result.answer, result.status, result.support, result.evidence) == (
        answer,
        "needs_review",
        "none",
        [],
    )


@pytest.mark.parametrize("name", GRAPHS)
def test_a_field_that_the_document_lacks_is_not_found(ask, server, name):
    server.script = agreeing("Not found.")
    result = ask(name, question="What is the VAT number?")
    assert (result.answer, result.status) == (None, "not_found")


@pytest.mark.parametrize("name", GRAPHS)
def test_a_value_by_the_questions_very_words_is_never_not_found(ask, server, name):
    server.script = agreeing("Not found.")
    result = ask(name, question="What is the total due?")
    assert (result.answer, result.status) == (None, "needs_review")
    assert "1,245.50" in result.rival.quote


@pytest.mark.parametrize("line", ["Fax number:", "Fax number: -"])
def test_a_field_left_blank_is_not_found(ask, server, tmp_path, line):
    text_pdf(tmp_path / "form.pdf", [[line, "Phone number: 555 0101", "Thank you"]])
    server.script = agreeing("Not found.")
    result = ask("auto", document=tmp_path / "form.pdf", question="What is the fax number?")
    assert result.status == "not_found"


def test_a_printed_not_available_is_a_value(ask, server, tmp_path):
    text_pdf(tmp_path / "form.pdf", [["Fax number: Not available"]])
    server.script["reader"] = "Not available"
    assert (
        ask("auto", question="What is the fax number?", document=tmp_path / "form.pdf").status == "answered"
    )


def test_a_count_is_seen_and_is_not_answered_on_one_models_word(ask, server):
    server.script = agreeing("6")
    results = [ask(graph, question="How many lines are there?") for graph in ("direct", "vote", "orca")]
    assert {(result.status, result.support) for result in results} == {("needs_review", "visual")}


@pytest.mark.parametrize("reply", [Say("Answer: $1,2", finish="length"), "", "Answer:", "total due " * 80])
def test_an_unusable_reply_is_retried_once_and_is_never_an_answer(ask, server, reply):
    server.script["reader"] = reply
    result = ask("direct")
    assert (result.answer, result.status, len(server.requests)) == (None, "needs_review", 2)
    server.script["reader"] = [reply, TOTAL]
    assert ask("direct").answer == TOTAL


def test_overflow_sends_less_and_says_so(ask, server, report):
    server.script["thinker"] = lambda request: OVERFLOW if request.images > 2 else says(TOTAL)
    result = ask("orca", document=report)
    assert "A prompt was too long" in result.notes[0]
    assert len(result.document.pages_read) == 2
    assert [request.images for request in server.requests] == [0, 5, 2, 2, 2, 2]


def test_a_prompt_that_never_fits_ends_for_review(ask, server):
    server.script["reader"] = OVERFLOW
    result = ask("direct")
    assert (result.status, result.document.pages_read) == ("needs_review", [])


@pytest.mark.parametrize(("name", "calls"), [("orca", 5), ("mact", 9), ("auto", 2)])
def test_a_spent_budget_of_calls_ends_with_the_best_answer(ask, server, name, calls):
    server.script = debating("continue") | {"reader": "Answer: Acme"}
    result = ask(name, {"budget.calls": calls})
    assert (result.status, bool(result.answer)) == ("needs_review", True)
    assert "budget" in result.reason
    assert result.usage.calls == len(server.requests) <= calls


@pytest.mark.parametrize("name", GRAPHS)
def test_a_spent_budget_of_seconds_is_never_not_found(ask, server, name):
    server.delay = 5
    result = ask(name, {"budget.seconds": 0.2})
    assert (result.status, result.reason) == (
        "needs_review",
        "The budget of 0.2 seconds is spent. Raise budget.seconds to allow more.",
    )


@pytest.mark.parametrize("name", GRAPHS)
def test_later_pages_are_read_when_the_first_lack_the_answer(ask, server, report, name):
    def reply(request):
        return f"Answer: {TOTAL}" if TOTAL in request.text else "Answer: not found"

    server.script |= dict.fromkeys(("reader", "thinker", "specialist", "executor", "answerer"), reply)
    result = ask(
        name,
        {"page_text": True, "orca.lite": True, "limits.pages_per_prompt": 2},
        document=report,
        pages="11-15",
    )
    assert (result.answer, result.evidence[0].page, result.document.pages_read) == (
        TOTAL,
        14,
        [11, 12, 13, 14, 15],
    )


def test_the_search_for_pages_is_bounded(ask, server, report):
    server.script["reader"] = "not found"
    result = ask("direct", document=report)
    assert (result.status, len(result.document.pages_read), result.usage.calls) == ("needs_review", 15, 3)
    assert "Only 15 of 20 pages were read. To read the rest, set search.sweep=true" in result.reason


def test_a_second_question_on_a_thread_starts_clean(server, invoice):
    graph = orca.build(InMemorySaver(), {"base_url": server.url})
    server.script = debating("thesis")
    graph.invoke(
        {"document": invoice, "question": "One?", "settings": {"orca.sanity_checker": False}}, THREAD
    )
    server.script = agreeing()
    graph.invoke({"question": QUESTION}, THREAD)
    state = graph.get_state(THREAD).values
    assert state["path"] == ["load", "thinker", "router", "table_specialist", "sanity_checker", "cite"]
    assert (state["debate"], len(state["readings"]), state["usage"]["calls"]) == ([], 2, 4)


def chat(text, *blocks):
    return {"messages": [{"role": "user", "content": [{"type": "text", "text": text}, *blocks]}]}


@pytest.mark.parametrize(
    "block",
    [
        lambda data: {
            "type": "file",
            "data": data,
            "mimeType": "application/pdf",
            "metadata": {"filename": "a"},
        },
        lambda data: {"type": "file", "base64": data, "mime_type": "application/pdf"},
        lambda data: {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{data}"}},
        lambda data: {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}},
        lambda data: {"type": "image_url", "image_url": f"data:image/png;base64,{data}"},
    ],
)
def test_a_chat_goes_on_after_a_bad_upload(server, invoice, block):
    graph, data = (
        direct.build(InMemorySaver(), {"base_url": server.url}),
        base64.b64encode(invoice.read_bytes()).decode(),
    )
    with pytest.raises(InputError):
        graph.invoke(chat("First?", block("AAAA")), THREAD)
    with pytest.raises(InputError, match="no document"):
        graph.invoke(chat("Second?"), THREAD)
    state = graph.invoke(chat(QUESTION, block(data)), THREAD)
    assert TOTAL in state["messages"][-1].content
    assert data not in repr(state)
    assert graph.invoke(chat("And the tax?"), THREAD)["result"]["question"] == "And the tax?"


def test_a_link_is_never_fetched(server):
    with pytest.raises(InputError, match="Links are not fetched"):
        direct.build(settings={"base_url": server.url}).invoke(
            chat("What?", {"type": "image", "url": server.url})
        )


def test_a_confined_graph_keeps_to_its_folder_and_its_server(server, invoice, tmp_path, monkeypatch):
    (root := tmp_path / "root").mkdir()
    (root / "link.pdf").symlink_to(invoice)
    text_pdf(root / "own.pdf", [INVOICE])
    monkeypatch.setenv("DOCJURY_ROOT", str(root))
    graph = direct.build(settings={"base_url": server.url}, confined=True)
    for document in (str(invoice), "../invoice.pdf", "link.pdf"):
        with pytest.raises(InputError, match="Only files under"):
            graph.invoke({"document": document, "question": QUESTION})
    for settings in ({"base_url": server.url}, {"mact.tools": ["string:capwords"]}):
        with pytest.raises(InputError, match="only be set"):
            graph.invoke({"document": "own.pdf", "question": QUESTION, "settings": settings})
    assert graph.invoke({"document": "own.pdf", "question": QUESTION})["answer"] == TOTAL


def test_a_password_is_never_stored(ask, home, tmp_path):
    text_pdf(tmp_path / "locked.pdf", [INVOICE], password="opensesame")
    assert ask("orca", document=tmp_path / "locked.pdf", password="opensesame").status == "answered"
    assert not [path for path in home.rglob("*") if path.is_file() and b"opensesame" in path.read_bytes()]


def test_steps_hold_each_state_and_its_calls(ask, server):
    result = ask("orca")
    steps = docjury.steps(result.run_id)
    assert [step.node for step in steps] == result.path
    assert (steps[1].changed["thinker_answer"], steps[1].state["expert_answer"]) == (TOTAL, None)
    assert steps[1].calls[0]["reply"]["candidates"][0]["text"] == says(TOTAL)
    assert len(asked(server, "thinker")) == len(steps[1].calls) == 1


def test_a_chat_reply_opens_with_its_doubt(server, invoice):
    server.script["reader"] = "$9,999.00"
    state = direct.build(settings={"base_url": server.url}).invoke({"document": invoice, **chat(QUESTION)})
    lines = [line.strip() for line in state["messages"][-1].content.splitlines()]
    assert lines[:3] == [
        f"In doubt, and needs review: {state['result']['reason']}",
        "",
        "Unconfirmed answer: $9,999.00",
    ]
