import copy

import pytest

from docjury.records.reading import Citation, Reading
from tests.verify.judged import as_readings, failed, judge_of, judged, line_of, page, schema_of

INVOICE = """
Vendor: Harbour Tools Ltd
Bill to: Lindqvist AB
Invoice no: A-1041
Date: 14 March 2026
Due date: 13 April 2026
Description | Quantity | Unit price | Amount
Hammer | 2 | 12.50 | 25.00
Pliers | 3 | 20.00 | 60.00
Tape | 5 | 3.00 | 15.00
Net total | | | 100.00
VAT 20% | | | 20.00
Gross total | | | 120.00
"""
COLUMNS = ("description", "quantity", "unit_price", "amount")
READ = {
    **{"vendor": "Harbour Tools Ltd", "customer": "Lindqvist AB", "invoice_number": "A-1041"},
    **{"date": "2026-03-14", "due_date": "2026-04-13", "subtotal": 100, "tax": 20, "total": 120},
    "line_items": [
        dict(zip(COLUMNS, row, strict=True))
        for row in [("Hammer", 2, 12.5, 25), ("Pliers", 3, 20, 60), ("Tape", 5, 3, 15)]
    ],
}


def held(record):
    return {place for place, cell in record.cells() if cell.status == "needs_review"}


def swapped(reading, one, other):
    return reading | {one: reading[other], other: reading[one]}


def model(data, saw="image", reader="model", **more):
    return Reading(reader=reader, source="model", saw=saw, data=data, **more)


def test_a_right_reading_passes_by_its_labels_and_its_sums():
    record = judged(INVOICE, "invoice", READ)
    assert record.status == "answered" and record.data == READ
    bases = {name: cell.basis for name, cell in record.fields.items() if cell.basis}
    assert bases == dict.fromkeys([*list(READ)[:5], "kind"], "label") | dict.fromkeys(
        ("subtotal", "tax", "total"), "proof"
    )
    assert record.fields["total"].evidence[0].quote == "Gross total 120.00"


@pytest.mark.parametrize(
    ("one", "other"),
    [("subtotal", "total"), ("subtotal", "tax"), ("date", "due_date"), ("vendor", "customer")],
)
@pytest.mark.parametrize("readers", [1, 2])
def test_swapped_fields_are_held_although_a_second_system_agrees(one, other, readers):
    assert {one, other} <= held(judged(INVOICE, "invoice", *[swapped(READ, one, other)] * readers))


def test_swapped_columns_are_held_although_their_product_holds():
    reading = READ | {"line_items": [swapped(row, "quantity", "unit_price") for row in READ["line_items"]]}
    assert {"line_items.1.quantity", "line_items.1.unit_price"} <= held(judged(INVOICE, "invoice", reading))


@pytest.mark.parametrize("dropped", [0, 1, 2])
def test_a_dropped_row_is_quoted_even_without_a_sum(dropped):
    rows = [row for at, row in enumerate(READ["line_items"]) if at != dropped]
    schema = schema_of(line_items=[dict.fromkeys(COLUMNS, "number") | {"description": "string"}])
    (check,) = failed(judged(INVOICE, schema, {"line_items": rows}))
    assert check.kind == "missing_row" and READ["line_items"][dropped]["description"] in check.detail


def test_a_doubled_row_has_no_place():
    record = judged(INVOICE, "invoice", READ | {"line_items": [*READ["line_items"], READ["line_items"][-1]]})
    assert record.tables["line_items"][3]["amount"].evidence == [] and "line_items.4.amount" in held(record)


def test_a_documents_own_wrong_total_stays_as_printed_and_is_told_in_plain_words():
    record = judged(INVOICE.replace("120.00", "126.00"), "invoice", READ | {"total": 126})
    (check,) = failed(record)
    assert (check.rule, check.kind, check.places) == (
        "subtotal + tax = total",
        "rule",
        ["/subtotal", "/tax", "/total"],
    )
    assert "should come to 120" in check.detail and record.data["total"] == 126
    assert held(record) == {"tax", "total"}


def test_a_figure_that_was_worked_out_is_not_proved_by_its_own_sum():
    text = INVOICE.replace("Net total | | | 100.00\n", "")
    assert "subtotal" in held(judged(text, "invoice", READ, READ))


