"""The `extract` graph, with readers that are right and readers that are not."""

import datetime
from decimal import Decimal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

import docjury
from docjury.graphs import extract as graph
from tests.extraction import bills
from tests.samples import stream, text_picture
from tests.scripted_server import Fail, Say

LINES, TRUE = bills.invoice()
ROWS = [
    {"description": "Mooring rope", "quantity": "4", "unit_price": "12.50", "amount": "50.00"},
    {"description": "Brass shackle", "quantity": "10", "unit_price": "3.20", "amount": "32.00"},
    {"description": "Deck paint", "quantity": "2", "unit_price": "41.00", "amount": "82.00"},
]


def failed(record):
    return {check.rule: check.detail for check in record.checks if check.outcome == "failed"}


def scan(path, lines):
    text_picture(lines).save(path)
    return path


def test_a_clean_invoice_costs_one_call_and_has_every_cell_boxed(extract, server):
    record = extract(LINES, TRUE)
    assert (record.status, record.usage.calls, record.values["line_items"]) == ("answered", 1, ROWS)
    assert (record.fields["total"].value, record.fields["date"].value) == ("196.80", "2026-03-14")
    assert record.fields["iban"].status == "not_found"
    assert all(cell.answer in cell.evidence[0].quote for _, cell in record.cells() if cell.answer)
    assert record.values["taxes"] == [{"rate": "20", "amount": "32.80"}]
    (request,) = server.requests
    assert (request.role, "HS-2041" in request.text) == ("extractor", False)
    asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
    assert set(asked) == {*record.fields, "line_items", "taxes"}


@pytest.mark.parametrize("scanned", [False, True], ids=["text", "scan"])
@pytest.mark.parametrize("fault", bills.FAULTS)
def test_a_stubborn_readers_fault_is_mended(extract, tmp_path, fault, scanned):
    record = extract(scan(tmp_path / "scan.png", LINES) if scanned else LINES, bills.with_fault(TRUE, fault))
    assert (record.values["line_items"], record.values["total"], failed(record)) == (ROWS, "196.80", {})
    assert record.status == ("needs_review" if scanned and fault == "drops a row" else "answered")


def test_a_row_that_was_left_out_is_sent_back_with_a_zoom(extract, server, tmp_path):
    record = extract(scan(tmp_path / "scan.png", LINES), [bills.with_fault(TRUE, "drops a row"), TRUE])
    assert (record.status, record.usage.calls, server.requests[1].images) == ("answered", 2, 2)
    assert "Row 2 of line_items is printed" in server.requests[1].text


@pytest.mark.parametrize("scanned", [False, True], ids=["text", "scan"])
@pytest.mark.parametrize("reader", ["copies it", "mends it", "mends it when told"])
def test_a_wrong_total_is_reported_as_printed(extract, tmp_path, reader, scanned):
    lines, printed = bills.invoice(total="198.60")
    replies = {"copies it": [printed], "mends it": [TRUE], "mends it when told": [printed, TRUE]}[reader]
    record = extract(scan(tmp_path / "scan.png", lines) if scanned else lines, replies)
    assert (record.status, record.fields["total"].value, record.fields["total"].status) == (
        "needs_review",
        "198.60",
        "needs_review",
    )
    assert failed(record) == {"subtotal + tax = total": "164.00 + 32.80 is not 198.60"}
    assert record.fields["subtotal"].status == "answered"


@pytest.mark.parametrize("most", [0, 1, 3])
def test_corrections_are_capped(extract, server, most):
    lines, printed = bills.invoice(total="198.60")
    extract(
        lines,
        [printed | {"total": f"19{digit}.60"} for digit in range(7)],
        settings={"extract.corrections": most},
    )
    assert list(map(bills.is_correction, server.requests)) == [False] + [True] * most


def test_a_value_under_another_label_is_never_answered(extract):
    record = extract(
        [*LINES, "Delivery date: 2 March 2026"], TRUE | {"due_date": "2 March 2026", "order_number": "PO-9"}
    )
    assert (record.fields["due_date"].status, record.fields["order_number"].status) == ("needs_review",) * 2
    assert "Delivery date" in record.fields["due_date"].reason


