"""The `extract` graph: whose reading is the record, and the ways in."""

import datetime
import json
from decimal import Decimal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

import docjury
from docjury.graphs import extract as graph
from tests.extraction import bills
from tests.extraction.records import LINES, ROWS, TRUE, failed, keys_asked, roles
from tests.scripted_server import Fail, Say


def test_a_clean_invoice_costs_one_call_and_has_every_cell_boxed(extract, server):
    record = extract(LINES, TRUE)
    assert (record.status, record.usage.calls, record.values["line_items"]) == ("answered", 1, ROWS)
    assert (record.fields["total"].value, record.fields["date"].value) == ("196.80", "2026-03-14")
    assert (record.fields["total"].basis, record.fields["iban"].status) == ("proof", "not_found")
    assert all(
        cell.answer.lower() in cell.evidence[0].quote.lower() for _, cell in record.cells() if cell.answer
    )
    (request,) = server.requests
    assert (request.role, request.images, "HS-2041" in request.text) == ("extractor", 1, False)
    assert set(keys_asked(request)) == {*record.fields, "line_items", "taxes"}


def test_the_models_null_is_the_record_although_code_reads_a_value(extract):
    lines = [*LINES, "Tax ID: DE136695976"]
    assert extract(lines, {}, settings={"extract.model": False}).values["vendor_tax_id"] == "DE136695976"
    record = extract(lines, TRUE | {"vendor_tax_id": None, "line_items": TRUE["line_items"][:2]})
    assert (record.data["vendor_tax_id"], record.values["line_items"]) == (None, ROWS[:2])
    assert record.status == "needs_review"


def test_a_cell_may_be_typed_or_an_object_and_keys_may_be_left_out(extract):
    reply = {
        "invoice_number": {"value": "HS-2041", "label": "Invoice number", "page": 1},
        "date": "2026-03-14",
        "total": {"value": 196.8, "printed": "196.80 EUR"},
        "iban": "N/A",
        "line_items": [{"amount": 50, "quantity": {"value": "4"}}, {"amount": None}],
    }
    record = extract(LINES, reply, settings={"extract.corrections": 0})
    assert {name: record.data[name] for name in reply} == {
        **{"invoice_number": "HS-2041", "date": "2026-03-14", "total": 196.8, "iban": None},
        "line_items": [{"amount": 50, "quantity": 4}],
    }
    assert record.readings[0].citations["/invoice_number"].label == "Invoice number"
    assert record.fields["invoice_number"].status == record.fields["date"].status == "answered"


def test_a_nested_schema_reaches_the_model_and_keeps_its_shape(extract, server):
    crew = {"type": "array", "items": {"type": "string"}}
    vessel = {"type": "object", "properties": {"berth": {"type": "string"}, "crew": crew}}
    paid = {"type": "boolean", "description": "Whether the harbour dues are settled"}
    schema = {
        "type": "object",
        "properties": {"vessel": vessel, "paid": paid, "tide": {"enum": ["high", "low"]}},
    }
    reply = '{"vessel": {"berth": 1.10, "crew": ["Ann Ray", "Bo Lind"]}, "paid": true, "tide": "low"}'
    record = extract(["Berth: 1.10", "Crew: Ann Ray, Bo Lind", "Paid: yes", "Tide: low"], reply, schema)
    assert record.data == json.loads(reply.replace("1.10", '"1.10"'))
    assert all(
        words in server.requests[0].text for words in ("harbour dues", '"high", "low"', "true or false")
    )


@pytest.mark.parametrize("reply", [Say('{"vendor": ', finish="length"), "I cannot read this."])
def test_a_failed_model_is_never_an_answer(extract, reply):
    record = extract(LINES, reply)
    assert {record.status, *(cell.status for cell in record.fields.values())} == {"needs_review"}
    assert (record.values, record.document.pages_read) == ({"line_items": [], "taxes": []}, [])
    assert failed(record)["model"].startswith("Page 1 was not read. The extractor's reply was")