def test_a_null_is_a_claim_that_a_label_or_another_reader_can_dispute():
    cell = judged(INVOICE, "invoice", READ | {"due_date": None}).fields["due_date"]
    assert (cell.status, cell.value, cell.rival.value) == ("needs_review", None, "2026-04-13")
    record = judged(INVOICE, "invoice", READ | {"customer": None}, READ)
    assert record.data["customer"] is None and record.fields["customer"].rival.answer == "Lindqvist AB"


def test_an_absent_tax_number_is_not_filled_with_the_buyers():
    record = judged(f"{INVOICE}VAT number: DE136695976", "invoice", READ | {"vendor_tax_id": None})
    assert (record.status, record.fields["vendor_tax_id"].status) == ("answered", "not_found")


def test_a_key_that_a_further_reading_leaves_out_is_no_dissent_but_its_null_is():
    assert judged(INVOICE, "invoice", READ, {"total": 120}).status == "answered"
    assert held(judged(INVOICE, "invoice", READ, {"total": None})) == {"total"}


def test_a_rival_is_boxed_and_takes_nobodys_place():
    cell = judged(INVOICE, "invoice", READ, READ | {"total": 100}).fields["total"]
    assert (cell.value, cell.rival.value, cell.rival.quote) == ("120.00", "100.00", "100.00")
    assert "system 2" in cell.reason


def test_rows_in_another_order_and_other_spellings_are_agreement():
    other = copy.deepcopy(READ) | {"vendor": "HARBOUR TOOLS LTD.", "total": "120.00", "date": "14 March 2026"}
    other["line_items"].reverse()
    assert judged(INVOICE, "invoice", READ, other).status == "answered"


LETTERHEAD, ISSUER = "Harbour Tools Ltd\n\n\n\nThank you", schema_of(issuer="string")
NAME = {"issuer": "Harbour Tools Ltd"}


@pytest.mark.parametrize(
    ("readings", "basis"),
    [
        ([model(NAME)], None),
        ([model(NAME), model(NAME)], None),
        ([model(NAME), model(NAME, saw="text")], "text"),
        ([model(NAME), model(NAME, reader="other model")], "jury"),
    ],
)
def test_a_model_is_no_witness_for_itself_but_by_the_text_alone(readings, basis):
    assert judged(LETTERHEAD, ISSUER, *readings).fields["issuer"].basis == basis


def test_the_text_alone_is_no_witness_for_a_labelled_figure():
    reading = {"fee": 100}
    assert held(judged(INVOICE, schema_of(fee="number"), model(reading), model(reading, saw="text"))) == {
        "fee"
    }


def test_two_systems_cannot_pass_what_is_not_printed():
    reading = {"issuer": "Invented Holdings", "total": 77}
    assert held(judged(LETTERHEAD, schema_of(issuer="string", total="number"), reading, reading)) == set(
        reading
    )


def test_geometry_dissents_only_with_a_label_on_its_side():
    def geometry(data):
        return Reading(reader="geometry", source="geometry", is_heeded=False, data=data)

    assert (
        judged(INVOICE, "invoice", model(READ), geometry({"total": "25.00", "vendor": "Hammer"})).status
        == "answered"
    )
    reading, other = model({"total": 25}), model({"total": 25}, reader="other model")
    assert (
        judged(INVOICE, schema_of(total="number"), reading, other, geometry({"total": "120.00"}))
        .fields["total"]
        .rival.value
        == "120.00"
    )


def test_a_blind_model_is_asked_only_about_labels_that_the_vocabulary_lacks():
    text = "Szamla kelte: 14 March 2026\nHatarido: 13 April 2026\nTotal: 5.00"
    schema, reading = schema_of(due_date="date", total="number"), {"due_date": "2026-04-13", "total": 5}
    judge = judge_of(text, schema)
    question = judge.label_question(judge.judge(as_readings([reading])))
    assert (list(question.keys), question.labels) == (["due_date"], ["Szamla kelte", "Hatarido"])
    chosen = {
        label: judged(text, schema, reading, choices={"due_date": label}).fields["due_date"]
        for label in ("Hatarido", "Szamla kelte", None)
    }
    assert [cell.basis for cell in chosen.values()] == ["label", None, None]
    assert chosen["Szamla kelte"].rival.value == "2026-03-14"


