import pytest

import docjury
from docjury.decisions import of_a_run
from docjury.errors import Conflict, ReviewError
from docjury.schemas.loading import load_schema
from tests.extraction import bills
from tests.review.conftest import BY_CODE
from tests.scripts import QUESTION, SUBTOTAL


def test_a_runs_answer_is_decided_and_a_batch_shows_that(server, invoice, tmp_path):
    result = docjury.ask(invoice, QUESTION, graph="direct", base_url=server.url)
    assert of_a_run.standing(result, {}, None) == (result, 0)
    of_a_run.decide(result, {}, None, {"answer": SUBTOTAL}, version=0, by="clerk")
    with pytest.raises(Conflict):
        of_a_run.decide(result, {}, None, {"answer": ...}, version=0)
    decided, _ = of_a_run.standing(result, {}, None)
    assert (decided.answer, decided.status, decided.reviewed_by) == (SUBTOTAL, "reviewed", "clerk")
    assert SUBTOTAL in decided.evidence[0].quote
    (row,) = docjury.batch(invoice, [QUESTION], tmp_path / "out.csv", graph="direct", base_url=server.url)
    assert (row["answer"], row["status"]) == (SUBTOTAL, "reviewed")


def test_a_runs_record_is_decided_whole_or_not_at_all(tmp_path):
    file, schemas = (
        bills.pdf(tmp_path / "a.pdf", bills.invoice(total="199.80")[0]),
        {"invoice": load_schema("invoice")},
    )
    result = docjury.show(docjury.extract(file, "invoice", settings=BY_CODE).run_id).result
    with pytest.raises(ReviewError, match="no field"):
        of_a_run.decide(result, schemas, None, {"total": "196.80", "nothing": "1"})
    assert of_a_run.standing(result, schemas, None)[1] == 0
    of_a_run.decide(result, schemas, None, {"total": "196.80"}, record=0, by="clerk")
    (record,) = of_a_run.standing(result, schemas, None)[0].records
    assert (record.data["total"], [check for check in record.checks if check.is_open]) == (196.8, [])
    assert docjury.extract(file, "invoice", settings=BY_CODE).fields["total"].reviewed_by == "clerk"
