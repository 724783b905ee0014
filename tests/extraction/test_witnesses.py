"""The label judge and the second reading, which are asked only about what the page cannot prove."""

import pytest

from tests.extraction import bills
from tests.extraction.records import LINES, TRUE, keys_asked, roles

FILED, WITH_ORDER = [*LINES, "Our docket: K-7731"], TRUE | {"order_number": "K-7731"}
NOTE = ["Gull Point", "", "The harbour board agreed to dredge the northern channel."]
PLACE = {"name": "minutes", "fields": {"venue": "text"}}


def test_the_label_judge_is_blind_and_its_choice_serves_the_next_document(extract, server):
    server.script["label_judge"] = bills.choosing(order_number="Our docket")
    record = extract(FILED, WITH_ORDER)
    assert (record.status, record.fields["order_number"].basis) == ("answered", "label")
    assert (roles(server), server.requests[1].images) == (["extractor", "label_judge"], 0)
    assert not any(value in server.requests[1].text for value in ("K-7731", "HS-2041", "196.80"))
    lines, reply = bills.invoice("HS-2042")
    later = extract([*lines, "Our docket: K-8842"], reply | {"order_number": "K-8842"})
    assert (later.status, later.usage.calls) == ("answered", 1)


def test_a_model_is_no_witness_for_its_own_labelled_figure(extract, server):
    server.script["label_judge"] = bills.choosing()
    record = extract([*LINES, "Sailing: 20 April 2026"], TRUE | {"due_date": "20 April 2026"})
    assert (record.fields["due_date"].status, roles(server)) == ("needs_review", ["extractor", "label_judge"])


@pytest.mark.parametrize(("second", "basis"), [("Gull Point", "text"), ("the northern channel", None)])
def test_without_a_second_model_the_text_alone_is_read_for_what_has_no_label(extract, server, second, basis):
    record = extract(NOTE, [{"venue": "Gull Point"}, {"venue": second}], PLACE)
    assert (record.values["venue"], record.fields["venue"].basis) == ("Gull Point", basis)
    assert [(one.images, "harbour board" in one.text) for one in server.requests] == [(1, False), (0, True)]


def test_no_text_is_sent_when_page_text_is_off(extract, server):
    record = extract(NOTE, {"venue": "Gull Point"}, PLACE, settings={"page_text": False})
    assert (record.status, len(server.requests)) == ("needs_review", 1)


@pytest.mark.parametrize(("second", "basis"), [("K-7731", "jury"), ("HS-2041", None)])
def test_a_second_model_is_asked_only_about_what_has_no_proof_or_label(extract, other_model, second, basis):
    other_model.script["second_reader"] = {"order_number": second}
    cell = extract(FILED, WITH_ORDER, settings={"second_base_url": other_model.url}).fields["order_number"]
    assert (cell.value, cell.basis, cell.rival and cell.rival.value) == (
        "K-7731",
        basis,
        None if basis else second,
    )
    (request,) = other_model.requests
    assert (keys_asked(request), request.images, "K-7731" in request.text) == (["order_number"], 1, False)


def test_a_clean_invoice_never_reaches_the_second_model(extract, other_model):
    assert extract(LINES, TRUE, settings={"second_base_url": other_model.url}).status == "answered"
    assert other_model.requests == []


def test_the_same_model_on_a_second_server_is_no_jury(extract, server, other_model):
    other_model.model = server.model
    record = extract(FILED, WITH_ORDER, settings={"second_base_url": other_model.url})
    assert (record.fields["order_number"].basis != "jury", other_model.requests) == (True, [])


def test_a_second_model_that_fails_confirms_nothing_and_costs_nothing(extract, other_model):
    other_model.script["second_reader"] = "Sorry."
    fields = extract(FILED, WITH_ORDER, settings={"second_base_url": other_model.url}).fields
    statuses = [fields[name].status for name in ("order_number", "total", "iban")]
    assert statuses == ["needs_review", "answered", "not_found"]
