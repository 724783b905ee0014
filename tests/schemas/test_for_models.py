import pytest

from docjury.schemas.for_models import described, reply_schema
from docjury.schemas.loading import load_schema
from tests.schemas.samples import DELIVERY, NULL, TEXT, a_list, an_object

SCHEMA = load_schema(DELIVERY)


def closed(properties):
    return an_object(properties, required=list(properties), additionalProperties=False)


def or_null(form):
    return {"anyOf": [form, NULL]}


def test_a_reply_has_the_users_own_shape():
    address = closed(
        {"street": or_null(TEXT), "city": or_null(TEXT), "land": or_null({"enum": ["DE", "a; b"]})}
    )
    assert reply_schema(SCHEMA) == closed(
        {
            "P.O. number": or_null(TEXT),
            "urgent": or_null({"type": "boolean"}),
            "seller": address,
            "buyer": address,
            "extras": or_null({"type": "object", "additionalProperties": True}),
            "grid": a_list(a_list({"enum": [1, 2]})),
            "boxes": a_list(closed({"count": or_null(TEXT), "a/b": a_list(TEXT)})),
        }
    )


@pytest.mark.parametrize("table", ["boxes", "boxes.a/b"])
def test_only_some_names(table):
    whole = reply_schema(SCHEMA)["properties"]
    expected = closed({"buyer": closed({"city": or_null(TEXT)}), "boxes": whole["boxes"]})
    assert reply_schema(SCHEMA, ["buyer.city", table]) == expected
    assert described(SCHEMA, ["urgent"]) == '"urgent" (true or false)'


def test_hidden_fields_are_asked_for():
    assert "rounding" in reply_schema(load_schema("invoice"))["required"]


def test_the_outline():
    assert described(SCHEMA).splitlines() == [
        '"P.O. number" (text): The buyer\'s own',
        '"urgent" (true or false)',
        '"seller" (object): Who sells',
        '  "street" (text)',
        '  "city" (text)',
        '  "land" (one of "DE", "a; b"; default "DE")',
        '"buyer" (object with the same keys as "seller")',
        '"extras" (object with keys of your choice)',
        '"grid" (list, each: list, each: one of 1, 2)',
        '"boxes" (list of objects): As packed',
        '  "count" (whole number)',
        '  "a/b" (list, each: text)',
    ]
