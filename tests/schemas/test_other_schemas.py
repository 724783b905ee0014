"""JSON Schemas and Pydantic models as other people write them."""

import datetime
import enum
import json
from decimal import Decimal
from typing import Literal

import pydantic
import pytest
from pydantic.alias_generators import to_camel

from docjury.errors import SchemaError
from docjury.schemas.loading import from_text, load_schema
from docjury.schemas.model import Key, Schema
from tests.schemas.samples import NULL, NUMBER, TEXT, a_list, an_object

ORDER = an_object(
    {
        "P.O. number": TEXT,
        "seller": an_object({"address": an_object({"city": TEXT})}, description="Who sells"),
        "seller.address.city": TEXT,
        "tags": a_list(TEXT),
        "grid": a_list(a_list({"type": "integer"})),
        "order": an_object(
            {"items": a_list(an_object({"1.5 l": NUMBER, "taxes": a_list(an_object({"amount": NUMBER}))}))}
        ),
    }
)


def test_nesting_becomes_paths():
    schema = load_schema(ORDER)
    assert {name: field.path for name, field in schema.fields.items()} == {
        "P.O. number": None,
        "seller.address.city": ("seller", "address", "city"),
        "seller.address.city (2)": ("seller.address.city",),
    }
    assert {name: (one.parent, one.path, list(one.columns)) for name, one in schema.tables.items()} == {
        "tags": (None, None, ["value"]),
        "grid": (None, None, []),
        "grid.items": ("grid", (), ["value"]),
        "order.items": (None, ("order", "items"), ["1.5 l"]),
        "order.items.taxes": ("order.items", ("taxes",), ["amount"]),
    }
    assert (schema.tables["tags"].columns["value"].path, schema.groups) == ((), {"seller": "Who sells"})


def test_a_stored_schema_is_the_same():
    schema = load_schema(ORDER)
    stored = json.loads(schema.model_dump_json(exclude_defaults=True))
    assert Schema.model_validate(stored) == load_schema(stored) == schema


def test_every_key_is_found_by_its_text():
    schema = load_schema(ORDER)
    keys = [Key(name) for name in schema.fields]
    keys += [Key(column, name, 11) for name, table in schema.tables.items() for column in table.columns]
    assert [schema.key_of(str(key)) for key in keys] == keys
    for place in ("tags", "tags.0.value", "tags.1.other", "P", ""):
        with pytest.raises(KeyError):
            schema.key_of(place)


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (TEXT | {"evaluation": {"unknown": 1}}, ("text", "string", (), True)),
        ({"type": ["null", "integer"]}, ("number", "integer", (), False)),
        (NUMBER | {"nullable": True}, ("number", "number", (), False)),
        (NUMBER | {"default": 0}, ("number", "number", (), False)),
        ({"oneOf": [NULL, {"type": "boolean"}]}, ("yesno", "boolean", (), False)),
        (TEXT | {"format": "date"}, ("date", "string", (), True)),
        (TEXT | {"format": "date-time"}, ("text", "string", (), True)),
        (TEXT | {"format": "money"}, ("money", "string", (), True)),
        ({"anyOf": [TEXT | {"format": "date"}, {"const": "today"}]}, ("text", "string", (), True)),
        ({"enum": ["a", "b", None]}, ("text", "string", ("a", "b"), False)),
        ({"oneOf": [{"const": 1}, {"const": 2}]}, ("number", "integer", (1, 2), True)),
        ({"anyOf": [NUMBER, TEXT]}, ("number", "any", (), True)),
        ({"anyOf": [NUMBER, TEXT | {"pattern": "^[0-9.]+$"}]}, ("number", "number", (), True)),
        ({"anyOf": [TEXT, a_list(TEXT)]}, ("text", "any", (), True)),
        ({"type": "object", "additionalProperties": TEXT}, ("text", "any", (), True)),
        (True, ("text", "any", (), True)),
    ],
)
def test_types(part, expected):
    given = an_object({"x": {"$ref": "#/$defs/a~1b"}}, required=["x"]) | {"$defs": {"a/b": part}}
    field = load_schema(given).fields["x"]
    assert (field.type, field.stored_as, field.choices, field.required) == expected


@pytest.mark.parametrize(("keyword", "required"), [("allOf", "abc"), ("anyOf", "a"), ("oneOf", "a")])
def test_objects_merge(keyword, required):
    forms = [an_object(dict.fromkeys(names, TEXT), required=list(names)) for names in ("ab", "ac")]
    fields = load_schema({keyword: forms}).fields
    assert list(fields) == ["a", "b", "c"]
    assert "".join(name for name, field in fields.items() if field.required) == required


def test_a_field_of_an_optional_object_is_not_required():
    inner = an_object({"name": TEXT}, required=["name"])
    given = an_object({"a": inner, "b": inner, "c": {"anyOf": [inner, NULL]}}, required=["a", "c"])
    assert [field.required for field in load_schema(given).fields.values()] == [True, False, False]


