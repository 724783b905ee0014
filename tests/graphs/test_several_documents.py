import base64
import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

import docjury
from docjury.documents.store import PageStore, page_store
from docjury.errors import InputError
from docjury.graphs import GRAPHS, auto
from docjury.nodes.search.follow_up import by_substitution
from tests.graphs.test_shared import THREAD, chat
from tests.long_readers import needing
from tests.samples import text_pdf
from tests.scripts import agreeing, asked

REVENUES = {
    ("Acme", 2022): "$510.00",
    ("Acme", 2023): "$640.00",
    ("Birch", 2022): "$120.00",
    ("Birch", 2023): "$170.00",
}
ACME_2023 = "What was the revenue of Acme in 2023?"


@pytest.fixture
def folder(tmp_path):
    """The files' names say nothing, and each report mentions the other company and the next year."""
    (tmp_path / "reports").mkdir()
    for at, ((company, year), revenue) in enumerate(REVENUES.items()):
        figures = [f"Revenue: {revenue}", "Acme and Birch are rivals.", f"We expect growth in {year + 1}."]
        text_pdf(tmp_path / f"reports/scan{at}.pdf", [[f"{company} Ltd", f"Annual report {year}"], figures])
    return tmp_path / "reports"


@pytest.mark.parametrize("graph", GRAPHS)
def test_evidence_names_its_document_and_its_own_page(ask, server, folder, graph):
    server.script = agreeing("$640.00")
    result = ask(graph, question=ACME_2023, document=folder)
    assert (result.status, result.evidence[0].page) == ("answered", 2)
    assert result.evidence[0].document == result.document.name == str(folder / "scan1.pdf")
    assert f"page 2 of {folder}/scan1.pdf" in result.checks[0].detail


@pytest.mark.parametrize("room", [5, 8])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (ACME_2023, "$170.00"),
        (ACME_2023, "$510.00"),
        (ACME_2023.lower(), "$170.00"),
        ("What was the revenue of Cedar in 2023?", "$640.00"),
        ("What was the revenue of Acme in 2019?", "$510.00"),
        ("What was the revenue?", "$640.00"),
        ("What was Acme's revenue in FY23?", "$510.00"),
        ("What was the revenue of Acme in 2024?", "$640.00"),
        ("what was cedar's revenue in 2023?", "$640.00"),
        ("Which had the higher revenue in 2023, Acme or Birch?", "Birch"),
        ("How many reports are there?", "3"),
    ],
)
def test_another_companys_or_years_value_is_not_answered(ask, server, folder, question, answer, room):
    server.script = agreeing(answer)
    assert ask("auto", {"limits.pages_per_prompt": room}, question, folder).status == "needs_review"


def test_a_company_that_a_report_only_mentions_does_not_own_its_figures(ask, server, folder):
    server.script, files = agreeing("$640.00"), [folder / "scan0.pdf", folder / "scan1.pdf"]
    assert ask("auto", question="What was Birch's revenue in 2023?", document=files).status == "needs_review"


@pytest.mark.parametrize(
    "question",
    ["What was Acme's Total Revenue in FY23?", "By the 10-K's P&L, what was the revenue of Acme in 2023?"],
)
def test_a_capitalised_measure_is_no_party(ask, server, folder, question):
    server.script = agreeing("$640.00")
    assert ask("auto", question=question, document=folder).status == "answered"


@pytest.mark.parametrize("graph", ["auto", "orca", "mact"])
@pytest.mark.parametrize(("is_meant", "status"), [(True, "answered"), (False, "needs_review")])
def test_the_label_judge_says_whose_document_it_is_where_a_word_is_unexplained(
    ask, server, folder, graph, is_meant, status
):
    def judge(request):
        if "folder of documents" not in request.text:
            return "Revenue"
        assert request.choices == ["Acme Ltd Annual report (scan1.pdf)", "none"] and "640" not in request.text
        return request.choices[0 if is_meant else 1]

    server.script = agreeing("$640.00") | {"label_judge": judge}
    files = [folder / "scan0.pdf", folder / "scan1.pdf"]
    result = ask(graph, question="quel est le revenue du fabricant en 2023 ?", document=files)
    assert result.status == status
    assert is_meant or "nothing shows that the question is about that document" in result.reason


def test_a_name_that_the_document_lacks_is_held_whatever_the_label_judge_says(ask, server, folder):
    server.script = agreeing("$640.00") | {"label_judge": lambda request: request.choices[0]}
    result = ask(
        "auto",
        question="Give the revenue, Cedar Ltd, 2023",
        document=[folder / "scan0.pdf", folder / "scan1.pdf"],
    )
    assert result.status == "needs_review" and 'does not mention "Cedar"' in result.reason


def test_a_total_that_leaves_a_find_out_is_not_answered(ask, server, folder):
    server.script = needing([2, 4, 6, 8], "1,150.00", scope="all") | {
        "reader": "510.00 + 640.00 = 1,150.00\nAnswer: 1,150.00"
    }
    assert (
        "nothing from 2 of the pages"
        in ask("auto", question="What do all revenues come to?", document=folder).reason
    )


def test_two_years_are_compared(ask, server, folder, tmp_path):
    server.script = agreeing() | {"reader": "640.00 - 510.00 = 130.00\nAnswer: 130.00"}
    files = [folder / "scan0.pdf", folder / "scan1.pdf"]
    result = ask("auto", question="By how much did Acme's revenue grow from 2022 to 2023?", document=files)
    assert (result.status, [one.document for one in result.operands]) == (
        "answered",
        list(map(str, files[::-1])),
    )
    docjury.show(result.run_id, html=tmp_path / "run.html")
    assert all(f"{file}: Page 2 of 2" in (tmp_path / "run.html").read_text() for file in files)


