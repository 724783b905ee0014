"""A job that sorts a mixed pile."""

import io
import json

import openpyxl
import pytest

from tests.documents.office import docx, paragraph, run, ubl
from tests.extraction import bills
from tests.mails import write_mail
from tests.web.conftest import started, until

LETTER = ["Harbour Supply Ltd", "", "Dear customer,", "our office has moved to the north quay."]


@pytest.fixture
def inbox(tmp_path):
    folder = tmp_path / "inbox"
    bills.pdf(folder / "bill.pdf", ["INVOICE", *bills.invoice("HS-1")[0]])
    attached = bills.pdf(tmp_path / "a.pdf", ["INVOICE", *bills.invoice("HS-2", bills.ITEMS[:1])[0]])
    letter = bills.pdf(tmp_path / "letter.pdf", LETTER)
    write_mail(
        folder / "m.eml", *((one.name, one.read_bytes(), "application/pdf") for one in (attached, letter))
    )
    (folder / "credit.xml").write_bytes(ubl("CreditNote", 381))
    (folder / "lease.docx").write_bytes(
        docx(*(paragraph(run(one)) for one in ("CONTRACT", "The parties agree.")))
    )
    (folder / "data.json").write_text("{}")
    (folder / "torn.pdf").write_text("%PDF-1.4 torn")
    return folder


def test_a_job_without_a_schema_sorts_and_lists_every_file(api, inbox, home):
    about = until(api, job := started(api, inbox))
    assert (about["schema"], [one["name"] for one in about["schemas"]]) == (
        None,
        ["invoice", "receipt", "statement"],
    )
    parts = [one for file in api.get(f"{job}/files").json() for one in (file, *file["attachments"])]
    assert [(one["name"], one["state"], *one["schemas"]) for one in parts] == [
        ("bill.pdf", "read", "invoice"),
        ("credit.xml", "read", "invoice"),
        ("data.json", "skipped"),
        ("lease.docx", "skipped"),
        ("m.eml", "read"),
        ("m.eml/a.pdf", "read", "invoice"),
        ("m.eml/letter.pdf", "skipped"),
        ("torn.pdf", "failed"),
    ]
    assert all(one["cause"] and str(home) not in one["cause"] for one in parts if one["state"] != "read")
    book = openpyxl.load_workbook(io.BytesIO(api.get(f"{job}/export/xlsx").content))
    assert next(book["Summary"].iter_rows(2, values_only=True))[::7] == ("total", 196.8 + 60 - 119)
    assert book["Documents"].cell(2, book["Documents"].max_column).value.startswith(home.resolve().as_uri())


def test_a_job_gains_schemas_but_loses_none(api, month, home):
    until(api, job := started(api, month, schema="invoice"))
    own = {"name": "order", "fields": {"total": "money"}}
    refusal = api.put(job, json={"schema": ["receipt", own]})
    assert (refusal.status_code, "keeps invoice" in refusal.text) == (400, True)
    api.put(
        job, json={"schema": [api.get("/api/schemas").json()["invoice"], own], "start": True}
    ).raise_for_status()
    assert until(api, job)["summary"]["schemas"] == ["invoice", "order"]
    assert api.put(job, json={"locale": "de_DE"}).json()["locale"] == "de_DE"
    assert json.loads(next(home.glob("jobs/*/job.json")).read_text())["task"]["schemas"][0] == "invoice"
