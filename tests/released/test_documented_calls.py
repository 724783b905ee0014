"""Programs that follow 0.1.0's or 0.2.0's docs still run, and the names that they may use are still there."""

import json
import shutil
from datetime import date
from decimal import Decimal
from functools import reduce
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

import docjury
from docjury import graphs
from docjury.graphs import mact, orca
from docjury.prompts import Prompts
from tests.extraction import bills
from tests.released import views
from tests.scripts import QUESTION, TOTAL, asked

NAMES, NAMES_0_2 = (
    json.loads(Path(__file__).with_name(f"names-{release}.json").read_text())
    for release in ("0.1.0", "0.2.0")
)
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, server):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "invoices").mkdir()
    shutil.copy(EXAMPLES / "invoice.pdf", tmp_path / "invoices")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCJURY_BASE_URL", server.url)


@pytest.mark.parametrize("name", NAMES["nodes"])
def test_nodes_and_state_keys_keep_their_names(name):
    graph = dict(mact.build().get_subgraphs())[name] if name == "plan_path" else graphs.named(name)
    assert set(NAMES["nodes"][name].split()) <= set(graph.get_graph().nodes)
    assert set(NAMES["state"][name].split()) <= set(graph.channels)


@pytest.mark.parametrize("name", NAMES_0_2["nodes"])
def test_the_nodes_of_0_2_keep_their_names(name):
    assert set(NAMES_0_2["nodes"][name].split()) <= set(graphs.compiled(name).get_graph().nodes)


def test_keywords_options_and_routes_keep_their_names():
    for kind, now in views.ways_in().items():
        for name, words in NAMES_0_2[kind].items():
            assert set(words.split()) <= set(now[name].split()), name


@pytest.mark.parametrize("names", [NAMES, NAMES_0_2], ids=["0.1.0", "0.2.0"])
def test_prompts_settings_and_functions_keep_their_names(names):
    for name, placeholders in names["prompts"].items():
        Prompts().replace(name, " ".join(f"{{{each}}}" for each in placeholders.split()))
    settings = docjury.show(docjury.ask("examples/invoice.pdf", QUESTION).run_id).settings
    for key in set(names["settings"].split()) - {
        "trust_agreement",
        "auto.trust_labels",
    }:  # See the changelog.
        *groups, last = key.split(".")
        assert last in reduce(dict.get, groups, settings), key
    assert [name for name in names["python"].split() if not hasattr(docjury, name)] == []


def test_python(server, monkeypatch):
    result = docjury.ask("examples/invoice.pdf", QUESTION, graph="orca", settings={"orca.lite": True})
    assert (result.answer, result.status, len(result.evidence[0].box)) == (TOTAL, "answered", 4)
    assert [step.node for step in docjury.steps(result.run_id)] == result.path
    assert docjury.show(result.run_id, html="run.html").step(2).state["thinker_answer"] == TOTAL
    assert docjury.resume(result.run_id) == result
    fork = docjury.fork(result.run_id, 4, {"findings.0.answer": "1,245.50"})
    assert [run.run_id for run in docjury.runs()] == [fork.run_id, result.run_id]
    assert docjury.delete_runs(fork.run_id, older_than="30d").runs == [fork.run_id]

    graph = orca.build(checkpointer=InMemorySaver(), settings={"orca.debate_turns": 2})
    start = {"document": docjury.add_document("examples/invoice.pdf"), "question": QUESTION}
    assert graph.invoke(start, {"configurable": {"thread_id": "invoice"}})["result"]["answer"] == TOTAL

    done = docjury.batch("invoices/", {"total": {"question": QUESTION, "type": "money"}}, out="rows.jsonl")
    assert (done.counts, done.report.name, next(iter(done))["value"]) == (
        {"answered": 1},
        "rows.html",
        1245.5,
    )
    summary = docjury.evaluate("examples/eval.jsonl", graphs=["direct"], out="results", limit=1)
    assert summary["graphs"]["direct"]["score"] == 100

    monkeypatch.setattr("docjury.nodes.mact.tools._registered", {})

    @docjury.tool
    def vat(net: float, rate: float = 0.2) -> float:
        """The value-added tax on a net amount."""
        return round(net * rate, 2)

    docjury.ask("examples/invoice.pdf", QUESTION, graph="mact")
    assert "vat(net: number, rate: number)" in asked(server, "executor")[0].text