def test_one_contract_among_many_and_only_changed_files_are_read_again(ask, server, tmp_path, monkeypatch):
    def write(number, deposit):
        text_pdf(tmp_path / f"leases/{number}.pdf", [[f"Lease L-{number}"], [f"Deposit: {deposit}"]])

    (tmp_path / "leases").mkdir()
    for number in range(100, 130):
        write(number, f"${number}.50")
    server.script, events = agreeing("$127.50"), []
    question = "What is the deposit under lease L-127?"
    assert ask("auto", None, question, tmp_path / "leases", listen=events.append).status == "answered"
    assert {"type": "progress", "progress": "Indexing", "done": 30, "total": 30} in events
    write(127, "$999.00")
    server.script, added, add = agreeing("$999.00"), [], PageStore.add
    monkeypatch.setattr(
        PageStore, "add", lambda store, file, **more: added.append(file.name) or add(store, file, **more)
    )
    assert (ask("auto", None, question, tmp_path / "leases").status, added) == ("answered", ["127.pdf"])


def test_an_unreadable_file_is_named_and_stops_not_found(ask, server, folder):
    server.script = agreeing("not found")
    assert ask("auto", question="Who is the auditor?", document=folder).status == "not_found"
    (folder / "broken.pdf").write_text("No PDF")
    text_pdf(folder / "locked.pdf", [["Secret"]], password="opensesame")
    docjury.add_document(folder / "locked.pdf", password="opensesame")
    result = ask("auto", question="Who is the auditor?", document=folder)
    assert (
        result.status == "needs_review" and "broken.pdf" in result.reason and "locked.pdf" in result.notes[-1]
    )
    assert not any("Secret" in request.text for request in server.requests)


def test_deleting_the_last_run_deletes_the_documents_and_their_words(ask, server, folder, home):
    alone = ask("direct", document=folder / "scan0.pdf")
    together = ask("direct", question=ACME_2023, document=folder)
    assert docjury.delete_runs(alone.run_id).documents == 0
    assert docjury.fork(together.run_id, 1, {}).run_id and docjury.delete_runs(all=True).documents == 4
    assert page_store().documents() == []
    assert not [path for path in home.rglob("*") if path.is_file() and b"birch" in path.read_bytes().lower()]


def test_a_confined_graph_follows_no_link_out_of_a_folder(server, folder, invoice, monkeypatch):
    (folder / "link.pdf").symlink_to(invoice)
    monkeypatch.setenv("DOCJURY_ROOT", str(folder))
    graph = auto.build(settings={"base_url": server.url}, confined=True)
    result = graph.invoke({"document": ".", "question": "What is the total due?"})["result"]
    assert "leads out of the folder" in result["notes"][-1] and not result["evidence"]
    with pytest.raises(InputError, match="Only files under"):
        graph.invoke({"document": ["scan0.pdf", str(invoice)], "question": "What?"})


def test_a_follow_up_keeps_the_documents_and_the_turns(command, server, folder):
    def run(answer, *arguments):
        server.script = agreeing(answer)
        return json.loads(command("ask", *arguments, "--json", "--base-url", server.url)[1])

    first = run("$510.00", "reports", "What was the revenue of Acme in 2022?")
    second = run("$640.00", "--after", first["run_id"], "And in 2023?")
    assert (second["question"], second["understood_as"], second["status"]) == (
        "And in 2023?",
        ACME_2023,
        "answered",
    )
    third = run("$640.00", "--after", second["run_id"], "What about Birch?")
    assert (third["status"], third["understood_as"]) == ("needs_review", ACME_2023.replace("Acme", "Birch"))
    assert all(
        said in asked(server, "reader")[-1].text for said in ("in 2022?\nAnswer: $510.00", "Answer: $640.00")
    )
    assert command("ask", "--after", "nothing", "And?")[0] == command("ask", "reports/scan0.pdf")[0] == 2


@pytest.mark.parametrize(
    ("rewritten", "understood"),
    [
        ("Who audited Acme?", "Who audited Acme?"),
        ("Who audited Cedar?", None),
        ("What was the revenue?", None),
    ],
)
def test_the_model_makes_a_follow_up_whole_unless_it_strays(ask, server, folder, rewritten, understood):
    first = ask("auto", question=ACME_2023, document=folder)
    server.script["searcher"] = rewritten
    assert docjury.ask("Who audited it?", after=first.run_id).understood_as == understood


@pytest.mark.parametrize(
    ("question", "whole"),
    [
        ("And the tax?", "And the tax?"),
        ("And for Birch in 2021?", "What was the revenue of Birch in 2021?"),
        ("What is the invoice number?", "What is the invoice number?"),
    ],
)
def test_a_follow_up_is_made_whole_in_code(question, whole):
    assert by_substitution(question, ACME_2023) == whole


def test_a_chat_takes_several_files_and_follows_up(server, folder):
    graph, server.script = auto.build(InMemorySaver(), {"base_url": server.url}), agreeing("$510.00")
    files = [
        {"type": "file", "base64": base64.b64encode(path.read_bytes()).decode(), "name": path.name}
        for path in sorted(folder.iterdir())
    ]
    graph.invoke(chat("What was the revenue of Acme in 2022?", *files), THREAD)
    server.script = agreeing("$640.00")
    state = graph.invoke(chat("And in 2023?"), THREAD)
    assert state["result"]["status"] == "answered" and "scan1.pdf page 2" in state["messages"][-1].content
    graph.invoke(chat("And in 2023?", files[0]), THREAD)
    assert graph.get_state(THREAD).values["turns"] == []