def test_the_model_reads_without_geometry(extract):
    alone = extract(LINES, TRUE, settings={"extract.geometry": False})
    assert (alone.values["line_items"], alone.status) == (ROWS, "answered")


def test_code_alone_asks_no_server_through_any_way_in(server, command, tmp_path):
    file, options = bills.pdf(tmp_path / "bill.pdf", LINES), {"base_url": server.url, "extract.model": False}
    flags = ["--schema", "invoice", "--set", "extract.model=false"]
    assert docjury.extract(file, "invoice", settings=options).values["line_items"] == ROWS
    state = graph.build(settings=options).invoke({"document": file, "schema": "invoice"})
    assert state["result"]["records"][0]["data"]["total"] == 196.8
    for kept in (0, 1):
        done = docjury.extract_batch(file, "invoice", tmp_path / "out.jsonl", settings=options)
        assert (next(iter(done))["fields"]["total"]["value"], done.kept) == ("196.80", kept)
    assert command("extract", file, *flags, "--base-url", server.url)[0] == 0
    assert command("extract", file, *flags, "--profile", "gpu", "--out", "own.csv")[0] == 0
    assert server.connections == 0


def test_a_model_that_is_not_heeded_is_only_a_witness(extract, server):
    wrong = TRUE | {"total": "164.00", "line_items": []}
    record = extract(LINES, wrong, settings={"extract.heed_model": False})
    assert (record.status, record.values["total"], record.values["line_items"]) == (
        "answered",
        "196.80",
        ROWS,
    )
    assert ([one.source for one in record.readings], roles(server)) == (["geometry", "model"], ["extractor"])


def test_two_receipts_on_one_sheet_are_each_shown_alone(server, tmp_path):
    def till(shop, number, total):
        return [shop, f"Receipt no: {number}", "Date: 14 March 2026", f"Coffee {total}", f"Total {total}"]

    lines = [*till("Quay Cafe", "1001", "4.20"), *[""] * 8, *till("Dock Bakery", "2002", "7.80")]
    server.script["extractor"] = {}
    records = docjury.extract_all(bills.pdf(tmp_path / "two.pdf", lines), "receipt", base_url=server.url)
    assert [(one.pages, one.duplicate_of) for one in records] == [([1], None)] * 2
    assert records[0].region[3] <= records[1].region[1]
    first_calls = [one for one in server.requests if not bills.is_correction(one)]
    assert len({str(one.parts[1]) for one in first_calls if one.images == 1}) == 2


def test_a_file_of_several_invoices(server, tmp_path):
    made = [bills.invoice(number, day=int(number[-1])) for number in ("A-1001", "A-1002", "A-1001")]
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
    return bills.pdf(path, LINES, **bills.attaching(xml))


def test_an_attached_einvoice_is_a_witness(extract, tmp_path):
    same = extract(with_attachment(tmp_path / "same.pdf", "196.8"), TRUE)
    assert (same.status, same.checks[-1].rule, same.checks[-1].outcome) == (
        "answered",
        "attachment = page",
        "passed",
    )
    other = extract(with_attachment(tmp_path / "other.pdf", "296.80"), TRUE)
    assert (other.fields["total"].value, other.fields["total"].status) == ("196.80", "needs_review")
    assert ("attachment = page" in failed(other), other.fields["total"].rival.value) == (True, "296.8")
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
    forked = docjury.fork(
        result.run_id,
        4,
        {"shares.0.reading.data.invoice_number": "20", "run_settings.extract.corrections": 0},
    )
    assert (forked.records[0].fields["invoice_number"].value, forked.status) == ("20", "needs_review")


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


def test_rows_that_code_alone_cannot_find_are_not_called_absent(extract):
    lines = ["Burger 60000", "Fries 100000", "Subtotal\t160000", "Tax\t16000", "Total\t176000"]
    record = extract(lines, {}, "receipt", settings={"extract.model": False})
    assert (record.tables["line_items"], list(failed(record))) == ([], ["line_items"])