def test_a_rows_label_does_not_say_which_years_column_is_meant():
    text = "Figures | 2025 | 2024\nNet income | 900.00 | 800.00"
    schema, reading = schema_of(net_income="number"), {"net_income": 800}
    assert held(judged(text, schema, reading)) == {"net_income"}
    assert (
        judged(text, schema, reading, choices={"net_income": "Net income › 2025"})
        .fields["net_income"]
        .rival.value
        == "900.00"
    )
    assert (
        judged(text, schema, {"net_income": 900}, choices={"net_income": "Net income › 2025"}).status
        == "answered"
    )


@pytest.mark.parametrize(
    ("label", "name", "is_meant"),
    [
        ("Date of birth", "birthDate", True),
        ("Fecha de nacimiento", "date_of_birth", True),
        ("Gesamtbetrag inkl. MwSt.", "total", True),
        ("Policy No.", "policyNumber", True),
        ("Date", "birth_date", False),
        ("Date of birth", "date", False),
        ("Total", "total_tax", False),
        ("Total excl. VAT", "total", False),
        ("Employer", "employee", False),
        ("Customer no", "customer_name", False),
    ],
)
def test_the_vocabulary_knows_a_fields_own_name_and_no_neighbours(label, name, is_meant):
    kind, value = (
        ("date", "2026-03-14")
        if "date" in name.lower()
        else ("number", 12)
        if "total" in name
        else ("string", "X12")
    )
    assert (
        judged(f"{label}: | {value}", schema_of(**{name: kind}), {name: value}).status == "answered"
    ) == is_meant


def test_fields_of_one_name_are_told_apart_by_their_sections():
    text = "Seller | | Buyer\nName: Harbour Tools | | Name: Lindqvist AB"
    schema = schema_of(seller={"name": "string"}, buyer={"name": "string"})
    reading = {"seller": {"name": "Harbour Tools"}, "buyer": {"name": "Lindqvist AB"}}
    assert judged(text, schema, reading).status == "answered"
    assert held(judged(text, schema, swapped(reading, "seller", "buyer"))) == {"seller.name", "buyer.name"}


def test_a_label_with_two_values_witnesses_neither():
    cell = judged("Total | 40.00\nTotal | 55.00", schema_of(total="number"), {"total": 40}).fields["total"]
    assert (cell.status, cell.rival.value) == ("needs_review", "55.00")


def test_a_cited_label_chooses_the_place_and_is_a_veto_where_it_is_not_there():
    def cell(label):
        reading = model({"fee": "5.00"}, citations={"/fee": Citation(label=label)})
        return judged("Deposit | 5.00\nCleaning | 5.00", schema_of(fee="number"), reading, {"fee": 5}).fields[
            "fee"
        ]

    assert (line_of(cell("Cleaning")), cell("Cleaning").status, cell("Parking").status) == (
        1,
        "answered",
        "needs_review",
    )


def test_a_schema_without_rules_is_proved_by_the_sums_that_close():
    text = "Alfa | 2 | 3.50 | 7.00\nBeta | 3 | 1.50 | 4.50\nOsszesen | | | 11.50"
    rows = [{"n": 2, "each": 3.5, "line": 7}, {"n": 3, "each": 1.5, "line": 4.5}]
    schema = schema_of(rows=[dict.fromkeys(rows[0], "number")], grandTotal="number")
    record = judged(text, schema, {"rows": rows, "grandTotal": 11.5})
    assert [record.fields["grandTotal"].basis, *(row["line"].basis for row in record.tables["rows"])] == [
        "proof"
    ] * 3
    assert [check.outcome for check in record.checks] == ["passed", "passed"]


def test_a_tick_is_confirmed_by_its_box():
    schema = schema_of(urgent="boolean", routine="boolean")
    text = "☐ Routine | ☒ Urgent"
    assert judged(text, schema, {"urgent": True, "routine": False}).status == "answered"
    assert held(judged(text, schema, {"urgent": False, "routine": True})) == {"urgent", "routine"}


def test_one_of_several_printed_choices_needs_a_jury():
    schema = schema_of(priority=({"enum": ["routine", "urgent"]},))
    text, reading = "Priority: | routine | urgent", {"priority": "routine"}
    assert held(judged(text, schema, reading)) == {"priority"}
    assert judged(text, schema, reading, reading).fields["priority"].basis == "jury"
    assert "choices" in judged("Priority: soon", schema, {"priority": "soon"}).fields["priority"].reason


