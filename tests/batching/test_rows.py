import pytest

import docjury
from docjury.batching.questions import Question
from docjury.batching.rows import answered_row
from docjury.batching.tables.csv_files import cell
from tests.batching.invoices import read_table
from tests.samples import text_pdf
from tests.scripted_server import ScriptedServer
from tests.scripts import INVOICE, agreeing


@pytest.mark.parametrize(
    "text", ["=1+1", "+SUM(A1)", "@A1", "-1+cmd|' /C calc'!A0", " =1", "\t=1", "＝1", "-A1"]
)
def test_no_cell_runs_as_a_formula(text):
    assert cell(text).startswith("'")


def test_nor_where_semicolons_separate_cells():
    assert cell("a;=1+1; -5") == "a;'=1+1; -5"


def test_numbers_stay_numbers():
    figures = ["-5", "-1,245.50", "-$5.25", "-.5", "-12%"]
    assert list(map(cell, figures)) == figures
    assert list(map(cell, [-12.5, 1e-7, 0, None, False])) == ["-12.5", "0.0000001", "0", "", "false"]


@pytest.fixture
def row_for(tmp_path):
    def run(kind, reply, *pages, **options):
        text_pdf(tmp_path / "report.pdf", [[*INVOICE[:2], *lines] for lines in pages])
        question = {"name": "result", "question": "What is the result?", "type": kind}
        with ScriptedServer(agreeing(reply)) as server:
            (row,) = docjury.batch(
                tmp_path / "report.pdf",
                [question],
                tmp_path / "out.csv",
                base_url=server.url,
                report=False,
                **options,
            )
        return row

    return run


def test_a_row_has_the_cells_value_currency_and_scale(row_for, tmp_path):
    row = row_for("money", "(5,070)", ["(In millions of euros)", "Result: (5,070)"])
    assert (row["status"], row["value"], type(row["value"])) == ("answered", -5_070_000_000, int)
    (written,) = read_table(tmp_path / "out.csv")
    assert (written["value"], written["currency"], written["scale"]) == ("-5070000000", "EUR", "1000000")


def test_the_locale_settles_a_date(tmp_path):
    text_pdf(tmp_path / "letter.pdf", [[*INVOICE[:2], "Sent: 04/09/2025"]])
    with ScriptedServer(agreeing("04/09/2025")) as server:
        result = docjury.ask(tmp_path / "letter.pdf", "When was it sent?", base_url=server.url)
    rows = [answered_row(Question("sent", result.question, "date"), result, name) for name in (None, "en_GB")]
    assert [(row.status, row.value) for row in rows] == [
        ("needs_review", None),
        ("answered", "2025-09-04"),
    ]


def test_an_answer_gets_the_pages_minus_and_one_that_the_page_contradicts_has_no_value(row_for):
    row = row_for("money", "1,200.00", ["Result: 1,200.00-"])
    assert (row["status"], row["answer"], row["value"], row["basis"]) == (
        "answered",
        "1,200.00-",
        -1200,
        "label",
    )
    row = row_for("money", "-1,300.00", ["Result: 1,300.00"])
    assert (row["status"], row["value"]) == ("needs_review", None) and "another sign" in row["reason"]


def test_a_heading_on_an_unread_page_before_is_noticed(row_for):
    row = row_for("money", "$507", ["(In millions)", "Sales: $900"], ["Result: $507"], pages="2")
    assert (row["status"], row["value"]) == ("needs_review", None) and "In millions" in row["reason"]


def test_a_number_that_a_float_would_round_is_text(row_for):
    digits = "0.12345678901234567891"
    assert row_for("number", digits, [f"Result: {digits}"])["value"] == digits


def test_an_answer_that_is_not_on_the_page_has_no_value(row_for):
    row = row_for("money", "$9,999.00", ["Result: $1,245.50"])
    assert (row["answer"], row["status"], row["value"], row["currency"]) == (
        "$9,999.00",
        "needs_review",
        None,
        None,
    )


@pytest.mark.parametrize(("locale", "currency"), [(None, "$"), ("en_CA", "CAD")])
def test_a_row_without_the_tables_mark_has_its_currency(row_for, locale, currency):
    row = row_for("money", "300.00", ["Revenue\t$5,070.00", "Result\t300.00"], locale=locale)
    assert (row["value"], row["currency"]) == (300, currency)
