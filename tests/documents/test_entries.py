import docjury
from docjury.documents.store import page_store
from docjury.search import entries as search
from docjury.verify.questions.case import Case
from tests.samples import raw_pdf, text_at, text_pdf
from tests.scripts import INVOICE


def entries(page, question):
    case = Case(question, [page])
    return search.entries(case.names, case.asked)


def page_of(path):
    return page_store().text(docjury.add_document(path)["sha256"], 1)


def test_a_table_cell_is_looked_up_by_its_row_and_column(tmp_path):
    rows = [["Item", "2025", "2024"], ["Revenue", "910", "820"], ["Net revenue", "730", "640"]]
    cells = (
        text_at(72 + 150 * x, 700 - 18 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )
    raw_pdf(tmp_path / "table.pdf", ["".join(cells)])
    best = entries(page_of(tmp_path / "table.pdf"), "What was net revenue in 2024?")[0]
    assert (best.label, best.value) == ("Net revenue, 2024", "640")


def test_a_value_ends_at_the_next_field_and_follows_its_currency(tmp_path):
    cells = [(72, 700, "Floor: 2 Room: 14"), (72, 600, "Total"), (220, 600, "EUR"), (370, 600, "9.10")]
    raw_pdf(tmp_path / "form.pdf", ["".join(text_at(*cell) for cell in cells)])
    page = page_of(tmp_path / "form.pdf")
    values = [entries(page, f"What is the {label}?")[0].value for label in ("floor", "room", "total amount")]
    assert values == ["2", "14", "9.10"]


def test_a_quoted_label_is_found_even_if_it_is_a_small_word(tmp_path):
    text_pdf(tmp_path / "fax.pdf", [["To: Accounts", "From: Stores", *INVOICE]])
    page = page_of(tmp_path / "fax.pdf")
    assert entries(page, 'What is in the field "From"?')[0].value == "Stores"
