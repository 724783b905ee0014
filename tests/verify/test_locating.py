import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docjury.records.pointers import value_at
from tests.verify.judged import judged, line_of, page, schema_of

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@pytest.mark.parametrize(
    ("printed", "kind", "value", "quote"),
    [
        ("1.245,50 €", "number", 1245.5, "1.245,50 €"),
        ("CHF 1'245.50", "number", 1245.5, "CHF 1'245.50"),
        ("1 245,50 €", "number", 1245.5, "1 245,50 €"),
        ("2,41,272.25", "number", 241272.25, "2,41,272.25"),
        ("(1,200.00)", "number", -1200, "(1,200.00)"),
        ("١٢٥٠", "number", 1250, "1250"),
        ("7,274,600 円", "integer", 7274600, "7,274,600 円"),
        ("$3.459/gal", "number", 3.459, "$3.459"),
        ("19%", "number", 0.19, "19%"),
        ("March 12, 2026", "date", "2026-03-12", "March 12, 2026"),
        ("25.03.2026", "date", "2026-03-25", "25.03.2026"),
        ("2026年03月18日", "date", "2026-03-18", "2026年03月18日"),
        ("25/03/2026", "string", "2026-03-25", "25/03/2026"),
        ("MÜLLER & SÖHNE", "string", "Müller & Söhne", "MÜLLER & SÖHNE"),
        ("Иван Петров", "string", "иван петров", "Иван Петров"),
        ("DE89 3704 0044", "string", "DE8937040044", "DE89 3704 0044"),
    ],
)
def test_a_value_is_found_in_any_script_and_format_and_stays_as_it_was_given(printed, kind, value, quote):
    record = judged(f"Other | 7.00\nThing: | {printed}", schema_of(thing=kind), {"thing": value})
    cell = record.fields["thing"]
    assert (record.data, cell.status, cell.basis, line_of(cell)) == ({"thing": value}, "answered", "label", 1)
    assert cell.evidence[0].quote == f"Thing {quote}"


@pytest.mark.parametrize(
    ("printed", "kind", "value"),
    [
        ("2015", "number", 5),
        ("12/09/2017", "number", 12),
        ("214 500.00", "number", 500),
        ("$3.459/gal", "number", 3459),
        ("A4", "number", 4),
        ("1,234.56", "number", 1284.56),
        ("(1,200.00)", "number", 1200),
        ("1.5", "string", "15"),
        ("000482", "string", "482"),
        ("2.10", "string", "2.1"),
        ("12-345", "string", "123-45"),
        ("jo.ann@example.com", "string", "joann@example.com"),
        ("-250", "string", "250"),
        ("Notebook", "string", "Note"),
        ("99530-BA", "string", "99530"),
        ("99530-BA", "string", "BA"),
        ("Acme Holding Ltd", "string", "Acme"),
        ("Acme Holding Ltd", "string", "Holding Ltd"),
        ("Jonathan Miller", "string", "Jonathon Miller"),
        ("12 March 2026", "date", "2026-12-03"),
    ],
)
def test_a_part_or_a_near_miss_is_held_and_never_rewritten(printed, kind, value):
    record = judged(f"Thing: | {printed}", schema_of(thing=kind), {"thing": value})
    assert (record.data, record.fields["thing"].status) == ({"thing": value}, "needs_review")


def test_a_near_miss_shows_what_the_page_prints():
    cell = judged("Name: | Jonathan Miller", schema_of(name="string"), {"name": "Jonathon Miller"}).fields[
        "name"
    ]
    assert (cell.answer, cell.rival.answer, cell.evidence[0].quote) == (
        "Jonathon Miller",
        *["Jonathan Miller"] * 2,
    )


@pytest.mark.parametrize(
    "value",
    ["12 Harbour Road\nLeeds LS1 5AB\nUnited Kingdom", "12 Harbour Road, Leeds LS1 5AB, United Kingdom"],
)
def test_a_value_over_several_lines_is_boxed_whole_beside_another_column(value):
    text = "Address: | 12 Harbour Road | Total 5.00\n | Leeds LS1 5AB | Paid 4.00\n | United Kingdom"
    record = judged(text, schema_of(address="string"), {"address": value})
    (evidence,) = record.fields["address"].evidence
    assert record.data == {"address": value} and record.status == "answered"
    assert evidence.box[3] - evidence.box[1] == pytest.approx(0.034) and evidence.box[2] < 0.4


