"""What a user adds to a table survives it, and what they edit is never overwritten."""

import csv
import shutil
import subprocess
from datetime import date

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis.strategies import lists, randoms, sampled_from, tuples
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

import docjury
from docjury.batching.saved.cells import IN_CSV
from docjury.batching.saved.formulas import Axis, Move, moved
from docjury.batching.saved.keeping import keeping_additions
from docjury.batching.saved.reading import Saved
from docjury.batching.saved.rows import fitted
from docjury.batching.tables.contents import Contents
from docjury.batching.tables.files import lay_out, writer
from docjury.batching.tables.sheets import Entry, Sheet
from docjury.errors import InputError
from docjury.schemas.loading import load_schema
from tests.extraction import bills
from tests.review.conftest import Checked
from tests.sheets.books import cells, columns, record_of, row_of

both_formats = pytest.mark.parametrize("out", ["t.xlsx", "t.csv"])


def job_of(folder, out):
    job = Checked(folder, out)
    for name in "bcd":
        job.add(name, *bills.invoice(f"00{ord(name)}"))
    return job.run()


def resave(path, change, sheet="Documents"):
    """`change` gets the rows as lists. A CSV file is saved as a German Excel does it."""
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        rows = change([list(row) for row in book[sheet].values])
        book[sheet].delete_rows(1, book[sheet].max_row)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                book[sheet].cell(number, column, value)
        return book.save(path)
    path = path if sheet == "Documents" else path.with_suffix(".line_items.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = change(list(csv.reader(file)))
    german = {"2026-03-14": "14.03.2026", "196.80": "196,8", "0098": "98"}
    with path.open("w", encoding="cp1252", newline="") as file:
        return csv.writer(file, delimiter=";").writerows(
            [german.get(one, one) for one in row] for row in rows
        )


def with_notes(rows):
    header, *below = rows
    return [
        [header[0], "Geprüft", *header[1:]],
        *([row[0], f"für {row[0][-5]}", *row[1:]] for row in below[::-1]),
    ]


def notes(job):
    return [(file[-5], note or None) for file, note in columns(job.out, "Documents", "file", "Geprüft")]


def prune(job, name):
    (job.folder / f"in/{name}.pdf").unlink()
    (job.folder / f"system0/{name}.json").unlink()
    docjury.check_batch(job.folder / "in", "invoice", [job.folder / "system0"], job.out, prune=True)


@both_formats
def test_a_column_stays_with_its_documents(tmp_path, out):
    job = job_of(tmp_path, out)
    resave(job.out, with_notes)
    job.add("a", *bills.invoice("0097"))
    job.run().correct("c", {"customer": "=Puffin"})
    assert notes(job) == [("d", "für d"), ("c", "für c"), ("b", "für b"), ("a", None)]
    assert columns(job.out, "Documents", "invoice_number")[2] == ("0098",)
    assert columns(job.out, "Documents", "customer")[1][0].endswith("=Puffin")

    prune(job, "c")
    (tmp_path / "in/d.pdf").rename(tmp_path / "in/e.pdf")
    (tmp_path / "system0/d.json").rename(tmp_path / "system0/e.json")
    assert notes(job.run()) == [("e", "für d"), ("b", "für b"), ("a", None)]
    assert columns(job.out, "Left over", "column", "value") == [("Geprüft", "für c")]
    assert (
        docjury.verify_audit(*job.review.export(tmp_path / "audit.json"), job.out, tmp_path / "in").problems
        == []
    )

    before = job.out.read_bytes()
    assert job.run().out.read_bytes() == before


@both_formats
def test_a_line_item_keeps_its_account_when_the_row_above_goes(tmp_path, out):
    job = job_of(tmp_path, out)
    resave(
        job.out,
        lambda rows: [[*row, f"no. {at}" if at else "account"] for at, row in enumerate(rows)],
        "Line items",
    )
    job.review.decide(job.id("b"), [{"action": "remove_row", "place": "line_items.1"}])
    job.correct("b", {"line_items.1.amount": "1.00"})
    assert [one for (one,) in columns(job.out, "Line items", "account")[:2]] == ["no. 2", "no. 3"]
    assert columns(job.out, "Left over", "value") == [("no. 1",)]


def edited(rows):
    rows[1][rows[0].index("total")] = 5
    return rows


@both_formats
@pytest.mark.parametrize(
    ("change", "told"),
    [
        (edited, r"row 2 \(.*d.pdf\) has '5' under total, where docjury wrote '196.80'"),
        (lambda rows: rows[:-1], "b.pdf is missing"),
        (lambda rows: [*rows, ["paper.pdf"]], r"row 5 \(paper.pdf\) was added"),
        (lambda rows: [row[:-1] for row in rows], "the column link is missing"),
    ],
)
def test_an_edit_is_named_and_stays(tmp_path, out, change, told):
    job = job_of(tmp_path, out)
    resave(job.out, lambda rows: change(with_notes(rows)))
    before = job.out.read_bytes()
    for command in (job.run, lambda: job.correct("b", {"customer": "Puffin"})):
        with pytest.raises(InputError, match=told):
            command()
    assert (job.out.read_bytes(), job.review.item(1)["decisions"]) == (before, [])


@both_formats
def test_a_table_that_was_open_during_a_decision(tmp_path, out):
    job = job_of(tmp_path, out)
    opened = job.out.read_bytes()
    job.correct("b", {"customer": "Puffin"})
    job.out.write_bytes(opened)
    resave(job.out, with_notes)
    assert columns(job.run().out, "Documents", "customer", "Geprüft")[-1] == ("Puffin", "für b")


@both_formats
def test_a_changed_schema_moves_the_columns(tmp_path, out):
    job = job_of(tmp_path, out)
    resave(job.out, with_notes)
    kept = {
        name: one
        for name, one in load_schema("invoice").fields.items()
        if name in ("vendor", "invoice_number")
    }
    job.schema = {
        "name": "invoice",
        "fields": {name: one.type for name, one in kept.items()} | {"Geprüft": "text"},
    }
    for name in "bcd":
        job.reads(name, {"invoice_number": f"00{ord(name)}"})
    assert columns(job.run().out, "Documents", "invoice_number", "Geprüft (yours)")[0] == ("00100", "für d")
    if out == "t.csv":
        assert not (tmp_path / "t.line_items.csv").exists()
    else:
        assert openpyxl.load_workbook(job.out).sheetnames == ["Documents", "Exceptions", "Summary"]


def annotated(job):
    book = openpyxl.load_workbook(job.out)
    tab = book["Documents"]
    total = next(cell.column_letter for cell in tab[1] if cell.value == "total")
    tab["BA1"] = "half"
    for row in (2, 3, 4):
        tab[f"BA{row}"] = f"={total}{row}/2"
    tab["BA6"] = "=SUM(BA2:BA5)"
    tab["A4"].fill, tab["A4"].comment = PatternFill("solid", "FFFFFF00"), Comment("Ask Acme", "clerk")
    book.create_sheet("Mine").append([f"=SUM(Documents!{total}2:{total}4)", f"=Documents!{total}4"])
    book.save(job.out)
    return total


def test_formulas_sheets_colours_and_comments_follow_their_rows(tmp_path):
    total = annotated(job := job_of(tmp_path, "t.xlsx"))
    for name in "aA":
        job.add(name * 2, *bills.invoice(name))
    prune(job.run(), "b")
    tab, mine = (openpyxl.load_workbook(job.out)[one] for one in ("Documents", "Mine"))
    assert [cell.value for cell in tab["BA"]] == [
        "half",
        None,
        None,
        f"={total}4/2",
        f"={total}5/2",
        None,
        "=SUM(BA2:BA6)",
    ]
    assert [cell.value for cell in mine[1]] == [f"=SUM(Documents!{total}2:{total}5)", f"=Documents!{total}5"]
    assert (tab["A5"].value[-5:], tab["A5"].fill.fgColor.rgb, tab["A5"].comment.text) == (
        "d.pdf",
        "FFFFFF00",
        "Ask Acme",
    )
    links = [cell for row in tab.iter_rows() for cell in row if cell.hyperlink]
    assert [cell.hyperlink.target[-5:] for cell in links] == ["A.pdf", "a.pdf", "c.pdf", "d.pdf"]


def test_what_cannot_be_kept_is_refused(tmp_path):
    job = job_of(tmp_path, "t.xlsx")
    book = openpyxl.load_workbook(job.out)
    book.create_sheet("Mine").add_chart(BarChart())
    book.save(job.out)
    with pytest.raises(InputError, match="It has a chart"):
        job.run()


@pytest.mark.parametrize(
    ("formula", "then"),
    [
        ('=IF(C4>0, "C4", Total)', '=IF(B3>0, "C4", Total)'),
        ("=$C$3+B2+Other!C4", "=#REF!+#REF!+Other!C4"),
        ("=SUM(C:C)+SUM('It''s'!C2:C4)+C9", "=SUM(B:B)+SUM('It''s'!B2:B3)+B8"),
    ],
)
def test_references_when_a_row_and_a_column_go(formula, then):
    move = Move(Axis({2: 2, 4: 3}, 2, 4, -1), Axis({1: 1, 3: 2}, 1, 3, -1))
    assert moved(formula, "It's", {"It's": move}) == then


@pytest.mark.parametrize(
    ("held", "is_an_edit"),
    [
        (["4/3/26", "5/3/26", "1.23457E+11", "Mar-26"], False),
        (["03.04.2026", "03.05.2026", "123456789012", "2026-03"], False),
        (["04/03/2026", "03/05/2026", "123456789012", "2026-03"], True),
        (["2026-04-03", "2026-05-03", "123456789013", "2026-03"], True),
    ],
)
def test_a_spreadsheets_own_spelling_is_no_edit(held, is_an_edit):
    sheet = Sheet("", list("fabcd"))
    sheet.add([], [Entry("a.pdf"), date(2026, 4, 3), date(2026, 5, 3), "123456789012", "2026-03"])
    assert bool(fitted([sheet.columns, ["a.pdf", *held]], sheet, IN_CSV).differences) == is_an_edit


def test_nor_are_spaces_accents_and_number_formats():
    sheet = Sheet("", list("fab"))
    sheet.add([], ["a.pdf", "Müller", -11.9])
    assert (
        fitted([["f ", "a", "b"], ["  "], ["a.pdf", "Mu\u0308ller", "(11.90)"]], sheet, IN_CSV).differences
        == []
    )


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@both_formats
def test_a_table_that_libreoffice_saved(tmp_path, out):
    job = job_of(tmp_path, out)
    job.correct("b", {"total": "5.00"})
    if out == "t.xlsx":
        annotated(job)
    else:
        job.out.write_text("".join(f"{line},half\n" for line in job.out.read_text().splitlines()))
    kind = (
        ["xlsx"]
        if out == "t.xlsx"
        else ["csv:Text - txt - csv (StarCalc):59,34,76", "--infilter=CSV:44,34,76"]
    )
    line = [
        "soffice",
        f"-env:UserInstallation={(tmp_path / 'office').as_uri()}",
        "--headless",
        "--convert-to",
        *kind,
    ]
    subprocess.run([*line, "--outdir", tmp_path / "saved", job.out], check=True, capture_output=True)
    shutil.copy(tmp_path / "saved" / out, job.out)
    job.add("a", *bills.invoice("0097"))
    job.run().correct("b", {"total": "196.80"})
    assert [bool(one) for (one,) in columns(job.out, "Documents", "half")[:4]] == [False, True, True, True]
    assert (
        docjury.verify_audit(*job.review.export(tmp_path / "audit.json"), job.out, tmp_path / "in").problems
        == []
    )
    if out == "t.xlsx":
        tab = openpyxl.load_workbook(job.out)["Documents"]
        assert not [cell.comment.text for cell in tab[3] if cell.comment and "5.00" in cell.comment.text]


@both_formats
@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    rounds=lists(
        tuples(lists(sampled_from("abcdef"), unique=True), randoms(use_true_random=False)), max_size=4
    )
)
def test_no_note_is_lost_or_changes_its_document(tmp_path_factory, out, rounds):
    path, schemas = (
        tmp_path_factory.mktemp("book") / out,
        {"own": load_schema({"name": "own", "fields": {"total": "money"}})},
    )

    def contents(names):
        return Contents(
            [row_of(f"{name}.pdf", record_of("own", fields=cells(total="1.50"))) for name in names], schemas
        )

    noted, gone, written = set("abc"), [], lay_out(path, contents("abc"))
    writer(path, written[path], contents("abc"))(path)
    resave(path, with_notes)
    for sorts, (names, random) in enumerate(rounds):
        if random.random() < 0.5 and sorts:
            resave(path, lambda rows, random=random: [rows[0], *random.sample(rows[1:], len(rows) - 1)])
        saved, written = Saved.read(path, path.read_bytes(), written[path]), lay_out(path, contents(names))
        assert list(saved.differences("")) == []
        for own, write in keeping_additions(path, {path: saved}, written, ".")[0].items():
            write(own)
        noted, gone = noted & set(names), [*gone, *noted - set(names)]
        held = {file[0]: note or None for file, note in columns(path, "Documents", "file", "Geprüft")}
        assert held == {name: f"für {name}" if name in noted else None for name in names}
        assert not gone or sorted(columns(path, "Left over", "value")) == [
            (f"für {one}",) for one in sorted(gone)
        ]
