"""What the page says against a value holds, however many readers gave it."""

import pytest

from docjury.readers.geometry import reading_of
from tests.verify.judged import judge_of, judged, schema_of
from tests.verify.test_judge import INVOICE, READ, held, model

SERVICE = ({"enum": ["standard", "express", "express plus"]},)


@pytest.mark.parametrize("fields", [("seller",), ("seller", "buyer")])
def test_a_nested_field_cannot_take_the_value_from_another_partys_block(fields):
    text, schema = (
        "Seller\nCity: Leeds\nBuyer\nCity: Hamburg",
        schema_of(**{name: {"city": "string"} for name in fields}),
    )
    right = {name: {"city": city} for name, city in zip(fields, ("Leeds", "Hamburg"), strict=False)}
    assert judged(text, schema, right).status == "answered"
    assert "seller.city" in held(judged(text, schema, right | {"seller": {"city": "Hamburg"}}))


def test_a_row_under_the_wrong_parent_is_held_although_the_sum_closes():
    text = "Bolts | 100.00\nVAT | 5.00\nWire | 200.00\nVAT | 10.00\nTotal | 315.00"
    schema = schema_of(
        total="number", items=[{"name": "string", "amount": "number", "taxes": [{"amount": "number"}]}]
    )
    schema["x-rules"] = ["sum(items.amount) + sum(items.taxes.amount) = total"]

    def statuses(first, second):
        items = [
            {"name": "Bolts", "amount": 100, "taxes": [{"amount": first}]},
            {"name": "Wire", "amount": 200, "taxes": [{"amount": second}]},
        ]
        return {
            row["amount"].status
            for row in judged(text, schema, {"total": 315, "items": items}).tables["items.taxes"]
        }

    assert (statuses(5, 10), statuses(10, 5)) == ({"answered"}, {"needs_review"})


def test_a_jury_does_not_outweigh_a_printed_yes_or_choice():
    text, schema = "Insured: Yes\nService: Express Plus", schema_of(insured="boolean", service=SERVICE)
    wrong = {"insured": False, "service": "standard"}
    assert held(judged(text, schema, wrong, wrong)) == set(wrong)
    record = judged(text, schema, {"insured": 1, "service": "Express Plus"})
    assert (record.status, record.data) == ("answered", {"insured": True, "service": "express plus"})


@pytest.mark.parametrize(
    ("printed", "given", "status"),
    [
        ("$1,245.50", "€1,245.50", "needs_review"),
        ("$1,245.50", "1245.50 EUR", "needs_review"),
        ("$1,245.50", "1245.50 USD", "answered"),
        ("16.5 kg", "16.5 lb", "needs_review"),
        ("16.5 kg", "16.5 kg", "answered"),
        ("2", "2 dozen", "needs_review"),
    ],
)
def test_a_figure_keeps_its_currency_and_its_unit(printed, given, status):
    assert judged(f"Load: {printed}", schema_of(load="number"), *[{"load": given}] * 2).status == status


def test_a_null_is_disputed_by_words_after_the_fields_own_label():
    schema = schema_of(insured="boolean", carrier="string", remark="string")
    record = judged(
        "Insured: No\nCarrier: Swift Freight\nRemark:", schema, dict.fromkeys(schema["properties"])
    )
    assert held(record) == {"insured", "carrier"} and record.fields["carrier"].rival.answer == "Swift Freight"


def test_a_null_cell_is_disputed_by_the_figure_under_its_heading():
    record = judged(
        INVOICE, "invoice", READ | {"line_items": [row | {"quantity": None} for row in READ["line_items"]]}
    )
    assert [row["quantity"].rival.value for row in record.tables["line_items"]] == ["2", "3", "5"]


def test_every_item_of_a_list_in_one_line_has_the_lists_label():
    reading = {"tags": ["urgent", "export", "pallet"]}
    assert judged("Tags: urgent, export, pallet", schema_of(tags=["string"]), reading).status == "answered"


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("12 Harbour Road\nFlat 4\nLeeds LS1 4AB", "answered"),
        ("12 Harbour Road\nUnit 9\nYork YO1 7HH", "needs_review"),
        ("12 Harbour Road\nLeeds LS1 4AB", "needs_review"),
        ("12 Harbour Road", "needs_review"),
        ("12 Harbour Road\nFlat 4\nLeeds LS1 4AB\nIBAN", "needs_review"),
    ],
)
def test_an_address_is_all_the_lines_of_its_own_block(address, status):
    text = "Billing address | Shipping address\n12 Harbour Road | 7 Mill Lane\nFlat 4 | Unit 9\n"
    text += "Leeds LS1 4AB | York YO1 7HH\nIBAN: none"
    assert judged(text, schema_of(billing_address="string"), {"billing_address": address}).status == status


@pytest.mark.parametrize("line", ["Result | $ | (1,200 | )", "Result | -£ | 1,200.00"])
def test_a_sign_in_a_cell_of_its_own_counts(line):
    statuses = [judged(line, schema_of(result="number"), {"result": one}).status for one in (-1200, 1200)]
    assert statuses == ["answered", "needs_review"]


def test_no_cell_of_a_row_that_is_given_twice_is_answered():
    text = f"{INVOICE}Deposit for crates | 5 | 3.00"
    record = judged(text, "invoice", READ | {"line_items": [*READ["line_items"], READ["line_items"][-1]]})
    assert {cell.status for cell in record.tables["line_items"][3].values()} == {"needs_review"}


