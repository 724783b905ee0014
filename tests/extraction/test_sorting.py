"""Sorting documents between several schemas, with a model and without one."""

import json

import pytest
from pydantic import BaseModel

import docjury
from docjury.errors import UsageError
from tests.documents.office import ubl
from tests.extraction import bills
from tests.extraction.test_what_arrives import mail
from tests.scripted_server import Say
from tests.scripts import asked

LINES, RECORD = bills.invoice()
(STATEMENT,), (STATEMENT_RECORD,) = bills.statement(1, 4)
CONTRACT = [
    "Agreement",
    "",
    "The parties agree on a yearly fee of 1,200.00 EUR.",
    "Each invoice is due in 30 days.",
]
LETTER = ["Dear Ms Tern,", "", "Thank you for your visit last week.", "Yours sincerely"]
TILL = [
    "Quay Kiosk",
    "Tea\t\t\t2.50",
    "Bun\t\t\t1.50",
    "Total\t\t\t4.00",
    "Cash\t\t\t5.00",
    "Change\t\t\t1.00",
]
NO_MODEL = {"extract.model": False}


def extractor(request):
    return STATEMENT_RECORD if "opening_balance" in request.text else RECORD


@pytest.fixture
def sort(server, tmp_path):
    def run(reply, *pages, schema=None, **options):
        server.script |= {"sorter": reply, "extractor": extractor}
        return docjury.extract_all(
            bills.pdf(tmp_path / "a.pdf", *pages), schema, base_url=server.url, **options
        )

    return run


def doubts(record):
    return [check.detail for check in record.checks if check.kind == "sorting" and check.is_open]


def test_sorting_is_one_short_constrained_call_whose_page_the_extractor_finds_cached(sort, server):
    (record,) = sort("invoice", LINES)
    (request,) = asked(server, "sorter")
    assert list(request.choices) == ["invoice", "receipt", "statement", "none"]
    assert request.max_tokens < 32
    assert request.parts[:2] == asked(server, "extractor")[0].parts[:2]
    assert request.parts[1]["type"] == "image_url"
    assert (record.schema_name, record.status, record.usage.calls) == (
        "invoice",
        "answered",
        len(server.requests),
    )


def test_one_schema_is_never_sorted(sort, server):
    (record,) = sort("none", LINES, schema=["invoice", "invoice"])
    assert (record.schema_name, asked(server, "sorter")) == ("invoice", [])


@pytest.mark.parametrize("lines", [CONTRACT, LETTER])
def test_a_document_that_fits_no_schema_is_skipped_unread(sort, server, lines):
    (record,) = sort("none", lines, LETTER, LETTER)
    assert (record.schema_name, record.status, record.pages) == (None, "skipped", [1, 2, 3])
    assert record.reason.startswith("It fits none of the schemas") and "`schema=NAME`" in record.reason
    assert "invoice, receipt and statement" in record.reason
    assert len(server.requests) == record.usage.calls == 1


@pytest.mark.parametrize("lines", [LINES, ["Invoice", *LINES[6:]], ["Contract", "", *LINES]])
def test_an_invoice_that_the_sorter_would_skip_is_read_and_held(sort, lines):
    (record,) = sort("none", lines)
    assert (record.schema_name, record.status, len(doubts(record))) == ("invoice", "needs_review", 1)


@pytest.mark.parametrize(
    ("reply", "schema"),
    [
        (Say("none", {"none": 0.7, "receipt": 0.25, "invoice": 0.05}), "receipt"),
        (Say("invoice", {"invoice": 0.5, "none": 0.4, "receipt": 0.1}), "invoice"),
        ("It is a letter.", None),
    ],
    ids=["unsure of none", "unsure of a schema", "no name"],
)
def test_an_unsure_or_failed_sorting_is_held(sort, server, reply, schema):
    (record,) = sort(reply, LETTER)
    assert (record.schema_name, record.status, len(doubts(record))) == (schema, "needs_review", 1)


def test_where_the_sorter_fails_a_plain_invoice_is_read_without_asking_again(sort, server):
    (record,) = sort("It is an invoice.", LINES)
    assert (record.schema_name, record.status, len(asked(server, "sorter"))) == ("invoice", "answered", 1)


@pytest.mark.parametrize(
    ("title", "is_held"), [("Credit note", True), ("Quote", True), ("Tax invoice", False)]
)
def test_what_must_not_be_paid_does_not_pass_as_a_receipt(sort, title, is_held):
    (record,) = sort("receipt", [title, *TILL])
    assert (record.schema_name, bool(doubts(record))) == ("receipt", is_held)


