"""The fields that identify a document, and the files that a schema's lists may be."""

import datetime

import pytest
from pydantic import BaseModel

from docjury.errors import SchemaError
from docjury.plumbing.home import home
from docjury.schemas.identity import identifying
from docjury.schemas.loading import built_in_text, from_text, is_built_in, load_schema


def listing(file, **more):
    return {
        "fields": {"vendor": "name"},
        "lists": {"own": {"file": file, "match": {"vendor": "Name"}, **more}},
    }


def test_the_built_in_invoice_has_every_role():
    roles = ("vendor", "vendor_tax_id", "invoice_number", "date", "total", "iban")
    assert identifying(load_schema("invoice")) == roles
    assert identifying(load_schema("receipt")) == ("vendor", None, None, "date", "total", None)


def test_a_model_with_other_names_is_understood():
    class Bill(BaseModel):
        supplier_name: str
        invoice_no: str
        issued_on: datetime.date
        due: datetime.date
        grand_total: float

    assert identifying(load_schema(Bill)) == (
        "supplier_name",
        None,
        "invoice_no",
        "issued_on",
        "grand_total",
        None,
    )


def test_what_a_schema_says_comes_first_and_two_candidates_are_none():
    fields = {"who": "name", "vendor": "name", "a": "iban", "b": "iban", "sum": "money"}
    found = identifying(load_schema({"fields": fields, "issuer": "who", "total": "sum"}))
    assert (found.issuer, found.total, found.account) == ("who", "sum", None)


def test_lists_do_not_make_a_schema_another_one_to_read():
    text = built_in_text("invoice") + "lists: {own: {file: own.csv, match: {vendor: Name}}}"
    assert is_built_in(from_text(text, "invoice"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"fields": {"a": "text"}, "total": "b"}, "total: there is no field 'b'"),
        (listing("own.xls"), "a list is a .csv or an .xlsx file"),
        (listing("own.csv", check={"iban": "IBAN"}), "lists.own.check: there is no field 'iban'"),
        (listing("own.csv", add={"vendor": "Account"}), "the name 'vendor' is taken"),
        (listing("own.csv", adds={}), "The keys there are: file, sheet, match"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(SchemaError, match=message):
        load_schema(given)


def test_a_callers_schema_names_only_the_shared_lists(tmp_path):
    (home() / "lists").mkdir(parents=True)
    (tmp_path / "private.csv").write_text("Name\n")
    (home() / "lists/link.csv").symlink_to(tmp_path / "private.csv")
    for file in (str(tmp_path / "private.csv"), "../private.csv", "link.csv"):
        with pytest.raises(SchemaError, match="only a list in DOCJURY_HOME/lists"):
            load_schema(listing(file), confined=True)
    loaded = load_schema(listing("own.csv"), confined=True)
    assert loaded.lists["own"].file == str(home().resolve() / "lists/own.csv")
    assert load_schema(loaded.model_dump(mode="json"), confined=True) == loaded


def test_a_list_is_found_beside_its_schema(tmp_path):
    (schema := tmp_path / "own/schema.yaml").parent.mkdir()
    text = "fields: {vendor: name}\nlists: {own: {file: %s, match: {vendor: Name}}}"
    schema.write_text(text % "own.csv")
    assert load_schema(schema, confined=True).lists["own"].file == str(schema.with_name("own.csv"))
    schema.write_text(text % "../own.csv")
    assert load_schema(schema).lists["own"].file == str(tmp_path / "own.csv")
    with pytest.raises(SchemaError, match="beside the schema's file"):
        load_schema(schema, confined=True)
