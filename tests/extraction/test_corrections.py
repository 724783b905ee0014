"""Sending a reader's own mistakes back to it."""

import pytest

from tests.extraction import bills
from tests.extraction.records import LINES, ROWS, TRUE, failed, scan


def corrections(server):
    return [
        request.text.partition("was found:")[2] for request in server.requests if bills.is_correction(request)
    ]


@pytest.mark.parametrize("scanned", [False, True], ids=["text", "scan"])
@pytest.mark.parametrize("fault", bills.FAULTS)
def test_a_mended_reading_replaces_the_earlier_one(extract, server, tmp_path, fault, scanned):
    document = scan(tmp_path / "scan.png", LINES) if scanned else LINES
    record = extract(document, [bills.with_fault(TRUE, fault), TRUE])
    assert (record.values["line_items"], record.values["total"], failed(record)) == (ROWS, "196.80", {})
    assert ([one.source for one in record.readings[:2]], len(corrections(server))) == (
        ["model", "geometry"],
        1,
    )


@pytest.mark.parametrize("fault", bills.FAULTS)
def test_a_stubborn_reader_is_told_once_and_its_record_needs_review(extract, server, fault):
    wrong = bills.with_fault(TRUE, fault)
    record = extract(LINES, wrong)
    assert (record.status, len(corrections(server))) == ("needs_review", 1)
    assert (record.values["line_items"], record.values["total"]) == (wrong["line_items"], wrong["total"])


def test_a_row_that_was_left_out_is_quoted_and_enlarged(extract, server):
    record = extract(LINES, [bills.with_fault(TRUE, "drops a row"), TRUE])
    assert (record.status, record.usage.calls, server.requests[1].images) == ("answered", 2, 2)
    assert '"Brass shackle 10 3.20 32.00" is in no row' in corrections(server)[0]


def test_a_value_that_could_be_copied_from_the_mistake_has_no_witness(extract, tmp_path):
    record = extract(scan(tmp_path / "scan.png", LINES), [bills.with_fault(TRUE, "drops a row"), TRUE])
    first, copied, _ = record.tables["line_items"]
    assert (first["description"].status, copied["amount"].basis) == ("answered", "proof")
    assert copied["description"].reason.startswith("Only OCR read it")


@pytest.mark.parametrize("scanned", [False, True], ids=["text", "scan"])
@pytest.mark.parametrize("reader", ["copies it", "mends it when told"])
def test_a_documents_own_wrong_total_stays_as_printed(extract, server, tmp_path, reader, scanned):
    lines, printed = bills.invoice(total="198.60")
    replies = [printed] if reader == "copies it" else [printed, TRUE]
    record = extract(scan(tmp_path / "scan.png", lines) if scanned else lines, replies)
    assert (record.fields["total"].value, record.fields["total"].status) == ("198.60", "needs_review")
    assert (list(failed(record)), "196.80" in corrections(server)[0]) == (["subtotal + tax = total"], False)


@pytest.mark.parametrize(
    "worse", [TRUE | {"line_items": []}, TRUE | {"vendor": "Nobody Ltd"}, TRUE | {"customer": None}, "Sorry."]
)
def test_a_correction_that_makes_the_record_worse_is_not_kept(extract, worse):
    first = TRUE | {"invoice_number": "HS-2047"}
    assert extract(LINES, [first, worse]).readings[0].data == first


@pytest.mark.parametrize("most", [0, 1, 3])
def test_corrections_are_capped_and_never_repeated(extract, server, most):
    slips = {"invoice_number": "HS-204{}", "date": "2{} March 2026", "order_number": "Z-{}", "iban": "X{}"}
    replies = [TRUE | {name: slips[name].format(at + 2) for name in list(slips)[at:]} for at in range(5)]
    extract(LINES, replies, settings={"extract.corrections": most})
    told = [line for text in corrections(server) for line in text.splitlines() if line.startswith("- ")]
    assert (len(corrections(server)), len(set(told))) == (most, len(told))


def test_wrong_check_digits_that_are_printed_so_cost_no_call(extract, server):
    iban = "DE89 3704 0044 0532 0130 01"
    record = extract([*LINES, f"IBAN: {iban}"], TRUE | {"iban": iban})
    assert (list(failed(record)), corrections(server)) == (["check digits of iban"], [])