def test_hyphenated_text_is_found_across_its_lines_and_pages():
    pages = [page("Clause: The supplier shall indem-\nnify the buyer against"), page("all losses.", 2)]
    cell = judged(
        pages,
        schema_of(clause="string"),
        {"clause": "The supplier shall indemnify the buyer against all losses."},
    ).fields["clause"]
    assert [one.page for one in cell.evidence] == [1, 2] and cell.status == "answered"


def test_a_right_to_left_line_has_its_label_on_the_right():
    pages = [page("שם לקוח: | דוד כהן\nסכום: | 1,250.00", right_to_left=True)]
    schema = {"fields": {"name": {"labels": "שם לקוח"}, "sum": {"type": "money", "labels": "סכום"}}}
    record = judged(pages, schema, {"name": "דוד כהן", "sum": 1250})
    assert [(cell.basis, line_of(cell)) for cell in record.fields.values()] == [("label", 0), ("label", 1)]


ROWS = schema_of(items=[{"description": "string", "quantity": "number", "amount": "number"}])


def test_rows_of_equal_values_are_told_apart_by_order():
    text = "Description | Quantity | Amount\nTea | 1 | 2.00\nCake | 1 | 2.00\nTea | 1 | 2.00\nTea | 2 | 2"
    rows = [("Tea", 1, 2), ("Cake", 1, 2), ("Tea", 1, 2), ("Tea", 2, 2)]
    record = judged(
        text,
        ROWS,
        {"items": [dict(zip(("description", "quantity", "amount"), row, strict=True)) for row in rows]},
    )
    assert [{line_of(cell) for cell in row.values()} for row in record.tables["items"]] == [
        {1},
        {2},
        {3},
        {4},
    ]
    last = record.tables["items"][-1]
    assert (
        last["quantity"].evidence[0].box[0] < last["amount"].evidence[0].box[0]
        and record.status == "answered"
    )


def test_a_common_value_nearby_does_not_pull_a_row_out_of_its_order():
    text = "1 Burger | 5.00\nMayo | 0.00\nOnion | 0.00\nPickles | 0.00\n1 Toast | 3.00\nPickles | 0.00\n1 Soda | 2.00"
    names = ["Burger", "Mayo", "Onion", "Pickles", "Toast", "Pickles", "Soda"]
    record = judged(text, ROWS, {"items": [{"description": name, "quantity": 1} for name in names]})
    assert [line_of(row["description"]) for row in record.tables["items"]] == list(range(7))


def test_amounts_that_are_swapped_between_rows_are_held():
    text = "Description | Amount\nTea | 2.00\nCake | 3.00\nSoup | 4.00"
    rows = [
        {"description": name, "amount": amount} for name, amount in (("Tea", 3), ("Cake", 2), ("Soup", 4))
    ]
    record = judged(text, ROWS, {"items": rows})
    held = [any(cell.status == "needs_review" for cell in row.values()) for row in record.tables["items"]]
    assert held == [True, True, False]


def test_a_table_whose_rows_are_the_pages_columns_is_placed():
    text = "Year | 2024 | 2023\nRevenue | 900.00 | 800.00\nCost | 500.00 | 450.00"
    rows = [{"year": 2024, "revenue": 900, "cost": 500}, {"year": 2023, "revenue": 800, "cost": 450}]
    schema = schema_of(years=[{"year": "integer", "revenue": "number", "cost": "number"}])
    record = judged(text, schema, {"years": rows}, {"years": rows})
    assert record.status == "answered"
    assert [[line_of(cell) for cell in row.values()] for row in record.tables["years"]] == [[0, 1, 2]] * 2


def test_a_list_within_a_row_keeps_to_its_own_row():
    text = "Dish | Price\nBurger | 5.00\nOnion\nMayo\nToast | 3.00\nMayo"
    schema = schema_of(dishes=[{"dish": "string", "price": "number", "extras": ["string"]}])
    dishes = [
        {"dish": "Burger", "price": 5, "extras": ["Onion"]},
        {"dish": "Toast", "price": 3, "extras": ["Mayo"]},
    ]
    extras = [row["value"] for row in judged(text, schema, {"dishes": dishes}).tables["dishes.extras"]]
    assert [(cell.path, line_of(cell)) for cell in extras] == [
        ("/dishes/0/extras/0", 2),
        ("/dishes/1/extras/0", 5),
    ]


