import hashlib
import json
from pathlib import Path

import openpyxl
import pytest

import docjury
from docjury.batching.documents import Document
from docjury.batching.reading_files import Pairing
from docjury.documents.store import page_store
from tests.batching.invoices import read_table
from tests.check.conftest import LINES, TRUE, save
from tests.extraction import bills
from tests.leftovers import holders


@pytest.fixture
def stock(tmp_path, monkeypatch):
    """Writes invoices to `in`, and their right readings to `gpt`."""
    monkeypatch.chdir(tmp_path)

    def write(*names, **options):
        for name in names:
            lines, record = bills.invoice(f"HS-{sum(name.encode())}")
            bills.pdf(tmp_path / f"in/{name}.pdf", lines, **options)
            save(tmp_path / f"gpt/{name}.json", record)

    return write


def edit(path, to=None, **values):
    save(Path(to or path), json.loads(Path(path).read_text()) | values)


@pytest.mark.parametrize(
    ("roots", "documents", "files", "pairs"),
    [
        ("in", "in/a.pdf in/sub/a.pdf", "a.json sub/a.json", "a.json sub/a.json"),
        ("in", "in/a.pdf in/sub/a.pdf", "a.json", "a.json -"),
        ("in", "in/sub/a.pdf in/v1.2.pdf", "a.JSON v1.2.json v1.json", "a.JSON v1.2.json"),
        ("in", "in/x/a.pdf in/y/a.pdf", "a.json", "? ?"),
        ("in", "in/a.pdf in/a.png", "a.json", "? ?"),
        ("in", "in/a.pdf in/a.png", "a.json a.png.json", "a.json a.png.json"),
        ("jan feb", "jan/1.pdf feb/1.pdf", "1.json", "? ?"),
        ("jan feb", "jan/1.pdf feb/1.pdf", "feb/1.json jan/1.json", "jan/1.json feb/1.json"),
        ("in", "in/a.pdf", "other/a.json", "-"),
        ("in", "in/caf\u00e9.pdf", "cafe\u0301.json", "cafe\u0301.json"),
        ("in", "in/m.eml/a.pdf in/n.eml/a.pdf", "m.eml/a.json n.json", "m.eml/a.json n.json"),
        ("in", "in/m.eml/a.pdf in/m.eml/b.pdf", "m.json", "? ?"),
    ],
)
def test_each_document_gets_its_own_reading(tmp_path, monkeypatch, roots, documents, files, pairs):
    monkeypatch.chdir(tmp_path)
    for root in roots.split():
        Path(root).mkdir()
    found = [Document(file, "", ".eml/" in file) for file in documents.split()]
    pairing = Pairing(Path(), list(map(Path, files.split())), found, list(map(Path, roots.split())))
    got = [str(pairing.files.get(one.file, "?" if one.file in pairing.shared else "-")) for one in found]
    assert got == pairs.split()


def test_a_files_trouble_costs_no_other_file(stock, command):
    stock("good", "sub/good", "unread", "broken", "torn", "juror")
    Path("gpt/unread.json").rename("gpt/orphan.json")
    Path("gpt/broken.json").write_text("{")
    Path("in/torn.pdf").write_text("no PDF")
    edit("gpt/good.json", "gemini/good.json", customer="Harbour Supply Ltd")
    Path("gemini/juror.json").write_text("I cannot read this.")
    code, out, _ = command("check", "in", "--schema", "invoice", "--readings", "gpt", "--readings", "gemini")
    lines = {line["file"]: line for line in map(json.loads, out.splitlines())}
    assert code == 1 and len(lines) == 7
    for file, status, cause in [
        ("in/unread.pdf", "failed", "there is no gpt/unread.json"),
        ("in/broken.pdf", "failed", "gpt/broken.json: its JSON is cut off"),
        ("in/torn.pdf", "failed", "in/torn.pdf"),
        ("in/juror.pdf", "needs_review", "gemini/juror.json: it is not JSON"),
        ("gpt/orphan.json", "skipped", "no document"),
    ]:
        assert lines[file]["status"] == status and cause in (lines[file]["error"] or lines[file]["reason"])
    assert "Another reader, gemini, gave" in lines["in/good.pdf"]["fields"]["customer"]["reason"]
    for file in ("in/sub/good.pdf", "in/juror.pdf"):
        assert lines[file]["fields"]["total"]["status"] == "answered"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in --readings gpt --readings ./gpt/", "no witness for itself"),
        ("in --readings gpt/a.json", "Give a folder"),
        ("in --readings nowhere", "no file or folder of readings"),
        ("in --readings in", "no readings in in"),
        ("in/a.pdf --readings in/b.pdf", "Cannot use the reading in/b.pdf"),
        ("in --readings gpt --locale xx", "no known locale"),
        ("in --readings gpt --pages 0", "age"),
    ],
)
def test_bad_usage_is_refused_before_any_work(stock, command, arguments, cause):
    stock("a", "b")
    code, out, errors = command("check", *arguments.split(), "--schema", "invoice", "--out", "out.csv")
    assert (code, out, list(Path().glob("out.*"))) == (2, "", []) and cause in errors