def test_commands(command):
    def output(line, *more):
        code, out, err = command(*line.split(), *more)
        assert code == 0, err
        return out

    asking = "ask examples/invoice.pdf --graph orca --pages 1 --profile laptop --set mact.plans=1 --json"
    run_id = json.loads(output(asking, QUESTION))["run_id"]
    assert run_id in output("runs --limit 1 --json")
    assert "thinker" in output(f"show {run_id} --step 2")
    assert TOTAL in output(f"resume {run_id}")
    assert TOTAL in output(f"fork {run_id} --step 4 --edit run_settings.orca.debate=false")
    assert "6 rows" in output("batch invoices/ --questions examples/questions.csv --out a.csv --graph direct")
    assert "100.0" in output("eval examples/eval.jsonl --limit 1 --graph direct:page_text=true --out results")
    assert "Deleted 1 run" in output(f"runs delete {run_id}")


class Invoice(BaseModel):
    invoice_number: str
    date: date
    total: Decimal


def test_extraction_and_review_in_python(server):
    lines, server.script["extractor"] = bills.invoice()
    record = docjury.extract(bills.pdf(Path("bill.pdf"), lines), Invoice)
    assert record.parsed == Invoice(invoice_number="HS-2041", date=date(2026, 3, 14), total=Decimal("196.80"))
    assert (record.fields["total"].status, record.fields["total"].evidence[0].page) == ("answered", 1)

    by_code = {"settings": {"extract.model": False}}
    records = docjury.extract_all("examples/march.pdf", "invoice", **by_code)
    assert (len(records), records[1].pages, records[1].status) == (3, [2], "needs_review")
    with pytest.raises(docjury.UsageError, match="3 documents"):
        docjury.extract("examples/march.pdf", "invoice", **by_code)

    docjury.extract_batch("examples/march.pdf", "invoice", "march.xlsx", **by_code)
    values = {"total": "231.60", "iban": None, "vendor": ...}
    fields = docjury.correct("march.xlsx", "march.pdf", values, page=2)[1]["fields"]
    assert [fields[name]["status"] for name in values] == ["reviewed"] * 3
    review = docjury.open_review("march.xlsx")
    first = review.queue(everything=True)["items"][0]
    review.decide(first["id"], [{"action": "confirm", "place": "total"}])
    review.write()
    documents = views.sheets("march.xlsx")["Documents"]
    assert (documents[1]["total"], bool(documents[0]["reviewed_by"])) == (231.6, True)


def test_extraction_and_review_by_command(command):
    def output(line):
        code, out, err = command(*line.split())
        assert code == 0, err
        return out

    Path("mine.yaml").write_text(output("schema invoice"))
    extract = "extract examples/march.pdf --schema mine.yaml --set extract.model=false"
    assert [json.loads(line)["pages"][0] for line in output(extract).splitlines()][:2] == [1, 2]
    output(f"{extract} --out march.csv --prune --no-report")
    output("correct march.csv march.pdf --page 2 total=231.60 --note Agreed --by clerk")
    assert "231.60" in Path("march.csv").read_text() and Path("march.line_items.csv").is_file()
    assert json.loads(output("export march.csv labels"))["fields"] == {"total": "231.60"}
    assert json.loads(output("export march.csv audit"))["rows"][0]["decisions"][0]["note"] == "Agreed"
    assert "Deleted 2 run" in output("runs delete --all")


def test_follow_ups_and_http(server):
    first = docjury.ask("examples/invoice.pdf", QUESTION)
    assert docjury.ask(None, QUESTION, after=first.run_id).document.sha256 == first.document.sha256
    with views.app_at(server) as api:
        files = {"file": ("invoice.pdf", Path("examples/invoice.pdf").read_bytes())}
        result = api.post("/api/ask", data={"question": QUESTION}, files=files).json()
        assert (result["answer"], result["status"]) == (TOTAL, "answered")
        assert api.get(f"/api/runs/{result['run_id']}").json()["result"]["answer"] == TOTAL
        assert api.get(f"/api/pages/{result['document']['sha256']}/1").headers["content-type"] == "image/jpeg"