def test_booleans_defaults_and_odd_names_are_kept():
    schema = schema_of(
        **{"P.O. number": "string", "a/b": "boolean", "unit": ({"type": "string", "default": "kg"},)}
    )
    reading = {"P.O. number": "77-A", "a/b": False, "unit": "kg"}
    record = judged("P.O. number: 77-A", schema, reading, reading)
    assert record.data == reading
    assert {cell.path: cell.basis for _, cell in record.cells()} == {
        "/P.O. number": "label",
        "/a~1b": "jury",
        "/unit": "jury",
    }


def test_printed_values_get_the_schemas_types():
    schema = schema_of(total="number", count="integer", day="date", paid="boolean", note="string")
    reading = {"total": "1.245,50 €", "count": "3", "day": "25.03.2026", "paid": "yes", "note": " as  it is "}
    record = judged("Total | 1.245,50 €", schema, reading)
    assert record.data == {
        "total": 1245.5,
        "count": 3,
        "day": "2026-03-25",
        "paid": True,
        "note": " as  it is ",
    }


WORDS = st.sampled_from(
    ["Tea", "Cake", "Tee", "tea cake", "12", "1,5", "Ünï", "-", "東京", "a\nb", ""]
) | st.text(max_size=12)
FIGURES = st.sampled_from([0, 1, 2, 2.5, -2.5, 12, 1200, 1e21, 1e-9]) | st.integers()
ROW = st.fixed_dictionaries(
    {},
    optional={
        "name": st.none() | WORDS,
        "amount": st.none() | FIGURES,
        "tags": st.none() | st.lists(WORDS, max_size=3),
    },
)
READING = st.fixed_dictionaries(
    {},
    optional={
        "total": st.none() | FIGURES,
        "paid": st.none() | st.booleans(),
        "day": st.none() | st.dates().map(str),
        "party": st.none()
        | st.fixed_dictionaries(
            {}, optional={"name": st.none() | WORDS, "currency": st.sampled_from(["$", "EUR"])}
        ),
        "rows": st.none() | st.lists(st.none() | ROW, max_size=5),
        "unknown": WORDS,
    },
)
NESTED = schema_of(
    total="number",
    paid="boolean",
    day="date",
    party={"name": "string", "currency": "string"},
    rows=[{"name": "string", "amount": "number", "tags": ["string"]}],
)
LINES = st.lists(
    st.lists(WORDS.map(lambda text: text.replace("|", "")) | FIGURES.map(str), min_size=1, max_size=4).map(
        " | ".join
    ),
    max_size=8,
)


@seeded
@given(LINES, st.lists(READING, min_size=1, max_size=3), st.booleans())
def test_data_equals_the_first_reading_always(lines, readings, scanned):
    record = judged([page("\n".join(lines), scanned=scanned)], NESTED, *readings)
    assert record.data == readings[0]
    for _, cell in record.cells():
        assert cell.answer is None or value_at(record.data, cell.path) is not None
        assert (cell.basis is not None) == (cell.status == "answered")


SMALL_ROWS = st.lists(
    st.tuples(st.sampled_from(["Tea", "Cake"]), st.integers(1, 3), st.integers(1, 3)), max_size=7
)


@seeded
@given(SMALL_ROWS, SMALL_ROWS)
def test_a_printed_figure_serves_one_row(printed, claimed):
    text = "\n".join(
        [
            "Description | Quantity | Amount",
            *(f"{name} | {count} | {amount}.00" for name, count, amount in printed),
        ]
    )
    reading = {
        "items": [dict(zip(("description", "quantity", "amount"), row, strict=True)) for row in claimed]
    }
    rows = judged(text, ROWS, reading, reading).tables["items"]
    boxes = [{one.box for name in ("quantity", "amount") for one in row[name].evidence} for row in rows]
    assert sum(map(len, boxes)) == len(set().union(*boxes))


@seeded
@given(SMALL_ROWS)
def test_a_table_that_is_read_rightly_is_boxed_line_by_line(rows):
    text = "\n".join(
        [
            "Description | Quantity | Amount",
            *(f"{name} | {count} | {amount}.00" for name, count, amount in rows),
        ]
    )
    reading = {"items": [dict(zip(("description", "quantity", "amount"), row, strict=True)) for row in rows]}
    table = judged(text, ROWS, reading).tables["items"]
    assert [{(line_of(cell), cell.status) for cell in row.values()} for row in table] == [
        {(at + 1, "answered")} for at in range(len(rows))
    ]