def test_what_no_label_names_takes_a_second_reading(extract, server):
    lines, reply = [*LINES, "Our file: K-7731"], TRUE | {"order_number": "K-7731"}
    record = extract(lines, reply)
    assert (record.status, record.usage.calls, "K-7731" in server.requests[1].text) == ("answered", 2, True)
    assert (
        extract(lines, reply, settings={"trust_agreement": False}).fields["order_number"].status
        == "needs_review"
    )


def test_a_failed_model_is_never_an_answer(extract):
    record = extract(LINES, Say('{"vendor": ', finish="length"))
    assert (record.status, record.fields["iban"].status, record.fields["total"].value) == (
        "needs_review",
        "needs_review",
        "196.80",
    )


def test_either_reader_can_be_switched_off(extract, server):
    assert extract(LINES, TRUE, settings={"extract.model": False}).values["line_items"] == ROWS
    assert not server.requests
    alone = extract(LINES, TRUE, settings={"extract.geometry": False})
    assert (alone.values["line_items"], alone.fields["total"].status) == (ROWS, "answered")


def test_a_long_statement_is_read_page_by_page(extract, tmp_path):
    pages, records = bills.statement(3)
    file = bills.pdf(tmp_path / "statement.pdf", *pages, edges=bills.STATEMENT_EDGES)
    record = extract(file, lambda request: records[bills.pages_in(request)[0] - 1], "statement")
    amounts = [Decimal(row["amount"]) for row in record.values["line_items"]]
    assert (record.status, record.usage.calls, len(amounts), amounts[:2]) == (
        "answered",
        3,
        90,
        [30, Decimal("-10.37")],
    )
    assert Decimal("5000") + sum(amounts) == Decimal(record.values["closing_balance"])


def test_a_file_of_several_invoices(server, tmp_path):
    made = [bills.invoice(number) for number in ("A-1001", "A-1002", "A-1001")]
    file = bills.pdf(
        tmp_path / "march.pdf", made[0][0], ["Terms and conditions apply."], made[1][0], made[2][0]
    )
    server.script["extractor"] = lambda request: made[max(0, bills.pages_in(request)[0] - 2)][1]
    records = docjury.extract_all(file, "invoice", base_url=server.url)
    assert [(one.pages, one.values["invoice_number"], one.duplicate_of) for one in records] == [
        ([1, 2], "A-1001", None),
        ([3], "A-1002", None),
        ([4], "A-1001", "march.pdf, pages 1-2"),
    ]
    with pytest.raises(docjury.UsageError, match="holds 3 documents, which begin on pages 1, 3, 4"):
        docjury.extract(file, "invoice", base_url=server.url)


def test_a_doubtful_split_is_marked_on_both_sides(server, tmp_path):
    unnumbered = [line for line in bills.invoice(items=bills.ITEMS[:2])[0] if ":" not in line]
    server.script["extractor"] = {}
    records = docjury.extract_all(
        bills.pdf(tmp_path / "two.pdf", LINES, unnumbered), "invoice", base_url=server.url
    )
    assert [("split" in failed(record), record.status) for record in records] == [(True, "needs_review")] * 2


def with_attachment(path, total, prologue=""):
    xml = f"""{prologue}<CrossIndustryInvoice xmlns="urn:x"><ExchangedDocument><ID>HS-2041</ID></ExchangedDocument>
        <ApplicableHeaderTradeSettlement><SpecifiedTradeSettlementHeaderMonetarySummation>
        <GrandTotalAmount>{total}</GrandTotalAmount>
        </SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement></CrossIndustryInvoice>"""
    extra = [
        stream(xml, "/Type/EmbeddedFile"),
        "<</Type/Filespec/F(factur-x.xml)/UF(factur-x.xml)/EF<</F 4 0 R>>>>",
    ]
    return bills.pdf(
        path, LINES, catalog="/Names<</EmbeddedFiles<</Names[(factur-x.xml) 5 0 R]>>>>", extra=extra
    )


