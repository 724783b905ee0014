"""The user's own lists."""

import pytest

import docjury
from docjury.schemas.loading import built_in_text
from tests.documents.office import xlsx
from tests.extraction import bills
from tests.ledger.conftest import NEW, OLD

VENDORS = f"""Name,IBAN,Account
Harbour Supply Limited,{OLD},07001
Harbour Supply Limited,{NEW},07001
Müller & Söhne B.V.,,07002
Twin Ltd,,07003
Twin Ltd,,07004
Acme GmbH,,07005
Acme Ltd,,07006
Lost Ltd,,#N/A
Moller AG,,07007
Moeller AG,,07008
"""
FIELDS = {"vendor": "name", "iban": "iban", "order": "code", "total": "money", "date": "date"}


@pytest.fixture
def look_up(tmp_path):
    def run(content, reading, name="list.csv", locale=None, **lookup):
        (file := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        lookup = {"file": str(file), "match": {"vendor": "Name"}, "add": {"account": "Account"}} | lookup
        schema = {"fields": FIELDS, "lists": {"own": lookup}}
        record = docjury.check(bills.pdf(tmp_path / "a.pdf", ["Invoice"]), schema, reading, locale=locale)
        (check,) = (one for one in record.checks if one.kind == "lookup")
        return record.listed["account"], check.outcome, check.detail

    return run


@pytest.mark.parametrize(
    ("vendor", "account", "said"),
    [
        ("HARBOUR SUPPLY LTD.", "07001", "in row 2"),
        ("Muller & Sohne BV", "07002", "in row 4"),
        ("Mueller und Soehne", "07002", "in row 4"),
        ("Möller AG", None, "has 2 rows"),
        ("Moeller AG", "07008", "in row 11"),
        ("Acme Ltd", "07006", "in row 8"),
        ("Acme", None, 'has 2 rows with the vendor "Acme": 7, 8'),
        ("Twin Ltd", None, "has 2 rows"),
        ("Harbour Supplies Ltd", None, "has no row"),
        ("Harbour Supply GmbH", None, "has no row"),
        ("Lost Ltd", None, '"#N/A" in row 9, which is no value'),
        (None, None, "cannot be searched without the vendor"),
    ],
)
def test_a_match_is_never_guessed(look_up, vendor, account, said):
    found, outcome, detail = look_up(VENDORS, {"vendor": vendor, "total": 1}, check={"iban": "IBAN"})
    assert (found, outcome) == (account, "passed" if account else "failed")
    assert said in detail


def test_further_fields_are_checked(look_up):
    def outcome(vendor, iban):
        return look_up(VENDORS, {"vendor": vendor, "iban": iban}, check={"iban": "IBAN"})[1]

    assert outcome("Harbour Supply", OLD) == outcome("Harbour Supply", NEW) == "passed"
    assert outcome("Harbour Supply", "NL91ABNA0417164300") == outcome("Acme Ltd", OLD) == "failed"
    assert look_up(VENDORS, {"total": 1}, optional=True)[:2] == (None, "skipped")


def as_a_filtered_list(sheet):
    sheet["A4"].number_format = sheet["D4"].number_format = "00000"
    sheet.row_dimensions[4].hidden = True


ORDERS = {
    "exported.csv": "Order,Net,Day,Account\n420.0,1.2345E+03,46095,07001\n",
    "german.csv": "Aufträge\r\n\r\n Order ;Net;Day;ACCOUNT\r\n00420;1.234,50 €;14.03.2026;07001\r\n;;;\r\n".encode(
        "cp1252"
    ),
    "unicode.txt": 'Order\tNet\tDay\tAccount\n420\t"1,234.50"\t14 March 2026\t="07001"\n'.encode("utf-16"),
    "excel.xlsx": xlsx(
        [["Orders"], [], ["Order", "Net", "Day", "Account"], [420, 1234.5, "2026-03-14", 7001]],
        as_a_filtered_list,
    ),
}


@pytest.mark.parametrize("name", ORDERS)
def test_lists_as_people_save_them(look_up, name):
    def found(total):
        reading = {"order": "00420", "total": total, "date": "2026-03-14"}
        lookup = {"match": {"order": "Order"}, "check": {"total": "Net", "date": "Day"}}
        return look_up(ORDERS[name], reading, name, **lookup)[:2]

    assert (found("1234.50"), found("1234.00")) == (("07001", "passed"), ("07001", "failed"))


def test_an_amount_that_can_be_read_in_two_ways_takes_the_locale(look_up):
    given = ("Name;Net;Account\nAcme;1.234;7\n", {"vendor": "Acme", "total": 1234})
    assert look_up(*given, check={"total": "Net"}, locale="de_DE")[1] == "passed"


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        ("Names,Account\nAcme,1\n", "a.csv", "no column 'Name'. Did you mean 'Names'?"),
        ("Name,Account,Account\nAcme,1,2\n", "a.csv", "the heading 'Account' twice"),
        ("Name,Account\nAcme, Inc.,1\nGull,2\n", "a.csv", "row 2 has more cells"),
        ("", "a.csv", "it is empty"),
        ("Name,Account\n", "a.xlsx", "no workbook"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(look_up, content, name, said):
    with pytest.raises(docjury.UsageError, match=said):
        look_up(content, {"vendor": "Acme"}, name)


def test_a_new_or_changed_list_takes_effect_without_a_model(office, server):
    server.script["extractor"] = office.reading_of(office.bill("inbox/a.pdf", "A-1"))
    (schema := office.root / "invoice.yaml").write_text(built_in_text("invoice"))

    def run():
        out = office.root / "out.jsonl"
        done = docjury.extract_batch(office.root / "inbox", schema, out, base_url=server.url, report=False)
        return *done.counts, office.written(out)["a"].get("listed")

    assert run() == ("answered", None)
    calls = len(server.requests)
    (vendors := office.root / "inbox/vendors.csv").write_text("Name,Account\nGull,1\n")
    lists = (
        "lists: {vendors: {file: inbox/vendors.csv, match: {vendor: Name}, add: {vendor_account: Account}}}"
    )
    schema.write_text(built_in_text("invoice") + lists)
    assert run() == ("needs_review", {"vendor_account": None})
    record = office.correct("out.jsonl", "a.pdf", {"vendor": "Gull"})["a"]
    assert (record["status"], record["listed"]) == ("reviewed", {"vendor_account": "1"})
    vendors.write_text("Name,Account\nGull,2\n")
    assert office.correct("out.jsonl", "a.pdf", {"total": ...})["a"]["listed"] == {"vendor_account": "1"}
    assert (run(), len(server.requests)) == (("reviewed", {"vendor_account": "2"}), calls)


def test_a_person_can_accept_an_unknown_match(office):
    office.bill("inbox/a.pdf", "A-1")
    (office.root / "vendors.csv").write_text("Name\nGull\n")
    (schema := office.root / "own.yaml").write_text(
        built_in_text("invoice") + "lists: {vendors: {file: vendors.csv, match: {vendor: Name}}}"
    )
    assert office.run("inbox", schema=schema)["a"]["fields"]["vendor"]["status"] == "needs_review"
    record = office.correct("inbox.jsonl", "a.pdf", {"accept_check": "list vendors"})["a"]
    assert (record["status"], record["fields"]["vendor"]["status"]) == ("reviewed", "answered")