def test_a_models_second_look_tells_neither_two_parties_nor_two_columns_apart():
    reading = {
        "vendor": "Lindqvist AB",
        "customer": "Harbour Tools",
        "line_items": [{"quantity": "12.50", "unit_price": "2"}],
    }
    text = "Harbour Tools\n\n\n\nLindqvist AB\n\n\n\n2 | 12.50"
    record = judged(text, "invoice", model(reading), model(reading, saw="text"))
    assert {"vendor", "customer", "line_items.1.quantity"} <= held(record)


def test_a_bare_number_in_a_partys_block_is_not_the_invoices():
    assert "invoice_number" in held(
        judged("Seller:\nNumber: 549910", "invoice", {"invoice_number": "549910"})
    )


def test_a_documents_dates_keep_to_one_order_which_a_rule_may_settle():
    def dates(date, due_date):
        record = judged(
            f"Date: {date}\nDue date: {due_date}", "invoice", model({"date": date, "due_date": due_date})
        )
        return [(record.fields[name].value, record.fields[name].status) for name in ("date", "due_date")]

    assert dates("03/12/2026", "04/11/2026") == [("2026-03-12", "answered"), ("2026-04-11", "answered")]
    assert dates("12/03/2026", "11/04/2026") == [("2026-03-12", "answered"), ("2026-04-11", "answered")]
    assert {status for _, status in dates("03/04/2026", "05/06/2026")} == {"needs_review"}


def test_a_code_or_a_part_of_a_line_cannot_rest_on_the_text():
    reading = {"order": "cust_3474", "city": "ON", "province": "Toronto"}
    schema = schema_of(**dict.fromkeys(reading, "string"))
    assert held(
        judged("CODE CLIENT\ncust_3474\nToronto, ON", schema, model(reading), model(reading, saw="text"))
    ) == set(reading)


def test_a_fraction_is_no_integer():
    assert (
        "whole number"
        in judged("Boxes: 2.5", schema_of(boxes="integer"), {"boxes": 2.5}).fields["boxes"].reason
    )


def test_a_name_is_boxed_where_it_stands_alone():
    text = "Foxglove Copperline Ltd — Invoice 17\n\n\n\nFoxglove\nCopperline Ltd"
    reading = {"issuer": "Foxglove Copperline Ltd"}
    assert (
        judged(text, schema_of(issuer="string"), model(reading), model(reading, saw="text")).status
        == "answered"
    )


@pytest.mark.parametrize(
    ("after", "line", "left_out"),
    [
        ("A-1041", "Order number: PO-7731", {"order_number"}),
        ("Harbour Tools Ltd", "VAT number: GB 980 7806 84", {"vendor_tax_id"}),
        ("Harbour Tools Ltd", "VAT ID: DE136695976", {"vendor_tax_id"}),
        ("Lindqvist AB", "VAT number: SE556012579001", set()),
        ("A-1041", "Customer VAT number: SE556012579001", set()),
        ("A-1041", "Order number: A-1041", set()),
        ("A-1041", "Order number: none", set()),
    ],
)
def test_a_code_that_was_read_as_absent_is_held_where_its_label_has_one(after, line, left_out):
    assert held(judged(INVOICE.replace(after, f"{after}\n{line}"), "invoice", READ)) == left_out


def test_a_row_that_nothing_bears_out_cannot_borrow_its_date():
    text = "Date | Description | Amount\n13/04/2026 | Hotel | 361.25\n| 425.00 EUR\n| Taxi | 9.00"
    schema = schema_of(rows=[{"date": "date", "description": "string", "amount": "number"}])
    rows = [{"description": "Hotel", "amount": 361.25}, {"amount": 425}, {"description": "Taxi", "amount": 9}]
    record = judged(text, schema, {"rows": [row | {"date": "2026-04-13"} for row in rows]})
    assert [row["date"].status for row in record.tables["rows"]] == ["answered", "needs_review", "answered"]


@pytest.mark.parametrize(
    "lines",
    ["Sample | 1 | 0.00 | 0.00", "Sample | 1 | | 0.00", "wide\nblue\nstrong\nlong\nSample | 1 | 0.00 | 0.00"],
)
def test_a_dropped_row_of_zero_is_missed_although_the_sums_hold(lines):
    text = INVOICE.replace("Net total", f"{lines}\nNet total").replace("VAT 20% | | | 20.00\n", "")
    record = judged(text.replace("120.00", "100.00"), "invoice", READ | {"tax": 0, "total": 100})
    assert [check.kind for check in record.checks if check.outcome == "failed"] == ["missing_row"]


@pytest.mark.parametrize("keys", [("vendor", "customer"), ("seller_name", "buyer_name")])
@pytest.mark.parametrize("is_swapped", [False, True])
def test_two_parties_without_labels_cannot_be_swapped_in_a_users_own_schema(keys, is_swapped):
    text = "Harbour Ltd\n4 Quay Road\nBristol BS1 6UX\n\n\n\nLindqvist AB\nStorgatan 4\n11455 Stockholm"
    schema = schema_of(**dict.fromkeys(keys, "string"))
    reading = dict(zip(keys[::-1] if is_swapped else keys, ["Harbour Ltd", "Lindqvist AB"], strict=True))
    layout = reading_of(judge_of(text, schema).labelled)
    record = judged(text, schema, model(reading), model(reading, saw="text"), layout)
    assert held(record) == (set(keys) if is_swapped else set())


def test_a_table_that_was_read_as_empty_is_missed_under_headings_that_wrap():
    text = INVOICE.replace("Amount\n", "Amount\n| | | of the\n| | | line\n| | | in euros\n")
    record = judged(text, "invoice", READ | {"line_items": []})
    assert [check.kind for check in record.checks if check.outcome == "failed"] == ["missing_row"]