def test_an_attached_einvoice_is_a_witness(extract, tmp_path):
    same = extract(with_attachment(tmp_path / "same.pdf", "196.8"), TRUE)
    assert (same.status, same.checks[-1].rule, same.checks[-1].outcome) == (
        "answered",
        "attachment = page",
        "passed",
    )
    other = extract(with_attachment(tmp_path / "other.pdf", "296.80"), TRUE)
    assert (other.fields["total"].value, other.fields["total"].status) == ("196.80", "needs_review")
    assert "296.80 in the attachment" in failed(other)["attachment = page"]
    unsafe = extract(with_attachment(tmp_path / "unsafe.pdf", "&a;", '<!DOCTYPE x [<!ENTITY a "1">]>'), TRUE)
    assert "was not used" in docjury.show(unsafe.run_id).result.notes[0]


def test_a_pydantic_model_is_a_schema(extract):
    class Item(BaseModel):
        description: str
        amount: Decimal

    class Bill(BaseModel):
        vendor: str
        date: datetime.date
        total: Decimal
        iban: str | None
        line_items: list[Item]

    bill = extract(LINES, TRUE, Bill).parsed
    assert (bill.date, bill.total, bill.iban) == (datetime.date(2026, 3, 14), Decimal("196.80"), None)
    assert bill.line_items[2] == Item(description="Deck paint", amount=82)


def test_a_run_can_be_shown_resumed_and_forked(extract, server, tmp_path, monkeypatch):
    monkeypatch.setattr("docjury.serving.client.BACKOFF_SECONDS", (0,))
    with pytest.raises(docjury.ServerError):
        extract(LINES, Fail(500))
    server.script["extractor"] = TRUE
    result = docjury.resume(docjury.runs()[0].run_id)
    assert (result.status, result.path) == (
        "answered",
        ["load", "split", "geometry", "extractor", "judge", "collect"],
    )
    run = docjury.show(result.run_id, html=tmp_path / "run.html")
    assert run.step(4).scope == "document 1" and "Brass shackle" in (tmp_path / "run.html").read_text()
    forked = docjury.fork(result.run_id, 4, {"extracted.0.fields.invoice_number": "20"})
    assert forked.records[0].fields["invoice_number"].value == "HS-2041"


def test_it_is_a_plain_graph_that_starts_each_file_clean(server, tmp_path):
    server.script["extractor"] = TRUE
    built, config = (
        graph.build(InMemorySaver(), {"base_url": server.url}),
        {"configurable": {"thread_id": "1"}},
    )
    start = {"document": bills.pdf(tmp_path / "bill.pdf", LINES), "schema": "invoice"}
    built.invoke(start, config)
    assert [record["status"] for record in built.invoke(start, config)["result"]["records"]] == ["answered"]
    with pytest.raises(docjury.UsageError, match="Only files under"):
        graph.build(confined=True).invoke({"document": "README.md", "schema": str(tmp_path / "own.yaml")})


def test_one_figure_taken_for_two_fields_proves_nothing(extract):
    lines = ["Net\t\t\t100.00", "Sum\t100.00\t10.00\t110.00"]
    settings = {"extract.geometry": False, "extract.second_reading": False}
    record = extract(lines, {"subtotal": "100.00", "total": "100.00"}, settings=settings)
    assert record.fields["total"].status == "needs_review"


def test_numbers_of_countries_without_a_known_rule_are_not_called_wrong(extract):
    iban, tax_id = "MA64 0115 1900 0001 2050 0053 4921", "CLA010203AB1"
    record = extract(
        [*LINES, f"IBAN: {iban}", f"Tax ID: {tax_id}"], TRUE | {"iban": iban, "vendor_tax_id": tax_id}
    )
    assert (record.status, record.values["iban"], record.values["vendor_tax_id"]) == (
        "answered",
        iban.replace(" ", ""),
        tax_id,
    )
    wrong = iban.replace("4921", "4927")
    assert "check digits of iban" in failed(extract([*LINES, f"IBAN: {wrong}"], TRUE | {"iban": wrong}))
