"""Make store-0.2.0.tar.xz and names-0.2.0.json. It runs only in a checkout of release 0.2.0, with that release
installed and this folder copied over its own:

    cd CHECKOUT && python -m tests.released.make_store_0_2

The documents are drawn by the tests, and the replies come from their scripted server.
"""

import contextlib
import json
import os
import shutil
import tarfile
from pathlib import Path

import docjury
from docjury import graphs
from docjury.plumbing.layers import dotted
from docjury.prompts import Prompts, _placeholders
from tests.extraction import bills
from tests.released import views
from tests.samples import text_pdf
from tests.scripted_server import Fail, ScriptedServer
from tests.scripts import INVOICE, QUESTION, SUBTOTAL, TOTAL, agreeing, debating
from tests.web.conftest import started, until

HERE = Path(__file__).resolve().parent
FOLDER = Path("/tmp/docjury-0.2.0")  # Decisions record their output's path, so the name says nothing.
SMALL = "[limits]\npage_pixels = 120000\n"
BATCH = {"total": {"question": QUESTION, "type": "money"}, "again": "How much is due in total?"}
OWN_SCHEMA = """\
name: slip
number: invoice_number
fields:
  invoice_number: {type: code, required: true}
  subtotal: money
  vat: {type: money, like: tax}
  total: {type: money, labels: [grand total], description: With tax}
tables:
  goods:
    columns: {description: text, amount: {type: money, required: true}}
rules:
  - subtotal + vat = total
  - sum(goods.amount) = subtotal
"""
BY_CODE = {"extract.model": False}


def reading(server, *bill, **more):
    lines, server.script["extractor"] = bills.invoice(*bill, **more)
    return lines


def make_runs(server):
    text_pdf("invoice.pdf", [INVOICE])
    text_pdf("sealed.pdf", [INVOICE], password="sesame")
    runs = {"auto": docjury.ask("invoice.pdf", QUESTION).run_id}
    runs["follow-up"] = docjury.ask(None, "And in total?", after=runs["auto"], graph="direct").run_id
    runs["sealed"] = docjury.ask("sealed.pdf", QUESTION, graph="direct", password="sesame").run_id
    server.script = debating("thesis")
    runs["debate"] = docjury.ask("invoice.pdf", QUESTION, graph="orca").run_id
    server.script = agreeing()
    bills.pdf(Path("month/right.pdf"), reading(server, "HS-1"))
    runs["extraction"] = docjury.extract("month/right.pdf", "invoice").run_id
    server.script["extractor"] = Fail(400)
    with contextlib.suppress(RuntimeError):
        docjury.extract("month/right.pdf", "invoice")
    return runs | {"stopped extraction": docjury.runs()[0].run_id}


def make_batch(server):
    server.script["reader"] = f"Answer: {SUBTOTAL}"
    docjury.batch("invoice.pdf", BATCH, out="answers.csv", graph="direct", report=False)
    docjury.correct("answers.csv", "invoice.pdf", {"total": TOTAL}, by="clerk")


def sign_off(out):
    """One of the sample's three values is checked."""
    review = docjury.open_review(out)
    review.draw_sample(3, by="auditor")
    drawn = review.sign_off()["sample"]["values"][0]
    change = {"action": "confirm", "record": drawn["record"], "place": drawn["place"]}
    review.decide(drawn["item"], [change], by="auditor")
    review.write()


