"""Files without pages of their own: what their pages show, what is left out, and what is refused."""

import base64
import datetime
import io
import socket

import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from PIL import Image, ImageChops, ImageDraw, ImageFont

from docjury.documents import limits
from docjury.documents.laid_out import fonts, kinds
from docjury.documents.laid_out.number_formats import displayed
from docjury.documents.store import page_store
from docjury.documents.types import PageSize
from docjury.errors import DocumentError
from tests.documents.office import docx, paragraph, run, ubl, xlsx, zipped


def pages(name, content):
    info = page_store().add(content.encode() if isinstance(content, str) else content, name=name)
    return [page_store().text(info["sha256"], page) for page in range(1, info["pages"] + 1)]


def shown(name, content):
    """Its text and its notes."""
    (page,) = pages(name, content)
    return page.text, " ".join(page.notes)


@pytest.mark.parametrize(
    "text", ["Total due\t1,245.50", "Σύνολο Итого\t7", "סך הכל 12", "المبلغ الإجمالي 12"]
)
def test_all_ink_is_in_the_words_boxes_and_each_box_has_some(text):
    info = page_store().add(f"<pre>{text}</pre><h1>{text}</h1>".encode(), name="a.html")
    ink = ImageChops.invert(page_store().picture(info["sha256"], 1, PageSize()).convert("L"))
    ink, page = ink.point(lambda value: 255 * (value > 100)), page_store().text(info["sha256"], 1)
    assert page.text.replace(" |", "").split() == text.split() * 2
    for word in (word for row in page.rows for word in row.words):
        left, top, right, bottom = (
            round(edge * side) for edge, side in zip(word.box, ink.size * 2, strict=True)
        )
        assert ink.crop((left, top, right, bottom)).getbbox()
        ink.paste(0, (left - 2, top - 2, right + 2, bottom + 2))
    assert not ink.getbbox()


def test_a_script_without_a_font_is_refused_and_a_pictograph_is_left_out(monkeypatch):
    monkeypatch.setattr(fonts, "_system_fonts", list)
    with pytest.raises(DocumentError, match=r"no font .* \(tangut component-001\)\. Install"):
        pages("a.txt", "Total \U00018800")
    assert shown("a.txt", "Paid \uff19\u33a1 \U0001f9fe") == (
        "Paid 9m2",
        "Left out of the pages, and not read: symbols that no font has.",
    )


def test_a_file_is_laid_out_once(monkeypatch):
    first = pages("a.txt", "Total   12.00")
    monkeypatch.setattr(kinds, "lay_out", None)
    assert pages("b.txt", "Total   12.00") == first
    assert first[0].text == "Total | 12.00"


@pytest.mark.parametrize(
    "content",
    [
        b'Item,Note,Sum\nT\xc3\xbcr,"a, b","1,50"\n',
        b"Item;Note;Sum\r\nT\xfcr;a, b;1,50\r\n",
        "Item\tNote\tSum\nTür\ta, b\t1,50".encode("utf-16"),
        "\ufeffsep=|\nItem|Note|Sum\n\n\nTür|a, b|1,50".encode(),
    ],
)
def test_a_csv_file_reads_the_same_however_it_is_saved(content):
    assert shown("a.csv", content) == ("Item | Note | Sum\nTür | a, b | 1,50", "")


