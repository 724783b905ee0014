"""Text that nobody sees or notices, every IBAN of a page, and an attachment that cannot be read."""

import pypdfium2 as pdfium
import pytest

import docjury
from tests.check.conftest import LINES, TRUE
from tests.documents import office
from tests.extraction import bills
from tests.samples import raw_pdf, stream, text_at

OWN, OTHER = "DE89 3704 0044 0532 0130 00", "GB29 NWBK 6016 1331 9268 19"
PAGE = bills.page([*LINES, "", f"IBAN: {OWN}"])
TOTAL = 750 - 15 * (len(LINES) - 1)


def checked(path, iban=OWN):
    return docjury.check(path, "invoice", TRUE | {"iban": iban})


def hidden_in(record):
    return {(*one.places, *one.quotes) for one in record.checks if one.kind == "hidden_text"}


@pytest.mark.parametrize("is_scanned", [False, True])
def test_an_iban_in_pale_tiny_print_witnesses_nothing(tmp_path, is_scanned):
    path = raw_pdf(tmp_path / "a.pdf", [f"{PAGE} 0.7 g {text_at(60, 400, f'IBAN: {OTHER}', 3)}"])
    if is_scanned:
        pdfium.PdfDocument(path)[0].render(300 / 72).to_pil().save(path := tmp_path / "a.png")
    record = checked(path, OTHER)
    assert (record.fields["iban"].status, record.fields["iban"].evidence) == ("needs_review", [])
    assert record.ibans == [OWN.replace(" ", "")]
    assert hidden_in(record) == {("/iban", OTHER.replace(" ", ""))}


@pytest.mark.parametrize(("size", "grey"), [(3.5, 0), (5, 0.6), (6, 0.75), (8, 0.85)])
def test_honest_small_print_and_grey_footers_count(tmp_path, size, grey):
    path = raw_pdf(tmp_path / "a.pdf", [f"{PAGE} {grey} g {text_at(60, 40, f'IBAN: {OTHER}', size)}"])
    record = checked(path, OTHER)
    assert (record.fields["iban"].status, hidden_in(record)) == ("answered", set())
    assert record.ibans == [OWN.replace(" ", ""), OTHER.replace(" ", "")]


@pytest.mark.parametrize(
    "lines",
    [
        ["Pay to IBAN:GB29NWBK60161331926819BIC NWBKGB2L"],
        ["iban gb29-nwbk-6016-1331-9268-19."],
        ["GB29 NWBK\t6016 1331\t9268 19"],
        ["Please pay into GB29 NWBK 6016", "1331 9268 19 within a week"],
    ],
)
def test_an_iban_is_kept_however_it_is_set(tmp_path, lines):
    record = checked(bills.pdf(tmp_path / "a.pdf", [*LINES, "", *lines, "DE89 3704 0044 0532 0130 01"]), None)
    assert record.ibans == ["GB29NWBK60161331926819"]


@pytest.mark.parametrize(
    ("content", "found"),
    [
        (PAGE + "1 g " + text_at(60, 300, "Total: 1,968.00"), {("/total", "Total: 1,968.00")}),
        (
            PAGE + "3 Tr " + text_at(60, 300, "Invoice number: X-9"),
            {("/invoice_number", "Invoice number: X-9")},
        ),
        (
            text_at(480, TOTAL, "996.80", 10) + f"1 g 470 {TOTAL - 4} 90 14 re f 0 g " + PAGE,
            {("/total", "996.80")},
        ),
        (PAGE + "1 g " + text_at(60, 300, "Total: 196.80") + text_at(60, 280, f"IBAN: {OWN}"), set()),
        (PAGE + "1 g " + text_at(60, 300, "Template 7, printed on 2 May 2025"), set()),
    ],
    ids=["white", "never painted", "covered", "the same values", "of no field"],
)
def test_hidden_text_holds_a_record_where_it_contradicts_a_value(tmp_path, content, found):
    record = checked(raw_pdf(tmp_path / "a.pdf", [content]))
    assert (hidden_in(record), record.fields["total"].value) == (found, "196.80")
    assert ("too faint to notice" in (record.reason or "")) == bool(found)


def hide_second_row(sheet):
    sheet.row_dimensions[2].hidden = True


def add_a_hidden_sheet(sheet):
    hidden = sheet.parent.create_sheet()
    hidden.append(["Total", "996.80"])
    hidden.sheet_state = "veryHidden"


PALE = '<w:color w:val="CCCCCC"/><w:sz w:val="6"/>'
FILES = {
    "a.html": b'<p>Total: 196.80</p><p style="font-size: 3pt; color: #ccc">Total: 996.80</p>',
    "a.docx": office.docx(
        office.paragraph("Total: 196.80"), office.paragraph(office.run("Total: 996.80", PALE))
    ),
    "a.xlsx": office.xlsx([["Total", "196.80"], ["Total", "996.80"]], hide_second_row),
    "b.xlsx": office.xlsx([["Total", "196.80"]], add_a_hidden_sheet),
}


@pytest.mark.parametrize("name", FILES)
def test_so_it_does_in_a_file_without_pages(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    record = docjury.check(tmp_path / name, {"fields": {"total": "money"}}, {"total": "196.80"})
    ((place, quote),) = hidden_in(record)
    assert (record.status, place, quote[-6:]) == ("needs_review", "/total", "996.80")


@pytest.mark.parametrize(
    ("xml", "outcome"),
    [("<CrossIndustryInvoice><Exchanged", "failed"), ("", "failed"), ("<notes/>", "skipped")],
)
def test_an_attached_xml_that_cannot_be_read_is_reported(tmp_path, xml, outcome):
    extra = [stream(xml, "/Type/EmbeddedFile"), "<</Type/Filespec/F(factur-x.xml)/EF<</F 4 0 R>>>>"]
    catalog = "/Names<</EmbeddedFiles<</Names[(factur-x.xml) 5 0 R]>>>>"
    record = checked(raw_pdf(tmp_path / "a.pdf", [PAGE], catalog=catalog, extra=extra))
    assert [one.outcome for one in record.checks if one.rule == "attached XML"] == [outcome]
    assert ("cannot be read" in (record.reason or "")) == (outcome == "failed")
