"""Values that run over several lines, and a document that crashes among others."""

import pkgutil

import pytest

import docjury
from docjury.errors import DocumentError
from docjury.graphs import extract as graph
from tests.extraction import bills

NUMBERS = ("A-1001", "A-1002", "A-1003", "A-1004", "A-1005")


@pytest.mark.parametrize("kind", ["text", "name", "code"])
def test_a_value_may_run_over_lines_that_have_other_cells(extract, kind):
    lines = [
        "Delivery note",
        "",
        "\t\tQuay House",
        "Order 77\tFragile\t12 Harbour Road",
        "Boxes 3\t\tPortsmouth",
    ]
    schema = {"name": "note", "fields": {"address": {"type": kind}}}
    cell = extract(lines, {"address": "Quay House\n12 Harbour Road\nPortsmouth"}, schema).fields["address"]
    assert cell.answer == cell.evidence[0].quote == "Quay House 12 Harbour Road Portsmouth"
    left, top, _, bottom = cell.evidence[0].box
    assert left > 0.6 and bottom - top > 0.04


@pytest.fixture
def five_invoices(server, tmp_path):
    made = [bills.invoice(number) for number in NUMBERS]
    server.script["extractor"] = lambda request: made[bills.pages_in(request)[0] - 1][1]
    return bills.pdf(tmp_path / "march.pdf", *(lines for lines, _ in made))


def break_at(monkeypatch, name, is_hit, error):
    work = pkgutil.resolve_name(name)

    def broken(*given, **options):
        if is_hit(*given):
            raise error
        return work(*given, **options)

    monkeypatch.setattr(name, broken)


@pytest.mark.parametrize(
    ("name", "is_hit"),
    [
        ("docjury.nodes.extract.witnesses.reading_of", lambda labelled, *more: 3 in labelled.pages.by_number),
        ("docjury.nodes.extract.asking.as_reading", lambda _, reply, blank: "A-1003" in reply.values()),
        ("docjury.verify.judge.Judge.judge", lambda judge, *_: 3 in judge.pages.by_number),
    ],
    ids=["geometry", "extractor", "judge"],
)
def test_one_documents_crash_costs_no_other(server, five_invoices, monkeypatch, name, is_hit):
    break_at(monkeypatch, name, is_hit, IndexError("out of range"))
    records = docjury.extract_all(five_invoices, "invoice", base_url=server.url)
    broken = records.pop(2)
    assert [(one.status, one.values["invoice_number"]) for one in records] == [
        ("answered", number) for number in NUMBERS if number != "A-1003"
    ]
    assert (broken.pages, broken.status) == (
        [3],
        "needs_review",
    ) and "IndexError: out of range" in broken.reason
    assert "not_found" not in {cell.status for cell in broken.fields.values()}


@pytest.mark.parametrize("error", [DocumentError("Page 3 is damaged."), IndexError("out of range")])
def test_a_page_that_cannot_be_read_puts_only_its_neighbours_in_doubt(
    server, five_invoices, monkeypatch, error
):
    break_at(
        monkeypatch, "docjury.documents.store.PageStore.text", lambda _, sha, page, *more: page == 3, error
    )
    records = docjury.extract_all(five_invoices, "invoice", base_url=server.url)
    assert [one.status for one in records] == ["answered", *["needs_review"] * 3, "answered"]
    assert [one.values.get("invoice_number") for one in records] == [*NUMBERS[:2], None, *NUMBERS[3:]]
    assert all(str(error) in one.reason for one in records[1:4])


def test_a_chat_states_each_records_doubt(server, tmp_path):
    lines, server.script["extractor"] = bills.invoice(total="198.60")
    start = {"document": bills.pdf(tmp_path / "bill.pdf", lines), "messages": [("user", "invoice")]}
    text = graph.build(settings={"base_url": server.url}).invoke(start)["messages"][-1].content
    assert text.strip().startswith("Page 1: In doubt, and needs review: The subtotal, 164.00, plus")
    assert "total: 198.60 (in doubt: The subtotal" in text
