"""E-invoices as XML alone, mails' own texts and a folder of every kind, through each way in."""

import json
import socket
from email.message import EmailMessage

import pytest

import docjury
from docjury.documents.finding import find
from docjury.documents.mail import read_mail
from docjury.documents.store import page_store
from docjury.service.documents import Upload, add_document, add_upload, add_uploads
from tests.documents.office import docx, paragraph, tag, ubl, xlsx


@pytest.fixture
def stopped():
    """The address of a server that is gone."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def mail(text="Please find it attached.", **attached):
    message = EmailMessage()
    message["From"], message["Subject"] = "billing@example.com", "March <b>"
    message.set_content(text)
    for name, content in attached.items():
        message.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return bytes(message)


@pytest.mark.parametrize(
    ("xml", "total"),
    [
        (ubl(), 119),
        (ubl(code=389), 119),
        (ubl(code=381), -119),
        (ubl("CreditNote", 381), -119),
        (ubl(code=384, sign="-"), -119),
    ],
    ids=["invoice", "self-billed", "type 381", "credit note", "negative invoice"],
)
@pytest.mark.parametrize("locale", [None, "de_DE"])
def test_an_xml_invoice_needs_no_server_and_every_value_is_boxed(xml, total, locale, stopped):
    record = docjury.extract(xml, "invoice", base_url=stopped, locale=locale)
    assert (record.status, record.usage.calls) == ("answered", 0)
    assert (record.data["total"], record.data["date"]) == (total, "2026-03-04")
    assert [row["amount"] for row in record.data["line_items"]] == [50 * total / 119] * 2
    assert all(cell.evidence for _, cell in record.cells() if cell.value is not None)


@pytest.mark.parametrize(
    "xml",
    [
        ubl(total="120.00"),
        ubl(price="13.50"),
        ubl("CreditNote", 381, total="120.00"),
        ubl(code=381, sign="-"),
    ],
    ids=["total", "line", "a credit note's total", "a credit note that would be a charge"],
)
def test_an_xml_invoice_whose_own_sums_are_wrong_is_held(xml, stopped):
    record = docjury.extract(xml, "invoice", base_url=stopped)
    assert record.status == "needs_review"
    assert any(check.outcome == "failed" for check in record.checks)


@pytest.mark.parametrize(("is_charge", "price"), [("false", "15"), ("true", "10")])
def test_a_lines_own_allowance_or_charge_is_no_mistake(is_charge, price, stopped):
    adjustment = tag("AllowanceCharge", tag("ChargeIndicator", is_charge), tag("Amount", 10))
    assert (
        docjury.extract(ubl(price=price, adjustment=adjustment), "invoice", base_url=stopped).status
        == "answered"
    )


@pytest.mark.parametrize(("due", "status"), [("119.02", "answered"), ("119.20", "needs_review")])
def test_an_xml_invoices_rounding_comes_after_its_total(due, status, stopped):
    assert docjury.extract(ubl(due=due), "invoice", base_url=stopped).status == status


def test_a_schema_that_asks_for_more_than_the_xml_has_needs_a_model(stopped):
    schema = {"name": "gates", "fields": {"total": "money", "gate": "text"}}
    with pytest.raises(docjury.ServerError):
        docjury.extract(ubl(), schema, base_url=stopped)


def test_a_folder_of_xml_invoices_needs_no_server_and_no_output_becomes_a_document(tmp_path, stopped):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    (inbox / "a.xml").write_bytes(ubl())
    (inbox / "b.eml").write_bytes(mail(credit_xml=ubl("CreditNote", 381).replace(b"R-0042", b"G-7")))
    for name in ("questions.txt", "schema.yaml", "~$open.docx", ".~lock.open.xlsx#"):
        (inbox / name).write_text("What is the total?")
    for out, kept in (("first.csv", 0), ("second.xlsx", 0), ("first.csv", 2)):
        done = docjury.extract_batch(inbox, "invoice", inbox / out, base_url=stopped)
        assert (done.kept, done.failed, done.counts["answered"]) == (kept, 0, 2)
    assert [row["data"]["total"] for row in done if row["status"] == "answered"] == [119, -119]
    assert find(inbox / "first.csv", ()).documents == [str(inbox / "first.csv")]


def test_another_systems_reading_is_checked_against_a_workbook(tmp_path):
    rows = [["Subtotal", 100], ["Tax", 19], ["Total", 119], ["Total", 191]]
    (tmp_path / "a.xlsx").write_bytes(xlsx(rows, lambda sheet: sheet.row_dimensions.group(4, hidden=True)))
    (tmp_path / "a.json").write_text(json.dumps({"subtotal": 100, "tax": 19, "total": 191}))
    schema = {"name": "sums", "fields": dict.fromkeys(("subtotal", "tax", "total"), "money")}
    record = docjury.check(tmp_path / "a.xlsx", schema, tmp_path / "a.json")
    assert [cell.status for cell in record.fields.values()] == ["answered", "answered", "needs_review"]
    assert [one.detail for one in record.checks] == ["Left out of the pages, and not read: hidden rows."]


@pytest.mark.parametrize("locale", [None, "de_DE"])
def test_a_workbooks_figures_mean_the_same_in_every_locale(locale):
    cells = {
        "weight": (1234, "#,##0"),
        "length": (1.234, "General"),
        "price": (2345.5, "#,##0.00"),
        "gap": (0.125, "0.000"),
    }

    def formatted(sheet):
        for row, (_, code) in enumerate(cells.values(), 1):
            sheet.cell(row, 2).number_format = code

    values = {name: value for name, (value, _) in cells.items()}
    schema = {"name": "sizes", "fields": dict.fromkeys(cells, "number")}
    record = docjury.extract(
        xlsx(values.items(), formatted), schema, locale=locale, settings={"extract.model": False}
    )
    assert record.data == values


def test_a_record_says_that_its_file_had_hidden_text(tmp_path):
    (tmp_path / "a.html").write_text("<p>Total: 12.00<p hidden>Total: 99.00")
    record = docjury.extract(tmp_path / "a.html", "invoice", settings={"extract.model": False})
    assert record.data["total"] == 12
    assert [one.outcome for one in record.checks if "hidden text" in one.detail] == ["skipped"]


def test_a_mails_text_is_its_document_only_where_nothing_is_attached(tmp_path):
    path, receipt = tmp_path / "a.eml", "Fare   10.00\nTip   2.00\nTotal   12.00"

    def sorted_out(content):
        path.write_bytes(content)
        return list(read_mail(path).documents), read_mail(path).note()

    assert sorted_out(mail(receipt)) == (["message.html"], "")
    assert sorted_out(mail(bill_docx=docx(paragraph("Paid")), bill_xml=ubl())) == (
        ["bill.docx", "bill.xml"],
        "",
    )
    assert sorted_out(mail(receipt, sender_vcf=b"BEGIN:VCARD"))[0] == ["message.html"]
    assert sorted_out(mail(bill_zip=b"PK"))[0] == []
    documents, note = sorted_out(mail(receipt, ticket_txt=b"Seat 4"))
    assert (documents, "message.html (the mail's own text" in note) == (["ticket.txt"], True)
    text = page_store().text(add_document(path / "message.html")["sha256"], 1).text
    assert (
        text == "From: | billing@example.com\nSubject: | March <b>\nFare | 10.00\nTip | 2.00\nTotal | 12.00"
    )


def test_an_uploaded_mail_stands_for_its_documents():
    assert add_upload("a.eml", mail(bill_xml=ubl()))["name"] == "a.eml/bill.xml"
    both = add_uploads([Upload("a.eml", mail(a_txt=b"One", b_csv=b"Two,2"))])
    assert [one["name"] for one in page_store().collection(both["sha256"]).members] == [
        "a.eml/a.txt",
        "a.eml/b.csv",
    ]
