"""Documents that are read in shares: page by page, or where a search finds each field."""

from decimal import Decimal

import pytest

from tests.extraction import bills
from tests.extraction.records import failed, keys_asked

FILLER = ["The company continued its work in the harbours of the region, as in earlier years."]
RESULTS = ["Results", "\t2025\t2024", "Revenue\t8,120\t7,450", "Staff costs\t3,310\t3,020"]
REPORT = {
    "name": "report",
    "fields": {
        "revenue": {"type": "money", "description": "Revenue of the latest year"},
        "auditor": {"type": "name"},
    },
}


def by_page(records):
    def reply(request):
        own = [records[page - 1] for page in bills.pages_in(request)]
        whole = {name: value for one in own for name, value in one.items()}
        return whole | {"line_items": [row for one in own for row in one.get("line_items", [])]}

    return reply


@pytest.fixture
def report(tmp_path):
    pages = [FILLER] * 40
    pages[21], pages[33] = RESULTS, ["Auditor: Keel and Partners"]
    return bills.pdf(tmp_path / "report.pdf", *pages)


@pytest.fixture
def statement(tmp_path):
    pages, records = bills.statement(3)
    return bills.pdf(tmp_path / "statement.pdf", *pages, edges=bills.STATEMENT_EDGES), records


def test_a_long_statement_is_read_page_by_page_and_joined(extract, statement):
    file, records = statement
    brought_forward = records[0]["line_items"][-1]["balance"]
    records[0]["closing_balance"] = records[1]["opening_balance"] = brought_forward
    record = extract(file, by_page(records), "statement")
    amounts = [Decimal(row["amount"]) for row in record.values["line_items"]]
    assert (record.status, record.usage.calls, len(amounts)) == ("answered", 3, 90)
    assert Decimal("5000") + sum(amounts) == Decimal(record.values["closing_balance"])


def test_only_the_page_with_the_mistake_is_read_again(extract, server, statement):
    file, records = statement
    wrong = [records[0], bills.with_fault(records[1], "drops a row"), records[2]]
    record = extract(
        file, lambda one: by_page(records if bills.is_correction(one) else wrong)(one), "statement"
    )
    assert (record.status, record.usage.calls, bills.pages_in(server.requests[-1])) == ("answered", 4, [2])


def test_a_page_that_the_model_fails_on_is_named(extract, statement):
    file, records = statement
    record = extract(
        file, lambda one: "Sorry." if bills.pages_in(one) == [2] else by_page(records)(one), "statement"
    )
    assert (record.pages, record.document.pages_read) == ([1, 2, 3], [1, 3])
    assert failed(record)["model"].startswith("Page 2 was not read")
    assert "not_found" not in {cell.status for cell in record.fields.values()}


@pytest.mark.parametrize(("revenue", "status"), [("8,120", "answered"), ("7,450", "needs_review")])
def test_a_report_is_searched_and_last_years_column_is_not_answered(extract, server, report, revenue, status):
    server.script["label_judge"] = bills.choosing(revenue="2025")
    record = extract(report, {"revenue": revenue, "auditor": "Keel and Partners"}, REPORT)
    assert (record.fields["revenue"].status, record.fields["auditor"].status) == (status, "answered")
    assert record.usage.calls <= 3 and {22, 34} <= set(record.document.pages_read) and len(record.pages) == 40
    assert len(record.document.pages_read) <= 10 and "were not read" in record.checks[-1].detail


def test_a_field_that_no_search_finds_is_not_called_absent(extract, server, report):
    record = extract(
        report, {"revenue": "8,120", "auditor": None}, REPORT, settings={"extract.corrections": 0}
    )
    cell = record.fields["auditor"]
    assert (cell.status, "were not read" in failed(record)["pages read"]) == ("needs_review", True)
    assert [keys_asked(one) for one in server.requests if one.role == "extractor"][-1] == ["auditor"]


def test_a_table_that_a_search_finds_is_followed_to_its_ends_in_one_scale(extract, tmp_path):
    rows = [
        [{"vessel": f"Boat {page}{at}", "worth": f"{page}{at}7"} for at in range(10, 40)]
        for page in range(1, 8)
    ]
    pages = [[f"{row['vessel']}\t{row['worth']}" for row in own] for own in rows]
    pages[0][:0] = ["Fleet (in thousands of euros)", "Vessel\tWorth"]
    file = bills.pdf(tmp_path / "fleet.pdf", *[FILLER] * 10, *pages, *[FILLER] * 10)

    def reply(request):
        return {
            "fleet": [row for page in bills.pages_in(request) if 10 < page < 18 for row in rows[page - 11]]
        }

    schema = {"name": "fleet", "tables": {"fleet": {"columns": {"vessel": "text", "worth": "money"}}}}
    record = extract(file, reply, schema, settings={"extract.second_reading": False})
    assert "pages read" not in failed(record)
    assert record.data["fleet"] == [
        {"vessel": row["vessel"], "worth": 1000 * int(row["worth"])} for own in rows for row in own
    ]


def test_a_row_with_a_list_goes_on_over_a_page(extract, tmp_path):
    stops = {"type": "array", "items": {"type": "object", "properties": {"port": {"type": "string"}}}}
    voyage = {"type": "object", "properties": {"ship": {"type": "string"}, "stops": stops}}
    schema = {"type": "object", "properties": {"voyages": {"type": "array", "items": voyage}}}
    file = bills.pdf(tmp_path / "log.pdf", ["Ship: Tern", "Oslo"], ["Bergen", "Ship: Gull", "Cork"])
    first, third = (
        {"ship": "Tern", "stops": [{"port": "Oslo"}]},
        {"ship": "Gull", "stops": [{"port": "Cork"}]},
    )
    replies = {1: [first], 2: [{"ship": None, "stops": [{"port": "Bergen"}]}, third]}
    settings = {"limits.pages_per_prompt": 1}
    record = extract(
        file, lambda one: {"voyages": replies[bills.pages_in(one)[0]]}, schema, settings=settings
    )
    assert record.data["voyages"] == [first | {"stops": [{"port": "Oslo"}, {"port": "Bergen"}]}, third]


def test_a_list_that_a_search_gathered_may_lack_items(extract, report):
    schema = {"type": "object", "properties": {"auditors": {"type": "array", "items": {"type": "string"}}}}
    record = extract(report, {"auditors": ["Keel and Partners"]}, schema)
    assert record.status == "needs_review"
    assert failed(record)["pages read"].endswith("were not read, and may have more of: auditors.")