@pytest.mark.parametrize(("first", "schema"), [(CONTRACT, None), (STATEMENT, "statement")])
def test_an_invoice_behind_another_document_is_found(sort, server, first, schema):
    records = sort([schema or "none", "invoice"], first, LINES, bills.invoice("HS-2042")[0])
    assert [(one.schema_name, one.pages) for one in records] == [
        (schema, [1]),
        ("invoice", [2]),
        ("invoice", [3]),
    ]
    assert [request.images for request in asked(server, "sorter")] == [1, 1, 1]
    assert sum(one.usage.calls for one in records) == len(server.requests)


def test_a_blank_first_page_is_passed_over(sort, server):
    (record,) = sort("invoice", [], LINES)
    assert bills.pages_in(asked(server, "sorter")[0]) == [2]
    assert record.pages == [1, 2]


@pytest.mark.parametrize("settings", [NO_MODEL, {"extract.heed_model": False}])
@pytest.mark.parametrize(
    ("lines", "schema", "is_held"),
    [
        (LINES, "invoice", False),
        (["Bank statement", *STATEMENT], "statement", False),
        (TILL, "receipt", True),
        (CONTRACT, None, False),
        (LETTER, None, True),
    ],
)
def test_without_a_model_to_heed_only_a_title_settles_it(sort, server, settings, lines, schema, is_held):
    (record,) = sort("none", lines, settings=settings)
    assert (record.schema_name, bool(doubts(record)), asked(server, "sorter")) == (schema, is_held, [])


class Lease(BaseModel):
    """A lease or another contract."""

    fee: float | None


def test_users_own_schemas_are_sorted_by_their_names_and_descriptions(sort, server):
    (record,) = sort("Lease", CONTRACT, schema=["invoice", Lease])
    assert "Lease: A lease or another contract." in asked(server, "sorter")[0].text
    assert isinstance(record.parsed, Lease)
    (by_code,) = sort("none", CONTRACT, schema=["invoice", Lease], settings=NO_MODEL)
    assert by_code.status == "needs_review"


@pytest.mark.parametrize("name", ["none", "Invoice"])
def test_names_that_the_sorter_could_not_tell_apart_are_refused(sort, name):
    with pytest.raises(UsageError, match="name"):
        sort("none", LINES, schema=["invoice", {"name": name, "fields": {"total": "money"}}])


def test_an_einvoice_needs_no_call(server):
    record = docjury.extract(ubl(), base_url=server.url)
    assert (record.schema_name, record.status, server.requests) == ("invoice", "answered", [])


@pytest.fixture
def inbox(tmp_path, server):
    folder = tmp_path / "inbox"
    bills.pdf(folder / "1.pdf", LINES)
    bills.pdf(folder / "2.pdf", CONTRACT)
    bills.pdf(folder / "3.pdf", STATEMENT, edges=bills.STATEMENT_EDGES)
    (folder / "4.xml").write_bytes(ubl())
    (folder / "5.pdf").write_bytes(b"%PDF-1.4 and no more")
    (folder / "6.json").write_text("{}")
    replies = {"1.pdf": "invoice", "2.pdf": "none", "3.pdf": "statement"}
    by_image = {}
    for name, reply in replies.items():
        server.script |= {"sorter": "none", "extractor": {}}
        docjury.extract_all(folder / name, base_url=server.url)
        by_image[str(asked(server, "sorter")[-1].parts[:2])] = reply
    server.script |= {"sorter": lambda request: by_image[str(request.parts[:2])], "extractor": extractor}
    server.requests.clear()
    return folder


def test_every_file_is_read_skipped_or_failed_and_a_rerun_asks_nothing(inbox, server, command, tmp_path):
    out = tmp_path / "march.jsonl"
    for calls in (3, 3):
        assert command("extract", str(inbox), "--out", str(out), "--base-url", server.url)[0] == 1
        assert len(asked(server, "sorter")) == calls
        lines = list(map(json.loads, out.read_text().splitlines()))
        assert [(one["schema"], one["status"]) for one in lines[:4]] == [
            *(("invoice", "answered"), (None, "skipped"), ("statement", "answered"), ("invoice", "answered"))
        ]
        assert [one["status"] for one in lines[4:]] == ["failed", "skipped"]
        assert lines[1]["reason"]