def test_a_figure_under_a_note_on_scale_must_be_scaled():
    text, schema = "(in millions)\nRevenue | 5,070\nCost | 2,100", schema_of(revenue="number")
    assert held(judged(text, schema, {"revenue": 5070})) == {"revenue"}
    assert judged(text, schema, {"revenue": 5_070_000_000}).status == "answered"
    with_scale = schema_of(revenue="number", scale="string")
    assert judged(text, with_scale, {"revenue": 5070}).fields["revenue"].status == "answered"


def test_an_ambiguous_date_is_held_until_a_locale_settles_it():
    text, schema, reading = "Date: 03/04/2026", schema_of(date="date"), {"date": "2026-04-03"}
    assert "more than one way" in judged(text, schema, reading).fields["date"].reason
    assert judged(text, schema, reading, locale="en_GB").status == "answered"
    assert judged(text, schema, reading, locale="en_US").status == "needs_review"
    assert judged(text, schema, reading, reading).status == "needs_review"


def test_on_a_scan_a_sum_or_a_jury_outweighs_a_slip_of_ocrs_but_rounding_does_not():
    scan = [page(INVOICE.replace("120.00", "128.00"), scanned=True)]
    assert judged(scan, "invoice", READ).fields["total"].basis == "proof"
    scan = [page(INVOICE, scanned=True)]
    assert "total" in held(judged(scan, "invoice", READ | {"total": "120.01"}))


def test_text_that_the_pixels_do_not_show_is_held_unless_its_reader_saw_the_pixels():
    def pixels(place):
        return "720.00" if place.text == "120.00" else None

    assert held(judged(INVOICE, "invoice", READ, pixels=pixels)) == {"total"}
    assert judged(INVOICE, "invoice", model(READ), pixels=pixels).status == "answered"


def test_values_outside_the_schema_are_kept_and_named():
    reading = {"totl": 120, "total": [120]}
    record = judged(INVOICE, schema_of(total="number"), reading)
    assert record.data == reading and held(record) == {"total"} and "/totl" in failed(record)[0].detail


def test_check_digits_prove_or_fail_a_number():
    for iban, status in (
        ("DE89 3704 0044 0532 0130 00", "answered"),
        ("DE89 3704 0044 0532 0130 01", "needs_review"),
    ):
        assert judged(f"{INVOICE}Pay into {iban}", "invoice", READ | {"iban": iban}).status == status


def test_a_copied_column_keeps_its_scale_on_the_next_page():
    pages = [page("(in thousands)\nDescription | Amount\nRent | 1,200\nWages | 3,400"), page("Fuel | 560", 2)]
    rows = [
        {"description": name, "amount": amount}
        for name, amount in (("Rent", "1,200"), ("Wages", "3,400"), ("Fuel", "560"))
    ]
    record = judged(
        pages, schema_of(costs=[{"description": "string", "amount": "number"}]), model({"costs": rows})
    )
    assert [row["amount"] for row in record.data["costs"]] == [1_200_000, 3_400_000, 560_000]
    assert record.status == "answered" and record.tables["costs"][2]["amount"].answer == "560"


def test_a_reader_that_was_told_a_text_is_no_witness_of_its_characters():
    told = model({"order": "A-77"}, citations={"/order": Citation(is_copied=True)})
    scan, schema = [page("Order: A-77", scanned=True)], schema_of(order="string")
    assert [judged(scan, schema, one).status for one in (model({"order": "A-77"}), told)] == [
        "answered",
        "needs_review",
    ]


def test_a_party_is_known_by_the_head_of_its_block():
    text = "Seller:\nNumber: 4000\nHarbour Tools Ltd\nAnna Berg\n\n\n\nBill to:\nNumber: 17\nLindqvist AB"
    schema, reading = (
        {"fields": {"vendor": "name", "customer": "name"}},
        {"vendor": "Harbour Tools Ltd", "customer": "Lindqvist AB"},
    )
    assert judged(text, schema, reading).status == "answered"
    assert held(judged(text, schema, reading | {"vendor": "Anna Berg"})) == {"vendor"}
    crossed = swapped(reading, "vendor", "customer")
    assert held(judged(text, schema, model(crossed), model(crossed, saw="text"))) == set(reading)


def test_a_columns_heading_is_no_label_for_its_first_amount():
    text = "Item | Quantity | Total\nHammer | 2 | 25.00\nTape | 5 | 15.00"
    assert held(judged(text, schema_of(total="number"), {"total": 25})) == {"total"}