def test_a_long_table_repeats_its_heading_and_a_wide_one_its_first_column():
    rows = [f"row{at},b,{at}.00" for at in range(120)]
    long = [page.text.split("\n") for page in pages("a.csv", "\n".join(["March", "Name,Kind,Sum", *rows]))]
    assert [lines[0] for lines in long] == ["March", "Name | Kind | Sum", "Name | Kind | Sum"]
    assert [line for lines in long for line in lines if "row" in line] == [
        r.replace(",", " | ") for r in rows
    ]
    cells = [f"{at}000000.00" for at in range(1, 41)]
    lines = shown("b.csv", ",".join(["key", *cells]))[0].split("\n")
    assert len(lines) > 1
    assert [cell for line in lines for cell in line.removeprefix("key | ").split(" | ")] == cells


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (123456789012, "General", "123456789012"),
        (-1234.5, "General", "-1234.5"),
        (2.675, "0.00", "2.68"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (-1234.5, '"$"#,##0.00_);\\("$"#,##0.00\\)', "($1,234.50)"),
        (-1234.5, "#,##0.00;[Red]#,##0.00", "-1,234.50"),
        (-5, "#,##0.00\\ [$€-407]", "-5.00 €"),
        (0, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', "$ -"),
        (0.075, "0.0%", "7.5%"),
        (1234567, '0.0,,"M"', "1.2M"),
        (1234567, "#,##0,", "1235"),
        (1234567, "#,##0", "1,234,567"),
        (501, "00000", "00501"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (12345678, "[>=10000000]##\\,##\\,##\\,##0;##,##0", "1,23,45,678"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (0.5, "#.0#", ".5"),
        (7, ";;;", ""),
        ("a", '"No. "@', "No. a"),
        (True, "General", "TRUE"),
        (datetime.datetime(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (datetime.datetime(2026, 3, 4), "dd\\.mm\\.yyyy;@", "04.03.2026"),
        (datetime.datetime(2026, 3, 4, 15, 7), "[$-409]mmm d, yy h:mm AM/PM", "Mar 4, 26 3:07 PM"),
        (datetime.timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    ],
)
def test_a_cell_shows_its_value_as_its_format_has_it(value, code, text):
    assert displayed(value, code) == text


def test_a_workbook_shows_only_what_excel_does():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("C", "D", hidden=True)
        sheet["B2"].number_format, sheet["B4"].number_format = "#,##0.00", ";;;"
        sheet["A1"].font = sheet["A4"].font = Font(color="FFFFFF")
        sheet["A1"].fill, sheet["A2"].comment = PatternFill("solid", fgColor="003366"), Comment("secret", "")
        sheet["B5"] = '=WEBSERVICE("secret")'
        sheet.parent.create_sheet("secret").append(["secret"])
        sheet.parent["secret"].sheet_state = "veryHidden"

    rows = [["Item", "Sum", "secret", "secret"], ["Rope", 1234.5], ["secret", 1], ["secret", 99]]
    text, notes = shown("a.xlsx", xlsx(rows, hide))
    assert text == "Sheet: Sheet\nItem | Sum\nRope | 1,234.50"
    assert notes.endswith(
        ": comments, formulas that were saved without a result, hidden columns, hidden rows, hidden sheets, "
        "hidden text."
    )


def test_the_zero_of_a_program_that_cannot_calculate_is_no_result():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Sums")
        sheet.write_row(0, 0, ["Total", 0, "=2+3"])
        sheet.write_formula("D1", "=3+4", value=7)
    text, notes = shown("a.xlsx", file.getvalue())
    assert (text, "without a result" in notes) == ("Sheet: Sums\nTotal | 0 | 7", True)


def test_a_cell_in_the_far_corner_costs_nothing():
    content = xlsx([["near"]], lambda sheet: sheet.cell(2**20, 2**14, "far"))
    assert shown("a.xlsx", content)[0] == "Sheet: Sheet\nnear\nfar"


def test_a_word_document_reads_with_its_changes_accepted_and_without_what_is_hidden():
    def field(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    listed = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    cells = (f"<w:tc>{paragraph(text)}</w:tc>" for text in ("Total", "90.00"))
    content = docx(
        paragraph("Fee: ", f"<w:del>{run('secret')}</w:del>", f"<w:ins>{run('90')}</w:ins>", looks=listed),
        paragraph(
            "Due ", field("begin"), run("secret"), field("separate"), "today", field("end"), looks=listed
        ),
        paragraph(
            *(run("secret", one) for one in ("<w:vanish/>", '<w:color w:val="FFFFFF"/>', "<w:strike/>"))
        ),
        paragraph(run("secret", '<w:rStyle w:val="Heir"/>'), run("secret", '<w:sz w:val="2"/>')),
        paragraph(run("Reversed", '<w:color w:val="FFFFFF"/>'), looks='<w:shd w:fill="000000"/>'),
        paragraph('<w:r><w:commentReference/><w:footnoteReference w:id="7"/></w:r>'),
        f"<w:tbl><w:tr>{''.join(cells)}</w:tr></w:tbl>",
        '<w:sectPr><w:headerReference w:type="default" r:id="a"/>'
        '<w:headerReference w:type="first" r:id="b"/></w:sectPr>',
        links={"a": 'Target="header1.xml"', "b": 'Target="header2.xml"'},
        header1=paragraph("Letterhead"),
        header2=paragraph("secret"),
        footnotes=f'<w:footnote w:id="7">{paragraph("Net")}</w:footnote>',
        styles='<w:style w:styleId="Quiet"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Heir"><w:basedOn w:val="Quiet"/></w:style>',
        numbering='<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="upperRoman"/>'
        '<w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
    )
    text, notes = shown("a.docx", content)
    assert text == "Letterhead\nI. Fee: 90\nII. Due today\nReversed\n¹\nTotal | 90.00\n[1] | Net"
    assert notes.endswith(": comments, hidden text, text that is struck out, tracked deletions.")


def test_a_picture_in_a_file_is_drawn_and_read():
    image, file = Image.new("RGB", (600, 100), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((20, 20), "Harbour Supplies", "black", ImageFont.load_default(48))
    image.save(file, "PNG")
    picture = paragraph('<w:r><w:drawing><w:blip r:embed="a"/></w:drawing></w:r>')
    links, files = {"a": 'Target="media/a.png"'}, {"word/media/a.png": file.getvalue()}
    assert (
        shown("a.docx", docx(picture, paragraph("Paid"), links=links, files=files))[0]
        == "Harbour Supplies\nPaid"
    )
    source = base64.b64encode(file.getvalue()).decode()
    assert shown("a.html", f'<img src="data:image/png;base64,{source}">')[0] == "Harbour Supplies"


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="display:none"><b>secret</b></div>',
        "<p hidden>secret</p>",
        "<style>div > .a { visibility: hidden }</style><div><span class=a>secret</span></div>",
        "<style>@media screen { #a { display: none !important } }</style><p id=a style='display:block'>secret",
        "<style>:root { --ink: #fefefe } i { color: var(--ink) }</style><i>secret</i>",
        '<table bgcolor="navy"><tr><td><font color="#000080">secret</font></table>',
        '<table><tr style="display:none"><td>secret<td>1</table>',
        '<span style="font-size:0">secret</span>',
        '<span style="opacity:0">secret</span>',
        '<span style="color:transparent">secret</span>',
        '<div style="max-height:0;overflow:hidden">secret</div>',
        '<div style="position:absolute;left:-9999px">secret</div>',
        "<details><summary></summary>secret</details>",
    ],
)
def test_a_web_pages_hidden_text_is_left_out_and_noted(hidden):
    assert shown("a.html", f"<h1>Paid</h1>{hidden}") == (
        "Paid",
        "Left out of the pages, and not read: hidden text.",
    )


def test_a_web_page_keeps_its_tables_and_fetches_nothing():
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = f"http://127.0.0.1:{server.getsockname()[1]}/"
        text, notes = shown(
            "a.html",
            f"""<link rel=stylesheet href={link}><style>@media (max-width: 600px) {{ td {{ display: none }} }}</style>
            <script>document.write("secret")</script><img src={link}><iframe src={link}></iframe><!-- secret -->
            <div style="font-size:0;background:#000"><p style="font-size:14px;color:#fff">Re<b>ceipt</b></p></div>
            <table><tr><td><table><tr><th>Item<th>Sum<tr><td>Rope<td><s>60</s> $49<sup>95</sup></table></table>
            <div style="display:flex"><div>Total</div><div>$49.95</div></div>""",
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert text == "Receipt\nItem | Sum\nRope | $49⁹⁵\nTotal | $49.95"
    assert "pictures that it links to, style sheets that it links to" in notes


def test_other_xml_is_its_names_and_values():
    xml = '<order id="7"><shipTo><cityName>Kiel</cityName></shipTo><total unit="EUR">12.50</total></order>'
    assert shown("a.xml", xml)[0].split("\n") == [
        *("order", "id | 7", "order › ship To", "city Name | Kiel", "order", "total | 12.50 | unit: EUR")
    ]


@pytest.mark.parametrize(
    ("code", "title"), [(380, "Invoice"), (381, "Credit note"), (389, "Self-billed invoice")]
)
def test_an_einvoices_page_says_what_it_is_and_all_that_it_states(code, title):
    text, _ = shown("a.xml", ubl(code=code))
    assert text.startswith(f"{title}\n")
    assert {f"Type code: | {code}", "Total: | 119.00", "Note | Deliver to the north gate"} <= set(
        text.split("\n")
    )


_ENTITIES = '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;</a>'
_SHEET = "xl/worksheets/sheet1.xml"
_REFUSED = {
    "entities.xml": (_ENTITIES, "declares entities"),
    "entities.docx": (zipped({"word/document.xml": _ENTITIES}), "declares entities"),
    "entities.xlsx": (
        zipped({"xl/workbook.xml": _ENTITIES, "[Content_Types].xml": _ENTITIES}),
        "XML entities",
    ),
    "large.docx": (zipped({"word/document.xml": " " * 2**21}), "unpacks to more than the limit"),
    "merged.xlsx": (
        zipped({"xl/workbook.xml": "", _SHEET: '<mergeCell ref="A1:ZZ99999"/>'}),
        "more cells than",
    ),
    "cut.docx": (docx(paragraph("Paid"))[:-30], "truncated or damaged"),
    "cut.xml": (ubl()[:-30], "XML is damaged"),
    "nan.xml": (ubl(total="NaN"), "'NaN' for a number"),
    "deep.xml": ("<a>" * 5000 + "</a>" * 5000, "nested too deeply"),
    "deep.html": ("<div>" * 5000, "nested too deeply"),
    "long.txt": ("line\n" * 300, "limit of 3 pages"),
    "binary.txt": (bytes(range(256)), "not text"),
    "unseen.html": ("<p hidden>a", "nothing to see. It has only hidden text"),
    "sign-in.pdf": ("<html>Sign in</html>", "a web page under another type's name"),
}


@pytest.mark.parametrize("name", _REFUSED)
def test_what_cannot_be_laid_out_is_refused_with_the_cause_and_not_stored(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED", 2**22)
    monkeypatch.setattr(limits, "MAX_LAID_OUT_PAGES", 3)
    content, cause = _REFUSED[name]
    with pytest.raises(DocumentError, match=f"Cannot read {name}: .*{cause}"):
        pages(name, content)
    assert not page_store().documents()


@pytest.mark.parametrize("delimiter", ";\t|")
def test_a_csv_invoice_is_not_split_at_its_decimal_commas(delimiter):
    lines = ["Weber GbR", "Kai 3, Hamburg", "Item;Count;Price;Sum", "Logo;1;1.500,00;1.500,00"]
    lines += ["Net;1.500,00", "Tax;285,00", "Total;1.785,00 EUR", "Bank, Berlin"]
    text, _ = shown("a.csv", "\n".join(lines).replace(";", delimiter))
    assert "Total | 1.785,00 EUR" in text