def test_every_attachment_is_accounted_for(inbox, server, tmp_path):
    files = {
        f"{name}_pdf": (inbox / f"{at}.pdf").read_bytes()
        for name, at in {"a": 1, "b": 2, "c": 5, "d": 1}.items()
    }
    (tmp_path / "m.eml").write_bytes(mail(**files, e_zip=b"PK"))
    *attached, rest = docjury.extract_batch(
        tmp_path / "m.eml", out=tmp_path / "out.jsonl", base_url=server.url
    )
    assert [one["status"] for one in attached] == ["answered", "skipped", "failed"]
    assert (
        rest["reason"]
        == "Left out: d.pdf (the same file as a.pdf), e.zip (an archive, which you can unpack)."
    )


def test_an_output_of_one_schema_goes_on_with_several_but_not_the_other_way(inbox, server, tmp_path):
    files, out = [inbox / "1.pdf", inbox / "2.pdf"], tmp_path / "out.jsonl"
    docjury.extract_batch(files, "invoice", out, base_url=server.url)
    done = docjury.extract_batch(files, out=out, base_url=server.url)
    assert ([one["schema"] for one in done], done.outdated) == (["invoice", None], 0)
    assert done.counts == {"answered": 1, "skipped": 1}
    assert (
        docjury.extract_batch(files, ["statement", "receipt", "invoice"], out, base_url=server.url).kept == 2
    )
    with pytest.raises(UsageError, match="holds records of the schemas"):
        docjury.extract_batch(files, "invoice", out, base_url=server.url)


def test_each_locked_file_may_have_its_own_password(tmp_path):
    passwords = {
        bills.pdf(
            tmp_path / "in" / f"{at}.pdf", bills.invoice(f"HS-{at}")[0], password=f"key{at}"
        ): f"key{at}"
        for at in (1, 2)
    }
    done = docjury.extract_batch(
        tmp_path / "in", out=tmp_path / "out.jsonl", password=passwords, settings=NO_MODEL
    )
    assert [one["data"]["invoice_number"] for one in done] == ["HS-1", "HS-2"]


UNTITLED = [line.replace("Invoice number", "Document no") for line in LINES]


@pytest.mark.parametrize("pages", [[UNTITLED], [UNTITLED[:-4], UNTITLED[-4:]]], ids=["one page", "two"])
def test_an_invoice_without_a_title_is_found_far_behind_a_contract(sort, pages):
    prices = ["Annex", "Rent\t\t\t1,000.00", "Heating\t\t\t200.00", "Total\t\t\t1,200.00"]
    contract, invoice = sort(["none", "invoice"], CONTRACT, LETTER, prices, *pages)
    assert (contract.status, contract.pages) == ("skipped", [1, 2, 3])
    assert (invoice.schema_name, invoice.pages[0], invoice.data["total"]) == ("invoice", 4, 196.8)


FINNISH = ["Satamakioski", "14.03.2026", "Tee\t\t\t2,50", "Pulla\t\t\t1,50", "Kaikki\t\t\t4,00"]


@pytest.mark.parametrize("slip", [TILL, FINNISH], ids=["no title or date", "no known label"])
def test_a_slip_behind_a_contract_goes_to_the_sorter(sort, slip):
    records = sort(["none", "receipt", "receipt"], CONTRACT, LETTER, slip, slip)
    assert [(one.schema_name, one.pages) for one in records] == [
        (None, [1, 2]),
        ("receipt", [3]),
        ("receipt", [4]),
    ]


@pytest.mark.parametrize("slip", [TILL, FINNISH], ids=["no title or date", "no known label"])
def test_a_slip_behind_an_invoice_is_a_document_of_its_own(sort, slip):
    invoice, receipt = sort(["invoice", "receipt"], LINES, slip)
    assert (invoice.pages, receipt.pages, receipt.schema_name) == ([1], [2], "receipt")


def test_a_bill_that_gave_no_amount_holds_the_record_that_has_its_page(server, tmp_path):
    other = ["Toripuoti", "15.03.2026", "Kahvi\t\t\t3,20", "Leipä\t\t\t2,10", "Kaikki\t\t\t5,30"]
    rows = [{"description": "Tee", "amount": "2,50"}, {"description": "Pulla", "amount": "1,50"}]
    server.script |= {"extractor": {"vendor": "Satamakioski", "total": "4,00", "line_items": rows}}
    (record,) = docjury.extract_all(
        bills.pdf(tmp_path / "a.pdf", FINNISH, other), "receipt", base_url=server.url
    )
    assert [one.detail[:30] for one in record.checks if one.kind == "split"] == [
        "Page 2 may be another document"
    ]


def test_an_amount_that_is_no_number_hides_no_slip(sort):
    records = sort(["none", "receipt"], CONTRACT, LETTER, [*TILL, "Points\t\t\t60.000.00"])
    assert [(one.schema_name, one.pages) for one in records] == [(None, [1, 2]), ("receipt", [3])]