def test_readings_may_lie_beside_their_documents(bill, command):
    save(bill.with_suffix(".json"), TRUE)
    code, out, _ = command("check", ".", "--schema", "invoice", "--readings", ".")
    assert (code, json.loads(out)["file"]) == (0, "bill.pdf")


def test_one_named_document_gives_one_line(stock, command):
    stock("a", "b")
    code, out, errors = command("check", "in/a.pdf", "--schema", "invoice", "--readings", "gpt")
    assert (code, json.loads(out)["file"]) == (0, "in/a.pdf") and "gpt/b.json" in errors


def test_a_rerun_does_only_what_changed(stock):
    def run(*readings, schema="invoice", paths="in", **options):
        return docjury.check_batch(paths, schema, ["gpt", *readings], "out.csv", report=False, **options)

    stock("a", "b", "c")
    assert (run().kept, run().kept) == (0, 3)
    edit("gpt/a.json", total="1.00")
    assert run().kept == 2 and read_table(Path("out.csv"))[0]["total"] == "1.00"
    edit("gpt/b.json", "gemini/b.json")
    assert run("gemini").kept == 2
    bills.pdf(Path("in/c.pdf"), LINES)
    assert run("gemini").kept == 2
    assert (run(paths="in/a.pdf").outdated, run("gemini").kept) == (0, 3)
    Path("gpt/a.json").unlink()
    assert run("gemini").failed == 1
    assert read_table(Path("out.csv"))[0]["outdated"] == "readings changed"
    assert run("gemini", locale="en_GB").kept == 0
    assert run("gemini", locale="en_GB", schema={"name": "invoice", "fields": {"total": "money"}}).kept == 0


def test_review_sign_off_and_the_audit_trail(stock, command):
    stock("a", "b")
    edit("gpt/a.json", total="198.60")
    code, out, _ = command("check", "in", "--schema", "invoice", "--readings", "gpt", "--out", "out.xlsx")
    assert code == 0 and "2 files in out.xlsx" in out and "198.60" in Path("out.html").read_text()
    review = docjury.open_review("out.xlsx")
    assert review.queue()["items"][0]["file"] == "in/a.pdf"
    assert command("correct", "out.xlsx", "in/a.pdf", "total=196.80", "--by", "Kim")[0] == 0
    assert docjury.check_batch("in", "invoice", "gpt", "out.xlsx").kept == 2
    header, first, _ = openpyxl.load_workbook("out.xlsx")["Documents"].values
    assert (first[header.index("total")], first[header.index("reviewed_by")]) == (196.8, "Kim")
    assert docjury.check("in/a.pdf", "invoice", "gpt/a.json").fields["total"].status == "reviewed"
    review.draw_sample(3)
    assert review.sign_off()["sample"]["population"] > 3
    trail = json.loads("".join(review.audit_trail()))
    (reading,) = trail["rows"][0]["records"][0]["readings"]
    digest = hashlib.sha256(Path("gpt/a.json").read_bytes()).hexdigest()
    assert (reading["reader"], reading["file"], reading["sha256"]) == ("gpt", "gpt/a.json", digest)
    assert trail["commands"][0]["graph"] == "check"


def test_sealing_and_deleting_reach_all_that_is_stored(stock, home):
    stock("a", "b", password="open")
    docjury.check_batch("in", "invoice", "gpt", "out.csv", password="open")
    docjury.correct("out.csv", "in/a.pdf", {"customer": "Tern Ferries"}, password="open")
    assert not holders(home, b"Tern", b"196.8")
    docjury.check_batch("in/a.pdf", "invoice", "gpt", "out.csv", password="open", prune=True)
    assert len(page_store().documents()) == 1 and "out.csv.progress" not in holders(Path(), b"HS-98")
    docjury.check("in/b.pdf", "invoice", "gpt/b.json", password="open")
    assert docjury.delete_runs(all=True).documents == 2 and not page_store().documents()