def make_extractions(server):
    def extract(path, schema="invoice", out="month.xlsx", **options):
        docjury.extract_batch(path, schema, out, report=False, **options)

    def correct(file, values, out="month.xlsx", **options):
        docjury.correct(out, file, values, by="clerk", **options)

    Path("month/torn.pdf").write_text("No PDF")
    extract("month/torn.pdf")
    for name, number, more in (
        ("right", "HS-1", {}),
        ("wrong", "HS-2", {"total": "199.80"}),
        ("docket", "K-771", {"number_label": "Docket"}),
    ):
        lines = reading(server, number, **more)
        server.script["extractor"] |= {"invoice_number": None} if name == "docket" else {}
        extract(bills.pdf(Path(f"month/{name}.pdf"), lines))
    extract("month")
    correct("wrong.pdf", {"total": "196.80", "vendor": ..., "customer": None}, note="Agreed by phone")
    correct("right.pdf", {"line_items.1": None, "line_items.2.quantity": 11})
    correct("right.pdf", {"line_items.3.description": "Rope", "line_items.3.amount": "50.00"})
    correct("docket.pdf", {"invoice_number": "K-771", "duplicate_of": "right.pdf"})
    review = docjury.open_review("month.xlsx")
    (docket,) = (one["id"] for one in review.queue(everything=True)["items"] if "docket" in one["file"])
    review.decide(docket, [{"action": "undo"}], by="clerk")
    sign_off("month.xlsx")

    Path("slip.yaml").write_text(OWN_SCHEMA)
    two = bills.pdf(Path("two.pdf"), bills.invoice("HS-3")[0], bills.invoice("HS-4", total="200.00")[0])
    extract(two, "slip.yaml", "slips.jsonl", settings=BY_CODE)
    correct("two.pdf", {"split": "1,2"}, "slips.jsonl")
    review = docjury.open_review("slips.jsonl")
    checks = [check["outcome"] for check in review.item(1)["records"][1]["checks"]]
    review.decide(1, [{"action": "accept_check", "record": 1, "check": checks.index("failed")}], by="clerk")
    review.write()

    lines = reading(server, "ZQ-77", total="911.11", vendor="Quiet Clinic Ltd")
    extract(bills.pdf(Path("locked.pdf"), lines, password="sesame"), out="locked.jsonl", password="sesame")
    values = {"total": "196.80", "customer": "Hushed Patient"}
    correct("locked.pdf", values, "locked.jsonl", note="Told in confidence")
    sign_off("locked.jsonl")


def make_job(server, api):
    bills.pdf(Path("upload/april.pdf"), reading(server, "AP-5", total="777.70", vendor="April Sails Ltd"))
    job = started(api, Path("upload"), schema="invoice")
    assert until(api, job)["state"] == "finished"
    changes = [{"action": "correct", "place": "total", "text": "196.80"}]
    body = {"version": api.get(f"{job}/items/1").json()["version"], "changes": changes, "by": "clerk"}
    api.post(f"{job}/items/1/decisions", json=body).raise_for_status()
    api.post(f"{job}/sample", json={"size": 2, "by": "auditor"}).raise_for_status()
    shutil.rmtree("upload")
    return job.rpartition("/")[2]


def names(run_id):
    built = {name: graphs.compiled(name) for name in (*graphs.GRAPHS, "extract")}
    return {
        "python": " ".join(sorted(docjury.__all__)),
        **views.ways_in(),
        "nodes": {
            name: " ".join(node for node in graph.get_graph().nodes if node[0] != "_")
            for name, graph in built.items()
        },
        "prompts": {
            name: " ".join(sorted(_placeholders(text))) for name, text in Prompts().templates.items()
        },
        "settings": " ".join(dotted(docjury.show(run_id).settings)),
    }


def anonymous(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return None if entry.name.endswith(".starting") else entry


def main():
    assert docjury.__version__ == "0.2.0"
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    os.chdir(FOLDER)
    Path("docjury.toml").write_text(SMALL)
    with ScriptedServer(agreeing()) as server:
        os.environ.update(DOCJURY_HOME=str(FOLDER / "home"), DOCJURY_BASE_URL=server.url)
        runs = make_runs(server)
        make_batch(server)
        make_extractions(server)
        with views.app_at(server) as api:
            job = make_job(server, api)
            shown = {"job": views.of_job(api, job)}
    shown["runs"] = {name: docjury.show(run_id).as_json() for name, run_id in runs.items()}
    shown["listed"] = {run.run_id: run.status for run in docjury.runs()}
    outputs = ("answers.csv", "month.xlsx", "slips.jsonl", "locked.jsonl")
    shown["outputs"] = {out: views.of_output(out) for out in outputs}
    Path("shown.json").write_text(json.dumps(shown))
    (HERE / "names-0.2.0.json").write_text(json.dumps(names(runs["auto"]), indent=1) + "\n")
    with tarfile.open(HERE / "store-0.2.0.tar.xz", "w:xz") as file:
        file.add(".", filter=anonymous)


if __name__ == "__main__":
    main()