def test_a_table_that_is_read_as_empty_is_disputed_by_its_headings():
    (check,) = failed(judged(INVOICE, "invoice", READ | {"line_items": []}))
    assert check.kind == "missing_row" and "Hammer" in check.detail


def test_a_sum_that_closes_does_not_excuse_a_dropped_row_of_zero():
    (check,) = failed(judged(INVOICE.replace("Tape |", "Sample | 1 | 0.00 | 0.00\nTape |"), "invoice", READ))
    assert "Sample" in check.detail


def test_the_next_tables_headings_are_no_dropped_row():
    text = "Mark | Type | Width\n101 | Glass door | 3' - 0\n102 | Barn door | 2' - 6\nNo. | Name | Area"
    rows = [
        {"mark": "101", "type": "Glass door", "width": "3' - 0"},
        {"mark": "102", "type": "Barn door", "width": "2' - 6"},
    ]
    assert (
        judged(text, schema_of(doors=[dict.fromkeys(rows[0], "string")]), {"doors": rows}).status
        == "answered"
    )


def test_a_sum_that_closes_through_a_labelled_figure_points_at_the_field_that_lacks_it():
    text = INVOICE.replace("Net total | | | 100.00", "Discount | | | -10.00\nNet total | | | 90.00").replace(
        "120.00", "110.00"
    )
    record = judged(text, "invoice", READ | {"subtotal": 90, "total": 110, "discount": None})
    assert (held(record), failed(record), record.data["discount"]) == ({"discount"}, [], None)
    assert record.fields["discount"].rival.value == "-10.00"


def test_a_rate_in_brackets_is_no_loss():
    assert (
        judged("Tax rate (20%) | 5.00", schema_of(tax_rate="number"), *[{"tax_rate": 20}] * 2).status
        == "answered"
    )


def test_the_place_settles_what_a_readers_own_date_means():
    record = judged("Date: April 11, 2026", schema_of(date="date"), {"date": "11/04/2026"})
    assert (record.status, record.data) == ("answered", {"date": "2026-04-11"})


def test_words_from_a_clause_can_rest_on_the_text():
    text, reading = (
        "The parties met at Gull Point and agreed on the terms that are set out below.",
        {"venue": "Gull Point"},
    )
    assert (
        judged(text, schema_of(venue="string"), model(reading), model(reading, saw="text"))
        .fields["venue"]
        .basis
        == "text"
    )


def test_many_identical_rows_over_pages_are_each_given_their_own_line():
    pages = [page("Description | Amount\n" + "Tea | 2.00\n" * 40, number) for number in (1, 2, 3)]
    reading = {"rows": [{"description": "Tea", "amount": 2}] * 120}
    record = judged(pages, schema_of(rows=[{"description": "string", "amount": "number"}]), reading, reading)
    lines = [(row["amount"].evidence[0].page, line_of(row["amount"])) for row in record.tables["rows"]]
    assert record.status == "answered" and lines == [
        (number, at) for number in (1, 2, 3) for at in range(1, 41)
    ]


def test_a_jury_makes_no_zero_of_a_blank_and_no_value_of_a_label():
    reading = {"vin": "VIN 1HG82633", "trips": [{"place": "Leeds", "nights": 0}]}
    schema = schema_of(vin="string", trips=[{"place": "string", "nights": "integer"}])
    record = judged("VIN 1HG82633\nPlace | Nights\nLeeds", schema, reading, reading)
    assert held(record) == {"vin", "trips.1.nights"}


@pytest.mark.parametrize("heading", ["", "Fruit | Count\n"])
def test_the_rest_of_a_table_on_the_next_page_is_missed(heading):
    pages = [page(f"{heading}Apples | 11\nPears | 12"), page(f"{heading}Plums | 13\nLemons | 14", 2)]
    rows = [{"fruit": "Apples", "count": 11}, {"fruit": "Pears", "count": 12}]
    schema = schema_of(stock=[{"fruit": "string", "count": "number"}])
    (check,) = failed(judged(pages, schema, {"stock": rows}))
    assert check.kind == "missing_row" and "Plums" in check.detail
    assert not failed(judged([pages[0], page("Terms\nPay within 30 days", 2)], schema, {"stock": rows}))