@pytest.mark.parametrize(
    "wrapped",
    [
        {"name": "order", "strict": True, "schema": ORDER},
        {"type": "json_schema", "json_schema": {"name": "order", "schema": ORDER}},
        {"type": "function", "function": {"name": "order", "parameters": ORDER}},
        {"name": "order", "schema_definition": ORDER},
    ],
)
def test_wrappers(wrapped):
    assert load_schema(wrapped) == load_schema(ORDER | {"title": "order"})


def test_yaml_keeps_the_types_of_choices():
    own = "fields:\n  P.O. number: code\n  land: {choices: [NO, SE]}\n  rate: {type: number, choices: [7, 19.5]}"
    assert [field.choices for field in from_text(own, "own").fields.values()] == [(), ("NO", "SE"), (7, 19.5)]
    other = "properties:\n  paid: {type: [boolean, null], default: false}\n  rate: {type: integer, enum: [7, null]}"
    paid, rate = from_text(other, "other.yaml").fields.values()
    assert (paid.default, rate.choices) == (False, (7,))


class Colour(enum.Enum):
    RED = "red"


class Line(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel)
    unit_price: Decimal = Decimal("1.5")


class Purchase(pydantic.BaseModel):
    order: str = pydantic.Field(alias="P.O. number")
    city: str = pydantic.Field(validation_alias=pydantic.AliasPath("address", "town"))
    colour: Colour = pydantic.Field(validation_alias=pydantic.AliasChoices("color", "hue"))
    kind: Literal["new", "used"] | None
    at: datetime.datetime
    first: Line = pydantic.Field(alias="First")
    lines: list[Line] = pydantic.Field(alias="Lines")


def test_pydantic_aliases_are_paths():
    schema = load_schema(Purchase)
    assert {name: (field.path, field.type, field.choices) for name, field in schema.fields.items()} == {
        "order": (("P.O. number",), "text", ()),
        "city": (("address", "town"), "text", ()),
        "colour": (("color",), "text", ("red",)),
        "kind": (None, "text", ("new", "used")),
        "at": (None, "text", ()),
        "first.unit_price": (("First", "unitPrice"), "money", ()),
    }
    price = schema.tables["lines"].columns["unit_price"]
    assert (schema.tables["lines"].path, price.stored_as, price.default) == (("Lines",), "number", 1.5)


def test_an_alias_that_the_model_does_not_validate_by():
    class ByName(pydantic.BaseModel, validate_by_alias=False, validate_by_name=True):
        order: str = pydantic.Field(alias="P.O. number")

    assert load_schema(ByName).fields["order"].path is None


class Part(pydantic.BaseModel):
    parts: list["Part"]


def doubling(levels, step, last=TEXT):
    defs = {f"d{n}": step({"$ref": f"#/$defs/d{n + 1}"}) for n in range(levels)}
    return {"$ref": "#/$defs/d0", "$defs": defs | {f"d{levels}": last}}


def two_fields(inner):
    return an_object({"a": inner, "b": inner})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Part, r"properties.parts.items: it is recursive"),
        (an_object({"again": {"$ref": "#"}}), "properties.again: it is recursive"),
        (an_object({"a": {"$ref": "other.json#/a"}}), "properties.a: other.json#/a is not in this file"),
        (an_object({"a": {"type": "str"}}), "properties.a: there is no type 'str'"),
        (an_object({"a": "string"}), "properties.a: give an object"),
        (doubling(20, two_fields), "more than 20,000 parts"),
        (doubling(20, lambda inner: {"allOf": [inner, inner]}), "more than 20,000 parts"),
        (doubling(8, two_fields, TEXT | {"description": "x" * 50_000}), "2,000,000 characters"),
        (doubling(40, a_list), "more than 48 levels deep"),
        (an_object({f"f{n}": TEXT for n in range(2001)}), "f2000: .* more than 2,000 fields"),
        ({"fields": {"a": "text", "b": {"path": ["a", "b"]}}}, "fields.b: its place .* taken by fields.a"),
        ({"tables": {"a": {"parent": "a", "columns": {"b": "text"}}}}, "tables.a.parent: no table"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(SchemaError, match=message):
        load_schema(given)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"properties": {"a": {}, "a": {}}}', "'a' stands twice in properties"),
        ('{"properties":\n{"a": {},}}', "line 2, column .*: it is not JSON"),
        ('{"a":' * 5000 + "1" + "}" * 5000, "nested too deeply"),
        (ALIASES, "written out, it has more than"),
        ("#" * 1_000_001, "larger than 1 MB"),
    ],
    ids=range(5),
)
def test_refused_text(text, message):
    with pytest.raises(SchemaError, match=message):
        from_text(text, "own")
